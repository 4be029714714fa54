"""What is timed: one row a job."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from answers import (Answer, read_c2c, read_inlined_rows, read_lines, read_real_rows, read_report,
                     read_stacks, read_tables)


class Analysis(NamedTuple):
    """Reads a recording. Its answer must overlap one perf's by `needed`."""
    recording: str
    arguments: str
    read: Callable[[BinaryIO], Answer]
    needed: float = 0.99


class Recorder(NamedTuple):
    """Records `true`, or a workload for `seconds` of CPU time, which its cost leaves out."""
    arguments: str = ""
    workload: str = ""
    seconds: int = 0
    frequency: int = 4000


class Counting(NamedTuple):
    """Counts one event while `true` runs."""
    event: str


Job = Analysis | Recorder | Counting

REPORT = "report --stdio --no-inline"
# Builds of perf differ in whether a demangled name has its parameters.
TABLES = "report --stdio --no-demangle --kallsyms {kallsyms}"

JOBS: dict[str, Job] = {
    "report-flat": Analysis("flat", "report --stdio", read_report),
    "script-flat": Analysis("flat", "script", read_lines),
    "report-fp": Analysis("fp", f"{REPORT} --no-children", read_report),
    "report-children": Analysis("fp", f"{REPORT} --children", read_report),
    "report-folded": Analysis("fp", f"{REPORT} --no-children -s comm -g folded,0,caller,count",
                              read_report),
    "script-fp": Analysis("fp", "script --no-inline", read_stacks),
    "report-zstd": Analysis("zstd", f"{REPORT} --no-children", read_report),
    # Unwinders differ in where they give up, so the two perfs do not quite agree either.
    "report-dwarf": Analysis("dwarf", f"{REPORT} --children", read_report, needed=0.95),
    "script-dwarf": Analysis("dwarf", "script --no-inline", read_stacks, needed=0.95),
    "report-inline": Analysis("dwarf", "report --stdio --inline --children", read_inlined_rows,
                              needed=0.95),
    "script-inline": Analysis("dwarf", "script --inline", read_stacks, needed=0.95),
    "report-srcline": Analysis("dwarf", f"{REPORT} --no-children -g none -s srcline", read_report,
                               needed=0.95),
    "report-build": Analysis("build", "report --stdio", read_report),
    "report-clang": Analysis("clang", f"{REPORT} --no-children -g none", read_report, needed=0.95),
    "script-clang": Analysis("clang", "script --no-inline", read_stacks, needed=0.95),
    "report-jvm": Analysis("jvm", "report --stdio --inline --children", read_real_rows),
    "mem-report": Analysis("memory", f"mem {TABLES}", read_tables, needed=1),
    # A mean latency that is exactly a half goes either way in perf, which keeps a running mean.
    "c2c-report": Analysis("memory", "c2c report --stdio", read_c2c, needed=0.999),
    "report-branches": Analysis("branches", f"{TABLES} -b", read_tables, needed=1),
    "script-brstack": Analysis("branches", "script -F pid,ip,brstack", read_lines, needed=1),
    "report-spe": Analysis("spe", TABLES, read_tables, needed=1),
    "stat-start": Counting("task-clock"),
    "record-start": Recorder(),
    "record-fp": Recorder("-g", "service", seconds=2, frequency=20000),
    "record-dwarf": Recorder("--call-graph dwarf -m 8M", "engine", seconds=2, frequency=2000),
}
