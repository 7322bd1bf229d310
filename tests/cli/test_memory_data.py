"""Cost by cache line, variable, field and mapping, on written recordings whose answers are known."""
import re

import data_samples
import harness
import sample_writer
from data_samples import HEAP, HITM, READ, WRITE, Recording
from sample_writer import ADDR, BASE, DATA_SRC, PID

FORTRAN = """module mesh
  type shape; integer(8) :: sides(-1:1), area; end type
  type(shape) :: cell
  integer(8) :: grid(2, 3)
end module
end
"""


def rows(recording, by="line", *options):
    return harness.cli_json("memory", "--by", by, *options, recording)["rows"]


def places(row):
    return [(place["name"], place["offset"], place["samples"]) for place in row["places"]]


class Contention(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.home = harness.scratch()
        cls.program = data_samples.compile_program(cls.home)
        cls.recording = data_samples.write_contention(cls.home, cls.program)

    def test_lines(self):
        lines = rows(self.recording)
        self.assertEqual([(row["samples"], row["threads"], row["sharing"], row["reason"], row["modified_hits"],
                           row["latency"], places(row)) for row in lines],
                         [(120, 2, "false", None, 60, 6000, [("totals.hits", 0, 60), ("totals.misses", 8, 60)]),
                          (40, 2, "true", None, 20, 2000, [("pool.workers[1].done", 32, 40)]),
                          (10, 2, "none", "read-only", 0, 50, [("[heap]", 8, 5), ("[heap]", 16, 5)])])
        self.assertEqual(lines[2]["address"], hex(HEAP + 0x40))
        self.assertEqual([(it["name"], it["tid"], it["symbol"], it["line"], it["reads"], it["writes"])
                          for it in lines[0]["code"]],
                         [("totals.hits", PID, "hit", 4, 30, 30), ("totals.misses", PID + 1, "miss", 5, 30, 30)])

    def test_agrees_with_perf_c2c(self):
        report = sample_writer.perf("c2c", "report", "--stdio", "--full-symbols", "-i", self.recording)
        theirs = re.findall(r"^ +\d+ +(0x\w+) +\S+ +\d+ +[\d.]+% +(\d+) +\d+ +\d+ +(\d+) +(\d+) +(\d+) ", report, re.M)
        self.assertEqual([(address, *map(int, counts)) for address, *counts in theirs],
                         [(row["address"], row["modified_hits"], row["samples"], row["reads"], row["writes"])
                          for row in rows(self.recording, "line", "--shared")])
        offsets = re.findall(r"^ +(?:[\d.]+% +){5}(0x\w+) ", report, re.M)
        self.assertEqual([int(offset, 16) for offset in offsets], [0, 8, 32])

    def test_variables_fields_and_mappings(self):
        def summary(by):
            return [(row["name"], row["samples"], row["sharing"]) for row in rows(self.recording, by)]

        heap = ("[heap]", 10, "none")
        self.assertEqual(summary("variable"), [("totals", 120, "false"), ("pool", 40, "true"), heap])
        self.assertEqual(summary("field"), [("totals.hits", 60, "false"), ("totals.misses", 60, "false"),
                                            ("pool.workers[].done", 40, "true"), heap])
        self.assertEqual(summary("mapping"), [("app", 160, "false"), heap])

    def test_the_first_element_stands_for_its_array(self):
        self.assertEqual([(slot["kind"], slot["offset"], slot["size"], slot["samples"])
                          for slot in rows(self.recording, "variable")[1]["layout"]],
                         [("field", 0, 2, 0), ("padding", 2, 6, 0), ("field", 8, 4, 0), ("padding", 12, 4, 0),
                          ("field", 16, 8, 40), ("repeats", 24, 48, 0), ("padding", 72, 56, 0)])

    def test_text_draws_the_layout(self):
        text = harness.cli_text("memory", "--by=line", "--limit=1", self.recording)
        self.assertRegex(text, r"8 +8 +#{10} +60 +1 +totals.misses +long int\n +16 +16 +\S+ +\S+ +totals.name\[\]")
        self.assertRegex(text, r"False sharing +totals.hits, totals.misses ")
        self.assertIn("False sharing: ", text)
        self.assertIn("2 more rows", text)

    def test_the_event_sets_the_cost_but_not_the_verdict(self):
        first = rows(self.recording, "line", "--event", "0")[0]
        self.assertEqual((first["samples"], first["sharing"], first["writes"]), (60, "false", 60))
        self.assertEqual(rows(self.recording, "line", "--cost", "weight")[0]["period"], 6000)

    def test_obeys_the_query(self):
        for options in (["--tid", PID + 1], ["--filter", "miss"]):
            first = rows(self.recording, "line", *options)[0]
            self.assertEqual((places(first), first["reason"]), ([("totals.misses", 8, 60)], "one-thread"))
        only, = rows(self.recording, "line", "--function", "hit")
        self.assertEqual((places(only), only["sharing"]), ([("totals.hits", 0, 60)], "false"))

    def test_findings(self):
        found = harness.cli_json("findings", self.recording)["findings"]
        self.assertEqual([(it["kind"], it["stack"]) for it in found],
                         [("false-sharing", ["hit"]), ("true-sharing", ["main"])])
        self.assertIn("totals.hits, totals.misses", found[0]["title"])
        self.assertAlmostEqual(found[0]["share"], 6000 / 8050, 3)

    def test_a_pack_needs_no_binary_and_names_only_what_was_touched(self):
        source = data_samples.PROGRAM + 'enum { UNSEEN } state; char secret[] = "x";'
        program = harness.compile_program(self.folder, source, "-fPIE", "-pie", name="app")
        recording, pack = data_samples.write_contention(self.folder, program), self.folder / "p.perfscope"
        before = [rows(recording, by) for by in ("line", "variable", "field", "mapping")]
        harness.cli("pack", "-o", pack, recording)
        program.unlink()
        self.assertEqual([rows(pack, by) for by in ("line", "variable", "field", "mapping")], before)
        self.assertEqual({row["name"] for row in rows(recording, "variable")}, {"[unknown]", "[heap]"})
        tables = pack.read_bytes()[16:][:int.from_bytes(pack.read_bytes()[12:16], "little")]
        tables = harness.run([harness.require_tool("zstd"), "-dc"], input=tables, text=False, status=None).stdout
        self.assertEqual([name in tables for name in (b"misses", b"secret", b"UNSEEN")], [True, False, False])

    def test_several_files_share_variables_but_not_lines(self):
        other = data_samples.write_contention(self.folder, self.program)
        both = rows(self.recording, "variable", other)
        self.assertEqual([(row["name"], row["samples"]) for row in both],
                         [("totals", 240), ("pool", 80), ("[heap]", 20)])
        lines = rows(self.recording, "line", other)
        self.assertEqual([row["samples"] for row in lines], [120, 120, 40, 40, 10, 10])
        self.assertEqual([row["sharing"] for row in lines], ["false", "false", "true", "true", "none", "none"])

    def test_wrong_usage(self):
        for options in (["--by=page"], ["--shared"], ["--by=line", "--limit=-1"]):
            harness.cli("memory", *options, self.recording, status=2)


class Evidence(harness.TestCase):
    def judge(self, accesses, **options):
        recording = Recording()
        for thread, source, offset in accesses:
            recording.access(thread, source, HEAP + offset, **options)
        self.recording = recording.write(self.folder / "perf.data")
        row, = rows(self.recording)
        return row["reason"] or row["sharing"]

    def test_threads_that_follow_each_other(self):
        self.assertEqual(self.judge([(thread, WRITE, 8 * thread) for thread in range(5) for _ in range(9)]), "apart")

    def test_work_that_is_handed_over_and_back(self):
        self.assertEqual(self.judge([(0, WRITE, 0)] + [(1, WRITE, 0)] * 30 + [(0, HITM, 0)]), "apart")

    def test_a_constant_beside_a_counter(self):
        self.assertEqual(self.judge([(0, READ, 0), (0, WRITE, 8), (1, READ, 0)] * 9), "false")

    def test_a_reader_of_the_counter(self):
        self.assertEqual(self.judge([(0, WRITE, 8), (1, READ, 8)] * 9), "true")

    def test_samples_that_miss_each_others_fields(self):
        self.assertEqual(self.judge([(0, WRITE, 0), (1, WRITE, 8), (0, WRITE, 8), (1, WRITE, 0)] * 9), "true")

    def test_a_rare_look_does_not_make_it_true(self):
        self.assertEqual(self.judge([(2, READ, 0), (2, READ, 8)] + [(0, WRITE, 0), (1, WRITE, 8)] * 9), "false")

    def test_setting_a_field_up_does_not_make_it_true(self):
        turns = [(1, WRITE, 8), (0, WRITE, 0)] * 30
        self.assertEqual(self.judge([(0, WRITE, 0), (0, WRITE, 8)] + turns), "false")
        self.assertEqual(self.judge(turns + [(0, WRITE, 8)] + turns), "false")

    def test_a_setting_that_both_read_beside_a_counter(self):
        turn = [(0, READ, 0), (0, WRITE, 8), (1, HITM, 0)]
        self.assertEqual(self.judge([(1, READ, 0), (0, WRITE, 0)] + turn * 90), "false")

    def test_a_shared_field_behind_private_ones_makes_it_true(self):
        self.assertEqual(self.judge([(0, WRITE, 0), (0, WRITE, 16), (1, WRITE, 8), (1, WRITE, 16)] * 9), "true")

    def test_each_field_of_a_line_has_its_own_verdict(self):
        recording = Recording(data_samples.compile_program(self.folder))
        for thread, offset in [(0, 0), (0, 16), (1, 8), (1, 16)] * 9:
            recording.access(thread, WRITE, recording.at("totals") + offset)
        self.assertEqual({row["name"]: row["sharing"] for row in rows(recording.write(self.folder / "p"), "field")},
                         {"totals.hits": "false", "totals.misses": "false", "totals.name[]": "true"})

    def test_few_sampled_writes_explain_many_modified_hits(self):
        reads = [(1, HITM, 0), (1, HITM, 8)] * 9
        self.assertEqual(self.judge(([(0, WRITE, 0)] + reads + [(0, WRITE, 8)] + reads) * 9), "true")

    def test_says_when_reads_or_writes_are_missing(self):
        for sources, caveat in ((WRITE, WRITE), "reads"), ((HITM, HITM), "writes"), ((HITM, WRITE), None):
            self.judge([(thread, source, 8 * thread) for thread in (0, 1) for source in sources] * 9)
            for command in ["findings"], ["memory", "--by=line"]:
                found = re.search(r"None of its (\w+)", harness.cli_text(*command, self.recording))
                self.assertEqual(found and found[1], caveat)

    def test_modified_lines_prove_writes_that_were_not_sampled(self):
        self.assertEqual(self.judge([(0, HITM, 0), (1, HITM, 8)] * 9), "false")

    def test_one_cpu_is_no_finding(self):
        self.assertEqual(self.judge([(0, WRITE, 0), (1, WRITE, 8)] * 30, cpu=1), "false")
        self.assertEqual(harness.cli_json("findings", self.recording)["findings"], [])


class Languages(harness.TestCase):
    def names(self, program, accesses):
        """The same from the recording and from its pack."""
        recording = Recording(program)
        for symbol, offset in accesses:
            recording.access(0, WRITE, recording.at(symbol) + offset)
        path, pack = recording.write(self.folder / "perf.data"), self.folder / "p.perfscope"
        harness.cli("pack", "-o", pack, path)
        self.assertEqual(rows(pack), rows(path))
        return {place["name"] for row in rows(path) for place in row["places"]}

    def test_fortran_counts_from_one_and_by_column(self):
        (self.folder / "a.f90").write_text(FORTRAN)
        harness.run([harness.require_tool("gfortran"), "-g", "-fPIE", "-pie", "a.f90", "-o", "app"], cwd=self.folder)
        self.assertEqual(self.names(self.folder / "app", [("__mesh_MOD_grid", 8), ("__mesh_MOD_grid", 32),
                                                          ("__mesh_MOD_cell", 0), ("__mesh_MOD_cell", 24)]),
                         {"mesh::grid(2,1)", "mesh::grid(1,3)", "mesh::cell.sides(-1)", "mesh::cell.area"})


class Identity(harness.TestCase):
    def lines(self, recording, first, second, physical=(0, 0)):
        for _ in range(5):
            recording.access(0, WRITE, first, physical=physical[0])
            recording.access(0, WRITE, second, pid=PID + 100, physical=physical[1])
        return [(row["processes"], row["sharing"]) for row in rows(recording.write(self.folder / "perf.data"))]

    def test_private_memory(self):
        recording = Recording()
        for pid in (PID, PID + 100):
            recording.map_data("/data/table", HEAP, pid=pid, inode=7)
        self.assertEqual(self.lines(recording, HEAP, HEAP + 8), [(1, "none")] * 2)

    def test_shared_memory_at_different_addresses(self):
        for name, inode, expected in (("/data/table", 7, [(2, "false")]), ("/dev/zero (deleted)", 7, [(2, "false")]),
                                      ("/dev/zero (deleted)", 8, [(1, "none")] * 2)):
            recording = Recording()
            recording.map_data(name, HEAP, shared=True, inode=7)
            recording.map_data(name, 2 * HEAP, pid=PID + 100, shared=True, inode=inode, offset=0x1000)
            self.assertEqual(self.lines(recording, HEAP + 0x1000, 2 * HEAP + 8), expected)

    def test_physical_addresses(self):
        self.assertEqual(self.lines(Recording(physical=True), HEAP, 2 * HEAP + 8, (0x5000, 0x5008)), [(2, "false")])
        self.assertEqual(self.lines(Recording(physical=True), HEAP, HEAP, (0x5000, 0x6000)), [(1, "none")] * 2)

    def test_the_kernel_is_one_for_all(self):
        self.assertEqual(self.lines(Recording(), 0xffff888000001000, 0xffff888000001000), [(2, "true")])

    def test_a_mapping_is_that_of_the_moment(self):
        recording = Recording()
        for name, count in (("/data/old", 3), ("//anon", 2), ("[stack]", 1)):
            recording.map_data(name, HEAP)
            for _ in range(count):
                recording.access(0, READ, HEAP)
        self.assertEqual([(row["name"], row["mapping"]["kind"], row["samples"])
                          for row in rows(recording.write(self.folder / "perf.data"), "mapping")],
                         [("old", "file", 3), ("[anonymous]", "anonymous", 2), ("[stack]", "stack", 1)])

    def test_an_address_that_came_with_cycles_is_not_data(self):
        recording = sample_writer.Recording()
        recording.sample(recording.event("cycles", fields=ADDR | DATA_SRC), addr=HEAP, data_src=0x5080021)
        done = harness.cli("memory", "--by=line", recording.write(self.folder / "perf.data"), status=1)
        self.assertIn("no data addresses", done.stderr)

    def test_kernel_variables(self):
        text, recording = 0xffffffff81000000, Recording()
        recording.map("[kernel.kallsyms]_text", text + 0x200000, 0x1000, text + 0x200000, mode=sample_writer.KERNEL)
        (self.folder / "kallsyms").write_text(f"{text:x} T _text\n{text + 0x1000:x} D _sdata\n"
                                              f"{text + 0x2000:x} D jiffies\n{text + 0x2008:x} D _edata\n")
        for offset in (0x2000, 0x2000, 0x1800):
            recording.access(0, READ, text + 0x200000 + offset)
        found = rows(recording.write(self.folder / "perf.data"), "variable", "--kallsyms", self.folder / "kallsyms")
        self.assertEqual([(row["name"], row["samples"]) for row in found], [("jiffies", 2), ("[kernel]", 1)])

    def test_kernel_fields_with_an_image(self):
        image = harness.compile_program(self.folder, data_samples.PROGRAM + "void _text(void) {}", name="vmlinux")
        symbols, shift, recording = data_samples.list_symbols(image), 0xffffffff81000000, Recording()
        text = shift + symbols["_text"]
        recording.map("[kernel.kallsyms]_text", text, 0x1000, text, mode=sample_writer.KERNEL)
        recording.access(0, READ, shift + symbols["totals"] + 8)
        row, = rows(recording.write(self.folder / "perf.data"), "field", "--vmlinux", image)
        self.assertEqual((row["name"], row["mapping"]["kind"]), ("totals.misses", "kernel"))


TYPES = """\
#include <atomic>
struct Empty {};
struct Base { Base() {} long id; char tag; };
struct Cart : Empty, Base { char flag; std::atomic<int> items; static long made; };
long Cart::made;
namespace shop { Cart cart; }
struct Odd {
  union { struct { int low, high; }; char pad[16]; };
  union { int number; float real; } either;
  unsigned ready : 1, busy : 7, count : 8;
  short grid[2][3];
} odd = { 1 };
extern const long table[4] = { 1, 2 };
long *next() { static long calls; return &calls; }
int main() { return *next(); }
"""
FIELDS = [("_ZN4shop4cartE", 0, "shop::cart.id"), ("_ZN4shop4cartE", 9, "shop::cart.flag"),
          ("_ZN4shop4cartE", 12, "shop::cart.items"), ("_ZN4Cart4madeE", 0, "Cart::made"),
          ("odd", 4, "odd.high"), ("odd", 12, "odd.pad[12]"), ("odd", 16, "odd.either.{number|real}"),
          ("odd", 20, "odd.{ready|busy}"), ("odd", 21, "odd.count"), ("odd", 32, "odd.grid[1][2]"),
          ("table", 8, "table[1]"), ("_ZZ4nextvE5calls", 0, "next()::calls")]


class Names(harness.TestCase):
    def names(self, program, fields):
        recording = Recording(program)
        for symbol, offset, _ in fields:
            recording.access(0, READ, BASE + recording.symbols[symbol] + offset)
        self.recording = recording.write(self.folder / "perf.data")
        types = {place["name"]: place["type"] for row in rows(self.recording) for place in row["places"]}
        self.assertEqual(set(types), {name for _, _, name in fields})
        return types

    def test_cpp(self):
        for compiler, flags in (("g++", ["-gdwarf-4"]), ("clang++", ["-gsplit-dwarf", "-fstandalone-debug"])):
            with self.subTest(compiler):
                program = harness.compile_program(self.folder, TYPES, "-fPIE", "-pie", *flags, compiler=compiler)
                types = self.names(program, FIELDS)
                self.assertEqual([types[name] for name in ("shop::cart.items", "shop::cart.flag", "odd.high")],
                                 ["struct atomic<int>", "char", "int"])

    def test_without_debug_information(self):
        program = harness.compile_program(self.folder, data_samples.PROGRAM, "-fPIE", "-pie", "-g0")
        self.names(program, [("totals", 0, "totals"), ("totals", 8, "totals+0x8")])

    def test_a_line_shows_that_it_has_more_places_than_it_names(self):
        program = harness.compile_program(self.folder, data_samples.PROGRAM, "-fPIE", "-pie")
        self.names(program, [("totals", 16 + i, f"totals.name[{i}]") for i in range(5)])
        self.assertIn("totals.name[2], … ", harness.cli_text("memory", "--by=line", self.recording))


if __name__ == "__main__":
    harness.main()
