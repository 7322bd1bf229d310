"""The flame graph, the timeline and the Source page, used as a person would."""
import re
import shlex
import shutil

import harness
import window
from window import find_view, wait_for_name


def percent(part, whole):
    return f"{100 * part / whole:.1f}"


class FlameGraph(window.TestCase):
    def setUp(self):
        self.report = harness.cli_json("report", window.EXAMPLE)
        self.app = self.start(window.EXAMPLE)
        self.app.show_page("flame-graph")
        self.view = find_view(self.app, "Flame graph.")
        wait_for_name(self.app, self.view, "^" + self.report["rows"][0]["symbol"])
        # The timeline takes its room from the graph when its tracks arrive.
        wait_for_name(self.app, find_view(self.app, "Timeline."), "^marbles, process")

    def point_in_row(self, row):
        x, y, width, height = self.app.box(self.view)
        return x + 20, y + height - 14 - 20 * row

    def click_row(self, row):
        self.app.click(self.point_in_row(row))

    def can_reset(self):
        button = self.app.find("Show All", "push button")
        button.clearCache()
        return button.getState().contains(self.app.atspi.STATE_SENSITIVE)

    def test_zoom_by_pointer_and_keyboard(self):
        app = self.app
        outermost = harness.cli_json("tree", window.EXAMPLE)["children"]
        self.click_row(1)
        wait_for_name(app, self.view, f"^{outermost[0]['symbol']} in marbles")
        app.wait(self.can_reset)
        app.key("BackSpace")
        app.wait(lambda: not self.can_reset())

        app.key("Right")
        share = percent(outermost[1]["total_period"], self.report["total_period"])
        wait_for_name(app, self.view, f"^{outermost[1]['symbol']} in marbles: {share}")
        app.key("Up", "Return")
        callee = outermost[1]["children"][0]["symbol"]
        wait_for_name(app, self.view, "^" + callee)
        app.wait(self.can_reset)

        app.activate("win.filter", callee)
        app.wait_for_text("Remove:")
        self.assertTrue(self.can_reset())

    def test_inverted_starts_from_self_cost(self):
        hottest = self.report["rows"][0]
        self.app.press("Bottom-Up")
        wait_for_name(self.app, self.view,
                      f"^{hottest['symbol']}.*: {percent(hottest['self_period'], self.report['total_period'])}")

    def test_search_gives_the_matched_share(self):
        matched = harness.cli_json("report", "--filter", "trace_ray", window.EXAMPLE)["matched_period"]
        self.click_row(0)
        self.app.key("slash")
        self.app.type("Trace_Ray")
        self.app.wait_for_text("Matched: " + percent(matched, self.report["total_period"]))
        self.app.key("Return")
        wait_for_name(self.app, self.view, "^trace_ray")
        self.app.type("((")
        self.app.wait_for_text("No matches")


