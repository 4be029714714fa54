"""Finds the command lines that the README and docs/ show, and has cyclops parse them."""

import functools
import re
import shlex
import subprocess
from typing import NamedTuple

from support.program import PROGRAM, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NAMES = {"cyclops": [], "perf": [], "turbostat": ["turbostat"]}
OURS = re.compile(r"(^|\| )(sudo )?(\S*/)?(cyclops|perf|turbostat|dev) +[-a-z]")
VERBS = {"mem", "c2c", "events", "stat"}, {"record", "report", "import", "fetch"}


class Shown(NamedTuple):
    page: str
    line: int
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}: {self.text}"


def shown_in(page):
    """The lines of code that start one of our programs, and any that follow the prompt "$ "."""
    fence, text = None, ""
    for number, line in enumerate(page.read_text().splitlines(), 1):
        if line.startswith("```"):
            fence = line[3:] if fence is None else None
        elif fence in ("", "sh") or (fence is None and line.startswith("    ")):
            text += line.strip()
            if text.endswith("\\"):
                text = text[:-1]
                continue
            if text.startswith("$ ") or OURS.search(text):
                yield Shown(str(page.relative_to(ROOT)), number, text.removeprefix("$ "))
            text = ""


def invocations(text):
    """The arguments of each cyclops in a line for the shell."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands, words = [[]], iter(lexer)
    for word in words:
        if word in ("<", ">", ">>"):
            next(words)
        elif word == "<(":
            commands[-1].append("pipe")
            commands.append([])
        elif word in ("|", "||", "&", "&&", ";", ")"):
            commands.append([])
        elif word != "sudo":
            commands[-1].append(word)
    for program, *arguments in filter(None, commands):
        name = program.rpartition("/")[2]
        if name in NAMES:
            yield NAMES[name] + arguments
        elif name == "dev" and arguments[:1] == ["run"]:
            yield arguments[1:]


@functools.cache
def _ask(*arguments):
    return subprocess.run([PROGRAM, *arguments], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True)


def _options_of(command, words):
    """Leaves out operands, and the program to be run with its own options."""
    help = _ask(*command, "--help").stdout
    takes_value = set()
    for letter, name in re.findall(r"^  (-\w|  )(?:, |  )?(--[\w-]+)? [^\s\[]", help, re.M):
        takes_value |= {letter, name}
    words = iter(words)
    for word in words:
        if word == "--" or (word[:1] != "-" and "[COMMAND" in help.partition("\n")[0]):
            return
        if word[:1] == "-" and word != "-":
            yield word
            if word in takes_value:
                yield next(words, "")


def complaint(arguments):
    """What the real parser has against the arguments, or None.

    It reads options in order, and stops at --help before anything is done.
    """
    length = 2 if arguments[0] in VERBS[0] and VERBS[1] & set(arguments[1:2]) else 1
    command = arguments[:length]
    if command[0] in ("help", "--help", "--version"):
        return None
    # The second is for an option that takes the first as its value.
    result = _ask(*command, *_options_of(command, arguments[length:]), "--help", "--help")
    return result.stderr if result.returncode else None


def complaints(text):
    for name in re.findall(r"^\./dev ([\w-]+)", text):
        if not re.search(rf"^\s*([\w-]+ \| )*{name}[ )]", (ROOT / "dev").read_text(), re.M):
            yield f"./dev has no command {name}"
    yield from filter(None, map(complaint, invocations(text)))
