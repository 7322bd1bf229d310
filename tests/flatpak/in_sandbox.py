"""Opens recordings of host programs in the installed Flatpak. flatpak/standin.py builds it and runs this."""
import atexit
import json
import os
import pwd
import shlex
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import harness
import window

PROGRAM = """
volatile long sink;
static inline __attribute__((always_inline)) void hot_spot(void) { for (long i = 0; i < 200000000; i++) sink += i; }
__attribute__((noinline)) void caller(void) { hot_spot(); }
int main(void) { caller(); return 0; }
"""
RUN = ["flatpak", "run", "--user", "--die-with-parent"]
# A program of the host's /usr that the runtime lacks, and a function of it.
HOST_PROGRAM, HOST_FUNCTION = harness.run(["g++", "-print-prog-name=cc1plus"]).stdout.strip(), "toplev::main"
HOST_INPUT = "constexpr long sum() { long s = 0; for (long i = 0; i < 200000; i++) s += i; return s; } long x = sum();"

# The sandbox hides /tmp and /root, so the tests' home folder goes where a user's is.
harness.HOME = Path(tempfile.mkdtemp(prefix="perfscope-test-",
                                     dir=pwd.getpwuid(os.getuid()).pw_dir if os.getuid() else "/home"))
atexit.register(shutil.rmtree, harness.HOME, ignore_errors=True)


def run_sandboxed(command, *args, **options):
    return harness.run([*RUN, f"--command={command}", window.APP_ID, *args], env=window.display(), cwd=harness.HOME,
                       **options)


def sandboxed(command, *args, **options):
    return run_sandboxed(command, *args, **options).stdout


def record_compiler(compiler, name):
    (harness.HOME / "input.cpp").write_text(HOST_INPUT)
    return harness.record(harness.HOME, [compiler, "-quiet", "input.cpp"],
                          "-e", "cpu-clock:u", "-F", "500", "--call-graph", "dwarf", name=name)


class SandboxedApp(window.App):
    """Its process id is of another namespace, but it is alone on the display."""

    def x_windows(self, title=".+"):
        return sorted(map(int, self.xdotool("search", "--onlyvisible", "--name", title, status=None).split()))

    def root(self):
        return self.wait(lambda: list(filter(None, self.atspi.Registry.getDesktop(0))), "the accessible tree")[0]


class Sandbox(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.own = harness.record(harness.HOME, [harness.compile_program(harness.HOME, PROGRAM)], name="own.data")
        cls.system = record_compiler(HOST_PROGRAM, "system.data")

    def symbols(self, recording):
        return {row["symbol"] for row in json.loads(sandboxed("perfscope-cli", "report", "--json", recording))["rows"]}

    def test_the_cli_names_a_host_program(self):
        sandboxed("test", "!", "-e", HOST_PROGRAM)
        self.assertIn(HOST_FUNCTION, self.symbols(self.system))

    def test_the_cli_reads_the_debug_files_of_the_host(self):
        self.assertIn("__libc_start_call_main", self.symbols(self.system))

    def test_the_cli_expands_inlined_frames_in_the_home_folder(self):
        self.assertLessEqual({"hot_spot", "caller"}, self.symbols(self.own))

    def test_an_absolute_link_leads_into_the_host(self):
        program = harness.HOME / "linked"
        shutil.copy(HOST_PROGRAM, program)
        recording = record_compiler(program, "linked.data")
        program.unlink()
        program.symlink_to(HOST_PROGRAM)
        self.assertIn(HOST_FUNCTION, self.symbols(recording))

    def test_health_explains_a_hidden_program_and_its_remedy_works(self):
        program = harness.compile_program(self.folder, PROGRAM, "-O1", name="hidden")
        recording = harness.record(harness.HOME, [program], name="hidden.data")
        self.assertIn("The sandbox hides", sandboxed("perfscope-cli", "info", recording))
        shutil.copy(program, harness.HOME)
        self.assertIn("hot_spot", self.symbols(recording))

    def test_a_hidden_recording_is_not_said_to_be_absent(self):
        hidden = shutil.copy(self.own, self.folder)
        self.assertIn("sandbox", run_sandboxed("perfscope-cli", "info", hidden, status=1).stderr)

    def test_a_file_marked_as_by_the_portal_finds_what_lies_beside_its_original(self):
        original, exported = harness.HOME / "original", harness.HOME / "exported"
        original.mkdir()
        exported.mkdir()
        program = harness.compile_program(self.folder, PROGRAM, "-O3", name="beside")
        recording = shutil.copy(harness.record(original, [program]), exported)
        shutil.move(program, original)
        self.assertNotIn("hot_spot", self.symbols(recording))
        os.setxattr(recording, "user.document-portal.host-path", bytes(original / "perf.data"))
        self.assertIn("hot_spot", self.symbols(recording))

    def test_the_window_names_a_host_program_and_opens_the_manual(self):
        launcher = self.folder / "perfscope"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(RUN)} {window.APP_ID} "$@"\n')
        launcher.chmod(0o755)
        with mock.patch.object(harness, "APP", launcher), SandboxedApp(self.system) as app:
            app.show_page("call-graph")
            app.wait_for_text(HOST_FUNCTION)
            app.activate("app.help-page", "record-stacks")
            app.wait(lambda: app.x_windows("^Help$"), "the help viewer")

    def test_the_example_is_there(self):
        self.assertIn("intersect_box", self.symbols("/app/share/perfscope/example/example.perfscope"))

    def test_intel_events_are_there(self):
        events = sandboxed("perfscope-cli", "events", "--json", "--cpuid", "GenuineIntel-6-4E-3", "l1d.replacement")
        self.assertIn("l1d.replacement", [event["name"].lower() for event in json.loads(events)["events"]])

    def test_the_disassembler_runs(self):
        self.assertRegex(sandboxed("objdump", "--disassemble=caller", "program"), r"<caller>:(.|\n)*\bret")

    def test_the_debuginfod_client_loads(self):
        libraries = sandboxed("ldd", "-r", "/app/lib/libdebuginfod.so.1")
        self.assertIn("libcurl", libraries)
        self.assertNotRegex(libraries, "not found|undefined")

    def test_the_home_folder_is_read_only(self):
        sandboxed("test", "-r", self.own)
        sandboxed("touch", harness.HOME / "written", status=1)


if __name__ == "__main__":
    harness.main()
