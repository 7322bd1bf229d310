"""Hybrid CPUs, multiplexed counters, cgroups and newer parts of the ABI, in written recordings."""
import harness
import span_writer
from sample_writer import (BASE, BRANCH_ANY, CALLCHAIN, FIRST_TIME, HARDWARE, INTERVAL, SOFTWARE, USER, WEIGHT,
                           Recording)

CYCLES, INSTRUCTIONS, RAW_EVENT = 0, 1, 4
ATOM, CORE = 10 << 32, 4 << 32
CGROUP, BRANCH_COUNTERS = 1 << 21, 1 << 19


class Grouped(Recording):
    """Its first `n_grouped` events are a group."""
    n_grouped = 2

    def _sections(self):
        group = self.pack("I", 1) + self._string("group") + self.pack("II", 0, self.n_grouped)
        return dict(sorted({**super()._sections(), 17: group}.items()))


def add(recording, event, function, count, period=1000):
    chain = recording.chain(["main", function])
    for _ in range(count):
        recording.sample(event, ip=chain[1], chain=chain, period=period)


def self_costs(path, *options):
    rows = harness.cli_json("report", *options, path)["rows"]
    return {row["symbol"]: row["self_period"] for row in rows if row["self_period"]}


def metric(path, name, *options):
    return harness.cli_json("report", "--metric", name, *options, path)["rows"][0]["metrics"][name]


class Hybrid(harness.TestCase):
    def write(self, names=("cpu_atom/cycles/P", "cpu_core/cycles/P"), kind=HARDWARE, config=CYCLES):
        recording = Recording()
        high = (ATOM, CORE) if kind == HARDWARE else (0, 0)
        small, big = (recording.event(name, kind, config | pmu, CALLCHAIN) for name, pmu in zip(names, high))
        add(recording, small, "idle", 3)
        add(recording, big, "work", 97)
        return recording.write(self.folder / "perf.data")

    def test_the_default_is_the_sum(self):
        path, both = self.write(), {"idle": 3000, "work": 97000}
        for options in ((), ("-e", "cycles"), ("-e", "cycles:P"), ("-e", "0+"), ("-e", "all")):
            self.assertEqual(self_costs(path, *options), both, options)
        self.assertEqual(harness.cli_json("tree", path)["total_period"], 100000)
        self.assertEqual(len(harness.cli_json_lines("script", "-e", "cycles", path)), 100)

        harness.cli("pack", "-o", self.folder / "packed", path)
        self.assertEqual(self_costs(self.folder / "packed"), both)

    def test_each_kind_can_be_chosen(self):
        path = self.write()
        for name in ("cpu_atom/cycles/P", "cpu_atom/cycles/", "cpu_atom", "0"):
            self.assertEqual(self_costs(path, "-e", name), {"idle": 3000}, name)
        self.assertEqual(self_costs(path, "-e", "cpu_core/cycles/P"), {"work": 97000})

    def test_kinds_with_one_name(self):
        path = self.write(("cycles", "cycles"))
        self.assertEqual(self_costs(path, "-e", "cycles"), {"idle": 3000, "work": 97000})
        self.assertEqual(self_costs(path, "-e", "1"), {"work": 97000})

    def test_a_raw_code_on_both_kinds(self):
        path = self.write(("cpu_atom/r00c5/", "cpu_core/r00c5/"), RAW_EVENT, 0xc5)
        self.assertEqual(self_costs(path), {"idle": 3000, "work": 97000})

    def test_apple_s_kinds(self):
        path = self.write(("apple_icestorm_pmu/cycles/P", "apple_firestorm_pmu/cycles/P"))
        self.assertEqual(self_costs(path, "-e", "cycles"), {"idle": 3000, "work": 97000})
        self.assertEqual(self_costs(path, "-e", "apple_icestorm_pmu/cycles/P"), {"idle": 3000})

    def single(self, name, config):
        recording = Recording()
        add(recording, recording.event(name, HARDWARE, config, CALLCHAIN), "work", 97)
        return recording.write(harness.scratch() / "perf.data")

    def test_a_plain_cpu_is_one_more_kind_among_several_files(self):
        hybrid, plain = self.write(), self.single("cycles:P", CYCLES)
        for first, second in (hybrid, plain), (plain, hybrid):
            self.assertEqual(self_costs(second, first), {"idle": 3000, "work": 194000})

    def test_one_kind_is_compared_with_a_sum_only_when_asked(self):
        both, big = self.write(), self.single("cpu_core/cycles/P", CYCLES | CORE)
        self.assertIn("fewer kinds of core", harness.cli("diff", both, big, status=1).stderr)
        harness.cli("diff", big, both, status=1)
        overall = harness.cli_json("diff", "-e", "cpu_core/cycles/P", both, big)["overall"]
        self.assertEqual((overall["before"], overall["after"]), (97000, 97000))

    def test_no_metric_of_events_from_different_files(self):
        cycles = self.single("cpu_core/cycles/P", CYCLES | CORE)
        path = self.counts(atom_cycles=40, core_cycles=60, atom_instructions=40, core_instructions=180)
        for name in "ipc", "cpu_core/ipc/":
            harness.cli("report", "--metric", name, path, cycles, status=2)
        self.assertEqual(self_costs(cycles, path), {"work": 197000})

    def counts(self, **samples):
        recording = Recording()
        for key, count in samples.items():
            core, name = key.split("_")
            config = {"cycles": CYCLES, "instructions": INSTRUCTIONS}[name] | {"atom": ATOM, "core": CORE}[core]
            add(recording, recording.event(f"cpu_{core}/{name}/", HARDWARE, config, CALLCHAIN), "work", count)
        return recording.write(self.folder / "perf.data")

    def test_metrics_are_of_the_sums_and_of_each_kind(self):
        path = self.counts(atom_cycles=40, core_cycles=60, atom_instructions=40, core_instructions=180)
        names = ("ipc", "cpu_atom/ipc/", "cpu_core/ipc/")
        found = harness.cli_json("report", "--metric", ",".join(names), path)["rows"][0]["metrics"]
        self.assertEqual([round(found[name]["self"], 6) for name in names], [2.2, 1, 3])

    def test_no_metric_of_sums_over_different_cores(self):
        path = self.counts(atom_cycles=40, core_cycles=60, core_instructions=180)
        self.assertEqual(metric(path, "cpu_core/ipc/")["self"], 3)
        harness.cli("report", "--metric", "ipc", path, status=2)


