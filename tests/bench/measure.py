# SPDX-License-Identifier: MIT
"""Runs one row at a time. A Worker holds this, so that a crash costs only that row."""

import contextlib
import functools
import os
import statistics

import native
import numpy as np
import peers
import process_rows
import works
from frames import ROTATION, Frames
from rows import Entry, Plan, Row, call
from worker import AbsentError, BenchError

TURNS = 7
SLOW_TURNS = 3  # for a contender that overruns its turn several times
TURN_SECONDS = 0.02
CHECKED_FRAME = 1


@functools.cache
def _plan(mode: str) -> Plan:
    tuning = os.environ.get("CLPRIM_TUNING") or ("cpu" if native.device()[1] else "gpu")
    return Plan(tuning == "gpu", mode)


@functools.cache
def _rows(mode: str) -> dict[str, Row]:
    return {row.name: row for row in _plan(mode).rows()}


def describe(mode: str) -> dict:
    return {
        "device": native.device()[0],
        "driver": f"OpenCL driver {native.driver_version()}",
        "class": "gpu" if _plan(mode).gpu else "cpu",
        "opencv": list(peers.opencv_releases()),
        "names": [*_rows(mode), *process_rows.ROWS],
    }


def _median_times(contenders: dict) -> dict[str, float]:
    """Microseconds for one call of each, from turns of about the same length."""
    counts, turns = {}, {}
    for label, contender in contenders.items():
        contender.seconds(0, ROTATION - 1)
        each = contender.seconds(0, 2) / 2
        if each < TURN_SECONDS / 50:
            each = contender.seconds(0, 30) / 30
        counts[label] = max(round(TURN_SECONDS / each), 2)
        turns[label] = SLOW_TURNS if each > TURN_SECONDS else TURNS
    times = {label: [] for label in contenders}
    for turn in range(TURNS):
        for label, count in counts.items():
            if turn < turns[label]:
                times[label].append(contenders[label].seconds(turn * (count + 1), count) / count)
    return {label: statistics.median(values) * 1e6 for label, values in times.items()}


@functools.cache
def _copy_time_per_byte(frames: Frames) -> float:
    with contextlib.closing(call("copy", frames).start()) as copy:
        return _median_times({"copy": copy})["copy"] / (2 * frames.size)


def _difference(ours: np.ndarray, theirs: np.ndarray) -> float:
    theirs = theirs.ravel()
    ours = ours[: theirs.size]
    if np.array_equal(ours, theirs):
        return 0
    return round(float((np.maximum(ours, theirs) - np.minimum(ours, theirs)).max()), 4)


def _check(row: Row, contenders: dict, entries: list[Entry]) -> tuple[list[str], list[str]]:
    """Who agrees with our output, and who does not. NumPy stands in where no peer does the work."""
    ours = contenders["ours"].output(CHECKED_FRAME)
    outputs = [
        (entry.label, contenders[entry.label].output(CHECKED_FRAME), entry.tolerance)
        for entry in entries
        if entry.tolerance is not None
    ]
    if (
        not outputs
        and (expected := works.expected(row.work, row.frames, CHECKED_FRAME)) is not None
    ):
        tolerance = 1 if works.cube_side(row.work) else 0
        outputs = [("NumPy", expected, tolerance)]
    agree, differ = [], []
    for label, output, tolerance in outputs:
        difference = _difference(ours, output)
        if difference <= tolerance:
            agree.append(label)
        else:
            differ.append(f"{label} differs by {difference:g}")
    return agree, differ


def _judge(row: Row, times: dict[str, float]) -> dict:
    ours = times.pop("ours")
    rivals = {e.label: times[e.label] * e.weight for e in row.rivals if e.label in times}
    result = {"ours_us": ours, "peers_us": times, "at_least": row.at_least, "at_most": row.at_most}
    if row.at_most and len(rivals) == len(row.rivals):
        ratio = ours / sum(rivals.values())
        result |= {"peer": " + ".join(rivals), "peer_us": sum(rivals.values())}
        result |= {"ratio": ratio, "met": ratio <= row.at_most}
    elif rivals and not row.at_most:
        peer = min(rivals, key=rivals.get)
        result |= {"peer": peer, "peer_us": rivals[peer], "ratio": rivals[peer] / ours}
        result["met"] = result["ratio"] >= row.at_least if row.at_least else None
    return result


def _contest(row: Row, timed: bool) -> dict:
    with contextlib.ExitStack() as stack:
        contenders, entries, failures = {}, [], []
        contenders["ours"] = stack.enter_context(contextlib.closing(row.ours.start()))
        for entry in row.rivals + row.others:
            try:
                contender = stack.enter_context(contextlib.closing(entry.start()))
                contender.seconds(0, 1)
            except AbsentError:
                continue
            except BenchError as error:
                failures.append(f"{entry.label}: {error}")
                continue
            contenders[entry.label] = contender
            entries.append(entry)
        contenders["ours"].seconds(0, ROTATION)
        result = {"title": row.title} | (_judge(row, _median_times(contenders)) if timed else {})
        agree, differ = _check(row, contenders, entries)
    if timed:
        copy = _copy_time_per_byte(row.frames) * works.bytes_touched(row.work, row.frames)
        result["copies"] = result["ours_us"] / copy
    return result | {"agrees_with": agree, "failures": failures + differ}


def run(mode: str, name: str) -> dict:
    if name in process_rows.ROWS:
        result = process_rows.ROWS[name](_plan(mode))
        return {"title": result["title"]} if mode == "smoke" else result
    return _contest(_rows(mode)[name], timed=mode != "smoke")
