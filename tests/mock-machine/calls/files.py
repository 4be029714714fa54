"""Opening, listing and reading the mock's files. Calls on any others are real."""

import os
import stat
import struct
from errno import EINVAL, EIO, EISDIR, ENODEV, ENOTDIR, ENXIO, ESPIPE
from types import SimpleNamespace

from calls.perf import Event
from calls.table import Refusal, call, int32
from syscalls import Sys
from tracee import NUMBER
from tree import Link, MsrDevice

AT_FDCWD, AT_SYMLINK_NOFOLLOW = -100, 0x100


def mode_of(node):
    if isinstance(node, dict):
        return stat.S_IFDIR | 0o755
    return {Link: stat.S_IFLNK | 0o777, MsrDevice: stat.S_IFCHR | 0o600}.get(type(node),
                                                                             stat.S_IFREG | 0o444)


def size_of(path, node):
    return 4096 if path.startswith("/sys") and stat.S_ISREG(mode_of(node)) else 0


def inode_of(path):
    return hash(tuple(path.encode())) % 2**48 + 1


@call(Sys.openat)
def openat(k, task, folder, address, flags, *_):
    path, node = k.find(task, folder, address)
    if node is not None:
        k.permit(path, node, flags & os.O_ACCMODE)
        if flags & os.O_DIRECTORY and not isinstance(node, dict):
            return -ENOTDIR
        k.cost["file_opens"] += 1
        k.note(task, f"open {path}")
        k.new_fd(task, SimpleNamespace(path=path, node=node, at=0, data=None), flags & os.O_CLOEXEC)


@call(Sys.newfstatat)
def fstatat(k, task, folder, address, out, flags, *_):
    path, node = k.find(task, folder, address, not flags & AT_SYMLINK_NOFOLLOW)
    if node is not None:
        return task.put("QQQI20xqq80x", out, 1, inode_of(path), 1, mode_of(node),
                        size_of(path, node), 4096)


@call(Sys.statx)
def statx(k, task, folder, address, flags, _mask, out, _):
    path, node = k.find(task, folder, address, not flags & AT_SYMLINK_NOFOLLOW)
    if node is not None:
        return task.put("II8xI8xHQQ208x", out, 0x7FF, 4096, 1, mode_of(node), inode_of(path),
                        size_of(path, node))


@call(Sys.faccessat, Sys.faccessat2)
def faccessat(k, task, folder, address, mode, *_):
    path, node = k.find(task, folder, address)
    if node is not None:
        return 0 if int32(mode) == os.F_OK else k.permit(path, node, mode & os.W_OK) or 0


@call(Sys.readlinkat)
def readlinkat(k, task, folder, address, out, size, *_):
    node = k.find(task, folder, address, follow=False)[1]
    if node is not None:
        return task.write(out, node.encode()[:size]) if isinstance(node, Link) else -EINVAL


call(Sys.open)(lambda k, task, *args: openat(k, task, AT_FDCWD, *args))
call(Sys.stat)(lambda k, task, path, out, *_: fstatat(k, task, AT_FDCWD, path, out, 0))
call(Sys.fstat)(lambda k, task, fd, out, *_: k.file(task, fd) and fstatat(k, task, fd, 0, out, 0))
call(Sys.lstat)(lambda k, task, path, out, *_:
                fstatat(k, task, AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW))
call(Sys.access)(lambda k, task, *args: faccessat(k, task, AT_FDCWD, *args))
call(Sys.readlink)(lambda k, task, *args: readlinkat(k, task, AT_FDCWD, *args))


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


@call(Sys.read, Sys.pread64)
def read(k, task, fd, out, size, offset, *_):
    if file := k.file(task, fd):
        offset = offset if task.regs[NUMBER] == Sys.pread64 else None
        return task.write(out, content(k, task, file, size, offset))


@call(Sys.readv, Sys.preadv, Sys.preadv2)
def readv(k, task, fd, vector, count, offset, *_):
    if file := k.file(task, fd):
        parts, done = [task.get("QQ", vector + 16 * i) for i in range(int32(count))], 0
        offset = None if task.regs[NUMBER] == Sys.readv or offset == -1 else offset
        data = content(k, task, file, sum(size for _, size in parts), offset)
        for out, size in parts:
            done += task.write(out, data[done:done + size])
        return done


@call(Sys.lseek)
def lseek(k, task, fd, offset, whence, *_):
    if file := k.file(task, fd):
        if isinstance(file.node, Event):
            return -ESPIPE
        file.at = offset + {os.SEEK_CUR: file.at,
                            os.SEEK_END: size_of(file.path, file.node)}.get(int32(whence), 0)
        return file.at


@call(Sys.getdents64)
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


@call(Sys.mmap)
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
