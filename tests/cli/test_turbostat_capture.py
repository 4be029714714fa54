"""turbostat's configuration lines, --why, and captures with their replay."""

import random
import re
import textwrap

from support.power_machines import (CPU_DIR, MockMachineTest, knights_landing, skylake, tables,
                                    with_powercap, zen)
from support.program import ROOT, ProgramTest

MANUAL = (ROOT / "docs" / "captures.md").read_text()
EXAMPLE = textwrap.dedent(re.search(r"    cyclops-capture 1\n.*?    end\n", MANUAL, re.S)[0])
THIRD_SNAPSHOT = """snapshot 5002000000000 0 1700000002000000000
read 0 5002000000000 0 1700000002000000000 2800000000 1464844 1367188
done
"""
TWO_INTERVALS = EXAMPLE.replace("end\n", THIRD_SNAPSHOT + "end\n")


class Configuration(MockMachineTest):
    def header(self, machine, *arguments):
        return self.turbostat(machine, "-n", "1", *arguments).stderr.splitlines()

    def test_registers_and_files_are_explained(self):
        machine = skylake(packages=2)
        machine["msrs"] |= {"0x1ad": 0x1C1E, "0x610": 0x800082D0001482F8, "0x1a2": 0x5640000}
        machine["files"][f"{CPU_DIR}/cpu{{cpu}}/cpufreq/scaling_governor"] = "powersave"
        header = self.header(machine)
        for line in ("CPUID(0): GenuineIntel 0x16 CPUID levels",
                     "TSC: 2400 MHz (24000000 Hz * 200 / 2 / 1000000)",
                     "24 * 100.0 = 2400.0 MHz base frequency",
                     "28 * 100.0 = 2800.0 MHz max turbo 2 active cores",
                     "cpu0: cpufreq governor: powersave",
                     "cpu0: MSR_PKG_CST_CONFIG_CONTROL: 0x00000003 "
                     "(UNlocked, pkg-cstate-limit=3 (pc6))",
                     "RAPL: 2759 sec. Joule Counter Range, at 95 Watts",
                     "cpu2: PKG Limit #1: ENabled (95.000 Watts, 1.000000 sec, clamp DISabled)",
                     "cpu0: MSR_IA32_TEMPERATURE_TARGET: 0x05640000 (95 C) "
                     "(100 default - 5 offset)"):
            self.assertIn(line, header)

    def test_the_xeon_phi_keeps_its_turbo_ratios_as_differences(self):
        machine = knights_landing()
        machine["msrs"]["0x1ad"] = 0x51F3E1004
        self.assertEqual([line for line in self.header(machine) if "max turbo" in line],
                         ["15 * 100.0 = 1500.0 MHz max turbo 32 active cores",
                          "16 * 100.0 = 1600.0 MHz max turbo 2 active cores"])

    def test_registers_that_cannot_be_read_are_left_out(self):
        for machine, arguments in ((skylake(root=False), ()), (skylake(), ("--no-msr",))):
            header = self.header(machine, *arguments)
            self.assertIn("CPUID(0): GenuineIntel 0x16 CPUID levels", header)
            self.assertEqual([line for line in header if "MSR_" in line], [])


class Why(MockMachineTest):
    def test_a_column_names_its_source(self):
        self.assertRegex(self.turbostat(skylake(), "--why").stdout, r"\nAvg_MHz +from .*msr/aperf")
        self.assertRegex(self.turbostat(skylake(perf=False), "--why").stdout,
                         r"\nAvg_MHz +from +MSR 0xe8")

    def test_a_missing_column_has_a_reason_and_a_remedy(self):
        self.assertRegex(self.turbostat(skylake(root=False), "--why").stdout,
                         r"\nAvg_MHz +missing +\S.*\n +remedy +\S")


