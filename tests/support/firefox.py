"""Checks a file against version 47 of the Firefox Profiler's processed format, and reads it.

The rules are those of that project's type definitions, its empty tables and its changelog of
formats. A rule is a type, None, a tuple of choices, a dict for an object, or a list of one rule for
an array. A string names the table that a number must be an index of.
"""

import collections
import json

NUMBER = (int, float)
STRING = "stringArray"

META = {
    "version": int, "preprocessedProfileVersion": 47, "interval": NUMBER, "startTime": NUMBER,
    "processType": int, "product": str, "stackwalk": (0, 1), "markerSchema": [dict],
    "categories": [{"name": str, "color": str, "subcategories": [str]}],
}
LIB = {"arch": str, "name": str, "path": str, "debugName": str, "debugPath": str,
       "breakpadId": str, "codeId": (str, None)}
THREAD = {
    "processType": str, "processStartupTime": NUMBER, "processShutdownTime": (NUMBER, None),
    "registerTime": NUMBER, "unregisterTime": (NUMBER, None), "pausedRanges": [dict],
    "name": str, "isMainThread": bool, "pid": str, "tid": (int, str), STRING: [str],
}
TABLES = {
    "samples": {"stack": ("stackTable", None), "time": NUMBER, "weight": NUMBER},
    "markers": {"data": (dict, None), "name": STRING, "startTime": (NUMBER, None),
                "endTime": (NUMBER, None), "phase": int, "category": "categories"},
    "stackTable": {"frame": "frameTable", "prefix": ("stackTable", None),
                   "category": "categories", "subcategory": 0},
    "frameTable": {"address": int, "inlineDepth": int, "category": ("categories", None),
                   "subcategory": (0, None), "func": "funcTable",
                   "nativeSymbol": ("nativeSymbols", None), "innerWindowID": (int, None),
                   "implementation": (STRING, None), "line": (int, None), "column": (int, None)},
    "funcTable": {"isJS": bool, "relevantForJS": bool, "name": STRING,
                  "resource": ("resourceTable", -1), "fileName": (STRING, None),
                  "lineNumber": (int, None), "columnNumber": (int, None)},
    "resourceTable": {"lib": ("libs", None), "name": STRING, "host": (STRING, None), "type": int},
    "nativeSymbols": {"libIndex": "libs", "address": int, "name": STRING,
                      "functionSize": (int, None)},
}


def _fits(value, rule, sizes):
    if isinstance(rule, tuple):
        return any(_fits(value, choice, sizes) for choice in rule)
    if isinstance(rule, list):
        return type(value) is list and all(_fits(item, rule[0], sizes) for item in value)
    if isinstance(rule, dict):
        return all(key in value and _fits(value[key], rule[key], sizes) for key in rule)
    if isinstance(rule, str):
        return type(value) is int and 0 <= value < sizes[rule]
    return type(value) is rule if isinstance(rule, type) else value == rule


def _check_thread(thread, sizes):
    assert _fits(thread, THREAD, sizes), "thread"
    sizes = sizes | {name: thread[name]["length"] for name in TABLES}
    sizes[STRING] = len(thread[STRING])
    for name, columns in TABLES.items():
        for column, rule in columns.items():
            values = thread[name][column]
            assert len(values) == sizes[name] and _fits(values, [rule], sizes), (name, column)
    samples, stacks = thread["samples"], thread["stackTable"]
    assert samples["weightType"] in ("samples", "tracing-ms", "bytes")
    assert samples["time"] == sorted(samples["time"]), "samples are in the order of time"
    assert all(before is None or before < n for n, before in enumerate(stacks["prefix"]))
    assert len(set(zip(stacks["prefix"], stacks["frame"]))) == stacks["length"]


def read_firefox(data):
    file = json.loads(data)
    meta = file["meta"]
    assert _fits(meta, META, {}) and meta["interval"] > 0, meta
    assert any(category["color"] == "grey" for category in meta["categories"])
    assert _fits(file["libs"], [LIB], {}), file["libs"]
    assert len({thread["tid"] for thread in file["threads"]}) == len(file["threads"])
    for thread in file["threads"]:
        _check_thread(thread, {"libs": len(file["libs"]), "categories": len(meta["categories"])})
    return file


def firefox_stacks(file):
    """The weight of each stack of names over all threads, with times in nanoseconds."""
    stacks = collections.Counter()
    for thread in file["threads"]:
        samples, paths = thread["samples"], {None: ()}
        rows = zip(thread["stackTable"]["prefix"], thread["stackTable"]["frame"])
        for n, (before, frame) in enumerate(rows):
            name = thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]
            paths[n] = (*paths[before], thread[STRING][name])
        scale = 10**6 if samples["weightType"] == "tracing-ms" else 1
        for stack, weight in zip(samples["stack"], samples["weight"]):
            stacks[paths[stack]] += round(weight * scale)
    return stacks
