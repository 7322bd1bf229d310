"""The timeline, on a written recording of 100 ms in which every time is known.

    app     prepare to 20 ms; blocked in take_job until worker wakes it at 60; no CPU until 64; finish
    worker  crunch from 10 to 60 ms, with a request from 30 to 50
    late    another process, from 80 to 90 ms
    and the idle task, which app takes the CPU from
"""
import shlex

import harness
import window
from sample_writer import CALLCHAIN, FIRST_TIME, PID, RAW, SOFTWARE, TRACEPOINT, Recording, tracepoint_format
from window import find_view, wait_for_name

MS = 10**6
WORKER, LATE = PID + 1, 5000
CPU_CLOCK, PAGE_FAULTS = 0, 2


class Scheduled(Recording):
    """A recording whose tracepoints are the scheduler's."""

    def _tracing_data(self):
        return super()._tracing_data().replace(b"demo\0", b"sched\0")

    def sched_event(self, name, fields):
        event = self.event("sched:" + name, TRACEPOINT, 500 + len(self.events), RAW | CALLCHAIN)
        self.formats.append(tracepoint_format(name, event.config, fields, '""').encode())
        return event

    def at(self, ms, event, tid, stack=(), body=None, period=1):
        raw = b"" if body is None else self.pack("HBBi", event.config, 0, 0, tid) + body
        self.sample(event, self.function(stack[-1] if stack else "main"), tid, chain=self.chain(stack), period=period,
                    raw=raw + bytes((4 - len(raw)) % 8), time=FIRST_TIME + int(ms * MS))


def write_recording(folder):
    recording = Scheduled()
    clock = recording.event("cpu-clock", SOFTWARE, CPU_CLOCK, CALLCHAIN)
    faults = recording.event("page-faults", SOFTWARE, PAGE_FAULTS)
    switch = recording.sched_event("sched_switch", [("int prev_pid", 4, 1), ("int next_pid", 4, 1),
                                                    ("long prev_state", 8, 1)])
    waking = recording.sched_event("sched_waking", [("int pid", 4, 1)])
    begin = recording.tracepoint("request_begin", [("int balance", 4, 1)])
    end = recording.tracepoint("request_end", [])
    recording.name_thread(WORKER, "worker")

    for ms in range(101):
        if ms <= 20 or ms > 64:
            recording.at(ms, clock, PID, ["main", "prepare" if ms <= 20 else "finish"], period=MS)
        if 10 < ms <= 60:
            recording.at(ms, clock, WORKER, ["work", "crunch"], period=MS)
    recording.at(20, switch, PID, ["main", "take_job"], recording.pack("iiq", PID, 0, 1))
    recording.at(60, waking, WORKER, ["work", "hand_over"], recording.pack("i", PID))
    recording.at(64, switch, 0, ["idle"], recording.pack("iiq", 0, PID, 0))
    recording.at(30, begin, WORKER, body=recording.pack("i", -1234))
    recording.at(50, end, WORKER, body=b"")
    recording.at(30, faults, WORKER, period=77)

    recording.pid = LATE
    recording.name_thread(LATE, "late")
    for ms in range(81, 91):
        recording.at(ms, clock, LATE, period=MS)
    recording.pid = PID
    return recording.write(folder / "perf.data")


