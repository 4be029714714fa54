"""Counts and samples on QEMU's emulated PMU, where the true numbers are known: ./dev test-arm64."""

import functools
import re
import subprocess
import sys
import unittest

from arm64.guest import BUILD, CYCLES_PER_INSTRUCTION, HERE, Guest

# The programs that loops.S is built into, and the instructions that each runs.
LOOPS = {"short": 1_000_000, "long": 200_000_000}
OUTSIDE_THE_LOOPS = 12
SPLIT = {"sixty": 60, "thirty": 30, "ten": 10}
GENERAL_COUNTERS = 6  # and one more counts only cycles


@functools.cache
def guest():
    for name, instructions in LOOPS.items():
        subprocess.run(["aarch64-linux-gnu-gcc", "-static", "-nostdlib", "-o", BUILD / name,
                        f"-DINSTRUCTIONS={instructions}", HERE / "loops.S"], check=True)
    booted = Guest([BUILD / "cyclops" / "cyclops", *(BUILD / name for name in LOOPS)])
    unittest.addModuleCleanup(booted.close)
    return booted


def instructions(times):
    return ",".join(["instructions:u"] * times)


class GuestTest(unittest.TestCase):
    def cyclops(self, arguments, status=0):
        result = guest().run(f"cyclops {arguments}")
        self.assertEqual(result.returncode, status, result.stderr)
        return result


class Stat(GuestTest):
    def rows(self, arguments):
        """The count and the percentage of the time that it was counted for, of each event."""
        lines = self.cyclops(f"stat -x, {arguments}").stderr.splitlines()
        return [(int(row[0]), float(row[4])) for row in (line.split(",") for line in lines)]

    def assert_exact(self, rows, program):
        for row in rows:
            self.assertEqual(row, (LOOPS[program] + OUTSIDE_THE_LOOPS, 100))

    def test_instructions_are_exact(self):
        for program in LOOPS:
            [row] = self.rows(f"-e instructions:u {program}")
            self.assert_exact([row], program)

    def test_each_way_to_name_an_event_counts_the_same(self):
        rows = self.rows("-e r8:u,inst_retired:u,armv8_pmuv3/inst_retired/u,armv8_pmuv3/event=8/u"
                         " short")
        self.assertEqual(len(rows), 4)
        self.assert_exact(rows, "short")

    def test_instructions_per_cycle(self):
        said = self.cyclops("stat long").stderr
        ipc = re.search(r"instructions +# +([\d.]+)", said)
        self.assertTrue(ipc, said)
        self.assertEqual(float(ipc[1]), 1 / CYCLES_PER_INSTRUCTION)

    def test_multiplexed_counts_are_scaled_to_within_one_percent(self):
        rows = self.rows(f"-e {instructions(14)} long")
        self.assertEqual(len(rows), 14)
        for count, coverage in rows:
            self.assertAlmostEqual(count / LOOPS["long"], 1, delta=0.01)
            self.assertAlmostEqual(coverage, 100 * GENERAL_COUNTERS / 14, delta=10)

    def test_exact_runs_once_for_each_pass_and_multiplexes_nothing(self):
        rows = self.rows(f"--exact -e {instructions(14)} short")
        self.assertEqual(len(rows), 14)
        self.assert_exact(rows, "short")
        runs = self.cyclops(f"stat --exact -e {instructions(14)} echo run").stdout
        self.assertEqual(runs, "run\n" * 3)

    def test_a_group_that_fills_the_counters_runs(self):
        rows = self.rows(f"-e '{{{instructions(GENERAL_COUNTERS)},cycles:u}}' short")
        self.assertEqual(len(rows), GENERAL_COUNTERS + 1)
        self.assert_exact(rows[:-1], "short")

    def assert_group_explained(self, size):
        arguments = f"-e '{{{instructions(size)}}}' short"
        table, _, explanation = self.cyclops(f"stat {arguments}").stderr.partition("time elapsed")
        self.assertEqual(len(re.findall(r"<not \w+> +instructions", table)), size, table)
        self.assertRegex(" ".join(explanation.split()), "group can never run.*counters 0-5")
        lines = self.cyclops(f"stat -x, {arguments}").stderr.splitlines()
        self.assertEqual([line[:4] for line in lines], ["<not"] * size)

    def test_a_group_that_opens_and_never_runs_is_explained(self):
        """The kernel leaves a disabled leader out when it checks that a group fits."""
        self.assert_group_explained(GENERAL_COUNTERS + 1)

    def test_a_group_that_the_kernel_refuses_is_explained(self):
        self.assert_group_explained(GENERAL_COUNTERS + 3)

    def test_a_weak_group_is_split_and_not_blamed_for_a_missed_turn(self):
        said = self.cyclops(f"stat -e '{{{instructions(14)}}}:W' short").stderr
        self.assertRegex(said, r"\d +instructions")
        self.assertIn("before its turn", said)
        self.assertNotIn("can never run", said)

    def test_an_event_that_the_pmu_lacks_does_not_stop_the_others(self):
        said = self.cyclops("stat -e branches:u,instructions:u short").stderr
        table, _, explanation = said.partition("time elapsed")
        self.assertRegex(table, r"<not supported> +branches")
        self.assertRegex(table, r"\d +instructions")
        self.assertIn("branches", explanation)
        self.assertNotIn("no hardware counters", explanation)


class Record(GuestTest):
    def assert_split(self):
        report = self.cyclops("report --stdio -s sym").stdout
        shares = {name: float(share) for share, name in re.findall(r"([\d.]+)% +\S+ (\w+)", report)}
        for name, share in SPLIT.items():
            self.assertAlmostEqual(shares.get(name, 0), share, delta=2, msg=report)

    def test_a_period_of_cycles_gives_the_known_samples(self):
        period = 1_000_000
        self.cyclops(f"record -e cycles:u -c {period} long")
        samples = self.cyclops("script -F ip").stdout.split()
        self.assertAlmostEqual(len(samples), LOOPS["long"] * CYCLES_PER_INSTRUCTION / period,
                               delta=1)
        self.assert_split()

    def test_cycles_are_the_default(self):
        self.cyclops("record long")
        self.assertIn("cycles", self.cyclops("evlist").stdout)
        self.assert_split()


def main():
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in sys.argv[1:]] or None
    tests = loader.loadTestsFromModule(sys.modules[__name__])
    result = unittest.TextTestRunner(sys.stdout, descriptions=False, verbosity=2).run(tests)
    failed = len(result.failures) + len(result.errors)
    print(f"{result.testsRun - failed} passed, {failed} failed")
    return 0 if result.testsRun and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
