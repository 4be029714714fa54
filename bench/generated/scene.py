"""The machine that is recorded: two nodes, sixteen CPUs, and six processes of four threads."""

import mmap
import random
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from . import images
from .framing import Recording, abi, c_string
from .images import Image, Mapping, Span

T = TypeVar("T")

PROGRAMS: dict[str, list[str]] = {  # and their libraries
    "service": ["libleaves.so", *(f"libtier{n}.so" for n in range(4))],
    "engine": [],
}
PROCESSES = ["service", "engine", "service", "engine", "service", "service"]
THREADS, CPUS, NODES = 4, 16, 2
NODE_SIZE, MEMORY_BLOCK = 1 << 35, 1 << 31
HEAP = Span(0x5600_0000_0000, 1 << 26)
ARENA = Span(0x7e00_0000_0000, 1 << 30)
RING = Span(0x7e80_0000_0000, 1 << 20)
STACK = Span(0x7ffd_0000_0000, 1 << 17)
DATA_MAPPINGS = [Mapping("[heap]", HEAP), Mapping("//anon", ARENA), Mapping("[stack]", STACK),
                 Mapping("/dev/shm/ring", RING, shared=True)]
PROGRAM_BASE, LIBRARY_BASE, LIBRARY_SPACING = 0x5555_0000_0000, 0x7f00_0000_0000, 1 << 24
START_TIME, SAMPLE_INTERVAL = 2 * 10**9, 50_000  # in nanoseconds
SLICES_PER_ROUND = 4


def skewed(rng: random.Random, items: Sequence[T], count: int) -> list[T]:
    """Draws by Zipf's law, with the ranks dealt at random."""
    weights = accumulate(1 / rank**1.1 for rank in range(2, len(items) + 2))
    return rng.choices(rng.sample(items, len(items)), cum_weights=list(weights), k=count)


class Slice(NamedTuple):
    """A thread's turn on a CPU, and the times at which it is sampled."""
    program: str
    pid: int
    tid: int
    cpu: int
    times: range


class Scene:
    """A program's processes are forks of one another, so they have the same addresses."""

    def __init__(self, workloads: Path) -> None:
        self.rng = random.Random(1)
        self.kernel = images.invent_kernel()
        self.programs = {name: self._link(workloads, name) for name in PROGRAMS}
        self.processes = {4000 + 100 * n: name for n, name in enumerate(PROCESSES)}

    @staticmethod
    def _link(workloads: Path, name: str) -> Image:
        whole = images.load(workloads / name, PROGRAM_BASE)
        for number, library in enumerate(PROGRAMS[name]):
            part = images.load(workloads / library, LIBRARY_BASE + number * LIBRARY_SPACING)
            whole.mappings.extend(part.mappings)
            # perf's `report -b` takes targets at one offset in two files for one function.
            taken = {function.start % LIBRARY_SPACING for function in whole.functions}
            whole.functions.extend(function for function in part.functions
                                   if function.start % LIBRARY_SPACING not in taken)
            whole.variables.extend(part.variables)
        return whole

    def describe_machine(self, arch: str) -> Any:
        """A recording that has a header, but no events yet."""
        rec = Recording(arch=arch, cpus=CPUS)
        rec.build_id("[kernel.kallsyms]", self.kernel.build_id, abi.KERNEL)
        cpus, blocks = CPUS // NODES, NODE_SIZE // MEMORY_BLOCK
        rec.features[abi.Feature.NUMA_TOPOLOGY] = rec.counted(
            rec.pack("IQQ", node, NODE_SIZE >> 10, NODE_SIZE >> 11)
            + rec.string(f"{node * cpus}-{(node + 1) * cpus - 1}") for node in range(NODES))
        rec.features[abi.Feature.MEM_TOPOLOGY] = rec.words(1, MEMORY_BLOCK, NODES) + b"".join(
            rec.words(node, 64, 64, (1 << blocks) - 1 << node * blocks) for node in range(NODES))
        return rec

    def describe_processes(self, rec: Any) -> None:
        rec.kernel_map(start=images.KERNEL_START, size=images.KERNEL_SIZE)
        for pid, name in self.processes.items():
            rec.comm(name, exec=True, pid=pid)
            for mapping in self.programs[name].mappings + DATA_MAPPINGS:
                self._map(rec, pid, mapping)
            for tid in range(pid + 1, pid + THREADS):
                rec.fork(pid, tid, parent=pid)
        rec.round()

    @staticmethod
    def _map(rec: Any, pid: int, mapping: Mapping) -> None:
        anonymous = mapping.span in (HEAP, ARENA, STACK)
        # The builder's own MMAP2 always names a device, which anonymous memory has not.
        identity = (0, 0, 0) if anonymous else (8, 1, zlib.crc32(mapping.path.encode()))
        protection = mmap.PROT_READ | (mmap.PROT_EXEC if mapping.executable else mmap.PROT_WRITE)
        body = rec.pack("ii3QIIQ8xII", pid, pid, *mapping.span, mapping.offset, *identity,
                        protection, mmap.MAP_SHARED if mapping.shared else mmap.MAP_PRIVATE)
        misc = abi.USER | (0 if mapping.executable else abi.MISC_MMAP_DATA)
        rec.add_with_trailer(abi.Record.MMAP2, body + c_string(mapping.path), misc, pid=pid)

    def rounds(self, samples: int, per_slice: int) -> Iterator[list[list[Slice]]]:
        """What each CPU's buffer holds when it is emptied. The buffers overlap in time."""
        threads = [(name, pid, pid + n) for pid, name in self.processes.items()
                   for n in range(THREADS)]
        time = START_TIME
        while samples:
            buffers: list[list[Slice]] = [[] for _ in range(CPUS)]
            for _ in range(SLICES_PER_ROUND):
                for cpu, thread in enumerate(self.rng.sample(threads, CPUS)):
                    count, first = min(samples, per_slice), time + cpu * SAMPLE_INTERVAL // CPUS
                    times = range(first, first + count * SAMPLE_INTERVAL, SAMPLE_INTERVAL)
                    buffers[cpu].append(Slice(*thread, cpu, times))
                    samples -= count
                time += per_slice * SAMPLE_INTERVAL
            yield buffers
