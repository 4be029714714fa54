"""A recording large enough to put every thread to work gives the same for any number of them."""

import collections
import functools
import random

from support.abi import CONTEXT_KERNEL, Sample
from support.program import ProgramTest
from support.recording import PID, USUAL_FIELDS, Recording

CODE = 0xffffffff81000000
FUNCTIONS = 3000
SAMPLES = 16_000


@functools.cache
def recording():
    """The recording, and how often it has each stack."""
    chance, rec, stacks = random.Random(1), Recording(), collections.Counter()
    rec.event("cycles", USUAL_FIELDS | Sample.CALLCHAIN)
    rec.kernel_map(start=CODE)
    rec.comm("app")
    for n in range(SAMPLES):
        stack = [chance.randrange(FUNCTIONS), *chance.choices(range(3), k=2), *range(30)]
        stacks[";".join(f"f{function}" for function in reversed(stack))] += 1
        chain = [CODE + 0x100 * function + 4 for function in stack]
        rec.sample(chain[0], pid=PID, period=1, chain=[CONTEXT_KERNEL, *chain])
        if n % 1000 == 0:
            rec.round()
    return rec.file(), stacks


class Threads(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("kallsyms", "".join(f"{CODE + 0x100 * n:x} T f{n}\n" for n in range(FUNCTIONS)))
        self.write("perf.data", recording()[0])

    def output(self, *arguments):
        one, *others = [self.cyclops(*arguments, "--kallsyms", "kallsyms",
                                     env={"CYCLOPS_THREADS": threads}).stdout
                        for threads in ("1", "2", "7")]
        for other in others:
            self.assertTrue(one == other, "the outputs differ")
        return one

    def test_folded_stacks(self):
        lines = self.output("report", "-q", "--no-children", "-s", "comm",
                            "-g", "folded,0,caller,count").splitlines()[1:]
        found = {stack: int(count) for count, stack in map(str.split, filter(None, lines))}
        self.assertEqual(found, recording()[1])

    def test_graphs_of_children(self):
        self.assertRegex(self.output("report", "--children"), r"100.00% +\S+ +app .* f29\n")

    def test_script(self):
        self.assertEqual(self.output("script").count(" f29+0x4 "), sum(
            count * stack.split(";").count("f29") for stack, count in recording()[1].items()))
