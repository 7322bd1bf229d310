"""The stack chart and the heat map on the command line."""
import csv
import io
import json
import struct
import xml.etree.ElementTree
from collections import Counter

import exporting
import frame_loop
import harness
import thread_writer
from exporting import SVG
from frame_loop import FIRST_STALL, MS, SECONDS, STALL


def tooltips(text):
    return [title.text for title in xml.etree.ElementTree.fromstring(text).iter(SVG + "title")]


class Renamed(harness.TestCase):
    def test_a_lane_has_the_last_name_of_its_thread(self):
        run = thread_writer.Run(traces=False)
        thread = run.main("gcc").preempt("main", 5).run("main", 3)
        thread.now += 0.01
        run.note(thread_writer.COMM, thread_writer.USER, run.pack("II", thread.pid, thread.tid) + b"cc1\0", thread,
                 thread.now)
        thread.run("main;compile", 50).exit()
        picture = harness.cli_text("export", "--format", "svg", "--view", "stack-chart", "--event", "wall-clock",
                                   run.write(self.folder / "perf.data"))
        self.assertIn(f"cc1 ({thread.tid})", picture)


class Bystanders(harness.TestCase):
    def export(self, view):
        """Beside a thread that works, one slept until 50 ms and from then on wakes every millisecond."""
        run = thread_writer.Run(traces=False)
        main = run.main()
        restless = main.start(thread_writer.PID + 1, "restless").block("", 50)
        for _ in range(700):
            restless.block("", 1).now += 0.001
        main.run("main;think", 100).block("", 650).exit()
        return harness.cli_text("export", "--format=svg", "--view", view, run.write(self.folder / "perf.data"))

    def test_the_thread_that_ran_most_comes_first(self):
        picture = self.export("stack-chart")
        self.assertLess(picture.index("app ("), picture.index("restless ("))

    def test_a_sleep_whose_start_was_not_seen_is_not_unusual(self):
        self.assertNotIn("Unusual", self.export("heat-map"))


class WholeSystem(harness.TestCase):
    def table(self, run, name, *options):
        text = harness.cli_text("export", "--format=csv", "--table", name, *options, run.write(self.folder / "p.data"))
        return list(csv.DictReader(io.StringIO(text)))

    def test_a_kernel_thread_with_nothing_to_do_has_not_stalled(self):
        run = thread_writer.Run()
        for pid, name in enumerate(("kworker/0:1", "daemon"), 50):
            thread = run.introduce(thread_writer.Thread(run, pid, pid, 0), name)
            thread.run("worker", 500).block("worker;take_job", 60).run("worker", 500)
        self.assertEqual([row["comm"] for row in self.table(run, "unusual")], ["daemon"])

    def test_idle_cpus_are_cold_unless_nothing_else_is_kept(self):
        run = thread_writer.Run(switches=False)
        run.main().run("main;think", 100)
        thread_writer.Thread(run, 0, 0, 100).run("main", 300)
        for options, expected in ((), 100), (["--tid=0"], 300):
            rows = self.table(run, "heat-map", *options)
            self.assertEqual(sum(int(row["cost"]) for row in rows), expected * MS)


