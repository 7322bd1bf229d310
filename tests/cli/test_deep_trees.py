"""A bottom-up tree of deep and varied stacks is cut, and says so."""
import exporting
import harness

STACKS, DEPTH = 500, 420


class BottomUp(harness.TestCase):
    def test_is_cut_unless_a_depth_is_given(self):
        base = [f"f{i % 7}" for i in range(DEPTH - 1)]
        data = exporting.write_recording(self.folder, [(base + [f"leaf{i}"], 1000) for i in range(STACKS)])

        def tree(*options):
            return harness.cli("tree", "--json", *options, data).stdout
        cut = tree("--bottom-up")
        self.assertRegex(cut, r'"cut_at_depth": ?399\b')
        self.assertEqual(cut.count('"symbol"'), 1 + STACKS * 399)
        self.assertEqual(tree("--bottom-up", f"--max-depth={DEPTH}").count('"symbol"'), 1 + STACKS * DEPTH)
        self.assertNotIn("cut_at_depth", tree())


if __name__ == "__main__":
    harness.main()
