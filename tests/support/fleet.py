"""Recordings as from the hosts of a fleet, whose every figure is known."""

from .abi import CONTEXT_KERNEL, Feature, Sample
from .recording import PID, USUAL_FIELDS, Recording

CODE = 0xffffffff81000000
ODD_NAME = "</script><b>'\"\\é"
FUNCTIONS = ["main", "parse", "lex", "emit", ODD_NAME]
KALLSYMS = "".join(f"{CODE + 0x100 * i:x} T {name}\n" for i, name in enumerate(FUNCTIONS))
SECOND = 10**9
PERIOD = 2**53 + 1  # more than a double holds


def host_recording(host, start, stacks):
    """`stacks` maps "root ... leaf" to its samples, which are a second apart from `start` on."""
    rec = Recording()
    rec.features[Feature.HOSTNAME] = rec.string(host)
    rec.features[Feature.CLOCK_DATA] = rec.pack("IIQQ", 1, 1, start * SECOND, 7 * SECOND)
    rec.event("cpu-clock", USUAL_FIELDS | Sample.CALLCHAIN)
    rec.kernel_map(start=CODE)
    rec.comm("cc")
    second = 7
    for stack, count in stacks.items():
        chain = [CODE + 0x100 * FUNCTIONS.index(name) + 4 for name in reversed(stack.split())]
        for _ in range(count):
            rec.sample(chain[0], pid=PID, period=PERIOD, time=second * SECOND,
                       chain=[CONTEXT_KERNEL, *chain])
            second += 1
    return rec.file()
