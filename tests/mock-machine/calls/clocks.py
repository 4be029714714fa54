"""Clocks, waits and timers. They only set deadlines: `run` moves the time."""

import os
import select
import signal
import struct
from errno import EAGAIN, EINTR, EINVAL, ETIMEDOUT
from types import SimpleNamespace

from calls.table import Refusal, call, int32
from machine import EPOCH, SECOND, UPTIME
from syscalls import Sys
from tracee import NUMBER, RIP, syscall

RESTART_NO_HANDLER, RESTART_BLOCK = -514, -516


def read_clock(k, task):
    task.clock_reads += 1
    if task.clock_reads > 100:  # a loop that spins on the clock has to end
        k.move_clock(k.machine.now + 10_000)
    return k.machine.now


@call(Sys.clock_gettime)
def clock_gettime(k, task, clock, out, *_):
    if int32(clock) >= 0 and int32(clock) not in (2, 3):  # the CPU-time clocks stay real
        start = EPOCH if int32(clock) in (0, 5, 8, 11) else UPTIME
        return task.put("qq", out, *divmod(start + read_clock(k, task), SECOND))


@call(Sys.gettimeofday)
def gettimeofday(k, task, out, *_):
    return task.put("qq", out, *divmod((EPOCH + read_clock(k, task)) // 1000, 10**6))


@call(Sys.time)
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


@call(Sys.clock_nanosleep)
def clock_nanosleep(k, task, _clock, flags, length, rest, *_):
    absolute = flags & 1
    wait(k, task, deadline_of(k, span(task, length), absolute), lambda: 0, Sys.pause,
         rest=0 if absolute else rest)


@call(Sys.nanosleep)
def nanosleep(k, task, length, rest, *_):
    clock_nanosleep(k, task, 1, 0, length, rest)


@call(Sys.select, Sys.pselect6)
def select_(k, task, count, reading, writing, failing, limit, _):
    def expired():
        return sum(task.put(f"{(int32(count) + 63) // 64 * 8}x", fds)
                   for fds in (reading, writing, failing))

    tick = 1000 if task.regs[NUMBER] == Sys.select else 1
    if limit and (length := span(task, limit, tick)):
        wait(k, task, k.machine.now + length, expired, args=[(4, 0)], rest=limit, tick=tick)


@call(Sys.poll, Sys.epoll_wait, Sys.epoll_pwait)
def poll_in_milliseconds(k, task, *args):
    index = 2 if task.regs[NUMBER] == Sys.poll else 3
    if int32(args[index]) > 0:
        wait(k, task, k.machine.now + int32(args[index]) * 10**6, lambda: 0, args=[(index, -1)])


@call(Sys.rt_sigtimedwait, Sys.ppoll, Sys.epoll_pwait2)
def poll_with_timespec(k, task, *args):
    index, result = {Sys.rt_sigtimedwait: (2, -EAGAIN), Sys.ppoll: (2, 0),
                     Sys.epoll_pwait2: (3, 0)}[task.regs[NUMBER]]
    if args[index] and (length := span(task, args[index])):
        wait(k, task, k.machine.now + length, lambda: result, args=[(index, 0)])


@call(Sys.futex)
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


@call(Sys.timer_create)
def timer_create(k, task, _clock, event, out, *_):
    serial = len(k.timers)
    value, sent, how, tid = task.get("Qiii", event) if event else (serial, signal.SIGALRM, 0, 0)
    info = struct.pack("iii4xiiQ96x", sent, 0, -2, serial, 0, value)  # SI_TIMER
    target = (Sys.rt_tgsigqueueinfo, task.pid, tid) if how == 4 else (Sys.rt_sigqueueinfo, task.pid)
    k.timers[serial] = new_timer(task, lambda: how == 1 or syscall(*target, sent, info))
    return task.put("i", out, serial)


@call(Sys.timer_settime, Sys.timer_delete)
def timer_settime_or_delete(k, task, serial, flags, new, old, *_):
    if not (timer := k.timers.get(int32(serial))):
        return -EINVAL
    if task.regs[NUMBER] == Sys.timer_settime:
        return arm(k, task, timer, new, old, flags & 1)
    timer.deadline = None
    return 0


def alarm_timer(k, task):
    return k.timers.setdefault(("alarm", task.pid),
                               new_timer(task, lambda: os.kill(task.pid, signal.SIGALRM)))


@call(Sys.alarm)
def alarm(k, task, seconds, *_):
    timer = alarm_timer(k, task)
    timer.period = 0
    timer.deadline = k.machine.now + int32(seconds) * SECOND if int32(seconds) else None
    return 0


@call(Sys.timerfd_settime)
def timerfd_settime(k, task, fd, flags, new, old, *_):
    def fire():
        process = os.pidfd_open(task.pid)
        copy = syscall(Sys.pidfd_getfd, process, int32(fd), 0)
        os.close(process)
        if copy >= 0:
            if syscall(Sys.timerfd_settime, copy, 0, struct.pack("4q", 0, 0, 0, 1), 0) == 0:
                select.select([copy], [], [], 0.01)
            os.close(copy)

    return arm(k, task, k.timers.setdefault((task.pid, int32(fd)), new_timer(task, fire)), new, old,
               flags & 1)


call(Sys.setitimer)(lambda k, task, kind, new, old, *_:
                    None if kind else arm(k, task, alarm_timer(k, task), new, old, tick=1000))
