"""Runs tests/bench/symbolize, and reads what binutils say of the same files."""
import json
import re
from dataclasses import dataclass

import harness

PROGRAM = harness.BUILD_ROOT / "tests/bench/symbolize"

# The one instruction of `inner` is marked, so that a test knows the frames of its address by construction.
CHAIN = r"""#define INLINE static inline __attribute__((always_inline))
volatile long sink;
INLINE void inner(void) { __asm__ volatile(".globl mark\n.type mark, %object\nmark: nop"); }
INLINE void middle(void) { sink++; if (sink > 9) sink = 3;
  inner(); if (sink > 7) sink = 5; }
__attribute__((noinline, used)) void leaf(void) { sink = 1;
  middle(); sink = 2; }
int main(void) { leaf(); return sink == 1; }
"""
CHAIN_FRAMES = [("inner", 3), ("middle", 5), ("leaf", 7)]


@dataclass
class Answer:
    addresses: list
    status: dict
    messages: str

    @property
    def frames(self):
        return self.addresses[0]["frames"]

    @property
    def names(self):
        return [frame["name"] for frame in self.frames]

    @property
    def problems(self):
        return " ".join(self.status["problems"])

    def functions(self, name):
        """The distinct functions called `name`, in any frame."""
        return {frame["function"] for entry in self.addresses for frame in entry["frames"] if frame["name"] == name}


def resolve(path, addresses, *options, **run_options):
    done = harness.run([PROGRAM, *options, path], input="".join(f"{a:x}\n" for a in sorted(addresses)), **run_options)
    *answers, status = map(json.loads, done.stdout.splitlines())
    return Answer(answers, status, done.stderr)


def tool(name, *arguments, **options):
    return harness.run([harness.require_tool(name), *arguments], **options).stdout


def symbols(path):
    """(name, address, size) of everything in the symbol table."""
    rows = [line.split() for line in tool("readelf", "--wide", "--syms", path).splitlines()]
    return [(row[7], int(row[1], 16), int(row[2], 0)) for row in rows if len(row) >= 8 and row[0][:-1].isdigit()]


def address_of(path, name):
    return next(address for symbol, address, _ in symbols(path) if symbol == name)


def section(path, name):
    """(address, offset, size), or None."""
    found = re.search(rf"\] {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)", tool("readelf", "--wide", "--sections", path))
    return found and tuple(int(number, 16) for number in found.groups())


def all_of(path, name=".text"):
    address, _, size = section(path, name)
    return range(address, address + size)


def build_id(path):
    return re.search(r"Build ID: (\w+)", tool("readelf", "--notes", path))[1]


def split_off_debug(program, debug, link=True):
    debug.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", program, debug)
    tool("strip", program)
    if link:
        tool("objcopy", f"--add-gnu-debuglink={debug}", program)
