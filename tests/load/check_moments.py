"""Ctrl-C, and the end of the target, at seeded moments while a command starts and runs."""

import fcntl
import os
import random
import signal
import termios
import time
from subprocess import TimeoutExpired

from load.watchers import EVERY_FAULT, FAULTS, LIVE, LoadTest

SEED = int(os.environ.get("SEED", 1))
TRIES = 40
RECORD = ("record", "-N", *EVERY_FAULT)
TOP = ("top", "--stdio", "-d", 0.02, *EVERY_FAULT)
# Opening so many widens the moment in which a command is held before its exec.
STAT = ("stat", *FAULTS * 20)


def moments():
    """Seconds from 0.3 ms to 0.1 s, as many in each tenfold range."""
    chance = random.Random(SEED)
    return [10 ** chance.uniform(-3.5, -1) for _ in range(TRIES)]


class MomentTest(LoadTest):
    def files(self):
        return {path.name for path in self.folder.iterdir()}

    def check_files(self, before):
        """Nothing is left but a whole recording, if that. Returns whether there is one."""
        self.assertLessEqual(self.files() - before, {"perf.data"})
        if "perf.data" not in self.files():
            return False
        self.assertEqual(self.cyclops("report", "--stats").stderr, "")
        return True


class CtrlC(MomentTest):
    def interrupt(self, arguments, moment):
        """Types it at a terminal, so that the command gets it too, and from the kernel."""
        keyboard, terminal = os.openpty()
        with open(keyboard, "wb", 0) as keys, open(terminal) as stdin:
            process = self.start(self.program, *arguments, stdin=stdin, start_new_session=True,
                                 preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
            time.sleep(moment)
            keys.write(b"\x03")
            try:
                # The pipes end only when the command has ended too.
                said = process.communicate(timeout=5)[1].decode()
            except TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                self.fail("Ctrl-C was not heard")
        return process.returncode, said

    def check(self, *arguments):
        for moment in moments():
            (self.folder / "perf.data").unlink(missing_ok=True)
            before = self.files()
            with self.subTest(moment=moment):
                status, said = self.interrupt(arguments, moment)
                self.assertIn(status, (0, 128 + signal.SIGINT, -signal.SIGINT), said)
                self.assertEqual(self.check_files(before), "wrote" in said, said)

    def test_record(self):
        self.check(*RECORD, "sleep", 60)

    def test_record_live(self):
        self.check(*RECORD, *LIVE, self.crowd, "processes", 10000, 1)

    def test_record_attached(self):
        self.check(*RECORD, "-p", self.gather("threads", 100, 1).pid)

    def test_stat(self):
        self.check(*STAT, "sleep", 60)

    def test_stat_repeated(self):
        self.check(*STAT, "-r", 0, "true")

    def test_top(self):
        self.check(*TOP, "-p", self.gather("threads", 100, 1).pid)


class TargetEnds(MomentTest):
    def check(self, *arguments):
        for number, moment in enumerate(moments()):
            (self.folder / "perf.data").unlink(missing_ok=True)
            before = self.files()
            with self.subTest(moment=moment):
                crowd = self.gather("threads", 100, 1)
                process = self.start(self.program, *arguments, "-p", crowd.pid)
                time.sleep(moment / 3)
                crowd.stdin.close()
                if number % 2:  # or else it stays as a zombie
                    crowd.wait()
                said = process.communicate(timeout=10)[1].decode()
                self.assertIn(process.returncode, (0, 1), said)
                if process.returncode:
                    self.assertRegex(said, "ended|there is no process")
                self.assertEqual(self.check_files(before),
                                 arguments[0] == "record" and not process.returncode)

    def test_record(self):
        self.check(*RECORD, "-e", "{cpu-clock:u,task-clock:u}")

    def test_record_live(self):
        self.check(*RECORD, *LIVE)

    def test_record_per_thread(self):
        self.check(*RECORD, "-e", "cpu-clock:u", "--per-thread", "-m", 1)

    def test_stat(self):
        self.check("stat", *FAULTS, "-e", "{cpu-clock:u,task-clock:u}")

    def test_top(self):
        self.check(*TOP, "--iterations", 2)
