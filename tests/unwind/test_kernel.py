"""Kernel addresses get the names of the recorded kernel, wherever it was in memory, and of no other."""
import os
from pathlib import Path

import harness
import synthetic
from synthetic import KERNEL

TEXT = 0xffffffff81000000
SHIFT = 0x1e00000
MODULE = 0xffffffffc0450000
ID = bytes(range(1, 21))
UNKNOWN = "[unknown]"

LIST = """0000000000000000 A fixed_percpu_data
ffffffff81000000 T _stext
ffffffff81000000 T _text
ffffffff81000000 T startup_64
ffffffff81000100 T __memcpy
ffffffff81000100 T memcpy
ffffffff81000100 t memcpy_local
ffffffff81000200 T __ia32_sys_getpid
ffffffff81000200 T __x64_sys_getpid
ffffffff81000300 t show
ffffffff81000380 t $x
ffffffff81000400 t show
ffffffff81000500 t copy.isra.0
ffffffff81000600 t copy.cold
ffffffff81000700 T _etext
ffffffff81000800 D jiffies
ffffffffc0101000 d table\t[snd_hda]
ffffffffc0100080 t hda_probe\t[snd_hda]
ffffffffc0100010 t hda_irq\t[snd_hda]
ffffffffc0200000 t other_irq\t[other]
"""

IMAGE = """
volatile int sink;
static inline __attribute__((always_inline)) void helper(void) { sink = 1; }
void _text(void) { sink = 0; }
void work(void) { helper(); }
"""


class Kernel(harness.TestCase):
    def record(self, addresses, reference=TEXT + SHIFT, identity=ID, module=None, module_id=b"", release="0.0.0-test"):
        recording = synthetic.Recording(release=release)
        recording.map("[kernel.kallsyms]_text", reference, 1 << 26, reference, identity, KERNEL)
        if module:
            recording.map(module, MODULE, 0x4000, 0, module_id, KERNEL)
        for address in addresses:
            recording.sample(address, mode=KERNEL)
        return recording.write(self.folder / "perf.data")

    def write(self, name, text=LIST):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def names(self, recording, *options, **more):
        return [";".join(frame["symbol"] for frame in sample["frames"])
                for sample in harness.cli_json_lines("script", *options, recording, **more)]

    def told(self, recording, *options):
        return " ".join(harness.cli_text("info", *options, recording).split())


class Lists(Kernel):
    def test_relocation_aliases_and_ends(self):
        wanted = {0: "startup_64", 0x1ff: "memcpy", 0x200: "__x64_sys_getpid", 0x390: "show", 0x500: "copy",
                  0x6ff: "copy", 0x700: UNKNOWN, 0x808: UNKNOWN}
        for text in LIST, LIST.replace("\n", "\r\n"), LIST.replace("\n", "\r"):
            for start in TEXT, TEXT + SHIFT, TEXT - SHIFT:
                recording = self.record([start + offset for offset in wanted], start)
                self.assertEqual(self.names(recording, "--kallsyms", self.write("list", text)), list(wanted.values()))

    def test_pieces_count_together_and_namesakes_apart(self):
        recording = self.record([TEXT + SHIFT + offset for offset in (0x300, 0x301, 0x400, 0x500, 0x600)])
        rows = harness.cli_json("report", "--kallsyms", self.write("list"), recording)["rows"]
        self.assertEqual(sorted((row["symbol"], row["self_samples"]) for row in rows),
                         [("copy", 2), ("show", 1), ("show", 2)])

    def test_modules_move_on_their_own(self):
        for path in "[snd_hda]", "/lib/modules/0.0.0-test/snd-hda.ko.xz":
            recording = self.record([MODULE + 0x10, MODULE + 0x90, MODULE + 0x1008], module=path)
            self.assertEqual(self.names(recording, "--kallsyms", self.write("list")), ["hda_irq", "hda_probe", UNKNOWN])

    def test_perfs_cache(self):
        self.write(f".debug/[kernel.kallsyms]/{ID.hex()}/kallsyms")
        env = {"HOME": self.folder}
        self.assertEqual(self.names(self.record([TEXT + SHIFT + 0x100]), env=env), ["memcpy"])
        self.assertEqual(self.names(self.record([TEXT + SHIFT + 0x100], identity=ID[::-1]), env=env), [UNKNOWN])

    def test_system_map_in_a_sysroot(self):
        self.write("root/boot/System.map-0.0.0-test")
        self.assertEqual(self.names(self.record([TEXT + SHIFT + 0x100]), "--sysroot", self.folder / "root"), ["memcpy"])

    def test_a_list_beside_the_recording_must_be_from_its_boot(self):
        self.write("kallsyms")
        self.assertEqual(self.names(self.record([TEXT + 0x100], TEXT)), ["memcpy"])
        self.assertEqual(self.names(self.record([TEXT + SHIFT + 0x100])), [UNKNOWN])

    def test_lists_of_no_use_are_explained(self):
        recording = self.record([TEXT + SHIFT + 0x100])
        hidden = "".join("0" * 16 + line[16:] for line in LIST.splitlines(True))
        for path, words in ((self.write("hidden", hidden), "kptr_restrict"),
                            (self.write("prose", "Dear reader,\n"), "not a list of kernel symbols"),
                            (self.write("other", LIST.replace("000 T _text", "040 T _text")), "do not fit")):
            self.assertEqual(self.names(recording, "--kallsyms", path), [UNKNOWN])
            self.assertIn(words, self.told(recording, "--kallsyms", path))


