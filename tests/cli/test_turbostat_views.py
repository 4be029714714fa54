"""turbostat's views other than the table: --json, --csv, --prometheus and --watch."""

import csv
import fcntl
import json
import os
import re
import select
import shutil
import signal
import struct
import termios
import time
import unittest

from support.power_machines import MockMachineTest, skylake, tables, zen
from support.program import TIMEOUT, ProgramTest

ONCE = ("-q", "-i", "2", "-n", "1")
ODD_NAMES = ("--add", "msr0xe8,=1+1", "--add", 'msr0xe7,percent,a"b\\c', "--add", "msr0x10,Busy%",
             "--add", "msr0xce,raw,ratios", "--add", "msr0x1a2,average,level")
TAKE, GIVE_BACK = "\033[?1049h", "\033[?25h\033[?1049l"


class Json(MockMachineTest):
    def intervals(self, machine, *arguments):
        output = self.turbostat(machine, "--json", *arguments).stdout
        return [json.loads(line) for line in output.splitlines()]

    def test_each_interval_is_a_line(self):
        first, second = self.intervals(skylake(), "-q", "-i", "2", "-n", "2")
        self.assertEqual((first["version"], first["seconds"]), (1, 2))
        self.assertEqual(second["time"] - first["time"], 2)
        self.assertEqual([(row["core"], row["cpu"]) for row in first["cpus"]],
                         [(0, 0), (0, 2), (1, 1), (1, 3)])

    def test_it_has_the_cells_of_the_table_and_no_others(self):
        for machine in skylake(packages=2), zen():
            [table] = tables(self.turbostat(machine, *ONCE).stdout)
            [interval] = self.intervals(machine, *ONCE)
            self.assertEqual(
                [interval["summary"], *(row["values"] for row in interval["cpus"])],
                [{name: int(cell, 16) if "x" in cell else float(cell)
                  for name, cell in row.items() if cell != "-"} for row in table])

    def test_added_columns_hide_no_others_and_a_register_has_no_summary(self):
        [interval] = self.intervals(skylake(), *ONCE, *ODD_NAMES)
        values = interval["cpus"][0]["values"]
        self.assertEqual([values[name] for name in ("Busy%", "Busy%#2", 'a"b\\c', "ratios")],
                         [50, 4_800_000_000, 50, "0x80000001800"])
        self.assertNotIn("ratios", interval["summary"])

    def test_an_added_average_is_a_number_and_has_a_summary(self):
        [table] = tables(self.turbostat(skylake(), *ONCE, *ODD_NAMES).stdout)
        [interval] = self.intervals(skylake(), *ONCE, *ODD_NAMES)
        self.assertEqual([interval["summary"]["level"], interval["cpus"][0]["values"]["level"]],
                         [int(row["level"]) for row in table[:2]])


class Csv(MockMachineTest):
    def records(self, *arguments):
        output = self.turbostat(skylake(), "--csv", *arguments).stdout
        return list(csv.reader(output.splitlines()))

    def test_one_header_serves_every_interval_and_absent_cells_are_empty(self):
        records = self.records("-q", "-i", "2", "-n", "2", "--show", "CPU,Busy%,PkgWatt")
        self.assertEqual(records[0], "Time Seconds Package Core CPU Busy% PkgWatt".split())
        self.assertEqual(len(records), 1 + 2 * 5)
        self.assertEqual([record[1:] for record in records[1:4]],
                         [["2.000000", "", "", "", "22.50", "40.00"],
                          ["2.000000", "0", "0", "0", "50.00", "40.00"],
                          ["2.000000", "0", "0", "2", "25.00", ""]])

    def test_names_stay_text_in_a_spreadsheet(self):
        header, *records = self.records(*ONCE, *ODD_NAMES, "--add", "msr0x10,@a;=b")
        self.assertLessEqual({"'=1+1", "'@a;=b", 'a"b\\c', "Busy%#2"}, set(header))
        self.assertEqual({len(record) for record in records}, {len(header)})


