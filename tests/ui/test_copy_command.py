"""What Copy as Command gives runs in a shell, on every page."""
import os

import harness
import window
from exporting import write_recording

NAME = "-[Shape draw:'it']"


class CopyAsCommand(window.TestCase):
    def test_it_runs_with_a_catalog_and_a_name_that_starts_with_a_dash(self):
        recording = write_recording(self.folder, [(["main", NAME], 1000)] * 3, branches=[("main", NAME, True, 1)])
        app = self.start("--events-file", harness.SOURCE_ROOT / "tests/catalog/demo.json", recording)
        env = {"PATH": f"{os.path.dirname(harness.CLI)}:{os.environ['PATH']}"}

        for page, command in (("functions", "report"), ("call-graph", "tree"), ("source", "annotate"),
                              ("samples", "script"), ("branches", "branches")):
            app.show_page(page)
            app.wait_for_text("Shape draw")
            app.activate("win.copy-command")
            app.wait(lambda: app.clipboard().startswith(f"perfscope-cli {command} "), command)
            line = app.clipboard()
            self.assertIn("--events-file", line)
            self.assertIn(NAME, harness.run(["sh", "-c", line], env=env).stdout, line)


if __name__ == "__main__":
    harness.main()
