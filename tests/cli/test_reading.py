"""Every way to store a recording gives the same samples, in time order and in the right maps."""

import itertools
import random

from support import abi
from support.abi import CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED, Format, Record, Sample
from support.examples import APP, varied_recording
from support.program import ProgramTest
from support.recording import KERNEL_START, PID, USUAL_FIELDS, Recording


class ReadingTest(ProgramTest):
    def script(self, rec, fields):
        self.write("perf.data", rec.file())
        return self.lines("script", "-F", fields)

    def started(self, fields=USUAL_FIELDS, **attr):
        rec = Recording()
        rec.event("cpu-clock", fields, **attr)
        rec.comm("app")
        rec.mmap2("/none/app", APP, 0x4000)
        return rec


class Layouts(ReadingTest):
    FIELDS = "comm,tid,cpu,time,period,event,ip,dso"

    def test_the_plain_file_is_read_right(self):
        self.assertEqual(self.script(varied_recording(rounds=1), self.FIELDS), [
            "app 100 [000] 1.000005: 1000 cpu-clock:", "400000 (/none/app)", "400100 (/none/app)",
            "app 101 [001] 1.000006: 1000 cpu-clock:", "7f0000000010 (/none/lib.so)",
            "400200 (/none/app)",
            "app 100 [000] 1.000007: 1000 cpu-clock:", "ffffffff81000000 ([kernel.kallsyms])",
            "400300 (/none/app)",
            "app 100 [000] 1.000008: 1 page-faults: 400008 (/none/app)"])

    def test_layout_byte_order_and_compression_change_nothing(self):
        expected = self.script(varied_recording(), self.FIELDS)
        for big_endian, compress in itertools.product(
                (False, True), (None, Record.COMPRESSED, Record.COMPRESSED2)):
            rec = varied_recording(big_endian=big_endian)
            self.write("file", rec.file(compress))
            self.write("saved-pipe", rec.pipe(compress))
            for name, content in rec.directory(compress, parts=3).items():
                self.write(f"directory/{name}", content)
            for name in ("file", "saved-pipe", "directory", "-"):
                with self.subTest(name, big_endian=big_endian, compress=compress):
                    piped = rec.pipe(compress) if name == "-" else None
                    self.assertEqual(
                        self.lines("script", "-i", name, "-F", self.FIELDS, input=piped), expected)

    def test_branch_flags_are_the_same_in_either_byte_order(self):
        for big_endian in (False, True):
            rec = Recording(big_endian)
            rec.event("cycles", USUAL_FIELDS | Sample.BRANCH_STACK, type=abi.HARDWARE,
                      branch_kinds=abi.BranchKind.ANY)
            rec.sample(APP, branches=[(0x10, 0x20, {"mispred": 1, "cycles": 258})])
            self.assertRegex(self.script(rec, "brstack")[0], "^0x10/0x20/M/-/-/258/")

    def test_attrs_may_be_smaller_or_larger_than_ours(self):
        for size in (64, 72, 112, 144, 400):
            with self.subTest(size):
                rec = Recording(attr_size=size)
                rec.event("cpu-clock", Sample.IP | Sample.TID, period=77)
                rec.sample(APP)
                self.assertEqual(self.script(rec, "event,ip"), ["cpu-clock: 400000"])

    def test_unknown_features_are_passed_over(self):
        rec = varied_recording()
        expected = self.script(rec, self.FIELDS)
        rec.features[200] = b"from the future"
        self.assertEqual(self.script(rec, self.FIELDS), expected)

    def test_a_trace_payload_is_skipped_with_a_warning(self):
        rec = self.started()
        rec.sample(APP + 1)
        rec.auxtrace(rec.records[-1] * 3)  # would pass for samples if it were not skipped
        rec.sample(APP + 2)
        for data in (rec.file(), rec.pipe()):
            self.write("perf.data", data)
            result = self.cyclops("script", "-F", "ip")
            self.assertEqual(result.stdout.split(), ["400001", "400002"])
            self.assertRegex(result.stderr, "warning: .*trace")


class Order(ReadingTest):
    def test_buffers_that_lag_by_a_round_are_merged(self):
        rng = random.Random(1)
        rec = self.started(USUAL_FIELDS | Sample.CPU)
        start, buffers = rec.time + 1, [[] for _ in range(4)]
        for n in range(4000):
            rng.choice(buffers).append(n)
        for now in range(100, 4200, 100):
            for cpu, buffer in enumerate(buffers):
                while buffer and buffer[0] < now + 20 * cpu:  # time passes during a round
                    rec.sample(APP + buffer[0], time=start + buffer.pop(0), cpu=cpu)
            rec.round()
        self.assertEqual(self.script(rec, "ip"), [f"{APP + n:x}" for n in range(4000)])

    def test_without_rounds_all_is_sorted_and_ties_keep_their_order(self):
        rng = random.Random(2)
        rec = self.started()
        times = [rec.time + 1 + rng.randrange(300) for _ in range(3000)]
        for n, time in enumerate(times):
            rec.sample(APP + n, time=time)
        expected = sorted(range(len(times)), key=times.__getitem__)
        self.assertEqual(self.script(rec, "ip"), [f"{APP + n:x}" for n in expected])

    def test_names_and_maps_take_effect_at_their_time(self):
        rec = self.started()
        now = rec.time
        rec.sample(APP, time=now + 30)
        rec.comm("later", time=now + 20)
        rec.mmap2("/none/later", APP, 0x1000, time=now + 20)
        rec.sample(APP, time=now + 10)
        self.assertEqual(self.script(rec, "comm,ip,dso"),
                         ["app 400000 (/none/app)", "later 400000 (/none/later)"])


