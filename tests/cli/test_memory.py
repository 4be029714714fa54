"""mem report and report -b, on recordings whose every access and branch is known."""

import json

from support.abi import BranchKind, Sample
from support.program import ProgramTest
from support.recording import KERNEL_START, USUAL_FIELDS, Recording

LOAD, STORE = 2, 4
HIT = 2 << 5
LEVELS = ["N/A", "L1", "L2", "L3", "L4", "L2 MHB", "Memory-side Cache", "L0", "Uncached", "CXL",
          "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM", "N/A"]


def source(level, op=LOAD, snoop=0, snoopx=0, remote=0, hops=0, region=0):
    return (op | HIT | snoop << 19 | level << 33 | remote << 37 | snoopx << 38 | hops << 43
            | region << 46)


class MemoryTest(ProgramTest):
    def record(self, *accesses, ip=0x1000):
        """Each access is a data source, or that and a latency."""
        rec = Recording()
        rec.event("loads", USUAL_FIELDS | Sample.ADDR | Sample.WEIGHT | Sample.DATA_SRC)
        rec.build_id("[kernel.kallsyms]", "ab" * 20, mode=1)
        rec.kernel_map()
        for access in accesses:
            data_src, weight = access if isinstance(access, tuple) else (access, 1)
            rec.sample(ip, addr=0x5000, data_src=data_src, weight=weight)
        self.write("perf.data", rec.file())

    def counts(self, key):
        rows = self.lines("mem", "report", "-F", "sample", "-s", key)
        return {name: int(count) for count, _, name in (row.partition(" ") for row in rows)}


class Names(MemoryTest):
    def test_each_level_number_has_its_name_and_its_own_row(self):
        self.record(*(source(level) for level in range(16)))
        self.assertEqual(self.counts("mem"),
                         {f"{name} hit": 1 for name in LEVELS[1:15]} | {"N/A": 2})

    def test_one_name_is_one_row_whichever_bits_say_it(self):
        old_l1 = 1 << 8
        self.record(source(1), source(1) | old_l1, source(0) | old_l1)
        self.assertEqual(self.counts("mem"), {"L1 hit": 3})

    def test_hops_are_named_or_called_unknown(self):
        self.record(source(13, remote=1, hops=3), source(13, hops=6))
        self.assertEqual(set(self.counts("mem")),
                         {"Remote socket, same board RAM hit", "unknown hops 6 RAM hit"})

    def test_the_extended_snoop_bits_split_rows(self):
        self.record(source(2, snoopx=1), source(2, snoopx=2), source(2, snoop=16))
        self.assertEqual(self.counts("snoop"), {"Fwd": 1, "Peer": 1, "HitM": 1})

    def test_the_region_shows_only_when_asked_for_and_in_json(self):
        self.record(source(13, region=9), source(13, region=20))
        self.assertEqual(set(self.counts("region")), {"Memory region 1", "Unknown region 20"})
        self.assertNotIn("egion", self.cyclops("mem", "report").stdout)
        rows = json.loads(self.cyclops("mem", "report", "--json").stdout)["tables"][0]["rows"]
        self.assertEqual(rows[0]["keys"]["region"], "Memory region 1")

    def test_the_type_is_read_in_any_case(self):
        self.record(source(1, op=STORE))
        self.assertNotIn("Snoop", self.cyclops("mem", "-t", "STORE", "report").stdout)

    def test_fixed_layouts_refuse_what_they_would_ignore(self):
        self.record(source(1))
        for view in ("-D", "--latency"):
            for option in ("--stats", "--header", "--percent-limit=5", "--quiet"):
                error = self.cyclops("mem", "report", view, option, status=2).stderr
                self.assertIn(f"{view} and {option.split('=')[0]} exclude", error)

    def test_the_list_makes_no_accesses_of_other_samples(self):
        rec = Recording()
        rec.event()
        rec.sample(0x1000)
        self.write("perf.data", rec.file())
        result = self.cyclops("mem", "report", "-D", status=1)
        self.assertNotIn("0x1000", result.stdout)
        self.assertIn("no memory accesses", result.stderr)

    def test_breakdowns_split_the_share_and_skip_empty_parts(self):
        self.record((source(1), 10), (source(5), 30), (source(6, op=STORE), 60))
        text = self.cyclops("mem", "report", "-F", "op,cache,memory,comm").stdout
        self.assertRegex(text, r"Load +Store +L1 +L2-buf +Other +MSC +Other")
        self.assertRegex(text, r"40.0% +60.0% +10.0% +30.0% +60.0% +60.0% +40.0%")

    def test_the_list_has_whole_addresses_and_no_names_of_another_kernel(self):
        self.record((source(1), 7), ip=KERNEL_START + 0x100)
        self.assertEqual(self.lines("mem", "report", "-D"), [
            f"100 100 {KERNEL_START + 0x100:#x} 0x5000 7 {source(1):#x} [kernel.kallsyms]:???"])

    def test_options_of_the_other_verb_are_refused(self):
        self.assertIn("mem record", self.cyclops("mem", "report", "--ldlat", "9", status=2).stderr)
        self.assertIn("after that word",
                      self.cyclops("mem", "-s", "sym", "record", "true", status=2).stderr)


