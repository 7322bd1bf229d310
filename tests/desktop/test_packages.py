"""build-aux/install-packages, on made-up systems: a PATH of a few real tools and recording stand-ins."""
import json
import os
import shutil
import sys

import harness

LIST = """# group package probe
build  libalpha-dev  module:alpha
build  beta          command:beta
test   gamma         command:gamma
"""


class InstallPackages(harness.TestCase):
    def setUp(self):
        shutil.copy(harness.SOURCE_ROOT / "build-aux/install-packages", self.folder)
        (self.folder / "packages.txt").write_text(LIST)
        (self.folder / "bin").mkdir()
        for name in "dirname", "env", "grep":
            os.symlink(shutil.which(name), self.folder / "bin" / name)

    def provide(self, name, body=""):
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def be_debian(self, user, installed):
        self.provide("id", f"echo {user}")
        self.provide("dpkg-query", "".join(f"echo installed {name};" for name in ["dpkg", *installed])
                     + "echo config-files gamma")
        self.provide("apt-cache", "echo '  Candidate: 1.0'")
        self.provide("apt-get", 'echo "ran apt-get $*"; [ "$1" != --assume-no ] || echo "Need to get 5 MB."')

    def install(self, *groups, status=0):
        done = harness.run([self.folder / "install-packages", *groups], env={"PATH": self.folder / "bin"},
                           status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_it_is_silent_when_nothing_is_missing(self):
        self.be_debian(1000, ["libalpha-dev", "provider beta, delta"])
        self.assertEqual(self.install("build"), "")

    def test_root_installs_only_what_is_missing(self):
        self.be_debian(0, ["beta"])
        said = self.install("build", "test")
        self.assertIn("Installing: libalpha-dev gamma\n", said)
        self.assertRegex(said, r"ran apt-get .* install -y --no-install-recommends libalpha-dev gamma\n")

    def test_it_says_the_size_before_it_installs(self):
        self.be_debian(0, ["beta"])
        self.assertRegex(self.install("build"), r"Need to get 5 MB.\nran apt-get .* install -y")

    def test_a_user_goes_through_sudo(self):
        self.be_debian(1000, ["beta"])
        self.provide("sudo", 'echo ran sudo; exec "$@"')
        self.assertRegex(self.install("build"), r"Installing with sudo: libalpha-dev\nran sudo\nran apt-get")

    def test_without_sudo_it_gives_the_command(self):
        self.be_debian(1000, [])
        said = self.install("build", status=1)
        self.assertIn("apt-get install --no-install-recommends libalpha-dev beta\n", said)
        self.assertNotIn("ran apt-get", said)

    def test_elsewhere_it_names_what_is_missing(self):
        self.provide("beta")
        self.provide("pkg-config", "exit 1")
        said = self.install("build", status=1)
        self.assertIn("module alpha (Debian's libalpha-dev)", said)
        self.assertNotIn("beta", said)

    def test_elsewhere_a_missing_test_tool_does_not_stop_it(self):
        self.provide("beta")
        self.provide("pkg-config")
        self.assertIn("command gamma", self.install("build", "test"))


class ListSkipped(harness.TestCase):
    def test_it_names_single_cases(self):
        script = self.folder / "test_some.py"
        script.write_text("import harness\nclass Some(harness.TestCase):\n    def test_runs(self): pass\n"
                          "    def test_needs(self): harness.require_tool('no-such-tool')\nharness.main()")
        python = harness.run([sys.executable, script], env={"CI": None}).stdout
        log = self.folder / "testlog.json"
        log.write_text(json.dumps({"name": "perfscope:area / test_some", "stdout": python}) + "\n"
                       + json.dumps({"name": "test-c", "stdout": "ok 1 /a\nok 2 /b # SKIP x86-64 only\n"}))
        self.assertEqual(harness.run([harness.SOURCE_ROOT / "build-aux/list-skipped", log]).stdout,
                         "test_some Some.test_needs: no-such-tool is not installed\ntest-c /b: x86-64 only\n")


if __name__ == "__main__":
    harness.main()