class Running(Kernel):
    def setUp(self):
        rows = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
        self.symbols = {row[2]: int(row[0], 16) for row in rows if row[2] in ("_text", "schedule")}
        if not self.symbols.get("_text"):
            self.skipTest("the kernel hides its addresses")

    def name(self, **options):
        return self.names(self.record([self.symbols["schedule"] - SHIFT], self.symbols["_text"] - SHIFT, **options))[0]

    def test_is_used_only_when_it_is_the_recorded_one(self):
        self.assertEqual(self.name(identity=b"", release=os.uname().release), "schedule")
        self.assertEqual(self.name(identity=b""), UNKNOWN)
        self.assertEqual(self.name(release=os.uname().release), UNKNOWN)
        self.assertIn("--kallsyms", self.told(self.folder / "perf.data"))

    def test_with_hidden_addresses_the_date_must_show_the_same_boot(self):
        def write(seconds):
            """A file that was written in much less time than its samples span is a copy."""
            recording = synthetic.Recording(release=os.uname().release)
            recording.map("[kernel.kallsyms]_text", 0, 2 ** 64 - 1, 0, b"", KERNEL)
            for time in 1, 1 + seconds * 10 ** 9:
                recording.sample(self.symbols["schedule"], mode=KERNEL, time=time)
            return recording.write(self.folder / f"{seconds}.data")

        original, copy = write(0), write(1000)
        self.assertEqual(self.names(original), ["schedule"] * 2)
        self.assertEqual(self.names(copy), [UNKNOWN] * 2)
        self.assertEqual(self.names(copy, "--kallsyms", "/proc/kallsyms"), ["schedule"] * 2)
        os.utime(original, (1, 1))
        self.assertEqual(self.names(original), [UNKNOWN] * 2)


class Files(Kernel):
    def build(self, name, *flags):
        path = harness.compile_program(self.folder, IMAGE, *flags, name=name, flags=(
            "-O2", "-g", "-nostdlib", "-fno-toplevel-reorder", "-Wl,--build-id"))
        return path, synthetic.symbols(path), synthetic.build_id(path)

    def test_vmlinux(self):
        path, symbols, identity = self.build("image", "-static", "-Wl,-e,_text")
        addresses = [TEXT + SHIFT + symbols["work"][0] - symbols["_text"][0]]
        recording = self.record(addresses, identity=ID)
        self.assertEqual(self.names(recording, "--vmlinux", path), [UNKNOWN])
        self.assertIn("another build", self.told(recording, "--vmlinux", path))

        for known in b"", identity:
            recording = self.record(addresses, identity=known)
            self.assertEqual(self.names(recording, "--vmlinux", path), ["helper;work"])

        debug = self.write("root/usr/lib/debug/boot/vmlinux-0.0.0-test")
        harness.run(["objcopy", "--only-keep-debug", path, debug])
        path.unlink()
        self.assertEqual(self.names(recording, "--sysroot", self.folder / "root"), ["helper;work"])

    def test_module_file(self):
        path, symbols, identity = self.build("driver.ko", "-r")
        work = MODULE + symbols["work"][0]
        self.assertEqual(self.names(self.record([work], module=path, module_id=ID)), [UNKNOWN])

        recording = self.record([work, MODULE + 0x800], module=path, module_id=identity)
        self.assertEqual(self.names(recording), ["helper;work", UNKNOWN])
        listed = self.write("list", LIST + "ffffffffc0300000 t _text\t[driver]\nffffffffc0300800 t rare\t[driver]\n")
        self.assertEqual(self.names(recording, "--kallsyms", listed), ["helper;work", "rare"])


class Places(harness.TestCase):
    record, write = Kernel.record, Kernel.write

    def name(self, recording, **options):
        return harness.cli_json("report", recording, **options)["rows"][0]["symbol"]

    def test_the_copy_that_perf_record_kcore_makes(self):
        self.write("kept/kcore_dir/kallsyms")
        data = Path(self.record([TEXT + SHIFT + 0x100])).rename(self.folder / "kept/data")
        self.assertEqual([self.name(data.parent), self.name(data)], ["memcpy", "memcpy"])

    def test_the_cache_that_perf_is_configured_with(self):
        recording, env = self.record([TEXT + SHIFT + 0x100]), {"HOME": self.folder / "home"}
        self.write(f"my #cache/[kernel.kallsyms]/{ID.hex()}/kallsyms")
        self.write("home/.perfconfig", f"[other]\n\tdir = {self.folder}/my #cache\n")
        self.assertEqual(self.name(recording, env=env), UNKNOWN)
        self.write("home/.perfconfig",
                   f'; mine\n[tui]\n\ttop\n[buildid]\r\n\tdir = "{self.folder}/my #cache" # big\r\n')
        self.assertEqual(self.name(recording, env=env), "memcpy")
        self.write("home/.perfconfig", f'[BuildID] Dir = "{self.folder}/my #cache"')
        self.assertEqual(self.name(recording, env=env), "memcpy")


if __name__ == "__main__":
    harness.main()
