"""A pack gives the same answers as its recording, with the binaries gone."""
import random
import resource
import signal
import struct
from pathlib import Path

import harness

HERE = Path(__file__).parent
EXAMPLE = harness.SOURCE_ROOT / "data/example/example.data"
SECRET = b"correct-horse-battery-staple"
PROGRAM = r"""
#include <string.h>
volatile long sink;
static inline __attribute__((always_inline)) void inner(void) { for (long i = 0; i < 40000000; i++) sink += i; }
__attribute__((noinline)) void spin(volatile char *text) { inner(); sink += text[0]; }
int main(void) { char text[64]; strcpy(text, "%s"); spin(text); return 0; }
""" % SECRET.decode()
IN_A_REGISTER = r"""
int main(void) {
  long word = 0x2173657479622038;
  for (long i = 0; i < 200000000; i++) __asm__ volatile("" : "+r"(word));
  return 0;
}
"""
QUESTIONS = [
    ["report", "--json", "--event", "all"], ["report", "--sort", "comm,dso,srcline"], ["report", "--no-inline"],
    ["script"], ["script", "--json"], ["export", "--format", "folded", "--my-code"], ["branches", "--json"],
]


def answers(path, questions=QUESTIONS):
    return [(done.returncode, done.stdout) for done in (harness.cli(*q, path, status=None) for q in questions)]


def frames(content):
    """The zstd frames of a pack."""
    at = 12
    while at < len(content):
        size, = struct.unpack_from("<I", content, at)
        yield content[at + 4:at + 4 + size]
        at += 4 + size


def inflated(pack):
    return harness.run([harness.require_tool("zstd"), "-dc"], input=b"".join(frames(pack.read_bytes())),
                       text=False).stdout


