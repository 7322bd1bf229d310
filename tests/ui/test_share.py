"""Save As…, and what happens when the window cannot write a file."""
import os
import resource

import harness
from exporting import EXAMPLE, write_known, write_recording
from sharing import Sharing


class SaveAs(Sharing):
    def test_it_saves_the_whole_recording_and_says_what_is_left_out(self):
        program = harness.compile_program(self.folder, "int main(void) { for (volatile int i = 0; i < 1e7;) i++; }")
        app = self.open(harness.record(self.folder, [program], "-e", "cpu-clock:u", "--call-graph", "dwarf"))
        app.activate("win.filter", "absent")
        self.begin_saving(self.folder / "out.perfscope")
        self.assertIn("can hold secrets, and are left out", self.notice)

        app.wait((self.folder / "out.perfscope").exists)
        expected = harness.cli_text("script", self.recording)
        program.unlink()
        self.assertIn("main", expected)
        self.assertEqual(harness.cli_text("script", self.folder / "out.perfscope"), expected)


class Failures(Sharing):
    def dismiss(self, heading, reason):
        self.app.wait_for_text(heading)
        self.app.wait_for_text(reason)
        self.app.focus()
        self.app.key("alt+c")
        self.app.wait_for_no_text(heading)

    def test_the_recording_is_never_overwritten(self):
        self.open(write_known(self.folder))
        content = self.recording.read_bytes()
        (self.folder / "link").symlink_to(self.recording)

        self.begin_export("v", self.folder / "link", replace=True)
        self.dismiss("Could Not Export", "never written to")
        self.begin_saving(self.recording, replace=True)
        self.dismiss("Could Not Save", "never written to")
        self.assertEqual(self.recording.read_bytes(), content)

    def test_a_full_disk_leaves_the_old_file(self):
        app = self.open(EXAMPLE)
        old = self.folder / "old.json"
        old.write_text("precious")

        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
        self.begin_export("s", old, replace=True)
        self.dismiss("Could Not Export", "could not be written")
        self.assertEqual((list(self.folder.iterdir()), old.read_text()), ([old], "precious"))

    def test_a_slow_export_leaves_the_window_alive_and_can_be_cancelled(self):
        app = self.open(write_recording(self.folder, [(["main"], 1000)] * 50_000), "samples")
        app.wait_for_text("0.001000")
        pipe = self.folder / "pipe.csv"
        os.mkfifo(pipe)

        # It cannot end until the pipe is read.
        self.begin_export("t", pipe, replace=True)
        app.wait_for_text("Writing “pipe.csv”")
        app.focus()
        app.key("Escape")
        app.wait_for_no_text("Writing “pipe.csv”")
        self.assertLess(pipe.read_text().count("\n"), 50_000)

        self.assertEqual(self.export("t", "whole.csv").count(b"\n"), 50_001)
        self.assertFalse(any("Could Not" in text for text in app.wait(app.texts)))


if __name__ == "__main__":
    harness.main()
