"""`stat`: its options, endings and explanations, and PMUs that a mock sysfs makes of software."""

import contextlib
import json
import os
import pathlib
import re
import signal
import subprocess

from support.program import ProgramTest

CLOCK = ("-e", "task-clock")
PARANOID = pathlib.Path("/proc/sys/kernel/perf_event_paranoid")
CPUS = sorted(os.sched_getaffinity(0))


class StatTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.require(*CLOCK)

    def require(self, *arguments):
        result = self.cyclops("stat", *arguments, "true", status=(0, 1))
        if re.search("paranoid is|security policy|CONFIG_PERF|cgroup", result.stderr) \
                and result.returncode:
            self.skipTest(result.stderr)

    def text(self, *arguments, **options):
        return self.cyclops("stat", *arguments, **options).stderr

    def rows(self, *arguments, **options):
        return [json.loads(line) for line in self.text("-j", *arguments, **options).splitlines()]

    def counts(self, *arguments):
        return {row["event"].removesuffix(":u"): float(row["counter-value"])
                for row in self.rows(*arguments)}


class Runs(StatTest):
    def test_the_status_is_the_commands(self):
        self.assertIn("task-clock", self.text(*CLOCK, "sh", "-c", "exit 3", status=3))
        self.assertIn("no such command", self.text(*CLOCK, "no-such-program", status=127))

    def test_endless_runs_are_not_averaged(self):
        script = "[ -e ran ] && exit; touch ran; touch ran; touch ran"
        stop = "[ -e seen ] && kill $PPID; touch seen"
        first, second = self.rows("-e", "page-faults", "-r", 0, "--post", stop, "sh", "-c", script)
        self.assertLess(float(second["counter-value"]), float(first["counter-value"]) / 2)

    def test_a_timeout_ends_the_command(self):
        [row] = self.rows("-e", "duration_time", "--timeout", 30, "sleep", 30, status=143)
        self.assertTrue(30e6 <= float(row["counter-value"]) < 20e9, row)

    def test_a_signal_ends_the_count_and_it_is_printed(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            if number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN:
                self.skipTest("SIGHUP is ignored here")
            process = self.start(self.program, "stat", *CLOCK, "sh", "-c", "echo; exec sleep 30")
            process.stdout.readline()
            process.send_signal(number)
            self.assertIn(b"seconds time elapsed", process.communicate(timeout=20)[1])

    def test_an_events_own_level_prevails_over_all_user(self):
        self.require("-e", "faults:k")
        rows = self.rows("--all-user", "-e", "faults,faults:u,faults:k,faults:uk", "true")
        plain, user, kernel, both = (float(row["counter-value"]) for row in rows)
        self.assertEqual((plain, user + kernel), (user, both))

    def test_a_cgroup_that_would_have_no_effect_is_refused(self):
        for words, cause in (("-G a -G b", "-G a has no events"),
                             ("-e cs -G a -G b", "-G b has no events"),
                             ("-e user_time -G a", "user_time cannot be measured for a cgroup")):
            self.assertIn(cause, self.text("-a", *words.split(), "true", status=2))

    def test_counting_a_process_ends_with_it(self):
        process = self.start("sleep", 0.1)
        self.assertIn(f"process id '{process.pid}'", self.text(*CLOCK, "-p", process.pid))

    def test_hooks_surround_each_run(self):
        text = self.text("-n", "-r", 2, "--table", "--pre", "echo a >>log", "--post",
                         "echo c >>log", "sh", "-c", "echo b >>log")
        self.assertEqual((self.folder / "log").read_text().split(), list("abcabc"))
        self.assertEqual(len(re.findall(r"\) #+$", text, re.M)), 2)
        self.assertIn("--pre failed", self.text("-n", "--pre", "false", "true", status=1))

    def test_intervals_add_up_to_the_summary(self):
        *intervals, summary = self.rows("-e", "page-faults", "-I", 5, "--summary",
                                        "sh", "-c", "sleep 0.02; sleep 0.02")
        self.assertGreater(len(intervals), 1)
        self.assertEqual(sum(float(row["counter-value"]) for row in intervals
                             if row["counter-value"] != "<not counted>"),
                         float(summary["counter-value"]))

    def test_a_delay_is_left_out(self):
        text = self.text("-e", "duration_time", "-D", 30, "sleep", 0.1)
        counted, elapsed = re.search(r"(\d+) +duration_time\s+([\d.]+) seconds", text).groups()
        self.assertGreaterEqual(float(elapsed) - int(counted) / 1e9, 0.029)

    def test_control_is_acknowledged_as_by_perf(self):
        for name in ("control", "ack"):
            os.mkfifo(self.folder / name)
        result = self.cyclops("stat", *CLOCK, "-D", -1, "--control", "fifo:control,ack", "sh", "-c",
                              r"printf 'Enable\r\n' >control; head -c 5 ack")
        self.assertEqual(result.stdout, "ack\n\0")
        self.assertNotIn("<not counted>", result.stderr)

    def test_user_and_system_time_are_the_commands(self):
        text = self.text("-e", "user_time,system_time", "true")
        self.assertEqual([int(n) for n in re.findall(r"(\d+) +\w+_time", text)],
                         [round(float(n) * 1e9) for n in re.findall(r"(\S+) seconds [us]", text)])

    def test_each_event_gets_its_cgroup(self):
        self.require("-a", *CLOCK, "-G", "/")
        rows = self.rows("-a", "-e", "cpu-clock,faults", "-G", "/", "-e", "cs,cs", "-G", ",/",
                         "true")
        self.assertEqual([row["cgroup"] for row in rows], ["/", "/", "", "/"])
        self.assertGreater(float(rows[1]["counter-value"]), 0)
        self.assertIn("cgroup nowhere", self.text("-a", *CLOCK, "-G", "nowhere", "true", status=1))

    def test_the_events_are_repeated_for_each_cgroup(self):
        self.require("-a", *CLOCK, "-G", "/")
        rows = self.rows("-a", "--for-each-cgroup", "/,.", "-e", "cpu-clock,faults", "-e", "cs",
                         "true")
        self.assertEqual([(row["cgroup"], row["event"]) for row in rows],
                         [(cgroup, event) for cgroup in "/."
                          for event in ("cpu-clock", "faults", "cs")])


class Output(StatTest):
    def test_only_a_terminal_is_cleared_for_each_interval(self):
        arguments = (*CLOCK, "-v", "-I", 10, "--interval-count", 2, "--interval-clear", "-p",
                     os.getpid())
        self.assertNotIn("\033", self.text(*arguments))
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.cyclops("stat", *arguments, stderr=terminal)
        os.close(terminal)
        text = b""
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while part := os.read(screen, 4096):
                text += part
        self.assertEqual(len(re.findall(rb"\033\[2J\s*# +time", text)), 2)

    def test_a_file_is_replaced_or_added_to(self):
        for flags, copies in (([], 1), (["--append"], 2), ([], 1)):
            self.text(*CLOCK, "-x,", "-o", "counts", *flags, "true")
            text = (self.folder / "counts").read_text()
            self.assertEqual((text.count("# started on"), text.count("task-clock")), (copies,) * 2)

    def test_a_mistake_leaves_the_file_alone(self):
        path = self.write("counts", "precious")
        self.text("-e", "no-such-event", "-o", path, "true", status=2)
        self.assertEqual(path.read_text(), "precious")

    def test_a_summary_is_labelled_without_intervals_too(self):
        self.assertRegex(self.text(*CLOCK, "-x,", "--summary", "true"), r"^summary,[\d.]+,msec,")

    def test_a_descriptor(self):
        self.assertIn("task-clock", self.cyclops("stat", *CLOCK, "--log-fd", 1, "true").stdout)
        self.assertIn("descriptor 99", self.text(*CLOCK, "--log-fd", 99, "true", status=1))

    def test_a_metric_is_computed_from_the_counts_shown(self):
        rows = {row["event"].removesuffix(":u"): row for row in self.rows("true")}
        faults, clock = (float(rows[name]["counter-value"])
                         for name in ("page-faults", "task-clock"))
        self.assertAlmostEqual(float(rows["page-faults"]["metric-value"]), 1000 * faults / clock, 2)

    def test_metrics_alone_have_a_column_each(self):
        heading, values = self.text("-x,", "--metric-only", "-M",
                                    "CPUs_utilized,page_faults_per_second", "true").splitlines()
        self.assertIn("CPUs  CPUs_utilized,", heading)
        self.assertRegex(values, r"^([\d.]+,){2}$")

    def test_detail_adds_no_default_events_to_those_named(self):
        self.assertNotIn("page-faults", self.text("-d", *CLOCK, "true"))

    def test_a_threads_name_stays_text(self):
        process = self.start("sh", "-c", r"printf '=a,\"\033' >/proc/$$/comm; echo; read x",
                             stdin=subprocess.PIPE)
        process.stdout.readline()
        name = pathlib.Path(f"/proc/{process.pid}/comm").read_text().rstrip("\n")
        target = (*CLOCK, "--per-thread", "-p", process.pid, "true")
        self.assertEqual(self.rows(*target)[0]["thread"], f"{name}-{process.pid}")
        self.assertRegex(self.text("-x,", *target), rf'''^"'=a,\\?""\\x1b-{process.pid}",''')
        self.assertNotIn("\033", self.text(*target))

    def test_what_cannot_go_together_is_refused(self):
        for arguments in ("-x, -j", "-A", "--per-thread", "-G x", "--interval-count 1", "--table",
                          "-r 2 -I 10", "--exact -I 10", "-a --per-core --per-die", "-n -e cs",
                          "-a --per-cache=L9", "-I soon", "--control pipe:1", "--iostat",
                          "--metric-only -e cs", "-a -e cs -G a,b", "record -r 2 true",
                          "-a --for-each-cgroup a", "-a -e cs --for-each-cgroup ^a.*",
                          "-a -e cs --for-each-cgroup ,", "-e cs --for-each-cgroup a"):
            with self.subTest(arguments):
                self.text(*arguments.split(), "touch", "ran", status=2)
                self.assertFalse((self.folder / "ran").exists())


class Reasons(StatTest):
    def test_they_follow_the_table_and_stay_out_of_other_forms(self):
        arguments = (*CLOCK, "-D", -1, "true")
        self.assertRegex(self.text(*arguments), r"(?s)seconds sys.*task-clock: .*never enabled")
        self.assertEqual([row["counter-value"] for row in self.rows(*arguments)], ["<not counted>"])
        self.assertEqual(len(self.text("-x,", *arguments).splitlines()), 1)
        self.assertIn("never enabled", self.text("-x,", "-o", "counts", *arguments))
        self.assertNotIn("never enabled", (self.folder / "counts").read_text())

    def test_a_machine_without_counters(self):
        text = self.text("-e", "task-clock,cycles,instructions", "true")
        if not re.search("<not supported> +cycles", text):
            self.skipTest("this machine has hardware counters")
        self.assertRegex(text, r"cycles, instructions:[\s#]+this machine exposes no hardware")
        self.assertIn("-d adds nothing", self.text("-d", "true"))
        self.assertIn("no hardware", self.text("-e", "cycles", "touch", "ran", status=1))
        self.assertFalse((self.folder / "ran").exists())

    def test_context_switches_without_privilege_are_not_zero(self):
        if PARANOID.read_text().strip() != "2":
            self.skipTest("perf_event_paranoid is not 2")
        self.become_ordinary_user()
        text = self.text("-e", "cs,page-faults,faults/name='a:b c'/", "sleep", 0.001)
        self.assertRegex(text, r"\d +a:b c:u ")
        self.assertRegex(text, r"<not counted> +cs ")
        self.assertRegex(text, r"\d +page-faults:u ")
        self.assertRegex(text, r"cs: kernel.perf_event_paranoid is 2")
        result = self.cyclops("record", "-e", "cs", "-o", "cs.data", "true")
        self.assertIn("cs happens in the kernel, so it will have no samples", result.stderr)

    def test_a_home_out_of_reach_does_not_hide_the_cause(self):
        home = self.folder / "closed"
        home.mkdir()
        self.become_ordinary_user()
        home.chmod(0)
        self.addCleanup(home.chmod, 0o700)
        self.env.update(HOME=str(home), XDG_DATA_HOME=str(home / "data"), CYCLOPS_EVENTS="")
        self.assertIn("unknown event 'nonesuch'", self.text("-e", "nonesuch", "true", status=2))


class MockPmus(StatTest):
    """Their type is that of software events, so their event `misses` counts page faults."""

    def add_pmu(self, name, **files):
        self.env["SYSFS_PATH"] = str(self.folder / "sys")
        self.write("sys/devices/system/cpu/online",
                   pathlib.Path("/sys/devices/system/cpu/online").read_text())
        files |= {"type": 1, "format/event": "config:0-7", "events/misses": "event=2"}
        for path, content in files.items():
            self.write(f"sys/bus/event_source/devices/{name}/{path}", f"{content}\n")

    def test_the_boxes_of_an_uncore_unit_are_added_up_in_their_unit(self):
        self.require("-a", *CLOCK)
        for box in range(2):
            self.add_pmu(f"uncore_imc_{box}", cpumask=CPUS[0],
                         **{"events/misses.scale": 0.25, "events/misses.unit": "MiB"})
        command = ("taskset", "-c", CPUS[0], "true")
        boxes = self.rows("-a", "-A", "-e", "imc/misses/", *command)
        self.assertEqual([row["event"] for row in boxes],
                         ["uncore_imc_0/misses/", "uncore_imc_1/misses/"])
        merged, faults = self.rows("-C", CPUS[0], "-e", "imc/misses/,faults", *command)
        self.assertEqual((merged["event"], merged["unit"]), ("imc/misses/", "MiB"))
        self.assertAlmostEqual(float(merged["counter-value"]) / float(faults["counter-value"]),
                               0.5, delta=0.1)
        self.assertIn("system wide", self.text("-e", "imc/misses/", *command))

    def test_a_kind_of_core_counts_only_on_its_own_cpus(self):
        self.require("-a", *CLOCK)
        if len(CPUS) < 2:
            self.skipTest("there is only one CPU")
        self.add_pmu("cpu_core", cpus=CPUS[0])
        self.add_pmu("cpu_atom", cpus=CPUS[1])
        rows = self.rows("-aA", "-emisses", "true")
        self.assertCountEqual([(int(row["cpu"]), row["event"]) for row in rows],
                              [(CPUS[0], "cpu_core/misses/"), (CPUS[1], "cpu_atom/misses/")])
        self.assertEqual(list(self.counts("-a", "--hybrid-merge", "-emisses", "true")), ["misses"])

    def test_a_tasks_time_on_other_cpus_is_not_scaled_up(self):
        if len(CPUS) < 2:
            self.skipTest("there is only one CPU")
        process = self.start("taskset", "-c", CPUS[0], "sh", "-c", "echo; while :; do :; done")
        process.stdout.readline()
        spin = f"sleep 0.02; taskset -p -c {CPUS[1]} {process.pid}; sleep 0.1"
        [row] = self.rows(*CLOCK, "-p", process.pid, "-C", CPUS[0], "sh", "-c", spin)
        self.assertGreater(row["pcnt-running"], 95)
        self.assertAlmostEqual(float(row["counter-value"]) * 1e6 / row["event-runtime"], 1,
                               delta=0.1)
        self.assertIn("never ran on the CPUs",
                      self.text(*CLOCK, "-p", process.pid, "-C", CPUS[0], "sleep", 0.01))
