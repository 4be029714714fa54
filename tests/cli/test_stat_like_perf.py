"""Compares `stat` and `list --json` with the perf 7.3 that $CYCLOPS_REFERENCE_PERF names."""

import json
import os
import re
import unittest

from support.program import ProgramTest

PERF = os.environ.get("CYCLOPS_REFERENCE_PERF")
FORMATS = {"text": [], "csv": ["-x,"], "json": ["-j"]}
AGGREGATIONS = ["-a", "-C 0", "-a -A"] + [
    f"-a --per-{unit}" for unit in ("core", "socket", "die", "node", "cache", "cluster")]
EVENTS = "-e task-clock,page-faults"
# perf leaves out a spread of 0, which a count of faults may or may not have.
REPEATED = "-r 2 -e task-clock,cpu-clock"
INTERVALS = "-I 10 --interval-count 2"

# Not the digits in a name, such as CPU0 or S0-D0-C1.
NUMBER = re.compile(r"( *)(?<![\w.-])\d+(\.\d+)?(?![\w-])")
PERF_WARNING = re.compile(r"^Warning:\n.*\n", re.M)


def masked(output, aligned):
    """Keeps each number's decimal places and, if `aligned`, the column where it ends."""
    def mask(number):
        shape = "N" + re.sub(r"\d", "n", number[2] or "")
        return shape.rjust(len(number[0])) if aligned and number[1] else number[1] + shape

    return NUMBER.sub(mask, output)


@unittest.skipUnless(PERF, "CYCLOPS_REFERENCE_PERF does not name a perf 7.3 to compare with")
class LikePerf(ProgramTest):
    def assert_alike(self, arguments):
        for name, flags in FORMATS.items():
            command = ["stat", *flags, *arguments.split()]
            perf = self.execute(PERF, *command, status=tuple(range(-64, 256)))
            if "perf_event_paranoid" in perf.stderr:
                self.skipTest("perf_event_paranoid does not let this user count that")
            with self.subTest(" ".join(command)):
                ours, theirs = self.cyclops(*command).stderr, PERF_WARNING.sub("", perf.stderr)
                self.assertEqual(masked(ours, name == "text"), masked(theirs, name == "text"))

    def busy_process(self):
        """Its threads run in every interval, so that none is ever `<not counted>`."""
        process = self.start(self.compile("restless.c"))
        process.stdout.readline()
        return process.pid

    def test_a_command(self):
        self.assert_alike(f"{EVENTS} true")

    def test_a_command_repeated(self):
        self.assert_alike(f"{REPEATED} true")

    def test_a_command_at_intervals(self):
        self.assert_alike(f"{EVENTS} -I 10000 true")

    def test_groups_and_times(self):
        self.assert_alike("-e {task-clock,page-faults:u},duration_time true")

    def test_no_events(self):
        self.assert_alike("-n true")

    def test_each_aggregation(self):
        for mode in AGGREGATIONS:
            self.assert_alike(f"{EVENTS} {mode} true")

    def test_each_aggregation_repeated(self):
        for mode in AGGREGATIONS:
            self.assert_alike(f"{REPEATED} {mode} true")

    def test_each_aggregation_at_intervals(self):
        for mode in AGGREGATIONS:
            self.assert_alike(f"{EVENTS} {mode} {INTERVALS}")

    def test_a_summary_after_intervals(self):
        for mode in ("-a", "-a -A", "-a --per-socket"):
            self.assert_alike(f"{EVENTS} {mode} {INTERVALS} --summary")

    def test_a_process_and_its_threads(self):
        pid = self.busy_process()
        for target in (f"-p {pid}", f"-t {pid}", f"-p {pid} --per-thread"):
            self.assert_alike(f"{EVENTS} {target} --timeout 100")
            self.assert_alike(f"{EVENTS} {target} -I 100 --interval-count 1")

    def test_list_has_the_keys_of_each_kind_of_entry(self):
        ours, theirs = ({entry.get("EventName"): entry
                         for entry in json.loads(self.execute(program, "list", "--json").stdout)}
                        for program in (self.program, PERF))
        shared = ours.keys() & theirs.keys() - {None}
        self.assertLessEqual({"task-clock", "duration_time"}, shared)
        lacking = {(theirs[name]["EventType"], key)
                   for name in shared for key in theirs[name].keys() - ours[name].keys()}
        self.assertEqual(lacking, set())
