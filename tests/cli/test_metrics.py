"""stat -M and plan -M as a user runs them, with invented lists."""

import json

from support.program import ROOT, ProgramTest

CPU = "GenuineIntel-6-5E"
METRICS = [
    {"MetricName": "minor_share", "MetricExpr": r"minor\-faults / page\-faults",
     "MetricGroup": "Faults", "ScaleUnit": "100%"},
    {"MetricName": "faulted", "MetricExpr": r"page\-faults * 4", "MetricGroup": "Faults",
     "ScaleUnit": "1KiB"},
    {"MetricName": "by_nothing", "MetricExpr": r"page\-faults / dummy"},
    {"MetricName": "lacking", "MetricExpr": "NO.SUCH_EVENT", "MetricGroup": "Faults"},
    {"MetricName": "whole", "MetricExpr": r"page\-faults / page\-faults",
     "MetricGroup": "TopdownL1", "ScaleUnit": "100%", "MetricThreshold": "whole > 0.5"},
]


class Metrics(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("lists/arch/x86/mapfile.csv",
                   f"Family-model,Version,Filename,EventType\n{CPU},v1,invented,core\n")
        self.write("lists/arch/x86/invented/metrics.json", json.dumps(METRICS))
        self.env.update(CYCLOPS_EVENTS=str(self.folder / "lists"), PERF_CPUID=CPU)

    def rows(self, *arguments):
        self.cyclops("stat", "-j", "-o", "out", *arguments, "true")
        lines = (self.folder / "out").read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]

    def test_a_value_follows_from_the_count_beside_it(self):
        [row] = self.rows("-M", "FAULTED")
        self.assertEqual(row["metric-unit"], "KiB  faulted")
        self.assertGreater(float(row["counter-value"]), 0)
        self.assertEqual(float(row["metric-value"]), 4 * float(row["counter-value"]))

    def test_further_metrics_of_an_event_keep_their_columns(self):
        text = self.cyclops("stat", "-x,", "-r2", "-M", "faulted,whole", "true").stderr
        first, second = (line.split(",") for line in text.splitlines())
        self.assertEqual((len(first), first[-1]), (8, "KiB  faulted"))
        self.assertEqual(second, [""] * 6 + ["100.0", "%  whole"])

    def test_dividing_by_nothing_is_not_zero(self):
        values = [row["metric-value"] for row in self.rows("-M", "by_nothing")
                  if row.get("metric-unit") == "by_nothing"]
        self.assertEqual(values, ["nan"])

    def test_a_group_names_what_it_leaves_out(self):
        text = self.cyclops("stat", "-M", "Faults", "true").stderr
        self.assertIn("%  minor_share", text)
        self.assertIn("lacking is left out: unknown event 'NO.SUCH_EVENT'", text)

    def test_a_near_name_is_suggested(self):
        self.assertIn("'faulted'", self.cyclops("stat", "-M", "falted", "true", status=2).stderr)

    def test_a_near_name_does_not_hide_that_the_list_is_missing(self):
        result = self.cyclops("plan", "--cpu", "icelake", "-M", "TopdownL2", status=2)
        self.assertRegex(result.stderr, "'TopdownL1'.*no list with metrics is installed")

    def test_topdown_draws_the_tree(self):
        self.assertRegex(self.cyclops("stat", "--topdown", "true").stderr,
                         r"whole +100\.0%  #{25}  <== bottleneck")

    def test_plan_opens_only_the_branch_that_is_taken(self):
        self.env["CYCLOPS_EVENTS"] = str(ROOT / "tests/events/metric-lists/linux")
        for smt, taken, dropped in (("on", "TOY.A", "TOY.B"), ("off", "TOY.B", "TOY.A")):
            text = self.cyclops("plan", "--cpu", CPU, "--smt", smt, "-M", "by_smt").stdout
            self.assertIn(taken, text)
            self.assertNotIn(dropped, text)
