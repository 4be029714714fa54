"""Thousands of tasks, and buffers of any size: what is written and what is lost add up."""

import signal
from subprocess import TimeoutExpired

from load.watchers import EVERY_FAULT, FAULTS, LIVE, LoadTest, Record, Stat, Top

THREADS, PROCESSES = 2000, 10000
PAGES = range(0x70000000, 0x78000000)
SAMPLERS = ((Record,), (Record, *LIVE), (Record, "-z"), (Top,))
ROOMY = ("-m", "32M")


class Threads(LoadTest):
    def test_every_fault_is_seen_when_attached(self):
        self.need_files(THREADS)
        crowd = self.gather("threads", THREADS, 5)
        for kind, *flags in (*((*sampler, *ROOMY) for sampler in SAMPLERS), (Stat,),
                             (Stat, "-e", "{dummy:u,dummy:u}"), (Record, "--per-thread", "-m", 1)):
            with self.subTest(kind=kind.__name__, flags=flags):
                watcher = kind(self, crowd.pid, *flags)
                self.play(crowd)
                self.assertEqual(watcher.finish(), (THREADS * 5, 0))


class Started(LoadTest):
    def check(self, kind, tasks):
        for flags in (), LIVE:
            with self.subTest(flags=flags):
                self.cyclops("record", "-N", *EVERY_FAULT, "-d", *ROOMY, *flags, self.crowd, kind,
                             tasks, 1)
                rows = map(str.split, self.lines("script", "-G", "-F", "comm,addr"))
                self.assertEqual([comm for comm, address in rows if int(address, 16) in PAGES],
                                 ["crowd"] * tasks)
                self.assertEqual(self.stats()["records"]["EXIT"], tasks + 1)

    def test_threads_are_recorded(self):
        self.check("threads", THREADS)

    def test_processes_are_recorded(self):
        self.check("processes", PROCESSES)

    def test_threads_are_counted(self):
        said = self.cyclops("stat", *FAULTS, "-x,", self.crowd, "threads", THREADS, 20).stderr
        # Each also faults on a few pages of its stack.
        self.assertIn(int(said.split(",")[0]) // THREADS, range(20, 25))


class Processes(LoadTest):
    def test_all_three_agree(self):
        crowd = self.gather("processes", PROCESSES // 10, 1)
        watchers = [Stat(self, crowd.pid), Record(self, crowd.pid, *ROOMY),
                    Top(self, crowd.pid, *ROOMY)]
        for _ in range(10):
            self.play(crowd)
        counted, recorded, shown = (watcher.finish() for watcher in watchers)
        self.assertGreater(counted[0], PROCESSES)
        self.assertEqual((recorded, shown), (counted, counted))

    def test_a_process_outlives_the_threads_that_it_had(self):
        crowd = self.gather("relay", 100, 10)
        for kind in Stat, Record, Top:
            with self.subTest(kind=kind.__name__):
                watcher = kind(self, crowd.pid)
                self.play(crowd)
                with self.assertRaises(TimeoutExpired):
                    watcher.process.wait(0.3)
                self.play(crowd)
                self.assertGreaterEqual(sum(watcher.finish()), 2000)


class TinyBuffers(LoadTest):
    def check(self, watcher, produced):
        samples, lost = watcher.finish()
        self.assertGreater(min(samples, lost), 0)
        self.assertEqual(samples + lost, produced)

    def play_unheard(self, crowd, watcher):
        watcher.process.send_signal(signal.SIGSTOP)
        self.play(crowd)
        watcher.process.send_signal(signal.SIGCONT)

    def test_losses_in_the_middle_and_at_the_end_are_counted(self):
        for kind, *flags in SAMPLERS:
            with self.subTest(kind=kind.__name__, flags=flags):
                crowd = self.gather("threads", 4, 2500)
                watcher = kind(self, crowd.pid, "-m", 1, *flags)
                self.play_unheard(crowd, watcher)
                self.play(crowd)
                self.play_unheard(crowd, watcher)
                self.check(watcher, 3 * 4 * 2500)
