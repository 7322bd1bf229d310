"""Too little memory and patterns that never end get a message, and never another answer."""
import harness

MEGABYTE = 1 << 20


class Limits(harness.TestCase):
    def write(self, names):
        path = self.folder / "stacks.folded"
        path.write_text("".join(f"main;{name} 1\n" for name in names))
        return path

    def test_too_little_memory(self):
        if b"libasan" in harness.CLI.read_bytes():
            self.skipTest("AddressSanitizer cannot start under a limit")
        data = self.write(f"function_{i}" for i in range(200000))
        for megabytes in (2, 8, 16):
            done = harness.run(["prlimit", f"--data={megabytes * MEGABYTE}", harness.CLI, "report", data], status=1)
            self.assertTrue(done.stderr.endswith("perfscope-cli: There is not enough memory.\n"), done.stderr)

    def test_a_pattern_that_backtracks_is_refused(self):
        # No single place in a name takes as many steps as PCRE's own limit.
        data = self.write("a" * 300 + f"_{i}" for i in range(2000))
        done = harness.cli("report", "--regex", "--filter", "a.*a.*[xy]", data, status=2)
        self.assertIn("backtracks too much", done.stderr)

    def test_common_patterns_work_on_long_names(self):
        data = self.write("std::vector<int>::" * 200 + f"f{i}" for i in range(100))
        for pattern in (r".*::f7$", r"(?i)VECTOR<\w+>::F7\b"):
            report = harness.cli_json("report", "--regex", "--filter", pattern, data)
            self.assertEqual(report["matched_period"], 1, pattern)


if __name__ == "__main__":
    harness.main()
