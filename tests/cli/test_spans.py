"""Spans: their pairing, their place in the query, and the comparison of slow ones with typical ones."""
import random

import harness
from sample_writer import PID
from span_writer import BEGIN, END, MS, PAIR, Traced, at, requests

OTHER = PID + 1


def self_costs(path, *query):
    report = harness.cli_json("report", *query, path)
    return {row["symbol"]: row["self_period"] / MS for row in report["rows"] if row["self_period"]}


def seconds(*times):
    return ",".join(f"{at(time) // 10**9}.{at(time) % 10**9:09}" for time in times)


class Written(harness.TestCase):
    def write(self, recording):
        return recording.write(self.folder / "perf.data")

    def kind(self, recording, *query):
        kind, = harness.cli_json("spans", *query, self.write(recording))["kinds"]
        return kind

    def assert_has(self, kind, **wanted):
        self.assertEqual({key: kind[key] for key in wanted}, wanted)


class Pairing(Written):
    def test_percentiles_are_lengths_of_real_spans(self):
        recording = Traced()
        for i in range(1, 101):
            recording.span(i * 200, i * 201)
        kind = self.kind(recording)
        self.assert_has(kind, name=PAIR, count=100, unfinished=0, total_ns=5050 * MS, min_ns=MS, p50_ns=50 * MS,
                        p90_ns=90 * MS, p99_ns=99 * MS, max_ns=100 * MS)
        self.assertEqual([span["duration_ns"] // MS for span in kind["longest"]], list(range(100, 90, -1)))
        self.assertEqual(sum(each["count"] for each in kind["histogram"]), 100)
        for each in kind["histogram"]:
            self.assertEqual(each["count"], sum(each["from_ns"] <= i * MS < each["below_ns"] for i in range(1, 101)))
        self.assert_has(self.kind(recording, "--span", PAIR, "--slowest", "7"), count=7, min_ns=94 * MS)
        self.assert_has(self.kind(recording, "--span", PAIR, "--duration", "10ms,0.02s"), count=10, max_ns=19 * MS)
        self.assert_has(self.kind(recording, "--span", PAIR, "--typical"), count=50, min_ns=26 * MS, max_ns=75 * MS)

    def test_threads_do_not_end_each_others_spans(self):
        recording = Traced()
        recording.span(0, 10)
        recording.span(1, 30, OTHER)
        self.assert_has(self.kind(recording), count=2, min_ns=10 * MS, max_ns=29 * MS)
        self.assert_has(self.kind(recording, "--tid", OTHER), count=1, total_ns=29 * MS)
        self.assert_has(self.kind(recording, "--time", seconds(12, 13)), count=1, total_ns=29 * MS)

    def test_recursion_counts_each_call_and_its_time_once(self):
        recording = Traced()
        for depth in range(3):
            recording.span(depth, 10 - depth)
        recording.work("descend", 0, 12)
        self.assert_has(self.kind(recording), count=3, total_ns=10 * MS, min_ns=6 * MS)
        self.assertEqual(self_costs(self.write(recording), "--span", PAIR), {"descend": 10})

    def test_missing_begins_and_ends(self):
        recording = Traced()
        recording.mark(END, 0)
        recording.mark(BEGIN, 1)
        recording.span(5, 7)
        recording.span(8, 11)
        recording.work("work", 0, 20)
        self.assert_has(self.kind(recording), count=2, unfinished=1, unstarted=1, total_ns=5 * MS)
        self.assertEqual(self_costs(self.write(recording), "--span", PAIR), {"work": 5})

    def test_system_calls_do_not_nest(self):
        recording = Traced()
        for name, time in ("enter", 0), ("enter", 5), ("exit", 6), ("exit", 90):
            recording.mark(f"raw_syscalls:sys_{name}", time)
        self.assert_has(self.kind(recording), count=1, max_ns=MS, unfinished=1, unstarted=1)

    def test_a_loss_makes_no_long_span(self):
        recording = Traced()
        recording.span(0, 1)
        recording.span(2, 90)
        recording.lose(80)
        recording.span(91, 92)
        self.assert_has(self.kind(recording), count=2, max_ns=MS, unfinished=1, cut_by_loss=1)

    def test_a_lone_event_is_offered_as_a_mark(self):
        recording = Traced()
        for time in 0, 16, 32, 70:
            recording.mark("sdt_app:frame", time)
        self.assert_has(self.kind(recording), name="sdt_app:frame", count=3, unfinished=1, max_ns=38 * MS)
        self.assert_has(self.kind(recording, "--time", seconds(16, 32)), count=1, total_ns=16 * MS)

    def test_evident_pairs(self):
        pairs = [("syscalls:sys_enter_read", "syscalls:sys_exit_read"), ("probe_app:start", "probe_app:start__return"),
                 ("sdt_db:query__start", "sdt_db:query__done"), ("irq:softirq_entry", "irq:softirq_exit")]
        recording = Traced()
        for i, (begin, end) in enumerate([*pairs, ("sdt_app:restart", "sdt_app:reend")]):
            recording.mark(begin, 10 * i)
            recording.mark(end, 10 * i + 9 - i)
        kinds = harness.cli_json("spans", self.write(recording))["kinds"]
        self.assertEqual([kind["name"] for kind in kinds], [",".join(pair) for pair in pairs])

    def test_refusals_name_the_cause(self):
        recording = Traced()
        recording.work("work", 0, 3)
        self.assertIn("--time-calls", harness.cli("spans", self.write(recording), status=1).stderr)
        recording.span(0, 1)
        recording.mark("sdt_app:sampled", 2, period=50)
        path = self.write(recording)
        for query, cause in [(["--span", "nothing"], BEGIN), (["--span", BEGIN + ",nothing"], "nothing"),
                             (["--span", "sdt_app:sampled"], "not every hit"), (["--span", "0"], "not every hit"),
                             (["--slowest", "5"], "need --span"), (["--span", PAIR, "--slowest", "0"], "percentage"),
                             (["--span", PAIR, "--duration", "2,5"], "units"),
                             (["--span", PAIR, "--duration", "5ms,2ms"], "units")]:
            with self.subTest(query):
                self.assertIn(cause, harness.cli("report", *query, path, status=2).stderr)


class Query(Written):
    def test_every_command_and_a_pack_keep_the_same(self):
        path, pack = self.write(requests()), self.folder / "requests.pack"
        harness.cli("pack", "-o", pack, path)
        for file in path, pack:
            self.assertEqual(self_costs(file, "--span", PAIR), {"parse": 160, "rebuild_cache": 80})
            self.assertEqual(self_costs(file, "--span", PAIR, "--slowest", "10"), {"parse": 16, "rebuild_cache": 80})
            self.assertEqual(self_costs(file, "--span", PAIR, "--slowest", "10", "--event", "wall-clock"),
                             {"parse": 16, "rebuild_cache": 80, "read_disk": 120})
            self.assertEqual(self_costs(file, "--span", PAIR, "--duration", ",5ms"), {"parse": 144})
        self.assertEqual(harness.cli_json("spans", pack), harness.cli_json("spans", path))
        self.assertEqual(harness.cli_text("export", "--format", "folded", "--span", PAIR, "--typical", path),
                         "app;main;parse 80\n")

    def test_a_wait_is_clipped_to_the_spans_of_its_thread(self):
        recording = Traced()
        recording.work("work", 0, 2)
        recording.wait("doze", 2, 100)
        recording.work("work", 100, 2)
        recording.span(10, 30)
        recording.span(15, 20)
        recording.span(50, 55)
        recording.span(60, 90, OTHER)
        path = self.write(recording)
        query = "--event", "wall-clock", "--span", PAIR
        self.assertEqual(self_costs(path, *query), {"doze": 25})
        self.assertEqual(self_costs(path, *query, "--time", seconds(25, 52)), {"doze": 7})

    def test_spans_shorter_than_a_sample_cost_their_length(self):
        recording = Traced()
        recording.work("parse", 0, 50)
        recording.wait("doze", 50, 60)
        recording.work("draw", 60, 50)
        for start in *range(40), *range(70, 110):
            # One in four holds a sample.
            recording.span(start + (0.6 if start % 4 else 0.45), start + (0.7 if start % 4 else 0.55))
        self.assertEqual(self_costs(self.write(recording), "--event", "wall-clock", "--span", PAIR),
                         {"parse": 4, "draw": 4})

    def test_the_time_of_a_thread_with_no_sample_goes_to_no_other(self):
        recording = Traced()
        recording.work("parse", 0, 20)
        recording.span(0.2, 19.2)
        for start in 0, 31:
            recording.wait("doze", start, start + 1, OTHER)
        recording.span(10, 20, OTHER)
        self.assertEqual(self_costs(self.write(recording), "--event", "wall-clock", "--span", PAIR), {"parse": 19})

    def test_with_no_samples_at_all_a_span_still_costs_its_length(self):
        recording = Traced()
        for start in 0, 31:
            recording.wait("doze", start, start + 1)
        recording.span(10, 20)
        self.assertEqual(self_costs(self.write(recording), "--event", "wall-clock", "--span", PAIR), {"[unknown]": 10})

    def test_agrees_with_a_plain_count_on_random_nestings(self):
        dice, recording, spans = random.Random(17), Traced(), []
        for tid in PID, OTHER:
            opened = []
            for now in range(400):
                if dice.random() < 0.15:
                    opened.append(now)
                    recording.mark(BEGIN, now, tid)
                elif dice.random() < 0.25:
                    spans += [(tid, opened.pop(), now)] if opened else []
                    recording.mark(END, now, tid)
            recording.work("work", 0, 400, tid)
        path = self.write(recording)
        for least in 1, 3, 10:
            inside = {(tid, now) for tid, start, end in spans if end - start >= least for now in range(start, end)}
            self.assertEqual(self_costs(path, "--span", PAIR, "--duration", f"{least}ms,"), {"work": len(inside)})


class Comparison(Written):
    def test_names_what_slow_spans_do_for_each_span(self):
        answer = harness.cli_json("spans", "--compare", self.write(requests()))
        self.assertEqual(answer["kinds"][0]["longest"][0]["waiting_ns"], 30 * MS)
        found = {}
        for comparison in answer["comparisons"]:
            self.assertEqual([comparison["slow"]["count"], comparison["typical"]["count"]], [4, 18])
            found[comparison["event"]] = {
                node["symbol"]: round(node["total"]["change"] / MS) for node in comparison["children"][0]["children"]
                if node["total"]["verdict"] == "more"}
        self.assertEqual(found, {"cpu-clock": {"rebuild_cache": 20},
                                 "wall-clock": {"rebuild_cache": 20, "read_disk": 30}})

        text = harness.cli_text("spans", "--compare", self.folder / "perf.data")
        self.assertIn("read_disk", text)
        self.assertNotIn("parse", text)

    def test_says_when_there_is_nothing_to_compare(self):
        path = self.write(requests())
        for limits, cause in (["--slowest", "100"], "No spans are shorter"), (["--duration", "1s,"], "keep no spans"):
            self.assertIn(cause, harness.cli("spans", "--compare", "--span", PAIR, *limits, path, status=1).stderr)


class Recorded(harness.TestCase):
    def test_system_calls(self):
        program = harness.compile_program(
            self.folder, "#include <unistd.h>\nint main(void) { for (int i = 0; i < 25; i++) getppid(); }")
        path = harness.record(self.folder, [program], "-e", "syscalls:sys_enter_getppid,syscalls:sys_exit_getppid")
        kind, = harness.cli_json("spans", path)["kinds"]
        self.assertEqual([kind["count"], kind["unfinished"]], [25, 0])


if __name__ == "__main__":
    harness.main()
