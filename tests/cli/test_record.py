"""Records real workloads, and looks in the recordings for what they are known to do."""

import os
import pathlib
import re
import resource
import shutil
import signal
import subprocess
import time
import unittest

from support.program import TIMEOUT, ProgramTest

SETTING = pathlib.Path("/proc/sys/kernel/perf_event_paranoid")
PARANOID = int(SETTING.read_text()) if SETTING.exists() else None
IS_ROOT = os.geteuid() == 0
RECORD = ("record", "-e", "cpu-clock")
SPLIT = {"sixty": 60, "thirty": 30, "ten": 10}
ROW = re.compile(r"^ *([\d.]+)%.* \[[.k]\] (\S+)", re.MULTILINE)
FLAT = ("report", "--stdio", "--no-children", "-g", "none", "-s", "sym")


def shares(report):
    return {name: float(percent) for percent, name in ROW.findall(report)}


class RecordTest(ProgramTest):
    def setUp(self):
        super().setUp()
        probe = self.cyclops(*RECORD, "-o", os.devnull, "-N", "true", status=(0, 1))
        if re.search("security policy|measuring anything|CONFIG_PERF_EVENTS", probe.stderr):
            self.skipTest(probe.stderr.splitlines()[0])

    def become_ordinary_user(self):
        if PARANOID > 2:
            self.skipTest("ordinary users may not measure anything here")
        super().become_ordinary_user()

    def need_whole_cpus(self):
        if not IS_ROOT and PARANOID > 0:
            self.skipTest("sampling whole CPUs needs root")

    def split(self):
        return self.compile("split.c", "-ldl"), self.compile("split_plugin.c", "-shared", "-fPIC")

    def report(self, *arguments, **options):
        return shares(self.cyclops(*FLAT, *arguments, **options).stdout)

    def assert_split(self, found, expected=SPLIT):
        """Others' samples may be among those found, so the shares are of the expected alone."""
        self.assertLessEqual(set(expected), set(found))
        total = sum(found[name] for name in expected)
        for name, share in expected.items():
            self.assertAlmostEqual(100 * found[name] / total, share, delta=7, msg=found)

    def start_recording(self, *arguments):
        """Returns once sampling is on, which is when the file appears."""
        recorder = self.start(self.program, *RECORD, *arguments)
        deadline = time.monotonic() + TIMEOUT
        while not (self.folder / "perf.data").exists():
            self.assertIsNone(recorder.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)
        return recorder

    def start_two_threads(self):
        process = self.start(self.compile("two_threads.c"), stdin=subprocess.PIPE)
        return process, int(process.stdout.readline())


class KnownSplit(RecordTest):
    def check_split_with_stacks(self):
        self.cyclops("record", "-g", *self.split())
        found = self.report()
        self.assert_split(found)
        self.assertGreater(sum(found[name] for name in SPLIT), 80)
        totals = self.report("--children")
        self.assertAlmostEqual(totals["worker"], found["sixty"], delta=7)

    @unittest.skipUnless(IS_ROOT, "not root")
    def test_as_root(self):
        self.check_split_with_stacks()

    def test_as_an_ordinary_user(self):
        self.become_ordinary_user()
        self.check_split_with_stacks()

    def test_through_a_pipe_that_the_workload_cannot_spoil(self):
        made = self.cyclops(*RECORD, "-o", "-", "sh", "-c", 'echo noise; "$@"', "sh", *self.split(),
                            binary=True)
        self.assertIn("noise", made.stderr)
        self.assert_split(self.report("-i", "-", input=made.stdout))

    def test_after_a_rebuild(self):
        self.cyclops(*RECORD, *self.split())
        self.compile("two_threads.c", output="split")
        (self.folder / "split_plugin").unlink()
        self.assert_split(self.report())

    def test_without_the_cache_there_are_still_build_ids(self):
        self.cyclops(*RECORD, "-N", *self.split())
        self.assertEqual(list(self.home.rglob("elf")), [])
        listed = self.cyclops("buildid-list").stdout
        self.assertRegex(listed, r"[0-9a-f]{40} .*/split_plugin\n")
        self.assertIn("[kernel.kallsyms]", listed)

    def test_perf_reads_a_file_and_a_pipe(self):
        if not shutil.which("perf") or self.execute("perf", "version", status=(0, 1, 2)).returncode:
            self.skipTest("perf is not installed")
        self.cyclops(*RECORD, "-g", *self.split())
        self.assert_split(shares(self.execute("perf", *FLAT, "-i", "perf.data").stdout))
        stream = self.cyclops(*RECORD, "-g", "-o", "-", *self.split(), binary=True).stdout
        self.assert_split(shares(self.execute("perf", *FLAT, "-i", "-", input=stream).stdout))
        self.assertIn("worker", self.execute("perf", "script", "-i", "-", input=stream).stdout)


