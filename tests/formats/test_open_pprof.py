"""pprof profiles keep their types, units, lines and labels."""
import re

import harness
from harness import cli, cli_json, cli_text
from pprof_writer import Profile


class Pprof(harness.TestCase):
    def write(self, profile):
        return profile.write(self.folder / "profile")

    def heap(self, **options):
        profile = Profile("alloc_objects/count", "alloc_space/bytes", "energy/joules", "delay/milliseconds", **options)
        profile.sample([profile.location("grow", "append"), profile.location("main")], 3, 4096, 7, 2)
        return self.write(profile)

    def test_each_type_is_an_event_in_its_unit(self):
        info = cli_json("info", self.heap())
        self.assertEqual([(it["name"], it["unit"], it["period"], it["samples"]) for it in info["events"]],
                         [("alloc_objects", "objects", 3, None), ("alloc_space", "bytes", 4096, None),
                          ("energy (joules)", "counts", 7, None), ("delay", "nanoseconds", 2_000_000, None)])
        self.assertEqual(info["health"], [])

    def test_the_default_is_the_named_type_or_the_last_and_survives_packing(self):
        self.assertEqual(cli_json("report", self.heap())["event"], "delay")
        cli("pack", "-o", self.folder / "p.perfscope", self.heap(default="alloc_space"))
        self.assertRegex(cli_text("report", self.folder / "p.perfscope"), r"^alloc_space: 4\.1\skB\n")

    def test_lines_before_the_last_are_inlined(self):
        rows = cli_json("report", "--sort=symbol,srcline", self.heap())["rows"]
        self.assertEqual({(row["symbol"], row["srcline"], row["inlined"]) for row in rows},
                         {("grow", "a.go:10", True), ("append", "a.go:20", False), ("main", "a.go:10", False)})

    def test_counts_of_samples_and_labels(self):
        profile = Profile("samples/count", "cpu/nanoseconds")
        work = profile.location("work")
        profile.sample([work], 3, 1000, thread="io", tid=7, route="/a")
        profile.sample([work], 1, 50, thread="ui", tid=8, route="/b", tier=2)
        path = self.write(profile)
        rows = cli_json("report", "--sort=tid,labels", path)["rows"]
        self.assertEqual([(it["tid"], it["comm"], it["labels"], it["self_samples"], it["self_period"]) for it in rows],
                         [(7, "io", "route=/a", 3, 1000), (8, "ui", "route=/b tier=2", 1, 50)])
        self.assertEqual(cli_json("info", path)["samples"], 4)
        self.assertEqual(cli_json("report", "--label=route=/b", "--label=tier=2", path)["matched_period"], 50)
        self.assertIn("cannot be added up", cli("report", "--event=all", path, status=2).stderr)
        self.assertIn("no single samples", cli("script", path, status=1).stderr)

    def test_a_count_too_large_for_rows_is_still_exact(self):
        profile = Profile("samples/count")
        profile.sample([profile.location("work")], 10**15)
        self.assertEqual(cli_json("report", self.write(profile))["total_period"], 10**15)

    def test_addresses_are_named_by_build_id(self):
        program = harness.compile_program(self.folder, "int work(void) { return 1; }\nint main(void) { return 0; }\n",
                                          "-Wl,--build-id", "-fPIE", "-pie")
        notes = harness.run([harness.require_tool("readelf"), "-Wns", program]).stdout
        profile = Profile("samples/count")
        mapping = profile.mapping("/gone/program", 0x7000_1000, 0x1000, re.search(r"Build ID: (\w+)", notes)[1])
        address = int(re.search(r"(\w+) +\d+ FUNC .* work$", notes, re.M)[1], 16)
        profile.sample([profile.location(mapping=mapping, address=0x7000_0000 + address)], 1)
        path = self.write(profile)
        self.assertEqual(cli_json("report", "--search-dir", self.folder, path)["rows"][0]["symbol"], "work")
        program.unlink()
        self.assertIn("binary-missing", [item["kind"] for item in cli_json("info", path)["health"]])

    def test_negative_values_are_no_costs(self):
        profile = Profile("alloc_space/bytes", "inuse_space/bytes")
        profile.sample([profile.location("work")], 64, -32)
        done = cli("report", self.write(profile))
        self.assertIn("“inuse_space” has negative values", done.stderr)
        self.assertTrue(done.stdout.startswith("alloc_space: 64"))

    def test_damage_is_named(self):
        path = self.heap()
        path.write_bytes(path.read_bytes()[:-3])
        self.assertIn("pprof profile that is damaged or cut short", cli("report", path, status=1).stderr)
        profile = Profile("samples/count")
        profile.sample([99], 1)
        self.assertIn("that it does not hold", cli("report", self.write(profile), status=1).stderr)


if __name__ == "__main__":
    harness.main()
