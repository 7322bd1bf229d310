"""Frames that a stack lacks are put back where the code proves them, and nowhere else."""
import re
import struct
from pathlib import Path

import harness
import stepper
import synthetic
from stepper import AARCH64, X86_64
from test_every_instruction import GCC, X86_BP_SP_IP

SOURCE = Path(__file__).with_name("tail-calls.c").read_text()
FLAGS = ("-O2", "-g", "-fasynchronous-unwind-tables", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer",
         "-fno-stack-protector", "-nostdlib", "-Wl,--build-id")
FRAME_POINTER = {X86_64: 6, AARCH64: 29}
MISC_EXACT_IP = 1 << 14


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def spell(sample):
    """Outermost first, with a question mark after each inferred frame."""
    return ";".join(frame["symbol"] + "?" * frame.get("inferred", False) for frame in reversed(sample["frames"]))


class Trace:
    """A run of the program, with the functions that are really open at each instruction."""

    def __init__(self, machine, *flags):
        self.machine = machine
        self.program = harness.compile_program(Path(harness.scratch()), SOURCE, *flags, compiler=GCC[machine],
                                               flags=(*FLAGS, "-static", "-fno-pic"))
        self.snapshots = stepper.trace(machine, self.program)
        symbols = synthetic.symbols(self.program)
        self.truths, frames = [], []
        for snapshot in self.snapshots:
            name = next((name.split(".")[0] for name, (start, size) in symbols.items()
                         if start <= snapshot.frames[0] < start + size), "thunk")
            frames = (frames + [[]])[:len(snapshot.frames)]
            if frames[-1][-1:] != [name]:
                frames[-1] = frames[-1] + [name]
            self.truths.append([name for frame in frames for name in frame])

    def chains(self):
        recording = synthetic.Recording(self.machine.name)
        recording.map_program(self.program)
        for snapshot in self.snapshots:
            record, chain = snapshot.registers[FRAME_POINTER[self.machine]], [snapshot.frames[0]]
            while record:
                record, address = struct.unpack_from("<QQ", snapshot.stack,
                                                     record - snapshot.registers[self.machine.sp])
                chain.append(address)
            recording.sample(chain[0], [synthetic.CONTEXT_USER, *chain])
        return recording

    def copies(self, precise=False):
        """A precise sample has its own address, and all else from after the instruction."""
        machine = self.machine
        recording = synthetic.Recording(machine.name, registers=sum(1 << bit for bit in machine.sampled), copy=512)
        recording.map_program(self.program)
        for sampled, seen in zip(self.snapshots, self.snapshots[precise:]):
            registers = [sampled.frames[0] if i == machine.pc else seen.registers[i] for i in machine.sampled.values()]
            recording.sample(sampled.frames[0], [], registers, seen.stack,
                             mode=synthetic.USER | MISC_EXACT_IP * precise)
        return recording


