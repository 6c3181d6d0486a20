# SPDX-License-Identifier: MIT
"""Runs one row at a time. A Worker holds this, so that a crash costs only that row."""

import contextlib
import functools
import os
import statistics
from dataclasses import replace
from pathlib import Path

import contest
import decoder_rows
import native
import numpy as np
import peers
import process_rows
from contest import Entry, Work
from frames import ROTATION, Frames
from rows import Plan, Row
from worker import AbsentError, BenchError, Remote, Worker

TURNS = 7
SLOW_TURNS = 3  # for a contender that overruns its turn
TURN_SECONDS = 0.02
OUT_OF_THE_RACE = 2.5  # a peer this many times slower than the best one so far takes no more turns
CHECKED_FRAME = 1
SIDES = ("element", "call")
SMOKE = bool(os.environ.get("BENCH_SMOKE"))


@functools.cache
def _plan() -> Plan:
    tuning = os.environ.get("CLPRIM_TUNING") or ("cpu" if native.device()[1] else "gpu")
    return Plan(tuning == "gpu", SMOKE)


@functools.cache
def _rows() -> dict[str, Row]:
    return {row.name: row for row in _plan().rows()}


def _process_rows() -> dict:
    return process_rows.ROWS | decoder_rows.rows(_plan())


@functools.cache
def _other_build(build: str) -> Worker:
    registry = {"GST_REGISTRY": str(native.PROGRAMS / "registry-against.bin")}
    return Worker(
        "measure", native.product_environment(Path(build)) | registry | {"BENCH_ALONE": "1"}
    )


def describe() -> dict:
    return {
        "device": native.device()[0],
        "driver": native.driver_version(),
        "class": "gpu" if _plan().gpu else "cpu",
        "npp": native.npp_releases() if _plan().gpu else [],
        "opencv": list(peers.opencv_releases()),
        "names": [*_rows(), *_process_rows()],
    }


def start_side(name: str, side: str):
    row = _rows()[name]
    if side == "call":
        return contest.module(row.work.call, row.work)
    return contest.pipeline(row.work.elements, row.work, row.feed)


def _median_times(contenders: dict, rivals=()) -> dict[str, float]:
    """Microseconds for one call of each, from turns of about the same length."""
    counts, turns = {}, {}
    for label, contender in contenders.items():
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
        for label in rivals if turn else ():
            if min(times[label]) > OUT_OF_THE_RACE * min(max(times[rival]) for rival in rivals):
                turns[label] = 0
    return {label: statistics.median(values) * 1e6 for label, values in times.items()}


