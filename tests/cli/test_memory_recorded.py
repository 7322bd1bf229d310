"""Cache lines and mappings from real watchpoints and page faults."""
import platform
import shutil

import data_samples
import harness

# The threads hand a turn to and fro, so that they alternate however busy the machine is.
SHARING = """\
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
struct { volatile long hits, misses; volatile int low, high; } __attribute__((aligned(64))) totals;
sem_t turns[2];
void take_turns(int own, volatile long *counter, volatile int *half) {
  for (int i = 0; i < 20; i++) { sem_wait(&turns[own]); *counter = i; *half = i; sem_post(&turns[!own]); }
}
void *second(void *counter) { take_turns(1, counter, &totals.high); return 0; }
void *first(void *unused) { take_turns(0, &totals.hits, &totals.low); return 0; }
void *alone(void *counter) { for (int i = 0; i < 20; i++) *(volatile long *) counter = i; return 0; }
int main(int argc, char **argv) {
  pthread_t thread;
  sem_init(&turns[0], 0, 1); sem_init(&turns[1], 0, 0);
  if (!strcmp(argv[1], "apart")) {
    totals.hits = 0;
    pthread_create(&thread, 0, alone, (void *) &totals.hits); pthread_join(thread, 0);
    pthread_create(&thread, 0, alone, (void *) &totals.misses); pthread_join(thread, 0);
    totals.misses = 0;
  } else if (!strcmp(argv[1], "rounds")) {
    for (int i = 0; i < 4; i++) {
      totals.hits = 0; pthread_create(&thread, 0, alone, (void *) &totals.misses); pthread_join(thread, 0);
    }
  } else if (!strcmp(argv[1], "crew")) {
    pthread_t other;
    totals.hits = 0;
    pthread_create(&thread, 0, second, (void *) &totals.misses); pthread_create(&other, 0, first, 0);
    pthread_join(thread, 0); pthread_join(other, 0);
  } else if (!strcmp(argv[1], "fork")) {
    alone((void *) (fork() ? &totals.hits : &totals.misses)); wait(0);
  } else if (!strcmp(argv[1], "exec")) {
    totals.hits = 0; execl(argv[0], argv[0], "fork", (char *) 0);
  } else {
    pthread_create(&thread, 0, second, (void *) (strcmp(argv[1], "true") ? &totals.misses : &totals.hits));
    take_turns(0, &totals.hits, &totals.low); pthread_join(thread, 0);
  }
  return 0;
}
"""

LIBRARY = """\
struct { long size; char pages[64][4096]; } __attribute__((aligned(4096))) cache;
void fill(void) { for (int i = 1; i < 64; i++) cache.pages[i][0] = 1; }
"""
FAULTS = """\
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
void fill(void);
void touch(volatile char *bytes, int pages) { for (int i = 0; i < pages; i++) bytes[4096 * i] = 1; }
int main(void) {
  static char scratch[40 * 4096] __attribute__((aligned(4096)));
  volatile char deep[200 * 4096];
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  fill(); touch(scratch, 40); touch(malloc(20 * 4096), 20);
  touch(mmap(0, 100 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 100);
  for (int i = 199; i >= 0; i--) deep[4096 * i] = 1;
  return 0;
}
"""


