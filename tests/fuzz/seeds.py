"""Valid inputs for each target of fuzz/, from which fuzzing starts.

`python3 -m fuzz.seeds FOLDER` writes them, with a folder for each target.
"""

import json
import pathlib
import struct
import sys

from support import event_lists, spe
from support.abi import Feature, Format, Record, Sample
from support.encoding import USUAL_FIELDS, c_string, padded
from support.examples import APP, varied_recording
from support.recording import Recording

METRIC_LISTS = pathlib.Path(__file__).resolve().parents[1] / "events" / "metric-lists"

PACKETS = (spe.load(APP, source=8, time=5, events=spe.Event.L1_MISS)
           + spe.branch(APP + 4, APP + 64, spe.CALL, time=6, previous=APP) + spe.record(APP + 8))


def traced_recording():
    rec = spe.SpeRecording()
    rec.switch(7)
    rec.trace(PACKETS)
    rec.trace(PACKETS, cpu=1)
    rec.round()
    return rec


def grouped_recording():
    """Counters that samples read, a stack to unwind, JIT code and rarer records."""
    rec = Recording()
    fields = USUAL_FIELDS | Sample.ID | Sample.READ | Sample.CALLCHAIN
    leader = rec.event("cycles", fields | Sample.REGS_USER | Sample.STACK_USER, regs_user=0x1c0,
                       read_format=Format.GROUP | Format.ID)
    rec.event("instructions", fields, read_format=Format.GROUP | Format.ID)
    rec.group(leader, 2)
    rec.kernel_map("/lib/modules/toy.ko", 0xffffffffc0000000)
    rec.mmap2("//anon", APP, 0x1000)
    rec.mmap2("/jit-100.dump", APP + 0x1000, 0x1000, build_id="cd" * 20)
    for n in (1, 2):
        rec.sample(APP, read=[(10, n), (20, 2 * n)], chain=[-512, APP, -640, 9],
                   regs_user=[0x7000, 0x7000, APP], stack=rec.words(0x7010, APP + 9, 0, 0))
    rec.deferred_chain(9, [APP + 1])
    rec.lost(3)
    rec.add_with_trailer(Record.KSYMBOL, rec.pack("QIHH", 1 << 63, 16, 1, 0) + c_string("bpf_x"))
    rec.sample(1 << 63, read=[(10, 3)])
    return rec


def described_recording():
    """Tracing data, and the features that describe a machine."""
    rec = varied_recording(1)

    def sized(text):
        return rec.words(len(text)) + text

    cpus = rec.counted([rec.string("0-3")])
    tracepoint = b"name: tick\nID: 7\nformat:\n\tfield:int n;\toffset:8;\tsize:4;\tsigned:1;\n"
    rec.event("tick", USUAL_FIELDS | Sample.IDENTIFIER | Sample.RAW, type=2, config=7)
    rec.features |= {
        Feature.TRACING_DATA: b"\x17\x08\x44tracing0.6\0\0\x08" + rec.pack("I", 4096)
        + b"header_page\0" + sized(b"") + b"header_event\0" + sized(b"") + rec.pack("II", 0, 1)
        + b"toy\0" + rec.counted([sized(tracepoint)]) + bytes(16),
        Feature.CMDLINE: cpus,
        Feature.CPU_TOPOLOGY: cpus + cpus + bytes(32) + cpus + bytes(16),
        Feature.NUMA_TOPOLOGY: rec.counted([rec.pack("IQQ", 0, 9, 1) + rec.string("0-3")]),
        Feature.BRANCH_STACK: b"",
        Feature.PMU_MAPPINGS: rec.counted([rec.pack("I", 4) + rec.string("cpu")]),
        Feature.MEM_TOPOLOGY: rec.words(1, 1 << 27, 1, 0, 8, 8, 0xf3),
    }
    return rec


