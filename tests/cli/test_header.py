"""What a recording says about itself: the header, --stats, evlist and buildid-list."""

import json
import random

from support import abi
from support.abi import Feature, Format, Sample
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import Recording

WITH_ID = USUAL_FIELDS | Sample.ID


def described_machine(big_endian=False):
    rec = Recording(big_endian, cpus=2)
    rec.event()
    rec.sample(0x1000)

    def strings(*texts):
        return rec.counted(map(rec.string, texts))

    rec.features |= {
        Feature.NRCPUS: rec.pack("II", 2, 1),
        Feature.CMDLINE: strings("perf", "record", "it's"),
        Feature.CPU_TOPOLOGY: (strings("0-1") + strings("0", "1") + rec.pack("4I", 0, 0, 4, 0)
                               + strings("0", "1") + rec.pack("II", 0, 1)),
        Feature.NUMA_TOPOLOGY: rec.pack("IIQQ", 1, 3, 2000, 500) + rec.string("0-1"),
        Feature.CACHE: (rec.pack("6I", 1, 1, 2, 64, 1024, 8)
                        + b"".join(map(rec.string, ("Unified", "512K", "0-1")))),
        Feature.SAMPLE_TIME: rec.words(1_500_000_000, 1_502_000_000),
        Feature.MEM_TOPOLOGY: rec.words(1, 1 << 30, 1, 3, 66, 66, 1 << 63 | 1, 3),
        Feature.PMU_CAPS: rec.pack("II", 1, 1) + b"".join(map(rec.string, ("lbr", "32", "core"))),
    }
    return rec


def tracing_data(rec, system, formats):
    def sized(text):
        return rec.words(len(text)) + text

    return (b"\x17\x08\x44tracing0.6\0" + rec.pack("BBI", rec.big_endian, 8, 4096)
            + b"header_page\0" + sized(b"page") + b"header_event\0" + sized(b"event")
            + rec.pack("II", 0, 1) + system + b"\0" + rec.counted(map(sized, formats))
            + rec.pack("IIQ", 0, 0, 0))


class InspectionTest(ProgramTest):
    def lines(self, data, *arguments, **options):
        self.write("perf.data", data)
        output = self.cyclops(*arguments, "-i", "perf.data", **options).stdout
        return [" ".join(line.split()) for line in output.splitlines()]

    def json(self, data, *arguments):
        self.write("perf.data", data)
        return json.loads(self.cyclops(*arguments, "--json", "-i", "perf.data").stdout)


class Header(InspectionTest):
    def test_every_layout_and_byte_order_describes_the_machine(self):
        expected = {
            "# hostname : testhost", "# nrcpus online : 1", "# nrcpus avail : 2",
            "# cmdline : perf record it\\'s", "# sibling dies : 1",
            "# CPU 1: Core ID 4, Die ID 1, Socket ID 0",
            "# node3 meminfo : total = 2000 kB, free = 500 kB", "# L2 Unified 512K [0-1]",
            "# time of first sample : 1.500000", "# sample duration : 2.000 ms",
            "# 3 [4G]: 0,63-65", "# core pmu capabilities: lbr=32",
        }
        for rec in described_machine(), described_machine(big_endian=True):
            for data in rec.file(), rec.pipe():
                lines = self.lines(data, "report", "--header-only", "-I")
                self.assertEqual(expected - set(lines), set())

    def test_long_tables_wait_to_be_asked_for(self):
        lines = self.lines(described_machine().file(), "report", "--header-only")
        self.assertIn("# CACHE info available, use -I to display", lines)
        self.assertNotIn("# L2 Unified 512K [0-1]", lines)

    def test_a_damaged_feature_costs_only_itself(self):
        rec = described_machine()
        rec.features[Feature.NUMA_TOPOLOGY] = rec.pack("I", 2**32 - 1)
        lines = self.lines(rec.file(), "report", "--header-only", "-I")
        self.assertIn("# NUMA_TOPOLOGY info is damaged", lines)
        self.assertIn("# L2 Unified 512K [0-1]", lines)

    def test_mangled_features_never_crash(self):
        rng = random.Random(1)
        for _ in range(20):
            rec = described_machine()
            for bit, section in rec.features.items():
                mangled = bytearray(section[:rng.randrange(1, 2 * len(section))])
                mangled[rng.randrange(min(len(mangled), 48))] = rng.randrange(256)
                rec.features[bit] = bytes(mangled)
            self.assertIn("# ========", self.lines(rec.file(), "report", "--header-only", "-I"))

    def test_text_from_the_file_stays_text(self):
        rec = described_machine()
        rec.features[Feature.HOSTNAME] = rec.string("a\x1b[2J\nb")
        self.assertIn(r"# hostname : a\x1b[2J\x0ab",
                      self.lines(rec.file(), "report", "--header-only"))

    def test_json(self):
        found = self.json(described_machine().file(), "report", "--header-only")
        header = found.get("header", found)
        self.assertEqual(header["command_line"], ["perf", "record", "it's"])
        self.assertEqual(header["topology"]["cpus"][1], {"core": 4, "die": 1, "socket": 0})
        self.assertEqual(header["memory_ranges"][0], {"node": 3, "start": "0x0", "end": hex(2**30)})
        self.assertNotIn("cpuid", header)


