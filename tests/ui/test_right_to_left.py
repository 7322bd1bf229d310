"""A right-to-left layout mirrors the window, but not time, bytes or code."""
import harness
import locales
import window
from in_german import copied_times, select_time
from window import find_view, wait_for_name
from sample_writer import BPF_OUTPUT, RAW, SOFTWARE, Recording

# When it redraws only what has changed, GTK 4.22 leaves the edges of text that has scrolled away.
WHOLE_FRAMES = {"GSK_DEBUG": "full-redraw"}


def grey_pixels(app, *crop):
    return harness.run([harness.require_tool("import"), "-silent", "-window", "root", *crop, "-depth", 8, "gray:-"],
                       env=app.env, text=False).stdout


class RightToLeft(window.TestCase):
    def open(self, recording, page):
        app = self.start(recording, env={**locales.right_to_left(), **WHOLE_FRAMES})
        app.show_page(page)
        menu = app.find("Hauptmenü")
        app.wait(lambda: app.box(menu)[0] < 200, "the main menu to be on the left")
        # Current GTK grows a mirrored window to the left, which is off the screen without a window manager.
        app.xdotool("windowmove", app.x_windows()[0], 0, 0)
        app.wait(lambda: "Position: 0,0" in app.xdotool("getwindowgeometry", app.x_windows()[0]), "the window to move")
        return app

    def test_time_runs_to_the_right(self):
        app = self.open(window.EXAMPLE, "flame-graph")
        select_time(app, 0.8, 0.9)
        late = app.wait(lambda: copied_times(app), "a time range")
        app.activate("win.clear-filters")
        app.wait(lambda: not copied_times(app), "no time range")
        select_time(app, 0.4, 0.5)
        early = app.wait(lambda: copied_times(app), "a time range")
        self.assertLess(float(early[1]), float(late[0]))

    def test_the_flame_graph_starts_on_the_left(self):
        # Two rows each, since versions of GTK differ by some pixels in where they say a widget is.
        first, second = (f"^({node['symbol']}|{node['children'][0]['symbol']}) "
                         for node in harness.cli_json("tree", window.EXAMPLE)["children"][:2])
        app = self.open(window.EXAMPLE, "flame-graph")
        view = find_view(app, "Flame-Graph.")
        wait_for_name(app, view, "%")
        # The timeline takes its room from the graph when its tracks arrive.
        wait_for_name(app, find_view(app, "Zeitleiste."), "^marbles")

        def point(at_left):
            x, y, width, height = app.box(view)
            return x + 20 if at_left else x + width - 60, y + height - 36
        app.click(point(True))
        wait_for_name(app, view, first)
        app.key("BackSpace")
        app.click(point(False))
        wait_for_name(app, view, second)

    def assert_drawn_as_unmirrored(self, app, recording, page, box):
        """Waits until each row of pixels in `box` is also in a left-to-right window, on a display of its own."""
        x, y, width, height = box
        server = window.display.__wrapped__()
        plain = self.start(recording, accessible=False, env={
            "LANGUAGE": "de", **WHOLE_FRAMES,
            **{name: server[name] for name in ("DISPLAY", "DBUS_SESSION_BUS_ADDRESS")}})
        plain.show_page(page)
        for each in app, plain:
            each.xdotool("mousemove", *window.SCREEN)

        def matches():
            part = grey_pixels(app, "-crop", f"{width}x{height}+{x}+{y}", "+repage")
            rows = {part[at:at + width] for at in range(0, len(part), width)}
            whole = grey_pixels(plain, "-crop", "1280x800+0+0", "+repage")
            return len(rows) > height / 3 and all(row in whole for row in rows)
        app.wait(matches, "the same pixels")

    def test_bytes_are_not_mirrored(self):
        recording = Recording()
        no_letters = bytes([1, 2, 0, 4, 0x31, 0x28, 7, 8, *range(0x10, 0x18)])
        recording.sample(recording.event("evt", SOFTWARE, BPF_OUTPUT, RAW), raw=no_letters + b"some text\0\0\1")
        path = recording.write(self.folder / "perf.data")
        app = self.open(path, "samples")
        x, y, _, _ = app.box(app.find("Nutzbytes", "table"))
        self.assert_drawn_as_unmirrored(app, path, "samples", (x + 16, y + 10, 280, 76))

        app.click((x + 20, y + 12))
        app.wait_for_text("1 Byte bei 0x0")
        app.key("Right", "shift+Right", "ctrl+c")
        app.wait(lambda: app.clipboard() == "02 00", "two bytes")

    def test_code_and_its_costs_are_not_mirrored(self):
        app = self.open(window.EXAMPLE, "source")
        app.wait_for_text("marbles.c:")
        x, y, _, _ = app.box(app.find("Quelltext", "text"))
        self.assert_drawn_as_unmirrored(app, window.EXAMPLE, "source", (x + 16, y + 40, 320, 300))


if __name__ == "__main__":
    harness.main()