class Targets(RecordTest):
    def test_a_process_is_followed_to_its_end(self):
        process, _ = self.start_two_threads()
        recorder = self.start_recording("-p", f"{process.pid},{process.pid}")
        process.stdin.close()
        self.assertEqual(recorder.wait(TIMEOUT), 0)
        self.assert_split(self.report(), {"first": 33, "second": 67})

    def test_a_thread_is_sampled_alone(self):
        process, tid = self.start_two_threads()
        recorder = self.start_recording("-t", tid)
        process.stdin.close()
        self.assertEqual(recorder.wait(TIMEOUT), 0)
        found = self.report()
        self.assertGreater(found["second"], 80)
        self.assertNotIn("first", found)

    def test_all_cpus_include_what_already_ran(self):
        self.need_whole_cpus()
        process, _ = self.start_two_threads()
        recorder = self.start_recording("-a", "-N")
        process.communicate(timeout=TIMEOUT)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(TIMEOUT), 0)
        self.assert_split(self.report("--comms", "two_threads"), {"first": 33, "second": 67})

    def test_one_cpu_knows_programs_that_were_loaded_on_another(self):
        self.need_whole_cpus()
        cpus = sorted(os.sched_getaffinity(0))
        recorder = self.start_recording("-C", cpus[-1], "-N")
        os.sched_setaffinity(0, cpus[:1])
        self.addCleanup(os.sched_setaffinity, 0, cpus)
        process, tid = self.start_two_threads()
        os.sched_setaffinity(tid, cpus[-1:])
        process.communicate(timeout=TIMEOUT)
        recorder.terminate()
        self.assertEqual(recorder.wait(TIMEOUT), 0)
        found = self.report("--comms", "two_threads")
        self.assertIn("second", found)
        self.assertEqual("first" in found, len(cpus) == 1)

    def test_a_denial_names_the_setting(self):
        if PARANOID < 1:
            self.skipTest("anyone may sample whole CPUs here")
        self.become_ordinary_user()
        said = self.cyclops(*RECORD, "-a", "true", status=1).stderr
        self.assertIn("sysctl kernel.perf_event_paranoid=0", said)


class Sampling(RecordTest):
    def count(self, *arguments):
        said = self.cyclops(*RECORD, *arguments, self.compile("two_threads.c")).stderr
        return int(re.search(r"wrote (\d+) samples", said)[1])

    def test_the_rate_follows_the_frequency_or_the_period(self):
        # The workload takes 150 ms; the clock also runs while a virtual CPU is kept waiting.
        self.assertIn(self.count("-F", "1000"), range(100, 400))
        self.assertIn(self.count("-c", "10000000"), range(8, 40))

    def test_each_event_has_its_samples(self):
        self.cyclops(*RECORD, "-e", "page-faults:u", self.compile("two_threads.c"))
        said = self.cyclops(*FLAT).stdout
        self.assertRegex(said, r"(?s)Samples: [1-9].* event 'cpu-clock.*event 'page-faults:u'")

    def test_a_fallback_to_the_clock_is_told_once(self):
        said = self.cyclops("record", "true").stderr
        fell_back = "cpu-clock" in self.cyclops("evlist").stdout
        self.assertEqual(said.count("cpu-clock"), int(fell_back))
        self.assertEqual(self.cyclops("record", "-q", "true").stderr, "")

    def test_lost_samples_are_told(self):
        script = 'kill -STOP $PPID; "$0"; kill -CONT $PPID; "$0"'
        made = self.cyclops(*RECORD, "-m", "1", "sh", "-c", script, self.compile("two_threads.c"))
        self.assertRegex(made.stderr, r"lost \d{3,} samples .* to full buffers")


