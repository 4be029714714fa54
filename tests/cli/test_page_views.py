"""The page's source view and the page of a difference, held against annotate and diff."""

import base64
import json
import re
import zlib

from support import spe
from support.abi import CONTEXT_KERNEL, Sample
from support.browser import Browser
from support.bulk import sampler
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import KERNEL_START, Recording

MILLISECOND = 10**6
ROW_HEIGHT = 20
MARKUP = "</td><img src=x>"
PROGRAM = f"""volatile unsigned long sum;
__attribute__((noinline)) void churn(void)
{{
    for (unsigned long i = 1; i < 8000000; i++) // {MARKUP}
        sum += sum / i + 3;
}}
int main(void) {{ churn(); }}
"""
FUNCTIONS = ["main", "steady", "slower", "faster", "removed", "added"]

browser = None


def setUpModule():
    global browser
    browser = Browser()


def tearDownModule():
    browser.close()


class PageTest(ProgramTest):
    def tearDown(self):
        self.assertEqual(browser.errors, [])

    def open(self, fragment="", name="page.html"):
        browser.open(self.folder / name, fragment)

    def text(self, selector):
        return " ".join(browser.texts(selector))

    def data(self, name="page.html"):
        packed = re.search(r'octet-stream">([^<]*)', (self.folder / name).read_text())[1]
        return json.loads(zlib.decompress(base64.b64decode(packed)).split(b"\n")[0])

    def cells(self, table):
        return browser.evaluate(f"[...document.querySelectorAll('{table} tr:has(td.meter)')]"
                                ".map(row => [...row.cells].map(cell => cell.textContent))")


class Source(PageTest):
    def record(self, *flags, program=PROGRAM, command=("record", "-e", "cpu-clock:u")):
        self.compile(self.write("churn.c", program), *flags)
        result = self.cyclops(*command, "./churn", status=(0, 1))
        if result.returncode:
            self.skipTest(f"cannot record here: {result.stderr}")

    def annotated(self, rows, key):
        function = json.loads(self.cyclops("annotate", "--json", "churn").stdout)["functions"][0]
        return {str(row[key]).removeprefix("0x"): row["percent"]
                for row in function[rows] if row["samples"]}

    def assert_as_annotated(self, rows, key):
        wanted = self.annotated(rows, key)
        shown = {place.removeprefix("→ "): float(share[:-1])
                 for share, place, *_ in self.cells("#listing") if share}
        self.assertEqual(shown.keys(), wanted.keys())
        for place, share in shown.items():
            # C and JavaScript round a tie in different ways.
            self.assertAlmostEqual(share, wanted[place], delta=0.011)

    def test_the_flame_graph_leads_to_the_figures_of_annotate(self):
        self.record()
        self.cyclops("report", "--html", "page.html")
        self.open()
        self.assertIn("holds source text", self.text("#notices"))
        self.assertEqual(self.text(".to-source"), "")
        browser.click("#flames", 0.1, 2.5 * ROW_HEIGHT)
        browser.click(".to-source")
        self.assertEqual(self.text(".caption h2"), "churn")
        self.assert_as_annotated("lines", "line")
        self.assertIn(MARKUP, self.text("#listing"))
        browser.click("#show-code")
        self.assert_as_annotated("instructions", "address")

    def test_without_source_the_table_leads_to_instructions(self):
        self.record("-g0")
        self.cyclops("report", "--html", "page.html")
        self.open("tab=functions")
        self.assertIn("holds instructions", self.text("#notices"))
        browser.press("s")
        self.assert_as_annotated("instructions", "address")
        self.assertIn("ret", self.text("#listing"))

    def test_a_long_function_is_cut_to_where_its_samples_are(self):
        padding = "sum++;\n" * 1000
        self.record(program=PROGRAM.replace("{\n", "{\n" + padding, 1))
        self.cyclops("report", "--html", "page.html")
        self.open("tab=source")
        self.assertLess(len(self.cells("#listing")), 100)
        self.assertIn("sum += sum / i", self.text("#listing .hot"))

    def test_no_source_leaves_all_code_out(self):
        self.record(command=("profile", "--no-source"))
        self.assertEqual(self.data("perf.data.html")["listings"], [])
        self.cyclops("report", "--html", "page.html")
        self.assertIn(MARKUP, json.dumps(self.data()))
        self.cyclops("report", "--html", "page.html", "--no-source")
        self.assertEqual(self.data()["listings"], [])
        self.open()
        self.assertEqual(browser.texts("[role=tab]"), ["Flame graph", "Functions"])


