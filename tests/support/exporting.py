"""What the tests of exports share: a recording whose every number is known, and readers of the formats."""
import csv
import io
import xml.etree.ElementTree
from collections import Counter

import harness
import sample_writer

EXAMPLE = harness.SOURCE_ROOT / "data/example/example.data"
SVG = "{http://www.w3.org/2000/svg}"
PID, BASE = 3999996, sample_writer.GENERATED

HOSTILE_NAMES = [
    "=cmd|' /C calc'!A0", "+1+1", "-[Foo bar:]", "@SUM(A1)", "\uff1d1+1", "a;=1+1", "comma,quote\"'", "semi;colon",
    "</title><script>alert(1)</script>", "]]></script><g onload=\"alert(2)\">", "&amp;&lt;&undefined;", "%s%n$&",
    "std::map<int, char>::operator[]", "名前のある関数", "back\\slash",
]
# Bytes in the symbol file, and how every output spells them.
SPELLED_NAMES = {b"bell\x07tab\tend": r"bell\x07tab\x09end", b"bad\xff\xfe": r"bad\xff\xfe",
                 b"cr\rx": r"cr\x0dx", "flip\u202ex".encode(): r"flip\xe2\x80\xaex"}


def write_recording(folder, samples, threads=None, branches=()):
    """A recording of cpu-clock in generated code, from (stack, period) or (stack, period, thread) in time order.

    A stack lists names, outermost first; `threads` names each thread; every sample has the `branches`, which are
    (from, to, mispredicted, cycles). Each leaves a little after where branches arrive, so that blocks have bytes.
    """
    recording = sample_writer.Recording(pid=PID, cpus=False)
    event = recording.event("cpu-clock", sample_writer.SOFTWARE, 0, sample_writer.CALLCHAIN,
                            branches=sample_writer.BRANCH_ANY * bool(branches))
    for i, name in enumerate(threads or []):
        recording.name_thread(PID + i, name)
    for time, (stack, period, *thread) in enumerate(samples, 1):
        chain = recording.chain(stack)
        entries = [sample_writer.branch(recording.function(source) + 8, recording.function(target), "PM"[missed],
                                        cycles)
                   for source, target, missed, cycles in branches]
        recording.sample(event, chain[1], PID + sum(thread), chain=chain, branches=entries, period=period,
                         time=time * 10**6)
    return recording.write(folder / "known.data")


def write_known(folder):
    """10 ms in 5 samples: lex 4 ms, walk 3 ms (recursive), parse 2 ms and draw 1 ms, the last in a second thread."""
    return write_recording(folder, [
        (["main", "parse", "lex"], 1_000_000), (["main", "parse", "lex"], 3_000_000), (["main", "parse"], 2_000_000),
        (["main", "walk", "walk"], 3_000_000), (["work", "draw"], 1_000_000, 1),
    ], [b"app", b"painter"], [("parse", "lex", True, 10), ("main", "parse", False, 4)])


def write_hostile(folder):
    """Returns the recording, where main calls each odd name for 1 ms, and those names as they should read."""
    recording = write_recording(folder, [(["main", name], 1_000_000) for name in [*HOSTILE_NAMES, *SPELLED_NAMES]],
                                [b"=<a>;\"\n&"])
    return recording, [*HOSTILE_NAMES, *SPELLED_NAMES.values()]


def export(name, *args, **options):
    """The bytes of an export in the format `name`."""
    return harness.cli("export", "--format", name, *args, text=False, **options).stdout


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline=""), strict=True))


def read_svg(content):
    """The root element, and a dictionary for each frame."""
    root = xml.etree.ElementTree.fromstring(content)
    frames = []
    for title, rect, label in (nodes := root.find(f"{SVG}g[@id='frames']")):
        node, (name, cost) = nodes[len(frames)], title.text.split("\n")
        frames.append({"name": name, "cost": cost, "label": label.text or "", "fill": rect.get("fill"),
                       **{key: int(node.get("data-" + key)) for key in ("depth", "value")},
                       **{key: float(rect.get(key)) for key in ("x", "y", "width")}})
    return root, frames


def read_folded(content):
    stacks = Counter()
    for line in content.decode().splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(count)
    return stacks
