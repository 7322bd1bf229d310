"""Runs a program under QEMU one instruction at a time, and keeps its true stack by watching calls and returns."""
import socket
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import harness
import synthetic

SIGTRAP = 5
STACK_BYTES = 8192


@dataclass(frozen=True, eq=False)
class Machine:
    name: str
    word: int
    pc: int
    sp: int
    link: int | None
    sampled: dict  # from the bit in perf's register mask to the register's number in the GDB protocol


X86_64 = Machine("x86_64", 8, 16, 7, None, {**{i: i for i in range(8)}, 8: 16, **{16 + i: 8 + i for i in range(8)}})
I386 = Machine("i386", 4, 8, 4, None, dict(enumerate([0, 3, 1, 2, 6, 7, 5, 4, 8])))
AARCH64 = Machine("aarch64", 8, 32, 31, 30, {i: i for i in range(33)})
ARM = Machine("arm", 4, 15, 13, 14, {i: i for i in range(16)})


@dataclass
class Snapshot:
    registers: list
    stack: bytes
    frames: list  # the true addresses, leaf first


class Stub:
    """The client of QEMU's GDB stub."""

    def __init__(self, path, process):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(harness.TIMEOUT)
        while self.socket.connect_ex(str(path)) != 0:
            assert process.poll() is None, "QEMU ended before it listened"
            time.sleep(0.01)

    def ask(self, request):
        self.socket.sendall(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            more = self.socket.recv(65536)
            assert more, "QEMU hung up"
            reply += more
        return reply[reply.index(b"$") + 1:-3].decode()

    def run_to(self, address, signal):
        self.ask(f"Z0,{address:x},4")
        reply = self.ask(f"vCont;C{signal}")
        self.ask(f"z0,{address:x},4")
        return reply

    def registers(self, machine):
        layout = f"<{machine.pc + 1}{'Q' if machine.word == 8 else 'I'}"
        return list(struct.unpack_from(layout, bytes.fromhex(self.ask("g"))))

    def memory(self, address, size):
        data = b""
        while len(data) < size:
            at = address + len(data)
            reply = self.ask(f"m{at:x},{2048 - at % 2048:x}")
            if reply.startswith("E"):
                break
            data += bytes.fromhex(reply)
        return data[:size]


def return_address(machine, registers, stack):
    """Where a function that has just been entered will return to."""
    if machine.link is None:
        return int.from_bytes(stack[:machine.word], "little")
    return registers[machine.link] & ~1


def is_call(machine, before, after, stack):
    pc, target = before[machine.pc], return_address(machine, after, stack)
    pushed = before[machine.sp] - after[machine.sp] == (machine.word if machine.link is None else 0)
    return pushed and 0 < target - pc <= 7 and not 0 < after[machine.pc] - pc <= target - pc


def trace(machine, program):
    """A Snapshot for every instruction that `program` runs. A signal must go to its function handler()."""
    path = Path(harness.scratch(), "stub")
    snapshots, callers, before, signal = [], [], None, None
    with subprocess.Popen([harness.require_tool(f"qemu-{machine.name}"), "-g", path, program]) as process:
        try:
            stub = Stub(path, process)
            while True:
                registers = stub.registers(machine)
                stack = stub.memory(registers[machine.sp], STACK_BYTES)
                if signal:
                    callers += [before[machine.pc], return_address(machine, registers, stack)]
                elif callers and registers[machine.pc] == callers[-1]:
                    callers.pop()
                elif before and is_call(machine, before, registers, stack):
                    callers.append(return_address(machine, registers, stack))
                snapshots.append(Snapshot(registers, stack, [registers[machine.pc], *reversed(callers)]))

                before, reply = registers, stub.ask("s")
                signal = reply[0] == "T" and int(reply[1:3], 16) != SIGTRAP
                if signal:
                    reply = stub.run_to(synthetic.symbols(program)["handler"][0], reply[1:3])
                if reply[0] != "T":
                    stub.socket.close()
                    return snapshots
        finally:
            process.kill()
