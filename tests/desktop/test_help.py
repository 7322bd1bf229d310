"""The Mallard manual is valid, has every page that is linked to, and names things that exist."""
import re
from xml.etree import ElementTree

import harness

HELP = harness.SOURCE_ROOT / "help/C"
PAGES = {path.stem: ElementTree.parse(path).getroot() for path in HELP.glob("*.page")}
MALLARD = "{http://projectmallard.org/1.0/}"


def sources(*patterns):
    return [path.read_text() for pattern in patterns for path in (harness.SOURCE_ROOT / "src").rglob(pattern)]


def texts(*tags):
    return {element.text for page in PAGES.values() for tag in tags for element in page.iter(MALLARD + tag)}


class Help(harness.TestCase):
    def test_yelp_check_finds_nothing(self):
        for check in ["validate", "--strict"], ["links"], ["ids"], ["orphans"], ["media"]:
            with self.subTest(check[0]):
                done = harness.run([harness.require_tool("yelp-check"), *check, HELP])
                self.assertEqual(done.stdout + done.stderr, "")

    def test_health_links_to_pages_that_exist(self):
        source = (harness.SOURCE_ROOT / "src/analysis/health/ps-health.c").read_text()
        header = (harness.SOURCE_ROOT / "src/analysis/health/ps-health.h").read_text()
        kinds = re.findall(r"^  (PS_HEALTH_\w+)", header, re.M)
        links = dict(re.findall(r'\[(PS_HEALTH_\w+)\] = \{ "[^"]+",\s+"([^"]+)"', source))
        self.assertIn("PS_HEALTH_DAMAGED", links)
        self.assertEqual(set(links), set(kinds))
        self.assertEqual(set(links.values()) - set(PAGES), set())

    def test_the_window_links_to_pages_that_exist(self):
        # A detailed action name, a name with its parameter in C, and the same in a template.
        link = re.compile(r"""app\.help-page (?: :: | \(' | ",\s+"s",\s+"
                                               | <(?:(?!</object|</item).)*?target">'? ) ([\w-]+)""", re.S | re.X)
        named = [page for source in sources("*.c", "*.ui") for page in link.findall(source)]
        self.assertIn("compare", named)
        self.assertEqual({"index", *named} - set(PAGES), set())

    def test_every_label_that_it_names_is_in_the_source(self):
        labels = {label.replace("_", "") for source in sources("*.c", "*.ui")
                  for label in re.findall(r'(?:_ \(|C_ \("[^"]*", )"([^"]*)"', source)
                  + re.findall(r'translatable="yes"[^>]*>([^<]*)<', source)}
        self.assertEqual(texts("gui") - labels, set())

    def test_its_commands_have_the_options_that_it_gives(self):
        lines = [line for text in texts("screen", "cmd") for line in text.splitlines()]
        commands = [line.split() for line in lines if line.startswith("perfscope-cli ")]
        self.assertTrue(commands)
        for _, command, *words in commands:
            known = re.findall(r"--[a-z-]+", harness.cli_text(command, "--help-all"))
            self.assertEqual([word for word in words if re.match("--.", word) and word not in known], [], command)


if __name__ == "__main__":
    harness.main()
