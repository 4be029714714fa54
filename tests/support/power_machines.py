"""Small machines for tests/mock-machine, and a TestCase that runs `cyclops turbostat` on one.

    from support.power_machines import MockMachineTest, skylake, tables

    class Power(MockMachineTest):
        def test_the_package_draws_40_watts(self):
            [[summary, *cpus]] = tables(self.turbostat(skylake(), "-q", "-n", "1").stdout)
            self.assertEqual(summary["PkgWatt"], "40.00")

A machine is a dict that a test may change; tests/mock-machine/README.md has its keys. Unless
told otherwise it has one package of two cores with two threads each (CPUs 0 and 2 share a core),
and the loads in RATES and the constants above it, which repeat on a larger machine.
"""

import functools
import json
import platform
import shutil
import subprocess
import sys
import tempfile

from support.program import ROOT, ProgramTest, lasting_folder

# Without -B, so that the mock is not compiled again for each run.
RUN = (sys.executable, "-S", ROOT / "tests" / "mock-machine" / "run")
CPU_DIR = "/sys/devices/system/cpu"
POWERCAP_RANGE = 262_143_999_938

BUSY = [0.5, 0.1, 0.25, 0.05]
BUSY_MHZ = [3000, 1000, 2000, 1500]
CORE_DEGREES = [50, 64]
PACKAGE_DEGREES = [70, 66]
TJ_MAX = 100
RATES = {
    "busy": ("cpu", BUSY),
    "cycles": ("cpu", [round(busy * mhz * 10**6) for busy, mhz in zip(BUSY, BUSY_MHZ)]),
    "instructions": ("cpu", [3 * 10**9, 10**8, 5 * 10**8, 75 * 10**6]),
    "cache-references": ("cpu", 4 * 10**6), "cache-misses": ("cpu", 10**6),
    "irqs": ("cpu", [1000, 200, 30, 4]),
    "smis": ("system", 0),
    "c3": ("core", 0), "c6": ("core", [0.2, 0.6]), "c7": ("core", 0),
    "pc2": ("package", 0), "pc3": ("package", 0), "pc6": ("package", [0.1, 0.2]),
    "pkg_joules": ("package", [40, 60]),
    "cores_joules": ("package", [25, 35]),
    "core_joules": ("core", [10, 3]),
    "ram_joules": ("package", [5, 7]),
    "psys_joules": ("system", 90),
}


def _machine(vendor, family, model, mhz, multiplier=1, packages=1, cores=2, threads=2, root=True,
             perf=True, msrs=True, paranoid=2, hotplug=()):
    """`hotplug` is a list of (second, the CPUs that are offline from then on)."""
    places = [(package, core, thread) for thread in range(threads)
              for package in range(packages) for core in range(cores)]
    core_bits, thread_bits = (cores - 1).bit_length(), (threads - 1).bit_length()
    rates = RATES | {"tsc": ("system", mhz * 10**6)}
    machine = {
        "processor": {"vendor": vendor, "family": family, "model": model, "stepping": 1,
                      "name": "Mock processor", "last_leaf": 0xD, "last_extended_leaf": 0x80000008,
                      "flags": "fpu tsc msr rdtscp lm constant_tsc nonstop_tsc aperfmperf"},
        "cpuid": {"0x1": [0, 0, 0x98E3BD, 0xBFEBFBFF], "0x6": [0x77, 0, 1, 0],
                  "0x80000001": [0, 0, 1, 0x28100800], "0x80000007": [0, 0, 0, 0x100]},
        "cpus": {"count": len(places), "hotplug": list(hotplug),
                 "package": [package for package, _, _ in places],
                 "core": [core for _, core, _ in places],
                 "apic": [(p << core_bits | c) << thread_bits | t for p, c, t in places]},
        "uid": 0 if root else 1000,
        "perf_event_paranoid": paranoid,
        "counters": {name: {"scope": scope, "rate": rate} for name, (scope, rate) in rates.items()},
        "tsc": {"counter": "tsc", "start": 10**13},
        "interrupts": {"LOC": {"counter": "irqs", "text": "Local timer interrupts"},
                       "NMI": {"scope": "cpu", "values": 0, "text": "Non-maskable interrupts"}},
        "files": {
            f"{CPU_DIR}/cpu{{cpu}}/cpufreq/scaling_cur_freq":
                {"scope": "cpu", "values": [1000 * each for each in BUSY_MHZ]}},
    }
    aperf = {"counter": "cycles", "per": multiplier, "start": 10**12}
    mperf = {"counter": "busy", "times": mhz * 10**6, "per": multiplier, "start": 10**12}
    if msrs:
        machine["msrs"] = {"0x10": machine["tsc"], "0x8b": 0, "0xe7": mperf | {"resets": True},
                           "0xe8": aperf | {"resets": True}}
    if perf:
        generic = {name: {"config": number, "generic": number, "counter": name} for number, name
                   in enumerate(("cycles", "instructions", "cache-references", "cache-misses"))}
        machine["pmus"] = {"cpu": {"type": 4, "events": generic}}
        _add_events(machine, "msr", 10, None, {"tsc": machine["tsc"], "aperf": aperf,
                                               "mperf": mperf})
    return machine


