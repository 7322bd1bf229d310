"""The window at 360 pixels: every page fits, names stay in sight, and all can still be reached."""
import shutil

import harness
import memory_samples
import sample_writer
import span_writer
import thread_writer
import window

NARROW = (360, 720)


def branching(folder):
    code = sample_writer.Branching(folder)
    recording = code.recording()
    event = recording.event("cycles", branches=sample_writer.BRANCH_USER | sample_writer.BRANCH_ANY)
    recording.sample(event, code.loop_start, branches=code.history())
    return recording.write(folder / "branches.data")


def visible_tables(app):
    return [node for node in window.walk(app.root(), into_tables=False) if window.role_of(node) in window.TABLE_ROLES]


class Narrow(window.TestCase):
    def assert_in_sight(self, app, name, least=0):
        """`name` is in a cell of a table, which is inside the window and `least` pixels wide."""
        def search():
            return [node for table in visible_tables(app) for node in window.walk(table)
                    if window.role_of(node) == "label" and (node.name or "").startswith(name)]
        x, _, width, _ = app.box(app.wait(search, name)[0])
        self.assertGreaterEqual(width, least)
        self.assertLessEqual(x + width, NARROW[0])

    def assert_fits(self, app, page, text):
        """A window grows when its content needs more."""
        app.show_page(page)
        app.wait_for_text(text)
        app.box(app.find("Main Menu"))
        self.assertEqual(app.size(), NARROW, page)

    def test_every_page_of_the_example_fits(self):
        app = self.start(window.EXAMPLE, size=NARROW)
        for page, text, name in [("overview", "Findings", None), ("call-graph", "Top-Down", "thread_start"),
                                 ("flame-graph", "Bottom-Up", None), ("functions", "Functions", "intersect_box"),
                                 ("source", "intersect_box", None), ("stack-chart", "Stack Chart", None),
                                 ("heat-map", "Heat Map", None), ("samples", "Samples", None),
                                 ("waits", "Waits", None), ("compare", "Comparison", None)]:
            self.assert_fits(app, page, text)
            if name:
                self.assert_in_sight(app, name, 200)

        # And so do the panes and the filter bar.
        app.show_page("functions")
        for action in ("win.show-details", "win.show-timeline", "win.merge-function"):
            app.activate(action)
        app.activate("win.filter", "trace")
        self.assert_fits(app, "functions", "Callers")
        self.assertGreater(app.box(app.find("Callers", "tree table"))[1], 200)
        self.assertGreater(app.box(app.find("cpu-clock:u", "label"))[2], 60)

    def test_the_bottom_bar_stays_when_all_panes_are_open(self):
        app = self.start(window.EXAMPLE, size=(360, 560))
        app.show_page("source")
        for action in ("win.show-details", "win.show-timeline"):
            app.activate(action)
        app.wait_for_text("Callers")
        app.wait_for_text("Show All")
        _, y, _, height = app.box(app.find("cpu-clock:u", "label"))
        self.assertLessEqual(y + height, 560)

    def test_pages_for_other_recordings_fit(self):
        for page, path, text in [
                ("branches", branching(self.folder), "leaf"),
                ("memory", memory_samples.write(self.folder, memory_samples.LOADS), "Memory"),
                ("processes", thread_writer.build().write(self.folder / "build.data"), "Processes"),
                ("spans", span_writer.requests().write(self.folder / "spans.data"), "Longest Spans")]:
            with self.subTest(page), window.App(path, size=NARROW) as app:
                self.assert_fits(app, page, text)
                self.assertEqual(app.state("win.page"), page)

    def test_the_sidebar_folds_and_opens_by_keyboard_and_pointer(self):
        app = self.start(window.EXAMPLE, size=NARROW)
        app.show_page("overview")

        def wait_for_sidebar(shown):
            app.wait(lambda: app.state("win.show-sidebar") == shown, "the sidebar")

        app.key("alt+0")
        wait_for_sidebar(True)
        # Tab goes round inside it: to the two parts of Open, and back.
        app.key("Tab", "Tab", "Tab", "Down", "Return")
        wait_for_sidebar(False)
        self.assertEqual(app.state("win.page"), "call-graph")

        for close in (lambda: app.key("Escape"), lambda: app.click((300, 400))):
            app.click((28, 28))
            wait_for_sidebar(True)
            close()
            wait_for_sidebar(False)

    def test_a_warning_stays_in_sight(self):
        without_program = shutil.copy(window.EXAMPLE, self.folder / "perf.data")
        app = self.start(without_program, size=NARROW)
        app.show_page("functions")
        app.press("The numbers or names in this recording may mislead")
        app.wait(lambda: app.state("win.page") == "overview", "the Overview")

    def test_a_wide_window_comes_back_as_it_was(self):
        app = self.start(window.EXAMPLE)
        app.show_page("functions")
        for size, panes in ((NARROW, False), ((1280, 800), True)):
            app.resize(*size)
            app.wait(lambda: app.state("win.show-details") == app.state("win.show-timeline") == panes, "the panes")
            app.box(app.find("Main Menu"))
            self.assertEqual(app.size(), size)
        app.wait(lambda: "marbles" in app.rows("Functions", 1)[0], "the Binary column")

    def test_the_welcome_page_and_the_shortcuts_fit(self):
        app = self.start(size=NARROW)
        app.activate("app.shortcuts")
        x, _, width, _ = app.box(app.find("Open a recording", "list item"))
        self.assertLess(x + width, NARROW[0])
        self.assertEqual(app.size(), NARROW)


if __name__ == "__main__":
    harness.main()
