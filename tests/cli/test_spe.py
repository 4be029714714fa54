"""Arm SPE traces, decoded into samples."""

import random
import re

from support import spe
from support.abi import Record
from support.program import ProgramTest
from support.spe import Event, SpeRecording, branch, load, record

ALL_LOAD_EVENTS = (Event.L1_ACCESS | Event.L1_MISS | Event.TLB_ACCESS | Event.TLB_MISS
                   | Event.LLC_ACCESS | Event.LLC_MISS | Event.REMOTE)


class SpeTest(ProgramTest):
    def script(self, rec, fields, itrace="i1i"):
        self.write("perf.data", rec.file())
        return self.lines("script", f"--itrace={itrace}", "-F", fields)

    def of(self, *records, **options):
        rec = SpeRecording(**options)
        rec.trace(b"".join(records))
        return rec


class Samples(SpeTest):
    def test_a_record_is_a_sample_of_each_of_its_events(self):
        rec = self.of(load(0x10, events=ALL_LOAD_EVENTS, time=5), branch(0x20, 0x30, time=6))
        self.write("perf.data", rec.file())
        result = self.cyclops("script", "-F", "event,addr")
        self.assertEqual(result.stdout.split(), """l1d-miss: 1000 l1d-access: 1000 llc-miss: 1000
            llc-access: 1000 tlb-miss: 1000 tlb-access: 1000 remote-access: 1000 memory: 1000
            instructions: 0 branch: 30 instructions: 30""".split())
        self.assertEqual(result.stderr, "")
        self.assertEqual(self.lines("evlist"), ["arm_spe_0//"])
        self.assertEqual(self.lines("script", "--no-itrace"), [])

    def test_the_header_and_the_counts_list_only_recorded_events(self):
        self.write("perf.data", self.of(branch(0x20, 0x30, time=6)).file())
        for view in (["report", "--header-only"], ["report", "--header-only", "--json"],
                     ["report", "--header"], ["script", "--header"],
                     ["report", "--stats", "--json"]):
            shown = self.cyclops(*view).stdout
            self.assertIn("arm_spe_0//", shown)
            self.assertNotIn("l1d-miss", shown)

    def test_memory_and_branch_samples_have_period_one(self):
        rec = self.of(load(0x10, time=5), branch(0x20, 0x30, time=6))
        self.assertEqual(self.script(rec, "period,event", "M"), ["1 memory:"])
        self.assertEqual(self.script(rec, "period,event", "b"), ["1 branch:"])
        self.assertEqual(self.lines("report", "--itrace=M", "-s", "comm"), ["100.00% app"])

    def test_a_period_counts_in_each_stream(self):
        rec = SpeRecording()
        for cpu in range(2):
            rec.trace(b"".join(record(n, time=n) for n in range(1 + cpu, 13, 2)), cpu)
        self.assertEqual(self.script(rec, "period,ip", "i3i"), ["3 5", "3 6", "3 b", "3 c"])

    def test_addresses_lose_their_tags_and_regain_the_kernels_byte(self):
        rec = self.of(load(0xffff800000000010, 0xf3ff800000001000, time=5),
                      load(0x10, 0x0b00aaaa00001000, time=6))
        self.assertEqual(self.script(rec, "addr,ip", "M"),
                         ["ffff800000001000 ffff800000000010", "aaaa00001000 10"])

    def test_letters_that_cannot_be_followed_are_refused_by_name(self):
        for letters, cause in [("i100us", "not a time"), ("i100", "not a time"), ("bQ", "'Q'"),
                               ("g", "call chains"), ("l0", "at least 1"),
                               ("i" + "9" * 30 + "i", "too large")]:
            result = self.cyclops("script", f"--itrace={letters}", status=2)
            self.assertRegex(result.stderr, f"--itrace.*{cause}")