def _add_msrs(machine, registers):
    if "msrs" in machine:
        machine["msrs"] |= {hex(address): reading for address, reading in registers.items()}


def _add_events(machine, name, type, scope, readings):
    if "pmus" in machine:
        pmu = machine["pmus"].setdefault(name, {"type": type, "events": {}})
        pmu |= {"scope": scope} if scope else {}
        for event, reading in readings.items():
            pmu["events"][event] = reading | {"config": len(pmu["events"])}


def _add_energy(machine, event, counter, address, bits):
    """The register counts in units of 2^-bits J."""
    _add_msrs(machine, {address: {"counter": counter, "times": 2**bits, "bits": 32, "start": 999}})
    pmu = ("power_core", 15, "core") if event == "core" else ("power", 14, "package")
    files = {"scale": "2.3283064365386962890625e-10", "unit": "Joules"}
    _add_events(machine, *pmu,
                {f"energy-{event}": {"counter": counter, "times": 2**32, "files": files}})


def _intel(model, mhz, idle_states, **options):
    machine = _machine("GenuineIntel", 6, model, mhz, **options)

    def thermal(scope, degrees):
        return {"scope": scope, "values": [0x88000000 | TJ_MAX - each << 16 for each in degrees]}

    _add_msrs(machine, {0x34: {"counter": "smis", "bits": 32}, 0xCE: 8 << 40 | mhz // 100 << 8,
                        0xE2: 3, 0x19C: thermal("core", CORE_DEGREES), 0x1A2: TJ_MAX << 16,
                        0x1B1: thermal("package", PACKAGE_DEGREES), 0x606: 0xA0E03, 0x614: 95 * 8,
                        0x613: 0, 0x61B: 0})
    _add_events(machine, "msr", 10, None, {"smi": {"counter": "smis"}})
    for state, address in idle_states.items():
        reading = {"counter": state, "times": mhz * 10**6}
        pmu = ("cstate_pkg", 13, "package") if state[0] == "p" else ("cstate_core", 12, "core")
        _add_msrs(machine, {address: reading})
        _add_events(machine, *pmu, {f"{state.lstrip('p')}-residency": reading})
    _add_energy(machine, "pkg", "pkg_joules", 0x611, 14)
    return machine


def skylake(model=0x5E, **options):
    """A 2400 MHz client part. The options are those of `_machine`."""
    states = {"c3": 0x3FC, "c6": 0x3FD, "c7": 0x3FE, "pc2": 0x60D, "pc3": 0x3F8, "pc6": 0x3F9}
    machine = _intel(model, 2400, states, **options)
    machine["processor"]["last_leaf"] = 0x16
    machine["cpuid"] |= {"0x15": [2, 200, 0, 0], "0x16": [2400, 3000, 100, 0]}
    _add_msrs(machine, {0x641: 1, 0x658: 0, 0x659: 0, 0x65A: 0, 0x65B: 0})
    for event, address in (("cores", 0x639), ("ram", 0x619), ("psys", 0x64D)):
        _add_energy(machine, event, f"{event}_joules", address, 14)
    return machine


def knights_landing(model=0x57, **options):
    """1400 MHz. APERF and MPERF step once in 1024 clocks."""
    states = {"c6": 0x3FF, "pc3": 0x3F8, "pc6": 0x3F9}
    machine = _intel(model, 1400, states, multiplier=1024, **options)
    _add_energy(machine, "ram", "ram_joules", 0x619, 16)
    return machine


