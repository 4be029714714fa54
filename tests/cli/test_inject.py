"""inject, archive, buildid-cache and stat's files, which scripts written for perf call."""

import platform
import shutil

from support.program import ProgramTest

RECORD = ("record", "-e", "cpu-clock:u", "-F", "1000")


class Names(ProgramTest):
    def setUp(self):
        super().setUp()
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("the workload has no code for this processor")
        self.jit = self.compile("tiny_jit.c")

    def forget_files(self):
        for path in self.folder.glob("jit*"):
            path.unlink()
        shutil.rmtree(self.home)
        self.home.mkdir()

    def names(self, *arguments, **options):
        return {line.split()[1] for line in self.lines("script", "-F", "ip,sym", *arguments,
                                                       **options)}

    def test_injected_code_travels_in_an_archive(self):
        self.cyclops(*RECORD, "-k", "1", self.jit, "dump", "30")
        self.cyclops("inject", "-j", "-i", "perf.data", "-o", "G")
        self.cyclops("archive", "G")
        self.forget_files()
        self.assertNotIn("first", self.names("-i", "G"))
        self.assertIn("jitted-", self.cyclops("buildid-cache", "-M", "G").stdout)
        self.cyclops("archive", "--unpack", "G.tar.bz2")
        self.assertLessEqual({"first", "second"}, self.names("-i", "G"))
        self.assertNotIn("jitted-", self.cyclops("buildid-cache", "-M", "G").stdout)

    def test_a_pipe_keeps_its_samples_and_gains_ids(self):
        piped = self.cyclops(*RECORD, "-o", "-", "sh", "-c", "while [ $((i+=1)) -lt 20000 ]; "
                             "do :; done", binary=True).stdout
        again = self.cyclops("inject", "-b", input=piped, binary=True).stdout
        self.cyclops("inject", "-o", "G", input=again)
        self.assertEqual(self.lines("script", "-i", "G"), self.lines("script", input=piped))
        self.assertRegex(self.cyclops("buildid-list", "-i", "G").stdout, r"[0-9a-f]{40} /.*sh\n")

    def test_the_input_is_not_lost_to_the_backup(self):
        self.write("G", "earlier")
        self.write("G.old", "input")
        self.cyclops("inject", "-i", "G.old", "-o", "G", status=2)
        self.assertEqual((self.folder / "G.old").read_text(), "input")

    def test_adding_and_dropping(self):
        entry = f"{self.lines('buildid-list', '-i', self.jit)[0]} {self.jit}"
        for drop in ("-r", "tiny_jit"), ("-p", "tiny_jit"), ("-P",):
            self.cyclops("buildid-cache", "-a", "nothing,tiny_jit", status=1)
            self.assertEqual(self.lines("buildid-cache", "-u", "tiny_jit", "-l"), [entry])
            self.assertEqual(self.lines("buildid-cache", *drop, "-l"), [])


class Counts(ProgramTest):
    def test_a_report_repeats_what_was_printed(self):
        for when in (), ("-I", "20"):
            live = self.cyclops("stat", "record", "-x,", *when, "-e", "task-clock,faults", "-o",
                                "F", "sleep", "0.05")
            self.assertIn("task-clock", live.stderr)
            self.assertEqual(self.cyclops("stat", "-x,", "report", "-i", "F").stderr, live.stderr)

    def test_through_a_pipe(self):
        piped = self.cyclops("stat", "record", "-e", "faults", "echo", "word", binary=True)
        self.assertRegex(self.cyclops("stat", "report", input=piped.stdout).stderr, r"\d +faults")
        self.assertIn("for each cpu",
                      self.cyclops("stat", "report", "-A", input=piped.stdout, status=1).stderr)
