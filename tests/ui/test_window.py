"""Opening recordings, what can go wrong with that, and the window's dialogs and state."""
import glob
import os
import shutil
import socket
import subprocess

import harness
import sample_writer
import window

PROGRAM = window.EXAMPLE.with_name("marbles")

# A window beside Perfscope's, from which its first argument can be dragged.
DRAG_SOURCE = r"""
#include <gtk/gtk.h>
int main (int argc, char **argv) {
  gtk_init ();
  GtkWidget *window = g_object_new (GTK_TYPE_WINDOW, "title", "drag source", "decorated", FALSE, NULL);
  GtkDragSource *source = gtk_drag_source_new ();
  gtk_drag_source_set_content (source, gdk_content_provider_new_typed (G_TYPE_FILE, g_file_new_for_path (argv[1])));
  gtk_widget_add_controller (window, GTK_EVENT_CONTROLLER (source));
  gtk_window_present (GTK_WINDOW (window));
  for (;;) g_main_context_iteration (NULL, TRUE);
}
"""


class Commanded(sample_writer.Recording):
    """One sample, and the command line that recorded it."""

    def __init__(self, command):
        super().__init__()
        self.command = command.split()
        self.sample(self.event("cpu-clock/freq=999/"))

    def _sections(self):
        words = self.pack("I", len(self.command)) + b"".join(map(self._string, self.command))
        return dict(sorted({**super()._sections(), 11: words}.items()))


def has_open(app, name):
    """A profile keeps its file open for as long as it lives."""
    return any(os.path.realpath(link).endswith(name) for link in glob.glob(f"/proc/{app.process.pid}/fd/*"))


