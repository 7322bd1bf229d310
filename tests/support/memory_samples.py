"""Writes a recording like that of `perf mem record`, which needs hardware that tests cannot count on."""
from sample_writer import CALLCHAIN, DATA_SRC, WEIGHT, Recording

PID = 3999996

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


def write(folder, accesses):
    """Returns the recording. Its functions are generated code, named by a map beside it."""
    recording = Recording(pid=PID, cpus=False)
    event = recording.event("r1cd", 4, 0x1cd, CALLCHAIN | WEIGHT | DATA_SRC)
    for stack, source, latency, count in accesses:
        chain = recording.chain(stack.split(";"))
        for _ in range(count):
            recording.sample(event, chain[1], chain=chain, period=1000, weight=latency, data_src=source)
    return recording.write(folder / "memory.data")
