"""Unwinds from every instruction of a program, on four machines, and compares with the calls it really made."""
import re
import struct
from pathlib import Path

import harness
import stepper
import synthetic
from stepper import AARCH64, ARM, I386, X86_64

SOURCE = Path(__file__).with_name("stepped.c").read_text()
FLAGS = ("-O2", "-static", "-nostdlib", "-fno-pic", "-fno-stack-protector", "-fno-optimize-sibling-calls",
         "-Wl,--build-id")
TABLES = ("-fasynchronous-unwind-tables", "-fomit-frame-pointer")
NO_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
POINTERS = ("-fno-omit-frame-pointer",)
SIGNED = "-mbranch-protection=pac-ret"
X86_BP_SP_IP = 0x1c0
GCC = {X86_64: "x86_64-linux-gnu-gcc", I386: "x86_64-linux-gnu-gcc", AARCH64: "aarch64-linux-gnu-gcc"}


class Stepped(harness.TestCase):
    def build(self, machine, *flags, compiler=None):
        self.machine = machine
        self.program = harness.compile_program(self.folder, SOURCE, *flags, *(["-m32"] if machine is I386 else []),
                                               compiler=compiler or GCC[machine], flags=FLAGS)
        self.snapshots = stepper.trace(machine, self.program)
        self.assertGreater(max(len(snapshot.frames) for snapshot in self.snapshots), 6)

    def stacks(self, recording):
        """The addresses of each sample, and whether it is marked as cut."""
        samples = harness.cli_json_lines("script", "--no-inline", recording.write(self.folder / "perf.data"))
        self.assertEqual(len(samples), len(self.snapshots))
        return [([int(frame["address"], 16) for frame in sample["frames"] if frame["symbol"] != "[truncated]"],
                 sample["frames"][-1]["symbol"] == "[truncated]") for sample in samples]

    def unwind(self, copy=stepper.STACK_BYTES, host=None):
        machine = self.machine
        recording = synthetic.Recording(host or machine.name, registers=sum(1 << bit for bit in machine.sampled),
                                        copy=copy)
        recording.map_program(self.program)
        for snapshot in self.snapshots:
            recording.sample(snapshot.frames[0], [], [snapshot.registers[i] for i in machine.sampled.values()],
                             snapshot.stack, bits=machine.word * 8)
        return self.stacks(recording)

    def assert_exact(self, stacks):
        wrong = [(list(map(hex, got)), list(map(hex, snapshot.frames)), cut)
                 for (got, cut), snapshot in zip(stacks, self.snapshots) if got != snapshot.frames or cut]
        self.assertEqual(wrong[:5], [], f"{len(wrong)} of {len(stacks)} are wrong")

    def assert_nothing_invented(self, stacks, least_exact):
        """A frame that was inferred with no known call stands at the start of its function."""
        functions = synthetic.symbols(self.program).values() if self.program.exists() else []

        def names(frame):
            return {frame, *(start for start, size in functions if start < frame <= start + size)}

        for (got, _), snapshot in zip(stacks, self.snapshots):
            rest = map(names, snapshot.frames[1:])
            self.assertTrue(got[0] == snapshot.frames[0] and all(any(it in true for true in rest) for it in got[1:]),
                            (list(map(hex, got)), list(map(hex, snapshot.frames))))
        exact = sum(got == snapshot.frames for (got, _), snapshot in zip(stacks, self.snapshots))
        self.assertGreater(exact / len(stacks), least_exact)


class WithTables(Stepped):
    def test_x86_64(self):
        self.build(X86_64, *TABLES, "-Wl,--eh-frame-hdr")
        self.assert_exact(self.unwind())

    def test_x86_64_with_no_header_and_a_signal(self):
        self.build(X86_64, *TABLES, *POINTERS, "-Wl,--no-eh-frame-hdr", "-DWITH_SIGNAL")
        self.assert_exact(self.unwind())

    def test_x86_64_from_clang_and_lld(self):
        self.build(X86_64, *TABLES, "--target=x86_64-linux-gnu", "-fuse-ld=lld", compiler="clang")
        self.assert_exact(self.unwind())

    def test_debug_frame_here_and_in_a_compressed_debug_file(self):
        self.build(X86_64, *NO_TABLES, "-fomit-frame-pointer", "-g")
        self.assert_exact(self.unwind())

        objcopy = harness.require_tool("x86_64-linux-gnu-objcopy")
        for method in "zlib", "zlib-gnu", "zstd":
            with self.subTest(method):
                harness.run([objcopy, "--only-keep-debug", f"--compress-debug-sections={method}", "program", "debug"],
                            cwd=self.folder)
                harness.run([objcopy, "--strip-debug", "--add-gnu-debuglink=debug", "program", "stripped"],
                            cwd=self.folder)
                self.program = self.folder / "stripped"
                self.assert_exact(self.unwind())

    def test_i386_on_its_own_kernel_and_on_x86_64(self):
        self.build(I386, *TABLES)
        self.assert_exact(self.unwind(host="i686"))
        self.assert_exact(self.unwind(host="x86_64"))

    def test_aarch64_with_signed_addresses_and_a_signal(self):
        self.build(AARCH64, *TABLES, SIGNED, "-DWITH_SIGNAL")
        self.assertTrue(any(snapshot.registers[30] >> 48 for snapshot in self.snapshots), "nothing was signed")
        self.assert_exact(self.unwind())

    def test_aarch64_with_the_other_key(self):
        self.build(AARCH64, *TABLES, SIGNED + "+leaf+b-key")
        self.assert_exact(self.unwind())

    def test_arm_and_thumb(self):
        """Clang describes no epilogues for Arm, so a stack may end early there."""
        for mode in "-marm", "-mthumb":
            with self.subTest(mode):
                self.build(ARM, "--target=armv7-linux-gnueabihf", "-fuse-ld=lld", "-g", mode, compiler="clang")
                for host in "armv7l", "aarch64":
                    self.assert_nothing_invented(self.unwind(host=host), 0.85)

    def test_only_a_copy_that_ran_out_is_marked(self):
        for machine in X86_64, AARCH64:
            self.build(machine, *TABLES)
            stacks = self.unwind(copy=256)
            self.assertEqual({cut for _, cut in stacks}, {False, True})
            for (got, cut), snapshot in zip(stacks, self.snapshots):
                self.assertEqual(got, snapshot.frames[:len(got)])
                self.assertEqual(cut, got != snapshot.frames)


