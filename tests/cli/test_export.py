"""export: each format is decoded, and compared with report."""

import collections
import json
import os
import pty

from support.abi import CONTEXT_USER
from support.exports import (BUILD_ID, KERNEL, MARKUP, ExportTest, Pprof, address, known_recording,
                             leaves, read_folded, read_speedscope)
from support.firefox import firefox_stacks, read_firefox
from support.recording import PID

ODD_COMMAND = "a;b\\x0ac d"


class Totals(ExportTest):
    def check(self, *arguments, event="cpu-clock", weight="period"):
        """Every format charges each function what report does."""
        expected = self.reported(*arguments, event=event,
                                 figure="sample" if weight == "samples" else weight)
        options = [*arguments, "-e", event, "--weight", weight]
        pprof = Pprof(self.export("pprof", *options))
        self.assertEqual(leaves(pprof.stacks(pprof.default_type)), expected)
        self.assertEqual(leaves(read_speedscope(self.export("speedscope", *options))[event]),
                         expected)
        self.assertEqual(leaves(firefox_stacks(read_firefox(self.export("firefox", *options)))),
                         expected)
        self.assertEqual(leaves(read_folded(self.export("folded", *options))),
                         {name.replace(";", ":").replace(" 2", "_2"): figure
                          for name, figure in expected.items()})
        return expected

    def test_periods_and_odd_names(self):
        self.assertEqual(self.check(), {
            "lex": 5000, "parse": 1000, "schedule": 3000, "[libgone.so]": 2000, "tier 2": 1000,
            "Lsort;::run": 1000, "caf\\xe9": 1000, MARKUP: 1000})

    def test_samples(self):
        self.assertEqual(self.check(weight="samples").total(), 15)

    def test_another_event(self):
        self.assertEqual(self.check(event="faults:u"), {"lex": 28})

    def test_filters(self):
        for filter in ("--comms=cc", "--dsos=libgone.so,x", "--symbols=lex,parse", "-U",
                       "--cpu=1", f"--tid={PID + 1}", "--time=2,4"):
            with self.subTest(filter):
                self.assertLess(self.check(filter).total(), 15000)

    def test_many_recordings(self):
        self.write("other.data", known_recording().file())
        self.assertEqual(self.check("-i", "perf.data", "-i", "other.data").total(), 30000)

    def test_a_recording_without_stacks(self):
        self.write("perf.data", known_recording(fields=0).file())
        self.assertEqual(self.check().total(), 15000)

    def test_a_chain_that_lacks_its_leaf(self):
        rec = known_recording()
        rec.sample(KERNEL + 0x104, period=9, chain=[CONTEXT_USER, address(b"main")])
        self.write("perf.data", rec.file())
        self.assertEqual(self.check()["idle"], 9)
        self.assertIn(b"cc;main;idle 9\n", self.export("folded"))
        self.write("rows", self.export("ndjson"))
        self.assertEqual(self.reported("-i", "rows")["idle"], 9)


class Formats(ExportTest):
    def test_folded_stacks_start_at_the_command(self):
        stacks = read_folded(self.export("folded"))
        self.assertEqual(stacks["cc", "main", "parse", "lex"], 5000)
        self.assertEqual(stacks[ODD_COMMAND.replace(";", ":"), "main", "Lsort:::run"], 1000)

    def test_speedscope_has_every_event_in_its_unit(self):
        profiles = json.loads(self.export("speedscope"))["profiles"]
        self.assertEqual([(p["name"], p["unit"], p["endValue"]) for p in profiles],
                         [("cpu-clock", "nanoseconds", 15000), ("faults:u", "none", 28)])

    def test_pprof_has_types_and_labels(self):
        pprof = Pprof(self.export("pprof", "--host", "web1"))
        self.assertEqual(pprof.types, {"cpu-clock": "nanoseconds", "cpu-clock_samples": "count",
                                       "faults:u": "count", "faults:u_samples": "count"})
        self.assertEqual(pprof.stacks("faults:u"), {("main", "lex"): 28})
        self.assertEqual([s.labels for s in pprof.samples if s.values["faults:u"]], [
            {"pid": str(PID), "tid": str(PID + 1), "comm": ODD_COMMAND, "host": "web1"}])

    def test_pprof_addresses_lead_back_into_their_binaries(self):
        locations = Pprof(self.export("pprof")).locations.values()
        for at in locations:
            self.assertTrue(at.mapping.start <= at.address < at.mapping.limit, at)
        (mapping, where, _), = [at for at in locations if not at.lines]
        self.assertEqual((mapping.file, mapping.build_id, where - mapping.start + mapping.offset),
                         ("/lib/libgone.so", BUILD_ID, 0x1234))

    def test_firefox_has_threads_times_and_libraries(self):
        file = read_firefox(self.export("firefox"))
        self.assertEqual([(t["name"], t["pid"], t["tid"], t["isMainThread"])
                          for t in file["threads"]],
                         [("cc", str(PID), PID, True), (ODD_COMMAND, str(PID), PID + 1, False)])
        self.assertEqual(file["threads"][0]["samples"]["time"],
                         [0, 1, 2, 3, 4, 1000, 2000, 2001, 2002, 3000, 3001])
        self.assertEqual(file["meta"]["interval"], 1)
        self.assertIn((BUILD_ID, "33221100554477668899AABBCCDDEEFF0"),
                      [(lib["codeId"], lib["breakpadId"]) for lib in file["libs"]])

    def test_a_bucket_joins_samples(self):
        file = read_firefox(self.export("firefox", "--bucket=1h", "--weight=samples", "-S", "lex"))
        self.assertEqual(file["threads"][0]["samples"]["weight"], [5])

    def test_the_check_of_firefox_finds_an_index_past_its_table(self):
        file = read_firefox(self.export("firefox"))
        file["threads"][0]["frameTable"]["func"][0] = file["threads"][0]["funcTable"]["length"]
        self.assertRaises(AssertionError, read_firefox, json.dumps(file))

    def test_folded_stacks_are_an_input_too(self):
        self.write("perf.data", "a;b 3\na;c 4\n")
        pprof = Pprof(self.export("pprof"))
        for stacks in (read_folded(self.export("folded")), pprof.stacks(pprof.default_type),
                       firefox_stacks(read_firefox(self.export("firefox")))):
            self.assertEqual(stacks, {("a", "b"): 3, ("a", "c"): 4})

    def test_ndjson_takes_a_host_and_an_event(self):
        totals = collections.Counter()
        for line in self.export("ndjson", "--host", "web1", "-e", "cpu-clock").splitlines():
            row = json.loads(line)
            totals[row["host"]] += row["weight"]
        self.assertEqual(totals, {"web1": self.reported().total()})


