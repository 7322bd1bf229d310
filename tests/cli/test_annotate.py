"""perfscope-cli annotate, on a program whose costs are known by construction."""
import os
import platform
import shutil
import time

import harness

HEADER = """\
extern volatile unsigned long sink;
static inline __attribute__((always_inline)) void churn(int n) {
  for (int i = 0; i < n; i++) sink += i; /* churn */
}
"""
SOURCE = """\
#include "churn.h"
volatile unsigned long sink;
__attribute__((noinline)) void first(void) {
  churn(60000000); /* first's call */
}
__attribute__((noinline)) void second(void) {
  churn(30000000);
}
__attribute__((noinline)) void descend(int depth) {
  if (depth > 0)
    descend(depth - 1); /* recursion */
  else
    first(); /* bottom */
  sink++;
}
__attribute__((noinline, cold)) void rare(void) { sink++; }
__attribute__((noinline)) void split(int odd) {
  for (int i = 0; i < 30000000; i++) sink ^= i;
  if (odd) { rare(); second(); rare(); }
}
int main(int argc, char **argv) {
  descend(40);
  second();
  split(argc);
  return 0;
}
"""


def line_of(marker, text=SOURCE):
    return next(number for number, line in enumerate(text.splitlines(), 1) if f"/* {marker} */" in line)


def lines(result, name):
    return {line["line"]: line for file in result["files"] if file["file"].endswith(name) for line in file["lines"]}


