"""Branch stacks, as `perf record -b` writes them: windows on a walk through a program."""

import random
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from .framing import abi
from .images import Image, Span
from .scene import Scene, skewed

SAMPLES, SAMPLES_PER_SLICE, PERIOD, DEPTH = 200_000, 25, 100_003, 32
WALK_LENGTH, KERNEL_WALK_LENGTH, KERNEL_SHARE = 400_000, 50_000, 0.1
DEEPEST_CALL, SITES_PER_FUNCTION = 5, 4
FIELDS = "IP TID TIME CPU PERIOD BRANCH_STACK"
HEAD, ENTRY = struct.Struct("<IHHQii4Q"), struct.Struct("<3Q")
MISPREDICTED, PREDICTED, CYCLES, TYPE = 1, 2, 4, 20
COND, CALL, RET = 1, 4, 6
CALL_SIZE = 4


class Branch(NamedTuple):
    source: int
    target: int
    type: int
    mispredicted: bool
    cycles: int


class Site(NamedTuple):
    """A call, or else the branch that closes a loop."""
    address: int
    callee: Span | None
    odds: float
    cycles: int


class Walker:
    """Invents each function's calls and loops when it first comes to it, and keeps to them."""

    def __init__(self, rng: random.Random, image: Image) -> None:
        self.rng = rng
        self.popular = skewed(rng, image.functions, 1 << 16)
        self.sites: dict[Span, list[Site]] = {}

    def walk(self, length: int) -> list[Branch]:
        branches: list[Branch] = []
        while len(branches) < length:
            branches += self._run(self.rng.choice(self.popular), 0)
        return branches

    def _sites(self, function: Span) -> list[Site]:
        rng = self.rng
        if function not in self.sites:
            addresses = range(function.start + 4, function.start + function.size - 8, 4)
            self.sites[function] = [
                Site(address, rng.choice([None, rng.choice(self.popular)]), rng.uniform(0.2, 0.9),
                     1 + int(rng.expovariate(0.2)))
                for address in sorted(rng.sample(addresses, SITES_PER_FUNCTION))]
        return self.sites[function]

    def _take(self, source: int, target: int, type: int, cycles: int) -> Branch:
        mispredicted = self.rng.random() < (0.05 if type == COND else 0.005)
        stall = int(self.rng.expovariate(0.03)) if self.rng.random() < 0.1 else 0
        return Branch(source, target, type, mispredicted, cycles + stall + 15 * mispredicted)

    def _run(self, function: Span, depth: int) -> Iterator[Branch]:
        block = function.start
        for address, callee, odds, cycles in self._sites(function):
            if not callee:
                while self.rng.random() < odds:
                    yield self._take(address, block, COND, cycles)
            elif depth < DEEPEST_CALL and self.rng.random() < odds:
                yield self._take(address, callee.start, CALL, cycles)
                yield from self._run(callee, depth + 1)
                yield self._take(callee.start + callee.size - 4, address + CALL_SIZE, RET, 2)
            block = address + CALL_SIZE


def _newest_first(branches: list[Branch]) -> bytes:
    return b"".join(ENTRY.pack(source, target, (MISPREDICTED if mispredicted else PREDICTED)
                               | cycles << CYCLES | type << TYPE)
                    for source, target, type, mispredicted, cycles in reversed(branches))


def _sample(rng: random.Random, walk: bytes, pid: int, tid: int, time: int, cpu: int) -> bytes:
    first = rng.randrange(len(walk) // ENTRY.size - DEPTH) * ENTRY.size
    stack = walk[first:first + DEPTH * ENTRY.size]
    _, ip, _ = ENTRY.unpack_from(stack)
    return HEAD.pack(abi.Record.SAMPLE, abi.KERNEL if ip >> 63 else abi.USER,
                     HEAD.size + len(stack), ip, pid, tid, time, cpu, PERIOD, DEPTH) + stack


def record(scene: Scene, size: float) -> Any:
    rng, rec = scene.rng, scene.describe_machine("x86_64")
    rec.features[abi.Feature.BRANCH_STACK] = b""
    rec.event("cycles", sum(abi.Sample[name] for name in FIELDS.split()), type=abi.HARDWARE,
              period=PERIOD, branch_kinds=abi.BranchKind.ANY | abi.BranchKind.TYPE_SAVE)
    scene.describe_processes(rec)
    kernel = _newest_first(Walker(rng, scene.kernel.image).walk(KERNEL_WALK_LENGTH))
    walks = {name: _newest_first(Walker(rng, image).walk(WALK_LENGTH))
             for name, image in scene.programs.items()}
    for buffers in scene.rounds(int(SAMPLES * size), SAMPLES_PER_SLICE):
        rec.records.append(b"".join(
            _sample(rng, kernel if rng.random() < KERNEL_SHARE else walks[program],
                    pid, tid, time, cpu)
            for buffer in buffers for program, pid, tid, cpu, times in buffer for time in times))
        rec.round()
    return rec
