"""The sysfs of machines that can sample memory accesses, as {path: text}.

Whole machines for `cyclops turbostat` and tests/mock-machine are in power_machines.py.
"""

PMUS = "bus/event_source/devices"
CPUS = "devices/system/cpu"
NEOVERSE_V2 = 0x410FD4F1


def pmu(name, type, formats=(), events=(), caps=(), **files):
    tree = {"type": type, **files}
    for folder, entries in (("format", formats), ("events", events), ("caps", caps)):
        tree |= {f"{folder}/{key}": value for key, value in dict(entries).items()}
    return {f"{PMUS}/{name}/{path}": text for path, text in tree.items()}


def machine(*pmus, cpus="0-1"):
    tree = {f"{CPUS}/online": cpus, f"{CPUS}/present": cpus, f"{CPUS}/possible": cpus}
    for part in (pmu("software", 1), *pmus):
        tree |= part
    return tree


def intel_core(name="cpu", type=4, loads="event=0xcd,umask=0x1", stores="event=0xd0,umask=0x82",
               leader=False, precise=3, **files):
    events = {"mem-loads": f"{loads},ldlat=3", "mem-stores": stores}
    if leader:
        events["mem-loads-aux"] = "event=0x03,umask=0x82"
    formats = {"event": "config:0-7", "umask": "config:8-15", "ldlat": "config1:0-15"}
    return pmu(name, type, formats, events, {"max_precise": precise, "branches": 32}, **files)


def amd(**caps):
    formats = {"cnt_ctl": "config:19", "ldlat": "config1:0-11", "swfilt": "config2:0"}
    return machine(pmu("cpu", 4, {"event": "config:0-7,32-35"}),
                   pmu("ibs_op", 11, formats, caps=caps))


def arm(type=9, cpu=None):
    cpus = "0-1" if cpu is None else str(cpu)
    formats = {"ts_enable": "config:0", "pa_enable": "config:1", "branch_filter": "config:32",
               "load_filter": "config:33", "store_filter": "config:34",
               "min_latency": "config2:0-11"}
    caps = {"min_interval": 1024, "event_filter": "0x0000000000f800aa"}
    midrs = {f"{CPUS}/cpu{number}/regs/identification/midr_el1": f"{NEOVERSE_V2:#018x}"
             for number in ((0, 1) if cpu is None else (cpu,))}
    return machine(pmu("armv8_pmuv3_0", 8, {"event": "config:0-15"}, cpus=cpus),
                   pmu("arm_spe_0", type, formats, caps=caps, cpumask=cpus), midrs, cpus=cpus)


SKYLAKE = machine(intel_core())
SAPPHIRE_RAPIDS = machine(intel_core(stores="event=0xcd,umask=0x2", leader=True))
ALDER_LAKE = machine(
    intel_core("cpu_core", stores="event=0xcd,umask=0x2", leader=True, cpus="0"),
    intel_core("cpu_atom", 10, "event=0xd0,umask=0x5", "event=0xd0,umask=0x6", cpus="1"))


def install(folder, tree):
    """Returns the environment in which cyclops sees the tree."""
    for name, text in tree.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    return {"SYSFS_PATH": str(folder)}
