"""The flags that people type from their habit of perf."""
import re

import harness
import sample_writer
from exporting import write_known


def words(text):
    return [line.split() for line in text.splitlines() if line.strip()]


class Report(harness.TestCase):
    def setUp(self):
        self.recording = write_known(self.folder)

    def report(self, *options):
        return harness.cli_text("report", *options, "-i", self.recording)

    def chains(self, *options):
        """The lines under the first row, without their percent signs."""
        return [[word for word in line if word != "%"] for line in words(self.report("-q", "--limit=1", *options))[1:]]

    def test_values_may_be_attached_and_letters_joined(self):
        wanted = self.report("--sort", "comm", "--comm", "painter")
        self.assertEqual(harness.cli_text("report", "-nfscomm", "-cpainter", f"-i{self.recording}"), wanted)
        self.assertIn("100.0 %", self.report("-Slex", "--percentage", "relative"))

    def test_a_value_that_starts_with_a_dash_stays_whole(self):
        for value in ("-scomm", "-h"):
            self.assertEqual(harness.cli_json("report", "--exclude", value, self.recording)["matched_samples"], 5)

    def test_quiet_leaves_only_rows(self):
        done = harness.cli("report", "-q", self.recording)
        self.assertEqual(([line[-1] for line in words(done.stdout)][:4], done.stderr),
                         (["lex", "walk", "parse", "draw"], ""))

    def test_percent_limit_goes_by_the_order(self):
        self.assertEqual([line[-1] for line in words(self.report("-q", "--percent-limit", "25"))], ["lex", "walk"])
        self.assertEqual([line[-1] for line in words(self.report("-q", "--percent-limit=50", "--children"))],
                         ["main", "parse"])

    def test_columns_of_numbers_among_the_keys(self):
        self.assertEqual(self.report("--sort=overhead,sym"), self.report())
        self.assertIn("4,000,000", words(self.report("-q", "--sort=period,sym"))[0])

    def test_call_graphs(self):
        callers = [["40.0", "lex"], ["40.0", "parse"], ["40.0", "main"]]
        self.assertEqual(self.chains("-g"), callers)
        self.assertEqual(self.chains("-G"), callers[::-1])
        self.assertEqual(self.chains("--call-graph", "caller"), callers[::-1])
        self.assertEqual(self.chains("-g", "none"), [])
        self.assertEqual(self.chains("-gfolded,count"), [["2", "lex;parse;main"]])
        self.assertEqual(self.chains("--children", "-g", "graph,35"),
                         [["90.0", "main"], ["60.0", "parse"], ["40.0", "lex"]])
        self.assertEqual(self.chains("--children", "-g", "fractal,0,1"),
                         [["100.0", "main"], ["66.7", "parse"], ["66.7", "lex"]])
        self.assertEqual(self.chains("-scomm", "-g", "folded,caller,period"),
                         [["4000000", "main;parse;lex"], ["3000000", "main;walk;walk"], ["2000000", "main;parse"]])
        self.assertIn("“sideways”", harness.cli("report", "-g", "sideways", self.recording, status=2).stderr)

    def test_header(self):
        header = self.report("--header-only")
        self.assertIn("# event : name = cpu-clock", header)
        self.assertEqual(self.report("--header"), header + self.report())

    def test_group_shows_the_other_events_and_their_rows(self):
        recording = sample_writer.Recording()
        clock, faults = [recording.event(name, sample_writer.SOFTWARE, config)
                         for name, config in (("cpu-clock", 0), ("page-faults", 2))]
        for event, name, period in ((clock, "spin", 9), (faults, "spin", 1), (faults, "touch", 3)):
            recording.sample(event, recording.function(name), period=period)
        self.recording = recording.write(self.folder / "two.data")

        rows = harness.cli_json("report", "--group", self.recording)["rows"]
        self.assertEqual([(row["symbol"], row["self_period"], row["group"][0]["self_period"]) for row in rows],
                         [("spin", 9, 1), ("touch", 0, 3)])
        self.assertRegex(self.report("--group"), r"(?s)page-faults.*25\.0 %[^\n]*spin\n.*75\.0 %[^\n]*touch")

    def test_every_command_with_a_query_takes_the_catalog_options(self):
        for command in ("report", "tree", "script", "annotate", "branches", "memory", "diff", "export"):
            self.assertIn("--events-file", harness.cli_text(command, "--help"), command)


class Script(harness.TestCase):
    def test_relative_times(self):
        def times(option):
            return re.findall(r"\d\.\d+", harness.cli_text("script", "-Ftime", option, write_known(self.folder)))[:3]
        self.assertEqual(times("--reltime"), ["0.000000", "0.001000", "0.002000"])
        self.assertEqual(times("--deltatime"), ["0.000000", "0.001000", "0.001000"])

    def test_max_stack(self):
        first = harness.cli_json_lines("script", "--max-stack=2", write_known(self.folder))[0]
        self.assertEqual([frame["symbol"] for frame in first["frames"]], ["lex", "parse"])

    def test_other_records_come_only_from_a_file(self):
        with open(write_known(self.folder), "rb") as source:
            self.assertIn("pipe", harness.cli("script", "--show-mmap-events", "-", stdin=source, status=2).stderr)


class Recorded(harness.TestCase):
    def test_against_perf(self):
        program = harness.compile_program(self.folder, "int main(void) { for (volatile int i = 0; i < 3e7;) i++; }")
        path = harness.record(self.folder, [program], "-e", "cpu-clock:u", "--all-cgroups")

        for options in (["-Fcomm,tid,misc,time", "--show-mmap-events"], ["-Ftid,time", "--reltime"]):
            self.assertEqual(words(harness.cli_text("script", *options, path)),
                             words(sample_writer.perf("script", *options, "-i", path)))
        for key in ("cgroup", "srcfile"):
            self.assertEqual(harness.cli_json("report", "--sort", key, path)["rows"][0][key],
                             words(sample_writer.perf("report", "-q", "--sort", key, "-i", path))[0][-1])


if __name__ == "__main__":
    harness.main()
