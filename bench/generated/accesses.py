"""Loads and stores: which instruction touches which address, and where the data is found."""

import enum
import random
from typing import NamedTuple

from .images import PAGE, Image, Span
from .scene import ARENA, HEAP, NODE_SIZE, NODES, RING, STACK, Scene, skewed

INSTRUCTIONS, ACCESSES = 20_000, 1 << 18  # of one program
KERNEL_SHARE, STORE_SHARE = 0.1, 0.3
CACHE_LINE, CONTENDED_LINES = 64, 24


class Source(enum.Enum):
    """The value is the least latency, in cycles."""
    L1 = 5
    L2 = 14
    L3 = 48
    OTHER_CORE = 90
    RAM = 190
    REMOTE_RAM = 300
    OTHER_NODE = 340


# How often each source serves such data, in the order above.
CACHED = (960, 34, 5, 0, 1, 0, 0)
SCATTERED = (550, 220, 140, 1, 70, 19, 0)
STREAMED = (200, 100, 150, 0, 400, 150, 0)
CONTENDED = (350, 30, 70, 380, 0, 0, 170)


class Instruction(NamedTuple):
    ip: int
    store: bool
    addresses: list[int]
    odds: tuple[int, ...]


class Access(NamedTuple):
    ip: int
    store: bool
    address: int
    source: Source
    latency: int

    @property
    def physical(self) -> int:
        frame = self.address // PAGE * 0x9e3779b1 % (NODES * NODE_SIZE // PAGE)
        return frame * PAGE + self.address % PAGE


def _instructions(rng: random.Random, image: Image, count: int,
                  data: list[tuple[list[Span], int, tuple[int, ...]]]) -> list[Instruction]:
    """A row of `data` has objects, how many addresses in one an instruction uses, and the odds."""
    instructions = []
    for function in skewed(rng, image.functions, count):
        objects, reach, odds = rng.choice(data)
        target = rng.choice(objects)
        addresses = [target.pick(rng, 8) for _ in range(reach)]
        instructions.append(Instruction(function.pick(rng, 4), rng.random() < STORE_SHARE,
                                        addresses, odds))
    return instructions


def _lines(rng: random.Random, spans: list[Span]) -> list[Span]:
    return [Span(rng.choice(spans).pick(rng, CACHE_LINE), CACHE_LINE)
            for _ in range(CONTENDED_LINES)]


def population(scene: Scene, image: Image) -> list[Access]:
    """To draw a program's samples from: the hotter an access, the more often it is there."""
    rng, kernel = scene.rng, scene.kernel.image
    user_code = _instructions(rng, image, INSTRUCTIONS, [
        *[([Span(STACK.start, 2 * PAGE)], 1, CACHED)] * 5,
        *[([HEAP], 4, CACHED), ([HEAP], 32, SCATTERED)] * 2,
        (image.variables or [HEAP], 1, CACHED),
        ([ARENA], 256, STREAMED),
        (_lines(rng, [HEAP, RING]), 2, CONTENDED)])
    kernel_code = _instructions(rng, kernel, int(INSTRUCTIONS * KERNEL_SHARE), [
        *[(kernel.variables, 2, CACHED), (kernel.variables, 8, SCATTERED)] * 4,
        (_lines(rng, kernel.variables), 1, CONTENDED)])
    in_kernel = int(ACCESSES * KERNEL_SHARE)
    sources, accesses = list(Source), []
    for ip, store, addresses, odds in (skewed(rng, user_code, ACCESSES - in_kernel)
                                       + skewed(rng, kernel_code, in_kernel)):
        source = rng.choices(sources, odds)[0]
        latency = int(source.value * (1 + rng.expovariate(4)))
        accesses.append(Access(ip, store, rng.choice(addresses), source, latency))
    return accesses
