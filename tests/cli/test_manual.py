"""The manual pages say what --help says, and man has nothing against them."""

import re
import shutil
import subprocess

from support.program import PROGRAM, ProgramTest

PAGES = PROGRAM.parent / "man" / "man1"


class Manual(ProgramTest):
    def setUp(self):
        super().setUp()
        if not (PROGRAM.parent / "build.ninja").exists():
            self.skipTest("the program is not in a build folder, where the pages are")
        # They are not among what is built for the tests.
        subprocess.run(["ninja", "-C", PROGRAM.parent, "man/man1"], check=True, capture_output=True)

    def test_each_command_has_a_page(self):
        commands = [line.split()[0] for line in self.lines("complete", "--", "help", "")]
        self.assertIn("report", commands)
        for command in (*commands, "mem-record", "c2c-record", "stat-record", "stat-report"):
            self.assertTrue((PAGES / f"cyclops-{command}.1").exists(), command)

    def shown(self, *pages):
        if not shutil.which("man") or not shutil.which("groff"):
            self.skipTest("man is not installed")
        result = self.execute("man", "--warnings=w", "-l", *pages, env={"MANWIDTH": "80"})
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_man_has_no_warnings(self):
        # As one document, which spares starting groff for each.
        joined = self.write("all.1", "".join(page.read_text() for page in PAGES.iterdir()))
        self.assertIn("cyclops-turbostat", self.shown(joined))

    def test_the_overview_has_the_options_before_a_command(self):
        self.assertIn("--debugfs-dir DIR", self.shown(PAGES / "cyclops.1"))

    def test_paragraphs_stay_apart(self):
        self.assertRegex(self.shown(PAGES / "cyclops-stat.1"), r"\n\n +With --compare")

    def test_a_page_has_every_line_of_the_help(self):
        for command in ("script", "stat"):
            page = "".join(self.shown(PAGES / f"cyclops-{command}.1").split())
            for line in self.lines(command, "--help")[1:]:
                if line != "Examples:":
                    self.assertIn(re.sub(r"\s|:$", "", line), page)
