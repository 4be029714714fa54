"""With no memory or no room, a command says so, and the file that it would replace stays whole."""

import os
import random
import re
import resource
import signal

from support import machines
from support.abi import Feature, Sample
from support.examples import APP, varied_recording
from support.program import ProgramTest, sanitized
from support.recording import USUAL_FIELDS, Recording

OLD = b"an earlier, good output"
PRINTING = ("report --stdio --header", "report --json", "script", "evlist -v", "buildid-list",
            "diff perf.data perf.data", "export --format folded", "inject -b -i perf.data -o -")
REPLACING = ("report --html out", "report --svg out", "diff --html out perf.data perf.data",
             "export --format pprof -o out", "export --format firefox -o out",
             "export --format speedscope -o out", "export --format ndjson -o out",
             "pack -i perf.data -o out", "inject -b -i perf.data -o out", "list sw -o out")
# Of each command's allocations. A large number tries them all.
FAILURES = int(os.environ.get("FAILURES", 6))


class Shortage(ProgramTest):
    def setUp(self):
        super().setUp()
        self.skip_with_coverage()
        self.write("perf.data", varied_recording().file())

    def attempt(self, command, **options):
        """Returns the result, and what is in the file `out` afterwards."""
        out = self.write("out", OLD)
        return self.cyclops(*command.split(), binary=True, **options), out.read_bytes()

    def failing_malloc(self):
        """The environment in which FAILING_ALLOCATION has its effect."""
        if sanitized():
            self.skipTest("the sanitizer has a malloc of its own")
        return {"LD_PRELOAD": str(self.compile("failing_malloc.c", "-shared", "-fPIC")),
                "CYCLOPS_THREADS": "1"}

    def assert_no_failure_misleads(self, command, essence=lambda said: said, env=None):
        """Each failed allocation is named, or leaves the essence of the output as it was."""
        env = self.failing_malloc() | (env or {})
        whole = self.cyclops(*command.split(), env=env)
        said, count = whole.stderr.rstrip("\n").rpartition("\n")[::2]
        numbers, named = range(1, int(count) + 1), 0
        for number in random.Random(command).sample(numbers, min(400, len(numbers))):
            result = self.cyclops(*command.split(), status=(0, 1),
                                  env=env | {"FAILING_ALLOCATION": str(number)})
            if result.returncode:
                self.assertIn("memory", result.stderr, number)
                named += 1
            else:
                self.assertEqual(essence(result.stdout + result.stderr).split(),
                                 essence(whole.stdout + said).split(), number)
        self.assertGreater(named, 0)

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def assert_no_draft_is_left(self):
        self.assertEqual({path.name for path in self.folder.iterdir()}
                         - {"home", "perf.data", "out", "out.old", "failing_malloc"}, set())


def allow_tiny_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


class NoRoom(Shortage):
    def test_a_file_that_cannot_grow_replaces_nothing(self):
        for command in REPLACING:
            with self.subTest(command):
                result, out = self.attempt(command, status=1, preexec_fn=allow_tiny_files)
                self.assertIn("File too large", result.stderr)
                self.assertEqual(out, OLD)
                self.assert_no_draft_is_left()

    def test_a_full_disk_is_named(self):
        for command in PRINTING:
            with self.subTest(command), open("/dev/full", "wb") as full:
                self.assertIn("No space left",
                              self.attempt(command, stdout=full, status=1)[0].stderr)

    def test_a_closed_pipe_is_no_error(self):
        writer = self.closed_pipe()
        for command in PRINTING:
            with self.subTest(command):
                result, _ = self.attempt(command, stdout=writer, status=(0, -signal.SIGPIPE))
                self.assertNotIn("pipe", result.stderr)


class NoMemory(Shortage):
    def setUp(self):
        super().setUp()
        self.preload = self.failing_malloc()

    def failures(self, command, count=FAILURES):
        """Yields the result of each failed allocation that makes a difference."""
        whole, whole_out = self.attempt(command, env=self.preload)
        numbers = range(1, int(whole.stderr.split()[-1]) + 1)
        for number in random.Random(command).sample(numbers, min(count, len(numbers))):
            result, out = self.attempt(command, status=(0, 1),
                                       env=self.preload | {"FAILING_ALLOCATION": str(number)})
            if (result.returncode, result.stdout, out) != (0, whole.stdout, whole_out):
                yield number, result, out

    def test_a_failed_allocation_is_harmless_or_named(self):
        named = 0
        for command in PRINTING + REPLACING:
            for number, result, out in self.failures(command):
                with self.subTest(command, allocation=number):
                    self.assertIn("memory", result.stderr)
                    self.assertNotIn("crash", result.stderr)
                    if result.returncode:
                        self.assertEqual(out, OLD)
                    self.assert_no_draft_is_left()
                    named += 1
        self.assertGreater(named, 0)

    def test_a_recording_is_never_taken_for_something_to_overwrite(self):
        recording = self.write("kept.data", varied_recording().file())
        command = ("export", "--format", "folded", "-o", "kept.data")
        count = int(self.cyclops(*command, env=self.preload, status=2).stderr.split()[-1])
        for number in range(1, count + 1):
            self.cyclops(*command, env=self.preload | {"FAILING_ALLOCATION": str(number)},
                         status=(1, 2))
        self.assertEqual(recording.read_bytes(), varied_recording().file())

    def test_no_cpu_loses_its_node(self):
        rec, remote_hitm = Recording(), 1 << 1 | 1 << 6 | 1 << 15 | 1 << 23
        rec.event("mem", USUAL_FIELDS | Sample.ADDR | Sample.CPU | Sample.DATA_SRC)
        rec.features[Feature.NUMA_TOPOLOGY] = rec.counted(
            [rec.pack("I", node) + rec.words(1024, 512) + rec.string(str(node)) for node in (0, 1)])
        for cpu in 0, 1:
            rec.sample(APP, addr=0x1000, data_src=remote_hitm, cpu=cpu)
        self.write("perf.data", rec.file())
        self.assertRegex(self.cyclops("c2c", "report", "--json").stdout, r'"node": ?1')
        self.assert_no_failure_misleads("c2c report --json")

    def test_no_pmu_loses_a_term_or_an_event(self):
        env = machines.install(self.folder / "sys", machines.machine(machines.intel_core()))
        self.assert_no_failure_misleads("encode cpu/mem-loads,umask=2/", env=env)

    def test_a_failed_allocation_in_libdw_is_named(self):
        program, rec = self.compile("spin.c"), Recording()
        rec.event()
        rec.mmap2(str(program), APP, 0x2000)
        for offset in range(0, 0x2000, 16):
            rec.sample(APP + offset)
        self.write("perf.data", rec.file())
        self.assertIn("spin.c", self.cyclops("report", "-s", "srcline").stdout)
        errors = [result.stderr for _, result, _ in self.failures("report -s srcline", 40)
                  if result.returncode]
        self.assertTrue(errors)
        for error in errors:
            self.assertRegex(error, "(?i)memory")


