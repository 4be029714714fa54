"""Runs one command and measures what it cost."""

import ctypes
import os
import signal
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

PR_SET_CHILD_SUBREAPER = 36


class Failed(Exception):
    pass


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def _launch(command: list[str], home: Path, limit: int) -> tuple[int, Cost]:
    # Some perfs leave addr2line unwaited, and its time counts too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "LC_ALL": "C", "DEBUGINFOD_URLS": ""}
    with open(home / "stdout", "wb") as out, open(home / "stderr", "wb") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=out,
                                 stderr=errors, start_new_session=True)
    for number in (signal.SIGALRM, signal.SIGINT):
        signal.signal(number, lambda *_: os.killpg(child.pid, signal.SIGKILL))
    signal.alarm(limit)
    wall = cpu = megabytes = 0.0
    try:
        while True:
            pid, status, usage = os.wait4(-1, 0)
            cpu += usage.ru_utime + usage.ru_stime
            megabytes = max(megabytes, usage.ru_maxrss / 1024)
            if pid == child.pid:
                wall = time.perf_counter() - start
                child.returncode = os.waitstatus_to_exitcode(status)
    except ChildProcessError:
        signal.alarm(0)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return child.returncode, Cost(wall, cpu, megabytes)


class Timer:
    """Make one early: a child's peak memory starts from its parent's, which must stay small."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.launcher = ProcessPoolExecutor(1)
        self.launcher.submit(int).result()

    def close(self) -> None:
        self.launcher.shutdown()

    def run(self, command: list[str], home: Path) -> Cost:
        """Leaves the command's output in `home`, as stdout and stderr."""
        status, cost = self.launcher.submit(_launch, command, home, self.limit).result()
        if cost.wall >= self.limit:
            raise Failed("timed out")
        if status:
            errors = (home / "stderr").read_text(errors="replace").strip()
            raise Failed(f"status {status}: " + errors.partition("\n")[0])
        return cost
