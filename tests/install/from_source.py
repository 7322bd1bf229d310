"""Installs from a release tarball and from a clone, removes the sources, and uses what was installed.

Each is a whole build of the last commit, so `meson test` leaves this to `.ci/run install`.
"""
import json
import os
import re
import shutil
from unittest import mock

import harness
import window

APP_ID = "io.github.perfscope.Perfscope"
FILES = f"""
    bin/perfscope bin/perfscope-cli
    share/applications/{APP_ID}.desktop share/metainfo/{APP_ID}.metainfo.xml share/mime/packages/{APP_ID}.xml
    share/icons/hicolor/scalable/apps/{APP_ID}.svg share/icons/hicolor/symbolic/apps/{APP_ID}-symbolic.svg
    share/glib-2.0/schemas/gschemas.compiled share/mime/magic share/applications/mimeinfo.cache
    share/man/man1/perfscope.1 share/man/man1/perfscope-cli.1 share/help/C/perfscope/index.page
    share/bash-completion/completions/perfscope share/bash-completion/completions/perfscope-cli
""".split()
PROGRAM = """
volatile long sink;
static inline __attribute__((always_inline)) void hot_spot(void) { for (long i = 0; i < 200000000; i++) sink += i; }
__attribute__((noinline)) void caller(void) { hot_spot(); }
int main(void) { caller(); return 0; }
"""


class Install(harness.TestCase):
    def clone(self):
        if not (harness.SOURCE_ROOT / ".git").exists():
            harness.unavailable("the source is not a git checkout")
        harness.run([harness.require_tool("git"), "clone", "--depth=1", harness.SOURCE_ROOT.as_uri(), "work/clone"],
                    cwd=self.folder)
        return self.folder / "work/clone"

    def install_and_use(self, source):
        prefix = self.folder / "prefix"
        harness.run(["meson", "setup", "-Dtests=false", "-Dbuildtype=plain", "-Dpch=true", "_build"], cwd=source)
        harness.run(["build-aux/install", prefix], cwd=source, timeout=1200)
        shutil.rmtree(self.folder / "work")

        languages = [po.stem for po in harness.SOURCE_ROOT.glob("po/*.po")]
        wanted = FILES + [f"share/locale/{language}/LC_MESSAGES/perfscope.mo" for language in languages]
        self.assertEqual([name for name in wanted if not (prefix / name).is_file()], [])
        self.assertEqual({path.parts[-2:] for path in prefix.rglob("*") if path.suffix in (".a", ".so", ".pc")},
                         {("perfscope", "ps-canvas.so"), ("perfscope", "ps-fetch.so")})

        def hottest(recording):
            report = harness.run([prefix / "bin/perfscope-cli", "report", "--json", recording], cwd=self.folder)
            return max(json.loads(report.stdout)["rows"], key=lambda row: row["self_period"])["symbol"]

        self.assertNotIn("libgtk", harness.run(["ldd", prefix / "bin/perfscope-cli"]).stdout)
        self.assertTrue(hottest(prefix / "share/perfscope/example/example.perfscope").isidentifier())
        recording = harness.record(self.folder, [harness.compile_program(self.folder, PROGRAM)])
        self.assertEqual(hottest(recording), "hot_spot")
        picture = harness.run([prefix / "bin/perfscope-cli", "export", "--format", "png", recording], text=False)
        self.assertEqual(picture.stdout[:4], b"\x89PNG")

        with mock.patch.object(harness, "APP", prefix / "bin/perfscope"), window.App(recording) as app:
            app.wait_for_text("hot_spot")

    def test_from_a_clone_as_the_readme_says(self):
        self.install_and_use(self.clone())
        if os.geteuid() != 0:
            self.skipTest("the README records as root")
        typed = re.findall(r"```sh\n(.*?)```", (harness.SOURCE_ROOT / "README.md").read_text(), re.S)[1]
        (self.folder / "empty").mkdir()
        said = harness.run(["bash", "-ec", 'sudo() { "$@"; }; perfscope() { test -r "$1"; }; ' + typed],
                           cwd=self.folder / "empty", env={"PATH": f"{self.folder}/prefix/bin:{os.environ['PATH']}"})
        self.assertRegex(said.stdout, r"(?s)critical-path: .* gzip\n")

    def test_from_a_release_tarball(self):
        clone = self.clone()
        harness.run(["meson", "setup", "_build"], cwd=clone)
        harness.run(["meson", "dist", "-C", "_build", "--no-tests", "--formats=gztar"], cwd=clone)
        shutil.unpack_archive(next(clone.glob("_build/meson-dist/*.tar.gz")), self.folder / "work")
        shutil.rmtree(clone)
        self.install_and_use(next(self.folder.glob("work/perfscope-*")))


if __name__ == "__main__":
    harness.main()
