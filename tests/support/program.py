"""Runs cyclops as a user would, in a folder and a home of its own.

    from support.program import ProgramTest

    class Report(ProgramTest):
        def test_a_missing_file_is_named(self):
            self.assertIn("nothing", self.cyclops("report", "-i", "nothing", status=1).stderr)

`./dev test PATTERN` runs the tests, and so does `python3 -m unittest cli.test_TOPIC` in tests/.
"""

import atexit
import functools
import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = pathlib.Path(os.environ.get("CYCLOPS", ROOT / "build" / "cyclops")).resolve()
WORKLOADS = ROOT / "tests" / "workloads"
NOBODY = 65534
TIMEOUT = 60

# A sanitizer's report must not pass for one of the program's own statuses.
SANITIZER_STATUS = 86


def _open_folder():
    """A new folder that an ordinary user may enter."""
    folder = pathlib.Path(tempfile.mkdtemp(prefix="cyclops-test-")).resolve()
    folder.chmod(0o755)
    return folder


def lasting_folder():
    """A new folder that stays until the last test of this process has run."""
    folder = _open_folder()
    atexit.register(shutil.rmtree, folder)
    return folder


@functools.cache
def _compiled(source, flags):
    output = lasting_folder() / "output"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-O1", "-g", "-fno-omit-frame-pointer", "-pthread",
                    "-Wl,--build-id", "-o", output, source, *flags], check=True)
    return output


@functools.cache
def instrumentation():
    """The compiler's flags for the sanitizers or the coverage that the program was built with."""
    marks = {b"__asan_init": ["-fsanitize=address,undefined", "-no-pie"],
             b"__tsan_init": ["-fsanitize=thread"], b"__gcov_init": ["--coverage"]}
    program = PROGRAM.read_bytes()
    return [flag for mark, flags in marks.items() if mark in program for flag in flags]


def sanitized():
    return any(flag.startswith("-fsanitize") for flag in instrumentation())


def _text(data):
    return data.decode(errors="backslashreplace")


class ProgramTest(unittest.TestCase):
    """Commands run in `self.folder` with `self.env`, which a test may change."""

    maxDiff = None

    def setUp(self):
        self.folder = _open_folder()
        self.addCleanup(shutil.rmtree, self.folder)
        self.home = self.folder / "home"
        self.home.mkdir()
        self.program = PROGRAM
        self.credentials = {}
        self.env = {
            "PATH": os.environ["PATH"],
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
            "HOME": str(self.home),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_DATA_HOME": str(self.home / ".local" / "share"),
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:allocator_may_return_null=1",
            "GCOV_ERROR_FILE": os.devnull,
            "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:allocator_may_return_null=1",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1",
        }

    def skip_with_coverage(self):
        if "--coverage" in instrumentation():
            self.skipTest("saving the counts of coverage takes memory, and room on the disk")

    def skip_with_thread_sanitizer(self):
        if "-fsanitize=thread" in instrumentation():
            self.skipTest("ThreadSanitizer takes several times the program's own memory")

    def become_ordinary_user(self):
        """If the tests run as root, later commands do not, and own what is in the folder."""
        if os.geteuid() != 0:
            return
        # The project may lie where only root can reach it.
        self.program = pathlib.Path(shutil.copy(PROGRAM, self.home))
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
        self.credentials = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def write(self, name, content):
        """Puts text or bytes in a file of the folder, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def compile(self, source, *flags, output=None):
        """Builds a file of tests/workloads, or one named by its full path, into the folder."""
        source = WORKLOADS / source
        build = _compiled if source.is_relative_to(WORKLOADS) else _compiled.__wrapped__
        path = self.folder / (output or source.stem)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # as a linker does, so that links keep the old contents
        shutil.copy(build(source, flags), path)
        return path

    def start(self, *command, env=None, **options):
        """Starts any command. It is killed if it outlives the test."""
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                    "stderr": subprocess.PIPE, "cwd": self.folder, **self.credentials}
        process = subprocess.Popen([w if isinstance(w, bytes) else str(w) for w in command],
                                   env=self.env | (env or {}), **defaults | options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def execute(self, *command, status=0, input=None, binary=False, timeout=TIMEOUT, **options):
        """Runs any command to its end and checks its status, which may be a tuple of choices.

        The result's `stdout` is text unless `binary`; its `stderr` always is.
        """
        if input is not None:
            options["stdin"] = subprocess.PIPE
            input = input.encode() if isinstance(input, str) else input
        process = self.start(*command, **options)
        out, errors = (data or b"" for data in process.communicate(input, timeout))
        result = subprocess.CompletedProcess(process.args, process.returncode,
                                             out if binary else _text(out), _text(errors))
        self.assertIn(result.returncode, status if isinstance(status, tuple) else (status,),
                      f"status of {result.args}, which said:\n{result.stderr}")
        return result

    def cyclops(self, *arguments, **options):
        return self.execute(self.program, *arguments, **options)

    def lines(self, *arguments, **options):
        """The lines that cyclops prints, less comments and blank ones, with single spaces."""
        lines = self.cyclops(*arguments, **options).stdout.splitlines()
        return [" ".join(line.split()) for line in lines if line.strip() and line[0] != "#"]
