"""`stat --compare`: the order of runs, the three outputs, and how a series ends early."""

import csv
import json
import statistics

from cli import test_stat

FAULTS = ("-e", "page-faults")
SMALL, LARGE = (f"dd if=/dev/urandom of=/dev/null count=1 status=none bs={size}"
                for size in ("4k", "1M"))


def on_run(number, action):
    """A command that does something on one of its runs."""
    return f"echo >> runs; if [ $(wc -l < runs) = {number} ]; then {action}; fi"


class Compare(test_stat.StatTest):
    def result(self, *arguments, **options):
        text = self.text("--json", "--compare", *arguments, **options)
        return json.loads(text.splitlines()[0])

    def test_runs_take_turns_after_a_warm_up(self):
        run = self.cyclops("stat", "-n", "--compare", "printf A", "printf B", "-r", 4,
                           "--pre", "printf .")
        self.assertEqual(run.stdout, ".A.B" + ".A.B.B.A" * 2)
        self.assertIn("4 runs of each command, after 1 to warm up:", run.stderr)
        run = self.cyclops("stat", "-n", "--warmup", 0, "--compare", "printf A", "printf B")
        self.assertEqual(run.stdout, "ABBA" * 5)

    def test_a_real_difference_is_found_with_its_interval(self):
        result = self.result(SMALL, LARGE, *FAULTS, "-r", 5)
        self.assertEqual((result["version"], result["runs"], result["complete"], result["shell"]),
                         (1, 5, True, False))
        elapsed, faults = result["rows"][:2]
        self.assertEqual((elapsed["name"], faults["verdict"]), ("elapsed", "higher"))
        for row in elapsed, faults:
            changes = [b - a for a, b in zip(row["a"]["values"], row["b"]["values"])]
            margin = 2.776445 * statistics.stdev(changes) / 5 ** 0.5
            self.assertAlmostEqual(row["low"], statistics.mean(changes) - margin, 2)
            self.assertAlmostEqual(row["high"], statistics.mean(changes) + margin, 2)

    def test_text_and_fields(self):
        arguments = (*FAULTS, "-r", 5, "--compare", LARGE, SMALL)
        self.assertRegex(self.text(*arguments), r"page-faults.* -[\d.]+ \+- .*%  lower\n")
        fields = self.text("-x;", *arguments).splitlines()[1].split(";")
        self.assertEqual((len(fields), fields[8], fields[9]), (12, "lower", "5"))
        self.assertAlmostEqual(float(fields[3]) - float(fields[2]), float(fields[4]), 3)

    def test_a_separator_in_a_name_adds_no_field(self):
        event = "software/config=2,config1=0/"
        lines = self.text("-x,", "-e", event, "-r", 2, "--compare", "true", "true").splitlines()
        fields = list(csv.reader(lines))[1]
        self.assertEqual((len(fields), fields[0]), (12, event))

    def test_both_get_a_shell_if_one_needs_it(self):
        for command in "true | true", "X=1 true", "exit 0":
            self.assertTrue(self.result("true", command, "-n", "-r", 2)["shell"], command)

    def test_an_event_that_cannot_be_counted_has_its_reason(self):
        result = self.result("true", "true", "-r", 2, "-e", "software/config=999/,page-faults")
        row = result["rows"][1]
        self.assertEqual((row["verdict"], row["difference"], row["significant"]),
                         ("not supported", None, False))
        self.assertIn("software/config=999/", [reason["events"] for reason in result["reasons"]])

    def test_a_failure_ends_the_series_and_keeps_whole_rounds(self):
        text = self.text("-n", "--compare", "true", on_run(4, "exit 3"), status=3)
        self.assertIn("2 runs of each command (10 were planned)", text)
        self.assertRegex(text, r"command B \(echo.*\): it ended with status 3")
        self.assertRegex(self.text("-n", "--compare", "no-such-program", "true", status=127),
                         "command A .*no such command")

    def test_a_signal_keeps_whole_rounds(self):
        stop = on_run(4, "kill -INT $PPID; exec sleep 30")
        for repeat, status in (10, 130), (0, 0):
            self.write("runs", "")
            result = self.result(stop, "true", "-n", "-r", repeat, status=status)
            self.assertEqual((result["runs"], result["complete"]), (2, not repeat))

    def test_wrong_usage(self):
        for arguments, words in ((["true"], "exactly two"), (["a", "b", "c"], "exactly two"),
                                 (["true", " "], "empty"), (["-r1", "a", "b"], "2 or more"),
                                 (["-I10", "a", "b"], "whole runs"), (["-p1", "a", "b"], "-p")):
            self.assertIn(words, self.text("--compare", *arguments, status=2))
        self.assertIn("needs --compare", self.text("--warmup", 1, "true", status=2))
