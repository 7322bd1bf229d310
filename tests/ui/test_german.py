"""The window in German."""
import re
import shlex

import harness
import locales
import window
from in_german import copied_times, select_time
from sample_writer import BPF_OUTPUT, BRANCH_ANY, RAW, SOFTWARE, Branching, Recording
from sharing import Sharing

SMALL = (1024, 600)
PAGES = ("overview", "call-graph", "flame-graph", "functions", "source", "samples", "branches", "compare")


def write_everything(folder):
    """A recording with 1,500 samples, and something to show on every page."""
    code = Branching(folder)
    recording = code.recording()
    event = recording.event("cycles", fields=RAW, branches=BRANCH_ANY)
    for _ in range(1500):
        recording.sample(event, code.leaf, branches=code.history(), raw=b"text")
    return recording.write(folder / "perf.data")


class German(Sharing):
    def open_in_german(self, recording, page):
        return self.open(recording, page, env=locales.environment("de_DE"))

    def test_words_and_numbers(self):
        report = harness.cli_json("report", window.EXAMPLE)
        share = f"{100 * report['rows'][0]['self_period'] / report['total_period']:.1f}".replace(".", ",")
        app = self.open_in_german(window.EXAMPLE, "overview")
        app.wait_for_text("Teuerste Funktionen")
        app.wait_for_text(f"{len(harness.cli_json_lines('script', '-e', 'all', window.EXAMPLE)):,}".replace(",", "."))
        app.show_page("functions")
        app.wait(lambda: app.rows("Funktionen")[0][0].split() == [share, "%"], share)

    def test_copy_as_command_ignores_the_locale(self):
        app = self.open_in_german(window.EXAMPLE, "flame-graph")
        select_time(app, 0.5, 0.7)
        start, end = app.wait(lambda: copied_times(app), "a time range")
        self.assertRegex(f"{start} {end}", r"^\d+\.\d+ \d+\.\d+$")
        app.wait(lambda: any(re.search(r"\d,\d+–\d,\d+\ss", text) for text in app.texts()), "the filter")

        words = shlex.split(app.clipboard())
        self.assertEqual(words[0], "perfscope-cli")
        self.assertGreater(harness.cli_json(*words[1:])["matched_period"], 0)

    def test_a_sample_time_has_a_comma_and_is_found_by_it(self):
        recording = Recording()
        event = recording.event("evt", SOFTWARE, BPF_OUTPUT, RAW)
        for _ in range(3):
            recording.sample(event, raw=b"text")
        app = self.open_in_german(recording.write(self.folder / "perf.data"), "samples")
        app.wait_for_text("bei 0,000000")
        app.activate("win.sample-at", "0,002")
        app.wait_for_text("bei 0,002000")

    def test_a_table_on_screen_is_exported_with_plain_numbers(self):
        app = self.open_in_german(write_everything(self.folder), "branches")
        app.wait_for_text("3.000")
        app.activate("win.export")
        app.wait_for_text("Wie angezeigt")
        app.focus()
        app.key("alt+t", "alt+x")
        self.choose_file("Exportieren nach", self.folder / "out.csv")
        app.wait((self.folder / "out.csv").exists)
        self.assertRegex((self.folder / "out.csv").read_text().splitlines()[1], r",3000,.*,1500,50\.000000%,20,")

    def test_every_page_fits_a_small_screen(self):
        recording = write_everything(self.folder)
        app = self.open_in_german(recording, "overview")
        app.activate("win.compare-add-before", str(write_everything(harness.scratch())))
        for page, text in zip(PAGES, ("Teuerste Funktionen", "Bottom-up", "Funktionen hervorheben", "Aufgerufene",
                                      "Assembler", "Nutzdaten", "Blöcke", "Insgesamt")):
            with self.subTest(page):
                app.show_page(page)
                app.wait_for_text(text)
                self.assertIn("Geometry: %dx%d" % SMALL, app.xdotool("getwindowgeometry", app.x_windows()[0]))


if __name__ == "__main__":
    harness.main()
