"""Usage: screenshots.py FOLDER. Takes each screenshot that the AppStream metadata names.

PAGE.png shows that page of the example, and PAGE-dark.png the same in the dark style. Overview has the
critical path as its cost.
"""
import sys
from pathlib import Path
from xml.etree import ElementTree

import harness
import window

METAINFO = harness.SOURCE_ROOT / f"data/{window.APP_ID}.metainfo.xml.in"


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for image in ElementTree.parse(METAINFO).iter("image"):
        path = folder / Path(image.text).name
        page = path.stem.removesuffix("-dark")
        size = int(image.get("width")), int(image.get("height"))
        with window.App(window.EXAMPLE, size=size, dark=page != path.stem, accessible=False) as app:
            app.xdotool("mousemove", *window.SCREEN)
            app.show_page(page)
            if page == "overview":
                app.activate("win.event", "critical-path")
            app.wait(lambda: app.state("win.page") == page, f"the page {page}")
            app.screenshot(path, settle=3)
        harness.run(["mogrify", "-strip", "-quality", "95", path])
        print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
