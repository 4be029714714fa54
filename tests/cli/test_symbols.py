"""Addresses get the right names, from wherever those are kept, and never a wrong one."""

import ctypes
import os
import pathlib
import platform
import random
import re
import shutil

from support import abi
from support.program import NOBODY, ProgramTest
from support.recording import KERNEL_START, Recording

BASE = 0x7f0000000000
UNKNOWN = "[unknown]"
BUILD_ID = "ab" * 20
SOURCE = """
#include <unistd.h>
__attribute__((noinline)) static int inner(int n) { return getpid() + n; }
int outer(int n) { return inner(n) * getppid(); }
int area(int n) __asm__("_ZNK3geo4Ring4areaEi");
int area(int n) { return n * n; }
int main(int count, char **words) { return outer(count); }
"""
SAVED_AS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "upper-case hex": lambda text: re.sub(r"(?m)^\w+", lambda m: m[0].upper(), text),
}


class SymbolsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rec = Recording(arch=platform.machine())
        self.rec.event()
        self.rec.comm("app")

    def sample(self, *addresses):
        for address in addresses:
            self.rec.sample(address)

    def names(self, *options):
        """The name of each sample. What was said besides is left in `self.said`."""
        self.write("perf.data", self.rec.file())
        result = self.cyclops("script", "-F", "ip,sym", *options)
        self.said = result.stderr
        return [line.split(None, 1)[1].strip() for line in result.stdout.splitlines()]


