"""The command `export`: CSV, folded stacks and pictures as other programs read them, and the safety of its files."""
import os
import pty
import resource
import struct
from collections import Counter

import harness
from exporting import (EXAMPLE, PID, SVG, export, read_csv, read_folded, read_svg, write_hostile, write_known,
                       write_recording)

FORMATS = ["svg", "png", "pprof", "speedscope", "folded", "csv"]
COSTS = ["self_samples", "self_period", "total_samples", "total_period"]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def png_size(content):
    return struct.unpack(">II", content[16:24])


def pixels(content):
    """A function from x and y to "#rrggbb"."""
    data = harness.run([harness.require_tool("convert"), "png:-", "-depth", 8, "rgb:-"], input=content,
                       text=False).stdout
    return lambda x, y: "#" + data[(at := 3 * (int(y) * png_size(content)[0] + int(x))):at + 3].hex()


class Tables(harness.TestCase):
    def table(self, *options):
        return read_csv(export("csv", *options, write_known(self.folder)))

    def test_functions(self):
        rows = self.table()
        self.assertEqual(columns(rows[:5], "symbol", *COSTS, "self_percent", "total_percent"), [
            ("lex", "2", "4000000", "2", "4000000", "40", "40"), ("walk", "1", "3000000", "1", "3000000", "30", "30"),
            ("parse", "1", "2000000", "3", "6000000", "20", "60"), ("draw", "1", "1000000", "1", "1000000", "10", "10"),
            ("main", "0", "0", "4", "9000000", "0", "90")])
        self.assertEqual(columns(self.table("--sort", "tid"), "tid", "comm", "self_period"),
                         [(str(PID), "app", "9000000"), (str(PID + 1), "painter", "1000000")])

    def test_functions_are_those_of_the_report(self):
        for options in ([], ["--sort", "srcline,comm"], ["--filter", "trace_ray", "--no-inline"]):
            expected = harness.cli_json("report", *options, EXAMPLE)["rows"]
            keys = [key for key in ("symbol", "srcline", "comm", *COSTS) if key in expected[0]]
            self.assertEqual(columns(read_csv(export("csv", *options, EXAMPLE)), *keys),
                             [tuple(map(str, row)) for row in columns(expected, *keys)])

    def test_tree(self):
        self.assertEqual(columns(self.table("--table", "tree"), "id", "parent", "depth", "symbol", "total_percent"), [
            ("1", "0", "1", "main", "90"), ("2", "1", "2", "parse", "60"), ("3", "2", "3", "lex", "40"),
            ("4", "1", "2", "walk", "30"), ("5", "4", "3", "walk", "30"), ("6", "0", "1", "work", "10"),
            ("7", "6", "2", "draw", "10")])
        rows = self.table("--table", "tree", "--bottom-up", "--group-by", "comm", "--filter", "draw")
        self.assertEqual([row["symbol"] for row in rows], ["painter", "draw", "work"])

    def test_samples(self):
        self.assertEqual(columns(self.table("--table", "samples", "--exclude", "lex"), "time_ns", "comm", "cpu",
                                 "period", "symbol"),
                         [("3000000", "app", "", "2000000", "parse"), ("4000000", "app", "", "3000000", "walk"),
                          ("5000000", "painter", "", "1000000", "draw")])

    def test_samples_have_their_payloads(self):
        pack = harness.SOURCE_ROOT / "tests/pack/version-1.perfscope"
        rows = read_csv(export("csv", "--table", "samples", "--event", "all", pack))
        expected = harness.cli_json_lines("script", pack)
        self.assertEqual([row["payload"] for row in rows], [sample.get("trace", "") for sample in expected])
        self.assertTrue(any("nap" in row["payload"] for row in rows))

    def test_branches(self):
        keys = "from_symbol", "to_symbol", "count", "mispredicted", "cycles", "mean_cycles"
        for options in ([], ["--group-by", "function"]):
            self.assertCountEqual(columns(self.table("--table", "branches", *options), *keys),
                                  [("parse", "lex", "5", "5", "50", "10"), ("main", "parse", "5", "0", "20", "4")])
        self.assertEqual(columns(self.table("--table", "blocks"), "from_symbol", "to_symbol", "count"),
                         [("parse", "parse", "5")])
        self.assertIn("perf record -b", harness.cli("export", "--format=csv", "--table=branches", EXAMPLE).stderr)

    def test_names_are_never_formulas(self):
        recording, names = write_hostile(self.folder)
        guarded = {"a;=1+1": "a;'=1+1", **{name: "'" + name for name in names if name[0] in "=+-@\uff1d"}}
        for table in "functions", "tree", "samples":
            content = export("csv", "--table", table, recording)
            rows = read_csv(content)
            self.assertCountEqual([row["symbol"] for row in rows if row["symbol"] != "main"],
                                  [guarded.get(name, name) for name in names])
            self.assertNotRegex(content.decode(), r'(?m)(^|[,;])"?[=+@-]')
            self.assertEqual(content.count(b"\n"), len(rows) + 1)
        self.assertEqual(rows[0]["comm"], "'=<a>;\"\\x0a&")


