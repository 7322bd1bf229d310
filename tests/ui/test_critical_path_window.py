"""The critical path as the window's cost."""
import harness
import thread_writer
import window


class CriticalPath(window.TestCase):
    def test_the_holder_is_on_top(self):
        app = self.start(thread_writer.contended().write(self.folder / "perf.data"), settings={"show-timeline": False})
        app.show_page("functions")

        def wait_for_top(function):
            app.wait(lambda: function in app.rows("Functions", 1)[0], f"{function} on top")

        # All threads together wait longest elsewhere, and the details charge that wait as the list does.
        app.activate("win.event", "wall-clock")
        wait_for_top("main")
        table = next(node for node in window.walk(app.root(), into_tables=False)
                     if node.name == "Functions" and node.getRoleName() in window.TABLE_ROLES)
        app.click(app.find("main", top=table))
        app.wait_for_text("Self 202 ms · Total 202 ms")

        app.activate("win.event", "critical-path")
        wait_for_top("flush_log")
        self.assertFalse(app.is_enabled("win.elapsed"))


if __name__ == "__main__":
    harness.main()