class Binaries(SymbolsTest):
    def build(self, *flags, id=BUILD_ID):
        link = f"-Wl,--build-id=0x{id}" if id else "-Wl,--build-id=none"
        self.app = self.compile(self.write("app.c", SOURCE), "-O0", link, *flags)

    def code(self):
        """The file offset of each function and stub, as binutils sees them."""
        listing = self.execute("objdump", "-dF", self.app).stdout
        return {name: int(offset, 16) for name, offset
                in re.findall(r"(?m)^\w+ <(\S+)> \(File Offset: (\w+)\):", listing)}

    def hit(self, *functions, path=None, id=BUILD_ID):
        code = self.code()
        self.rec.mmap2(path or self.app, BASE, 1 << 24, build_id=id)
        self.sample(*(BASE + code[name] + 1 for name in functions))

    def move(self, source, target):
        target = self.folder / target
        target.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / source).rename(target)

    def split_off_debug_file(self):
        self.execute("objcopy", "--only-keep-debug", "app", "app.debug")
        self.execute("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")

    def test_every_kind_of_binary(self):
        for flags in (["-no-pie"], ["-pie", "-fPIE"], ["-shared", "-fPIC"]):
            with self.subTest(flags):
                self.build(*flags)
                self.hit("inner", "outer", "_ZNK3geo4Ring4areaEi")
                self.assertEqual(self.names()[-3:],
                                 ["inner", "outer", "geo::Ring::area(int) const"])
                self.assertEqual(self.said, "")

    def test_plt_stubs(self):
        layouts = [["-Wl,-z,lazy"], ["-Wl,-z,now"]]
        if platform.machine() == "x86_64":
            layouts.append(["-fcf-protection", "-Wl,-z,ibtplt"])
        for flags in layouts:
            with self.subTest(flags):
                self.build("-pie", "-fPIE", *flags)
                stubs = ["getppid@plt", "getpid@plt", "__cxa_finalize@plt"]
                self.hit(*stubs)
                self.assertEqual(self.names()[-3:], stubs)

    def test_a_stripped_binary_names_only_what_it_exports(self):
        self.build("-rdynamic")
        self.hit("inner", "outer")
        self.execute("strip", "app")
        self.assertEqual(self.names(), [UNKNOWN, "outer"])

    def test_debug_link(self):
        self.build()
        self.hit("inner")
        self.split_off_debug_file()
        self.assertEqual(self.names(), ["inner"])
        self.move("app.debug", ".debug/app.debug")
        self.assertEqual(self.names(), ["inner"])

    def test_without_a_build_id_a_debug_link_needs_its_checksum(self):
        self.build(id=None)
        self.hit("inner", id=None)
        self.split_off_debug_file()
        self.assertEqual(self.names(), ["inner"])
        self.write("app.debug", (self.folder / "app.debug").read_bytes() + b"more")
        self.assertEqual(self.names(), [UNKNOWN])

    def test_mini_debug_info(self):
        if not shutil.which("xz"):
            self.skipTest("needs xz")
        self.build("-rdynamic")
        self.hit("inner", "outer")
        self.execute("objcopy", "--only-keep-debug", "app", "mini")
        self.execute("objcopy", "--strip-all", "--keep-symbol=inner", "mini")
        self.execute("xz", "mini")
        self.execute("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", "app")
        self.assertEqual(self.names(), ["inner", "outer"])

    def test_another_build_is_not_used_and_named_once(self):
        self.build(id="cd" * 20)
        self.hit("inner", "outer")
        self.assertEqual(self.names(), [UNKNOWN, UNKNOWN])
        self.assertEqual(self.said.count(f"{self.app} is not the build that was recorded"), 1)
        self.assertIn("--symfs", self.said)

    def test_many_other_builds_are_counted(self):
        self.build(id="cd" * 20)
        for n in range(8):
            self.hit("inner", path=shutil.copy(self.app, self.folder / f"copy-{n}"))
        self.assertEqual(self.names(), [UNKNOWN] * 8)
        self.assertEqual(len(self.said.splitlines()), 4)
        self.assertIn("8 binaries in all", self.said)

    def test_listing_build_ids_looks_at_no_binary(self):
        self.build(id="cd" * 20)
        self.hit("inner")
        self.write("perf.data", self.rec.file())
        result = self.cyclops("buildid-list", "-H")
        self.assertEqual((result.stdout, result.stderr), (f"{BUILD_ID} {self.app}\n", ""))

    def test_a_binary_without_a_build_id_is_said_to_have_none(self):
        self.build(id=None)
        result = self.cyclops("buildid-list", "-i", "app", status=1)
        self.assertIn("app has no build id", result.stderr)

    def test_both_caches_outlive_a_rebuild(self):
        for place in (f"home/.debug/.build-id/ab/{BUILD_ID[2:]}/elf",
                      f"home/.cache/cyclops/objects-v1/{BUILD_ID}/elf"):
            with self.subTest(place):
                self.build()
                self.hit("inner")
                self.move("app", place)
                (self.folder / place).parents[1].chmod(0o700)
                self.build("-O2", id="cd" * 20)
                self.assertEqual((self.names()[-1], self.said), ("inner", ""))
                shutil.copy(self.app, self.folder / place)
                self.assertEqual(self.names()[-1], UNKNOWN)

    def test_symfs_has_the_binary_and_its_debug_file(self):
        self.build()
        self.hit("inner", path="/opt/app")
        self.split_off_debug_file()
        self.move("app", "root/opt/app")
        self.move("app.debug", f"root/usr/lib/debug/.build-id/ab/{BUILD_ID[2:]}.debug")
        self.assertEqual(self.names("--symfs", "root"), ["inner"])

    def test_symfs_hides_this_machine(self):
        self.build()
        self.hit("inner")
        self.assertEqual(self.names("--symfs", "home"), [UNKNOWN])
        self.assertIn("nowhere", self.cyclops("script", "--symfs", "nowhere", status=1).stderr)

    def test_a_recorded_path_does_not_lead_out_of_symfs(self):
        self.build()
        self.hit("inner", path="/../app")
        self.assertEqual(self.names("--symfs", "home"), [UNKNOWN])

    def test_a_fifo_is_not_opened(self):
        os.mkfifo(self.folder / "fifo")
        self.rec.mmap(self.folder / "fifo", BASE, 4096)
        self.sample(BASE)
        self.assertEqual(self.names(), [UNKNOWN])

    def test_damaged_binaries(self):
        self.build("-g0")
        whole, code, chance = self.app.read_bytes(), self.code(), random.Random(1)
        places = [*range(2048), *range(len(whole) - 4096, len(whole))]  # headers and tables
        for n in range(300):
            data = bytearray(whole)
            for at in chance.sample(places, 30):
                data[at] = chance.choice((0, 1, 0x7f, 0xff, chance.randrange(256)))
            data = data[:chance.randrange(len(data))] if n % 10 == 0 else data
            self.rec.mmap(self.write(f"damaged-{n}", data), BASE, 1 << 24)
            self.sample(BASE + code["inner"], BASE + code["getpid@plt"])
        names = self.names()
        self.assertEqual(len(names), 600)
        self.assertLessEqual({"inner", "getpid@plt", UNKNOWN}, set(names))

    def test_a_module_file(self):
        self.app = self.compile(self.write("snd.c", SOURCE), "-O0", "-c", output="snd.ko")
        code, start = self.code(), 0xffffffffc0000000
        self.rec.kernel_map(str(self.app), start, 1 << 16)
        self.sample(start + code["outer"] - code["inner"])
        self.assertEqual(self.names(), ["outer"])

    def test_the_vdso_of_this_kernel_only(self):
        maps = re.search(r"(\w+)-(\w+) .*\[vdso]", pathlib.Path("/proc/self/maps").read_text())
        if not maps:
            self.skipTest("there is no vDSO")
        start, end = (int(word, 16) for word in maps.groups())
        self.app = self.write("vdso", ctypes.string_at(start, end - start))
        offset = next(at for name, at in self.code().items()
                      if re.match("__(vdso|kernel)_clock_getres", name))
        self.rec.mmap("[vdso]", BASE, end - start)
        self.sample(BASE + offset)
        self.assertEqual(self.names(), [UNKNOWN])
        self.rec.features[abi.Feature.OSRELEASE] = self.rec.string(platform.release())
        self.assertRegex(self.names()[0], "clock_getres$")