class Ending(RecordTest):
    def test_the_status_is_the_workloads(self):
        self.cyclops(*RECORD, "sh", "-c", "exit 7", status=7)
        said = self.cyclops(*RECORD, "sh", "-c", "kill -KILL $$", status=137).stderr
        self.assertIn("sh: Killed", said)

    def test_a_signal_finishes_the_file_and_ends_the_workload(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            script = f'"$0"; kill -{int(number)} $PPID; exec sleep 600'
            self.cyclops(*RECORD, "sh", "-c", script, self.compile("two_threads.c"), status=143)
            self.assert_split(self.report(), {"first": 33, "second": 67})

    def test_a_child_left_behind_is_not_waited_for(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.cyclops(*RECORD, "sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 &", stdin=reader)

    def test_a_file_that_cannot_grow_is_an_error(self):
        self.skip_with_coverage()

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        made = self.cyclops(*RECORD, self.compile("two_threads.c"), preexec_fn=limit, status=1)
        self.assertIn("cannot write perf.data: File too large", made.stderr)


class Files(RecordTest):
    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("perf.data*")}

    def test_the_earlier_file_is_kept_and_the_new_one_is_private(self):
        self.write("perf.data", "earlier")
        self.cyclops(*RECORD, "true")
        self.assertEqual(self.contents()["perf.data.old"], b"earlier")
        self.assertEqual((self.folder / "perf.data").stat().st_mode & 0o777, 0o600)

    def test_a_recording_that_cannot_start_says_why_and_disturbs_nothing(self):
        self.write("perf.data", "earlier")
        self.write("perf.data.old", "earliest")
        before = self.contents()
        for arguments, status, reason in [
            (["no-such-command"], 127, "cannot run no-such-command"),
            (["./perf.data"], 126, "Permission denied"),
            (["-p", "99999999"], 1, "no process 99999999"),
            (["-p", "me"], 2, "'me' is not the id of a process"),
            (["-a", "-p", "1"], 2, "only one of"),
            (["-C", "60000", "true"], 2, "CPU 60000"),
            (["-e", "cycels", "true"], 2, "cycles"),
            (["-F", "0", "true"], 2, "--freq"),
            (["-F", "9", "-c", "9", "true"], 2, "only one of"),
            (["-m", "8X", "true"], 2, "--mmap-pages"),
            (["--kcore", "true"], 2, "--kcore: this option is not supported"),
            (["-o", "missing/file", "touch", "perf.data.ran"], 1, "cannot create missing/file"),
        ]:
            with self.subTest(arguments):
                self.assertIn(reason, self.cyclops(*RECORD, *arguments, status=status).stderr)
                self.assertEqual(self.contents(), before)

    def test_the_header_describes_the_machine_in_sysfs_path(self):
        self.write("sys/devices/system/cpu/online", f"{min(os.sched_getaffinity(0))}\n")
        self.write("sys/devices/system/cpu/present", "0-1023\n")
        self.cyclops(*RECORD, "true", env={"SYSFS_PATH": str(self.folder / "sys")})
        header = self.cyclops("report", "--header-only").stdout
        self.assertIn("nrcpus online : 1\n", header)
        self.assertIn("nrcpus avail : 1024\n", header)


class Profile(RecordTest):
    def test_an_output_that_cannot_be_read_back_is_refused_at_once(self):
        said = self.cyclops("profile", "-o", os.devnull, "touch", "ran", status=2).stderr
        self.assertIn("must be a file", said)
        self.assertFalse((self.folder / "ran").exists())

    def test_the_summary_shows_the_split_and_keeps_the_recording(self):
        summary = self.cyclops("profile", "-o", "kept.data", "--", *self.split()).stdout
        functions, _, paths = summary.partition("Path, from")
        rows = re.findall(r"(?m)^ *([\d.]+)% +[\d.]+% +\S+ +(\w+) ", functions)
        self.assert_split({name: float(share) for share, name in rows})
        self.assertRegex(paths, r"% +sixty")
        self.assert_split(self.report("-i", "kept.data"))

    def test_it_returns_the_status_of_the_command(self):
        self.cyclops("profile", "--", "sh", "-c", "exit 7", status=7)
