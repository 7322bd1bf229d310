"""Writes small recordings of machines and kernels that the tests do not run on."""
import re
import struct

import sample_writer
from sample_writer import readelf

PID = 4321
KERNEL, USER, CONTEXT_USER = sample_writer.KERNEL, sample_writer.USER, sample_writer.CONTEXT_USER


def words(values):
    return struct.pack(f"<{len(values)}Q", *values)


def build_id(path):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", readelf("-n", path))[1])


def symbols(path):
    """From the name of each symbol to its address and size."""
    rows = re.findall(r"^ *\d+: (\w+) +(\d+) +\w+ .* (\S+)$", readelf("-s", path), re.M)
    return {name: (int(address, 16), int(size)) for address, size, name in rows}


class Recording(sample_writer.Recording):
    """One event, and programs at their link-time addresses. `registers` is the sample's register mask and `copy`
    the room for its stack."""

    def __init__(self, machine="x86_64", release="0.0.0-test", registers=0, copy=0, monotonic=False):
        super().__init__(machine, pid=PID, release=release, monotonic=monotonic, cpus=False)
        self.event("cpu-clock", sample_writer.SOFTWARE, 0, sample_writer.CALLCHAIN, registers=registers, copy=copy)

    def map_program(self, program, path=None):
        super().map_program(program, path, 0, build_id(program))

    def sample(self, ip, chain=(), registers=(), stack=b"", **options):
        options.setdefault("time", len(self.records))
        super().sample(self.events[0], ip, chain=chain, registers=registers, stack=stack, **options)
