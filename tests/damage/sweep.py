"""Cuts each recording at many places, changes bytes at as many more, and reads every copy.

No copy may crash cyclops, take it 10 s or 1 GB, or lose a sample that lies before the damage.
Those are the plain samples that end there or earlier and, so that compressed samples and those of
hardware traces count too, all that a cut at an earlier place gave.
"""

import argparse
import collections
import os
import pathlib
import random
import shutil
import subprocess
import sys
import tempfile
import time

from damage.layout import BYTE_ORDERS, Layout
from support.program import PROGRAM, SANITIZER_STATUS

SECONDS, MEGABYTES = 10, 1024
LISTING = "script --hide-call-graph -F ip,sym,dso"
# One of these reads every fifth copy as well: they reach stacks, branches and the header.
OTHERS = ("report --stdio --header -I", "script --show-mmap-events --show-task-events",
          "export --format folded -o -", "report -D")


class Fault(Exception):
    pass


def run(command, path):
    """Returns what cyclops prints for a recording."""
    env = {"PATH": os.environ["PATH"], "HOME": str(path.parent),
           "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:hard_rss_limit_mb={MEGABYTES}:"
                           f"max_allocation_size_mb={MEGABYTES}:"
                           + os.environ.get("ASAN_OPTIONS", ""),
           "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1"}
    try:
        result = subprocess.run([PROGRAM, *command.split(), "-i", path], env=env, timeout=SECONDS,
                                stdin=subprocess.DEVNULL, capture_output=True)
    except subprocess.TimeoutExpired:
        raise Fault(f"{command}: no end in {SECONDS} s") from None
    if result.returncode not in (0, 1) or (result.returncode and not result.stderr):
        raise Fault(f"{command}: status {result.returncode}\n"
                    + result.stderr.decode(errors="replace")[:2000])
    return result.stdout


def addresses(path):
    lines = run(LISTING, path).splitlines()
    return collections.Counter(line.split(None, 1)[0] for line in lines if line.strip())


def changed(data, at, rng):
    """Random bytes, or the extremes at which sizes, counts and offsets go wrong."""
    old = data[at:at + rng.choice((1, 2, 4, 8))]
    new = old
    while new == old:
        new = rng.choice((rng.randbytes(8), bytes(8), b"\xff" * 8, b"\x7f" * 8))[:len(old)]
    return data[:at] + new + data[at + len(old):]


class Subject:
    """A recording, which is one file or a directory of them, and its copy in `scratch`."""

    def __init__(self, path, scratch):
        self.name = path.name
        self.copy = pathlib.Path(tempfile.mkdtemp(dir=scratch)) / path.name
        if path.is_dir():
            self.copy.mkdir()
            self.files = {self.copy / part.name: part.read_bytes()
                          for part in sorted(path.glob("data*")) if part.stat().st_size}
        else:
            self.files = {self.copy: path.read_bytes()}
        layout = Layout(next(iter(self.files.values())))
        self.samples = {}
        for number, (file, data) in enumerate(self.files.items()):
            file.write_bytes(data)
            self.samples[file] = [(end, b"%x" % address)
                                  for end, address in layout.samples(data, number == 0)]
        self.whole = addresses(self.copy)
        self.cuts = collections.defaultdict(dict)

    def before(self, file, at):
        due = collections.Counter(address for end, address in self.samples[file] if end <= at)
        earlier = [place for place in self.cuts[file] if place <= at]
        if earlier:
            due |= self.cuts[file][max(earlier)]
        return due & self.whole  # a sample of counters that did not move is never listed

    def check(self, is_cut, rng):
        """Damages the copy at one place, and returns how many samples had to be delivered."""
        file, data = rng.choice(list(self.files.items()))
        # A quarter of the places are in the first or last 4 kB, where the descriptions are.
        edge = rng.randrange(-4096, 4096) % len(data)
        at = edge if rng.random() < 0.25 else rng.randrange(len(data))
        for other, contents in self.files.items():
            if other != file:
                other.write_bytes(contents)
        file.write_bytes(data[:at] if is_cut else changed(data, at, rng))
        try:
            due, given = self.before(file, at), addresses(self.copy)
            if is_cut:
                self.cuts[file][at] = given
            if due - given:
                raise Fault(f"{(due - given).total()} of {due.total()} earlier samples are lost")
            if rng.random() < 0.2:
                run(rng.choice(OTHERS), self.copy)
        except Fault as fault:
            raise Fault(f"{file.name} {'cut' if is_cut else 'changed'} at {at}: {fault}") from None
        return due.total()


def recordings(folders):
    for path in sorted(path for folder in folders for path in folder.iterdir()):
        first = path / "data" if path.is_dir() else path
        if first.is_file():
            with first.open("rb") as file:
                if file.read(8) in BYTE_ORDERS:
                    yield path


def keep(copy, folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    if copy.is_dir():
        return shutil.copytree(copy, folder / name, dirs_exist_ok=True)
    return shutil.copy(copy, folder / name)


def sweep(subjects, options):
    """Goes place by place over all the recordings, so that a short run leaves none out."""
    deadline = time.monotonic() + options.minutes * 60
    copies = samples = faults = 0
    for place in range(options.first, options.first + options.places):
        if time.monotonic() > deadline:
            break
        for subject in subjects:
            for kind in ("cut", "changed"):
                name = f"{options.seed}-{place}-{kind}-{subject.name}"
                copies += 1
                try:
                    samples += subject.check(kind == "cut", random.Random(name))
                except Fault as fault:
                    faults += 1
                    print(f"{keep(subject.copy, options.keep, name)}: {fault}", flush=True)
        print(f"{copies} copies of {len(subjects)} recordings, {samples} samples checked, "
              f"{faults} faults", flush=True)
    return faults


def main():
    parser = argparse.ArgumentParser(prog="./dev test-damage", description=__doc__)
    parser.add_argument("folders", nargs="+", type=pathlib.Path, metavar="FOLDER")
    parser.add_argument("--places", type=int, default=50, help="of each kind; 50 by default")
    parser.add_argument("--first", type=int, default=0, help="the place to resume at")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop early")
    parser.add_argument("--keep", type=pathlib.Path, default=PROGRAM.parent / "damaged",
                        help="the folder for copies that fail")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="cyclops-damage-") as scratch:
        subjects = [Subject(path, scratch) for path in recordings(options.folders)]
        if not subjects:
            parser.error("there is no recording in those folders")
        return 1 if sweep(subjects, options) else 0


if __name__ == "__main__":
    sys.exit(main())
