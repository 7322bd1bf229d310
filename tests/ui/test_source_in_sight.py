"""What the Source page has in sight."""
import harness
import window

HOT_LINE = 192


class InSight(window.TestCase):
    def test_an_enlarged_window_opens_at_the_hot_line_and_explains_only_rows(self):
        harness.require_tool("objdump")
        app = self.start(window.EXAMPLE, size=(800, 500), settings={"show-timeline": False})
        app.wait_until_loaded()
        app.resize(1800, 1000)
        app.show_page("source")
        source, assembly = app.find("Source code"), app.find("Disassembly")
        app.wait(lambda: "jne" in window.text_of(assembly), "the code")
        app.wait_for_text(f"marbles.c:{HOT_LINE} ")

        # The listing ends well above the bottom of its pane.
        x, y, _, height = app.box(assembly)

        def has_tooltip():
            return len(app.xdotool("search", "--onlyvisible", "--pid", app.process.pid).split()) > 1
        app.xdotool("mousemove", x + 30, y + 100)
        app.wait(has_tooltip, "the figures of a row")
        app.xdotool("mousemove", x + 30, y + height - 40)
        app.wait(lambda: not has_tooltip(), "the tooltip to go")

        x, y, width, height = app.box(source)
        text = source.queryText()
        before = text.caretOffset
        app.click((x + width // 2, y + height // 4))
        app.wait(lambda: text.caretOffset != before, "the cursor to move")
        self.assertIn(HOT_LINE - text.getText(0, text.caretOffset).count("\n"), range(30))

    def test_assembly_gets_the_room_when_there_are_no_lines(self):
        harness.require_tool("objdump")
        program = harness.compile_program(self.folder, "int main(void) { for (volatile int i = 0; i < 1e8;) i++; }",
                                          flags=("-g0",))
        app = self.start(harness.record(self.folder, [program], "-e", "cpu-clock:u"), size=(800, 720))
        app.show_page("source")
        app.wait_for_text("has no line information")
        source, assembly = app.find("Source code"), app.find("Disassembly")
        app.wait(lambda: app.box(assembly)[3] > 3 * app.box(source)[3], "the room")


if __name__ == "__main__":
    harness.main()
