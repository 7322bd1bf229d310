"""Stacks that come in pieces, that start where no call was made, or whose tables are in unusual places."""
import re
import struct

import harness
import sample_writer
import synthetic

X86_BP_SP_IP = 0x1c0
CONTEXT_KERNEL, CONTEXT_USER_DEFERRED = 2**64 - 128, 2**64 - 640
CALLCHAIN_DEFERRED = 22
KERNEL_CODE = 0xffffffff81000000
STACK = 0x7000

# Nothing lies between the functions, so that the byte before each is in the one before it.
PROGRAM = r"""
#define FUNCTION(name, body) ".globl " #name "; .type " #name ", @function; " #name ": .cfi_startproc;" \
                             body "; .cfi_endproc; .size " #name ", . - " #name ";"
__asm__(".text;"
        FUNCTION(leaf, "nop; ret")
        FUNCTION(fiber_start, "nop; hlt")
        FUNCTION(caller, "call leaf; after_leaf: nop; call *%rax; after_pointer: ret")
        FUNCTION(restorer, "mov $15, %rax; syscall")
        ".nops 8;"
        FUNCTION(padded_fiber_start, "nop; hlt")
        FUNCTION(_start, ".cfi_undefined rip; call caller; after_caller: hlt"));
"""


def outcome(path):
    return [(";".join(frame["symbol"] for frame in reversed(sample["frames"])), sample["stack_end"])
            for sample in harness.cli_json_lines("script", path)]


class Deferred(harness.TestCase):
    def test_user_frames_join_every_sample_that_has_their_cookie(self):
        recording = sample_writer.Recording()
        event = recording.event("cpu-clock", sample_writer.SOFTWARE, fields=sample_writer.CALLCHAIN)

        def defer(cookie, names):
            chain = recording.chain(names)[1:]
            recording.add(CALLCHAIN_DEFERRED, sample_writer.USER, recording.words(cookie, len(chain), *chain))

        def sample_in_kernel(cookie):
            recording.sample(event, KERNEL_CODE, chain=[CONTEXT_KERNEL, KERNEL_CODE, CONTEXT_USER_DEFERRED, cookie],
                             mode=sample_writer.KERNEL)

        recording.sample(event, recording.function("work"), chain=[CONTEXT_USER_DEFERRED, 1])
        defer(1, ["main", "work"])
        for cookie in 2, 2, 3, 4:
            sample_in_kernel(cookie)
        defer(2, ["main", "read"])
        defer(4, ["deep"] * 127)
        self.assertEqual(outcome(recording.write(self.folder / "perf.data")), [
            ("main;work", "chain"), ("main;read;[unknown]", "chain"), ("main;read;[unknown]", "chain"),
            ("[unknown]", "no-user-chain"), ("[truncated];" + "deep;" * 127 + "[unknown]", "chain-full")])