class Kernel(SymbolsTest):
    # The kernel lay elsewhere when this was copied.
    LIST = ("ffffffff9a000000 T _text\n"
            "ffffffff9a000100 t schedule\n"
            "ffffffffc0000040 t play\t[snd_hda]\n"
            "ffffffff9a000200 T idle\n")

    def setUp(self):
        super().setUp()
        self.rec.kernel_map()

    def test_kallsyms_however_it_was_saved(self):
        self.rec.kernel_map("/lib/modules/snd-hda.ko.xz", 0xffffffffc0000000, 4096)
        self.sample(KERNEL_START + 0x1ff, KERNEL_START + 0x200, 0xffffffffc0000044)
        for way, save in SAVED_AS.items():
            with self.subTest(way):
                self.assertEqual(self.names("--kallsyms", self.write("list", save(self.LIST))),
                                 ["schedule", "idle", "play"])

    def test_a_wrong_kallsyms_is_refused(self):
        self.write("perf.data", self.rec.file())
        one_line = self.write("list", self.LIST.replace("\n", "\r"))
        for name, complaint in (("missing", "cannot open missing"),
                                (one_line, "lists no kernel symbols")):
            self.assertIn(complaint, self.cyclops("script", "--kallsyms", name, status=1).stderr)

    def test_hidden_addresses_are_explained(self):
        self.sample(KERNEL_START + 0x100)
        zeros = self.write("list", re.sub(r"(?m)^\w+", "0" * 16, self.LIST))
        self.assertEqual(self.names("--kallsyms", zeros), [UNKNOWN])
        self.assertIn("as root", self.said)

    def test_another_kernel_needs_a_copy_of_its_symbols(self):
        self.rec.features[abi.Feature.OSRELEASE] = self.rec.string(platform.release())
        self.rec.build_id("[kernel.kallsyms]", BUILD_ID, abi.KERNEL)
        self.sample(KERNEL_START + 0x100)
        if os.path.exists("/sys/kernel/notes"):
            self.assertEqual(self.names(), [UNKNOWN])
            self.assertIn("another kernel", self.said)
        self.write(f"home/.debug/[kernel.kallsyms]/{BUILD_ID}/kallsyms", self.LIST)
        self.assertEqual((self.names(), self.said), (["schedule"], ""))

    def test_without_a_build_id_the_release_decides(self):
        running = pathlib.Path("/proc/kallsyms").read_text()
        found = [re.search(rf"(?m)^(\w+) T {name}$", running) for name in ("_text", "schedule")]
        if not all(found) or not int(found[0][1], 16):
            self.skipTest("the kernel does not show its addresses")
        self.sample(KERNEL_START + int(found[1][1], 16) - int(found[0][1], 16))
        self.rec.kernel_map(size=1 << 28)
        self.assertEqual(self.names(), [UNKNOWN])
        self.rec.features[abi.Feature.OSRELEASE] = self.rec.string(platform.release())
        self.assertEqual(self.names(), ["schedule"])
        self.assertEqual(self.names(), ["schedule"], "from the copy that the first run kept")


class Jit(SymbolsTest):
    MAP = ("7f0000000000 10 thrown away\n"
           "0x7f0000000020 0x10 LazyCompile:*f \x1b[0m\n"
           "not a line\n"
           "7f0000000000 10 Ljava/Map;::get (int)\n")

    def setUp(self):
        super().setUp()
        self.rec.mmap2("//anon", BASE, 4096)
        self.sample(BASE + 0xf, BASE + 0x10, BASE + 0x20)

    def test_a_map_however_it_was_saved(self):
        for way, save in SAVED_AS.items():
            with self.subTest(way):
                self.write("root/tmp/perf-100.map", save(self.MAP))
                self.assertEqual(self.names("--symfs", "root"),
                                 ["Ljava/Map;::get (int)", UNKNOWN, r"LazyCompile:*f \x1b[0m"])

    def test_a_link_is_not_followed(self):
        link = self.write("root/tmp/other", self.MAP).with_name("perf-100.map")
        link.symlink_to("other")
        self.assertEqual(self.names("--symfs", "root"), [UNKNOWN] * 3)
        self.assertIn("not a regular file", self.said)

    def test_a_strangers_map_is_not_trusted(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        os.chown(self.write("root/tmp/perf-100.map", self.MAP), NOBODY - 1, NOBODY)
        self.assertEqual(self.names("--symfs", "root"), [UNKNOWN] * 3)
        self.assertIn("chown", self.said)
