"""cyclops diff, on seeded recordings whose true shares are known."""

import functools
import json
import math
import random

from support.bulk import sampler
from support.program import ProgramTest
from support.recording import KERNEL_START, Recording

NAMES = [f"f{n}" for n in range(40)]
USUAL = [30, 25, 20, 15, 10]
SLOWER = [30, 30, 20, 15, 10]


def folded(**counts):
    return "".join(f"main;{name} {count}\n" for name, count in counts.items())


class DiffTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(8)
        self.write("kallsyms", f"{KERNEL_START:x} T _text\n" + "".join(
            f"{KERNEL_START + 256 * n:x} T {name}\n" for n, name in enumerate([*NAMES, "end"], 1)))

    def draw(self, costs, count):
        return self.random.choices(range(len(costs)), costs, k=count)

    def record(self, path, functions, periods=None, event="cpu-clock"):
        recording = Recording()
        recording.event(event)
        recording.kernel_map()

        @functools.cache
        def sample(function, period):
            return sampler(recording, KERNEL_START + 256 * (function + 1), period=period)

        for at, function in enumerate(functions):
            sample(function, periods[at] if periods else 1000)(10**9 + at * 10**6)
        return self.write(path, recording.file())

    def diff(self, *arguments, **options):
        return self.cyclops("diff", "--kallsyms", "kallsyms", *arguments, **options)

    def rows(self, *arguments):
        return json.loads(self.diff("--json", *arguments).stdout)["tables"][0]["rows"]

    def flagged(self, *arguments):
        return [(row["symbol"], row["verdict"]) for row in self.rows(*arguments)
                if row["significant"]]


class Noise(DiffTest):
    def test_a_slower_function_is_first_and_alone(self):
        self.record("perf.data.old", self.draw(USUAL, 10000))
        self.record("perf.data", self.draw(SLOWER, 10000))
        self.assertEqual(self.rows()[0]["symbol"], "f1")
        self.assertEqual(self.flagged(), [("f1", "grew")])

    def test_many_functions_raise_no_false_alarms(self):
        for run in range(11):
            self.record(f"{run}", self.draw([1 / rank for rank in range(1, 41)], 1000))
        alarms = sum(bool(self.flagged(f"{run}", f"{run + 1}")) for run in range(10))
        self.assertLessEqual(alarms, 1)

    def test_samples_that_come_in_bursts_count_for_less(self):
        runs = [[f for f in self.draw(USUAL, 60) for _ in range(60)] for _ in range(2)]
        self.record("old", runs[0])
        self.record("new", runs[1])
        self.assertEqual(self.flagged("old", "new"), [])
        self.record("old", self.random.sample(runs[0], len(runs[0])))
        self.record("new", self.random.sample(runs[1], len(runs[1])))
        self.assertNotEqual(self.flagged("old", "new"), [])

    def test_a_few_heavy_samples_are_no_proof(self):
        self.record("old", [0, 1] * 500)
        self.record("new", [0, 1] * 500, [1000] * 998 + [300000, 1000])
        self.assertGreater(max(row["delta"] for row in self.rows("old", "new")), 10)
        self.assertEqual(self.flagged("old", "new"), [])

    def test_the_phases_of_a_program_are_not_noise(self):
        for path, costs in ("old", USUAL), ("new", SLOWER):
            self.record(path, [f for f, cost in enumerate(costs) for _ in range(60 * cost)])
        self.assertEqual(self.flagged("old", "new"), [("f1", "grew")])

    def test_the_error_is_binomial_with_drift_for_stacks_without_times(self):
        self.write("old", folded(a=300, b=700))
        error = 196 * math.sqrt(2 * (0.21 / 1000 + (0.02 * 0.21) ** 2))
        self.assertAlmostEqual(self.rows("old", "old")[0]["error"], error, delta=0.02)

    def test_of_two_that_mirror_each_other_the_one_that_grew_is_the_cause(self):
        self.write("old", folded(a=50000, b=50000, c=100))
        self.write("new", folded(a=50000, b=60000, c=200))
        self.assertEqual([(row["symbol"], row["verdict"]) for row in self.rows("old", "new")
                          if row["symbol"] != "c"], [("b", "grew"), ("a", "displaced")])

    def test_a_busy_machine_is_not_a_change(self):
        slowing = dict(a=1.0, b=1.1, c=1.2, d=1.25, e=1.3, f=1.4, g=1.5)
        self.write("old", folded(**dict.fromkeys(slowing, 20000)))
        self.write("new", folded(**{name: int(20000 * by) for name, by in slowing.items()}))
        self.assertEqual(self.flagged("old", "new"), [])


