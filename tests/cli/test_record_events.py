"""Records groups, tracepoints, breakpoints and events with rates of their own."""

import collections
import json
import os
import shutil

from cli import test_record

TOUCHER = """
#include <sys/syscall.h>
#include <unistd.h>
volatile int __attribute__((section(".watched"))) watched;
int main(void)
{
    for (int i = 0; i < 30; i++)
        watched = syscall(SYS_getpgid, 0);
    for (volatile int i = 0; i < 20000000; i++)
        continue;
}
"""
WATCHED = "0x10000000"
TRACEPOINT = "syscalls:sys_enter_getpgid"


class Events(test_record.RecordTest):
    def setUp(self):
        super().setUp()
        self.toucher = self.compile(self.write("toucher.c", TOUCHER), "-no-pie",
                                    f"-Wl,--section-start=.watched={WATCHED}")

    def record(self, events, *options, **more):
        return self.cyclops("record", "-N", "-e", events, *options, self.toucher, **more)

    def need(self, event):
        probe = self.cyclops("record", "-o", os.devnull, "-e", event, "true", status=(0, 1, 2))
        if probe.returncode:
            self.skipTest(probe.stderr.splitlines()[0])

    def samples(self):
        return collections.Counter(self.lines("script", "-F", "event"))

    def test_a_breakpoint_samples_each_access_or_by_its_period(self):
        self.need(f"mem:{WATCHED}:w:u")
        self.record(f"mem:{WATCHED}:w/name=each/u,mem:{WATCHED}:w/name=some,period=10/u")
        self.assertEqual(self.samples(), {"each:": 30, "some:": 3})

    def test_a_term_overrides_the_option(self):
        self.record("cpu-clock/freq=123/u,faults/period=7/u,cs:u", "-c", "5")
        self.assertEqual([line.split()[-1] for line in self.lines("evlist", "-F")],
                         ["sample_freq=123", "sample_period=7", "sample_period=5"])

    def test_a_leader_samples_for_its_group(self):
        self.record("cs:u,mine{cpu-clock,task-clock}:uS")
        self.assertEqual(self.lines("evlist", "-g"), ["cs:u", "mine{cpu-clock,task-clock}"])
        samples = self.samples()
        self.assertGreater(samples["cpu-clock:"], 0)
        self.assertEqual(samples["task-clock:"], samples["cpu-clock:"])

    def test_tracepoints_carry_their_formats_in_a_file_and_in_a_pipe(self):
        self.need(TRACEPOINT)
        events = f"{TRACEPOINT},sched:sched_process_ex*"
        self.record(events)
        self.write("piped", self.record(events, "-o", "-", binary=True).stdout)
        readers = [self.program, *filter(None, [shutil.which("perf")])]
        for reader, name in ((reader, name) for reader in readers
                             for name in ("perf.data", "piped")):
            with self.subTest(reader=reader, name=name):
                text = self.execute(reader, "script", "-i", name).stdout
                self.assertEqual(text.count(f"{TRACEPOINT}: pid: 0x00000000"), 30)
                self.assertIn(f"filename={self.toucher}", text)

    def test_an_event_opens_only_on_the_cpus_of_its_pmu(self):
        if not {0, 1} <= os.sched_getaffinity(0):
            self.skipTest("this needs two CPUs")
        # Two kinds of core that count with the software PMU's clock.
        self.env["SYSFS_PATH"] = str(self.folder / "sys")
        for cpu, name in enumerate(("cpu_core", "cpu_atom")):
            for file, text in (("type", "1"), ("cpus", str(cpu)), ("events/tick", "config=0")):
                self.write(f"sys/bus/event_source/devices/{name}/{file}", text)
        (self.folder / "sys/devices").symlink_to("/sys/devices")
        self.cyclops("record", "-N", "-e", "tick:u", "taskset", "-c", "1", self.toucher)
        seen = {tuple(line.split()) for line in self.lines("script", "-F", "cpu,event")}
        self.assertIn(("[001]", "cpu_atom/tick/u:"), seen)
        self.assertLessEqual(seen, {("[001]", "cpu_atom/tick/u:"), ("[000]", "cpu_core/tick/u:")})
        events = json.loads(self.cyclops("evlist", "--json").stdout)["events"]
        self.assertEqual(events[-1]["name"], "dummy:u")

    def test_a_tool_event_is_refused(self):
        self.assertIn("cannot be sampled", self.record("duration_time", status=2).stderr)
