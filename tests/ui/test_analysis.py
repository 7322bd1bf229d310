"""Overview, Call Graph, Functions and the query that they share, by keyboard where a user would."""
import shlex

import harness
import window


def functions(*options):
    return harness.cli_json("report", window.EXAMPLE, *options)["rows"]


class Case(window.TestCase):
    def open(self, page):
        self.app = self.start(window.EXAMPLE, size=(1400, 900), settings={"show-timeline": False})
        self.app.show_page(page)
        return self.app

    def names(self, table, limit):
        """The names in a table, which come before the last column."""
        return [row[-2].removesuffix(" (inlined)") for row in self.app.rows(table, limit)]

    def wait_for_names(self, table, expected):
        self.app.wait(lambda: self.names(table, len(expected)) == expected, f"{table} to start with {expected}")

    def wait_for_report(self, *options):
        self.wait_for_names("Functions", [row["symbol"] for row in functions(*options)[:3]])

    def wait_for_selection(self, table, name):
        self.app.wait(lambda: (self.app.selected_row(table) or ["", ""])[-2].startswith(name), f"{name} selected")


class Overview(Case):
    def test_rows_lead_to_their_place(self):
        app = self.open("overview")
        hottest = functions()[0]["symbol"]
        app.wait_for_text(hottest)
        app.click(app.find(role="list item", top=app.find("Top Functions", "list")))
        self.wait_for_selection("Call Graph", hottest)
        app.show_page("overview")
        app.click(app.find(role="list item", top=app.find("Top Threads", "list")))
        app.wait_for_text("Thread render-3")
        self.assertEqual(app.state("win.page"), "call-graph")


class CallGraph(Case):
    def test_keys(self):
        app = self.open("call-graph")
        path, nodes = [], harness.cli_json("tree", window.EXAMPLE)["children"]
        for _ in range(4):
            path.append(nodes[0]["symbol"])
            nodes = nodes[0]["children"]
        self.wait_for_names("Call Graph", path)

        app.key("slash")
        app.wait(lambda: path[1] not in self.names("Call Graph", 2), "the tree to collapse")
        app.key("Home", "Right", "Right")
        self.wait_for_selection("Call Graph", path[1])
        app.key("r")
        self.wait_for_names("Call Graph", path[1:3])
        app.key("h", "BackSpace", "Home")
        self.wait_for_names("Call Graph", path)

    def test_direction_grouping_and_inlines(self):
        app = self.open("call-graph")
        app.press("Bottom-Up")
        self.wait_for_names("Call Graph", [functions()[0]["symbol"]])
        self.assertIn("(inlined)", app.rows("Call Graph", 1)[0][-2])
        app.key("ctrl+i")
        self.wait_for_names("Call Graph", [functions("--no-inline")[0]["symbol"]])
        app.activate("win.call-graph-grouping", "thread")
        self.wait_for_names("Call Graph", ["render-3 (18)"])


class Functions(Case):
    def test_sorting_and_callers(self):
        app = self.open("functions")
        self.wait_for_report()
        app.wait(lambda: app.rows("Callers", 1)[0][0] == "find_nearest_hit", "the hottest function's caller")
        app.key("Down")
        app.wait(lambda: app.rows("Callees", 1)[0][0].startswith("intersect_box"), "the next one's callee")
        app.key("alt+s", "alt+s")
        self.wait_for_names("Functions", sorted((row["symbol"] for row in functions("--children")), key=str.lower)[:3])

    def test_typed_filters(self):
        app = self.open("functions")
        app.key("ctrl+f")
        app.type("collisions")
        self.wait_for_report("--filter", "collisions")
        app.wait_for_text("% of all cost")
        app.press("Exclude Matching Samples")
        app.wait_for_text("Without “collisions”")
        app.press("Regular Expression")
        app.key("End")
        app.type("|(")
        app.wait_for_text("Not a valid regular expression")
        app.type("nearest)")
        app.key("Return")
        self.wait_for_report("--exclude", "collisions", "--exclude", "nearest")
        app.press("Remove: Does not match “collisions|(nearest)”")
        self.wait_for_report()
        app.activate("win.filter", "no such function")
        app.wait_for_text("No Matching Samples")

    def test_transforms_undo_and_copy_as_command(self):
        app = self.open("functions")
        self.wait_for_report()
        hottest = functions()[0]["symbol"]
        app.key("Menu")
        app.find(role="menu item")
        app.key("Down", "Return")
        app.wait_for_text(f"Merge {hottest}")
        self.wait_for_report("--merge", hottest)
        app.key("ctrl+z")
        self.wait_for_report()
        app.key("ctrl+shift+z", "ctrl+m")
        self.wait_for_report("--merge", hottest, "--my-code")

        def copied():
            app.activate("win.copy-command")
            return "--my-code" in app.clipboard()
        app.wait(copied, "the command")
        program, *arguments = shlex.split(app.clipboard())
        self.assertEqual(program, "perfscope-cli")
        self.assertEqual(harness.cli_json(*arguments)["rows"], functions("--merge", hottest, "--my-code"))


if __name__ == "__main__":
    harness.main()
