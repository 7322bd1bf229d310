"""bpf-output and tracepoint payloads, written here and recorded live, against `perf script`."""
import os
import struct

import harness
from sample_writer import BPF_OUTPUT, RAW, SOFTWARE, Recording, perf

REQUEST = (("long delta", 8, 1), ("char comm[8]", 8, 0), ("__data_loc char[] path", 4, 0),
           ("unsigned int flags", 4, 0), ("u16 ports[2]", 4, 0))
REQUEST_FORMAT = ('"%s %s delta=%ld flags=%s port=%u", REC->comm, __get_str(path), REC->delta, '
                  '__print_flags(REC->flags, "|", { 1, "READ" }, { 4, "SYNC" }), REC->ports[1]')


def request(recording, path=b"/etc/hosts\0", delta=-5):
    return recording.pack("q8sII2H", delta, b"worker", len(path) << 16 | 36, 5, 80, 443) + path


class Case(harness.TestCase):
    def write(self, recording):
        return recording.write(self.folder / "perf.data")

    def assert_script_is_perfs(self, path, *options):
        self.assertEqual(harness.cli_text("script", *options, path), perf("script", *options, "-i", path))


class BpfOutput(Case):
    def write_payloads(self, *payloads):
        recording = Recording()
        event = recording.event("evt", SOFTWARE, BPF_OUTPUT, RAW)
        for payload in payloads:
            recording.sample(event, raw=payload)
        return self.write(recording)

    def test_text_is_perfs(self):
        self.assert_script_is_perfs(self.write_payloads(
            b"Raise a BPF event!\0\0", b"full", bytes(4), b"two\0strings\0", b"12345678\1\2\3\4",
            b"x" * 65000 + bytes(4)))

    def test_only_text_and_then_nuls_is_a_string(self):
        cases = {b"abc\0": "abc", b"a\0\0\0": "a", bytes(4): "", b"full": None, b"a\0b\0": None, b"ab\n\0": None,
                 b"\xc3\xa9\0\0": None, b"a": None, b"": None}
        samples = harness.cli_json_lines("script", self.write_payloads(*cases))
        self.assertEqual({bytes.fromhex(sample["raw"]): sample.get("string") for sample in samples}, cases)


class Registers(Case):
    def test_text_is_perfs(self):
        for machine in ("x86_64", "aarch64"):
            recording = Recording(machine)
            recording.sample(recording.event("cycles", registers=0b11000011), registers=[1, 2**64 - 1, 0x7FF0, 0])
            self.assert_script_is_perfs(self.write(recording), "-F", "tid,uregs")


class Tracepoints(Case):
    def test_line_and_fields_in_both_byte_orders(self):
        for order in "<>":
            recording = Recording(order=order)
            recording.trace(recording.tracepoint("request", REQUEST, REQUEST_FORMAT), request(recording))
            sample, = harness.cli_json_lines("script", self.write(recording))
            self.assertEqual(sample["trace"], "worker /etc/hosts delta=-5 flags=READ|SYNC port=443")
            self.assertEqual(sample["fields"], {"delta": -5, "comm": "worker", "path": "/etc/hosts", "flags": 5,
                                                "ports": [80, 443]})

    def test_text_is_perfs(self):
        recording = Recording()
        recording.trace(recording.tracepoint("request", REQUEST, REQUEST_FORMAT), request(recording))
        recording.trace(recording.tracepoint("tick", [("int n", 4, 1)], '"n=%03d", REC->n'), b"\7\0\0\0")
        self.assert_script_is_perfs(self.write(recording))

    def test_hex_where_there_is_no_format(self):
        recording = Recording()
        recording.trace(recording.tracepoint("bare"), b"abcd")
        path = self.write(recording)
        self.assertRegex(harness.cli_text("script", path), r"Raw output: 0000: f4 01 .*\n +0008: 61 62 63 64 +abcd")
        self.assertNotIn("fields", harness.cli_json_lines("script", path)[0])

    def test_a_short_payload_is_not_padded_with_zeros(self):
        recording = Recording()
        recording.trace(recording.tracepoint("request", REQUEST, REQUEST_FORMAT), request(recording)[:12])
        self.assertIn(": delta=-5 [incomplete]\n", harness.cli_text("script", self.write(recording)))

    def test_a_payload_cannot_write_to_the_terminal(self):
        recording = Recording()
        recording.trace(recording.tracepoint("request", REQUEST, REQUEST_FORMAT), request(recording, b"\033[2J\nx\0"))
        text = harness.cli_text("script", self.write(recording))
        self.assertEqual((text.count("\n"), text.count("\033")), (1, 0))

    def test_a_bad_print_format_leaves_the_fields_and_the_other_events(self):
        for bad in ('"%d", 1 / REC->n', '"%d", 1 % REC->n', '"%d", __unknown(REC->n)', '"%d", (((', '"%s", REC->gone',
                    '"%2000000000d", REC->n', '"%s", __print_hex(REC->n, 2000000000)',
                    '"%d", ' + "(" * 200000 + "1" + ")" * 200000):
            with self.subTest(bad[:40]):
                recording = Recording()
                events = [recording.tracepoint(name, [("int n", 4, 1)], text)
                          for name, text in (("bad", bad), ("good", '"n is %d", REC->n'))]
                for event in events * 3:
                    recording.trace(event, bytes(4))
                samples = harness.cli_json_lines("script", self.write(recording))
                self.assertEqual([sample["trace"] for sample in samples], ["n=0", "n is 0"] * 3)

    def test_fields_that_point_outside_the_payload_are_left_out(self):
        recording = Recording()
        event = recording.tracepoint("wild", [("int n", 4, 1), ("__data_loc char[] text", 4, 0)],
                                     '"%s", __get_str(text)')
        recording.trace(event, struct.pack("<iI", 3, 0xFFFFFFF0))
        sample, = harness.cli_json_lines("script", self.write(recording))
        self.assertEqual((sample["fields"], sample["fields_incomplete"]), ({"n": 3}, True))