class FrameLoop(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.data = frame_loop.write(harness.scratch())

    def export(self, *options):
        return harness.cli("export", *options, self.data).stdout

    def table(self, name, *options):
        return list(csv.DictReader(io.StringIO(self.export("--format=csv", "--table", name, *options))))

    def slices(self, *options):
        events = json.loads(self.export("--format=trace-event", *options))["traceEvents"]
        return [event for event in events if event["ph"] == "X"]

    def test_lists_the_stalls_and_nothing_else(self):
        rows = self.table("unusual")
        self.assertEqual([row["symbol"] for row in rows], ["collect", "save"] * (SECONDS // 2))
        for second, row in enumerate(rows):
            self.assertEqual((int(row["time_ns"]), int(row["length_ns"])),
                             (FIRST_STALL + (second * 1000 - 2) * MS, (STALL + 8) * MS))

    def test_stalls_line_up_in_the_heat_map(self):
        cells = self.table("heat-map")
        self.assertEqual({(int(cell["column"]), int(cell["row"])) for cell in cells if cell["mark"]},
                         {(column, row) for column in range(SECONDS) for row in (19, 20, 21, 22)})
        self.assertEqual(sum(int(cell["cost"]) for cell in cells), (SECONDS * 48 * 8 + 3 * STALL + 1) * MS)

    def test_heat_map_of_a_waiting_function(self):
        cells = self.table("heat-map", "-e", "wall-clock", "--function=save", "--period=2000")
        self.assertEqual({(int(cell["column"]), int(cell["row"])): int(cell["cost"])
                          for cell in cells if cell["cost"] != "0"},
                         {(column, row): cost * MS for column in range(3) for row, cost in ((35, 39), (36, 1))})

    def test_trace_events_nest_and_have_the_waits(self):
        slices, open_ends, lengths = self.slices(), [], Counter()
        for event in slices:
            open_ends = [end for end in open_ends if end > event["ts"]]
            self.assertLessEqual(event["ts"] + event["dur"], min(open_ends, default=float("inf")))
            open_ends.append(event["ts"] + event["dur"])
            lengths[event["name"]] += event["dur"] / 1000
        self.assertEqual(lengths, {"main": 6001, "frame": 288 * 8 + 6 * STALL, "update": 288 * 2, "draw": 288 * 6,
                                   "collect": 3 * STALL, "save": 3 * STALL, "vsync": 288 * 12,
                                   "[blocked]": 288 * 12 + 3 * STALL})
        self.assertNotIn("save", {event["name"] for event in self.slices("--no-waits")})

    def test_pictures(self):
        chart = tooltips(self.export("--format=svg", "--view=stack-chart", "--time=100.3,100.6"))
        self.assertIn("collect: about 40 ms at 0.401 s", chart)
        self.assertIn("Unusual wait in save: 3 times, up to 48 ms, every 2.00 s",
                      self.export("--format=svg", "--view=heat-map"))
        for view in "stack-chart", "heat-map":
            self.export("--view", view, "--width=640", "-o", self.folder / "picture.png")
            self.assertEqual(struct.unpack(">16xI", (self.folder / "picture.png").read_bytes()[:20]), (640,))

    def test_the_name_tells_the_format(self):
        self.export("-o", self.folder / "a.trace.json")
        self.assertIn("traceEvents", json.loads((self.folder / "a.trace.json").read_text()))

    def test_refuses_what_does_not_apply(self):
        for options, message in [(["--view=stack-chart", "--bottom-up"], "does not apply to the view"),
                                 (["--period=10"], "does not apply"),
                                 (["--view=heat-map", "--period=nan"], "takes milliseconds"),
                                 (["--view=heat-map", "--period=0.1"], "more than 40000 columns")]:
            self.assertIn(message, harness.cli("export", "--format=svg", *options, self.data, status=2).stderr)


class OtherInput(harness.TestCase):
    def test_ordinary_sleeps_in_a_row_are_no_stall(self):
        rows = harness.cli("export", "--format=csv", "--table=unusual", frame_loop.write(self.folder, naps=4)).stdout
        self.assertEqual({row["symbol"] for row in csv.DictReader(io.StringIO(rows))}, {"collect", "save"})

    def test_deep_recursion_bottom_up_is_bounded(self):
        base = [f"f{i % 7}" for i in range(300)]
        data = exporting.write_recording(self.folder, [(base + [f"leaf{i}"], MS) for i in range(600)])
        picture = harness.cli("export", "--format=svg", "--bottom-up", data).stdout
        self.assertLess(picture.count("<rect"), 600 * 300 // 2)
        self.assertIn("data-partial", picture)
        self.assertIn("<title>leaf599\n", picture)

    def test_names_stay_text(self):
        data = exporting.write_recording(self.folder, [([name], MS) for name in ["a", *exporting.HOSTILE_NAMES]])
        shown = tooltips(harness.cli("export", "--format=svg", "--view=stack-chart", data).stdout)
        for name in exporting.HOSTILE_NAMES:
            self.assertTrue(any(text.startswith(name + ": 1 sample at") for text in shown), name)

    def test_sums_have_no_times_and_no_samples(self):
        folded = self.folder / "a.folded"
        folded.write_text("main;a 5\nmain;b 5\n")
        self.assertIn("do not say when", harness.cli("export", "--format=trace-event", folded, status=1).stderr)
        self.assertIn("holds sums", harness.cli("export", "--format=folded", "--weight=samples", folded,
                                                status=1).stderr)
        self.assertRegex(harness.cli("export", "--format=folded", folded).stdout, r"main;a 5\n")


if __name__ == "__main__":
    harness.main()
