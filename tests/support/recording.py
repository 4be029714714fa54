"""Builds perf.data files, so that a test knows exactly what one holds.

    rec = Recording()
    rec.event("cpu-clock", USUAL_FIELDS | Sample.CALLCHAIN)
    rec.comm("app")
    rec.mmap("/bin/app", 0x400000, 0x1000)
    rec.sample(0x400010, chain=[CONTEXT_USER, 0x400010, 0x400200])
    self.write("perf.data", rec.file())

Unless it says otherwise, a record belongs to the first event and to process PID, its thread is the
process's first, and it comes a microsecond after the latest so far. The constants are in `abi`.
"""

from support import abi
from support.abi import Feature, Record
from support.encoding import ATTR_SIZE, USUAL_FIELDS, Encoder, Event, c_string, padded

PID = 100
KERNEL_START = 0xffffffff81000000
MAGIC = int.from_bytes(b"PERFILE2", "little")
FILE_HEADER_SIZE = 104
END_OF_FEATURES = 35  # in a pipe: one past the last feature of perf 7.3
ZSTD_FRAME_HEADER = bytes.fromhex("28b52ffd 00 58")  # no stated size, a window of 2 MiB


class Recording(Encoder):
    """`records` holds the bytes of each record, and `features` those of each section by its bit."""

    def __init__(self, big_endian=False, arch="x86_64", cpus=4, attr_size=ATTR_SIZE):
        super().__init__(big_endian)
        self.attr_size = attr_size
        self.events, self.groups, self.records, self.build_ids = [], [], [], []
        self.time = 10**9
        self.features = {
            Feature.HOSTNAME: self.string("testhost"),
            Feature.OSRELEASE: self.string("6.1.0-test"),
            Feature.ARCH: self.string(arch),
            Feature.NRCPUS: self.pack("II", cpus, cpus),
        }

    # What the header says.

    def event(self, name="cpu-clock", fields=USUAL_FIELDS, ids=None, **attr):
        """See Event for `attr`. Several events need Sample.ID or Sample.IDENTIFIER to differ."""
        self.events.append(Event(self, name, fields, ids or [10 * (len(self.events) + 1)], **attr))
        return self.events[-1]

    def group(self, leader, size, name="{anon_group}"):
        self.groups.append(self.string(name) + self.pack("II", self.events.index(leader), size))

    def build_id(self, path, id, mode=abi.USER):
        """`id` is in hexadecimal."""
        id = bytes.fromhex(id)
        body = self.pack("i20sB3x", -1, id, len(id)) + c_string(path, 64) + bytes(4)
        self.build_ids.append((body, mode | abi.MISC_BUILD_ID_SIZE))

    # Records.

    def _when(self, time):
        time = self.time + 1000 if time is None else time
        self.time = max(self.time, time)
        return time

    def add(self, kind, body=b"", misc=0, payload=b""):
        """Any record as it is, and the bytes that follow it outside its size."""
        self.records.append(self.record(kind, body, misc) + payload)

    def add_with_trailer(self, kind, body=b"", misc=0, *, pid=PID, tid=None, time=None, cpu=0,
                         event=None):
        trailer = (event or self.events[0]).trailer(pid, tid or pid, self._when(time), cpu)
        self.add(kind, body + trailer, misc)

    def _add_for_task(self, kind, body, misc, *, pid=PID, tid=None, **context):
        self.add_with_trailer(kind, self.pack("ii", pid, tid or pid) + body, misc, pid=pid, tid=tid,
                              **context)

    def sample(self, ip, *, pid=PID, tid=None, time=None, event=None, mode=None, **values):
        """See Event.sample for `values`. The mode follows from the address unless it is given."""
        if mode is None:
            mode = abi.KERNEL if ip >> 63 else abi.USER
        body = (event or self.events[0]).sample(ip, pid, tid or pid, self._when(time), **values)
        self.add(Record.SAMPLE, body, mode)

    def comm(self, name, exec=False, **context):
        self._add_for_task(Record.COMM, c_string(name), exec * abi.MISC_COMM_EXEC, **context)

    def mmap(self, path, start, size, pgoff=0, *, misc=abi.USER, **context):
        self._add_for_task(Record.MMAP, self.words(start, size, pgoff) + c_string(path), misc,
                           **context)

    def mmap2(self, path, start, size, pgoff=0, *, prot=5, flags=2, build_id=None, inode=1,
              misc=abi.USER, **context):
        identity = self.pack("IIQQ", 8, 1, inode, 0)
        if build_id:
            identity = self.pack("B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
            misc |= abi.MISC_MMAP_BUILD_ID
        body = self.words(start, size, pgoff) + identity + self.pack("II", prot, flags)
        self._add_for_task(Record.MMAP2, body + c_string(path), misc, **context)

    def kernel_map(self, path="[kernel.kallsyms]_text", start=KERNEL_START, size=1 << 24):
        """The kernel, or with another path a module."""
        pgoff = start if path.startswith("[kernel") else 0
        self.mmap(path, start, size, pgoff, misc=abi.KERNEL, pid=-1, time=0)

    def _add_lifetime(self, kind, pid, tid, parent, parent_tid, misc=0, time=None, **context):
        time = self._when(time)
        body = self.pack("4iQ", pid, parent, tid or pid, parent_tid or parent, time)
        self.add_with_trailer(kind, body, misc, pid=pid, tid=tid, time=time, **context)

    def fork(self, pid, tid=None, *, parent=PID, parent_tid=None, **context):
        self._add_lifetime(Record.FORK, pid, tid, parent, parent_tid, **context)

    def exit(self, pid=PID, tid=None, *, parent=1, parent_tid=None, **context):
        self._add_lifetime(Record.EXIT, pid, tid, parent, parent_tid, **context)

    def lost(self, count, event=None, **context):
        event = event or self.events[0]
        self.add_with_trailer(Record.LOST, self.words(event.ids[0], count), event=event, **context)

    def deferred_chain(self, cookie, addresses, **context):
        body = self.words(cookie, len(addresses), *addresses)
        self.add_with_trailer(Record.CALLCHAIN_DEFERRED, body, abi.USER, **context)

    def auxtrace(self, payload, tid=PID, cpu=0):
        payload = padded(payload)
        self.add(Record.AUXTRACE, self.pack("3QIii4x", len(payload), 0, 0, 0, tid, cpu),
                 payload=payload)

    def round(self):
        self.add(Record.FINISHED_ROUND)

    # Layouts. `compress` is Record.COMPRESSED or Record.COMPRESSED2.

    def file(self, compress=None):
        return self._file(self._stream(self.records, compress), self._features(compress))

    def pipe(self, compress=None):
        features = self._features(compress)
        features.pop(Feature.BUILD_ID, None)
        features[END_OF_FEATURES] = b""
        head = [self.record(Record.ATTR, event.attr(self.attr_size) + self.words(*event.ids))
                for event in self.events]
        head += [self.record(Record.FEATURE, self.words(bit) + padded(section))
                 for bit, section in sorted(features.items())]
        head += [self.record(Record.BUILD_ID, *entry) for entry in self.build_ids]
        return self.words(MAGIC, 16) + b"".join(head) + self._stream(self.records, compress)

    def directory(self, compress=None, parts=2):
        """The contents of each file by its name. The records are dealt out in turn."""
        features = self._features(compress) | {Feature.DIR_FORMAT: self.words(1)}
        records = [r for r in self.records if r != self.record(Record.FINISHED_ROUND)]
        files = {f"data.{n}": self._stream(records[n::parts], compress) for n in range(parts)}
        return {"data": self._file(self.record(Record.FINISHED_INIT), features), **files}

    def unfinished_file(self):
        """What a recorder that was killed leaves: no size of the data, and no features."""
        return self._file(b"", {}) + b"".join(self.records)

    def _features(self, compress):
        descriptions = [event.attr(self.attr_size) + self.pack("I", len(event.ids))
                        + self.string(event.name) + self.words(*event.ids) for event in self.events]
        features = {Feature.EVENT_DESC: self.pack("II", len(self.events), self.attr_size)
                    + b"".join(descriptions)}
        if self.groups:
            features[Feature.GROUP_DESC] = self.counted(self.groups)
        if self.build_ids:
            features[Feature.BUILD_ID] = b"".join(self.record(0, *e) for e in self.build_ids)
        if compress:
            features[Feature.COMPRESSED] = self.pack("5I", 0, 1, 1, 1, 1 << 19)
        return features | self.features

    def _stream(self, records, compress, block_size=1000):
        """Compressed, it is one zstd frame of raw blocks, cut anywhere and never closed."""
        data = b"".join(records)
        if not compress:
            return data
        stream = []
        for at in range(0, len(data), block_size):
            block = data[at:at + block_size]
            body = ZSTD_FRAME_HEADER * (at == 0) + (len(block) << 3).to_bytes(3, "little") + block
            if compress == Record.COMPRESSED2:
                body = self.words(len(body)) + padded(body)
            stream.append(self.record(compress, body))
        return b"".join(stream)

    def _file(self, data, features):
        ids = attrs = b""
        for event in self.events:
            place = self.words(FILE_HEADER_SIZE + len(ids), 8 * len(event.ids))
            attrs += event.attr(self.attr_size) + place
            ids += self.words(*event.ids)
        attrs_at = FILE_HEADER_SIZE + len(ids)
        data_at = attrs_at + len(attrs)
        sections_at = data_at + len(data) + 16 * len(features)
        table = sections = b""
        for _, section in sorted(features.items()):
            table += self.words(sections_at + len(sections), len(section))
            sections += section
        bits = sum(1 << bit for bit in features)
        header = self.words(MAGIC, FILE_HEADER_SIZE, self.attr_size + 16, attrs_at, len(attrs),
                            data_at, len(data), 0, 0, *(bits >> 64 * n for n in range(4)))
        return header + ids + attrs + data + table + sections