@functools.cache
def _copy_time(bytes_touched: int) -> float:
    """Of the device's own buffer copy, when it reads and writes that many bytes in all."""
    work = Work("", "", Frames(bytes_touched // 2, 1, content="flat"))
    with contextlib.closing(contest.module("transfers:copy", work)) as copy:
        return _median_times({"copy": copy})["copy"]


def _expected(work: Work, reference) -> np.ndarray:
    planes = reference(work.source, work.result, work.source.samples()[CHECKED_FRAME])
    samples = np.concatenate([plane.ravel() for plane in planes])
    if samples.dtype.kind == "f" and work.result.dtype[0] == "u":
        samples = samples.round()
    return samples.astype(work.result.dtype)


def _difference(expected: np.ndarray, output: bytes) -> tuple[float, float]:
    """The worst and the mean. A tensor's floats count in levels too."""
    found = np.frombuffer(output, expected.dtype)
    if found.size != expected.size:
        return np.inf, np.inf
    if np.array_equal(found, expected):
        return 0, 0
    distance = np.maximum(found, expected) - np.minimum(found, expected)
    scale = 255 if expected.dtype == "f4" else 1
    return float(distance.max()) * scale, float(distance.mean()) * scale


def _check(work: Work, contenders: dict, entries: list[Entry]) -> dict:
    expected = _expected(work, work.reference) if work.reference else None
    differences, failures = {}, []
    for entry in entries:
        for earlier in range(2 * ROTATION + CHECKED_FRAME) if work.remembers else ():
            if not isinstance(contenders[entry.label], peers.FFmpeg):  # it starts anew each time
                contenders[entry.label].output(earlier % ROTATION)
        output = contenders[entry.label].output(CHECKED_FRAME)
        if expected is None:
            expected = np.frombuffer(output, work.result.dtype)
            continue
        own_work = replace(work, becomes=entry.becomes or work.becomes)
        right = _expected(own_work, entry.reference) if entry.reference else expected
        if work.passes_on and entry.label.startswith("element"):
            right = work.source.samples()[CHECKED_FRAME]
            if work.shows:
                right = _expected(replace(work, becomes=None), work.shows)
        differences[entry.label] = worst, mean = _difference(right, output)
        if not (worst <= entry.within.worst and mean <= entry.within.mean):
            failures.append(f"{entry.label} is off by up to {worst:.3g}, {mean:.3g} on average")
    return {"off_by": differences, "failures": failures}


def _judge(row: Row, us: dict[str, float]) -> dict:
    result = {"us": us, "targets": []}
    ours = us.get("element", us.get("call"))

    def target(text: str, met: bool):
        result["targets"].append({"text": text, "met": met})

    if rivals := [entry.label for entry in row.peers if entry.label in us]:
        peer = min(rivals, key=us.get)
        result |= {"peer": peer, "peer_us": us[peer]}
        result["ratios"] = {side: us[peer] / us[side] for side in SIDES if side in us}
        judged = "call" if _plan().gpu and row.work.call else "element"
        if row.at_least and judged in us:
            target(f"{judged} {row.at_least:g}x", result["ratios"][judged] >= row.at_least)
    if row.over_call_us and all(side in us for side in SIDES):
        target(f"call + {row.over_call_us:g} us", us["element"] - us["call"] <= row.over_call_us)
    if ours and row.yardsticks and all(entry.label in us for entry in row.yardsticks):
        base = row.weight * sum(us[entry.label] for entry in row.yardsticks)
        labels = " + ".join(entry.label for entry in row.yardsticks)
        result |= {"peer": labels, "peer_us": base, "cost": ours / base}
        if row.at_most:
            target(f"at most {row.at_most:g}x", ours <= row.at_most * base)
        if row.over_yardstick_us:
            target(f"{labels} + {row.over_yardstick_us:g} us", ours - base <= row.over_yardstick_us)
    if ours and row.feed == "device":
        result["copies"] = ours / _copy_time(row.work.bytes_touched)
    return result


def _our_entries(row: Row, against: str | None) -> list[Entry]:
    entries, within = [], row.work.within
    for side, recipe in zip(SIDES, (row.work.elements, row.work.call), strict=True):
        if recipe:
            entries.append(Entry(side, lambda _, s=side: start_side(row.name, s), within))
        if recipe and against:
            start = functools.partial(Remote, _other_build(against), "start_side", row.name, side)
            entries.append(Entry(f"{side} before", lambda _, start=start: start(), within))
    return entries


def _contest(row: Row, against: str | None) -> dict:
    checked = [*_our_entries(row, against), *(() if peers.ALONE else (*row.peers, *row.witnesses))]
    result = {"title": row.work.title, "size": row.size, "skipped": [], "failures": []}
    with contextlib.ExitStack() as stack:
        contenders = {}
        for entry in [*checked, *row.yardsticks]:
            try:
                contender = stack.enter_context(contextlib.closing(entry.start(row.work)))
                contender.seconds(0, ROTATION if entry.label.startswith(SIDES) else 1)
                contenders[entry.label] = contender
            except AbsentError as error:
                result["skipped"] += [f"{entry.label}: {error}"] * (entry.label in SIDES)
            except BenchError as error:
                result["failures"].append(f"{entry.label}: {error}")
        if not SMOKE:
            rivals = [entry.label for entry in row.peers if entry.label in contenders]
            untimed = {entry.label for entry in row.witnesses}
            timed = {label: each for label, each in contenders.items() if label not in untimed}
            result |= _judge(row, _median_times(timed, rivals))
        outcome = _check(row.work, contenders, [e for e in checked if e.label in contenders])
    return result | outcome | {"failures": result["failures"] + outcome["failures"]}


def run(name: str, against: str | None = None) -> dict:
    if name in _rows():
        return _contest(_rows()[name], against)
    result = _process_rows()[name](_plan())
    if against:
        result["value_before"] = _other_build(against).call("run", name).get("value")
    return {"title": result["title"]} if SMOKE else result
