"""What a mock machine answers: CPUID, registers and counters. It knows no processor model."""

import json
import struct
from fractions import Fraction

SECOND = 10**9
UPTIME = 5000 * SECOND  # the monotonic clocks when the program starts
EPOCH = 1_700_000_000 * SECOND  # the wall clock when the program starts


def number(value):
    return int(value, 0) if isinstance(value, str) else value


def pick(values, index):
    return values[index % len(values)] if isinstance(values, list) else values


class Machine:
    def __init__(self, path):
        with open(path) as file:
            self.spec = spec = json.load(file, parse_float=Fraction)
        self.now = 0  # nanoseconds since the program started
        self.present = range(spec["cpus"]["count"])
        self.possible = spec["cpus"].get("possible", len(self.present))
        self.uid = spec.get("uid", 0)
        self.msrs = {number(address): reading for address, reading in spec.get("msrs", {}).items()}
        self.pmus = spec.get("pmus", {})
        self.hotplug = [(int(at * SECOND), cpus) for at, cpus in spec["cpus"].get("hotplug", [])]
        self.plugged_at = {}  # when a CPU last came online, if it did during the run
        self.online = list(self.present)
        self.set_offline(spec["cpus"].get("offline", []))

    def set_offline(self, offline):
        before, self.online = self.online, [cpu for cpu in self.present if cpu not in offline]
        self.plugged_at |= {cpu: self.now for cpu in self.online if cpu not in before}
        cpuset = self.spec["cpus"].get("cpuset", self.online)
        self.allowed = [cpu for cpu in cpuset if cpu in self.online]
        self.domain, self.members = {}, {}
        for scope in ("cpu", "core", "module", "l3", "die", "node", "package", "system"):
            seen = {}
            for cpu in self.present:
                key = cpu if scope == "cpu" else (self.id("package", cpu), self.id(scope, cpu))
                index = 0 if scope == "system" else seen.setdefault(key, len(seen))
                self.domain[scope, cpu] = index
                self.members.setdefault((scope, index), []).extend([] if cpu in offline else [cpu])

    def id(self, kind, cpu):
        return pick(self.spec["cpus"].get(kind, cpu if kind in ("core", "apic") else 0), cpu)

    def siblings(self, scope, cpu):
        return self.members[scope, self.domain[scope, cpu]]

    def amount(self, name, cpu, until=None):
        """How much of a counter's quantity has gone by between the start and now, or `until`."""
        counter = self.spec["counters"][name]
        index = self.domain[counter["scope"], cpu]
        now = Fraction(self.now if until is None else until, SECOND)
        total, since, rate = 0, 0, counter["rate"]
        for at, later in counter.get("then", []):
            if at < now:
                total, since, rate = total + (at - since) * pick(rate, index), at, later
        return total + (now - since) * pick(rate, index)

    def value(self, reading, cpu):
        if not isinstance(reading, dict):
            return number(reading)
        if "values" in reading:
            return number(pick(reading["values"], self.domain[reading["scope"], cpu]))
        index = self.domain[self.spec["counters"][reading["counter"]]["scope"], cpu]
        amount = self.amount(reading["counter"], cpu)
        start = number(pick(reading.get("start", 0), index))
        if reading.get("resets") and cpu in self.plugged_at:
            amount, start = amount - self.amount(reading["counter"], cpu, self.plugged_at[cpu]), 0
        ticks = amount * reading.get("times", 1) // reading.get("per", 1)
        wrap = reading.get("wrap", 1 << reading.get("bits", 64))
        return (start + ticks) % wrap

    def tsc(self, cpu):
        return self.value(self.spec["tsc"], cpu)

    def cpuid(self, cpu, leaf, subleaf):
        spec, apic = self.spec["processor"], self.id("apic", cpu)
        leaves = self.spec.get("cpuid", {})
        last, last_extended = number(spec["last_leaf"]), number(spec["last_extended_leaf"])
        given = leaves.get(f"{leaf:#x}.{subleaf}", leaves.get(f"{leaf:#x}"))
        if not given and leaf > last and not 0x80000000 <= leaf <= last_extended:
            return self.cpuid(cpu, last, subleaf) if spec["vendor"] == "GenuineIntel" else [0] * 4
        a, b, c, d = (self.value(word, cpu) for word in given or [0] * 4)
        if leaf in (0, 0x80000000):
            a = last_extended if leaf else last
            if not leaf or spec["vendor"] != "GenuineIntel":
                b, d, c = struct.unpack("3I", spec["vendor"].encode())
        elif leaf == 1:
            family, model = spec["family"], spec["model"]
            a = spec["stepping"] | model % 16 << 4 | min(family, 15) << 8 | model // 16 << 16
            a, b = a | max(family - 15, 0) << 20, 0x800 | apic % 256 << 24
        elif leaf in (0xB, 0x1F):
            a, b, c, d = 0, 0, subleaf % 256, apic
            if subleaf < 2:
                scope = ("core", "package")[subleaf]
                a = max(self.id("apic", n) ^ self.id("apic", self.siblings(scope, n)[0])
                        for n in self.online)
                a, b, c = a.bit_length(), len(self.siblings(scope, cpu)), c | subleaf + 1 << 8
        elif 0x80000002 <= leaf <= 0x80000004:
            a, b, c, d = struct.unpack_from("4I", spec["name"].encode().ljust(48, b"\0"),
                                            (leaf - 0x80000002) * 16)
        elif leaf == 0x8000001E:
            threads = len(self.siblings("core", cpu))
            a, b, c = apic, self.id("core", cpu) | threads - 1 << 8, self.id("node", cpu)
        return [a, b, c, d]
