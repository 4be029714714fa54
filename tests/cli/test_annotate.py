import json
import os
import platform
import re
import shutil
import unittest

from support.program import WORKLOADS, ProgramTest
from support.recording import KERNEL_START, Recording

BASE = 0x550000000000
SOURCE = (WORKLOADS / "annotated.c").read_text()
CALLING_LINE = SOURCE[:SOURCE.index("state = mix(")].count("\n") + 1
x86_only = unittest.skipUnless(platform.machine() == "x86_64", "it reads x86 instructions")


def samples_by_address(listing):
    rows = re.findall(r"^ *(\d+) +: +([0-9a-f]+):  ?[ >]", listing, re.M)
    return {address: int(count) for count, address in rows}


class Annotate(ProgramTest):
    def symbols(self, binary):
        rows = (line.split() for line in self.execute("nm", binary).stdout.splitlines())
        return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}

    def build_id(self, binary):
        return re.search(r"Build ID: (\w+)", self.execute("readelf", "-n", binary).stdout)[1]

    def prepare(self, *flags, source=None):
        """Records n + 1 samples at the nth instruction of `work`, as objdump finds those."""
        self.source = source and self.write("src/deep/app.c", source)
        self.app = self.compile(self.source or "annotated.c", "-O2", "-fPIE", "-pie", *flags)
        listing = self.execute("objdump", "--disassemble=work", "--no-show-raw-insn", self.app)
        self.addresses = [int(a, 16) for a in re.findall(r"^ +(\w+):\t", listing.stdout, re.M)]
        rec = Recording()
        rec.event()
        rec.comm("app", exec=True)
        rec.mmap2(str(self.app), BASE, 1 << 20, build_id=self.build_id(self.app))
        for n, address in enumerate(self.addresses):
            for _ in range(n + 1):
                rec.sample(BASE + address)
        self.write("perf.data", rec.file())

    def function(self, *arguments, **options):
        result = json.loads(self.cyclops("annotate", "--json", *arguments, **options).stdout)
        self.assertEqual(result["version"], 1)
        return result["functions"][0]

    def texts(self, *arguments):
        return {line["line"]: line["text"] for line in self.function(*arguments)["lines"]}

    def test_each_instruction_gets_its_samples_with_either_disassembler(self):
        self.prepare()
        expected = {f"{address:x}": n + 1 for n, address in enumerate(self.addresses)}
        for flags in ((), ("--objdump", "objdump")):
            listing = self.cyclops("annotate", "work", "-n", *flags).stdout
            self.assertEqual(samples_by_address(listing), expected)
            self.assertRegex(listing, r": +ret")

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_a_real_run_agrees_with_perf(self):
        app = self.compile("annotated.c", "-O2")
        recorded = self.execute("perf", "record", "-e", "cpu-clock:u", "-o", "perf.data", app,
                                40_000_000, status=tuple(range(256)))
        if recorded.returncode:
            self.skipTest("perf cannot record here")
        theirs = samples_by_address(self.execute("perf", "annotate", "--stdio", "-n",
                                                 "work").stdout)
        self.assertGreater(sum(theirs.values()), 0)
        self.assertEqual(samples_by_address(self.cyclops("annotate", "-n", "work").stdout), theirs)

    def test_inlined_cost_goes_to_the_calling_line(self):
        self.prepare()
        function = self.function("work")
        inlined = [i for i in function["instructions"] if "inlined" in i]
        self.assertEqual({(i["inlined"]["symbol"], i["line"]) for i in inlined},
                         {("mix", CALLING_LINE)})
        for line in function["lines"]:
            self.assertEqual(line["samples"], sum(i["samples"] for i in function["instructions"]
                                                  if i.get("line") == line["line"]))
        self.assertEqual(self.texts()[CALLING_LINE].strip(), "state = mix(state + (unsigned)i);")

    @x86_only
    def test_jumps_are_marked_and_calls_named(self):
        for flag, callee in (("-fplt", "puts@plt"), ("-fno-plt", "puts")):
            self.prepare(flag)
            for flags in ((), ("--objdump", "objdump")):
                code = self.function("work", *flags)["instructions"]
                self.assertEqual({i["calls"] for i in code if "calls" in i}, {callee})
                targets = {i["address"] for i in code if i["jump_target"]}
                self.assertTrue(targets)
                self.assertEqual({i["jumps_to"] for i in code if "jumps_to" in i}, targets)

    @x86_only
    def test_both_syntaxes(self):
        self.prepare()
        self.assertRegex(self.cyclops("annotate").stdout, r"shr    \$0x7,%e")
        self.assertRegex(self.cyclops("annotate", "-M", "intel").stdout, r"shr    e\w+,0x7")

    def test_source_reads_the_same_however_it_was_saved(self):
        self.prepare(source=SOURCE)
        clean = self.texts()
        for ending in ("\r\n", "\r"):
            self.source.write_bytes(b"\xef\xbb\xbf" + SOURCE.replace("\n", ending).encode())
            self.assertEqual(self.texts(), clean)

    def test_source_stays_text_and_is_warned_of_when_newer(self):
        self.prepare(source=SOURCE)
        self.assertEqual(self.cyclops("annotate").stderr, "")
        self.source.write_text(SOURCE.replace("state = mix", "\033[2Jstate = mix"))
        os.utime(self.source, (2 ** 31 - 1,) * 2)
        result = self.cyclops("annotate")
        self.assertIn("newer than the binary", result.stderr)
        self.assertIn(r"\x1b[2Jstate", result.stdout)

    def test_without_readable_source_there_are_instructions(self):
        self.prepare(source=SOURCE)
        os.truncate(self.source, 65 << 20)
        self.assertIn("larger than 64 MiB", self.function()["warning"])
        self.source.unlink()
        os.mkfifo(self.source)
        result = self.cyclops("annotate", "-n")
        self.assertIn("cannot read the source", result.stderr)
        self.assertIn(f"app.c:{CALLING_LINE}", result.stdout)
        self.assertEqual(len(samples_by_address(result.stdout)), len(self.addresses))

    def test_only_what_is_named_as_source_is_shown(self):
        for name, shown in (("id_rsa", False), ("keys.env", False), ("include/vector", True),
                            ("App.CPP", True)):
            other = self.write(name, "private\n" * 100)
            self.prepare(source=f'#line 1 "{other}"\n{SOURCE}')
            self.assertEqual("private" in self.texts().values(), shown, name)
        self.prepare(source=SOURCE)
        self.source.unlink()
        self.source.symlink_to(self.folder / "id_rsa")
        result = self.cyclops("annotate")
        self.assertNotIn("private", result.stdout)
        self.assertIn("id_rsa is not shown", result.stderr)

    def test_moved_source_is_found_by_prefix(self):
        self.prepare(source=SOURCE)
        before = self.texts()
        (self.folder / "src").rename(self.folder / "moved")
        self.assertEqual(self.texts("--prefix", "moved", "--prefix-strip", len(self.folder.parts)),
                         before)

    def test_a_missing_binary_is_named_by_build_id_and_a_packed_file_has_lines(self):
        self.prepare()
        self.cyclops("pack", "-o", "packed.data")
        build_id, whole = self.build_id(self.app), self.function("work")
        self.app.unlink()
        shutil.rmtree(self.home / ".cache", ignore_errors=True)
        self.assertIn(build_id, self.cyclops("annotate", "work", status=1).stderr)
        packed = self.function("work", "-i", "packed.data")
        self.assertIn(build_id, packed["problem"])
        self.assertEqual(packed["lines"], whole["lines"])

    def test_a_moved_kernel_is_shown_at_the_addresses_of_its_image(self):
        image = self.compile("annotated.c", "-O2", "-Wl,--defsym=_text=_start", output="vmlinux")
        symbols = self.symbols(image)
        rec = Recording()
        rec.event()
        rec.kernel_map()
        rec.sample(KERNEL_START + symbols["work"] - symbols["_text"])
        self.write("perf.data", rec.file())
        first = self.function("work", "-k", image)["instructions"][0]
        self.assertEqual((int(first["address"], 16), first["samples"]), (symbols["work"], 1))
        self.assertTrue(first["text"] and first["line"])

    @unittest.skipUnless(all(map(shutil.which, ("clang", "ld.lld", "llvm-objdump"))),
                         "LLVM is not installed")
    def test_another_architecture(self):
        self.write("arm.c", "__attribute__((noinline)) int leaf(volatile int *p) { return *p; }\n"
                            "void _start(int *p) { while (leaf(p)) ++*p; }\n")
        self.execute("clang", "--target=aarch64-linux-gnu", "-O1", "-nostdlib", "-static",
                     "-fuse-ld=lld", "-Wl,--image-base=0,-z,separate-code", "-o", "arm", "arm.c")
        rec = Recording(arch="aarch64")
        rec.event()
        rec.mmap2(str(self.folder / "arm"), BASE, 1 << 20)
        rec.sample(BASE + self.symbols("arm")["_start"] + 4)
        self.write("perf.data", rec.file())
        code = self.function()["instructions"]
        self.assertEqual([i["samples"] for i in code[:3]], [0, 1, 0])
        self.assertEqual({i["calls"] for i in code if "calls" in i}, {"leaf"})
        self.assertTrue(any(i["jump_target"] for i in code))

    def test_mistakes_are_named(self):
        self.prepare()
        self.assertIn("did you mean 'work'", self.cyclops("annotate", "worq", status=1).stderr)
        self.assertIn("cannot run ./none", self.function("--objdump", "./none")["problem"])
        for flags in (("-M", "arm"), ("--percent-type", "local"), ("--prefix-strip", "1"),
                      ("--data-type",)):
            self.assertIn(flags[0].lstrip("-"), self.cyclops("annotate", *flags, status=2).stderr
                          .replace("disassembler-style", "M"))
