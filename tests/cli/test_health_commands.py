"""Each command that Health recommends is run by an ordinary user, and must cure its finding."""
import json
import os
import shlex
import shutil
import struct
from pathlib import Path

import harness
import sample_writer as writer

NOBODY = 65534
PROGRAM = r"""
#include <stdlib.h>
volatile long sink;
__attribute__((noinline)) void spin(long n) { for (volatile long i = 0; i < n; i++) sink++; }
__attribute__((noinline)) void descend(int depth, long n) { volatile char room[1024]; room[0] = 1;
  if (depth) descend(depth - 1, n); else spin(n); sink += room[0]; }
int main(int argc, char **argv) { descend(atoi(argv[1]), atol(argv[2]) * 1000000); return 0; }
"""
# The leaf has no frame, and its caller is reached through a pointer, so no code names that.
INDIRECT = r"""
volatile long sink;
__attribute__((noipa, optimize("omit-frame-pointer"))) void leaf(void) { for (long i = 0; i < 30000000; i++) sink++; }
__attribute__((noipa)) void hidden(void) { leaf(); sink++; }
void (*volatile pointer)(void) = hidden;
int main(void) { pointer(); return 0; }
"""
# Stands in for CPython 3.13, which Debian 12 lacks.
INTERPRETER = r"""
volatile long sink;
__attribute__((noinline)) void _PyEval_EvalFrameDefault(void) { for (long i = 0; i < 50000000; i++) sink++; }
int main(void) { _PyEval_EvalFrameDefault(); return 0; }
"""
SCRIPT = "function hot(n) { let s = 0; for (let i = 0; i < n; i++) s = s * 3 + i | 0; return s }\nhot(2e8)"
JAVA = """
public class Shop {
  static long sink;
  static void step(long i) { for (int k = 0; k < 300; k++) sink = sink * 3 + i + k; }
  static void total() { for (long i = 0; i < 600000; i++) step(i); }
  public static void main(String[] a) { total(); }
}
"""
# Stands in for .NET: it runs a copy of spin(), and names it only when it is asked to.
DOTNET = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
__attribute__((noipa)) void spin(void) { for (volatile long i = 0; i < 40000000; i++); }
int main(void) {
  void (*code)(void) = memcpy(mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), spin, 128);
  char name[64];
  sprintf(name, "/tmp/perf-%d.map", getpid());
  if (getenv("DOTNET_PerfMapEnabled")) fprintf(fopen(name, "w"), "%lx 80 Shop::Total()\n", (long) code);
  spin();
  code();
  code();
}
"""
# Puts two functions at one address in turn, and says when in a jitdump.
REUSER = r"""
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
__attribute__((noipa)) void spin(void) { for (volatile long i = 0; i < 20000000; i++); }
int main(void) {
  void (*code)(void) = memcpy(mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), spin, 128);
  uint32_t header[10] = { 0x4a695444, 1, sizeof header, 0, 0, getpid() };
  char name[64];
  sprintf(name, "jit-%d.dump", getpid());
  int fd = open(name, O_RDWR | O_CREAT, 0600);
  write(fd, header, sizeof header);
  mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
  for (int i = 0; i < 2; i++) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct { uint32_t kind, size; uint64_t time; uint32_t pid, tid; uint64_t at[2], length, index; char rest[136]; }
      load = { 0, sizeof load, now.tv_sec * 1000000000ull + now.tv_nsec, getpid(), getpid(),
               { (long) code, (long) code }, 128, i };
    strcpy(load.rest, i ? "late" : "early");
    write(fd, &load, sizeof load);
    code();
  }
}
"""
GO = """package main

import "runtime"

var kept [][]*int

func main() {
    for i := 0; i < 300000; i++ {
        kept = append(kept, make([]*int, 8))
    }
    for i := 0; i < 10; i++ {
        runtime.GC()
    }
}
"""
GO_INDIRECT = """package main

var sink int
var pointer = hidden

