"""The code and variables that samples fall in: the workloads' own, and an invented kernel's."""

import hashlib
import random
import subprocess
from pathlib import Path
from typing import NamedTuple

from service_layers import NOUNS, VERBS

PAGE = 4096
KERNEL_START, KERNEL_SIZE = 0xffffffff81000000, 1 << 25
KERNEL_FUNCTIONS, KERNEL_VARIABLES = 40_000, 8_000
SUBSYSTEMS = "tcp ext4 sched mm vfs rcu blk sock".split()
SMALLEST_FUNCTION = 32


class Span(NamedTuple):
    start: int
    size: int

    def pick(self, rng: random.Random, alignment: int) -> int:
        return self.start + rng.randrange(0, self.size, alignment)


class Mapping(NamedTuple):
    path: str
    span: Span
    offset: int = 0
    executable: bool = False
    shared: bool = False


class Image(NamedTuple):
    mappings: list[Mapping]
    functions: list[Span]
    variables: list[Span]


def _table(*command: str | Path) -> list[list[str]]:
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [line.split() for line in output.splitlines() if line]


def load(path: Path, base: int) -> Image:
    """As the dynamic linker would, at `base`."""
    mappings = []
    for row in _table("readelf", "--segments", "--wide", path):
        if row[0] == "LOAD":
            offset, address, _, size = (int(word, 16) for word in row[1:5])
            lead = address % PAGE
            span = Span(base + address - lead, (lead + size + PAGE - 1) // PAGE * PAGE)
            mappings.append(Mapping(str(path), span, offset - lead, "E" in row[6:]))
    functions, variables = set(), set()
    for row in _table("nm", "--print-size", "--defined-only", path):
        if len(row) == 4:
            span = Span(base + int(row[0], 16), int(row[1], 16))
            if row[2] in "TtW" and span.size >= SMALLEST_FUNCTION:
                functions.add(span)
            elif row[2] in "DdV":
                variables.add(span)
    return Image(mappings, sorted(functions), sorted(variables))


class Kernel(NamedTuple):
    image: Image
    kallsyms: str

    @property
    def build_id(self) -> str:
        return hashlib.sha1(self.kallsyms.encode()).hexdigest()

    def install(self, cache: Path) -> None:
        """Into a build-id cache, as `perf record` would have."""
        folder = Path("[kernel.kallsyms]", self.build_id)
        (cache / folder).mkdir(parents=True, exist_ok=True)
        (cache / folder / "kallsyms").write_text(self.kallsyms)
        link = cache / ".build-id" / self.build_id[:2] / self.build_id[2:]
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to("../.." / folder)


def invent_kernel() -> Kernel:
    """Smaller than a real one, whose bounds perf may take for it: see bench/README.md."""
    rng = random.Random(1)
    image, lines, address = Image([], [], []), [f"{KERNEL_START:x} T _text\n"], KERNEL_START + PAGE
    for spans, count, kind, words, end in (
            (image.functions, KERNEL_FUNCTIONS, "T", VERBS, "_etext"),
            (image.variables, KERNEL_VARIABLES, "D", NOUNS, "_edata")):
        for number in range(count):
            name = f"{rng.choice(SUBSYSTEMS)}_{rng.choice(words)}_{number}"
            lines.append(f"{address:x} {kind} {name}\n")
            spans.append(Span(address, 64 << rng.randrange(3)))
            address += spans[-1].size
        lines.append(f"{address:x} {kind} {end}\n")
        address += PAGE
    return Kernel(image, "".join(lines))
