"""Inlined frames and source lines in report and script, on made-up samples in a real binary."""

import json

from support.abi import CONTEXT_USER, Sample
from support.program import WORKLOADS, ProgramTest
from support.recording import USUAL_FIELDS, Recording

SOURCE = WORKLOADS / "inlined_calls.c"
BASE = 0x400000
LINES = {text.split("// line: ")[1]: number
         for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if "// line: " in text}
STACK = ["inner", "middle", "holder", "via", "main"]


def line(function):
    return f"{SOURCE.name}:{LINES[function]}"


def mark(function):
    return "" if function in ("holder", "main") else " (inlined)"


class SourceViewsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.record("-g")

    def record(self, debug):
        binary = self.compile(SOURCE, "-O1", debug, "-no-pie", f"-Wl,-Ttext-segment={BASE:#x}")
        symbols = [row.split() for row in self.execute("nm", binary).stdout.splitlines()]
        at = {row[2]: int(row[0], 16) for row in symbols if len(row) == 3}
        self.execute("objcopy", "-N", "in_inner", "-N", "after_call", binary)
        rec = Recording()
        rec.event(fields=USUAL_FIELDS | Sample.CALLCHAIN)
        rec.comm("app")
        rec.mmap2(str(binary), BASE, 1 << 20)
        rec.sample(at["in_inner"], period=1,
                   chain=[CONTEXT_USER, at["in_inner"], at["after_call"]])
        self.write("perf.data", rec.file())
        self.offset = at["in_inner"] - at["holder"]

    def folded(self, *options, key="function"):
        rows = self.lines("report", "--no-children", "-g", f"folded,count,{key}", *options)
        return rows[1].removeprefix("1 ").split(";")

    def script(self, *options):
        """Without the addresses."""
        return [row if ":" in row else row.split(" ", 1)[1]
                for row in self.lines("script", *options)]

    def test_stacks_have_inlined_frames_unless_refused(self):
        whole = [name + mark(name) for name in STACK]
        self.assertEqual(self.folded(), whole)
        self.assertEqual(self.script("-F", "ip,sym"), whole)
        self.assertEqual(self.folded("--no-inline"), ["holder", "main"])
        self.assertEqual(self.script("-F", "ip,sym", "--no-inline"), ["holder", "main"])

    def test_self_stays_with_the_real_function(self):
        rows = self.lines("report", "-g", "none", "-s", "sym")
        self.assertEqual(rows[0], "100.00% 100.00% [.] holder")
        self.assertIn("100.00% 0.00% [.] inner (inlined)", rows)

    def test_a_caller_has_the_line_of_its_call(self):
        self.assertEqual(self.folded(key="srcline"),
                         [f"{name} {line(name)}{mark(name)}" for name in STACK])
        self.assertEqual(self.script("-F", "ip,sym,srcline"),
                         [row for name in STACK for row in (name, line(name) + mark(name))])

    def test_without_inlined_frames_the_line_is_the_innermost(self):
        self.assertEqual(self.script("-G", "-F", "ip,sym,srcline"), ["holder", line("inner")])
        self.assertEqual(self.lines("report", "--no-children", "-g", "none", "-s", "srcline"),
                         [f"100.00% {line('inner')}"])

    def test_rows_by_line_keep_graphs_by_function(self):
        rows = self.lines("report", "-s", "srcline", "-g", "folded,count,caller")
        row = rows.index(f"100.00% 0.00% {line('middle')}")
        self.assertEqual(rows[row + 1], "1 middle (inlined);inner (inlined)")

    def test_full_paths(self):
        self.assertEqual(self.lines("report", "-g", "none", "-s", "srcfile", "--full-source-path"),
                         [f"100.00% 100.00% {SOURCE}"])
        self.assertEqual(self.script("-G", "-F", "ip,sym,srcline", "--full-source-path")[1],
                         f"{SOURCE}:{LINES['inner']}")

    def test_json_frames(self):
        text = self.cyclops("report", "--json", "--no-children", "-g", "srcline").stdout
        frames = json.loads(text)["tables"][0]["rows"][0]["branches"][0]["frames"]
        self.assertEqual([(f["symbol"], f.get("inlined", False), f["line"]) for f in frames],
                         [(name, bool(mark(name)), LINES[name]) for name in STACK])

    def test_code_without_lines(self):
        self.record("-g0")
        self.assertEqual(self.lines("report", "--no-children", "-g", "none", "-s", "srcline"),
                         ["100.00% ??:0"])
        self.assertEqual(self.folded(key="address")[0], f"holder +{self.offset}")
        self.assertRegex(self.lines("script", "-G", "-F", "ip,srcline")[1],
                         r"^inlined_calls\[[0-9a-f]+\]$")
