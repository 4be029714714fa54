"""c2c report, on recordings whose every access is known."""

import json

from support.abi import Feature, Sample
from support.program import ProgramTest
from support.recording import KERNEL_START, PID, USUAL_FIELDS, Recording

FIELDS = (USUAL_FIELDS | Sample.ADDR | Sample.CPU | Sample.WEIGHT | Sample.DATA_SRC
          | Sample.PHYS_ADDR)
CODE, HEAP = 0x400000, 0x7f0000000000

# The fields of the data source word.
LOAD, STORE, LOCKED, REMOTE, PEER = 1 << 1, 1 << 2, 1 << 25, 1 << 37, 1 << 39
HIT, L1, L2, L3, REMOTE_RAM, REMOTE_CACHE = (1 << bit for bit in (6, 8, 10, 11, 13, 15))
SNOOP_HIT, SNOOP_HITM = 1 << 21, 1 << 23
ANY_CACHE, RAM = 11 << 33, 13 << 33

READ = LOAD | HIT | L1
WRITE = STORE | HIT | L1
HITM = LOAD | HIT | L3 | SNOOP_HITM
FAR_HITM = LOAD | HIT | REMOTE | ANY_CACHE | SNOOP_HITM


class C2cTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.begin()

    def begin(self, **machine):
        self.rec = Recording(**machine)
        self.rec.event("mem", FIELDS)
        self.process(PID)

    def process(self, pid):
        self.rec.comm("app", pid=pid)
        self.rec.mmap2("/bin/app", CODE, 0x1000, pid=pid)
        self.rec.mmap2("//anon", HEAP, 0x100000, prot=3, pid=pid)

    def access(self, source, offset=0, *, times=1, ip=CODE, base=HEAP, **values):
        for _ in range(times):
            self.rec.sample(ip, addr=base + offset, data_src=source, **values)

    def update(self, offset, tid, **values):
        self.access(HITM, offset, tid=tid, **values)
        self.access(WRITE, offset, tid=tid, **values)

    def text(self, *options):
        self.write("perf.data", self.rec.file())
        return self.lines("c2c", "report", *options)

    def report(self, *options):
        return json.loads("".join(self.text("--json", *options)))

    def served(self):
        totals = self.report()["totals"]
        return {name[6:]: n for name, n in totals.items() if n and name.startswith("loads_")}

    def verdict(self):
        (line,) = self.report()["lines"]
        return line["sharing"]

    def add_nodes(self):
        """Node 0 has CPUs 0-1 and the first megabyte, node 1 has CPUs 2-3 and the second."""
        rec = self.rec
        rec.features[Feature.NUMA_TOPOLOGY] = rec.counted(
            [rec.pack("I", node) + rec.words(1024, 512) + rec.string(cpus)
             for node, cpus in enumerate(["0-1", "2-3"])])
        rec.features[Feature.MEM_TOPOLOGY] = rec.words(1, 1 << 20, 2, 0, 2, 2, 1, 1, 2, 2, 2)

    def test_a_far_hit_counts_once(self):
        self.access(FAR_HITM)
        self.access(LOAD | HIT | REMOTE | ANY_CACHE | REMOTE_CACHE | SNOOP_HIT, times=2)
        self.access(LOAD | HIT | REMOTE | RAM | REMOTE_RAM | SNOOP_HIT, times=4)
        self.assertEqual(self.served(),
                         {"remote_hitm": 1, "remote_hit": 2, "remote_dram": 4, "dram_shared": 4})
        self.assertIn("Load LLC Misses : 7", self.text("--stats"))
        self.assertEqual(self.report()["lines"][0]["counts"]["records"], 7)

    def test_a_level_number_alone_places_a_load(self):
        places = {"l1": [1, 7], "l2": [2], "llc": [3, 4, 6, 11], "fill_buffer": [5, 12],
                  "uncached": [8], "io": [10], "local_dram": [9, 13, 14], None: [0, 15]}
        for place, numbers in places.items():
            with self.subTest(place):
                self.begin()
                for number in numbers:
                    self.access(LOAD | HIT | number << 33)
                served = self.served()
                served.pop("dram_exclusive", None)
                self.assertEqual(served, {place: len(numbers)} if place else {})

    def test_physical_addresses_count_once_each(self):
        self.add_nodes()
        for offset in (0, 8, 0, 8, 0):
            self.access(HITM, offset, phys_addr=0x100040 + offset)
        (line,) = self.report()["lines"]
        self.assertEqual((line["physical_addresses"], line["memory_nodes"]), (2, [1]))

    def test_nodes_show_their_shares_and_cpus(self):
        self.add_nodes()
        for cpu in (0, 1, 1, 3):
            self.access(HITM, cpu=cpu, weight=100 + cpu * 4, ip=CODE + 16, phys_addr=0x40)
        row = ("0.00% 100.00% 0.00% 0.00% 0.00% 0x0 0 1 0x400010 0 105 0 4 3 "
               "[.] 0x0000000000000010 app app[10] ")
        self.assertIn(row + "0 1", self.text())
        self.assertIn(row + "0{ 2 75.0% n/a} 1{ 1 25.0% n/a}", self.text("-N"))
        self.assertIn(row + "0{0-1} 1{3}", self.text("-NN"))

    def test_a_recording_needs_no_topology(self):
        self.access(HITM, cpu=2)
        (node,) = self.report()["lines"][0]["rows"][0]["nodes"]
        self.assertEqual((node["node"], node["cpus"]), (None, [2]))

    def test_threads_at_their_own_offsets_share_falsely(self):
        self.update(0, 101)
        self.update(8, 102)
        text = self.text()
        self.assertIn(f"Line 0 at {HEAP:#x} in anon of process 100 (100.00%): "
                      "looks like false sharing", text)
        self.assertIn("+0x08 read and written by thread 102 (1 contended load)", text)
        self.assertIn("alignas(64)", text[-1])

    def test_readers_beside_a_writer_share_falsely(self):
        self.access(WRITE, 0, tid=101)
        for tid in (101, 102, 103):
            self.access(HITM, 8, tid=tid)
        self.assertEqual(self.verdict(), "false")

    def test_threads_at_one_offset_share_truly_until_a_bystander_suffers(self):
        self.update(0, 101)
        self.update(0, 102)
        self.assertEqual(self.verdict(), "true")
        self.access(HITM, 8, tid=103, times=2)
        self.assertEqual(self.verdict(), "mixed")

    def test_a_reader_of_every_threads_counter_leaves_their_sharing_false(self):
        for offset, tid in ((0, 101), (8, 102)):
            self.update(offset, tid, times=9)
            self.access(HITM, offset, tid=103)
        self.assertEqual(self.verdict(), "false")

    def test_a_producer_and_its_consumer_share_truly(self):
        for offset in (0, 8):
            self.update(offset, 101)
            self.access(HITM, offset, tid=102)
        self.assertEqual(self.verdict(), "true")

    def test_two_teams_in_one_line_share_both_ways(self):
        for offset, tid in ((0, 101), (0, 102), (8, 103), (8, 104)):
            self.update(offset, tid)
        self.assertIn("About 50% of the contention", self.text()[-2])
        for tid in (101, 102):
            self.update(8, tid)
        self.assertEqual(self.verdict(), "true")

    def test_too_little_evidence_gives_no_verdict(self):
        self.access(HITM, 0, tid=101)
        self.access(HITM, 8, tid=101)
        self.assertIn("Only one thread", self.text()[-2])
        self.access(HITM, 0, tid=102)
        self.assertIn("No write", self.text()[-1])
        self.assertEqual(self.verdict(), "unknown")
        self.access(HITM | LOCKED, 0, tid=102, times=5)
        self.assertEqual(self.verdict(), "true")

    def test_kernel_data_is_named_and_used_by_cpus(self):
        self.rec.kernel_map()
        name = "a_function_whose_name_goes_on_and_on"
        self.write("kallsyms", f"{KERNEL_START:x} T _text\n{KERNEL_START + 64:x} T {name}\n"
                               f"{KERNEL_START + 128:x} D counters\n{KERNEL_START + 256:x} D end\n")
        for cpu in (0, 1):
            self.update(128 + 8 * cpu, PID, cpu=cpu, ip=KERNEL_START + 68, base=KERNEL_START)
        text = self.text("--kallsyms", "kallsyms")
        self.assertIn("+0x08 counters+0x8 read and written by CPU 1 (1 contended load)", text)
        self.assertNotIn(name, "".join(text))
        self.assertIn(name, "".join(self.text("--kallsyms", "kallsyms", "--full-symbols")))

    def test_processes_share_files_but_not_heaps(self):
        self.process(200)
        for pid, start in ((PID, 0x10000), (200, 0x20000)):
            self.rec.mmap2("/dev/shm/queue", start, 0x1000, prot=3, flags=1, pid=pid)
            self.access(HITM, pid=pid)
            self.access(HITM, base=start, pid=pid)
        self.assertEqual([(line["object"], line["pid"]) for line in self.report()["lines"]],
                         [("queue", None), ("anon", PID), ("anon", 200)])

    def test_ranking_and_the_threshold(self):
        self.access(HITM, 0, times=1500)
        self.access(FAR_HITM, 64)

        def offsets(*options):
            return [int(line["address"], 16) - HEAP for line in self.report(*options)["lines"]]

        self.assertEqual(offsets(), [0])
        self.assertEqual(offsets("--show-all"), [0, 64])
        self.assertEqual(offsets("-d", "rmt"), [64])
        self.assertEqual(offsets("--show-all", "--double-cl"), [0])
        self.assertIn("try -d tot", self.text("-d", "peer")[-1])

    def test_arm_is_ranked_by_peers(self):
        self.begin(arch="aarch64")
        self.access(LOAD | HIT | L2 | PEER)
        report = self.report()
        self.assertEqual((report["ranked_by"], report["lines"][0]["percent"]), ("peer", 100))

    def test_rows_coalesce_and_filters_choose(self):
        for tid, ip in ((101, CODE), (102, CODE), (103, CODE + 4)):
            self.access(HITM, tid=tid, ip=ip)
        self.access(READ, 8)
        for options, rows in (((), 2), (("-c", "tid"), 3), (("-c", "pid,dso"), 1),
                              (("--tid", "103"), 1)):
            self.assertEqual(len(self.report(*options)["lines"][0]["rows"]), rows, options)

    def test_a_cut_recording_shows_what_was_whole(self):
        self.access(HITM, times=3)
        result = self.cyclops("c2c", "report", "--json", "-i", "-", input=self.rec.pipe()[:-5],
                              status=1)
        self.assertEqual(json.loads(result.stdout)["totals"]["loads_local_hitm"], 2)

    def test_mistakes_are_named(self):
        for options, word in ((["-d", "all"], "'all'"), (["-c", "pid,cpu"], "'cpu'"),
                              (["-g"], "call-graph"), (["--stitch-lbr"], "stitch-lbr")):
            self.assertIn(word, self.cyclops("c2c", "report", *options, status=2).stderr)
        self.assertIn("record", self.cyclops("c2c", status=2).stderr)
        plain = Recording()
        plain.event()
        self.write("perf.data", plain.file())
        self.assertIn("c2c record", self.cyclops("c2c", "report", status=1).stderr)
