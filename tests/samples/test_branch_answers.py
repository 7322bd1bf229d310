"""Loops, counts for each instruction and the finding, from traced runs in which every true number is known."""
import collections
import csv
import functools
import random
import re

import harness
from branch_tracer import IND_CALL, LOOPS, PENALTY, WORKLOADS, Program
from sample_writer import (BASE, BRANCH_ANY, BRANCH_ANY_CALL, CALLCHAIN, CALL_STACK, COND, CONTEXT_USER, Recording,
                           branch)

KERNEL_CODE = 0xFFFFFFFF81000000
BRANCH_COND = 1 << 10


def setUpModule():
    global program, trace
    program = Program(harness.scratch(), LOOPS, WORKLOADS)
    trace = functools.cache(program.trace)


class Case(harness.TestCase):
    def write(self, workload, histories=None, **options):
        run = trace(workload)
        return run.write(self.folder / "perf.data", run.histories() if histories is None else histories, **options)

    def loops(self, path, *options):
        return harness.cli_json("branches", "--loops", *options, path)["rows"]

    def loop(self, path, symbol, depth=1):
        row, = [row for row in self.loops(path) if (row["symbol"], row["depth"]) == (symbol, depth)]
        return row


def bins(loop):
    return [(it["trips"], it["at_least"]) for it in loop["trips"]]


def shapes(rows):
    return sorted((row["head"], row["depth"], row["iterations"], row["cycles_per_iteration"], bins(row))
                  for row in rows)


def steps_per_iteration(run, loop):
    visits = [i for i, step in enumerate(run.steps) if step == int(loop["head"], 16)]
    return visits[1] - visits[0]


class Trips(Case):
    def test_a_run_longer_than_the_history_is_at_least_as_long(self):
        for depth in (16, 32):
            loop = self.loop(self.write("long_runs", trace("long_runs").histories(depth, 3)), "spin")
            self.assertEqual((bins(loop), loop["mean_trips"]), ([(depth + 1, True)], None))

    def test_short_runs_are_not_favoured(self):
        for histories in (trace("two_lengths").histories(), trace("two_lengths").histories_by_time(7)):
            loop = self.loop(self.write("two_lengths", histories), "spin")
            short, long = loop["trips"]
            self.assertEqual(bins(loop), [(4, False), (20, False)])
            self.assertGreater(short["seen"], 2 * long["seen"])
            self.assertAlmostEqual(short["share"], 0.5, delta=0.02)
            self.assertAlmostEqual(loop["mean_trips"], 12, delta=0.3)

    def test_runs_that_are_never_seen_whole_keep_their_share(self):
        path = self.write("short_and_long")
        loop = self.loop(path, "spin")
        self.assertEqual(bins(loop), [(4, False), (33, True)])
        self.assertAlmostEqual(loop["trips"][1]["share"], 0.25, delta=0.02)
        self.assertRegex(harness.cli_text("branches", "--loops", path), r"(?s)4 to ≥ 33 .*≥ 33 +[\d,]+ +25\.\d %")

    def test_an_interrupt_ends_no_run(self):
        histories = trace("nested").histories()
        for history in histories:
            history[16:16] = [history[15]._replace(source=history[15].target, target=KERNEL_CODE),
                              history[15]._replace(source=KERNEL_CODE + 64)]
        loop = self.loop(self.write("nested", histories), "nest", 2)
        self.assertEqual((bins(loop), loop["cycles_per_iteration"]),
                         ([(5, False)], steps_per_iteration(trace("nested"), loop)))