def off_cpu_recording():
    rec = Recording()
    rec.event("offcpu-stacks", USUAL_FIELDS | Sample.CALLCHAIN, config=3, context_switch=1)
    rec.sample(APP, chain=[-512, APP])
    rec.add_with_trailer(Record.SWITCH, misc=1 << 13)
    rec.add_with_trailer(Record.SWITCH)
    return rec


def vendor_lists():
    def parts(cpu, rows, *files):
        return "\f".join([cpu, rows, *files, *["[]", "[]", "[]", "[]", "{}"][len(files):]])

    def invented(path):
        return (METRIC_LISTS / path).read_text()

    intel, linux = event_lists.INTEL, event_lists.LINUX
    rows = "".join(f"GenuineIntel-6-(4E|9[7A]),V1,/{path}.json,{kind},,,\n" for path, kind in (
        ("model/core", "core"), ("model/metrics", "metrics"), ("model/uncore", "uncore"),
        ("standard", "retire latency")))
    formula = "#core_wide + #num_cores + #num_dies + strcmp_cpuid_str(0x410fd0c0) + #slots"
    constants = json.dumps([{"MetricName": "all", "MetricExpr": formula}])
    latencies = invented("perfmon/INV/metrics/invented_retire_latency.json")
    return [
        parts(event_lists.PLAIN, rows, intel["TOY/core.json"], intel["TOY/metrics.json"],
              intel["TOY/uncore.json"], latencies),
        parts(event_lists.HYBRID, rows, invented("perfmon/INV/events/invented_core.json"),
              invented("perfmon/INV/metrics/invented_metrics.json"), "[]", latencies),
        parts(event_lists.PLAIN, "GenuineIntel-6-4E,v1,model,core",
              invented("linux/arch/x86/invented/core.json"),
              invented("linux/arch/x86/invented/metrics.json")),
        parts(event_lists.AMD, "AuthenticAMD-25-[[:xdigit:]]+,v1,model,core",
              linux["arch/x86/toy/hot-drinks.json"], constants, "[]", "[]",
              linux["arch/x86/toy/metricgroups.json"]),
        parts(event_lists.ARM, "0x00000000410fd0c0,v1,model,core",
              linux["arch/arm64/maker/toy/sips.json"], "[]", "[]",
              linux["arch/arm64/standard.json"]),
    ]


def jitdump(order):
    def record(kind, body):
        return struct.pack(f"{order}IIQ", kind, 16 + len(body), 5) + body

    return (struct.pack(f"{order}6I2Q", 0x4a695444, 1, 40, 62, 0, 1, 1, 0)
            + record(0, struct.pack(f"{order}II4Q", 1, 1, APP, APP, 4, 1) + b"hot\0code")
            + record(1, struct.pack(f"{order}II5Q", 1, 1, APP, APP, APP + 64, 4, 1)))


def packed():
    strings = b"\0/app\0app\0_ZN1a1bEv@plt\0a.c\0"
    return (struct.pack("<6I", 1, 2, 1, 2, len(strings), 0)
            + struct.pack("<QIIiII28x", 0, 1, 6, 0, 0, 2)
            + struct.pack("<Q4IQ4I", 1, 1, 0, 2, 0, 4, 0, 0, 0, 0)
            + struct.pack("<2Q4I", 0, 8, 10, 0, 0, 0)
            + struct.pack("<8I", 1, 24, 3, 0, 0, 24, 9, 1) + strings)


def call_frames(common_id, augmentation, data):
    def entry(body):
        return struct.pack("<I", len(padded(body, 4))) + padded(body, 4)

    common = entry(struct.pack("<IB", common_id, 1) + c_string(augmentation, 1)
                   + bytes.fromhex("01 78 10") + data + bytes.fromhex("0c0708 9001"))
    program = bytes.fromhex("41 0e10 8602 0a 43 0d06 0b 10 03 02 7708 0f 02 7710")
    return common + entry(struct.pack("<IQQ", 0 if common_id else len(common) + 4, APP, 64)
                          + bytes(bool(data)) + program)


