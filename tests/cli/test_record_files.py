"""What is left of a recording that is killed or runs out of room, and how one is divided."""

import os
import re
import resource
import shutil
import signal
import time

from cli.test_record import FLAT, RECORD, RecordTest, shares
from support.program import TIMEOUT

RATE = ("-F", "2000")


class FileTest(RecordTest):
    def setUp(self):
        super().setUp()
        self.spin = self.compile("spin.c")

    def count(self, path="perf.data"):
        """The samples of a file that must be whole. perf, if installed, must find as many."""
        def samples(*program):
            stats = self.execute(*program, "report", "--stats", "-i", path).stdout
            return int((re.findall(r"SAMPLE events: +(\d+)", stats) or [0])[0])
        found = samples(self.program)
        if shutil.which("perf"):
            self.assertEqual(samples("perf"), found)
        return found

    def assert_named(self, path="perf.data"):
        self.assertGreater(self.report("-i", path).get("spin", 0), 80)
        self.assertIn("spin", self.lines("script", "-F", "comm", "-i", path))

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def times(self, path="perf.data"):
        return [float(line.rstrip(":")) for line in self.lines("script", "-F", "time", "-i", path)]

    def stamped(self):
        return sorted(path.name for path in self.folder.glob("perf.data." + "[0-9]" * 16))


class Killed(FileTest):
    def check(self, *options):
        spinner = self.start(self.spin)
        recorder = self.start_recording("-e", "cpu-clock/name=ticks/", "-k", "monotonic", *RATE,
                                        *options, "-p", spinner.pid)
        time.sleep(1.2)
        recorder.kill()
        killed = time.monotonic()
        recorder.wait()
        spinner.kill()
        self.assertGreater(self.count(), 50)
        self.assertGreater(max(self.times()), killed - 1)
        self.assertIn("ticks:", self.lines("script", "-F", "event"))
        self.assertIn("spin", shares(self.cyclops(*FLAT).stdout))
        self.assertIn(str(self.spin), self.cyclops("buildid-list").stdout)

    def test_plain(self):
        self.check()

    def test_compressed(self):
        self.check("-z", "-g")

    def test_live(self):
        self.check("--call-graph", "live,4096")

    def test_a_rebuild_leaves_names_missing_and_not_wrong(self):
        self.check()
        self.compile("two_threads.c", "-pthread", output="spin")
        shutil.rmtree(self.home)
        self.home.mkdir()
        result = self.cyclops(*FLAT, "--dsos", "spin")
        self.assertEqual({name[:2] for name in shares(result.stdout)}, {"0x"})
        self.assertRegex(result.stderr, "spin.*build")

    def test_the_file_is_whole_after_every_write(self):
        if not shutil.which("strace"):
            self.skipTest("strace is not installed")
        found = []
        for write in range(5, 17):
            (self.folder / "perf.data").unlink(missing_ok=True)
            self.execute("strace", "-o", os.devnull, "-e", "trace=pwrite64", "-e",
                         f"inject=pwrite64:signal=KILL:when={write}", self.program, *RECORD, *RATE,
                         "-m", "1", self.spin, "100", status=-signal.SIGKILL)
            if found or (self.folder / "perf.data").exists():
                found.append(self.count())
        self.assertEqual(found[0], 0)
        self.assertGreater(found[-1], 0)


class OutOfRoom(FileTest):
    ROOM = 96 << 10

    def assert_filled(self, said, cause):
        self.assertIn(cause, said)
        self.assertIn("is whole up to that point", said)
        self.assertGreater((self.folder / "perf.data").stat().st_size, self.ROOM - (16 << 10))
        self.assertGreater(self.count(), 500)
        self.assert_named()
        self.assertIn(str(self.spin), self.cyclops("buildid-list").stdout)

    def test_a_full_file_system(self):
        (self.folder / "small").mkdir()
        mount = f"mount -t tmpfs -o size={self.ROOM} none small"
        if not shutil.which("unshare") or self.start("unshare", "-rm", "sh", "-c", mount).wait():
            self.skipTest("a file system cannot be mounted here")
        script = mount + ' && "$@"; status=$?; cp small/perf.data .; exit $status'
        said = self.execute("unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c", script,
                            "sh", self.program, *RECORD, "-o", "small/perf.data", self.spin,
                            status=1).stderr
        self.assert_filled(said, "No space left on device")

    def test_a_limit_on_the_size_of_files(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (self.ROOM, self.ROOM))
        said = self.cyclops(*RECORD, self.spin, status=1, preexec_fn=limit).stderr
        self.assert_filled(said, "File too large")

    def test_max_size_ends_the_recording(self):
        said = self.cyclops(*RECORD, "--max-size", "40K", self.spin, status=143).stderr
        self.assertIn("--max-size", said)
        self.assertIn(f"wrote {self.count()} samples", said)
        self.assertGreaterEqual((self.folder / "perf.data").stat().st_size, 40 << 10)


