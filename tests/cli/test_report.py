"""info, report and tree, and what all commands share."""
from collections import Counter

import harness

EXAMPLE = harness.SOURCE_ROOT / "data/example/example.data"
OVERLOADS = r"""
volatile long sink;
__attribute__((noinline)) void spin(long n) { while (n--) sink += n; }
__attribute__((noinline)) void spin(int n) { while (n--) sink ^= n; }
int main(int argc, char **) { spin(60000000L * argc); spin(60000000 * argc); return 0; }
"""


class Usage(harness.TestCase):
    def test_wrong_usage_is_status_2_and_names_the_cause(self):
        for arguments, cause in [
            (["frobnicate"], "frobnicate"), (["report", "--nope"], "--nope"), (["script", "a", "b"], "Too many"),
            (["report", "--sort", "colour", EXAMPLE], "colour"), (["report", "--time", "3,1", EXAMPLE], "--time"),
            (["report", "--event", "cycles", EXAMPLE], "page-faults"), (["report", "--pid", "x", EXAMPLE], "--pid"),
            (["report", "--regex", "--filter", "(", EXAMPLE], "("), (["tree", "--group-by", "x", EXAMPLE], "x"),
            (["report", "--event", "wall-clock",
              harness.SOURCE_ROOT / "tests/pack/version-1-branches.perfscope"], "--switch-events"),
            (["report", "--sysroot", "/no/such", EXAMPLE], "/no/such"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, harness.cli(*arguments, status=2).stderr)

    def test_input_forms(self):
        (self.folder / "perf.data").symlink_to(EXAMPLE)
        expected = harness.cli_json("info", EXAMPLE)["samples"]
        self.assertEqual(harness.cli_json("info", cwd=self.folder)["samples"], expected)
        self.assertEqual(harness.cli_json("info", "-i", EXAMPLE)["samples"], expected)
        self.assertEqual(harness.cli_json("info", "-", input=EXAMPLE.read_bytes())["samples"], expected)

    def test_failed_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.assertIn("could not be written", harness.cli("report", EXAMPLE, stdout=full, status=1).stderr)

    def test_unknown_transform_target_is_mentioned(self):
        self.assertIn("no_such", harness.cli("report", "--merge", "no_such", EXAMPLE).stderr)


class Sums(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.samples = harness.cli_json_lines("script", "--event", "0", EXAMPLE)

    def test_every_sort_key_agrees_with_the_samples(self):
        def line(frame):
            return f"{(frame['file'] or '??').rpartition('/')[2]}:{frame['line'] or 0}"

        for key, values in {
            "comm": lambda s: [s["comm"]], "pid": lambda s: [s["pid"]], "tid": lambda s: [s["tid"]],
            "cpu": lambda s: [s["cpu"]], "dso": lambda s: [f["dso"] for f in s["frames"]],
            "symbol": lambda s: [f["symbol"] for f in s["frames"]], "srcline": lambda s: list(map(line, s["frames"])),
        }.items():
            with self.subTest(key):
                rows = harness.cli_json("report", "--sort", key, EXAMPLE)["rows"]
                self.assertEqual({r[key]: r["self_samples"] for r in rows if r["self_samples"]},
                                 Counter(values(s)[0] for s in self.samples))
                self.assertEqual({r[key]: r["total_samples"] for r in rows},
                                 Counter(v for s in self.samples for v in set(values(s))))
                self.assertEqual(rows, sorted(rows, key=lambda r: -r["self_period"]))

    def test_events_stay_apart_and_are_weighed_by_period(self):
        for index, event in enumerate(harness.cli_json("info", EXAMPLE)["events"]):
            report = harness.cli_json("report", "--event", index, EXAMPLE)
            self.assertEqual((report["event"], sum(r["self_period"] for r in report["rows"])),
                             (event["name"], event["period"]))

    def test_tree_holds_every_stack(self):
        for options, order in (([], -1), (["--bottom-up"], 1)):
            expected = Counter(tuple(f["symbol"] for f in s["frames"][::order][:depth + 1])
                               for s in self.samples for depth in range(len(s["frames"])))
            found = Counter()
            pending = [((), child) for child in harness.cli_json("tree", *options, EXAMPLE)["children"]]
            while pending:
                path, node = pending.pop()
                found[(*path, node["symbol"])] += node["total_samples"]
                pending += [((*path, node["symbol"]), child) for child in node["children"]]
            self.assertEqual(found, expected)

    def test_text_says_what_the_filter_keeps(self):
        kept = sum(any("shade" in f["symbol"] for f in s["frames"]) for s in self.samples)
        text = harness.cli_text("tree", "--filter", "shade", EXAMPLE)
        self.assertIn(f"({kept:,} samples), or {100 * kept / len(self.samples):.1f} %", text)
        self.assertIn("shade (inlined)", text)

    def test_overloads_stay_apart(self):
        program = harness.compile_program(self.folder, OVERLOADS, "-fno-ipa-cp", compiler="g++")
        recording = harness.record(self.folder, [program])
        rows = [r for r in harness.cli_json("report", recording)["rows"] if r["symbol"] == "spin"]
        self.assertCountEqual([r["signature"] for r in rows], ["spin(long)", "spin(int)"])
        self.assertIn("spin(long)", harness.cli_text("report", recording))
        lines = harness.cli_text("export", "--format", "folded", recording).splitlines()
        self.assertEqual(len(lines), len({line.rpartition(" ")[0] for line in lines}))


if __name__ == "__main__":
    harness.main()
