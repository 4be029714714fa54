"""Encodes and decodes events on small made-up machines, with made-up vendor lists."""

import json
import random

from support.program import ProgramTest

CORE = {"format/event": "config:0-7", "format/umask": "config:8-15", "format/inv": "config:23",
        "format/cmask": "config:24-31", "format/ldlat": "config1:0-15",
        "format/offcore_rsp": "config1:0-63", "events/cpu-cycles": "event=0x3c",
        "events/mem-loads": "event=0xcd,umask=0x1,ldlat=3"}
TOPDOWN = {"events/slots": "event=0x00,umask=0x4", "events/topdown-retiring": "umask=0x80",
           "events/topdown-fe-bound": "umask=0x82"}
BOX = {"format/event": "config:0-7", "format/umask": "config:8-15,32-39", "cpumask": "0",
       "events/reads": "event=0x5,umask=0x1cf", "events/reads.unit": "MiB",
       "events/reads.scale": "6.103515625e-5", "events/waits": "event=0x6,umask=?"}
NEHALEM = "GenuineIntel-6-1E"
LEGACY = "r00007f11004301b7"


class EncodingTest(ProgramTest):
    def machine(self, cpu_id, **pmus):
        self.env |= {"SYSFS_PATH": str(self.folder / "sys"), "PERF_CPUID": cpu_id}
        for name, files in pmus.items():
            for path, text in files.items():
                self.write(f"sys/bus/event_source/devices/{name}/{path}", f"{text}\n")

    def encode(self, text, *keys, cpu=None):
        output = self.cyclops("encode", text, "--json", *(("--cpu", cpu) if cpu else ())).stdout
        return [tuple(event[key] for key in keys) for event in json.loads(output)["events"]]

    def decode(self, text, cpu=NEHALEM):
        return json.loads(self.cyclops("decode", "--cpu", cpu, "--json", text).stdout)

    def refusal(self, text, *options):
        return self.cyclops("encode", *options, "--", text, status=2).stderr


