"""The system calls that the mock answers. A handler gives the result, or None for the real call."""

import ctypes
import os
import re
import resource
import select
import signal
import stat
import struct
from collections import Counter
from errno import EACCES, EAGAIN, EINTR, EINVAL, EIO, EISDIR, ENODEV, ENOENT, ENOSPC, ENOSYS
from errno import ENOTDIR, ENOTTY, ENXIO, EPERM, ESPIPE, ETIMEDOUT
from types import SimpleNamespace

from machine import EPOCH, SECOND, UPTIME, number
from tracee import NUMBER, RIP, RSP, syscall
from tree import Link, MsrDevice, Tree

MOCKED = re.compile(r"/(sys|dev/(cpu|msr\d+|cpu_dma_latency)|proc/(stat|interrupts|cpuinfo"
                    r"|uptime|cmdline|sys/kernel/perf_event_paranoid))(/|$)")
AT_FDCWD, AT_SYMLINK_NOFOLLOW = -100, 0x100
RESTART_NO_HANDLER, RESTART_BLOCK = -514, -516
HANDLERS = {}


class Refusal(Exception):
    """The call fails with this errno."""


def call(*numbers):
    def register(handler):
        HANDLERS.update(dict.fromkeys(numbers, handler))
        return handler

    return register


def int32(value):
    return ctypes.c_int(value).value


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
        task.divert(opened, 319, [(0, scratch), (1, int(bool(close_on_exec)))])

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


# Files


def mode_of(node):
    if isinstance(node, dict):
        return stat.S_IFDIR | 0o755
    return {Link: stat.S_IFLNK | 0o777, MsrDevice: stat.S_IFCHR | 0o600}.get(type(node),
                                                                             stat.S_IFREG | 0o444)


def size_of(path, node):
    return 4096 if path.startswith("/sys") and stat.S_ISREG(mode_of(node)) else 0


def inode_of(path):
    return hash(tuple(path.encode())) % 2**48 + 1


@call(257)
def openat(k, task, folder, address, flags, *_):
    path, node = k.find(task, folder, address)
    if node is not None:
        k.permit(path, node, flags & os.O_ACCMODE)
        if flags & os.O_DIRECTORY and not isinstance(node, dict):
            return -ENOTDIR
        k.cost["file_opens"] += 1
        k.note(task, f"open {path}")
        k.new_fd(task, SimpleNamespace(path=path, node=node, at=0, data=None), flags & os.O_CLOEXEC)


@call(262)
def fstatat(k, task, folder, address, out, flags, *_):
    path, node = k.find(task, folder, address, not flags & AT_SYMLINK_NOFOLLOW)
    if node is not None:
        return task.put("QQQI20xqq80x", out, 1, inode_of(path), 1, mode_of(node),
                        size_of(path, node), 4096)


@call(332)
def statx(k, task, folder, address, flags, _mask, out, _):
    path, node = k.find(task, folder, address, not flags & AT_SYMLINK_NOFOLLOW)
    if node is not None:
        return task.put("II8xI8xHQQ208x", out, 0x7FF, 4096, 1, mode_of(node), inode_of(path),
                        size_of(path, node))


@call(269, 439)
def faccessat(k, task, folder, address, mode, *_):
    path, node = k.find(task, folder, address)
    if node is not None:
        return 0 if int32(mode) == os.F_OK else k.permit(path, node, mode & os.W_OK) or 0


@call(267)
def readlinkat(k, task, folder, address, out, size, *_):
    node = k.find(task, folder, address, follow=False)[1]
    if node is not None:
        return task.write(out, node.encode()[:size]) if isinstance(node, Link) else -EINVAL


call(2)(lambda k, task, *args: openat(k, task, AT_FDCWD, *args))
call(4)(lambda k, task, path, out, *_: fstatat(k, task, AT_FDCWD, path, out, 0))
call(5)(lambda k, task, fd, out, *_: k.file(task, fd) and fstatat(k, task, fd, 0, out, 0))
call(6)(lambda k, task, path, out, *_: fstatat(k, task, AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW))
call(21)(lambda k, task, *args: faccessat(k, task, AT_FDCWD, *args))
call(89)(lambda k, task, *args: readlinkat(k, task, AT_FDCWD, *args))