class Folded(harness.TestCase):
    def test_weights(self):
        recording = write_known(self.folder)
        stack = "app", "main", "parse", "lex"
        self.assertEqual(read_folded(export("folded", recording))[stack], 4_000_000)
        self.assertEqual(read_folded(export("folded", "--weight=samples", recording))[stack], 2)
        self.assertEqual(read_folded(export("folded", "--weight", "period", recording))[stack], 4_000_000)

    def test_samples_are_counted_while_all_have_one_period(self):
        recording = write_recording(self.folder, [(["main"], 1000)] * 3)
        self.assertEqual(export("folded", recording), b"app;main 3\n")

    def test_a_filter_does_not_change_what_is_counted(self):
        self.assertEqual(export("folded", "--filter=draw", write_known(self.folder)), b"painter;work;draw 1000000\n")

    def test_names_add_no_frames(self):
        recording, names = write_hostile(self.folder)
        self.assertEqual(read_folded(export("folded", recording)),
                         Counter(("=<a>:\"\\x0a&", "main", name.replace(";", ":")) for name in names))


class Pictures(harness.TestCase):
    def frames(self, *options):
        return read_svg(export("svg", "--width", 1024, *options, write_known(self.folder)))[1]

    def test_widths_are_costs(self):
        frames = self.frames()
        self.assertEqual(columns(frames, "name", "depth", "x", "width"), [
            ("All", 0, 12, 999), ("main", 1, 12, 899), ("work", 1, 912, 99), ("parse", 2, 12, 599),
            ("walk", 2, 612, 299), ("draw", 2, 912, 99), ("lex", 3, 12, 399), ("walk", 3, 612, 299)])
        self.assertEqual(frames[3]["cost"], "60.0 % (6.00 ms)")
        self.assertEqual([frame["label"] for frame in frames], [frame["name"] for frame in frames])
        self.assertLess(frames[1]["y"], frames[0]["y"])

    def test_options(self):
        self.assertEqual(columns(self.frames("--weight", "samples")[1:2], "width", "cost"),
                         [(799, "80.0 % (4 samples)")])
        frames = self.frames("--bottom-up", "--order", "name")
        self.assertEqual([frame["name"] for frame in frames if frame["depth"] == 1], ["draw", "lex", "parse", "walk"])
        self.assertGreater(frames[1]["y"], frames[0]["y"])
        self.assertEqual([frame["name"] for frame in self.frames("--group-by", "comm")[1:3]], ["app", "painter"])

    def test_filters_are_applied_and_stated(self):
        root, frames = read_svg(export("svg", "--filter", "lex", write_known(self.folder)))
        self.assertEqual(columns(frames, "name", "cost"),
                         [(name, "40.0 % (4.00 ms)") for name in ("All", "main", "parse", "lex")])
        self.assertIn("keep 4.00 ms of 10.0 ms", root.find(f"{SVG}text[@id='subtitle']").text)

    def test_names_stay_text(self):
        recording, names = write_hostile(self.folder)
        root, frames = read_svg(export("svg", "--title", b"<b>&\xff\xef\xbf\xbf", recording))
        self.assertCountEqual([frame["name"] for frame in frames[2:]], names)
        self.assertEqual(root.find(f"{SVG}title").text, r"<b>&\xff\xef\xbf\xbf")
        self.assertEqual(len(root.findall(f".//{SVG}script")), 1)
        self.assertEqual([key for node in root.iter() for key in node.attrib if key.startswith("on")], [])
        self.assertEqual(png_size(export("png", "--title", b"<b>&\xff", recording))[0], 1200)

    def test_png_and_rendered_svg_show_the_same_boxes(self):
        recording = write_known(self.folder)
        for options, background in ([], "#ffffff"), (["--dark", "--bottom-up"], "#1f1f1f"):
            svg = export("svg", *options, recording)
            rendered = harness.run([harness.require_tool("rsvg-convert")], input=svg, text=False).stdout
            for content in export("png", *options, recording), rendered:
                color = pixels(content)
                self.assertEqual(png_size(content), png_size(rendered))
                self.assertEqual(color(1, 1), background)
                for frame in read_svg(svg)[1]:
                    self.assertEqual(color(frame["x"] + frame["width"] - 4, frame["y"] + 8), frame["fill"])
                    self.assertGreater(len({color(frame["x"] + x, frame["y"] + 9) for x in range(4, 20)}), 2, "a label")

    def test_a_very_deep_stack(self):
        recording = write_recording(self.folder, [(["ping", "pong"] * 1500, 1000)])
        self.assertEqual(len(read_svg(export("svg", recording))[1]), 3001)
        self.assertEqual(png_size(export("png", "--width", 400, recording)), (400, 18092))

    def test_numbers_ignore_the_locale(self):
        harness.run([harness.require_tool("localedef"), "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"])
        env = {"LOCPATH": self.folder, "LC_ALL": "de_DE.UTF-8"}
        frames = read_svg(export("svg", EXAMPLE, env=env))[1]
        self.assertIn("100,0", frames[0]["cost"])
        self.assertEqual(columns(frames, "x", "width"), columns(read_svg(export("svg", EXAMPLE))[1], "x", "width"))
        self.assertEqual(export("csv", EXAMPLE, env=env), export("csv", EXAMPLE))

    def test_other_commands_load_no_graphics(self):
        loaded = harness.run([harness.require_tool("ldd"), harness.CLI]).stdout
        self.assertIn("libgio", loaded)
        self.assertNotRegex(loaded, "libgtk|libcairo|libpango")


