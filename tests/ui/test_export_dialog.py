"""Export…, through its dialog and the file chooser."""
import gzip

import harness
from exporting import export, read_csv, read_folded, read_svg, write_known, write_recording
from sharing import Sharing


class Export(Sharing):
    def test_profiles_have_the_filters_applied(self):
        app = self.open(write_known(self.folder), "overview")
        app.activate("win.filter", "parse")
        app.wait_for_text("of all cost")
        options = "--filter", "parse", self.recording
        self.assertEqual(self.export("s", "a.json"), export("speedscope", *options))
        self.assertEqual(gzip.decompress(self.export("p", "a.pb.gz")), gzip.decompress(export("pprof", *options)))
        self.assertEqual(read_folded(self.export("o", "a.folded")),
                         {("app", "main", "parse"): 2_000_000, ("app", "main", "parse", "lex"): 4_000_000})

    def test_a_picture_has_the_zoom_and_the_style_on_screen(self):
        app = self.open(write_known(self.folder), "flame-graph", dark=True)
        app.wait_for_text("lex in")
        self.assertEqual(self.export("n", "a.png"), export("png", "--dark", self.recording))

        app.focus()
        app.key("Down")
        app.wait_for_text("parse in")
        app.key("Return")
        app.wait(lambda: app.find("Show All").getState().contains(app.atspi.STATE_SENSITIVE), "the zoom")
        frames = read_svg(self.export("v", "a.svg"))[1]
        self.assertEqual([(frame["name"], frame["width"], frame["cost"].split()[0]) for frame in frames],
                         [("All", 1175, "100.0"), ("main", 1175, "90.0"), ("parse", 1175, "60.0"),
                          ("lex", 783, "40.0")])

    def test_a_comparison_exports_as_one_and_keeps_its_recordings(self):
        (self.folder / "old").mkdir()
        before, after = [write_recording(folder, [(["main", "steady"], 1000)] * 1000 + [(["main", "slow"], 1000)] * n)
                         for folder, n in ((self.folder / "old", 1000), (self.folder, 3000))]
        app = self.open(after)
        app.activate("win.compare-add-before", str(before))
        app.wait_for_text("Unconfirmed")
        slow = read_csv(self.export("t", "a.csv"))[0]
        self.assertEqual([slow[title + " (nanoseconds)"] for title in ("Before", "After", "Change")],
                         ["1000000", "3000000", "2000000"])

        app.activate("win.compare-view", "flame-graph")
        app.wait_for_text("1.00 ms → 3.00 ms")
        frames = {frame["name"]: frame for frame in read_svg(self.export("v", "a.svg"))[1]}
        self.assertEqual((frames["slow"]["label"], frames["steady"]["label"]), ("△ slow", "steady"))
        self.assertIn("1.00 ms → 3.00 ms", frames["slow"]["cost"])

        self.begin_export("v", before, replace=True)
        app.wait_for_text("never written to")


if __name__ == "__main__":
    harness.main()