def content(k, task, file, size, offset):
    """Reads at `offset`, or at the file's position where that is None."""
    node, at = file.node, file.at if offset is None else offset
    if node is None or isinstance(node, dict):
        raise Refusal(ENODEV if node is None else EISDIR)
    if isinstance(node, Event):
        return node.read(k, task, size)
    if isinstance(node, MsrDevice):
        if node not in k.machine.online:
            raise Refusal(ENXIO)
        at %= 2**32
        k.count(task, "msr_reads", node)
        k.note(task, f"msr {at:#x} of cpu{node}" + ("" if at in k.machine.msrs else " is missing"))
        if size % 8 or at not in k.machine.msrs:
            raise Refusal(EINVAL if size % 8 else EIO)
        return struct.pack("Q", k.machine.value(k.machine.msrs[at], node)) * (size // 8)
    if at == 0 or file.data is None:
        k.cost["file_reads"] += 1
        fresh = node() if callable(node) else node
        file.data = fresh if isinstance(fresh, bytes) else f"{fresh}\n".encode()
    data = file.data[at:at + min(size, 4096)]
    file.at += len(data) if offset is None else 0
    return data


@call(0, 17)
def read(k, task, fd, out, size, offset, *_):
    if file := k.file(task, fd):
        return task.write(out,
                          content(k, task, file, size, offset if task.regs[NUMBER] == 17 else None))


@call(19, 295, 327)
def readv(k, task, fd, vector, count, offset, *_):
    if file := k.file(task, fd):
        parts, done = [task.get("QQ", vector + 16 * i) for i in range(int32(count))], 0
        offset = None if task.regs[NUMBER] == 19 or offset == -1 else offset
        data = content(k, task, file, sum(size for _, size in parts), offset)
        for out, size in parts:
            done += task.write(out, data[done:done + size])
        return done


@call(8)
def lseek(k, task, fd, offset, whence, *_):
    if file := k.file(task, fd):
        if isinstance(file.node, Event):
            return -ESPIPE
        file.at = offset + {os.SEEK_CUR: file.at,
                            os.SEEK_END: size_of(file.path, file.node)}.get(int32(whence), 0)
        return file.at


@call(217)
def getdents(k, task, fd, out, size, *_):
    if file := k.file(task, fd):
        if not isinstance(file.node, dict):
            return -ENOTDIR
        data = b""
        names = sorted(file.node, key=lambda name: name[::-1])  # as unsorted as sysfs
        for name in [".", "..", *names][file.at:]:
            length = (len(name) + 27) // 8 * 8
            if len(data) + length > int32(size):
                break
            file.at += 1
            head = (inode_of(f"{file.path}/{name}"), file.at, length,
                    mode_of(file.node.get(name, {})) >> 12)
            data += (struct.pack("QqHB", *head) + name.encode()).ljust(length, b"\0")
        return task.write(out, data)


@call(9)
def mmap(k, task, _address, size, protection, flags, fd, offset):
    def patch(address):
        if address > 0:
            task.patch(path, address, offset, size)
        return address

    if not flags & 0x20:  # MAP_ANONYMOUS
        if k.file(task, fd):
            return -ENODEV
        if protection & 4 and flags & 3 == 2:  # PROT_EXEC, MAP_PRIVATE
            path = task.link(f"fd/{int32(fd)}")
            task.divert(patch)


# perf events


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
        times = [self.time] * bin(wanted & 3).count("1")

        def tail(event):
            return [event.serial] * bool(wanted & 4) + [0] * bool(wanted & 16)

        words = [self.total, *times, *tail(self)]
        if wanted & 8:
            words = [len(events), *times] + [word for event in events
                                             for word in (event.total, *tail(event))]
        if size < 8 * len(words):
            raise Refusal(ENOSPC)
        return struct.pack(f"{len(words)}Q", *words)


@call(298)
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


@call(16)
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


# CPUs and privileges


@call(203)
def sched_setaffinity(k, task, tid, size, address, *_):
    task, mask = k.tasks.get(int32(tid), task), int.from_bytes(task.read(address, int32(size)),
                                                               "little")
    cpus = [cpu for cpu in k.machine.allowed if mask >> cpu & 1]
    if not cpus:
        return -EINVAL
    task.affinity = [cpu for cpu in k.machine.present if mask >> cpu & 1]
    if task.cpu not in cpus:
        k.cost["migrations"] += 1
        k.note(task, f"move to cpu{cpus[0]}")
        task.cpu = cpus[0]
    return 0


@call(204)
def sched_getaffinity(k, task, tid, size, out, *_):
    length, cpus = (k.machine.possible + 63) // 64 * 8, k.runnable(k.tasks.get(int32(tid), task))
    if int32(size) < length:
        return -EINVAL
    return task.write(out, sum(1 << cpu for cpu in cpus).to_bytes(length, "little"))


@call(309)
def getcpu(k, task, cpu, node, *_):
    return task.put("I", cpu, task.cpu) + task.put("I", node, k.machine.id("node", task.cpu))


@call(125)
def capget(k, task, header, out, *_):
    low, high = (0, 0) if k.machine.uid else (0xFFFFFFFF, 0x1FF)
    if out:
        return task.put("6I", out, low, low, 0, high, high, 0)


@call(141)
def setpriority(k, task, _which, _who, nice, *_):
    if k.machine.uid and int32(nice) < task.nice:
        return -EACCES
    task.nice = max(-20, min(19, int32(nice)))
    return 0


@call(302)
def prlimit(k, task, _pid, kind, new, old, *_):
    """Only the soft limit on open files really moves, and never past the real hard limit."""
    if new:
        soft, hard = resource.prlimit(task.pid, int32(kind))
        if int32(kind) == resource.RLIMIT_NOFILE:
            resource.prlimit(task.pid, resource.RLIMIT_NOFILE,
                             (min(task.get("Q", new)[0], hard), hard))
        return task.put("qq", old, soft, hard)


call(160)(lambda k, task, kind, new, *_: prlimit(k, task, 0, kind, new, 0))
call(140)(lambda k, task, *_: 20 - task.nice)  # getpriority
call(102, 107)(lambda k, *_: k.machine.uid)  # getuid, geteuid
call(144, 314)(lambda k, *_: -EPERM if k.machine.uid else 0)  # sched_setscheduler, sched_setattr
call(334, 425, 437)(lambda *_: -ENOSYS)  # rseq, io_uring_setup and openat2 go round the mock
# mknod, mount, modules, ports, setting clocks
call(133, 164, 165, 172, 173, 175, 227, 259, 313)(lambda *_: -EPERM)
call(18)(lambda k, task, fd, *_: k.file(task, fd) and -EPERM)  # pwrite
# execve
call(59)(lambda k, task, path, *_: -ENOENT if task.string(path).endswith("/modprobe") else None)


# Time


def read_clock(k, task):
    task.clock_reads += 1
    if task.clock_reads > 100:  # a loop that spins on the clock has to end
        k.move_clock(k.machine.now + 10_000)
    return k.machine.now


@call(228)
def clock_gettime(k, task, clock, out, *_):
    if int32(clock) >= 0 and int32(clock) not in (2, 3):  # the CPU-time clocks stay real
        start = EPOCH if int32(clock) in (0, 5, 8, 11) else UPTIME
        return task.put("qq", out, *divmod(start + read_clock(k, task), SECOND))


@call(96)
def gettimeofday(k, task, out, *_):
    return task.put("qq", out, *divmod((EPOCH + read_clock(k, task)) // 1000, 10**6))


@call(201)
def time(k, task, out, *_):
    seconds = (EPOCH + read_clock(k, task)) // SECOND
    return task.put("q", out, seconds) + seconds


def span(task, address, tick=1):
    seconds, part = task.get("qq", address)
    if seconds < 0 or not 0 <= part * tick < SECOND:
        raise Refusal(EINVAL)
    return seconds * SECOND + part * tick


def deadline_of(k, length, absolute):
    return length - (EPOCH if length >= EPOCH else UPTIME) if absolute else k.machine.now + length


def wait(k, task, deadline, expired, instead=None, args=(), rest=0, tick=1):
    """Runs the call with no time limit. The main loop interrupts it at the deadline."""
    place = (task.regs[NUMBER], task.regs[RIP])
    if task.unfinished and task.unfinished[0] == place:
        deadline = task.unfinished[1]

    def done(result):
        task.deadline, left = None, max(0, deadline - k.machine.now)
        task.put("qq", rest, left // SECOND, left % SECOND // tick)
        if result != -EINTR and not RESTART_BLOCK <= result <= -512:
            return result
        if not left:
            return expired()
        task.unfinished = (place, deadline)
        return RESTART_NO_HANDLER if result == RESTART_BLOCK else result

    task.deadline, task.unfinished = deadline, None
    task.divert(done, instead, args)


@call(230)
def clock_nanosleep(k, task, _clock, flags, length, rest, *_):
    # pause
    wait(k, task, deadline_of(k, span(task, length), flags & 1), lambda: 0, 34, rest=0
         if flags & 1 else rest)


@call(23, 270)
def select_(k, task, count, reading, writing, failing, limit, _):
    def expired():
        return sum(task.put(f"{(int32(count) + 63) // 64 * 8}x", fds)
                   for fds in (reading, writing, failing))

    tick = 1000 if task.regs[NUMBER] == 23 else 1
    if limit and (length := span(task, limit, tick)):
        wait(k, task, k.machine.now + length, expired, args=[(4, 0)], rest=limit, tick=tick)


@call(7, 232, 281)
def poll_in_milliseconds(k, task, *args):
    index = 2 if task.regs[NUMBER] == 7 else 3
    if int32(args[index]) > 0:
        wait(k, task, k.machine.now + int32(args[index]) * 10**6, lambda: 0, args=[(index, -1)])


@call(128, 271, 441)
def poll_with_timespec(k, task, *args):
    # sigtimedwait, ppoll, epoll
    index, result = {128: (2, -EAGAIN), 271: (2, 0), 441: (3, 0)}[task.regs[NUMBER]]
    if args[index] and (length := span(task, args[index])):
        wait(k, task, k.machine.now + length, lambda: result, args=[(index, 0)])


@call(202)
def futex(k, task, _address, operation, _value, limit, *_):
    if operation & 127 in (0, 9) and limit:
        wait(k, task, deadline_of(k, span(task, limit), operation & 127 == 9), lambda: -ETIMEDOUT,
             args=[(3, 0)])


def new_timer(task, fire):
    return SimpleNamespace(pid=task.pid, fire=fire, deadline=None, period=0)


def arm(k, task, timer, new, old, absolute=False, tick=1):
    left = 0 if timer.deadline is None else max(0, timer.deadline - k.machine.now)
    task.put("4q", old, *divmod(timer.period // tick, SECOND // tick),
             *divmod(left // tick, SECOND // tick))
    first, timer.period = span(task, new + 16, tick), span(task, new, tick)
    timer.deadline = deadline_of(k, first, absolute) if first else None
    return 0


@call(222)
def timer_create(k, task, _clock, event, out, *_):
    serial = len(k.timers)
    value, sent, how, tid = task.get("Qiii", event) if event else (serial, signal.SIGALRM, 0, 0)
    info = struct.pack("iii4xiiQ96x", sent, 0, -2, serial, 0, value)  # SI_TIMER
    # rt_tgsigqueueinfo, rt_sigqueueinfo
    target = (297, task.pid, tid) if how == 4 else (129, task.pid)
    k.timers[serial] = new_timer(task, lambda: how == 1 or syscall(*target, sent, info))
    return task.put("i", out, serial)


@call(223, 226)
def timer_settime_or_delete(k, task, serial, flags, new, old, *_):
    if not (timer := k.timers.get(int32(serial))):
        return -EINVAL
    if task.regs[NUMBER] == 223:
        return arm(k, task, timer, new, old, flags & 1)
    timer.deadline = None
    return 0


def alarm_timer(k, task):
    return k.timers.setdefault(("alarm", task.pid),
                               new_timer(task, lambda: os.kill(task.pid, signal.SIGALRM)))


@call(37)
def alarm(k, task, seconds, *_):
    timer = alarm_timer(k, task)
    timer.period = 0
    timer.deadline = k.machine.now + int32(seconds) * SECOND if int32(seconds) else None
    return 0


@call(286)
def timerfd_settime(k, task, fd, flags, new, old, *_):
    def fire():
        process = os.pidfd_open(task.pid)
        copy = syscall(438, process, int32(fd), 0)  # pidfd_getfd
        os.close(process)
        if copy >= 0:
            if syscall(286, copy, 0, struct.pack("4q", 0, 0, 0, 1), 0) == 0:
                select.select([copy], [], [], 0.01)
            os.close(copy)

    return arm(k, task, k.timers.setdefault((task.pid, int32(fd)), new_timer(task, fire)), new, old,
               flags & 1)


call(35)(lambda k, task, length, rest, *_: clock_nanosleep(k, task, 1, 0, length, rest))
call(38)(lambda k, task, kind, new, old, *_: None
         if kind else arm(k, task, alarm_timer(k, task), new, old, tick=1000))
