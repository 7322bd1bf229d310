"""The Memory page, on a written recording with false and true sharing."""
import data_samples
import harness
import window


def names(app):
    return [cell for row in app.rows("Data") for cell in row if cell.startswith(("totals", "pool", "[heap]"))][:2]


class MemoryPage(window.TestCase):
    def test_from_a_line_to_its_code_and_on_in_a_narrow_window(self):
        recording = data_samples.write_contention(self.folder, data_samples.compile_program(self.folder))
        app = self.start(recording, size=(1000, 720))
        app.show_page("memory")
        app.wait(lambda: names(app) == ["totals.hits, totals.misses", "pool.workers[1].done"], "the lines")
        # Loads and stores count together, and that is no step to undo.
        self.assertEqual((app.state("win.event"), app.is_enabled("win.undo")), ("all", False))
        self.assertLessEqual({"120", "False sharing"}, set(app.rows("Data", 1)[0]))
        self.follow_a_field(app)

        app.show_page("memory")
        app.resize(360, 720)
        self.group_and_filter(app)

    def follow_a_field(self, app):
        app.wait_for_text("False sharing: threads take this line")
        app.wait(lambda: len(app.rows("Code")) == 2, "the code of both fields")

        # The layout is one stop for Tab, and has the arrow keys.
        layout = app.find("Layout")
        app.wait_for_text("totals.misses, long int, 8 bytes at offset 8", layout)
        app.focus()
        app.click(next(node for node in window.walk(layout) if node.name.startswith("totals.hits, ")))
        app.wait_for_text("Code That Touches totals.hits")
        app.key("Right", "space")
        app.wait_for_text("Code That Touches totals.misses")
        app.wait(lambda: ["miss" in row for row in app.rows("Code")] == [True], "only the code of that field")
        app.key("Tab", "Return")
        app.wait(lambda: app.state("win.page") == "source", "the source")
        app.wait_for_text("totals.misses++")

    def group_and_filter(self, app):
        app.activate("win.memory-grouping", "field")
        app.wait(lambda: [row[1:] for row in app.rows("Data", 2)]
                 == [["False sharing", "totals.hits"], ["False sharing", "totals.misses"]], "fields and verdicts")
        self.assertEqual(app.size()[0], 360)

        app.activate("win.memory-grouping", "line")
        app.activate("win.filter", "miss")
        app.wait_for_text("Only one thread was seen")
        app.click(app.find("Only Shared"))
        app.wait_for_text("No threads were seen to compete")


if __name__ == "__main__":
    harness.main()
