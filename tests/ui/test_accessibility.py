"""Every page and dialog names its controls, lets the keyboard through, and bears large text."""
import re
import shutil

import harness
import memory_samples
import span_writer
import thread_writer
import window
from test_narrow import branching

PAGES = ("overview", "call-graph", "flame-graph", "functions", "source", "stack-chart", "heat-map", "samples", "waits",
         "compare")
# The action that opens each dialog, and its title.
DIALOGS = {"win.export": "Export",
           "app.preferences": "Preferences", "app.events": "Events", "app.shortcuts": "Keyboard Shortcuts",
           "win.record": "Record"}
CONTROL = re.compile(r"button|check box|combo box|entry|text|slider|switch|table$|canvas|drawing area|chart")
# What GTK 4.8 calls a widget that has no name.
TYPE_NAME = re.compile(r"(Gtk|Adw|Ps)[A-Z]\w+")
FOCUS_EVENT = "object:state-changed:focused"


def name_of(node):
    """A drop-down or menu button gives the focus to a button inside it, which goes by its name."""
    wrapper = node.parent
    candidates = [node, wrapper] if re.search("button|combo box", wrapper.getRoleName()) else [node]
    return next((each.name for each in candidates if each.name and not TYPE_NAME.fullmatch(each.name)), None)


def controls(app):
    return [node for node in window.walk(app.root())
            if CONTROL.search(node.getRoleName()) and node.getState().contains(app.atspi.STATE_FOCUSABLE)]


def watch_focus(test, app):
    """A list to which pump() adds the name of each widget that gets the focus."""
    names = []

    def on_change(event):
        if event.detail1:
            names.append(name_of(event.source))

    app.atspi.Registry.registerEventListener(on_change, FOCUS_EVENT)
    test.addCleanup(app.atspi.Registry.deregisterEventListener, on_change, FOCUS_EVENT)
    return names


def pump():
    from gi.repository import GLib  # It comes with pyatspi, without which the tests are skipped.
    while GLib.MainContext.default().iteration(False):
        pass


class Accessibility(window.TestCase):
    def assert_named(self, app):
        def survey():
            return [(name_of(node), node.getRoleName(), node.parent.parent.name) for node in controls(app)]
        self.assertEqual([control for control in app.wait(survey, "controls") if not control[0]], [])

    def visit_pages(self, app):
        for page in PAGES:
            app.show_page(page)
            app.wait(lambda: app.state("win.page") == page, page)
            yield page

    def test_controls_in_dialogs_have_names(self):
        for action, title in DIALOGS.items():
            with self.subTest(title), window.App(*[window.EXAMPLE] * (action == "win.export")) as app:
                app.activate(action)
                app.wait(lambda: [node for node in window.walk(app.root())
                                  if node.name == title and node.getRoleName() in ("frame", "dialog")], title)
                self.assert_named(app)

    def test_controls_for_other_recordings_have_names(self):
        without_program = shutil.copy(window.EXAMPLE, self.folder / "perf.data")
        for path, page, text in [
                (without_program, "overview", "Places Tried"),
                (branching(self.folder), "branches", "leaf"),
                (memory_samples.write(self.folder, memory_samples.LOADS), "memory", "Memory"),
                (thread_writer.build().write(self.folder / "build.data"), "processes", "Processes"),
                (thread_writer.contended(traces=False).write(self.folder / "lock.data"), "waits", "wake-ups"),
                (span_writer.requests().write(self.folder / "spans.data"), "spans", "Longest Spans")]:
            with self.subTest(page), window.App(path) as app:
                app.show_page(page)
                app.wait_for_text(text)
                self.assert_named(app)

    def test_menu_items_have_names(self):
        app = self.start(window.EXAMPLE)
        app.show_page("functions")
        app.wait(lambda: app.selected_row("Functions"), "the hottest function")
        for key, item in (("Menu", "Focus on Function"), ("F10", "New Window")):
            app.key(key)
            app.find(item, "menu item")
            app.key("Escape")
            app.wait_for_menu(False)

    def test_tab_goes_round_each_page_without_leaving_it(self):
        app = self.start(window.EXAMPLE)
        focused = watch_focus(self, app)
        for page in self.visit_pages(app):
            with self.subTest(page):
                # The Open button comes once a round, and the first round starts part way.
                stops = []
                while stops.count("Recent Recordings") < 2:
                    self.assertLess(len(stops), 200, "the focus is trapped")
                    focused.clear()
                    app.key("Tab")
                    stops.append(app.wait(lambda: pump() or focused, "the focus to move")[-1])
                self.assertIn("Main Menu", stops)
                self.assertEqual(app.state("win.page"), page)

    def test_pages_name_their_controls_and_fit_with_large_text_and_high_contrast(self):
        app = self.start(window.EXAMPLE, size=(1024, 600), text_scale=1.25, env={"ADW_DEBUG_HIGH_CONTRAST": 1})
        for page in self.visit_pages(app):
            with self.subTest(page):
                self.assert_named(app)
                self.assertIn("Geometry: 1024x600", app.xdotool("getwindowgeometry", app.x_windows()[0]))


if __name__ == "__main__":
    harness.main()
