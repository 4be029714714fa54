"""Completion: what `cyclops complete` offers, and what Tab does with it in each shell."""

import re
import shutil

from support.event_lists import INTEL, under
from support.program import ROOT, ProgramTest
from support.tmux import Terminal

SCRIPTS = ROOT / "man" / "completion"


class Offers(ProgramTest):
    def offers(self, line):
        lines = self.cyclops("complete", "--", *line.split(" ")).stdout.splitlines()
        return [line.partition("\t")[0] for line in lines]

    def test_each_place_has_its_own_words(self):
        for line, expected in {
            "ann": ["annotate"], "help turbo": ["turbostat"], "nonsense -": [],
            "events ": ["import", "fetch"], "mem rep": ["report"], "c2c record --ldl": ["--ldlat"],
            "report --no-chi": ["--no-children"], "report -i ": [":files"],
            "report --symfs=": [":folders"], "report --max-stack ": [],
            "report -g --hier": ["--hierarchy"], "report -ns comm,srcf": ["comm,srcfile"],
            "script -F -pid,+brstacks": ["-pid,+brstacksym"], "export --format pp": ["pprof"],
            "record -g ": [":programs"], "record -e cs make --fr": [":files"],
            "--no-pager ann": ["annotate"], "--vers": ["--version"],
            "help stat ": ["record", "report"], "stat rep --inp": ["--input"],
            "stat record -e cs ": [":programs"], "report --no-sort --hier": ["--hierarchy"],
            "record -gepage-f": ["-gepage-faults"],
            "stat --event={cs,task-c": ["--event={cs,task-clock"],
            "plan --cpu neoversev": ["neoversev1", "neoversev2"],
        }.items():
            with self.subTest(line):
                self.assertEqual(self.offers(line), expected)

    def test_events_and_metrics_come_from_the_list_of_the_chosen_cpu(self):
        for name, content in under("lists/perfmon", INTEL).items():
            self.write(name, content)
        self.env["CYCLOPS_EVENTS"] = str(self.folder / "lists")
        plan = "plan --cpu GenuineIntel-6-4E"
        self.assertEqual([name.lower() for name in self.offers(f"{plan} -e TEA.B")], ["tea.brewed"])
        self.assertIn("Strength", self.offers(f"{plan} -M stre"))

    def test_the_options_are_those_of_the_help(self):
        for command in ("record", "report", "turbostat", "mem record"):
            help = self.cyclops(*command.split(), "--help").stdout
            names = re.findall(r"^  (?:-\w, |    )--(?:\[no-\])?([\w-]+)", help, re.M)
            negations = ["no-" + name for name in re.findall(r"--\[no-\]([\w-]+)", help)]
            self.assertEqual(set(self.offers(f"{command} --")),
                             {f"--{name}" for name in (*names, *negations, "help")})


class Shells(ProgramTest):
    """What is typed before Tab, and what the line then reads."""

    CASES = {
        "cyclops annot": "cyclops annotate",
        "cyclops report --hier": "cyclops report --hierarchy",
        "cyclops stat -e cs:u,page-f": "cyclops stat -e cs:u,page-faults",
        "cyclops stat --event=task-c": "cyclops stat --event=task-clock",
        "cyclops report -i uniq": "cyclops report -i unique.data",
        "cyclops script --input=uniq": "cyclops script --input=unique.data",
        "cyclops record -g cyclo": "cyclops record -g cyclops",
    }

    def press_tab_in(self, shell, command):
        if not shutil.which(shell):
            self.skipTest(f"{shell} is not installed")
        self.write("unique.data", "")
        (self.home / "cyclops").symlink_to(self.program)
        terminal = Terminal(self, f"PATH={self.home}:/usr/bin:/bin {command}")
        terminal.wait_for("ready")
        for typed, finished in self.CASES.items():
            terminal.type(f"\x15{typed}\t")
            terminal.wait_for(finished)

    def test_bash(self):
        self.write("rc", f"PS1='ready '; . {SCRIPTS}/cyclops.bash")
        self.press_tab_in("bash", "bash --rcfile rc")

    def test_zsh(self):
        self.write("functions/_cyclops", (SCRIPTS / "cyclops.zsh").read_text())
        self.write("home/.zshrc", "PS1='ready '; bindkey -e; fpath+=($PWD/functions)\n"
                                  "autoload compinit; compinit -u -D")
        self.press_tab_in("zsh", "zsh -d")

    def test_fish(self):
        # With this folder, fish does not start reading every manual page.
        (self.home / ".local/share/fish/generated_completions").mkdir(parents=True)
        self.write("rc", f"source {SCRIPTS}/cyclops.fish; set fish_autosuggestion_enabled 0\n"
                         "function fish_prompt; echo 'ready '; end")
        self.press_tab_in("fish", "fish -C 'source rc'")