class RoundTrip(MockMachineTest):
    def assert_replays(self, machine, view, *measuring):
        live = self.turbostat(machine, "--capture", "run.cap", *view, *measuring)
        replayed = self.cyclops("turbostat", "--replay", "run.cap", *view)
        self.assertEqual((replayed.stdout, replayed.stderr), (live.stdout, live.stderr))
        return live

    def test_each_vendor_and_source(self):
        for machine in (knights_landing(), zen(perf=False),
                        with_powercap(skylake(packages=2, perf=False, msrs=False))):
            live = self.assert_replays(machine, ("--show", "all"), "-n", "2")
            self.assertEqual(len(tables(live.stdout)), 2)

    def test_a_counter_that_one_cpu_lacks_is_not_zero(self):
        machine = skylake()
        del machine["files"][f"{CPU_DIR}/cpu{{cpu}}/cpufreq/scaling_cur_freq"]
        machine["files"][f"{CPU_DIR}/cpu0/cpufreq/scaling_cur_freq"] = 2_000_000
        live = self.assert_replays(machine, ("-q", "--show", "CPU,OS_MHz"), "-n", "1")
        self.assertEqual(live.stdout, "CPU\tOS_MHz\n-\t2000\n0\t2000\n2\n1\n3\n")

    def test_added_counters(self):
        live = self.assert_replays(skylake(), ("-q",), "-n", "1", "--add", "msr0x10,u32,raw,Raw",
                                   "--add", "msr0x3f9,package,percent,Deep")
        self.assertEqual(tables(live.stdout)[0][0]["Deep"], "10.00")

    def test_a_command_replays_to_standard_output(self):
        live = self.turbostat(skylake(), "--capture", "run.cap", "sleep", "3")
        replayed = self.cyclops("turbostat", "--replay", "run.cap")
        self.assertEqual(replayed.stderr + replayed.stdout, live.stderr)
        self.assertRegex(replayed.stdout, r"^3\.000000 sec\n")

    def test_cpus_that_go_and_come(self):
        live = self.assert_replays(skylake(hotplug=[(1.5, [1, 3]), (3.5, [])]), ("-q",),
                                   "-i", "1", "-n", "6")
        sizes = [len(table) for table in tables(live.stdout)]
        self.assertEqual((sizes[0], min(sizes), sizes[-1]), (5, 3, 5))

    def test_a_replay_shows_what_the_live_run_did_not(self):
        self.turbostat(skylake(), "--capture", "run.cap", "-q", "-n", "1", "--show", "CPU")
        replayed = self.cyclops("turbostat", "--replay", "run.cap", "--Joules")
        self.assertEqual(tables(replayed.stdout)[0][0]["Pkg_J"], "200.00")
        self.assertIn("base frequency", replayed.stderr)

    def test_a_capture_that_cannot_be_written_is_an_error(self):
        for path, cause in (("no/run.cap", "No such file"), ("/dev/full", "No space")):
            result = self.turbostat(zen(), "--capture", path, "-q", "-n", "1", status=1)
            self.assertRegex(result.stderr, f"{path}.*{cause}")