class Compressed(FileTest):
    def test_dumps_shrink_and_none_is_lost(self):
        said = self.cyclops(*RECORD, *RATE, "-z", "--call-graph", "dwarf", self.spin, "200").stderr
        count = self.count()
        self.assertIn(f"wrote {count} samples", said)
        self.assertLess((self.folder / "perf.data").stat().st_size, count * 1024)

    def test_a_pipe(self):
        made = self.cyclops(*RECORD, "-z5", "-o", "-", self.spin, "100", binary=True)
        self.write("perf.data", made.stdout)
        self.assertIn(f"wrote {len(self.times())} samples", made.stderr)
        self.assert_named()


class Scheduled(FileTest):
    def test_ranges_leave_a_gap_and_names_from_before_them(self):
        spinner = self.start(self.spin)
        self.cyclops(*RECORD, "-D", "100-250,650-800", "-p", spinner.pid, "sleep", "1")
        times = self.times()
        self.assertGreater(max(b - a for a, b in zip(times, times[1:])), 0.25)
        self.assert_named()

    def test_nothing_is_sampled_before_the_delay(self):
        self.cyclops(*RECORD, "-D", "60000", self.spin, "50")
        self.assertEqual(self.count(), 0)

    def test_control(self):
        for name in "commands", "acks":
            os.mkfifo(self.folder / name)
        recorder = self.start_recording("-D", "-1", "-k", "monotonic", "--control",
                                        "fifo:commands,acks", self.spin)
        with open(self.folder / "commands", "wb", 0) as commands, \
                open(self.folder / "acks", "rb", 0) as acks:
            moments = []
            for word in b"enable", b"disable", b"stop":
                time.sleep(0.2)
                moments.append(time.monotonic())
                commands.write(word + b"\n")
                self.assertEqual(acks.read(5), b"ack\n\0")
                moments.append(time.monotonic())
        recorder.wait(TIMEOUT)
        self.assertGreater(min(self.times()), moments[0])
        self.assertLess(max(self.times()), moments[3])
        self.assert_named()


class Divided(FileTest):
    def test_each_file_stands_alone_and_together_they_have_every_sample(self):
        # The program's parent and its short-lived siblings are gone by the second file.
        said = self.cyclops(*RECORD, "--switch-output=24K", "sh", "-c",
                            f"/bin/true; {self.spin} 700; :").stderr
        names = self.stamped()
        self.assertGreater(len(names), 1)
        self.assertIn(f"wrote {sum(map(self.count, names))} samples", said)
        self.assert_named(names[1] if self.count(names[1]) > 50 else names[0])
        self.assertFalse((self.folder / "perf.data").exists())

    def test_signals_and_the_most_files(self):
        recorder = self.start_recording("--switch-output", "--switch-max-files", "2", self.spin)
        finished = []
        for _ in range(3):
            time.sleep(0.15)
            recorder.send_signal(signal.SIGUSR2)
            finished.append(recorder.stderr.readline().decode().split()[-1])
        recorder.terminate()
        recorder.wait(TIMEOUT)
        self.assertEqual(len(self.stamped()), 2)
        self.assertEqual(self.stamped()[0], finished[2])
        self.assert_named(finished[2])

    def test_by_time(self):
        self.start_recording("--switch-output=1s", self.spin)
        self.wait_until(self.stamped)
        self.assert_named(self.stamped()[0])

    def test_a_timestamp_alone(self):
        self.cyclops(*RECORD, "--timestamp-filename", self.spin, "50")
        self.assertEqual(len(self.stamped()), 1)

    def test_overwriting_keeps_the_newest_samples_and_the_oldest_names(self):
        started = time.monotonic()
        self.cyclops(*RECORD, *RATE, "--overwrite", "-m", "16K", "-k", "monotonic", "taskset", "-c",
                     min(os.sched_getaffinity(0)), self.spin, "900")
        self.assertIn(self.count(), range(200, 600))
        self.assertGreater(max(self.times()), started + 0.7)
        self.assert_named()

    def test_what_makes_no_sense_is_refused(self):
        for options, cause in ((["-z23"], "level"), (["--max-size", "10"], "size"),
                               (["--switch-output=5x"], "'5x'"), (["-D", "30-20"], "rising"),
                               (["-D", "-2"], "milliseconds"),
                               (["--switch-max-files", "2"], "needs --switch-output"),
                               (["--switch-output", "-o", "-"], "need a file"),
                               (["--overwrite", "--switch-output=1M"], "not by size")):
            self.assertIn(cause, self.cyclops(*RECORD, *options, "true", status=2).stderr)
