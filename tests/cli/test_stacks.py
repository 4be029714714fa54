"""Stack dumps of real programs, from each compiler and linker that is installed."""

import pathlib
import re
import shutil
import struct

from support.program import WORKLOADS, ProgramTest

C_CALLS = "leaf middle outer main .*_start"
OPTIMISED = ("-O2", "-fomit-frame-pointer", "-fno-optimize-sibling-calls")

CPP = """#include <chrono>
#define FRAME __attribute__((noinline))
using std::chrono::steady_clock;
FRAME void leaf() {
    for (auto end = steady_clock::now() + std::chrono::milliseconds(300);
         steady_clock::now() < end;)
        try { throw 1; } catch (int) {}
}
template <int N> FRAME void outer() { leaf(); }
int main() { outer<1>(); }
"""

RUST = """use std::hint::black_box;
#[inline(never)] fn leaf() { for i in 0..200_000_000u64 { black_box(i); } }
#[inline(never)] fn outer() { leaf(); black_box(0); }
fn main() { outer(); black_box(0); }
"""

GO = """package main
var sink int
//go:noinline
func leaf() { for i := 0; i < 200000000; i++ { sink += i } }
//go:noinline
func middle() { leaf() }
//go:noinline
func outer() { middle() }
func main() { outer() }
"""


class RealStacks(ProgramTest):
    def need(self, *tools):
        for tool in tools:
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")

    def record(self, *command, size=16384):
        result = self.cyclops("record", "-e", "cpu-clock:u", "-F", "2000", "--call-graph",
                              f"dwarf,{size}", "--", *command, status=(0, 1))
        if result.returncode and re.search("paranoid|not permitted|seccomp", result.stderr):
            self.skipTest("this machine allows no sampling")
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.stacks()

    def stacks(self):
        """The names in each stack, from the leaf outwards, as one text."""
        output = self.cyclops("script", "--no-inline", "--no-parameters", "-F", "ip,sym").stdout
        return [" ".join(re.sub(r"\.(constprop|isra)\.\d+", "", line.split(None, 1)[1])
                         for line in sample.strip().splitlines())
                for sample in output.split("\n\n") if sample.strip()]

    def assert_most(self, stacks, calls):
        """The rest are in the loader, or in the program's start and end."""
        others = [stack for stack in stacks if not re.search(f"(^| ){calls}$", stack)]
        self.assertGreater(len(stacks), 20)
        self.assertLess(len(others), len(stacks) / 10, others[:5])

    def build(self, *flags):
        return self.compile("stacks.c", *OPTIMISED, *flags)

    def test_each_linker_with_its_plt_and_the_vdso(self):
        for linker in ("bfd", "gold", "lld", "mold"):
            with self.subTest(linker):
                self.need(f"ld.{linker}")
                stacks = self.record(self.build(f"-fuse-ld={linker}"), "library")
                self.assert_most(stacks, C_CALLS)
                self.assertEqual([stack for stack in stacks if re.match(r"\S+[@$]plt", stack)
                                  and not stack.endswith("_start")], [])

    def test_a_static_program(self):
        self.assert_most(self.record(self.build("-static")), C_CALLS)

    def test_a_signal_handler_is_under_the_code_that_it_interrupted(self):
        self.assert_most(self.record(self.build(), "signal"),
                         "leaf handler .* middle outer main .*_start")

    def test_a_thread(self):
        self.assert_most(self.record(self.build(), "thread"), r"leaf middle outer \S+ \S+")

    def test_a_small_dump_cuts_the_stack_and_invents_nothing(self):
        self.assert_most(self.record(self.build(), "large", size=8192), "leaf middle")
        self.assert_most(self.record(self.build(), "large", size=65528), C_CALLS)

    def test_debug_frame_in_the_program(self):
        self.assert_most(self.record(self.build("-fno-asynchronous-unwind-tables")), C_CALLS)

    def test_compressed_debug_frame_in_a_debug_file(self):
        self.need("objcopy")
        program = self.build("-fno-asynchronous-unwind-tables")
        self.execute("objcopy", "--only-keep-debug", "--compress-debug-sections", program, "debug")
        self.execute("objcopy", "--strip-all", "--add-gnu-debuglink=debug", program)
        self.assert_most(self.record(program), C_CALLS)

    def test_frame_pointers_where_there_are_no_rules(self):
        program = self.compile("stacks.c", "-g0", "-O0", "-fno-asynchronous-unwind-tables")
        self.assert_most(self.record(program), C_CALLS)

    def test_a_program_without_a_list_of_sections(self):
        program = self.build()
        whole = [len(stack.split()) for stack in self.record(program)]
        image = bytearray(program.read_bytes())
        struct.pack_into("Q", image, 0x28, 0)
        struct.pack_into("HH", image, 0x3c, 0, 0)
        program.write_bytes(image)
        self.assertEqual([len(stack.split()) for stack in self.stacks()], whole)

    def test_clang(self):
        self.need("clang")
        self.execute("clang", "-D_GNU_SOURCE", *OPTIMISED, "-pthread", WORKLOADS / "stacks.c")
        self.assert_most(self.record("./a.out"), C_CALLS)

    def test_cpp(self):
        self.need("c++")
        self.execute("c++", *OPTIMISED, self.write("main.cc", CPP))
        self.assert_most(self.record("./a.out"), r"leaf\S* outer<1> main .*_start")

    def test_rust(self):
        self.need("rustc")
        self.execute("rustc", "-O", self.write("app.rs", RUST),
                     env={"HOME": str(pathlib.Path.home())})
        self.assert_most(self.record("./app"), "app::leaf app::outer app::main .*_start")

    def test_go(self):
        self.need("go")
        self.execute("go", "build", "-o", "app", self.write("app.go", GO))
        self.assert_most(self.record("./app"), "main.leaf main.middle main.outer main.main "
                         r"runtime.main runtime.goexit\S*")
