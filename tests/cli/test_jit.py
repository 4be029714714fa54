"""Code that a JIT compiled, and programs in containers, get their names."""

import collections
import os
import pathlib
import platform
import re
import shutil
import subprocess
import time
import unittest

from support.encoding import Encoder
from support.program import NOBODY, ProgramTest
from support.recording import Recording

BASE = 0x7f0000000000
SECOND = 10**9
UNKNOWN = "[unknown]"
CLOCKID_AT = 92  # in an attr
RECORD = ("record", "-e", "cpu-clock:u", "-F", "1000")
IS_ROOT = os.geteuid() == 0


class Dump(Encoder):
    def __init__(self, time=SECOND, big_endian=False):
        super().__init__(big_endian)
        self.data = self.pack("6IQQ", 0x4a695444, 1, 40, 62, 0, 100, time, 0)

    def add(self, kind, time, body):
        self.data += self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, time, name, address, index):
        self.add(0, time, self.words(0, address, address, 16, index) + name + bytes(17))

    def move(self, time, old, new, index):
        self.add(1, time, self.words(0, new, old, new, 16, index))


class Dumps(ProgramTest):
    def record(self, *samples, mono=False):
        rec = Recording()
        attr = rec.event(use_clockid=int(mono)).attr()
        rec.mmap2("/jit-100.dump", 0x1000, 4096, time=SECOND)
        rec.mmap2("//anon", BASE, 4096, time=SECOND)
        for when, address in samples:
            rec.sample(address, time=when)
            rec.mmap2("//anon", BASE, 4096, time=when + 1)  # as after mprotect()
        clock = rec.pack("i", time.CLOCK_MONOTONIC * mono)
        with_clock = attr[:CLOCKID_AT] + clock + attr[CLOCKID_AT + 4:]
        self.write("perf.data", rec.file().replace(attr, with_clock))

    def names(self, dump):
        self.write("root/jit-100.dump", dump)
        return [line.split()[1] for line in self.lines("script", "-F", "ip,sym", "--symfs", "root")]

    def reused(self, start=SECOND, **options):
        dump = Dump(start, **options)
        dump.load(start + 100, b"old", BASE, 1)
        dump.add(99, start + 150, b"a kind to come")
        dump.move(start + 200, BASE, BASE + 64, 1)
        dump.load(start + 300, b"new", BASE, 2)
        return dump.data

    def test_loads_and_moves_take_effect_at_their_times_in_either_byte_order(self):
        self.record((SECOND + 50, BASE), (SECOND + 110, BASE + 15), (SECOND + 120, BASE + 64),
                    (SECOND + 210, BASE + 64), (SECOND + 310, BASE), (SECOND + 320, BASE + 16),
                    mono=True)
        for big_endian in False, True:
            self.assertEqual(self.names(self.reused(big_endian=big_endian)),
                             [UNKNOWN, "old", UNKNOWN, "old", "new", UNKNOWN])

    def test_another_clock_is_matched_by_when_the_dump_was_mapped(self):
        self.record((SECOND + 50, BASE), (SECOND + 290, BASE), (SECOND + 310, BASE))
        self.assertEqual(self.names(self.reused(start=500 * SECOND)), ["old", "old", "new"])

    def test_a_cut_dump_gives_its_whole_records(self):
        self.record((SECOND + 310, BASE), mono=True)
        whole = self.reused()
        for size, name in (0, UNKNOWN), (39, UNKNOWN), (100, UNKNOWN), (-1, "old"), (None, "new"):
            self.assertEqual(self.names(whole[:size]), [name])

    def test_a_record_of_no_size_ends_the_dump(self):
        self.record((SECOND + 310, BASE), mono=True)
        self.assertEqual(self.names(self.reused() + bytes(4096)), ["new"])

    def test_a_packed_recording_needs_no_dump(self):
        self.record((SECOND + 110, BASE), (SECOND + 310, BASE), mono=True)
        dump = self.write("root/jit-100.dump", self.reused())
        self.cyclops("pack", "--symfs", "root", "-o", "packed.data")
        dump.unlink()
        lines = self.lines("script", "-F", "ip,sym", "-i", "packed.data")
        self.assertEqual([line.split()[1] for line in lines], ["old", "new"])

    @unittest.skipUnless(IS_ROOT, "not root")
    def test_a_strangers_file_is_not_trusted(self):
        self.record((SECOND + 310, BASE))
        os.chown(self.write("root/jit-100.dump", b""), NOBODY, NOBODY)
        self.assertEqual(self.names(self.reused()), [UNKNOWN])
        self.assertRegex(self.cyclops("script", "--symfs", "root").stderr,
                         "belongs to user 65534.* only while the process runs")


