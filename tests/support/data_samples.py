"""Writes recordings with data addresses, like those of `perf mem record` and `perf c2c record`."""
import os
import re

import harness
import sample_writer
from memory_samples import HIT, L1, L3, LOAD, SNOOP_MODIFIED, STORE
from sample_writer import ADDR, BASE, DATA_SRC, FIRST_TIME, INTERVAL, PID, USER, WEIGHT

PHYS_ADDR = 1 << 19
READ, WRITE, HITM = LOAD | HIT | L1, STORE | HIT | L1, LOAD | HIT | L3 | SNOOP_MODIFIED
LATENCY = {READ: 5, WRITE: 0, HITM: 100}
HEAP = 0x55E000000000

PROGRAM = """\
struct stats { long hits, misses; char name[16]; } __attribute__((aligned(64))) totals;
struct worker { int id; long done; };
struct { short kind; struct worker workers[4]; } __attribute__((aligned(64))) pool = { 1 };
__attribute__((noinline)) void hit(void) { totals.hits++; }
__attribute__((noinline)) void miss(void) { totals.misses++; }
int main(void) { hit(); miss(); return pool.kind; }
"""


def list_symbols(program):
    listing = harness.run([harness.require_tool("nm"), program]).stdout
    return {name: int(address, 16) for address, name in re.findall(r"^(\w+) \w (\S+)$", listing, re.M)}


class Recording(sample_writer.Recording):
    """Loads and stores are two events. A thread's number tells its CPU."""

    def __init__(self, program=None, physical=False, **options):
        super().__init__(**options)
        fields = ADDR | WEIGHT | DATA_SRC | PHYS_ADDR * physical
        self.loads = self.event("cpu/mem-loads/P", 4, 0x1cd, fields)
        self.stores = self.event("cpu/mem-stores/P", 4, 0x82d0, fields)
        self.symbols = list_symbols(program) if program else {}
        if program:
            self.map_program(program)

    def at(self, name):
        return BASE + self.symbols[name]

    def map_data(self, name, start, length=1 << 20, pid=PID, shared=False, inode=0, offset=0):
        self.add(10, USER | 1 << 13, self.pack("iiQQQ8xQ8xII", pid, pid, start, length, offset, inode, 3, 2 - shared)
                 + os.fsencode(name) + b"\0")

    def access(self, thread, source, address, pid=PID, code=None, physical=0, cpu=None):
        event = self.stores if source & STORE else self.loads
        self.add(9, USER, self.pack(
            "QQIIQQIIQQQ", event.id, self.at(code) if code else BASE, pid, pid + thread,
            FIRST_TIME + self.n_samples * INTERVAL, address, thread % 2 if cpu is None else cpu, 0, 1,
            LATENCY[source], source) + (self.words(physical) if event.fields & PHYS_ADDR else b""))
        self.n_samples += 1

    def _sections(self):
        """`perf c2c` needs the CPUs and their nodes."""
        nodes = self.pack("IIQQ", 1, 0, 1 << 20, 1 << 20) + self._string("0-1")
        return dict(sorted({**super()._sections(), 7: self.pack("II", 2, 2), 14: nodes}.items()))


def compile_program(folder):
    return harness.compile_program(folder, PROGRAM, "-fPIE", "-pie", name="app")


def write_contention(folder, program):
    """`totals` is falsely shared, `pool.workers[1].done` truly, and a line of the heap is only read."""
    recording = Recording(program)
    recording.map_data("[heap]", HEAP)
    for turn in range(30):
        for thread, code in enumerate(["hit", "miss"]):
            recording.access(thread, HITM, recording.at("totals") + 8 * thread, code=code)
            recording.access(thread, WRITE, recording.at("totals") + 8 * thread, code=code)
            if turn < 10:
                recording.access(thread, HITM, recording.at("pool") + 32, code="main")
                recording.access(thread, WRITE, recording.at("pool") + 32, code="main")
            if turn < 5:
                recording.access(thread, READ, HEAP + 0x48 + 8 * thread, code="main")
    return recording.write(folder / "contention.data")
