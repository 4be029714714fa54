"""The lines of `script`. Their padding is perf 7.3's, which other programs parse."""

from support import abi
from support.abi import Feature, Record, Sample
from support.encoding import USUAL_FIELDS, c_string
from support.program import ProgramTest
from support.recording import KERNEL_START, Recording

APP = 0x400000
READ, WRITE = KERNEL_START + 0x100, KERNEL_START + 0x200
KALLSYMS = f"""{KERNEL_START:x} T _text
{READ:x} T read
{WRITE:x} T write
{KERNEL_START + 0x1000:x} T _etext
"""
CHAIN = [abi.CONTEXT_KERNEL, READ + 4, WRITE + 8, abi.CONTEXT_USER, APP + 0x20, 0x10]


def recording(fields=0, arch="x86_64", **attr):
    rec = Recording(arch=arch)
    rec.event("cpu-clock", USUAL_FIELDS | fields, **attr)
    rec.kernel_map()
    rec.comm("app")
    rec.mmap("/opt/app", APP, 0x1000, 0x2000)
    return rec


class ScriptTest(ProgramTest):
    def run_script(self, rec, *arguments, **options):
        self.write("perf.data", rec.file())
        self.write("kallsyms", KALLSYMS)
        return self.cyclops("script", "-i", "perf.data", "--kallsyms", "kallsyms", *arguments,
                            **options)

    def script(self, rec, *arguments):
        return self.run_script(rec, *arguments).stdout.splitlines()