class Shapes(Case):
    def test_nested_loops(self):
        path = self.write("nested")
        outer, inner = self.loop(path, "nest"), self.loop(path, "nest", 2)
        self.assertEqual([(it["line"], bins(it), it["cycles_per_iteration"]) for it in (outer, inner)], [
            (program.line("rows"), [(4, False)], steps_per_iteration(trace("nested"), outer)),
            (program.line("columns"), [(5, False)], steps_per_iteration(trace("nested"), inner))])
        self.assertEqual(self.loops(path)[0], inner)

    def test_an_iteration_includes_calls_and_tail_calls(self):
        loop = self.loop(self.write("calling"), "call_each")
        self.assertEqual((bins(loop), loop["cycles_per_iteration"], loop["cycles_at_least"]),
                         ([(4, False)], steps_per_iteration(trace("calling"), loop), False))

    def test_paths_out_of_line_are_part_of_one_loop(self):
        self.assertIn("<fork_each.cold>", "".join(program.text.values()))
        rows = self.loops(self.write("forking"))
        self.assertEqual([(row["symbol"], bins(row)) for row in rows if row["symbol"] != "forking"],
                         [("fork_each", [(5, False)])])

    def test_a_loop_that_is_never_seen_entered_is_one_loop(self):
        rows = self.loops(self.write("two_lengths", trace("two_lengths").histories()[10:-10]))
        self.assertEqual([row["symbol"] for row in rows], ["spin", "two_lengths"])

    def test_recursion_is_no_loop(self):
        self.assertEqual(self.loops(self.write("recursing")), [])

    def test_types_and_symbols_change_nothing(self):
        for workload in ("nested", "calling", "forking", "recursing", "dispatching"):
            # With no symbols, a newest entry that repeats once is taken for a fault of the processor.
            histories = [it for it in trace(workload).histories(every=3)
                         if it[-1][:2] != it[-2][:2] or it[-3].target == it[-2].target]
            expected = shapes(self.loops(self.write(workload, histories, types=True)))
            for options in ({}, {"program": "/missing/gone"}):
                self.assertEqual(shapes(self.loops(self.write(workload, histories, **options))), expected, workload)

    def test_iterations_too_long_to_see_are_not_averaged_away(self):
        self.assertIsNone(self.loop(self.write("long_runs"), "long_runs")["cycles_per_iteration"])
        self.assertTrue(self.loop(self.write("short_and_long"), "short_and_long")["cycles_at_least"])

    def test_long_iterations_weigh_as_much_as_short_ones(self):
        run = trace("two_lengths")
        loop = self.loop(self.write("two_lengths"), "two_lengths")
        self.assertAlmostEqual(loop["cycles_per_iteration"], sum(it.cycles for it in run.taken) / 60, delta=3)

    def test_total_needs_stacks_and_has_the_calls(self):
        run = trace("calling")
        self.assertIsNone(self.loop(self.write("calling"), "call_each")["total_samples"])
        back = next(it for it in run.taken if it.kind == COND)
        call = next(it for it in run.taken if back.target <= it.source < back.source)
        recording = Recording()
        recording.map_program(program.path)
        event = recording.event("cycles", fields=CALLCHAIN, branches=BRANCH_ANY)
        for chain in ([back.source], [call.target, program.after[call.source]], [call.target]):
            recording.sample(event, chain[0], chain=[CONTEXT_USER, *chain],
                             branches=[branch(it.source, it.target) for it in reversed(run.taken[:32])])
        loop = self.loop(recording.write(self.folder / "stacks.data"), "call_each")
        self.assertEqual((loop["self_samples"], loop["total_samples"]), (1, 2))


