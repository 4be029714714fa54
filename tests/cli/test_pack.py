"""Packed recordings say the same without their binaries, and live ones hold whole stacks."""

import fcntl
import os
import resource
import shutil
import signal
import struct
import time
import zlib

from cli.test_record import RECORD, RecordTest
from support import abi
from support.abi import Format, Record, Sample
from support.encoding import USUAL_FIELDS
from support.program import TIMEOUT, ProgramTest
from support.recording import KERNEL_START, Recording
from support.spe import SpeRecording, branch, load

NO_FRAME_POINTERS = "-fomit-frame-pointer"
LIVE = (*RECORD, "-F", "1000", "--call-graph", "live")
VIEWS = (("script", "-F", "+srcline"), ("script", "--no-demangle"), ("report", "--stdio"),
         ("report", "--stdio", "-v", "--no-children", "-s", "sym,srcline,srcfile"))
KALLSYMS = "".join(f"{KERNEL_START + 0x100 * n:x} T {name}\n" for n, name in
                   enumerate(["_text", "leaf", "caller", "source", "target", "data", "_etext"]))
LEAF, CALLER, SOURCE, TARGET, DATA = (KERNEL_START + 0x100 * n + 8 for n in range(1, 6))


class Elsewhere(ProgramTest):
    def elsewhere(self, *arguments, path="perf.data"):
        """What a view shows on a machine that has nothing but the recording."""
        empty = self.folder / "empty"
        empty.mkdir(exist_ok=True)
        shutil.copy(self.folder / path, self.folder / "moved.data")
        result = self.cyclops(*arguments, "-i", "moved.data", "--symfs", empty,
                              env={"HOME": str(empty), "XDG_CACHE_HOME": str(empty)})
        return result.stdout


class RealPrograms(Elsewhere, RecordTest):
    def nested(self, *flags):
        return self.compile("nested.c", NO_FRAME_POINTERS, *flags)

    def stacks(self, text):
        return [[line.split()[1] for line in sample.splitlines() if line.strip()]
                for sample in text.split("\n\n") if sample.strip()]

    def assert_whole(self, text, at_least):
        stacks = [stack for stack in self.stacks(text) if "inner" in stack]
        self.assertGreater(len(stacks), at_least)
        for stack in stacks:
            self.assertEqual(stack[stack.index("inner"):][:3], ["inner", "middle", "outer"])
            self.assertGreater(len(stack) - stack.index("outer"), 2)

    def test_a_rebuild_and_a_move_change_nothing(self):
        self.cyclops(*RECORD, "-N", "-F", "1000", "--call-graph", "dwarf,32768", self.nested())
        before = [self.cyclops(*view).stdout for view in VIEWS]
        size = (self.folder / "perf.data").stat().st_size
        self.cyclops("pack")
        self.assertLess((self.folder / "perf.data").stat().st_size, size / 20)
        self.assertEqual(sorted(p.name for p in self.folder.glob("perf.data*")), ["perf.data"])
        self.nested("-DINNER=rebuilt", "-O2")
        for _ in range(2):
            self.assertEqual([self.cyclops(*view).stdout for view in VIEWS], before)
            self.assertEqual([self.elsewhere(*view) for view in VIEWS], before)
            self.cyclops("pack")
        self.assertIn("nested.c:", before[0])
        self.assert_whole(self.elsewhere("script", "-F", "ip,sym"), 100)

    def test_dumps_that_cannot_be_unwound_are_not_lost(self):
        self.cyclops(*RECORD, "-N", "-F", "1000", "--call-graph", "dwarf", self.nested(), "20")
        original = (self.folder / "perf.data").read_bytes()
        (self.folder / "nested").unlink()
        self.assertIn("perf.data.old", self.cyclops("pack").stderr)
        self.assertEqual((self.folder / "perf.data.old").read_bytes(), original)

    def test_live_gives_an_ordinary_user_whole_stacks_in_order(self):
        program = self.nested()
        self.become_ordinary_user()
        self.cyclops(*LIVE, program)
        self.assert_whole(self.cyclops("script", "-F", "ip,sym").stdout, 100)
        times = [float(line.rstrip(":")) for line in self.lines("script", "-F", "time")]
        self.assertEqual(times, sorted(times))
        self.assertLess((self.folder / "perf.data").stat().st_size, 300 * len(times) + 30000)
        self.assertNotIn("STACK_USER", self.cyclops("evlist", "-v").stdout)

    def test_live_works_on_one_cpu_and_into_a_pipe(self):
        cpu = {min(os.sched_getaffinity(0))}
        piped = self.cyclops(*LIVE, "-o", "-", self.nested(), binary=True,
                             preexec_fn=lambda: os.sched_setaffinity(0, cpu)).stdout
        self.assert_whole(self.cyclops("script", "-F", "ip,sym", input=piped).stdout, 100)

    def test_a_killed_live_recorder_leaves_whole_stacks(self):
        workload = self.start(self.nested(), "20000")
        recorder = self.start(self.program, *LIVE, "-p", workload.pid)
        deadline = time.monotonic() + TIMEOUT
        while (self.cyclops("script", "-F", "ip,sym", status=(0, 1)).stdout.count("inner") < 30
               and time.monotonic() < deadline):
            time.sleep(0.1)
        recorder.send_signal(signal.SIGKILL)
        recorder.wait()
        self.cyclops("pack")
        self.assert_whole(self.elsewhere("script", "-F", "ip,sym"), 20)

    def test_perf_reads_live_and_packed_files(self):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        self.cyclops(*LIVE, self.nested())
        for _ in range(2):
            shown = self.execute("perf", "script", "--no-inline", "-F", "ip,sym").stdout
            self.assertEqual(len(self.stacks(shown)), len(self.lines("script", "-F", "time")))
            self.assertGreater(sum("outer" in stack for stack in self.stacks(shown)), 100)
            self.cyclops("pack")

    def test_profile_unwinds_and_packs(self):
        self.write("perf.data", "the one before")
        self.assertIn("outer", self.cyclops("profile", "-F", "1000", self.nested()).stdout)
        self.assertEqual((self.folder / "perf.data.old").read_text(), "the one before")
        self.assert_whole(self.elsewhere("script", "-F", "ip,sym"), 100)

    def test_profile_takes_off_cpu(self):
        self.cyclops("profile", "--off-cpu", "sh", "-c", "sleep 0.05; sleep 0.05")
        self.assertIn("offcpu-time", self.elsewhere("script", "-F", "event"))


