"""The recordings that the jobs read, and the folder that keeps them and their workloads."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import service_layers
from generated import branches, memory, spe
from generated.scene import PROGRAMS, Scene
from timing import Failed


class Recipe(NamedTuple):
    """The programs run side by side. Each is told its amount of work: most, seconds of CPU."""
    flags: str
    programs: list[tuple[str, float]]
    needs: str = ""  # a command that `./dev bench` does not install


SERVICE, ENGINE, PYTHON = "./service", "./engine", f"{shlex.quote(sys.executable)} rows.py"

# Buffers are just large enough to lose nothing: larger ones make longer rounds, which slow perf.
RECIPES = {
    "flat": Recipe("-F 80000 -m 1M", [(SERVICE, 6), (ENGINE, 4), (PYTHON, 3)] * 2),
    "fp": Recipe("-F 40000 -m 2M -g", [(SERVICE, 6.5)] * 2),
    "zstd": Recipe("-F 40000 -m 2M -g -z", [(SERVICE, 6.5)] * 2),
    "dwarf": Recipe("-F 4000 -m 8M --call-graph dwarf", [(ENGINE, 5)]),
    "build": Recipe("", [("./rebuild", 1)]),
}
# Of large real programs, which the machine's packages provide.
LARGE = {
    "clang": Recipe("-F 1000 -m 16M --call-graph dwarf,65528", [("./clang", 1)], needs="clang++"),
    "jvm": Recipe("-F 2000 -g", [("./jvm", 1)], needs="javac"),
}
GENERATORS = {"memory": memory.record, "branches": branches.record, "spe": spe.record}


def lacking(name: str) -> str:
    """The command for want of which this machine cannot make a recording, if there is one."""
    command = LARGE[name].needs if name in LARGE else ""
    return command if command and not shutil.which(command) else ""


class Store:
    """Makes what is asked for, unless an earlier run has. `size` multiplies the samples."""

    def __init__(self, folder: Path, size: float, recorder: Path) -> None:
        self.folder, self.size, self.recorder = folder.resolve(), size, recorder
        self.workloads = self.folder / "workloads"
        # perf's build-id cache lies here, so that the recordings outlive a rebuild or an upgrade.
        self.home = self.folder / "home"
        (self.home / ".debug").mkdir(parents=True, exist_ok=True)
        self.kallsyms = self.folder / "kallsyms"  # of the generated recordings

    def program(self, name: str) -> Path:
        if not self.workloads.exists():
            shutil.copytree(Path(__file__).parent / "workloads", self.workloads)
            for file, text in service_layers.sources():
                (self.workloads / file).write_text(text)
        path = self.workloads / name
        if not path.exists():
            self._run(f"building {path.name}", ["make", f"-j{os.cpu_count()}", path.name])
        return path

    def recording(self, name: str) -> Path:
        path = self.folder / f"{name}-{self.size:g}.data"
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.unlink(missing_ok=True)
            (self._generate if name in GENERATORS else self._record)(name, partial)
            partial.rename(path)
        return path

    def _record(self, name: str, path: Path) -> None:
        flags, programs, _ = (RECIPES | LARGE)[name]
        for program, _ in programs:
            self.program(program.split()[-1])
        script = "".join(f"{program} {amount * self.size:g} & " for program, amount in programs)
        self._run(f"recording {name}", [str(self.recorder), "record", "-e", "cpu-clock",
                                        *flags.split(), "-o", str(path), "--",
                                        "sh", "-c", script + "wait"])

    def _generate(self, name: str, path: Path) -> None:
        for program in PROGRAMS:
            self.program(program)
        print(f"bench: generating {name}", file=sys.stderr)
        scene = Scene(self.workloads)
        scene.kernel.install(self.home / ".debug")
        self.kallsyms.write_text(scene.kernel.kallsyms)
        path.write_bytes(GENERATORS[name](scene, self.size).file())

    def _run(self, purpose: str, command: list[str]) -> None:
        print(f"bench: {purpose}", file=sys.stderr)
        done = subprocess.run(command, cwd=self.workloads, capture_output=True, text=True,
                              env=os.environ | {"HOME": str(self.home), "DEBUGINFOD_URLS": ""})
        if done.returncode:
            raise Failed(f"{purpose} failed:\n{done.stderr}")
