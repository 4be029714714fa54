"""perf events that count on one CPU, alone or in groups."""

import struct
from errno import EACCES, EINVAL, ENODEV, ENOENT, ENOSPC, ENOTTY
from types import SimpleNamespace

from calls.table import Refusal, call, int32
from machine import number
from syscalls import Sys


class Event:
    def __init__(self, machine, pmu, reading, cpu, read_format, enabled, leader, serial):
        self.machine, self.pmu, self.reading, self.cpu = machine, pmu, reading, cpu
        self.read_format, self.enabled, self.serial = read_format, enabled, serial
        self.leader, self.followers = leader or self, []
        self.total = self.time = 0
        self.dead = False
        self.mark = (machine.now, machine.value(reading, cpu))

    def update(self):
        then, self.mark = self.mark, (self.machine.now, self.machine.value(self.reading, self.cpu))
        if self.enabled and self.leader.enabled and not self.dead:
            self.time += self.mark[0] - then[0]
            self.total = (self.total + self.mark[1] - then[1]) % 2**64

    def after_hotplug(self):
        """An event moves within its PMU's scope. With no CPU left it stops and leaves its group."""
        self.update()
        cpus = self.machine.siblings(self.machine.pmus[self.pmu].get("scope", "cpu"), self.cpu)
        if not cpus:
            self.dead, self.leader, self.followers = True, self, []
        elif self.cpu not in cpus:
            self.cpu = cpus[0]

    def group(self, k, task):
        events = [self.leader] + [file.node for file in self.leader.followers
                                  if k.file(task, file.fd) is file]
        for event in events:
            event.update()
        return events

    def read(self, k, task, size):
        k.count(task, "perf_reads", self.cpu)
        k.note(task, f"perf read {self.pmu} of cpu{self.cpu}")
        events, wanted = self.group(k, task), self.read_format
        share = self.machine.pmus[self.pmu].get("share", 1)
        times = [self.time] * bool(wanted & 1) + [int(self.time * share)] * bool(wanted & 2)

        def tail(event):
            return [event.serial] * bool(wanted & 4) + [0] * bool(wanted & 16)

        words = [int(self.total * share), *times, *tail(self)]
        if wanted & 8:
            words = [len(events), *times] + [word for event in events
                                             for word in (int(event.total * share), *tail(event))]
        if size < 8 * len(words):
            raise Refusal(ENOSPC)
        return struct.pack(f"{len(words)}Q", *words)


@call(Sys.perf_event_open)
def perf_event_open(k, task, attr, pid, cpu, group_fd, flags, _):
    machine, cpu = k.machine, int32(cpu)
    kind, config, period, read_format, bits = task.get("I4xQQ8xQQ", attr)
    k.note(task, f"perf open type {kind} config {config:#x} on cpu{cpu}")
    if machine.uid and machine.spec.get("perf_event_paranoid", 2) > 0:
        return -EACCES
    if int32(pid) != -1 or period or not 0 <= cpu < machine.possible:
        return -EINVAL
    if cpu not in machine.online:
        return -ENODEV
    key = "config"
    if kind == 0:  # a generic hardware event; the high half may name a PMU
        key, kind, config = "generic", config >> 32, config % 2**32
    pmus = {name: pmu for name, pmu in machine.pmus.items() if kind in (0, pmu["type"])}
    pmus = {name: pmu for name, pmu in pmus.items() if cpu in pmu.get("cpus", [cpu])}
    matches = [(name, e) for name, pmu in pmus.items()
               for e in pmu["events"].values() if number(e.get(key)) == config]
    if not matches:
        return -EINVAL if pmus and key == "config" else -ENOENT
    pmu, reading = matches[0]
    if not pmu.startswith("cpu") and bits & 0x1800F0:  # the exclude_* bits
        return -EINVAL
    leader = None
    if int32(group_fd) != -1:
        leader = getattr(k.file(task, group_fd), "node", None)
        if not isinstance(leader, Event) or leader.leader is not leader or leader.cpu != cpu:
            return -EINVAL
        if len({pmu, *(event.pmu for event in leader.group(k, task))} - {"msr"}) > 1:
            return -EINVAL
    event = Event(machine, pmu, reading, cpu, read_format, not bits & 1, leader,
                  len(k.open_files) + 1)
    file = SimpleNamespace(path="perf", node=event, at=0)
    if leader:
        leader.followers.append(file)
    k.new_fd(task, file, flags & 8)


@call(Sys.ioctl)
def ioctl(k, task, fd, request, argument, *_):
    if file := k.file(task, fd):
        event, request = file.node, request & 0xFFFF
        if not isinstance(event, Event) or request not in (0x2400, 0x2401, 0x2403, 0x2407):
            return -ENOTTY
        if request == 0x2407:
            return task.put("Q", argument, event.serial)
        events = event.group(k, task)
        for each in events if argument & 1 else [event]:
            if request == 0x2403:
                each.total = 0
            else:
                each.enabled = request == 0x2400
        return 0
