"""The programs that the exports are for show the totals of report. `run` installs them."""

import collections
import os
import re
import xml.etree.ElementTree as ElementTree

from support.exports import BUILD_ID, MARKUP, ExportTest
from support.speedscope import own_weights

BUSY = """static inline __attribute__((always_inline)) void spin(void) {
    for (volatile int i = 0; i < 100000000; i++);
}
int main(void) { spin(); }
"""


class Consumers(ExportTest):
    def pprof(self, *arguments):
        return self.execute("go", "tool", "pprof", *arguments, "out.pb.gz").stdout

    def top(self, *arguments):
        """Each function's own figure. Like report, it charges real functions only."""
        text = self.pprof("-top", "-nodefraction=0", "-noinlines", "-unit=ns", *arguments)
        totals = collections.Counter()
        for flat, name in re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+% +(.*)$", text, re.M):
            totals[name] += int(flat)
        return +totals

    def test_pprof(self):
        self.export("pprof", "-o", "out.pb.gz")
        self.assertEqual(self.top(), self.reported())
        self.assertEqual(self.top("-sample_index=faults:u"), self.reported(event="faults:u"))
        self.assertEqual(self.top("-sample_index=cpu-clock_samples"),
                         self.reported(figure="sample"))
        self.assertEqual(self.top("-tagfocus=comm=cc"), self.reported("-c", "cc"))
        self.assertIn(f"/lib/libgone.so {BUILD_ID}", self.pprof("-raw"))

    def test_pprof_on_a_real_recording(self):
        self.symbols = []
        program = self.compile(self.write("busy.c", BUSY))
        self.cyclops("record", "-e", "cpu-clock:u", "--call-graph", "dwarf", "--", program)
        self.export("pprof", "-o", "out.pb.gz")
        self.assertEqual(self.top(), self.reported(event="cpu-clock:u"))
        self.assertRegex(self.pprof("-list=spin"), r"\dm?s +2: +for \(volatile")
        self.assertIn("File: busy", self.pprof("-top"))
        self.assertRegex(self.pprof("-top", "-lines"), r"spin .*busy\.c:\d+ \(inline\)")

    def test_flamegraph(self):
        svg = self.execute("perl", os.environ["FLAMEGRAPH"], input=self.export("folded"))
        self.assertEqual(svg.stderr, "")
        titles = [node.text for node in ElementTree.fromstring(svg.stdout).iterfind(".//{*}title")]
        reported = self.reported()
        for name, figure in [("all", reported.total()), ("lex", reported["lex"]),
                             ("tier_2", reported["tier 2"]), ("schedule", reported["schedule"])]:
            self.assertIn(f"{name} ({figure:,} samples", [title.split(", ")[0] for title in titles])

    def test_speedscope(self):
        shown = own_weights(self, "out.json", self.export("speedscope", "--weight=samples"))
        self.assertEqual(+shown, self.reported(figure="sample"))
        self.assertIn(MARKUP, shown)
