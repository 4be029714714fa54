"""report, on many recordings at once."""

import json

from support.abi import CONTEXT_KERNEL, Feature, Sample
from support.program import ProgramTest
from support.recording import USUAL_FIELDS, Recording

KERNEL = 0xffffffff81000000
MAPPED = 0x400000


def recording(host, events=("cycles",), fields=USUAL_FIELDS):
    rec = Recording()
    rec.features[Feature.HOSTNAME] = rec.string(host)
    rec.made = [rec.event(name, fields | Sample.IDENTIFIER) for name in events]
    rec.comm("app")
    return rec


class MergeTest(ProgramTest):
    def nameless(self, name, host="a", samples=1, build="01" * 20):
        rec = recording(host)
        rec.mmap2("/nowhere/app", MAPPED, 0x1000, build_id=build)
        for _ in range(samples):
            rec.sample(MAPPED + 0x10, period=10)
        self.write(name, rec.file())
        return rec

    def report(self, *arguments, **options):
        return json.loads(self.cyclops("report", "--json", *arguments, **options).stdout)

    def rows(self, *arguments, **options):
        return [(*row["keys"].values(), row["shares"][0]["samples"])
                for row in self.report(*arguments, **options)["tables"][0]["rows"]]

    def test_hosts_and_files_are_keys(self):
        self.nameless("1", "east", 1)
        self.nameless("2", "west", 2)
        self.nameless("-3", "east", 4)
        self.assertEqual(self.rows("1", "-s", "host", "-i", "2", "--", "-3"),
                         [("east", 5), ("west", 2)])
        self.assertEqual(self.rows("-s", "file", "1", "2"), [("2", 2), ("1", 1)])
        self.assertEqual(self.rows("-s", "host,file", "1"), [("east", "1", 1)])

    def test_addresses_merge_within_a_build_only(self):
        self.nameless("1", samples=1)
        self.nameless("2", samples=2)
        self.nameless("3", samples=4, build="02" * 20)
        self.assertEqual([row[-1] for row in self.rows("-s", "sym", "1", "2", "3")], [4, 3])
        self.assertEqual(self.rows("-s", "dso", "1", "2", "3"), [("app", 7)])

    def test_a_function_that_moved_is_one_row_and_one_branch(self):
        self.write("kallsyms", f"{KERNEL:x} T _text\n{KERNEL + 0x100:x} T work\n"
                               f"{KERNEL + 0x200:x} T caller\n{KERNEL + 0x300:x} T _etext\n")
        for name, start in ("1", KERNEL), ("2", KERNEL + (1 << 25)):
            rec = recording(name, fields=USUAL_FIELDS | Sample.CALLCHAIN)
            rec.kernel_map(start=start)
            chain = [start + 0x104, start + 0x204]
            rec.sample(chain[0], period=1, chain=[CONTEXT_KERNEL, *chain])
            self.write(name, rec.file())
        both = "--kallsyms", "kallsyms", "--no-children", "1", "2"
        self.assertEqual(self.rows("-s", "symoff", *both), [("work+0x4", 2)])
        [row] = self.report("-s", "sym", *both)["tables"][0]["rows"]
        self.assertEqual([([frame["symbol"] for frame in branch["frames"]], branch["samples"])
                          for branch in row["branches"]], [(["work", "caller"], 2)])

    def test_events_are_matched_by_name(self):
        for name, events in ("1", ("cycles", "faults")), ("2", ("misses", "cycles")):
            rec = recording(name, events)
            for period, event in enumerate(rec.made, 1):
                rec.sample(MAPPED, event=event, period=period)
            self.write(name, rec.file())
        self.assertEqual([(event["name"], event["weight"])
                          for table in self.report("1", "2")["tables"]
                          for event in table["events"]],
                         [("cycles", 3), ("faults", 2), ("misses", 1)])

    def test_the_number_of_threads_changes_nothing(self):
        names = [str(n) for n in range(24)]
        for n, name in enumerate(names):
            self.nameless(name, f"host{n % 5}", 1 + n % 2 * 300, f"0{n % 3 + 1}" * 20)
        results = [self.cyclops("report", "-s", "file,host,sym", "gone", *names, status=1,
                                env={"CYCLOPS_THREADS": threads}) for threads in ("1", "2", "7")]
        self.assertEqual(len({(result.stdout, result.stderr) for result in results}), 1)
        self.assertEqual(results[0].stdout.count(" host"), 24)

    def test_bad_inputs_are_named_and_the_rest_is_shown(self):
        self.write("cut", self.nameless("good", samples=3).pipe()[:-4])
        self.write("empty", b"")
        names = "gone", "cut", "empty", "good"
        result = self.cyclops("report", "--json", *names, status=1)
        for name in names[:3]:
            self.assertRegex(result.stderr, f"warning: .*{name}")
        self.assertEqual([(each["file"], each["samples"], "problem" in each)
                          for each in json.loads(result.stdout)["inputs"]],
                         [("gone", 0, True), ("cut", 2, True), ("empty", 0, True),
                          ("good", 3, False)])
        nothing = self.cyclops("report", "gone", "empty", status=1)
        self.assertIn("none of the 2 inputs", nothing.stderr)
        self.assertEqual(nothing.stdout, "")

    def test_views_of_one_recording_say_so(self):
        self.nameless("1")
        for view in (["report", "--stats"], ["report", "-D"], ["report", "--header"],
                     ["mem", "report", "-D"], ["script"]):
            self.assertIn("one recording at a time",
                          self.cyclops(*view, "-i", "1", "-i", "1", status=2).stderr)

    def test_counts_that_would_wrap_are_refused(self):
        self.write("1", f"a {2**64 - 1}\n")
        self.write("2", "a 2\n")
        result = self.cyclops("export", "--format", "folded", "1", "2", status=1)
        self.assertIn("more than 64 bits", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_quiet_drops_warnings_of_one_input_or_many(self):
        rec = self.nameless("1")
        rec.lost(500)
        self.write("1", rec.file())
        for inputs in ["1"], ["1", "1"]:
            self.assertIn("were lost", self.cyclops("report", *inputs).stderr)
            self.assertEqual(self.cyclops("report", "-q", *inputs).stderr, "")

    def test_a_picture_does_not_replace_a_recording(self):
        self.nameless("1")
        self.nameless("2")
        self.assertIn("not overwritten", self.cyclops("report", "--svg", "1", "2", status=2).stderr)
        self.assertEqual(self.rows("-s", "dso", "1"), [("app", 1)])
        self.assertIn("</svg>", self.cyclops("report", "--svg", "-", "1", "2").stdout)
