"""Writes recordings of threads whose every millisecond is given.

    run = Run()
    main = run.main()
    main.run("main;think", 20).block("main;save;fsync", 5).exit()
    run.write(folder / "perf.data")

Stacks are outermost first. Their functions are in a library that is compiled for the purpose, each on a line of its
own; those in LIBRARY count as the system's, and those in KERNEL as the kernel's.
"""
import functools
import re

import harness
from sample_writer import (BASE, CALLCHAIN, CONTEXT_USER, FIRST_TIME, PID, RAW, SOFTWARE, TRACEPOINT, USER, Recording,
                           tracepoint_format)

OWN = ("main worker think draw collect_garbage save parse render load_index search append flush_log take_job "
       "compile").split()
LIBRARY = ("malloc free memcpy write fsync usleep pthread_join pthread_mutex_lock pthread_mutex_unlock "
           "pthread_cond_wait pthread_cond_signal waitpid").split()
KERNEL = ["do_syscall_64", "asm_exc_page_fault", "do_exit", "do_futex", "ksys_write", "__x64_sys_write",
          "__x64_sys_openat", "vfs_read"]
KERNEL_BASE, CONTEXT_KERNEL = 0xffffffffc0000000, 2**64 - 128
MS = 10**6
COMM, EXIT, FORK, SAMPLE, SWITCH, KSYMBOL = 3, 4, 7, 9, 14, 17
SWITCH_OUT, PREEMPTED = 1 << 13, 1 << 14


@functools.cache
def library():
    """The file, and an address in each of its functions."""
    def define(names):
        return "".join(f'void {name}(void) {{ __asm__("nop; nop; nop; nop"); }}\n' for name in names)
    source = define(OWN) + '#line 1 "/usr/include/system.h"\n' + define(LIBRARY)
    path = harness.compile_program(harness.scratch(), source, name="app",
                                   flags=("-g", "-w", "-fno-builtin", "-nostdlib", "-shared", "-fPIC"))
    symbols = harness.run([harness.require_tool("nm"), path]).stdout
    return path, {name: BASE + int(address, 16) + 4 for address, name in re.findall(r"(\w+) T (\w+)", symbols)}


def place(name):
    """Where an OWN function is, as "app.c:3"."""
    return f"app.c:{OWN.index(name) + 1}"


class Thread:
    """Each call goes on from `now`, in milliseconds, and returns the thread."""

    def __init__(self, recording, pid, tid, now):
        self.recording, self.pid, self.tid, self.now = recording, pid, tid, now

    def _sample(self, event, stack, at, raw=None):
        rec, names = self.recording, stack.split(";")[::-1]
        kernel = [KERNEL_BASE + 0x100 * KERNEL.index(name) + 8 for name in names if name in KERNEL]
        user = [library()[1][name] for name in names if name not in KERNEL]
        chain = [CONTEXT_KERNEL] * bool(kernel) + kernel + [CONTEXT_USER] + user
        body = rec.pack("QQIIQQQ", event.id, chain[1], self.pid, self.tid, rec.stamp(at), 0, MS if raw is None else 1)
        body += rec.words(len(chain), *chain)
        if raw is not None:
            raw = rec.pack("HBBi", event.config, 0, 0, self.tid) + raw
            raw += bytes((4 - len(raw)) % 8)
            body += rec.pack("I", len(raw)) + raw
        rec.timed.append((rec.stamp(at), rec.pack("IHH", SAMPLE, 1 if kernel else USER, 8 + len(body)) + body))

    def run(self, stack, ms):
        for i in range(ms):
            self._sample(self.recording.clock, stack, self.now + i + 0.001)
        self.now += ms
        return self

    def _leave(self, stack, ms, preempted):
        rec = self.recording
        if rec.traces:
            self._sample(rec.switch, stack, self.now - 0.0001, rec.pack("iiq", self.tid, 0, 0 if preempted else 1))
        if rec.switches:
            rec.note(SWITCH, SWITCH_OUT | PREEMPTED * preempted, b"", self, self.now)
            rec.note(SWITCH, 0, b"", self, self.now + ms)
        self.now += ms
        return self

    def block(self, stack, ms):
        return self._leave(stack, ms, False)

    def preempt(self, stack, ms):
        return self._leave(stack, ms, True)

    def wake(self, other, stack):
        if self.recording.traces:
            self._sample(self.recording.waking, stack, self.now - 0.0002, self.recording.pack("i", other.tid))
        return self

    def start(self, tid, name, process=False):
        """Returns the new thread."""
        rec = self.recording
        child = Thread(rec, tid if process else self.pid, tid, self.now)
        rec.note(FORK, 0, rec.pack("IIIIQ", child.pid, self.pid, tid, self.tid, rec.stamp(self.now)), self, self.now)
        return rec.introduce(child, name)

    def exit(self):
        rec = self.recording
        rec.note(EXIT, 0, rec.pack("IIIIQ", self.pid, 0, self.tid, 0, rec.stamp(self.now - 0.0003)), self,
                 self.now - 0.0003)


