"""Debug information that is large enough to be streamed and cached gives the answers of its plain form."""
import concurrent.futures
import functools
import os
import resource
import shutil
import stat
import struct
import zlib

import harness
from symbolize import CHAIN, CHAIN_FRAMES, address_of, all_of, build_id, resolve, section, tool

# A unit with no code, whose one entry has a block of this many bytes.
FILLER = """
.section .debug_abbrev, "", %progbits
abbreviations: .byte 1, 0x11, 0, 0x1c, 0x04, 0, 0, 0
.section .debug_info, "", %progbits
.long 12 + {size}
.short 4
.long abbreviations
.byte 8, 1
.long {size}
.fill {size}, 1, 7
.section .note.GNU-stack, "", %progbits
"""

# Its unit is longer than a page, and than the distance between checkpoints, before the functions come.
BULK = "enum { " + ", ".join(f"{a}{b}{c}" for a in "abcdefghijklmnopqrstuvwxyz"
                             for b in range(20) for c in range(100, 200)) + " } bulk;\n"
OTHER = "extern volatile long sink;\nvoid helper(void) { sink += 3; if (sink > 99) sink = 0; }\n"
CALLER = "void helper(void);\n__attribute__((used)) void caller(void) { helper(); helper(); }\n"


@functools.cache
def filler(size):
    folder = harness.scratch()
    (folder / "filler.s").write_text(FILLER.format(size=size))
    tool("gcc", "-c", "filler.s", cwd=folder)
    return folder / "filler.o"


@functools.cache
def build(compiler="gcc", *flags):
    """The plain program. Filler lies between its units, so that each is inflated apart."""
    folder = harness.scratch()
    sources = {"program": CHAIN, "other": BULK + OTHER, "caller": CALLER}
    objects = []
    for name, text in sources.items():
        (folder / f"{name}.c").write_text(text)
        tool(compiler, "-O2", "-g", *flags, "-c", f"{name}.c", cwd=folder)
        objects += [filler(11 << 20), f"{name}.o"]
    tool(compiler, "-O2", "-g", *flags, "-Wl,--build-id", *objects, "-o", "plain", cwd=folder)
    return folder / "plain"


def append_filler(program, size=33 << 20):
    """For a program that is linked already: dwz does not take FILLER."""
    info, abbreviations = program.with_name("info"), program.with_name("abbreviations")
    tool("objcopy", f"--dump-section=.debug_info={info}", f"--dump-section=.debug_abbrev={abbreviations}", program)
    head = struct.pack("=IHIBBI", 12 + size, 4, abbreviations.stat().st_size, 8, 1, size)
    info.write_bytes(info.read_bytes() + head + bytes(size))
    abbreviations.write_bytes(abbreviations.read_bytes() + bytes([1, 0x11, 0, 0x1c, 0x04, 0, 0, 0]))
    tool("objcopy", f"--update-section=.debug_info={info}", f"--update-section=.debug_abbrev={abbreviations}", program)


@functools.cache
def compress(plain, method="zlib"):
    program = plain.with_name(method)
    tool("objcopy", f"--compress-debug-sections={method}", plain, program)
    return program


@functools.cache
def true_answers(plain):
    return resolve(plain, all_of(plain)).addresses


class TestCase(harness.TestCase):
    @property
    def cache(self):
        return self.folder / "cache/perfscope/debug-info"

    @property
    def env(self):
        return {"XDG_CACHE_HOME": self.folder / "cache"}

    def entries(self):
        """An entry that is written again gets another inode."""
        return {path.name: path.stat().st_ino for path in self.cache.glob("*")}

    def ask(self, program, *options, addresses=None, **run_options):
        return resolve(program, addresses or all_of(program), *options, env=self.env, **run_options)

    def check(self, program, plain, *options, **run_options):
        answer = self.ask(program, *options, **run_options)
        self.assertEqual(answer.problems, "")
        self.assertEqual(answer.addresses, true_answers(plain))


