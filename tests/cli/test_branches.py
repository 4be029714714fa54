"""Branch stacks in `script`, and the views of `report` that are made of them."""

import itertools
import json
import struct

from support import abi
from support.abi import BranchKind, Feature, Record, Sample
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import KERNEL_START, Recording

APP = 0x400000
READ, WRITE = KERNEL_START + 0x100, KERNEL_START + 0x200
KALLSYMS = f"""{KERNEL_START:x} T _text
{READ:x} T read
{WRITE:x} T write_with_a_long_name
{KERNEL_START + 0x1000:x} T _etext
"""
TYPES = [""] + ("COND UNCOND IND CALL IND_CALL RET SYSCALL SYSRET COND_CALL COND_RET ERET IRQ "
                "SERROR NO_TX").split()
FAULTS = ["FAULT_ALGN", "FAULT_DATA", "FAULT_INST"]
UNNAMED = [f"UNKNOWN_{number}" for number in range(8, 16)]
NEW_TYPES = {
    "x86_64": FAULTS + [f"ARCH_{number}" for number in range(1, 6)] + UNNAMED,
    "aarch64": FAULTS + ["ARM64_" + name for name in (
        "FIQ", "DEBUG_HALT", "DEBUG_EXIT", "DEBUG_INST", "DEBUG_DATA")] + UNNAMED,
}
SPECULATIONS = ["-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH"]
BITS = ("mispred", "predicted", "not_taken", "in_tx", "abort")
OUTCOMES = [dict(zip(BITS, values)) for values in itertools.product((0, 1), repeat=len(BITS))]
P, M, N = {"predicted": 1}, {"mispred": 1}, {"not_taken": 1}
VIEWS = ("--branch-summary", "--total-cycles", "--branch-history")


def recording(fields=0, kinds=BranchKind.ANY, **options):
    rec = Recording(**options)
    rec.event("cycles", USUAL_FIELDS | Sample.BRANCH_STACK | fields, type=abi.HARDWARE,
              branch_kinds=kinds)
    rec.kernel_map()
    rec.comm("app")
    rec.mmap("/opt/app", APP, 0x1000)
    return rec


def spelled(flags, arch):
    prediction = "P" if flags["predicted"] else "M" * flags["mispred"]
    kind = TYPES[flags["type"]] if flags["type"] < 15 else NEW_TYPES[arch][flags["new_type"]]
    return "/".join([prediction + "N" * flags["not_taken"] or "-", "-X"[flags["in_tx"]],
                     "-A"[flags["abort"]], str(flags["cycles"]), kind, SPECULATIONS[flags["spec"]]])


class BranchTest(ProgramTest):
    def arguments(self, rec):
        self.write("perf.data", rec.file())
        return "--kallsyms", self.write("kallsyms", KALLSYMS), "--symfs", self.home

    def show(self, rec, *arguments):
        return self.lines(*arguments, *self.arguments(rec))

    def report(self, rec, *arguments, **options):
        return self.cyclops("report", *arguments, *self.arguments(rec), **options)

    def table(self, rec, *arguments):
        document = json.loads(self.report(rec, "--json", *arguments).stdout)
        self.assertEqual(document["version"], 1)
        return document["events"][0]