class Annotate(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.require_tool("objdump")
        cls.build = harness.scratch()
        (cls.build / "churn.h").write_text(HEADER)
        cls.program = harness.compile_program(cls.build, SOURCE)
        # Without their own frames, leaves would hide their callers from a frame-pointer chain.
        cls.recording = harness.record(harness.scratch(), [cls.program], "-e", "cpu-clock:u", "-F", "2000",
                                       "--call-graph", "dwarf,4096")
        cls.rows = {row["symbol"]: row for row in harness.cli_json("report", cls.recording)["rows"]}

    def annotate(self, *args, **options):
        return harness.cli_json("annotate", *args, self.recording, **options)

    def set_aside(self, path):
        """Moves `path` into the test's folder until the test ends, and returns where it is."""
        moved = self.folder / path.name
        shutil.move(path, moved)
        self.addCleanup(shutil.move, moved, path)
        self.addCleanup(path.unlink, missing_ok=True)
        return moved

    def test_sums_agree_with_the_report(self):
        for name in ("first", "churn", "descend", "split", "main"):
            with self.subTest(name):
                result = self.annotate(name)
                self.assertEqual(result["notes"], [])
                for key in ("self_samples", "total_samples", "total_period"):
                    self.assertEqual(result[key], self.rows[name][key])
                self.assertEqual(sum(line["self_samples"] for line in lines(result, "").values()),
                                 sum(row["self_samples"] for row in result["instructions"]))
                self.assertTrue(all(row["text"] for row in result["instructions"]))

    def test_perf_s_flags(self):
        self.assertEqual(harness.cli_text("annotate", "--stdio", "-l", "-Mintel", "--symbol=first", self.recording),
                         harness.cli_text("annotate", "--syntax=intel", "first", self.recording))

    def test_recursion_counts_a_sample_once(self):
        result = self.annotate("descend")
        self.assertEqual(lines(result, ".c")[line_of("recursion")]["total_samples"], result["total_samples"])
        self.assertEqual(max(row["total_samples"] for row in result["instructions"]), result["total_samples"])

    def test_inlined_code_is_on_its_own_line_and_on_its_call(self):
        result = self.annotate("first")
        call, body = lines(result, ".c")[line_of("first's call")], lines(result, ".h")[line_of("churn", HEADER)]
        self.assertGreater(body["self_samples"], 10)
        self.assertEqual((call["total_samples"], call["self_samples"]), (body["self_samples"], 0))
        self.assertEqual((call["inlined"], body["inlined"]), (False, True))
        self.assertEqual(result["files"][0]["hottest_line"], line_of("first's call"))

        physical = self.annotate("first", "--no-inline")
        self.assertEqual(lines(physical, ".h"), {})
        self.assertEqual(lines(physical, ".c")[line_of("first's call")]["self_samples"], body["self_samples"])

    def test_a_function_that_is_only_inlined_shows_its_part_of_each_host(self):
        result = self.annotate("churn")
        self.assertTrue(result["inlined"])
        self.assertEqual({row["host"] for row in result["instructions"]}, {"first", "second"})
        self.assertFalse(any(row["text"].startswith("ret") for row in result["instructions"]))

    def test_a_function_in_two_pieces(self):
        if "split.cold" not in harness.run([harness.require_tool("nm"), self.program]).stdout:
            self.skipTest("this compiler keeps the function whole")
        self.assertEqual(len({row["piece"] for row in self.annotate("split")["instructions"]}), 2)

    def test_unsampled_instructions_have_lines(self):
        idle = [row for row in self.annotate("descend")["instructions"] if not row["total_samples"]]
        self.assertTrue(idle)
        self.assertTrue(all(row["line"] for row in idle))

    def test_costs_obey_the_filters(self):
        result = self.annotate("churn", "--filter", "descend")
        self.assertEqual(result["total_samples"], self.annotate("first")["total_samples"])

    def test_text(self):
        text = harness.cli_text("annotate", "first", self.recording)
        self.assertRegex(text, r"\d.?% +4 +churn\(60000000\)")
        for words in ("Code inlined from", "program.c:4 > churn.h:3", "timer"):
            self.assertIn(words, text)

    def test_unknown_function(self):
        self.assertIn("descend", harness.cli("annotate", "scen", self.recording, status=1).stderr)
        harness.cli("annotate", "first", "--source-map", "nonsense", self.recording, status=2)

    def test_missing_source_and_source_maps(self):
        moved = self.set_aside(self.build / "program.c")
        result = self.annotate("descend")
        self.assertIn("was not found", result["notes"][0])
        self.assertIsNone(lines(result, ".c")[line_of("bottom")]["text"])
        self.assertTrue(result["instructions"])

        self.assertTrue(self.annotate("descend", "--source-map", f"{str(self.build)[:-1]}={self.folder}")["notes"])
        result = self.annotate("descend", "--source-map", f"{self.build}/={self.folder}")
        self.assertEqual((result["notes"], result["files"][0]["path"]), ([], str(moved)))

    def test_sources_that_cannot_be_trusted_or_read(self):
        path = self.build / "program.c"
        self.set_aside(path)
        latin = SOURCE.replace("bottom", "caf\xe9 \x1b[2J").replace("\n", "\r\n").encode("latin-1")
        cases = [(SOURCE.encode(), time.time() + 100, "newer"), (b"int x;\n", 1000, "shorter"),
                 (b"\0ELF", 1000, "not a text file")]
        for contents, modified, words in cases:
            with self.subTest(words):
                path.write_bytes(contents)
                os.utime(path, (modified, modified))
                result = self.annotate("descend")
                self.assertIn(words, result["notes"][0])

        path.write_bytes(latin)
        self.assertEqual(lines(self.annotate("descend"), ".c")[line_of("bottom")]["text"],
                         "    first(); /* caf\\xe9 \\x1b[2J */")

        os.truncate(path, 1 << 30)
        self.assertIn("limit", self.annotate("descend")["notes"][0])
        path.unlink()
        os.mkfifo(path)
        self.assertIn("not a regular file", self.annotate("descend")["notes"][0])

    def test_without_objdump_the_rest_shows(self):
        for args, env in (([], {"PATH": self.folder}), (["--objdump", self.folder / "absent"], {})):
            result = self.annotate("first", *args, env=env)
            self.assertIn("objdump", result["notes"][0])
            self.assertIn("sink += i", lines(result, ".h")[line_of("churn", HEADER)]["text"])
            self.assertEqual(sum(row["self_samples"] for row in result["instructions"]), result["total_samples"])

    def test_llvm_takes_over_from_an_objdump_that_fails(self):
        (self.folder / "llvm-objdump").symlink_to(harness.require_tool("llvm-objdump"))
        (self.folder / "objdump").symlink_to(harness.require_tool("false"))
        ours, theirs = self.annotate("descend"), self.annotate("descend", env={"PATH": self.folder})
        self.assertEqual(theirs["notes"], [])
        self.assertEqual([(row["address"], row.get("target"), row["total_samples"]) for row in ours["instructions"]],
                         [(row["address"], row.get("target"), row["total_samples"]) for row in theirs["instructions"]])

    def test_my_code_charges_the_calling_line(self):
        source = """#include <stdlib.h>
void *volatile block;
__attribute__((noinline)) void spend(void) {
  for (int i = 0; i < 10000000; i++) {
    block = malloc(2000); /* allocation */
    free(block);
  }
}
int main(void) { spend(); return 0; }
"""
        recording = harness.record(self.folder, [harness.compile_program(self.folder, source)],
                                   "-e", "cpu-clock:u", "-F", "1000", "--call-graph", "dwarf,2048")
        query = ("--my-code", "--filter", "malloc", recording)
        function = harness.cli_json("report", *query)["rows"][0]
        hottest = harness.cli_json("report", "--sort", "srcline", *query)["rows"][0]
        result = harness.cli_json("annotate", "spend", *query)
        self.assertEqual((function["symbol"], hottest["line"]), ("spend", line_of("allocation", source)))
        self.assertEqual(result["self_samples"], function["self_samples"])
        self.assertEqual(lines(result, "program.c")[hottest["line"]]["self_samples"], hottest["self_samples"])
        self.assertEqual(sum(row["self_samples"] for row in result["instructions"]), function["self_samples"])

    def test_a_collapsed_binary_has_no_source(self):
        done = harness.cli("annotate", "program", "--collapse-dso", "program", self.recording, status=1)
        self.assertIn("whole binary", done.stderr)

    def test_another_build_is_not_disassembled(self):
        self.set_aside(self.program)
        other = harness.compile_program(harness.scratch(), SOURCE.replace("60000000", "7"), f"-I{self.build}")
        shutil.copy(other, self.program)
        result = self.annotate("[unknown]", "--binary", "program")
        self.assertIn("no longer the build", result["notes"][-1])
        self.assertFalse(any(row["text"] for row in result["instructions"]))

    def test_the_example_is_disassembled_on_any_machine(self):
        if platform.machine() != "x86_64":
            harness.require_tool("llvm-objdump")
        result = harness.cli_json("annotate", "main", harness.SOURCE_ROOT / "data/example/example.data")
        self.assertTrue(any(row["text"].startswith("call") for row in result["instructions"]))
        self.assertTrue(result["files"][0]["path"].endswith("data/example/marbles.c"))


if __name__ == "__main__":
    harness.main()
