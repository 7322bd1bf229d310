"""Code that is not where its file is, files that are not where their path is, and whose code is whose."""
import os
import resource
import shutil
import struct
import subprocess
import sys

import harness
import sample_writer
from sample_writer import BASE, CALLCHAIN, PID, USER

HUGE = 2 << 20
LIBRARY = "int leaf(int x) { return x * 3 + 1; }\n"


def own_costs(recording, *options, **more):
    rows = harness.cli_json("report", *options, recording, **more)["rows"]
    return {row["symbol"]: row["self_samples"] for row in rows if row["self_samples"]}


class MyCode(harness.TestCase):
    def kept(self, runtime, names):
        """The stack that My Code leaves of `names`, with a frame of the binary `runtime` at each end."""
        recording = sample_writer.Recording()
        event = recording.event("cycles", fields=CALLCHAIN)
        recording.map(runtime, BASE, 0x1000)
        context, *chain = recording.chain(names)
        recording.sample(event, chain=[context, BASE, *chain, BASE + 8])
        path = recording.write(self.folder / "perf.data")
        folded = harness.cli_text("export", "--format", "folded", "--my-code", path)
        return folded.rsplit(" ", 1)[0].split(";")[1:]

    def test_only_the_users_functions_stay(self):
        for runtime, own, others in [
            ("/opt/env/bin/python3.13", ["py::run:/srv/app.py", "py::get:/usr/lib/python3/dist-packages/shop.py"],
             ["py::loads:/opt/env/lib/python3.13/json/__init__.py", "py::_load:<frozen importlib._bootstrap>"]),
            ("/usr/bin/node", ["JS:run /srv/app.js:1:2"],
             ["JS:readFileSync node:fs:448:22", "Builtin:ArrayMap", "BytecodeHandler:Add", "RegExp:a+"]),
            ("/opt/jdk/lib/server/libjvm.so", ["java.lang.String shop.Cart.name(java.util.List)", "Lshop/Cart;::sum"],
             ["int java.util.HashMap.hash(java.lang.Object)", "Interpreter", "StubRoutines (1)", "Ljava/io/File;::x"]),
            ("/opt/dotnet/libcoreclr.so", ["class [System.Runtime]System.String [Shop] Shop.Cart::Name()"],
             ["void [System.Private.CoreLib] System.Array::Sort(class [Shop]Shop.Item[])", "stub<3> Precode"]),
        ]:
            with self.subTest(runtime):
                self.assertEqual(self.kept(runtime, [*others, *own, *others]),
                                 [name.replace(";", ":") for name in own])

    def test_a_reused_address_stays_if_a_candidate_is_the_users(self):
        recording = sample_writer.Recording()
        recording.sample(recording.event("cycles"), recording.function("JS:z /srv/app.js:1:2"))
        path = recording.write(self.folder / "perf.data")
        with open(self.folder / f"perf-{PID}.map", "a") as lines:
            lines.writelines(f"{sample_writer.GENERATED:x} 100 Builtin:{name}\n" for name in "abc")
        self.assertEqual(own_costs(path, "--my-code"), {"Builtin:a | Builtin:b | Builtin:c | +1 more": 1})

    def test_a_runtime_that_names_nothing_is_the_subject(self):
        self.assertEqual(len(self.kept("/opt/env/bin/python3.13", [])), 2)


class Files(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.library = harness.compile_program(harness.scratch(), LIBRARY, "-shared", "-nostdlib", "-Wl,--build-id=none",
                                              "-Wl,-Ttext=0x400000", name="libleaf.so")
        cls.offset = int(sample_writer.readelf("-S", cls.library).split(".text")[1].split()[2], 16)

    def setUp(self):
        self.recording = sample_writer.Recording()
        self.event = self.recording.event("cycles")

    def costs(self, *addresses, **options):
        for address in addresses:
            self.recording.sample(self.event, address)
        return own_costs(self.recording.write(self.folder / "perf.data"), **options)

    def test_more_binaries_than_descriptors(self):
        for i in range(100):
            self.recording.map(shutil.copy(self.library, self.folder / f"{i}.so"), BASE + i * HUGE, 4096, self.offset)
            self.recording.sample(self.event, BASE + i * HUGE)
        rows = harness.cli_json("report", self.recording.write(self.folder / "perf.data"),
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))["rows"]
        self.assertEqual([row["symbol"] for row in rows], ["leaf"] * 100)

    def test_a_library_on_huge_pages(self):
        self.recording.map(self.library, BASE, 2 * HUGE, self.offset)
        self.recording.map("//anon", BASE, HUGE, BASE)
        self.assertEqual(self.costs(BASE), {"leaf": 1})

    def test_huge_pages_that_were_there_before_perf(self):
        self.recording.map(self.library, BASE - 4096, 4096, self.offset - 4096)
        self.recording.map("//anon", BASE, HUGE)
        self.assertEqual(self.costs(BASE), {"leaf": 1})

    def test_generated_code_where_a_library_was(self):
        self.recording.map(self.library, BASE, 4096, self.offset)
        self.recording.map("//anon", BASE, 4096, BASE)
        (self.folder / f"perf-{PID}.map").write_text(f"{BASE:x} 10 generated\n")
        self.assertEqual(self.costs(BASE), {"generated": 1})

    def test_an_inode_of_another_generation(self):
        try:
            generation = int(harness.run([harness.require_tool("lsattr"), "-v", self.library]).stdout.split()[0])
        except AssertionError:
            self.skipTest("this file system has no inode generations")
        for recorded, name in (generation, "leaf"), (generation ^ 0x101, "[unknown]"):
            self.setUp()
            self.recording.add(10, USER, struct.pack("<iiQQQ8xQQII", PID, PID, BASE, 4096, self.offset,
                                                     self.library.stat().st_ino, recorded, 5, 2)
                               + os.fsencode(self.library) + b"\0")
            self.assertEqual(self.costs(BASE), {name: 1})


class Container(harness.TestCase):
    def test_the_map_and_binaries_of_a_running_one(self):
        unshare = [harness.require_tool("unshare"), "--map-root-user", "--pid", "--fork", "--mount"]
        if subprocess.run([*unshare, "true"], stderr=subprocess.DEVNULL).returncode:
            harness.unavailable("namespaces cannot be made")
        library = harness.compile_program(self.folder, LIBRARY, "-shared", "-nostdlib", name="libleaf.so")
        address, image = harness.run(["nm", library]).stdout.split(" T leaf")[0].split()[-1], library.read_bytes()
        library.unlink()

        # /proc is still ours in there, and so tells the pid that a recording would have.
        inside = f"""import os, sys
assert os.system("mount -t tmpfs none /tmp") == 0
open("/tmp/perf-1.map", "w").write("10000 10 generated\\n")
open("/tmp/libleaf.so", "wb").write(sys.stdin.buffer.read({len(image)}))
print(os.readlink("/proc/self"), flush=True)
sys.stdin.read()"""
        with subprocess.Popen([*unshare, sys.executable, "-c", inside], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as container:
            container.stdin.write(image)
            container.stdin.flush()
            recording = sample_writer.Recording(pid=int(container.stdout.readline()))
            event = recording.event("cycles")
            recording.map("//anon", 0x10000, 4096)
            recording.map("/tmp/libleaf.so", BASE, HUGE)
            for ip in 0x10000, BASE + int(address, 16):
                recording.sample(event, ip)
            self.assertEqual(own_costs(recording.write(self.folder / "perf.data")), {"generated": 1, "leaf": 1})


if __name__ == "__main__":
    harness.main()
