"""Generated code is named from perf-PID.map and jitdump files, made here and by Node.js."""
import os
import struct
import time
from pathlib import Path

import harness
import synthetic
from synthetic import PID

CODE = 0x7f0000100000
UNKNOWN = "[unknown]"


class Dump:
    def __init__(self, order="<", pid=PID, flags=0, padding=0):
        self.order = order
        self.data = struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 62, padding, pid, 0, flags)

    def add(self, kind, when, layout, *values, rest=b""):
        body = struct.pack(self.order + layout, *values) + rest
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), when) + body
        return self

    def load(self, when, offset, size, name, index=0):
        return self.add(0, when, "II4Q", PID, PID, CODE + offset, CODE + offset, size, index,
                        rest=name.encode() + bytes(1 + size))

    def move(self, when, old, new, size, index):
        return self.add(1, when, "II5Q", PID, PID, CODE + new, CODE + old, CODE + new, size, index)

    def lines(self, offset, *rows):
        return self.add(2, 0, "QQ", CODE + offset, len(rows), rest=b"".join(
            struct.pack(self.order + "QII", CODE + at, line, 0) + name + b"\0" for at, line, name in rows))


class Synthetic(harness.TestCase):
    def record(self, *samples, dump=False, monotonic=True):
        """Each sample is an offset into the code, or that and a time."""
        recording = synthetic.Recording(monotonic=monotonic)
        recording.map("//anon", CODE, 1 << 20)
        if dump:
            recording.map(f"/nowhere/jit-{PID}.dump", 0x1000, 0x1000)
        for sample in samples:
            offset, when = sample if isinstance(sample, tuple) else (sample, None)
            recording.sample(CODE + offset, time=when)
        return recording.write(self.folder / "perf.data")

    def leaves(self, recording, *options, **more):
        return [sample["frames"][0] for sample in harness.cli_json_lines("script", *options, recording, **more)]

    def names(self, *args, **options):
        return [frame["symbol"] for frame in self.leaves(*args, **options)]

    def write_map(self, text, folder=None):
        path = Path(folder or self.folder, f"perf-{PID}.map")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def assert_told(self, recording, words, **options):
        binaries = harness.cli_json("info", recording, **options)["binaries"]
        self.assertIn(words, " ".join(problem for binary in binaries for problem in binary["problems"]))


class Maps(Synthetic):
    def test_lines_as_runtimes_write_them(self):
        self.write_map(f"\ufeff{CODE:x} 10 plain\n"
                       f"0x{CODE + 0x10:016x} 0x0000000000000010 int java.lang.String.indexOf(int, int)\r\n\n"
                       f"{CODE + 0x20:X}\t10\tJS:*fünf /a b/c.js:1:2\n"
                       f"{CODE + 0x30:x} 0 empty\n"
                       f"{CODE + 0x40:x} 10 _ZN4shop5totalEv\n"
                       f"{CODE + 0x50:x} 10 py::run:/srv/app.cold\n"
                       f"{CODE + 0x60:x} 10 no line end")
        leaves = self.leaves(self.record(0xf, 0x10, 0x20, 0x30, 0x40, 0x50, 0x60, 0x70))
        self.assertEqual([leaf["symbol"] for leaf in leaves],
                         ["plain", "int java.lang.String.indexOf(int, int)", "JS:fünf /a b/c.js:1:2", UNKNOWN,
                          "shop::total", "py::run:/srv/app.cold", "no line end", UNKNOWN])
        self.assertEqual({leaf["dso"] for leaf in leaves}, {f"[JIT] tid {PID}"})

    def test_a_reused_address_has_all_its_candidates(self):
        self.write_map(f"{CODE + 0x20:x} 8 dead\n{CODE:x} 100 wide\n{CODE + 0x40:x} 10 old\n{CODE + 0x40:x} 8 new\n")
        self.assertEqual(self.names(self.record(0x20, 0x40, 0x48, 0x50)),
                         ["dead | wide", "new | old | wide", "old | wide", "wide"])

    def test_filters_find_a_candidate_that_the_name_has_no_room_for(self):
        self.write_map("".join(f"{CODE:x} 10 {name}\n" for name in ["b", "a", "zebra", "d", "c", "a"]))
        rows = harness.cli_json("report", "--filter", "zebra", self.record(0, 0x10))["rows"]
        self.assertEqual([(row["symbol"], row["self_samples"]) for row in rows], [("a | b | c | +2 more", 1)])

    def functions(self, *names):
        """The rows of a report, for one sample in each of `names`."""
        self.write_map("".join(f"{CODE + 16 * i:x} 10 {name}\n" for i, name in enumerate(names)))
        rows = harness.cli_json("report", self.record(*range(0, 16 * len(names), 16)))["rows"]
        return sorted((row["symbol"], row["self_samples"]) for row in rows)

    def test_tiers_are_one_function(self):
        method = "int32 [App] App.Cart::Sum(int32[])"
        self.assertEqual(
            self.functions(*(f"{tag}f /a.js:1:2" for tag in ["JS:~", "JS:^", "JS:+", "JS:*", "JS:*'", "LazyCompile:*"]),
                           "JS:add-0-liftoff", "JS:add-0-turbofan", "int a.B.c(int)", "int a.B.c(int)",
                           method + "[QuickJitted]", method + "[OptimizedTier1]", method),
            [("JS:add-0", 2), ("JS:f /a.js:1:2", 6), ("int a.B.c(int)", 2), (method, 3)])

    def test_tiers_at_one_address_are_no_doubt(self):
        self.write_map(f"{CODE:x} 10 JS:^f /a.js:1:2\n{CODE + 4:x} 20 JS:*f /a.js:1:2\n")
        self.assertEqual(self.names(self.record(8)), ["JS:f /a.js:1:2"])

    def test_different_functions_stay_apart(self):
        names = ["JS: /a.js:1:2", "JS: /a.js:1:9", "int a.B.c(int)", "int a.B.c(long)", "Function::call",
                 "py::<lambda>:/a.py"]
        self.assertEqual(self.functions(*names, names[-1]),
                         sorted((name, 1) for name in [*names, "py::<lambda>#2:/a.py"]))

    def test_bad_lines_are_reported_but_a_cut_last_one_is_not(self):
        self.write_map(f"{CODE:x} 10 first\nrubbish\n{CODE + 0x10:x} 10 second\n{CODE + 0x20:x} 1")
        recording = self.record(0, 0x10, 0x20)
        self.assertEqual(self.names(recording), ["first", "second", UNKNOWN])
        self.assert_told(recording, "1 line of")
        self.assert_told(recording, "line 2")

    def test_places(self):
        recording = self.record(0)
        env = {"TMPDIR": self.folder / "temporary"}
        options = ("--sysroot", self.folder / "root", "--search-dir", self.folder / "search")
        for name in "root", "search":
            Path(self.folder, name).mkdir()
        for place in "temporary", ".", "search", "root/tmp":
            self.write_map(f"{CODE:x} 10 in {place}\n", self.folder / place)
            self.assertEqual(self.names(recording, *options, env=env), [f"in {place}"])

    def test_the_map_of_another_process(self):
        recording = self.record(*range(10))
        self.write_map("1000 10 stranger\n")
        self.assert_told(recording, "covers none")

        env = {"TMPDIR": self.folder / "temporary"}
        path = self.write_map(f"{CODE:x} 10 ours\n", env["TMPDIR"])
        self.assertEqual(set(self.names(recording, env=env)), {"ours"})
        os.utime(path, (0, time.time() - 7 * 86400))
        self.assert_told(recording, "more than a day", env=env)

    def test_a_fifo_is_not_waited_for(self):
        os.mkfifo(self.folder / f"perf-{PID}.map")
        self.assertEqual(self.names(self.record(0)), [UNKNOWN])


