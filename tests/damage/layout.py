"""Finds a recording's samples without cyclops, so that what it delivers can be checked."""

import struct

from support.abi import Record

PIPE_HEADER_SIZE = 16
SAMPLE_TYPE_IN_ATTR = 24
SAMPLE_IP, SAMPLE_IDENTIFIER = 1, 1 << 16
HEADER_ATTR, TRACING_DATA, AUXTRACE = 64, 66, 71
BYTE_ORDERS = {b"PERFILE2": "<", b"2ELIFREP": ">", b"PERFFILE": "<"}


class Layout:
    """What the first file of a recording says about all of them."""

    def __init__(self, data):
        self.order = BYTE_ORDERS[data[:8]]
        self.sample_type = 0
        if self.number("Q", data, 8) == PIPE_HEADER_SIZE:
            self.start, self.end = PIPE_HEADER_SIZE, len(data)
            return
        attrs, _, self.start, size = struct.unpack_from(self.order + "4Q", data, 24)
        self.end = self.start + size if size else len(data)
        self.sample_type = self.number("Q", data, attrs + SAMPLE_TYPE_IN_ATTR)

    def number(self, code, data, at):
        return struct.unpack_from(self.order + code, data, at)[0]

    def samples(self, data, is_first):
        """Yields where each uncompressed sample ends in a file, and its address."""
        at, end = (self.start, min(self.end, len(data))) if is_first else (0, len(data))
        while at + 8 <= end:
            kind, _, size = struct.unpack_from(self.order + "IHH", data, at)
            if size < 8 or at + size > end:
                return
            if kind == Record.SAMPLE and self.sample_type & SAMPLE_IP:
                skipped = 16 if self.sample_type & SAMPLE_IDENTIFIER else 8
                yield at + size, self.number("Q", data, at + skipped)
            elif kind == HEADER_ATTR:
                self.sample_type = self.number("Q", data, at + 8 + SAMPLE_TYPE_IN_ATTR)
            elif kind in (TRACING_DATA, AUXTRACE):
                size += self.number("I" if kind == TRACING_DATA else "Q", data, at + 8)
            at += size
