"""Stack dumps that are made up word by word, of small programs in assembly for each processor."""

import json
import shutil
import struct
import subprocess

from support.abi import Sample
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import KERNEL_START, Recording

CONTEXT_KERNEL = 2**64 - 128
BASE = 0x5555_0000_0000
STACK = 0x7fff_0000_0100
JIT = 0x7000_0000_0000
HEAP = 0x6000_0000_0000
SIGNED = 0x002a << 48

# A label that starts with "at_" is a place to sample or to return to, and is not a function.
X86 = """
_start: .cfi_startproc; .cfi_undefined rip; call outer
at_start: hlt; .cfi_endproc
outer: .cfi_startproc; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16
    mov %rsp, %rbp; .cfi_def_cfa_register rbp; call leaf
at_outer: leave; ret; .cfi_endproc
leaf: .cfi_startproc; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16
at_pushed: pop %rbp; .cfi_def_cfa_offset 8
at_popped: ret; .cfi_endproc
circle: .cfi_startproc; .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff; nop; .cfi_endproc
    .skip 128
bare: nop; ret
restore: mov $15, %rax; syscall; .skip 16
"""

ARM64 = """
_start: .cfi_startproc; .cfi_undefined x30; bl outer
at_start: nop; .cfi_endproc
outer: .cfi_startproc; hint 25; .cfi_negate_ra_state; stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24; mov x29, sp; bl leaf
at_outer: nop; .cfi_endproc
leaf: .cfi_startproc; nop; ret; .cfi_endproc
    .skip 128
restore: mov x8, 139; svc 0; .skip 16
"""


class BuiltStacks(ProgramTest):
    def assemble(self, arch, source, registers):
        """`registers` gives perf's number for each name."""
        compiler = f"{arch}-linux-gnu-gcc"
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        self.execute(compiler, "-nostdlib", "-static-pie", "-o", "app",
                     self.write("app.s", ".globl _start\n" + source))
        listing = subprocess.check_output([f"{arch}-linux-gnu-nm", self.folder / "app"], text=True)
        self.at = {name: BASE + int(address, 16)
                   for address, _, name in map(str.split, listing.splitlines())}
        self.arch, self.registers = arch, registers

    def unwind(self, words, *arguments, chain=(), **registers):
        """The addresses of the stack of one sample."""
        rec = Recording(arch=self.arch)
        rec.event("cpu-clock",
                  USUAL_FIELDS | Sample.CALLCHAIN | Sample.REGS_USER | Sample.STACK_USER,
                  regs_user=sum(1 << number for number in self.registers.values()),
                  stack_user=8 * len(words))
        rec.comm("app")
        rec.mmap2(str(self.folder / "app"), BASE, 0x10000)
        rec.mmap2("//anon", JIT, 0x1000)
        rec.mmap2("//anon", HEAP, 0x1000, prot=3)
        values = [({"sp": STACK} | registers).get(name, 0) for name in self.registers]
        rec.sample(chain[1] if chain else registers["pc"], chain=chain, regs_user=values,
                   stack=struct.pack(f"<{len(words)}Q", *words))
        self.write("perf.data", rec.file())
        return [int(line, 16) for line in self.lines("script", "-F", "ip", *arguments)]

    def ends(self, *arguments):
        """Why that stack ended."""
        stacks = json.loads(self.cyclops("report", "--json", *arguments).stdout)["stacks"]
        return [end for end, count in (stacks["cut"] | {"root": stacks["whole"]}).items() if count]

    def callers(self, *labels):
        return [self.at[label] - 1 for label in labels or ("at_outer", "at_start")]


