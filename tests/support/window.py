"""Drives the real window: on its own X server and session bus, read as a screen reader would.

    class Pages(window.TestCase):
        def test_lists_the_hot_function(self):
            app = self.start(window.EXAMPLE)
            app.show_page("functions")
            app.wait_for_text("collide")

    if __name__ == "__main__":
        harness.main()

Outside a test, `with window.App(file, size=(1024, 600), dark=True) as app:` does the same. A GTK
warning, a crash or a program that does not quit is a failure. Run as a program, this module runs its
arguments on such a display.
"""
import ast
import atexit
import contextlib
import functools
import itertools
import os
import re
import subprocess
import sys
import time
import unittest

import harness

APP_ID = "io.github.perfscope.Perfscope"
APP_PATH = "/" + APP_ID.replace(".", "/")
EXAMPLE = harness.SOURCE_ROOT / "data/example/example.data"
SCREEN = (1920, 1080)
TABLE_ROLES = ("tree table", "table")
# Only there to end a hang.
PATIENCE = float(os.environ.get("PERFSCOPE_PATIENCE", 60))

# No service folders: the stock bus would start desktop portals.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:dir={folder}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


def _stop(process):
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _serve(command, env, answers=True):
    """Starts a server for the rest of this program, and returns the first line that it prints."""
    harness.require_tool(command[0])
    process = subprocess.Popen(command, env=harness.environment(**env), text=True, stdin=subprocess.DEVNULL,
                               stdout=subprocess.PIPE if answers else subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    atexit.register(_stop, process)
    return process.stdout.readline().strip() if answers else None


@functools.cache
def display():
    """Starts the X server and the session bus, and returns the variables that lead to them."""
    folder = harness.scratch()
    (folder / "bus.conf").write_text(BUS_CONFIG.format(folder=folder))
    env = {"GDK_BACKEND": "x11", "GSK_RENDERER": "cairo", "GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local",
           "XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": None, "GTK_A11Y": None, "NO_AT_BRIDGE": None,
           "AT_SPI_BUS_ADDRESS": None, "ADW_DISABLE_PORTAL": 1}
    env["DISPLAY"] = ":" + _serve(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                                   "-screen", "0", "%dx%dx24" % SCREEN], env)
    env["DBUS_SESSION_BUS_ADDRESS"] = _serve(["dbus-daemon", f"--config-file={folder}/bus.conf", "--nofork",
                                              "--print-address"], env)
    return env


@functools.cache
def _atspi():
    env = display()
    launchers = [f"/usr/{folder}/at-spi-bus-launcher" for folder in ("libexec", "lib", "lib/at-spi2-core")]
    _serve([next(filter(os.path.exists, launchers), launchers[0]), "--launch-immediately"], env, answers=False)
    harness.run(["gdbus", "wait", "--session", "-t", int(PATIENCE), "org.a11y.Bus"], env=env)
    os.environ.pop("AT_SPI_BUS_ADDRESS", None)
    os.environ.update({name: str(env[name]) for name in ("DISPLAY", "DBUS_SESSION_BUS_ADDRESS")})
    try:
        import pyatspi  # It connects when it is imported.
    except ImportError:
        harness.unavailable("python3-pyatspi is not installed")
    return pyatspi


