"""Recordings that perf makes here with many options, against what perf reads back from them."""
import collections
import os
import signal
import subprocess
import time

import harness

BUSY = ["awk", "BEGIN { while (i < 2e6) i++ }"]
CLOCK = ("-e", "cpu-clock:u", "-F", "2000")

OPTIONS = {
    "compressed_stacks": (*CLOCK, "-z", "--call-graph", "dwarf,1024"),
    "compressed_folder": (*CLOCK, "-z", "--threads", "-g"),
    "folder": (*CLOCK, "--threads"),
    "two_events": (*CLOCK, "-e", "page-faults/period=1/u"),
    "leader_sampling": ("-e", "{cpu-clock,task-clock}:Su"),
    "every_field": (*CLOCK, "-d", "-W", "-R", "-T", "--sample-cpu", "--sample-identifier", "--transaction",
                    "--data-page-size", "--code-page-size", "--user-regs", "-I"),
    "side_band": (*CLOCK, "--switch-events", "--buildid-mmap", "-s"),
    "no_times": ("-e", "cpu-clock:u", "-c", "100000", "--per-thread", "--no-timestamp"),
}


def counts_of_perf(recording):
    text = harness.run(["perf", "script", "-F", "event", "-G", "-i", recording]).stdout
    return collections.Counter(line.strip().removesuffix(":") for line in text.splitlines() if line.strip())


def counts(info):
    return {event["name"]: event["samples"] for event in info["events"] if event["samples"]}


class Recorded(harness.TestCase):
    def test_options(self):
        for name, options in OPTIONS.items():
            with self.subTest(name):
                recording = harness.record(self.folder, BUSY, *options, name=name)
                self.assertEqual(counts(harness.cli_json("info", recording)), counts_of_perf(recording))
                self.assertNotIn("malformed", harness.cli_text("dump", "--no-hex", recording))

    def test_pipe_on_standard_input(self):
        harness.require_recording(*CLOCK)
        stream = harness.run(["perf", "record", "-qN", "--no-bpf-event", *CLOCK, "-o", "-", "--", *BUSY], text=False)
        (self.folder / "pipe.data").write_bytes(stream.stdout)
        self.assertEqual(counts(harness.cli_json("info", "-", input=stream.stdout)),
                         counts_of_perf(self.folder / "pipe.data"))

    def test_killed_recorder(self):
        harness.require_recording(*CLOCK)
        for options in ((), ("-z",)):
            with self.subTest(options):
                recording = self.folder / f"killed{len(options)}.data"
                command = ["perf", "record", "-qN", "--no-bpf-event", *CLOCK, *options, "-m", "2", "-o", recording,
                           "--", "awk", "BEGIN { while (1) i++ }"]
                with subprocess.Popen(command, start_new_session=True) as recorder:
                    try:
                        while recorder.poll() is None and (not recording.exists() or recording.stat().st_size < 8000):
                            time.sleep(0.02)
                    finally:
                        os.killpg(recorder.pid, signal.SIGKILL)
                info = harness.cli_json("info", recording)
                self.assertGreater(counts(info)["cpu-clock:u"], 0)
                self.assertIn("not finished", " ".join(info["warnings"]))

    def test_dump_by_type(self):
        recording = harness.record(self.folder, BUSY, *CLOCK)
        text = harness.cli_text("dump", "--type", "comm", recording)
        self.assertIn("PERF_RECORD_COMM exec: awk:", text)
        self.assertNotIn("PERF_RECORD_SAMPLE", text)
        self.assertIn("not a record type", harness.cli("dump", "--type", "nothing", recording, status=2).stderr)


if __name__ == "__main__":
    harness.main()
