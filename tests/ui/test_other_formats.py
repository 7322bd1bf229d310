"""Folded stacks, pprof and several files in the window."""
import harness
import window
from pprof_writer import Profile


class OtherFormats(window.TestCase):
    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def test_added_files_add_up_and_a_bad_one_is_dropped(self):
        app = self.start(self.write("a.folded", "main;parse 700\n"))
        app.wait_until_loaded()
        app.activate("win.add-recording", str(self.write("b.folded", "main;parse 11\nmain;draw 5\n")))
        app.wait_for_text("2 Recordings")
        app.show_page("functions")
        app.wait_for_text("711")
        self.assertNotIn("Source", app.texts())

        app.activate("win.add-recording", str(self.write("c.txt", "Dear all,\n")))
        app.wait_for_text("Cannot Reload Recording")
        app.wait_for_text("2 Recordings")

    def test_two_counts_open_as_a_comparison(self):
        app = self.start(self.write("both", "main;parse 2000 9000\nmain;draw 500 500\n"))
        app.wait(lambda: app.state("win.page") == "compare", "the comparison")
        app.wait_for_text("+7,000")

    def test_samples_of_text_have_no_records_and_are_shown(self):
        app = self.start(self.write("script", "app     7  1.000000: 5 cycles: \n\t 1f parse (/bin/app)\n"))
        app.wait_until_loaded()
        app.show_page("samples")
        app.wait(lambda: sum("parse" in text for text in app.texts()) >= 2, "the sample and its stack")

    def test_bytes_are_shown_as_such(self):
        profile = Profile("inuse_space/bytes")
        profile.sample([profile.location("grow"), profile.location("main")], 3_500_000)
        app = self.start(profile.write(self.folder / "heap"))
        app.wait_until_loaded()
        app.show_page("functions")
        app.wait_for_text("3.5\N{NO-BREAK SPACE}MB")


if __name__ == "__main__":
    harness.main()