class Command(Case):
    def test_only_some_kinds_of_branch_give_no_loops(self):
        for kinds, reason in ((BRANCH_ANY_CALL, "Only some kinds"), (BRANCH_COND, "Only some kinds"),
                              (CALL_STACK, "for call stacks")):
            done = harness.cli("branches", "--loops", self.write("nested", kinds=kinds))
            self.assertEqual(done.stdout, "")
            self.assertIn(reason, done.stderr)

    def test_without_cycles_they_are_unknown(self):
        path = self.write("nested", cycles=False)
        self.assertEqual({row["cycles_per_iteration"] for row in self.loops(path)}, {None})
        self.assertIn("no cycle counts", harness.cli_text("branches", "--loops", path))

    def test_the_query_chooses_the_samples(self):
        first, second = trace("nested").histories(), trace("calling").histories()
        alone = shapes(self.loops(self.write("nested", first)))
        path = self.write("nested", first + second)
        self.assertEqual(shapes(self.loops(path, "--time", f"100,{100 + (len(first) - 0.5) / 1000}")), alone)
        self.assertEqual({row["symbol"] for row in self.loops(path, "--filter", "nest")}, {"nest", "nested"})

    def test_a_pack_and_a_csv_file_have_the_same_loops(self):
        path = self.write("forking")
        rows = self.loops(path)
        harness.cli("pack", "-o", self.folder / "packed", path)
        self.assertEqual(self.loops(self.folder / "packed"), rows)
        exported = csv.DictReader(harness.cli_text("export", "--format=csv", "--table=loops", path).splitlines())
        self.assertEqual([(it["head"], int(it["iterations"])) for it in exported],
                         [(it["head"], it["iterations"]) for it in rows])

    def test_entries_in_any_order_give_shares_that_add_up(self):
        entries = [it for name in ("forking", "recursing", "calling") for it in trace(name).taken]
        chance = random.Random(1)
        histories = [chance.choices(entries, k=chance.randrange(1, 40)) for _ in range(600)]
        for options in ({}, {"types": True}, {"program": "/missing/gone"}):
            rows = [row for row in self.loops(self.write("forking", histories, **options)) if row["trips"]]
            self.assertTrue(rows)
            for row in rows:
                self.assertAlmostEqual(sum(it["share"] for it in row["trips"]), 1)

    def test_sorting_and_refusals(self):
        path = self.write("nested")
        self.assertEqual([row["symbol"] for row in self.loops(path, "--sort=mean-cycles", "--limit=1")], ["nested"])
        for options in (["--blocks"], ["--sort=rate"]):
            self.assertIn(options[0].split("=")[0], harness.cli("branches", "--loops", *options, path, status=2).stderr)

    def test_blocks_are_ranked_by_cycles_and_none_is_empty(self):
        for cycles, key in ((True, "cycles"), (False, "count")):
            rows = harness.cli_json("branches", "--blocks", self.write("calling", cycles=cycles))["rows"]
            self.assertEqual([row[key] for row in rows], sorted((row[key] for row in rows), reverse=True))
            self.assertNotIn(0, [row["size"] for row in rows])


class Finding(Case):
    def findings(self, workload, histories=None, **options):
        path = self.write(workload, histories or trace(workload).histories_by_time(23), **options)
        return [it for it in harness.cli_json("findings", path)["findings"] if it["kind"] == "misprediction"]

    def test_a_coin_toss_is_found_with_its_cost(self):
        taken = trace("guessing").taken
        found, = self.findings("guessing")
        self.assertEqual(found["symbol"], "guessing")
        self.assertIn(f"app.c:{program.line('coin')}", found["title"])
        self.assertAlmostEqual(found["share"], sum(PENALTY * it.mispredicted for it in taken)
                               / sum(it.cycles for it in taken), delta=0.03)

    def test_without_cycles_the_cost_is_a_bound(self):
        found, = self.findings("guessing", cycles=False)
        self.assertIn("less may be at stake", found["detail"])

    def test_well_predicted_code_gives_none(self):
        for workload in ("long_runs", "two_lengths", "nested", "calling", "dispatching"):
            for cycles in (True, False):
                self.assertEqual(self.findings(workload, cycles=cycles), [], workload)

    def test_mispredictions_that_cost_little_give_none(self):
        slow = [[it._replace(cycles=it.cycles + 200) for it in history] for history in trace("guessing").histories()]
        self.assertEqual(self.findings("guessing", slow), [])

    def test_a_few_samples_give_none(self):
        self.assertEqual(self.findings("guessing", trace("guessing").histories()[-5:]), [])


