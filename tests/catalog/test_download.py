"""perfscope-cli catalogs get, against a server on loopback."""
import json
import signal
import subprocess

import catalog_server
import harness


class Download(harness.TestCase):
    def setUp(self):
        self.server = catalog_server.Server(self)
        self.env = {**self.server.env, "HOME": self.folder, "PATH": "/nonexistent", "SYSFS_PATH": "/nonexistent",
                    "PERFSCOPE_USR_SRC": "/nonexistent"}

    def catalogs(self, *args, status=0):
        return harness.cli("catalogs", *args, env=self.env, status=status)

    def names(self, cpu):
        events = harness.cli_json("events", "--cpuid", cpu, "--pmu", "cpu", env=self.env)["events"]
        return [event["name"] for event in events]

    def saved(self):
        return {str(path.relative_to(self.folder)): path.is_file() and path.read_text()
                for path in self.folder.glob(".local/share/perfscope/*/**/*")}

    def test_gets_only_the_chosen_cpu_and_only_when_asked(self):
        self.assertEqual(self.names("Zen 4"), [])
        self.catalogs()
        self.assertEqual(self.server.requests, [])

        self.assertIn("Saved the catalog for AMD Zen 4", self.catalogs("get", "Zen", "4").stdout)
        self.assertEqual(self.server.requests, ["x86", "x86/mapfile.csv", "x86/amdzen4", "x86/amdzen4/cache.json",
                                                "x86/amdzen4/core.json"])
        self.assertEqual(self.names("AuthenticAMD,25,97,2"), ["four.cache", "four.core"])
        self.assertEqual(self.names("AuthenticAMD,25,1,1"), [])
        rows = json.loads(self.catalogs("--json").stdout)["rows"]
        self.assertEqual([row["title"] for row in rows if row["source"]], ["AMD Zen 4"])

    def test_standard_events_and_links_come_along(self):
        self.catalogs("get", "--cpuid", "0x413fd0c1")
        self.assertEqual(self.names("Neoverse N1"), ["standard", "linked"])

    def test_getting_again_replaces_and_removing_leaves_nothing(self):
        self.catalogs("get", "amdzen4")
        del self.server.files["x86/amdzen4/core.json"]
        self.catalogs("get", "amdzen4")
        self.assertEqual(self.names("amdzen4"), ["four.cache"])
        self.catalogs("remove", "zen4")
        self.assertEqual(self.saved(), {})
        self.assertIn("No catalog was downloaded for AMD Zen 4", self.catalogs("remove", "zen4", status=1).stderr)

    def test_a_failure_names_its_cause_and_keeps_what_was_there(self):
        self.catalogs("get", "zen4")
        before = self.saved()
        last = "x86/amdzen4/core.json"
        outside = json.dumps([{"name": "../../x.json", "type": "file", "size": 2, "sha": "0"}]).encode()
        huge = json.dumps([{"name": f"{n}.json", "type": "file", "size": 30 << 20, "sha": "0"} for n in range(3)])
        for path, fault, says in [
            (last, 404, "did not send “core.json” (HTTP status 404)"), (last, 500, "HTTP status 500"),
            ("x86", 403, "try again in an hour"), (last, "cut", "download from 127.0.0.1 failed"),
            (last, "more", "is not the “core.json”"), (last, b"", "HTTP status 404"),
            (last, catalog_server.events("four.c0re").encode(), "is not the “core.json”"),
            ("x86/mapfile.csv", b"<html>Sign in</html>", "sign-in page"), ("x86", b"<html>", "sign-in page"),
            ("x86/amdzen4", b'{"message": "moved"}', "sign-in page"), ("x86/amdzen4", b"[" * 99999, "sign-in page"),
            ("x86/amdzen4", outside, "sign-in page"), ("x86/amdzen4", huge.encode(), "too much"),
            ("x86/amdzen4", b"[]", "no events"),
        ]:
            with self.subTest(path=path, fault=str(fault)[:30]):
                self.server.faults = {path: fault}
                self.assertIn(says, self.catalogs("get", "zen4", status=1).stderr)
                self.assertEqual(self.saved(), before)

    def test_a_file_that_is_no_catalog_is_not_saved(self):
        self.server.files["x86/amdzen4/core.json"] = "[\n{]"
        self.assertIn("core.json:2: Syntax error", self.catalogs("get", "zen4", status=1).stderr)
        self.assertEqual(self.saved(), {})

    def test_a_silent_server_is_given_up(self):
        for fault in "silence", "stall":
            self.server.faults = {"x86": fault}
            self.assertIn("has stopped answering", self.catalogs("get", "zen4", "--timeout", "1", status=1).stderr)
        self.assertEqual(self.saved(), {})

    def test_an_interrupted_download_leaves_nothing(self):
        self.server.faults = {"x86/amdzen4/core.json": "stall"}
        with subprocess.Popen([harness.CLI, "catalogs", "get", "zen4"], env=harness.environment(**self.env)) as cli:
            self.assertTrue(self.server.stalled.wait(harness.TIMEOUT))
            cli.send_signal(signal.SIGTERM)
        self.assertEqual((cli.returncode, self.saved()), (-signal.SIGTERM, {}))

    def test_cpus_with_no_catalog(self):
        self.assertIn("neither a CPU’s name", self.catalogs("get", "abacus", status=1).stderr)
        self.assertEqual(self.server.requests, [])
        self.assertIn("no catalog for Intel Haswell", self.catalogs("get", "haswell", status=1).stderr)

    def test_a_folder_that_cannot_be_written(self):
        (self.folder / ".local").write_text("")
        self.assertIn("cannot be changed: Not a directory", self.catalogs("get", "zen4", status=1).stderr)

    def test_other_commands_do_not_load_libsoup(self):
        self.assertNotIn("libsoup", harness.run([harness.require_tool("ldd"), harness.CLI]).stdout)


if __name__ == "__main__":
    harness.main()
