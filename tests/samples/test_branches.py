"""Taken branches and LBR call stacks, in recordings written with the addresses of a compiled program."""
import re

import harness
from sample_writer import (BASE, BRANCH_ANY, BRANCH_ANY_CALL, BRANCH_USER, CALL_STACK, CALLCHAIN, CONTEXT_USER,
                           HW_INDEX, PID, Branching, Recording, branch, perf)


def setUpModule():
    global code
    code = Branching(harness.scratch())


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


class Case(harness.TestCase):
    def write(self, kinds, entries, n=10, chain=None):
        recording = code.recording()
        event = recording.event("cycles", fields=0 if chain is None else CALLCHAIN, branches=BRANCH_USER | kinds)
        for _ in range(n):
            recording.sample(event, code.loop_start, chain=chain or (), branches=entries)
        return recording.write(self.folder / "perf.data")

    def listed(self, dump, heading):
        """The entries under each `heading` of a dump."""
        return [line.split()[2:] for lines in re.findall(rf"^\.\.\. {heading}: nr:.*\n((?:\.{{5}} .*\n)*)", dump, re.M)
                for line in lines.splitlines()]


class History(Case):
    def rows(self, path, *options):
        return harness.cli_json("branches", *options, path)["rows"]

    def test_perf_reads_the_same_entries(self):
        for kinds in (BRANCH_ANY, BRANCH_ANY | HW_INDEX):
            path = self.write(kinds, code.history())
            expected = self.listed(perf("report", "-D", "-i", path), "branch stack")
            self.assertEqual([(int(entry[0], 16), int(entry[2], 16)) for entry in expected],
                             [entry[:2] for entry in code.history()] * 10)
            self.assertEqual(self.listed(harness.cli_text("dump", path), "branch stack"), expected)

    def test_script_prints_entries_as_perf_does(self):
        path = self.write(BRANCH_ANY, code.history(), n=2)
        for fields in ("brstack", "brstacksym", "comm,tid,ip,sym,dso,brstack"):
            self.assertEqual(harness.cli_text("script", "-F", fields, path), perf("script", "-F", fields, "-i", path))

    def test_by_address(self):
        rows = self.rows(self.write(BRANCH_ANY, code.history()), "--no-inline")
        self.assertEqual(
            pick(rows, "from", "to", "from_symbol", "to_symbol", "count", "mispredicted", "cycles", "type"),
            [(hex(code.loop_end), hex(code.loop_start), "leaf", "leaf", 20, 10, 400, "COND"),
             (hex(code.leaf_return), hex(code.after_leaf), "leaf", "outer", 10, 0, 20, "RET"),
             (hex(code.call_leaf), hex(code.leaf), "outer", "leaf", 10, 0, 50, "CALL")])
        self.assertEqual(pick(rows[:1], "mispredicted_rate", "mean_cycles", "from_line"), [(0.5, 20, 4)])

    def test_an_end_is_named_by_its_inlined_function(self):
        call, = [row for row in self.rows(self.write(BRANCH_ANY, code.history())) if row["type"] == "CALL"]
        self.assertEqual((call["from_symbol"], call["from_line"]), ("wrapper", 6))

    def test_by_function(self):
        path = self.write(BRANCH_ANY, code.history() + [branch(code.leaf_return, code.leaf, "M", 1, 2)])
        rows = self.rows(path, "--no-inline", "--group-by", "function")
        self.assertEqual(pick(rows, "from_symbol", "to_symbol", "count", "mispredicted", "type")[0],
                         ("leaf", "leaf", 30, 20, "mixed"))
        self.assertEqual(len(rows), 3)

    def test_code_without_names_is_placed_by_an_offset_from_what_is_shown(self):
        program = self.folder / "app"
        harness.run([harness.require_tool("strip"), "-o", program, code.program])
        recording = Recording()
        recording.map_program(program)
        recording.sample(recording.event("cycles", branches=BRANCH_ANY), code.loop_start, branches=code.history()[1:2])
        path = recording.write(self.folder / "perf.data")
        self.assertIn(f" app+{code.leaf - BASE:#x} +{code.loop_end - code.leaf:#x} ",
                      harness.cli_text("branches", path))
        program.unlink()
        self.assertIn(f" app +{code.loop_end - BASE:#x} ", harness.cli_text("branches", path))

    def test_sorting_and_limit(self):
        path = self.write(BRANCH_ANY, code.history())
        self.assertEqual(pick(self.rows(path, "--sort", "mean-cycles", "--limit", 2), "mean_cycles"), [(20,), (5,)])
        self.assertIn("--sort cannot be “colour”", harness.cli("branches", "--sort", "colour", path, status=2).stderr)

    def test_a_block_has_the_cycles_of_the_branch_that_ends_it(self):
        rows = self.rows(self.write(BRANCH_ANY, code.history()), "--blocks", "--sort", "cycles")
        self.assertEqual(pick(rows, "from", "to", "count", "cycles", "size"), [
            (hex(start), hex(end), 10, cycles, end - start) for start, end, cycles in
            [(code.loop_start, code.loop_end, 300), (code.leaf, code.loop_end, 100),
             (code.loop_start, code.leaf_return, 20)]])

    def test_a_gap_in_the_history_is_no_block(self):
        entries = [branch(code.call_leaf, code.leaf), branch(code.loop_end, code.loop_start)]
        self.assertEqual(self.rows(self.write(BRANCH_ANY, entries), "--blocks"), [])

    def test_no_blocks_when_only_calls_were_recorded(self):
        done = harness.cli("branches", "--blocks", self.write(BRANCH_ANY_CALL, code.history()))
        self.assertEqual(done.stdout, "")
        self.assertIn("Only some kinds of branch", done.stderr)

    def test_what_the_hardware_left_out_is_absent(self):
        path = self.write(BRANCH_ANY, [branch(code.loop_end, code.loop_start), branch(0, 0)])
        self.assertEqual(pick(self.rows(path), "count", "mispredicted", "mispredicted_rate", "cycles", "mean_cycles"),
                         [(10, None, None, None, None)])
        self.assertIn("neither predictions nor cycle counts", harness.cli_text("branches", path))

    def test_means_leave_out_the_entries_without_a_value(self):
        path = self.write(BRANCH_ANY, [branch(code.loop_end, code.loop_start, "M", 8),
                                       branch(code.loop_end, code.loop_start)])
        self.assertEqual(pick(self.rows(path), "count", "mispredicted_rate", "mean_cycles"), [(20, 1, 8)])

    def test_filters_choose_samples(self):
        recording = code.recording()
        event = recording.event("cycles", branches=BRANCH_USER | BRANCH_ANY)
        recording.name_thread(PID + 1, "worker")
        recording.sample(event, code.loop_start, branches=code.history()[1:2])
        recording.sample(event, code.after_leaf, tid=PID + 1, branches=code.history()[:1])
        path = recording.write(self.folder / "perf.data")
        for options, kind in ((("--comm", "worker"), "RET"), (("--filter", "leaf"), "COND"),
                              (("--exclude", "leaf"), "RET")):
            self.assertEqual(pick(self.rows(path, *options), "type"), [(kind,)])


