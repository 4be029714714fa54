"""A handler takes the kernel, the task and the call's six arguments.

It gives the result, or None for the real call.
"""

import ctypes

HANDLERS = {}


class Refusal(Exception):
    """The call fails with this errno."""


def call(*numbers):
    def register(handler):
        HANDLERS.update(dict.fromkeys(numbers, handler))
        return handler

    return register


def int32(value):
    return ctypes.c_int(value).value
