"""perfscope-cli events, on small catalogs of made-up events in every dialect."""
import json
import shlex

import harness

INTEL = "GenuineIntel-6-5E-3"
MISS = {"EventName": "DEMO.MISS", "EventCode": "0x51", "UMask": "0x01", "BriefDescription": "Lines replaced."}
CYCLES = {"EventName": "DEMO.CYCLES", "EventCode": "0x3c", "BriefDescription": "Clock ticks"}
TITLES = "Family-model,Version,Filename,EventType"


def metric(name, formula, **fields):
    return {"MetricName": name, "MetricExpr": formula, **fields}


class Case(harness.TestCase):
    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=1)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, path, *options, **more):
        return harness.cli_json("events", "--events-file", path, *options, **more)

    def names(self, path, *options):
        return [event["name"] for event in self.load(path, *options)["events"]]

    def event(self, fields, *options):
        return self.load(self.write("cache.json", [{"EventName": "E", **fields}]), *options)["events"][0]

    def refusal(self, content):
        return harness.cli("events", "--events-file", self.write("bad.json", content), status=1).stderr


class Conversion(Case):
    def test_terms(self):
        for fields, terms in [
            ({}, "event=0"),
            ({"EventCode": "0XB7, 0xBB", "UMask": "0x01 ", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3F0"},
             "event=0xb7,umask=1,offcore_rsp=0x3F0"),
            ({"EventCode": "32", "CounterMask": "16", "Invert": "1", "EdgeDetect": "0x00"},
             "event=0x20,cmask=16,inv=1"),
            ({"EventCode": "0x2", "ExtSel": "1", "Filter": "filter_opc=0x182"}, "event=0x102,filter_opc=0x182"),
            ({"EventCode": "0x2a", "MSRIndex": "0x3E0,0x3E1", "MSRValue": "0x5"}, "event=0x2a,offcore_rsp=0x5"),
            ({"EventCode": "0x2a", "MSRIndex": "0x3E3", "MSRValue": "0x5"}, "event=0x2a,offcore_rsp=0x5"),
            ({"ConfigCode": 0x8000000000000005}, "config=0x8000000000000005"),
            ({"eventcode": 17, "umask": 2.0, "Filter": "na", "MSRIndex": "0"}, "event=0x11,umask=2"),
            ({"EventName": "INST_RETIRED.ANY", "UMask": "1"}, "event=0xc0,period=2000003"),
        ]:
            with self.subTest(terms):
                self.assertEqual(self.event(fields)["terms"], terms)

    def test_configs_follow_the_cpu(self):
        fields = {"EventCode": "0x18e", "UMask": "0x1f"}
        self.assertEqual(self.event(fields, "--cpuid", "AuthenticAMD,25,1,1")["config"], "0x100001f8e")
        self.assertNotIn("config", self.event(fields, "--cpuid", INTEL))
        event = self.event({"EventCode": "0xcd", "MSRIndex": "0x3F6", "MSRValue": "0x80"}, "--cpuid", INTEL)
        self.assertEqual((event["config"], event["config1"]), ("0xcd", "0x80"))

    def test_notes(self):
        event = self.event({"BriefDescription": "Loads.", "Data_LA": "1", "Errata": "X1", "PEBS": "1"})
        self.assertEqual(event["description"], "Loads  Supports address when precise  Spec update: X1 (Precise event)")

    def test_unknown_register_keeps_the_event(self):
        event = self.event({"EventCode": "0xd6", "MSRIndex": "0x3E4", "MSRValue": "0x5"})
        self.assertEqual((event["incomplete"], event["spec"]), (True, "e"))

    def test_the_kernels_own_events(self):
        for fields, wanted in [
            ({"LegacyConfigCode": "5"}, ["legacy-hardware-config=5", "hardware", 0, "0x5", "branch-misses"]),
            ({"LegacyCacheCode": "0x010002"},
             ["legacy-cache-config=0x10002", "hardware", 3, "0x10002", "LLC-load-misses"]),
            ({"Unit": "software", "ConfigCode": "2"}, ["config=2", "software", 1, "0x2", "page-faults"]),
            ({"Unit": "tool", "ConfigCode": "1"}, ["config=1", "tool", None, None, "e"]),
        ]:
            event = self.event(fields)
            self.assertEqual([event.get(key) for key in ("terms", "pmu", "type", "config", "spec")], wanted)

    def test_newer_formulas(self):
        path = self.write("a.json", [
            {"EventName": "task-clock", "Unit": "software", "ConfigCode": "1"}, MISS,
            metric("a", "DEMO.MISS if has_event(DEMO.MISS) else NaN"),
            metric("b", r"software@task\-clock\,name\=task\-clock@ / aggr_nr(DEMO.MISS)")])
        self.assertEqual([found["events"] for found in self.load(path)["metrics"]], [["demo.miss"], ["task-clock"]])

    def test_perf_list_that_may_have_cut_values(self):
        def offcore(*masks):
            text = "".join(f"  e{mask}\n       [Text]\n        cpu/event=0xb7,offcore_rsp={mask}/\n" for mask in masks)
            event = self.load(self.write("list", "cache:\n" + text), "--cpuid", INTEL)["events"][0]
            return event.get("config1"), event["spec"]
        self.assertEqual(offcore("0x4"), (None, "e0x4"))
        self.assertEqual(offcore("0x4", "0x100000004"), ("0x4", "cpu/event=0xb7,offcore_rsp=0x4,name=e0x4/"))

    def test_units(self):
        for unit, pmu in {"CBO": "uncore_cbox", "iMC": "uncore_imc", "cpu_atom": "cpu_atom"}.items():
            self.assertEqual(self.event({"Unit": unit})["pmu"], pmu)

    def test_names_that_differ_only_in_dots_are_both_kept(self):
        path = self.write("a.json", [{**MISS, "EventName": "A.B_C"}, {**MISS, "EventName": "A_B.C"}])
        self.assertEqual(self.names(path), ["a.b_c", "a_b.c"])

    def test_saved_forms(self):
        text = json.dumps([{**MISS, "BriefDescription": "Café"}], indent=1, ensure_ascii=False)
        for line_end in "\r\n", "\r":
            path = self.write("a.json", text.replace("\n", line_end).encode("utf-8-sig"))
            self.assertEqual(self.load(path)["events"][0]["description"], "Café")
        for encoding in ("utf-16", "utf-16-be", "utf-32", "cp1252"):
            self.assertIn("save it as UTF-8", self.refusal(text.encode(encoding)), encoding)

    def test_perfmon(self):
        events = [{**MISS, "UMaskExt": "0x2", "Precise": "1", "CollectPEBSRecord": "3"},
                  {"EventName": "UNC_CLOCK", "Unit": "NCU", "Counter": "FIXED", "UMask": "0x1"},
                  {"EventName": "UNC_T", "Unit": "CHA", "Filter": "Filter1", "FILTER_VALUE": "0x433"}]
        metrics = [{"MetricName": "M", "Formula": "a / b if smt else n", "UnitOfMeasure": "percent",
                    "Events": [{"Name": "DEMO.MISS:c2:SUP", "Alias": "a"}, {"Name": "DEMO.MISS", "Alias": "b"}],
                    "Constants": [{"Name": "HYPERTHREADING_ON", "Alias": "smt"}, {"Name": "20", "Alias": "n"}]}]
        found = self.load(self.write("a.json", {"Header": {}, "Events": events, "Metrics": metrics}))
        self.assertEqual([event["terms"] for event in found["events"]],
                         ["event=0x51,umask=0x201", "event=0xff", "event=0,config1=0x433"])
        self.assertEqual((found["events"][0]["config"], found["events"][0]["precise"]), ("0x20000000151", "must"))
        self.assertEqual(found["metrics"][0]["formula"], r"cpu@DEMO.MISS\,cmask\=2@k / DEMO.MISS if #smt_on else 20")

    def test_perf_list(self):
        as_json = [{"Unit": "cpu", "Topic": "cache", "EventName": "demo.miss", "Encoding": "cpu/event=0x51,umask=0x1/",
                    "BriefDescription": "Lines [all] replaced (Precise event)"}]
        as_text = ("cache:\n  demo.miss   \n       [Lines [all]\n        replaced (Precise event)]\n"
                   "        cpu/event=0x51,umask=0x1/ \n")
        for content in (as_json, as_text, as_text.replace("\n", "\r\n")):
            event = self.load(self.write("list", content), "--cpuid", INTEL)["events"][0]
            self.assertEqual([event[key] for key in ("topic", "config", "precise", "description")],
                             ["cache", "0x151", "can", "Lines [all] replaced (Precise event)"])


class Trees(Case):
    def tree(self, *patterns):
        for number in range(len(patterns)):
            self.write(f"cpu{number}/cache.json", [{**MISS, "EventName": f"e{number}"}])
        self.write("mapfile.csv", "\n".join([TITLES, *(f"{p},v1,cpu{n},core" for n, p in enumerate(patterns))]))

    def test_cpu_ids(self):
        self.tree("GenuineIntel-6-55-[0-4]", "GenuineIntel-6-(55|5E)", "AuthenticAMD-23-([12][0-9A-F]|[0-9A-F])",
                  "0x00000000411fd0c2", "0x004e[[:xdigit:]]{4}", "0080[[:xdigit:]]{4}", r"^IBM.856[12].*3\.6.*$",
                  "0x489-0x7-0x[[:xdigit:]]+")
        for cpu, wanted in {"GenuineIntel,6,85,4": 0, "genuineintel-6-55-7": 1, "GenuineIntel-6-5E": 1,
                            "AuthenticAMD,23,17,0": 2, "0x412fd0c0": 3, "78,4610": 4, "0x00800200": 5,
                            "IBM,8561,703,T01,3.6,002f": 6, "0x489-0x7-0x2a": 7, "cpu2": 2}.items():
            self.assertEqual(self.names(self.folder, "--cpuid", cpu), [f"e{wanted}"], cpu)
        for cpu in ("GenuineIntel-6-5-3", "AuthenticAMD-23-31-0", "0x411fd0c1"):
            found = self.load(self.folder, "--cpuid", cpu)
            self.assertEqual(found["events"], [], cpu)
            self.assertIn("has no catalog for the CPU", found["warnings"][0])

    def test_standard_events(self):
        self.write("mapfile.csv", "# MIDR\n0x00000000410fd0c0,v1,acme/one,core\n")
        self.write("common.json", [{"EventName": "L1_REFILL", "EventCode": "0x3", "BriefDescription": "Refills"}])
        path = self.write("acme/one/l1-cache.json", [{"ArchStdEvent": "l1_refill", "PublicDescription": "Ours"}])
        for source in (path, self.folder):
            event, = self.load(source, "--cpuid", "0x410fd0c1")["events"]
            self.assertEqual([event[key] for key in ("topic", "description", "long_description", "spec")],
                             ["l1 cache", "Refills", "Ours", "r3"])

    def test_hybrid_files_and_spreadsheet_mapfile(self):
        rows = [TITLES + ",Core Type,Native Model ID,Core Role Name"]
        for role in ("Atom", "Core"):
            self.write(f"D/demo_{role}_core.json", {"Header": {}, "Events": [MISS]})
            rows.append(f'"GenuineIntel-6-97",V1,/D/demo_{role}_core.json,hybridcore,,,{role}')
        rows.append("GenuineIntel-6-97,V1,../outside.json,core,,,")
        self.write("mapfile.csv", "\r\n".join(rows).replace(",", ";").encode("utf-8-sig"))
        found = self.load(self.folder, "--cpuid", "GenuineIntel-6-97-2")
        self.assertEqual(([event["pmu"] for event in found["events"]], found["cpus"]),
                         (["cpu_atom", "cpu_core"], ["demo"]))
        self.assertIn("mapfile.csv:4: Skipped 1 malformed row", found["warnings"][0])

    def test_kernel_events_and_installed_catalogs(self):
        self.write("share/perfscope/catalogs/mine.json", [MISS])
        self.write("share/perfscope/catalogs/.hidden.json", "{")
        for name, text in {"format/event": "config:4-7,32-35", "events/ticks": "event=0x21",
                           "events/ticks.unit": "J"}.items():
            for device in ("uncore_box_0", "uncore_box_1"):
                self.write(f"sys/bus/event_source/devices/{device}/{name}", text + "\n")
        found = harness.cli_json("events", env={"XDG_DATA_HOME": self.folder / "share",
                                                "SYSFS_PATH": self.folder / "sys"})["events"]
        configs = {event["name"]: event.get("config") for event in found}
        self.assertEqual([configs[name] for name in ("page-faults", "LLC-load-misses", "ticks")],
                         ["0x2", "0x10002", "0x200000010"])
        self.assertIn("demo.miss", configs)
        self.assertEqual([event["name"] for event in found if event["pmu"] == "uncore_box"], ["ticks"])


class Finding(Case):
    def setUp(self):
        self.path = self.write("cache.json", [
            {**CYCLES, "PublicDescription": "Not a demo.miss"}, {**MISS, "PEBS": "2", "SampleAfterValue": "100003"},
            {"EventName": "UNC_READS", "Unit": "iMC", "EventCode": "4"}, {"EventName": "it's $(bad)", "MSRIndex": "1"},
            metric("clks", "DEMO.CYCLES"),
            metric("rate", r"cpu@DEMO.MISS\,cmask\=1@ / CLKS", MetricGroup="Mem;Top", ScaleUnit="100%")])

    def test_search(self):
        for words, wanted in {"DEMO_MISS": ["demo.miss", "demo.cycles"], "r0151": ["demo.miss"],
                              "0x3c": ["demo.cycles"],
                              "umask=0x01,event=81": ["demo.miss"], "ticks clock": ["demo.cycles"],
                              "unc*s": ["unc_reads"], "--precise": ["demo.miss"], "event=0x5": []}.items():
            self.assertEqual(self.names(self.path, "--cpuid", INTEL, *words.split()), wanted, words)

    def test_metrics(self):
        rate, = self.load(self.path, "--topic", "mem")["metrics"]
        self.assertEqual([rate[key] for key in ("group", "scale", "unit", "events")],
                         ["Mem;Top", 100, "%", ["demo.cycles", "demo.miss,cmask=1"]])
        self.assertRegex(harness.cli_text("events", "--events-file", self.path, "ticks"), r"Metrics +clks\n +rate")

    def test_commands(self):
        def command(tool):
            return shlex.split(harness.cli_text("events", "--events-file", self.path, "--cpuid", INTEL,
                                                "--command", tool, "rate", "unc_reads", "it's*", "faults"))
        cycles, miss = "cpu/event=0x3c,name=demo.cycles/", "cpu/event=0x51,umask=1,cmask=1/"
        rest = ["-e", "it's $(bad)", "-e", "page-faults", "--"]
        self.assertEqual(command("record"),
                         ["perf", "record", "-g", "--user-callchains", "-e", cycles, "-e", miss + "pp", *rest])
        self.assertEqual(command("stat"), ["perf", "stat", "-a", "-e", cycles, "-e", miss,
                                           "-e", "uncore_imc/event=4,name=unc_reads/", *rest])


class BadInput(Case):
    def test_syntax_errors_name_the_line(self):
        for text in ('[\n\n{"EventName": "A",\n}]', '[\n\n{"EventName": "A}\n]', '[\n\n{}\n{}]', '[\n{},\n', "[]\n\nx"):
            self.assertIn("bad.json:3: Syntax error", self.refusal(text), text)

    def test_text_around_json_is_refused(self):
        text = json.dumps([MISS, CYCLES], indent=2)
        for content in (f"// exported\n{text}", f"```json\n{text}\n```"):
            self.assertIn("starts neither as JSON", self.refusal(content))

    def test_other_files(self):
        for content in ("", "hello\n", "x = [\n  {\n    [1]\n  }\n]", '{"name": "x"}', "[1, 2]", '[{"a": 1}]',
                        b"\x7fELF\0\0\0\0"):
            self.assertIn("is not an event catalog", self.refusal(content), content)

    def test_bad_entries_are_counted(self):
        found = self.load(self.write("a.json", [
            MISS, {"EventName": "A", "EventCode": "0xZZ"}, 7, {"EventName": "B", "UMask": [1]},
            {"EventName": "C", "EventCode": 1 << 64}, {"EventName": "D", "Filter": "a=1/,x.c"},
            {"ArchStdEvent": "NONE"}, metric("m", "1 +"), {"EventName": "\x1b\ud800"}]))
        self.assertEqual(([event["name"] for event in found["events"]], found["skipped"]),
                         (["demo.miss", "\\x1b\ufffd"], 7))
        self.assertRegex(found["warnings"][0], r"a\.json:8: Skipped 7 bad entries.*0xZZ")

    def test_limits(self):
        chain = [metric(f"m{n}", f"m{n + 1}") for n in range(100)]
        for content, says in [("[" * 100000, "nested too deeply"), ("[']'," * 100000, "Syntax error"),
                              ("[/*]*/" * 100000, "Syntax error"), ("[" + "0," * 1000001 + "0]", "a million"),
                              ("[" + " " * (32 << 20) + "]", "too large"),
                              ([metric("m", "(" * 5000 + "1" + ")" * 5000)], "nested too deeply"),
                              ([metric("a", "b"), metric("b", "2 * a")], "a → b → a"), ([metric("a", "a")], "circle"),
                              (chain, "chain"), (chain[::-1], "chain")]:
            self.assertIn(says, self.refusal(content))

    def test_doubling_metrics_do_not_explode(self):
        metrics = [metric(f"m{n}", f"m{n + 1} + m{n + 1}") for n in range(60)]
        self.assertEqual(self.load(self.write("a.json", metrics))["metrics"][0]["events"], ["m60"])


if __name__ == "__main__":
    harness.main()