class Maps(ProgramTest):
    def test_any_line_end(self):
        rec = Recording()
        rec.event()
        rec.mmap2("//anon", BASE, 4096)
        rec.sample(BASE)
        rec.sample(BASE + 16)
        self.write("perf.data", rec.file())
        for end in "\n", "\r\n", "\r":
            self.write("root/tmp/perf-100.map",
                       f"{BASE:x} 10 one{end}{end}0x{BASE + 16:X} 0x10 and two{end}".encode())
            lines = self.lines("script", "-F", "ip,sym", "--symfs", "root")
            self.assertEqual([line.split(None, 1)[1] for line in lines], ["one", "and two"])


class RunningTest(ProgramTest):
    def setUp(self):
        super().setUp()
        probe = self.cyclops(*RECORD, "-o", os.devnull, "-N", "true", status=(0, 1))
        if re.search("security policy|measuring anything|CONFIG_PERF_EVENTS", probe.stderr):
            self.skipTest(probe.stderr.splitlines()[0])

    def counts(self, *options):
        lines = self.lines("script", "-F", "ip,sym", *options)
        return collections.Counter(line.split(None, 1)[1] for line in lines)

    def assert_halves(self, counts):
        self.assertGreater(counts["first"], 20, counts)
        self.assertAlmostEqual(counts["first"] / (counts["first"] + counts["second"]), .5, delta=.2)

    def tiny_jit(self):
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("the workload has no code for this processor")
        return self.compile("tiny_jit.c")

    def remove_map_later(self, pid):
        self.addCleanup(pathlib.Path(f"/tmp/perf-{int(pid)}.map").unlink, missing_ok=True)


class Compilers(RunningTest):
    def test_a_dump_with_either_clock(self):
        for clock in (), ("-k", "mono"):
            self.cyclops(*RECORD, *clock, self.tiny_jit(), "dump", "80")
            self.assert_halves(self.counts())

    @unittest.skipUnless(IS_ROOT, "not root")
    def test_the_profiled_users_map_is_trusted_after_the_process_has_ended(self):
        made = self.cyclops(*RECORD, "setpriv", f"--reuid={NOBODY}", "sh", "-c",
                            'echo $$; exec "$0" map 150', self.tiny_jit())
        self.remove_map_later(made.stdout)
        self.assert_halves(self.counts())

    def read_while_the_map_grows(self, *command):
        rec = Recording()
        rec.event()
        rec.mmap2("//anon", BASE, 4096)
        self.write("root/tmp/perf-100.map", f"{BASE:x} 10 early\n")
        for _ in range(8):  # more than the pipe and the reader hold back
            rec.sample(BASE + 16)
            rec.records += rec.records[-1:] * 50000
            rec.round()
        start = rec.pipe()
        rec.sample(BASE + 16)
        reader = self.start("sh", "-c", '"$@" -i - --symfs root | uniq', "sh", self.program,
                            *command, stdin=subprocess.PIPE)
        reader.stdin.write(start)
        self.write("root/tmp/perf-100.map", f"{BASE:x} 10 early\n{BASE + 16:x} 10 late\n")
        time.sleep(.3)
        return reader.communicate(rec.pipe()[len(start):])[0].decode()

    def test_script_follows_a_map_as_it_grows(self):
        lines = self.read_while_the_map_grows("script", "-F", "ip,sym").splitlines()
        self.assertEqual([line.split()[1] for line in lines], [UNKNOWN, "late"])

    def test_a_report_follows_a_map_as_it_grows(self):
        table = self.read_while_the_map_grows("report", "--stdio", "-s", "sym")
        self.assertIn(f"{BASE + 16:x}", table)
        self.assertIn("late", table)

    @unittest.skipUnless(shutil.which("node"), "node is not installed")
    def test_node(self):
        script = ("function spin() { let s = 0; for (let i = 0; i < 1e6; i++) s ^= i; return s }"
                  "for (let i = 0; i < 150; i++) spin(); console.log(`${process.pid}`)")
        for flag in "--perf-basic-prof", "--perf-prof":
            self.remove_map_later(self.cyclops(*RECORD, "-N", "node", flag, "-e", script).stdout)
            self.assertTrue(any("spin" in name for name in self.counts()), flag)


