"""Addresses get their source lines and inlined frames, from wherever DWARF is kept."""

import http.server
import json
import os
import platform
import random
import re
import shutil
import threading

from support import abi
from support.program import WORKLOADS, ProgramTest
from support.recording import KERNEL_START, USUAL_FIELDS, Recording

BASE = 0x7f0000000000
BUILD_ID = "ab" * 20
SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void leaf(void) {
    __asm__ volatile(".globl spot; .hidden spot; spot: nop" ::: "memory");
}
static inline __attribute__((always_inline)) void middle(void) {
    sink++;
    leaf();
}
int main(void) {
    middle();
    return sink;
}
"""
WHOLE = [("leaf", "app.c:3"), ("middle", "app.c:7"), ("main", "app.c:10")]
BARE = [("main", None)]


class SourceTest(ProgramTest):
    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def build(self, *flags, compiler="cc", output="app", id=BUILD_ID):
        self.write("app.c", SOURCE)
        self.execute(compiler, "-O2", "-g", "-c", "app.c", *flags)
        self.execute("cc", "app.o", f"-Wl,--build-id=0x{id}", "-o", output)

    def text(self):
        """The address, file offset and size of the code."""
        sections = self.execute("readelf", "-SW", "app").stdout
        found = re.search(r" \.text +PROGBITS +(\w+) (\w+) (\w+)", sections)
        return [int(number, 16) for number in found.groups()]

    def address(self, symbol, file="app"):
        return int(re.search(rf"(?m)^(\w+) . {symbol}$", self.execute("nm", file).stdout)[1], 16)

    def recording(self):
        rec = Recording(arch=platform.machine())
        rec.event(fields=USUAL_FIELDS | abi.Sample.CALLCHAIN)
        rec.comm("app")
        return rec

    def record(self, addresses=None):
        start, offset, _ = self.text()
        rec = self.recording()
        rec.mmap2(self.folder / "app", BASE, 1 << 24, build_id=BUILD_ID)
        for address in addresses or [self.address("spot")]:
            ip = BASE + address - start + offset
            rec.sample(ip, chain=[abi.CONTEXT_USER, ip])
        self.write("perf.data", rec.file())

    def stacks(self, *options, **settings):
        """Each sample's (function, line) pairs. What was said besides is left in `self.said`."""
        result = self.cyclops("script", "-F", "ip,sym,srcline", *options, **settings)
        self.said = result.stderr
        frame = re.compile(r"(?m)^\t *\w+ (.*?)(?: \(inlined\))?$(?:\n  (\S+:[1-9]\d*))?")
        return [[(name, line or None) for name, line in frame.findall(sample)]
                for sample in result.stdout.split("\n\n") if sample.strip()]

    def assert_frames(self, frames, *options, warning=None, **settings):
        self.assertEqual(self.stacks(*options, **settings), [frames])
        if warning:
            self.assertEqual(self.said.count(warning), 1, self.said)
        else:
            self.assertEqual(self.said, "")


class Formats(SourceTest):
    def check_compiler(self, compiler):
        self.need(compiler)
        for version in ("-gdwarf-4", "-gdwarf-5"):
            for split in ([], ["-gsplit-dwarf"]):
                with self.subTest(version=version, split=split):
                    self.build(version, *split, compiler=compiler)
                    self.record()
                    self.assert_frames(WHOLE)

    def test_gcc(self):
        self.check_compiler("gcc")

    def test_clang(self):
        self.check_compiler("clang")

    def test_without_dwarf_there_is_only_the_function(self):
        self.build("-g0")
        self.record()
        self.assert_frames(BARE)

    def test_a_compressed_separate_file(self):
        self.build()
        self.record()
        self.execute("objcopy", "--only-keep-debug", "app", "plain")
        self.execute("objcopy", "--strip-all", "app")
        for method in ("zlib", "zlib-gnu"):
            with self.subTest(method):
                tree = self.folder / "root/usr/lib/debug/.build-id/ab"
                tree.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.folder / "app", self.folder / "root")
                self.execute("objcopy", f"--compress-debug-sections={method}", "plain",
                             tree / f"{BUILD_ID[2:]}.debug")
                self.assert_frames(WHOLE, "--symfs", "root")

    def test_sections_compressed_with_zstd_are_read(self):
        self.build()
        self.record()
        if self.execute("objcopy", "--compress-debug-sections=zstd", "app",
                        status=(0, 1)).returncode:
            self.skipTest("objcopy cannot compress with zstd")
        self.assert_frames(WHOLE)

    def test_a_missing_dwo_file_leaves_the_line(self):
        self.need("gcc")
        self.build("-gsplit-dwarf", compiler="gcc")
        self.record()
        (self.folder / "app.dwo").unlink()
        self.assert_frames([("main", "app.c:3")], warning="app.dwo is missing")
        os.mkfifo(self.folder / "app.dwo")
        self.assert_frames([("main", "app.c:3")], warning="app.dwo is missing")

    def test_dwz(self):
        self.need("dwz", "gcc")
        much_to_share = ["-include", "stdio.h", "-fno-eliminate-unused-debug-types"]
        self.build(*much_to_share, compiler="gcc", output="twin", id="cd" * 20)
        self.build(*much_to_share, compiler="gcc")
        self.record()
        self.execute("dwz", "-m", "common", "-M", "common", "app", "twin")
        self.assert_frames(WHOLE)
        (self.folder / "twin").rename(self.folder / "common")
        self.assert_frames([("??", "app.c:3"), ("??", "app.c:7"), WHOLE[2]],
                           warning="its DWARF needs common")

    def test_damaged_dwarf_never_costs_the_function(self):
        self.build()
        self.record()
        sections = re.findall(r"\.debug_\w+ +PROGBITS +\w+ (\w+) (\w+)",
                              self.execute("readelf", "-SW", "app").stdout)
        intact, dice = (self.folder / "app").read_bytes(), random.Random(1)
        for _ in range(40):
            damaged = bytearray(intact)
            for offset, size in dice.choices(sections, k=3):
                damaged[int(offset, 16) + dice.randrange(int(size, 16))] = dice.randrange(256)
            self.write("app", bytes(damaged))
            self.assertEqual(self.stacks()[0][-1][0], "main")


