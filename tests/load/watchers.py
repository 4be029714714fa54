"""record, stat and top, each attached to a crowd (tests/workloads/crowd.c) to count its faults."""

import json
import os
import resource
import signal
import subprocess
import time

from support.program import TIMEOUT, ProgramTest

FAULTS = ("-e", "page-faults:u")
EVERY_FAULT = (*FAULTS, "-c", 1)
LIVE = ("--call-graph", "live,1024")


def file_limit(soft, hard):
    """Options that start a command with these limits on open files."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


class Refused(Exception):
    """The command ended before it had attached. The argument is what it said."""


class Watcher:
    """It has attached when it is made. `finish()` gives the faults seen and those reported lost."""

    def check_alive(self):
        if self.process.poll() is not None:
            self.test.assertEqual(self.process.returncode, 1)
            raise Refused(self.process.stderr.read().decode())

    def wait_until(self, condition):
        while not condition():
            self.check_alive()
            time.sleep(0.002)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        out, said = self.process.communicate(timeout=TIMEOUT)
        self.said = said.decode()
        self.test.assertEqual(self.process.returncode, 0, self.said)
        return out


class Record(Watcher):
    def __init__(self, test, pid, *flags, **options):
        self.test, self.path = test, test.folder / "perf.data"
        self.path.unlink(missing_ok=True)
        self.process = test.start(test.program, "record", "-N", *EVERY_FAULT, "-p", pid, *flags,
                                  **options)
        self.wait_until(self.path.exists)

    def finish(self):
        self.stop()
        report = json.loads(self.test.cyclops("report", "--json", "-s", "comm").stdout)
        samples, lost = self.test.stats()["records"].get("SAMPLE", 0), report["lost_samples"]
        self.test.assertIn(f"wrote {samples} sample", self.said)
        self.test.assertEqual(f"lost {lost} sample" in self.said, lost > 0, self.said)
        return samples, lost


class Stat(Watcher):
    def __init__(self, test, pid, *flags, **options):
        self.test = test
        self.process = test.start(test.program, "stat", *FAULTS, "-x,", "-I", 50, "--log-fd", 1,
                                  "-p", pid, *flags, bufsize=0, **options)
        if not self.process.stdout.readline():
            self.process.wait()
            self.check_alive()

    def finish(self):
        counts = [line.split(",")[1] for line in self.stop().decode().splitlines()]
        return sum(int(count) for count in counts if count != "<not counted>"), 0


class Top(Watcher):
    def __init__(self, test, pid, *flags, **options):
        self.test, self.path = test, test.folder / "updates"
        with open(self.path, "w") as updates:
            self.process = test.start(test.program, "top", "--json", "-z", "-d", 0.05, "-s", "dso",
                                      *EVERY_FAULT, "-p", pid, *flags, stdout=updates, **options)
        self.wait_until(lambda: self.path.stat().st_size)

    def finish(self):
        self.stop()
        updates = [json.loads(line) for line in self.path.read_text().splitlines()]
        rows = [row for update in updates for table in update["tables"] for row in table["rows"]]
        self.objects = {row["keys"]["dso"] for row in rows}
        return sum(row["shares"][0]["samples"] for row in rows), updates[-1]["lost_samples"]


class LoadTest(ProgramTest):
    def setUp(self):
        super().setUp()
        probe = self.compile("can_count.c", "-DTYPE=1", "-DCONFIG=0")
        if self.execute(probe, status=(0, 1)).returncode:
            self.skipTest("this machine does not allow perf_event_open")
        self.crowd = self.compile("crowd.c", "-Wl,-z,now")

    def need_files(self, threads):
        if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < threads * os.cpu_count() + 100:
            self.skipTest("the hard limit on open files is too low")

    def gather(self, *arguments):
        """Starts a crowd, and returns it when it waits for its first round."""
        crowd = self.start(self.crowd, *arguments, stdin=subprocess.PIPE, bufsize=0)
        self.assertEqual(crowd.stdout.readline(), b"\n")
        return crowd

    def play(self, crowd):
        crowd.stdin.write(b".")
        self.assertEqual(crowd.stdout.readline(), b"\n")

    def stats(self):
        result = self.cyclops("report", "--stats", "--json")
        return json.loads(result.stdout)