class Matching(DiffTest):
    def test_what_compilers_add_is_dropped(self):
        self.write("old", folded(**{"a.isra.0": 50, "a.cold": 50, "b.constprop.0.isra.1": 100,
                                    "c::d::h0123456789abcdef": 100, "e(int) [clone .part.0]": 100,
                                    "net.cold.Store": 100, "f.llvm.1234": 100}))
        names = ["a", "b", "c::d::hfedcba9876543210", "e(int)", "net.cold.Store", "f.lto_priv.0"]
        self.write("new", folded(**dict.fromkeys(names, 100)))
        self.assertEqual({row["symbol"]: row["ratio"] for row in self.rows("old", "new")},
                         dict.fromkeys(["a", "b", "c::d", "e(int)", "net.cold.Store", "f"], 1))

    def test_a_renamed_rebuild_is_matched(self):
        for name, flag in ("before", "-O0"), ("after", "-O1"):
            binary = self.compile("spin.c", flag, "-fPIE", "-pie", output=name)
            main, = (int(line.split()[0], 16) for line in
                     self.execute("nm", binary).stdout.splitlines() if line.endswith(" main"))
            recording = Recording()
            recording.event()
            recording.comm(name)
            recording.mmap2(str(binary), 1 << 32, 1 << 20)
            recording.sample((1 << 32) + main, period=1)
            self.write(f"{name}.data", recording.file())
        row, = self.rows("-s", "comm,dso,sym", "-d", "before", "before.data", "after.data")
        self.assertEqual([row[key] for key in ("comm", "dso", "symbol", "ratio")],
                         ["after", "after", "main", 1])

    def test_events_match_whatever_their_precision(self):
        self.record("old", [0], event="cycles:P")
        self.record("new", [0], event="cycles:ppp")
        self.record("other", [0], event="page-faults")
        self.assertEqual(len(self.rows("old", "new")), 1)
        self.assertIn("no event is in both", self.diff("old", "other", status=1).stderr)


class Views(DiffTest):
    def setUp(self):
        super().setUp()
        self.write("perf.data.old", folded(a=2000, b=7990, gone=10))
        self.write("perf.data", folded(a=4500, b=7990, fresh=10))

    def table(self, *arguments):
        return [line.split(",") for line in
                self.diff("-q", "-t,", "-s", "sym", *arguments).stdout.splitlines()]

    def test_delta_and_ratio(self):
        self.assertEqual([row[:2] for row in self.table()], [
            ["20.00", "+16.00%"], ["79.90", "-15.98%"], ["0.10", "-0.10%"], ["", "+0.08%"]])
        self.assertEqual([row[1] for row in self.table("-c", "delta")],
                         ["+16.00%", "+0.08%", "-0.10%", "-15.98%"])
        self.assertEqual([row[1:4] for row in self.table("-c", "ratio", "-p", "-b")], [
            ["2000", "2.250000", "4500"], ["7990", "1.000000", "7990"], ["10", "N/A", "0"]])
        self.assertRegex(self.diff().stdout, r"\n +20.00% +\+16.00% +\+-\d.\d\d +grew .* a\n")

    def test_a_filter_keeps_the_verdict_and_the_share(self):
        self.assertEqual(self.table("-S", "b"), [self.table()[1]])
        self.assertEqual(self.table("-S", "b", "--percentage", "relative")[0][0], "100.00")

    def test_the_page_is_written_beside_the_table(self):
        self.assertIn("grew", self.diff("--html", "page.html").stdout)
        self.assertIn("fresh", (self.folder / "page.html").read_text())

    def test_the_page_replaces_no_input_and_no_recording(self):
        self.record("x.data", [0])
        for what, path, *inputs in (("an input", "x.data", "./x.data", "perf.data"),
                                    ("a recording", "x.data", "perf.data"),
                                    ("an input", "perf.data.old"), ("an input", "perf.data")):
            before = (self.folder / path).read_bytes()
            self.assertIn(what, self.diff("--html", path, *inputs, status=2).stderr)
            self.assertEqual((self.folder / path).read_bytes(), before)

    def test_wrong_requests_are_named(self):
        for word, *arguments in (("wdiff", "-c", "wdiff:1,2"), ("time", "-s", "time"),
                                 ("nan", "--fail-above", "nan"), ("not 3", "a", "b", "c"),
                                 ("stream", "--stream")):
            self.assertIn(word, self.diff(*arguments, status=2).stderr)


class Gate(DiffTest):
    def gate(self, points, old, new, status, *arguments):
        return self.diff("--fail-above", points, *arguments, old, new, status=status).stderr

    def test_growth_must_be_significant_and_above_the_limit(self):
        self.write("old", folded(a=20000, b=40000, c=40000))
        self.write("new", folded(a=45000, b=40000, c=40000))
        self.assertIn("a grew by 16.00 points", self.gate(15.9, "old", "new", 1))
        self.gate(16.1, "old", "new", 0)
        self.gate(1, "new", "old", 0)
        self.write("old", folded(a=50, b=50))
        self.write("new", folded(a=58, b=42))
        self.gate(1, "old", "new", 0)

    def test_growth_of_most_of_the_program_is_not_taken_for_an_echo(self):
        self.write("old", folded(a=20000, b=20000, c=20000, d=40000))
        self.write("new", folded(a=30000, b=30000, c=30000, d=40000))
        self.assertIn("a grew", self.gate(1, "old", "new", 1))

    def test_what_cannot_be_judged_does_not_pass(self):
        whole = self.record("good", self.draw(USUAL, 500)).read_bytes()
        self.write("cut", whole[:len(whole) // 2])
        self.record("empty", [])
        self.record("short", self.draw(USUAL, 20))
        self.record("nameless", [1 << 17] * 500)
        self.gate(1, "good", "good", 0)
        for path, cause in (("missing", "missing"), ("cut", "cut"), ("empty", "no samples"),
                            ("short", "too few"), ("nameless", "no symbol")):
            self.assertIn(cause, self.gate(1, "good", path, 2))
        self.assertIn("no row", self.gate(1, "good", "good", 2, "-q", "-S", "misspelt"))
        self.assertIn("one row", self.gate(1, "good", "good", 2, "-s", "comm"))
