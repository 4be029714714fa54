"""Help, and what a mistake on the command line is answered with."""

import os
import re

from support.program import ProgramTest

USAGE = 2


class Help(ProgramTest):
    def commands(self):
        listed = re.findall(r"^  ([\w-]+)  +\S", self.cyclops("--help").stdout, re.M)
        self.assertLessEqual({"profile", "record", "report", "script", "evlist"}, set(listed))
        return listed

    def test_each_command_explains_itself_with_examples(self):
        for command in self.commands():
            with self.subTest(command):
                text = self.cyclops(command, "--help").stdout
                self.assertTrue(text.startswith(f"Usage: cyclops {command} "))
                self.assertIn(f"cyclops {command}", text.partition("\nExamples:\n")[2])
                self.assertLessEqual(max(map(len, text.splitlines())), 100)
                self.assertEqual(self.cyclops("help", command).stdout, text)

    def test_each_command_refuses_an_unknown_option(self):
        for command in self.commands():
            with self.subTest(command):
                result = self.cyclops(command, "--quite-unheard-of", status=USAGE)
                self.assertIn("--quite-unheard-of", result.stderr)
                self.assertEqual(result.stdout, "")

    def test_no_command_is_wrong_usage(self):
        result = self.cyclops(status=USAGE)
        self.assertEqual((result.stdout, result.stderr), ("", self.cyclops("--help").stdout))

    def test_version(self):
        self.assertRegex(self.cyclops("--version").stdout, r"^cyclops \d+\.\d+\.\d+\n$")


class Mistakes(ProgramTest):
    def complaint(self, *arguments):
        result = self.cyclops(*arguments, status=USAGE)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_a_near_miss_gets_a_suggestion(self):
        for typed, meant in [("reprot", "report"), ("help scirpt", "script"),
                             ("report --stido", "--stdio"), ("report -stdio", "--stdio"),
                             ("report --no-chidlren", "--no-children"),
                             ("record --ouptut=x true", "--output")]:
            with self.subTest(typed):
                self.assertIn(f"did you mean '{meant}'?", self.complaint(*typed.split()))
        self.assertEqual(os.listdir(self.folder), ["home"])

    def test_a_word_like_no_other_gets_the_way_to_help(self):
        self.assertIn("'cyclops --help'", self.complaint("banana"))
        self.assertIn("'cyclops report --help'", self.complaint("report", "--banana"))

    def test_help_gives_each_letter_and_name_one_meaning(self):
        for command in ("mem", "report"), ("mem", "record"), ("c2c", "record"):
            rows = re.findall(r"^  (-\w|  )(?:[, ] (--\S+))?",
                              self.cyclops(*command, "--help").stdout, re.MULTILINE)
            names = [name for row in rows for name in row if name.strip()]
            self.assertIn("--type", names)
            self.assertCountEqual(names, set(names))

    def test_what_only_perf_has_is_refused_by_name(self):
        self.assertRegex(self.complaint("timechart"), "'timechart' is not supported")
        self.assertRegex(self.complaint("report", "--gtk"), "--gtk.*not supported")

    def test_a_wrong_value_names_its_option(self):
        self.assertRegex(self.complaint("script", "-i"), "--input.*needs a value")
        self.assertRegex(self.complaint("record", "-c", "many", "true"), "--count.*'many'")
        self.assertRegex(self.complaint("report", "--stdio=yes"), "--stdio.*takes no value")

    def test_what_cannot_be_done_is_not_ignored(self):
        self.assertRegex(self.complaint("report", "--no-skip-empty"), "skip-empty.*not supported")
        self.assertRegex(self.complaint("script", "--max-stack", "0"), "--max-stack.*1 or more")

    def test_a_file_named_without_its_option(self):
        for command in ("script", "evlist", "buildid-list"):
            self.assertIn("with -i", self.complaint(command, "old.data"))

    def test_control_characters_are_not_echoed(self):
        self.assertNotIn("\033", self.complaint("\033[2J"))
