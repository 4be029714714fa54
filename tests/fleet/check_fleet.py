"""The loop, schema and queries of docs/fleet.md, on two shards. tests/fleet/run starts this."""

import collections
import contextlib
import json
import os
import shutil
import time

from fleet.cluster import LOOPBACK, Cluster, example
from support.browser import Browser
from support.fleet import KALLSYMS, ODD_NAME, PERIOD, host_recording
from support.program import ProgramTest

HOSTS = [f"web{n}" for n in range(6)]
DAY = 86400


class Fleet(ProgramTest):
    def setUp(self):
        super().setUp()
        self.cluster = self.enterContext(Cluster())
        self.cluster.start(self.folder)
        self.write("kallsyms", KALLSYMS)
        (self.folder / "spool").mkdir()
        self.env |= {"DATABASE": LOOPBACK, "PORT": str(self.cluster.ports[0]),
                     "PATH": f"{self.program.parent}:{self.env['PATH']}"}

    def ship(self, *flags):
        """Runs the manual's loop, and returns report's -i for copies of what it shipped."""
        kept = shutil.copytree(self.folder / "spool", self.folder / "kept", dirs_exist_ok=True)
        names = sorted(path.name for path in (self.folder / "spool").glob("perf.data.[0-9]*"))
        loop = example("sh", "# ship").replace("export", " ".join(["export", *flags]))
        said = self.execute("sh", "-c", loop).stderr
        self.assertEqual(list((self.folder / "spool").glob("perf.data.[0-9]*")), [], said)
        return [word for name in names for word in ("-i", kept / name)]

    def ship_fleet(self, age, lexing):
        for n, host in enumerate(HOSTS):
            stacks = {"main parse lex": lexing, "main parse": 70 + n, f"main emit {ODD_NAME}": 9}
            self.write(f"spool/perf.data.{age}{n}",
                       host_recording(host, int(time.time()) - age, stacks))
        return self.ship("--kallsyms", "kallsyms")

    def rows(self, query, shard=0):
        lines = self.cluster.query(query + " FORMAT JSONEachRow", shard).splitlines()
        return [json.loads(line) for line in lines]

    def report(self, *arguments, **options):
        return sorted(self.lines("report", "--kallsyms", "kallsyms", "-g", "none",
                                 "-s", "comm,dso,sym", "-n", "--show-total-period", *arguments,
                                 **options))

    def test_the_distributed_table_has_the_totals_of_report(self):
        self.ship_fleet(DAY + 1800, lexing=10)
        inputs = self.ship_fleet(1800, lexing=90)

        held = [{row["host"] for row in self.rows("SELECT DISTINCT host FROM stacks_shard", shard)}
                for shard in (0, 1)]
        self.assertTrue(all(held), held)
        self.assertEqual(sorted([*held[0], *held[1]]), HOSTS)

        reported = [line.split() for line in self.report("--no-children", *inputs)]
        top = self.rows(example("sql", "-- top"), shard=1)
        self.assertCountEqual([(r["samples"], r["weight"], r["function"]) for r in top],
                              [(words[1], words[2], words[-1]) for words in reported])
        self.assertEqual((top[0]["function"], int(top[0]["weight"])), ("lex", 6 * 90 * PERIOD))

        grown = self.rows(example("sql", "-- regressions"))[0]
        self.assertEqual((grown["function"], grown["before"], grown["after"]),
                         ("lex", round(100 * 60 / 549, 2), round(100 * 540 / 1029, 2)))

        stacks = self.cluster.query(example("sql", "-- stacks"))
        self.assertEqual(self.report("--children", "-i", "-", input=stacks),
                         self.report("--children", *inputs))
        self.cyclops("report", "-i", "-", "--html", "fleet.html", input=stacks)
        with self.subTest("the page, in a browser"):
            browser = self.enterContext(contextlib.closing(Browser()))
            browser.open(self.folder / "fleet.html", "tab=functions")
            shown = browser.texts("#functions tr")
            for name, samples in ("lex", 540), (ODD_NAME, 54):
                self.assertTrue(any(name in row and f"{samples / 1029:.2%}" in row
                                    for row in shown), shown)
            self.assertEqual(browser.errors, [])

    def test_a_live_recording_arrives_whole_and_on_time(self):
        began = time.time()
        self.cyclops("record", "-e", "cpu-clock", "-g", "-k", "monotonic", "--switch-output=1s",
                     "-o", "spool/perf.data", "--", "sh", "-c",
                     "timeout 2.5 sh -c 'while :; do :; done'; true")
        for path in (self.folder / "spool").iterdir():
            os.utime(path, (DAY, DAY))  # so that the time can only come from the recording
        inputs = self.ship()
        self.assertGreater(len(inputs), 2)
        reported = collections.Counter()
        for line in self.lines("report", "--no-children", "-g", "none", "-s", "comm", "-n",
                               *inputs):
            reported[line.split()[2]] += int(line.split()[1])
        stored = self.rows("SELECT comm, sum(samples) AS n, toUInt32(min(time)) AS first, "
                           "toUInt32(max(time)) AS last FROM stacks GROUP BY comm")
        self.assertGreater(reported["sh"], 0)
        self.assertEqual({row["comm"]: int(row["n"]) for row in stored}, reported)
        for row in stored:
            self.assertTrue(began - 60 <= row["first"] <= row["last"] <= time.time(), row)