class Order(SpeTest):
    def test_streams_and_records_merge_by_time_in_every_layout(self):
        for big_endian in (False, True):
            rec = SpeRecording(big_endian=big_endian)
            for start in range(10, 100, 10):
                rec.comm(f"at{start}", time=start + 2)
                rec.trace(record(1, time=start + 1) + record(4, time=start + 4), cpu=1)
                rec.trace(record(3, time=start + 3), cpu=0)
                rec.round()
            names = ["app"] + [f"at{start}" for start in range(10, 100, 10)]
            expected = [line for old, new in zip(names, names[1:])
                        for line in (f"{old} 1", f"{new} 3", f"{new} 4")]
            command = ["script", "--itrace=i1i", "-F", "comm,ip", "-i"]
            self.assertEqual(self.lines(*command, "-", input=rec.pipe()), expected)
            for data in (rec.file(), rec.pipe(), rec.file(Record.COMPRESSED2)):
                self.assertEqual(self.lines(*command, self.write("in", data)), expected)

    def test_a_late_buffer_is_in_order_from_a_file_and_reported_from_a_pipe(self):
        rec = SpeRecording()
        for time in range(10, 100, 10):
            rec.comm(f"at{time}", time=time)
            rec.trace(record(2, time=time + 1), cpu=0)
            rec.round()
        rec.trace(record(1, time=5), cpu=1)
        self.assertEqual(self.script(rec, "comm,ip")[0], "app 1")
        result = self.cyclops("script", "-i", "-", "-F", "ip", input=rec.pipe())
        self.assertEqual(len(result.stdout.split()), 10)
        self.assertIn("1 SPE records arrived too late", result.stderr)

    def test_the_counter_becomes_the_time_of_other_records(self):
        for clock, time in [((1, 3000, 10**9), "1.000385"),
                            ((0, 1000, 0, 0x1000, 0xff, 0x101), "0.004097")]:
            self.assertEqual(self.script(self.of(record(1, time=0x101), clock=clock), "time"),
                             [time + ":"])

    def test_without_a_context_packet_the_thread_is_the_one_switched_to(self):
        rec = SpeRecording()
        rec.switch(7, cpu=0, time=10)
        rec.switch(8, cpu=1, time=11)
        rec.switch(9, cpu=0, time=20)
        rec.trace(record(1, tid=None, time=15) + record(1, tid=None, time=25), cpu=0)
        rec.trace(record(1, tid=None, time=26) + record(1, tid=5, time=27), cpu=1)
        self.assertEqual(self.script(rec, "tid"), ["7", "9", "8", "5"])

    def test_a_threads_stream_gives_no_sample_that_it_does_not_hold(self):
        rec = SpeRecording(per_thread=True)
        rec.trace(record(0x10, tid=None) + record(0x20, tid=None), tid=100)
        rec.exit()
        self.assertEqual(self.script(rec, "comm,tid,ip"), ["app 100 10", "app 100 20"])

    def test_a_trace_without_timestamps_waits_for_the_records_of_its_round(self):
        rec = SpeRecording(timestamps=False)
        rec.comm("later")
        rec.trace(record(0x10))
        for _ in range(5):
            rec.round()
        self.assertEqual(self.script(rec, "comm,ip"), ["later 10"])


class Sources(SpeTest):
    def levels(self, rec, itrace="M"):
        return [re.search(r"LVL (.*?) ?\|SNP (.*?)\|", line).groups()
                for line in self.script(rec, "data_src", itrace)]

    def test_each_cpu_has_its_own_cores_table(self):
        rec = SpeRecording([spe.NEOVERSE_V2, spe.AMPERE_ONE, spe.HIP12, spe.UNKNOWN_CORE])
        for cpu in range(4):
            rec.trace(load(1, source=9, events=Event.L1_ACCESS, time=5 + cpu), cpu)
        self.assertEqual(self.levels(rec), [("L2 hit", "N/A or Peer"), ("L2 hit", "None"),
                                            ("Remote RAM hit", "N/A"), ("L1 hit", "N/A")])

    def test_version_1_takes_the_core_from_the_header(self):
        rec = self.of(load(1, source=14, time=5), cores=[spe.NEOVERSE_N1], version=1)
        self.assertEqual(self.levels(rec), [("RAM hit", "None")])

    def test_without_a_source_packet_the_events_decide(self):
        events = Event.L1_ACCESS | Event.L1_MISS | Event.L2_ACCESS
        arithmetic = record(2, operation=4, time=6)
        rec = self.of(load(1, events=events, time=5), arithmetic)
        self.assertEqual(self.levels(rec, "i1i"), [("L2 hit", "N/A"), ("N/A", "N/A")])
        self.assertEqual(self.script(rec, "ip", "M"), ["1"])


