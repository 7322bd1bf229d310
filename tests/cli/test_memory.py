"""Cost by latency, and the split by memory level, on samples whose sums are known."""
import harness
import memory_samples


def levels(result):
    return [(row["level"], row["missed"], row["samples"], row["latency"]) for row in result["rows"]]


class Memory(harness.TestCase):
    def setUp(self):
        self.recording = memory_samples.write(self.folder, memory_samples.LOADS)

    def memory(self, *args):
        return harness.cli_json("memory", *args, self.recording)

    def test_latency_ranks_other_functions_first(self):
        self.assertEqual(harness.cli_json("report", self.recording)["rows"][0]["symbol"], "scan")
        first = harness.cli_json("report", "--cost", "weight", self.recording)["rows"][0]
        self.assertEqual((first["symbol"], first["self_period"], first["total_period"]), ("chase", 16000, 20000))

    def test_levels_come_nearest_first(self):
        self.assertEqual(levels(self.memory()),
                         [("L1", False, 640, 3200), ("L2", False, 50, 1000), ("L3", False, 10, 800),
                          ("L3", True, 20, 4000), ("RAM", False, 50, 15000), ("unknown", False, 5, 40)])

    def test_a_function_counts_once_under_recursion(self):
        total = self.memory("--function", "chase")
        self.assertEqual([total[key] for key in ("samples", "latency", "tlb_misses", "modified_hits", "locked")],
                         [120, 20000, 50, 10, 0])
        self.assertEqual([row["percent"] for row in total["rows"]], [1, 4, 20, 75])
        self.assertEqual(levels(self.memory("--function", "chase", "--self")),
                         [("L1", False, 40, 200), ("L3", False, 10, 800), ("RAM", False, 50, 15000)])

    def test_it_obeys_the_query(self):
        self.assertEqual(levels(self.memory("--filter", "hash")), [("L3", True, 20, 4000)])
        self.assertEqual(self.memory("--function", "chase", "--self", "--merge", "hash")["latency"], 20000)
        self.assertIn("No memory accesses", harness.cli_text("memory", "--filter", "absent", self.recording))

    def test_text(self):
        text = harness.cli_text("memory", "--function", "chase", self.recording)
        self.assertRegex(text, r"Local memory +75\.0\s% +50 +15\.0\sk cycles +300\n")
        self.assertRegex(text, r"41\.7\s% of the samples missed the TLB")

    def test_stores_have_no_latency(self):
        self.recording = memory_samples.write(self.folder, memory_samples.STORES)
        self.assertEqual([(row["missed"], row["percent"]) for row in self.memory()["rows"]], [(False, 75), (True, 25)])
        self.assertIn("no latency weights", harness.cli("report", "--cost", "weight", self.recording, status=2).stderr)

    def test_stores_do_not_lower_the_mean_of_loads(self):
        recording = memory_samples.write(self.folder, memory_samples.LOADS[:1] + memory_samples.STORES)
        self.assertRegex(harness.cli_text("memory", recording), r"630 .* 5\.0\n.* 10 .* —\nAll .* 640 .* 5\.0\n")

    def test_refusals_say_why(self):
        example = harness.SOURCE_ROOT / "data/example/example.data"
        self.assertIn("perf mem record", harness.cli("memory", example, status=1).stderr)
        self.assertIn("chase", harness.cli("memory", "--function", "cha", self.recording, status=1).stderr)
        self.assertIn("--function", harness.cli("memory", "--self", self.recording, status=2).stderr)


if __name__ == "__main__":
    harness.main()
