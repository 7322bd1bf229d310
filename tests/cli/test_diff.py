"""The diff command, on written recordings and on real ones whose counts do not depend on the machine's load."""
import re

import comparing
import harness
import sample_writer
from comparing import AFTER, BEFORE, runs

CPU_CLOCK, PAGE_FAULTS = 0, 2
TOUCHING = """
#include <sys/mman.h>
#include <unistd.h>
#define TOUCHES(name) __attribute__((noinline, no_icf)) void name(long pages) { \\
  long size = sysconf(_SC_PAGESIZE); \\
  volatile char *memory = mmap(0, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \\
  madvise((void *) memory, pages * size, MADV_NOHUGEPAGE); \\
  while (pages--) memory[pages * size] = 1; }
TOUCHES(steady)
TOUCHES(planted)
int main(void) { steady(1500); planted(PAGES); return 0; }
"""


def changed(diff, cost="self"):
    return {row["symbol"]: row[cost]["verdict"] for row in diff["rows"] if row[cost]["verdict"] != "noise"}


def notes(diff):
    return [note["kind"] for note in diff["notes"]]


class Written(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = harness.scratch()
        cls.old, cls.new = runs(folder, "old", BEFORE), runs(folder, "new", AFTER)
        cls.before, cls.after = cls.old[0], cls.new[0]
        cls.sides = [*cls.old, "vs", *cls.new]

    def diff(self, *options):
        return harness.cli_json("diff", *self.sides, *options)

    def test_json_has_every_function_with_changes_first(self):
        diff = self.diff()
        self.assertEqual([row["symbol"] for row in diff["rows"]],
                         ["lex", "cache", "index", "draw", "parse", "log", "main"])
        self.assertEqual(changed(diff), {"lex": "more", "cache": "less", "index": "more"})
        lex, _, index = (row["self"] for row in diff["rows"][:3])
        self.assertEqual([lex[key] for key in ("before", "after", "change", "change_percent", "after_samples")],
                         [2e9, 2.4e9, 4e8, 20, 7200])
        self.assertTrue(0 < lex["sampling_margin"] < lex["margin"] < lex["change"])
        self.assertIsNone(index["change_percent"])
        self.assertEqual((diff["overall"]["change"], diff["overall"]["verdict"]), (344e6, "noise"))
        self.assertEqual((diff["unit"], diff["basis"], diff["notes"]), ("nanoseconds", "cost", []))

    def test_text_leaves_out_noise_unless_asked(self):
        text = harness.cli_text("diff", *self.sides)
        self.assertIn("3 functions changed\n", text)
        self.assertRegex(text, r"2\.00 s +2\.40 s +\+400 ms +±\d+ ms +\+20\.0 % +▲ More +lex")
        self.assertRegex(text, r"gone +▼ Less +cache")
        self.assertNotIn("draw", text)
        self.assertRegex(harness.cli_text("diff", *self.sides, "--all"), r"−0\.7 % +Noise +draw")
        self.assertIn("No function changed", harness.cli_text("diff", self.before, self.before))

    def test_trees(self):
        main, = self.diff("--tree")["children"]
        self.assertEqual([(node["symbol"], node["total"]["change"] / 1e6, len(node["children"]))
                          for node in main["children"]],
                         [("parse", 410, 1), ("draw", -20, 0), ("cache", -350, 0), ("index", 300, 0), ("log", 4, 0)])
        leaves = self.diff("--bottom-up", "--percent-limit", "10")["children"]
        self.assertEqual([node["symbol"] for node in leaves], ["draw", "lex", "parse"])
        self.assertEqual(leaves[1]["children"][0]["symbol"], "parse")
        self.assertEqual(re.findall(r"(?:Noise|More|Less) +([├│└─ ]*\w+)  \(", harness.cli_text(
            "diff", *self.sides, "--tree")), ["main", "├─ parse", "│  lex", "├─ cache", "└─ index"])

    def test_filters_transforms_and_reverse(self):
        self.assertEqual(changed(self.diff("--filter", "parse")), {"lex": "more"})
        self.assertEqual(changed(self.diff("--exclude", "cache|index", "--regex", "--collapse", "parse")),
                         {"parse": "more"})
        self.assertEqual(changed(self.diff("--filter", "lex", "--reverse")), {"lex": "less"})

    def test_a_longer_run_differs_in_cost_but_not_in_share(self):
        longer = runs(self.folder, "longer", {stack: 2 * n for stack, n in BEFORE.items()})
        diff = harness.cli_json("diff", *self.old, "vs", *longer)
        self.assertEqual((len(changed(diff)), notes(diff)), (4, ["uniform"]))
        diff = harness.cli_json("diff", *self.old, "vs", *longer, "--share", "--fail-above", "0")
        self.assertEqual(changed(diff), {})
        self.assertIn(100, [row["total"]["after"] for row in diff["rows"]])

    def test_another_sampling_rate_is_no_change(self):
        coarse = comparing.write(self.folder, "coarse", {stack: n // 5 for stack, n in BEFORE.items()}, 5 * 10**6)
        self.assertEqual(changed(harness.cli_json("diff", self.before, coarse, "--noise", "0")), {})

    def test_several_recordings_measure_each_function(self):
        def side(name, steady, erratic):
            return [comparing.write(self.folder, f"{name}{i}", {"steady": steady + i, "erratic": n})
                    for i, n in enumerate(erratic)]

        old = side("old", 3000, (1000, 2000, 1500, 1200, 1800))
        new = side("new", 3300, (2100, 1400, 1900, 1100, 1500))
        self.assertEqual(changed(harness.cli_json("diff", old[0], new[0])), {"erratic": "unconfirmed"})
        self.assertEqual(changed(harness.cli_json("diff", *old[:3], "vs", *new[:3])), {"steady": "unconfirmed"})
        self.assertEqual(changed(harness.cli_json("diff", *old, "vs", *new)), {"steady": "more"})
        self.assertRegex(harness.cli("diff", *old, "vs", *new, "--fail-above=15", status=4).stderr,
                         r"overall cost may be above(.|\n)*Cannot judge.* About \d+ runs a side")
        harness.cli("diff", *old, "vs", *new, "--fail-above=60")
        self.assertIn("same recording", harness.cli("diff", *old, old[0], "vs", *new, status=1).stderr)
        self.assertIn("on both sides", harness.cli("diff", *old, "vs", *old, "--fail-above=60").stderr)

    def test_fail_above(self):
        def gate(percent, *options, status):
            return harness.cli("diff", *self.sides, "--fail-above", percent, *options, status=status).stderr

        self.assertIn("The self cost of lex is above the limit", gate(19, "--exclude", "index", status=3))
        gate("21%", "--exclude", "index", status=0)
        self.assertIn("index", gate(1000, status=3))
        gate(1000, "--percent-limit", "5", status=0)
        self.assertIn("Cannot judge", gate(0, "--filter", "log", status=4))
        self.assertIn("lex may be above the limit", gate(20, "--exclude", "index", status=4))
        gate(0, "--filter", "cache", status=0)
        self.assertIn("overall", gate(10, "--filter", "lex", "--json", status=3))
        self.assertIn("nothing to check", gate(5, "--filter", "mistyped", status=2))

    def test_one_run_a_side_confirms_only_a_change_of_more_than_a_whole_run(self):
        diff = harness.cli_json("diff", self.before, self.after, "--noise=0")
        self.assertEqual(changed(diff), dict.fromkeys(("lex", "cache", "index"), "unconfirmed"))
        self.assertGreaterEqual(diff["rows"][0]["self"]["runs_needed"], 5)
        self.assertRegex(harness.cli_text("diff", self.before, self.after),
                         r"3 unconfirmed changes(.|\n)*△ Unconfirmed +lex(.|\n)*About \d+ runs a side")
        for options in ([], ["--share"], ["--share", "--percent-limit=200"]):
            self.assertIn("Cannot judge: too few", harness.cli("diff", self.before, self.old[1], "--fail-above=50",
                                                               *options, status=4).stderr)
        tripled = comparing.write(self.folder, "tripled", {stack: 3 * n for stack, n in BEFORE.items()})
        self.assertIn("Regressed", harness.cli("diff", self.before, tripled, "--fail-above=5", status=3).stderr)

    def test_a_cut_recording_confirms_nothing_and_never_passes(self):
        cut = [self.folder / path.name for path in self.new]
        for i, (path, whole) in enumerate(zip(cut, self.new)):
            path.write_bytes(whole.read_bytes()[:-999 * (i + 1)])
        diff = harness.cli_json("diff", *self.old, "vs", *cut, "--fail-above=1000", "--percent-limit=10", status=4)
        self.assertEqual((notes(diff)[0], diff["gate"]), ("incomplete", {"result": "undecided"}))
        self.assertEqual(set(changed(diff).values()), {"unconfirmed"})

    def test_the_default_files_are_perfs(self):
        for name, recording in (("perf.data.old", self.before), ("perf.data", self.after)):
            harness.cli("pack", "-o", self.folder / name, recording)
        self.assertEqual(harness.cli_json("diff", cwd=self.folder)["rows"],
                         harness.cli_json("diff", self.before, self.after)["rows"])

    def test_wrong_usage(self):
        a, b = self.before, self.after
        for words in ([a], [a, b, b], [a, "vs"], ["vs", b], [a, "vs", b, "vs", a], ["-", "-"], [a, b, "--noise=nan"],
                      [a, b, "--fail-above=-1"], [a, b, "--fail-above=5x"], [a, b, "--event=cycles"]):
            with self.subTest(words):
                self.assertEqual(harness.cli("diff", *words, status=2).stdout, "")
        self.assertIn("absent.data", harness.cli("diff", a, self.folder / "absent.data", status=1).stderr)
        self.assertIn("by name", harness.cli("diff", a, b, "--tid=1", status=1).stderr)


class Matching(harness.TestCase):
    def build(self, side, source, counts, name="app", events=(CPU_CLOCK,), strip=False):
        """A recording with so many samples at the start of each symbol, for each event."""
        folder = self.folder / side
        folder.mkdir()
        program = harness.compile_program(folder, f"volatile int v;\n{source}\nint main() {{}}", "-O0", "-fPIE", "-pie",
                                          name=name, compiler="g++")
        addresses = {symbol: int(address, 16) for address, symbol in re.findall(
            r"^(\w+) T (.*)", harness.run([harness.require_tool("nm"), "-C", program]).stdout, re.M)}
        if strip:
            harness.run([harness.require_tool("strip"), program])
        recording = sample_writer.Recording()
        recording.map_program(program)
        for config in events:
            event = recording.event("page-faults" if config else "cpu-clock", sample_writer.SOFTWARE, config)
            for symbol, n in counts.items():
                for _ in range(n * (1 + config)):
                    recording.sample(event, sample_writer.BASE + addresses[symbol])
        return recording.write(folder / "perf.data")

    def costs(self, *arguments):
        return {row["signature"]: (row["self"]["before"], row["self"]["after"])
                for row in harness.cli_json("diff", *arguments)["rows"]}

    def test_a_rebuild_may_move_functions_and_change_their_parameters(self):
        overloads = "void put(int) { v++; } void put(char) { v--; }"
        old = self.build("old", overloads + " void get(int) {}", {"put(int)": 10, "put(char)": 20, "get(int)": 30})
        new = self.build("new", "void get(long, int) { v = 7; } " + overloads,
                         {"put(int)": 11, "put(char)": 21, "get(long, int)": 31})
        self.assertEqual(self.costs(old, new), {"put(int)": (10, 11), "put(char)": (20, 21),
                                                "get(long, int)": (30, 31)})

    def test_a_renamed_binary(self):
        old = self.build("old", "void work() {}", {"work()": 100}, name="app-old")
        new = self.build("new", "void work() {}", {"work()": 100}, name="app-new")
        diff = harness.cli_json("diff", old, new)
        self.assertEqual(([row["dso"] for row in diff["rows"]], notes(diff)), (["app-new", "app-old"], ["binaries"]))
        self.assertEqual(self.costs(old, new, "--ignore-binaries"), {"work()": (100, 100)})

    def test_offsets_are_compared_only_within_one_build(self):
        old = self.build("old", "void a() {} void b() {}", {"a()": 100, "b()": 50}, strip=True)
        new = self.build("new", "void c() { v++; } void a() {} void b() {}", {"a()": 100, "b()": 50}, strip=True)
        named = self.build("named", "void a() {} void b() {}", {"a()": 100, "b()": 50})
        self.assertEqual(self.costs(old, new), {"[unknown]": (150, 150)})
        self.assertEqual(sorted(self.costs(old, old).values()), [(50, 50), (100, 100)])
        self.assertEqual(notes(harness.cli_json("diff", old, named)), ["names"])

    def test_events_are_matched_by_what_they_count(self):
        both, swapped, clock, faults, empty = (
            self.build(str(i), "void work() {}", {"work()": 10} if i < 4 else {}, events=events) for i, events in
            enumerate([(CPU_CLOCK, PAGE_FAULTS), (PAGE_FAULTS, CPU_CLOCK), (CPU_CLOCK,), (PAGE_FAULTS,), (CPU_CLOCK,)]))
        self.assertEqual(self.costs(both, swapped), {"work()": (30, 30)})
        self.assertEqual(self.costs(both, swapped, "--event", "1"), {"work()": (10, 10)})
        self.assertEqual(self.costs(clock, swapped), {"work()": (10, 10)})
        refusal = harness.cli("diff", clock, faults, status=1)
        self.assertRegex(refusal.stderr, "different events.*cpu-clock.*page-faults")
        self.assertEqual(refusal.stdout, "")
        self.assertIn("Choose one event", harness.cli("diff", both, swapped, "--event=all", status=2).stderr)
        self.assertIn("has no samples", harness.cli("diff", empty, clock, "--fail-above=5", status=1).stderr)


class Recorded(harness.TestCase):
    def test_finds_a_fifth_more_page_faults_and_nothing_in_a_second_run(self):
        def record(side, pages, n):
            (self.folder / side).mkdir()
            program = harness.compile_program(self.folder / side, TOUCHING, f"-DPAGES={pages}")
            return [harness.record(self.folder / side, [program], "-e", "page-faults:u", "-c", "1").rename(
                self.folder / side / f"{i}.data") for i in range(n)]

        same, slower = record("same", 2500, 6), record("slower", 3000, 3)
        self.assertEqual(changed(harness.cli_json("diff", *same[:3], "vs", *same[3:], "--fail-above=2")), {})
        self.assertEqual(changed(harness.cli_json("diff", *same[:3], "vs", *slower, "--fail-above=10", status=3)),
                         {"planted": "more"})


if __name__ == "__main__":
    harness.main()