def _variant(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return str(value)


def _content_of(node):
    return node.queryText().getText(0, -1) if "Text" in node.get_interfaces() else ""


def text_of(node):
    """What a widget says: its text, or else its name."""
    return _content_of(node) or node.name or ""


def _is_named(node, name):
    """GTK 4.8 names a button with a mnemonic twice over, as in "_Open Open"."""
    own = node.name
    return name == own or ("_" in own and own.replace("_", "", 1) == f"{name} {name}")


@functools.cache
def role_of(node):
    return node.getRoleName()


def children(node):
    """Iterating over a node would ask for their number again with each one."""
    return [child for child in map(node.get_child_at_index, range(node.get_child_count())) if child is not None]


def walk(top, into_tables=True):
    """`top` and all below it, depth first. GTK 4.8 also exposes widgets that are hidden; they are left out.

    Each node takes several calls over the bus, and a table has thousands."""
    stack = [top]
    while stack:
        node = stack.pop()
        if "Component" in node.get_interfaces() and not node.queryComponent().getExtents(1).width:
            continue
        yield node
        if into_tables or role_of(node) not in TABLE_ROLES:
            stack.extend(reversed(children(node)))


def find_view(app, description):
    """Their names are whatever the cursor is on, so the two drawn views are known by description."""
    return app.wait(lambda: [node for node in walk(app.root())
                             if (node.description or "").startswith(description)], description)[0]


def wait_for_name(app, node, pattern):
    def matches():
        node.clearCache()
        return re.search(pattern, node.name)
    return app.wait(matches, f"a name like {pattern!r}")


class App:
    """One running perfscope.

    `settings` maps keys of the schema to values. They are kept in the folder `config`, which a later
    App may be given to see what was saved. Without `accessible` the program is faster, but cannot be read.
    """

    def __init__(self, *args, size=(1280, 800), dark=False, settings=None, config=None, env=None, cwd=None,
                 accessible=True, text_scale=1):
        self.atspi = _atspi() if accessible else None
        self.has_shown_chooser = False
        self.config = config or harness.scratch()
        self.log = harness.scratch() / "log"
        self.env = {**display(), "GSETTINGS_BACKEND": "keyfile", "XDG_CONFIG_HOME": self.config,
                    "GTK_A11Y": None if accessible else "none", "XENVIRONMENT": self.config / "Xresources",
                    "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if dark else "prefer-light", **(env or {})}
        self.settings_file = self.config / "glib-2.0/settings/keyfile"
        if config is None:
            self._write_config({"window-width": size[0], "window-height": size[1], **(settings or {})}, text_scale)

        with self.log.open("w") as log:
            self.process = subprocess.Popen([harness.APP, *args], env=harness.environment(**self.env), cwd=cwd,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            self.wait(lambda: self._call(1, "List", status=None).returncode == 0 and self.x_windows(), "a window")
            self.focus()
        except BaseException:
            _stop(self.process)
            raise

    def _write_config(self, settings, text_scale):
        self.settings_file.parent.mkdir(parents=True)
        self.settings_file.write_text(f"[{APP_PATH[1:]}]\n"
                                      + "".join(f"{key}={_variant(value)}\n" for key, value in settings.items()))
        (self.config / "gtk-4.0").mkdir()
        (self.config / "gtk-4.0/settings.ini").write_text(
            "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\ngtk-font-name=Cantarell 11\n"
            "gtk-decoration-layout=:close\ngtk-hint-font-metrics=true\n")
        # On X11, gtk-xft-dpi in settings.ini has no effect.
        (self.config / "Xresources").write_text(f"Xft.dpi: {round(96 * text_scale)}\n")

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self.close(check=kind is None)

    def close(self, check=True):
        """Quits the program as a user would. Fails if it does not end, or has crashed, warned or leaked."""
        if check and self.process.poll() is None:
            self._call(None, "Activate", "quit", "[]", "{}", status=None)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(PATIENCE)
        status = self.process.poll()
        _stop(self.process)
        output = self.log.read_text(errors="replace")
        # GTK's file chooser leaks, in blocks whose short stacks cannot be told from ours.
        if self.has_shown_chooser and "ERROR: LeakSanitizer" in output:
            output, status = re.split(r"==\d+==ERROR: LeakSanitizer", output)[0], 0
        if check and (status != 0 or re.search(r"CRITICAL|-WARNING|Sanitizer|runtime error", output)):
            ending = "did not quit" if status is None else f"ended with status {status}"
            raise AssertionError(f"perfscope {ending}, and printed:\n{output[-8000:]}")

    def wait(self, condition, what="the condition"):
        """Returns the first true result of `condition`."""
        deadline, problem = time.monotonic() + PATIENCE, None
        while True:
            try:
                if result := condition():
                    return result
            except (RuntimeError, LookupError) as error:  # Widgets may go while they are being read.
                problem = error
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"gave up waiting for {what} (status {self.process.poll()}, {problem}):\n"
                                     + self.log.read_text(errors="replace")[-4000:])
            time.sleep(0.1)

    # Actions

    def _call(self, window, method, *args, status=0):
        path = APP_PATH + (f"/window/{window}" if window else "")
        return harness.run(["gdbus", "call", "--session", "-d", APP_ID, "-o", path, "-m",
                            "org.gtk.Actions." + method, *args], env=self.env, status=status)

    def _describe(self, action, window):
        scope, name = action.split(".", 1)
        return self._call(window if scope == "win" else None, "Describe", name).stdout

    def is_enabled(self, action, window=1):
        return self._describe(action, window).startswith("((true")

    def state(self, action, window=1):
        text = re.search(r"\[<(.*)>\]", self._describe(action, window)).group(1)
        return text == "true" if text in ("true", "false") else ast.literal_eval(text)

    def activate(self, action, parameter=None, window=1):
        """Activates "win.NAME" or "app.NAME", once it is enabled."""
        scope, name = action.split(".", 1)
        self.wait(lambda: self.is_enabled(action, window), f"{action} to be enabled")
        self._call(window if scope == "win" else None, "Activate", name,
                   "[]" if parameter is None else f"[<{_variant(parameter)}>]", "{}")

    def wait_until_loaded(self, window=1):
        self.wait(lambda: self.is_enabled("win.find", window) and not self.is_enabled("win.cancel", window),
                  "the recording")

    def show_page(self, name, window=1):
        self.wait_until_loaded(window)
        self.activate("win.page", name, window)

    # Reading

    def root(self):
        desktop = self.atspi.Registry.getDesktop(0)
        return self.wait(lambda: [app for app in desktop if app and app.get_process_id() == self.process.pid],
                         "the accessible tree")[0]

    def texts(self, top=None):
        return [text for node in walk(top or self.root()) for text in {node.name, _content_of(node)} if text]

    def wait_for_text(self, wanted, top=None):
        """Waits until some widget's text or name contains `wanted`."""
        def search(into_tables):
            return any(wanted in (node.name or "") or wanted in _content_of(node)
                       for node in walk(top or self.root(), into_tables))
        self.wait(lambda: search(False) or search(True), repr(wanted))

    def wait_for_no_text(self, unwanted, top=None):
        self.wait(lambda: not any(unwanted in text for text in self.texts(top)), f"{unwanted!r} to go")

    def wait_for_menu(self, shown=True):
        """Waits for a menu to open or close."""
        self.wait(lambda: any(role_of(node) == "menu item" for node in walk(self.root())) == shown, "the menu")

    def find(self, name=None, role=None, top=None):
        """Waits for the widget with exactly this accessible name and role, such as "push button"."""
        def search():
            for node in walk(top or self.root()):
                if (role is None or role == role_of(node)) and (name is None or name == node.name):
                    return [node]
        return self.wait(search, f"the {role or 'widget'} {name!r}")[0]

    def _row_nodes(self, table, limit=None):
        def search():
            for node in walk(self.root(), into_tables=False):
                if role_of(node) in TABLE_ROLES and node.name == table:
                    return [node]
        view = self.wait(search, f"the table {table!r}")[0]
        body = next(node for node in view if node.getRoleName() == "list")
        return (row for row in itertools.islice(body, limit) if row is not None)

    @staticmethod
    def _cells(row):
        return [inner[0].name for inner in map(children, children(row)) if inner]

    def rows(self, table, limit=None):
        """The texts of the live rows (at most some 200) of the PsTableView with this accessible name."""
        return [self._cells(row) for row in self._row_nodes(table, limit)]

    def selected_row(self, table):
        return next((self._cells(row) for row in self._row_nodes(table)
                     if row.getState().contains(self.atspi.STATE_SELECTED)), None)

    def clipboard(self):
        return harness.run([harness.require_tool("xclip"), "-o", "-selection", "clipboard"], env=self.env,
                           status=None).stdout

    # Input

    def xdotool(self, *args, status=0):
        return harness.run([harness.require_tool("xdotool"), *args], env=self.env, status=status).stdout

    def x_windows(self, title=".+"):
        """The X ids of the program's mapped windows that have a title, oldest first."""
        found = self.xdotool("search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", title,
                             status=None)
        return sorted(map(int, found.split()))

    def focus(self, title=".+"):
        """Sends the keys to the newest window whose title matches."""
        self.xdotool("windowfocus", self.wait(lambda: self.x_windows(title), f"the window {title!r}")[-1])

    def key(self, *keys):
        self.xdotool("key", "--delay", 40, *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 20, "--", text)

    def _chooser_nodes(self, title):
        return [node for top in self.root() if top and re.search(title, top.name)
                for node in walk(top, into_tables=False)]

    def fill_chooser(self, title, text):
        """A typed path has GTK list each folder on the way, and it trips over one that it has not finished."""
        entry = self.wait(lambda: [node for node in self._chooser_nodes(title)
                                   if "EditableText" in node.get_interfaces()], "the chooser's entry")[0]
        entry.queryEditableText().setTextContents(text)

    def choose_path(self, title, path):
        """Opens `path` in the file chooser whose title matches."""
        def has(state, node):
            node.clearCache()
            return node.getState().contains(state)

        self.has_shown_chooser = True
        self.focus(title)
        self.wait(lambda: self._chooser_nodes(title), "the chooser")
        self.key("ctrl+l")
        self.fill_chooser(title, str(path))
        # Return does nothing until the chooser has noticed the path.
        self.wait(lambda: any(has(self.atspi.STATE_SENSITIVE, node) for node in self._chooser_nodes(title)
                              if _is_named(node, "Open") and "button" in node.getRoleName()), "the path to count")
        self.key("Return")
        self.wait(lambda: not self.x_windows(title), "the chooser to go")

    def press(self, name, role=None):
        """Activates the button with this accessible name, wherever it is."""
        def search():
            return [node for node in walk(self.root(), into_tables=False)
                    if (role_of(node) == role if role else "button" in role_of(node))
                    and "Action" in node.get_interfaces() and _is_named(node, name)]
        self.wait(search, f"the button {name!r}")[-1].queryAction().doAction(0)

    def box(self, node):
        """(x, y, width, height) of a widget in the first window, which is at the screen's corner, once it is still."""
        seen = []

        def is_still():
            seen.append(tuple(node.queryComponent().getExtents(1)))
            return seen[-3:] == [seen[-1]] * 3
        self.wait(is_still, "the layout to settle")
        x, y, width, height = seen[-1]
        # Current GTK puts the window itself, and so all in it, one border to the upper left.
        left, top, _, _ = self.root()[0].queryComponent().getExtents(1)
        return x - left, y - top, width, height

    def click(self, where, button=1, repeat=1):
        """Clicks a widget's middle, or a point (x, y)."""
        if not isinstance(where, tuple):
            x, y, width, height = self.box(where)
            where = (x + width // 2, y + height // 2)
        self.xdotool("mousemove", *where, "sleep", 0.1, "click", "--repeat", repeat, "--delay", 60, button)

    def drag(self, start, end, steps=8):
        moves = [word for i in range(1, steps + 1) for word in
                 ("mousemove", *(a + (b - a) * i // steps for a, b in zip(start, end)), "sleep", 0.05)]
        self.xdotool("mousemove", *start, "sleep", 0.1, "mousedown", 1, *moves, "mouseup", 1)

    def size(self):
        """The first window's (width, height)."""
        geometry = self.xdotool("getwindowgeometry", self.x_windows()[0])
        return tuple(map(int, re.search(r"Geometry: (\d+)x(\d+)", geometry).groups()))

    def resize(self, width, height):
        """GTK makes the window larger again if its content does not fit."""
        self.xdotool("windowsize", self.x_windows()[0], width, height)

    def screenshot(self, path, settle=0.7):
        """Writes a PNG of the first window's area, with any menus and dialogs over it."""
        time.sleep(settle)
        size = "%dx%d" % self.size()
        harness.run([harness.require_tool("import"), "-silent", "-window", "root", "-crop", size + "+0+0", "+repage",
                     path], env=self.env)


class TestCase(harness.TestCase):
    def start(self, *args, **options):
        """An App that is closed, and checked for warnings, when the test ends."""
        app = App(*args, **options)
        self.addCleanup(app.close)
        return app


if __name__ == "__main__":
    try:
        sys.exit(subprocess.call(sys.argv[1:], env=harness.environment(**{**display(), "GTK_A11Y": "none"})))
    except unittest.SkipTest as reason:
        print(f"1..0 # SKIP {reason}")
