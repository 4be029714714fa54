"""Events and samples as bytes, in either byte order."""

import struct

from support import abi
from support.abi import BranchKind, Format, Sample

USUAL_FIELDS = Sample.IP | Sample.TID | Sample.TIME | Sample.PERIOD
ATTR_SIZE = 128  # the most that every perf from 5.13 on accepts


def padded(data, to=8):
    return data + bytes(-len(data) % to)


def c_string(text, to=8):
    return padded((text if isinstance(text, bytes) else str(text).encode()) + b"\0", to)


class Encoder:
    def __init__(self, big_endian):
        self.big_endian = big_endian

    def pack(self, layout, *values):
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *(value % 2**64 for value in values))

    def string(self, text):
        """As features hold one."""
        data = c_string(text, 64)
        return self.pack("I", len(data)) + data

    def counted(self, items):
        items = list(items)
        return self.pack("I", len(items)) + b"".join(items)

    def bit_fields(self, widths, values):
        """A big-endian compiler takes them from the top of the word down."""
        assert values.keys() <= widths.keys(), values
        word = used = 0
        for name, width in widths.items():
            word |= values.get(name, 0) << (64 - used - width if self.big_endian else used)
            used += width
        return self.words(word)

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body


class Event:
    """`flags` are the attr's bit fields, such as `freq=1` or `exclude_kernel=1`."""

    def __init__(self, encoder, name, fields, ids, *, type=abi.SOFTWARE, config=0, period=1000,
                 read_format=0, branch_kinds=0, regs_user=0, regs_intr=0, stack_user=0,
                 config1=0, config2=0, **flags):
        self.encoder, self.name, self.fields, self.ids = encoder, name, fields, list(ids)
        self.type, self.config, self.config1, self.config2 = type, config, config1, config2
        self.period, self.read_format, self.branch_kinds = period, read_format, branch_kinds
        self.regs_user, self.regs_intr, self.stack_user = regs_user, regs_intr, stack_user
        self.flags = {"sample_id_all": 1} | flags

    def attr(self, size=ATTR_SIZE):
        e = self.encoder
        return (e.pack("II4Q", self.type, size, self.config, self.period, self.fields,
                       self.read_format)
                + e.bit_fields(abi.ATTR_FLAGS, self.flags)
                + e.pack("8x4QI4xQ", self.config1, self.config2, self.branch_kinds,
                         self.regs_user, self.stack_user, self.regs_intr)).ljust(size, b"\0")[:size]

    def _select(self, *parts):
        return b"".join(data for field, data in parts if self.fields & field)

    def trailer(self, pid, tid, time, cpu=0):
        e = self.encoder
        id = e.words(self.ids[0])
        return b"" if not self.flags["sample_id_all"] else self._select(
            (Sample.TID, e.pack("ii", pid, tid)), (Sample.TIME, e.words(time)), (Sample.ID, id),
            (Sample.STREAM_ID, id), (Sample.CPU, e.pack("i4x", cpu)), (Sample.IDENTIFIER, id))

    def sample(self, ip, pid, tid, time, *, cpu=0, id=None, period=None, addr=0, read=(), chain=(),
               raw=b"", branches=(), hw_index=0, regs_user=(), stack=b"", weight=0,
               latencies=(0, 0), data_src=0, transaction=0, regs_intr=(), phys_addr=0, cgroup=0,
               data_page_size=0, code_page_size=0, aux=b""):
        """The body of a sample: those of the values that the event's fields ask for.

        `read` holds (id, value) pairs. `branches` holds (from, to) or (from, to, flags), where
        flags is a dict of abi.BRANCH_FLAGS. `latencies` are the upper parts of a weight struct.
        """
        e = self.encoder
        id = e.words(self.ids[0] if id is None else id)
        raw = padded(bytes(4) + raw)[4:]
        return self._select(
            (Sample.IDENTIFIER, id),
            (Sample.IP, e.words(ip)),
            (Sample.TID, e.pack("ii", pid, tid)),
            (Sample.TIME, e.words(time)),
            (Sample.ADDR, e.words(addr)),
            (Sample.ID, id),
            (Sample.STREAM_ID, id),
            (Sample.CPU, e.pack("i4x", cpu)),
            (Sample.PERIOD, e.words(self.period if period is None else period)),
            (Sample.READ, self._readings(read, time)),
            (Sample.CALLCHAIN, e.words(len(chain), *chain)),
            (Sample.RAW, e.pack("I", len(raw)) + raw),
            (Sample.BRANCH_STACK, self._branches(branches, hw_index)),
            (Sample.REGS_USER, self._registers(regs_user)),
            (Sample.STACK_USER, self._stack(stack)),
            (Sample.WEIGHT | Sample.WEIGHT_STRUCT,
             e.words(weight | latencies[0] << 32 | latencies[1] << 48)),
            (Sample.DATA_SRC, e.words(data_src)),
            (Sample.TRANSACTION, e.words(transaction)),
            (Sample.REGS_INTR, self._registers(regs_intr)),
            (Sample.PHYS_ADDR, e.words(phys_addr)),
            (Sample.CGROUP, e.words(cgroup)),
            (Sample.DATA_PAGE_SIZE, e.words(data_page_size)),
            (Sample.CODE_PAGE_SIZE, e.words(code_page_size)),
            (Sample.AUX, e.words(len(padded(aux))) + padded(aux)))

    def _readings(self, pairs, time):
        def asked(*parts):
            return [word for bit, word in parts if self.read_format & bit]

        times = asked((Format.TOTAL_TIME_ENABLED, time), (Format.TOTAL_TIME_RUNNING, time))
        grouped = self.read_format & Format.GROUP
        words = [len(pairs), *times] if grouped else []
        for id, value in pairs:
            words += [value, *([] if grouped else times), *asked((Format.ID, id), (Format.LOST, 0))]
        return self.encoder.words(*words)

    def _branches(self, branches, hw_index):
        e = self.encoder
        data = e.words(len(branches))
        if self.branch_kinds & BranchKind.HW_INDEX:
            data += e.words(hw_index)
        for source, target, *flags in branches:
            data += e.words(source, target) + e.bit_fields(abi.BRANCH_FLAGS, dict(*flags))
        return data + bytes(8 * len(branches) if self.branch_kinds & BranchKind.COUNTERS else 0)

    def _registers(self, values):
        abi_64 = 2
        return self.encoder.words(abi_64 if values else 0, *values)

    def _stack(self, data):
        e = self.encoder
        dump = padded(data).ljust(self.stack_user, b"\0")
        return e.words(len(dump)) + dump + e.words(len(data)) if data else e.words(0)