class Prometheus(MockMachineTest):
    def export(self, machine, *arguments, **options):
        self.turbostat(machine, *ONCE, "--prometheus", "out/power.prom", *arguments, **options)
        return self.file.read_text()

    def samples(self, *arguments):
        lines = [line.rsplit(" ", 1) for line in self.export(*arguments).splitlines()
                 if not line.startswith("#")]
        samples = {series.removeprefix("cyclops_"): float(value) for series, value in lines}
        self.assertEqual(len(samples), len(lines), "a series is repeated")
        return samples

    def setUp(self):
        super().setUp()
        self.file = self.write("out/power.prom", "old\n")

    def test_values_are_in_base_units(self):
        samples = self.samples(skylake(), *ODD_NAMES)
        place = 'package="0",core="0",cpu="0"'
        for series, value in {f"busy_ratio{{{place}}}": 0.5,
                              f"busy_frequency_hertz{{{place}}}": 3e9,
                              f"interrupts_per_second{{{place}}}": 1000,
                              f'added_ratio{{{place},name="a\\"b\\\\c"}}': 0.5,
                              f'added{{{place},name="level"}}': 100 << 16,
                              'core_temperature_celsius{package="0",core="1"}': 64}.items():
            self.assertAlmostEqual(samples[series] / value, 1, 5, series)

    def test_the_summary_is_apart_from_the_rows(self):
        samples = self.samples(skylake(packages=2))
        self.assertEqual({series: watts for series, watts in samples.items()
                          if "package_power" in series},
                         {'package_power_watts{package="0"}': 40,
                          'package_power_watts{package="1"}': 60,
                          "overall_package_power_watts": 100})

    def test_every_column_has_a_name_of_its_own(self):
        self.assertNotIn("(null)", self.export(skylake(), "--show", "all", "--estimate"))

    def test_a_reader_keeps_the_old_file_and_anyone_may_read_the_new(self):
        with self.file.open() as reader:
            self.assertIn("cyclops_busy_ratio", self.export(skylake(), umask=0o077))
            self.assertEqual(reader.read(), "old\n")
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o644)
        self.assertEqual(os.listdir(self.file.parent), [self.file.name])

    def test_what_cannot_be_replaced_is_refused(self):
        os.mkfifo(self.folder / "fifo")
        for path, reason in (("fifo", "not a regular file"), ("none/a.prom", "No such file")):
            result = self.turbostat(zen(), "-q", "--prometheus", path, status=1)
            self.assertIn(reason, result.stderr)

    @unittest.skipUnless(shutil.which("promtool"), "promtool, of Prometheus, is not on PATH")
    def test_promtool_accepts_it(self):
        for machine, arguments in ((skylake(packages=2), ODD_NAMES), (zen(), ["--Joules"])):
            text = self.export(machine, "--enable", "all", "--estimate", *arguments)
            self.execute("promtool", "check", "metrics", input=text)


class Watch(ProgramTest):
    """On this machine, whose /proc/stat is enough. The layout has a unit test."""

    def watch(self, interval="0.05", **env):
        self.terminal, self.device = os.openpty()
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.close, self.device)
        self.resize(80, 24)
        self.modes = termios.tcgetattr(self.device)
        self.unread = b""
        self.process = self.start(self.program, "turbostat", "-q", "--watch", "-i", interval,
                                  stdout=self.device, env={"TERM": "xterm", **env})
        return self.process

    def resize(self, width, height):
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def read_past(self, text):
        deadline = time.monotonic() + TIMEOUT
        while text.encode() not in self.unread:
            self.assertLess(time.monotonic(), deadline, self.unread[-500:])
            status = self.process.poll()
            if select.select([self.terminal], [], [], 0.5)[0]:
                self.unread += os.read(self.terminal, 65536)
            else:
                self.assertIsNone(status, f"it ended before writing {text!r}")
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def picture(self):
        self.read_past("Busy%")
        return self.read_past("\033[24H")

    def test_a_pipe_is_refused(self):
        result = self.cyclops("turbostat", "-q", "--watch", status=2)
        self.assertIn("needs a terminal", result.stderr)

    def test_colour_and_blocks_are_for_terminals_that_want_them(self):
        for env, coloured, ascii in (({}, True, False), ({"NO_COLOR": "1"}, False, False),
                                     ({"LC_ALL": "C"}, True, True)):
            process = self.watch(**env)
            picture = self.picture()
            process.kill()
            self.assertEqual(bool(re.search(r"\033\[\d+m", picture)), coloured)
            self.assertEqual(picture.isascii(), ascii)

    def test_a_resized_window_is_redrawn_before_the_interval_ends(self):
        process = self.watch("1000")
        self.read_past("\033[24H")
        self.resize(100, 40)
        process.send_signal(signal.SIGWINCH)
        self.assertIn("first interval", self.read_past("\033[40H"))

    def test_the_terminal_is_given_back(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGUSR2:
            process = self.watch()
            self.picture()
            self.assertNotEqual(termios.tcgetattr(self.device), self.modes)
            process.send_signal(number)
            self.read_past(GIVE_BACK)
            process.wait(TIMEOUT)
            self.assertEqual(termios.tcgetattr(self.device), self.modes)

    def test_it_can_be_suspended(self):
        process = self.watch()
        self.picture()
        process.send_signal(signal.SIGTSTP)
        self.read_past(GIVE_BACK)
        os.waitpid(process.pid, os.WUNTRACED)
        self.assertEqual(termios.tcgetattr(self.device), self.modes)
        process.send_signal(signal.SIGCONT)
        self.read_past(TAKE)
        self.assertIn("core", self.picture())
