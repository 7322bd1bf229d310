"""Writes small recordings of machines and kernels that the tests do not run on."""
import re
import struct
from pathlib import Path

import harness

PID = 4321
KERNEL, USER = 1, 2
CONTEXT_USER = 2**64 - 512

SAMPLE_IP_TID_TIME = 0x7
SAMPLE_CALLCHAIN = 1 << 5
SAMPLE_REGS_USER = 1 << 12
SAMPLE_STACK_USER = 1 << 13
ATTR_USE_CLOCKID, CLOCK_MONOTONIC = 1 << 25, 1
RECORD_SAMPLE, RECORD_MMAP2 = 9, 10
MISC_BUILD_ID = 1 << 14
FEATURE_RELEASE, FEATURE_MACHINE = 4, 6


def padded(data):
    return data + bytes(-len(data) % 8)


def words(values):
    return struct.pack(f"<{len(values)}Q", *values)


def readelf(*args):
    return harness.run([harness.require_tool("readelf"), "-W", *args]).stdout


def build_id(path):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", readelf("-n", path))[1])


def symbols(path):
    """From the name of each symbol to its address and size."""
    rows = re.findall(r"^ *\d+: (\w+) +(\d+) +\w+ .* (\S+)$", readelf("-s", path), re.M)
    return {name: (int(address, 16), int(size)) for address, size, name in rows}


class Recording:
    """One process and one event. `registers` is the sample's register mask and `copy` the room for its stack."""

    def __init__(self, machine="x86_64", release="0.0.0-test", registers=0, copy=0, monotonic=False):
        self.features = {FEATURE_RELEASE: release, FEATURE_MACHINE: machine}
        self.registers, self.copy = registers, copy
        self.flags = ATTR_USE_CLOCKID if monotonic else 0
        self.records = []

    def add(self, kind, misc, body):
        self.records.append(struct.pack("<IHH", kind, misc, 8 + len(body)) + body)

    def map(self, path, start, length, offset=0, identity=b"", mode=USER):
        pid = PID if mode == USER else -1
        self.add(RECORD_MMAP2, mode | (MISC_BUILD_ID if identity else 0),
                 struct.pack("<iiQQQB3x20sII", pid, pid, start, length, offset, len(identity), identity, 5, 2)
                 + padded(str(path).encode() + b"\0"))

    def map_program(self, program, path=None):
        for offset, start, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", readelf("-l", program)):
            self.map(path or program, int(start, 16), int(size, 16), int(offset, 16), build_id(program))

    def sample(self, ip, chain=(), registers=(), stack=b"", mode=USER, bits=64, time=None):
        body = struct.pack("<QiiQQ", ip, PID, PID, time or len(self.records), len(chain)) + words(chain)
        if self.registers:
            body += words([1 if bits == 32 else 2, *registers])
        if self.copy:
            stack = stack[:self.copy]
            body += words([self.copy]) + stack.ljust(self.copy, b"\0") + words([len(stack)])
        self.add(RECORD_SAMPLE, mode, body)

    def write(self, path):
        fields = (SAMPLE_IP_TID_TIME | SAMPLE_CALLCHAIN | (SAMPLE_REGS_USER if self.registers else 0)
                  | (SAMPLE_STACK_USER if self.copy else 0))
        attr = struct.pack("<IIQQQ8xQ32xQIi16x", 1, 96, 0, 1, fields, self.flags, self.registers, self.copy,
                           CLOCK_MONOTONIC)
        data = b"".join(self.records)
        data_at = 104 + len(attr)
        texts = [struct.pack("<I64s", 64, text.encode()) for text in self.features.values()]
        texts_at = data_at + len(data) + 16 * len(texts)
        header = b"PERFILE2" + words([104, len(attr), 104, len(attr), data_at, len(data), 0, 0,
                                      sum(1 << bit for bit in self.features), 0, 0, 0])
        index = b"".join(words([texts_at + i * len(text), len(text)]) for i, text in enumerate(texts))
        Path(path).write_bytes(header + attr + data + index + b"".join(texts))
        return path
