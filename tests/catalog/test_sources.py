"""The catalogs that are found with no set-up: perf's, those in /usr/src, and the kernel's tracepoints."""
import io
import json
import os
import platform
import shutil
import tarfile

import catalog_server
import harness
import sample_writer

ZEN3, ZEN4 = "AuthenticAMD-25-1-1", "AuthenticAMD-25-11-1"
FORMAT = """name: tick
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;

\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;
\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;
\tfield:const void * owner_ptr;\toffset:32;\tsize:8;\tsigned:0;

print fmt: "comm=%s", REC->comm
"""
# A perf with one table for all of AMD's family 25, which it lists only for a PMU called "cpu".
PERF = r"""#!/bin/sh
echo "$PERF_CPUID $*" >> "$HOME/perf.log"
case "$*" in *-j) exit 129;; esac
echo '  page-faults OR faults   [Software event]'
test -f "$SYSFS_PATH/bus/event_source/devices/cpu/format/umask" || exit 0
case "$PERF_CPUID" in AuthenticAMD-25-*)
  printf 'cache:\n  from.perf\n       [Listed]\n        cpu/event=0x61/\n';;
esac
"""


class RawRecording(sample_writer.Recording):
    def __init__(self, cpu, names):
        super().__init__()
        self.cpu = cpu
        for name in names:
            self.sample(self.event(name, kind=4, config=0x61))

    def _sections(self):
        return dict(sorted({**super()._sections(), 9: self._string(self.cpu)}.items()))


class Case(harness.TestCase):
    def setUp(self):
        self.env = {"HOME": self.folder, "SYSFS_PATH": self.folder / "sys", "PERFSCOPE_USR_SRC": self.folder / "src",
                    "PATH": self.folder / "bin", "TMPDIR": self.write("tmp/keep", "").parent}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def install(self, *tools):
        (self.folder / "bin").mkdir(exist_ok=True)
        for tool in tools:
            (self.folder / "bin" / tool).symlink_to(harness.require_tool(tool))

    def events(self, *args):
        return harness.cli_json("events", *args, env=self.env)

    def names(self, cpu):
        return [event["name"] for event in self.events("--cpuid", cpu, "--pmu", "cpu")["events"]]


class OnX86(Case):
    def setUp(self):
        if platform.machine() != "x86_64":
            self.skipTest("perf has only the tables of its own architecture")
        super().setUp()


class MadeUpPerf(OnX86):
    def setUp(self):
        super().setUp()
        self.write("bin/perf", PERF).chmod(0o755)

    def test_it_is_asked_for_the_chosen_cpu_and_cleaned_up_after(self):
        found = self.events("--cpuid", "zen3", "from.perf")
        self.assertEqual([found["cpu_name"], found["stand_in"], found["events"][0]["config"]],
                         ["AMD Zen 3", None, "0x61"])
        self.assertEqual(self.names("skylake"), [])
        self.assertEqual(os.listdir(self.folder / "tmp"), ["keep"])

    def test_an_older_cpus_table_is_said_to_be_that(self):
        done = harness.cli("events", "--cpuid", ZEN4, "from.perf", env=self.env)
        self.assertIn("cpu/event=0x61,name=from.perf/", done.stdout)
        self.assertIn("These events are for AMD Zen 3", done.stderr)
        self.assertIn("catalogs get amdzen4", done.stderr)

    def test_it_names_raw_events_for_their_own_cpu_only(self):
        recorded = ["r61", "cpu/event=0x61/u", "cpu/chosen,ldlat=3/"]
        for cpu, wanted in {"AuthenticAMD,25,1,1": ["from.perf", "from.perf:u", recorded[2]],
                            "AuthenticAMD,25,17,1": recorded}.items():
            path = RawRecording(cpu, recorded).write(self.folder / "perf.data")
            events = harness.cli_json("info", path, env=self.env)["events"]
            self.assertEqual([event["name"] for event in events], wanted)

    def test_lists_the_cpus_that_it_knows(self):
        self.assertEqual(harness.cli_text("events", "--list-cpus", env=self.env), "AMD Zen 3\n")

    def test_it_is_not_run_without_need(self):
        harness.cli("report", harness.SOURCE_ROOT / "data/example/example.perfscope", env=self.env)
        self.events("--events-file", harness.SOURCE_ROOT / "tests/catalog/demo.json")
        for name, text in catalog_server.FILES.items():
            self.write(f"src/linux/{catalog_server.ARCH}/{name}", text)
        self.assertEqual(self.names(ZEN3), ["three.cache"])
        self.assertFalse((self.folder / "perf.log").exists())


class RealPerf(OnX86):
    def setUp(self):
        super().setUp()
        harness.require_tool("perf")
        self.env["PATH"] = os.environ["PATH"]

    def test_encodings_are_right_or_withheld(self):
        events = {event["name"]: event for event in self.events("--cpuid", "Coffee Lake")["events"]}
        self.assertEqual(events["l2_rqsts.miss"]["config"], "0x3f24")
        wide = events["offcore_response.demand_code_rd.l3_hit.any_snoop"]
        self.assertIn((wide.get("config1"), wide["incomplete"]), [("0x3fc01c0004", False), (None, True)])

    def test_a_hybrid_cpu_has_both_kinds_of_core(self):
        found = self.events("--cpuid", "GenuineIntel,6,151,2", "tma_retiring")
        self.assertEqual({metric["pmu"] for metric in found["metrics"]}, {"cpu_atom", "cpu_core"})


