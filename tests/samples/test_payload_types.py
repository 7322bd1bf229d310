"""Payloads decoded as a struct. The compiler lays the bytes out, so it is the judge of where each field is."""
import struct

import harness
from sample_writer import BPF_OUTPUT, RAW, SOFTWARE, Recording

EVENT = """
enum state { IDLE, BUSY, FAILED = -2 };
typedef struct { short x, y; } point;
struct event {
  unsigned long long started;
  enum state state, odd;
  char comm[8];
  point corners[2];
  unsigned char grid[2][3];
  union { unsigned int word; unsigned short halves[2]; } either;
  struct { signed char tiny; _Bool ok; };
  unsigned int low : 3, : 2, wide : 17;
  int negative : 5;
  double ratio;
  void *pointer;
};
struct event event __attribute__((section(".event"))) = {
  0xfffffffffffffffe, FAILED, 7, "worker", {{1, -2}, {3, 4}}, {{1, 2, 3}, {4, 5, 255}}, {0x00050005}, {-128, 1},
  5, 99999, -9, 0.1 + 0.2, (void *) 0xabc0};
"""
FIELDS = {
    "started": 2**64 - 2, "state": "FAILED", "odd": 7, "comm": "worker",
    "corners": [{"x": 1, "y": -2}, {"x": 3, "y": 4}], "grid": [[1, 2, 3], [4, 5, 255]],
    "either": {"word": 0x50005, "halves": [5, 5]}, "tiny": -128, "ok": True, "low": 5, "wide": 99999, "negative": -9,
    "ratio": 0.1 + 0.2, "pointer": "0xabc0"}


class Types(harness.TestCase):
    def compile(self, source, *flags, compiler="gcc"):
        return harness.compile_program(self.folder, source, name="types", compiler=compiler, flags=("-g", *flags))

    def initial_bytes(self, path):
        dump = harness.run([harness.require_tool("readelf"), "-x", ".event", path]).stdout
        return bytes.fromhex("".join(line[13:48] for line in dump.splitlines() if line.startswith("  0x")))

    def write(self, *payloads, order="<"):
        recording = Recording(order=order)
        event = recording.event("evt", SOFTWARE, BPF_OUTPUT, RAW)
        for payload in payloads:
            recording.sample(event, raw=payload)
        return recording.write(self.folder / "perf.data")

    def decode(self, path, name, *payloads, order="<"):
        return harness.cli_json_lines("script", "--payload-type", f"{path}:{name}", self.write(*payloads, order=order))

    def refusal(self, option, status=1):
        return harness.cli("script", "--payload-type", option, self.write(b"1234"), status=status).stderr

    def test_every_kind_of_field_from_every_kind_of_file(self):
        for compiler, *flags in (("gcc", "-c"), ("gcc", "-c", "-gdwarf-2"), ("gcc", "-c", "-m32"),
                                 ("gcc", "-shared", "-gz"), ("gcc", "-shared", "-gdwarf-4", "-fdebug-types-section"),
                                 ("gcc", "-shared", "-gsplit-dwarf"), ("clang", "-c", "-target", "bpfel"),
                                 ("clang", "-c", "-target", "bpfeb"), ("clang", "-c", "-target", "bpfel", "-gdwarf-4")):
            with self.subTest(compiler=compiler, flags=flags):
                path = self.compile(EVENT, *flags, compiler=compiler)
                sample, = self.decode(path, "event", self.initial_bytes(path), order=">" if "bpfeb" in flags else "<")
                self.assertEqual(sample["fields"], FIELDS)
                self.assertNotIn("fields_incomplete", sample)

    def test_text_has_the_fields_on_one_line(self):
        path = self.compile(EVENT, "-c")
        recording = self.write(self.initial_bytes(path))
        text = harness.cli_text("script", "--payload-type", f"{path}:struct event", recording)
        self.assertIn('      BPF fields: started=18446744073709551614 state=FAILED odd=7 comm="worker" '
                      "corners=[{x=1 y=-2} {x=3 y=4}] grid=[[1 2 3] [4 5 255]] either={word=327685 halves=[5 5]} "
                      "tiny=-128 ok=true low=5 wide=99999 negative=-9 ratio=0.30000000000000004 pointer=0xabc0\n", text)

    def test_a_short_payload_shows_what_fits_and_says_so(self):
        path = self.compile(EVENT, "-c")
        data = self.initial_bytes(path)
        samples = self.decode(path, "event", b"", data[:4], data[:20], data[:28])
        whole = {name: FIELDS[name] for name in ("started", "state", "odd")}
        self.assertEqual([sample["fields"] for sample in samples],
                         [{}, {}, whole, {**whole, "comm": "worker", "corners": FIELDS["corners"][:1]}])
        self.assertTrue(all(sample["fields_incomplete"] for sample in samples))
        self.assertIn("odd=7 [incomplete]\n",
                      harness.cli_text("script", "--payload-type", f"{path}:event", self.write(data[:20])))

    def test_a_flexible_array_takes_the_rest(self):
        path = self.compile("typedef struct { int n; char text[]; } line; line *used;", "-c")
        self.assertEqual(self.decode(path, "line", b"\3\0\0\0abc\0\0\0\0\0")[0]["fields"], {"n": 3, "text": "abc"})

    def test_an_empty_array_before_other_members_takes_nothing(self):
        path = self.compile("struct marked { int a; int mark[0]; int b, c; } used;", "-c")
        self.assertEqual(self.decode(path, "marked", struct.pack("<3i", 1, 2, 3))[0]["fields"],
                         {"a": 1, "mark": [], "b": 2, "c": 3})

    def test_cpp_scopes_and_bases(self):
        path = self.compile("namespace net { struct Base { int id; }; enum class Kind : char { Get, Put };"
                            "struct Request : Base { static int count; Kind kind; } used; }", "-c", compiler="g++")
        self.assertEqual(self.decode(path, "net::Request", b"\7\0\0\0\1" + bytes(7))[0]["fields"],
                         {"id": 7, "kind": "Put"})

    def test_control_characters_stay_out_of_the_terminal(self):
        path = self.compile("struct named { char name[12]; } used;", "-c")
        text = harness.cli_text("script", "--payload-type", f"{path}:named", self.write(b"\033[2J\nab\xff\0\0\0\0"))
        self.assertRegex(text, r'BPF fields: name="[^\033\n]*ab[^\n]*"\n')

    def test_a_type_of_the_other_byte_order_is_refused(self):
        path = self.compile(EVENT, "-c", "-target", "bpfeb", compiler="clang")
        self.assertIn("byte order", self.refusal(f"{path}:event"))

    def test_refusals_name_the_cause(self):
        path = self.compile(EVENT, "-c")
        self.assertIn("FILE:TYPE", self.refusal(path, status=2))
        self.assertIn("no struct called “evnt”", self.refusal(f"{path}:evnt"))
        self.assertIn("No such file", self.refusal(f"{path}.gone:event"))
        self.assertIn("not an ELF", self.refusal(f"{path}.c:event"))
        self.assertIn("Build it with -g", self.refusal(f"{self.compile(EVENT, '-c', '-g0')}:event"))


if __name__ == "__main__":
    harness.main()
