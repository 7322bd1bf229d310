"""Code with several names: aliases, and different functions that were folded into one."""
import re

import harness
import sample_writer
from sample_writer import BASE, CALLCHAIN, CONTEXT_USER
from symbolize import address_of, tool

FOLDED = """volatile long sink;
#define CALLED __attribute__((noinline))
CALLED void unused(long n) { while (n--) sink += n; }
CALLED void first(long n) { while (n--) sink += n; }
CALLED void second(long n) { while (n--) sink += n; }
void (*volatile pointer)(long) = second;
CALLED void calls_first(long n) { first(n); sink++; }
CALLED void calls_second(long n) { second(n); sink--; }
CALLED void calls_pointer(long n) { pointer(n); sink = 1; }
int main(int n, char **v) { if (n > 5) unused(n); calls_first(n); calls_second(n); calls_pointer(n); }
"""

LIBRARY = """volatile long sink;
void __private_copy(long n) { while (n--) sink += n; }
void copy(long) __attribute__((alias("__private_copy")));
void shift(long) __attribute__((alias("__private_copy")));
"""

USER = """void copy(long), shift(long), __private_copy(long);
void calls_copy(long n) { copy(n); }
void calls_shift(long n) { shift(n); }
void calls_private(long n) { __private_copy(n); }
"""


def return_address(program, caller):
    """Of the first call in `caller`."""
    return int(re.search(r"\tcall.*\n +(\w+):", tool("objdump", "--no-show-raw-insn", f"--disassemble={caller}",
                                                     program))[1], 16)


class Case(harness.TestCase):
    def write(self, leaf_program, leaf, program, callers):
        """A sample at the start of `leaf` under each of `callers`."""
        recording = sample_writer.Recording()
        event = recording.event("cycles", fields=CALLCHAIN)
        leaf_base = BASE if leaf_program == program else BASE + (1 << 24)
        for path, base in {program: BASE, leaf_program: leaf_base}.items():
            recording.map_program(path, base=base)
        ip = leaf_base + address_of(leaf_program, leaf)
        for caller in callers:
            recording.sample(event, ip, chain=[CONTEXT_USER, ip, BASE + return_address(program, caller)])
        self.data = self.folder / "perf.data"
        recording.write(self.data)

    def leaves(self, *options):
        return [sample["frames"][0] for sample in harness.cli_json_lines("script", "-i", self.data, *options)]

    def names(self, *options):
        return [frame["symbol"] for frame in self.leaves(*options)]

    def kept(self, *options):
        return harness.cli_json("report", "-i", self.data, *options)["matched_samples"]


class Folded(Case):
    def fold(self, linker, *flags, source=FOLDED, leaf="first", compiler="gcc"):
        program = harness.compile_program(self.folder, source, "-ffunction-sections", "-fno-ipa-icf",
                                          f"-fuse-ld={linker}", "-Wl,--icf=all", *flags, compiler=compiler)
        self.write(program, leaf, program, ["calls_first", "calls_second", "calls_pointer"])

    def test_shows_the_function_that_was_called(self):
        for linker, *flags in [("lld",), ("gold", "-gdwarf-4"), ("mold",)]:
            with self.subTest(linker):
                self.fold(linker, *flags)
                leaves = self.leaves()
                self.assertEqual([frame["symbol"] for frame in leaves], ["first", "second", "first | second | unused"])
                for frame, line in zip(leaves, [4, 5]):
                    self.assertIn(frame.get("line"), [line] if linker == "lld" else [line, None])

    def test_answers_to_its_names(self):
        self.fold("lld")
        self.assertEqual([self.kept("--filter", name) for name in ["unused", "main"]], [3, 0])
        self.assertEqual(self.names("--filter", "second"), ["second", "first | second | unused"])
        self.assertEqual(self.kept("--focus", "second"), 2)
        self.assertEqual(harness.cli_json("annotate", "-i", self.data, "second")["symbol"], "second")

    def test_pack_keeps_the_choice(self):
        self.fold("lld")
        before = self.names()
        harness.cli("pack", "-i", self.data, "-o", self.folder / "packed")
        self.data = self.folder / "packed"
        self.assertEqual((self.names(), self.kept("--filter", "unused")), (before, 3))

    def test_with_no_debug_information_lists_the_candidates(self):
        self.fold("lld", "-g0")
        self.assertEqual(self.names(), ["first | second | unused"] * 3)

    def test_folded_by_the_compiler(self):
        source = FOLDED.replace("CALLED void", "CALLED static void", 3)
        program = harness.compile_program(self.folder, source)
        self.write(program, "first", program, ["calls_first"])
        self.assertEqual((self.names(), self.kept("--filter", "unused")), (["first"], 1))

    def test_leaf_whose_caller_was_inferred(self):
        source = FOLDED.replace("if (n > 5) unused(n);", "")
        self.fold("lld", source=source)
        program = self.folder / "program"
        self.write(program, "first", program, ["main"])
        sample, = harness.cli_json_lines("script", "-i", self.data)
        self.assertEqual([frame["symbol"] for frame in sample["frames"]], ["first", "calls_first", "main"])

    def test_cxx(self):
        source = FOLDED.replace("CALLED void calls_", 'extern "C" CALLED void calls_')
        self.fold("lld", source=source, leaf="_Z5firstl", compiler="g++")
        self.assertEqual(self.names(), ["first", "second", "first | second | unused"])


class Aliases(Case):
    def call(self, callers, *flags):
        library = harness.compile_program(self.folder, LIBRARY, "-shared", "-fPIC", name="library")
        user = harness.compile_program(self.folder, USER, "-shared", "-fPIC", "-g0", *flags, name="user")
        self.write(library, "copy", user, callers)

    def test_one_name_that_was_called_serves_for_all(self):
        for flags in [(), ("-fno-plt",)]:
            self.call(["calls_shift", "calls_private"], *flags)
            self.assertEqual(self.names(), ["shift", "shift"])
        self.assertEqual([self.kept("--filter", name) for name in ["copy", "__private_copy"]], [2, 2])

    def test_each_name_that_was_called_is_shown(self):
        self.call(["calls_copy", "calls_shift", "calls_private"])
        self.assertEqual(self.names(), ["copy", "shift", "copy"])

    def test_an_alias_is_not_folded_code(self):
        source = """volatile long sink; static void inner(void) { sink++; }
                    void outer(void) __attribute__((alias("inner")));
                    void (*volatile pointer)(void) = inner; int main(void) { pointer(); }"""
        program = harness.compile_program(self.folder, source, "-fuse-ld=lld")
        self.write(program, "outer", program, ["main"])
        self.assertEqual((self.names(), self.kept("--filter", "inner")), (["outer"], 1))


if __name__ == "__main__":
    harness.main()