class Samples(ScriptTest):
    def test_default_fields(self):
        rec = recording(Sample.CPU)
        rec.sample(READ + 4, time=2_000_001_999, cpu=3)
        rec.sample(APP + 1, time=123456 * 10**9, period=12345678901)
        self.assertEqual(self.script(rec), [
            "             app     100 [003]     2.000001:       1000 cpu-clock:"
            "  ffffffff81000104 read+0x4 ([kernel.kallsyms])",
            "             app     100 [000] 123456.000000: 12345678901 cpu-clock:"
            "            400001 [unknown] (/opt/app)"])

    def test_call_chains(self):
        rec = recording(Sample.CALLCHAIN)
        rec.sample(READ + 4, time=2 * 10**9, chain=CHAIN)
        whole = ["app     100     2.000000:       1000 cpu-clock: ",
                 "\tffffffff81000104 read+0x4 ([kernel.kallsyms])",
                 "\tffffffff81000208 write+0x8 ([kernel.kallsyms])",
                 "\t          400020 [unknown] (/opt/app)",
                 "\t              10 [unknown] ([unknown])",
                 ""]
        self.assertEqual(self.script(rec, "--no-inline"), whole)
        self.assertEqual(self.script(rec, "--max-stack", "1"), whole[:2] + [""])
        self.assertEqual(self.script(rec, "--stop-bt", "other,write"), whole[:3] + [""])
        self.assertEqual(self.script(rec, "-G", "-F", "comm,ip"),
                         ["             app  ffffffff81000104"])

    def test_an_address_follows_its_mapping(self):
        rec = recording(Sample.CALLCHAIN)
        long_path = "/" + "x" * 900
        places = [("/opt/app", 0x2000), ("/opt/app", 0x5000), (long_path, 0), ("/opt/new", 0)]
        expected = []
        for path, pgoff in places * 2:
            rec.mmap(path, APP, 0x1000, pgoff)
            rec.sample(APP, chain=[APP, APP])
            expected += ["", *[f"\t          400000 ({path}+{pgoff:#x})"] * 2, ""]
        self.assertEqual(self.script(rec, "-F", "ip,dsoff"), expected)

    def test_times(self):
        rec = recording()
        rec.features[Feature.CLOCK_DATA] = rec.pack("IIQQ", 1, 1, 86400 * 10**9, 2 * 10**9)
        for time in (2_000_000_005, 2_000_001_005, 3_500_000_000):
            rec.sample(APP, time=time)

        def times(*arguments):
            return [line.strip(" :") for line in self.script(rec, "-F", *arguments)]

        self.assertEqual(times("time", "--ns"), ["2.000000005", "2.000001005", "3.500000000"])
        self.assertEqual(times("time", "--reltime"), ["0.000000", "0.000001", "1.499999"])
        self.assertEqual(times("time", "--deltatime"), ["0.000000", "0.000001", "1.499998"])
        self.assertEqual(times("tod")[1:],
                         ["1970-01-02 00:00:00.000001", "1970-01-02 00:00:01.500000"])

    def test_memory_fields_are_a_default_of_raw_events_only(self):
        memory = (Sample.ADDR | Sample.DATA_SRC | Sample.WEIGHT_STRUCT | Sample.PHYS_ADDR
                  | Sample.DATA_PAGE_SIZE | Sample.CODE_PAGE_SIZE)
        lines = {}
        for kind in (abi.RAW, abi.HARDWARE):
            rec = recording(memory, type=kind)
            rec.sample(APP, addr=0xabc, data_src=0x10268100142, weight=33, latencies=(42, 7),
                       phys_addr=0xdef, data_page_size=2 << 20)
            lines[kind] = self.script(rec)[0].partition("cpu-clock: ")[2]
        self.assertEqual(lines[abi.HARDWARE], "           400000 [unknown] (/opt/app)")
        self.assertEqual(
            lines[abi.RAW],
            "             abc     10268100142 |OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit"
            "|LCK No|BLK  N/A              33              42               7"
            "           400000 [unknown] (/opt/app)             def 2M N/A")

    def test_branch_stacks(self):
        rec = recording(Sample.BRANCH_STACK)
        rec.sample(APP, branches=[(READ + 1, APP + 2, {"mispred": 1, "cycles": 9, "type": 4})])
        for fields, line in {
            "brstack": " 0xffffffff81000101/0x400002/M/-/-/9/CALL/- ",
            "brstacksym": "read+0x1/[unknown]/M/-/-/9/CALL/- ",
            "brstackoff,dso": " 0x101 ([kernel.kallsyms])/0x2002 (/opt/app)/M/-/-/9/CALL/- ",
        }.items():
            self.assertEqual(self.script(rec, "-F", fields), [line])

    def test_registers_are_named_for_the_recorded_architecture(self):
        for arch, line in {"x86_64": " ABI:2    AX:0x1    IP:0x2 ",
                           "aarch64": " ABI:2    x0:0x1    x8:0x2 ",
                           "vax": " ABI:2 unknown0:0x1 unknown8:0x2 "}.items():
            rec = recording(Sample.REGS_USER, arch, regs_user=0x101)
            rec.sample(APP, regs_user=[1, 2])
            self.assertEqual(self.script(rec, "-F", "uregs"), [line])

    def test_cgroups(self):
        rec = recording(Sample.CGROUP)
        rec.add_with_trailer(Record.CGROUP, rec.words(7) + c_string("/jobs"))
        rec.sample(APP, cgroup=7)
        rec.sample(APP, cgroup=8)
        self.assertEqual(self.script(rec, "-F", "cgroup"), [" /jobs", " unknown"])

    def test_filters(self):
        rec = recording()
        rec.comm("other", pid=200)
        rec.sample(READ)
        rec.sample(WRITE, pid=200)
        rec.sample(APP)
        for option, value, addresses in [("-c", "other", [WRITE]), ("-S", "read", [READ]),
                                         ("--dsos", "app", [APP]), ("--pid", 100, [READ, APP])]:
            lines = self.script(rec, "-F", "ip", option, value)
            self.assertEqual([int(line, 16) for line in lines], addresses)

    def test_a_long_output_is_whole_and_a_full_disk_is_reported(self):
        rec = recording()
        for period in range(1, 20001):
            rec.sample(APP, period=period)
        self.assertEqual([int(line.split()[3]) for line in self.script(rec)], [*range(1, 20001)])
        with open("/dev/full", "wb") as full:
            self.assertIn("No space", self.run_script(rec, stdout=full, status=1).stderr)

    def test_the_header_comes_first_or_alone(self):
        rec = recording()
        rec.sample(APP)
        header = self.script(rec, "--header-only")
        self.assertIn("# hostname : testhost", header)
        both = self.cyclops("script", "--header").stdout.splitlines()  # of the same file and time
        self.assertEqual(both, header + self.script(rec))

    def test_the_samples_before_a_cut_are_printed(self):
        rec = recording()
        rec.sample(APP)
        rec.sample(APP + 1)
        result = self.cyclops("script", "-i", "-", "-F", "ip", input=rec.pipe()[:-4], status=1)
        self.assertEqual(result.stdout.split(), ["400000"])