class Data(PageTest):
    def test_the_kernels_addresses_stay_out(self):
        rec = Recording()
        rec.event()
        rec.kernel_map()
        rec.sample(KERNEL_START + 4)
        self.write("perf.data", rec.file())
        self.write("kallsyms", f"{KERNEL_START:x} T entry\n")
        self.cyclops("report", "--kallsyms", "kallsyms", "--html", "page.html")
        self.assertIn("vmlinux", self.data()["listings"][0]["problem"])
        self.assertNotIn(f"{KERNEL_START + 4:x}", json.dumps(self.data()))

    def test_a_large_trace_has_a_coarser_timeline(self):
        def buckets(padding):
            rec = spe.SpeRecording()
            for tick in range(1, 1000):
                rec.trace(spe.load(KERNEL_START, time=tick * MILLISECOND) + bytes(padding))
            self.write("perf.data", rec.file())
            self.cyclops("report", "--html", "page.html")
            return self.data()["buckets"]

        self.assertGreater(buckets(0), 500)
        self.assertLessEqual(buckets(17000), 101)


class Difference(PageTest):
    def write_recording(self, name, **counts):
        """Each of 100 rounds of 100 milliseconds has these samples of functions that main calls."""
        rec = Recording()
        rec.event("cycles", USUAL_FIELDS | Sample.CALLCHAIN)
        rec.kernel_map()
        rec.comm("program", time=1)
        samples = []
        for leaf, count in counts.items():
            chain = [KERNEL_START + 0x100 * FUNCTIONS.index(leaf) + 4, KERNEL_START + 4]
            samples += count * [sampler(rec, chain[0], chain=[CONTEXT_KERNEL, *chain], period=1)]
        for tick, sample in enumerate(samples * 100, 1000):
            sample(tick * MILLISECOND)
        self.write(name, rec.file())

    def diff(self, *arguments):
        self.write("kallsyms", "".join(f"{KERNEL_START + 0x100 * i:x} T {name}\n"
                                       for i, name in enumerate(FUNCTIONS)))
        return self.cyclops("diff", "--kallsyms", "kallsyms", *arguments, "old.data", "new.data")

    def frame_at(self, across, depth=2):
        """Its tip, and the colour that it is painted in."""
        browser.hover("#flames", across, (depth + 0.5) * ROW_HEIGHT)
        red, _, blue, _ = browser.evaluate(
            f"[...flames.getContext('2d').getImageData({across} * flames.width,"
            f" {depth * ROW_HEIGHT + 1}, 1, 1).data]")
        colour = "grey" if abs(red - blue) < 25 else "red" if red > blue else "blue"
        return self.text("#tip b, #tip .name"), colour

    def test_frames_show_what_grew_shrank_came_and_went(self):
        self.write_recording("old.data", steady=50, slower=10, faster=20, removed=20)
        self.write_recording("new.data", steady=50, slower=30, faster=10, added=10)
        self.diff("--html", "page.html")
        for theme in ("light", "dark"):
            self.open(f"theme={theme}")
            self.assertEqual(self.frame_at(0.5, 1), ("+0.00 main", "grey"))
            self.assertEqual([self.frame_at(across) for across in (0.3, 0.6, 0.8, 0.9, 0.98)],
                             [("+0.00 steady", "grey"), ("+20.00 slower", "red"),
                              ("-10.00 faster", "blue"), ("-20.00 removed", "blue"),
                              ("+10.00 added", "red")])
        self.assertEqual(self.text("#title"), "old.data → new.data")

        browser.press("2")
        rows = json.loads(self.diff("--json").stdout)["tables"][0]["rows"]
        self.assertEqual([row[2:4] for row in self.cells("#changes")],
                         [[f"{row['delta']:+.2f}", f"±{row['error']:.2f}"] for row in rows])
        self.assertEqual({row[-1].split()[-1]: row[4] for row in self.cells("#changes")},
                         {"steady": "noise", "slower": "grew", "faster": "shrank",
                          "removed": "gone", "added": "new"})

    def test_a_change_within_the_error_is_grey(self):
        self.write_recording("old.data", steady=60, slower=40)
        self.write_recording("new.data", steady=59, slower=41)
        self.diff("--html", "page.html")
        self.open()
        self.assertEqual(self.frame_at(0.9), ("+1.00 slower", "grey"))

    def test_a_frame_has_the_error_and_verdict_of_its_row(self):
        self.write_recording("old.data", steady=50, faster=30, slower=20)
        self.write_recording("new.data", steady=50, faster=15, slower=20)
        rows = json.loads(self.diff("--json", "--html", "page.html").stdout)["tables"][0]["rows"]
        self.assertEqual([row["verdict"] for row in rows], ["shrank", "displaced", "displaced"])
        self.open()
        for row, across in zip(rows, (0.6, 0.1, 0.9)):
            self.assertIn(row["symbol"], self.frame_at(across)[0])
            self.assertRegex(self.text("#tip"), f"±{row['error']:.2f}.*{row['verdict']}")

    def test_what_only_lost_room_is_grey(self):
        self.write_recording("old.data", steady=45, faster=35, slower=20)
        self.write_recording("new.data", steady=45, faster=35, slower=45)
        self.diff("--html", "page.html")
        self.open()
        self.assertEqual(self.frame_at(0.9), ("+16.00 slower", "red"))
        self.assertEqual(self.frame_at(0.1), ("-9.00 steady", "grey"))
        self.assertIn("displaced", self.text("#tip"))
