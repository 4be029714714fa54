"""The system calls that the mock answers. Each module enters its own in HANDLERS."""

from calls import clocks, files, perf, tasks  # noqa: F401