class Containers(RunningTest):
    """The program lies in a file system that only the container has, and that ends with it."""

    def setUp(self):
        super().setUp()
        self.unshare = ("unshare", "-mpf" if IS_ROOT else "-Urmpf", "--kill-child")
        if not shutil.which("unshare") or self.execute(*self.unshare, "mount", "-t", "tmpfs", "x",
                                                       "/tmp", status=(0, 1, 32)).returncode:
            self.skipTest("namespaces cannot be made here")

    def contained(self, program, *arguments):
        script = ('exec 3<"$0"; mount -t tmpfs x /tmp && cd /tmp && cat <&3 >app && chmod +x app &&'
                  ' exec ./app "$@"')
        return (*self.unshare, "sh", "-c", script, program, *arguments)

    def running(self):
        """Starts a container, and returns it and its program's pid."""
        outer = self.start(*self.contained(self.compile("contained.c"), "30000"))
        outer.stdout.readline()
        children = pathlib.Path(f"/proc/{outer.pid}/task/{outer.pid}/children")
        if not children.exists():
            self.skipTest("the kernel does not list children")
        return outer, children.read_text().strip()

    def test_a_command_that_has_ended(self):
        self.cyclops(*RECORD, *self.contained(self.compile("contained.c"), "300"))
        self.assertGreater(self.counts()["inside"], 50)

    def test_stacks_are_unwound(self):
        program = self.compile("contained.c", "-fomit-frame-pointer")
        for mode in "dwarf", "live":
            shutil.rmtree(self.home / ".cache", ignore_errors=True)
            self.cyclops(*RECORD, "--call-graph", mode, *self.contained(program, "300"))
            self.assertGreater(self.counts("--no-inline")["outside"], 50, mode)

    def test_a_process_while_it_runs_and_afterwards(self):
        outer, pid = self.running()
        self.cyclops(*RECORD, "-N", "-o", "uncached.data", "-p", pid, "sleep", "0.2")
        self.assertGreater(self.counts("-i", "uncached.data")["inside"], 0)
        self.assertRegex(self.cyclops("report", "-i", "uncached.data", "-s", "srcline").stdout,
                         r"burn\.h:\d")
        self.cyclops(*RECORD, "-p", pid, "sleep", "0.2")
        outer.kill()
        outer.communicate()
        self.assertGreater(self.counts()["inside"], 0)

    @unittest.skipUnless(IS_ROOT, "not root")
    def test_the_whole_machine(self):
        outer, _ = self.running()
        self.cyclops(*RECORD, "-a", "sleep", "0.2")
        outer.kill()
        outer.communicate()
        self.assertGreater(self.counts()["inside"], 0)

    def test_jit_files(self):
        for kind in "map", "dump":
            self.cyclops(*RECORD, *self.contained(self.tiny_jit(), kind, "200"))
            self.assert_halves(self.counts())

    def test_the_recorder_in_a_pid_namespace(self):
        for proc in ("--mount-proc",), ():
            shutil.rmtree(self.home / ".cache", ignore_errors=True)
            self.execute(*self.unshare, *proc, self.program, *RECORD,
                         *self.contained(self.compile("contained.c"), "300"))
            self.assertGreater(self.counts()["inside"], 50, proc)
