"""Programs that were written for perf find the hot function. `run` installs them."""

import os
import pathlib
import platform
import re
import shutil
import struct

from cli.test_record import RecordTest
from support import abi
from support.abi import Sample
from support.encoding import USUAL_FIELDS
from support.recording import Recording
from support.speedscope import own_weights

LLVM = pathlib.Path(os.environ["LLVM_TOOLS"])
FRAME_POINTERS, DWARF, LIVE = ("-g",), ("--call-graph", "dwarf"), ("--call-graph", "live")
# Debian 12's AutoFDO reads nothing later than DWARF 4, and BOLT wants relocations.
BUILD_FLAGS = ("-gdwarf-4", "-Wl,--emit-relocs")


class ConsumerTest(RecordTest):
    """The only program on PATH is cyclops, called perf."""

    def setUp(self):
        super().setUp()
        folder = self.folder / "bin"
        folder.mkdir()
        (folder / "perf").symlink_to(self.program)
        self.env["PATH"] = str(folder)
        self.app = self.compile("spin.c", *BUILD_FLAGS, output="app")

    def perf(self, *arguments, **options):
        return self.execute("perf", *arguments, **options).stdout

    def check_each(self, check, *kinds):
        """Calls check with the number of spin's samples, for each recording and then packed."""
        for flags in kinds:
            self.perf("record", "-e", "cpu-clock:u", *flags, "--", self.app, 100)
            samples = self.perf("script", "-G", "-F", "ip,sym").split().count("spin")
            self.assertGreater(samples, 100)
            with self.subTest(flags=flags):
                check(samples)
            self.perf("pack")
            with self.subTest(flags=flags, packed=True):
                check(samples)


class Bolt(ConsumerTest):
    def check(self, samples):
        self.execute(LLVM / "perf2bolt", "-nl", "-p", "perf.data", "-o", "app.fdata", self.app)
        header, *lines = (self.folder / "app.fdata").read_text().splitlines()
        self.assertEqual(header.split(), ["no_lbr", "cpu-clock:u:"])
        counts = [int(line.split()[-1]) for line in lines if line.startswith("1 spin/")]
        self.assertEqual(sum(counts), samples)

    def test_samples_without_branches(self):
        """It cannot parse call chains, whoever prints them."""
        self.check_each(self.check, (), ("-z",), ("-d",))


class AutoFdo(ConsumerTest):
    def check(self, samples):
        self.execute(shutil.which("create_gcov"), "--use_lbr=false", f"--binary={self.app}",
                     "--profile=perf.data", "--gcov=app.gcov")
        dump = self.execute(shutil.which("dump_gcov"), "app.gcov").stdout
        totals = {name: int(total) for name, total in re.findall(r"^(\S+) total:(\d+)", dump, re.M)}
        self.assertEqual(max(totals, key=totals.get, default=None), "spin", dump)
        self.assertGreater(totals["spin"], samples / 10)  # a line counts as its hottest instruction

    def test_create_gcov(self):
        """It reads the file itself, and knows neither compression nor stack dumps."""
        self.check_each(self.check, (), FRAME_POINTERS, LIVE)

    def test_packing_makes_stack_dumps_readable(self):
        self.perf("record", "-e", "cpu-clock:u", *DWARF, "--", self.app, 100)
        self.perf("pack")
        self.check(100)


class Hotspot(ConsumerTest):
    def parse(self, *arguments, **options):
        return self.execute(os.environ["PERFPARSER"], "--input", "perf.data", *arguments, **options)

    def check(self, samples):
        stats = self.parse("--print-stats").stdout
        everything = len(self.perf("script", "-F", "tid").split())
        self.assertIn(f"samples: {everything}\n", stats)
        self.assertIn("samples time violations: 0\n", stats)
        # Its stream defines a name, after its length, only when a frame needs it.
        self.assertIn(struct.pack(">I", 4) + b"spin", self.parse(binary=True).stdout)

    def test_its_own_flags_and_others(self):
        own = (*DWARF, "--aio", "--sample-cpu", "--mmap-pages", "16M", "--switch-events")
        self.check_each(self.check, (), FRAME_POINTERS, LIVE, own)

    def test_compressed(self):
        self.perf("record", "-e", "cpu-clock:u", "-z", *DWARF, "--", self.app, 100)
        if "zstd decompression support not available" in self.parse("--print-stats").stderr:
            self.skipTest("this hotspot was built without zstd")
        self.check(100)


class Speedscope(ConsumerTest):
    def check(self, samples):
        shown = own_weights(self, "app.linux-perf.txt", self.perf("script", binary=True))
        self.assertGreater(shown["spin"], 0.8 * shown.total(), shown)

    def test_script(self):
        self.check_each(self.check, FRAME_POINTERS, ("-z", *DWARF), LIVE)


class Profgen(ConsumerTest):
    BASE = 0x555555554000

    def loop(self):
        """The address of the jump that closes spin's loop, and of where it goes."""
        code = self.execute(LLVM / "llvm-objdump", "--disassemble-symbols=spin",
                            "--no-show-raw-insn", self.app).stdout
        jumps = [(int(source, 16), int(target, 16)) for source, target in
                 re.findall(r"^ *(\w+):\s+(?:j\w+|b\S*)\s+0x(\w+)", code, re.M)]
        return max(jump for jump in jumps if jump[1] < jump[0])

    def code_offset(self):
        headers = self.execute(LLVM / "llvm-readelf", "--program-headers", self.app).stdout
        return int(re.search(r"LOAD +(\w+) .* R E ", headers)[1], 16)

    def recording(self):
        """Fifty samples of 16 turns of the loop, and as many of another process."""
        source, target = (self.BASE + address for address in self.loop())
        offset = self.code_offset()
        rec = Recording(arch=platform.machine())
        rec.event("cycles:u", USUAL_FIELDS | Sample.BRANCH_STACK, type=abi.HARDWARE,
                  branch_kinds=abi.BranchKind.ANY)
        for pid, path in (100, self.app), (200, self.folder / "other"):
            rec.comm(path.name, exec=True, pid=pid)
            rec.mmap2(path, self.BASE + offset, 0x1000, offset, pid=pid)
            for _ in range(50):
                rec.sample(target, pid=pid, branches=[(source, target)] * 16)
        return rec

    def generate(self, *arguments):
        self.execute(LLVM / "llvm-profgen", "--perfdata=perf.data", f"--binary={self.app}",
                     "--format=text", "--output=app.prof", *arguments)
        return (self.folder / "app.prof").read_text()

    def test_branches(self):
        rec = self.recording()
        for layout, data in ("plain", rec.file()), ("-z", rec.file(abi.Record.COMPRESSED)):
            with self.subTest(layout):
                self.write("perf.data", data)
                self.assertRegex(self.generate(), r"\Aspin:[1-9]\d*:0\n")
                ranges_and_jumps = re.findall(r":(\d+)", self.generate("--skip-symbolization"))
                self.assertEqual(ranges_and_jumps, [str(50 * 15), str(50 * 16)])
