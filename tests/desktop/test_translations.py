"""What msgfmt does not check in the catalogs: mnemonics, and names that must stay as they are."""
import gettext
import itertools
import re
from xml.etree import ElementTree

import harness

UI = harness.SOURCE_ROOT / "src/ui"
MNEMONIC = re.compile(r"_(\w)")
FUNCTION_MENU = ["app/ps-function-menu.c", "widgets/ps-table-input.c"]
# Parts of one menu or dialog that are in different files.
SHOWN_TOGETHER = [
    [*FUNCTION_MENU, "call-graph/ps-call-graph-page.ui#row_menu"],
    [*FUNCTION_MENU, "flame/ps-frame-page.ui#frame_menu"],
    [*FUNCTION_MENU, "stack-chart/ps-stack-chart-page.ui#frame_menu"],
    ["app/ps-window.ui#main_menu", "share/ps-share-feature.c", "events/ps-events-feature.c", "help/ps-help-feature.c",
     "record/ps-record-feature.c", "compare/ps-compare-feature.c"],
    ["app/ps-window.ui#view_menu", "events/ps-ratio-columns.c"],
    ["app/ps-welcome.ui", "record/ps-record-feature.c"],
    ["record/ps-record-dialog.ui", "record/ps-record-form.ui"],
    ["share/ps-export-dialog.ui", "share/ps-export-dialog.c"],
]


def catalogs():
    """Each language, and its messages as {English: translation}, singular forms only."""
    for po in sorted((harness.SOURCE_ROOT / "po").glob("*.po")):
        compiled = harness.scratch() / "messages.mo"
        harness.run([harness.require_tool("msgfmt"), "-o", compiled, po])
        with compiled.open("rb") as file:
            messages = gettext.GNUTranslations(file)._catalog
        yield po.stem, {key if isinstance(key, str) else key[0]: text for key, text in messages.items()
                        if key and (isinstance(key, str) or key[1] == 0)}


def labels_by_place():
    """The labels with a mnemonic in each C file, each menu of a .ui file, and the rest of that file."""
    def labels(node):
        return {child.text for child in node.iter() if child.get("translatable")}

    places = {}
    for path in UI.rglob("*.c"):
        places[str(path.relative_to(UI))] = set(re.findall(r'\bN?_ \("([^"]*)"\)', path.read_text()))
    for path in UI.rglob("*.ui"):
        for node in ElementTree.parse(path).getroot():
            name = str(path.relative_to(UI)) + ("#" + node.get("id") if node.tag == "menu" else "")
            places.setdefault(name, set()).update(labels(node))
    return {name: {text for text in texts if text.count("_") == 1 and not re.search(r"[A-Z]_[A-Z]{3}", text)}
            for name, texts in places.items()}


def mnemonic(label):
    return "".join(MNEMONIC.findall(label)).lower()


class Catalogs(harness.TestCase):
    def test_mnemonics_that_differ_in_english_differ_in_translation(self):
        places = labels_by_place()
        groups = [*places.values(), *(set().union(*map(places.get, names)) for names in SHOWN_TOGETHER)]
        self.assertIn("_Copy Name", places[FUNCTION_MENU[0]])
        for language, messages in catalogs():
            translated = [sorted(group & messages.keys()) for group in groups]
            with self.subTest(language):
                self.assertEqual([label for group in translated for label in group
                                  if messages[label].count("_") != 1], [])
                self.assertEqual({(messages[a], messages[b]) for group in translated
                                  for a, b in itertools.combinations(group, 2) if mnemonic(a) != mnemonic(b)
                                  and messages[a] != messages[b] and mnemonic(messages[a]) == mnemonic(messages[b])},
                                 set())

    def test_options_settings_and_markup_are_kept(self):
        literal = re.compile(r"(?<![\w-])--?[a-z][-a-z]*\b(?<!-)|\bkernel\.\w+|\b[A-Z]{2,}_[A-Z]{2,}\b|</?[a-z]+>")
        for language, messages in catalogs():
            with self.subTest(language):
                self.assertEqual([(word, text) for english, text in messages.items()
                                  for word in literal.findall(english) if word not in text], [])


if __name__ == "__main__":
    harness.main()