PROGRAM = """
#include <unistd.h>
__attribute__((noinline)) int handle(int id, const char *path) { return getpgid(4000000 + id) + path[0]; }
int main(void) { for (int i = 0; i < 3; i++) handle(i, "GET /index"); usleep(1000); return 0; }
"""
BPF = """
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
struct { __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); __uint(key_size, 4); __uint(value_size, 4);
         __uint(max_entries, CPUS); } output SEC(".maps");
SEC("syscalls:sys_enter_getpgid") int on_call(long *context) {
  struct call { int number; char name[8]; } call = { context[2] - 4000000, "getpgid" };
  if (call.number >= 0 && call.number < 3)
    bpf_perf_event_output(context, &output, BPF_F_CURRENT_CPU, &call, sizeof call);
  return 0;
}
char _license[] SEC("license") = "GPL";
"""


class Live(Case):
    def setUp(self):
        harness.require_recording("-e", "syscalls:sys_enter_getpgid")
        self.program = harness.compile_program(self.folder, PROGRAM, "-O0")

    def test_tracepoints(self):
        path = harness.record(self.folder, [self.program], "-e",
                              "syscalls:sys_enter_getpgid,sched:sched_process_exec,raw_syscalls:sys_exit")
        self.assert_script_is_perfs(path)
        samples = harness.cli_json_lines("script", "--event", "syscalls:sys_enter_getpgid", path)
        self.assertEqual([sample["fields"]["pid"] for sample in samples], [4000000, 4000001, 4000002])

    def test_uprobes(self):
        name = f"perfscope_test_{os.getpid()}:handle"
        probe = [harness.require_tool("perf"), "probe", "-q"]
        if harness.run([*probe, "-x", self.program, "-a", f"{name}=handle id path:string"], status=None).returncode:
            harness.unavailable("cannot add a uprobe here")
        self.addCleanup(harness.run, [*probe, "-d", name])
        path = harness.record(self.folder, [self.program], "-e", name)
        self.assert_script_is_perfs(path)
        fields = [sample["fields"] for sample in harness.cli_json_lines("script", path)]
        self.assertEqual([(field["id"], field["path_string"]) for field in fields],
                         [(i, "GET /index") for i in range(3)])

    def test_bpf_output(self):
        if harness.run(["pkg-config", "--exists", "libbpf"], status=None).returncode:
            harness.unavailable("libbpf's headers are not installed")
        machine = harness.run(["gcc", "-dumpmachine"]).stdout.strip()
        probe = harness.compile_program(self.folder, BPF, name="probe.o", compiler="clang", flags=(
            "-O2", "-g", "-c", "-target", "bpf", f"-DCPUS={os.cpu_count()}", f"-I/usr/include/{machine}"))
        path = harness.record(self.folder, [self.program], "-e", "bpf-output/no-inherit,name=evt/",
                              "-e", f"{probe}/map:output.event=evt/")
        ours, perfs = ([line for line in text.splitlines() if "evt:" not in line]
                       for text in (harness.cli_text("script", path), perf("script", "-i", path)))
        self.assertEqual(ours, perfs)
        samples = harness.cli_json_lines("script", "--payload-type", f"{probe}:call", path)
        self.assertEqual([sample["fields"] for sample in samples], [{"number": i, "name": "getpgid"} for i in range(3)])


if __name__ == "__main__":
    harness.main()
