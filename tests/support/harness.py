"""What the Python tests share: running perfscope-cli, compiling a program and recording it.

    class Hot(harness.TestCase):
        def test_names_the_hot_function(self):
            program = harness.compile_program(self.folder, SOURCE)
            recording = harness.record(self.folder, [program])
            self.assertEqual(harness.cli_json("report", recording)["rows"][0]["symbol"], "spin")

    if __name__ == "__main__":
        harness.main()

Every command runs with an empty home folder, so the user's caches and settings never reach a test.
"""
import atexit
import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PERFSCOPE_BIN", SOURCE_ROOT / "_build/src")).resolve()
BUILD_ROOT = BIN.parent
CLI = BIN / "cli/perfscope-cli"
APP = BIN / "ui/perfscope"

DEFAULT_CFLAGS = ("-O2", "-g", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-Wl,--build-id")
DEFAULT_RECORD_OPTIONS = ("-e", "cpu-clock:u", "-g")

# Only there to end a hang; generous, because sanitized builds on a busy machine are slow.
TIMEOUT = 300
# Sanitizers exit with 1 by default, which would pass for "unusable input".
SANITIZER_STATUS = 99


def scratch():
    """A new empty folder, removed when the test program ends."""
    folder = Path(tempfile.mkdtemp(prefix="perfscope-test-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


HOME = scratch()


def environment(**changes):
    """The clean environment, with `changes` applied; a value of None removes the variable."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "LC_", "LANG"))}
    env.update(HOME=HOME, DEBUGINFOD_URLS="", PERFSCOPE_CATALOG_SERVER="", LC_ALL="C.UTF-8")
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        env[name] = ":".join(filter(None, [env.get(name), f"exitcode={SANITIZER_STATUS}"]))
    env.update(changes)
    return {name: str(value) for name, value in env.items() if value is not None}


def unavailable(reason):
    """Skips the test for want of something that the machine should provide. In CI that is a failure."""
    if os.environ.get("CI"):
        raise AssertionError(f"{reason} (CI is set, so this test may not be skipped)")
    raise unittest.SkipTest(reason)


def require_tool(name):
    """The path of program `name`; see unavailable() for when there is none."""
    return shutil.which(name) or unavailable(f"{name} is not installed")


def shared(relative=""):
    """A path in ../shared, the optional corpus beside the source tree. Skips without it, in CI too."""
    path = SOURCE_ROOT.parent / "shared" / relative
    if not path.exists():
        raise unittest.SkipTest(f"{Path('../shared', relative)} is not there")
    return path


def run(command, *, status=0, env=None, text=True, **options):
    """Runs an argument vector and returns the CompletedProcess, with both outputs captured.

    Fails unless it exits with `status` (None accepts any). `env` holds changes to environment().
    Other options (cwd, input, stdin, stdout, timeout) go to subprocess.run.
    """
    command = [os.fspath(word) if isinstance(word, (bytes, os.PathLike)) else str(word) for word in command]
    for linker in re.findall(r"-fuse-ld=(\w+)", " ".join(map(os.fsdecode, command))):
        require_tool(f"ld.{linker}")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": TIMEOUT, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    if text:
        options.update(encoding="utf-8", errors="surrogateescape")
    done = subprocess.run(command, env=environment(**(env or {})), **options)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{shlex.join(map(os.fsdecode, command))} exited with {done.returncode}, "
                             f"not {status}:\n{(done.stderr or done.stdout or '')[-4000:]}")
    return done


def cli(*args, **options):
    """Runs perfscope-cli as run() does. A crash or a sanitizer's report fails whatever `status` is."""
    done = run([CLI, *args], **options)
    if done.returncode < 0 or done.returncode == SANITIZER_STATUS:
        raise AssertionError(f"perfscope-cli {args} died with {done.returncode}:\n{done.stderr}")
    return done


def cli_text(*args, **options):
    return cli(*args, **options).stdout


def cli_json(*args, **options):
    """The parsed output of `perfscope-cli ARGS --json`, which must be valid UTF-8."""
    return json.loads(cli(*args, "--json", text=False, **options).stdout.decode())


def cli_json_lines(*args, **options):
    """The same, for commands that print one object a line."""
    return [json.loads(line.decode()) for line in cli(*args, "--json", text=False, **options).stdout.splitlines()]


def compile_program(folder, source, *extra_flags, name="program", compiler="gcc", suffix=None, flags=DEFAULT_CFLAGS):
    """Writes the text `source` to folder/NAME.c (.cpp for a C++ compiler), builds it and returns the program."""
    file_name = name + (suffix or (".cpp" if "++" in compiler else ".c"))
    Path(folder, file_name).write_text(source)
    run([require_tool(compiler), *flags, file_name, *extra_flags, "-o", name], cwd=folder)
    return Path(folder, name)


def compile_go(folder, source, name):
    """Like compile_program(), for the text of a package main."""
    Path(folder, "main.go").write_text(source)
    run([require_tool("go"), "build", "-o", name, "main.go"], cwd=folder,
        env={"GOCACHE": Path(folder, "cache"), "GOPATH": Path(folder, "path"), "CGO_ENABLED": 0,
             "GOTOOLCHAIN": "local", "GOFLAGS": "-buildvcs=false"})
    return Path(folder, name)


def _privilege_options():
    """Some kernels refuse call chains to a user who may not record the kernel, unless told to leave it out."""
    level = Path("/proc/sys/kernel/perf_event_paranoid")
    return ["--user-callchains"] if os.geteuid() and level.exists() and int(level.read_text()) >= 2 else []


@functools.cache
def _why_not_recordable(options):
    done = run([require_tool("perf"), "record", "-q", "-N", "--no-bpf-event", "-o", scratch() / "probe.data",
                *_privilege_options(), *options, "--", "true"], status=None)
    return " ".join(done.stderr.split())[:300] or "perf record failed" if done.returncode else None


def require_recording(*options):
    """Makes sure that `perf record OPTIONS` is permitted here; see unavailable() for when it is not."""
    reason = _why_not_recordable(tuple(map(str, options or DEFAULT_RECORD_OPTIONS)))
    if reason:
        unavailable(f"cannot record here: {reason}")


def record(folder, command, *options, name="perf.data", env=None):
    """Runs the argument vector `command` in `folder` under `perf record OPTIONS` and returns the recording.

    With no options it samples user-space CPU time with frame-pointer chains. perf's build-id cache is left empty.
    """
    options = options or DEFAULT_RECORD_OPTIONS
    output = Path(folder, name)
    done = run([require_tool("perf"), "record", "-N", "--no-bpf-event", "-o", output, *_privilege_options(),
                *options, "--", *command], cwd=folder, env=env, status=None)
    if done.returncode:
        require_recording(*options)
        raise AssertionError(f"recording {command} failed with {done.returncode}:\n{done.stderr}")
    return output


class TestCase(unittest.TestCase):
    """Gives each test an empty `self.folder`. In setUpClass, use scratch()."""

    maxDiff = None

    @functools.cached_property
    def folder(self):
        folder = scratch()
        self.addCleanup(shutil.rmtree, folder, ignore_errors=True)
        return folder


def main():
    """Runs the calling file's tests. If all were skipped, exits with the status that tells Meson so."""
    result = unittest.main(exit=False, verbosity=2).result
    for test, reason in result.skipped:
        print(f"ok {test.id().removeprefix('__main__.')} # SKIP {reason}")
    if not result.wasSuccessful():
        raise SystemExit(1)
    # A class that is skipped has run nothing, and a subtest is only a part of a test.
    skipped = sum(isinstance(test, unittest.TestCase) and not hasattr(test, "test_case") for test, _ in result.skipped)
    raise SystemExit(77 if result.skipped and skipped == result.testsRun else 0)