class Usage(harness.TestCase):
    def test_wrong_usage_names_the_option(self):
        for option, *words in [
            ["--format"], ["--format", "--format=gif"], ["--format", "-o", "unknown.txt"],
            ["--weight", "--format=folded", "--weight=time"], ["--weight", "--format=csv", "--weight=period"],
            ["--table", "--format=csv", "--table=x"], ["--table", "--format=svg", "--table=tree"],
            ["--width", "--format=png", "--width=9"], ["--width", "--format=png", "--width=99999"],
            ["--bottom-up", "--format=pprof", "--bottom-up"], ["--group-by", "--format=svg", "--group-by=function"],
            ["--sort", "--format=csv", "--table=tree", "--sort=dso"], ["--order", "--format=svg", "--order=x"],
        ]:
            done = harness.cli("export", *words, EXAMPLE, status=2, cwd=self.folder)
            self.assertIn(option, done.stderr)
            self.assertEqual((done.stdout, os.listdir(self.folder)), ("", []))

    def test_the_name_tells_the_format(self):
        recording = write_known(self.folder)
        for name, suffix in zip(FORMATS, ["SVG", "png", "pb.gz", "speedscope.json", "folded", "csv"]):
            harness.cli("export", "-o", self.folder / f"out.{suffix}", recording)
            self.assertEqual((self.folder / f"out.{suffix}").read_bytes(), export(name, recording))

    def test_a_terminal_gets_no_binary(self):
        ours, theirs = pty.openpty()
        with open(ours), open(theirs, "w") as terminal:
            self.assertIn("-o", harness.cli("export", "--format", "png", EXAMPLE, stdout=terminal, status=2).stderr)

    def test_nothing_kept(self):
        recording = write_known(self.folder)
        for name in FORMATS:
            self.assertIn(b"keep no samples",
                          harness.cli("export", "--format", name, "--filter", "absent", recording, text=False).stderr)
        self.assertEqual(columns(read_svg(export("svg", "--filter", "absent", recording))[1], "value"), [(0,)])


class Files(harness.TestCase):
    def test_the_input_is_never_overwritten(self):
        recording = write_known(self.folder)
        content = recording.read_bytes()
        (self.folder / "soft").symlink_to(recording)
        (self.folder / "here").symlink_to(self.folder)
        os.link(recording, self.folder / "hard")

        for name in FORMATS:
            for output, source in [*((output, "known.data") for output in
                                     ("known.data", "soft", "hard", "here/known.data")), ("known.data", "soft")]:
                done = harness.cli("export", "--format", name, "-o", output, source, status=1, cwd=self.folder)
                self.assertIn("never written to", done.stderr)
        with recording.open() as stream:
            harness.cli("export", "--format", "csv", "-o", recording, "-", stdin=stream, status=1)
        self.assertEqual([(self.folder / name).read_bytes() for name in ("known.data", "soft", "hard")], [content] * 3)

    def test_a_full_disk_leaves_the_old_file(self):
        def little_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

        old = self.folder / "old"
        old.write_text("precious")
        for name in FORMATS:
            with self.subTest(name):
                done = harness.cli("export", "--format", name, "-o", old, EXAMPLE, status=1, preexec_fn=little_room)
                self.assertIn("could not be written", done.stderr)
                self.assertEqual((list(self.folder.iterdir()), old.read_text()), ([old], "precious"))
                with open("/dev/full", "w") as full:
                    done = harness.cli("export", "--format", name, EXAMPLE, status=1, stdout=full)
                self.assertIn("No space left", done.stderr)

    def test_bad_input_leaves_the_old_file(self):
        (self.folder / "old.svg").write_text("precious")
        harness.cli("export", "-o", "old.svg", "absent.data", status=1, cwd=self.folder)
        self.assertEqual((self.folder / "old.svg").read_text(), "precious")


if __name__ == "__main__":
    harness.main()
