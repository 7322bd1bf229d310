"""Health on real recordings that are wrong in known ways."""
import harness

PROGRAM = r"""
volatile long sink;
__attribute__((noinline)) void spin(void) { volatile long n = 100000000; while (n--) sink++; }
__attribute__((noinline)) void descend(int n) { volatile char room[1024]; room[0] = 1;
  if (n) descend(n - 1); else spin(); sink += room[0]; }
int main(int argc, char **argv) { descend(DEPTH * argc); return 0; }
"""
FAST = ("-e", "cpu-clock:u", "-c", "200000", "-m", "16M")


class Health(harness.TestCase):
    def record(self, *options, flags=(), depth=2):
        self.program = harness.compile_program(self.folder, PROGRAM, f"-DDEPTH={depth}", *flags)
        self.recording = harness.record(self.folder, [self.program], *FAST, *options)

    def health(self):
        return {item["kind"]: item for item in harness.cli_json("info", self.recording)["health"]}

    def test_healthy_is_one_quiet_line(self):
        self.record("-g", flags=["-O0"])
        self.assertEqual(self.health(), {})
        self.assertEqual(harness.cli_text("info", self.recording).splitlines()[-1], "Health: no problems found.")
        self.assertEqual(harness.cli("report", self.recording).stderr, "")

    def test_missing_binary_lists_the_places_tried(self):
        self.record("-g")
        self.program.unlink()
        self.assertGreater(self.health()["binary-missing"]["share"], 0.9)
        self.assertIn(str(self.program), harness.cli_text("info", self.recording).partition("Places tried")[2])
        self.assertIn("program was not found", harness.cli("report", self.recording).stderr)

    def test_rebuilt_binary(self):
        self.record("-g")
        harness.compile_program(self.folder, PROGRAM, "-DDEPTH=3")
        self.assertEqual(self.health()["binary-mismatched"]["binary"], "program")

    def test_no_debug_information(self):
        self.record("-g", flags=["-g0"])
        self.assertFalse(self.health()["no-debug-info"]["serious"])

    def test_no_frame_pointers(self):
        self.record("-g", flags=["-fomit-frame-pointer"])
        self.assertIn("program", self.health()["no-frame-pointers"]["detail"])

    def test_no_chains(self):
        self.record()
        self.assertEqual(list(self.health()), ["no-chains"])


if __name__ == "__main__":
    harness.main()
