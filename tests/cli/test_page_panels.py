"""The page's panels on memory, cache lines and branches, against the commands that they show."""

import json

from support import spe
from support.abi import BranchKind, Sample
from support.browser import Browser
from support.program import ProgramTest
from support.recording import KERNEL_START, USUAL_FIELDS, Recording

ODD = "</script><img/src=x>&amp;"
PLAIN_CODE, ODD_CODE, DATA = (KERNEL_START + offset for offset in (0x100, 0x200, 0x1000))
KALLSYMS = "".join(f"{address:x} T {name}\n" for address, name in (
    (KERNEL_START, "_text"), (PLAIN_CODE, "plain"), (ODD_CODE, ODD), (DATA, "_etext")))
ACCESS_FIELDS = USUAL_FIELDS | Sample.ADDR | Sample.CPU | Sample.WEIGHT | Sample.DATA_SRC
LOAD, STORE, NO_LEVEL, HIT, L1, L3, RAM, HITM = (1 << bit for bit in (1, 2, 5, 6, 8, 11, 12, 23))
USUAL_TABS = 2


def recording(fields, **attr):
    rec = Recording()
    rec.event(ODD, fields, **attr)
    rec.kernel_map()
    rec.comm("app")
    return rec


def accesses(lines=1):
    rec = recording(ACCESS_FIELDS)
    for latency in range(1, 21):
        rec.sample(PLAIN_CODE, addr=DATA - 8, data_src=LOAD | HIT | L1, weight=latency)
        rec.sample(ODD_CODE, addr=DATA - 8, data_src=LOAD | HIT | RAM, weight=100 * latency)
    rec.sample(PLAIN_CODE, addr=DATA - 8, data_src=LOAD | NO_LEVEL, weight=0)
    for line in range(lines):
        for cpu, code in enumerate((PLAIN_CODE, ODD_CODE)):
            place = {"addr": DATA + 64 * line + 8 * cpu, "cpu": cpu}
            rec.sample(code, data_src=LOAD | HIT | L3 | HITM, weight=70 + cpu, **place)
            rec.sample(code, data_src=STORE | HIT | L1, weight=0, **place)
    return rec


def branches(*entries):
    rec = recording(USUAL_FIELDS | Sample.BRANCH_STACK, branch_kinds=BranchKind.ANY)
    for source, *flags in entries:
        rec.sample(PLAIN_CODE, branches=[(source, PLAIN_CODE, dict.fromkeys(flags, 1))])
    return rec


def count(number):
    return "–" if number is None else f"{number:,}"


def percent(part, whole):
    return f"{100 * part / whole:.2f}%"


class PanelTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, rec, tab, *options, **run):
        self.write("perf.data", rec.file())
        self.options = ("--kallsyms", self.write("kallsyms", KALLSYMS), *options)
        self.cyclops("report", "--html", "page.html", *self.options, **run)
        self.browser.open(self.folder / "page.html", f"tab={tab}")
        self.assertEqual(self.browser.errors, [])
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def command(self, *words):
        return json.loads(self.cyclops(*words, "--json", *self.options).stdout)

    def tabs(self):
        return self.browser.texts("[role=tab]")[USUAL_TABS:]

    def rows(self, table):
        """The cells of each row, less their spaces."""
        return [row.replace(" ", "") for row in self.browser.evaluate(
            f"[...document.querySelectorAll('{table} tbody tr')]"
            ".map(row => [...row.cells].map(cell => cell.textContent).filter(Boolean).join('|'))")]

    def assert_levels_are_the_commands(self):
        (table,) = self.command("mem", "report", "--latency")["tables"]
        self.assertEqual(self.rows(".hw-levels"), ["|".join([
            row["keys"]["mem"].replace("N/A", "N/A unknown level").replace(" ", ""),
            percent(row["weight"], table["weight"]), percent(row["samples"], table["samples"]),
            *(count(row[key]) for key in ("samples", "median", "p90", "p99"))])
            for row in table["rows"]])
        return table["rows"]

    def test_memory_levels(self):
        self.show(accesses(), "memory")
        self.assertEqual(self.tabs(), ["Memory", "Cache lines"])
        rows = self.assert_levels_are_the_commands()
        self.assertEqual([row["keys"]["mem"] for row in rows],
                         ["Local RAM hit", "L1 hit", "L3 hit", "N/A"])
        self.assertEqual(self.browser.texts(".hw-panel h2"), [ODD])
        self.assertEqual(self.browser.texts(".hw-functions code"), [ODD, "plain"])

    def test_levels_that_perf_merges_stay_apart(self):
        rec = recording(ACCESS_FIELDS)
        for number, weight in ((5, 30), (6, 20), (15, 10)):
            rec.sample(PLAIN_CODE, addr=DATA, data_src=LOAD | HIT | number << 33, weight=weight)
        self.show(rec, "memory")
        self.assertEqual([row.split("|")[0] for row in self.rows(".hw-levels")],
                         ["L2MHBhit", "Memory-sideCachehit", "N/Aunknownlevel"])

    def test_filters_apply(self):
        self.show(accesses(), "memory", "-S", "plain")
        self.assertEqual(len(self.assert_levels_are_the_commands()), 3)
        self.assertEqual(self.browser.texts(".hw-functions code"), ["plain"])

    def test_cache_lines(self):
        self.show(accesses(lines=60), "sharing")
        report = self.command("c2c", "report")
        loads = report["totals"]["loads"]
        self.assertEqual(self.browser.texts(".hw-figures dd"),
                         [count(loads), "120", percent(120, loads), "60"])
        self.assertEqual(self.browser.texts(".hw-line summary :is(b, code, .hw-verdict)"), [
            text for line in report["lines"][:50]
            for text in (f"{line['percent']:.2f}%", line["address"], "False sharing")])
        self.assertEqual(self.rows("[open] .hw-offsets"),
                         ["+0x00_etext+0x0|CPU0|CPU0|1", "+0x08_etext+0x8|CPU1|CPU1|1"])
        self.assertEqual(self.rows("[open] .hw-users"), [
            f"plain[kernel.kallsyms]|{PLAIN_CODE:#x}|+0x00|1|1|1|70|–",
            f"{ODD}[kernel.kallsyms]|{ODD_CODE:#x}|+0x08|1|1|1|71|–"])

    def assert_branches_are_the_commands(self, most=None):
        (event,) = self.command("report", "--branch-summary")["events"]
        self.assertEqual(self.rows(".hw-branches"), ["|".join([
            "{symbol}+{symbol_offset}{dso}".format(**row["from"]), row["type"] or "–",
            percent(row["mispredicted"], event["mispredicted"]), count(row["mispredicted"]),
            percent(row["mispredicted"], row["mispredicted"] + row["predicted"]),
            *(count(row[key]) for key in ("seen", "taken", "not_taken"))])
            for row in event["rows"][:most]])
        return event["rows"]

    def test_branches_taken_and_not(self):
        self.show(branches((ODD_CODE, "mispred", "not_taken"), (ODD_CODE, "mispred"),
                           (ODD_CODE, "predicted"), (PLAIN_CODE, "mispred")), "branches")
        self.assertEqual(self.tabs(), ["Branches"])
        rows = self.assert_branches_are_the_commands()
        self.assertEqual([(row["from"]["symbol"], row["not_taken"]) for row in rows],
                         [(ODD, 1), ("plain", 0)])

    def test_branches_are_bounded_and_not_taken_may_be_unknown(self):
        self.show(branches(*[(PLAIN_CODE + at, "mispred") for at in range(250)]), "branches")
        self.assertEqual(len(self.assert_branches_are_the_commands(most=200)), 250)
        self.assertIn("taken branches only", self.browser.texts(".hw-note")[0])
        self.assertEqual(self.browser.texts(".hw-figures dd"), ["250", "250", "100.00%"])

    def test_a_trace_gives_memory_and_branches(self):
        rec = spe.SpeRecording()
        rec.trace(spe.load(PLAIN_CODE, DATA, source=0, time=5, events=spe.Event.L1_ACCESS)
                  + spe.branch(ODD_CODE, PLAIN_CODE, time=6,
                               events=spe.Event.MISPREDICTED | spe.Event.NOT_TAKEN))
        self.show(rec, "memory")
        self.assertEqual(self.tabs(), ["Memory", "Branches"])
        self.assertEqual(len(self.assert_levels_are_the_commands()), 1)
        self.browser.click("[role=tab]:last-child")
        self.assertEqual(self.browser.texts(".hw-branches .hw-number")[-4:], ["1", "1", "0", "1"])

    def test_markup_in_a_jit_symbol_stays_text(self):
        name = "</script><img src=x>&amp;"
        rec = Recording()
        rec.event()
        rec.mmap2("//anon", 0x10000, 4096)
        rec.sample(0x10000)
        self.write("root/tmp/perf-100.map", f"10000 10 {name}\n")
        self.show(rec, "functions", "--symfs", "root")
        self.assertIn(name, self.browser.evaluate("document.body.innerText"))

    def test_other_recordings_have_no_panels(self):
        rec = recording(ACCESS_FIELDS)
        rec.sample(PLAIN_CODE, data_src=1 | NO_LEVEL, weight=0)
        self.show(rec, "memory")
        self.assertEqual(self.tabs(), [])

    def test_a_pipe_without_accesses_or_branches_has_no_tab_for_them(self):
        rec = Recording()
        rec.event()
        rec.sample(PLAIN_CODE)
        self.show(rec, "read-once", "-i", "-", input=rec.pipe())
        self.assertEqual(self.tabs(), [])

    def test_the_page_says_why_a_panel_could_not_be_made(self):
        self.show(accesses(), "memory", "-i", "perf.data", "-i", "perf.data")
        self.assertIn("make a page of one recording", self.browser.texts(".hw-panel")[0])
        self.show(accesses(), "read-once", "-i", "-", input=accesses().pipe())
        self.assertIn("can be read only once", self.browser.texts(".hw-panel")[0])