class Script(BranchTest):
    def test_every_combination_of_flags(self):
        kinds = [(kind, 0) for kind in range(15)] + [(15, kind) for kind in range(16)]
        cycles = itertools.cycle((0, 1, 99, 32767, 32768, 65535, 100))
        stacks = [[outcome | {"type": kind, "new_type": new, "spec": spec, "priv": priv,
                              "cycles": next(cycles)} for outcome in OUTCOMES]
                  for (kind, new), spec, priv in itertools.product(kinds, range(4), range(4))]
        for arch, big_endian in ("x86_64", False), ("aarch64", True):
            rec = recording(arch=arch, big_endian=big_endian)
            for stack in stacks:
                rec.sample(APP, branches=[(READ + 1, APP + 2, flags) for flags in stack])
            for field, ends in (("brstack", "0xffffffff81000101/0x400002/"),
                                ("brstacksym", "read+0x1/[unknown]/"),
                                ("brstackoff", "0x101/0x2/")):
                lines = self.show(rec, "script", "-F", field)
                self.assertEqual(len(lines), len(stacks))
                for line, stack in zip(lines, stacks):
                    self.assertEqual(line.split(), [ends + spelled(flags, arch) for flags in stack])

    def counted(self):
        rec = recording(kinds=BranchKind.ANY | BranchKind.COUNTERS)
        rec.sample(APP, branches=[(1, 2, P)])
        rec.records[-1] = rec.records[-1][:-8] + rec.words(0b01_00_11)
        return rec

    def test_counters_divide_as_the_pmu_says(self):
        rec = self.counted()
        self.assertEqual(self.show(rec, "script", "-F", "brcntr"), ["0x1/0x2/P/-/-/0//-/0x13"])
        rec.features[Feature.CPU_PMU_CAPS] = rec.counted(
            rec.string(name) + rec.string(value)
            for name, value in (("branch_counter_nr", "3"), ("branch_counter_width", "2")))
        self.assertEqual(self.show(rec, "script", "-F", "brcntr"), ["0x1/0x2/P/-/-/0//-/3+,0,1"])
        self.assertIn("..... 0: 0000000000000013", self.show(rec, "report", "-D"))

    def test_counters_that_were_not_recorded(self):
        said = self.cyclops("script", "-F", "brcntr", *self.arguments(recording()), status=1).stderr
        self.assertIn("-j any,counter", said)

    def test_a_long_data_source_is_whole_and_its_region_apart(self):
        rec = recording(Sample.DATA_SRC)
        rec.sample(APP, data_src=0x3ff8 << 5 | 0x1e << 19 | 0x78 << 26 | 6 << 40 | 7 << 46)
        line, = self.show(rec, "script", "-F", "data_src")
        self.assertGreater(len(line), 150)
        self.assertTrue(line.endswith("|BLK Data Addr"), line)
        self.assertEqual(self.show(rec, "script", "-F", "data_src,region"),
                         [line + " |REGION MMIO"])


class Summary(BranchTest):
    def test_the_most_mispredicted_come_first(self):
        rec = recording()
        for flags in [P] * 6 + [P | N] * 3 + [M | N]:
            rec.sample(APP, branches=[(READ + 4, READ, flags | {"type": 1}), (0, READ)])
        rec.sample(APP, branches=[(APP + 8, APP, M)] * 3 + [(WRITE, APP)])
        self.assertEqual(self.show(rec, "report", "--branch-summary"), [
            "75.00% 3 3 0 3 100.00% - app [.] 0x8",
            "25.00% 10 6 4 1 10.00% COND [kernel.kallsyms] [k] read+0x4",
            "0.00% 1 1 0 - - - [kernel.kallsyms] [k] write_with_a_long_name+0x0"])
        self.assertNotIn("taken branches only", self.report(rec, "--branch-summary").stdout)
        self.assertEqual(len(self.show(rec, "report", "--branch-summary", "--percent-limit=30")), 1)
        self.assertEqual(self.show(rec, "report", "--branch-summary", "-S", "read"),
                         ["25.00% 10 6 4 1 10.00% COND [kernel.kallsyms] [k] read+0x4"])

    def test_every_combination_of_outcomes(self):
        rec = recording()
        rec.sample(APP, branches=[(APP + i, APP, flags) for i, flags in enumerate(OUTCOMES)])
        rows = self.table(rec, "--branch-summary")["rows"]
        self.assertEqual(len(rows), len(OUTCOMES))
        for row in rows:
            flags = OUTCOMES[int(row["from"]["dso_offset"], 16)]
            missed = 0 if flags["predicted"] else flags["mispred"] or None
            self.assertEqual([row["taken"], row["not_taken"], row["mispredicted"], row["aborted"]],
                             [1 - flags["not_taken"], flags["not_taken"], missed, flags["abort"]])

    def test_hardware_that_records_taken_branches_only(self):
        rec = recording()
        rec.sample(APP, branches=[(APP + 8, APP, P)])
        self.assertIn("taken branches only", self.report(rec, "--branch-summary").stdout)
        table = self.table(rec, "--branch-summary")
        self.assertEqual((table["taken_only"], table["rows"][0]["not_taken"]), (True, None))

    def test_a_branch_is_one_row_wherever_its_object_was_loaded(self):
        rec = recording()
        rec.mmap("/opt/app", 2 * APP, 0x1000, pid=7)
        rec.sample(APP, branches=[(APP + 8, APP)])
        rec.sample(2 * APP, pid=7, branches=[(2 * APP + 8, 2 * APP)])
        self.assertEqual([row["seen"] for row in self.table(rec, "--branch-summary")["rows"]], [2])