class LinuxSource(Case):
    def archive(self, name, files=catalog_server.FILES):
        (self.folder / "src").mkdir(exist_ok=True)
        with tarfile.open(self.folder / "src" / name, "w:gz") as archive:
            for path, text in {"../../../../README": "no catalog", **files}.items():
                member = tarfile.TarInfo(os.path.normpath(f"linux/{catalog_server.ARCH}/{path}"))
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))

    def test_the_newest_tree_that_has_the_cpu_is_read(self):
        for version, model in ("6.9", "amdzen3"), ("6.9", "skylake"), ("6.10", "amdzen3"):
            tree = f"src/linux-{version}/{catalog_server.ARCH}/x86"
            self.write(f"{tree}/mapfile.csv", catalog_server.MAPFILE.replace("amdzen4", "amdzen3"))
            self.write(f"{tree}/{model}/cache.json", catalog_server.events(f"{model}.{version}"))
        self.assertEqual([self.names(cpu) for cpu in (ZEN3, "skylake", ZEN4)], [["amdzen3.6.10"], ["skylake.6.9"], []])

    def test_an_archive_is_unpacked_once(self):
        self.install("tar", "gzip")
        self.archive("linux-source-6.1.tar.gz")
        self.assertIn("Unpacking", harness.cli("events", "--cpuid", ZEN3, env=self.env).stderr)
        shutil.rmtree(self.folder / "bin")
        self.assertEqual(self.names(ZEN3), ["three.cache"])

        self.install("tar", "gzip")
        self.archive("linux-source-6.12.tar.gz", {**catalog_server.FILES,
                                                  "x86/amdzen3/cache.json": catalog_server.events("newer")})
        self.assertEqual(self.names(ZEN3), ["newer"])
        copy, = (self.folder / ".cache/perfscope/linux-catalogs").iterdir()
        self.assertEqual(sorted(os.listdir(copy)), ["arm64", "x86"])

    def test_a_bad_archive_is_a_warning(self):
        self.install("tar", "gzip")
        self.write("src/linux-6.1.tar.gz", "no archive")
        found = self.events("--cpuid", ZEN3, "page-faults")
        self.assertIn("linux-6.1.tar.gz” cannot be unpacked", found["warnings"][0])
        self.assertEqual(found["events"][0]["name"], "page-faults")
        self.assertEqual(os.listdir(self.folder / ".cache/perfscope/linux-catalogs"), [])


class ThisMachine(Case):
    def test_tracepoints_have_their_fields(self):
        self.write("sys/kernel/tracing/events/demo/tick/format", FORMAT)
        self.write("sys/kernel/tracing/events/demo/enable", "0\n")
        self.write("sys/kernel/tracing/events/header_page", "\tfield: u64 timestamp;\n")
        event, = self.events("owner_ptr")["events"]
        self.assertEqual([event[key] for key in ("spec", "description", "fields", "unavailable")],
                         ["demo:tick", "comm, path, owner_ptr",
                          ["char comm[16]", "char[] path", "const void * owner_ptr"], None])
        self.assertRegex(harness.cli_text("events", "demo:tick", env=self.env), r"Fields +char comm\[16\]\n +char")

    def test_what_cannot_be_counted_is_marked_and_last(self):
        self.write(".local/share/perfscope/catalogs/own.json", json.dumps([
            {"EventName": "own.memory", "Unit": "iMC", "EventCode": "1"},
            {"EventName": "own.wide", "EventCode": "1", "Invert": "1"},
            {"EventName": "own.core", "EventCode": "1", "BriefDescription": "Not own.memory"},
            {"MetricName": "own_both", "MetricExpr": "own_half / own.core"},
            {"MetricName": "own_half", "MetricExpr": "own.memory / 2"},
            {"MetricName": "own_either", "MetricExpr": "own.memory if has_event(own.memory) else own.core"}]))

        def marks(pattern="own?*"):
            found = self.events(pattern)
            return [(entry["name"], entry["unavailable"]) for entry in found["events"] + found["metrics"]]

        self.assertEqual({mark for _, mark in marks() + marks("cpu-cycles")}, {"no-pmu"})
        self.assertEqual(self.events()["events"][0]["name"], "cpu-clock")

        self.write("sys/bus/event_source/devices/cpu/format/event", "config:0-7\n")
        self.assertEqual(marks(), [("own.core", None), ("own.memory", "no-pmu"), ("own.wide", "unsupported"),
                                   ("own_either", None), ("own_both", "no-pmu"), ("own_half", "no-pmu")])
        self.assertEqual(marks("own.memory")[0], ("own.memory", "no-pmu"))
        self.assertRegex(harness.cli_text("events", "own?*", env=self.env), r"own.memory .*\(unavailable\)")
        self.assertEqual(self.events("--cpuid", "IBM z15", "own.core")["events"][0]["unavailable"], "other-cpu")


if __name__ == "__main__":
    harness.main()
