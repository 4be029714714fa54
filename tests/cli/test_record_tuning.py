"""The flags of record that tune the recorder, each by its effect."""

import re

from cli import test_record
from cli.test_record import RECORD


class Tuning(test_record.RecordTest):
    def test_those_with_nothing_to_do_take_their_values(self):
        self.cyclops(*RECORD, "-vv", "--affinity", "cpu", "--mmap-flush", "1K", "--synth", "no",
                     "--tail-synthesize", "--num-thread-synthesize", 2, "--proc-map-timeout", 500,
                     self.compile("spin.c"), 20)
        self.assertIn(" spin\n", self.cyclops("script", "-F", "ip,sym", "--addr2line", "none",
                                              "--unwind-style", "libdw").stdout)

    def test_what_the_kernel_is_asked_for(self):
        for flag, word in [("--sample-mem-info", "DATA_SRC"), ("--transaction", "TRANSACTION"),
                           ("--running-time", "TOTAL_TIME_RUNNING"), ("--no-buffering", "wakeup")]:
            with self.subTest(flag):
                self.assertNotIn(word, self.cyclops(*RECORD, "--dry-run", "true").stdout)
                self.cyclops(*RECORD, "-N", flag, "true")
                self.assertIn(word, self.cyclops("evlist", "-v").stdout)

    def test_a_strict_frequency_is_not_lowered(self):
        said = self.cyclops(*RECORD, "--strict-freq", "-F", 10**9, "true", status=1).stderr
        self.assertIn("perf_event_max_sample_rate", said)
        self.assertFalse((self.folder / "perf.data").exists())
        self.cyclops(*RECORD, "--strict-freq", "-F", "max", "-N", "true")

    def test_build_ids_of_code_without_samples(self):
        program = self.compile("spin.c")
        for flags in (), ("--buildid-all",):
            self.cyclops(*RECORD, "-c", 10**10, "-N", *flags, program, 0)
            self.assertEqual(str(program) in self.cyclops("buildid-list").stdout, bool(flags))

    def test_only_the_recorder_runs_in_real_time(self):
        self.assertIn("1 to 99", self.cyclops(*RECORD, "-r", 100, "true", status=2).stderr)
        result = self.cyclops(*RECORD, "-N", "-r", 1, "sh", "-c", "chrt -p $PPID; chrt -p $$",
                              status=(0, 1))
        if "CAP_SYS_NICE" in result.stderr:
            self.skipTest("real-time priorities are not allowed here")
        self.assertEqual(re.findall(r"policy: SCHED_(\w+)", result.stdout), ["FIFO", "OTHER"])
