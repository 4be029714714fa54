"""At each limit on open files, a command either does all its work or says what is in the way."""

import os

from load.watchers import FAULTS, LIVE, LoadTest, Record, Refused, Stat, Top, file_limit

THREADS = 10
LIMITS = range(5, (THREADS + 1) * os.cpu_count() + 30)


class OpenFiles(LoadTest):
    def attach(self, kind, flags, limits):
        """Whether it could; then it must have seen everything, and known where."""
        crowd = self.gather("threads", THREADS, 10)
        try:
            watcher = kind(self, crowd.pid, *flags, **limits)
        except Refused as refusal:
            self.assertIn("too many open files", str(refusal).lower())
            return False
        self.play(crowd)
        self.assertEqual(watcher.finish(), (THREADS * 10, 0))
        if kind is Record:
            self.assertEqual(set(self.lines("script", "-G", "-F", "ip,sym")[0].split()[1:]),
                             {"fault"})
            self.assertIn(str(self.crowd), self.cyclops("buildid-list").stdout)
        if kind is Top:
            self.assertEqual(watcher.objects, {"crowd"})
        return True

    def check(self, kind, *flags):
        worked = []
        for limit in LIMITS:
            with self.subTest(hard=limit):
                worked.append(self.attach(kind, flags, file_limit(limit, limit)))
            if sum(worked) == 3:
                break
        self.assertEqual(worked[-4:], [False, True, True, True])
        # The events alone may just fit under a soft limit.
        for soft in range(max(limit - 20, 8), limit - 4):
            with self.subTest(soft=soft):
                self.assertTrue(self.attach(kind, flags, file_limit(soft, LIMITS.stop + 100)))

    def test_record(self):
        self.check(Record)

    def test_record_live(self):
        self.check(Record, *LIVE)

    def test_stat(self):
        self.check(Stat)

    def test_top(self):
        self.check(Top)

    def test_each_run_of_a_command_has_the_users_limit(self):
        result = self.cyclops("stat", *FAULTS * 30, "-r", 2, "sh", "-c", "ulimit -n",
                              **file_limit(20, 200))
        self.assertEqual(result.stdout.split(), ["20", "20"])
