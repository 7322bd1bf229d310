"""perfscope-cli record, with the real perf: as whoever runs the tests, and as an ordinary user."""
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import harness

NOBODY = 65534
PROBES = Path("/sys/kernel/tracing/uprobe_events")
# perf spends most of a short run on these.
QUICK = "--perf-options=-N --no-bpf-event"
SOURCE = r"""
#include <stdio.h>
#include <unistd.h>
volatile long sink;
namespace shop {
__attribute__((noipa)) void serve(int n) { for (int i = 0; i < n; i++) sink++; }
__attribute__((noipa)) void serve(long n) { usleep(n); sink++; }
}
int main(int argc, char **argv)
{
  for (int i = 0; i < 7; i++) shop::serve(5000000);
  for (int i = 0; i < 5; i++) shop::serve(1000L);
  if (argc > 1) { puts("ready"); fflush(stdout); pause(); }
}
"""


def wait_until(condition):
    deadline = time.monotonic() + harness.TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Base(harness.TestCase):
    as_user = False

    @classmethod
    def setUpClass(cls):
        harness.require_recording()
        cls.tools = harness.scratch()
        cls.tools.chmod(0o755)
        # The build folder may be closed to other users.
        cls.cli = shutil.copy(harness.CLI, cls.tools)

    def words(self, *args):
        user = []
        if self.as_user and os.geteuid() == 0:
            os.chown(self.folder, NOBODY, NOBODY)
            user = [harness.require_tool("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return [*user, self.cli, "record", QUICK, *map(str, args)]

    def record(self, *args, **options):
        return harness.run(self.words(*args), cwd=self.folder, env={"HOME": self.folder}, **options)

    def start(self, *args):
        """Returns once the program has printed a line."""
        process = subprocess.Popen(self.words(*args), cwd=self.folder, env=harness.environment(HOME=self.folder),
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        return process

    def events(self, name="perf.data"):
        """The number of samples of each, in a file that must be whole."""
        info = harness.cli_json("info", self.folder / name)
        self.assertNotEqual((self.folder / name).read_bytes()[48:56], bytes(8))
        return {event["name"].split("/")[0]: event["samples"] for event in info["events"]}

    def files(self):
        return sorted(path.name for path in self.folder.iterdir() if not path.name.startswith("."))


class AsUser(Base):
    as_user = True

    def test_passes_on_input_output_and_status(self):
        done = self.record("-w", "--", "sh", "-c", 'cat; echo "$1" >&2; sleep 0.01; exit 7', "sh", "--help me",
                           input="in\n", status=7)
        self.assertEqual(done.stdout, "in\n")
        self.assertIn("--help me\n", done.stderr)
        self.assertIn("[blocked]", harness.cli_text("report", "--event", "wall-clock", self.folder / "perf.data"))

    def test_keeps_earlier_recordings_and_offers_the_comparison(self):
        (self.folder / "perf.data").write_text("first")
        self.assertIn("Cannot create", self.record("-o", "perf.data", "--", "true", status=1).stderr)
        self.assertIn("Unknown Event", self.record("-fo", "perf.data", "-e", "nonsense", "--", "true", status=1).stderr)
        said = self.record("--runs", 2, "--", "sh", "-c", "echo x >>count").stderr

        self.assertIn("perfscope-cli diff perf.data vs perf-2.run1.data perf-2.run2.data\n", said)
        self.assertEqual([(self.folder / name).read_text() for name in ("perf.data", "count")], ["first", "x\nx\n"])
        self.assertEqual([name for name in self.files() if not name.endswith(".commands")],
                         ["count", "perf-2.run1.data", "perf-2.run2.data", "perf.data"])

    def test_a_crash_ends_the_runs(self):
        self.record("--runs", 3, "--", "sh", "-c", "kill -USR1 $$", status=128 + signal.SIGUSR1)
        self.assertEqual(self.files(), ["perf.run1.data", "perf.run1.data.commands"])

    def test_a_signal_finishes_the_file(self):
        process = self.start("--runs", 2, "--", "sh", "-c", "echo ready; exec sleep 900")
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(harness.TIMEOUT), -signal.SIGINT)
        self.events("perf.run1.data")
        self.assertNotIn("perf.run2.data", self.files())

        process = self.start("-o", "term.data", "--", "sh", "-c", "echo ready; exec sleep 900")
        process.terminate()
        self.assertEqual(process.wait(harness.TIMEOUT), 128 + signal.SIGTERM)
        self.events("term.data")

    def test_a_duration_ends_the_program(self):
        self.record("--duration", "0.3", "--", "sleep", 900)
        self.events()

    def test_notes_the_command_lines_of_its_own_processes_only(self):
        bystander = subprocess.Popen(["sleep", "987"])
        self.addCleanup(bystander.wait)
        self.addCleanup(bystander.kill)
        self.record("--waits", "--", "sh", "-c", "sleep 1.01 & sleep 1.02; wait", umask=0)

        notes = self.folder / "perf.data.commands"
        self.assertEqual(notes.stat().st_mode & 0o777, 0o600)
        self.assertEqual(sorted(line.split("\t")[2] for line in notes.read_text().splitlines() if "\tsleep\t" in line),
                         ["sleep 1.01", "sleep 1.02"])

        recording, pack = self.folder / "perf.data", self.folder / "p.perfscope"
        self.assertRegex(harness.cli_text("processes", recording), r"(?m)  sleep 1\.02$")
        harness.cli("pack", "-o", pack, recording)
        self.assertNotIn("sleep 1.02", harness.cli_text("processes", pack))

    def test_says_what_needs_root(self):
        if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 1:
            self.skipTest("users may record everything here")
        self.assertIn("sudo perfscope-cli record", self.record("--time-calls", "main", "--", "true", status=1).stderr)
        self.assertIn("sudo perfscope-cli record", self.record("-a", "--duration", 1, status=1).stderr)
        self.assertEqual(self.files(), [])

    def test_refuses_wrong_usage(self):
        for args in ([], ["-p", 1, "true"], ["--duration", "soon", "true"], ["--duration", "nan", "true"],
                     ["--runs", 0, "true"], ["--runs", 101, "true"], ["-a", "--runs", 2], ["-F", 0, "true"],
                     ["--perf-options=-o x", "true"], ["--perf-options=--new 1", "true"], ["-o", "-", "true"]):
            with self.subTest(args):
                self.record(*args, status=2)
        self.assertIn("no program “absent”", self.record("absent", status=1).stderr)
        self.assertEqual(self.files(), [])


class AsRoot(Base):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # perf mounts tracefs when it first needs it.
        harness.require_recording("-e", "sched:sched_switch")
        if not os.access(PROBES, os.W_OK):
            harness.unavailable("probes cannot be set here")
        # Probes belong to the whole system, so the name is this run's own.
        cls.scope = f"shop{os.getpid()}"
        cls.program = harness.compile_program(cls.tools, SOURCE.replace("shop", cls.scope), name="my shop",
                                              compiler="g++")

    def has_probes(self):
        return f"/{self.scope}_" in PROBES.read_text()

    def test_records_wake_ups_and_times_every_overload(self):
        self.record("--waits", "--time-calls", f"{self.scope}::serve", "--", self.program)
        events = self.events()
        self.assertEqual([events[f"perfscope:{self.scope}_serve{end}"] for end in ("", "__return")], [12, 12])
        self.assertGreaterEqual(events["sched:sched_switch"], 5)
        self.assertLessEqual({"sched:sched_waking", "sched:sched_wakeup_new", "syscalls:sys_enter_futex"}, set(events))
        self.assertFalse(self.has_probes())

        info = harness.cli_text("info", self.folder / "perf.data")
        self.assertIn("Stacks end at the timed function", info)
        self.assertNotIn("-fno-omit-frame-pointer", info)

    def test_probes_go_when_it_is_killed_and_do_not_disturb_another_recording(self):
        process = self.start("-o", "killed.data", "--time-calls", f"{self.scope}::serve", "--", self.program, "stay")
        self.record("--time-calls", f"{self.scope}::serve@{self.program}", "--", "env", self.program)
        self.assertEqual(self.events()[f"perfscope2:{self.scope}_serve"], 12)
        self.assertTrue(self.has_probes())

        os.killpg(process.pid, signal.SIGKILL)
        wait_until(lambda: not self.has_probes())

    def test_probes_go_when_perf_refuses(self):
        self.record("-e", "nonsense", "--time-calls", f"{self.scope}::serve", "--", self.program, status=1)
        self.assertFalse(self.has_probes())
        self.assertIn("no symbol for a function “absent”",
                      self.record("--time-calls", "absent", "--", self.program, status=1).stderr)
        self.assertEqual(self.files(), [])

    def make_home(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        home = harness.scratch()
        os.chown(home, NOBODY, NOBODY)
        return home

    def record_with_sudo(self, home, *args):
        return harness.run(self.words(*args), cwd=self.folder, env={
            "HOME": self.folder, "SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY), "SUDO_HOME": home})

    def test_sudo_leaves_the_files_to_its_user(self):
        self.record_with_sudo(self.make_home(), "--", "sleep", "0.05")
        self.assertEqual({name: ((self.folder / name).stat().st_uid, (self.folder / name).stat().st_mode & 0o777)
                          for name in self.files()},
                         {"perf.data": (NOBODY, 0o600), "perf.data.commands": (NOBODY, 0o600)})

    def test_sudo_leaves_the_kernels_names_to_its_user(self):
        home = self.make_home()
        self.record_with_sudo(home, "--waits", "--", "sh", "-c", "sleep 0.1 | cat")
        [saved] = (home / ".debug").rglob("kallsyms")
        self.assertEqual((saved.stat().st_uid, saved.stat().st_mode & 0o777), (NOBODY, 0o600))

        os.chown(self.folder, NOBODY, NOBODY)
        program = shutil.copy(self.words()[0], home)
        waits = harness.run([program, "waits", "--json", "--comm", "cat"], cwd=self.folder, env={"HOME": home},
                            user=NOBODY, group=NOBODY, extra_groups=[])
        self.assertEqual(json.loads(waits.stdout)["rows"][0]["reason"], "pipe")

    def test_sudo_leaves_the_rest_when_one_file_cannot_be_given(self):
        home = self.make_home()
        said = self.record_with_sudo(home, "--runs", 2, "--", "sh", "-c",
                                     "[ ! -e perf.run2.data ] || rm perf.run1.data").stderr
        self.assertIn("perf.run1.data” still belongs to root", said)
        self.assertEqual((self.folder / "perf.run2.data").stat().st_uid, NOBODY)
        self.assertEqual(len(list(home.rglob("kallsyms"))), 1)

    def test_sudo_saves_them_only_where_its_user_may_write(self):
        home, roots = self.make_home(), harness.scratch()
        (home / ".debug").symlink_to(roots)
        self.assertIn("symbols could not be saved for you: Permission denied",
                      self.record_with_sudo(home, "--", "true").stderr)
        self.assertEqual(os.listdir(roots), [])

    def test_records_the_whole_system_for_a_time(self):
        self.record("-a", "--call-graph", "none", "-e", "cpu-clock", "--duration", "0.2")
        self.assertIn("-a -- sleep 0.2", harness.cli_text("info", self.folder / "perf.data"))
        self.assertIn(f"\n{os.getpid()}\t", (self.folder / "perf.data.commands").read_text())


if __name__ == "__main__":
    harness.main()