class Replay(ProgramTest):
    def replay(self, capture, *arguments, **options):
        self.write("run.cap", capture)
        return self.cyclops("turbostat", "--replay", "run.cap", *(arguments or ("-q",)), **options)

    def test_the_example_in_the_manual(self):
        result = self.replay(EXAMPLE)
        [[summary, _]] = tables(result.stdout)
        self.assertEqual((summary["Busy%"], summary["Bzy_MHz"]), ("50.00", "1500"))
        self.assertEqual(result.stderr, "")

    def test_however_it_was_saved(self):
        clean = self.replay(EXAMPLE).stdout
        for saved in (EXAMPLE.replace("\n", "\r\n"), "\ufeff" + EXAMPLE, EXAMPLE.upper(),
                      "\n" + EXAMPLE.replace("\n", " \n\n"), EXAMPLE.rstrip()):
            result = self.replay(saved)
            self.assertEqual((result.stdout, result.stderr), (clean, ""))

    def test_from_a_pipe(self):
        piped = self.cyclops("turbostat", "-q", "--replay", "/dev/stdin", input=EXAMPLE)
        self.assertEqual(piped.stdout, self.replay(EXAMPLE).stdout)

    def test_cut_anywhere_in_a_snapshot(self):
        first = self.replay(EXAMPLE).stdout
        start = TWO_INTERVALS.index(THIRD_SNAPSHOT)
        for length in range(start - 1, start + len(THIRD_SNAPSHOT) - 1):
            result = self.replay(TWO_INTERVALS[:length])
            self.assertEqual(result.stdout, first)
            self.assertRegex(result.stderr, r"cut short at line \d+, after 1 whole interval\n")

    def test_cut_in_the_description(self):
        self.assertIn("cut short", self.replay(EXAMPLE[:100], status=1).stderr)

    def test_damage_is_named_with_its_line(self):
        for old, new, message in (
                ("capture 1", "capture 2", "line 1: the format's version is 2"),
                ("cyclops-capture", "perf", "is not a capture"),
                ("\n", "\r", "line 1: expected the end of the line"),
                ("100 1400", "nan 1400", "line 4: expected the bus clock"),
                ("cpu 0 ", "cpu 65536 ", "line 6: expected a CPU's number"),
                ("counter tsc", "counter tsx", "line 7: expected a kind of counter"),
                ("counter mperf", "counter aperf", "line 9: aperf is described twice"),
                ('pstate"', "pstate", "line 12: expected a text, in quotes"),
                ("pstate", "p" * 5000, "line 12: expected a text, in quotes and of at most 4096"),
                ("pstate", "p" * 70000, "line 12: the line is longer than 65536 bytes"),
                ("read 0 5001", "read 1 5001", "line 18: expected the values of CPU 0"),
                (" 683594", "", "line 18: expected a counter's value"),
                (" 683594", " 683594 1", "line 18: expected the end of the line"),
                ("end\n", "end\n" + EXAMPLE, "line 21: expected nothing after 'end'")):
            self.assertIn(message, self.replay(EXAMPLE.replace(old, new), status=1).stderr)

    def test_intervals_before_the_damage_are_shown(self):
        result = self.replay(TWO_INTERVALS.replace("1464844", "x"), status=1)
        self.assertEqual(result.stdout, self.replay(EXAMPLE).stdout)

    def test_too_many_of_anything(self):
        for line, message in (("cpu {} 0 0 0 0 0 0 0 0 0\n", "8192 CPUs"),
                              ('missing idle-time "C{}" "" ""\n', "1024 counters"),
                              ("register 0 {} 0\n", "16384 registers"),
                              ('text "{}" ""\n', "16384 texts")):
            lines = "".join(line.format(number) for number in range(1, 16400))
            capture = EXAMPLE.replace("register", lines + "register")
            self.assertIn(f"more than {message}", self.replay(capture, status=1).stderr)

    def test_its_text_stays_text(self):
        capture = EXAMPLE.replace("intel_pstate", r"%s\x1b[2J\x0a").replace("modprobe", "\x1b")
        self.assertIn(r"cpufreq driver: %s\x1b[2J\x0a", self.replay(capture, "-S").stderr)
        self.assertRegex(self.replay(capture, "--why").stdout, r"remedy +\\x1b msr")

    def test_any_field_may_be_changed(self):
        chance = random.Random(5)
        values = ("0", "1", "-1", "65535", "2147483647", str(2**63 - 1), str(2**64 - 1), '""')
        for _ in range(100):
            words = re.split(r"(\s)", TWO_INTERVALS)
            numbers = [i for i, word in enumerate(words) if word[:1].isdigit()]
            words[chance.choice(numbers)] = chance.choice(values)
            view = chance.choice(("--debug", "--json", "--csv"))
            self.replay("".join(words), view, status=(0, 1))