class Assembled(harness.TestCase):
    def build(self, *flags):
        self.program = harness.compile_program(self.folder, PROGRAM, *flags, compiler="x86_64-linux-gnu-gcc",
                                               flags=("-static", "-nostdlib", "-Wl,--build-id,--eh-frame-hdr"))
        self.at = {name: address for name, (address, _) in synthetic.symbols(self.program).items()}
        harness.run([harness.require_tool("x86_64-linux-gnu-strip"), "-w", "-N", "after_*", self.program])

    def unwind(self, *stacks):
        recording = synthetic.Recording(registers=X86_BP_SP_IP, copy=64)
        recording.map_program(self.program)
        for stack in stacks:
            recording.sample(self.at["leaf"], [], [0, STACK, self.at["leaf"]],
                             synthetic.words([self.at.get(word, word) for word in stack]))
        return outcome(recording.write(self.folder / "perf.data"))

    def test_a_fiber_starts_at_a_function_that_made_no_call(self):
        self.build()
        self.assertEqual(self.unwind(["after_leaf", "fiber_start", 0x1234], ["after_leaf", "padded_fiber_start", 1]),
                         [("fiber_start;caller;leaf", "complete"), ("padded_fiber_start;caller;leaf", "complete")])

    def test_a_zero_is_no_evidence_above_a_frame_that_was_never_described(self):
        self.build()
        self.assertEqual(self.unwind([0], ["after_leaf", 0]), [("leaf", "bad-frame"), ("caller;leaf", "complete")])

    def test_a_terminator_in_the_middle_of_the_table(self):
        """As BOLT leaves it: the search table comes last, and only it leads past the first entries."""
        script = self.folder / "script"
        script.write_text("SECTIONS { . = 0x401000; .text : { *(.text) } . = ALIGN(4096);"
                          " .note.gnu.build-id : { *(.note.gnu.build-id) }"
                          " .eh_frame : { *(.eh_frame) } .eh_frame_hdr : { *(.eh_frame_hdr) } }")
        self.build(f"-Wl,-T,{script}")
        table = int(re.search(r"\.eh_frame +\w+ +\w+ (\w+)", synthetic.readelf("-S", self.program))[1], 16)
        unused = int(re.search(rf"^(\w+) .* pc=0*{self.at['fiber_start']:x}\.", synthetic.readelf("-wf", self.program),
                               re.M)[1], 16)
        data = bytearray(self.program.read_bytes())
        struct.pack_into("<I", data, table + unused, 0)
        self.program.write_bytes(data)
        self.assertEqual(self.unwind(["after_leaf", "after_caller"]), [("_start;caller;leaf", "complete")])

    def test_a_chain_names_the_signal_trampoline_and_what_it_interrupted(self):
        self.build()
        recording = synthetic.Recording()
        recording.map_program(self.program)
        recording.sample(self.at["leaf"], [synthetic.CONTEXT_USER,
                                           *(self.at[name] for name in ("leaf", "restorer", "after_caller"))])
        self.assertEqual(outcome(recording.write(self.folder / "perf.data")),
                         [("_start;caller;restorer;leaf", "chain")])

    def test_generated_code_is_unwound_by_the_table_in_its_jitdump(self):
        self.build()
        start, size = 0x900000, 16
        # The code pushes two words and keeps no frame pointer. Its table follows it, and the header the table.
        cie = struct.pack("<IIB3sBbBBB7s", 20, 0, 1, b"zR", 1, 0x78, 16, 1, 0x1b, b"\x0c\x07\x18\x90\x01")
        fde = struct.pack("<IIiI4x", 16, len(cie) + 4, -(size + len(cie) + 8), size)
        entries = cie + fde + bytes(4)
        header = struct.pack("<4BiIii", 1, 0x1b, 3, 0x3b, -(len(entries) + 4), 1, -(size + len(entries)),
                             len(cie) - len(entries))

        def record(kind, body):
            return struct.pack("<IIQ", kind, 16 + len(body), 0) + body

        dump = self.folder / f"jit-{synthetic.PID}.dump"
        table = entries + header
        dump.write_bytes(struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, synthetic.PID, 0, 0)
                         + record(4, struct.pack("<QQQ", len(table), len(header), len(table)) + table)
                         + record(0, struct.pack("<IIQQQQ", synthetic.PID, synthetic.PID, start, start, size, 1)
                                  + b"generated\0" + bytes(size)))
        recording = synthetic.Recording(registers=X86_BP_SP_IP, copy=64, monotonic=True)
        recording.map_program(self.program)
        recording.map(dump, 0x800000, 4096)
        recording.map("//anon", start, 4096)
        recording.sample(self.at["leaf"], [], [0, STACK, self.at["leaf"]],
                         synthetic.words([start + 8, 1, 2, self.at["after_pointer"], self.at["after_caller"]]))
        self.assertEqual(outcome(recording.write(self.folder / "perf.data")),
                         [("_start;caller;generated;leaf", "complete")])


GO = """
package main

//go:noinline
func leaf(n int) int { return n + 1 }

//go:noinline
func middle(n int) int { return leaf(n) + 1 }

func main() { println(middle(1)) }
"""


class Go(harness.TestCase):
    def test_stripped_go_ends_at_a_goroutine_or_at_a_switch_of_stacks(self):
        (self.folder / "main.go").write_text(GO)
        go, program = harness.require_tool("go"), self.folder / "program"
        env = harness.environment(GOCACHE=str(self.folder / "cache"), GOPATH=str(self.folder / "path"), GOARCH="amd64",
                                  CGO_ENABLED="0", GOTOOLCHAIN="local", GOFLAGS="-buildvcs=false")
        harness.run([go, "build", "-ldflags=-w -B 0x0123456789abcdef", "-o", program, "main.go"],
                    cwd=self.folder, env=env)
        at = {name: address for name, (address, _) in synthetic.symbols(program).items()}
        harness.run([harness.require_tool("x86_64-linux-gnu-strip"), program])

        recording = synthetic.Recording(registers=X86_BP_SP_IP, copy=64)
        recording.map_program(program)
        for caller in "runtime.goexit.abi0", "runtime.systemstack.abi0":
            recording.sample(at["main.leaf"], [], [0, STACK, at["main.leaf"]], synthetic.words([at[caller] + 1, 0, 0]))
        self.assertEqual([end for _, end in outcome(recording.write(self.folder / "perf.data"))],
                         ["complete", "other-stack"])


if __name__ == "__main__":
    harness.main()