class Watchpoints(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        if platform.machine() != "x86_64":
            harness.unavailable("the watchpoints are those of x86-64")
        cls.program = harness.compile_program(harness.scratch(), SHARING, "-no-pie", "-pthread")
        cls.totals = data_samples.list_symbols(cls.program)["totals"]

    def watch(self, mode, offsets=(0, 8), access="w"):
        events = [word for offset in offsets for word in ("-e", f"mem:{self.totals + offset:#x}/8:{access}:u")]
        self.recording = harness.record(self.folder, [self.program, mode], *events, "-c", "1", "-d")
        return [(row["reason"] or row["sharing"], row["threads"], {it["name"]: it["samples"] for it in row["places"]})
                for row in harness.cli_json("memory", "--by", "line", self.recording)["rows"]]

    def findings(self):
        return [it["kind"] for it in harness.cli_json("findings", self.recording)["findings"]]

    def test_false_sharing(self):
        self.assertEqual(self.watch("false"), [("false", 2, {"totals.hits": 20, "totals.misses": 20})])
        self.assertEqual(self.findings(), ["false-sharing"])

    def test_true_sharing(self):
        self.assertEqual(self.watch("true"), [("true", 2, {"totals.hits": 40})])
        self.assertEqual(self.findings(), ["true-sharing"])

    def test_threads_that_never_overlap(self):
        self.assertEqual(self.watch("apart"), [("apart", 3, {"totals.hits": 21, "totals.misses": 21})])
        self.assertEqual(self.findings(), [])

    def test_rounds_of_threads_stay_apart_among_several_files(self):
        self.assertEqual(self.watch("rounds"), [("apart", 5, {"totals.hits": 4, "totals.misses": 80})])
        other = shutil.copy(self.recording, self.folder / "other.data")
        both = harness.cli_json("memory", "--by", "line", self.recording, other)["rows"]
        self.assertEqual([row["reason"] for row in both], ["apart", "apart"])

    def test_the_thread_that_sets_up_does_not_compete(self):
        self.assertEqual(self.watch("crew"), [("false", 3, {"totals.hits": 21, "totals.misses": 20})])
        self.assertIn("2 threads compete", harness.cli_text("findings", self.recording))

    def test_each_process_and_each_program_has_its_own_memory(self):
        self.assertCountEqual(self.watch("exec"), [("one-thread", 1, {"totals.hits": 20}),
                                                   ("one-thread", 1, {"totals.misses": 20}),
                                                   ("one-thread", 1, {"totals.hits": 1})])

    def test_a_watchpoint_over_two_fields(self):
        self.assertEqual(self.watch("false", [16]), [("wide-watchpoint", 2, {"totals.{low|high}": 40})])
        layout = harness.cli_json("memory", "--by", "variable", self.recording)["rows"][0]["layout"]
        self.assertEqual([(it["name"], it["size"]) for it in layout if it["samples"]], [("totals.{low|high}", 8)])

    def test_reads_and_writes_alike(self):
        self.assertEqual(self.watch("false", access="rw")[0][0], "unknown-access")


class Go(harness.TestCase):
    def test_the_fields_of_a_variable(self):
        if platform.machine() != "x86_64":
            harness.unavailable("the watchpoints are those of x86-64")
        program = harness.compile_go(self.folder,
                                     "package main\nvar table struct { head [8192]byte; tail [8192]byte }\n"
                                     "func main() { table.tail[5000] = 1 }\n", "app")
        address = data_samples.list_symbols(program)["main.table"] + 8192 + 5000
        recording = harness.record(self.folder, [program], "-e", f"mem:{address:#x}/1:w:u", "-c", "1", "-d")
        row, = harness.cli_json("memory", "--by", "line", recording)["rows"]
        self.assertEqual([place["name"] for place in row["places"]], ["main.table.tail[5000]"])


class PageFaults(harness.TestCase):
    def test_libraries_statics_and_mappings(self):
        library = harness.compile_program(self.folder, LIBRARY, "-shared", "-fPIC", name="libcache.so")
        program = harness.compile_program(self.folder, FAULTS, "-O0", "-fPIE", "-pie", library)
        # Meson's setting would make malloc() touch the pages first.
        recording = harness.record(self.folder, [program], "-e", "page-faults:u", "-c", "1", "-d",
                                   env={"MALLOC_PERTURB_": None})

        def sums(by, *options):
            found = harness.cli_json("memory", "--by", by, *options, recording)["rows"]
            return {(row["name"], row["mapping"]["name"]): row["samples"] for row in found}

        self.assertEqual(sums("field", "--function", "fill"), {("cache.pages[][]", "libcache.so"): 63})
        touched = sums("variable", "--function", "touch")
        self.assertEqual((touched["scratch", "program"], touched["[anonymous]", "[anonymous]"]), (40, 100))
        self.assertIn(touched["[heap]", "[heap]"], (19, 20))
        in_main = sums("mapping", "--function", "main", "--self")
        self.assertGreaterEqual(in_main["[stack]", "[stack]"], 195)
        self.assertNotIn(("[unknown]", "[unknown]"), in_main)


if __name__ == "__main__":
    harness.main()
