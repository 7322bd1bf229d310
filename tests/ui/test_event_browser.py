"""The event browser, and metric columns, in the real window."""
import os

import catalog_server
import harness
import window

DEMO = harness.SOURCE_ROOT / "tests/catalog/demo.json"


class Case(window.TestCase):
    def browse(self, *args, env=None, **options):
        """With the kernel's events and no others: this machine's perf, sources and sysfs have no part."""
        perf = self.folder / "bin/perf"
        perf.parent.mkdir()
        perf.symlink_to(harness.require_tool("false"))
        env = {"PATH": f"{perf.parent}:{os.environ['PATH']}", "SYSFS_PATH": self.folder / "sys",
               "PERFSCOPE_USR_SRC": self.folder / "src", **(env or {})}
        app = self.start(*args, env=env, **options)
        if window.EXAMPLE in args:
            app.wait_until_loaded()
        app.activate("app.events")
        app.focus("^Events$")
        app.wait_for_text("Event Spec")
        return app


class Download(Case):
    def test_fails_is_cancelled_succeeds_and_is_removed(self):
        server = catalog_server.Server(self)
        downloads = self.folder / "share/perfscope/downloaded-catalogs"
        app = self.browse("--cpuid", "Zen 4", env={**server.env, "XDG_DATA_HOME": self.folder / "share"})
        app.type("four.core")
        app.wait_for_text("No Events Found")
        app.wait_for_text("No catalog for AMD Zen 4")
        app.press("Get Catalogs…")
        app.wait_for_text("from the Linux source on 127.0.0.1")
        self.assertEqual(server.requests, [])

        server.faults = {"x86/amdzen4/core.json": 500}
        app.press("Download")
        app.wait_for_text("did not send “core.json” (HTTP status 500)")

        server.faults = {"x86/amdzen4/core.json": "stall"}
        app.press("Download")
        app.wait_for_text("Downloading file 2 of 2")
        app.wait(server.stalled.is_set, "the request")
        app.press("Cancel")
        app.wait(server.abandoned.is_set, "the connection to be closed")
        self.assertFalse(downloads.exists())

        server.faults = {}
        app.press("Download")
        app.wait_for_text("Download Again")
        app.wait_for_text("About four.core")
        app.wait_for_no_text("No catalog for")
        self.assertEqual(os.listdir(downloads), ["linux-amdzen4"])

        app.press("Remove Download")
        app.wait_for_text("No catalog for AMD Zen 4")
        self.assertEqual(os.listdir(downloads), [])

        # Quitting must not wait for the server.
        server.faults = {"x86": "silence"}
        server.stalled.clear()
        app.press("Download")
        app.wait(server.stalled.is_set, "the request")

    def test_is_not_offered_when_switched_off(self):
        app = self.browse("--cpuid", "Zen 4")
        app.type("four.core")
        app.press("Get Catalogs…")
        app.wait_for_text("Downloads are switched off.")
        app.wait_for_text("No catalog on this computer")
        self.assertEqual([node.name for node in window.walk(app.root())
                          if "button" in node.getRoleName() and "Download" in node.name], [])


class Browser(Case):
    def test_tracepoints_and_what_cannot_be_counted_in_a_narrow_window(self):
        format_file = self.folder / "sys/kernel/tracing/events/demo/tick/format"
        format_file.parent.mkdir(parents=True)
        format_file.write_text("name: tick\nformat:\n\tfield:pid_t owner;\toffset:8;\tsize:4;\tsigned:1;\n")
        app = self.browse("--cpuid", "skylake")
        dialog, = app.x_windows("^Events$")
        app.xdotool("windowsize", dialog, 360, 700)
        app.wait(lambda: "Geometry: 360x" in app.xdotool("getwindowgeometry", dialog), "360 px")
        app.type("owner")
        app.wait_for_text("pid_t owner")
        app.key("ctrl+a")
        app.type("ref-cycles")
        app.wait_for_text("Unavailable · hardware")
        app.wait_for_text("This computer lacks the counters")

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
