"""report, on a recording whose every figure is known."""

import json

from support.abi import CONTEXT_KERNEL, CONTEXT_USER, Sample
from support.program import ProgramTest
from support.recording import PID, USUAL_FIELDS, Recording

CODE = 0xffffffff81000000
FUNCTIONS = ["main", "parse", "lex", "emit", "walk"]
SECOND = 10**9

# A stack from the root to the leaf, its command, and how many samples of period 10 it has.
STACKS = [
    ("main parse lex", "cc", 5),
    ("main parse", "cc", 1),
    ("main emit", "cc", 2),
    ("main walk walk lex", "ld", 2),
]


def address(name):
    return CODE + 0x100 * FUNCTIONS.index(name) + 4


class ReportTest(ProgramTest):
    def setUp(self):
        super().setUp()
        symbols = [f"{CODE + 0x100 * i:x} T {name}\n" for i, name in enumerate(FUNCTIONS)]
        self.write("kallsyms", "".join(symbols))
        rec = Recording()
        rec.event("cycles", USUAL_FIELDS | Sample.CALLCHAIN | Sample.CPU)
        rec.kernel_map(start=CODE)
        pids = {"cc": PID, "ld": PID + 1}
        for name, pid in pids.items():
            rec.comm(name, pid=pid)
        for second, (stack, command, count) in enumerate(STACKS, 1):
            chain = [address(name) for name in reversed(stack.split())]
            for n in range(count):
                rec.sample(chain[0], pid=pids[command], period=10, cpu=second % 2,
                           time=second * SECOND + n, chain=[CONTEXT_KERNEL, *chain])
        self.write("perf.data", rec.file())

    def report(self, *arguments):
        return self.lines("report", "--kallsyms", "kallsyms", *arguments)

    def flat(self, *arguments):
        return self.report("--no-children", "-g", "none", *arguments)


class Rows(ReportTest):
    def test_rows_fall_by_their_own_share(self):
        self.assertEqual(self.flat("-n", "--show-total-period", "-s", "sym"),
                         ["70.00% 7 70 [k] lex", "20.00% 2 20 [k] emit", "10.00% 1 10 [k] parse"])

    def test_children_count_a_recursive_function_once(self):
        self.assertEqual(self.report("-g", "none", "-s", "sym"), [
            "100.00% 0.00% [k] main", "70.00% 70.00% [k] lex", "60.00% 10.00% [k] parse",
            "20.00% 20.00% [k] emit", "20.00% 0.00% [k] walk"])

    def test_names_hide_rows_and_keep_the_total(self):
        self.assertEqual(self.flat("--comms", "ld", "-s", "sym"), ["20.00% [k] lex"])
        self.assertEqual(self.flat("--comms", "ld", "-s", "sym", "--percentage", "relative"),
                         ["100.00% [k] lex"])

    def test_a_list_of_names_reads_the_same_however_it_was_saved(self):
        self.write("names", "\ufeffemit\r\n\r\nparse")
        self.assertEqual(self.flat("-S", "file://names", "-s", "sym"),
                         ["20.00% [k] emit", "10.00% [k] parse"])

    def test_times_and_cpus_drop_samples_from_the_total(self):
        self.assertEqual(self.flat("--time", "2,3.5", "-s", "sym"),
                         ["66.67% [k] emit", "33.33% [k] parse"])
        self.assertEqual(self.flat("-C", "0", "-s", "comm"), ["66.67% ld", "33.33% cc"])

    def test_light_rows_can_be_left_out(self):
        self.assertEqual(self.flat("--percent-limit", "50", "-s", "sym"), ["70.00% [k] lex"])

    def test_fields_choose_the_columns_and_sort_keys_their_order(self):
        self.assertEqual(self.flat("-F", "sym,sample", "-s", "sym"),
                         ["[k] emit 2", "[k] lex 7", "[k] parse 1"])

    def test_columns_are_padded_by_characters_not_bytes(self):
        rec = Recording()
        rec.event("cycles", USUAL_FIELDS | Sample.CPU)
        for pid, name in enumerate(["éééééé", "compiler"], PID):
            rec.comm(name, pid=pid)
            rec.sample(CODE, pid=pid, cpu=7)
        self.write("perf.data", rec.file())
        rows = self.cyclops("report", "-q", "-s", "comm,cpu").stdout.splitlines()
        self.assertEqual([row.index("007") for row in rows], [22, 22])

    def test_a_separator_replaces_the_padding(self):
        self.assertEqual(self.flat("-t", ",", "-n", "-s", "comm"), ["80.00%,8,cc", "20.00%,2,ld"])

    def test_a_hierarchy_nests_each_key_under_the_one_before(self):
        self.assertEqual(self.report("-H", "-g", "none", "-s", "comm,sym"), [
            "80.00% cc", "50.00% [k] lex", "20.00% [k] emit", "10.00% [k] parse",
            "20.00% ld", "20.00% [k] lex"])

    def test_mistakes_are_named(self):
        for arguments, message in [(["-s", "cmom"], "did you mean 'comm'"),
                                   (["-s", "dso_from"], "add -b"),
                                   (["--comms="], "the list is empty"),
                                   (["--stats", "--pid", "1"], "takes no filter"),
                                   (["--group-sort-idx", "1"], "numbered 0 to 0"),
                                   (["-g", "foldde"], "did you mean 'folded'"),
                                   (["--time", "3,2"], "not a range of time")]:
            self.assertIn(message, self.cyclops("report", *arguments, status=2).stderr)
        self.assertIn("no branch stacks", self.cyclops("report", "-b", status=1).stderr)


