"""Stacks that pass through the C library, the vdso and the kernel, recorded with --call-graph dwarf."""
import harness

COMMON = """
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#define CALLED __attribute__((noinline, used))
static volatile long sink;
CALLED static void spin(void) { for (long i = 0; i < 40000000; i++) sink += i; }
"""


class Recorded(harness.TestCase):
    def stacks(self, source, *flags, event="cpu-clock:u", copy=8192):
        """Outermost first, with the program's name for a frame of its own and the binary's for any other."""
        program = harness.compile_program(self.folder, COMMON + source, "-fomit-frame-pointer", "-pthread", *flags)
        recording = harness.record(self.folder, [program], "-e", event, "-F", "2000", "-m", "4M",
                                   "--call-graph", f"dwarf,{copy}")
        return [";".join(frame["symbol"] if frame["dso"] == "program" or frame["symbol"] == "[truncated]"
                         else frame["dso"] for frame in reversed(sample["frames"]))
                for sample in harness.cli_json_lines("script", "--no-inline", recording)]

    def assert_all(self, stacks, part, pattern):
        chosen = [stack for stack in stacks if part in stack]
        self.assertGreater(len(chosen), 5, stacks[-3:])
        for stack in set(chosen):
            self.assertRegex(stack, pattern)

    def test_signal_handler(self):
        stacks = self.stacks("""
            CALLED static void handler(int number) { spin(); _exit(0); }
            CALLED static void victim(void) { __builtin_trap(); }
            int main(void) { signal(SIGILL, handler); signal(SIGTRAP, handler); victim(); }""", copy=16384)
        self.assert_all(stacks, "spin", r"^_start;.*main;victim;[^;]+;handler;spin$")

    def test_thread(self):
        stacks = self.stacks("""
            static void *work(void *data) { spin(); return 0; }
            int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); return pthread_join(t, 0); }""")
        self.assert_all(stacks, "spin", r"^(libc[^;]*;)+work;spin$")

    def test_vdso(self):
        stacks = self.stacks("""
            struct timespec t;
            int main(void) { for (int i = 0; i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC, &t); }""")
        self.assert_all(stacks, "[vdso]", r"^_start;.*;main;libc[^;]*(;\[vdso\])+$")

    def test_kernel_frames_join(self):
        harness.require_recording("-e", "cpu-clock:k")
        stacks = self.stacks("""
            CALLED static void ask(void) { for (int i = 0; i < 500000; i++) sink = getppid(); }
            int main(void) { ask(); }""", event="cpu-clock")
        self.assert_all([stack for stack in stacks if "ask" in stack], "[kernel", r"^_start;.*;main;ask;.*kallsyms\]$")

    def test_deep_stack_is_marked(self):
        stacks = self.stacks("""
            CALLED static void down(int n) { volatile char room[200]; room[0] = 0; if (n) down(n - 1); else spin(); }
            int main(void) { down(100); }""")
        self.assert_all(stacks, "spin", r"^\[truncated\](;down){30,40};spin$")

    def test_assembly_with_no_table(self):
        stacks = self.stacks("""
            void bare(long);
            __asm__(".text; .type bare, %function; bare:"
            #ifdef __aarch64__
                    "subs x0, x0, 1; b.ne bare; ret;"
            #else
                    "dec %rdi; jnz bare; ret;"
            #endif
                    ".size bare, . - bare");
            CALLED static void caller(void) { bare(200000000); }
            int main(void) { caller(); }""")
        self.assert_all(stacks, "bare", r"^_start;.*;main;caller;bare$")


if __name__ == "__main__":
    harness.main()
