"""The loops, jumps and labels of annotate. Which loops a function has is what clang says in its own assembly."""
import os
import platform
import re
import subprocess

import branch_tracer
import harness
from sample_writer import BASE, Recording

SOURCE = """\
#define FUNCTION __attribute__((noinline))
volatile int sink;
int table[64];
void abort(void), leaf(void);
FUNCTION void nest(int n) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < sink; k++) sink += k;
    while (sink & 1) leaf();
  }
  while (sink) leaf();
}
FUNCTION void unlikely(int n) {
  if (__builtin_expect(n, 0)) leaf();
  sink = table[3];
  if (__builtin_expect(sink, 0)) abort();
  leaf();
}
#define CASES(n) switch (n) { case 0: sink = 3; leaf(); break; case 1: sink *= 7; break; case 2: sink--; break; \\
  case 3: leaf(); sink++; break; case 4: sink ^= 9; break; case 5: sink <<= 2; break;
FUNCTION void interpret(void) { for (;;) CASES(sink) default: return; } }
FUNCTION void two_switches(int a, int b) { CASES(a) } CASES(b) } }
FUNCTION void loop_in_case(int a) { CASES(a) case 6: while (sink) leaf(); } }
FUNCTION void tangle(int n) {
  if (n) goto second;
first:
  leaf();
second:
  if (sink++) goto first;
}
static inline __attribute__((always_inline)) void drain(void) { while (sink) sink--; }
static inline __attribute__((always_inline)) void poke(void) { sink = 77; }
FUNCTION void host(int n) { do { poke(); leaf(); leaf(); leaf(); leaf(); leaf(); drain(); } while (--n); }
"""
FUNCTIONS = ["nest", "unlikely", "interpret", "two_switches", "loop_in_case", "tangle", "host"]
TARGETS = {"x86_64": "x86_64-linux-gnu", "aarch64": "aarch64-linux-gnu"}


def build(folder, machine):
    """A library, clang's depths of the loops in each function, and a recording with a sample at each of their bytes."""
    clang = [harness.require_tool("clang"), "--target=" + TARGETS[machine]]
    (folder / "flow.c").write_text(SOURCE)
    harness.run([*clang, "-O2", "-g", "-fPIC", "-fno-unroll-loops", "-S", "flow.c"], cwd=folder)
    harness.run([*clang, "-shared", "-nostdlib", "-fuse-ld=lld", "flow.s", "-o", "flow.so"], cwd=folder)
    depths = {name: sorted(map(int, re.findall(r"Loop Header: Depth=(\d+)", body)))
              for name, body in re.findall(r"^(\w+):(.*?)^\.Lfunc_end", (folder / "flow.s").read_text(), re.M | re.S)}

    recording = Recording(machine)
    recording.map_program(folder / "flow.so")
    event = recording.event("cycles")
    symbols = harness.run([harness.require_tool("readelf"), "-W", "--dyn-syms", folder / "flow.so"]).stdout
    for start, size in re.findall(r": (\w+) +(\d+) FUNC", symbols):
        for offset in range(int(size)):
            recording.sample(event, BASE + int(start, 16) + offset)
    return depths, recording.write(folder / "perf.data")


def shape(result):
    return [[row.get(key) for key in ("address", "flow", "target", "loop", "starts_block")]
            for row in result["instructions"]]