class Run(Recording):
    """With `traces` it has the scheduler's tracepoints, and with `switches` the records of those."""

    def __init__(self, n_cpus=4, switches=True, traces=True):
        self.timed, self.n_cpus, self.switches, self.traces = [], n_cpus, switches, traces and switches
        super().__init__()
        self.clock = self.event("cpu-clock", SOFTWARE, 0, CALLCHAIN)
        if self.traces:
            self.switch = self._tracepoint("sched_switch", ("pid_t prev_pid", 4, 1), ("pid_t next_pid", 4, 1),
                                           ("long prev_state", 8, 1))
            self.waking = self._tracepoint("sched_waking", ("pid_t pid", 4, 1))
        self.map_program(library()[0])
        for i, name in enumerate(KERNEL):
            self.add(KSYMBOL, 0, self.pack("QIHH", KERNEL_BASE + 0x100 * i, 0x100, 1, 0) + name.encode() + b"\0")

    def _tracepoint(self, name, *fields):
        event = self.event("sched:" + name, TRACEPOINT, 500 + len(self.events), CALLCHAIN | RAW)
        self.formats.append(tracepoint_format(name, event.config, fields, '""').encode())
        return event

    @staticmethod
    def stamp(ms):
        return FIRST_TIME + round(ms * MS)

    def add(self, kind, misc, body):
        self.note(kind, misc, body, Thread(self, PID, PID, 0), -FIRST_TIME / MS)

    def note(self, kind, misc, body, thread, at):
        body += bytes(-len(body) % 8) + self.pack("IIQQQ", thread.pid, thread.tid, self.stamp(at), 0, 1)
        self.timed.append((self.stamp(at), self.pack("IHH", kind, misc, 8 + len(body)) + body))

    def introduce(self, thread, name):
        self.note(COMM, USER, self.pack("II", thread.pid, thread.tid) + name.encode() + b"\0", thread, thread.now)
        if self.switches:
            self.note(SWITCH, 0, b"", thread, thread.now)
        return thread

    def main(self, name="app"):
        return self.introduce(Thread(self, PID, PID, 0), name)

    def _attr(self, event):
        attr, sample_id_all = bytearray(super()._attr(event)), 1 << 18
        attr[40:48] = self.words(sample_id_all)
        return bytes(attr)

    def _tracing_data(self):
        return super()._tracing_data().replace(b"demo\0", b"sched\0")

    def _sections(self):
        return dict(sorted({**super()._sections(), 7: self.pack("II", self.n_cpus, self.n_cpus)}.items()))

    def write(self, path):
        self.records = [record for _, record in sorted(self.timed, key=lambda pair: pair[0])]
        return super().write(path)


def contended(**options):
    """Two workers take turns at a lock, each holding it for 20 ms in flush_log. It lasts 200 ms."""
    run = Run(**options)
    main = run.main()
    one, two = main.start(PID + 1, "worker"), main.start(PID + 2, "worker")
    for turn in range(10):
        holder, waiter = (one, two) if turn % 2 == 0 else (two, one)
        waiter.block("worker;append;pthread_mutex_lock", 20)
        holder.run("worker;append;flush_log", 20).wake(waiter, "worker;append;pthread_mutex_unlock")
    for worker in (one, two):
        worker.run("worker", 1).exit()
    main.block("main;pthread_join", 201).run("main", 1).exit()
    return run


def build(**options):
    """make runs three compilers, of which the second is the long pole. It lasts 320 ms."""
    run = Run(**options)
    make = run.main("make").run("main", 10)
    for i, ms in enumerate((50, 300, 80)):
        driver = make.start(PID + 10 * (i + 1), "gcc", process=True).run("main", 2)
        driver.start(driver.pid + 1, "cc1", process=True).run("main;compile", ms).exit()
        driver.block("main;waitpid", ms).run("main", 1).exit()
    make.block("main;waitpid", 303).run("main", 7).exit()
    return run
