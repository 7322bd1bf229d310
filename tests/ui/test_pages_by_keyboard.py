"""The pages about time and waits in a narrow window, by keyboard alone and as a screen reader hears them."""
import harness
import span_writer
import test_accessibility as reader
import thread_writer
import window

NARROW = (360, 720)


class Keyboard(window.TestCase):
    def open(self, recording):
        self.app = self.start(recording.write(self.folder / "perf.data"), size=NARROW)
        self.focused = reader.watch_focus(self, self.app)
        return self.app

    def tab_to(self, start):
        """Returns the names of the stops up to the one that starts so. Each must have one."""
        stops = []
        while not stops or not stops[-1].startswith(start):
            self.assertLess(len(stops), 40, stops)
            reader.pump()
            self.focused.clear()
            self.app.key("Tab")
            stops.append(self.app.wait(lambda: reader.pump() or self.focused, "the focus to move")[-1])
            self.assertTrue(stops[-1], stops)
        return stops

    def wait_for_page(self, page):
        self.app.wait(lambda: self.app.state("win.page") == page, page)

    def test_from_a_finding_to_the_source_of_the_holder(self):
        app = self.open(thread_writer.contended())
        app.find("Findings", "list")
        self.tab_to("2 threads spend")
        app.key("Return")
        app.find("Meanwhile", "list")
        self.assertTrue(any(stop.startswith("append, ") for stop in self.tab_to("flush_log, ")))
        app.key("Return")
        self.wait_for_page("source")

        # The legend stays, however little room there is.
        app.activate("win.event", "critical-path")
        app.show_page("flame-graph")
        x, _, width, _ = app.box(app.find("My code", "label"))
        self.assertLess(x + width, NARROW[0])

    def test_from_the_heat_map_to_the_stack_chart_and_out_of_its_zoom(self):
        app = self.open(thread_writer.contended())
        app.show_page("heat-map")
        window.find_view(app, "Heat map.")
        self.tab_to("Stack Chart")
        app.key("Tab", "Tab", "Down")
        window.wait_for_name(app, window.find_view(app, "Heat map."), "most often in flush_log")
        app.key("Return")
        self.wait_for_page("stack-chart")
        self.assertIn("Zoom Back", self.tab_to("Show All"))

        # The button can do no more, and hands the keys to the chart.
        app.key("space", "Down", "Down")
        window.wait_for_name(app, window.find_view(app, "Stack chart."), "^(worker|append): ")

    def test_from_the_lengths_of_spans_to_the_longest(self):
        app = self.open(span_writer.requests())
        app.show_page("spans")
        app.find("40", "label")
        # Current GTK names a drop-down after its choice.
        self.tab_to(("Kind of Spans", "request__begin"))
        self.assertLessEqual({"Choose Events", "Keep", "Longest"}, set(self.tab_to("Slow vs. Typical")))
        app.key("Tab", "End")
        window.wait_for_name(app, window.find_view(app, "Histogram of span lengths"), ": 4 spans$")
        app.key("Tab", "Return")
        self.wait_for_page("flame-graph")
        app.wait_for_text("0.3840–0.4380 s")


if __name__ == "__main__":
    harness.main()