class Pack(harness.TestCase):
    def pack(self, recording, *options):
        path = self.folder / "out.perfscope"
        harness.cli("pack", *options, "-o", path, recording)
        return path

    def assert_same(self, first, second, questions=QUESTIONS):
        for question, ours, theirs in zip(questions, first, second):
            self.assertTrue(ours == theirs, f"{question} differs")

    def test_example(self):
        self.assert_same(answers(self.pack(EXAMPLE)), answers(EXAMPLE))

    def test_needs_no_binaries_and_holds_no_stack(self):
        program = harness.compile_program(self.folder, PROGRAM)
        recording = harness.record(self.folder, [program], "-e", "cpu-clock:u", "--call-graph", "dwarf")
        before, pack = answers(recording), self.pack(recording)
        program.unlink()

        self.assertIn("main;spin;inner", before[5][1])
        self.assert_same(answers(pack), before)
        self.assertIn(SECRET, recording.read_bytes())
        self.assertIn(b"inner", inflated(pack))
        self.assertNotIn(SECRET, inflated(pack))

    def test_registers_and_arguments_go_in_only_when_asked_for(self):
        program = harness.compile_program(self.folder, IN_A_REGISTER)
        recording = harness.record(self.folder, [program, "--token", "hunter2"], "-e", "cpu-clock:u", "-I",
                                   "--call-graph", "dwarf")
        for options in ([], ["--with-registers"], ["--with-arguments"]):
            with self.subTest(options):
                pack = self.pack(recording, *options)
                self.assertEqual(b"8 bytes!" in inflated(pack), "--with-registers" in options)
                self.assertEqual(b"hunter2" in inflated(pack), "--with-arguments" in options)
                self.assertEqual(harness.cli_json("info", pack)["command_line"][-1],
                                 "hunter2" if "--with-arguments" in options else str(program))
                self.assertEqual(harness.cli_text("report", pack), harness.cli_text("report", recording))

    def test_packing_a_pack_drops_its_extras_too(self):
        full = self.pack(EXAMPLE, "--with-registers", "--with-arguments").rename(self.folder / "full")
        self.assertTrue(self.pack(full).read_bytes() == self.pack(EXAMPLE).read_bytes())

    def test_is_as_private_as_the_recording(self):
        recording = self.folder / "perf.data"
        recording.write_bytes(EXAMPLE.read_bytes())
        recording.chmod(0o600)
        self.assertEqual(self.pack(recording).stat().st_mode & 0o777, 0o600)

    def test_packing_a_pack_changes_nothing(self):
        first = self.pack(EXAMPLE)
        again = harness.cli("pack", "-o", "-", first, text=False).stdout
        self.assertTrue(again == first.read_bytes())

    def test_corpus(self):
        questions = [["report", "--json", "--event", "all"], ["script"], ["script", "--json"]]
        for recording in sorted(harness.shared("corpus/recordings").glob("*.data")):
            with self.subTest(recording.name):
                self.assert_same(answers(self.pack(recording, "--with-registers"), questions),
                                 answers(recording, questions), questions)

    def test_version_1_opens_whole(self):
        path = HERE / "version-1.perfscope"
        for event in ("cpu-clock", "wall-clock"):
            self.assertEqual(harness.cli_text("export", "--format", "folded", "--weight", "period", "-e", event, path),
                             (HERE / f"version-1.{event}.folded").read_text())
        samples = harness.cli_json_lines("script", path)
        self.assertEqual({s["fields"]["prev_comm"] for s in samples if "fields" in s}, {"nap"})
        self.assertIn(("count", 5, True),
                      {(f["symbol"], f["line"], f["inlined"]) for s in samples for f in s["frames"]})

    def test_version_1_keeps_branches_payloads_and_memory_levels(self):
        path = HERE / "version-1-branches.perfscope"
        rows = harness.cli_json("branches", path)["rows"]
        self.assertEqual({(r["from_symbol"], r["to_symbol"], r["count"], r["mispredicted"], r["cycles"]) for r in rows},
                         {("main", "count", 12, 12, 150), ("count", "count", 12, 0, 36), ("main", "rest", 4, 0, 160)})
        self.assertEqual({(s["weight"], s["data_src"], s["raw"]) for s in harness.cli_json_lines("script", path)},
                         {(weight, source, b"hello pack\0\0".hex())
                          for weight, source in ((5, "0x142"), (200, "0x1042"), (14, "0x442"))})

    def test_newer_version_is_refused(self):
        content = self.pack(EXAMPLE).read_bytes()
        (self.folder / "new").write_bytes(content[:8] + struct.pack("<I", 3) + content[12:])
        self.assertIn("newer Perfscope", harness.cli("info", self.folder / "new", status=1).stderr)

    def test_cut_pack_keeps_its_numbers(self):
        pack = self.pack(EXAMPLE)
        content, whole = pack.read_bytes(), harness.cli_text("report", pack)
        tables_end = 16 + len(next(frames(content)))

        pack.write_bytes(content[:tables_end + 100])
        done = harness.cli("report", pack)
        self.assertEqual(done.stdout, whole)
        self.assertIn(f"offset {tables_end:#x}", done.stderr)

        for size in (8, 13, tables_end - 1):
            pack.write_bytes(content[:size])
            self.assertIn("cut short", harness.cli("report", pack, status=1).stderr)

    def test_altered_pack_is_never_misread(self):
        content = (HERE / "version-1.perfscope").read_bytes()
        path, dice = self.folder / "altered", random.Random(1)
        right = harness.cli_text("script", "--json", HERE / "version-1.perfscope")
        for _ in range(60):
            altered = bytearray(content)
            altered[dice.randrange(len(altered))] ^= 1 << dice.randrange(8)
            path.write_bytes(altered)
            done = harness.cli("script", "--json", path, status=None)
            self.assertTrue(done.stdout == right if done.returncode == 0 else done.returncode == 1 and done.stderr)

    def test_never_overwrites_the_input(self):
        recording = self.folder / "perf.data"
        recording.write_bytes(EXAMPLE.read_bytes())
        (self.folder / "link").symlink_to(recording)
        for output in (recording, self.folder / "link"):
            self.assertIn("never written to", harness.cli("pack", "-o", output, recording, status=1).stderr)
        self.assertTrue(recording.read_bytes() == EXAMPLE.read_bytes())

    def test_failed_write_leaves_the_old_file(self):
        def little_room():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

        old = self.folder / "old"
        old.write_text("precious")
        done = harness.cli("pack", "-o", old, HERE / "version-1.perfscope", status=1, preexec_fn=little_room)
        self.assertIn("could not be written", done.stderr)
        self.assertEqual((list(self.folder.iterdir()), old.read_text()), ([old], "precious"))
        self.assertIn("No space left", harness.cli("pack", "-o", "/dev/full", EXAMPLE, status=1).stderr)


if __name__ == "__main__":
    harness.main()
