"""Wall-clock time of a program that computes, sleeps and waits on a lock for known times.

The program reports how long each step really took, so a busy machine moves both sides alike.
"""
import harness

PROGRAM = r"""
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#define CALLED __attribute__((noinline))
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;
volatile long sink;
static long now(clockid_t id) { struct timespec t; clock_gettime(id, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
CALLED void compute(void) { long end = now(CLOCK_THREAD_CPUTIME_ID) + 200000000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) for (int i = 0; i < 100000; i++) sink++; }
CALLED void doze(void) { usleep(300000); sink++; }
CALLED void contend(void) { pthread_mutex_lock(&lock); sink++; }
static void *hold(void *unused) { pthread_mutex_lock(&lock); pthread_barrier_wait(&ready); usleep(400000);
  pthread_mutex_unlock(&lock); return unused; }
#define TIMED(step) do { long start = now(CLOCK_MONOTONIC); step(); \
  fprintf(out, #step " %ld\n", now(CLOCK_MONOTONIC) - start); } while (0)
int main(void) {
  FILE *out = fopen("times", "w");
  pthread_t holder;
  TIMED(compute); TIMED(doze);
  pthread_barrier_init(&ready, 0, 2); pthread_create(&holder, 0, hold, 0); pthread_barrier_wait(&ready);
  TIMED(contend);
  return fclose(out);
}
"""


class Waiting(harness.TestCase):
    def test_known_times(self):
        program = harness.compile_program(self.folder, PROGRAM, "-pthread")
        recording = harness.record(self.folder, [program], "-e", "cpu-clock/period=1000000/", "-m", "8M",
                                   "-e", "sched:sched_switch", "--switch-events", "--call-graph", "dwarf")
        took = {name: int(time) for name, time in map(str.split, (self.folder / "times").read_text().splitlines())}

        for step, time in took.items():
            with self.subTest(step):
                report = harness.cli_json("report", "--event", "wall-clock", "--focus", step, recording)
                blocked = sum(r["total_period"] for r in report["rows"] if r["symbol"] == "[blocked]")
                self.assertAlmostEqual(report["matched_period"] / time, 1, delta=0.15)
                self.assertAlmostEqual(blocked / time, 0 if step == "compute" else 1, delta=0.15)

        cpu = harness.cli_json("report", "--focus", "doze", recording)
        self.assertLess(cpu["matched_period"], took["doze"] / 10)


if __name__ == "__main__":
    harness.main()