class OptimisedProgram(SourceTest):
    def expected(self, addresses):
        answers = self.execute("llvm-symbolizer", "--output-style=JSON", "--no-demangle", "-e",
                               "app", input="".join(f"{a:#x}\n" for a in addresses)).stdout
        return [[(frame["FunctionName"], self.line(frame))
                 for frame in json.loads(answer)["Symbol"]] for answer in answers.splitlines()]

    def line(self, frame):
        return f"{os.path.basename(frame['FileName'])}:{frame['Line']}" if frame["Line"] else None

    def compare(self, compiler):
        self.need(compiler, "llvm-symbolizer")
        self.execute(compiler, "-O2", "-g", WORKLOADS / "inlined.cc", "-o", "app",
                     f"-Wl,--build-id=0x{BUILD_ID}")
        start, _, size = self.text()
        addresses = range(start, start + size)
        self.record(addresses)
        pairs = [(ours, theirs) for ours, theirs
                 in zip(self.stacks("--no-demangle"), self.expected(addresses), strict=True)
                 if len(ours) > 1 or len(theirs) > 1]
        self.assertGreater(len(pairs), 500)
        for ours, theirs in pairs:
            # The outermost name is the symbol's, which may have a suffix such as .isra.0.
            self.assertEqual((ours[:-1], ours[-1][1]), (theirs[:-1], theirs[-1][1]))
        self.assertIn("geo::Ring::area(int) const",
                      {name for stack in self.stacks() for name, _ in stack})

    def test_gcc_agrees_with_llvm_symbolizer(self):
        self.compare("g++")

    def test_clang_agrees_with_llvm_symbolizer(self):
        self.compare("clang++")


class Kernel(SourceTest):
    def setUp(self):
        super().setUp()
        self.build()
        self.link("vmlinux", BUILD_ID)
        moved = KERNEL_START + 0x1e00000
        ip = moved + self.address("spot", "vmlinux") - self.address("_text", "vmlinux")
        rec = self.recording()
        rec.build_id("[kernel.kallsyms]", BUILD_ID, abi.KERNEL)
        rec.kernel_map(start=moved)
        rec.sample(ip, chain=[abi.CONTEXT_KERNEL, ip])
        self.write("perf.data", rec.file())

    def link(self, output, id):
        self.write("kernel.lds", f"SECTIONS {{ . = {KERNEL_START:#x}; "
                   ".text : { _text = .; . += 64; *(.text*) } .bss : { *(.bss) } }")
        self.execute("ld", "-T", "kernel.lds", f"--build-id=0x{id}", "app.o", "-o", output)

    def test_the_image_is_moved_to_where_the_kernel_ran(self):
        self.assert_frames(WHOLE, "-k", "vmlinux")

    def test_another_build_is_not_used(self):
        self.link("other", "cd" * 20)
        self.assert_frames([("[unknown]", None)], "-k", "other",
                           warning="other is not the kernel that was recorded")

    def test_a_file_that_is_no_image_is_refused(self):
        for path, reason in (("app.c", "is not an ELF file"), ("absent", "cannot open absent")):
            self.assertIn(reason, self.cyclops("script", "-k", path, status=1).stderr)


class Debuginfod(SourceTest):
    def setUp(self):
        super().setUp()
        if "libdebuginfod.so.1" not in self.execute("/sbin/ldconfig", "-p").stdout:
            self.skipTest("libdebuginfod is not installed")
        self.build()
        self.record()
        self.execute("objcopy", "--only-keep-debug", "app", "debuginfo")
        self.execute("objcopy", "--strip-debug", "app")
        shutil.copy(self.folder / "app", self.folder / "executable")
        self.asked = []
        self.env["DEBUGINFOD_URLS"] = self.serve()

    def serve(self):
        test = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            def translate_path(self, path):
                test.asked.append(path)
                return str(test.folder / os.path.basename(path))

            def log_message(self, *arguments):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def test_nothing_is_fetched_unasked(self):
        self.assert_frames(BARE)
        self.assertEqual(self.asked, [])

    def test_a_debug_file_is_fetched_once(self):
        self.assert_frames(WHOLE, "--debuginfod")
        self.assert_frames(WHOLE, "--debuginfod")
        self.assertEqual(self.asked, [f"/buildid/{BUILD_ID}/debuginfo"])

    def test_a_binary_that_was_rebuilt_is_fetched(self):
        self.build(id="cd" * 20)
        self.assert_frames(WHOLE, "--debuginfod")

    def test_a_file_that_the_server_lacks(self):
        (self.folder / "debuginfo").unlink()
        self.assert_frames(BARE, "--debuginfod")

    def test_a_wrong_file_is_not_used(self):
        self.build(output="debuginfo", id="cd" * 20)
        self.assert_frames(BARE, "--debuginfod", warning="is not the build that was asked for")

    def test_no_server(self):
        result = self.cyclops("script", "--debuginfod", env={"DEBUGINFOD_URLS": ""}, status=1)
        self.assertIn("DEBUGINFOD_URLS", result.stderr)
