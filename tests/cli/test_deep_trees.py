"""A bottom-up tree of deep and varied stacks is cut, and says so."""
import csv

import exporting
import harness

STACKS, DEPTH = 500, 420


class BottomUp(harness.TestCase):
    def write(self):
        base = [f"f{i % 7}" for i in range(DEPTH - 1)]
        return exporting.write_recording(self.folder, [(base + [f"leaf{i}"], 1000) for i in range(STACKS)])

    def test_is_cut_unless_a_depth_is_given(self):
        data = self.write()

        def tree(*options):
            return harness.cli("tree", "--json", *options, data).stdout
        cut = tree("--bottom-up")
        self.assertRegex(cut, r'"cut_at_depth": ?399\b')
        self.assertEqual(cut.count('"symbol"'), 1 + STACKS * 399)
        self.assertEqual(tree("--bottom-up", f"--max-depth={DEPTH}").count('"symbol"'), 1 + STACKS * DEPTH)
        self.assertNotIn("cut_at_depth", tree())

    def test_csv_marks_the_rows_that_have_more(self):
        rows = list(csv.DictReader(harness.cli("export", "--format=csv", "--table=tree", "--bottom-up",
                                               self.write()).stdout.splitlines()))
        self.assertEqual(len(rows), STACKS * 399)
        self.assertEqual([row["depth"] for row in rows if row["cut"] == "true"], ["399"] * STACKS)

    def test_a_comparison_is_cut_too(self):
        data = self.write()

        def diff(*options):
            return harness.cli("diff", "--bottom-up", *options, data, data).stdout
        cut = diff("--json")
        self.assertRegex(cut, r'"cut_at_depth": ?399\b')
        self.assertEqual(cut.count('"symbol"'), STACKS * 399)
        shallow = diff("--json", "--max-depth=3")
        self.assertEqual(shallow.count('"symbol"'), STACKS * 3)
        self.assertNotIn("cut_at_depth", shallow)
        self.assertIn("The tree is cut at depth 399.", diff("--all", "--percent-limit=0"))


if __name__ == "__main__":
    harness.main()