class Dumps(Synthetic):
    def record_with(self, data, *samples, **options):
        Path(self.folder, f"jit-{PID}.dump").write_bytes(data)
        return self.record(*samples, dump=True, **options)

    def test_reuse_and_moves_in_both_byte_orders(self):
        for order in "<>":
            dump = (Dump(order).load(100, 0, 16, "first", 1).add(99, 150, "Q", 0).move(200, 0, 0x40, 16, 1)
                    .load(300, 0, 100000, "second", 2))
            recording = self.record_with(dump.data, (0, 50), (0, 150), (0x48, 250), (0, 300),
                                         (0x48, 350), (1 << 19, 360))
            self.assertEqual(self.names(recording), ["first", "first", "first", "second", "second", UNKNOWN])

    def test_lines(self):
        for padding, bias in (0, 0), (0xdeadbeef, 64), (0, 64):
            dump = (Dump(padding=padding)
                    .lines(0, (bias, 7, b"/a.js"), (bias + 8, 9, b"\xff"), (bias + 12, 3, b"/b.js"))
                    .load(100, 0, 16, "lined").load(300, 0, 16, "bare"))
            leaves = self.leaves(self.record_with(dump.data, (7, 200), (8, 201), (15, 202), (8, 400)))
            self.assertEqual([(leaf["file"], leaf["line"]) for leaf in leaves[:3]],
                             [("/a.js", 7), ("/a.js", 9), ("/b.js", 3)])
            self.assertFalse(leaves[3].get("line"))

    def test_stray_bytes_for_file_names(self):
        stray = b"\x0b-\0\0+\xa3\0\x17\x88"
        dump = (Dump(padding=0xdeadbeef).lines(0, (64, 7, stray), (72, 9, stray))
                .load(100, 0, 16, "JS:*f /a b/c.js:1:2")
                .lines(16, (80, 7, stray), (88, 9, stray)).load(100, 16, 16, "JS:*g /other.length.js:1:2"))
        leaves = self.leaves(self.record_with(dump.data, (8, 200), (24, 201)))
        self.assertEqual((leaves[0]["file"], leaves[0]["line"]), ("/a b/c.js", 9))
        self.assertFalse(leaves[1]["line"])

    def test_another_clock(self):
        for flags, monotonic in (0, False), (1, True):
            dump = Dump(flags=flags).load(100, 0, 16, "first").load(300, 0, 16, "second")
            recording = self.record_with(dump.data, (0, 200), monotonic=monotonic)
            self.assertEqual(self.names(recording), ["first | second"])
            self.assert_told(recording, "-k mono")

    def test_damage_costs_only_what_follows(self):
        good = Dump().load(100, 0, 16, "kept").data
        recording = self.record_with(good + struct.pack("<IIQ", 0, 3, 0), (0, 200))
        self.assertEqual(self.names(recording), ["kept"])
        self.assert_told(recording, f"damaged at byte {len(good)}")
        self.assertEqual(self.names(self.record_with(good + good[40:70], (0, 200))), ["kept"])

    def test_foreign_files_leave_it_to_the_map(self):
        self.write_map(f"{CODE:x} 10 mapped\n")
        for data in Dump(pid=1).load(100, 0, 16, "stranger").data, b"text" * 20, b"":
            self.assertEqual(self.names(self.record_with(data, (0, 200))), ["mapped"])


