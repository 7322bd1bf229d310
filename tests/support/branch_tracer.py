"""Branch records from a real run, on a machine whose processor keeps none.

A program single-steps itself, so every instruction that it ran is known. The histories that hardware would have kept
follow from that; predictions and cycles follow from the simple model here.
"""
import array
import collections
import platform
import re
from typing import NamedTuple

import harness
from sample_writer import BASE, BRANCH_ANY, BRANCH_USER, CALL, COND, RET, Recording, branch

UNCOND, IND, IND_CALL = 2, 3, 5
PENALTY = 15

STEPPER = r"""
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
extern char __executable_start[];
extern void (*const workloads[])(void);
static unsigned steps[1 << 20], n;
static void note(int number, siginfo_t *info, void *context) {
  steps[n++] = (char *) ((ucontext_t *) context)->uc_mcontext.gregs[REG_RIP] - __executable_start;
}
int main(int argc, char **argv) {
  void (*workload)(void) = workloads[atoi(argv[1])];
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
  asm volatile("pushf; orl $0x100, (%%rsp); popf" ::: "memory", "cc");
  workload();
  asm volatile("pushf; andl $~0x100, (%%rsp); popf" ::: "memory", "cc");
  return fwrite(steps, sizeof *steps, n, stdout) != n;
}
"""


class Taken(NamedTuple):
    source: int
    target: int
    kind: int
    mispredicted: bool
    cycles: int  # one for each instruction since the branch before, and the penalties that fell due


def kind_of(text):
    name, _, operand = text.removeprefix("notrack ").partition(" ")
    indirect = "*" in operand
    return {"call": IND_CALL if indirect else CALL, "jmp": IND if indirect else UNCOND, "ret": RET}.get(name, COND)


class Program:
    """`source` compiled for x86-64. `workloads` names those of its functions that can be traced."""

    def __init__(self, folder, source, workloads, flags=("-O2", "-g"), compiler="gcc"):
        if platform.machine() != "x86_64":
            harness.unavailable("only x86-64 programs can step themselves")
        (folder / "stepper.c").write_text(STEPPER)
        self.source, self.workloads = source, workloads
        self.path = harness.compile_program(
            folder, source + f"void (*const workloads[])(void) = {{{', '.join(workloads)}}};\n", "stepper.c", "-fPIE",
            "-pie", name="app", flags=flags, compiler=compiler)
        listing = harness.run([harness.require_tool("objdump"), "-d", "--no-show-raw-insn", self.path]).stdout
        self.text = {BASE + int(at, 16): text for at, text in re.findall(r"^ *([0-9a-f]+):\t(.*)", listing, re.M)}
        self.after = dict(zip(self.text, list(self.text)[1:]))

    def line(self, mark):
        """The number of the line that has the comment `mark`."""
        return self.source[:self.source.index(f"/* {mark} */")].count("\n") + 1

    def trace(self, workload):
        steps = array.array("I", harness.run([self.path, self.workloads.index(workload)], text=False).stdout)
        return Trace(self, [BASE + step for step in steps])


class Trace:
    def __init__(self, program, steps):
        self.program, self.steps, self.taken, self.step_of = program, steps, [], []
        guesses, outcomes, cycles = {}, collections.defaultdict(tuple), 0
        for index, (here, there) in enumerate(zip(steps, steps[1:])):
            # A branch is expected to do what it last did after the same eight outcomes.
            key = here, outcomes[here]
            wrong = guesses.get(key, there) != there and kind_of(program.text[here]) != RET
            guesses[key], outcomes[here] = there, (*outcomes[here][-7:], there)
            cycles += 1
            if there != program.after[here]:
                self.taken.append(Taken(here, there, kind_of(program.text[here]), wrong, cycles))
                self.step_of.append(index)
                cycles = 0
            cycles += PENALTY * wrong

    def histories(self, depth=32, every=1):
        """The entries that a sample would hold after each `every`th taken branch, oldest first."""
        return [self.taken[end - depth:end] for end in range(depth, len(self.taken) + 1, every)]

    def histories_by_time(self, period, depth=32):
        """The same for a sample every `period` cycles."""
        found, now = [], 0
        for end, entry in enumerate(self.taken):
            found += [self.taken[end - depth:end]] * ((now + entry.cycles) // period - now // period) * (end >= depth)
            now += entry.cycles
        return found

    def write(self, path, histories, kinds=BRANCH_ANY, types=False, cycles=True, program=None):
        """A recording whose samples are at the newest target of each history."""
        recording = Recording()
        recording.map_program(self.program.path, program)
        event = recording.event("cycles", branches=BRANCH_USER | kinds)
        for history in histories:
            recording.sample(event, history[-1].target, branches=[
                branch(it.source, it.target, "PM"[it.mispredicted], it.cycles * cycles, it.kind * types)
                for it in reversed(history)])
        return recording.write(path)


LOOPS = """\
#define FUNCTION __attribute__((noinline, noipa))
volatile unsigned sink, four = 4, five = 5, twenty = 20, many = 256;
static unsigned seed = 1;
static inline unsigned draw(void) { return (seed = seed * 1103515245 + 12345) >> 16; }
static inline __attribute__((always_inline)) void add(unsigned i) { sink += i; }
FUNCTION void spin(unsigned n) {
  do add(n); while (--n); /* spin */
}
FUNCTION void long_runs(void) { for (int i = 0; i < 6; i++) spin(many); }
FUNCTION void two_lengths(void) { for (int i = 0; i < 60; i++) spin(i & 1 ? four : twenty); }
FUNCTION void short_and_long(void) { for (int i = 0; i < 32; i++) spin(i % 4 == 1 ? many : four); }
FUNCTION void nest(unsigned rows, unsigned columns) {
  for (unsigned i = 0; i < rows; i++) /* rows */
    for (unsigned k = 0; k < columns; k++) /* columns */
      add(k);
}
FUNCTION void nested(void) { for (int i = 0; i < 20; i++) nest(four, five); }
FUNCTION void one(void) { sink++; }
FUNCTION void two(void) { sink += 2; }
FUNCTION void onward(void) { sink--; one(); }
FUNCTION void call_each(unsigned n) {
  do { onward(); one(); } while (--n); /* calls */
}
FUNCTION void calling(void) { for (int i = 0; i < 20; i++) call_each(four); }
FUNCTION __attribute__((cold)) void rare(void) { sink = 0; }
FUNCTION void fork_each(unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    if (i == 2) { rare(); continue; }
    if (__builtin_expect(i & 1, 0)) { sink *= 3; continue; }
    sink++;
  }
}
FUNCTION void forking(void) { for (int i = 0; i < 30; i++) fork_each(five); }
FUNCTION void descend(unsigned n) { if (n) { descend(n - 1); sink++; descend(n - 1); sink++; } }
FUNCTION void recursing(void) { descend(five + 2); sink++; }
void (*volatile const targets[])(void) = {one, one, one, two};
FUNCTION void dispatching(void) {
  for (int i = 0; i < 200; i++) targets[i % 4](); /* dispatch */
}
FUNCTION void guessing(void) {
  for (int i = 0; i < 800; i++)
    if (draw() & 1) /* coin */
      sink++;
}
"""
WORKLOADS = ["long_runs", "two_lengths", "short_and_long", "nested", "calling", "forking", "recursing", "dispatching",
             "guessing"]
