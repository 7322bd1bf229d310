"""perf script text and folded stacks give the costs that are written in them, and nothing more."""
import gzip
import itertools

import harness
import sample_writer
from harness import cli, cli_json, cli_json_lines, cli_text

SCRIPT = """\
# hostname : box
web [1] 2    70/71    [003]   100.000002:       3000 cpu-clock:u:
\t            1184 inner+0x4
  lib.h:3 (inlined)
\t            1184 void shop::add<int>(int) const+0x14 (/opt/my (old) shop)
  shop.cc:9
\t           27304 __libc_start_main_impl+0x84 (inlined)
\t    7f0000001000 RegExp: (a|b) (/tmp/perf-70.map)

web    70/70      100.000003: PERF_RECORD_COMM exec: web:70/70
web    70/70    [001]   100.000001:       1000 cpu-clock:u:
\tffffffff81000cb2 asm_exc_page_fault+0x22 ([kernel.kallsyms])
\t            106b main+0xb (/opt/my (old) shop)

             web    70/70    [001]   100.000004:          7 page-faults:      55d000001184 main (/opt/my (old) shop)\
"""
FOLDED = "# comment\napp;main;read_[k] 12\napp;main 5\napp;run_[j];get_[i] 3\napp;main 1\n"


class Case(harness.TestCase):
    def write(self, content, name="profile"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def costs(self, *args, **options):
        rows = cli_json("report", *args, **options)["rows"]
        return {row["symbol"]: row["self_period"] for row in rows if row["self_period"]}


class Script(Case):
    def test_every_field_is_read(self):
        first, second, third = cli_json_lines("script", self.write(SCRIPT))
        self.assertEqual([second[key] for key in ("comm", "pid", "tid", "cpu", "time_ns", "event", "period")],
                         ["web [1] 2", 70, 71, 3, 100_000_002_000, "cpu-clock:u", 3000])
        self.assertEqual([(frame["symbol"], frame["dso"], frame["inlined"]) for frame in second["frames"]],
                         [("inner", "my (old) shop", True), ("shop::add<int>", "my (old) shop", False),
                          ("__libc_start_main_impl", "[unknown]", False), ("RegExp: (a|b)", "[JIT] tid 70", False)])
        self.assertEqual([(frame["file"], frame["line"]) for frame in second["frames"][:2]],
                         [("lib.h", 3), ("shop.cc", 9)])
        self.assertEqual(first["frames"][0]["dso"], "[kernel.kallsyms]")
        self.assertEqual((third["event"], third["period"], third["frames"][0]["symbol"]), ("page-faults", 7, "main"))

    def test_it_reads_the_same_however_it_was_saved(self):
        want = cli_text("script", "--json", self.write(SCRIPT))
        for name, content in (("windows", "\ufeff" + SCRIPT.replace("\n", "\r\n")), ("spaces", SCRIPT.expandtabs()),
                              ("returns", SCRIPT.replace("\n", "\r")), ("gzip", gzip.compress(SCRIPT.encode()))):
            with self.subTest(name):
                self.assertEqual(cli_text("script", "--json", self.write(content)), want)
        self.assertEqual(cli_text("script", "--json", "-", input=SCRIPT), want)

    def test_every_choice_of_fields_gives_the_same_stacks(self):
        for chains in (sample_writer.CALLCHAIN, 0):
            recording = sample_writer.Recording()
            event = recording.event("cpu-clock", sample_writer.SOFTWARE, 0, chains | sample_writer.CPU)
            recording.name_thread(sample_writer.PID, "dd")
            for names in (["add", "main"], ["face", "main"], ["add", "main"]):
                recording.sample(event, recording.function(names[0]), chain=recording.chain(names[::-1]), period=500)
            path = recording.write(self.folder / "perf.data")

            for n, fields in enumerate(itertools.product(("", "comm"), ("", "tid", "pid,tid,cpu"), ("", "time"),
                                                         ("", "period"), ("", "event"))):
                fields = ",".join(filter(None, (*fields, "ip,sym", ("", "dso", "symoff,dso")[n % 3])))
                with self.subTest(fields, chains=chains):
                    done = cli("report", "--json", "-", input=cli_text("script", "-F", fields, path))
                    unit = 500 if "period" in fields else 1
                    self.assertNotIn("could not be read", done.stderr)
                    self.assertRegex(done.stdout, rf'"symbol": ?"add",[^}}]*"self_period": ?{2 * unit},')
                    self.assertRegex(done.stdout, rf'"total_period": ?{3 * unit},\s*"rows"')

    def test_what_the_text_lacks_is_unknown(self):
        path = self.write("node 31912 cpu-clock: \n\t    c6d78255e68 run (/bin/node)\n")
        info = cli_json("info", path)
        self.assertEqual((info["first_time_ns"], info["lost_samples"], info["events"][0]["unit"]),
                         (None, None, "samples"))
        self.assertIsNone(cli_json("report", "--sort", "pid", path)["rows"][0]["pid"])
        self.assertEqual([item["command"] for item in info["health"]], [None])

    def test_scheduler_events_give_the_waits(self):
        kernel = ("prev_comm=a b prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=c next_pid=8 next_prio=120",
                  "prev_comm=c prev_pid=8 prev_prio=120 prev_state=S ==> next_comm=a b next_pid=7 next_prio=120",
                  "comm=a b pid=7 prio=120 target_cpu=000")
        plugin = ("a b:7 [120] S ==> c:8 [120]", "c:8 [120] S ==> a b:7 [120]", "a b:7 [120] CPU:000")
        for leaves, returns, wakes in (kernel, plugin):
            path = self.write(f"a b     7 [000] 1.001000: 1000000 cpu-clock: \n\t 1 work (/a)\n\n"
                              f"a b     7 [000] 1.002000: sched:sched_switch: {leaves}\n\t 2 read (/a)\n\n"
                              f"c     8 [000] 1.007000: sched:sched_waking: {wakes}\n\t 3 write (/c)\n\n"
                              f"c     8 [000] 1.009000: sched:sched_switch: {returns}\n\t 4 poll (/c)\n\n"
                              f"a b     7 [000] 1.010000: 1000000 cpu-clock: \n\t 1 work (/a)\n")
            self.assertEqual(cli_text("export", "--format=folded", "--event=wall-clock", "--tid=7", path),
                             "a b;read;[blocked] 5000000\na b;read;[preempted] 2000000\na b;work 2000000\n")

    def test_a_warning_in_a_stack_is_counted_and_breaks_nothing(self):
        lines = SCRIPT.splitlines(keepends=True)
        path = self.write("".join(lines[:6] + ["Warning:\n", "Processed 5 events\n"] + lines[6:]))
        self.assertIn("2 lines could not be read and are left out. The first is line 7.", cli("info", path).stderr)
        self.assertEqual(cli_text("script", "--json", path), cli_text("script", "--json", self.write(SCRIPT)))


class Folded(Case):
    def test_counts_are_costs_and_not_samples(self):
        path = self.write(FOLDED)
        report = cli_json("report", path)
        self.assertEqual(self.costs(path), {"read": 12, "main": 6, "get": 3})
        self.assertEqual((report["unit"], report["total_samples"], report["rows"][0]["self_samples"]),
                         ("counts", None, None))
        self.assertEqual(report["rows"][0]["dso"], "[kernel.kallsyms]")
        self.assertEqual(self.costs("--no-inline", path), {"read": 12, "main": 6, "run": 3})
        for command in (["report"], ["tree"], ["info"], ["annotate", "main"], ["diff", path]):
            self.assertNotRegex(cli_text(*command, path), r"\d samples?\b|Samples|Threads|Duration")

    def test_what_needs_threads_or_samples_is_refused(self):
        path = self.write(FOLDED)
        self.assertIn("which threads", cli("report", "--sort", "comm", path, status=2).stderr)
        self.assertIn("no single samples", cli("script", path, status=1).stderr)

    def test_fractions_are_exact(self):
        path = self.write("a;b 2\na;c 0.000125\na;b 1.5\n")
        self.assertEqual(cli_text("export", "--format", "folded", path), "a;b 3.500000\na;c 0.000125\n")

    def test_two_counts_are_a_comparison(self):
        path = self.write("a;b 1000 3000\na;worker 2 500 0\n")
        self.assertEqual(self.costs(path), {"b": 3000})
        for options, want in (([], (1500, 3000)), (["--reverse"], (3000, 1500))):
            overall = cli_json("diff", *options, path)["overall"]
            self.assertEqual((overall["before"], overall["after"]), want)
        self.assertEqual(self.costs(self.write("a;worker 2 5\na;b 7\n")), {"worker 2": 5, "b": 7})
        self.assertIn("Give two recordings", cli("diff", path, status=2).stderr)

    def test_a_line_can_be_longer_than_what_is_read_at_once(self):
        stack = ";".join(f"function_number_{i:020}" for i in range(10000))
        self.assertEqual(self.costs("-", "--limit=1", input=f"{stack};leaf 4\na;b 1\n".encode()), {"leaf": 4})

    def test_limits_are_named(self):
        self.assertIn("line 2 is over the limit of 16384", cli("report", self.write("a;b 1\n" + "a;" * 20000 + "b 1\n"),
                                                               status=1).stderr)
        self.assertIn("64 bits", cli("report", self.write(f"a;b {2**63}\n" * 2), status=1).stderr)

    def test_other_text_is_still_refused(self):
        for text, words in (("Dear all;\nit is slow on host 7\nand on 8 too.\n", "is a text file"),
                            ("1 2\n3 4\n", "is a text file"), (FOLDED.encode("utf-16"), "UTF-16"),
                            ("# tracer: nop\n sh-1 [000] ..... 5.000001: sched_switch: a\n", "ftrace")):
            self.assertIn(words, cli("report", self.write(text), status=1).stderr)


if __name__ == "__main__":
    harness.main()
