"""`cyclops list`, and through it the reading of vendor lists."""

import ctypes.util
import json
import re
import unittest

from support.event_lists import AMD, ARM, HYBRID, INTEL, LINUX, PLAIN, event
from support.program import ProgramTest


class ListTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["CYCLOPS_EVENTS"] = "lists"
        self.use(INTEL | LINUX)

    def use(self, files):
        for path, text in files.items():
            self.write(f"lists/{path}", text)

    def entries(self, *words, cpu=PLAIN):
        return json.loads(self.cyclops("list", "--json", "--cpu", cpu, *words).stdout)

    def encodings(self, *words, cpu=PLAIN):
        return [e["Encoding"] for e in self.entries(*words, cpu=cpu) if "EventName" in e]

    def failure(self, *words):
        return self.cyclops("list", "--cpu", PLAIN, *words, status=1).stderr


class Layouts(ListTest):
    def test_intel_fields_become_terms(self):
        for name, encoding in {
            "tea.brewed": "cpu/event=0xa1,umask=0x2,inv=0x1,cmask=0xa/",
            "tea.far": "cpu/event=0xb7,umask=0x1,offcore_rsp=0x10004/",
            "tea.second": "cpu/event=0xb7,umask=0x2,offcore_rsp=0x8/",
            "inst_retired.any": "cpu/event=0xc0/",
            "kettle": "uncore_cbox/event=0x135,umask=0xc801/",
        }.items():
            self.assertEqual(self.encodings(name), [encoding])

    def test_each_kind_of_core_has_its_own_file(self):
        self.assertEqual(self.encodings("tea", cpu=HYBRID),
                         ["cpu_atom/event=0x11/", "cpu_core/event=0x22/"])
        self.assertEqual(self.encodings("tea", "--unit", "cpu_core", cpu=HYBRID),
                         ["cpu_core/event=0x22/"])

    def test_a_stepping_counts_where_the_map_names_one(self):
        self.assertEqual(self.encodings("tea.", cpu="GenuineIntel-6-55-7"), ["cpu/event=0x11/"])
        self.assertEqual(self.encodings("tea.p", cpu="GenuineIntel-6-55-4"), [])

    def test_linux_files_mix_events_and_metrics(self):
        self.assertEqual(self.encodings("hot drinks", cpu=AMD),
                         ["amd_l3/event=0x90,sliceid=0x3/", "cpu/event=0x1c3,umask=0x4/"])
        self.assertEqual(self.entries("froth", cpu=AMD), [{
            "MetricGroup": "Mug", "MetricName": "froth", "MetricExpr": "cocoa.stirred / 2",
            "MetricThreshold": "froth > 0.5", "ScaleUnit": "100%", "Unit": "default_core"}])
        self.assertIn("Mug: [Things in mugs]", self.lines("list", "--cpu", AMD, "froth"))

    def test_the_first_row_wins_even_if_its_folder_is_missing(self):
        self.assertEqual(self.entries("cocoa", cpu="AuthenticAMD-25-1-0"), [])

    def test_arm_events_inherit_what_they_lack(self):
        (sip,) = self.entries("sip", cpu=ARM)
        self.assertEqual((sip["BriefDescription"], sip["PublicDescription"]),
                         ("About sip", "Our sip"))
        self.assertRegex(sip["Encoding"], "/event=0x4021/$")

    def test_files_as_people_save_them(self):
        clean = self.entries()
        for path, text in INTEL.items():
            text = re.sub(r'"\w+":|GenuineIntel|,core,', lambda m: m[0].upper(), text)
            self.use({path: "\ufeff\r\n" + text.replace("\n", "\r\n\r\n") + "\r\n"})
        self.assertEqual(self.entries(), clean)

    @unittest.skipUnless(ctypes.util.find_library("pfm"), "libpfm4 is not installed")
    def test_libpfm_stands_in_for_a_missing_list(self):
        self.assertEqual(self.encodings("mem_load_retired.l1_miss"), [])
        del self.env["CYCLOPS_EVENTS"]
        found = self.encodings("mem_load_retired.l1_miss")
        if not found and not self.entries("pfm"):
            self.skipTest("this libpfm4 has no x86 tables")
        self.assertEqual(found, ["cpu/config=0x8d1,config1=0x0/"])