class Blocks(BranchTest):
    def test_cycles_go_to_the_block_before_their_branch(self):
        rec = recording()
        rec.sample(APP, branches=[(READ + 40, APP, {"cycles": 40000}),
                                  (APP + 32, READ + 8, {"cycles": 10000}),
                                  (READ + 40, APP + 16, {"cycles": 50000})])
        self.assertEqual(self.show(rec, "report", "--total-cycles"), [
            "90.00% 90000 81.82% 45000 [read+8 -> read+40] [kernel.kallsyms]",
            "10.00% 10000 18.18% 10000 [0x10 -> 0x20] app"])

    def test_no_block_runs_backwards_or_across_functions(self):
        rec = recording()
        for start in READ, WRITE + 9:
            rec.sample(APP, branches=[(WRITE + 8, APP, {"cycles": 5}), (APP, start)])
        row, = self.table(rec, "--total-cycles")["rows"]
        self.assertEqual((row["start"], row["runs"], row["cycles"]), (None, 2, 10))

    def test_branches_without_cycles(self):
        rec = recording()
        rec.sample(APP, branches=[(APP, APP)])
        self.assertIn("no cycles", self.report(rec, "--total-cycles", status=1).stderr)


class History(BranchTest):
    def test_kernel_symbols_are_marked_and_whole(self):
        rec = recording(Sample.CALLCHAIN)
        for flags in P, P, P | N, M:
            rec.sample(WRITE + 4, chain=[abi.CONTEXT_KERNEL, WRITE + 4, READ + 9],
                       branches=[(READ + 4, WRITE, flags | {"cycles": 7}), (APP + 1, READ)])
        self.assertEqual(self.show(rec, "report", "--branch-history"), [
            "100.00% 4 [kernel.kallsyms] [k] write_with_a_long_name", "|",
            "---read+0x4 -> write_with_a_long_name+0x0 (predicted:75.0% not_taken:25.0% cycles:7)",
            "0x1 -> read+0x0", "called from read+0x9"])

    def test_histories_fork_and_loops_fold(self):
        rec = recording()
        loop = [(APP + 1, APP), (APP + 2, APP)]
        for turns, entry in (1, 3), (2, 3), (5, 3), (2, 4):
            rec.sample(READ, branches=loop * turns + [(APP + entry, APP)])
        trunk, = self.table(rec, "--branch-history")["rows"][0]["paths"]
        self.assertEqual([step["from"]["dso_offset"] for step in trunk["steps"]], ["0x1", "0x2"])
        self.assertEqual([path["samples"] for path in trunk["paths"]], [3, 1])
        self.assertEqual(
            self.show(rec, "report", "--branch-history", "-g", "folded,caller,count")[1],
            "3 0x3 -> 0x0;0x2 -> 0x0;0x1 -> 0x0")


