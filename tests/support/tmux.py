"""Runs a command in a terminal of its own, presses keys there and reads the screen.

    terminal = Terminal(self, f"{self.program} report")
    terminal.wait_for("Overhead")
    terminal.press("Down", "+")
    terminal.wait_for("main")
    terminal.press("q")
    terminal.wait_for_exit(0)

The tmux server is private, with its socket in the test's folder, and ends with the test.
"""

import shutil
import subprocess
import tempfile
import time

PATIENCE = 20


class Terminal:
    """`command` is a line for sh, run in the folder and the environment of a ProgramTest.

    With `interactive`, it is typed into a shell with job control instead.
    """

    def __init__(self, test, command, width=100, height=24, env=None, interactive=False):
        if not shutil.which("tmux"):
            test.skipTest("tmux is not installed")
        self.test = test
        self.socket = tempfile.mkdtemp(dir=test.folder) + "/tmux"
        self.env = test.env | {"SHELL": "/bin/sh", "PS1": "$ "} | (env or {})
        line = f'{command}; echo "exit status $?."'
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", test.folder,
                  "sh", *(["-i"] if interactive else ["-c", f"trap : INT; {line}; read line"]))
        test.addCleanup(self.tmux, "kill-server", check=False)
        if interactive:
            self.wait_for("$")
            self.type(command + "\r")

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, env=self.env, check=check, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True).stdout

    def press(self, *keys):
        """Keys have tmux's names: Down, NPage, Enter, Escape, Tab, BTab, C-c, q."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def ask(self, variable):
        """One of tmux's, such as alternate_on, cursor_flag, pane_pid or pane_tty."""
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def screen(self, styled=False):
        """The text on the screen; `styled` keeps the escape sequences of its colours."""
        return self.tmux("capture-pane", "-p", *(["-e"] if styled else []))

    def wait_until(self, condition, what="the expected screen", styled=False):
        """Returns the first screen that satisfies the condition."""
        deadline = time.monotonic() + PATIENCE
        while not condition(screen := self.screen(styled)):
            if time.monotonic() > deadline:
                self.test.fail(f"waited in vain for {what}, and saw:\n{screen}")
            time.sleep(0.01)
        return screen

    def wait_for(self, *texts, without=()):
        """Waits until all the texts are shown, and none of `without`. Runs of spaces are one."""
        def shows(screen):
            squeezed = "\n".join(" ".join(line.split()) for line in screen.splitlines())
            return (all(text in squeezed for text in texts)
                    and not any(text in squeezed for text in without))
        return self.wait_until(shows, f"{texts} without {without}")

    def wait_for_exit(self, status=0):
        """Also checks that the command gave the terminal back as it found it."""
        screen = self.wait_for(f"exit status {status}.")
        self.assert_given_back()
        return screen

    def assert_given_back(self):
        self.test.assertEqual(self.ask("alternate_on}#{cursor_flag}#{wrap_flag"), "011")
        modes = subprocess.run(["stty", "-a", "-F", self.ask("pane_tty")], check=True,
                               capture_output=True, text=True).stdout.split()
        self.test.assertLessEqual({"echo", "icanon", "isig"}, set(modes))
