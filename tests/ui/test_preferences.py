"""The cache's rows in the preferences."""
import harness
import window


class Cache(window.TestCase):
    def test_is_cleared_and_turned_off(self):
        entry = self.folder / "perfscope/debug-info/00-index.cache"
        entry.parent.mkdir(parents=True)
        entry.write_bytes(bytes(27_000))
        app = self.start(env={"XDG_CACHE_HOME": self.folder})
        app.activate("app.preferences")
        app.wait_for_text("27.0")
        app.press("Clear Cache")
        app.wait_for_no_text("27.0")
        self.assertFalse(entry.exists())
        app.focus("Preferences|Perfscope")
        app.key("alt+c")
        app.wait(lambda: "use-cache=false" in app.settings_file.read_text(), "the setting")


if __name__ == "__main__":
    harness.main()
