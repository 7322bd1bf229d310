"""Finds the drawn views of a window whose text is German."""
import re
import shlex

from window import find_view, wait_for_name


def copied_times(app):
    """The words of --time in what Copy as Command gives, if it has that option."""
    app.activate("win.copy-command")
    found = re.search(r"--time[ =](\S+)", " ".join(shlex.split(app.clipboard())))
    return found and found.group(1).split(",")


def select_time(app, start, end):
    """Drags across the timeline between two shares of its width."""
    view = find_view(app, "Zeitleiste.")
    wait_for_name(app, view, "^marbles")
    x, y, width, _ = app.box(view)
    app.drag((x + int(width * start), y + 30), (x + int(width * end), y + 30), steps=3)
    return view
