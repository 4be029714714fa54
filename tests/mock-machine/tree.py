"""The files of a mock machine, for the CPUs that are online now."""

import functools
import struct

from machine import EPOCH, SECOND, UPTIME, number

CPU_DIR = "/sys/devices/system/cpu"


class Link(str):
    """A symbolic link in the tree of files."""


class MsrDevice(int):
    """/dev/cpu/N/msr in the tree of files."""


def cpu_list(cpus):
    runs = []
    for cpu in sorted(cpus):
        if runs and runs[-1][1] == cpu - 1:
            runs[-1][1] = cpu
        else:
            runs.append([cpu, cpu])
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in runs)


class Tree:
    def __init__(self, machine):
        self.machine, self.root = machine, {"sys": {}, "dev": {}, "proc": {}}
        self.add_topology()
        self.add_pmus()
        self.add_hwmon()
        self.add_other_files()

    def get(self, path):
        """The node at a path that has no links in it, or None."""
        node = self.root
        for name in path.split("/")[1:]:
            node = node.get(name) if isinstance(node, dict) else None
        return node

    def add(self, path, node):
        """A node is a folder (dict), a Link, an MsrDevice, bytes, a line or a function for one."""
        *folders, name = path.split("/")[1:]
        folder = self.root
        for part in folders:
            folder = folder.setdefault(part, {})
        folder[name] = node

    def add_set(self, mask_path, list_path, cpus):
        m = self.machine
        digits = f"{sum(1 << cpu for cpu in cpus):0{(m.possible + 3) // 4}x}"
        groups = [digits[max(0, end - 8):end] for end in range(len(digits), 0, -8)]
        self.add(mask_path, ",".join(reversed(groups)))
        self.add(list_path, cpu_list(cpus))

    def add_topology(self):
        m = self.machine
        add, nodes = self.add, {m.id("node", cpu) for cpu in m.online}
        for name, cpus in (("possible", range(m.possible)), ("present", m.present),
                           ("online", m.online)):
            add(f"{CPU_DIR}/{name}", cpu_list(cpus))
        add(f"{CPU_DIR}/offline", cpu_list(set(range(m.possible)) - set(m.online)))
        add(f"{CPU_DIR}/kernel_max", 8191)
        add("/sys/fs/cgroup/cpuset.cpus.effective", cpu_list(m.allowed))
        for name in ("online", "possible", "has_cpu"):
            add(f"/sys/devices/system/node/{name}", cpu_list(nodes))
        for node in nodes:
            at = f"/sys/devices/system/node/node{node}"
            self.add_set(f"{at}/cpumap", f"{at}/cpulist",
                         [n for n in m.online if m.id("node", n) == node])
        for cpu in m.present:
            at, node = f"{CPU_DIR}/cpu{cpu}", m.id("node", cpu)
            add(f"{at}/node{node}", Link(f"../../node/node{node}"))
            if cpu:
                add(f"{at}/online", int(cpu in m.online))
            if cpu not in m.online:
                continue
            for name, kind in (("physical_package", "package"), ("die", "die"), ("core", "core")):
                add(f"{at}/topology/{name}_id", m.id(kind, cpu))
            modules = "module" in m.spec["cpus"]
            add(f"{at}/topology/cluster_id", m.id("module", cpu) if modules else 65535)
            sets = {"thread_siblings": "core", "core_cpus": "core", "core_siblings": "package",
                    "die_cpus": "die"}
            sets |= {"package_cpus": "package", "cluster_cpus": "module" if modules else "core"}
            for name, scope in sets.items():
                self.add_set(f"{at}/topology/{name}", f"{at}/topology/{name}_list",
                             m.siblings(scope, cpu))
            if "l3" in m.spec["cpus"]:
                at += "/cache/index3"
                add(at, {"id": m.id("l3", cpu), "level": 3, "type": "Unified"})
                self.add_set(f"{at}/shared_cpu_map", f"{at}/shared_cpu_list", m.siblings("l3", cpu))

    def add_pmus(self):
        m = self.machine
        self.add("/sys/bus/event_source/devices", {})
        self.add("/proc/sys/kernel/perf_event_paranoid", m.spec.get("perf_event_paranoid", 2))
        for name, pmu in m.pmus.items():
            events, folder = {}, {"type": pmu["type"],
                                  "format": pmu.get("format", {"event": "config:0-63"})}
            if "cpus" in pmu:
                folder["cpus"] = cpu_list(set(pmu["cpus"]) & set(m.online))
            if "scope" in pmu:
                folder["cpumask"] = cpu_list({m.siblings(pmu["scope"], cpu)[0] for cpu in m.online})
            for event, reading in pmu["events"].items():
                config = number(reading["config"])
                if reading.get("listed", True):
                    events[event] = f"event={config % 256:#04x}" + (f",umask={config >> 8:#04x}"
                                                                    if config >> 8 else "")
                    events |= {f"{event}.{suffix}": text
                               for suffix, text in reading.get("files", {}).items()}
            self.add(f"/sys/devices/{name}", folder | {"events": events})
            self.add(f"/sys/bus/event_source/devices/{name}", Link(f"../../../devices/{name}"))

    def add_hwmon(self):
        m = self.machine
        for index, chip in enumerate(m.spec.get("hwmon", [])):
            folder = {"name": chip["name"]}
            for name, sensor in chip["sensors"].items():
                if m.siblings(sensor["scope"], sensor["cpu"]):
                    for suffix, content in sensor["files"].items():
                        if isinstance(content, dict):
                            content = functools.partial(m.value, content, sensor["cpu"])
                        folder[f"{name}_{suffix}"] = content
            at = f"devices/{chip['device']}/hwmon/hwmon{index}"
            self.add(f"/sys/{at}", folder | {"device": Link(f"../../../{at.split('/')[-3]}")})
            self.add(f"/sys/class/hwmon/hwmon{index}", Link(f"../../{at}"))

    def add_other_files(self):
        m = self.machine
        self.add("/proc/stat", self.proc_stat)
        self.add("/proc/interrupts", self.proc_interrupts)
        self.add("/proc/cpuinfo", self.proc_cpuinfo)
        self.add("/proc/uptime", lambda: f"{(UPTIME + m.now) / SECOND:.2f} 0.00")
        self.add("/proc/cmdline", "mock")
        self.add("/dev/cpu_dma_latency", struct.pack("i", 2_000_000_000))
        for cpu in m.online if m.msrs else []:
            self.add(f"/dev/cpu/{cpu}/msr", MsrDevice(cpu))
        for pattern, content in m.spec.get("files", {}).items():
            scope = next((s for s in ("cpu", "package") if f"{{{s}}}" in pattern), "system")
            for cpu in {m.siblings(scope, n)[0] for n in m.online}:
                names = {"cpu": cpu, "package": m.id("package", cpu)}
                if not isinstance(content, dict):
                    node = str(content).format(**names)
                elif "link" in content:
                    node = Link(content["link"].format(**names))
                else:
                    node = functools.partial(m.value, content, cpu)
                self.add(pattern.format(**names), node)

    def proc_stat(self):
        m = self.machine
        whole = (UPTIME + m.now) * 100 // SECOND
        busy = {cpu: 1000 + int(m.amount("busy", cpu) * 100) for cpu in m.online}
        rows = [("cpu ", sum(busy.values()), whole * len(busy))] + [(f"cpu{n}", busy[n], whole)
                                                                    for n in busy]
        lines = [f"{name} {used} 0 0 {total - used} 0 0 0 0 0 0" for name, used, total in rows]
        boot = (EPOCH - UPTIME) // SECOND
        return "\n".join(lines + ["intr 0", "ctxt 0", f"btime {boot}", "processes 1",
                                  "procs_running 1"])

    def proc_interrupts(self):
        m = self.machine
        lines = [" " * 11 + "".join(f"CPU{cpu:<8}" for cpu in m.online)]
        for label, row in m.spec.get("interrupts", {}).items():
            counts = "".join(f" {m.value(row, cpu) % 2**32:10}" for cpu in m.online)
            lines.append(f"{label:>3}:{counts}   {row['text']}")
        zeros = f" {0:10}" * len(m.online)
        lines += [f"ERR: {0:10}", f"MIS: {0:10}", f"PIN:{zeros}   Posted-interrupt notification"]
        return "\n".join(lines)

    def proc_cpuinfo(self):
        m = self.machine
        spec, blocks = m.spec["processor"], []
        mhz = float(m.spec["counters"][m.spec["tsc"]["counter"]]["rate"] / 10**6)
        for cpu in m.online:
            package = m.siblings("package", cpu)
            fields = {"processor": cpu, "vendor_id": spec["vendor"], "cpu family": spec["family"]}
            fields |= {"model\t": spec["model"], "model name": spec["name"],
                       "stepping": spec["stepping"]}
            fields |= {"cpu MHz\t": f"{mhz:.3f}", "physical id": m.id("package", cpu),
                       "siblings": len(package)}
            fields |= {"core id\t": m.id("core", cpu),
                       "cpu cores": len({m.domain["core", n] for n in package})}
            fields |= {"apicid\t": m.id("apic", cpu), "flags\t": spec["flags"]}
            blocks.append("".join(f"{key}\t: {value}\n" for key, value in fields.items()))
        return "\n".join(blocks)
