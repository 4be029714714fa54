"""turbostat on the machine that runs the tests, whatever counters it has and whatever its load."""

import os
import pathlib
import sys

from support.power_machines import tables
from support.program import ProgramTest


def busy_ticks(cpu):
    """The CPU's time so far that was not idle, by the scheduler's account."""
    lines = pathlib.Path("/proc/stat").read_text().splitlines()
    [row] = [line.split()[1:] for line in lines if line.startswith(f"cpu{cpu} ")]
    user, nice, system, _idle, _waiting, irq, soft_irq, stolen = map(int, row[:8])
    return user + nice + system + irq + soft_irq + stolen


class Live(ProgramTest):
    def check_table(self):
        result = self.cyclops("turbostat", "--quiet", "--estimate", "-i", "0.2", "-n", "1")
        [[summary, *rows]] = tables(result.stdout)
        self.assertLessEqual(os.sched_getaffinity(0), {int(row["CPU"]) for row in rows})
        self.assertEqual(int(summary["IRQ"]), sum(int(row["IRQ"]) for row in rows))
        for row in (summary, *rows):
            self.assertTrue(0 <= float(row["OS_Busy%"]) <= 100, row)
            if os.uname().machine == "x86_64":
                self.assertTrue(100 < int(row["TSC_MHz"]) < 10000, row)

    def test_root_gets_a_table(self):
        if os.geteuid() != 0:
            self.skipTest("needs root")
        self.check_table()

    def test_an_ordinary_user_gets_a_table(self):
        self.become_ordinary_user()
        self.check_table()

    def test_telegrafs_command_says_nothing_on_standard_error(self):
        self.become_ordinary_user()
        result = self.cyclops("turbostat", "--quiet", "--interval", "0.05", "--show", "all",
                              "-n", "3")
        headers = [line for line in result.stdout.splitlines() if line[0].isalpha()]
        self.assertEqual((result.stderr, headers), ("", headers[:1] * 3))

    def os_busy(self, cpu):
        result = self.cyclops("turbostat", "--quiet", "--estimate", "--cpu", cpu, "-i", "0.5",
                              "-n", "1")
        return float(tables(result.stdout)[0][1]["OS_Busy%"])

    def test_a_cpu_that_spins_is_busy(self):
        cpu = max(os.sched_getaffinity(0))
        spinner = self.start(sys.executable, "-uc", "print()\nwhile True: pass")
        os.sched_setaffinity(spinner.pid, [cpu])
        spinner.stdout.readline()
        self.assertGreater(self.os_busy(cpu), 90)

    def test_a_cpu_is_no_busier_than_the_scheduler_says(self):
        # Other programs may load the CPU, so the bound comes from a span around the interval.
        cpu = min(os.sched_getaffinity(0))
        before, shown, after = busy_ticks(cpu), self.os_busy(cpu), busy_ticks(cpu)
        interval, slack = 0.5 * os.sysconf("SC_CLK_TCK"), 10
        self.assertLessEqual(shown, 100 * (after - before) / interval + slack)