def without_numbers(said):
    return re.sub(r"[\d.,]+", "", said)


class Measuring(Shortage):
    RECORD, STAT = "record -e cpu-clock:u", "stat -e task-clock:u"
    TOP = f"top -e cpu-clock:u -p {os.getpid()} -d 0.01"

    def setUp(self):
        super().setUp()
        if self.cyclops(*self.STAT.split(), "true", status=(0, 1)).returncode:
            self.skipTest("nothing can be counted here")

    def assert_the_earlier_file_is_kept(self, out):
        """The new file takes its name once it can be read, and the earlier one moves aside."""
        if out != OLD:
            self.assertEqual((self.folder / "out.old").read_bytes(), OLD)
            (self.folder / "out.old").unlink()
            self.assertIn("-clock", self.cyclops("evlist", "-i", "out").stdout)
        self.assert_no_draft_is_left()

    def test_a_file_that_cannot_grow_replaces_nothing(self):
        for command in f"{self.RECORD} -o out true", f"{self.STAT} record -o out true":
            with self.subTest(command):
                result, out = self.attempt(command, status=1, preexec_fn=allow_tiny_files)
                self.assertIn("File too large", result.stderr)
                self.assertEqual(out, OLD)
                self.assert_no_draft_is_left()

    def printing(self):
        """None of these would end by itself."""
        pid = os.getpid()
        return (f"{self.RECORD} -o - -p {pid}", f"{self.STAT} --log-fd 1 -I 10 -p {pid}",
                f"{self.STAT} record -o - -I 10 -p {pid}", self.TOP, f"{self.TOP} --json")

    def test_a_full_disk_is_named(self):
        for command in self.printing():
            with self.subTest(command), open("/dev/full", "wb") as full:
                self.assertIn("No space left",
                              self.attempt(command, stdout=full, status=1)[0].stderr)

    def test_a_closed_pipe_ends_the_measuring(self):
        for command in self.printing():
            with self.subTest(command):
                result, _ = self.attempt(command, stdout=self.closed_pipe(),
                                         status=(0, -signal.SIGPIPE))
                self.assertNotIn("pipe", result.stderr)

    def test_a_counted_command_is_still_ended_by_its_own_limit(self):
        self.cyclops(*self.STAT.split(), "--", "sh", "-c",
                     f"head -c 200 /dev/zero >out; test $? = {128 + signal.SIGXFSZ}",
                     preexec_fn=allow_tiny_files)

    def test_a_failed_allocation_is_not_blamed_on_the_machine(self):
        self.assert_no_failure_misleads(f"{self.STAT} true", without_numbers)
        # This process may sleep all the while, so only the errors tell anything.
        self.assert_no_failure_misleads(f"{self.STAT} -p {os.getpid()} true", lambda said: "")

    def test_a_failed_allocation_changes_no_column_of_turbostat(self):
        command = "turbostat -q -n 1 -i 0.001"
        if self.cyclops(*command.split(), status=(0, 1)).returncode:
            self.skipTest("turbostat cannot measure here")
        self.assert_no_failure_misleads(command, lambda said: said.partition("\n")[0])

    def test_a_failed_allocation_ends_in_a_message_and_loses_nothing(self):
        preload = self.failing_malloc()
        for command in (f"{self.RECORD} -g -o out true", f"{self.STAT} -r 2 true",
                        f"{self.STAT} record -o out true", f"{self.TOP} --iterations 1"):
            numbers = range(1, int(self.attempt(command, env=preload)[0].stderr.split()[-1]) + 1)
            said = ""
            for number in random.Random(command).sample(numbers, min(2 * FAILURES, len(numbers))):
                with self.subTest(command, allocation=number):
                    result, out = self.attempt(command, status=(0, 1),
                                               env=preload | {"FAILING_ALLOCATION": str(number)})
                    if result.returncode:
                        self.assertRegex(result.stderr, "(?m)^cyclops: (?!warning|wrote|.*crash)")
                    self.assert_the_earlier_file_is_kept(out)
                    said += result.stderr
            self.assertIn("memory", said, command)