class Timeline(window.TestCase):
    def setUp(self):
        self.app = self.start(write_recording(self.folder))
        self.app.show_page("samples")
        self.view = find_view(self.app, "Timeline.")
        self.hear("^All Processes\nTrack 1 of 6")
        x, y, _, _ = self.app.box(self.view)
        self.app.click((x + 20, y + 8))

    def hear(self, pattern):
        try:
            wait_for_name(self.app, self.view, "(?s)" + pattern)
        except AssertionError as error:
            self.fail(f"{error}\nThe name is {self.view.name!r}")

    def command(self):
        self.app.activate("win.copy-command")
        return " ".join(shlex.split(self.app.clipboard()))

    def find_track(self, text, n_tracks):
        """Leaves the cursor on the last track that is found."""
        self.app.key("slash")
        self.app.type(text)
        self.hear(f"Track . of {n_tracks}")
        self.app.key("Return", "Page_Down")

    def test_a_wait_leads_to_its_waker(self):
        app = self.app
        app.key("Down", "Down")
        self.hear(f"^app, thread {PID}")
        x, y, width, height = app.box(self.view)
        app.click((x + width // 2, y + height // 2 - 2))
        self.hear("Blocked for 40.0 ms.*\ntake_job\n← main")
        app.wait_for_text(f"app ({PID}) at 0.020000 s · take_job ← main")
        app.wait_for_text(f"Woken by worker ({WORKER}) in hand_over · Meanwhile: 40.0 ms in crunch · "
                          "Then waited 4.00 ms for a CPU")

        app.press("Go to Waker")
        self.hear("^worker, thread.*At 0.060")
        app.wait_for_text(f"Sample of sched:sched_waking · worker ({WORKER}) at 0.060000 s · hand_over ← work")

        app.key("Up", "comma")
        app.wait_for_text("Blocked for 40.0 ms")
        app.key("period")
        app.wait_for_text("Waited 4.00 ms for a CPU")
        app.key("Escape")
        app.wait_for_no_text("Deselect")

    def test_the_critical_path_goes_from_thread_to_thread(self):
        app = self.app
        app.key("Down", "Down", "c", "Home", *["Right"] * 20)
        self.hear(rf"^app.*At 0.040.*The critical path is in worker \({WORKER}\)")
        self.assertRegex(self.command(), f"--path-of[ =]{PID}")
        app.key("Down")
        self.hear("^worker.*On the critical path")
        app.key(*["Right"] * 11)
        self.hear(rf"At 0.062.*The critical path is in app \({PID}\)")

    def test_tracks_are_found_pinned_hidden_and_leave(self):
        app = self.app
        self.find_track("LAT", 2)
        self.hear("^late, thread 5000\nTrack 2 of 2")
        app.key("p")
        self.hear("^late.*Track 1 of 2, pinned")
        app.key("slash", "Escape")
        self.hear("^late.*Track 1 of 6, pinned")
        app.key("Delete")
        self.hear("^All Processes\nTrack 1 of 5")
        app.key("Menu")
        app.wait_for_menu()
        app.key("s")
        self.hear("Track 1 of 6")
        app.wait_for_menu(shown=False)

        app.key("End", "shift+Left", "z")
        self.hear("Track 1 of 3")
        app.press("Show All")
        self.hear("Track 1 of 6")

    def test_busy_threads_and_spans(self):
        app = self.app
        app.key("Home", *["Right"] * 8)
        self.hear("At 0.016.*Running: 2.0 threads")
        app.key(*["Right"] * 23)
        self.hear("At 0.062.*Running: 0.0 threads\nWaiting for a CPU: 1.0 threads")

        self.find_track("worker", 3)
        app.key(*["Left"] * 11)
        self.hear("^worker.*At 0.040.*Span of 20.0 ms: demo:request_begin,demo:request_end.*\ncrunch\n← work")
        app.key("s")
        self.hear(r"Selected: 0.0300 s – 0.0500 s")

    def test_samples_shares_the_clock_the_event_and_the_selection(self):
        app = self.app
        app.key("Down", "Down", "Home", *["Right"] * 5, "Return")
        app.wait(lambda: (app.selected_row("Samples") or [""])[0] == "0.010000", "the list to follow")

        app.activate("win.event", "wall-clock")
        app.wait_for_text("samples and waits")
        self.assertEqual(app.wait(lambda: app.selected_row("Samples"))[0], "0.010000")
        app.key("space")
        app.wait_for_text("59 samples and waits")
        app.activate("win.sample-at", "0.0201")
        app.wait_for_text("Waited 4.00 ms for a CPU")
        blocked = next(row for row in app.rows("Samples") if "Blocked" in row)
        self.assertLessEqual({"0.020000", "take_job", "40.0 ms"}, set(blocked))


if __name__ == "__main__":
    harness.main()
