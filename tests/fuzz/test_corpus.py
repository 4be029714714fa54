"""Each fuzz target understands its seeds, and survives the inputs that once broke it."""

import re

from fuzz.seeds import SEEDS, write_seeds
from support.program import PROGRAM, ROOT, ProgramTest

REPLAY = PROGRAM.parent / "fuzz" / "replay"


class Corpus(ProgramTest):
    def replay(self, folder):
        """A line for each input: how many things were understood, and any error."""
        inputs = sorted(folder.iterdir())
        lines = self.execute(REPLAY, folder.name, *inputs).stdout.splitlines()
        self.assertEqual(len(lines), len(inputs))
        return lines

    def test_every_target_has_seeds(self):
        table = (ROOT / "fuzz" / "fuzz.c").read_text()
        self.assertCountEqual(re.findall(r'{ "(.+)", fuzz_', table), SEEDS)

    def test_seeds_are_understood_and_findings_survived(self):
        write_seeds(self.folder)
        for target in SEEDS:
            for n, line in enumerate(self.replay(self.folder / target)):
                with self.subTest(target, seed=n):
                    self.assertRegex(line, r"^[1-9]\d* $")
        for folder in ROOT.glob("tests/fuzz/findings/*"):
            with self.subTest(findings=folder.name):
                self.replay(folder)
