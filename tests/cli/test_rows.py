"""Rows for a database, and those and folded stacks as inputs."""

import gzip
import json

from support.abi import Feature
from support.fleet import KALLSYMS, ODD_NAME, PERIOD, host_recording
from support.program import ProgramTest
from support.recording import Recording

MIDNIGHT = 1767225600
KERNEL = "[kernel.kallsyms]"
FOLDED = "main;parse;peek_[i] 5\nmain;do it;read_[k] 3\nmain;hot_[j] 2.0\n"
ROWS = ('{"stack":["main","lex"],"samples":"3","comm":"cc","pid":7,"time":100,"host":"a"}\n'
        '{"time":"1970-01-01 00:03:20","pid":"8","comm":"ld","host":"b","x":[],"weight":null,'
        '"samples":1,"function":"emit"}\n')


class RowsTest(ProgramTest):
    def flat(self, text, *arguments, keys="sym"):
        return self.lines("report", "-i", "-", "--no-children", "-g", "none", "-n", "-s", keys,
                          *arguments, input=text)

    def refusal(self, text, *arguments):
        self.write("input", text)
        return self.cyclops("report", "-i", "input", *arguments, status=1).stderr


class Export(RowsTest):
    def setUp(self):
        super().setUp()
        self.write("kallsyms", KALLSYMS)
        self.write("perf.data", host_recording("web1", MIDNIGHT + 50,
                                               {"main parse lex": 15, f"main {ODD_NAME}": 2}))
        self.text = self.cyclops("export", "--format", "ndjson", "--kallsyms", "kallsyms",
                                 "-o", "-").stdout

    def test_buckets_are_minutes_of_the_day(self):
        rows = [json.loads(line) for line in self.text.splitlines()]
        self.assertEqual([(r["time"] - MIDNIGHT, r["function"], r["samples"]) for r in rows],
                         [(0, "lex", 10), (60, "lex", 5), (60, ODD_NAME, 2)])
        self.assertEqual(rows[0], {
            "version": 1, "time": MIDNIGHT, "host": "web1", "pid": rows[1]["pid"], "comm": "cc",
            "event": "cpu-clock", "samples": 10, "weight": 10 * PERIOD, "function": "lex",
            "object": KERNEL, "stack": ["main", "parse", "lex"], "objects": [KERNEL] * 3,
            "kinds": "kkk"})

    def test_a_guessed_time_of_day_is_warned_of(self):
        export = "export", "--format", "ndjson", "-o", "-"
        self.assertNotIn("guessed", self.cyclops(*export).stderr)
        rec = Recording()
        rec.features[Feature.SAMPLE_TIME] = rec.pack("QQ", 5, 5)
        rec.event("cpu-clock")
        rec.sample(0x1000, time=5)
        self.write("perf.data", rec.file())
        self.assertIn("perf.data is guessed", self.cyclops(*export).stderr)
        self.assertNotIn("guessed", self.cyclops(*export, "-q").stderr)

    def test_rows_report_as_their_recording_does(self):
        flags = "report", "--kallsyms", "kallsyms", "-n", "-s", "host,comm,dso,sym"
        self.assertEqual(self.lines(*flags, "-i", "-", input=self.text), self.lines(*flags))

    def test_rows_come_back_unchanged(self):
        again = self.cyclops("export", "--format", "ndjson", "-i", "-", "-o", "-", input=self.text)
        self.assertEqual(again.stdout, self.text)


class Import(RowsTest):
    def test_marks_of_folded_stacks(self):
        self.assertEqual(self.flat(FOLDED, keys="dso,sym"),
                         ["50.00% 5 [unknown] [.] parse", f"30.00% 3 {KERNEL} [k] read",
                          "20.00% 2 [JIT] [.] hot"])

    def test_rows_as_a_query_gives_them(self):
        self.assertEqual(self.flat(ROWS, keys="host,comm,sym"),
                         ["75.00% 3 a cc [.] lex", "25.00% 1 b ld [.] emit"])

    def test_text_as_people_save_it(self):
        for text in FOLDED, ROWS:
            saved = "\ufeff\r\n# note\r\n" + text.replace("\n", "\r\n\r\n").rstrip()
            self.assertEqual(self.flat(saved), self.flat(text))

    def test_lines_that_straddle_reads(self):
        self.assertEqual(self.flat("main;parse;lex 1\n" * 100000), ["100.00% 100000 [.] lex"])

    def test_filters_choose(self):
        for flags in ("--comms", "ld"), ("--pid", "8"), ("--time", "150,"), ("-S", "emit"):
            self.assertEqual([line.split()[1] for line in self.flat(ROWS, *flags)], ["1"], flags)

    def test_what_the_text_cannot_answer_is_refused(self):
        for flag, value in (("--comms", "a"), ("--pid", "1"), ("--tid", "1"), ("--cpu", "0"),
                            ("--time", "1,2"), ("--time", "10%")):
            self.assertIn(flag, self.refusal(FOLDED, flag, value))
        self.assertIn("symoff", self.refusal(FOLDED, "-s", "symoff"))

    def test_every_export_takes_text(self):
        for name in "pprof", "folded", "speedscope", "firefox", "ndjson":
            out = self.cyclops("export", "--format", name, "-i", "-", input=FOLDED, binary=True)
            self.assertIn(b"do it", gzip.decompress(out.stdout) if name == "pprof" else out.stdout)

    def test_a_bad_line_is_named(self):
        for good, bad, cause in [
            (FOLDED, "main;lex", "no count"),
            (FOLDED, "main 1\rmain 2", "carriage return"),
            (FOLDED, "main 1.5", "'1.5' is not a whole number"),
            (FOLDED, f"main {2**64 - 1}", "more than 64 bits"),
            (FOLDED, "a;" * 65537 + "b 1", "over 65536 frames"),
            (FOLDED, "a" * (16 << 20) + " 1", "longer than 16 MiB"),
            (ROWS, '{"stack":["a"],"samples":1', "not one whole JSON object"),
            (ROWS, '{"stack":["a"],"samples":1,"version":2}', "version 2"),
            (ROWS, '{"stack":["a"],"samples":-1}', "'samples'"),
            (ROWS, f'{{"stack":["a"],"weight":{2**64}}}', "'weight'"),
            (ROWS, '{"stack":["a"]}', "neither 'samples' nor 'weight'"),
            (ROWS, '{"stack":"a;b","samples":1}', "'stack'"),
            (ROWS, '{"stack":["a"],"objects":[],"samples":1}', "'objects'"),
            (ROWS, '{"stack":["a"],"kinds":"x","samples":1}', "'kinds'"),
            (ROWS, '{"stack":["a"],"time":"noon","samples":1}', "'time'"),
        ]:
            with self.subTest(cause):
                said = self.refusal(f"{good}\n{bad}\n")
                self.assertIn(f"input, line {len(good.splitlines()) + 2}: ", said)
                self.assertIn(cause, said)

    def test_a_differential_is_not_taken_for_a_profile(self):
        self.assertIn("two counts", self.refusal("main;lex 3 4\n"))