class Source(ExportTest):
    SOURCE = """static volatile int sink;
        static inline __attribute__((always_inline)) void inner(void) { sink = 1; }
        void outer(void) { inner(); }
        int main(void) { outer(); }
        """

    def setUp(self):
        super().setUp()
        self.symbols = []
        self.source = self.write("small.c", self.SOURCE)
        program = self.compile(self.source, "-no-pie", "-fomit-frame-pointer",
                               "-fcf-protection=none")
        outer, = [int(line.split()[0], 16) for line in self.execute("nm", program).stdout
                  .splitlines() if line.endswith(" outer")]
        rec = known_recording()
        rec.mmap2(str(program), 0x400000, 0x4000)
        rec.sample(outer, period=3, chain=[CONTEXT_USER, outer])
        self.write("perf.data", rec.file())

    def test_pprof_has_an_inlined_call_as_lines_of_one_location(self):
        sample, = Pprof(self.export("pprof", "-d", "small")).samples
        self.assertEqual([at.lines for at in sample.locations],
                         [[("inner", str(self.source), 2), ("outer", str(self.source), 3)]])

    def test_firefox_has_lines_and_depths(self):
        frames = read_firefox(self.export("firefox", "-d", "small"))["threads"][0]["frameTable"]
        self.assertEqual((frames["line"], frames["inlineDepth"]), ([3, 2], [0, 1]))

    def test_inlined_frames_can_be_left_out(self):
        self.assertEqual(self.export("folded", "-d", "small"), b"cc;outer;inner 3\n")
        self.assertEqual(self.export("folded", "-d", "small", "--no-inline"), b"cc;outer 3\n")


class Command(ExportTest):
    def complaint(self, *arguments, status=2, **options):
        return self.cyclops("export", *arguments, status=status, **options).stderr

    def test_wrong_requests_are_explained(self):
        for arguments, words in [
            ("", "pprof, folded"), ("--format=svg", "unknown format 'svg'"),
            ("--format=pprof -e cycles", "cpu-clock, faults:u"),
            ("--format=pprof --weight=bytes", "neither period nor samples"),
            ("--format=pprof --bucket=1s", "has no times"), ("--format=ndjson --bucket=0s", "0s"),
            ("--format=folded --host=a", "does not name the host"),
            ("--format=folded -o perf.data", "is an input"),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, self.complaint(*arguments.split()))

    def test_an_event_needs_no_modifiers(self):
        self.assertEqual(sum(read_folded(self.export("folded", "-e", "faults")).values()), 28)

    def test_events_that_are_left_out_are_mentioned(self):
        self.assertIn("this is cpu-clock", self.complaint("--format=folded", status=0))

    def test_binary_never_reaches_a_terminal(self):
        for descriptor in (ends := pty.openpty()):
            self.addCleanup(os.close, descriptor)
        self.assertIn("terminal", self.complaint("--format=pprof", stdout=ends[1]))
        self.assertIn("terminal", self.complaint("--format=pprof", "-o", os.ttyname(ends[1])))

    def test_a_file_is_replaced_only_by_a_good_one(self):
        old = self.write("out", "precious")
        said = self.complaint("--format=pprof", "-o", old, "-c", "nobody", status=1)
        self.assertIn("no samples", said)
        self.assertEqual(old.read_text(), "precious")
        self.assertEqual(self.export("pprof", "-o", old), b"")
        self.assertEqual(old.read_bytes(), self.export("pprof"))

    def test_a_private_file_stays_private(self):
        old = self.write("out", "precious")
        old.chmod(0o600)
        self.export("folded", "-o", old)
        self.assertEqual(old.stat().st_mode & 0o777, 0o600)

    def test_a_recording_is_never_replaced(self):
        first = self.write("first.data", known_recording().file())
        self.assertIn("is a recording", self.complaint("--format=pprof", "-o", first, "perf.data"))
        self.assertEqual(first.read_bytes(), known_recording().file())

    def test_quiet_drops_warnings_but_names_bad_inputs(self):
        rec = known_recording()
        rec.lost(500)
        self.write("perf.data", rec.file())
        for inputs in (["perf.data"], ["perf.data", "perf.data"]):
            self.assertIn("lost", self.complaint("--format=folded", *inputs, status=0))
            self.assertEqual(self.complaint("--format=folded", "-q", *inputs, status=0), "")
        said = self.complaint("--format=folded", "-q", "perf.data", "gone", status=1)
        self.assertIn("gone", said)

    def test_a_cut_recording_gives_its_whole_samples_and_fails(self):
        self.write("cut.data", known_recording().pipe()[:-8])
        result = self.cyclops("export", "--format=folded", "-e", "faults", "cut.data", status=1,
                              binary=True)
        self.assertEqual(sum(read_folded(result.stdout).values()), 21)
