"""cyclops under the names perf and turbostat, and perf's ways of writing options."""

from support.program import ProgramTest


class DropIn(ProgramTest):
    def called(self, name, *arguments, **options):
        link = self.folder / name
        if not link.exists():
            link.symlink_to(self.program)
        return self.execute(link, *arguments, **options)

    def report(self, *flags):
        self.write("stacks.folded", "main;a_long_name 3\n")
        return self.cyclops("report", "-qi", "stacks.folded", "--no-children", "-g", "none",
                            *flags).stdout

    def test_versions(self):
        for words in ["--version"], ["-v"], ["version"], ["--no-pager", "version"]:
            self.assertRegex(self.called("perf", *words).stdout,
                             r"^perf version 7\.3 \(cyclops [\d.]+\)\n$")
        self.assertRegex(self.called("turbostat", "-v").stderr, r"^turbostat version 20.*cyclops")

    def test_what_hotspot_looks_for(self):
        features = self.called("perf", "version", "--build-options").stdout
        self.assertIn("zstd: [ on  ]", features)
        self.assertEqual(self.called("perf", "-vv").stdout, features)
        text = self.called("perf", "record", "--help").stdout
        for flag in "--sample-cpu", "--switch-events", "--aio":
            self.assertIn(flag, text)

    def test_turbostat_needs_no_command(self):
        self.assertIn("--Summary", self.called("turbostat", "-help").stdout)

    def test_refusals_name_the_word(self):
        for word in "probe", "trace", "sched", "lock", "--paginate":
            self.assertRegex(self.called("perf", word, status=2).stderr, f"{word}.*not supported")

    def test_own_options_do_not_spoil_an_abbreviation(self):
        # --branch-summary, --json and --debuginfod are not perf's.
        self.assertIn("branch stacks", self.cyclops(
            "report", "-i", self.write("s.folded", "main 1\n"), "--branch-s", status=1).stderr)
        self.assertIn("could be", self.cyclops("report", "--hea", status=2).stderr)

    def test_no_forms(self):
        self.assertEqual(self.report("-s", "dso", "--no-sort", "--no-force", "--no-verb"),
                         self.report())

    def test_a_no_form_leaves_a_number_as_if_not_given(self):
        text = self.cyclops("stat", "-r", 3, "--no-repeat", "--log-fd", 1, "--no-log-fd",
                            "--no-td-level", "-e", "task-clock", "true").stderr
        self.assertEqual(text.count("stats for 'true':"), 1)

    def test_an_own_option_with_a_value_has_no_no_form(self):
        self.assertIn("unknown option", self.cyclops("diff", "--no-fail-above", status=2).stderr)

    def test_three_letters_of_a_subcommand(self):
        self.cyclops("stat", "-o", "text", "rec", "-o", "perf.data", "-e", "task-clock", "true")
        self.assertIn("task-clock", (self.folder / "text").read_text())
        self.assertIn("task-clock", self.cyclops("stat", "rep", "--no-input").stderr)
        self.assertIn("keep the counts here", self.cyclops("help", "stat", "rec").stdout)

    def test_lists_of_verbs(self):
        for command, verbs in (("stat", "record report "), ("mem", "record report "),
                               ("c2c", "record report "), ("report", "")):
            self.assertEqual(self.cyclops(command, "--list-cmds").stdout, verbs + "\n")

    def test_perfs_scripts_are_refused_by_name(self):
        self.assertRegex(self.cyclops("script", "report", "flamegraph", status=2).stderr,
                         r"scripts are not supported\n.*--html")

    def test_lists_of_options(self):
        self.assertIn("--no-pager", self.called("perf", "--list-opts").stdout.split())
        self.assertIn("--repeat", self.called("perf", "stat", "--list-opts").stdout.split())

    def test_column_widths(self):
        self.assertEqual(self.report("-s", "sym", "-w", "10,10"), "     100.00%  [.] a_long\n")
        self.assertIn("'wide'", self.cyclops("report", "-i", "stacks.folded", "-w", "wide",
                                             status=2).stderr)

    def test_nanoseconds(self):
        self.assertEqual(self.report("-s", "time", "--ns").split()[1], "0.000000000")
