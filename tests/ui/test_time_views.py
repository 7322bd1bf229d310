"""Finding the stalls of a frame loop in the stack chart and in the heat map."""
import frame_loop
import harness
import window
from window import find_view, wait_for_name


class Stalls(window.TestCase):
    def open(self, page, description):
        self.app = self.start(frame_loop.write(self.folder), settings={"show-timeline": False})
        self.app.show_page(page)
        self.view = find_view(self.app, description)
        self.app.wait_for_text("Unusual")

    def press(self, key, name):
        self.app.key(key)
        wait_for_name(self.app, self.view, name)

    def test_stack_chart(self):
        self.open("stack-chart", "Stack chart.")
        self.press("n", r"^collect: about 40 ms at 0\.401 s$")
        self.press("Left", r"^update: about 2 ms at 0\.399 s$")
        self.press("Up", r"^frame: about 48 ms at 0\.399 s$")
        self.press("n", r"^save: 40\.0 ms at 1\.401000 s$")
        self.press("End", r"^\[blocked\]: 40\.0 ms at 1\.401000 s$")

        self.app.key("slash")
        self.app.type("collect")
        self.app.wait_for_text("(120 ms)")
        self.press("Return", r"^collect: about 40 ms at 2\.401 s$")

        # Its time has just its samples.
        self.app.key("Escape", "t")
        self.app.show_page("functions")
        self.app.wait(lambda: not any("draw" in cell or "update" in cell
                                      for row in self.app.rows("Functions") for cell in row), "the range")
        self.app.wait_for_text("collect")

    def test_heat_map(self):
        self.open("heat-map", "Heat map.")
        self.app.wait_for_text("Unusual time in collect: 3 times, up to 48 ms, every 2.00 s")
        self.app.wait_for_text("Unusual wait in save: 3 times, up to 48 ms, every 2.00 s")
        x, y, _, height = self.app.box(self.view)
        self.app.drag((x + 110, y + height // 2), (x + 110, y + height + 10), steps=3)
        wait_for_name(self.app, self.view, r"^0\.98 s – 1\.00 s")
        self.app.wait(lambda: any(text.startswith("0.4") and "–1.0" in text for text in self.app.texts()), "the range")

        self.press("Home", r"^0\.00 s")
        self.press("n", r"^0\.38 s – 0\.40 s · Unusual time in collect: about 48 ms")
        self.press("Down", r"^0\.40 s – 0\.42 s · .* 20\.0 ms, most often in collect$")
        self.press("Right", r"^1\.40 s – 1\.42 s · Unusual wait in save: about 48 ms")

        self.app.key("Return")
        wait_for_name(self.app, find_view(self.app, "Stack chart."), r"^\[blocked\]: 40\.0 ms at 1\.401000 s$")


if __name__ == "__main__":
    harness.main()
