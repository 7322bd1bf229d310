"""With no build id, a copy of a recording must not vouch for a binary that has been overwritten since."""
import json
import os
import shutil
import subprocess

import harness

PROGRAM = r"""
#include <time.h>
__attribute__((noipa)) void NAME(void) { for (volatile long i = 0; i < 100000; i++); }
int main(int argc, char **argv) { while (argc > 1 || clock() < CLOCKS_PER_SEC / 4) NAME(); }
"""
PLAIN = ("-B", "-e", "cpu-clock:u", "-F", "999")
UNWOUND_EARLY = ("-z", "-e", "cpu-clock:u", "-F", "999", "--user-callchains", "--call-graph", "dwarf,2048")
MONOTONIC = (*PLAIN, "-k", "mono")


class Copies(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        built = harness.scratch()
        cls.first, cls.second = (harness.compile_program(built, PROGRAM, f"-DNAME={name}", name=name)
                                 for name in ("first", "second"))

    def record(self, options):
        self.program = shutil.copy(self.first, self.folder / "program")
        return harness.record(self.folder, [self.program], *options)

    def read(self, recording):
        """The program's state, and the names of its functions."""
        binaries = harness.cli_json("info", recording)["binaries"]
        return (next(binary["state"] for binary in binaries if binary["path"] == str(self.program)),
                {name for name in ("first", "second") if name in json.dumps(
                    [row["symbol"] for row in harness.cli_json("report", recording)["rows"]])})

    def copy(self, recording):
        (self.folder / "copy.data").unlink(missing_ok=True)
        return shutil.copyfile(recording, self.folder / "copy.data")

    def test_overwritten_before_the_copy(self):
        for options in PLAIN, UNWOUND_EARLY, MONOTONIC:
            with self.subTest(options):
                recording = self.record(options)
                self.assertEqual(self.read(self.copy(recording)), ("unverified", {"first"}))

                shutil.copyfile(self.second, self.program)
                self.assertEqual(self.read(self.copy(recording)), ("mismatched", set()))

    def test_attached_to_a_process_that_maps_nothing_more(self):
        self.program = shutil.copy(self.first, self.folder / "program")
        with subprocess.Popen([self.program, "for ever"]) as running:
            try:
                recording = harness.record(self.folder, ["sleep", "0.5"], *PLAIN, "-p", running.pid)
            finally:
                running.kill()
        self.assertEqual(self.read(self.copy(recording)), ("unverified", {"first"}))

        shutil.copyfile(self.second, self.program)
        self.assertEqual(self.read(self.copy(recording)), ("mismatched", set()))

    def test_a_file_that_has_kept_its_times_still_vouches(self):
        recording = self.record(UNWOUND_EARLY)
        if os.stat(self.program).st_ino != self.mapped_inode(recording):
            self.skipTest("this file system gives the kernel other inode numbers")
        self.assertEqual(self.read(recording), ("verified", {"first"}))
        self.assertEqual(self.read(shutil.copy2(recording, self.folder / "kept.data")), ("verified", {"first"}))

    def test_injected_code_is_younger_than_its_samples(self):
        (self.folder / "a.js").write_text("function hot() { let s = 0; for (let i = 0; i < 1e8; i++) s ^= i } hot()")
        recording = harness.record(self.folder, [harness.require_tool("node"), "--perf-prof", "a.js"], *MONOTONIC)
        harness.run(["perf", "inject", "--jit", "-i", recording, "-o", "injected.data"], cwd=self.folder)
        rows = harness.cli_json("report", self.copy(self.folder / "injected.data"))["rows"]
        self.assertTrue(any("hot" in row["symbol"] and row["dso"].startswith("jitted-") for row in rows))

    def mapped_inode(self, recording):
        listing = harness.run(["perf", "script", "-i", recording, "--show-mmap-events", "-F", "pid"]).stdout
        return int(next(line for line in listing.splitlines() if line.endswith(str(self.program))).split()[-4])


if __name__ == "__main__":
    harness.main()