//go:noinline
func leaf() { for i := 0; i < 30000000; i++ { sink += i % 7 } }
func hidden() { leaf(); sink++ }
func main() { pointer() }
"""
NAPS = "#include <unistd.h>\nint main(void) { for (int i = 0; i < 500; i++) usleep(100); }"
CLOCK = "-e cpu-clock:u -c 200000"


class AsUser(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.require_recording()
        cls.tools = harness.scratch()
        cls.tools.chmod(0o755)
        # The build folder may be closed to other users.
        cls.cli = shutil.copy(harness.CLI, cls.tools)
        harness.compile_program(cls.tools, PROGRAM, name="framed", flags=["-O0", "-g", "-Wl,--build-id"])

    def shell(self, command):
        user = []
        if os.geteuid() == 0:
            os.chown(self.folder, NOBODY, NOBODY)
            user = [harness.require_tool("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return harness.run([*user, "bash", "-c", command], cwd=self.folder,
                           env={"HOME": self.folder, "PATH": f"{self.tools}:{os.environ['PATH']}"}).stdout

    def health(self, name="my.data"):
        info = json.loads(self.shell(f"{self.cli} info --json {name}"))
        for binary in info["binaries"]:
            if binary["path"].startswith("/tmp/perf-"):
                self.addCleanup(Path(binary["path"]).unlink, missing_ok=True)
        return {item["kind"]: item for item in info["health"]}

    def record(self, options, program):
        self.shell(f"perf record -N --no-bpf-event -o my.data {options} -- {program}")

    def follow(self, kind):
        """Runs the command of the finding, and returns its words."""
        command = self.health()[kind]["command"]
        self.shell(command)
        words = shlex.split(command)
        self.assertLessEqual({"-N", "--no-bpf-event", "my.data"}, set(words))
        return words

    def cure(self, kind, options, program):
        self.record(options, program)
        words = self.follow(kind)
        self.assertNotIn(kind, self.health())
        return words


class Commands(AsUser):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        harness.compile_program(cls.tools, PROGRAM, "-fomit-frame-pointer", name="frameless")
        harness.compile_program(cls.tools, INTERPRETER, name="python3.13")
        harness.compile_program(cls.tools, INDIRECT, name="indirect")
        harness.compile_program(cls.tools, DOTNET, name="dotnet")

    def test_no_chains(self):
        words = self.cure("no-chains", CLOCK, "framed 2 10 'a b' '$x'")
        self.assertEqual(words[words.index("--") + 1:], ["framed", "2", "10", "a b", "$x"])
        self.assertIn(CLOCK, " ".join(words))

    def test_a_script_keeps_its_lines(self):
        self.cure("no-chains", CLOCK, "sh -c 'framed 2 10\necho ran >>log'")
        self.assertEqual((self.folder / "log").read_text(), "ran\nran\n")

    def test_no_samples(self):
        self.cure("no-samples", "-e alignment-faults:u -c 1000", "framed 2 20")

    def test_few_samples(self):
        self.cure("few-samples", "-e cpu-clock:u -c 10000000", "framed 2 60")

    def test_stack_copies_too_small(self):
        self.cure("stacks-cut", f"{CLOCK} --user-callchains --call-graph dwarf,4096", "framed 8 10")

    def test_an_event_s_own_terms_give_way(self):
        for kind, terms in (("no-chains", "call-graph=no"), ("stacks-cut", "call-graph=dwarf,stack-size=4096"),
                            ("stacks-cut", "max-stack=4")):
            with self.subTest(terms):
                self.cure(kind, f"-e cpu-clock/{terms}/u -c 200000 --user-callchains -g", "framed 8 10")

    def test_no_frame_pointers(self):
        self.cure("no-frame-pointers", f"{CLOCK} --user-callchains -g", "frameless 2 20")

    def test_chains_too_short(self):
        self.cure("stacks-cut", f"{CLOCK} --user-callchains --call-graph fp,4", "framed 8 10")

    def test_chains_longer_than_the_kernel_allows(self):
        """The limit is the whole machine's, so sysctl only says what it would set."""
        if Path("/proc/sys/kernel/perf_event_max_stack").read_text().strip() != "127":
            self.skipTest("the kernel's limit on chains has been changed")
        self.record(f"{CLOCK} --user-callchains -g", "framed 200 10")
        command = self.health()["stacks-cut"]["command"]
        self.assertIn(CLOCK, command)
        printed = self.shell('sudo() { PATH=/usr/sbin:/sbin:$PATH "$1" --dry-run "${@:2}"; }; ' + command)
        self.assertEqual(printed, "kernel.perf_event_max_stack = 1024\n")
        self.assertEqual(self.health("my.data.old").keys(), self.health().keys())

    def test_callers_lost_in_go(self):
        harness.compile_go(self.tools, GO_INDIRECT, "method")
        self.cure("callers-lost", f"{CLOCK} --user-callchains -g", "method")
        self.assertIn("main.hidden;main.leaf", self.shell(f"{self.cli} export --format folded my.data"))

    def test_go_on_its_runtime_s_stack(self):
        harness.compile_go(self.tools, GO, "collect")
        self.record("-e cpu-clock:u -F 999 --user-callchains --call-graph dwarf,4096", "collect")
        self.assertIn("another stack", self.health()["stacks-cut"]["detail"])
        self.assertIn("fp", self.follow("stacks-cut"))
        self.assertNotIn("stacks-cut", self.health())

    def test_a_jitdump_with_another_clock(self):
        harness.compile_program(self.tools, REUSER, name="reuser")
        self.assertIn("mono", self.cure("ambiguous-names", CLOCK, "reuser"))
        self.assertLessEqual({"early", "late"}, set(self.shell(f"{self.cli} report my.data").split()))

    def test_callers_lost(self):
        self.cure("callers-lost", f"{CLOCK} --user-callchains -g", "indirect")

    def test_overwritten_mappings(self):
        cpu = min(os.sched_getaffinity(0))
        self.record(f"{CLOCK} --user-callchains --call-graph dwarf --overwrite -m 16",
                    f"taskset -c {cpu} framed 2 20")
        found = self.health()
        self.assertIn("--overwrite", found["unmapped"]["detail"])
        self.assertNotIn("stacks-broken", found)
        self.assertNotIn("--overwrite", self.follow("unmapped"))

    def test_lost_records(self):
        # While perf is stopped, nothing empties its buffer.
        self.record(f"{CLOCK} -m 1", "sh -c 'kill -STOP $PPID; framed 2 150; kill -CONT $PPID; framed 2 10'")
        self.assertIn("800000", self.follow("lost"))
        self.assertNotIn("lost", self.health())

    def test_unverified(self):
        shutil.copy(self.tools / "framed", self.folder / "copy")
        self.record(f"{CLOCK} -B", "./copy 2 10")
        # Its inode has changed since, so that no longer proves it.
        (self.folder / "copy").chmod(0o555)
        self.assertNotIn("-Wl,", self.health()["binary-unverified"]["remedy"])
        self.follow("binary-unverified")
        self.assertNotIn("binary-unverified", self.health())

    def test_python(self):
        self.record(CLOCK, "python3.13 -X dev a.py")
        self.assertRegex(" ".join(self.follow("interpreted")), "dwarf.* -- python3.13 -X perf -X dev a.py")

    def test_a_script_that_starts_with_the_variable_stays_whole(self):
        self.record(CLOCK, "sh -c 'PYTHONPERFSUPPORT=0 python3.13 a.py'")
        self.assertEqual(self.follow("interpreted")[-1], "PYTHONPERFSUPPORT=0 python3.13 a.py")

    def test_node(self):
        node = harness.require_tool("node")
        (self.folder / "a.js").write_text(SCRIPT)
        for program in (f"{node} a.js", f"sh -c '{node} a.js'", f"env NODE_OPTIONS=--no-warnings {node} a.js"):
            with self.subTest(program):
                self.cure("no-jit-symbols", "-e cpu-clock:u -F 999", program)
                self.assertIn("hot", self.shell(f"{self.cli} report --limit 1 my.data"))

    def test_dotnet(self):
        self.cure("no-jit-symbols", CLOCK, "dotnet")
        self.assertIn("Shop::Total", self.shell(f"{self.cli} report --limit 1 my.data"))

    def test_java(self):
        (self.folder / "Shop.java").write_text(JAVA)
        harness.run([harness.require_tool("javac"), "Shop.java"], cwd=self.folder)
        java = "java -XX:-UsePerfData -XX:CompileCommand=dontinline,Shop::step"
        named = "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
        for kind, options in (("no-jit-symbols", ""), ("no-frame-pointers", named + " -XX:-PreserveFramePointer")):
            with self.subTest(kind):
                self.cure(kind, "-e cpu-clock:u -F 999 --user-callchains -g", f"{java} {options} Shop")
                self.assertRegex(self.shell(f"{self.cli} export --format folded my.data"),
                                 r"Shop\.total[^;]*;[^;]*Shop\.step")

    def test_a_long_command_line_is_left_out(self):
        self.record(CLOCK, "framed 2 10 " + "x" * 1000)
        self.assertRegex(self.health()["no-chains"]["command"], "cpu-clock:u .* -- framed ARGUMENTS$")
        self.record(CLOCK + " -q" * 2000, "framed 2 10")
        self.assertRegex(self.health()["no-chains"]["command"], "^perf record --call-graph dwarf .*-- PROGRAM$")

    def test_a_pack_has_no_arguments_to_give(self):
        self.record(CLOCK, "framed 2 10")
        self.shell(f"{self.cli} pack -o my.perfscope my.data")
        self.assertRegex(self.health("my.perfscope")["no-chains"]["command"], "cpu-clock:u .* -- framed ARGUMENTS$")


