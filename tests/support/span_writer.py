"""Writes recordings of spans, with waits and losses at known times. Times are milliseconds from the start."""
from sample_writer import CALLCHAIN, FIRST_TIME, PID, SOFTWARE, TRACEPOINT, USER, Recording

MS = 10**6
BEGIN, END = "sdt_app:request__begin", "sdt_app:request__end"
PAIR = f"{BEGIN},{END}"
SAMPLE, LOST, SWITCH, SWITCH_OUT = 9, 2, 14, 1 << 13


def at(milliseconds):
    return FIRST_TIME + round(milliseconds * MS)


class Traced(Recording):
    def __init__(self):
        self.marks = {}
        super().__init__()
        self.clock = self.event("cpu-clock", SOFTWARE, 0, CALLCHAIN)
        self.leaving = self.event("context-switches", SOFTWARE, 3, CALLCHAIN)

    def _attr(self, event):
        sample_id_all = 1 << 18
        attr = super()._attr(event)
        return attr[:40] + self.words(sample_id_all) + attr[48:]

    def add(self, kind, misc, body, time=0, tid=PID):
        if kind != SAMPLE:
            body += bytes(-len(body) % 8) + self.pack("IIQQQ", self.pid, tid, time, 0, 1)
        super().add(kind, misc, body)

    def mark(self, name, time, tid=PID, stack=("main",), period=1):
        if name not in self.marks:
            self.marks[name] = self.event(name, TRACEPOINT, 500 + len(self.events), CALLCHAIN)
        self.sample(self.marks[name], self.function(stack[-1]), tid, chain=self.chain(stack), time=at(time),
                    period=period)

    def span(self, start, end, tid=PID):
        self.mark(BEGIN, start, tid)
        self.mark(END, end, tid)

    def work(self, name, start, length, tid=PID):
        """A sample in the middle of each millisecond."""
        for i in range(length):
            self.sample(self.clock, self.function(name), tid, chain=self.chain(["main", name]),
                        time=at(start + i + 0.5), period=MS)

    def wait(self, name, start, end, tid=PID):
        self.sample(self.leaving, self.function(name), tid, chain=self.chain(["main", name]), time=at(start))
        self.add(SWITCH, USER | SWITCH_OUT, b"", at(start), tid)
        self.add(SWITCH, USER, b"", at(end), tid)

    def lose(self, time):
        self.add(LOST, USER, self.words(1, 7), at(time))


def requests():
    """40 requests that parse for 4 ms. Every tenth also rebuilds a cache for 20 ms and waits on a disk for 30 ms."""
    recording, now = Traced(), 0
    for i in range(1, 41):
        length = 54 if i % 10 == 0 else 4
        recording.span(now, now + length)
        recording.work("parse", now, 4)
        if i % 10 == 0:
            recording.work("rebuild_cache", now + 4, 20)
            recording.wait("read_disk", now + 24, now + 54)
        recording.work("between", now + length, 2)
        now += length + 2
    return recording
