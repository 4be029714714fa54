"""top samples real processes here, so shares are checked loosely, and times never."""

import json
import os
import pathlib
import signal

from support.program import ProgramTest
from support.tmux import Terminal

QUICK = ("-e", "cpu-clock:u", "-d", "0.05")


def paranoia():
    return int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def updates(process):
    """The JSON documents that it prints, as they come."""
    return map(json.loads, process.stdout)


def samples_by(key, update):
    return {row["keys"][key]: row["shares"][0]["samples"]
            for table in update["tables"] for row in table["rows"]}


class TopTest(ProgramTest):
    def setUp(self):
        super().setUp()
        probe = self.compile("can_count.c", "-DTYPE=1", "-DCONFIG=0")
        if self.execute(probe, status=(0, 1)).returncode:
            self.skipTest("this machine does not allow perf_event_open")
        self.spin = self.compile("spin.c")

    def watch(self, pid, *options):
        top = self.start(self.program, "top", "--json", *QUICK, "-p", pid, *options)
        return top, updates(top)

    def await_update(self, stream, condition):
        for _, update in zip(range(1000), stream):
            if condition(update):
                return update
        return self.fail("no update was as expected")


class Text(TopTest):
    def test_each_update_has_so_many_rows_with_their_callers(self):
        spin = self.start(self.spin)
        text = self.cyclops("top", *QUICK, "-d", 0.15, "-p", spin.pid, "-g", "-F", 2000, "-E", 1,
                            "--no-children", "--iterations", 2).stdout
        self.assertEqual(text.count(f"# top: pid {spin.pid}, 2000 Hz"), 2)
        last = text.split("# top:")[-1]
        self.assertEqual(last.count("[.]"), 1)
        self.assertRegex(last, r"(?s)% +spin +\[\.\] spin\n.*main")

    def test_it_ends_with_its_process(self):
        shell = self.start("sh", "-c", "read line", stdin=-1)
        top, stream = self.watch(shell.pid)
        next(stream)
        shell.stdin.close()
        self.assertEqual(top.wait(20), 0)

    def test_ctrl_c_prints_a_last_update(self):
        top, stream = self.watch(self.start(self.spin).pid, "-d", 0.2)
        next(stream)
        top.send_signal(signal.SIGINT)
        self.assertTrue(list(stream))
        self.assertEqual(top.wait(20), 0)

    def test_old_samples_fade_and_then_their_rows_go(self):
        spin = self.start(self.spin)
        _, stream = self.watch(spin.pid, "-d", 0.01)
        self.await_update(stream, lambda u: samples_by("symbol", u).get("spin", 0) > 24)
        spin.send_signal(signal.SIGSTOP)
        counts = []
        self.await_update(stream, lambda u: counts.append(sum(samples_by("symbol", u).values()))
                          or not counts[-1])
        self.assertGreater(len(set(counts)), 10)
        for before, after in zip(counts, counts[1:]):
            self.assertGreaterEqual(after, before * 7 // 8)

    def test_zero_keeps_no_history(self):
        spin = self.start(self.spin)
        _, stream = self.watch(spin.pid, "-z", "-F", 4000)
        self.await_update(stream, lambda u: samples_by("symbol", u).get("spin", 0) > 24)
        spin.send_signal(signal.SIGSTOP)
        counts = []
        self.await_update(stream, lambda u: counts.append(samples_by("symbol", u).get("spin", 0))
                          or not counts[-1])
        self.assertLess(len(counts), 12)

    def test_a_process_keeps_its_names_while_many_others_are_forgotten(self):
        for number in range(150):
            os.link(self.spin, self.folder / f"brief{number}")
        script = "read line; ./spin 60000 & echo $!; for p in brief*; do ./$p 2; done; echo; wait"
        shell = self.start("sh", "-c", script, stdin=-1)
        top, stream = self.watch(shell.pid, "-z", "-g", "-F", 4000, "-d", 0.02, "-s", "dso,symbol",
                                 "--no-children", "-E", 1000)
        next(stream)
        shell.stdin.close()
        self.addCleanup(os.kill, int(shell.stdout.readline()), signal.SIGKILL)
        seen = set()

        def only_spin_is_left(update):
            rows = {(row["keys"]["dso"], row["keys"]["symbol"])
                    for table in update["tables"] for row in table["rows"]}
            seen.update(dso for dso, symbol in rows if symbol == "spin")
            if ("spin", "spin") in rows:
                (self.folder / "spin").unlink(missing_ok=True)
                return len(seen) > 100 and not any("brief" in dso for dso, _ in rows)
            return False
        self.await_update(stream, only_spin_is_left)
        self.assertIsNone(top.poll())

    def test_stripped_code_is_one_row_unless_addresses_are_asked_for(self):
        pid = self.start(self.compile("spin.c", "-s", output="bare")).pid
        self.await_update(self.watch(pid)[1],
                          lambda u: "[unknown in bare]" in samples_by("symbol", u))
        self.await_update(self.watch(pid, "--addresses")[1],
                          lambda u: any(name[:2] == "0x" for name in samples_by("symbol", u)))

    def test_bad_requests_are_named(self):
        for options, status, text in ((("-d", 0), 2, "--delay"), (("-b",), 2, "-b"),
                                      (("--tui", "--stdio"), 2, "--tui and --stdio"),
                                      (("--tui", "-E", 3), 2, "--tui and --entries"),
                                      (("-p", 2**30), 1, "no process"),
                                      ((*QUICK, "-p", os.getpid(), "-s", "x1"), 2, "x1")):
            self.assertIn(text, self.cyclops("top", *options, status=status).stderr)

    def test_an_ordinary_user_gets_their_own_processes_or_the_reason(self):
        if paranoia() not in (1, 2):
            self.skipTest("kernel.perf_event_paranoid is neither 1 nor 2")
        self.become_ordinary_user()
        self.start(self.spin)
        own = self.cyclops("top", "-d", 0.3, "--iterations", 1, "--comms", "spin")
        self.assertIn("only your own processes", own.stderr)
        self.assertIn("[.] spin", own.stdout)
        self.assertIn("perf_event_paranoid", self.cyclops("top", "-a", status=1).stderr)


class Screen(TopTest):
    def open(self, options=""):
        self.process = self.start(self.spin, 60000)
        return Terminal(self, f"{self.program} top {' '.join(QUICK)} -p {self.process.pid} "
                        + options)

    def test_branches_stay_open_and_the_last_profile_stays(self):
        terminal = self.open("-g --no-children")
        terminal.wait_for("[.] spin", "999 Hz", without=["main"])
        terminal.press("+")
        terminal.wait_for("main")
        self.process.kill()
        terminal.wait_for("(ended)", "[.] spin", "main")
        terminal.press("q")
        terminal.wait_for_exit(0)

    def test_a_function_is_annotated(self):
        terminal = self.open()
        terminal.wait_for("[.] spin")
        terminal.press("a")
        terminal.wait_for("volatile int i")

    def test_top_and_report_show_code_in_the_chosen_syntax(self):
        if os.uname().machine != "x86_64":
            self.skipTest("only x86 has two syntaxes")
        self.cyclops("record", "-e", "cpu-clock:u", self.spin, 50)
        for terminal in Terminal(self, f"{self.program} report -M intel"), self.open("-M intel"):
            terminal.wait_for("[.] spin")
            terminal.press("a")
            terminal.wait_for("eax", without=["%eax"])

    def test_freezing_and_zeroing(self):
        terminal = self.open()
        terminal.wait_for("[.] spin")
        terminal.press("f", "z")
        terminal.wait_for("[frozen] [no history]")
        self.process.send_signal(signal.SIGSTOP)
        terminal.resize(60, 10)
        terminal.wait_for("[.] spin")
        terminal.press("f")
        terminal.wait_for("[no history]", without=["[frozen]", "[.] spin"])
        terminal.press("C-c")
        terminal.wait_for_exit(0)

    def test_stdio_replaces_its_table(self):
        terminal = self.open("--iterations 6")
        screen = terminal.wait_for_exit(0)
        self.assertEqual(screen.count("# top:"), 1)
        self.assertIn("[.] spin", screen)
