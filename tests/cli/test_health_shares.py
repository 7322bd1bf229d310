"""What Health adds up, and what it keeps apart, in written recordings."""
import harness
import sample_writer as writer

PAGE_FAULTS, GONE = 2, 0x7000000


class Shares(harness.TestCase):
    def setUp(self):
        self.recording = writer.Recording()
        self.clock = self.recording.event("cpu-clock", writer.SOFTWARE, 0, writer.CALLCHAIN)

    def add(self, n, *addresses, event=None):
        """Samples below main, with `addresses` leaf first."""
        chain = [writer.CONTEXT_USER, *addresses, self.recording.function("main")]
        for _ in range(n):
            self.recording.sample(event or self.clock, ip=chain[1], chain=chain, period=1000)

    def missing(self, number):
        self.recording.map(f"/gone/tool{number}", GONE + number * 0x1000, 0x1000)
        return GONE + number * 0x1000 + 8

    def health(self, kind):
        path = self.recording.write(self.folder / "perf.data")
        return [item for item in harness.cli_json("info", path)["health"] if item["kind"] == kind]

    def test_small_causes_are_one_finding(self):
        self.add(200, self.missing(0))
        for number in range(1, 151):
            self.add(4, self.missing(number))
        self.add(200)
        self.assertEqual([(item["title"], round(item["share"], 3)) for item in self.health("binary-missing")],
                         [("150 binaries were not found", 0.6), ("tool0 was not found", 0.2)])

    def test_a_stack_with_several_of_them_counts_once(self):
        for number in range(0, 200, 2):
            self.add(5, self.missing(number), self.missing(number + 1))
        self.add(500)
        self.assertEqual([round(item["share"], 3) for item in self.health("binary-missing")], [0.5])

    def test_many_large_causes_are_few_findings(self):
        for number in range(20):
            self.add(50, self.missing(number))
        self.assertEqual([round(item["share"], 3) for item in self.health("binary-missing")], [0.8] + [0.05] * 4)

    def test_unlike_events_are_not_added(self):
        faults = self.recording.event("page-faults", writer.SOFTWARE, PAGE_FAULTS, writer.CALLCHAIN)
        self.add(50, self.missing(0))
        self.add(150)
        self.add(1800, self.missing(1), event=faults)
        self.add(200, event=faults)
        self.assertEqual([(item["binary"], item["event"], round(item["share"], 3))
                          for item in self.health("binary-missing")],
                         [("tool1", "page-faults", 0.9), ("tool0", "cpu-clock", 0.25)])

    def test_another_events_samples_do_not_make_up_for_too_few(self):
        self.add(10)
        self.add(1000, event=self.recording.event("page-faults", writer.SOFTWARE, PAGE_FAULTS, writer.CALLCHAIN))
        path = self.recording.write(self.folder / "perf.data")
        self.assertIn("With 10 samples", harness.cli_text("info", path))

    def test_reused_addresses(self):
        address = self.recording.function("old")
        self.add(30, address)
        self.add(70)
        path = self.recording.write(self.folder / "perf.data")
        with open(self.folder / f"perf-{writer.PID}.map", "a") as names:
            names.write(f"{address - 0x10:x} {writer.FUNCTION_SIZE:x} new\n")
        self.assertEqual([(item["kind"], item["serious"], round(item["share"], 3))
                          for item in harness.cli_json("info", path)["health"]], [("ambiguous-names", True, 0.3)])

    def test_more_events_than_counters(self):
        for config in range(12):
            self.add(100, event=self.recording.event(f"r{config + 1:x}", 4, config + 1, writer.CALLCHAIN))
        self.assertEqual([item["serious"] for item in self.health("multiplexed")], [True])


if __name__ == "__main__":
    harness.main()
