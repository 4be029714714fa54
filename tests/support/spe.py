"""Builds recordings of Arm's Statistical Profiling Extension.

    rec = SpeRecording()
    rec.trace(load(0x400010, 0x1000, time=5) + branch(0x400020, 0x400100, time=6))

A record's `time` is the counter's value, which `SpeRecording` makes a nanosecond unless told more.
"""

import enum

from support.abi import Feature, Record, Sample
from support.encoding import padded
from support.recording import PID, Recording

NEOVERSE_N1, NEOVERSE_V2 = 0x410fd0c0, 0x410fd4f0
AMPERE_ONE, HIP12, UNKNOWN_CORE = 0xc00fac40, 0x480fd060, 0x510f0010
OTHER, ACCESS, BRANCH = range(3)
CONDITIONAL, INDIRECT, CALL, RETURN, JUMP = 1, 2, 8, 16, 24
PMU_TYPE = 11


class Event(enum.IntFlag):
    L1_ACCESS, L1_MISS, TLB_ACCESS, TLB_MISS = 1 << 2, 1 << 3, 1 << 4, 1 << 5
    NOT_TAKEN, MISPREDICTED = 1 << 6, 1 << 7
    LLC_ACCESS, LLC_MISS, REMOTE = 1 << 8, 1 << 9, 1 << 10
    PARTIAL, L2_ACCESS, L2_MISS = 1 << 17, 1 << 19, 1 << 20


def packet(header, payload):
    return bytes([header]) + payload.to_bytes(1 << (header >> 4 & 3), "little")


def code_address(index, address):
    return packet(0xb0 + index, address % (1 << 56) | (0xa0 if address >> 63 else 0x80) << 56)


def record(ip, kind=OTHER, operation=0, *, time=None, tid=PID, events=0, cycles=7, previous=None,
           more=b""):
    """Without a `tid` it has no context packet, and without a `time` no timestamp."""
    return (code_address(0, ip) + (packet(0x64, tid) if tid else b"")
            + packet(0x48 + kind, operation) + packet(0x62, events | 2) + packet(0x98, cycles)
            + more + (code_address(4, previous) if previous else b"")
            + (packet(0x71, time) if time else b"\x01"))


def load(ip, address=0x1000, source=None, operation=0, **rest):
    more = packet(0xb2, address) + (b"" if source is None else packet(0x53, source))
    return record(ip, ACCESS, operation, more=more, **rest)


def branch(ip, target, operation=0, **rest):
    return record(ip, BRANCH, operation, more=code_address(1, target), **rest)


class SpeRecording(Recording):
    """`cores` has the MIDR of each CPU, and `clock` the words of TIME_CONV."""

    def __init__(self, cores=(NEOVERSE_V2,) * 2, *, per_thread=False, timestamps=True, version=2,
                 clock=(0, 1, 0), **options):
        super().__init__(arch="aarch64", cpus=len(cores), **options)
        fields = Sample.IP | Sample.TID | Sample.IDENTIFIER
        if not per_thread:
            fields |= Sample.TIME | Sample.CPU
        self.event("arm_spe_0//", fields, type=PMU_TYPE, config=int(timestamps and not per_thread))
        self.features[Feature.CPUID] = self.string(f"{cores[0]:#018x}")
        self.features[Feature.AUXTRACE] = self.words(0)
        self.add(Record.TIME_CONV, self.words(*clock))
        words = [PMU_TYPE, 1]
        if version == 2:
            words = [2, 4, PMU_TYPE, len(cores)]
            for cpu, midr in enumerate(cores):
                words += [0x1010101010101010, cpu, 4, midr, PMU_TYPE, 256, 0]
        self.add(Record.AUXTRACE_INFO, self.pack("I4x", 4) + self.words(*words))
        self.comm("app", time=0)

    def trace(self, packets, cpu=0, tid=-1):
        """The next buffer of a CPU's stream, or with a `tid` of that thread's."""
        packets = padded(packets)
        stream, cpu = (cpu, cpu) if tid == -1 else (tid, -1)
        self.add(Record.AUXTRACE, self.pack("3QIii4x", len(packets), 0, 0, stream, tid, cpu),
                 payload=packets)

    def switch(self, to, **context):
        self.add_with_trailer(Record.SWITCH_CPU_WIDE, self.pack("ii", to, to), 1 << 13, **context)
