"""The Memory page, on a written recording with false and true sharing."""
import data_samples
import harness
import window


def names(app):
    return [cell for row in app.rows("Data") for cell in row if cell.startswith(("totals", "pool", "[heap]"))][:2]


class MemoryPage(window.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = harness.scratch()
        cls.recording = data_samples.write_contention(folder, data_samples.compile_program(folder))

    def test_from_a_line_to_its_code(self):
        app = self.start(self.recording, size=(1000, 1000))
        app.show_page("memory")
        app.wait(lambda: names(app) == ["totals.hits, totals.misses", "pool.workers[1].done"], "the lines")
        app.wait_for_text("False sharing: threads take this line")
        app.wait(lambda: len(app.rows("Code")) == 2, "the code of both fields")

        # The layout is one stop for Tab, and has the arrow keys.
        app.wait_for_text("totals.misses, long int, 8 bytes at offset 8")
        app.focus()
        app.click(next(node for node in window.walk(app.find("Layout")) if node.name.startswith("totals.hits, ")))
        app.wait_for_text("Code That Touches totals.hits")
        app.key("Right", "space")
        app.wait_for_text("Code That Touches totals.misses")
        app.wait(lambda: ["miss" in row for row in app.rows("Code")] == [True], "only the code of that field")
        app.key("Tab", "Return")
        app.wait(lambda: app.state("win.page") == "source", "the source")
        app.wait_for_text("totals.misses++")

    def test_groupings_and_the_query_in_a_narrow_window(self):
        app = self.start(self.recording, size=(360, 720))
        app.show_page("memory")
        app.activate("win.memory-grouping", "field")
        app.wait(lambda: names(app) == ["totals.hits", "totals.misses"], "the fields")
        self.assertEqual(app.size()[0], 360)

        app.activate("win.memory-grouping", "line")
        app.activate("win.filter", "miss")
        app.wait_for_text("Only one thread was seen")
        app.click(app.find("Only shared"))
        app.wait_for_text("No threads were seen to compete")


if __name__ == "__main__":
    harness.main()
