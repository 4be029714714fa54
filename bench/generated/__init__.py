"""Recordings of hardware that the benchmark's machine need not have, the same every time."""
