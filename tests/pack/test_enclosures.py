"""What a pack holds beside its profile: a comparison, the sender's query, and the code of the hot functions."""
import re
import shlex
import shutil
import struct

import comparing
import harness
from test_pack import frames, inflated

PROGRAM = """volatile long sink;
static const char *password = "hunter2";
static inline __attribute__((always_inline)) void inner(long i) { sink += i; }
__attribute__((noinline)) void spin(void)
{
\t/* <b>the loop</b> */
\tfor (long i = 0; i < 60000000; i++)
\t\tinner(i);
}
__attribute__((noinline)) void unsampled(void) { sink = *password; }
int main(int argc, char **argv) { if (argc > 1) unsampled(); spin(); return 0; }
"""


def without_paths(text):
    return re.sub(r"  /.*", "", text)


def replace_tables(pack, old, new):
    """Changes bytes in the first tables of a pack, whose checksum stays right."""
    zstd, content = harness.require_tool("zstd"), pack.read_bytes()
    first = next(frames(content))
    tables = harness.run([zstd, "-dc"], input=first, text=False).stdout
    assert old in tables
    tables = tables.replace(old, new)
    frame = harness.run([zstd, "-c", f"--stream-size={len(tables)}"], input=tables, text=False).stdout
    pack.write_bytes(content[:12] + struct.pack("<I", len(frame)) + frame + content[16 + len(first):])


class Comparison(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = harness.scratch()
        cls.old = comparing.runs(folder, "old", comparing.BEFORE)
        cls.new = comparing.runs(folder, "new", comparing.AFTER)
        cls.sides, cls.pack = [*cls.old, "vs", *cls.new], folder / "both.perfscope"
        harness.cli("pack", "-o", cls.pack, "--exclude", "draw", "--focus", "main", *cls.sides)

    def test_diff_opens_every_run(self):
        for options in ([], ["--reverse"], ["--tree", "--filter", "parse"]):
            with self.subTest(options):
                self.assertEqual(without_paths(harness.cli_text("diff", *options, self.pack)),
                                 without_paths(harness.cli_text("diff", *options, *self.sides)))

    def test_the_query_is_told_and_never_applied(self):
        done = harness.cli("report", self.pack)
        self.assertEqual(done.stdout, harness.cli_text("report", self.new[-1]))
        self.assertIn("“diff”", done.stderr)

        told = shlex.split(done.stderr.split("give the options ")[1].splitlines()[0])
        self.assertEqual(told, ["--exclude=draw", "--focus=main"])
        self.assertNotIn("give the options", harness.cli("diff", *told, self.pack).stderr)

    def test_packing_it_again_changes_nothing(self):
        self.assertTrue(harness.cli("pack", "-o", "-", self.pack, text=False).stdout == self.pack.read_bytes())

    def test_cut_among_its_records_it_keeps_all_costs(self):
        content, cut = self.pack.read_bytes(), self.folder / "cut"
        tables_end = 12 + sum(4 + len(frame) for frame in list(frames(content))[:6])
        cut.write_bytes(content[:tables_end + 10])
        done = harness.cli("diff", cut)
        self.assertEqual(without_paths(done.stdout), without_paths(harness.cli_text("diff", self.pack)))
        self.assertIn("cut short", done.stderr)

        cut.write_bytes(content[:tables_end - 1])
        self.assertIn("cut short", harness.cli("diff", cut, status=1).stderr)

    def test_is_as_private_as_any_run_and_names_no_folder(self):
        private, pack = shutil.copy(self.old[0], self.folder), self.folder / "out"
        (self.folder / "old0.data").chmod(0o600)
        harness.cli("pack", "-o", pack, private, "vs", self.new[0])
        self.assertEqual(pack.stat().st_mode & 0o777, 0o600)
        self.assertNotIn(bytes(self.folder), inflated(pack))

    def test_what_cannot_be_opened_is_not_packed(self):
        pack = self.folder / "out"
        self.assertIn("each side", harness.cli("pack", "-o", pack, self.old[0], "vs", status=2).stderr)
        done = harness.cli("pack", "-o", pack, "-e", "absent", self.old[0], status=None)
        self.assertIn("absent", done.stderr)
        self.assertIn("64 KiB", harness.cli("pack", "-o", pack, "--filter", "x" * 70000, self.old[0], status=1).stderr)
        self.assertFalse(pack.exists())


class Code(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.require_tool("objdump")
        folder = harness.scratch()
        program = harness.compile_program(folder, PROGRAM)
        recording = harness.record(folder, [program])
        cls.source, cls.plain, cls.pack = folder / "program.c", folder / "plain", folder / "code"
        cls.before = harness.cli_json("annotate", "spin", recording)
        harness.cli("pack", "-o", cls.plain, recording)
        cls.listed = harness.cli("pack", "--with-code", "-o", cls.pack, recording).stderr
        program.unlink()
        cls.source.unlink()

    def test_annotate_needs_no_binary_or_source(self):
        self.assertEqual(harness.cli_json("annotate", "spin", self.pack)["instructions"], self.before["instructions"])
        text = harness.cli_text("annotate", "spin", self.pack)
        for line in ("/* <b>the loop</b> */", "for (long i = 0;", "void inner(long i)", "only the hot functions"):
            self.assertIn(line, text)

    def test_only_hot_lines_go_in_and_only_on_request(self):
        self.assertIn(b"the loop", inflated(self.pack))
        self.assertNotIn(b"password", inflated(self.pack))
        self.assertNotIn(b"the loop", inflated(self.plain))
        self.assertTrue(harness.cli("pack", "-o", "-", self.pack, text=False).stdout == self.plain.read_bytes())
        self.assertIn(f" lines of {self.source}", self.listed)
        self.assertIn(f"{len(self.before['instructions'])} instructions of spin", self.listed)

    def test_a_file_at_hand_serves_only_if_it_agrees(self):
        for text, agrees in ((PROGRAM, True), (PROGRAM.replace("60000000", "7"), False)):
            (self.folder / "program.c").write_text(text)
            shown = harness.cli_text("annotate", "spin", f"--source-map={self.source.parent}={self.folder}", self.pack)
            self.assertIn("60000000", shown)
            self.assertEqual("hunter2" in shown, agrees)

    def test_text_stays_text(self):
        pack = self.folder / "altered"
        shutil.copy(self.pack, pack)
        replace_tables(pack, b"the loop", b"\x1b[2J\n\xff\r\a")
        self.assertIn(r"\x1b[2J\x0a\xff\x0d\x07", harness.cli_text("annotate", "spin", pack))


if __name__ == "__main__":
    harness.main()
