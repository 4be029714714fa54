"""Runs a job with each program in turn, and judges the results."""

import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from answers import Answer, agreement
from jobs import Analysis, Counting, Job, Recorder
from recordings import Store
from timing import Cost, Failed, Timer

LONG_RUN_SECONDS = 15  # a run this long is not repeated
SHARE_OF_SAMPLES_NEEDED = 0.8


class Program(NamedTuple):
    name: str
    path: Path


@dataclass
class Result:
    program: Program
    costs: list[Cost] = field(default_factory=list)
    answer: Answer = Answer(0, {})
    failure: str = ""

    @property
    def cost(self) -> Cost:
        return Cost(*(statistics.median(column) for column in zip(*self.costs)))


class Contest(NamedTuple):
    store: Store
    timer: Timer
    reader: Path  # the perf that checks new recordings
    runs: int

    def hold(self, job: Job, programs: list[Program]) -> list[Result]:
        arguments = self.prepare(job)
        results = [Result(program) for program in programs]
        for _ in range(self.runs):
            for result in results:
                if result.failure or (result.costs and result.cost.cpu > LONG_RUN_SECONDS):
                    continue
                try:
                    self._run(job, arguments, result)
                except Failed as error:
                    result.failure = str(error)
        return results

    def prepare(self, job: Job) -> list[str]:
        """Makes what the job needs, and returns its arguments."""
        if isinstance(job, Counting):
            return ["stat", "-e", job.event, "true"]
        if isinstance(job, Recorder):
            command = str(self.store.program(job.workload)) if job.workload else "true"
            return ["record", "-e", "cpu-clock", "-F", str(job.frequency), *job.arguments.split(),
                    "-o", "out.data", command, str(job.seconds)]
        path = self.store.recording(job.recording)
        with open(path, "rb") as file:  # into the page cache
            while file.read(1 << 22):
                pass
        words = [word.format(kallsyms=self.store.kallsyms) for word in job.arguments.split()]
        return [*words, "-i", str(path)]

    def _run(self, job: Job, arguments: list[str], result: Result) -> None:
        """Each run has a new home, so that no program keeps a cache of its own between runs."""
        with tempfile.TemporaryDirectory(dir=self.store.folder) as scratch:
            home = Path(scratch)
            (home / ".debug").symlink_to(self.store.home / ".debug")
            cost = self.timer.run([str(result.program.path), *arguments], home)
            if isinstance(job, Recorder):
                self._check_recording(job, home / "out.data")
                cost = cost._replace(cpu=cost.cpu - job.seconds)
            elif isinstance(job, Counting):
                if not re.search(rf"[1-9].* {job.event}", (home / "stderr").read_text()):
                    raise Failed(f"no count of {job.event}")
            elif not result.costs:
                with open(home / "stdout", "rb") as output:
                    result.answer = job.read(output)
                if not result.answer.total:  # or a perf that cannot read the file would be fastest
                    raise Failed("found no samples")
            result.costs.append(cost)

    def _check_recording(self, job: Recorder, path: Path) -> None:
        stats = subprocess.run([self.reader, "report", "--stats", "-i", path],
                               capture_output=True, text=True).stdout
        counts = {kind: int(count) for kind, count in re.findall(r"(\w+) events: +(\d+)", stats)}
        if not counts.get("MMAP2"):
            raise Failed("perf finds no maps in the recording")
        if counts.get("SAMPLE", 0) < SHARE_OF_SAMPLES_NEEDED * job.frequency * job.seconds:
            raise Failed(f"only {counts.get('SAMPLE', 0)} samples")


class Verdict(NamedTuple):
    words: str
    speedups: tuple[float, float] | None = None  # in wall and CPU time, unless the job failed


def judge(job: Job, ours: Result, perfs: list[Result]) -> Verdict:
    finished = [perf for perf in perfs if not perf.failure]
    failures = "".join(f"; {perf.program.name} {perf.failure}" for perf in perfs if perf.failure)
    if ours.failure:
        return Verdict(f"FAILED {ours.failure}")
    if not finished:
        return Verdict(f"FAILED no perf finished{failures}")
    words = "ok"
    if isinstance(job, Analysis):
        overlap, part, name = max((*agreement(ours.answer, perf.answer), perf.program.name)
                                  for perf in finished)
        if overlap < job.needed:
            return Verdict(f"WRONG {part}: {overlap:.4%} as {name}")
        words += f", {overlap:.1%} as {name}"
    wall = min(perf.cost.wall for perf in finished) / ours.cost.wall
    cpu = min(perf.cost.cpu for perf in finished) / max(ours.cost.cpu, 1e-4)
    return Verdict(words + failures, (wall, cpu))
