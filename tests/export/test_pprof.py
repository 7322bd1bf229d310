"""`go tool pprof` reads the same numbers from an export as perfscope-cli reports."""
import re
from collections import Counter

import harness
import sample_writer
from exporting import EXAMPLE, PID, export, write_hostile, write_known

PACK = harness.SOURCE_ROOT / "tests/pack/version-1.perfscope"


class Pprof(harness.TestCase):
    def pprof(self, content, *options):
        path = self.folder / "profile.pb.gz"
        path.write_bytes(content)
        done = harness.run([harness.require_tool("go"), "tool", "pprof", *options, path], env={"GOPROXY": "off"})
        self.assertEqual(done.stderr, "")
        return done.stdout

    def top(self, content, *options, unit="ns"):
        """From each row's name to its flat and cumulative value."""
        text = self.pprof(content, "-top", "-nodefraction=0", *[f"-unit={unit}"] * bool(unit), *options)
        rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", text, re.M)
        return {name: (int(flat), int(total)) for flat, total, name in rows}

    def write_events(self, *events):
        """Event number N has one sample, with the period N + 1."""
        recording = sample_writer.Recording()
        for i, event in enumerate(events):
            recording.sample(recording.event(*event), recording.function("work"), period=i + 1)
        return recording.write(self.folder / "events.data")

    def test_blocked_time_is_not_cpu_time(self):
        path = self.write_events(("cpu-clock", sample_writer.SOFTWARE, 0),
                                 ("offcpu-time", sample_writer.SOFTWARE, sample_writer.BPF_OUTPUT))
        for event, kind in (("cpu-clock", "cpu"), ("offcpu-time", "off_cpu")):
            self.assertIn(f"Type: {kind}\n", self.pprof(export("pprof", "--event", event, path), "-top"))
        self.assertNotIn("Type: cpu", self.pprof(export("pprof", "--event=all", path), "-top"))

    def test_many_events_share_a_type_and_have_a_label(self):
        content = export("pprof", "--event=all", self.write_events(*((f"r{i}", 4, i) for i in range(1, 100))))
        self.assertEqual(self.top(content, "-sample_index=period", "-tagfocus=event=^r70$", unit=None),
                         {"work": (70, 70)})
        self.assertRegex(self.pprof(content, "-raw"), r"\nsamples/count\S* period/count\n")

    def test_known_numbers(self):
        content = export("pprof", write_known(self.folder))
        self.assertEqual(self.top(content, unit="ms"), {"lex": (4, 4), "walk": (3, 3), "parse": (2, 6), "draw": (1, 1),
                                                        "main": (0, 9), "work": (0, 1)})
        self.assertEqual(self.top(content, "-sample_index=samples", unit=None)["parse"], (1, 3))
        self.assertEqual(self.top(content, "-tagfocus=comm=painter", unit="ms"), {"draw": (1, 1), "work": (0, 1)})
        self.assertRegex(self.pprof(content, "-tags"), rf"tid: Total 10.0ms\s+9.0ms .*: {PID}\s+1.0ms .*: {PID + 1}\n")

    def test_weight_chooses_the_default_type(self):
        self.assertIn("Type: samples", self.pprof(export("pprof", "--weight", "samples", EXAMPLE), "-top"))
        self.assertIn("Type: cpu", self.pprof(export("pprof", EXAMPLE), "-top"))

    def test_it_agrees_with_the_report(self):
        for options in ([EXAMPLE], ["--no-inline", EXAMPLE], ["--filter", "shade", "--exclude", "dot", EXAMPLE],
                        ["--my-code", EXAMPLE], ["--focus", "trace_ray", "--merge", "shade", EXAMPLE]):
            with self.subTest(options):
                expected = {}  # pprof goes by name, and the loader has a _start of its own
                for row in harness.cli_json("report", *options)["rows"]:
                    flat, total = expected.get(row["symbol"], (0, 0))
                    expected[row["symbol"]] = flat + row["self_period"], total + row["total_period"]
                self.assertEqual(self.top(export("pprof", *options)), expected)

    def test_waits_stay_the_leaves_of_their_stacks(self):
        """A report charges a wait to the function that waited, which pprof cannot know."""
        flats, totals = Counter(), Counter()
        for line in export("folded", "--event", "wall-clock", PACK).decode().splitlines():
            stack, cost = line.rsplit(" ", 1)
            flats[stack.split(";")[-1]] += int(cost)
        for row in harness.cli_json("report", "--event", "wall-clock", PACK)["rows"]:
            totals[row["symbol"]] += row["total_period"]
        self.assertEqual(self.top(export("pprof", "--event", "wall-clock", PACK)),
                         {name: (flats[name], total) for name, total in totals.items()})

    def test_lines_and_inlines(self):
        content, lines = export("pprof", EXAMPLE), Counter()
        for name, (flat, _) in self.top(content, "-lines").items():
            lines[name.rsplit("/", 1)[-1]] += flat
        expected = {row["srcline"]: row["self_period"]
                    for row in harness.cli_json("report", "--sort", "srcline", EXAMPLE)["rows"] if row["line"]}
        self.assertEqual({line: lines[line] for line in expected}, expected)
        self.assertEqual(self.top(content, "-noinlines"), self.top(export("pprof", "--no-inline", EXAMPLE)))
        self.assertRegex(self.pprof(content, "-top"), "^File: marbles\nBuild ID: [0-9a-f]{40}\n")

    def test_each_event_is_a_sample_type(self):
        content = export("pprof", "--event", "all", PACK)
        events = {event["name"]: event for event in harness.cli_json("info", PACK)["events"] if event["samples"]}
        self.assertEqual(len(events), 2)
        for name, event in events.items():
            top = self.top(content, "-sample_index=" + name, unit="ns" if "clock" in name else None)
            self.assertEqual(sum(flat for flat, _ in top.values()), event["period"])

    def test_names_arrive_whole(self):
        recording, names = write_hostile(self.folder)
        self.assertEqual(self.top(export("pprof", recording), unit="ms"),
                         {"main": (0, len(names)), **{name: (1, 1) for name in names}})

    def test_nothing_kept(self):
        self.assertIn("Samples:", self.pprof(export("pprof", "--filter", "absent", EXAMPLE), "-raw"))


if __name__ == "__main__":
    harness.main()