class Unwinding(Synthetic):
    """Two frames of generated code that keep no frame pointer, each with one word below its return address."""

    def stack(self, *maps):
        stack_pointer, instruction_pointer = 1 << 7, 1 << 8
        recording = synthetic.Recording(registers=stack_pointer | instruction_pointer, copy=32, monotonic=True)
        recording.map("//anon", CODE, 1 << 20)
        for i, path in enumerate(maps):
            recording.map(path, 0x1000 * (i + 1), 0x1000)
        recording.sample(CODE + 4, registers=[0x7000, CODE + 4], time=200,
                         stack=struct.pack("<4Q", 0, CODE + 0x16, 0, CODE + 0x26))
        sample, = harness.cli_json_lines("script", recording.write(self.folder / "perf.data"))
        return [frame["symbol"] for frame in sample["frames"]][:3]

    def test_by_the_records_of_a_dump(self):
        common = struct.pack("<II", 20, 0) + b"\1zR\0\1\x78\x10\1\x1b" + b"\x0c\7\x10\x90\1\0\0"
        table = common + struct.pack("<IIiI4x", 16, 28, -(16 + len(common) + 8), 9)
        dump = Dump()
        for i, name in enumerate("abc"):
            dump.add(4, 100, "3Q", len(table) + 20, 20, 0, rest=table + bytes(20)).load(100, 16 * i, 9, name, i)
        Path(self.folder, f"jit-{PID}.dump").write_bytes(dump.data)
        self.assertEqual(self.stack(f"/nowhere/jit-{PID}.dump"), ["a", "b", "c"])

    def test_through_pythons_trampolines(self):
        names = [f"py::{name}:/app.py" for name in "abc"]
        self.write_map("".join(f"{CODE + 16 * i:x} b {name}\n" for i, name in enumerate(names)))
        self.assertEqual(self.stack("/nowhere/bin/python3.12"), names)


SCRIPT = """function spin(n) { let x = 0;
  for (let i = 0; i < n; i++)
    x = (x * 31 + i) % 1000003;
  return x; }
function drive() { let sum = 0; for (let i = 0; i < 3000; i++) sum += spin(30000); return sum; }
drive();
"""


class Node(harness.TestCase):
    def record(self, flag, chains):
        Path(self.folder, "hot.js").write_text(SCRIPT)
        recording = harness.record(self.folder, [harness.require_tool("node"), flag, "--no-turbo-inlining", "hot.js"],
                                   "-e", "cpu-clock:u", "-F", "500", "-k", "mono", "--call-graph", chains)
        pid = harness.cli_json("report", "--sort", "pid", recording)["rows"][0]["pid"]
        self.addCleanup(Path(f"/tmp/perf-{pid}.map").unlink, missing_ok=True)
        return recording

    def hot_leaves(self, recording):
        """The samples in spin(), after checking that they are many and lead to Node's own code."""
        stacks = [sample["frames"] for sample in harness.cli_json_lines("script", recording)]
        hot = [frames for frames in stacks if "spin " in frames[0]["symbol"]]
        whole = [frames for frames in hot
                 if any("v8::internal::Execution::Call" in frame["symbol"] for frame in frames)]
        self.assertGreater(len(whole), len(stacks) / 3)
        return [frames[0] for frames in hot]

    def test_map(self):
        self.hot_leaves(self.record("--perf-basic-prof", "dwarf"))

    def test_dump_and_what_perf_inject_makes_of_it(self):
        recording = self.record("--perf-prof", "fp")
        leaves = self.hot_leaves(recording)
        self.assertGreater(sum(leaf["line"] in (2, 3) for leaf in leaves), len(leaves) * 0.9)
        self.assertEqual({leaf["file"] for leaf in leaves if leaf["line"]}, {str(self.folder / "hot.js")})

        injected = self.folder / "injected.data"
        harness.run(["perf", "inject", "--jit", "-i", recording, "-o", injected], cwd=self.folder)
        from_files = self.hot_leaves(injected)
        self.assertTrue(from_files[-1]["dso"].startswith("jitted-"))
        self.assertEqual([leaf["symbol"] for leaf in from_files], [leaf["symbol"] for leaf in leaves])


if __name__ == "__main__":
    harness.main()
