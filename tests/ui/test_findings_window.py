"""From a finding to its proof, and the pages about waits and processes."""
import harness
import thread_writer
import window
from thread_writer import PID, place

NO_TIMELINE = {"show-timeline": False}


def look(app, start, role=None, top=None):
    """The widget whose name starts so. Unlike App.find() it stays out of tables, which are slow to read."""
    return app.wait(lambda: next(([node] for node in window.walk(top or app.root(), into_tables=False)
                                  if (node.name or "").startswith(start) and role in (None, node.getRoleName())), None),
                    start)[0]


def item(app, name, start):
    return look(app, start, "list item", look(app, name, "list"))


def frame(app, side, start):
    """A point in that row. Current GTK leaves the card's padding out of the position, so it is near the bottom."""
    x, y, width, height = app.box(look(app, start, "list item",
                                       app.find(side, "list", look(app, "Details of the Wait"))))
    return x + width // 2, y + height - 4


class Findings(window.TestCase):
    def wait_for_source(self, app, function):
        app.wait(lambda: app.state("win.page") == "source", "the Source page")
        look(app, place(function) + " · ", "label")

    def test_from_a_finding_to_the_holder_and_the_waker(self):
        app = self.start(thread_writer.contended().write(self.folder / "perf.data"), settings=NO_TIMELINE)
        app.click(item(app, "Findings", "2 threads spend"))
        row = app.wait(lambda: app.selected_row("Waits"), "the place of the finding")
        self.assertEqual(row[3:5], ["Lock", "append"])

        app.click(frame(app, "Meanwhile", "flush_log, "))
        self.wait_for_source(app, "flush_log")

        app.show_page("waits")
        app.click(frame(app, "Ended By", f"worker, {place('worker')}"))
        self.wait_for_source(app, "worker")

        app.show_page("overview")
        app.press("Show the Source of “flush_log”")
        self.wait_for_source(app, "flush_log")

    def test_the_wait_of_one_finding_does_not_stay_for_the_next(self):
        app = self.start(window.EXAMPLE)
        app.click(item(app, "Findings", "3 threads spend"))
        look(app, "Blocked for ")
        app.show_page("overview")
        app.click(item(app, "Findings", "For "))
        app.wait(lambda: not any((node.name or "").startswith("Blocked for ")
                                 for node in window.walk(app.root(), into_tables=False)), "no wait")

    def test_overview_says_when_nothing_matches(self):
        app = self.start(window.EXAMPLE, settings=NO_TIMELINE)
        app.activate("win.filter", "no such function")
        look(app, "No Matching Samples")

    def test_waits_say_how_to_record_their_wakers(self):
        app = self.start(thread_writer.contended(traces=False).write(self.folder / "perf.data"), settings=NO_TIMELINE)
        app.show_page("waits")
        look(app, "To see who ended each wait")


class Processes(window.TestCase):
    def test_fold_filter_and_open(self):
        app = self.start(thread_writer.build().write(self.folder / "perf.data"), settings=NO_TIMELINE)

        def cell(pid):
            table = app.wait(lambda: [node for node in window.walk(app.root(), into_tables=False)
                                      if node.name == "Processes" and node.getRoleName() in window.TABLE_ROLES])[0]
            return app.find(str(pid), top=table)

        def wait_for_pids(*pids):
            app.wait(lambda: [int(row[1]) - PID for row in app.rows("Processes")] == list(pids), f"the pids {pids}")
        item(app, "Top Processes", f"cc1, {PID + 21}")
        app.show_page("processes")
        wait_for_pids(0, 10, 11, 20, 21, 30, 31)

        app.click(cell(PID + 10))
        app.key("Left")
        wait_for_pids(0, 10, 20, 21, 30, 31)
        app.key("Right")
        wait_for_pids(0, 10, 11, 20, 21, 30, 31)

        app.click(look(app, "Filter Processes"))
        app.type("gcc")
        wait_for_pids(0, 10, 20, 30)
        app.click(cell(PID + 20))
        app.key("Return")
        app.wait(lambda: app.state("win.page") == "call-graph", "the call graph")
        app.show_page("processes")
        wait_for_pids(0, 20)


if __name__ == "__main__":
    harness.main()
