"""The search for binaries and debug files, and the refusal of wrong ones."""
import os
import random
import shutil
import socket
import subprocess
import time
import urllib.request

import harness
from symbolize import CHAIN, address_of, all_of, build_id, resolve, section, split_off_debug, tool

NAMES = ["inner", "middle", "leaf"]

# debuginfod 0.188 listens on every interface and has no option against it.
LOOPBACK_ONLY = r"""
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>
int bind(int fd, const struct sockaddr *address, socklen_t size) {
  if (address->sa_family == AF_INET) inet_pton(AF_INET, "127.0.0.1", &((struct sockaddr_in *) address)->sin_addr);
  if (address->sa_family == AF_INET6)
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &((struct sockaddr_in6 *) address)->sin6_addr);
  return syscall(SYS_bind, fd, address, size);
}
"""


class Case(harness.TestCase):
    def setUp(self):
        self.build_folder = self.place("büild dir")
        self.program = self.compile()
        self.build_id = build_id(self.program)
        self.mark = address_of(self.program, "mark")
        self.inode = self.program.stat().st_ino
        self.recording = self.place("recordings") / "perf.data"
        self.recording.touch()

    def compile(self, *flags):
        return harness.compile_program(self.build_folder, CHAIN, *flags)

    def place(self, relative):
        (self.folder / relative).mkdir(parents=True, exist_ok=True)
        return self.folder / relative

    def move(self, relative, name="program"):
        return shutil.move(self.program, self.place(relative) / name)

    def by_id(self, root):
        return self.place(f"{root}/.build-id/{self.build_id[:2]}") / self.build_id[2:]

    def find(self, *options, path=None, with_id=True, env=None):
        return resolve(path or self.program, [self.mark], "--recording", self.recording,
                       *(["--build-id", self.build_id] if with_id else []), *options,
                       env={"HOME": self.place("home"), **(env or {})})

    def assert_found(self, answer, path=None, state="verified"):
        self.assertEqual((answer.status["state"], answer.names, answer.problems), (state, NAMES, ""))
        if path:
            self.assertEqual(answer.status["path"], str(path))

    def assert_refused(self, answer, why, state="mismatched"):
        self.assertEqual((answer.status["state"], answer.names), (state, [None]))
        self.assertIn(why, answer.problems)


