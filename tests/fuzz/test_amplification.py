"""A small recording cannot make its reader take gigabytes."""

import os

from support.abi import Record
from support.examples import APP
from support.program import ProgramTest
from support.recording import ZSTD_FRAME_HEADER, Recording

MOST_KILOBYTES = 250_000


class Amplification(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rec = Recording()
        self.event = self.rec.event()
        self.rec.sample(APP)

    def complaint(self, data):
        """What is said of a recording, whose one sample must still be read."""
        self.write("perf.data", data)
        process = self.start(self.program, "script", "-F", "ip")
        self.assertEqual(process.stdout.read().decode().split(), [f"{APP:x}"])
        self.assertLess(os.wait4(process.pid, 0)[2].ru_maxrss, MOST_KILOBYTES)
        return process.stderr.read().decode()

    def test_a_compressed_record_that_inflates_without_end(self):
        self.skip_with_thread_sanitizer()
        start = self.rec.record(Record.AUXTRACE, self.rec.words(1 << 60, 0, 0, 0, 0))
        raw_block = (len(start) << 3).to_bytes(3, "little") + start
        zeros = (128 << 10 << 3 | 2).to_bytes(3, "little") + b"\0"
        self.rec.add(Record.COMPRESSED, ZSTD_FRAME_HEADER + raw_block + zeros * 4000)
        self.assertIn("over 32 MiB", self.complaint(self.rec.file()))

    def inflate_sample(self, thousands):
        """Puts that many copies of 32 KiB in its place."""
        sample = self.rec.records[0]
        self.rec.records.clear()
        big = sample[:6] + (0x8000).to_bytes(2, "little") + sample[8:]
        zeros = (0x8000 - len(big) << 3 | 2).to_bytes(3, "little") + b"\0"
        blocks = ((len(big) << 3).to_bytes(3, "little") + big + zeros) * 1000
        for i in range(thousands):
            self.rec.add(Record.COMPRESSED, (b"" if i else ZSTD_FRAME_HEADER) + blocks)

    def test_a_round_that_inflates_without_end(self):
        self.skip_with_thread_sanitizer()
        self.inflate_sample(24)
        self.write("perf.data", self.rec.file())
        process = self.start(self.program, "script", "-F", "ip",
                             env={"ASAN_OPTIONS": "quarantine_size_mb=1"})
        self.assertEqual(process.stdout.read().decode().split(), [f"{APP:x}"] * 24_000)
        self.assertLess(os.wait4(process.pid, 0)[2].ru_maxrss, 2 * MOST_KILOBYTES)
        self.assertNotIn(b"out of order", process.stderr.read())

    def test_a_record_that_comes_too_late_for_such_a_round_is_told_of(self):
        self.inflate_sample(9)
        self.rec.sample(APP, time=1)
        self.write("perf.data", self.rec.file())
        result = self.cyclops("script", "-F", "ip", status=1)
        self.assertEqual(len(result.stdout.split()), 9001)
        self.assertIn("out of order", result.stderr)

    def test_features_that_all_claim_the_same_bytes(self):
        self.rec.features = {bit: b"" for bit in range(40, 200)} | {255: bytes(2 << 20)}
        data = bytearray(self.rec.file())
        table = data.index(self.rec.records[0]) + len(self.rec.records[0])
        data[table + 16:table + 16 * 161] = self.rec.words(0, len(data)) * 160
        self.assertIn("damaged", self.complaint(data))

    def test_tracing_data_that_comes_again_and_again(self):
        self.event.name = "n" * 60_000
        for _ in range(5000):
            self.rec.add(Record.TRACING_DATA, bytes(8))
        self.assertEqual(self.complaint(self.rec.pipe()), "")
