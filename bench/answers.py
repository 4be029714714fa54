"""Boils a command's output down to what two right programs must agree on, white space aside."""

import hashlib
import io
import re
from collections import Counter, defaultdict
from typing import BinaryIO, NamedTuple

from timing import Failed

ROW = re.compile(rb" {0,8}((?: *\d+\.\d\d%)+)  +(\S.*)")
GRAPH_LINE = re.compile(rb"[ |-]*(?:(\d+\.\d\d)%--)?(.*)")
INLINED_FRAME = re.compile(rb"\n.*\(inlined\)(?=\n)")
TOP_CELLS = 40
TABLE_TOTALS = (b"# Event count", b"# Total weight")
C2C_FIGURE = re.compile(rb"[^#].* : [\d.]+%?")
# These three leave out a cache line's rank, which ties make arbitrary, and perf's wrong `PA cnt`.
C2C_LINE = re.compile(rb"(\d+) (0x\w+ \S+) \d+ ([\d.]+%)((?: \d+)+)")
C2C_HEADING = re.compile(rb"\d+ ((?:\d+ )+0x\w+)")
C2C_OFFSET = re.compile(rb"((?:[\d.]+% ){5}0x\w+ \S+) \d+ (0x\w+(?: \d+){5}) .*")


class Answer(NamedTuple):
    """Totals must be equal, and each part must overlap the other answer's."""
    total: int
    parts: dict[str, Counter[bytes]]


def digest(text: bytes) -> bytes:
    return hashlib.blake2b(b" ".join(text.split()), digest_size=8).digest()


def hundredths(share: bytes) -> int:
    return int(share.replace(b".", b""))


def add_row(parts: dict[str, Counter[bytes]], row: bytes, shares: bytes, top: list[int]) -> None:
    """`top` has the first rows' shares. Ties come in any order, so it takes all or none of one."""
    columns = [hundredths(share) for share in shares.replace(b"%", b" ").split()]
    if is_top := len(top) * len(columns) < TOP_CELLS or columns[0] == top[-1]:
        top.append(columns[0])
    for column, share in enumerate(columns):
        cell = row + bytes([column])
        parts["rows"][cell] += share + 1  # a row of 0.00% must be there too
        if is_top:
            parts["top"][cell] += share


def read_report(output: BinaryIO) -> Answer:
    """The event count; the first rows' shares; all rows; their call graphs' lines and shares.

    The rows of inlined functions are a part of their own, and their graphs are left out.
    """
    total, row, branch = 0, b"", 0
    top: list[int] = []
    parts: dict[str, Counter[bytes]] = defaultdict(Counter)
    for line in output:
        is_inlined = line.rstrip().endswith(b"(inlined)")
        if line.startswith(b"#"):
            if line.startswith(b"# Event count"):
                total = int(line.split()[-1])
        elif (match := ROW.match(line)) and is_inlined:
            row = b""
            parts["inlined rows"][digest(match[2])] += hundredths(match[1].split(b"%")[0]) + 1
        elif match:
            add_row(parts, row := digest(match[2]), match[1], top)
        elif row and (match := GRAPH_LINE.match(line)) and match[2]:
            key, branch = digest(row + match[2]), hundredths(match[1]) if match[1] else branch
            if is_inlined:
                parts["inlined"][key] += 1
            else:  # a branch's share goes with its first real frame
                parts["graph"][key] += 1
                parts["branches"][key] += branch
                branch = 0
    return Answer(total, dict(parts))


def read_inlined_rows(output: BinaryIO) -> Answer:
    """A report without its graphs, in some of which perf has addresses in place of names."""
    total, parts = read_report(output)
    if "inlined rows" not in parts:  # or a perf that skips the debug info would be fastest
        raise Failed("found no inlined functions")
    return Answer(total, {name: parts[name] for name in ("top", "rows", "inlined rows")})


def read_real_rows(output: BinaryIO) -> Answer:
    """For frame pointers, where perf names what was inlined after a call, not around it."""
    text = output.read().replace(b"[k]", b"[.]")  # as perf 7.3 marks kernel callers
    answer = read_inlined_rows(io.BytesIO(text))
    del answer.parts["inlined rows"]
    return answer


def read_tables(output: BinaryIO) -> Answer:
    """For each event: its total, its rows, and the order of their shares."""
    total, event, rank = 0, b"", 0
    parts: dict[str, Counter[bytes]] = defaultdict(Counter)
    for line in output:
        if line.startswith(b"# Samples:"):
            event, rank = line.split(b"'")[1], 0
        elif line.startswith(TABLE_TOTALS):
            total += int(line.split()[-1])
            parts["totals"][event + line.split()[-1]] += 1
        elif match := ROW.match(line):
            rank += 1
            parts["rows"][digest(event + b" " + line)] += 1
            parts["order"][b"%s %d %s" % (event, rank, match[1].strip())] += 1
    return Answer(total, dict(parts))


def read_c2c(output: BinaryIO) -> Answer:
    """The totals; each cache line's counts, and their order; the figures of each offset in one."""
    total, heading = 0, b""
    parts: dict[str, Counter[bytes]] = defaultdict(Counter)
    for line in (b" ".join(line.split()) for line in output):
        if C2C_FIGURE.fullmatch(line):
            parts["totals"][line] += 1
            if line.startswith(b"Total records"):
                total = int(line.split()[-1])
        elif match := C2C_LINE.fullmatch(line):
            rank, place, share, counts = match.groups()
            parts["lines"][b" ".join((place, share, counts))] += 1
            parts["order"][b" ".join((rank, share))] += 1
        elif match := C2C_HEADING.fullmatch(line):
            heading = match[1]
        elif match := C2C_OFFSET.fullmatch(line):
            parts["offsets"][b" ".join((heading, *match.groups()))] += 1
    return Answer(total, dict(parts))


def read_stacks(output: BinaryIO, separator: bytes = b"\n\n") -> Answer:
    """The number of samples that `script` printed; each one's words; the inlined frames."""
    samples: Counter[bytes] = Counter()
    inlined: Counter[bytes] = Counter()
    rest = b""
    while block := output.read(1 << 22):
        text, _, rest = (rest + block).rpartition(separator)
        if b"(inlined)" in text:
            inlined.update(map(digest, INLINED_FRAME.findall(text)))
            text = INLINED_FRAME.sub(b"", text)
        if text:
            samples.update(map(digest, text.split(separator)))
    if rest.strip():
        samples[digest(rest)] += 1
    return Answer(samples.total(), {"samples": samples, "inlined": inlined})


def read_lines(output: BinaryIO) -> Answer:
    return read_stacks(output, b"\n")


def agreement(ours: Answer, theirs: Answer) -> tuple[float, str]:
    """The overlap, from 0 to 1, of the part that overlaps least, and that part's name."""
    if not ours.total or ours.total != theirs.total:
        return 0, f"total ({ours.total} for {theirs.total})"
    overlaps = []
    for name in ours.parts | theirs.parts:
        part, expected = (answer.parts.get(name, Counter()) for answer in (ours, theirs))
        # perf misses some inlined frames, so more of those is no fault.
        if whole := max(expected.total(), 0 if name.startswith("inlined") else part.total()):
            overlaps.append(((part & expected).total() / whole, name))
    return min(overlaps, default=(0, "rows (there are none)"))