class ByBuildId(Case):
    def test_order(self):
        cache = self.by_id("home/.debug")
        cache.symlink_to(self.place("home/.debug/program/id"))
        places = [self.program, cache / "elf", self.place(f"root{self.build_folder}") / "program",
                  self.place("search") / "program", self.recording.parent / "program"]
        for place in places[1:]:
            shutil.copy(self.program, place)
        options = ["--sysroot", self.folder / "root", "--search-dir", self.folder / "search"]
        for place in places:
            self.assert_found(self.find(*options), place)
            place.unlink()

        answer = self.find(*options)
        self.assertEqual((answer.status["state"], answer.names), ("missing", [None]))
        self.assertEqual(answer.status["tried"][:5], [str(place) for place in places])

    def test_rebuilt(self):
        old = self.move("kept", "renamed")
        self.compile("-Dleaf=stranger")
        self.assert_refused(self.find(), "another build")
        self.assert_found(self.find("--search-dir", old.parent), old)
        self.assert_found(self.find("--search-dir", old), old)

    def test_deleted(self):
        self.assert_found(self.find(path=f"{self.program} (deleted)"), self.program)

    def test_tail_of_the_path_in_a_search_folder(self):
        moved = self.move("search/büild dir")
        self.assert_found(self.find("--search-dir", self.folder / "search"), moved)

    def test_short_id_padded_with_zeros(self):
        self.compile("-Wl,--build-id=md5")
        self.build_id, self.mark = build_id(self.program) + "00000000", address_of(self.program, "mark")
        self.assert_found(self.find())

    def test_what_is_no_program(self):
        self.program.write_text("#!/bin/sh\n")
        self.assert_refused(self.find(), "not an ELF file", "missing")
        self.program.unlink()
        os.mkfifo(self.program)
        self.assert_refused(self.find(), "not a regular file", "missing")
        self.assert_refused(self.find(path="/dev/zero"), "not a regular file", "missing")

    def test_links_stay_inside_a_sysroot(self):
        self.move("root/opt/real")
        (self.place("root/usr/bin") / "tool").symlink_to("/etc/alternatives/tool")
        (self.place("root/etc/alternatives") / "tool").symlink_to("../../../../opt/real/program")
        self.assert_found(self.find("--sysroot", self.folder / "root", path="/usr/bin/tool"))

    def test_debug_file_by_id(self):
        debug = self.by_id("root/usr/lib/debug").with_suffix(".debug")
        split_off_debug(self.program, debug, link=False)
        self.assertFalse(self.find().status["has_debug_info"])
        self.assert_found(self.find("--sysroot", self.folder / "root"))
        self.assert_found(self.find("--search-dir", self.folder / "root/usr/lib/debug"))

    def test_unstripped_copy_in_a_search_folder(self):
        shutil.copy(self.program, self.place("search") / "program.full")
        tool("strip", self.program)
        self.assert_found(self.find("--search-dir", self.folder / "search"), self.program)

    def test_debug_file_alone(self):
        for linker in ["bfd", "gold", "lld"]:
            with self.subTest(linker):
                self.compile(f"-fuse-ld={linker}")
                address, offset, _ = section(self.program, ".text")
                self.build_id, self.mark = build_id(self.program), address_of(self.program, "mark") - address + offset
                split_off_debug(self.program, self.recording.parent / "program.debug")
                self.program.unlink()
                answer = self.find("--offsets")
                self.assertEqual((answer.names, answer.status["path"]), (NAMES, None))
                self.assertIn("Only the debug file", answer.problems)

    def test_stale_debug_file(self):
        for flags in [(), ("-Wl,--build-id=none",)]:
            with self.subTest(flags):
                debug = self.build_folder / "program.debug"
                stranger = harness.compile_program(self.folder, CHAIN, "-Dinner=stranger", *flags)
                self.mark = address_of(self.compile(*flags), "mark")
                split_off_debug(self.program, debug)
                self.recording.touch()
                self.assert_found(self.find(with_id=False), state="unverified")

                split_off_debug(stranger, debug)
                answer = self.find(with_id=False)
                self.assertFalse(answer.status["has_debug_info"])
                self.assertIn("of another build", answer.problems)

    def test_vdso_of_another_kernel(self):
        self.assertEqual(self.find(path="[vdso]").status["state"], "missing")
        self.by_id("home/.debug").mkdir()
        shutil.move(self.program, self.by_id("home/.debug") / "vdso")
        self.assert_found(self.find(path="[vdso]"))

    def test_own_vdso(self):
        with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb") as memory:
            start, end = (int(n, 16) for n in next(line for line in maps if "[vdso]" in line).split()[0].split("-"))
            memory.seek(start)
            self.program.write_bytes(memory.read(end - start))
        answer = resolve("[vdso]", all_of(self.program), "--build-id", build_id(self.program))
        self.assertEqual(answer.status["state"], "verified")
        self.assertTrue(any("getres" in (entry["frames"][0]["name"] or "") for entry in answer.addresses))


class WithoutBuildId(Case):
    def find(self, *options, **others):
        return super().find("--inode", self.inode, *options, with_id=False, **others)

    def make_newer(self, path):
        later = self.recording.stat().st_mtime + 0.25
        os.utime(path, (later, later))

    def test_unchanged(self):
        self.assert_found(self.find(), self.program)

    def test_touched_while_it_was_recorded(self):
        before = self.recording.stat().st_ctime_ns
        while self.program.stat().st_ctime_ns <= before:  # until the file system's clock has ticked
            self.program.chmod(0o755)
        self.recording.touch()
        self.assert_found(self.find(), self.program, "unverified")

    def test_changed_after_the_recording(self):
        self.make_newer(self.program)
        self.assert_refused(self.find(), "replaced")

        self.recording = shutil.move(self.recording, self.build_folder)
        self.assert_refused(self.find(), "replaced")

    def test_user_may_insist(self):
        self.make_newer(self.program)
        answer = self.find("--search-dir", self.build_folder)
        self.assertEqual((answer.names, answer.status["state"], answer.status["newer"]), (NAMES, "unverified", True))

    def test_successor_of_a_deleted_file(self):
        self.assert_refused(self.find(path=f"{self.program} (deleted)"), "replaced")

    def test_system_file_of_another_machine(self):
        self.assert_refused(self.find("--hostname", "elsewhere.invalid", path="/usr/bin/env"), "another machine")

    def test_sysroot_comes_first(self):
        inside = self.move("root/usr/bin", "env")
        answer = self.find("--sysroot", self.folder / "root", path="/usr/bin/env")
        self.assert_found(answer, inside, "unverified")


