"""An Arm SPE trace of loads, stores and branches, with a stream for each Neoverse V1 core."""

import struct
from typing import Any

from .accesses import Access, Source, population
from .branches import COND, Branch, Walker
from .framing import abi
from .scene import CPUS, Scene

RECORDS, RECORDS_PER_SLICE, BRANCHES = 2_000_000, 500, 80_000
FIELDS = "IP TID TIME CPU IDENTIFIER"
ARM_SPE, PMU_TYPE, MIDR, INTERVAL = 4, 8, 0x410fd401, 1024
CPU_MAGIC = 0x1010101010101010
TIMESTAMPS, PHYSICAL_ADDRESSES = 1, 2

# Packet headers.
PC, TARGET, DATA, PHYSICAL = range(0xb0, 0xb4)
TOTAL_LATENCY, ISSUE_LATENCY = 0x98, 0x99
LOAD_STORE, BRANCH, EVENTS, DATA_SOURCE, CONTEXT, TIMESTAMP = 0x49, 0x4a, 0x52, 0x43, 0x64, 0x71
OPERATION, ADDRESS, ENDING = (struct.Struct(f"<{layout}")
                              for layout in ("BQBBBHBHBH", "BQ", "BIBQ"))

RETIRED, L1_ACCESS, L1_REFILL, TLB_ACCESS, TLB_WALK, _, MISPREDICTED, LLC_ACCESS, LLC_MISS, \
    REMOTE = (1 << bit for bit in range(1, 11))
SOURCES = {  # the data source packet, and the events
    Source.L1: (0, 0),
    Source.L2: (8, L1_REFILL),
    Source.L3: (11, L1_REFILL | LLC_ACCESS),
    Source.OTHER_CORE: (9, L1_REFILL),
    Source.RAM: (14, L1_REFILL | LLC_ACCESS | LLC_MISS),
    Source.REMOTE_RAM: (14, L1_REFILL | LLC_ACCESS | LLC_MISS | REMOTE | TLB_WALK),
    Source.OTHER_NODE: (13, L1_REFILL | LLC_ACCESS | LLC_MISS | REMOTE),
}
ADDRESS_BITS, KERNEL_LEVEL, NON_SECURE = (1 << 56) - 1, 1 << 61, 1 << 63


def _code_address(address: int) -> int:
    return address & ADDRESS_BITS | NON_SECURE | (KERNEL_LEVEL if address >> 63 else 0)


def _operation(ip: int, kind: int, detail: int, events: int, latency: int) -> bytes:
    return OPERATION.pack(PC, _code_address(ip), kind, detail, EVENTS, RETIRED | events,
                          ISSUE_LATENCY, 1, TOTAL_LATENCY, latency)


def _access(access: Access) -> bytes:
    source, events = SOURCES[access.source]
    return (_operation(access.ip, LOAD_STORE, access.store, L1_ACCESS | TLB_ACCESS | events,
                       access.latency)
            + ADDRESS.pack(DATA, access.address)
            + ADDRESS.pack(PHYSICAL, access.physical | NON_SECURE)
            + (b"" if access.store else bytes([DATA_SOURCE, source])))


def _branch(branch: Branch) -> bytes:
    return (_operation(branch.source, BRANCH, branch.type == COND,
                       MISPREDICTED * branch.mispredicted, branch.cycles)
            + ADDRESS.pack(TARGET, _code_address(branch.target)))


def _describe_trace(rec: Any) -> None:
    fields = sum(abi.Sample[name] for name in FIELDS.split())
    rec.event("arm_spe_0/ts_enable=1,pa_enable=1/", fields | abi.Sample.DATA_SRC
              | abi.Sample.PHYS_ADDR, type=PMU_TYPE, config=TIMESTAMPS | PHYSICAL_ADDRESSES,
              period=INTERVAL)
    rec.event("dummy:u", fields, config=9, period=1, mmap_data=1)
    rec.features[abi.Feature.CPUID] = rec.string(f"{MIDR:#018x}")
    rec.add(abi.Record.TIME_CONV, rec.words(0, 1, 0))  # the counter counts nanoseconds
    cores = (rec.words(CPU_MAGIC, cpu, 4, MIDR, PMU_TYPE, INTERVAL, 0) for cpu in range(CPUS))
    rec.add(abi.Record.AUXTRACE_INFO,
            rec.pack("I4x4Q", ARM_SPE, 2, 4, PMU_TYPE, CPUS) + b"".join(cores))


def record(scene: Scene, size: float) -> Any:
    rec = scene.describe_machine("aarch64")
    _describe_trace(rec)
    scene.describe_processes(rec)
    operations = {name: [*map(_access, population(scene, image)),
                         *map(_branch, Walker(scene.rng, image).walk(BRANCHES))]
                  for name, image in scene.programs.items()}
    offsets = [0] * CPUS
    for buffers in scene.rounds(int(RECORDS * size), RECORDS_PER_SLICE):
        for cpu, buffer in enumerate(buffers):
            trace = b"".join(
                operation + ENDING.pack(CONTEXT, tid, TIMESTAMP, time)
                for program, _, tid, _, times in buffer for time, operation
                in zip(times, scene.rng.choices(operations[program], k=len(times))))
            trace += bytes(-len(trace) % 8)
            if trace:
                header = rec.pack("3QIii4x", len(trace), offsets[cpu], 0, cpu, -1, cpu)
                rec.add(abi.Record.AUXTRACE, header, payload=trace)
                offsets[cpu] += len(trace)
        rec.round()
    return rec
