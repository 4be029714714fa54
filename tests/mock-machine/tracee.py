"""ptrace and seccomp: starting the program, and reaching its registers and memory."""

import ctypes
import os
import re
import resource
import signal
import struct

import cpuid
from syscalls import Sys

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long
libc.ptrace.argtypes = [ctypes.c_int, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p]
CONT, GETREGS, SETREGS, SYSCALL = 7, 12, 13, 24
GETEVENTMSG, SEIZE, INTERRUPT = 0x4201, 0x4206, 0x4207
FORK, VFORK, CLONE, EXEC, SECCOMP = 1, 2, 3, 4, 7  # ptrace events
RBX, RAX, RCX, RDX, NUMBER, RIP, RSP = 5, 10, 11, 12, 15, 16, 19  # places in user_regs_struct
ARGS = (14, 13, 12, 7, 9, 8)
Registers = ctypes.c_long * 27
RDTSC, RDTSCP = b"\x0f\x31", b"\x0f\x01\xf9"
CPUID_TRAP = b"\x0f\x32"  # rdmsr: as long as cpuid, and it always faults in user mode


def syscall(*args):
    return libc.syscall(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args))


def ptrace(request, tid, data=0):
    if libc.ptrace(request, tid, 0, data) < 0:
        raise OSError(ctypes.get_errno(), f"ptrace: {os.strerror(ctypes.get_errno())}")


def spawn(command, traced_calls):
    """Starts the command so that it stops at each of the given system calls and at rdtsc."""
    steps = [(0x20, 0, 0, 0)]  # load the call's number
    steps += [(0x15, len(traced_calls) - i, 0, call) for i, call in enumerate(traced_calls)]
    steps += [(0x06, 0, 0, 0x7FFF0000), (0x06, 0, 0, 0x7FF00000)]  # allow, trace
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    gate, opener = os.pipe()
    pid = os.fork()
    if pid:
        ptrace(SEIZE, pid,
               1 | sum(1 << event for event in (FORK, VFORK, CLONE, EXEC, SECCOMP)) | 1 << 20)
        os.write(opener, b"!")
        return pid
    try:
        os.close(opener)
        if os.read(gate, 1):
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, [])
            hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(1024, hard), hard))
            os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
            program = struct.pack("HP", len(steps), ctypes.addressof(code))
            # no new privileges, rdtsc faults, the filter
            for option in ((38, 1, 0), (26, 2, 0), (22, 2, program)):
                if syscall(Sys.prctl, *option, 0, 0) < 0:
                    raise OSError(ctypes.get_errno(), f"prctl {option[0]} refused")
            os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"mock-machine: {command[0]}: {error.strerror}\n".encode())
    finally:
        os._exit(127)


class Task:
    """One thread of the program."""

    def __init__(self, tid, cpu, affinity, nice=0):
        self.tid, self.cpu, self.affinity, self.nice = tid, cpu, affinity, nice
        self.pid = int(self.status()["Tgid"])
        self.memory = open(f"/proc/{tid}/mem", "r+b", buffering=0)
        self.regs = Registers()
        self.saved = self.after = self.deadline = self.unfinished = None
        self.clock_reads = 0

    def status(self):
        with open(f"/proc/{self.tid}/status") as file:
            return {key: value.strip() for key, _, value in (line.partition(":") for line in file)}

    def read(self, address, size):
        return os.pread(self.memory.fileno(), size, address)

    def write(self, address, data):
        os.pwrite(self.memory.fileno(), data, address)
        return len(data)

    def get(self, layout, address):
        return struct.unpack(layout, self.read(address, struct.calcsize(layout)))

    def put(self, layout, address, *values):
        if address:
            self.write(address, struct.pack(layout, *values))
        return 0

    def string(self, address):
        return os.fsdecode(self.read(address, 4096).partition(b"\0")[0])

    def link(self, name):
        try:
            return os.readlink(f"/proc/{self.tid}/{name}")
        except OSError:
            return ""

    def divert(self, after, number=None, args=()):
        """Runs another call, or other (index, value) arguments; after(result) gives the result."""
        self.saved, self.after = Registers(*self.regs), after
        self.regs[NUMBER] = self.regs[NUMBER] if number is None else number
        for index, value in args:
            self.regs[ARGS[index]] = value

    def patch(self, path, address, offset, size):
        for at in cpuid.offsets(path) if os.path.isfile(path) else []:
            if offset <= at < offset + size:
                self.write(address + at - offset, CPUID_TRAP)

    def after_exec(self):
        """Hides the vDSO, so that clocks are system calls, and patches the new program."""
        self.memory = open(f"/proc/{self.tid}/mem", "r+b", buffering=0)
        at = self.regs[RSP] + 8 * (self.get("q", self.regs[RSP])[0] + 2)
        while self.get("q", at)[0]:
            at += 8
        at += 8
        while key := self.get("q", at)[0]:
            if key == 33:
                self.put("q", at, 1)  # AT_SYSINFO_EHDR becomes AT_IGNORE
            at += 16
        with open(f"/proc/{self.tid}/maps") as file:
            for start, end, offset, path in re.findall(r"^(\w+)-(\w+) r-xp (\w+) \S+ \d+ +(/.*)",
                                                       file.read(), re.M):
                self.patch(path, int(start, 16), int(offset, 16), int(end, 16) - int(start, 16))