class Opening(window.TestCase):
    def setUp(self):
        shutil.copy(PROGRAM, self.folder)

    def test_welcome_leads_to_the_example_and_remembers_it(self):
        with window.App() as app:
            app.press("Try the Example")
            app.wait_for_text("intersect_box")
            app.wait(lambda: "recent-files" in app.settings_file.read_text(), "the history")
        app = self.start(config=app.config)
        app.wait_for_text("example.", app.find("Recent Recordings", "list"))
        app.press("Remove From History")
        app.wait_for_no_text("example.")

    def test_a_dropped_file_opens(self):
        flags = harness.run([harness.require_tool("pkg-config"), "--cflags", "--libs", "gtk4"],
                            env={"PKG_CONFIG_PATH": None}).stdout.split()
        program = harness.compile_program(self.folder, DRAG_SOURCE, *flags, flags=())
        # GTK 4.8 leaks the X11 stream of gdk_drop_read_value_async(), in blocks whose stacks are too short to name.
        app = self.start(size=(800, 600), accessible=False,
                         env={"ASAN_OPTIONS": harness.environment()["ASAN_OPTIONS"] + ":detect_leaks=0"})
        source = subprocess.Popen([program, window.EXAMPLE], env=harness.environment(**app.env))
        self.addCleanup(source.wait)
        self.addCleanup(source.kill)
        app.xdotool("search", "--sync", "--onlyvisible", "--name", "^drag source$", "windowmove", "--sync", 900, 0)
        app.drag((950, 50), (400, 100), steps=16)
        app.wait(lambda: app.x_windows("^example.data$"), "the dropped recording")

    def test_the_header_says_what_was_recorded(self):
        app = self.start()
        for i, (command, target) in enumerate([("perf record -ag -- sleep 1", "Whole system"),
                                               ("perf record -C 0-3 sleep 1", "CPU 0-3"),
                                               ("perf record -g /bin/make -C sub -a", "make")]):
            app.activate("win.open-uri", Commanded(command).write(self.folder / f"{i}.data").as_uri())
            app.find(target, "label")
        app.find("cpu-clock", "label")

    def test_each_file_has_a_window(self):
        app = self.start(window.EXAMPLE, shutil.copy(window.EXAMPLE, self.folder / "other.data"), accessible=False)
        app.wait_until_loaded(1)
        app.wait_until_loaded(2)
        app.wait(lambda: app.x_windows("^other.data$") and app.x_windows("^example.data$"), "both titles")

    def test_closing_one_window_frees_its_recording_alone(self):
        app = self.start(window.EXAMPLE, shutil.copy(window.EXAMPLE, self.folder / "other.data"))
        for number in (1, 2):
            app.wait_until_loaded(number)
            for page in ("call-graph", "flame-graph", "functions", "samples", "compare", "source"):
                app.show_page(page, number)
        for text in ("other.data", "Total"):
            app.wait_for_text(text)
        self.assertTrue(has_open(app, "other.data"))
        app.focus("^other.data$")
        app.key("ctrl+w")
        app.wait(lambda: not app.x_windows("^other.data$"), "one window to close")
        app.wait(lambda: not has_open(app, "other.data"), "its recording to be released")
        app.show_page("functions")
        app.wait_for_text("intersect_box")
        self.assertTrue(has_open(app, "example.data"))

    def test_failure_names_the_cause(self):
        path = self.folder / "<b>&.data"
        app = self.start(path)
        for content in [None, b"", harness.CLI.read_bytes()[:4096]]:
            if content is not None:
                path.write_bytes(content)
                app.press("Try Again")
            message = harness.cli("info", path, status=1).stderr.splitlines()[0].removeprefix("perfscope-cli: ")
            app.wait_for_text(message)
        shutil.copy(window.EXAMPLE, path)
        app.press("Try Again")
        app.wait_for_text("intersect_box")

    def test_a_file_that_shrinks_is_noticed_and_salvaged(self):
        path = shutil.copy(window.EXAMPLE, self.folder / "perf.data")
        app = self.start(path)
        app.wait_for_text("intersect_box")
        os.truncate(path, path.stat().st_size // 2)
        app.wait_for_text("The file has changed since it was opened")
        app.press("Reload")
        app.wait_for_text("offset", app.find("Health", "list"))
        app.wait_for_no_text("The file has changed")


class Symbols(window.TestCase):
    """A recording whose program has moved."""

    def setUp(self):
        self.recording = shutil.copy(window.EXAMPLE, self.folder / "perf.data")
        shutil.copy(window.EXAMPLE.with_name("kallsyms"), self.folder)
        self.moved = shutil.copy(PROGRAM, harness.scratch() / PROGRAM.name)

    def test_locate(self):
        app = self.start(self.recording)
        app.wait_for_text("Places Tried")
        app.press("Locate…")
        app.choose_path("^Locate", self.moved)
        app.wait_for_text("intersect_box")
        app.wait_for_no_text("Locate…")

    def test_preferences_resolve_again(self):
        app = self.start(self.recording, settings={"search-dirs": [str(self.moved.parent)]})
        app.wait_for_text("intersect_box")
        app.activate("app.preferences")
        app.press("Remove")
        app.wait_for_text("Locate…")

    def test_a_silent_debuginfod_can_be_cancelled_or_skipped(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        app = self.start("--debuginfod", f"http://127.0.0.1:{listener.getsockname()[1]}", self.recording,
                         env={"no_proxy": "127.0.0.1"})
        app.wait_for_text("Downloading")
        app.press("Cancel")
        app.wait_for_text("Try the Example")
        app.activate("win.open-uri", self.recording.as_uri())
        app.press("Skip Downloads")
        app.wait_for_text("Locate…")


class State(window.TestCase):
    def test_size_and_panes_are_kept(self):
        with window.App(window.EXAMPLE, accessible=False) as app:
            app.show_page("call-graph")
            app.activate("win.show-details")
            app.xdotool("windowsize", app.x_windows()[0], 1100, 700)
            app.wait(lambda: "1100x700" in app.xdotool("getwindowgeometry", app.x_windows()[0]), "the new size")
            app.activate("win.show-timeline")
            app.activate("app.quit")
            app.process.wait(harness.TIMEOUT)
        self.assertNotIn("window-width=1280", app.settings_file.read_text())
        app = self.start(window.EXAMPLE, config=app.config, accessible=False)
        app.show_page("call-graph")
        self.assertEqual((app.state("win.show-details"), app.state("win.show-timeline")), (True, False))
        self.assertIn("1100x700", app.xdotool("getwindowgeometry", app.x_windows()[0]))

    def test_about_and_shortcuts(self):
        app = self.start()
        app.key("ctrl+question")
        app.wait_for_text("Follow the hot path")
        app.activate("app.about")
        app.wait_for_text(harness.cli_text("--version").split()[-1])


if __name__ == "__main__":
    harness.main()
