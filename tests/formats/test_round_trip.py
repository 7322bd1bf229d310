"""Whatever is exported opens again with the same costs, and several files add up."""
import random
from collections import Counter

import harness
import sample_writer
from harness import cli, cli_json, cli_text

NAMES = ["main", "add", "dead", "a b", "ns::f<int, char>", "g (x.py:12)", "[x]", "worker 2", "naïve", "op+0x1z", "#1",
         "1.5", "Foo.bar(int)"]


def stacks(*args):
    """From each stack, outermost first, to its cost."""
    costs, open_nodes = Counter(), [((), node) for node in cli_json("tree", *args)["children"]]
    while open_nodes:
        above, node = open_nodes.pop()
        costs[above + (node["symbol"],)] += node["self_period"]
        open_nodes += [(above + (node["symbol"],), child) for child in node["children"]]
    return +costs


class Case(harness.TestCase):
    def record(self, seed, name="perf.data", event=("cpu-clock", sample_writer.SOFTWARE, 0)):
        dice = random.Random(seed)
        recording = sample_writer.Recording(pid=1000 + seed)
        event = recording.event(*event, sample_writer.CALLCHAIN)
        recording.name_thread(1000 + seed, "my app")
        costs = Counter()
        for _ in range(60):
            names, period = dice.choices(NAMES, k=dice.randint(1, 6)), dice.randint(1, 10**dice.randint(1, 12))
            recording.sample(event, recording.function(names[0]), chain=recording.chain(names[::-1]), period=period)
            costs[tuple(reversed(names))] += period
        return recording.write(self.folder / name), costs


class RoundTrip(Case):
    def export(self, name, path):
        output = self.folder / f"{path.name}.{name}"
        command = ["script"] if name == "script" else ["export", "--format", name]
        output.write_bytes(cli(*command, path, text=False).stdout)
        return output

    def test_costs_survive_every_format_and_every_second_one(self):
        for seed in range(4):
            path, want = self.record(seed)
            rooted = Counter({("my app", *stack): cost for stack, cost in want.items()})
            for first in ("script", "pprof", "folded"):
                once = self.export(first, path)
                self.assertEqual(stacks(once), rooted if first == "folded" else want, (seed, first))
                for second in ("pprof", "folded"):
                    self.assertEqual(stacks(self.export(second, once)), rooted if "folded" in (first, second) else want,
                                     (seed, first, second))

    def test_folded_stacks_come_out_as_they_went_in(self):
        path = self.folder / "in"
        path.write_text("".join(f"{name};leaf 7\n" for name in sorted(NAMES)))
        self.assertEqual(self.export("folded", self.export("pprof", path)).read_text(), path.read_text())

    def test_counts_of_samples_survive_where_the_format_has_them(self):
        path, _ = self.record(0)
        for name in ("script", "pprof"):
            self.assertEqual(cli_json("report", self.export(name, path))["total_samples"], 60)


class Several(Case):
    def test_costs_add_up_by_name_and_keep_their_file(self):
        (first, a), (second, b) = self.record(1, "a.data"), self.record(2, "b.data")
        text = self.folder / "b.txt"
        text.write_text(cli_text("script", second))
        for other in (second, text):
            self.assertEqual(stacks(first, other), a + b)
            self.assertEqual(len(cli_json("report", first, other)["rows"]), len(NAMES))

        want = {str(first): a.total(), str(second): b.total()}
        rows = cli_json("report", "--sort=file", first, second)["rows"]
        self.assertEqual({row["file"]: row["self_period"] for row in rows}, want)
        self.assertEqual({node["symbol"]: node["total_period"]
                          for node in cli_json("tree", "--group-by=file", first, second)["children"]}, want)
        self.assertEqual(stacks("--file=b.data", first, second), b)

    def test_unlike_events_stay_apart(self):
        first, a = self.record(1, "a.data")
        second, b = self.record(2, "b.data", ("cycles", sample_writer.HARDWARE, 0))
        self.assertEqual([(event["name"], event["period"]) for event in cli_json("info", first, second)["events"]],
                         [("cpu-clock", a.total()), ("cycles", b.total())])

    def test_times_of_different_machines_are_dropped(self):
        paths = [self.folder / name for name in ("a", "a2", "b")]
        for i, path in enumerate(paths):
            path.write_text(f"# hostname : {path.name[0]}\napp     7   {i + 1}.000000: 5 cycles: \n\t 1 main (/app)\n")
        self.assertEqual(cli_json("info", *paths[:2])["last_time_ns"], 2 * 10**9)
        info = cli_json("info", *paths)
        self.assertEqual((info["last_time_ns"], info["hostname"], info["samples"]), (None, None, 3))

    def test_whole_counts_and_fractions_add_up(self):
        (self.folder / "a").write_text("a;b 2\n")
        (self.folder / "b").write_text("a;b 0.5\n")
        self.assertEqual(stacks(self.folder / "a", self.folder / "b"), {("a", "b"): 2_500_000})

    def test_a_file_is_not_counted_twice(self):
        path, _ = self.record(1)
        self.assertIn("given twice", cli("report", path, path, status=2).stderr)


if __name__ == "__main__":
    harness.main()
