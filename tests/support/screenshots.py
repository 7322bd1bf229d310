"""Takes screenshots of pages at several widths, light and dark, and says which do not fit.

    tests/support/screenshots.py OUT functions source --widths 360 800 --file perf.data

This writes OUT/functions-360-light.png and so on. For a state that takes some steps to reach, call
`take(app, OUT / "name")` on a window.App.
"""
import argparse
import pathlib

import window

HEIGHTS = {360: 720, 1920: 1080}


def take(app, stem, widths=(360, 800, 1920), suffix=""):
    """Writes STEM-WIDTH.png for each width."""
    for width in widths:
        app.resize(width, HEIGHTS.get(width, 800))
        app.screenshot(f"{stem}-{width}{suffix}.png", settle=1.5)
        if app.size()[0] > width:
            print(f"{stem}: needs {app.size()[0]} px, not {width}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=pathlib.Path)
    parser.add_argument("pages", nargs="+")
    parser.add_argument("--file", default=window.EXAMPLE)
    parser.add_argument("--widths", type=int, nargs="+", default=[360, 800, 1920])
    parser.add_argument("--styles", nargs="+", choices=["light", "dark"], default=["light", "dark"])
    options = parser.parse_args()

    options.out.mkdir(parents=True, exist_ok=True)
    for style in options.styles:
        with window.App(options.file, dark=style == "dark", accessible=False) as app:
            app.xdotool("mousemove", *window.SCREEN)
            for page in options.pages:
                app.show_page(page)
                take(app, options.out / page, options.widths, "-" + style)


if __name__ == "__main__":
    main()
