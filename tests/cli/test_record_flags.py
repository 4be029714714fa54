"""Checks the flags of record that shape events, targets and buffers, each by its effect."""

import collections
import os
import pathlib
import platform
import re
import resource
import shutil
import subprocess
import time

from cli import test_record
from cli.test_record import IS_ROOT, PARANOID, RECORD
from support.program import NOBODY

WRITER = """
#include <unistd.h>
int main(void)
{
    for (int size = 1; size <= 10; size++)
        if (write(1, "0123456789", size) < 0 || usleep(1000))
            return 1;
}
"""
WRITES = "syscalls:sys_enter_write"


class FlagsTest(test_record.RecordTest):
    def setUp(self):
        super().setUp()
        self.threads = self.compile("two_threads.c")
        self.writer = self.compile(self.write("writer.c", WRITER))

    def record(self, *arguments, start=RECORD, **options):
        """Returns what the recorder said. perf, if it is there, must read the file."""
        said = self.cyclops(*start, "-N", *arguments, **options).stderr
        if shutil.which("perf"):
            self.execute("perf", "report", "-f", "--stats")
        return said

    def refusal(self, *arguments, status=2):
        return self.cyclops(*RECORD, *arguments, status=status).stderr

    def attrs(self):
        return self.cyclops("evlist", "-v").stdout

    def script(self, *arguments):
        return self.cyclops("script", *arguments).stdout

    def tally(self, fields):
        return collections.Counter(self.lines("script", "-G", "-F", fields))

    def need_root(self):
        if not IS_ROOT:
            self.skipTest("this needs root")

    def need_tracepoints(self):
        probe = self.cyclops("record", "-o", os.devnull, "-e", WRITES, "true", status=(0, 1, 2))
        if probe.returncode:
            self.skipTest(probe.stderr.splitlines()[0])


class Stacks(FlagsTest):
    def test_an_ordinary_user_gets_dumps_of_the_size_asked_for(self):
        self.become_ordinary_user()
        for mode, size in ("dwarf", 8192), ("DWARF,1001", 1008), ("dwarf,65528", 65528):
            with self.subTest(mode):
                self.record("-F", "200", "--call-graph", mode, self.threads)
                self.assertIn(f"sample_stack_user: {size}", self.attrs())
                each = (self.folder / "perf.data").stat().st_size / self.tally("event").total()
                self.assertAlmostEqual(each, size, delta=1000)

    def test_live_takes_the_largest_dumps(self):
        planned = self.cyclops(*RECORD, "--dry-run", "--call-graph", "live", "true").stdout
        self.assertIn("sample_stack_user: 65528", planned)

    def test_the_largest_dumps_leave_room_for_registers(self):
        self.record("-F", "200", "--call-graph", "dwarf,65528", "-I", self.threads)
        self.assertGreater(self.script("-G", "-F", "iregs").count("ABI:2"), 20)

    def frames(self, *options):
        self.record("-e", "page-faults", "-c", "1", *options, self.writer)
        return [int(line, 16) for line in self.lines("script", "--no-inline", "-F", "ip")]

    def test_either_part_of_a_stack_can_be_left_out(self):
        self.need_root()
        for option, parts in (("-g", {0, 1}), ("--user-callchains", {0}),
                              ("--kernel-callchains", {1})):
            with self.subTest(option):
                self.assertEqual({ip >> 63 for ip in self.frames("-g", option)}, parts)

    def test_frame_pointers_are_followed_to_a_depth(self):
        frames = self.frames("--call-graph", "fp,1")
        self.assertLessEqual(len(frames), self.tally("event").total())

    def test_off_cpu_has_stacks_with_privilege(self):
        self.need_root()
        self.assertNotIn("warning", self.record("--off-cpu", self.writer, start=["record"]))
        data = (self.folder / "perf.data").read_bytes()
        self.assertIn(b"offcpu-stacks\0", data)
        self.assertIn("cpu-clock", self.lines("evlist"))
        self.assertIn("nanosleep", self.script())

    def test_off_cpu_has_switches_without(self):
        if PARANOID < 2:
            self.skipTest("ordinary users see the kernel here")
        self.become_ordinary_user()
        self.assertIn("CAP_PERFMON", self.record("--off-cpu", "--call-graph", "dwarf", self.writer))
        self.assertIn(b"offcpu-switches\0", (self.folder / "perf.data").read_bytes())
        self.assertGreaterEqual(self.script("--show-switch-events").count("SWITCH OUT"), 10)


