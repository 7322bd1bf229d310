"""The Comparison page."""
import os
import shlex

import comparing
import harness
import sample_writer
import test_accessibility as accessibility
import window
from comparing import AFTER, BEFORE

FUNCTIONS, CALL_GRAPH = "Compared Functions", "Compared Call Graph"


def is_result(text):
    return text == "Noise" or text[:1] in ("▲", "▼", "△", "▽")


class Comparison(window.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = harness.scratch()
        cls.before, cls.after = comparing.write(folder, "old", BEFORE), comparing.write(folder, "new", AFTER)
        cls.old, cls.new = comparing.runs(folder, "old", BEFORE), comparing.runs(folder, "new", AFTER)

    def open(self, *before, **options):
        self.app = self.start(self.after, size=(1024, 600), **options)
        self.app.wait_until_loaded()
        for path in before:
            self.app.activate("win.compare-add-before", str(path))
        return self.app

    def open_three_a_side(self):
        app = self.open(*self.old)
        for path in self.new[:2]:
            app.activate("win.compare-add-after", str(path))
        return app

    @staticmethod
    def summarise(row):
        at = next((i for i, text in enumerate(row or []) if is_result(text)), None)
        return None if at is None else f"{row[at + 1]} {row[at]}"

    def see(self, table, *rows):
        """Waits until the table starts with these functions and results."""
        self.app.wait(lambda: tuple(map(self.summarise, self.app.rows(table)))[:len(rows)] == rows, rows)

    def see_selected(self, table, row):
        self.app.wait(lambda: self.summarise(self.app.selected_row(table)) == row, f"{row} to be selected")

    def test_compare_with_lists_the_changes_and_the_command_gives_the_same(self):
        app = self.open()
        app.show_page("compare")
        app.wait_for_text("Compare Recordings")
        app.key("ctrl+d")
        app.choose_path("^Compare With$", self.before)
        self.see(FUNCTIONS, "lex △ Unconfirmed", "cache ▽ Unconfirmed", "index △ Unconfirmed", "draw Noise")
        self.assertEqual(app.rows(FUNCTIONS)[0][:3], ["2.00 s", "2.40 s", "+400 ms"])
        app.wait_for_text("3 unconfirmed changes")
        app.wait_for_text("runs a side, made in turns, would settle")

        app.activate("win.compare-reverse")
        app.activate("win.compare-basis", "share")
        app.activate("win.filter", "index")
        self.see(FUNCTIONS, "index ▽ Unconfirmed")
        app.wait(lambda: app.rows(FUNCTIONS)[0][:3] == ["4.5 %", "0.0 %", "−4.5 pp"], "shares")
        app.wait_for_text("The filters keep nothing of")
        app.activate("win.copy-command")
        self.assertRegex(harness.cli_text(*shlex.split(app.wait(app.clipboard))[1:]), "−4.5 pp .* ▽ Unconfirmed +index")

    def test_the_call_graph_opens_at_the_changes_and_keeps_its_shape(self):
        app = self.open_three_a_side()
        app.activate("win.compare-view", "call-graph")
        self.see(CALL_GRAPH, "main Noise", "parse ▲ More", "lex ▲ More", "draw Noise")
        self.see_selected(CALL_GRAPH, "lex ▲ More")
        app.show_page("compare")
        app.key("n")
        self.see_selected(CALL_GRAPH, "cache ▼ Less")
        app.key("Left", "Right", "Left")
        self.see(CALL_GRAPH, "main Noise", "parse ▲ More", "draw Noise")
        app.activate("win.compare-noise", 50)
        self.see(CALL_GRAPH, "main Noise", "parse Noise", "draw Noise")
        app.activate("win.compare-direction", "bottom-up")
        self.see(CALL_GRAPH, "draw Noise", "lex Noise")

    def test_the_flame_graph_tells_changes_in_words(self):
        app = self.open_three_a_side()
        app.activate("win.compare-widths", "after")  # by the mean of both sides, log is under a pixel
        app.activate("win.compare-view", "flame-graph")
        app.wait_for_text("lex: 2.00 s → 2.40 s, +20.0 % (+400 ms, beyond the noise")
        app.show_page("compare")
        app.key("Down", "Left")
        app.wait_for_text("log: 5.00 ms → 9.00 ms, +80.0 % (+4.00 ms, within the noise")
        app.key("Left", "Left")
        app.wait_for_text("draw: 3.00 s → 2.98 s")
        app.show_page("functions")
        app.wait(lambda: "draw" in (app.selected_row("Functions") or []), "the selection to follow")

    def test_more_recordings_and_ones_that_cannot_be_compared(self):
        faults = sample_writer.Recording()
        faults.sample(faults.event("page-faults", sample_writer.SOFTWARE, 2))
        app = self.open(self.before, faults.write(self.folder / "<b>&faults.data"))
        app.wait_for_text("are of different events")
        app.click(app.find("Compared Recordings"))
        app.press("Remove “<b>&faults.data”")
        app.key("Escape")
        self.see(FUNCTIONS, "lex △ Unconfirmed")

        app.activate("win.compare-add-before",
                     str(comparing.write(self.folder, "slow", {**BEFORE, "main;parse;lex": 2600})))
        self.see(FUNCTIONS, "cache ▽ Unconfirmed", "index △ Unconfirmed", "lex Noise")
        app.activate("win.compare-add-after", str(self.folder / "absent.data"))
        app.wait_for_text("Cannot Read the Recording")
        app.press("Close")
        app.activate("win.reload")
        self.see(FUNCTIONS, "cache ▽ Unconfirmed")
        app.activate("win.compare-clear")
        app.wait_for_text("Compare Recordings")

    def test_a_recording_that_never_comes_does_not_block_the_next(self):
        stuck = self.folder / "stuck.data"
        os.mkfifo(stuck)
        app = self.open(stuck)
        app.wait_for_text("Reading “stuck.data”")
        app.activate("win.compare-cancel")
        app.activate("win.compare-add-before", str(self.before))
        self.see(FUNCTIONS, "lex △ Unconfirmed")

    def test_each_view_names_its_controls_fits_with_large_text_and_lets_tab_through(self):
        app = self.open(self.before, text_scale=1.25)
        accessibility.pump()
        focused = accessibility.watch_focus(self, app)
        for view, option in (("functions", "Total"), ("call-graph", "Bottom-Up"), ("flame-graph", "After")):
            app.activate("win.compare-view", view)
            app.find(option)
            stops = []
            while stops.count("Comparison Options") < 2:
                self.assertLess(len(stops), 100, "the focus is trapped")
                focused.clear()
                app.key("Tab")
                stops.append(app.wait(lambda: accessibility.pump() or focused, "the focus to move")[-1])
            self.assertLessEqual({option, "Percent", "Compared Recordings", "Main Menu"}, set(stops))
            self.assertTrue(all(map(accessibility.name_of, accessibility.controls(app))))
            self.assertIn("Geometry: 1024x600", app.xdotool("getwindowgeometry", app.x_windows()[0]))


if __name__ == "__main__":
    harness.main()