class Recorded(writer.Recording):
    """One that claims to be from a command."""

    def __init__(self, options, program):
        super().__init__()
        self.period = 1
        self.command = f"perf record -N --no-bpf-event -o my.data {options} -- {program}".split()

    def _attr(self, event):
        attr = super()._attr(event)
        return attr[:16] + self.words(self.period) + attr[24:]

    def _sections(self):
        command_line = self.pack("I", len(self.command)) + b"".join(map(self._string, self.command))
        return dict(sorted({**super()._sections(), 11: command_line}.items()))


class Written(AsUser):
    """Faults that this machine cannot be made to have."""

    def cure_written(self, kind, recording):
        recording.write(self.folder / "my.data")
        words = self.follow(kind)
        self.assertNotIn(kind, self.health())
        self.assertGreater(json.loads(self.shell(f"{self.cli} report --json my.data"))["total_samples"], 0)
        return " ".join(words)

    def test_a_full_branch_record(self):
        recording = Recorded(f"{CLOCK} --call-graph lbr", "framed 2 10")
        event = recording.event("cycles", fields=writer.CALLCHAIN, branches=writer.CALL_STACK | writer.BRANCH_USER)
        calls = [writer.branch(recording.function(f"f{i + 1}"), recording.function(f"f{i}")) for i in range(32)]
        recording.sample(event, recording.function("f0"), chain=recording.chain(["f0"]), branches=calls)
        self.assertIn("--call-graph dwarf", self.cure_written("stacks-cut", recording))

    def test_empty_stack_copies(self):
        recording = Recorded(f"{CLOCK} --call-graph dwarf", "framed 2 10")
        event = recording.event("cycles", fields=writer.CALLCHAIN, registers=0b111 << 6, copy=64)
        recording.sample(event, recording.function("f"), registers=[0, 0x7FF000, recording.function("f")])
        self.assertIn("--call-graph fp", self.cure_written("stacks-broken", recording))

    def test_a_lost_mapping_is_not_blamed_on_the_build(self):
        self.record(f"{CLOCK} --user-callchains --call-graph dwarf,2048", "framed 0 10")
        data = bytearray((self.folder / "my.data").read_bytes())
        at, size = struct.unpack_from("<QQ", data, 40)
        end, lost, mmap2 = at + size, 2, 10
        while at < end:
            kind, _, size = struct.unpack_from("<IHH", data, at)
            if kind == mmap2 and b"/libc.so" in data[at:at + size]:
                struct.pack_into("<IHHQQ", data, at, lost, 0, size, 0, 1)
            at += size
        (self.folder / "my.data").write_bytes(data)
        self.assertIn("larger buffer", self.health()["stacks-broken"]["remedy"])

    def test_throttled(self):
        recording = Recorded("-e cpu-clock:u -c 50000", "framed 2 10")
        recording.period = 50000
        event = recording.event("cpu-clock:u", writer.SOFTWARE)
        recording.sample(event, recording.function("f"))
        recording.add(5, 0, recording.words(writer.FIRST_TIME, event.id, event.id))
        self.assertIn("-c 200000", self.cure_written("throttled", recording))

    def test_reused_addresses_in_node(self):
        node = harness.require_tool("node")
        (self.folder / "a.js").write_text(SCRIPT)
        recording = Recorded("-e cpu-clock:u -F 999", f"{node} --perf-basic-prof a.js")
        event = recording.event("cpu-clock:u", writer.SOFTWARE)
        recording.map("/opt/gone/node", writer.BASE, 4096)
        recording.sample(event, writer.BASE)
        recording.sample(event, recording.function("JS:old"))
        recording.write(self.folder / "my.data")
        with open(self.folder / f"perf-{writer.PID}.map", "a") as names:
            names.write(f"{writer.GENERATED:x} {writer.FUNCTION_SIZE:x} JS:new\n")
        self.assertIn("--perf-prof", self.follow("ambiguous-names"))
        self.assertNotIn("ambiguous-names", self.health())

    def test_what_needs_root_leaves_a_file_that_the_user_can_read(self):
        if os.geteuid() != 0 or int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 1:
            self.skipTest("it takes root, and a kernel that keeps other users from recording every CPU")
        recording = Recorded(f"{CLOCK} -a", "framed 2 10")
        recording.sample(recording.event("cpu-clock:u", writer.SOFTWARE), recording.function("f"))
        recording.write(self.folder / "my.data")
        command = self.health()["no-chains"]["command"]
        self.assertRegex(command, "^sudo perf record ")
        harness.run(["bash", "-c", 'sudo() { "$@"; }; ' + command], cwd=self.folder,
                    env={"USER": str(NOBODY), "PATH": f"{self.tools}:{os.environ['PATH']}"})
        self.assertNotIn("no-chains", self.health())