def zen(**options):
    """A 2000 MHz Zen 2, with energy for each core."""
    machine = _machine("AuthenticAMD", 0x17, 0x71, 2000, **options)
    machine["processor"]["last_extended_leaf"] = 0x80000020
    machine["cpuid"] |= {"0x6": [4, 0, 1, 0], "0x80000001": [0, 0, 0x400001, 0x28100800],
                         "0x80000007": [0, 0, 0, 0x6799]}
    _add_msrs(machine, {0xC0010299: 0xA1003})
    _add_energy(machine, "core", "core_joules", 0xC001029A, 16)
    _add_energy(machine, "pkg", "pkg_joules", 0xC001029B, 16)
    return machine


def with_powercap(machine):
    """Adds RAPL's zones for each package, its cores and its memory."""
    package = "intel-rapl:{package}"
    for zone, name, counter in ((package, "package-{package}", "pkg_joules"),
                                (f"{package}/{package}:0", "core", "cores_joules"),
                                (f"{package}/{package}:1", "dram", "ram_joules")):
        at = f"devices/virtual/powercap/intel-rapl/{zone}"
        machine["files"] |= {
            f"/sys/class/powercap/{zone.split('/')[-1]}": {"link": f"../../{at}"},
            f"/sys/{at}/name": name,
            f"/sys/{at}/max_energy_range_uj": POWERCAP_RANGE,
            f"/sys/{at}/energy_uj": {"counter": counter, "times": 10**6, "start": 999,
                                     "wrap": POWERCAP_RANGE + 1}}
    return machine


def with_hwmon(machine):
    """Adds a disk's sensor, then coretemp on Intel or k10temp on AMD, for each package."""
    def sensor(label, scope, cpu, degrees):
        reading = {"scope": scope, "values": [1000 * each for each in degrees]}
        return {"scope": scope, "cpu": cpu, "files": {"label": label, "input": reading}}

    places = list(zip(machine["cpus"]["package"], machine["cpus"]["core"]))
    machine["hwmon"] = [{"name": "nvme", "device": "pci0000:00/0000:00:01.0",
                         "sensors": {"temp1": sensor("Composite", "system", 0, [33])}}]
    for package in sorted(set(machine["cpus"]["package"])):
        cores = {core: places.index((p, core)) for p, core in places if p == package}
        if machine["processor"]["vendor"] == "GenuineIntel":
            chip = {"name": "coretemp", "device": f"platform/coretemp.{package}"}
            label = f"Package id {package}"
            sensors = {f"temp{core + 2}": sensor(f"Core {core}", "core", cpu, CORE_DEGREES)
                       for core, cpu in cores.items()}
        else:
            chip = {"name": "k10temp", "device": f"pci0000:00/0000:00:{0x18 + package:x}.3"}
            label, sensors = "Tctl", {}
        sensors["temp1"] = sensor(label, "package", cores[0], PACKAGE_DEGREES)
        machine["hwmon"].append(chip | {"sensors": sensors})
    return machine


def tables(text):
    """For each header in turbostat's output, the rows under it as {column: cell}."""
    found = []
    for cells in (line.split("\t") for line in text.splitlines() if not line.endswith(" sec")):
        if cells[0][:1].isalpha():
            header = cells
            found.append([])
        else:
            found[-1].append({name: cell for name, cell in zip(header, cells) if cell})
    return found


@functools.cache
def _obstacle():
    """Why the mock cannot run here, or None."""
    if platform.machine() != "x86_64":
        return "it needs x86-64"
    if not shutil.which("objdump"):
        return "it needs objdump"
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(zen()), file=file, flush=True)
        trial = subprocess.run([*RUN, file.name, "true"], capture_output=True, text=True)
    # Any other failure is a fault in the mock, which the tests should show.
    refused = trial.returncode and any(word in trial.stderr for word in ("ptrace: ", "prctl "))
    return trial.stderr.splitlines()[-1] if refused else None


@functools.cache
def _cache():
    return lasting_folder() / "cpuid.json"


class MockMachineTest(ProgramTest):
    """The mock's clock jumps over every wait, so long intervals are as quick as short ones."""

    def setUp(self):
        if _obstacle():
            self.skipTest(f"the mock machine cannot run: {_obstacle()}")
        super().setUp()

    def on(self, machine):
        """The words that put the command after them on the machine, for `start` or `execute`."""
        return (*RUN, "--cache", _cache(), "--cost", self.folder / "cost.jsonl",
                self.write("machine.json", json.dumps(machine)))

    def turbostat(self, machine, *arguments, **options):
        return self.execute(*self.on(machine), self.program, "turbostat", *arguments, **options)

    def costs(self):
        """What the last run asked of the machine, for each instant at which it asked anything."""
        return [json.loads(line) for line in (self.folder / "cost.jsonl").read_text().splitlines()]