def capture():
    counters = ["tsc", "aperf", "mperf", "irq", "os-busy", "os-idle", 'idle-time "C1"',
                'added "mine" cpu percent 1', "core-c6", "core-temperature", "package-energy"]
    lines = ['machine "GenuineIntel-6-57-1"', "constants 100 1400 1 96", "topology 1 0 0 0 0 1",
             "cpu 0 0 0 -1 0 0 0 0 0 0", "cpu 1 0 0 -1 0 0 0 1 1 0",
             *(f'counter {counter} 1 0 "a\\x20source"' for counter in counters),
             'missing smi "why" "how"', "register 0 0xce 0xa00", 'text "uncore" "x"', "done"]
    for n in (1, 2):
        times = f"{n}000000000 0 {n}000000000"
        lines += [f"snapshot {times}", f"read 0 {times}" + f" {n}000000000" * 11,
                  f"read 1 {times}" + f" {n}000000000" * 7 + " -", "done"]
    return "\n".join(["cyclops-capture 1", "mode intervals", *lines, *lines, "end\n"])


ROW = {"version": 1, "time": 1767225600, "host": "web1", "pid": 812, "comm": "app",
       "event": "cycles", "samples": 3, "weight": 9000, "stack": ["main", "0x10", "read"],
       "objects": ["app", "app", "[unknown]"], "kinds": "uUk"}

SEEDS = {
    "capture": [capture()],
    "events": ["cycles:upp,{instructions,branches:k}:S,L1-dcache-load-misses,r1a8,duration_time",
               "cpu/event=0x3c,umask=1,inv,name='a,b',period=9,percore/u",
               "cpu-clock/freq=9/,toy.a/cmask=2/",
               "mem:0x1000/8:rw,sched:sched_*,g{page-faults,cs}:W,software/config=1/",
               "OFFCORE_RESPONSE_0:READ:FAR"],
    "folded": ["# stacks\nmain;work_[i];read_[k] 12\r\nmain;0x40;[unknown];hot_[j] 3\n"],
    "jit-map": ["1000 20 hot code\r\n0x1010 8 inner\n\nffffffffffffff00 100 last"],
    "jitdump": [jitdump("<"), jitdump(">")],
    "kallsyms": ["ffffffff81000000 T _text\nffffffff81000000 t alias\nffffffff81000040 W weak\n"
                 "ffffffff81002000 d data\nffffffffc0000000 t ext4_read\t[ext4]\n"],
    "metrics": ["100 * (a - bb[0]) / max(ccc, 1e-3) if #SMT_on & dddd >= 2 else d_ratio(a, -b % 3)",
                "source_count(cpu@a\\,b\\=1@) | has_event(x) ^ min(1, 2) < 3 == 4"],
    "packed": [packed()],
    "perf-data": [varied_recording(1).file(), varied_recording(1, big_endian=True).pipe(),
                  varied_recording(2).file(Record.COMPRESSED2),
                  varied_recording(1).pipe(Record.COMPRESSED), traced_recording().file(),
                  traced_recording().pipe(), grouped_recording().file() + jitdump("<"),
                  described_recording().file(), off_cpu_recording().file()],
    "rows": [f"{json.dumps(ROW)}\n" + json.dumps({"time": "2026-01-01 00:00:00", "weight": "2.0",
                                                  "function": "f", "object": "o"})],
    "spe": [bytes([40]) + PACKETS],
    "unwind-expression": [bytes.fromhex("7708 8000 3f1a 3b2a 3324 22"),
                          bytes.fromhex("7000 06 12 28 0100 96 0a 0100 1b")],
    "unwind-rules": [call_frames(0, "zR", b"\1\0"), call_frames(2**32 - 1, "", b"")],
    "vendor-list": vendor_lists(),
}


def write_seeds(folder):
    for target, seeds in SEEDS.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for n, seed in enumerate(seeds):
            (folder / target / f"seed-{n}").write_bytes(
                seed.encode() if isinstance(seed, str) else seed)


if __name__ == "__main__":
    write_seeds(pathlib.Path(sys.argv[1]))
