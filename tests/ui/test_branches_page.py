"""The loops and blocks of the Branches page, and the finding that leads there, on traced runs."""
import harness
import window
from branch_tracer import LOOPS, WORKLOADS, Program
from sample_writer import BRANCH_ANY_CALL


class Page(window.TestCase):
    def write(self, workload, **options):
        run = self.program.trace(workload)
        return run.write(self.folder / "perf.data", run.histories(), **options)

    def replace(self, app, workload, **options):
        self.write(workload, **options)
        app.activate("win.reload")

    def wait_for_trips(self, app, expected):
        app.wait(lambda: [row[0] for row in app.rows("Trip Counts")] == expected, expected)

    def test_from_the_finding_through_the_views_to_a_narrow_window(self):
        self.program = Program(harness.scratch(), LOOPS, WORKLOADS)
        app = self.start(self.write("guessing"), settings={"show-timeline": False})
        self.follow_the_finding(app)

        app.activate("win.branch-grouping", "loops")
        self.replace(app, "calling", kinds=BRANCH_ANY_CALL)
        app.wait_for_text("No Loops")
        app.wait_for_text("Only some kinds of branch")

        self.replace(app, "two_lengths")
        self.go_from_loop_to_loop_and_on_to_source(app)

        app.show_page("branches")
        app.resize(360, 640)
        self.replace(app, "nested")
        self.keep_the_answer_and_every_view(app)

    def follow_the_finding(self, app):
        place = f"app.c:{self.program.line('coin')}"
        app.wait_until_loaded()
        app.click(app.find(f"A branch in “guessing”, at {place}, is badly predicted", "list item"))
        # The loop's own jump is taken more often.
        app.wait(lambda: place in app.rows("Branches", 1)[0][:4], "the mispredicted branch first")
        app.wait_for_text("From Line")
        app.wait_for_text("To Line")

    def go_from_loop_to_loop_and_on_to_source(self, app):
        app.wait_for_text(f"Trips of the loop in spin at app.c:{self.program.line('spin')}")
        self.wait_for_trips(app, ["4", "20"])
        self.assertEqual([row[-1] for row in app.rows("Trip Counts")], ["50.0 %", "50.0 %"])
        self.assertEqual([row[-1] for row in app.rows("Branches")], ["4–20", "≥ 4"])

        app.focus()
        app.click(app.find("4–20"))
        app.key("Down")
        self.wait_for_trips(app, ["≥ 4"])
        app.key("Return")
        app.wait(lambda: app.state("win.page") == "source", "Source")

    def keep_the_answer_and_every_view(self, app):
        self.wait_for_trips(app, ["5"])
        views = app.find(role="combo box")
        self.assertEqual(app.size()[0], 360)
        self.assertLessEqual({"nest", "5"}, set(app.rows("Branches", 1)[0]))

        app.focus()
        app.click(views)
        app.wait_for_text("By Function")
        app.key("Home", "Return")
        app.wait_for_text("branches taken")
        app.wait_for_no_text("Trips of the loop")


if __name__ == "__main__":
    harness.main()