class Selection(ScriptTest):
    def setUp(self):
        super().setUp()
        self.rec = recording(Sample.IDENTIFIER)
        cycles = self.rec.event("cycles", USUAL_FIELDS | Sample.IDENTIFIER, type=abi.HARDWARE)
        self.rec.sample(APP, tid=101)
        self.rec.sample(READ, event=cycles)

    def test_the_order_is_fixed(self):
        self.assertEqual(self.script(self.rec, "-F", "event,misc,tid,pid"),
                         ["    100/101     U     cpu-clock: ", "    100/100     K        cycles: "])

    def test_signs_edit_what_came_before(self):
        self.assertEqual(self.script(self.rec, "-F", "comm,tid", "-F", "-comm,+period"),
                         ["    101       1000 ", "    100       1000 "])

    def test_a_type_is_chosen_by_its_prefix(self):
        self.assertEqual(self.script(self.rec, "-F", "sw:", "-F", "hw:tid"), ["    100 "])

    def test_errors(self):
        for arguments, status, words in [
            (["-F", "perod"], 2, "did you mean 'period'?"),
            (["-F", "comm,+pid"], 2, "cannot mix"),
            (["-F", ""], 2, "empty"),
            (["-F", "disk:comm"], 2, "'disk'"),
            (["-F", "hw:trace"], 2, "only tracepoints"),
            (["-F", "ip,symoff"], 2, "needs the field 'sym'"),
            (["-F", "+srccode"], 2, "'srccode' is not supported"),
            (["--xed"], 2, "--xed"),
            (["--reltime", "--deltatime"], 2, "exclude each other"),
            (["-F", "+cpu"], 1, "--sample-cpu"),
            (["-F", "hw:addr"], 1, "'cycles' event do not have ADDR attribute set"),
            (["-F", "tod"], 1, "no clock data"),
        ]:
            with self.subTest(arguments):
                result = self.run_script(self.rec, *arguments, status=status)
                self.assertIn(words, result.stderr)
                self.assertEqual(result.stdout, "")


class OtherRecords(ScriptTest):
    def test_each_option_shows_its_own(self):
        rec = recording()
        rec.mmap2("/opt/lib.so", 0x7000, 0x1000, inode=5)
        rec.add_with_trailer(Record.SWITCH, misc=abi.MISC_SWITCH_OUT)
        rec.add_with_trailer(Record.SWITCH_CPU_WIDE, rec.pack("ii", 7, 8))
        rec.add_with_trailer(Record.NAMESPACES, rec.pack("ii", 100, 100) + rec.words(1, 3, 0xf0))
        rec.add_with_trailer(Record.CGROUP, rec.words(7) + c_string("/jobs"))
        rec.add_with_trailer(Record.BPF_EVENT, rec.pack("HHI8x", 1, 0, 2))
        rec.add_with_trailer(Record.TEXT_POKE, rec.words(16) + rec.pack("HH4B", 1, 2, 1, 2, 3, 0))
        rec.lost(12)
        rec.exit()
        rec.round()
        for option, text in {
            "task": "COMM: app:100/100\nEXIT(100:100):(1:1)\n",
            "mmap": f"MMAP -1/-1: [{KERNEL_START:#x}(0x1000000) @ {KERNEL_START:#x}]: x "
                    "[kernel.kallsyms]_text\n"
                    "MMAP 100/100: [0x400000(0x1000) @ 0x2000]: x /opt/app\n"
                    "MMAP2 100/100: [0x7000(0x1000) @ 0 08:01 5 0]: r-xp /opt/lib.so\n",
            "switch": "SWITCH OUT        \n"
                      "SWITCH_CPU_WIDE IN           prev pid/tid:     7/8    \n",
            "namespace": "NAMESPACES 100/100 - nr_namespaces: 1\n\t\t[0/net: 3/0xf0]\n",
            "cgroup": "CGROUP cgroup: 7 /jobs\n",
            "bpf": "BPF_EVENT type 1, flags 0, id 2\n",
            "text-poke": "TEXT_POKE 10 old len 1 new len 2\n"
                         "            Old bytes: 01\n            New bytes: 02 03\n",
            "lost": "LOST lost 12\n",
            "round": "FINISHED_ROUND\n",
        }.items():
            with self.subTest(option):
                result = self.run_script(rec, "-F", "ip", f"--show-{option}-events")
                self.assertEqual(result.stdout.replace("PERF_RECORD_", ""), text)

    def test_a_made_up_record_has_its_subjects_name_and_no_ids(self):
        rec = Recording()
        rec.event()
        rec.add_with_trailer(Record.COMM, rec.pack("ii", 5, 5) + c_string("a\x1bb"), pid=0, time=0)
        self.assertEqual(
            self.script(rec, "--show-task-events", "-F", "comm,pid,tid,time"),
            ["          a\\x1bb       0/0           0.000000: PERF_RECORD_COMM: a\\x1bb:5/5"])