class Stats(InspectionTest):
    def test_records_are_counted_by_type_and_event(self):
        rec = Recording()
        rec.event("first", WITH_ID)
        second = rec.event("second", WITH_ID)
        rec.comm("app")
        rec.sample(1)
        rec.sample(2, event=second)
        rec.sample(3, event=second)
        self.assertEqual(self.lines(rec.file(), "report", "--stats")[1:], [
            "Aggregated stats:", "TOTAL events: 4", "COMM events: 1 (25.0%)",
            "SAMPLE events: 3 (75.0%)", "first stats:", "SAMPLE events: 1", "second stats:",
            "SAMPLE events: 2"])

    def test_a_counter_that_stood_still_has_no_sample(self):
        rec = Recording()
        for name in "leader", "member":
            rec.event(name, WITH_ID | Sample.READ, read_format=Format.GROUP | Format.ID)
        for values in (5, 1), (9, 1), (12, 2):
            rec.sample(1, read=list(zip((10, 20), values)))
        rec.lost(7)
        stats = self.json(rec.file(), "report", "--stats")
        self.assertEqual([event["samples"] for event in stats["events"]], [3, 2])
        self.assertEqual((stats["records"], stats["lost_records"]), ({"LOST": 1, "SAMPLE": 3}, 7))

    def test_a_cut_recording_counts_its_whole_records(self):
        rec = Recording()
        rec.event()
        for ip in range(3):
            rec.sample(ip)
        lines = self.lines(rec.pipe()[:-4], "report", "--stats", status=1)
        self.assertIn("SAMPLE events: 2", lines)


class Evlist(InspectionTest):
    def setUp(self):
        super().setUp()
        rec = Recording()
        leader = rec.event("cycles:u", WITH_ID, type=abi.HARDWARE, freq=1, period=99, precise_ip=2)
        rec.event("faults", WITH_ID, config=2, config1=0x40)
        rec.event("dummy", WITH_ID, config=9)
        rec.group(leader, 2)
        rec.sample(1)
        self.data = rec.file()

    def test_groups(self):
        self.assertEqual(self.lines(self.data, "evlist", "-g"), ["{cycles:u,faults}", "dummy"])

    def test_frequencies(self):
        self.assertEqual(self.lines(self.data, "evlist", "-F")[:2],
                         ["cycles:u: sample_freq=99", "faults: sample_period=1000"])

    def test_attrs(self):
        lines = self.lines(self.data, "evlist", "-v")
        self.assertEqual(lines[0], "cycles:u: type: 0 (PERF_TYPE_HARDWARE), size: 128, "
                         "config: 0 (cycles), { sample_period, sample_freq }: 99, "
                         "sample_type: IP|TID|TIME|ID|PERIOD, freq: 1, precise_ip: 2, "
                         "sample_id_all: 1")
        self.assertIn("{ bp_addr, config1 }: 0x40", lines[1])

    def test_json(self):
        events = self.json(self.data, "evlist")["events"]
        self.assertEqual([event["leader"] for event in events], [0, 0, 2])
        self.assertEqual(events[1]["attr"]["config1"], "0x40")
        self.assertEqual(events[1]["attr"]["sample_type"], ["IP", "TID", "TIME", "ID", "PERIOD"])

    def test_tracepoints_are_named_from_their_formats(self):
        formats = [b"name: other\nID: 8\nformat:\n",
                   b"name: wake\nID: 7\nformat:\n\tfield:int common_pid;\toffset:0;\n\n"
                   b"\tfield:char comm[16];\toffset:8;\n"
                   b"\tfield:__data_loc char[] why;\toffset:24;\n"]
        for big_endian in False, True:
            rec = Recording(big_endian)
            rec.event(type=abi.TRACEPOINT, config=7)
            rec.sample(1)
            rec.features[Feature.TRACING_DATA] = tracing_data(rec, b"sched", formats)
            rec.features[Feature.EVENT_DESC] = rec.pack("II", 0, rec.attr_size)
            self.assertEqual(self.lines(rec.file(), "evlist", "--trace-fields"),
                             ["sched:wake: trace_fields: comm,why"])


class BuildIdList(InspectionTest):
    def setUp(self):
        super().setUp()
        self.rec = Recording()
        self.rec.event(fields=USUAL_FIELDS | Sample.CALLCHAIN)
        for number, name in enumerate(("caller", "idle", "leaf"), 1):
            self.rec.build_id(f"/{name}", f"0{number}" * 8)
            self.rec.mmap(f"/{name}", number << 12, 1 << 12)
        self.rec.sample(0x3000, chain=[abi.CONTEXT_USER, 0x3000, 0x1000])
        self.all = ["0101010101010101 /caller", "0202020202020202 /idle", "0303030303030303 /leaf"]

    def test_the_table_is_listed(self):
        self.assertEqual(self.lines(self.rec.file(), "buildid-list"), self.all)

    def test_hits_include_callers(self):
        self.assertEqual(self.lines(self.rec.file(), "buildid-list", "-H"), self.all[::2])
        self.assertEqual(self.lines(self.rec.pipe(), "buildid-list"), self.all[::2])

    def test_ids_in_map_records_are_found(self):
        rec = Recording()
        rec.event()
        rec.mmap2("/app", 0x1000, 0x1000, build_id="ab" * 20)
        rec.mmap2("/plain", 0x2000, 0x1000)
        rec.sample(0x1000)
        rec.sample(0x2000)
        self.assertEqual(self.json(rec.file(), "buildid-list")["binaries"], [
            {"build_id": "ab" * 20, "path": "/app"}, {"build_id": None, "path": "/plain"}])

    def test_an_elf_file_shows_its_own(self):
        source = self.write("empty.c", "int main(void) { return 0; }")
        program = self.compile(source, "-Wl,--build-id=0x0123456789abcdef")
        self.assertEqual(self.cyclops("buildid-list", "-i", program).stdout, "0123456789abcdef\n")
