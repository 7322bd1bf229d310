"""A pack opens where its sender was looking, with the comparison and the code that went in."""
import comparing
import harness
from sharing import Sharing

PROGRAM = """volatile long sink;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 60000000; i++) sink += i; }
__attribute__((noinline)) void lesser(void) { for (long i = 0; i < 20000000; i++) sink += 2; /* <b>marked</b> */ }
int main(void) { spin(); lesser(); return 0; }
"""


class PackView(Sharing):
    def reopen(self, pack):
        self.app.wait(pack.exists, "the pack")
        self.app.close()
        self.app = self.start(pack, size=(1024, 600))
        return self.app

    def test_a_comparison_arrives_as_it_was_left(self):
        old = comparing.runs(self.folder, "old", comparing.BEFORE)
        new, pack = comparing.write(self.folder, "new", comparing.AFTER), self.folder / "out.perfscope"
        app = self.open(new)
        for path in old:
            app.activate("win.compare-add-before", str(path))
        app.activate("win.compare-reverse")
        app.activate("win.compare-view", "flame-graph")
        app.activate("win.filter", "parse")
        app.wait_for_text("lex: 2.40 s → 2.00 s")
        app.wait_for_text("Overall: 3.41 s → 3.00 s")
        self.begin_saving(pack)
        self.assertIn("old0.data, old1.data, old2.data", self.notice)

        app = self.reopen(pack)
        app.wait_for_text("out.perfscope → 3 runs")
        app.wait_for_text("lex: 2.40 s → 2.00 s")
        app.wait_for_text("Overall: 3.41 s → 3.00 s")
        self.assertEqual(app.state("win.compare-view"), "flame-graph")
        self.assertEqual(harness.cli_text("diff", pack).split("Overall")[1],
                         harness.cli_text("diff", new, "vs", *old).split("Overall")[1])

    def test_the_picture_shows_and_finds_what_has_gone(self):
        pack = self.folder / "both.perfscope"
        harness.cli("pack", "-o", pack, comparing.write(self.folder, "old", comparing.BEFORE), "vs",
                    comparing.write(self.folder, "new", comparing.AFTER))
        app = self.app = self.start(pack, size=(1024, 600))
        app.wait_for_text("old.data → both.perfscope")
        app.activate("win.compare-view", "flame-graph")
        entry = app.find("Highlight functions").queryEditableText()
        entry.setTextContents("cache")
        app.wait_for_text("Matched: 350 ms → 0")
        entry.setTextContents("cache|index")
        app.wait_for_text("2 functions match")

        picture = self.export("v", "out.svg").decode()
        for text in ("cache", "index", "Widths are the mean of before and after"):
            self.assertIn(text, picture)

    def test_code_is_listed_and_then_shown_with_no_files(self):
        program, pack = harness.compile_program(self.folder, PROGRAM), self.folder / "out.perfscope"
        app = self.open(harness.record(self.folder, [program]), "source")
        app.activate("win.save-as")
        app.wait_for_text("can hold secrets")
        app.focus()
        app.key("alt+h")
        app.wait_for_text(f" lines of {self.folder}/program.c")
        app.wait_for_text("instructions of spin")
        app.key("alt+s")
        self.choose_file("Save As", pack)
        app.wait(pack.exists, "the pack")
        program.unlink()
        program.with_suffix(".c").unlink()

        app = self.reopen(pack)
        app.wait_for_text("only the hot functions’ lines")
        app.wait_for_text("/* <b>marked</b> */")
        self.assertEqual(app.state("win.page"), "source")


if __name__ == "__main__":
    harness.main()