class MadeUp(Elsewhere):
    FIELDS = "comm,time,period,event,ip,sym,dso,addr,brstacksym,weight"

    def setUp(self):
        super().setUp()
        self.write("kallsyms", KALLSYMS)

    def recording(self, big_endian=False):
        """Samples with every kind of field before, between and after the chain and the dump."""
        rec = Recording(big_endian)
        rec.event("faults:pp", USUAL_FIELDS | Sample.ADDR | Sample.READ | Sample.CALLCHAIN
                  | Sample.RAW | Sample.BRANCH_STACK | Sample.REGS_USER | Sample.STACK_USER
                  | Sample.WEIGHT, regs_user=3, stack_user=64, precise_ip=2, exclude_hv=1,
                  config=2, read_format=Format.GROUP | Format.ID | Format.TOTAL_TIME_ENABLED)
        rec.kernel_map()
        rec.comm("app")
        for n in range(1, 21):
            rec.sample(LEAF, addr=DATA, read=[(10, 7 * n)], raw=b"raw", weight=n,
                       chain=[abi.CONTEXT_KERNEL, LEAF, CALLER], branches=[(SOURCE, TARGET)],
                       regs_user=[1, 2] * (n % 2), stack=b"12345678" * (n % 2))
            rec.round()
        return rec

    def pack(self, *arguments, **options):
        return self.cyclops("pack", "--kallsyms", "kallsyms", *arguments, **options)

    def packed(self):
        self.write("perf.data", self.recording().file())
        self.pack()
        return (self.folder / "perf.data").read_bytes()

    def test_every_layout_and_byte_order(self):
        self.write("plain.data", self.recording().file())
        expected = self.cyclops("script", "-i", "plain.data", "--kallsyms", "kallsyms", "-F",
                                self.FIELDS).stdout
        for name in ("leaf", "caller", "source", "target", "data"):
            self.assertEqual(expected.count(name), 20, name)
        attrs = set()
        for big_endian in (False, True):
            rec = self.recording(big_endian)
            for name, contents in rec.directory().items():
                self.write(f"folder/{name}", contents)
            inputs = [("-", contents) for contents in (
                rec.file(), rec.pipe(), rec.file(Record.COMPRESSED), rec.pipe(Record.COMPRESSED2))]
            for number, (path, contents) in enumerate([*inputs, ("folder", None)]):
                with self.subTest(big_endian=big_endian, input=number):
                    self.pack("-i", path, "-o", "perf.data", input=contents)
                    self.assertEqual(self.elsewhere("script", "-F", self.FIELDS), expected)
                    attrs.add(self.cyclops("evlist", "-v").stdout)
        self.assertEqual(len(attrs), 1, attrs)
        self.assertIn("precise_ip: 2", attrs.pop())

    def test_a_hardware_trace_passes_through(self):
        rec = SpeRecording()
        rec.kernel_map()
        rec.trace(load(LEAF, time=5) + branch(SOURCE, TARGET, time=6))
        self.write("perf.data", rec.file())
        before = self.cyclops("script", "--kallsyms", "kallsyms").stdout
        self.assertIn("source", before)
        self.pack()
        self.assertEqual(self.elsewhere("script"), before)

    def test_jit_names_outlive_their_map(self):
        pid = os.getpid()
        rec = Recording()
        rec.event()
        rec.mmap2("//anon", 0x10000, 0x1000, pid=pid)
        rec.sample(0x10010, pid=pid)
        self.write("perf.data", rec.file())
        self.write(f"root/tmp/perf-{pid}.map", "10000 20 _ZN2js4fastEv\n")
        self.cyclops("pack", "--symfs", "root")
        self.assertEqual(self.elsewhere("script", "-F", "ip,sym").split(),
                         ["10010", "_ZN2js4fastEv"])

    def test_a_failure_leaves_the_original(self):
        original = self.recording().file()
        self.write("perf.data", original)

        def small_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.assertIn("cannot write", self.pack(status=1, preexec_fn=small_disk).stderr)
        self.assertIn("regular file", self.pack("-o", "-", status=2).stderr)
        self.assertEqual([p.read_bytes() for p in self.folder.glob("perf.data*")], [original])

    def test_a_damaged_original_is_kept(self):
        original = self.recording().unfinished_file()[:-20]
        self.write("perf.data", original)
        self.assertIn("perf.data.old", self.pack(status=1).stderr)
        self.assertEqual((self.folder / "perf.data.old").read_bytes(), original)
        self.assertEqual(self.elsewhere("script", "-F", "ip,sym").count("leaf"), 19)

    def test_an_original_that_is_still_being_written_is_kept(self):
        original = self.recording().file()
        path = self.write("perf.data", original)
        with path.open("rb") as probe:
            try:
                fcntl.fcntl(probe, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError:
                self.skipTest("this file system has no leases")
        with path.open("ab") as recorder:
            self.assertIn("still being written", self.pack().stderr)
            recorder.write(b"more")
        self.assertEqual((self.folder / "perf.data.old").read_bytes(), original + b"more")

    def test_permissions_and_links_stay(self):
        self.write("real.data", self.recording().file()).chmod(0o640)
        (self.folder / "perf.data").symlink_to("real.data")
        self.pack()
        self.assertTrue((self.folder / "perf.data").is_symlink())
        self.assertEqual((self.folder / "real.data").stat().st_mode & 0o777, 0o640)
        self.assertIn("leaf", self.elsewhere("script", path="real.data"))

    def test_a_bad_section_costs_only_its_names(self):
        whole = self.packed()
        start = whole.index(b"CYPACKED")
        later = whole[:start + 8] + struct.pack("<I", 2) + whole[start + 12:]
        for contents, fault in ((whole.replace(b"leaf", b"loaf"), "damaged"), (later, "later")):
            self.write("perf.data", contents)
            result = self.cyclops("script", "-F", "ip,sym", "--kallsyms", "kallsyms")
            self.assertIn(fault, result.stderr)
            self.assertEqual(result.stdout.count("leaf"), 20)

    def test_rows_are_checked_even_under_a_good_checksum(self):
        whole = self.packed()
        body_at = whole.index(b"CYPACKED") + 16
        refused = 0
        for at in range(body_at, len(whole) - 4, 8):
            body = whole[body_at:at] + b"\xf0\xff\xff\x7f" + whole[at + 4:]
            checksum = struct.pack("<I", zlib.crc32(body))
            self.write("perf.data", whole[:body_at - 4] + checksum + body)
            refused += "damaged" in self.cyclops("script", "-F", "ip,sym,srcline").stderr
        self.assertGreater(refused, 10)
