"""turbostat's options, signals and keys, on this machine."""

import os
import pty
import signal
import subprocess

from support.program import TIMEOUT, ProgramTest

SUMMARY = ("turbostat", "--quiet", "--Summary", "--show", "Time_Of_Day_Seconds")


class Options(ProgramTest):
    def header(self, *options):
        return self.lines("turbostat", "-q", "-i", "0.01", "-n", "1", *options)[0]

    def test_a_long_option_has_one_dash_or_two_and_may_be_cut(self):
        self.assertEqual(self.header("-sh", "CPU,Core", "--hi=Core", "-enable", "usec"), "usec CPU")

    def test_estimates_reach_a_pipe_only_when_asked_for(self):
        self.assertNotIn("OS_Busy%", self.header("--show", "all"))
        self.assertIn("OS_Busy%", self.header("--show", "CPU", "--estimate"))
        self.assertEqual(self.header("--show", "OS_Busy%"), "OS_Busy%")

    def test_a_terminal_gets_estimates_in_place_of_counters(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.cyclops("turbostat", "-q", "-S", "-i", "0.01", "-n", "1", "-M", "-P", stdout=theirs)
        with open(ours, "rb", closefd=False) as screen:
            self.assertIn(b"OS_Busy%", screen.readline())

    def test_mistakes_are_named_and_cost_no_file(self):
        kept = self.write("kept", "precious")
        for options, words in ((("--show", "Buzy%"), "Busy%"), (("--Dump",), "--capture"),
                               (("-i", "nan"), "--interval"), (("--json", "--csv"), "one of"),
                               (("--replay", "./kept"), "the same file"),
                               (("--replay", "other", "true"), "a command")):
            with self.subTest(options):
                result = self.cyclops("turbostat", "--out", "kept", *options, status=2)
                self.assertIn(words, result.stderr)
                self.assertEqual(kept.read_text(), "precious")


class Intervals(ProgramTest):
    def start_in_a_long_interval(self, *options):
        """Ends the first interval with Enter, which shows that the program is ready."""
        process = self.start(self.program, *SUMMARY, "-i", "1000", *options,
                             stdin=subprocess.PIPE, bufsize=0)
        process.stdin.write(b"\n")
        self.assertEqual(process.stdout.readline(), b"Time_Of_Day_Seconds\n")
        self.assertGreater(float(process.stdout.readline()), 0)
        return process

    def assert_ends_after_one_row(self, process):
        self.assertEqual(process.wait(TIMEOUT), 0)
        self.assertEqual(len(process.stdout.readlines()), 1)
        self.assertEqual(process.stderr.read(), b"")

    def test_sigusr1_ends_an_interval(self):
        process = self.start_in_a_long_interval("-n", "2")
        process.send_signal(signal.SIGUSR1)
        self.assert_ends_after_one_row(process)

    def test_sigint_prints_the_interval_so_far(self):
        process = self.start_in_a_long_interval()
        process.send_signal(signal.SIGINT)
        self.assert_ends_after_one_row(process)

    def test_q_ends_the_run(self):
        process = self.start_in_a_long_interval()
        process.stdin.write(b"q\n")
        self.assert_ends_after_one_row(process)


class Commands(ProgramTest):
    def test_the_command_keeps_its_input_output_and_status(self):
        result = self.cyclops(*SUMMARY, "sh", "-c", "cat; exit 3", input="text\n", status=3)
        self.assertEqual(result.stdout, "text\n")
        self.assertRegex(result.stderr, r"^\d+\.\d{6} sec\nTime_Of_Day_Seconds\n")

    def test_a_missing_command_is_named(self):
        self.assertIn("nothing", self.cyclops(*SUMMARY, "./nothing", status=127).stderr)