class TooManyEvents(harness.TestCase):
    def ipc(self, n_others, recording):
        events = [recording.event(name, HARDWARE, config, CALLCHAIN)
                  for name, config in (("cycles", CYCLES), ("instructions", INSTRUCTIONS))]
        events += [recording.event(f"r{0x100 + i:x}", RAW_EVENT, 0x100 + i, CALLCHAIN) for i in range(n_others)]
        for event in events:
            add(recording, event, "work", 50)
        text = harness.cli_text("report", "--metric", "ipc", recording.write(self.folder / "perf.data"))
        return "~1.00" not in text and "1.00" in text

    def test_a_ratio_is_reliable_only_if_its_events_had_counters(self):
        self.assertTrue(self.ipc(4, Recording()))
        self.assertFalse(self.ipc(5, Recording()))
        self.assertTrue(self.ipc(5, Grouped()))

    def test_costs_are_not_compared_with_those_of_an_event_that_had_its_counter(self):
        def notes(*counts):
            paths = []
            for i, n_others in enumerate(counts):
                self.ipc(n_others, Recording())
                paths.append((self.folder / "perf.data").rename(self.folder / f"{i}.data"))
            return [note["kind"] for note in harness.cli_json("diff", *paths)["notes"]]
        self.assertEqual((notes(0, 9), notes(9, 9), notes(0, 4)), (["multiplexed"], [], []))


