"""Sampled loads and stores, as `perf c2c record` writes them."""

import struct
from typing import Any

from .accesses import Access, Source, population
from .framing import abi
from .scene import Scene

SAMPLES, SAMPLES_PER_SLICE, PERIOD = 2_000_000, 100, 2003
LOAD_ID, STORE_ID = 10, 20
FIELDS = "IP TID TIME ADDR ID CPU PERIOD WEIGHT_STRUCT DATA_SRC PHYS_ADDR"
# The header and the ip; pid, tid and time; the address and id; the CPU; and the rest.
SAMPLE = struct.Struct("<16siiQ16sQ32s")

# The data source word.
LOAD, STORE = 1 << 1, 1 << 2
HIT, MISS, L1, L2, L3, RAM, REMOTE_RAM, REMOTE_CACHE = (
    1 << bit for bit in (6, 7, 8, 10, 11, 12, 13, 15))
NO_SNOOP, SNOOP_MISS, HITM = 1 << 20, 1 << 22, 1 << 23
TLB_HIT, TLB_WALK = 0b0011010 << 26, 0b0100100 << 26
LEVEL_NUMBER = 33
OTHER_SOCKET = 1 << 37 | 3 << 43  # with hops, without which perf's c2c counts a hit twice
NOT_BLOCKED = 1 << 40
LOAD_SOURCES = {
    Source.L1: L1 | 1 << LEVEL_NUMBER | NO_SNOOP,
    Source.L2: L2 | 2 << LEVEL_NUMBER | NO_SNOOP,
    Source.L3: L3 | 3 << LEVEL_NUMBER | NO_SNOOP,
    Source.OTHER_CORE: L3 | 3 << LEVEL_NUMBER | HITM,
    Source.RAM: RAM | 13 << LEVEL_NUMBER | SNOOP_MISS,
    Source.REMOTE_RAM: REMOTE_RAM | 13 << LEVEL_NUMBER | OTHER_SOCKET | SNOOP_MISS,
    Source.OTHER_NODE: REMOTE_CACHE | 11 << LEVEL_NUMBER | OTHER_SOCKET | HITM,
}
SLOWEST_WITHOUT_WALK = 280


def _data_source(access: Access) -> int:
    word = NOT_BLOCKED | (TLB_WALK if access.latency > SLOWEST_WITHOUT_WALK else TLB_HIT)
    if access.store:
        outcome = HIT if access.source is Source.L1 else MISS
        return word | STORE | L1 | 1 << LEVEL_NUMBER | NO_SNOOP | outcome
    return word | LOAD | HIT | LOAD_SOURCES[access.source]


def _parts(access: Access) -> tuple[bytes, bytes, bytes]:
    """Those of a sample's that do not depend on where and when it is taken."""
    mode = abi.KERNEL if access.ip >> 63 else abi.USER
    weight = 0 if access.store else access.latency | access.latency + 2 << 32
    return (struct.pack("<IHHQ", abi.Record.SAMPLE, mode, SAMPLE.size, access.ip),
            struct.pack("<2Q", access.address, STORE_ID if access.store else LOAD_ID),
            struct.pack("<4Q", PERIOD, weight, _data_source(access), access.physical))


def record(scene: Scene, size: float) -> Any:
    rec = scene.describe_machine("x86_64")
    fields = sum(abi.Sample[name] for name in FIELDS.split())
    for name, id, config in (("cpu/mem-loads/P", LOAD_ID, 0x1cd),
                             ("cpu/mem-stores/P", STORE_ID, 0x82d0)):
        rec.event(name, fields, [id], type=abi.RAW, config=config, period=PERIOD, precise_ip=2,
                  mmap_data=1)
    scene.describe_processes(rec)
    parts = {name: [_parts(access) for access in population(scene, image)]
             for name, image in scene.programs.items()}
    for buffers in scene.rounds(int(SAMPLES * size), SAMPLES_PER_SLICE):
        rec.records.append(b"".join(
            SAMPLE.pack(head, pid, tid, time, middle, cpu, tail)
            for buffer in buffers for program, pid, tid, cpu, times in buffer
            for time, (head, middle, tail)
            in zip(times, scene.rng.choices(parts[program], k=len(times)))))
        rec.round()
    return rec