class Syntax(EncodingTest):
    def setUp(self):
        super().setUp()
        self.machine("GenuineIntel-6-8F", cpu=CORE | TOPDOWN | {"type": 4},
                     uncore_imc_0=BOX | {"type": 20}, uncore_imc_1=BOX | {"type": 21},
                     uncore_imc_10=BOX | {"type": 22},
                     uncore_imc_free_running_0=BOX | {"type": 23})

    def test_a_users_term_replaces_the_named_events(self):
        self.assertEqual(
            self.encode("cpu/ldlat=30,MEM-LOADS/,cycles/cmask=2,inv/,cpu/cmask=1,r1a8/",
                        "type", "config", "config1"),
            [(4, "0x1cd", "0x1e"), (4, "0x280003c", "0x0"), (4, "0x10001a8", "0x0")])

    def test_a_quoted_name_may_hold_anything(self):
        self.assertEqual(self.encode("cs/name='a,b/c:{d}',period=7/u", "name", "period"),
                         [("a,b/c:{d}", 7)])

    def test_a_groups_modifiers_add_to_its_members(self):
        self.assertEqual(
            self.encode("cs,{cycles:up,r1c2}:kpD", "leader", "exclude_user", "precise_ip",
                        "pinned"),
            [(0, 0, 0, 0), (1, 0, 2, 1), (1, 1, 1, 0)])

    def test_breakpoints(self):
        self.assertEqual(
            self.encode("mem:0x10,mem:32:x:u,mem:0x30/2:w/name=it/", "config1", "config2",
                        "bp_type"),
            [("0x10", "0x4", 3), ("0x20", "0x8", 4), ("0x30", "0x2", 2)])

    def test_a_unit_opens_on_each_of_its_boxes_and_no_others(self):
        self.assertEqual(self.encode("imc/reads/", "type", "config", "unit", "scale"),
                         [(type, "0x10000cf05", "MiB", 2 ** -14) for type in (20, 21, 22)])
        self.assertEqual(self.encode("imc_1/waits,umask=2/", "type", "config"), [(21, "0x206")])
        self.assertIn("'umask' needs a value", self.refusal("imc/waits/"))

    def test_a_repeated_term_is_ored_and_any_other_replaces(self):
        self.assertEqual(
            self.encode("cpu/umask=1,umask=4/,cpu/r1c2,umask=2/,cpu/mem-loads,umask=2/", "config"),
            [("0x500",), ("0x2c2",), ("0x2cd",)])

    def test_slots_leads_the_topdown_events(self):
        self.assertEqual(
            self.encode("topdown-retiring,cs,topdown-fe-bound,{topdown-retiring,slots}",
                        "config", "leader"),
            [("0x400", 0), ("0x8000", 0), ("0x8200", 0), ("0x3", 3), ("0x400", 4), ("0x8000", 4)])

    def test_a_glob_gives_each_tracepoint(self):
        self.env["TRACEFS_PATH"] = str(self.folder / "tracing")
        self.assertIn("TRACEFS_PATH", self.cyclops("encode", "disk:read", status=1).stderr)
        for number, name in enumerate(("disk/read", "disk/write", "net/read")):
            self.write(f"tracing/events/{name}/id", f"{number + 1}\n")
        self.write("tracing/events/disk/enable", "0\n")
        self.assertEqual(self.encode("disk:*:k,*:read", "name", "config", "exclude_user"),
                         [("disk:read", "0x1", 1), ("disk:write", "0x2", 1),
                          ("disk:read", "0x1", 0), ("net:read", "0x3", 0)])
        self.assertIn("did you mean 'disk:write'?", self.refusal("disk:wrte"))

    def test_an_error_marks_the_place_and_says_what_to_do(self):
        for text, mark, words in (
                ("cs,mem-lods", "   ^~~~~~~~", "did you mean 'mem-loads'?"),
                ("cpu/evnt=1/", "    ^~~~~~", "did you mean 'event'?"),
                ("cpu/umask=256/", "    ^~~~~~~~~", "the most is 0xff"),
                ("cpu/time=0/", "    ^~~~~~", "not supported"),
                ("cpv/event=1/", "^~~", "did you mean 'cpu'?"),
                ("{cs,{cs}}", "    ^", "do not nest"),
                ("{cs:pp}:pp", "        ^~", "ppp is the most precise"),
                ("mem:8:ww", "      ^~", "each once")):
            with self.subTest(text):
                message = self.refusal(text)
                self.assertIn(f"\n  {text}\n  {mark}\n", message)
                self.assertIn(words, message)

    def test_any_text_is_encoded_or_refused(self):
        pieces = [*"{},,//::='* ", "cpu", "cs", "mem:", "imc", "event", "0x1", "u", "r1", "name",
                  "slots", "topdown-retiring", "OCR."]
        self.env["TRACEFS_PATH"] = str(self.write("tracing/events/a/b/id", "1").parents[3])
        chance = random.Random(1)
        for _ in range(100):
            text = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
            self.cyclops("encode", "--", text, status=(0, 2))


class Hybrid(EncodingTest):
    def setUp(self):
        super().setUp()
        self.machine("GenuineIntel-6-97", cpu_core=CORE | {"type": 4, "cpus": "0-3"},
                     cpu_atom=CORE | {"type": 10, "cpus": "4-7"})

    def test_a_group_becomes_one_for_each_kind_of_core(self):
        self.assertEqual(
            self.encode("{cycles:u,mem-loads}", "name", "config", "leader", "cpus"),
            [("cpu_atom/cycles/u", "0xa00000000", 0, "4-7"),
             ("cpu_atom/mem-loads/", "0x1cd", 0, "4-7"),
             ("cpu_core/cycles/u", "0x400000000", 2, "0-3"),
             ("cpu_core/mem-loads/", "0x1cd", 2, "0-3")])

    def test_a_raw_code_is_for_the_big_cores(self):
        self.assertEqual(self.encode("r1a8", "pmu"), [("cpu_core",)])


