"""Writes recordings whose every number is known, and those that not every machine can record.

    recording = Recording()
    event = recording.event("bpf-output", SOFTWARE, BPF_OUTPUT, RAW)
    recording.sample(event, raw=b"hello\\0")
    recording.write(folder / "perf.data")
"""
import os
import re
import struct
from pathlib import Path
from typing import NamedTuple

import harness

PID = 4242
BASE = 0x55D000000000
FIRST_TIME, INTERVAL = 100 * 10**9, 10**6

HARDWARE, SOFTWARE, TRACEPOINT = 0, 1, 2
BPF_OUTPUT = 10
ALWAYS = 1 | 2 | 4 | 1 << 8 | 1 << 16  # IP, TID, TIME, PERIOD, IDENTIFIER
CPU = 1 << 7
ADDR, READ, CALLCHAIN, RAW, BRANCH_STACK = 1 << 3, 1 << 4, 1 << 5, 1 << 10, 1 << 11
REGS_USER, STACK_USER, WEIGHT, DATA_SRC = 1 << 12, 1 << 13, 1 << 14, 1 << 15

BRANCH_USER, BRANCH_ANY, BRANCH_ANY_CALL, CALL_STACK, HW_INDEX = 1, 1 << 3, 1 << 4, 1 << 11, 1 << 17
KERNEL, USER = 1, 2
GENERATED, FUNCTION_SIZE = 0x10000, 0x100
CONTEXT_USER = 2**64 - 512
COND, CALL, RET = 1, 4, 6

COMMON_FIELDS = (("unsigned short common_type", 2, 0), ("unsigned char common_flags", 1, 0),
                 ("unsigned char common_preempt_count", 1, 0), ("int common_pid", 4, 1))


def branch(source, target, prediction="", cycles=0, kind=0):
    """One entry. `prediction` is "M" for mispredicted, "P" for predicted, or empty."""
    return source, target, {"": 0, "M": 1, "P": 2}[prediction] | cycles << 4 | kind << 20


def tracepoint_format(name, number, fields, print_format):
    """`fields` are (declaration, size, signed), and lie end to end after the common ones."""
    lines, offset = [], 0
    for declaration, size, signed in (*COMMON_FIELDS, *fields):
        lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n")
        offset += size
    lines.insert(len(COMMON_FIELDS), "\n")
    return f"name: {name}\nID: {number}\nformat:\n{''.join(lines)}\nprint fmt: {print_format}\n"


def padded(data):
    return data + bytes(-len(data) % 8)


def readelf(*args):
    return harness.run([harness.require_tool("readelf"), "-W", *args]).stdout


class Event(NamedTuple):
    id: int
    name: str
    kind: int
    config: int
    fields: int
    branches: int
    registers: int
    copy: int


