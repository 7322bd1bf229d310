"""What the build cannot enforce about the source's layout."""
import re

import harness

SRC = harness.SOURCE_ROOT / "src"
SOURCES = sorted(SRC.rglob("*.[ch]"))


def users(pattern, *layers):
    return [str(path.relative_to(SRC)) for path in SOURCES
            if path.relative_to(SRC).parts[0] in layers and re.search(pattern, path.read_text())]


class Layers(harness.TestCase):
    def test_private_headers_stay_in_their_folder(self):
        strays = [(str(path.relative_to(SRC)), name) for path in SOURCES
                  for name in re.findall(r'#include "(.*-private\.h)"', path.read_text())
                  if not path.with_name(name).exists()]
        self.assertEqual(strays, [])

    def test_the_profile_and_what_shows_it_know_no_perf_attributes(self):
        self.assertEqual(users(r"\bPsAttr\b|\bPsFile\b|PERF_SAMPLE_", "profile", "query", "model", "ui"), [])


if __name__ == "__main__":
    harness.main()
