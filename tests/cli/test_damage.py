"""A damaged recording gives what is whole and says where it ends; nothing crashes or hangs."""

import itertools
import os
import random
import re

from support.abi import Record
from support.examples import APP, varied_recording
from support.program import ProgramTest
from support.recording import Recording

DAMAGED = 1
SAMPLES = 60


class CutShort(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rec = Recording()
        self.rec.event()
        for n in range(SAMPLES):
            self.rec.sample(APP + n)

    def assert_reads(self, data, count, offset=None, piped=False):
        self.write("perf.data", data)
        result = self.cyclops("script", "-F", "ip", "-i", "-" if piped else "perf.data",
                              input=data if piped else None, status=DAMAGED)
        self.assertEqual(result.stdout.split(), [f"{APP + n:x}" for n in range(count)])
        self.assertIn("warning", result.stderr)
        if offset is not None:
            self.assertRegex(result.stderr, rf"\b({offset}|{offset:#x})\b")

    def test_every_whole_sample_is_given_and_the_offset_of_the_first_broken_one(self):
        for layout, whole, more in itertools.product(("file", "pipe"), (0, 1, 59), (1, 8, 39)):
            data = getattr(self.rec, layout)()
            offset = data.index(self.rec.records[whole])
            for piped in {False, layout == "pipe"}:
                with self.subTest(layout, whole=whole, more=more, piped=piped):
                    self.assert_reads(data[:offset + more], whole, offset, piped)

    def test_a_cut_between_records(self):
        data = self.rec.file()
        offset = data.index(self.rec.records[20])
        self.assert_reads(data[:offset], 20, offset)

    def test_a_cut_in_the_features_loses_no_sample(self):
        data = self.rec.file()
        end = data.index(self.rec.records[-1]) + len(self.rec.records[-1])
        for size in (end, end + 20, len(data) - 1):
            with self.subTest(size):
                self.assert_reads(data[:size], SAMPLES)

    def test_a_cut_in_compressed_data(self):
        for kind in (Record.COMPRESSED, Record.COMPRESSED2):
            data = self.rec.file(kind)
            with self.subTest(kind):  # a block holds 25 samples, and the third has just begun
                self.assert_reads(data[:data.index(self.rec.records[50])], 50)

    def test_a_killed_recorder(self):
        data = self.rec.unfinished_file()
        self.assert_reads(data, SAMPLES)
        self.assert_reads(data[:-3], SAMPLES - 1, len(data) - len(self.rec.records[-1]))

    def test_a_record_that_claims_no_size(self):
        offset = self.rec.file().index(self.rec.records[30])
        self.rec.records[30] = bytes(len(self.rec.records[30]))
        self.assert_reads(self.rec.file(), 30, offset)

    def test_report_counts_what_is_whole(self):
        data = self.rec.file()
        self.write("perf.data", data[:data.index(self.rec.records[20]) + 5])
        self.assertEqual(self.lines("report", "--stdio", "-n", "-s", "comm", status=DAMAGED),
                         ["100.00% 20 :100"])

    def test_the_header_alone_says_that_it_is_incomplete(self):
        self.write("perf.data", self.rec.unfinished_file())
        for command in ("script", "report"):
            result = self.cyclops(command, "--header-only", status=DAMAGED)
            self.assertIn("did not finish", result.stderr)

    def test_damage_does_not_hide_a_full_disk(self):
        self.write("perf.data", self.rec.unfinished_file())
        with open("/dev/full", "wb") as full:
            self.assertIn("cannot write", self.cyclops("script", stdout=full, status=1).stderr)


class LargeRecording(ProgramTest):
    """Large enough for several chunks of memory, and for a thread that reads ahead."""

    def add_samples(self, rec, count):
        rec.sample(APP, time=5)
        rec.records += rec.records[-1:] * (count - 1)

    def test_a_file_that_is_cut_while_it_is_read(self):
        rec = Recording()
        rec.event()
        for _ in range(20):
            self.add_samples(rec, 20_000)
            rec.round()
        path = self.write("perf.data", rec.file())
        process = self.start(self.program, "script")
        process.stdout.read(1)  # it now waits for room in the pipe
        os.truncate(path, 0)
        errors = process.communicate()[1].decode()
        self.assertEqual(process.returncode, 1)
        self.assertEqual(errors.count("cut short"), 1)

    def test_one_time_far_in_the_future_loses_no_later_sample(self):
        rec = Recording()
        rec.event()
        rec.sample(APP, time=1 << 62)
        rec.round()
        rec.round()
        self.add_samples(rec, 200_000)
        result = self.cyclops("script", "-F", "ip", input=rec.pipe())
        self.assertEqual(result.stdout.count(f"{APP:x}"), 200_001)


class NotARecording(ProgramTest):
    def test_one_line_names_the_file(self):
        whole = varied_recording().file()
        for name, content in {"empty": b"", "text": b"some prose.\n" * 50, "zeros": bytes(4096),
                              "magic-alone": whole[:8], "half-a-header": whole[:60],
                              "program": b"\x7fELF" + whole[4:]}.items():
            self.write(name, content)
        (self.folder / "folder").mkdir()
        for name in [path.name for path in self.folder.iterdir()] + ["missing"]:
            for command in ("script", "report", "evlist", "buildid-list"):
                with self.subTest(name, command=command):
                    result = self.cyclops(command, "-i", name, status=1)
                    self.assertEqual(result.stdout, "")
                    # Advice is indented below the line.
                    self.assertRegex(result.stderr, rf"\Acyclops: .*{name}.*\n(  .*\n)?\Z")

    def test_the_header_of_a_directory_is_not_taken_for_an_empty_recording(self):
        self.write("data", varied_recording().directory()["data"])
        self.assertIn("name that directory", self.cyclops("report", "-i", "data", status=1).stderr)


class ChangedBytes(ProgramTest):
    COMMANDS = ("script --header --show-task-events --show-mmap-events", "report --stdio",
                "report --json -s pid,dso", "report --stats", "evlist -v", "buildid-list")

    def changed(self, rng, data):
        data = bytearray(data)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(8, len(data) - 8)
            if rng.random() < 0.5:
                data[at] = rng.randrange(256)
            else:  # sizes, counts and offsets at their extremes
                width = rng.choice((2, 4, 8))
                at -= at % width
                data[at:at + width] = bytes([rng.choice((0, 0x7f, 0x80, 0xff))]) * width
        return data

    def test_never_a_crash_a_hang_or_a_silent_failure(self):
        little, big = varied_recording(rounds=2), varied_recording(rounds=2, big_endian=True)
        originals = [little.file(), big.file(), little.pipe(), big.pipe(Record.COMPRESSED),
                     little.file(Record.COMPRESSED2)]
        for seed in range(300):
            self.write("perf.data", self.changed(random.Random(seed), originals[seed % 5]))
            command = self.COMMANDS[seed % len(self.COMMANDS)]
            with self.subTest(command, seed=seed):
                result = self.cyclops(*command.split(), status=(0, 1), timeout=20)
                self.assertTrue(result.stderr or not result.returncode)
                self.assertIsNone(re.search("[\0-\x08\x1b]", result.stdout + result.stderr))
