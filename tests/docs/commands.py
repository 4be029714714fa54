"""Runs each page's commands in order, in a folder with stand-ins for the files that they name.

A command that needs what is not here is only parsed, and is listed at the end with the reason.
"""

import contextlib
import gzip
import os
import re
import shutil
import signal
import subprocess
import sys

from docs.shown import PAGES, complaints, shown_in
from support import spe
from support.event_lists import INTEL
from support.program import ROOT, ProgramTest
from support.tmux import Terminal

ONLY_PARSED = {
    r"^\./dev ": "it builds or tests the project",
    r"events fetch|debuginfod|clickhouse|docker": "needs a network or a server",
    r"(mem|c2c) record|record .*(-b|-j|lbr) ": "needs precise sampling or branch records",
    r"vmlinux|linux-source": "needs a kernel's image or source",
    r"--topdown|Topdown|MEM_LOAD_RETIRED": "needs a vendor's event list",
    r'"\$file"': "part of a script that ./dev test-fleet runs",
    r"\b(COMMAND|PROGRAM|FILE)\b": "a pattern, not a command",
    r"^(sudo )?(?!cyclops)\S*(apt|meson|install|setcap|sysctl|git|ln|cp)\b": "changes the system",
}
# What a failure says when the machine or the user is to blame.
LACKS = re.compile(r"no hardware counters|perf_event_paranoid|Permission denied|tracefs|/msr: ")
OTHER_TOOLS = ("go", "flamegraph.pl", "node", "java", "perf2bolt", "hotspot")
# These run until they are interrupted.
ENDLESS = re.compile(r"cyclops (top(?!.*--iterations)|turbostat(?!.*(make|--replay|--why))"
                     r"|(record|stat) (?!.* -- ).*-a )")
PROGRAM = """
#include <stdio.h>
__attribute__((noinline)) void work(void) { for (volatile int i = 0; i < 20000000; i++); }
int main(void) { work(); puts("the work is done"); }
"""

ran, parsed = [], []


def tearDownModule():
    print(f"\n{len(ran)} commands ran, and {len(parsed)} were only parsed:", file=sys.stderr)
    for shown, reason in parsed:
        print(f"  {shown}\n      {reason}", file=sys.stderr)


def obstacle(text):
    text = re.sub(r"\s+# .*", "", text)
    for pattern, reason in ONLY_PARSED.items():
        if re.search(pattern, text):
            return reason
    for tool in OTHER_TOOLS:
        if tool in text.split() and not shutil.which(tool):
            return f"needs {tool}"
    return None


class Pages(ProgramTest):
    def make_programs(self):
        self.compile(self.write("program.c", PROGRAM))
        for name in ("server", "a", "b", "old", "new"):
            shutil.copy(self.folder / "program", self.folder / name)
        self.write("Makefile", "all:\n\t./program\nclean:\n")
        self.write("app.js", "for (let i = 0; i < 1e7; i++);\n")
        self.write("bin/sleep", f"#!/bin/sh\nexec {shutil.which('sleep')} 0.2\n").chmod(0o755)
        for name in ("cyclops", "perf", "turbostat"):
            (self.folder / "bin" / name).symlink_to(self.program)
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"
        self.target = self.start("sleep", "600", executable=shutil.which("sleep"))

    def make_recording(self, page):
        if page.stem not in ("spe", "memory", "c2c"):
            self.cyclops("record", "-g", "--", "./program")
            return
        trace = spe.SpeRecording()
        trace.mmap2("/none/app", 0x400000, 0x1000, time=0)
        trace.trace(spe.load(0x400010, source=0, time=10) + spe.branch(0x400020, 0x400040, time=20))
        self.write("perf.data", trace.file())

    def make_inputs(self, text):
        for name in re.findall(r"(?<!-o )(?<!\S)[\w/*-]+\.data\b(?!\.)", text):
            name = name.replace("*", "1")
            if not (self.folder / name).exists():
                self.write(name, (self.folder / "perf.data").read_bytes())
        (self.folder / "spool").mkdir(exist_ok=True)
        if "night.cap.gz" in text:
            self.write("night.cap.gz", gzip.compress((self.folder / "night.cap").read_bytes()))
        if "~/src/perfmon" in text:
            for name, content in INTEL.items():
                self.write(f"home/src/perfmon/{name}", content)
        if "--fail-above" in text:  # it needs enough samples to judge
            self.cyclops("record", "-o", "main.data", "sh", "-c", "seq 40 | xargs -n 1 ./a")
            shutil.copy(self.folder / "main.data", self.folder / "branch.data")
        if "offcpu-time" in text:
            self.cyclops("record", "--off-cpu", "-g", "--", "sleep", "1")

    def run_line(self, text):
        """Returns the status and all that was printed."""
        text = text.removeprefix("sudo ").removesuffix("&").replace("1234", str(self.target.pid))
        text = re.sub(r"/var/lib/\S*/", "", text)
        with open(self.folder / "printed", "w+", errors="replace") as printed:
            shell = self.start("bash", "-o", "pipefail", "-c", f"trap : INT; {text}",
                               stdout=printed, stderr=printed, start_new_session=True)
            if ENDLESS.search(text):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    shell.wait(1.2)
                self.interrupt_cyclops(shell)
            status = shell.wait(120)
            printed.seek(0)
            return status, printed.read()

    def run_on_terminal(self, text):
        terminal = Terminal(self, text)
        terminal.wait_for("TSC_MHz")
        terminal.press("C-c")
        terminal.wait_for_exit(0)
        return 0, ""

    def interrupt_cyclops(self, shell):
        """Not the rest of its pipeline, which ends by itself."""
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            with open(f"/proc/{shell.pid}/task/{shell.pid}/children") as children:
                for child in children.read().split()[:1]:
                    os.kill(int(child), signal.SIGINT)

    def check(self, shown):
        self.assertEqual(list(complaints(shown.text)), [])
        if reason := obstacle(shown.text):
            parsed.append((shown, reason))
            return ""
        self.make_inputs(shown.text)
        run = self.run_on_terminal if "--watch " in shown.text else self.run_line
        status, printed = run(shown.text)
        if status == 1 and (lack := LACKS.search(printed)) and "sampled in place" not in printed:
            parsed.append((shown, f"this machine refused it: {lack[0]}"))
            return ""
        self.assertEqual(status, 0, printed[-1500:])
        ran.append(shown)
        return printed

    def check_page(self, page):
        self.make_programs()
        self.make_recording(page)
        for shown in shown_in(page):
            with self.subTest(str(shown)):
                self.check(shown)

    def test_tutorial(self):
        """Its commands run, and tell the story that it tells."""
        shutil.copytree(ROOT / "docs/tutorial", self.folder / "docs/tutorial")
        self.make_programs()
        self.write("perf.data", "")
        printed = "".join(self.check(shown) for shown in shown_in(ROOT / "docs/tutorial.md"))
        for claim in (r"\d\d\.\d\d : 48 +if \(!find",
                      r"shrank +libc", r"B takes 9\d.* less time than A"):
            self.assertRegex(printed, claim)


for each in PAGES:
    name = "test_" + each.stem.lower().replace("-", "_")
    if not hasattr(Pages, name) and any(shown_in(each)):
        setattr(Pages, name, lambda self, page=each: self.check_page(page))