class Offcore(EncodingTest):
    def setUp(self):
        super().setUp()
        masks = {"READ.NEAR": 0x0101, "GUESS.FAR": 0x7e10, "BOTH.ANYWHERE": 0x7f11}
        events = [{"EventName": f"OFFCORE_RESPONSE_0.{name}", "EventCode": "0xB7", "UMask": "0x1",
                   "MSRIndex": "0x1A6", "MSRValue": hex(mask)} for name, mask in masks.items()]
        self.write("lists/core.json", json.dumps({"Header": {}, "Events": events}))
        self.write("lists/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                                        "GenuineIntel-6-(1E|25),V1,/core.json,core\n")
        self.env["CYCLOPS_EVENTS"] = str(self.folder / "lists")

    def test_every_way_to_write_it_gives_the_same(self):
        ways = (LEGACY, "r7f11000001b7", "offcore_response_0.both.anywhere",
                "cpu/event=0xb7,umask=1,offcore_rsp=0x7f11/", "OCR.READ+GUESS.NEAR+FAR",
                "OFFCORE_RESPONSE:request=BOTH:response=ANYWHERE")
        self.assertEqual(
            self.encode(",".join(ways), "config", "config1", "legacy_raw", cpu=NEHALEM),
            [("0x1b7", "0x7f11", LEGACY)] * len(ways))

    def test_only_a_bare_offcore_code_of_this_model_is_translated(self):
        for cpu, text in ((NEHALEM, f"cpu/{LEGACY}/"), ("GenuineIntel-6-8F", LEGACY),
                          ("AuthenticAMD-25-1-1", LEGACY)):
            self.assertEqual(self.encode(text, "config", "config1", "legacy_raw", cpu=cpu),
                             [("0x7f11004301b7", "0x0", None)])

    def test_a_mask_that_cannot_count_is_warned_of(self):
        for cpu, text, words in (("skylake", LEGACY, "bits 0x7000 are reserved"),
                                 (NEHALEM, "r11000001b7", "selects no response")):
            self.assertIn(words, self.cyclops("encode", "--cpu", cpu, text).stderr)
        self.assertEqual(self.cyclops("encode", "--cpu", NEHALEM, LEGACY).stderr, "")

    def test_a_wrong_part_is_named(self):
        self.assertIn("did you mean 'NEAR'?", self.refusal("OCR.READ.NEER", "--cpu", NEHALEM))
        self.assertIn("no offcore register",
                      self.refusal("OFFCORE_RESPONSE_1.READ.FAR", "--cpu", NEHALEM))

    def test_either_register_finds_the_name(self):
        for code in (LEGACY, "0x7f11005301bb"):
            self.assertEqual(self.decode(code, "GenuineIntel-6-25")["matches"],
                             ["OFFCORE_RESPONSE_0.BOTH.ANYWHERE"])

    def test_a_mask_without_a_name_is_spelt_out(self):
        decoded = self.decode("r8111000001b7")
        self.assertEqual(decoded["matches"], [])
        self.assertEqual(decoded["requests"], {"mask": "0x11", "name": "BOTH",
                                               "parts": ["READ", "GUESS"], "unnamed": "0x0"})
        self.assertEqual(decoded["responses"], {"mask": "0x8100", "name": None,
                                                "parts": ["NEAR"], "unnamed": "0x8000"})

    def test_the_table_for_people(self):
        lines = self.lines("decode", "--cpu", NEHALEM, "r8111010001b7")
        for line in ("as terms cpu/event=0xb7,umask=0x1,cmask=0x1,offcore_rsp=0x8111/",
                     "cmask config:24-31 0x1", "requests 0x11, BOTH", "0x8000 (no name) bits 15"):
            self.assertIn(line, lines)
        self.assertIn("(unknown) config:40-41 0x30000000000",
                      self.lines("encode", "--cpu", NEHALEM, "r3000000003c"))
