import collections
import os

from support import abi
from support.abi import Record, Sample
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import Recording

OUT, PREEMPTED = 1 << 13, 1 << 14
MS = 10**6


class BuiltRecordings(ProgramTest):
    def begin(self, name="offcpu-stacks", **layout):
        self.rec = Recording(**layout)
        fields = USUAL_FIELDS | Sample.IDENTIFIER | Sample.CALLCHAIN
        self.rec.event("cpu-clock", fields)
        self.switches = self.rec.event(name, fields & ~Sample.PERIOD)
        self.rec.comm("app")

    def switch(self, ms, misc=0, ip=None, **context):
        time = 10**9 + ms * MS
        if ip:
            self.rec.sample(ip, event=self.switches, time=time - 1,
                            chain=[abi.CONTEXT_USER, ip], **context)
        self.rec.add_with_trailer(Record.SWITCH, misc=misc, time=time, **context)

    def waits(self):
        self.write("perf.data", self.rec.file())
        return self.lines("script", "-G", "-F", "tid,period,event,ip,sym")

    def test_a_wait_has_its_length_and_the_stack_of_its_start(self):
        for big_endian in False, True:
            self.begin(big_endian=big_endian)
            self.switch(1, OUT, ip=0xa0)
            self.switch(2, OUT, ip=0xb0, tid=101)
            self.switch(4)
            self.switch(9, tid=101)
            self.assertEqual(self.waits(), ["100 3000000 offcpu-time: a0 [unknown]",
                                            "101 7000000 offcpu-time: b0 [unknown]"])

    def test_neither_preemption_nor_death_is_a_wait(self):
        self.begin()
        self.switch(1, OUT | PREEMPTED, ip=0xa0)
        self.switch(4)
        self.rec.exit()
        self.switch(5, OUT, ip=0xa0)
        self.switch(9, tid=101)
        self.assertEqual(self.waits(), [])

    def test_a_thread_that_execs_waits_under_the_id_of_its_dead_leader(self):
        self.begin()
        self.rec.exit()
        self.rec.comm("next", exec=True)
        self.switch(1, OUT, ip=0xa0)
        self.switch(4)
        self.assertEqual(self.waits(), ["100 3000000 offcpu-time: a0 [unknown]"])

    def test_a_wait_that_never_ends_lasts_to_the_last_record(self):
        self.begin()
        self.switch(1, OUT, ip=0xa0)
        self.switch(9, tid=101)
        self.assertEqual(self.waits(), ["100 8000000 offcpu-time: a0 [unknown]"])

    def test_a_wait_whose_sample_was_lost_does_not_borrow_a_stack(self):
        self.begin()
        self.switch(1, OUT | PREEMPTED, ip=0xa0)
        self.switch(2)
        self.switch(3, OUT)
        self.switch(5)
        self.assertEqual(self.waits(), ["100 2000000 offcpu-time: 1000 [blocked]"])

    def test_switches_alone_give_the_time_and_say_what_stacks_need(self):
        self.begin("offcpu-switches")
        self.switch(3, OUT)
        self.switch(5)
        self.assertEqual(self.waits(), ["100 2000000 offcpu-time: 1000 [blocked]"])
        self.assertIn("CAP_PERFMON", self.cyclops("report").stderr)


class RealWaits(ProgramTest):
    def record(self, *options):
        if self.cyclops("stat", "-e", "task-clock:u", "true", status=(0, 1)).returncode:
            self.skipTest("this user may not open counters")
        self.cyclops("record", "--off-cpu", *options, "--", self.napper)

    def setUp(self):
        super().setUp()
        self.napper = self.compile("napper.c")

    def assert_a_quarter_on_the_cpu(self):
        nanoseconds = collections.Counter()
        for line in self.lines("script", "-G", "-F", "period,event"):
            period, event = line.split()
            nanoseconds[event.split(":")[0]] += int(period)
        self.assertEqual(set(nanoseconds), {"cpu-clock", "offcpu-time"})
        self.assertAlmostEqual(nanoseconds["cpu-clock"] / nanoseconds.total(), 0.25, delta=0.04)

    def test_root_sees_the_time_and_where_it_went(self):
        if os.geteuid():
            self.skipTest("needs root")
        for stacks in "dwarf", "live":
            with self.subTest(stacks):
                self.record("-F", "1000", "--call-graph", stacks)
                self.assert_a_quarter_on_the_cpu()
                waits = [sample for sample in self.cyclops("script").stdout.split("\n\n")
                         if "offcpu-time" in sample and " nap+" in sample]
                self.assertGreaterEqual(len(waits), 7)

    def test_an_ordinary_user_sees_the_time(self):
        self.become_ordinary_user()
        self.record()
        self.assert_a_quarter_on_the_cpu()
