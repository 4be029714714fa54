"""What the handlers of calls share: the tasks, timers and open files, and the way along a path."""

import os
import re
from collections import Counter
from errno import EACCES, ENOENT, ENOTDIR

from calls.files import AT_FDCWD
from calls.perf import Event
from calls.table import Refusal, int32
from machine import SECOND
from syscalls import Sys
from tracee import RSP
from tree import Link, MsrDevice, Tree

MOCKED = re.compile(r"/(sys|dev/(cpu|msr\d+|cpu_dma_latency)|proc/(stat|interrupts|cpuinfo"
                    r"|uptime|cmdline|sys/kernel/perf_event_paranoid))(/|$)")


class Kernel:
    def __init__(self, machine, trace):
        self.machine, self.trace, self.tree = machine, trace, Tree(machine)
        self.tasks, self.timers, self.open_files, self.cost = {}, {}, [], Counter()

    def move_clock(self, now):
        machine = self.machine
        while machine.hotplug and machine.hotplug[0][0] <= now:
            machine.now, offline = machine.hotplug.pop(0)
            machine.set_offline(offline)
            self.after_hotplug()
        machine.now = now

    def after_hotplug(self):
        self.tree = Tree(self.machine)
        for file in self.open_files:
            if isinstance(file.node, Event):
                file.node.after_hotplug()
            elif file.node is not None and not isinstance(file.node, MsrDevice):
                file.node = self.tree.get(file.path)  # a file that went stays dead
        for task in self.tasks.values():
            cpus = self.runnable(task)
            task.cpu = task.cpu if task.cpu in cpus else cpus[0]

    def runnable(self, task):
        return [cpu for cpu in task.affinity if cpu in self.machine.allowed] or self.machine.allowed

    def note(self, task, text):
        if self.trace:
            print(f"{self.machine.now / SECOND:.6f} cpu{task.cpu} {text}", file=self.trace)

    def count(self, task, kind, cpu):
        self.cost.update({kind: 1, "remote_reads": int(cpu != task.cpu)})

    def new_fd(self, task, file, close_on_exec):
        """The program gets an empty memfd named for the file; dup, fork and close need no help."""

        def opened(fd):
            file.fd = fd
            return fd

        self.open_files.append(file)
        scratch = task.regs[RSP] - 256
        task.write(scratch, b"mock-%d\0" % (len(self.open_files) - 1))
        task.divert(opened, Sys.memfd_create, [(0, scratch), (1, int(bool(close_on_exec)))])

    def file(self, task, fd):
        match = re.match(r"/memfd:mock-(\d+)", task.link(f"fd/{int32(fd)}"))
        return match and self.open_files[int(match[1])]

    def find(self, task, folder, address, follow=True):
        """The (path, node) that a path argument names; the node is None outside the mock."""
        path = task.string(address) if address else ""
        if not path.startswith("/"):
            file = self.file(task, folder)
            if file and not path:
                return file.path, file.node
            link = "cwd" if int32(folder) == AT_FDCWD else f"fd/{int32(folder)}"
            path = f"{file.path if file else task.link(link)}/{path}"
        if not MOCKED.match("/" + os.path.normpath(path).lstrip("/")):
            return path, None
        todo, trail = path.split("/"), [("", self.tree.root)]
        while todo:
            name, here = todo.pop(0), trail[-1][1]
            if not isinstance(here, dict):
                raise Refusal(ENOTDIR)
            if name == "..":
                trail = trail[:-1] or trail
            elif name not in ("", "."):
                if name not in here:
                    self.note(task, f"missing {path}")
                    raise Refusal(ENOENT)
                if isinstance(here[name], Link) and (follow or todo):
                    todo[:0] = here[name].split("/")
                else:
                    trail.append((name, here[name]))
        return "/".join(name for name, _ in trail), trail[-1][1]

    def permit(self, path, node, writing):
        device = path.startswith("/dev/cpu") and not isinstance(node, dict)
        private = device or path.endswith("/energy_uj")
        if private and self.machine.uid or writing and not isinstance(node, MsrDevice):
            raise Refusal(EACCES)
