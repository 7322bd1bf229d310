"""Export…, through its dialog and the file chooser."""
import gzip

import harness
from exporting import export, read_csv, read_folded, read_svg, write_hostile, write_known
from sharing import Sharing


class Export(Sharing):
    def test_profiles_have_the_filters_applied(self):
        app = self.open(write_known(self.folder), "overview")
        app.activate("win.filter", "parse")
        app.wait_for_text("of all cost")
        options = "--filter", "parse", self.recording
        self.assertEqual(self.export("s", "a.json"), export("speedscope", *options))
        self.assertEqual(gzip.decompress(self.export("p", "a.pb.gz")), gzip.decompress(export("pprof", *options)))
        self.assertEqual(read_folded(self.export("f", "a.folded")),
                         {("app", "main", "parse"): 2_000_000, ("app", "main", "parse", "lex"): 4_000_000})

    def test_a_picture_has_the_zoom_and_the_style_on_screen(self):
        app = self.open(write_known(self.folder), "flame-graph", dark=True)
        app.wait_for_text("lex in")
        self.assertEqual(self.export("n", "a.png"), export("png", "--dark", self.recording))

        app.focus()
        app.key("Down")
        app.wait_for_text("parse in")
        app.key("Return")
        app.wait(lambda: app.find("Reset Zoom").getState().contains(app.atspi.STATE_SENSITIVE), "the zoom")
        frames = read_svg(self.export("v", "a.svg"))[1]
        self.assertEqual([(frame["name"], frame["width"], frame["cost"].split()[0]) for frame in frames],
                         [("All", 1175, "100.0"), ("main", 1175, "90.0"), ("parse", 1175, "60.0"), ("lex", 783, "40.0")])

    def test_a_table_on_screen_has_exact_numbers_and_no_formulas(self):
        recording, names = write_hostile(self.folder)
        self.open(recording, "functions").wait_for_text("semi;colon")
        rows = read_csv(self.export("t", "a.csv"))
        self.assertEqual([row["Function"] for row in rows], [row["symbol"] for row in read_csv(export("csv", recording))])
        self.assertIn("'+1+1", [row["Function"] for row in rows])
        self.assertEqual({(row["Self Cost (nanoseconds)"], row["Self"]) for row in rows[:-1]},
                         {("1000000", f"{100 / len(names):.6f}%")})

    def test_a_call_graph_has_its_open_rows_or_all(self):
        app = self.open(write_known(self.folder), "call-graph")
        app.wait_for_text("lex")
        self.assertEqual([(row["Depth"], row["Function"]) for row in read_csv(self.export("t", "a.csv"))],
                         [("1", "main"), ("2", "parse"), ("3", "lex"), ("2", "walk"), ("1", "work")])
        self.assertEqual(self.export("t", "b.csv", table="Call Graph"), export("csv", "--table=tree", self.recording))

    def test_numbers_on_screen_lose_their_locale(self):
        harness.run([harness.require_tool("localedef"), "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"])
        app = self.open(write_known(self.folder), "samples",
                        env={"LOCPATH": self.folder, "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "en"})
        app.wait_for_text("3.000.000")
        self.assertEqual([(row["Time"], row["Period"]) for row in read_csv(self.export("t", "a.csv"))[:2]],
                         [("0.001000", "1000000"), ("0.002000", "3000000")])

        app.show_page("branches")
        app.wait_for_text("50,0")
        self.assertCountEqual([(row["Share"], row["Mean Cycles"]) for row in read_csv(self.export("t", "b.csv"))],
                              [("50.0%", "10.0"), ("50.0%", "4.0")])


if __name__ == "__main__":
    harness.main()
