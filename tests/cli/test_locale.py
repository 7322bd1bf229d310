"""perfscope-cli in German: text for people is translated, and output for programs does not change."""
import gzip
import json
import re
from xml.etree import ElementTree

import harness
import locales
import memory_samples
import sample_writer

EXAMPLE = harness.SOURCE_ROOT / "data/example/example.data"
PACK = EXAMPLE.with_suffix(".perfscope")


def german(*args, **options):
    return harness.cli(*args, env=locales.environment("de_DE"), **options)


def both(*args):
    """The bytes of the output in the C locale and in German."""
    return harness.cli(*args, text=False, env={"LC_ALL": "C"}).stdout, german(*args, text=False).stdout


class ForPeople(harness.TestCase):
    def test_a_report_has_german_words_and_numbers(self):
        report = harness.cli_json("report", EXAMPLE)
        first = report["rows"][0]
        share = f"{100 * first['self_period'] / report['total_period']:.1f}".replace(".", ",")
        text = german("report", EXAMPLE).stdout
        self.assertRegex(text, r"Eigen .*Gesamt .*Funktion")
        self.assertRegex(text, rf"{share}\s%.* {first['symbol']} \(inline\)")
        self.assertNotRegex(text, r"\d\.\d\s%")

    def test_digits_are_grouped_and_plurals_agree(self):
        for count, words in (1, "1 Sample"), (1234, "1.234 Samples"):
            recording = memory_samples.write(self.folder, [("main", memory_samples.LOAD, 5, count)])
            self.assertRegex(german("report", recording).stdout, rf"\b{re.escape(words)}\b")

    def test_columns_line_up_despite_umlauts(self):
        text = german("diff", "--all", EXAMPLE, PACK).stdout
        titles = next(line for line in text.splitlines() if "Änderung" in line)
        row = next(line for line in text.splitlines() if "collide" in line)
        self.assertEqual(row.index("collide"), titles.index("Funktion"))

    def test_errors_and_health(self):
        self.assertIn("»absent.data« existiert nicht", german("info", "absent.data", cwd=self.folder, status=1).stderr)
        few = memory_samples.write(self.folder, memory_samples.STORES)
        self.assertIn("Zu wenige Samples", german("info", few).stdout)

    def test_every_line_of_help_is_translated(self):
        def descriptions(text):
            return set(re.findall(r"^  \S.*?  +([A-Z].*)$", text, re.M))

        commands = re.findall(r"^  ([a-z]+)  ", harness.cli_text("--help"), re.M)
        self.assertIn("report", commands)
        for args in [["--help"]] + [[command, "--help-all"] for command in commands]:
            with self.subTest(args):
                english, translated = harness.cli_text(*args), german(*args).stdout
                glib = {"Show help options", "Show all help options"}
                self.assertEqual(descriptions(english) & descriptions(translated) - glib, set())
                self.assertNotRegex(translated, r"\bFILE\b")
                self.assertEqual(*(set(re.findall(r"--[a-z][-a-z]+", text)) for text in (english, translated)))


