"""The installed libcyclops, through the examples: as C and C++, shared and static."""

import atexit
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.examples import varied_recording
from support.power_machines import MockMachineTest, skylake
from support.program import PROGRAM, ROOT, ProgramTest, instrumentation, sanitized

# A released name stays here for ever, with its version.
EXPORTED = {"CYCLOPS_0.1": """
    counters_create counters_destroy counters_get counters_read counters_start counters_stop
    error_destroy error_get_advice error_get_errno error_get_kind error_get_message
    events_create events_destroy events_get plan_create plan_destroy plan_get plan_get_passes
    power_create power_destroy power_get_column power_get_longest_interval power_get_seconds
    power_get_value power_read recording_create recording_destroy recording_read version"""}


def output(*command, **env):
    return subprocess.run(command, env=os.environ | env, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def symbols(*arguments):
    return {line.split()[-1] for line in output("nm", *arguments).splitlines() if " " in line}


@functools.cache
def installed():
    """The root of an installation, and its folder of libraries."""
    root = Path(tempfile.mkdtemp(prefix="cyclops-test-"))
    atexit.register(shutil.rmtree, root)
    output("meson", "install", "-C", PROGRAM.parent, "--no-rebuild", "--destdir", root,
           "--tags", "devel" if sanitized() else "devel,runtime")
    return root, next(root.rglob("libcyclops.a")).parent


@functools.cache
def flags(static):
    root, libraries = installed()
    ask = functools.partial(output, "pkg-config", PKG_CONFIG_PATH=str(libraries / "pkgconfig"))
    words = ask("--cflags", "--libs", "libcyclops", PKG_CONFIG_SYSROOT_DIR=str(root)).split()
    if not static:
        return [*words, f"-Wl,-rpath,{libraries}"]
    needed = ask("--libs", *ask("--print-requires-private", "libcyclops").split()).split()
    needed += ["-lm", "-pthread"]
    return ["-l:libcyclops.a" if w == "-lcyclops" else w for w in words] + needed


@functools.cache
def built(source, language="c", static=True):
    program = installed()[0] / f"{Path(source).stem}-{language}-{static}"
    compiler = ("cc", "-std=gnu99") if language == "c" else ("c++", "-std=c++11")
    output(*compiler, "-Wall", "-Wpedantic", "-Werror", "-s", *instrumentation(), "-o", program,
           "-x", language, ROOT / source, *flags(static))
    return program


class Examples(ProgramTest):
    def each(self, name, *arguments):
        """What each build of an example prints. The sanitizers' library is only static."""
        ways = [("c", True), ("c", False), ("c++", True), ("c++", False)]
        return [self.execute(built(f"examples/{name}.c", *way), *arguments).stdout
                for way in (ways[:1] if sanitized() else ways)]

    def need_counting(self):
        if self.cyclops("stat", "-e", "page-faults:u", "true", status=(0, 1)).returncode:
            self.skipTest("this user cannot count events here")

    def test_other_threads_count_only_for_the_process(self):
        self.need_counting()
        self.execute(built("tests/api/contract.c"))

    def test_a_region_is_counted_and_nothing_before_it(self):
        self.need_counting()
        self.skip_with_thread_sanitizer()
        for text in self.each("count", "page-faults:u,software/config=999/"):
            self.assertRegex(text, r"^page-faults:u: [1-9]\d*\.00 \nsoftware/config=999/: \D")
            self.assertLess(float(text.split()[1]), 2000 if sanitized() else 1030)

    def test_events_are_encoded_and_planned(self):
        for text in self.each("plan", "r1c2,r2c2,r3c2,r4c2,r5c2,instructions,cs", "skylake"):
            self.assertRegex(text, r"^passes: 2\nr1c2: type 4, config 0x1c2, pass \d on gp\d\n")
            self.assertRegex(text, r"on fixed0\ncs: type 1, config 0x3, every pass\n$")

    def test_samples_come_with_their_frames(self):
        for text in self.each("samples", self.write("a.data", varied_recording().file())):
            self.assertRegex(text, r"^app 100: \d+ cpu-clock\n\t400000 \? \(/none/app\)\n\t400100 ")
            self.assertEqual(len(re.findall("^app", text, re.M)), 20)

    def test_this_machines_load_is_read(self):
        for text in self.each("power"):
            self.assertRegex(text, r"^OS_Busy%: \d+\.\d\n")

    def test_errors_are_values(self):
        for name, word in ("count", "cylces"), ("plan", "cylces"), ("samples", "nothing.data"):
            self.assertIn(word, self.execute(built(f"examples/{name}.c", "c", True), word,
                                             status=1).stderr)

    def test_the_headers_promises_are_kept(self):
        path = self.write("a.data", varied_recording().file())
        self.assertEqual(self.execute(built("tests/api/contract.c"), path).stderr, "")


class Power(MockMachineTest):
    def read(self, machine):
        return self.execute(*self.on(machine), built("examples/power.c", "c", True))

    def test_the_true_figures_are_read(self):
        self.assertIn("\nBusy%: 22.5\nBzy_MHz: 2416.7\nPkgWatt: 40.0\n",
                      "\n" + self.read(skylake()).stdout)

    def test_a_missing_column_is_explained(self):
        self.assertRegex(self.read(skylake(root=False)).stderr, r"PkgWatt cannot be measured: \S")


class Symbols(ProgramTest):
    def test_only_the_public_functions_are_exported(self):
        libraries = installed()[1]
        versioned = {f"cyclops_{name}@@{version}" for version, names in EXPORTED.items()
                     for name in names.split()}
        self.assertEqual(symbols("-g", "--defined-only", libraries / "libcyclops.a"),
                         {name.split("@")[0] for name in versioned})
        if not sanitized():
            self.assertEqual(symbols("-D", "--defined-only", libraries / "libcyclops.so.0"),
                             versioned | set(EXPORTED))

    def test_nothing_can_print_exit_or_handle_a_signal(self):
        used = symbols("-u", installed()[1] / "libcyclops.a")
        self.assertIn("calloc", used)
        self.assertFalse(used & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit",
                                 "abort", "signal", "sigaction", "fork"})