class SampleRead(ReadingTest):
    def test_each_counter_that_moved_gives_a_sample(self):
        rec = Recording()
        attr = {"fields": USUAL_FIELDS | Sample.ID | Sample.READ,
                "read_format": Format.GROUP | Format.ID | Format.TOTAL_TIME_ENABLED | Format.LOST}
        leader = rec.event("cpu-clock", ids=[1, 2], **attr)
        rec.event("page-faults", ids=[3, 4], config=2, period=0, **attr)
        rec.group(leader, 2)
        rec.sample(APP, read=[(1, 100), (3, 7)])
        rec.sample(APP, id=2, read=[(2, 40), (4, 1)])  # another CPU's counters
        rec.sample(APP, read=[(1, 250), (3, 7)])
        rec.sample(APP, read=[(1, 300), (3, 9)])
        self.assertEqual(self.script(rec, "period,event"), [
            "100 cpu-clock:", "7 page-faults:", "40 cpu-clock:", "1 page-faults:",
            "150 cpu-clock:", "50 cpu-clock:", "2 page-faults:"])


class DeferredChains(ReadingTest):
    def setUp(self):
        super().setUp()
        self.rec = self.started(USUAL_FIELDS | Sample.CALLCHAIN, defer_callchain=1, defer_output=1)

    def sample(self, offset, cookie, **context):
        ip = KERNEL_START + offset
        self.rec.sample(ip, chain=[CONTEXT_KERNEL, ip, CONTEXT_USER_DEFERRED, cookie], **context)

    def test_one_record_completes_its_threads_samples(self):
        self.sample(1, cookie=7)
        self.sample(2, cookie=7)
        self.rec.deferred_chain(7, [APP + 9], tid=PID + 1)
        self.rec.round()
        self.rec.deferred_chain(7, [APP + 1, APP + 2])
        self.assertEqual(self.script(self.rec, "ip"), ["ffffffff81000001", "400001", "400002",
                                                       "ffffffff81000002", "400001", "400002"])

    def test_a_sample_that_is_never_completed_stays_as_it_is(self):
        self.rec.sample(APP, chain=[CONTEXT_USER, APP])
        self.sample(1, cookie=7)
        self.rec.deferred_chain(8, [APP + 1])
        self.sample(2, cookie=9)
        self.assertEqual(self.script(self.rec, "ip"),
                         ["400000", "ffffffff81000001", "ffffffff81000002"])


class Maps(ReadingTest):
    def test_a_process_copies_its_parents_maps_and_a_thread_shares_them(self):
        rec = self.started()
        rec.fork(200)
        rec.fork(PID, 101)
        rec.mmap2("/none/parents", APP, 0x1000)
        rec.mmap2("/none/childs", APP + 0x1000, 0x1000, pid=200)
        for address in (APP, APP + 0x1000):
            rec.sample(address, tid=101)
            rec.sample(address, pid=200)
        self.assertEqual(self.script(rec, "comm,tid,ip,dso"), [
            "app 101 400000 (/none/parents)", "app 200 400000 (/none/app)",
            "app 101 401000 (/none/app)", "app 200 401000 (/none/childs)"])

    def test_an_exec_changes_the_child_alone(self):
        rec = self.started()
        rec.fork(200)
        rec.sample(APP, pid=200)
        rec.comm("tool", exec=True, pid=200)
        rec.mmap2("/none/tool", APP, 0x1000, pid=200)
        rec.sample(APP, pid=200)
        rec.sample(APP)
        self.assertEqual(self.script(rec, "comm,tid,ip,dso"), [
            "app 200 400000 (/none/app)", "tool 200 400000 (/none/tool)",
            "app 100 400000 (/none/app)"])

    def test_a_pid_that_is_used_again_starts_afresh(self):
        rec = self.started()
        rec.fork(200)
        rec.comm("first", pid=200)
        rec.mmap2("/none/first", APP, 0x1000, pid=200)
        rec.exit(200)
        rec.sample(APP, pid=200)  # samples do come after the exit
        rec.fork(200)
        rec.sample(APP, pid=200)
        self.assertEqual(self.script(rec, "comm,ip,dso"),
                         ["first 400000 (/none/first)", "app 400000 (/none/app)"])

    def test_the_latest_map_of_a_page_holds_it(self):
        rng = random.Random(3)
        rec = self.started()
        pages = {(APP >> 12) + n: ("app", n) for n in range(4)}
        expected = []
        for n in range(300):
            first, count, at = (APP >> 12) + rng.randrange(60), rng.randint(1, 12), rng.randrange(9)
            rec.mmap2(f"/none/{n}", first << 12, count << 12, at << 12)
            pages |= {first + i: (n, at + i) for i in range(count)}
            for page in rng.choices(list(pages), k=4):
                within = rng.choice((0, 0xfff))
                name, file_page = pages[page]
                rec.sample(page << 12 | within)
                expected.append(f"{page << 12 | within:x} "
                                f"(/none/{name}+{file_page << 12 | within:#x})")
        self.assertEqual(self.script(rec, "ip,dso,dsoff"), expected)

    def test_the_mode_and_not_the_address_chooses_the_maps(self):
        rec = self.started()
        rec.kernel_map()
        rec.sample(KERNEL_START, mode=abi.USER)
        rec.sample(APP, mode=abi.KERNEL)
        self.assertEqual(self.script(rec, "ip,dso"),
                         ["ffffffff81000000 ([unknown])", "400000 ([unknown])"])