class Damage(Case):
    def test_emptied_while_in_use(self):
        self.assert_refused(self.find("--truncate", self.program), "changed while it was in use")

    def test_damaged_section_is_named_and_symbols_remain(self):
        self.compile("-gz")
        _, offset, size = section(self.program, ".debug_info")
        self.build_id = build_id(self.program)
        with self.program.open("r+b") as file:
            file.seek(offset + size // 2)
            file.write(b"\xff" * 8)
        answer = self.find()
        self.assertEqual(answer.names, ["leaf"])
        self.assertIn(".debug_info", answer.problems)

    def test_random_damage(self):
        """Every address still gets its answer. SYMBOLS_DAMAGE_ROUNDS makes a longer search of it."""
        generator = random.Random(1)
        source = "#include <vector>\nnamespace { inline int twice(int n) { return n * 3; } }\n" \
                 "int main(int n, char **) { std::vector<int> v(n); return [&] { return twice(v[n / 2]); }(); }"
        for compiler in ["g++", "clang++"]:
            program = harness.compile_program(self.folder, source, compiler=compiler)
            whole = program.read_bytes()
            addresses = [*all_of(program, ".plt"), *all_of(program)]
            parts = [(0, 1024), (len(whole) - 2560, 2560)] + [part[1:] for name in (
                "debug_info", "debug_abbrev", "debug_line", "debug_rnglists", "debug_aranges", "debug_str", "symtab",
                "strtab", "eh_frame", "rela.plt") if (part := section(program, "." + name))]
            for _ in range(int(os.environ.get("SYMBOLS_DAMAGE_ROUNDS", 60))):
                damaged = bytearray(whole)
                offset, size = generator.choice(parts)
                for _ in range(generator.choice([1, 4, 32])):
                    damaged[offset + generator.randrange(size)] = generator.choice([0, 255, generator.randrange(256)])
                program.write_bytes(damaged)
                self.assertEqual(len(resolve(program, addresses).addresses), len(addresses))


class Debuginfod(Case):
    def listen(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        return listener, f"http://127.0.0.1:{listener.getsockname()[1]}"

    def serve(self, folder):
        listener, url = self.listen()
        listener.close()
        shim = harness.compile_program(self.folder, LOOPBACK_ONLY, "-shared", "-fPIC", name="loopback")
        server = subprocess.Popen(
            [harness.require_tool("debuginfod"), "-F", "-d", self.folder / "index.sqlite", "-c", "1",
             "-p", url.rsplit(":", 1)[1], folder],
            env=harness.environment(LD_PRELOAD=shim), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(harness.TIMEOUT * 10):
            try:
                for kind in ["debuginfo", "executable"]:
                    opener.open(f"{url}/buildid/{self.build_id}/{kind}").close()
                return url
            except OSError:
                self.assertIsNone(server.poll())
                time.sleep(0.1)
        self.fail("debuginfod did not index the program")

    def find(self, *options, env=None):
        return super().find(*options, env={"no_proxy": "127.0.0.1", **(env or {})})

    def test_download(self):
        split_off_debug(self.program, self.place("served") / "program.debug")
        self.move("served")
        url = self.serve(self.folder / "served")
        self.assertEqual(self.find().status["state"], "missing")
        self.assertEqual(self.find("--debuginfod=", env={"DEBUGINFOD_URLS": url}).status["state"], "missing")

        answer = self.find("--debuginfod", url, "--source", self.build_folder / "program.c")
        self.assert_found(answer)
        self.assertIn("Downloading debug information for program", answer.messages)
        with open(answer.status["source"]) as source:
            self.assertEqual(source.read(), CHAIN)

        shutil.rmtree(self.folder / "home")
        self.assert_found(self.find(env={"DEBUGINFOD_URLS": url}))

    def test_server_that_refuses(self):
        listener, url = self.listen()
        listener.close()
        tool("strip", "--strip-debug", self.program)
        answer = self.find("--debuginfod", url.replace("//", "//user:secret@"))
        self.assertEqual(answer.names, ["leaf"])
        self.assertIn("debuginfod", answer.problems)
        self.assertEqual(answer.status["tried"][-1], url)

    def test_cancel_while_a_server_is_silent(self):
        _, url = self.listen()
        self.program.unlink()
        answer = self.find("--debuginfod", url, "--cancel-download", env={"DEBUGINFOD_TIMEOUT": 0})
        self.assertEqual((answer.status["state"], answer.problems), ("missing", ""))


if __name__ == "__main__":
    harness.main()
