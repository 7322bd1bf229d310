"""The Record dialog, with the real perf."""
import subprocess

import harness
import window

SOURCE = """
#include <stdio.h>
#include <time.h>

__attribute__((noinline)) void churn(void) { for (volatile int i = 0; i < 2000000; i++); }

int main(int argc, char **argv)
{
  puts("<b>churning</b>");
  while (argc > 1 || clock() < CLOCKS_PER_SEC / 3)
    churn();
}
"""


class Record(window.TestCase):
    def open_dialog(self, command="", env=None, **settings):
        settings = {"record-command": command, **{f"record-{key}": value for key, value in settings.items()}}
        app = self.start(cwd=self.folder, settings=settings, env=env)
        app.press("Record…")
        app.focus("^Record$")
        return app

    def build(self):
        harness.require_recording("-g", "--user-callchains")
        return harness.compile_program(self.folder, SOURCE)

    def assert_hot_function(self, app):
        app.show_page("functions")
        app.wait(lambda: "churn" in app.rows("Functions")[0], "the hot function")

    def test_records_a_program_and_shows_its_hot_function(self):
        self.build()
        (self.folder / "perf.data").write_text("older")
        app = self.open_dialog()
        app.wait_for_text("Enter the command to record")
        app.type("./program")
        app.wait_for_text("perf record -o perf-2.data -F 999 --call-graph dwarf")
        app.key("Return")
        self.assert_hot_function(app)
        self.assertEqual((self.folder / "perf.data").read_text(), "older")
        self.assertEqual(harness.cli_json("report", self.folder / "perf-2.data")["rows"][0]["symbol"], "churn")

        app.activate("win.record-output")
        app.wait_for_text("<b>churning</b>")
        app.press("Back")
        app.wait_for_text("-o perf-3.data")

    def test_repeats_runs_and_offers_the_comparison(self):
        harness.record(self.folder, [self.build()], "-e", "cpu-clock:u", "-g")
        app = self.open_dialog("./program", runs=2, events="cpu-clock:u", stacks="frame-pointers",
                               extra="-N --no-bpf-event")
        app.wait_for_text("perfscope-cli record -o perf-2.data")
        app.press("Record")
        app.wait_until_loaded()
        app.activate("win.record-compare")
        app.wait_for_text("perf.data → 2 runs")
        app.wait_for_text("churn")

    def test_fits_a_narrow_screen(self):
        app = self.open_dialog("./absent")
        dialog = app.x_windows("^Record$")[0]
        for button, text in (("Record", "Program Not Found"), ("Back", "Waiting Time")):
            app.press(button)
            app.wait_for_text(text)
            app.xdotool("windowsize", dialog, 360, 600)
            app.wait(lambda: "Geometry: 360x" in app.xdotool("getwindowgeometry", dialog), "a narrow dialog")

    def test_shows_output_and_time_until_stopped(self):
        self.build()
        app = self.open_dialog("./program forever", stacks="frame-pointers")
        app.press("Record")
        app.wait_for_text("<b>churning</b>")
        app.wait_for_no_text("0:00")
        app.press("Stop")
        self.assert_hot_function(app)

    def test_finishes_the_file_when_the_application_quits(self):
        self.build()
        app = self.open_dialog("./program forever", stacks="frame-pointers")
        app.press("Record")
        app.wait_for_text("<b>churning</b>")
        app.activate("app.quit")
        self.assertEqual(app.process.wait(window.PATIENCE), 0)
        # perf fills in the size of the data last.
        self.assertNotEqual((self.folder / "perf.data").read_bytes()[48:56], bytes(8))

    def test_attaches_to_a_process_from_the_list(self):
        target = subprocess.Popen([self.build(), self.folder.name], stdout=subprocess.DEVNULL)
        self.addCleanup(target.wait)
        self.addCleanup(target.kill)
        app = self.open_dialog()
        app.press("Attach")
        app.press("Choose a Process")
        app.find("Search Processes")
        app.focus()
        app.type(f"program {self.folder.name}")
        app.key("Return")
        app.wait_for_text(f"-p {target.pid}")
        app.press("Record")
        recording = self.folder / "perf.data"
        app.wait(lambda: recording.exists() and recording.stat().st_size > 200000, "samples")
        app.press("Stop")
        self.assert_hot_function(app)
        self.assertIsNone(target.poll())

    def test_asks_before_replacing_and_explains_a_bad_event(self):
        harness.require_tool("perf")
        (self.folder / "mine").write_text("older")
        app = self.open_dialog("true", events="nonsense")
        app.wait_for_text("-e nonsense")
        app.key("alt+s", "ctrl+a")
        app.type("mine")
        app.key("Return")
        app.wait_for_text("Replace the File?")
        app.press("Replace")
        app.wait_for_text("perf does not understand “nonsense”")
        self.assertEqual((self.folder / "mine").read_text(), "older")

    def test_takes_events_from_the_browser(self):
        app = self.open_dialog("true")
        app.press("Choose Events")
        app.wait_for_text("Event Spec")
        app.focus()
        app.type("major-faults")
        app.key("Return")
        app.wait_for_text("1 event selected")
        app.press("Use Events")
        app.wait_for_text("-e major-faults")

    def test_says_that_perf_is_missing(self):
        path = harness.scratch()
        for tool in ("gdbus", "xdotool", "xclip"):
            (path / tool).symlink_to(harness.require_tool(tool))
        self.open_dialog("true", env={"PATH": path}).wait_for_text("perf Is Not Installed")

    def test_gives_a_command_that_works_inside_a_flatpak(self):
        self.build()
        app = self.open_dialog("./program", env={"FLATPAK_ID": window.APP_ID})
        app.wait_for_text("A Flatpak cannot run perf")
        app.press("Copy Command")
        harness.run(["sh", "-c", app.wait(app.clipboard, "the command")])
        self.assertEqual(harness.cli_json("report", self.folder / "perf.data")["rows"][0]["symbol"], "churn")


if __name__ == "__main__":
    harness.main()