class Flow(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.require_tool("llvm-objdump")
        cls.built = {machine: build(harness.scratch(), machine) for machine in TARGETS}

    def annotate(self, name, *options, machine="x86_64"):
        return harness.cli_json("annotate", name, *options, self.built[machine][1])

    def test_loops_are_those_that_the_compiler_knows(self):
        for machine, (depths, _) in self.built.items():
            self.assertEqual([depths[name] for name in ("nest", "unlikely", "two_switches")], [[1, 1, 2, 2], [], []])
            for name in FUNCTIONS:
                with self.subTest(machine=machine, name=name):
                    loops = self.annotate(name, machine=machine)["loops"]
                    self.assertEqual(sorted(loop["depth"] for loop in loops), depths[name])

    def test_a_backward_jump_need_not_be_a_loop(self):
        rows = self.annotate("unlikely")["instructions"]
        addresses = [row["address"] for row in rows]
        self.assertTrue(any(row.get("target") in addresses[:i] for i, row in enumerate(rows)))
        self.assertFalse(any("loop" in row for row in rows))

    def test_a_loop_costs_what_its_instructions_do(self):
        result = self.annotate("nest")
        for loop in result["loops"]:
            inside = {loop["loop"]} | {it["loop"] for it in result["loops"] if it.get("outer") == loop["loop"]}
            samples = sum(row["self_samples"] for row in result["instructions"] if row.get("loop") in inside)
            self.assertGreater(samples, 0)
            self.assertEqual((loop["self_samples"], loop["total_samples"]), (samples, samples))

    def test_inlined_code_has_only_its_own_loops(self):
        self.assertEqual([loop["depth"] for loop in self.annotate("drain")["loops"]], [1])
        self.assertEqual(self.annotate("poke")["loops"], [])

    def test_every_program_and_syntax_gives_the_same_flow(self):
        for machine, triplet in TARGETS.items():
            gnu = harness.require_tool("objdump" if machine == platform.machine() else triplet + "-objdump")
            shapes = [shape(self.annotate("interpret", "--objdump", program, "--syntax", syntax, machine=machine))
                      for program in (gnu, "llvm-objdump") for syntax in ("att", "intel")]
            self.assertIn("switch", [row[1] for row in shapes[0]])
            self.assertEqual(shapes[1:], shapes[:1] * 3)

    def test_syntax(self):
        self.assertIn("%r", harness.cli_text("annotate", "nest", self.built["x86_64"][1]))
        self.assertNotIn("%r", harness.cli_text("annotate", "nest", "--syntax=intel", self.built["x86_64"][1]))
        harness.cli("annotate", "nest", "--syntax=gas", self.built["x86_64"][1], status=2)

    def test_addresses_have_labels(self):
        text = "\n".join(row["text"] for row in self.annotate("unlikely")["instructions"])
        for label in (r"call\w* +\w+ <leaf@plt>", r"# \w+ <table>", r" \w+ <unlikely\+0x\w+>"):
            self.assertRegex(text, label)

    def test_the_text_draws_jumps(self):
        text = harness.cli_text("annotate", "nest", "--no-source", self.built["aarch64"][1])
        self.assertEqual(len(re.findall(r"%.*Loop \d, in loop \d", text)), 2)
        self.assertRegex(text, "[┏┗].*> ")
        self.assertRegex(text, r"[┗└].*─ (b|cb|tb)")

    def test_a_pack_carries_loops_and_both_syntaxes(self):
        folder = self.built["x86_64"][1].parent
        asked = [(name, "--no-source", "--syntax", syntax) for name in ("nest", "drain") for syntax in ("att", "intel")]
        before = [self.annotate(*words) for words in asked]
        harness.cli("pack", "--with-code", "-o", self.folder / "pack", folder / "perf.data")
        for words, result in zip(asked, before):
            packed = harness.cli_json("annotate", *words, "--objdump", "false", self.folder / "pack")
            self.assertEqual((packed["instructions"], packed["loops"]), (result["instructions"], result["loops"]))


class Written(harness.TestCase):
    def test_branch_records_in_the_text(self):
        program = branch_tracer.Program(self.folder, branch_tracer.LOOPS, branch_tracer.WORKLOADS)
        trace = program.trace("dispatching")
        recording = trace.write(self.folder / "perf.data", trace.histories(depth=25, every=1))
        text = harness.cli_text("annotate", "dispatching", recording)
        self.assertRegex(text, r"Runs +Taken +Missed +Cycles")
        self.assertRegex(text, r"call +\*.*\n +7[45]\.\d.%.*→ one\n +2[45]\.\d.%.*→ two\n")
        self.assertRegex(text, rf" 4,608 .* {program.line('dispatch')} +for ")

        trace = program.trace("forking")
        recording = trace.write(self.folder / "cold.data", trace.histories(every=5))
        text = harness.cli_text("annotate", "fork_each", recording)
        self.assertIn("ret", next(piece for piece in text.split("fork_each at") if "Loop 1" in piece))

    def test_a_huge_source_file_takes_memory_in_proportion(self):
        program = harness.compile_program(self.folder, "#line 30000000\nint main(void) {}\n", "-pie", "-fPIE")
        (self.folder / "program.c").write_text("\n" * 29999999 + "the very line\n")
        symbols = harness.run([harness.require_tool("nm"), program]).stdout
        recording = Recording(platform.machine())
        recording.map_program(program)
        recording.sample(recording.event("cycles"), BASE + int(re.search(r"(\w+) T main", symbols)[1], 16))

        command = [harness.CLI, "annotate", "main", recording.write(self.folder / "perf.data")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              env=harness.environment()) as child:
            self.assertRegex(child.stdout.read(), "30000000 +the very line")
            self.assertLess(os.wait4(child.pid, 0)[2].ru_maxrss, 600 << 10)

    def test_waits_are_self_cost_as_in_the_report(self):
        example = harness.SOURCE_ROOT / "data/example/example.data"
        for options in ([], ["--my-code"], ["--no-inline"]):
            query = ["--event", "wall-clock", *options, example]
            rows = sorted(harness.cli_json("report", *query)["rows"], key=lambda row: -row["self_period"])
            for row in [row for row in rows if row["dso"] == "marbles"][:3]:
                with self.subTest(options=options, symbol=row["symbol"]):
                    result = harness.cli_json("annotate", "--no-asm", row["symbol"], *query)
                    own = [line for file in result["files"] for line in file["lines"] if not line["inlined"]]
                    self.assertEqual(result["self_period"], row["self_period"])
                    self.assertEqual(sum(line["self_period"] for line in own), row["self_period"])


if __name__ == "__main__":
    harness.main()