class EveryView(BranchTest):
    def test_a_recording_without_branches(self):
        rec = Recording()
        rec.event()
        rec.sample(APP)
        for view in VIEWS:
            self.assertIn("no branch stacks", self.report(rec, view, status=1).stderr)

    def test_options_without_effect_are_refused(self):
        for view in *VIEWS, "-D":
            self.assertIn("--sort", self.report(recording(), view, "-s", "dso", status=2).stderr)

    def test_what_is_whole_of_a_damaged_file_is_shown(self):
        rec = recording()
        for _ in range(2):
            rec.sample(APP, branches=[(APP + 0xabc, APP, {"cycles": 1})])
        self.write("cut.data", rec.unfinished_file()[:-4])
        for view in *VIEWS, "-D":
            self.assertIn("abc", self.cyclops("report", view, "-i", "cut.data", status=1).stdout)


class Dump(BranchTest):
    def test_every_combination_of_outcomes(self):
        rec = recording()
        rec.sample(APP, branches=[(1, 2, flags | {"cycles": 65535}) for flags in OUTCOMES])
        entries = [line for line in self.show(rec, "report", "-D") if " -> " in line]
        self.assertEqual(len(entries), len(OUTCOMES))
        for line, flags in zip(entries, OUTCOMES):
            letters = line.partition(" 65535 cycles ")[2]
            self.assertEqual({bit: int(letter in letters) for bit, letter in zip(BITS, "MPNTA")},
                             flags)

    def test_every_record_is_shown_in_every_layout(self):
        rec = recording(Sample.WEIGHT | Sample.ADDR)
        rec.sample(APP, addr=0x1234, weight=9, time=2 * 10**9)
        rec.add(200, b"strange!")
        rec.add(Record.SAMPLE, rec.words(APP))
        for layout in rec.file(), rec.pipe(), rec.file(Record.COMPRESSED):
            text = self.cyclops("report", "-D", "-i", "-", input=layout, status=1).stdout
            for part in ("PERF_RECORD_COMM: app:100/100", "PERF_RECORD_UNKNOWN", "strange!",
                         "2000000000 [0x40]: PERF_RECORD_SAMPLE(IP, 0x2): 100/100: 0x400000",
                         "addr: 0x1234", "... weight: 9", "PERF_RECORD_SAMPLE [damaged]"):
                self.assertIn(part, text)


class Traced(BranchTest):
    def traced(self):
        """Arm SPE: a conditional branch with each outcome, then a call and a return."""
        pmu, conditional, call, back, not_taken, missed = 9, 1, 8, 16, 1 << 6, 1 << 7
        rec = Recording(arch="aarch64")
        rec.event("arm_spe_0//", USUAL_FIELDS | Sample.IDENTIFIER, type=pmu)
        rec.add(Record.AUXTRACE_INFO, rec.pack("I4xQQ", 4, pmu, 0))
        rec.mmap("/opt/app", APP, 0x1000, time=0)
        branches = [(conditional, events) for events in (0, not_taken, missed, not_taken | missed)]
        rec.auxtrace(b"".join(
            struct.pack("<BQBBBHBQB", 0xb0, APP + 4 * kind, 0x4a, kind, 0x52, events,
                        0xb1, APP, 1)
            for kind, events in branches + [(call, 0), (back, 0)]), cpu=-1)
        return rec

    def test_flags(self):
        self.assertEqual(self.show(self.traced(), "script", "--itrace=b", "-F", "flags"), [
            "jcc", "jcc/not_taken/", "jcc/miss/", "jcc/miss,not_taken/", "call", "return"])

    def test_the_summary_has_both_ways_with_or_without_stacks(self):
        for letters in "b", "bl":
            row = self.table(self.traced(), "--branch-summary", f"--itrace={letters}")["rows"][0]
            self.assertEqual([row["seen"], row["not_taken"], row["mispredicted"]], [4, 2, 2])

    def test_the_dump_has_the_packets(self):
        self.assertIn("EV NOT-TAKEN MISPRED", self.report(self.traced(), "-D").stdout)
