"""The event browser, and metric columns, in the real window."""
import harness
import window

DEMO = harness.SOURCE_ROOT / "tests/catalog/demo.json"


class Browser(window.TestCase):
    def browse(self, *args, **options):
        app = self.start(*args, **options)
        if window.EXAMPLE in args:
            app.wait_until_loaded()
        app.activate("app.events")
        app.focus("^Events$")
        app.wait_for_text("Event Spec")
        return app

    def test_says_where_to_get_catalogs(self):
        app = self.browse()
        app.wait_for_text("There is no catalog for this CPU")
        app.press("Get Catalogs…")
        app.wait_for_text("tools/perf/pmu-events/arch")

    def test_searches_ticks_and_copies(self):
        app = self.browse("--cpuid", "GenuineIntel-6-5E-3", settings={"catalog-paths": [str(DEMO)]})
        app.type("r01a2")
        for text in ("2 events and metrics", "Waits for <b> & more", "Deprecated · cpu", "umask = 0x1", "stall_share"):
            app.wait_for_text(text)
        stalls = "cpu/event=0xa2,umask=1,name=demo.stalls/pp"
        app.press("Copy Event Spec")
        app.wait(lambda: app.clipboard() == stalls, "the spec")

        app.key("ctrl+a")
        app.type("_share")
        app.key("Down", "Up", "Return")
        app.wait_for_text("2 events selected")
        app.press("Copy perf record")
        command = f"perf record -g --user-callchains -e cpu/event=0x3c,name=demo.cycles/ -e {stalls} --"
        app.wait(lambda: app.clipboard() == command, "the command")

        app.click((200, 125))
        app.key("Down", "space")
        app.wait_for_text("3 events selected")
        # Escape closes any toasts first.
        app.wait(lambda: not app.x_windows("^Events$") or app.key("Escape"), "the dialog to close")

    def test_narrows_to_the_recording(self):
        app = self.browse(window.EXAMPLE)
        app.press("In This Recording")
        app.wait_for_text("3 events and metrics")

    def test_a_bad_catalog_is_named_and_the_rest_listed(self):
        (self.folder / "bad.json").write_text("[\n{]")
        app = self.browse("--events-file", self.folder / "bad.json")
        app.wait_for_text("bad.json:2: Syntax error")
        app.wait_for_text("page-faults")

    def test_metric_column_agrees_with_report(self):
        rows = harness.cli_json("report", "--events-file", DEMO, window.EXAMPLE)["rows"]
        app = self.start("--events-file", DEMO, window.EXAMPLE)
        app.show_page("functions")
        app.wait_for_text("faults_per_ms")
        hottest = max(rows, key=lambda row: row["self_period"])
        metric = hottest["metrics"]["faults_per_ms"]
        wanted = ("" if metric["self_reliable"] else "~") + f"{metric['self']:.2f}"
        app.wait(lambda: wanted in app.rows("Functions")[0], wanted)
        app.activate("win.metric-0")
        app.wait(lambda: wanted not in app.rows("Functions")[0], "the column to go")


if __name__ == "__main__":
    harness.main()
