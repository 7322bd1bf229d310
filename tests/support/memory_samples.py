"""Writes a recording like that of `perf mem record`, which needs hardware that tests cannot count on."""
import struct
from pathlib import Path

PID = 3999996
BASE, FUNCTION_SIZE = 0x10000, 0x100
CONTEXT_USER = 2**64 - 512
# IP, TID, TIME, CALLCHAIN, WEIGHT and DATA_SRC
SAMPLE_TYPE = 0x7 | 1 << 5 | 1 << 14 | 1 << 15

LOAD, STORE = 0x2, 0x4
HIT, MISS, L1, L2, L3, RAM = (bit << 5 for bit in (0x2, 0x4, 0x8, 0x20, 0x40, 0x80))
SNOOP_MODIFIED, TLB_MISS = 0x10 << 19, 0x4 << 26

# The stack, the data source, the latency, and how many such samples there are.
LOADS = [
    ("main;scan", LOAD | HIT | L1, 5, 600),
    ("main;scan", LOAD | HIT | L2, 20, 50),
    ("main;chase", LOAD | HIT | L1, 5, 40),
    ("main;chase", LOAD | HIT | RAM | TLB_MISS, 300, 50),
    ("main;chase;chase", LOAD | HIT | L3 | SNOOP_MODIFIED, 80, 10),
    ("main;chase;hash", LOAD | MISS | L3, 200, 20),
    ("main;scan", LOAD, 8, 5),
]
STORES = [("main;fill", STORE | HIT | L1, 0, 30), ("main;fill", STORE | MISS | L1, 0, 10)]


def _record(kind, body):
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def write(folder, accesses):
    """Returns the recording. Its functions are generated code, named by a map beside it."""
    names = sorted({name for stack, *_ in accesses for name in stack.split(";")})
    Path(folder, f"perf-{PID}.map").write_text(
        "".join(f"{BASE + i * FUNCTION_SIZE:x} {FUNCTION_SIZE:x} {name}\n" for i, name in enumerate(names)))

    records = [_record(3, struct.pack("<ii8s", PID, PID, b"app")),
               _record(1, struct.pack("<iiQQQ8s", PID, PID, BASE, 1 << 20, 0, b"//anon"))]
    for stack, source, latency, count in accesses:
        chain = [BASE + names.index(name) * FUNCTION_SIZE + 0x10 for name in reversed(stack.split(";"))]
        for _ in range(count):
            records.append(_record(9, struct.pack(f"<QiiQQQ{len(chain)}QQQ", chain[0], PID, PID, len(records) * 10**6,
                                                  len(chain) + 1, CONTEXT_USER, *chain, latency, source)))

    attr = struct.pack("<IIQQQ64x16x", 4, 96, 0x1cd, 1000, SAMPLE_TYPE)
    data = b"".join(records)
    header = struct.pack("<8s6Q48x", b"PERFILE2", 104, len(attr), 104, len(attr), 104 + len(attr), len(data))
    path = Path(folder, "memory.data")
    path.write_bytes(header + attr + data)
    return path