class Throttled(harness.TestCase):
    def test_a_pause_costs_the_samples_that_fit_in_it(self):
        """Each tick of 4 ms has 200 samples in its first half."""
        recording = span_writer.Traced()
        chain = recording.chain(["main", "work"])
        for tick in range(0, 40, 4):
            for i in range(200):
                recording.n_samples = 0  # which keeps it on one CPU
                recording.sample(recording.clock, chain[1], chain=chain, time=span_writer.at(tick + i / 100))
            time = span_writer.at(tick + 1.99)
            recording.add(5, 0, recording.words(time, recording.clock.id, recording.clock.id), time)
        path = recording.write(self.folder / "perf.data")
        share, = [it["share"] for it in harness.cli_json("info", path)["health"] if it["kind"] == "throttled"]
        self.assertAlmostEqual(share, 1801 / 3801, 2)
        self.assertIn("incomplete", [note["kind"] for note in harness.cli_json("diff", path, path)["notes"]])

    def test_a_pause_among_the_short_periods_at_the_start_costs_little(self):
        recording = span_writer.Traced()
        chain = recording.chain(["main", "work"])
        for time, period in [(i / 1000, 1000) for i in range(10)] + [(4 + i, 10**6) for i in range(2000)]:
            recording.n_samples = 0
            recording.sample(recording.clock, chain[1], chain=chain, time=span_writer.at(time), period=period)
        time = span_writer.at(0.009)
        recording.add(5, 0, recording.words(time, recording.clock.id, recording.clock.id), time)
        health = harness.cli_json("info", recording.write(self.folder / "perf.data"))["health"]
        self.assertEqual([round(it["share"], 3) for it in health if it["kind"] == "throttled"], [0.002])


class Cgroups(harness.TestCase):
    def setUp(self):
        super().setUp()
        recording = Recording()
        event = recording.event("cpu-clock", SOFTWARE, 0, CGROUP)
        for number, name in enumerate(("/", "/app.slice", "/app.slice/web", "/app.slice2"), 1):
            recording.add(19, 0, recording.words(number) + name.encode() + b"\0")
        # One thread moves through all of them, and into one that has no record.
        for number in range(1, 6):
            recording.add(9, USER, recording.pack("QQIIQIIQQ", event.id, BASE, recording.pid, recording.pid,
                                                  FIRST_TIME + number * INTERVAL, 0, 0, 10**number, number))
        self.path = recording.write(self.folder / "perf.data")

    def kept(self, cgroups, path=None):
        return harness.cli_json("report", "--cgroup", cgroups, path or self.path)["matched_period"]

    def test_filter_keeps_those_below(self):
        names = ("/app.slice/web", "app.slice/", "/app.slice/web,/app.slice2", "/")
        self.assertEqual([self.kept(name) for name in names], [1000, 1100, 11000, 11110])
        harness.cli("pack", "-o", self.folder / "packed", self.path)
        self.assertEqual(self.kept("/app.slice", self.folder / "packed"), 1100)

    def test_sort_key(self):
        rows = harness.cli_json("report", "--sort", "cgroup", self.path)["rows"]
        self.assertEqual([(row["cgroup"], row["self_period"]) for row in rows],
                         [("[unknown]", 100000), ("/app.slice2", 10000), ("/app.slice/web", 1000), ("/app.slice", 100),
                          ("/", 10)])


class NewerRecords(harness.TestCase):
    def test_filtered_samples_are_not_lost(self):
        recording = Recording()
        recording.sample(recording.event("cycles"))
        recording.add(13, 1 << 15, recording.words(5000))
        recording.add(13, 0, recording.words(7))
        self.assertEqual(harness.cli_json("info", recording.write(self.folder / "perf.data"))["lost_samples"], 7)

    def test_branch_counters_belong_to_the_group(self):
        recording = Grouped()
        leader = recording.event("branches", HARDWARE, 4, WEIGHT, BRANCH_ANY)
        recording.event("branch-misses", HARDWARE, 5, WEIGHT, BRANCH_ANY | BRANCH_COUNTERS)
        recording.add(9, USER, recording.pack("QQIIQII", leader.id, BASE, 1, 1, FIRST_TIME, 0, 0)
                      + recording.words(1000, 1, BASE, BASE + 8, 2, 3, 250))
        self.assertEqual(harness.cli_json_lines("script", recording.write(self.folder / "perf.data"))[0]["weight"], 250)


if __name__ == "__main__":
    harness.main()