class Streaming(TestCase):
    def check_each_way(self, plain, method="zlib"):
        """From the stream, from cached answers, and from cached checkpoints."""
        program = compress(plain, method)
        self.check(program, plain)
        self.assertTrue(self.entries())
        self.check(program, plain)
        frames = self.ask(program, addresses=[address_of(plain, "mark")]).frames
        self.assertEqual([(frame["name"], frame["line"]) for frame in frames], CHAIN_FRAMES)

    def test_forms_of_compression(self):
        for method in ["zlib", "zlib-gnu", "zstd"]:
            with self.subTest(method):
                self.check_each_way(build(), method)

    def test_units_that_no_index_lists(self):
        self.assertIsNone(section(build("clang"), ".debug_aranges"))
        self.check_each_way(build("clang"))

    def test_references_between_units(self):
        plain = build("gcc", "-flto", "-gdwarf64")
        self.assertTrue(any([frame["name"] for frame in entry["frames"]] == ["helper", "caller"]
                            for entry in true_answers(plain)))
        self.check_each_way(plain)

    def test_damage_anywhere_in_the_stream_is_told_and_not_cached(self):
        _, offset, size = section(compress(build()), ".debug_info")
        for at in [size // 2, size - 1]:
            with self.subTest(at):
                data = bytearray(compress(build()).read_bytes())
                data[offset + at] ^= 0x55
                with self.assertRaises(zlib.error):
                    zlib.decompress(data[offset + 24:offset + size])
                (self.folder / "damaged").write_bytes(data)
                answer = self.ask(self.folder / "damaged", addresses=[address_of(build(), "mark")])
                self.assertEqual(answer.names, ["leaf"])
                self.assertRegex(answer.problems, r"^Section \.debug_info of .* is damaged\.$")
                self.assertEqual(self.entries(), {})


class Cache(TestCase):
    def setUp(self):
        self.plain = build()
        self.program = self.folder / "program"
        shutil.copy(compress(self.plain), self.program)

    def check_program(self, *options, **run_options):
        self.check(self.program, self.plain, *options, **run_options)

    def test_is_private_named_by_build_id_and_used_again(self):
        self.check_program(umask=0)
        entries = self.entries()
        self.assertEqual(len(entries), 2)
        self.assertEqual({name.split("-")[0] for name in entries}, {build_id(self.program)})
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in self.cache.iterdir()}, {0o600})
        self.assertEqual(stat.S_IMODE(self.cache.stat().st_mode), 0o700)
        self.check_program()
        self.assertEqual(self.entries(), entries)

    def test_other_questions_get_their_own_answers(self):
        self.check_program("--no-cache")
        self.assertEqual({frame["line"] for entry in self.ask(self.program, "--detail=2").addresses
                          for frame in entry["frames"]}, {0})
        self.check_program()

    def test_small_files_are_not_cached(self):
        self.ask(harness.compile_program(self.folder, CHAIN, "-gz", name="small"))
        self.assertFalse(self.cache.exists())

    def test_can_be_turned_off(self):
        self.check_program("--no-cache")
        self.assertFalse(self.cache.exists())
        self.check_program()
        for path in self.cache.iterdir():
            os.utime(path, (1, 1))
        self.check_program("--no-cache")
        self.assertEqual({path.stat().st_mtime for path in self.cache.iterdir()}, {1})

    def test_can_be_measured_and_cleared(self):
        self.check_program()
        self.assertEqual(harness.cli_json("cache", env=self.env),
                         {"folder": str(self.cache), "max_bytes": 500_000_000,
                          "bytes": sum(path.stat().st_size for path in self.cache.iterdir())})
        self.assertIn("0 bytes", harness.cli_text("cache", "--clear", env=self.env))
        self.assertEqual(self.entries(), {})

    def test_damaged_entries_are_replaced(self):
        def flip(path):
            data = bytearray(path.read_bytes())
            data[len(data) // 2] ^= 1
            path.write_bytes(data)

        def make_fifo(path):
            path.unlink()
            os.mkfifo(path, 0o600)

        self.check_program()
        for name, spoil in {"flipped": flip, "cut": lambda path: os.truncate(path, path.stat().st_size // 2),
                            "empty": lambda path: os.truncate(path, 0), "fifo": make_fifo,
                            "open to others": lambda path: path.chmod(0o666)}.items():
            with self.subTest(name):
                for path in list(self.cache.iterdir()):
                    spoil(path)
                    os.link(path, self.folder / f"{name}{path.name}")  # keeps its inode from being reused
                before = self.entries()
                self.check_program()
                self.assertEqual(self.entries().keys(), before.keys())
                self.assertFalse(self.entries().items() & before.items())

    def test_a_file_replaced_under_the_same_build_id_size_and_time(self):
        (self.folder / "renamed").write_bytes(self.plain.read_bytes().replace(b"middle\0", b"centre\0"))
        size = self.program.stat().st_size + 4096
        changed = compress(self.folder / "renamed").read_bytes().ljust(size, b"\0")
        os.truncate(self.program, size)
        mark = [address_of(self.plain, "mark")]

        self.assertEqual(self.ask(self.program, addresses=mark).names, ["inner", "middle", "leaf"])
        before = self.program.stat()
        self.program.write_bytes(changed)
        os.utime(self.program, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.ask(self.program, addresses=mark).names, ["inner", "centre", "leaf"])

    def test_answers_are_not_those_of_another_build_of_perfscope(self):
        self.check_program()
        before = self.entries()
        other = shutil.copy(harness.BUILD_ROOT / "tests/bench/symbolize", self.folder)
        harness.run([other, self.program], input="".join(f"{a:x}\n" for a in all_of(self.program)), env=self.env)
        renewed = [name for name, inode in self.entries().items() if before[name] != inode]
        self.assertEqual([name.endswith("-index.cache") for name in renewed], [False])

    def test_a_debug_file_that_is_found_later(self):
        mark = [address_of(self.plain, "mark")]
        tool("objcopy", "--strip-debug", self.program)
        self.assertEqual(self.ask(self.program, addresses=mark).names, ["leaf"])
        shutil.copy(compress(self.plain), self.folder / "program.debug")
        self.assertEqual(self.ask(self.program, addresses=mark).names, ["inner", "middle", "leaf"])

    def test_a_split_file_that_is_found_later_or_lost(self):
        plain = build("gcc", "-gsplit-dwarf")
        program, split, mark = compress(plain), plain.with_name("program.dwo"), [address_of(plain, "mark")]
        for _ in range(2):
            split.rename(self.folder / "away")
            self.assertIn("program.dwo", self.ask(program, addresses=mark).problems)
            (self.folder / "away").rename(split)
            self.assertEqual(self.ask(program, addresses=mark).names, ["inner", "middle", "leaf"])

    def test_a_shared_file_of_dwz_that_is_found_later(self):
        for name in ["a", "b"]:
            harness.compile_program(self.folder, CHAIN + "#include <stdio.h>\nFILE file;\n", name=name)
        tool("dwz", "-m", self.folder / "shared", "a", "b", cwd=self.folder)
        append_filler(self.folder / "a")
        program = compress(self.folder / "a")
        (self.folder / "shared").rename(self.folder / "away")
        self.assertIn("shared", self.ask(program).problems)
        self.assertTrue(self.entries())
        (self.folder / "away").rename(self.folder / "shared")
        self.check(program, self.folder / "a")
        self.assertEqual(self.ask(program, addresses=[address_of(program, "mark")]).names, ["inner", "middle", "leaf"])

    def test_what_was_used_longest_ago_makes_room(self):
        self.cache.mkdir(parents=True)
        for age, name in enumerate(["new.cache", "half-written.cache.ABCDEF", "old.cache"]):
            with open(self.cache / name, "wb") as file:
                file.truncate(300_000_000)
            os.utime(self.cache / name, (1000 - age, 1000 - age))
        self.check_program()
        self.assertEqual([name for name in self.entries() if build_id(self.program) not in name], ["new.cache"])

        for number in range(300):
            (self.cache / f"{number}.cache").touch()
        self.ask(self.program, "--detail=2")
        self.assertEqual(len(self.entries()), 256)

    def test_processes_at_once(self):
        true_answers(self.plain)
        with concurrent.futures.ThreadPoolExecutor(5) as pool:
            runs = [pool.submit(self.check_program) for _ in range(4)]
            runs.append(pool.submit(harness.cli, "cache", "--clear", env=self.env))
        for run in runs:
            run.result()
        self.check_program()
        self.assertEqual(len(self.entries()), 2)

    def test_a_cache_that_cannot_be_written_changes_nothing(self):
        self.check_program(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual(self.entries(), {})
        shutil.rmtree(self.folder / "cache")
        (self.folder / "cache").touch()
        self.check_program()


if __name__ == "__main__":
    harness.main()
