"""The CPU that a thread is on, and what it is allowed to do."""

import resource
from errno import EACCES, EINVAL, ENOENT, ENOSYS, EPERM

from calls.table import call, int32
from syscalls import Sys


@call(Sys.sched_setaffinity)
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


@call(Sys.sched_getaffinity)
def sched_getaffinity(k, task, tid, size, out, *_):
    length, cpus = (k.machine.possible + 63) // 64 * 8, k.runnable(k.tasks.get(int32(tid), task))
    if int32(size) < length:
        return -EINVAL
    return task.write(out, sum(1 << cpu for cpu in cpus).to_bytes(length, "little"))


@call(Sys.getcpu)
def getcpu(k, task, cpu, node, *_):
    return task.put("I", cpu, task.cpu) + task.put("I", node, k.machine.id("node", task.cpu))


@call(Sys.capget)
def capget(k, task, header, out, *_):
    low, high = (0, 0) if k.machine.uid else (0xFFFFFFFF, 0x1FF)
    if out:
        return task.put("6I", out, low, low, 0, high, high, 0)


@call(Sys.setpriority)
def setpriority(k, task, _which, _who, nice, *_):
    if k.machine.uid and int32(nice) < task.nice:
        return -EACCES
    task.nice = max(-20, min(19, int32(nice)))
    return 0


@call(Sys.prlimit64)
def prlimit(k, task, _pid, kind, new, old, *_):
    """Only the soft limit on open files really moves, and never past the real hard limit."""
    if new:
        soft, hard = resource.prlimit(task.pid, int32(kind))
        if int32(kind) == resource.RLIMIT_NOFILE:
            resource.prlimit(task.pid, resource.RLIMIT_NOFILE,
                             (min(task.get("Q", new)[0], hard), hard))
        return task.put("qq", old, soft, hard)


call(Sys.setrlimit)(lambda k, task, kind, new, *_: prlimit(k, task, 0, kind, new, 0))
call(Sys.getpriority)(lambda k, task, *_: 20 - task.nice)
call(Sys.getuid, Sys.geteuid)(lambda k, *_: k.machine.uid)
call(Sys.sched_setscheduler, Sys.sched_setattr)(lambda k, *_: -EPERM if k.machine.uid else 0)
# These would go round the mock.
call(Sys.rseq, Sys.io_uring_setup, Sys.openat2)(lambda *_: -ENOSYS)
# These would change the real machine.
call(Sys.mknod, Sys.mknodat, Sys.mount, Sys.iopl, Sys.ioperm, Sys.init_module, Sys.finit_module,
     Sys.settimeofday, Sys.clock_settime)(lambda *_: -EPERM)
call(Sys.pwrite64)(lambda k, task, fd, *_: k.file(task, fd) and -EPERM)
call(Sys.execve)(lambda k, task, path, *_:
                 -ENOENT if task.string(path).endswith("/modprobe") else None)
