"""The terminal browser, driven in tmux, on a recording whose every figure is known."""

import os
import pathlib
import signal

from support.abi import CONTEXT_KERNEL, Sample
from support.program import ProgramTest
from support.recording import PID, USUAL_FIELDS, Recording
from support.tmux import Terminal

CODE = 0xffffffff81000000
FUNCTIONS = ["main", "parse", "lex", "emit", "walk"]

# A stack from the root to the leaf, its command, and how many samples it has.
STACKS = [
    ("main parse lex", "cc", 10),
    ("main parse", "cc", 2),
    ("main emit", "cc", 4),
    ("main walk lex", "链接器", 3),
]


def address(name):
    return CODE + 0x100 * FUNCTIONS.index(name) + 4


class Browser(ProgramTest):
    def setUp(self):
        super().setUp()
        symbols = [f"{CODE + 0x100 * i:x} T {name}\n" for i, name in enumerate(FUNCTIONS)]
        self.write("kallsyms", "".join(symbols))
        self.rec = rec = Recording()
        fields = USUAL_FIELDS | Sample.CALLCHAIN | Sample.IDENTIFIER
        rec.event("cycles", fields)
        faults = rec.event("faults", fields)
        rec.kernel_map(start=CODE)
        pids = {"cc": PID, "链接器": PID + 1}
        for name, pid in pids.items():
            rec.comm(name, pid=pid)
        rec.mmap("/lib/libz\033[2J.so", 0x400000, 0x1000)
        rec.sample(0x400010, period=10, chain=[])
        for stack, command, count in STACKS:
            chain = [address(name) for name in reversed(stack.split())]
            for _ in range(count):
                rec.sample(chain[0], pid=pids[command], period=10, chain=[CONTEXT_KERNEL, *chain])
        rec.sample(address("emit"), period=7, event=faults, chain=[CONTEXT_KERNEL, address("emit")])
        self.write("perf.data", rec.file())
        self.command = f"{self.program} report --kallsyms kallsyms"

    def browse(self, arguments="", **options):
        terminal = Terminal(self, f"{self.command} {arguments}", **options)
        terminal.wait_for("Samples: 20 of event 'cycles'")
        return terminal

    def test_callees_and_callers_open_and_close(self):
        terminal = self.browse()
        terminal.wait_for("+ 80.00% 0.00% cc [kernel.kallsyms] [k] main")
        terminal.press("+")
        terminal.wait_for("- 80.00% main\n+ 60.00% parse\n20.00% emit")
        terminal.press("Down", "Down", "+")
        terminal.wait_for("- 60.00% parse\n50.00% lex")
        terminal.press("c")
        terminal.wait_for("+ 80.00% 0.00%", without=["60.00% parse"])
        terminal.press("Down", "o", "e")
        terminal.wait_for("- 60.00% parse\nmain")
        terminal.press("E", "End")
        terminal.wait_for("15.00% walk\nmain")
        terminal.press("C")
        terminal.wait_for("[k] walk", without=["\n- "])
        terminal.press("q")
        terminal.wait_for_exit(0)

    def test_search_zoom_and_events(self):
        terminal = self.browse()
        terminal.type("/WAL")
        terminal.wait_for("Search: WAL", "[k] walk", without=["[k] main"])
        terminal.press("Enter", "t", "Escape")
        terminal.wait_for("Samples: 3 ", "Thread: 链接器", "[k] main", without=[" cc "])
        terminal.press("F")
        terminal.wait_for("100.00% 100.00% 链接器")
        terminal.press("F", "t", "d")
        terminal.wait_for("DSO: [kernel.kallsyms]", " cc ", without=["libz"])
        terminal.type("dL55\r")
        terminal.wait_for("[k] parse", "Limit: 55%", without=["[k] lex"])
        terminal.press("Tab")
        terminal.wait_for("event 'faults' (2 of 2)", "100.00% 100.00% cc")
        terminal.type("/nothing\r+eaCdt")
        terminal.wait_for("No rows match")
        terminal.press("?")
        terminal.wait_for("annotate the function")
        terminal.press("C-c")
        terminal.wait_for_exit(0)

    def test_a_hierarchy_opens_level_by_level(self):
        terminal = self.browse("--hierarchy")
        terminal.wait_for("+ 85.00% cc\n+ 15.00% 链接器")
        terminal.press("+", "Down", "+")
        terminal.wait_for("- 80.00% [kernel.kallsyms]\n+ 50.00% [k] lex")

    def test_names_stay_in_their_columns_in_any_window(self):
        terminal = self.browse(env={"NO_COLOR": "1"})
        terminal.wait_for("libz")
        self.assertIn("链接器   [kernel", terminal.screen())
        self.assertIn("cc       [kernel", terminal.screen())
        self.assertNotRegex(terminal.screen(styled=True), r"\033\[(\d+;)*3[0-7]m")
        for size in (1, 1), (25, 3), (66, 12):
            terminal.resize(*size)
            terminal.press("Down", "Right", "Left", "Up")
        terminal.wait_for("… [k] main", "? help")

    def test_a_piped_recording_with_a_warning(self):
        self.rec.lost(5)
        self.write("stream", self.rec.pipe())
        self.command = f"cat stream | {self.command}"
        terminal = self.browse()
        self.assertIn("\033[31m", terminal.screen(styled=True))
        terminal.press("a")
        terminal.wait_for("(w): ", "Annotating needs one recording")
        terminal.press("w")
        terminal.wait_for("Warnings\n", "5 samples were lost", without=["(w): "])
        terminal.press("q", "q")
        self.assertIn("5 samples were lost", terminal.wait_for_exit(0))

    def test_the_terminal_is_given_back_for_a_stop_and_for_a_signal(self):
        terminal = self.browse(interactive=True)
        terminal.press("C-z")
        terminal.wait_for("Stopped")
        self.assertEqual(terminal.ask("alternate_on"), "0")
        terminal.type("fg\r")
        terminal.wait_for("? help")
        terminal.press("+")
        terminal.wait_for("60.00% parse")
        shell = terminal.ask("pane_pid")
        os.kill(int(pathlib.Path(f"/proc/{shell}/task/{shell}/children").read_text()),
                signal.SIGTERM)
        terminal.wait_for("Terminated")
        self.assertEqual(terminal.ask("alternate_on}#{cursor_flag"), "01")

    def test_text_is_written_where_a_browser_is_not_wanted(self):
        flat = f"{self.command} -q -g none --percent-limit 90"
        terminal = Terminal(self, f"{flat} --stdio; TERM=dumb {flat}; {flat} | cat")
        self.assertEqual(terminal.wait_for_exit(0).count("[k] emit"), 3)
        self.assertIn("exclude", self.cyclops("report", "--tui", "--json", status=2).stderr)

    def record_calls(self):
        """In a group of two events, `outer` has 3 and 1 samples, and `inner` 2 and 4."""
        source = self.write("calls.c", "__attribute__((noinline)) int inner(int n) { return n; }\n"
                                       "int outer(int n) { return inner(n) + 1; }\n"
                                       "int main(void) { return outer(-1); }\n")
        program = self.compile(source, "-O0", "-no-pie")
        rows = map(str.split, self.execute("nm", program).stdout.splitlines())
        starts = {row[2]: int(row[0], 16) for row in rows if len(row) == 3}
        rec = Recording(arch=os.uname().machine)
        fields = USUAL_FIELDS | Sample.IDENTIFIER | Sample.ADDR | Sample.WEIGHT | Sample.DATA_SRC
        events = [rec.event(name, fields) for name in ("loads", "stores")]
        rec.group(events[0], 2)
        rec.comm("calls")
        rec.mmap(str(program), 0x400000, 0x10000)
        for name, counts in ("outer", (3, 1)), ("inner", (2, 4)):
            for event, count in zip(events, counts):
                for _ in range(count):
                    rec.sample(starts[name], event=event, period=1, addr=8, weight=1, data_src=2)
        self.write("perf.data", rec.file())

    def test_the_event_in_view_is_annotated_in_a_group_and_in_mem_report(self):
        self.record_calls()
        for command, shares, to_stores in (("report", "60.00% 20.00%", "1"),
                                           ("mem report", "60.00% 3", "Tab")):
            terminal = Terminal(self, f"{self.program} {command}")
            terminal.wait_for(shares)
            terminal.press("a")
            terminal.wait_for("outer calls Samples: 3, 60.00% of event 'loads'")
            terminal.press("q", to_stores, "a")
            terminal.wait_for("inner calls Samples: 4, 80.00% of event 'stores'")
            terminal.press("q", "q")
            terminal.wait_for_exit(0)

    def test_annotate_goes_from_function_to_function(self):
        self.record_calls()
        terminal = Terminal(self, f"{self.program} annotate")
        terminal.wait_for("outer calls Samples: 3", "Function 1 of 4")
        terminal.type(">>")
        terminal.wait_for("inner calls Samples: 4", "Function 3 of 4")
        terminal.type("<")
        terminal.wait_for("inner calls Samples: 2")
        terminal.press("q")
        terminal.wait_for_exit(0)

    def test_annotate_follows_a_call_and_comes_back(self):
        self.record_calls()
        terminal = Terminal(self, f"{self.program} annotate outer")
        terminal.wait_for("outer calls Samples: 3")
        terminal.type("/<inner>\r\r")
        terminal.wait_for("inner calls Samples: 2")
        terminal.press("q")
        terminal.wait_for("outer calls Samples: 3")
        terminal.press("Enter")
        terminal.wait_for("inner calls Samples: 2")
        terminal.press("q", "q")
        terminal.wait_for_exit(0)

    def test_annotate_writes_text_when_asked(self):
        self.record_calls()
        for flag in "--stdio", "-n":
            terminal = Terminal(self, f"{self.program} annotate outer {flag}")
            self.assertIn("<inner>", terminal.wait_for_exit(0))
        self.assertIn("exclude", self.cyclops("annotate", "--tui", "-n", status=2).stderr)

    def test_a_function_is_annotated(self):
        program = self.compile("spin.c", "-no-pie")
        symbols = self.execute("nm", program).stdout.splitlines()
        start, = (int(line.split()[0], 16) for line in symbols if line.endswith(" T main"))
        rec = Recording(arch=os.uname().machine)
        rec.event("cycles")
        rec.comm("spin")
        rec.mmap(str(program), 0x400000, 0x10000)
        for _ in range(20):
            rec.sample(start, period=1)
        self.write("perf.data", rec.file())
        terminal = self.browse()
        terminal.press("Enter")
        terminal.wait_for("Annotate main")
        terminal.press("Enter")
        terminal.wait_for(f"100.00% {start:x}:")
        terminal.press("s", "s")
        terminal.wait_for("spin.c", "100.00%", without=[f"{start:x}:"])
        terminal.press("q")
        terminal.wait_for("[.] main")