class Contents(FlagsTest):
    def test_times_are_those_of_the_chosen_clock(self):
        for name, clock in (("CLOCK_REALTIME", time.CLOCK_REALTIME), ("1", time.CLOCK_MONOTONIC),
                            ("raw", time.CLOCK_MONOTONIC_RAW)):
            with self.subTest(name):
                before = time.clock_gettime(clock)
                self.record("-k", name, "-e", "page-faults", self.writer)
                times = [float(line.rstrip(":")) for line in self.tally("time")]
                self.assertTrue(before < min(times) <= max(times) < time.clock_gettime(clock))

    def test_registers_are_those_named(self):
        name = "IP" if platform.machine() == "x86_64" else "pc"
        for option, field in ("--user-regs", "uregs"), ("--intr-regs", "iregs"):
            with self.subTest(option):
                self.record("--all-user", "-F", "200", f"{option}={name.lower()}", self.threads)
                lines = list(self.tally(f"ip,{field}"))
                self.assertTrue(lines)
                for line in lines:
                    self.assertRegex(line, rf"^(\w+) ABI:2 {name}:0x\1$")

    def test_asking_for_a_fixed_period_does_not_change_it(self):
        self.record("-e", "page-faults", "-c", "7", "-P", self.writer)
        self.assertEqual({line for line in self.tally("period,event") if "faults" in line},
                         {"7 " + self.lines("evlist")[1] + ":"})
        self.assertIn("PERIOD", self.attrs().splitlines()[0])

    def test_plain_flags_add_their_fields(self):
        self.record("true")
        plain = self.attrs()
        for option, field in ("-R", "RAW"), ("--sample-identifier", "IDENTIFIER"):
            with self.subTest(option):
                self.record(option, "-T", "--aio", "--buildid-mmap", self.threads)
                self.assertNotIn(field, plain)
                self.assertIn(field, self.attrs())
                self.assertIn("second", self.report())

    def test_the_cpu_is_recorded(self):
        cpu = max(os.sched_getaffinity(0))
        self.record("--sample-cpu", self.threads,
                    preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
        self.assertEqual(set(self.tally("cpu")), {f"[{cpu:03}]"})

    def test_a_thread_that_ends_leaves_its_counts(self):
        for options, expected in ((), False), (("-s",), True):
            said = self.record(*options, self.threads)
            self.assertNotIn("lost", said)
            self.assertEqual("READ events" in self.cyclops("report", "--stats").stdout, expected)

    def test_switches_are_recorded(self):
        self.record("--switch-events", self.writer)
        self.assertGreaterEqual(self.script("--show-switch-events").count("SWITCH OUT"), 10)

    def test_namespaces_are_recorded_for_root_alone(self):
        self.need_root()
        self.record("--namespaces", self.threads)
        self.assertIn("PERF_RECORD_NAMESPACES", self.script("--show-namespace-events"))
        self.become_ordinary_user()
        self.assertIn("CAP_PERFMON", self.refusal("--namespaces", "true", status=1))

    def test_build_ids_can_be_left_out(self):
        self.cyclops(*RECORD, "-B", self.threads)
        self.assertEqual(list(self.home.rglob("*")), [])
        self.assertNotRegex(self.script("--show-mmap-events"), r"<[0-9a-f]{40}>.*two_threads")
        self.assertIn("second", self.report())
        self.assertNotRegex(self.cyclops("buildid-list").stdout, "[0-9a-f]{40} .*two_threads")

    def test_filters_belong_to_the_events_before_them(self):
        self.need_tracepoints()
        self.record("-e", WRITES, "--filter", "count > 2", "--filter", "count < 6 || count == 1",
                    "-e", WRITES, "--filter", "count == 10", self.writer, start=["record"])
        sizes = re.findall(r"count[:=] ?(\w+)", self.script())
        self.assertEqual([int(size, 0) for size in sizes], [3, 4, 5, 10])
        self.assertIn("'size > 1'", self.refusal("-e", WRITES, "--filter", "size > 1", "true"))

    def test_mistakes_are_named(self):
        for arguments, reason in [
            ("--call-graph dwarf,65529", "from 1 to 65528"),
            ("--call-graph live,", "from 1 to 65528"),
            ("--call-graph lbr,8", "no size"),
            ("--call-graph orc", "not fp, dwarf"),
            ("--call-graph live -m 8", "need -m 128K"),
            ("--call-graph live --user-regs=sp", "uses up the registers"),
            ("--off-cpu -D 10-20", "a pause would count"),
            ("--off-cpu --control fd:0", "a pause would count"),
            ("--off-cpu --overwrite", "stacks of waits"),
            ("-k sundial", "not monotonic"),
            ("--user-regs=zz", "the registers are"),
            ("--filter a==1", "must follow an -e with a tracepoint"),
            ("--user-callchains --kernel-callchains", "only one of"),
            ("--per-thread -a", "--per-thread needs"),
            ("-u no-such-user", "no user"),
            ("-u 0 -a", "only one of"),
            ("-G a,b", "more cgroups than"),
            (f"-G a -p {os.getpid()}", "-G cannot be used"),
        ]:
            with self.subTest(arguments):
                self.assertIn(reason, self.refusal(*arguments.split(), "true"))


class Targets(FlagsTest):
    def test_new_threads_can_be_left_out(self):
        for option in "-i", "--per-thread":
            with self.subTest(option):
                self.record(option, self.threads)
                self.assertIn("first", self.report())
                self.assertNotIn("second", self.report())

    def attach(self, *options, **how):
        """Records two_threads from when it has both threads, and returns the report."""
        process = self.start(self.threads, stdin=subprocess.PIPE, **how)
        process.stdout.readline()
        recorder = self.start_recording("-N", *(word.format(process.pid) for word in options))
        process.communicate()
        recorder.terminate()
        self.assertEqual(recorder.wait(), 0)
        return self.report()

    def test_each_running_thread_gets_a_buffer(self):
        self.assert_split(self.attach("--per-thread", "-e", "faults", "-p", "{}"),
                          {"first": 33, "second": 67})

    def test_a_user_is_sampled_and_no_other(self):
        self.need_root()
        self.start("sh", "-c", "while :; do :; done")
        self.assertIn("second", self.attach("-u", str(NOBODY - 1), user=NOBODY - 1))
        self.assertEqual(set(self.tally("comm")), {"two_threads"})

    def test_a_cgroup_confines_its_own_event(self):
        self.need_root()
        mounts = [line.split() for line in pathlib.Path("/proc/mounts").read_text().splitlines()]
        roots = ([m[1] for m in mounts if m[2] == "cgroup" and "perf_event" in m[3]]
                 or [m[1] for m in mounts if m[2] == "cgroup2"])
        if not roots or not os.access(roots[0], os.W_OK):
            self.skipTest("no cgroup can be made here")
        cgroup = pathlib.Path(roots[0], self.folder.name)
        cgroup.mkdir()
        self.addCleanup(cgroup.rmdir)
        self.compile("spin.c")
        # Clocks, since every CPU is sampled and other programs' faults could fill any buffer.
        script = f"./spin 50; echo $$ > {cgroup}/cgroup.procs; exec ./two_threads"
        self.record("-F", 500, "-e", "cpu-clock/name=inside/,cpu-clock/name=all/",
                    "-G", f",{cgroup.name},", "sh", "-c", script)
        seen = self.tally("comm,event")
        self.assertIn("two_threads inside:", seen)
        self.assertIn("spin all:", seen)
        self.assertNotIn("spin inside:", seen)


class Buffers(FlagsTest):
    def record_with_limit(self, limit, *arguments):
        if PARANOID < 0:
            self.skipTest("locked memory has no limit here")
        self.become_ordinary_user()
        return self.record(*arguments, self.threads, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_MEMLOCK, (limit, limit)))

    def test_too_large_a_size_shrinks(self):
        self.assertRegex(self.record_with_limit(0, "-m", "1G"), r"has \d+ KiB, not 1048576")
        self.assertIn("second", self.report())

    def test_small_buffers_for_dumps_are_told_and_emptied_in_time(self):
        said = self.record_with_limit(0, "--call-graph", "dwarf,65528", "-F", "1000")
        self.assertIn("ms of stacks", said)
        self.assertGreater(self.tally("event").total(), 50)


