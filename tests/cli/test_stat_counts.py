"""Counts what a workload does a known number of times."""

import os
import pathlib
import re

from support.program import ProgramTest

COUNT = 1234
TRACEFS = pathlib.Path("/sys/kernel/tracing")
GETPPID = "syscalls:sys_enter_getppid"


class CountsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.workload = self.compile("known_counts.c", "-no-pie", "-Wl,-z,now")
        self.wrapper = ()

    def need(self, kind, **attr):
        """Asks the kernel itself, so that a fault in cyclops cannot pass for a reason to skip."""
        flags = (f"-D{name.upper()}={value}" for name, value in attr.items())
        probe = self.execute(self.compile("can_count.c", *flags), status=(0, 1))
        if probe.returncode:
            self.skipTest(f"{kind} cannot be counted here: {probe.stderr.strip()}")

    def counts(self, events, *arguments, options=()):
        said = self.execute(*self.wrapper, self.program, "stat", "-x,", "-o", "counts",
                            "-e", events, *options, self.workload, COUNT, *arguments).stderr
        rows = (self.folder / "counts").read_text()
        return [int(count) for count in re.findall(r"^(\d+),", rows, re.M)] or rows + said

    def counts_of_one_round(self, events):
        os.mkfifo(self.folder / "control")
        os.mkfifo(self.folder / "ack")
        return self.counts(events, "control", "ack",
                           options=("-D", "-1", "--control", "fifo:control,ack"))


class PageFaults(CountsTest):
    def setUp(self):
        super().setUp()
        self.need("page faults", type="PERF_TYPE_SOFTWARE", config="PERF_COUNT_SW_PAGE_FAULTS")

    def test_between_enable_and_disable(self):
        self.assertEqual(self.counts_of_one_round("page-faults:u,minor-faults:u,major-faults:u"),
                         [COUNT, COUNT, 0])

    def test_a_whole_command_adds_only_its_start(self):
        [faults] = self.counts("page-faults:u")
        self.assertIn(faults, range(COUNT, COUNT + 200))


class Breakpoints(CountsTest):
    def setUp(self):
        super().setUp()
        self.need("breakpoints", type="PERF_TYPE_BREAKPOINT")
        symbols = self.execute("nm", self.workload).stdout
        address = {name: value for value, name in re.findall(r"^(\w+) . (\w+)$", symbols, re.M)}
        self.events = f"mem:0x{address['stored']}/8:w:u,mem:0x{address['called']}:x:u"

    def test_stores_and_calls(self):
        self.assertEqual(self.counts(self.events), [COUNT, COUNT])

    def test_threads_and_children_are_included(self):
        self.assertEqual(self.counts(self.events, "family"), [3 * COUNT, 3 * COUNT])

    def test_no_inherit_leaves_them_out(self):
        self.assertEqual(self.counts(self.events, "family", options=["-i"]), [COUNT, COUNT])

    def test_repeated_runs_give_the_mean(self):
        self.assertEqual(self.counts(self.events, options=["-r", "3"]), [COUNT, COUNT])

    def test_an_ordinary_user_counts_the_same(self):
        self.become_ordinary_user()
        self.need("an ordinary user's breakpoints", type="PERF_TYPE_BREAKPOINT")
        self.assertEqual(self.counts(self.events), [COUNT, COUNT])


class Tracepoints(CountsTest):
    def setUp(self):
        super().setUp()
        if not os.path.exists(TRACEFS / "events"):
            # In a namespace of its own, the mount goes when the command does.
            self.wrapper = ("unshare", "--mount", "sh", "-c",
                            f'mount -t tracefs tracefs {TRACEFS} && exec "$@"', "sh")
        path = TRACEFS.joinpath("events", *GETPPID.split(":"), "id")
        id = self.execute(*self.wrapper, "cat", path, status=tuple(range(256)))
        if id.returncode:
            self.skipTest(f"there is no {GETPPID} to read: {id.stderr.strip()}")
        self.need("tracepoints", type="PERF_TYPE_TRACEPOINT", config=int(id.stdout))

    def test_system_calls(self):
        self.assertEqual(self.counts(GETPPID), [COUNT])

    def test_a_pattern_counts_each_match_in_threads_and_children(self):
        self.assertEqual(self.counts("syscalls:sys_*_getppid", "family"), [3 * COUNT, 3 * COUNT])

    def test_a_group_between_enable_and_disable(self):
        self.assertEqual(self.counts_of_one_round(f"{{{GETPPID},page-faults:u}}"), [COUNT, COUNT])