class Latency(MemoryTest):
    def setUp(self):
        super().setUp()
        self.record(*((source(13), 100 + n) for n in range(100, 0, -1)), (source(1), 5),
                    (source(2, op=STORE), 0))

    def test_percentiles_are_exact(self):
        rows = json.loads(self.cyclops("mem", "report", "--latency", "--json").stdout)
        ram, l1, l2 = rows["tables"][0]["rows"]
        self.assertEqual((ram["keys"], ram["median"], ram["p90"], ram["p99"]),
                         ({"mem": "RAM hit"}, 150, 190, 199))
        self.assertEqual(dict(zip(rows["bucket_starts"], ram["histogram"]))[64], 27)
        self.assertEqual((l1["p99"], l2["median"]), (5, None))

    def test_accesses_without_a_latency_get_dashes(self):
        rows = self.lines("mem", "report", "--latency")
        self.assertRegex(rows[0], r"^99.96% 98.04% 150 190 199 \S+ ███ RAM hit$")
        self.assertEqual(rows[2], "0.01% 0.98% - - - L2 hit")


class BranchTables(ProgramTest):
    def rows(self, branches, keys):
        rec = Recording()
        rec.event("cycles", USUAL_FIELDS | Sample.BRANCH_STACK, branch_kinds=BranchKind.ANY)
        rec.kernel_map()
        for branch in branches:
            rec.sample(KERNEL_START, branches=[branch])
        self.write("perf.data", rec.file())
        self.write("kallsyms", f"{KERNEL_START:x} T a_name_far_longer_than_any_heading\n"
                               f"{KERNEL_START + 0x100:x} T b\n{KERNEL_START + 0x200:x} T c\n")
        return sorted(self.lines("report", "-b", "--kallsyms", "kallsyms", "-n", "-s", keys))

    def test_each_value_of_a_flag_is_one_row(self):
        flags = [{"mispred": 1}, {"predicted": 1, "in_tx": 1}, {"abort": 1}, {"predicted": 1}] * 25
        branches = [(1, 2, each) for each in flags]
        self.assertEqual(self.rows(branches, "mispredict"),
                         ["25.00% 25 N/A", "25.00% 25 Y", "50.00% 50 N"])
        self.assertEqual(self.rows(branches, "in_tx"), ["25.00% 25 T", "75.00% 75 ."])
        self.assertEqual(self.rows(branches, "abort"), ["25.00% 25 A", "75.00% 75 ."])

    def test_branches_that_were_not_taken_have_rows_of_their_own(self):
        branches = [(1, 2, {"not_taken": 1, "mispred": 1}), *[(1, 2, {"predicted": 1})] * 3]
        self.assertEqual(self.rows(branches, "taken,mispredict"), ["25.00% 1 N Y", "75.00% 3 Y N"])

    def test_cycles_are_unsigned(self):
        self.assertEqual(self.rows([(1, 2, {"cycles": 65535})], "cycles"), ["100.00% 1 65535"])

    def test_the_target_does_not_split_the_rows_of_a_source(self):
        branches = [(KERNEL_START + 0x104, to) for to in (KERNEL_START, KERNEL_START + 0x200, 5)]
        self.assertEqual(self.rows(branches, "symbol_from"), ["100.00% 3 [k] b"])

    def test_names_are_whole_and_address_zero_is_no_hypervisor(self):
        self.assertEqual(self.rows([(0, KERNEL_START + 4)], "addr_from,addr_to"), [
            "100.00% 1 [.] 0000000000000000 [k] a_name_far_longer_than_any_heading+0x4"])
