"""The tests' builder of perf.data files. It has no annotations, so it is imported by name."""

import sys
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))

abi = import_module("support.abi")
Recording = import_module("support.recording").Recording
c_string = import_module("support.encoding").c_string
