"""F1 and links to the manual start whichever program handles help: addresses."""
from urllib.parse import unquote

import harness
import window


class HelpViewer(window.TestCase):
    def setUp(self):
        """Makes a data folder that has what GTK needs, and no applications."""
        self.data = self.folder / "share"
        (self.data / "applications").mkdir(parents=True)
        for name in "glib-2.0", "icons", "mime":
            (self.data / name).symlink_to(f"/usr/share/{name}")

    def install_viewer(self):
        """Returns the file in which the viewer notes what it is asked to show."""
        asked, viewer = self.folder / "asked", self.folder / "viewer"
        asked.touch()
        viewer.write_text(f'#!/bin/sh\necho "$1" >>{asked}\n')
        viewer.chmod(0o755)
        (self.data / "applications/viewer.desktop").write_text(
            f"[Desktop Entry]\nType=Application\nName=Viewer\nExec={viewer} %u\n")
        (self.data / "applications/mimeinfo.cache").write_text("[MIME Cache]\nx-scheme-handler/help=viewer.desktop;\n")
        return asked

    def test_opens_the_pages_of_the_build_folder(self):
        asked = self.install_viewer()
        app = self.start(env={"XDG_DATA_DIRS": self.data})

        def expect(count, page):
            lines = app.wait(lambda: asked.read_text().splitlines()[count - 1:], "the viewer")
            self.assertEqual([unquote(line).removeprefix("file://") for line in lines],
                             [str(harness.BUILD_ROOT / f"help/{page}.page")])

        app.key("F1")
        expect(1, "index")
        app.activate("app.help-page", "missing-symbols")
        expect(2, "missing-symbols")
        app.activate("app.help-page", "no-such-page")
        expect(3, "index")

    def test_says_when_there_is_no_viewer(self):
        app = self.start(env={"XDG_DATA_DIRS": self.data})
        app.activate("app.help")
        app.wait_for_text("No help viewer is installed")


if __name__ == "__main__":
    harness.main()
