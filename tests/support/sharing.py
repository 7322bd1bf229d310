"""Goes through the window's Export… and Save As… by keyboard."""
import window


class Sharing(window.TestCase):
    def open(self, recording, page="overview", size=(1024, 600), **options):
        self.recording = recording
        self.app = self.start(recording, size=size, **options)
        self.app.show_page(page)
        return self.app

    def has_state(self, state, top):
        return any(node.getState().contains(state) for node in window.walk(top))

    def choose_file(self, title, path, replace=False):
        """With `replace`, it agrees to the chooser's question."""
        app = self.app
        app.has_shown_chooser = True
        app.focus(f"^{title}$")
        app.fill_chooser(f"^{title}$", f"{path.parent}/")
        app.key("End")
        app.type(path.name)
        app.key("Return")
        if replace:
            app.press("Replace")
        app.wait(lambda: not app.x_windows(f"^{title}$"), "the chooser to go")

    def begin_export(self, mnemonic, path, table=None, replace=False):
        app = self.app
        app.activate("win.export")
        row = app.find("Format")["vnpsot".index(mnemonic)]
        app.focus()
        app.key("alt+" + mnemonic)
        app.wait(lambda: self.has_state(app.atspi.STATE_CHECKED, row), "the format")
        if table:
            tables = app.find(role="combo box", top=row)
            app.click(tables)
            app.wait_for_text("Samples", tables)
            app.key(*["Down"] * ["As on Screen", "Functions", "Call Graph", "Samples"].index(table), "Return")
            app.wait_for_no_text("As on Screen", tables)
        app.key("alt+e")
        self.choose_file("Export To", path, replace)

    def export(self, mnemonic, name, table=None):
        """The content of the file `name`, exported in the format with this mnemonic."""
        self.begin_export(mnemonic, self.folder / name, table)
        self.app.wait((self.folder / name).exists, name)
        self.app.wait_for_no_text("Writing “")
        return (self.folder / name).read_bytes()

    def begin_saving(self, path, replace=False):
        self.app.focus()
        self.app.key("ctrl+shift+s")
        self.app.wait_for_text("can hold secrets")
        self.notice = " ".join(self.app.wait(self.app.texts))
        self.app.focus()
        self.app.key("alt+s")
        self.choose_file("Save As", path, replace)
