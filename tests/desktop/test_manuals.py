"""The manual pages and the bash completion say what --help says."""
import re

import harness

PAGES = harness.BUILD_ROOT / "data/man"
COMPLETE = """
source "$1"
shift
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
_perfscope "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
"""


def commands():
    """From the source, so that a command missing from --help is noticed too."""
    return {path.stem.removeprefix("ps-command-") for path in harness.SOURCE_ROOT.glob("src/cli/ps-command-*.c")}


def options(*command):
    usage = harness.run([*command, "--help-all"]).stdout
    return set(re.findall(r"^ +(?:-\S, )?(--[a-z][a-z0-9-]*)", usage, re.MULTILINE))


def complete(*words):
    script = harness.SOURCE_ROOT / "data/completion.bash"
    return set(harness.run(["bash", "-c", COMPLETE, "bash", script, *words]).stdout.split())


class ManualPages(harness.TestCase):
    def assert_documents(self, name, wanted):
        page = harness.run([harness.require_tool("mandoc"), "-T", "ascii", "-O", "width=400", PAGES / name]).stdout
        words = set(re.findall(r"[a-z0-9-]+", re.sub(".\b", "", page)))
        self.assertEqual({word for word in wanted if not word.startswith("--help")} - words, set())

    def test_they_are_well_formed(self):
        for name in "perfscope.1", "perfscope-cli.1":
            harness.run([harness.require_tool("mandoc"), "-T", "lint", "-W", "error", PAGES / name])

    def test_the_window_has_every_option(self):
        self.assert_documents("perfscope.1", options(harness.APP) | {"--sysroot"})

    def test_the_cli_has_every_command_and_option(self):
        self.assertEqual(set(re.findall(r"^\.SS ([a-z]+)$", (PAGES / "perfscope-cli.1").read_text(), re.M)), commands())
        self.assert_documents("perfscope-cli.1", set().union(*(options(harness.CLI, name) for name in commands())))


class Completion(harness.TestCase):
    def test_commands(self):
        self.assertEqual({word for word in complete(harness.CLI, "") if word[0] != "-"}, commands())
        self.assertEqual(complete(harness.CLI, "rep"), {"report"})

    def test_options(self):
        for name in commands():
            self.assertEqual(complete(harness.CLI, name, "--"), options(harness.CLI, name), name)
        self.assertEqual(complete(harness.APP, "--sysr"), {"--sysroot"})

    def test_values(self):
        self.assertEqual(complete(harness.CLI, "report", "--percentage", ""), {"absolute", "relative"})
        self.assertEqual(complete(harness.CLI, "report", "--percentage", "=", "r"), {"relative"})

    def test_the_recorded_command(self):
        self.assertIn("sleep", complete(harness.CLI, "record", "--waits", "--", "slee"))
        self.assertEqual(complete(harness.CLI, "record", "--", "sleep", "--wa"), set())

    def test_files_are_left_to_bash(self):
        self.assertEqual(complete(harness.CLI, "report", "per"), set())
        self.assertEqual(complete(harness.CLI, "report", "--sysroot", ""), set())


if __name__ == "__main__":
    harness.main()
