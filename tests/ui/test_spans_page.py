"""The Spans page, from a recording of requests of which every tenth is slow."""
import harness
import window
from span_writer import PAIR, requests


def compared(app):
    return {name for row in app.rows("Compared Call Graph") for cell in row
            for name in ("main", "read_disk", "rebuild_cache", "parse", "between") if name in cell}


def lengths(app):
    """Of the first five spans. Current GTK has no accessible rows beyond those in sight."""
    return [row[0].split()[0] for row in app.rows("Longest Spans", 5) if row and row[0]]


class SpansPage(window.TestCase):
    def test_from_the_histogram_to_the_cause(self):
        app = self.start(requests().write(self.folder / "perf.data"))
        app.show_page("spans")
        app.wait(lambda: lengths(app) == ["54.0"] * 4 + ["4.00"], "all spans")
        app.find("40", "label")
        self.assertEqual([cell.split()[0] for cell in app.rows("Longest Spans")[0][:2]], ["54.0", "30.0"])

        app.activate("win.spans-view", "compare")
        app.wait_for_text("4 slow spans take")
        app.wait(lambda: compared(app) == {"main", "read_disk", "rebuild_cache", "parse"}, "wall-clock time")
        app.activate("win.spans-cost", "work")
        app.wait(lambda: compared(app) == {"main", "rebuild_cache", "parse"}, "CPU time")
        app.activate("win.spans-view", "longest")

        app.focus()
        x, y, _, _ = app.box(window.find_view(app, "Histogram of span lengths"))
        app.click((x + 20, y + 30))
        app.wait(lambda: lengths(app) == ["4.00"] * 5, "the short spans")
        app.key("End", "Return")
        app.wait(lambda: lengths(app) == ["54.0"] * 4, "the long spans")
        app.wait_for_text("or longer")
        app.activate("win.copy-command")
        app.wait(lambda: f"--span={PAIR} --duration=50ms," in app.clipboard(), "the command")

        app.show_page("functions")
        app.wait(lambda: len(app.rows("Functions")) == 3, "the functions within the long spans")
        app.activate("win.clear-filters")
        app.wait(lambda: len(app.rows("Functions")) == 4, "all functions")


if __name__ == "__main__":
    harness.main()