class X86Stacks(BuiltStacks):
    def setUp(self):
        super().setUp()
        self.assemble("x86_64", X86, {"fp": 6, "sp": 7, "pc": 8})
        self.frames = [self.at["at_outer"], 0, self.at["at_start"]]
        self.leaf = self.at["at_pushed"]
        self.words = [STACK + 16, *self.frames]

    def test_a_saved_register_is_recovered(self):
        self.assertEqual(self.unwind(self.words, pc=self.leaf), [self.leaf, *self.callers()])

    def test_a_register_that_was_popped_keeps_its_value(self):
        pc = self.at["at_popped"]
        self.assertEqual(self.unwind(self.frames, pc=pc, fp=STACK + 8), [pc, *self.callers()])

    def test_the_kernels_chain_comes_first(self):
        self.assertEqual(self.unwind(self.words, pc=self.leaf,
                                     chain=[CONTEXT_KERNEL, KERNEL_START]),
                         [KERNEL_START, self.leaf, *self.callers()])

    def test_max_stack(self):
        self.assertEqual(self.unwind(self.words, "--max-stack", "2", pc=self.leaf),
                         [self.leaf, *self.callers("at_outer")])

    def test_a_leaf_without_rules_or_a_frame_keeps_its_caller(self):
        pc = self.at["bare"]
        self.assertEqual(self.unwind(self.frames, pc=pc, fp=STACK + 8), [pc, *self.callers()])

    def test_jit_code_is_walked_by_frame_pointers(self):
        words = [7, STACK + 24, JIT + 0x21, STACK + 40, *self.frames]
        self.assertEqual(self.unwind(words, pc=JIT + 8, fp=STACK + 8),
                         [JIT + 8, JIT + 0x20, *self.callers()])

    def test_a_signal_frame_without_rules(self):
        context = [0] * 20 + [STACK + 8 * 23, self.leaf]
        words = [self.at["restore"], *context, STACK + 8 * 25, *self.frames]
        self.assertEqual(self.unwind(words, pc=self.at["leaf"]),
                         [self.at["leaf"], self.at["restore"], self.leaf, *self.callers()])

    def test_an_expression_that_never_ends(self):
        self.assertEqual(self.unwind(self.words, pc=self.at["circle"]), [self.at["circle"]])

    def test_a_frame_that_is_its_own_caller(self):
        words = [STACK, self.at["at_outer"]]
        self.assertEqual(self.unwind(words, pc=self.leaf), [self.leaf, *self.callers("at_outer")])

    def test_a_return_address_where_there_is_no_code(self):
        for address in (0x1234, HEAP + 8):
            self.assertEqual(self.unwind([0, address], pc=self.leaf), [self.leaf])
            self.assertEqual(self.ends(), ["bad_frame"])

    def test_why_a_stack_ends(self):
        for end, words, pc in (("root", self.words, self.leaf),
                               ("short_dump", self.words[:2], self.leaf),
                               ("no_dump", [], self.leaf),
                               ("no_rules", [0, 0], self.at["bare"])):
            self.assertEqual(self.unwind(words, pc=pc)[0], pc)
            self.assertEqual(self.ends(), [end])
        self.unwind(self.words, pc=self.leaf)
        self.assertEqual(self.ends("--max-stack", "3"), ["root"])
        self.assertEqual(self.ends("--max-stack", "2"), ["depth_limit"])
        (self.folder / "app").unlink()
        self.assertEqual(self.ends(), ["no_binary"])

    def test_more_is_not_advised_at_the_largest_size(self):
        self.unwind(self.words[:2], pc=self.leaf)
        # The kernel shortens the copy to fit its record, so only the attr has the whole size.
        asked = struct.Struct("<QI")  # the registers, and the size
        data = (self.folder / "perf.data").read_bytes()
        self.write("perf.data", data.replace(asked.pack(0x1c0, 16), asked.pack(0x1c0, 65528)))
        self.assertEqual(self.ends(), ["largest_dump"])
        self.cyclops("pack")
        self.assertEqual(self.ends(), ["largest_dump"])
        self.assertNotIn("copy more", self.cyclops("report").stdout)


class Arm64Stacks(BuiltStacks):
    def setUp(self):
        super().setUp()
        self.assemble("aarch64", ARM64, {"fp": 29, "lr": 30, "sp": 31, "pc": 32})
        self.outers_frame = [0, self.at["at_start"] | SIGNED, 0, 0]

    def test_the_link_register_at_the_leaf_and_signed_addresses_above(self):
        pc = self.at["leaf"]
        self.assertEqual(self.unwind(self.outers_frame, pc=pc, lr=self.at["at_outer"]),
                         [pc, *self.callers()])

    def test_the_link_register_is_only_the_leafs(self):
        pc = self.at["leaf"]
        self.assertEqual(self.unwind([0], pc=pc, lr=pc + 4), [pc, pc + 3])

    def test_rules_go_on_after_a_frame_pointer_with_variables_above_it(self):
        words = [STACK + 32, self.at["at_outer"] | SIGNED, 7, 7, *self.outers_frame]
        self.assertEqual(self.unwind(words, pc=JIT, fp=STACK), [JIT, *self.callers()])

    def test_a_signal_that_interrupted_a_leaf(self):
        leaf, restore = self.at["leaf"], self.at["restore"]
        context = [0] * (39 + 30) + [self.at["at_outer"], STACK + 8 * 72, leaf + 4]
        self.assertEqual(self.unwind(context + self.outers_frame, pc=leaf, lr=restore),
                         [leaf, restore, leaf + 4, *self.callers()])
