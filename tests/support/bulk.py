"""Thousands of samples, quickly: each kind is encoded once, and only its time is filled in."""

from support import abi
from support.recording import PID

PLACEHOLDER = 0x1122334455667788


def sampler(recording, ip, **values):
    """A function of a time, which adds this sample of the kernel at that time."""
    body = recording.events[0].sample(ip, PID, PID, PLACEHOLDER, **values)
    record = recording.record(abi.Record.SAMPLE, body, abi.KERNEL)
    before, after = record.split(recording.words(PLACEHOLDER))
    return lambda time: recording.records.append(before + recording.words(time) + after)