class CallStacks(Case):
    def write_calls(self, kinds=0, chain=None):
        return self.write(CALL_STACK | kinds, code.open_calls(),
                          chain=[CONTEXT_USER, code.loop_start, 0xDEAD] if chain is None else chain)

    def folded(self, path, *options):
        return harness.cli_text("export", "--format", "folded", *options, path)

    def test_perf_reads_the_same_entries(self):
        path = self.write_calls()
        calls = [[f"{address:016x}"] for address in (code.leaf, code.call_leaf, code.call_outer)]
        self.assertEqual(self.listed(perf("report", "-D", "-i", path), "LBR call chain")[1:4], calls)
        self.assertEqual(self.listed(harness.cli_text("dump", path), "branch callstack"), calls * 10)

    def test_the_stack_is_perfs(self):
        path = self.write_calls()
        names = perf("script", "-F", "ip,sym", "--no-inline", "-i", path).split("\n\n")[0].split()[1::2]
        self.assertEqual(names[-3:], ["leaf", "outer", "main"])
        self.assertEqual(self.folded(path, "--no-inline"), "app;main;outer;leaf 10\n")

    def test_inlined_frames_are_expanded(self):
        for options in ({}, {"kinds": HW_INDEX}, {"chain": []}):
            self.assertEqual(self.folded(self.write_calls(**options)), "app;main;outer;wrapper;leaf;step 10\n")

    def test_open_calls_are_not_taken_branches(self):
        done = harness.cli("branches", self.write_calls())
        self.assertEqual(done.stdout, "")
        self.assertIn("uses the branch hardware for call stacks", done.stderr)


if __name__ == "__main__":
    harness.main()