class ForPrograms(harness.TestCase):
    def assert_same(self, *args, sentences=()):
        """The output is the same byte for byte, but for the values of the JSON members `sentences`."""
        def without_sentences(output):
            for name in sentences:
                output = re.sub(rb'"%s": ?("(?:[^"\\]|\\.)*"|\[(?:\s*"(?:[^"\\]|\\.)*",?)*\s*\])' % name.encode(),
                                b"", output)
            return output

        with self.subTest(args):
            plain, translated = map(without_sentences, both(*args))
            self.assertRegex(plain, rb"\d")
            for pair in zip(plain.splitlines(), translated.splitlines()):
                self.assertEqual(*pair)
            self.assertEqual(len(plain), len(translated))

    def assert_samples_same(self, recording):
        self.assert_same("script", recording)
        self.assert_same("script", "--json", recording)
        self.assert_same("dump", recording)
        self.assert_same("export", "--format", "csv", "--table", "samples", recording)

    def test_json(self):
        self.assert_same("report", "--json", "--sort", "symbol,dso,srcline", EXAMPLE)
        self.assert_same("tree", "--json", "--group-by", "thread", EXAMPLE)
        self.assert_same("info", "--json", EXAMPLE)
        self.assert_same("annotate", "--json", "collide", EXAMPLE, sentences=["skid"])
        self.assert_same("diff", "--json", "--all", EXAMPLE, PACK)
        self.assert_same("events", "--json", "--events-file", harness.SOURCE_ROOT / "tests/catalog/demo.json")

    def test_fractions_in_options_have_a_point(self):
        start = float(re.search(r" (\d+\.\d+):", harness.cli_text("script", EXAMPLE)).group(1))
        self.assert_same("tree", "--json", "--percent-limit", "2.5", "--time", f"{start + 0.25},{start + 0.5}", EXAMPLE)
        self.assert_same("diff", "--json", "--percent-limit", "2.5", EXAMPLE, PACK)

    def test_samples(self):
        self.assert_samples_same(EXAMPLE)

    def test_memory_accesses(self):
        recording = memory_samples.write(self.folder, memory_samples.LOADS)
        self.assert_same("memory", "--json", recording)
        self.assert_same("info", "--json", recording, sentences=["title", "detail", "remedy", "warnings", "problems"])
        self.assert_same("script", "-F", "+data_src,+weight", recording)
        self.assert_samples_same(recording)

    def test_branches(self):
        code = sample_writer.Branching(self.folder)
        recording = code.recording()
        event = recording.event("cycles", branches=sample_writer.BRANCH_ANY)
        for _ in range(1500):
            recording.sample(event, code.leaf, branches=code.history())
        path = recording.write(self.folder / "perf.data")
        self.assert_same("branches", "--json", path)
        self.assert_same("branches", "--json", "--blocks", path)
        self.assert_same("export", "--format", "csv", "--table", "branches", path)
        self.assert_same("script", "-F", "+brstacksym", path)
        self.assert_samples_same(path)

    def test_payloads_with_fractions(self):
        types = harness.compile_program(self.folder, "struct reading { double value; float load; } reading;", "-c")
        recording = sample_writer.Recording()
        event = recording.event("bpf-output", sample_writer.SOFTWARE, sample_writer.BPF_OUTPUT, sample_writer.RAW)
        recording.sample(event, raw=recording.pack("df8x", 1234.5, 0.25))
        args = "--payload-type", f"{types}:reading", recording.write(self.folder / "perf.data")
        for form in [], ["--json"]:
            self.assert_same("script", *form, *args)
            self.assertIn("1234.5", german("script", *form, *args).stdout)

    def test_exports(self):
        self.assert_same("export", "--format", "folded", EXAMPLE)
        plain, translated = both("export", "--format", "speedscope", EXAMPLE)
        self.assertEqual(translated.replace(b"Alle Threads, nicht zeitlich geordnet", b""),
                         plain.replace(b"All threads, not in time order", b""))
        for table in "functions", "tree":
            self.assert_same("export", "--format", "csv", "--table", table, EXAMPLE)
        self.assertEqual(*map(gzip.decompress, both("export", "--format", "pprof", EXAMPLE)))

    def test_svg_geometry(self):
        def shapes(content):
            return [(node.tag, [node.get(name) for name in ("x", "y", "width", "height", "viewBox", "transform")])
                    for node in ElementTree.fromstring(content).iter()]

        plain, translated = both("export", "--format", "svg", EXAMPLE)
        self.assertIn("Zoom zurücksetzen", translated.decode())
        plain, translated = shapes(plain), shapes(translated)
        legend = max(i for i, (tag, _) in enumerate(plain) if tag.endswith("}g"))
        self.assertEqual(plain[:legend], translated[:legend])
        for _, values in translated[legend:]:  # Its entries are as wide as their words.
            self.assertRegex(" ".join(filter(None, values)), r"^[\d. ]*$")

    def test_a_pack_made_in_german_has_the_same_numbers(self):
        german("pack", "-o", self.folder / "pack", EXAMPLE)
        self.assertEqual(harness.cli_json("tree", self.folder / "pack"), json.loads(both("tree", "--json", PACK)[0]))


if __name__ == "__main__":
    harness.main()
