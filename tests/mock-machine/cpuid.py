"""Where a program's cpuid instructions are. Finding them costs more than all the rest of a run."""

import bisect
import json
import os
import re
import struct

CPUID = b"\x0f\xa2"

known = {}  # a file's identity -> its offsets


def offsets(path):
    """File offsets of the cpuid instructions. libc and the loader keep the real processor."""
    if re.match(r"(ld-linux|libc\.so|libm\.so)", os.path.basename(path)):
        return []
    file = os.stat(path)
    identity = f"{path} {file.st_ino} {file.st_size} {file.st_ctime_ns}"
    if identity not in known:
        known[identity] = search(path)
    return known[identity]


def load(path):
    if os.path.exists(path):
        with open(path) as file:
            known.update(json.load(file))


def save(path):
    """In one step, as other runs may be reading it."""
    draft = f"{path}.{os.getpid()}"
    with open(draft, "w") as file:
        json.dump(known, file)
    os.replace(draft, path)


def search(path):
    import subprocess  # slow to load, and most runs find their answers in `known`

    with open(path, "rb") as file:
        data = file.read()
    found = []
    if data[:5] != b"\x7fELF\x02":
        return found
    table, count = struct.unpack_from("<Q16xH", data, 32)
    segments = [struct.unpack_from("<IIQQ8xQ", data, table + 56 * i) for i in range(count)]
    functions = []  # their addresses, from the search table of .eh_frame_hdr
    for kind, _, offset, address, _ in segments:
        if kind == 0x6474E550 and data[offset:offset + 4] == b"\x01\x1b\x03\x3b":
            (entries,) = struct.unpack_from("<I", data, offset + 8)
            functions = [address + at
                         for at in struct.unpack_from(f"<{2 * entries}i", data, offset + 12)[::2]]
    for kind, flags, offset, address, size in segments:
        # The same two bytes occur inside other instructions, so decode from the function's start.
        spans = {}
        for match in re.compile(CPUID).finditer(data, offset,
                                                offset + size) if kind == 1 and flags & 1 else []:
            index = bisect.bisect(functions, match.start() - offset + address)
            spans[max(functions[index - 1] - address, 0) + offset
                  if index else offset] = match.end()
        for start, stop in spans.items():
            limits = [f"--start-address={start}", f"--stop-address={stop}"]
            listing = subprocess.check_output(["objdump", "-D", "-bbinary", "-mi386:x86-64",
                                               *limits, path], text=True)
            found += [int(at, 16)
                      for at in re.findall(r"^ *(\w+):\t0f a2 +\tcpuid", listing, re.MULTILINE)]
    return found
