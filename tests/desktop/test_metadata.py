"""The desktop file, AppStream metadata, MIME types, icons, schema and Flatpak manifest."""
import configparser
import json
import re
from xml.etree import ElementTree

import harness

APP_ID = "io.github.perfscope.Perfscope"
BUILT = harness.BUILD_ROOT / "data"
DATA = harness.SOURCE_ROOT / "data"
VERSION = re.search(r'PACKAGE_VERSION "(.*)"', (harness.BUILD_ROOT / "config.h").read_text())[1]


class Desktop(harness.TestCase):
    def test_desktop_file_is_valid(self):
        done = harness.run([harness.require_tool("desktop-file-validate"), BUILT / f"{APP_ID}.desktop"])
        self.assertEqual(done.stdout + done.stderr, "")

    def test_metainfo_is_valid(self):
        harness.run([harness.require_tool("appstreamcli"), "validate", "--no-net", BUILT / f"{APP_ID}.metainfo.xml"])

    def test_metainfo_has_this_release(self):
        release = ElementTree.parse(BUILT / f"{APP_ID}.metainfo.xml").find("releases/release")
        self.assertEqual(release.get("version"), VERSION)

    def test_schema_is_valid(self):
        harness.run([harness.require_tool("glib-compile-schemas"), "--strict", "--dry-run", DATA / "schema"])

    def test_icons_render_at_their_nominal_size(self):
        for name, size in (f"scalable/apps/{APP_ID}.svg", 128), (f"symbolic/apps/{APP_ID}-symbolic.svg", 16):
            png = harness.run([harness.require_tool("rsvg-convert"), DATA / "icons/hicolor" / name], text=False).stdout
            self.assertEqual(png[16:24], size.to_bytes(4, "big") * 2, name)


class MimeTypes(harness.TestCase):
    def type_of(self, name, contents, magic=True):
        share = self.folder / "share"
        if not share.exists():
            (share / "mime/packages").mkdir(parents=True)
            types = (BUILT / f"{APP_ID}.xml").read_text()
            (share / f"mime/packages/{APP_ID}.xml").write_text(
                types if magic else re.sub("<magic.*?</magic>", "", types, flags=re.S))
            harness.run([harness.require_tool("update-mime-database"), share / "mime"])
        (self.folder / name).write_bytes(contents)
        info = harness.run([harness.require_tool("gio"), "info", "-a", "standard::content-type", self.folder / name],
                           env={"XDG_DATA_HOME": share, "GIO_USE_VFS": "local"})
        return re.search(r"standard::content-type: (\S+)", info.stdout)[1]

    def test_a_recording_is_known_by_its_contents(self):
        self.assertEqual(self.type_of("run-7", (DATA / "example/example.data").read_bytes()), "application/x-perf-data")
        for magic in b"PERFILE2", b"PERFFILE":
            for written in magic, magic[::-1]:
                self.assertEqual(self.type_of("run.data", written + bytes(96)), "application/x-perf-data", written)

    def test_a_pack_is_known_by_its_contents(self):
        self.assertEqual(self.type_of("download", b"PSCOPE\r\n" + bytes(96)), "application/x-perfscope-pack")

    def test_flatpak_knows_files_by_their_names(self):
        for name in "perf.data", "perf-2.data", "perf.run1.data", "perf.data.2026123110", "shop.perf.data":
            self.assertEqual(self.type_of(name, bytes(96), magic=False), "application/x-perf-data", name)
        self.assertEqual(self.type_of("a.perfscope", bytes(96), magic=False), "application/x-perfscope-pack")
        for name in "perfume.data", "perf.data.commands":
            self.assertNotIn("perf", self.type_of(name, bytes(96), magic=False))

    def test_other_files_are_left_alone(self):
        self.assertNotIn("perf", self.type_of("table.data", b"PERFORMANCE" + bytes(96)))

    def test_the_application_claims_each_type(self):
        defined = {entry.get("type") for entry in ElementTree.parse(BUILT / f"{APP_ID}.xml").getroot()}
        desktop = configparser.ConfigParser(interpolation=None)
        desktop.read(BUILT / f"{APP_ID}.desktop", encoding="utf-8")
        metainfo = ElementTree.parse(BUILT / f"{APP_ID}.metainfo.xml")
        self.assertEqual(set(desktop["Desktop Entry"]["MimeType"].rstrip(";").split(";")), defined)
        self.assertEqual({entry.text for entry in metainfo.iter("mediatype")}, defined)


class Manifest(harness.TestCase):
    manifest = json.loads((harness.SOURCE_ROOT / f"flatpak/{APP_ID}.json").read_text())
    dependencies = json.loads((harness.SOURCE_ROOT / "flatpak/flathub/dependencies.json").read_text())["modules"]

    def test_flathub_builds_the_same_from_the_tag_of_this_release(self):
        submitted = json.loads((harness.SOURCE_ROOT / f"flatpak/flathub/{APP_ID}.json").read_text())
        (source,) = submitted["modules"][1]["sources"]
        self.assertEqual((source["type"], source["tag"]), ("git", "v" + VERSION))
        self.assertEqual(submitted, {**self.manifest, "modules": [
            "dependencies.json", {**self.manifest["modules"][1], "sources": [source]}]})

    def test_a_mistyped_source_gets_a_message(self):
        for source, cause in ("binutils", "MODULE=PATH"), ("bintuils=.", "no module"), ("binutils=gone", "gone"):
            done = harness.run(["/usr/bin/python3", "-B", harness.SOURCE_ROOT / "flatpak/standin.py", "--source",
                                source], cwd=self.folder, status=2)
            self.assertRegex(done.stderr, "error: --source: .*" + cause)

    def test_it_cannot_write_host_files_or_run_host_commands(self):
        for permission in self.manifest["finish-args"]:
            self.assertRegex(permission, r"^--(filesystem=.*:ro|socket=(wayland|fallback-x11)|share=.*|device=dri)$")

    def test_every_remote_source_is_pinned(self):
        remote = [source for module in self.dependencies for source in module["sources"]]
        self.assertTrue(remote)
        for source in remote:
            self.assertRegex(source["url"], "^https://")
            self.assertRegex(source["commit" if source["type"] == "git" else "sha256"], "^([0-9a-f]{40}|[0-9a-f]{64})$")


if __name__ == "__main__":
    harness.main()