class Recording:
    """One process, whose samples are a millisecond apart. `order` is as for the struct module."""

    def __init__(self, machine="x86_64", order="<", pid=PID, release=None, monotonic=False, cpus=True):
        self.machine, self.order, self.pid, self.release, self.monotonic = machine, order, pid, release, monotonic
        self.usual, self.user_only = ALWAYS | CPU * cpus, False
        self.events, self.records, self.formats, self.functions = [], [], [], {}
        self.n_samples = 0
        self.name_thread(pid, "app")

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def add(self, kind, misc, body):
        self.records.append(self.pack("IHH", kind, misc, 8 + len(padded(body))) + padded(body))

    def name_thread(self, tid, name):
        self.add(3, USER, self.pack("II", self.pid, tid) + os.fsencode(name) + b"\0")

    def map(self, path, start, length, offset=0, identity=b"", mode=USER):
        pid, with_build_id = self.pid if mode == USER else -1, 1 << 14
        self.add(10, mode | with_build_id * bool(identity),
                 self.pack("iiQQQB3x20sII", pid, pid, start, length, offset, len(identity), identity, 5, 2)
                 + os.fsencode(path) + b"\0")

    def map_program(self, program, path=None, base=BASE, identity=b""):
        for offset, start, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", readelf("-l", program)):
            self.map(path or program, base + int(start, 16), int(size, 16), int(offset, 16), identity)

    def function(self, name):
        """An address in generated code that the map beside the recording calls `name`."""
        if not self.functions:
            self.map("//anon", GENERATED, 1 << 24)
        return GENERATED + FUNCTION_SIZE * self.functions.setdefault(os.fsencode(name), len(self.functions)) + 0x10

    def chain(self, names):
        """The call chain of such functions, given outermost first."""
        return [CONTEXT_USER, *map(self.function, reversed(names))]

    def event(self, name, kind=HARDWARE, config=0, fields=0, branches=0, registers=0, copy=0):
        fields |= self.usual | BRANCH_STACK * bool(branches) | REGS_USER * bool(registers) | STACK_USER * bool(copy)
        self.events.append(Event(len(self.events) + 1, name, kind, config, fields, branches, registers, copy))
        return self.events[-1]

    def tracepoint(self, name, fields=None, print_format='""'):
        """The event demo:NAME. With no `fields` the file has no format for it."""
        event = self.event("demo:" + name, TRACEPOINT, 500 + len(self.events), RAW)
        if fields is not None:
            self.formats.append(tracepoint_format(name, event.config, fields, print_format).encode())
        return event

    def trace(self, event, body, **options):
        """A sample of a tracepoint, with `body` after the common fields."""
        raw = self.pack("HBBi", event.config, 0, 0, self.pid) + body
        self.sample(event, raw=raw + bytes((4 - len(raw)) % 8), **options)

    def sample(self, event, ip=BASE, tid=None, addr=0, counter=0, chain=(), raw=b"", branches=(), registers=(),
               stack=b"", weight=0, data_src=0, period=1, time=None, mode=USER, bits=64):
        """`raw` is written as it is. The kernel would pad it to four bytes past a multiple of eight."""
        def field(bit, data):
            return data if event.fields & bit else b""

        index = self.words(7) if event.branches & HW_INDEX else b""
        stack = stack[:event.copy]
        self.add(9, mode, b"".join([
            self.pack("QQIIQ", event.id, ip, self.pid, self.pid if tid is None else tid,
                      time or FIRST_TIME + self.n_samples * INTERVAL),
            field(ADDR, self.words(addr)),
            field(CPU, self.pack("II", self.n_samples % 2, 0)),
            self.words(period),
            field(READ, self.words(counter, event.id)),
            field(CALLCHAIN, self.words(len(chain), *chain)),
            field(RAW, self.pack("I", len(raw)) + raw),
            field(BRANCH_STACK, self.words(len(branches)) + index + b"".join(self.words(*b) for b in branches)),
            field(REGS_USER, self.words(bits // 32, *registers)),
            field(STACK_USER, self.words(event.copy) + stack.ljust(event.copy, b"\0") + self.words(len(stack))),
            field(WEIGHT, self.words(weight)),
            field(DATA_SRC, self.words(data_src))]))
        self.n_samples += 1

    def _attr(self, event):
        with_id, exclude_kernel, use_clockid, clock_monotonic = 4, 1 << 5, 1 << 25, 1
        flags = exclude_kernel * self.user_only | use_clockid * self.monotonic
        return self.pack("IIQQQQQ24xQQIi32x", event.kind, 128, event.config, 1, event.fields, with_id,
                         flags, event.branches, event.registers, event.copy, clock_monotonic)

    def _string(self, text):
        return self.pack("I64s", 64, text.encode())

    def _tracing_data(self):
        page = (b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                b"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")
        return (b"\x17\x08\x44tracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096)
                + b"header_page\0" + self.words(len(page)) + page + b"header_event\0" + self.pack("QII", 0, 0, 1)
                + b"demo\0" + self.pack("I", len(self.formats))
                + b"".join(self.words(len(text)) + text for text in self.formats) + self.pack("IIQ", 0, 0, 0))

    def _sections(self):
        names = b"".join(self._attr(event) + self.pack("I", 1) + self._string(event.name) + self.words(event.id)
                         for event in self.events)
        sections = {6: self._string(self.machine), 12: self.pack("II", len(self.events), 128) + names}
        if self.release:
            sections[4] = self._string(self.release)
        if self.formats:
            sections[1] = self._tracing_data()
        if any(event.branches for event in self.events):
            sections[15] = b""
        return dict(sorted(sections.items()))

    def write(self, path):
        ids = self.words(*(event.id for event in self.events))
        attrs = b"".join(self._attr(event) + self.words(104 + 8 * i, 8) for i, event in enumerate(self.events))
        data, sections = b"".join(self.records), self._sections()
        data_at = 104 + len(ids) + len(attrs)
        index, at = b"", data_at + len(data) + 16 * len(sections)
        for section in sections.values():
            index += self.words(at, len(section))
            at += len(section)
        header = self.words(int.from_bytes(b"PERFILE2", "little"), 104, 144, 104 + len(ids), len(attrs), data_at,
                            len(data), 0, 0, sum(1 << bit for bit in sections), 0, 0, 0)
        Path(path).write_bytes(header + ids + attrs + data + index + b"".join(sections.values()))
        if self.functions:
            Path(path).with_name(f"perf-{self.pid}.map").write_bytes(b"".join(
                b"%x %x %s\n" % (GENERATED + FUNCTION_SIZE * i, FUNCTION_SIZE, name)
                for name, i in self.functions.items()))
        return Path(path)


def perf(*args):
    return harness.run([harness.require_tool("perf"), "--no-pager", *args]).stdout


BRANCHING = """\
volatile unsigned long sink;
static inline __attribute__((always_inline)) void step(unsigned long i) { sink += i; }
__attribute__((noinline)) void leaf(unsigned long n) {
  sink = 0; do step(n); while (--n);
}
static inline __attribute__((always_inline)) void wrapper(unsigned long n) { leaf(n); }
__attribute__((noinline)) void outer(unsigned long n) { wrapper(n); sink++; }
int main(int argc, char **argv) { outer(argc); return 0; }
"""


class Branching:
    """BRANCHING compiled for x86-64, with the run-time addresses of its branches."""

    def __init__(self, folder):
        self.program = harness.compile_program(folder, BRANCHING, "-fPIE", "-pie", "-fno-ipa-cp", name="app")
        listing = harness.run([harness.require_tool("objdump"), "-d", "--no-show-raw-insn", self.program]).stdout
        if "x86-64" not in listing:
            harness.unavailable("the compiler does not build for x86-64")

        def find(pattern):
            return [BASE + int(text, 16) for text in re.search(pattern, listing, re.M).groups()]

        self.loop_end, self.loop_start = find(r"^ *(\w+):\tjne +(\w+) <leaf")
        self.call_leaf, self.leaf, self.after_leaf = find(r"^ *(\w+):\tcall +(\w+) <leaf>\n *(\w+):")
        self.call_outer, self.outer = find(r"^ *(\w+):\tcall +(\w+) <outer>")
        self.leaf_return, = find(r"<leaf>:\n(?:.*\n)*? *(\w+):\tret")

    def recording(self):
        recording = Recording()
        recording.map_program(self.program)
        return recording

    def history(self):
        """One call of leaf that goes round its loop three times, newest entry first."""
        return [branch(self.leaf_return, self.after_leaf, "P", 2, RET),
                branch(self.loop_end, self.loop_start, "M", 30, COND),
                branch(self.loop_end, self.loop_start, "P", 10, COND),
                branch(self.call_leaf, self.leaf, "P", 5, CALL)]

    def open_calls(self):
        return [branch(self.call_leaf, self.leaf), branch(self.call_outer, self.outer)]
