"""No output is more open than its input, and none takes the place of a recording."""
import os
import shutil

import harness
from exporting import write_known

WRITERS = (["pack"], ["export", "--format=folded"])


class OutputFiles(harness.TestCase):
    def setUp(self):
        self.addCleanup(os.umask, os.umask(0o022))
        self.recording, self.out = write_known(self.folder), self.folder / "out"

    def mode(self):
        return self.out.stat().st_mode & 0o777

    def test_the_mode_is_no_wider_than_the_inputs(self):
        for command in WRITERS:
            for mode, wanted in ((0o600, 0o600), (0o640, 0o640), (0o777, 0o644)):
                self.recording.chmod(mode)
                self.out.unlink(missing_ok=True)
                harness.cli(*command, "-o", self.out, self.recording)
                self.assertEqual(self.mode(), wanted, command)

    def test_a_file_that_is_replaced_gets_no_wider_either(self):
        for mode, old in ((0o600, 0o644), (0o644, 0o600)):
            self.recording.chmod(mode)
            self.out.write_text("old")
            self.out.chmod(old)
            harness.cli("export", "--format=folded", "-o", self.out, self.recording)
            self.assertEqual(self.mode(), 0o600)

    def test_redirected_output_is_narrowed(self):
        self.recording.chmod(0o600)
        for command in ("script", "dump"):
            self.out.unlink(missing_ok=True)
            with open(self.out, "w") as out:
                harness.cli(command, self.recording, stdout=out)
            self.assertEqual(self.mode(), 0o600)

    def test_what_came_through_a_pipe_is_private(self):
        harness.cli("pack", "-o", self.out, "-", input=self.recording.read_bytes(), text=False)
        self.assertEqual(self.mode(), 0o600)

    def test_no_recording_is_replaced(self):
        threads = self.folder / "threads.data"
        threads.mkdir()
        shutil.copy(self.recording, self.out)
        shutil.copy(self.recording, threads / "data")
        (threads / "data.0").write_bytes(b"records")
        for command in WRITERS:
            for path in (self.out, threads / "data.0"):
                before = path.read_bytes()
                self.assertIn("holds a recording", harness.cli(*command, "-o", path, self.recording, status=1).stderr)
                self.assertEqual(path.read_bytes(), before)

    def test_no_compressed_recording_is_replaced(self):
        for tool in "gzip", "zstd":
            packed = harness.run([harness.require_tool(tool), "-c", self.recording], text=False).stdout
            self.out.write_bytes(packed)
            for command in WRITERS:
                self.assertIn("holds a recording",
                              harness.cli(*command, "-o", self.out, self.recording, status=1).stderr)
                self.assertEqual(self.out.read_bytes(), packed)

    def test_a_compressed_export_is_replaced(self):
        for _ in range(2):
            harness.cli("export", "--format=pprof", "-o", self.out, self.recording)
        harness.cli("export", "--format=folded", "-o", self.out, self.recording)
        self.assertEqual(self.out.read_text(), harness.cli_text("export", "--format=folded", self.recording))

    def test_only_a_pack_replaces_a_pack(self):
        for _ in range(2):
            harness.cli("pack", "-o", self.out, self.recording)
        harness.cli("export", "--format=folded", "-o", self.out, self.recording, status=1)
        self.assertEqual(harness.cli_json("info", self.out)["samples"], 5)
        self.assertEqual(list(self.folder.glob(".perfscope-*")), [])


if __name__ == "__main__":
    harness.main()