class Branches(SpeTest):
    def test_a_stack_holds_the_branch_and_the_previous_target(self):
        rec = self.of(
            branch(0x10, 0x14, spe.CONDITIONAL, events=Event.NOT_TAKEN, previous=8, time=5),
            branch(0x20, 0x24, spe.CONDITIONAL, events=Event.NOT_TAKEN | Event.MISPREDICTED,
                   time=6),
            record(0x30, previous=0x28, time=7))
        first, second = "0x10/0x14/PN/-/-/7/COND/-", "0x20/0x24/MN/-/-/7/COND/-"
        self.assertEqual(self.script(rec, "brstack", "i1il"),
                         [f"{first} 0x0/0x8/-/-/-/0//-", second, "0x0/0x28/-/-/-/0//-"])
        self.assertEqual(self.script(rec, "brstack", "bl1"), [first, second])

    def test_types_with_an_indirect_jump_that_is_no_return(self):
        types = {0: "", spe.JUMP: "UNCOND", spe.JUMP | spe.INDIRECT: "IND", spe.INDIRECT: "RET",
                 spe.RETURN | spe.INDIRECT: "RET", spe.CALL: "CALL",
                 spe.CALL | spe.CONDITIONAL: "COND_CALL", spe.JUMP | spe.CONDITIONAL: "COND"}
        rec = self.of(*(branch(1, 2, operation, time=5) for operation in types))
        self.assertEqual([line.split("/")[6] for line in self.script(rec, "brstack", "bl")],
                         list(types.values()))


class Damage(SpeTest):
    def check(self, rec, ips, warning, status=1):
        result = self.cyclops("script", "-F", "ip", "-i", self.write("in", rec.file()),
                              status=status)
        self.assertEqual(result.stdout.split(), ips)
        self.assertRegex(result.stderr, warning)

    def test_decoding_goes_on_at_the_next_whole_record(self):
        broken = record(2, time=6)
        for damaged in (b"\xff" * 13, broken[:9] + b"\xff" + broken[10:], broken[:-9], broken[:4]):
            self.check(self.of(record(1, time=5), damaged, record(3, time=7)), ["1", "3"],
                       f"damaged in 1 place: skipped {len(damaged)} of its")

    def test_a_record_may_span_buffers_but_not_the_streams_end(self):
        rec = self.of(record(1, time=5)[:16])
        rec.trace(record(1, time=5)[16:] + record(2, time=6)[:16])
        self.check(rec, ["1"], "damaged in 1 place")

    def test_a_full_buffer_is_reported(self):
        rec = self.of(record(1, time=5))
        rec.add_with_trailer(Record.AUX, rec.words(0, 64, 1))
        self.check(rec, ["1"], "full 1 time while", status=0)

    def test_every_view_shows_what_was_whole_and_fails(self):
        self.write("perf.data", self.of(load(0x10, time=5), b"\xff" * 13,
                                        branch(0x20, 0x30, time=7)).file())
        for view in (["report"], ["report", "--branch-summary"], ["mem", "report"]):
            result = self.cyclops(*view, status=1)
            self.assertIn("Samples", result.stdout)
            self.assertIn("damaged in 1 place", result.stderr)

    def test_a_dump_with_a_short_sample_fails(self):
        rec = self.of(record(1, time=5))
        rec.add(Record.SAMPLE, b"")
        self.write("perf.data", rec.file())
        self.assertIn("too short", self.cyclops("report", "-D", status=1).stderr)

    def test_noise_costs_only_the_records_near_it(self):
        chance = random.Random(4)
        rec = SpeRecording()
        for _ in range(200):
            rec.trace(chance.randbytes(chance.randrange(200)) + bytes(16) + b"\xff"
                      + record(0xabc, time=5), cpu=chance.randrange(2))
        self.write("perf.data", rec.file())
        ips = self.lines("script", "--itrace=i1i", "-F", "ip", status=1)
        self.assertEqual(ips.count("abc"), 200)