class Kernel(AsUser):
    def test_hidden_symbols(self):
        if os.geteuid() != 0 or self.shell("grep -cv '^0* ' /proc/kallsyms || true").strip() != "0":
            self.skipTest("it takes root, and a kernel that hides its addresses from other users")
        recording = harness.record(self.folder, ["dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=30"],
                                   "-e", "cpu-clock", "-F", "999", name="my.data")
        os.chown(recording, NOBODY, NOBODY)
        harness.run(["bash", "-c", 'sudo() { "$@"; }; ' + self.health()["kernel-hidden"]["command"]], cwd=self.folder)
        self.assertNotIn("kernel-hidden", self.health())


class Switches(harness.TestCase):
    def test_sampled_switches(self):
        """Only root may record a tracepoint, so this runs as whoever runs the tests."""
        program = harness.compile_program(self.folder, NAPS)
        recording = harness.record(self.folder, [program], "-F", "99", "-e", "cpu-clock,sched:sched_switch")

        def found():
            return [item for item in harness.cli_json("info", recording)["health"]
                    if item["kind"] == "switches-sampled"]

        self.assertIn("sched_switch", found()[0]["detail"])
        harness.run(["sh", "-c", found()[0]["command"]], cwd=self.folder)
        self.assertEqual(found(), [])
        self.assertGreater(harness.cli_json("report", "--event", "wall-clock", recording)["total_period"], 45e6)


if __name__ == "__main__":
    harness.main()
