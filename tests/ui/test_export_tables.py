"""Export… of the table on screen, as CSV."""
import harness
from exporting import export, read_csv, write_hostile, write_known
from sharing import Sharing


class Tables(Sharing):
    def test_a_table_on_screen_has_exact_numbers_and_no_formulas(self):
        recording, names = write_hostile(self.folder)
        self.open(recording, "functions").wait_for_text("semi;colon")
        rows = read_csv(self.export("t", "a.csv"))
        self.assertEqual([row["Function"] for row in rows],
                         [row["symbol"] for row in read_csv(export("csv", recording))])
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
        app = self.open(write_known(self.folder), "samples", size=(1900, 600),  # wide enough for every column
                        env={"LOCPATH": self.folder, "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "en"})
        app.wait_for_text("3.000.000")
        self.assertEqual([(row["Time"], row["Period"]) for row in read_csv(self.export("t", "a.csv"))[:2]],
                         [("0.000000000", "1000000"), ("0.001000000", "3000000")])

        app.show_page("branches")
        app.wait_for_text("50,0")
        self.assertCountEqual([(row["Share"], row["Mean Cycles"]) for row in read_csv(self.export("t", "b.csv"))],
                              [("50.000000%", "10"), ("50.000000%", "4")])


if __name__ == "__main__":
    harness.main()