class OlderKernels(FlagsTest):
    def pretend(self, release):
        return {"MOCK_KERNEL": str(release),
                "LD_PRELOAD": str(self.compile("old_kernel.c", "-shared", "-fPIC", "-ldl")),
                "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}

    def test_only_what_a_kernel_lacks_is_given_up(self):
        since = {"LOST": 600, "build_id": 512, "DATA_PAGE_SIZE": 511, "ksymbol": 501, "WEIGHT": 0}
        options = ("-W", "--data-page-size", self.threads)
        self.record(*options)
        here = [feature for feature in since if feature in self.attrs()]
        for release in 600, 515, 511, 504, 419:
            with self.subTest(release):
                said = self.record(*options, env=self.pretend(release))
                attrs = self.attrs()
                self.assertEqual([feature for feature in here if feature in attrs],
                                 [feature for feature in here if since[feature] <= release])
                self.assertEqual("no page sizes" in said, "DATA_PAGE_SIZE" not in attrs)
                self.assertIn("second", self.report())

    def test_a_group_that_is_read_gives_up_its_children(self):
        said = self.record("-e", "{cpu-clock,faults}:S", self.threads, start=["record"],
                           env=self.pretend(515))
        self.assertIn("needs Linux 6.12", said)
        self.assertIn("first", self.report())
