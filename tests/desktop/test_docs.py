"""The links of the reference pages lead somewhere, and the README leads to every page."""
import re

import harness

README = harness.SOURCE_ROOT / "README.md"
PAGES = sorted(harness.SOURCE_ROOT.glob("docs/*.md"))


def links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", page.read_text())}


class Docs(harness.TestCase):
    def test_links(self):
        self.assertEqual([(page.name, target.name, anchor) for page in [README, *PAGES]
                          for target, anchor in links(page)
                          if not target.exists() or anchor and anchor not in anchors(target)], [])

    def test_every_page_is_listed(self):
        self.assertLessEqual(set(PAGES), {target for target, _ in links(README)})


if __name__ == "__main__":
    harness.main()