class BrokenLists(ListTest):
    def test_only_what_is_needed_is_read(self):
        self.use({"TOY/metrics.json": "{"})
        self.assertTrue(self.entries("pmu"))
        self.assertIn("metrics.json", self.failure("metric"))
        self.use({"TOY/uncore.json": "{"})
        self.assertTrue(self.entries("pmu", "--unit", "cpu"))
        self.assertIn("uncore.json", self.failure("pmu"))
        self.use({"mapfile.csv": "("})
        self.assertTrue(self.entries("sw"))

    def test_errors_name_the_file_and_the_place(self):
        for text, expected in {
            '{"Events": [\n {"EventName" 1}]}': "core.json:2:15: not valid JSON",
            '{"Events": [': "ends too early",
            "[] []": "text follows the end",
            "": "core.json is empty",
            "{}": "no array of Events",
            "[7]": "entry 1: expected an object",
            json.dumps([event("A", "1"), event("B", "0xZ")]): "entry 2, B: EventCode is '0xZ'",
            json.dumps([event("A", "1", Counter="0,x")]): "'x', which is not a counter",
            '[{"ArchStdEvent": "GULP"}]': "no standard event GULP",
            "[" + " " * (16 << 20) + "]": "16 MiB",
            "[" + "{}," * 200000 + "{}]": "200000",
            "[" * 17 + "]" * 17: "too deep",
        }.items():
            with self.subTest(expected):
                self.use({"TOY/core.json": text})
                self.assertIn(expected, self.failure("pmu"))

    def test_errors_in_a_map_name_the_line(self):
        for row, expected in {
            "GenuineIntel-6-(4E,V1,/a.json,core": "not a CPU pattern",
            "(" * 60 + "a" + ")+" * 60 + ",V1,/a.json,core": "may have 4 of",
            "GenuineIntel-6-4E,V1": "expected a CPU pattern, a version",
            "GenuineIntel-6-4E,V1,/../a.json,core": "leads out",
        }.items():
            self.use({"mapfile.csv": f"# a comment\n,,,\n{row}\n"})
            self.assertRegex(self.failure("pmu"), f"mapfile.csv:3: .*{expected}")

    def test_an_empty_map_is_not_a_missing_list(self):
        self.use({"mapfile.csv": ""})
        self.assertIn("mapfile.csv has no rows", self.failure("pmu"))

    def test_a_missing_folder_is_named(self):
        self.env["CYCLOPS_EVENTS"] = "nowhere"
        self.assertIn("CYCLOPS_EVENTS, nowhere", self.failure("pmu"))


class Output(ListTest):
    def shown(self, *words):
        return self.lines("list", "--cpu", PLAIN, *words)

    def test_descriptions_and_details(self):
        self.assertEqual(self.shown("t*BREWED"), ["core:", "TEA.BREWED", "[About tea.brewed]"])
        self.assertEqual(self.shown("brewed", "--no-desc"), ["core:", "TEA.BREWED"])
        self.assertEqual(self.shown("-v", "--details", "brewed")[2:],
                         ["[Pots, however weak]", "cpu/event=0xa1,umask=0x2,inv=0x1,cmask=0xa/"])
        self.assertIn("[100 * a where a = TEA.BREWED]", self.shown("--details", "strength"))

    def test_deprecated_events_are_hidden(self):
        self.assertEqual(self.entries("stale"), [])
        self.assertEqual(self.entries("--deprecated", "stale")[0]["Deprecated"], "1")

    def test_categories(self):
        for word, name in {"hw": "cycles", "cache": "LLC-loads", "sw": "duration_time",
                           "pmu": "TEA.FAR", "metric": "Strength", "metricgroup": "Pot"}.items():
            self.assertEqual(self.shown("--raw-dump", word)[0].split().count(name), 1)
            other = "hw" if word == "sw" else "sw"
            self.assertNotIn(name, self.shown("--raw-dump", other)[0].split())
        self.assertIn("sdt", self.cyclops("list", "sdt", status=2).stderr)

    def test_tracepoints_have_their_format_and_id(self):
        self.write("tracefs/events/tea/pour/id", "26\n")
        self.write("tracefs/events/tea/pour/format", "name: pour\n")
        self.env["TRACEFS_PATH"] = str(self.folder / "tracefs")
        self.assertEqual(self.entries("tracepoint"), [{
            "Unit": "tracepoint", "EventName": "tea:pour", "EventType": "Tracepoint event",
            "PublicDescription": "name: pour", "Encoding": "tracepoint/config=0x1a/"}])

    def test_a_list_cannot_steer_the_terminal(self):
        self.use({"TOY/core.json": json.dumps([event("TEA\x1b[2J", "1")])})
        self.cyclops("list", "--cpu", PLAIN, "-o", "out", "tea")
        self.assertIn("  TEA\\x1b[2J\n", (self.folder / "out").read_text())