class Stepped(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.traces = [Trace(X86_64), Trace(AARCH64)]

    def stacks(self, trace, recording):
        """The distinct stacks below run(), none of which may have a function that was not open."""
        samples = harness.cli_json_lines("script", "--no-inline", recording.write(self.folder / "perf.data"))
        for sample, truth in zip(samples, trace.truths):
            self.assertTrue(is_subsequence(spell(sample).replace("?", "").split(";"), truth), (spell(sample), truth))
        return {spell(sample).partition("_start;run;")[2] for sample in samples}

    def test_tail_calls(self):
        for trace in self.traces:
            stacks = self.stacks(trace, trace.copies())
            self.assertEqual({stack for stack in stacks if "?" in stack}, {
                "first_hop?;last_hop", "first_hop?;last_hop?;framed", "first_hop?;last_hop?;framed;leaf",
                "forks?;left", "forks?;right", "forks?;framed", "forks?;framed;leaf", "misleads?;other_leaf"})

    def test_frame_pointer_chains(self):
        for trace in self.traces:
            stacks = self.stacks(trace, trace.chains())
            self.assertLessEqual({"framed?;leaf", "twice?;leaf", "calls_pointer?;other_leaf", "has_cold_part?;rare",
                                  "recurses;recurses;recurses?;leaf", "first_hop?;last_hop?;framed"}, stacks)

    def test_a_frame_has_a_line_only_when_its_call_is_known(self):
        line = SOURCE[:SOURCE.index("the only call")].count("\n") + 1
        for trace in self.traces:
            samples = harness.cli_json_lines("script", trace.chains().write(self.folder / "perf.data"))
            callers = {spell(sample): sample["frames"][1] for sample in samples if spell(sample).endswith(";leaf")}
            self.assertEqual(callers["_start;run;inlines?;inlined?;leaf"]["line"], line)
            self.assertFalse(callers["_start;run;twice?;leaf"].get("line"))

    def test_the_mark_survives_packing(self):
        recording = self.traces[0].chains().write(self.folder / "perf.data")
        harness.cli("pack", "-o", self.folder / "packed", recording)
        stacks = [[spell(sample) for sample in harness.cli_json_lines("script", path)]
                  for path in (recording, self.folder / "packed")]
        self.assertIn("_start;run;framed?;leaf", stacks[0])
        self.assertEqual(stacks[0], stacks[1])

    def test_retpolines_are_not_frames(self):
        trace = Trace(X86_64, "-mindirect-branch=thunk", "-fcf-protection=none")
        samples = harness.cli_json_lines("script", trace.chains().write(self.folder / "perf.data"))
        self.assertIn("_start;run;calls_pointer?;other_leaf", map(spell, samples))
        self.assertEqual([stack for stack in map(spell, samples) if re.search(r"thunk\w*\?", stack)], [])

    def test_precise_samples(self):
        """Only a return can lose its callers, and then the stack says so."""
        trace = self.traces[0]
        self.stacks(trace, trace.copies(precise=True))
        late = harness.cli_json_lines("script", "--no-inline", self.folder / "perf.data")
        plain = harness.cli_json_lines("script", "--no-inline", trace.copies().write(self.folder / "plain.data"))
        for got, wanted, before, after in zip(late, plain, trace.snapshots, trace.snapshots[1:]):
            if len(after.frames) >= len(before.frames):
                self.assertEqual(got["frames"], wanted["frames"])
            elif len(got["frames"]) == 1:
                self.assertEqual(got["stack_end"], "returned")
            else:
                self.assertEqual((got["frames"][-1]["symbol"], got["frames"][1]["inferred"]), ("_start", True))
        self.assertIn("_start;run;twice?;leaf", map(spell, late))


LIBRARY = """
volatile long sink;
__attribute__((noipa, visibility("hidden"))) void leaf(void) { sink++; }
__attribute__((noipa)) void imported(void) { leaf(); sink++; }
__attribute__((noipa)) static void picked(void) { sink += 2; leaf(); sink++; }
static void *pick(void) { return picked; }
void chosen(void) __attribute__((ifunc("pick")));
"""
PROGRAM = """
void imported(void), chosen(void), far_leaf(void);
#define AFTER(name) __asm__ volatile(".globl after_" #name "; after_" #name ":")
__attribute__((noipa)) void near(void) { chosen(); __asm__ volatile("nop"); }
void (*pointer)(void) = imported;
void _start(void) {
  imported(); AFTER(imported); chosen(); AFTER(chosen); near(); AFTER(near); far_leaf(); AFTER(far_leaf);
  pointer(); AFTER(pointer);
}
"""


class Linked(harness.TestCase):
    def build(self, machine, name, source, *flags):
        return harness.compile_program(self.folder, source, *flags, name=name, compiler=GCC[machine], flags=FLAGS)

    def map(self, recording, binaries):
        """Returns the run-time address of each symbol."""
        addresses = {}
        for i, binary in enumerate(binaries, 1):
            for offset, start, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E",
                                                  synthetic.readelf("-l", binary)):
                recording.map(binary, (i << 32) + int(start, 16), int(size, 16), int(offset, 16),
                              synthetic.build_id(binary))
            for name, (address, _) in synthetic.symbols(binary).items():
                if address:
                    addresses.setdefault(name, (i << 32) + address)
        return addresses

    def stacks(self, machine, binaries, chains):
        """Each chain is the names of a sampled symbol and of one return address."""
        recording = synthetic.Recording(machine.name)
        addresses = self.map(recording, binaries)
        for leaf, caller in chains:
            recording.sample(addresses[leaf], [synthetic.CONTEXT_USER, addresses[leaf], addresses[caller]])
        return [spell(sample) for sample in harness.cli_json_lines("script", recording.write(self.folder / "p.data"))]

    def test_stubs_slots_and_indirect_functions(self):
        for machine, variants in (X86_64, ["-Wl,-z,lazy", "-fno-plt", "-Wl,-z,ibtplt", "-fuse-ld=lld"]), \
                                 (AARCH64, ["-Wl,-z,lazy", "-Wl,-z,pac-plt"]):
            library = self.build(machine, "libone.so", LIBRARY, "-shared", "-fPIC")
            other = self.build(machine, "libtwo.so", "void far_leaf(void) {}", "-shared", "-fPIC")
            linker = self.build(machine, "ld-linux.so", "void bind(void) {}", "-shared", "-fPIC")
            for flag in variants:
                with self.subTest(machine=machine.name, flag=flag):
                    program = self.build(machine, "program", PROGRAM, flag, "-fPIE", "-pie", "-fno-schedule-insns2",
                                         f"-L{self.folder}", "-lone", "-ltwo")
                    expected = {
                        ("leaf", "after_imported"): "_start;imported?;leaf",
                        ("far_leaf", "after_imported"): "_start;imported?;far_leaf",
                        ("imported", "after_imported"): "_start;imported",
                        ("picked", "after_chosen"): "_start;picked",
                        ("leaf", "after_chosen"): "_start;leaf",
                        ("picked", "after_near"): "_start;near?;picked",
                        ("leaf", "after_pointer"): "_start;leaf",
                    }
                    if flag != "-fno-plt":
                        expected["bind", "after_imported"] = "_start;bind"
                    self.assertEqual(self.stacks(machine, [program, library, other, linker], expected),
                                     list(expected.values()))

                    # Nothing ran in the library that has the function.
                    self.assertEqual(self.stacks(machine, [program, library, other], [("far_leaf", "after_imported")]),
                                     ["_start;imported?;far_leaf"])

    def test_a_name_that_two_libraries_define_needs_a_way_to_the_leaf(self):
        library = self.build(X86_64, "libone.so", LIBRARY, "-shared", "-fPIC")
        other = self.build(X86_64, "libtwo.so", "void far_leaf(void) {} void imported(void) {}", "-shared", "-fPIC")
        program = self.build(X86_64, "program", PROGRAM, "-fPIE", "-pie", f"-L{self.folder}", "-lone", "-ltwo")
        self.assertEqual(self.stacks(X86_64, [program, library, other],
                                     [("leaf", "after_imported"), ("far_leaf", "after_imported")]),
                         ["_start;imported?;leaf", "_start;far_leaf"])

    def test_the_call_graph_marks_a_function_that_is_mostly_inferred(self):
        library = self.build(X86_64, "libone.so", LIBRARY + "void far_leaf(void) {}", "-shared", "-fPIC")
        program = self.build(X86_64, "program", PROGRAM, "-fPIE", "-pie", f"-L{self.folder}", "-lone")
        for n_inferred, n_seen in (2, 1), (1, 2):
            self.stacks(X86_64, [program, library],
                        [("leaf", "after_imported")] * n_inferred + [("imported", "after_imported")] * n_seen)
            rows = [row for row in harness.cli_text("tree", self.folder / "p.data").splitlines() if "imported" in row]
            self.assertEqual(["inferred" in row for row in rows], [n_inferred > n_seen])

    def test_health_reports_a_caller_that_stays_unknown(self):
        library = self.build(X86_64, "libone.so", LIBRARY + "void far_leaf(void) {}", "-shared", "-fPIC")
        program = self.build(X86_64, "program", PROGRAM, "-fPIE", "-pie", f"-L{self.folder}", "-lone")
        self.stacks(X86_64, [program, library], [("leaf", "after_pointer")] + [("leaf", "after_imported")] * 3)
        self.assertEqual([finding["share"] for finding in harness.cli_json("info", self.folder / "p.data")["health"]
                          if finding["kind"] == "callers-lost"], [0.25])

    def test_a_precise_sample_of_a_return_into_another_binary(self):
        library = self.build(X86_64, "libone.so", LIBRARY + "void far_leaf(void) {}", "-shared", "-fPIC",
                             "-fcf-protection=none")
        source = PROGRAM.replace("near(void) { chosen();", "near(void) { far_leaf();")
        for flag in "-fplt", "-fno-plt":
            program = self.build(X86_64, "program", source, flag, "-fPIE", "-pie", f"-L{self.folder}", "-lone")
            recording = synthetic.Recording(registers=X86_BP_SP_IP, copy=16)
            at = self.map(recording, [program, library])
            recording.sample(at["far_leaf"], [], [0x7000, 0x7000, at["far_leaf"]],
                             synthetic.words([0x7010, at["after_near"]]), mode=synthetic.USER | MISC_EXACT_IP)
            sample, = harness.cli_json_lines("script", recording.write(self.folder / "p.data"))
            self.assertEqual(spell(sample), "[truncated];_start;near?;far_leaf")


if __name__ == "__main__":
    harness.main()