class WithoutTables(Stepped):
    def test_frame_pointers(self):
        for machine in X86_64, I386, AARCH64:
            with self.subTest(machine.name):
                self.build(machine, *NO_TABLES, *POINTERS, *([SIGNED] if machine is AARCH64 else []))
                self.assert_nothing_invented(self.unwind(), 0.8)

    def test_no_frame_pointers_either(self):
        for machine in X86_64, I386, AARCH64:
            with self.subTest(machine.name):
                self.build(machine, *NO_TABLES, "-fomit-frame-pointer")
                self.assert_nothing_invented(self.unwind(), 0)

    def test_missing_binary(self):
        self.build(X86_64, *POINTERS, "-mno-omit-leaf-frame-pointer")
        recording = synthetic.Recording(registers=X86_BP_SP_IP, copy=stepper.STACK_BYTES)
        recording.map_program(self.program, "/nowhere/program")
        self.program.unlink()
        for snapshot in self.snapshots:
            recording.sample(snapshot.frames[0], [], [snapshot.registers[i] for i in (6, 7, 16)], snapshot.stack)
        self.assert_nothing_invented(self.stacks(recording), 0.5)


class Stubs(harness.TestCase):
    def test_with_an_expression_and_with_no_table(self):
        """GNU ld describes its stubs, which push a word before their last jump. lld describes nothing."""
        source = 'void described(void) {} __asm__(".globl _start; _start: call elsewhere@PLT; after: hlt");'
        library = harness.compile_program(self.folder, "void elsewhere(void) {}", name="library.so",
                                          compiler=GCC[X86_64], flags=("-shared", "-nostdlib"))
        for linker, pushed in ("bfd", {0: 0, 6: 0, 11: 1}), ("lld", {0: 0, 6: 0}):
            program = harness.compile_program(self.folder, source, library, f"-fuse-ld={linker}", compiler=GCC[X86_64],
                                              flags=("-nostdlib", "-no-pie", "-Wl,--build-id,-z,lazy"))
            stub = int(re.search(r" \.plt +PROGBITS +(\w+)", synthetic.readelf("-S", program))[1], 16) + 16
            after = synthetic.symbols(program)["after"][0]
            recording = synthetic.Recording(registers=X86_BP_SP_IP, copy=64)
            recording.map_program(program)
            for offset, count in pushed.items():
                recording.sample(stub + offset, [], [0, 0x7000, stub + offset], synthetic.words([0] * count + [after]))
            samples = harness.cli_json_lines("script", recording.write(self.folder / "perf.data"))
            self.assertEqual([[int(frame["address"], 16) for frame in sample["frames"]] for sample in samples],
                             [[stub + offset, after] for offset in pushed])


class Aarch64Chains(Stepped):
    def chain(self, snapshot):
        """What the kernel would record: it follows x29, and old ones leave the signatures in."""
        record, chain = snapshot.registers[29], [synthetic.CONTEXT_USER, snapshot.frames[0]]
        while record:
            record, address = struct.unpack_from("<QQ", snapshot.stack, record - snapshot.registers[31])
            chain.append(address)
        return chain

    def test_the_link_register_gives_the_caller_of_a_leaf(self):
        self.build(AARCH64, *TABLES, *POINTERS, "-momit-leaf-frame-pointer", SIGNED)
        recording = synthetic.Recording("aarch64", registers=1 << 30)
        recording.map_program(self.program)
        for snapshot in self.snapshots:
            recording.sample(snapshot.frames[0], self.chain(snapshot), [snapshot.registers[30]])
        stacks = self.stacks(recording)

        self.assert_nothing_invented(stacks, 0.9)
        start, size = synthetic.symbols(self.program)["leaf"]
        in_leaf = [(got, snapshot.frames) for (got, _), snapshot in zip(stacks, self.snapshots)
                   if start <= snapshot.frames[0] < start + size]
        self.assertTrue(in_leaf)
        for got, frames in in_leaf:
            self.assertEqual(got, frames)


if __name__ == "__main__":
    harness.main()
