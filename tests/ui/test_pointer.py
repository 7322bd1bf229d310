"""A click goes to what has appeared under a pointer that has not moved."""
import harness
import window
from window import find_view, wait_for_name


class RestingPointer(window.TestCase):
    def open_under(self, point, key):
        app = self.start(window.EXAMPLE, settings={"show-timeline": False})
        app.wait_for_text("intersect_box")
        app.xdotool("mousemove", *point)
        app.key(key)
        return app

    def test_flame_graph(self):
        root = harness.cli_json("tree", window.EXAMPLE)["children"][0]
        with self.open_under((0, 0), "alt+3") as app:
            x, y, _, height = app.box(find_view(app, "Flame graph."))

        app = self.open_under((x + 20, y + height - 34), "alt+3")
        view = find_view(app, "Flame graph.")
        wait_for_name(app, view, "%")
        app.box(view)
        app.xdotool("click", 1)
        wait_for_name(app, view, f"^({root['symbol']}|{root['children'][0]['symbol']}) in ")

    def test_functions(self):
        app = self.open_under((600, 150), "alt+4")
        first = app.wait(lambda: app.selected_row("Functions"), "the hottest function")
        app.box(app.find("Functions", "tree table"))
        app.xdotool("click", 1)
        app.wait(lambda: app.selected_row("Functions") not in (None, first), "another function")


if __name__ == "__main__":
    harness.main()
