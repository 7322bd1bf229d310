"""The loops and blocks of the Branches page, and the finding that leads there, on traced runs."""
import harness
import window
from branch_tracer import LOOPS, WORKLOADS, Program
from sample_writer import BRANCH_ANY_CALL


def setUpModule():
    global program
    program = Program(harness.scratch(), LOOPS, WORKLOADS)


class Page(window.TestCase):
    def open(self, workload, view, size=(1280, 800), **options):
        run = program.trace(workload)
        app = self.start(run.write(self.folder / "perf.data", run.histories(), **options), size=size)
        app.show_page("branches")
        app.activate("win.branch-grouping", view)
        return app

    def wait_for_trips(self, app, expected):
        app.wait(lambda: [row[0] for row in app.rows("Trip Counts")] == expected, expected)

    def test_the_keyboard_goes_from_loop_to_loop_and_on_to_source(self):
        app = self.open("two_lengths", "loops")
        app.wait_for_text(f"Trips of the loop in spin at app.c:{program.line('spin')}")
        self.wait_for_trips(app, ["4", "20"])
        self.assertEqual([row[-1] for row in app.rows("Trip Counts")], ["50.0 %", "50.0 %"])
        self.assertEqual([row[-1] for row in app.rows("Branches")], ["4–20", "≥ 4"])

        app.focus()
        app.click(app.find("4–20"))
        app.key("Down")
        self.wait_for_trips(app, ["≥ 4"])
        app.key("Return")
        app.wait(lambda: app.state("win.page") == "source", "Source")

    def test_a_narrow_window_keeps_the_answer_and_every_view(self):
        app = self.open("nested", "loops", size=(360, 640))
        self.wait_for_trips(app, ["5"])
        self.assertEqual(app.size()[0], 360)
        self.assertLessEqual({"nest", "5"}, set(app.rows("Branches")[0]))

        app.focus()
        app.click(app.find(role="combo box"))
        app.wait_for_text("By Function")
        app.key("Home", "Return")
        app.wait_for_text("branches taken")
        app.wait_for_no_text("Trips of the loop")

    def test_a_recording_of_calls_says_why_it_has_no_loops(self):
        app = self.open("calling", "loops", kinds=BRANCH_ANY_CALL)
        app.wait_for_text("No Loops")
        app.wait_for_text("Only some kinds of branch")

    def test_the_finding_is_on_the_overview(self):
        app = self.open("guessing", "address")
        app.wait_for_text("From Line")
        app.wait_for_text("To Line")
        app.show_page("overview")
        app.wait_for_text(f"at app.c:{program.line('coin')}, is badly predicted")


if __name__ == "__main__":
    harness.main()
