"""The Source page's search, menu, syntax and narrow form."""
import os
import re
import shutil

import branch_tracer
import harness
import window


class Source(window.TestCase):
    def open(self, recording=window.EXAMPLE, **options):
        harness.require_tool("objdump")
        app = self.start(recording, **options)
        app.show_page("source")
        self.source, self.assembly = app.find("Source code"), app.find("Disassembly")
        app.wait(lambda: "%" in window.text_of(self.assembly) and window.text_of(self.source), "the code")
        return app

    @staticmethod
    def line_at_cursor(view):
        text = view.queryText()
        return text.getText(0, -1).split("\n")[text.getText(0, text.caretOffset).count("\n")]

    def test_search_menu_and_editor(self):
        editor, told = self.folder / "gedit", self.folder / "told"
        editor.write_text(f'#!/bin/sh\necho "$@" >{told}.new && mv {told}.new {told}\n')
        editor.chmod(0o755)
        # Only the first of these may start, though the second is the one for the file's own type.
        (self.folder / "applications").mkdir()
        for name, program in (("editor", editor), ("runner", "false")):
            (self.folder / f"applications/{name}.desktop").write_text(
                f"[Desktop Entry]\nType=Application\nName={name}\nExec={program} %F\n")
        (self.folder / "applications/mimeapps.list").write_text(
            "[Default Applications]\ntext/plain=editor.desktop\ntext/x-csrc=runner.desktop\n")
        path = window.EXAMPLE.with_name("marbles.c")
        lines = [number for number, line in enumerate(path.read_text().splitlines(), 1) if "scatter_marbles" in line]

        app = self.open(env={"XDG_DATA_HOME": self.folder})
        self.assertNotIn("Locate…", app.texts())
        app.key("ctrl+f")
        app.find("Find text")
        app.type("SCATTER_m")
        app.wait_for_text(f" of {len(lines)}")
        first = self.line_at_cursor(self.source)
        app.key("Return")
        app.wait(lambda: self.line_at_cursor(self.source) != first, "the next match")
        app.key("shift+Return")
        app.wait(lambda: self.line_at_cursor(self.source) == first, "the match before")
        self.assertIn("scatter_marbles", first)
        self.assertFalse(app.is_enabled("win.undo"))

        app.key("Escape", "ctrl+shift+o")
        app.wait(told.exists, "the editor")
        self.assertEqual(told.read_text(), f"+{path.read_text().splitlines().index(first) + 1} {path}\n")

        app.click(self.assembly, button=3)
        app.wait_for_menu()
        self.assertFalse([text for text in app.texts() if "Paste" in text])
        app.key("i")
        app.wait(lambda: "%" not in window.text_of(self.assembly), "Intel's syntax")
        app.wait(lambda: "assembly-syntax='intel'" in app.settings_file.read_text(), "the setting")

    def test_a_space_finds_the_gap_between_columns(self):
        app = self.open()
        found = app.wait(lambda: re.findall(r"maxss  +%xmm", window.text_of(self.assembly)), "the instructions")
        app.click(self.assembly)
        app.key("ctrl+f")
        app.find("Find text")
        app.type("maxss %xmm")
        app.wait_for_text(f" of {len(found)}")

    def test_jumps_and_targets_are_followed_by_keyboard(self):
        program = branch_tracer.Program(self.folder, branch_tracer.LOOPS, branch_tracer.WORKLOADS)
        trace = program.trace("dispatching")
        histories = trace.histories(every=5)
        app = self.open(trace.write(self.folder / "perf.data", histories))
        app.wait(lambda: "→ two" in window.text_of(self.assembly), "the targets")
        app.press("Assembly")
        app.wait_for_no_text("Source code")

        def search(text):
            app.key("ctrl+f")
            app.find("Find text")
            app.type(text)
            app.wait(lambda: text in self.line_at_cursor(self.assembly), text)
            app.key("Escape")

        search("jne")
        app.wait_for_text("cycles since the last taken branch")
        target = self.line_at_cursor(self.assembly).split()[2]
        app.key("Return")
        app.wait(lambda: self.line_at_cursor(self.assembly).split()[0] == target, "the loop's head")
        app.wait_for_text(" · Loop 1")
        search("one")
        app.wait_for_text("→ one · taken: 7")
        app.key("Return")
        app.wait(lambda: window.text_of(self.assembly).startswith("one at"), "the function that was called")

    def test_a_copy_of_the_example_in_a_narrow_window(self):
        for name in ("example.data", "marbles", "marbles.c"):
            shutil.copy(window.EXAMPLE.with_name(name), self.folder)
        os.utime(self.folder / "marbles", (1000, 1000))
        app = self.open(self.folder / "example.data", size=(360, 720))
        self.assertEqual(app.size()[0], 360)
        self.assertFalse([text for text in app.texts() if "newer" in text])
        upper, lower = app.box(self.source), app.box(self.assembly)
        self.assertGreater(min(upper[2], lower[2]), 330)
        self.assertLess(upper[1], lower[1])


if __name__ == "__main__":
    harness.main()