class Graphs(ReportTest):
    def test_folded_stacks_are_whole(self):
        self.assertEqual(self.report("--no-children", "-s", "comm", "-g", "folded,0,caller,count"),
                         ["80.00% cc", "5 main;parse;lex", "2 main;emit", "1 main;parse",
                          "20.00% ld", "2 main;walk;walk;lex"])

    def test_a_graph_stops_at_its_threshold(self):
        self.assertEqual(self.report("--no-children", "-s", "dso", "-g", "graph,30,caller"), [
            "100.00% [kernel.kallsyms]", "|", "---main", "|", "--60.00%--parse", "|",
            "--50.00%--lex"])

    def test_callers_follow_the_row_without_children(self):
        self.assertEqual(self.report("--no-children", "-s", "sym", "-S", "lex"), [
            "70.00% [k] lex", "|", "|--50.00%--parse", "| main", "|", "--20.00%--walk", "walk",
            "main"])

    def test_a_fractal_is_relative_and_shows_the_rest(self):
        self.assertEqual(self.report("--no-children", "-s", "dso", "-g", "fractal,50,callee"), [
            "100.00% [kernel.kallsyms]", "|", "|--70.00%--lex", "| |", "| |--71.43%--parse",
            "| | main", "| --28.57%--[...]", "--30.00%--[...]"])

    def test_flat_lists_each_path(self):
        self.assertEqual(self.report("--no-children", "-s", "dso", "-g", "flat,50"),
                         ["100.00% [kernel.kallsyms]", "50.00%", "lex", "parse", "main"])

    def test_json_has_the_same_figures(self):
        report = json.loads(self.report("--json", "-s", "sym")[0])
        table, = report["tables"]
        self.assertEqual(table["events"], [{"name": "cycles", "samples": 10, "weight": 100}])
        main = table["rows"][0]
        self.assertEqual((report["version"], main["keys"]), (1, {"symbol": "main"}))
        self.assertEqual((main["shares"][0]["self"], main["shares"][0]["children"]), (0, 100))
        trunk, = main["branches"]
        self.assertEqual([(b["frames"][0]["symbol"], b["samples"]) for b in trunk["branches"]][0],
                         ("parse", 6))


class Events(ProgramTest):
    def record(self, grouped):
        rec = Recording()
        fields = USUAL_FIELDS | Sample.IDENTIFIER
        events = [rec.event(name, fields) for name in ("a", "idle", "b")]
        if grouped:
            rec.group(events[0], 3)
        for pid, name, periods in [(1, "one", (3, 1)), (2, "two", (1, 9))]:
            rec.comm(name, pid=pid)
            for event, period in zip(events[::2], periods):
                rec.sample(0x1000, pid=pid, event=event, period=period)
        self.write("perf.data", rec.file())

    def test_a_group_is_side_by_side_without_its_idle_member(self):
        self.record(grouped=True)
        self.assertEqual(self.lines("report", "-s", "comm"),
                         ["75.00% 10.00% one", "25.00% 90.00% two"])
        self.assertEqual(self.lines("report", "-s", "comm", "--group-sort-idx", "1")[0],
                         "25.00% 90.00% two")

    def test_other_events_have_a_table_each_unless_asked(self):
        self.record(grouped=False)
        self.assertEqual(self.lines("report", "-s", "comm"),
                         ["75.00% one", "25.00% two", "90.00% two", "10.00% one"])
        self.assertEqual(self.lines("report", "-s", "comm", "--group")[0], "75.00% 10.00% one")


class Names(ProgramTest):
    def test_a_first_name_covers_the_past_and_stays_text(self):
        rec = Recording()
        rec.event("cycles", USUAL_FIELDS | Sample.CALLCHAIN)
        rec.sample(1, chain=[CONTEXT_USER, 1])
        rec.comm("a\x1b[2J")
        rec.sample(1, chain=[CONTEXT_USER, 1])
        self.write("perf.data", rec.file())
        self.assertEqual(self.lines("report", "-n", "-s", "comm", "--no-children", "-g", "none"),
                         [r"100.00% 2 a\x1b[2J"])
