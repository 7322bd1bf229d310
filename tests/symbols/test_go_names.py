"""Stripped Go programs, against what the same program's symbols and DWARF say. GO chooses the compiler."""
import os
import shutil

import harness
from symbolize import resolve, section, symbols, tool

SOURCE = """package main

var sink int

func inner(i int) { sink += i * i }

func middle(i int) {
    inner(i)
    sink ^= 5
}

//go:noinline
func cold(n int) {
    for i := 0; i < n; i++ {
        middle(i)
    }
}

func main() { cold(sink) }
"""


def frames(answer):
    return [[(frame["name"], frame["file"], frame["line"]) for frame in entry["frames"]] for entry in answer.addresses]


class StrippedGo(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.home = harness.scratch()
        (cls.home / "main.go").write_text(SOURCE)

    def build(self, name, *flags):
        """The program, its stripped copy, and the addresses of main.cold, which is no piece of "main"."""
        go = os.environ.get("GO") or harness.require_tool("go")
        harness.run([go, "build", "-o", name, *flags, "main.go"], cwd=self.home,
                    env={"GOCACHE": str(self.home / "cache"), "GOTOOLCHAIN": "local", "GOPROXY": "off",
                         "CGO_ENABLED": "1", "CC": "gcc"})
        program, stripped = self.home / name, self.home / f"{name}-stripped"
        tool("strip", "-o", stripped, program)
        start, size = next((start, size) for symbol, start, size in symbols(program) if symbol == "main.cold")
        return program, stripped, range(start, start + size)

    def test_names_lines_and_inlined_calls(self):
        source = str(self.home / "main.go")
        for name, *flags in [("plain",),
                             ("pie", "-buildmode=pie", "-ldflags=-linkmode=external -extldflags=-fuse-ld=lld")]:
            with self.subTest(name):
                program, stripped, addresses = self.build(name, *flags)
                answer = resolve(stripped, addresses)
                self.assertIn([("main.inner", source, 5), ("main.middle", source, 8), ("main.cold", source, 15)],
                              frames(answer))
                self.assertEqual(frames(answer), frames(resolve(program, addresses)))
                self.assertTrue(answer.status["has_symbols"])
                self.assertEqual(resolve(stripped, addresses[:1], "--detail=1").names, ["main.cold"])

    def test_damaged_table_is_reported(self):
        _, stripped, addresses = self.build("plain")
        damaged = shutil.copy(stripped, self.folder / "damaged")
        with open(damaged, "r+b") as file:
            file.seek(section(damaged, ".gopclntab")[1] + 8)
            file.write(b"\xff" * 8)
        answer = resolve(damaged, addresses[:1])
        self.assertEqual(answer.names, [None])
        self.assertIn("table of functions", answer.problems)


if __name__ == "__main__":
    harness.main()
