"""The processes command, on a written parallel build."""
import harness
import thread_writer
from thread_writer import PID, Run


def ms(nanoseconds):
    return round(nanoseconds / 1e6)


class Processes(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.build = thread_writer.build().write(harness.scratch() / "perf.data")

    def rows(self, *options, path=None):
        return harness.cli_json("processes", *options, path or self.build)["rows"]

    def test_tree(self):
        self.assertEqual([(row["depth"], row["name"], row["parent_pid"], ms(row["duration_ns"]), ms(row["cpu_ns"]),
                           ms(row["total_cpu_ns"])) for row in self.rows()],
                         [(0, "make", None, 320, 17, 456),
                          (1, "gcc", PID, 53, 3, 53), (2, "cc1", PID + 10, 50, 50, 50),
                          (1, "gcc", PID, 303, 3, 303), (2, "cc1", PID + 20, 300, 300, 300),
                          (1, "gcc", PID, 83, 3, 83), (2, "cc1", PID + 30, 80, 80, 80)])

    def test_the_long_pole(self):
        for key in ("path", "cpu"):
            row, = self.rows("--sort", key, "--limit=1")
            self.assertEqual((row["pid"], ms(row["start_ns"]), ms(row["critical_path_ns"])), (PID + 21, 12, 300))

    def test_by_name(self):
        self.assertEqual([row["pid"] - PID for row in self.rows("--name=CC1", "--sort=duration")], [21, 31, 11])
        self.assertEqual([row["name"] for row in self.rows("--name=gcc")], ["make", "gcc", "gcc", "gcc"])
        self.assertEqual(self.rows("--name=ld"), [])

    def test_obeys_the_query(self):
        self.assertEqual([(row["pid"] - PID, ms(row["cpu_ns"])) for row in self.rows("--time=100.2,100.25")],
                         [(0, 0), (20, 0), (21, 50)])
        self.assertEqual([row["pid"] - PID for row in self.rows(f"--pid={PID + 31}")], [0, 30, 31])

    def test_starts_count_from_when_sampling_began(self):
        run = Run(switches=False)
        shell = run.main("sh")
        shell.now = 1
        early = shell.start(PID + 1, "early", process=True)
        shell.now = early.now = 300
        early.run("main", 10).exit()
        shell.run("main", 20).start(PID + 2, "late", process=True).run("main", 5).exit()
        rows = {row["name"]: row for row in self.rows(path=run.write(self.folder / "perf.data"))}
        self.assertEqual((rows["early"]["start_ns"], ms(rows["early"]["duration_ns"]), ms(rows["late"]["start_ns"])),
                         (None, 10, 20))

    def test_a_pid_that_is_used_again(self):
        run = Run(switches=False)
        shell = run.main("sh").run("main", 1)
        for name, length in (("first", 10), ("second", 30)):
            shell.start(PID + 1, name, process=True).run("main", length).exit()
            shell.block("main;waitpid", length).run("main", 1)
        path = run.write(self.folder / "perf.data")
        self.assertEqual([(row["name"], ms(row["cpu_ns"]), row["complete"]) for row in self.rows(path=path)],
                         [("sh", 3, False), ("first", 10, True), ("second", 30, True)])
        self.assertIn("≥ ", harness.cli_text("processes", path))
        self.assertIn("no critical path", harness.cli("processes", "--sort=path", path, status=2).stderr)

    def test_a_deep_tree_is_not_indented_without_end(self):
        run = Run(switches=False)
        process = run.main("sh")
        for i in range(1, 500):
            process = process.run("main", 1).start(PID + i, "sh", process=True)
        lines = harness.cli_text("processes", run.write(self.folder / "perf.data")).splitlines()
        self.assertRegex(lines[-1], r"^ {64}\[499\] sh ")

    def test_survives_packing(self):
        harness.cli("pack", "-o", self.folder / "pack", self.build)
        self.assertEqual(self.rows(path=self.folder / "pack"), self.rows())


if __name__ == "__main__":
    harness.main()
