"""A recording with some of everything, for tests of reading."""

from support.abi import CONTEXT_KERNEL, CONTEXT_USER, BranchKind, Sample
from support.recording import KERNEL_START, PID, USUAL_FIELDS, Recording

APP = 0x400000


def varied_recording(rounds=5, **options):
    """Each round has four samples, of two events whose samples are laid out differently."""
    rec = Recording(**options)
    common = USUAL_FIELDS | Sample.IDENTIFIER | Sample.CPU
    clock = rec.event("cpu-clock", common | Sample.CALLCHAIN, ids=[1, 2])
    faults = rec.event("page-faults", common | Sample.ADDR | Sample.RAW | Sample.BRANCH_STACK
                       | Sample.REGS_USER | Sample.STACK_USER | Sample.WEIGHT | Sample.DATA_SRC,
                       ids=[3], config=2, branch_kinds=BranchKind.ANY, regs_user=0b11)
    rec.build_id("/none/app", "ab" * 20)
    rec.kernel_map()
    rec.comm("app", exec=True)
    rec.mmap2("/none/app", APP, 0x1000)
    for n in range(rounds):
        child = PID + 1 + n
        rec.fork(child)
        rec.mmap("/none/lib.so", 0x7f0000000000, 0x1000, pid=child)
        rec.sample(APP + n, event=clock, chain=[CONTEXT_USER, APP + n, APP + 0x100])
        rec.sample(0x7f0000000010, event=clock, pid=child, id=2, cpu=1,
                   chain=[CONTEXT_USER, 0x7f0000000010, APP + 0x200])
        rec.sample(KERNEL_START + n, event=clock,
                   chain=[CONTEXT_KERNEL, KERNEL_START + n, CONTEXT_USER, APP + 0x300])
        rec.sample(APP + 8, event=faults, period=n + 1, addr=0x5000 + n, raw=b"raw", weight=40,
                   branches=[(APP, APP + 8, {"mispred": 1, "cycles": 9})], regs_user=[1, 2],
                   stack=bytes(range(16)))
        rec.exit(child)
        rec.round()
    return rec
