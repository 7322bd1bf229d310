"""A recording of a frame loop that stalls once a second, whose every time is known.

Frames take 20 ms: 2 in update, 6 in draw and 12 asleep. One frame in each second takes 40 ms more. In even seconds
that is spent running in collect, and in odd ones asleep in save. The window's times count from the first sample, which
ends the first millisecond.
"""
import sample_writer

MS = 10**6
SECONDS, STALL, STALLED_FRAME = 6, 40, 20
START = sample_writer.FIRST_TIME
FIRST_STALL = START + (STALLED_FRAME * 20 + 2) * MS

SWITCH_FIELDS = (("pid_t prev_pid", 4, 1), ("int prev_state", 4, 1), ("pid_t next_pid", 4, 1))
SLEEPING = 1


class SchedulerRecording(sample_writer.Recording):
    def _tracing_data(self):
        return super()._tracing_data().replace(b"demo\0", b"sched\0")


def write(folder, naps=0):
    """Once a second there are `naps` more sleeps, with no sample between them."""
    recording = SchedulerRecording()
    clock = recording.event("cpu-clock", sample_writer.SOFTWARE, 0, sample_writer.CALLCHAIN)
    switch = recording.event("sched:sched_switch", sample_writer.TRACEPOINT, 9,
                             sample_writer.RAW | sample_writer.CALLCHAIN)
    recording.formats.append(sample_writer.tracepoint_format("sched_switch", 9, SWITCH_FIELDS, '""').encode())
    now = START

    def run(stack, milliseconds):
        nonlocal now
        chain = recording.chain(stack.split(";"))
        for _ in range(milliseconds):
            now += MS
            recording.sample(clock, chain[1], chain=chain, period=MS, time=now)

    def sleep(stack, milliseconds):
        nonlocal now
        chain = recording.chain(stack.split(";"))
        recording.trace(switch, recording.pack("iii", recording.pid, SLEEPING, 0), ip=chain[1], chain=chain, time=now)
        now += milliseconds * MS

    for second in range(SECONDS):
        for frame in range((1000 - STALL) // 20):
            run("main;frame;update", 2)
            if frame == STALLED_FRAME and second % 2 == 0:
                run("main;frame;collect", STALL)
            elif frame == STALLED_FRAME:
                sleep("main;frame;save", STALL)
            run("main;frame;draw", 6)
            for _ in range(1 + naps * (frame == 40)):
                sleep("main;vsync", 12)
    run("main", 1)
    return recording.write(folder / "frames.data")
