"""Readers of what `cyclops export` writes, and a recording whose every figure is known."""

import collections
import gzip
import json

from support.abi import CONTEXT_KERNEL, CONTEXT_USER, Sample
from support.program import ProgramTest
from support.recording import PID, USUAL_FIELDS, Recording

KERNEL, JIT, LIBRARY = 0xffffffff81000000, 0x10000000, 0x7f0000000000
BUILD_ID = "00112233445566778899aabbccddeeff01234567"
SECOND = 10**9
MARKUP = "</script><img src=x>"
FUNCTIONS = [b"main", b"parse", b"lex", b"Lsort;::run", b"tier 2", b"caf\xe9", MARKUP.encode()]
THREADS = {PID: "cc", PID + 1: "a;b\nc d"}

# A stack from the root to the leaf, its thread, its event and its samples. A number is an address.
STACKS = [
    ([b"main", b"parse", b"lex"], PID, "cpu-clock", 5),
    ([b"main", b"parse", b"parse"], PID, "cpu-clock", 1),
    ([b"main", KERNEL + 4], PID, "cpu-clock", 3),
    ([b"main", LIBRARY + 0x1234], PID, "cpu-clock", 2),
    *[([b"main", name], PID + 1, "cpu-clock", 1) for name in FUNCTIONS[3:]],
    ([b"main", b"lex"], PID + 1, "faults:u", 4),
]
PERIODS = {"cpu-clock": 1000, "faults:u": 7}


def address(frame):
    return frame if isinstance(frame, int) else JIT + 0x100 * FUNCTIONS.index(frame) + 4


def known_recording(fields=Sample.CALLCHAIN):
    """Stack N of STACKS is sampled from second N, once in a millisecond, and on CPU N % 2."""
    rec = Recording()
    fields |= USUAL_FIELDS | Sample.CPU | Sample.IDENTIFIER
    events = {name: rec.event(name, fields) for name in PERIODS}
    rec.kernel_map(start=KERNEL)
    for tid, name in THREADS.items():
        rec.comm(name, tid=tid, time=1)
    rec.mmap2("//anon", JIT, 0x1000, time=2)
    rec.mmap2("/lib/libgone.so", LIBRARY, 0x4000, build_id=BUILD_ID, time=3)
    for second, (stack, tid, event, count) in enumerate(STACKS, 1):
        chain = [address(frame) for frame in reversed(stack)]
        marked = [CONTEXT_USER, *chain]
        if chain[0] >= KERNEL:
            marked = [CONTEXT_KERNEL, chain[0], CONTEXT_USER, *chain[1:]]
        for n in range(count):
            rec.sample(chain[0], tid=tid, event=events[event], period=PERIODS[event],
                       cpu=second % 2, time=second * SECOND + n * 10**6, chain=marked)
    return rec


class ExportTest(ProgramTest):
    """perf.data is the known recording, and `self.symbols` the options that find its names."""

    def setUp(self):
        super().setUp()
        self.write("kallsyms", f"{KERNEL:x} T schedule\n{KERNEL + 0x100:x} T idle\n")
        self.write(f"root/tmp/perf-{PID}.map", b"".join(
            b"%x 100 %s\n" % (address(name) - 4, name) for name in FUNCTIONS))
        self.write("perf.data", known_recording().file())
        self.symbols = ["--kallsyms", "kallsyms", "--symfs", "root"]

    def export(self, format, *arguments):
        return self.cyclops("export", "--format", format, *self.symbols, *arguments,
                            binary=True).stdout

    def reported(self, *arguments, event="cpu-clock", figure="period"):
        """What `report` charges each function for. Without a symbol, the object stands in."""
        text = self.cyclops("report", *self.symbols, "--no-children", "-g", "none", "-t", "\t",
                            "-F", f"{figure},dso,sym", *arguments).stdout
        totals, heading = collections.Counter(), ""
        for line in text.splitlines():
            if line.startswith("# Samples:"):
                heading = line
            elif line and line[0] != "#" and f"'{event}'" in heading:
                amount, dso, symbol = (cell.strip() for cell in line.split("\t"))
                bracketed = dso if dso[0] == "[" else f"[{dso}]"
                totals[bracketed if symbol[4:6] == "0x" else symbol[4:]] += int(amount)
        self.assertTrue(totals, text)
        return totals


def leaves(stacks):
    """The figure of each leaf, from those of stacks."""
    totals = collections.Counter()
    for stack, figure in stacks.items():
        totals[stack[-1]] += figure
    return totals


def read_folded(data):
    lines = [line.rsplit(" ", 1) for line in data.decode().splitlines()]
    stacks = {tuple(stack.split(";")): int(figure) for stack, figure in lines}
    assert len(stacks) == len(lines), "a stack is repeated"
    return stacks


def read_speedscope(data):
    """The stacks of each event."""
    file = json.loads(data)
    names = [frame["name"] for frame in file["shared"]["frames"]]
    events = collections.defaultdict(collections.Counter)
    for profile in file["profiles"]:
        assert profile["endValue"] - profile["startValue"] == sum(profile["weights"])
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            events[profile["name"]][tuple(names[frame] for frame in stack)] += weight
    return events


def _varint(stream):
    value = 0
    for shift, byte in enumerate(stream):
        value |= (byte & 0x7f) << 7 * shift
        if byte < 0x80:
            return value
    return None


def _packed(data):
    stream = iter(data)
    return list(iter(lambda: _varint(stream), None))


def _fields(data):
    """The values of a protobuf message, in a list for each field's number."""
    fields, stream = collections.defaultdict(list), iter(data)
    while (tag := _varint(stream)) is not None:
        assert tag & 7 in (0, 2)
        value = _varint(stream)
        fields[tag >> 3].append(bytes(next(stream) for _ in range(value)) if tag & 7 else value)
    return fields


def _numbers(data):
    return collections.Counter({field: values[0] for field, values in _fields(data).items()})


Mapping = collections.namedtuple("Mapping", "start limit offset file build_id")
Line = collections.namedtuple("Line", "function file number")
Location = collections.namedtuple("Location", "mapping address lines")
PprofSample = collections.namedtuple("PprofSample", "locations values labels")


class Pprof:
    """A profile.proto, with every id and string looked up."""

    def __init__(self, data):
        top = _fields(gzip.decompress(data))
        text = [string.decode() for string in top[6]]
        assert text[0] == ""
        self.types = {text[t[1]]: text[t[2]] for t in map(_numbers, top[1])}
        self.default_type = text[top[14][0]]
        self.mappings = {m[1]: Mapping(m[2], m[3], m[4], text[m[5]], text[m[6]])
                         for m in map(_numbers, top[3])}
        functions = {f[1]: (text[f[2]], text[f[4]]) for f in map(_numbers, top[5])}
        self.locations = {
            at[1][0]: Location(self.mappings[at[2][0]] if at[2] else None, sum(at[3]),
                               [Line(*functions[n[1]], n[2]) for n in map(_numbers, at[4])])
            for at in map(_fields, top[4])}
        self.samples = [
            PprofSample([self.locations[id] for id in _packed(s[1][0])],
                        dict(zip(self.types, _packed(s[2][0]), strict=True)),
                        {text[label[1]]: text[label[2]] for label in map(_numbers, s[3])})
            for s in map(_fields, top[2])]

    def stacks(self, type):
        stacks = collections.Counter()
        for sample in self.samples:
            names = [name for at in sample.locations for name in
                     [line.function for line in at.lines]
                     or [f"[{at.mapping.file.rsplit('/', 1)[-1]}]"]]
            stacks[tuple(reversed(names))] += sample.values[type]
        return +stacks
