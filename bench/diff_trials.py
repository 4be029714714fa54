#!/usr/bin/env python3
"""Measures how often `cyclops diff` is right, on fresh recordings of real runs.

Each try records a program twice, and once a rebuild in which checksum() does 20% more work.
"""

import argparse
import json
import pathlib
import subprocess
import tempfile
from typing import Any

BENCH = pathlib.Path(__file__).resolve().parent
WORKLOADS = {
    "loops": ("regression_loops.c", "200"),
    "phases": ("regression_loops.c", "1"),
    "mixed": ("regression.c", "2000"),
}


def record(program: str, binary: pathlib.Path, rounds: str, output: pathlib.Path) -> pathlib.Path:
    # Some random layouts make a function several times slower, which diff would rightly report.
    subprocess.run(["setarch", "-R", program, "record", "-q", "-N", "-o", output, binary, rounds],
                   check=True, stdout=subprocess.DEVNULL)
    return output


def rows(program: str, old: pathlib.Path, new: pathlib.Path) -> Any:
    output = subprocess.check_output([program, "diff", "--json", old, new])
    return json.loads(output)["tables"][0]["rows"]


def measure(program: str, name: str, tries: int, folder: pathlib.Path) -> None:
    source, rounds = WORKLOADS[name]
    usual, slower = folder / "usual", folder / "slower"
    for binary, percent in (usual, 0), (slower, 20):
        subprocess.run(["cc", "-O2", f"-DSLOWER={percent}", "-o", binary,
                        BENCH / "workloads" / source], check=True)
    quiet = first = found = 0
    for _ in range(tries):
        again = record(program, usual, rounds, folder / "again.data")
        old = record(program, usual, rounds, folder / "old.data")
        new = record(program, slower, rounds, folder / "new.data")
        quiet += not any(row["significant"] for row in rows(program, old, again))
        top = rows(program, old, new)[0]
        first += top["symbol"] == "checksum"
        found += top["symbol"] == "checksum" and top["verdict"] == "grew"
    print(f"{name}: of {tries} tries, nothing flagged in the same program {quiet}; "
          f"the slower function first {first}, and significant too {found}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(WORKLOADS)} (default: all)")
    parser.add_argument("-n", "--tries", type=int, default=10)
    parser.add_argument("--program", default=str(BENCH.parent / "build" / "cyclops"))
    options = parser.parse_args()
    for name in options.workloads or WORKLOADS:
        if name not in WORKLOADS:
            parser.error(f"unknown workload '{name}'")
        with tempfile.TemporaryDirectory() as folder:
            measure(options.program, name, options.tries, pathlib.Path(folder))


if __name__ == "__main__":
    main()