class Instructions(Case):
    def annotate(self, path, symbol):
        return {BASE + int(it["address"], 16): it for it in harness.cli_json("annotate", symbol, path)["instructions"]}

    def tile(self, workload):
        """Histories that hold each block of the run once, and the steps that those cover."""
        run = trace(workload)
        histories = run.histories(every=31)
        return histories, run.steps[run.step_of[0] + 1:run.step_of[31 * len(histories)] + 2]

    def test_runs_and_passes_are_those_of_the_trace(self):
        for workload, symbol in (("guessing", "guessing"), ("forking", "fork_each"), ("recursing", "descend")):
            histories, steps = self.tile(workload)
            runs = collections.Counter(steps[:-1])
            passes = collections.Counter(a for a, b in zip(steps, steps[1:]) if program.after[a] == b)
            found = self.annotate(self.write(workload, histories), symbol)
            self.assertEqual({at: it.get("runs", 0) for at, it in found.items()}, {at: runs[at] for at in found})
            jumps = [at for at in found if re.match("j(?!mp)", program.text[at]) and runs[at]]
            self.assertTrue(jumps)
            self.assertEqual([found[at]["not_taken"] for at in jumps], [passes[at] for at in jumps])
            for at in jumps:
                self.assertAlmostEqual(found[at]["taken_share"], 1 - passes[at] / runs[at])

    def test_the_loops_are_those_that_the_histories_give(self):
        for workload, symbol in (("nested", "nest"), ("forking", "fork_each"), ("calling", "call_each"),
                                 ("guessing", "guessing"), ("recursing", "descend")):
            path = self.write(workload, trace(workload).histories(every=7))
            code = harness.cli_json("annotate", symbol, path)
            runs = {it["address"]: it.get("runs") for it in code["instructions"]}
            self.assertCountEqual(
                [(BASE + int(it["head"], 16), it["depth"], runs[it["head"]]) for it in code["loops"]],
                [(int(it["head"], 16), it["depth"], it["iterations"])
                 for it in self.loops(path) if it["symbol"] == symbol], workload)

    def test_counts_are_those_of_llvm_profgen(self):
        profgen = harness.require_tool("llvm-profgen-19")
        path = self.write("forking", trace("forking").histories(every=7))
        script = self.folder / "script"
        script.write_text(harness.run([harness.require_tool("perf"), "script", "--show-mmap-events", "-F", "ip,brstack",
                                       "-i", path]).stdout)
        harness.run([profgen, "--binary", program.path, "--perfscript", script, "--skip-symbolization",
                     "--use-offset=0", "--output", self.folder / "counts"])
        text = (self.folder / "counts").read_text()
        runs, taken = collections.Counter(), collections.Counter()
        for first, last, count in re.findall(r"(\w+)-(\w+):(\d+)", text):
            runs.update({at: int(count) for at in program.text if int(first, 16) <= at - BASE <= int(last, 16)})
        for source, count in re.findall(r"(\w+)->\w+:(\d+)", text):
            taken[BASE + int(source, 16)] += int(count)

        found = self.annotate(path, "fork_each")
        self.assertGreater(sum(runs[at] for at in found), 1000)
        self.assertEqual({at: (it.get("runs", 0), it.get("taken", 0)) for at, it in found.items()},
                         {at: (runs[at], taken[at]) for at in found})

    def test_targets_need_only_the_calls(self):
        calls = [it for it in trace("dispatching").taken if it.kind == IND_CALL]
        recording = Recording()
        recording.map_program(program.path)
        recording.sample(recording.event("cycles", branches=BRANCH_ANY_CALL), calls[0].source,
                         branches=[branch(it.source, it.target) for it in calls])
        call = self.annotate(recording.write(self.folder / "perf.data"), "dispatching")[calls[0].source]
        self.assertEqual([(it["symbol"], it["count"]) for it in call["targets"]], [("one", 150), ("two", 50)])
        self.assertIsNone(call.get("runs"))

    def test_a_share_is_unknown_when_only_conditionals_were_recorded(self):
        path = self.write("guessing", kinds=BRANCH_COND)
        jumps = [it for it in self.annotate(path, "guessing").values() if it.get("taken")]
        self.assertEqual({(it.get("runs"), it.get("taken_share"), it.get("cycles")) for it in jumps}, {(None,) * 3})


if __name__ == "__main__":
    harness.main()
