"""The command lines of programs that run perf, and the formats that those programs parse."""

import collections
import re

from cli import test_record
from cli.test_record import IS_ROOT, PARANOID

HEADER = re.compile(r"(\S.*?) +(\d+) +(?:\[(\d+)\] +)?(\d+\.\d{6}): +(\d+) (\S+): *")
FRAME = re.compile(r"\t *[0-9a-f]+ (.+?)(?:\+0x[0-9a-f]+)? \((.+)\)")
Sample = collections.namedtuple("Sample", "comm tid cpu time period event stack")


class Callers(test_record.RecordTest):
    def setUp(self):
        super().setUp()
        self.app = self.compile("nested.c")

    def perf(self, line, *more, **options):
        link = self.folder / "perf"
        link.unlink(missing_ok=True)
        link.symlink_to(self.program)
        return self.execute(link, *line.split(), *more, **options)

    def samples(self, line):
        """As the stack collapsers read them: a header, frames, and a blank line."""
        samples = []
        for block in self.perf(line).stdout.split("\n\n")[:-1]:
            header, *frames = block.split("\n")
            samples.append(Sample(*HEADER.fullmatch(header).groups(),
                                  [FRAME.fullmatch(frame)[1] for frame in frames]))
        return samples

    def assert_mostly_in(self, samples, *stack):
        found = collections.Counter(tuple(sample.stack[:len(stack)]) for sample in samples)
        self.assertEqual(found.most_common(1)[0][0], stack, found)

    def test_cargo_flamegraph(self):
        self.perf("record -F 997 --call-graph dwarf,64000 -g -o perf.data", self.app, 30)
        samples = self.samples("script --force --no-inline")
        self.assert_mostly_in(samples, "middle", "outer")
        # Only a dump of the size asked for reaches past outer's frame.
        self.assertIn(["middle", "outer", "main"], [sample.stack[:3] for sample in samples])

    def test_hotspot(self):
        self.perf("record -o F --call-graph dwarf,8192 --aio -z --sample-cpu --mmap-pages 16M "
                  "--switch-events", self.app, 20)
        samples = self.samples("script -i F --no-inline")
        self.assert_mostly_in(samples, "middle", "outer")
        self.assertNotIn(None, [sample.cpu for sample in samples])
        self.assertIn("PERF_RECORD_SWITCH", self.perf("script -i F --show-switch-events").stdout)
        self.assertIn("Zstd", self.perf("script -i F --header-only").stdout)

    def test_aperf(self):
        record = "record -a -q -g -k 1 -F 99 -e cpu-clock:pppH -o F -- sleep 0.3"
        if (self.credentials or not IS_ROOT) and PARANOID > 0:
            self.assertIn("perf_event_paranoid", self.perf(record, status=1).stderr)
            return
        busy = self.start(self.compile("spin.c"))
        self.assertEqual(self.perf(record).stderr, "")
        self.perf("inject -j -i F -o G")
        samples = [s for s in self.samples("script -f -i G") if s.tid == str(busy.pid)]
        self.assert_mostly_in(samples, "spin")
        self.assertEqual({sample.event for sample in samples}, {"cpu-clock:pppH"})

    def test_toplev(self):
        line = "\"$0\" stat -x';' --log-fd 3 -I 100 -e '{task-clock,page-faults},duration_time'"
        self.perf("--version")
        result = self.execute("sh", "-c", f"{line} ./nested 120 3>log", self.folder / "perf")
        self.assertEqual(result.stdout, "")
        rows = [line.split(";") for line in (self.folder / "log").read_text().splitlines()]
        names = [row[3].removesuffix(":u") for row in rows]
        intervals = max(len(rows) // 3, 2)
        self.assertEqual(names, ["task-clock", "page-faults", "duration_time"] * intervals)
        self.assertEqual(len({float(row[0]) for row in rows}), intervals)
        self.assertEqual([row[2] for row in rows[:2]], ["msec", ""])
        for _, count, _, _, running, share, *_ in rows[:3]:
            self.assertGreater(float(count), 0)
            self.assertGreater(int(running), 0)
            self.assertEqual(share, "100.00")


class OrdinaryCallers(Callers):
    def setUp(self):
        super().setUp()
        self.become_ordinary_user()