class Timeline(window.TestCase):
    def setUp(self):
        self.app = self.start(window.EXAMPLE)
        self.app.show_page("flame-graph")
        self.view = find_view(self.app, "Timeline.")
        wait_for_name(self.app, self.view, "^marbles, process")

    def command(self):
        self.app.activate("win.copy-command")
        return shlex.split(self.app.clipboard())

    def wait_for_option(self, name, present=True):
        self.app.wait(lambda: any(word.startswith(name) for word in self.command()) == present, name)

    def test_the_hottest_function_is_marked_from_the_start(self):
        # A table on Overview has the same words as the legend.
        def legend():
            return [text for node in window.walk(self.app.root(), into_tables=False) if node.name == "Running"
                    for text in self.app.texts(node.parent.parent)]

        self.app.wait(lambda: "intersect_box" in legend(), "the function in the legend")

    def test_pages_follow_a_drag_which_is_one_step_to_undo(self):
        app = self.app
        x, y, width, _ = app.box(self.view)
        flame = find_view(app, "Flame graph.")
        before = wait_for_name(app, flame, "%").string
        app.xdotool("mousemove", x + width // 2, y + 30, "sleep", 0.1, "mousedown", 1)
        for step in (40, 80, 160):
            app.xdotool("mousemove", x + width // 2 + step, y + 30, "sleep", 0.1)
        wait_for_name(app, flame, f"^(?!{re.escape(before)})")
        app.xdotool("mouseup", 1)
        self.wait_for_option("--time")
        app.activate("win.undo")
        self.wait_for_option("--time", present=False)

    def test_keyboard_selects_time_and_threads(self):
        app = self.app
        x, y, _, _ = app.box(self.view)
        app.click((x + 60, y + 30))
        self.wait_for_option("--pid")
        app.key("Down", "space")
        tid = wait_for_name(app, self.view, r"thread (\d+), picked").group(1)
        self.assertRegex(" ".join(self.command()), f"--tid[ =]{tid}")
        app.key("space")
        self.wait_for_option("--tid", present=False)

        app.key("Home", "Right", "shift+Right", "shift+Right")
        wait_for_name(app, self.view, "Selected: ")
        self.wait_for_option("--time")
        app.key("z", "plus", "minus", "0", "Escape")
        self.wait_for_option("--time", present=False)

        app.press("CPUs")
        wait_for_name(app, self.view, "^CPU ")


class Source(window.TestCase):
    def setUp(self):
        symbol = harness.cli_json("report", window.EXAMPLE)["rows"][0]["symbol"]
        self.annotation = harness.cli_json("annotate", symbol, window.EXAMPLE)
        self.lines = sorted(self.annotation["files"][0]["lines"], key=lambda line: -line["total_period"])

    def test_opens_at_the_hottest_line_linked_to_its_instructions(self):
        harness.require_tool("objdump")
        app = self.start(window.EXAMPLE, dark=True)
        app.show_page("source")
        hottest = self.lines[0]
        app.wait_for_text(f"marbles.c:{hottest['line']} · Total "
                          + percent(hottest["total_period"], self.annotation["event_period"]))
        app.wait_for_text(hottest["text"])
        app.wait_for_text(self.annotation["instructions"][0]["text"])

        app.press("Next Hottest Line")
        app.wait_for_text(f"marbles.c:{self.lines[1]['line']} · Total")
        best = max((row for row in self.annotation["instructions"] if row["line"] == self.lines[1]["line"]),
                   key=lambda row: row["total_period"])

        def current_instruction():
            text = app.find("Disassembly").queryText()
            return text.getText(text.caretOffset, -1).split()[0]
        app.wait(lambda: "0x" + current_instruction() == best["address"])

    def test_hot_lines_lead_to_other_functions(self):
        rows = harness.cli_json("report", "--sort", "srcline,symbol", window.EXAMPLE)["rows"]
        index = next(i for i, row in enumerate(rows) if row["symbol"] != self.annotation["symbol"])
        app = self.start(window.EXAMPLE)
        app.show_page("source")
        app.wait_for_text(" · Total")
        app.key("alt+h")
        app.wait(lambda: [row[1] for row in app.rows("Hot Lines")[:index + 1]]
                 == [row["srcline"] for row in rows[:index + 1]])
        app.key("Home", *["Down"] * index, "Return")
        app.wait_for_text(rows[index]["srcline"] + " · Total")

    def test_missing_source_and_objdump_are_stated(self):
        for name in ("example.data", "marbles"):
            shutil.copy(window.EXAMPLE.with_name(name), self.folder)
        app = self.start(self.folder / "example.data", env={"PERFSCOPE_OBJDUMP": self.folder / "absent"})
        app.show_page("source")
        app.wait_for_text("marbles.c” was not found")
        app.wait_for_text("objdump could not be started")
        app.wait_for_text(f"marbles.c:{self.lines[0]['line']} · Total")


if __name__ == "__main__":
    harness.main()
