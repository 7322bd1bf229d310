"""The bundled example, which must explain itself on any machine."""
import re

import harness

EXAMPLE = harness.BUILD_ROOT / "data/example/example.perfscope"


class Example(harness.TestCase):
    def test_it_opens_without_a_warning(self):
        info = harness.cli_json("info", EXAMPLE)
        self.assertEqual((info["warnings"], info["lost_samples"], info["threads"]), ([], 0, 5))

    def test_it_is_the_pack_of_the_recording(self):
        folded = [harness.cli_text("export", "--format", "folded", path)
                  for path in (EXAMPLE, harness.SOURCE_ROOT / "data/example/example.data")]
        self.assertEqual(*folded)

    def test_every_frame_is_named(self):
        rows = harness.cli_json("report", EXAMPLE)["rows"]
        self.assertIn("find_nearest_hit", [row["symbol"] for row in rows])
        self.assertEqual([row["symbol"] for row in rows if not row["symbol"].isidentifier()], [])

    def test_it_has_inlined_frames(self):
        self.assertIn("render_thread;render_tile;sample_pixel;trace_ray;shade;gather_light;ambient_occlusion;"
                      "find_nearest_hit;intersect_box ", harness.cli_text("export", "--format", "folded", EXAMPLE))

    def test_its_lines_are_those_of_the_shipped_source(self):
        lines = (EXAMPLE.parent / "marbles.c").read_text().splitlines()
        calls = {(caller["line"], callee["symbol"]) for sample in harness.cli_json_lines("script", EXAMPLE)
                 for callee, caller in zip(sample["frames"], sample["frames"][1:])
                 if callee["inlined"] and caller["file"].endswith("marbles.c")}
        self.assertGreater(len(calls), 10)
        for line, callee in calls:
            self.assertIn(callee, lines[line - 1], "run build-aux/record-example")

    def test_its_critical_path_has_the_serial_phase_and_little_of_the_encoder(self):
        def shares(*options):
            report = harness.cli_json("report", *options, EXAMPLE)
            return {row["symbol"]: row["total_period"] / report["total_period"] for row in report["rows"]}

        cpu, path = shares(), shares("--event", "critical-path")
        self.assertGreater(path["simulate"], 1.2 * cpu["simulate"])
        self.assertLess(path["encode_frame"], 0.5 * cpu["encode_frame"])
        self.assertIn("mtx_lock", shares("--event", "wall-clock"))

    def test_its_source_is_shown_without_a_doubt(self):
        text = harness.cli_text("annotate", "find_nearest_hit", EXAMPLE)
        self.assertIn("pending[0] = 0;", text)
        self.assertNotRegex(text, "newer than|not found")

    def test_it_wakes_only_its_own_threads(self):
        samples = harness.cli_json_lines("script", "--event", "sched:sched_waking", EXAMPLE)
        self.assertEqual({sample["fields"]["comm"] for sample in samples},
                         {"marbles", "encoder", "render-1", "render-2", "render-3"})

    def test_it_names_no_real_machine(self):
        self.assertRegex(harness.cli_text("info", EXAMPLE), r"Host.* example\b")
        for content in (harness.cli("info", "--json", EXAMPLE, text=False).stdout,
                        harness.cli("script", "--json", EXAMPLE, text=False).stdout,
                        (EXAMPLE.parent / "marbles").read_bytes()):
            self.assertEqual(re.findall(rb"/(?:home|root|tmp)/[ -~]*", content), [])


if __name__ == "__main__":
    harness.main()
