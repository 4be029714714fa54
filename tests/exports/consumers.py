"""The programs that the exports are for show the totals of report. `run` installs them."""

import base64
import collections
import html
import os
import pathlib
import re
import xml.etree.ElementTree as ElementTree

from support.exports import BUILD_ID, MARKUP, ExportTest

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
        """It is opened as speedscope's own command does it, on the view that has a table."""
        data = base64.b64encode(self.export("speedscope", "--weight=samples")).decode()
        script = self.write("load.js", f"speedscope.loadFileFromBase64('out.json', '{data}')")
        page = pathlib.Path(os.environ["SPEEDSCOPE"], "dist/release/index.html").as_uri()
        dom = self.execute(
            "chromium", "--headless", "--no-sandbox", "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader",
            "--allow-file-access-from-files", "--window-size=1200,900",
            "--virtual-time-budget=10000", "--dump-dom",
            f"{page}#localProfilePath={script}&view=sandwich").stdout
        shown = collections.Counter()
        for row in re.findall(r"<tr.*?</tr>", dom, re.S):
            cells = [html.unescape(re.sub("<.*?>", "", cell)).strip()
                     for cell in re.findall(r"<td.*?</td>", row, re.S)]
            if cells and cells[0].endswith("%)"):  # the other table lists the profiles
                shown[cells[2]] += int(cells[1].split()[0])
        self.assertEqual(+shown, self.reported(figure="sample"))
        self.assertIn(MARKUP, shown)
