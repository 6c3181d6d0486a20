# SPDX-License-Identifier: MIT
"""Rows about a whole process that runs the chain: start-up, memory and a live stream's CPU use."""

import functools
import os
import statistics
import subprocess
import tempfile

import native
import tone_works
from rows import Plan
from worker import BenchError

MIB = 1 << 20


def measures_of(command: list, **environment: str) -> dict[str, float]:
    """Runs a program that prints a name and a number on each line."""
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | environment
    )
    if done.returncode:
        raise BenchError(done.stderr.strip() or f"{command[0].name} ended with {done.returncode}")
    return {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}


def _probe(
    mode: str, frames, count: int, elements: str = "", **environment: str
) -> dict[str, float]:
    command = [native.PROGRAMS / "bench-probe", mode, frames.file(1), frames.caps]
    command += [elements or tone_works.chain(frames).elements, str(count)]
    return measures_of(command, **environment)


@functools.cache
def _probed(plan: Plan, mode: str) -> dict[str, float]:
    if mode == "steady":
        _probe(mode, plan.photo, 0)  # fills the kernel cache: a compiler's memory is not ours
    return _probe(mode, plan.photo, 100)


def result_of(title: str, value: float, unit: str, limit: float | None, note: str) -> dict:
    targets = [] if limit is None else [{"text": f"at most {limit}", "met": value <= limit}]
    return {"title": title, "value": value, "unit": unit, "targets": targets, "note": note}


def startup(plan: Plan) -> dict:
    modes = ("driver", "steady")
    turns = [[_probed(plan, mode) for mode in modes]]
    turns += [
        [_probe(mode, plan.photo, 0) for mode in modes] for _ in range(0 if plan.smoke else 4)
    ]
    driver, ours = (statistics.median(turn[i]["start"] for turn in turns) * 1000 for i in (0, 1))
    note = f"{ours:.0f} ms in all, the driver alone {driver:.0f} ms"
    return result_of("first frame after the driver's start-up", ours - driver, "ms", 200, note)


def cold(plan: Plan) -> dict:
    with tempfile.TemporaryDirectory() as empty:
        caches = dict.fromkeys(["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"], empty)
        took = _probe("steady", plan.photo, 0, **({} if plan.smoke else caches))["start"]
    return result_of("first frame with empty kernel caches", took, "s", None, "")


def memory(plan: Plan) -> dict:
    driver, ours = _probed(plan, "driver"), _probed(plan, "steady")
    # A CPU device's buffers are already part of the process.
    on_device = 0 if native.device()[1] else ours["device"]
    frames = (ours["resident"] + on_device - driver["resident"]) / plan.photo.size
    note = (
        f"peak {ours.get('peak', ours['resident']) / MIB:.0f} MiB on the host and "
        f"{on_device / MIB:.0f} MiB on the device, "
        f"the driver alone {driver['resident'] / MIB:.0f} MiB"
    )
    return result_of("steady memory beyond the driver's", frames, "frames", 10, note)


def allocations(plan: Plan) -> dict:
    count = _probed(plan, "steady")["allocations"]
    return result_of("device allocations in 100 frames", count, "buffers", 0, "")


def live(plan: Plan) -> dict:
    frames, count = plan.frames("1080p"), 2 if plan.smoke else 45
    idle = _probe("live", frames, count // 2, "identity")["cores"] * 100
    ours = _probe("live", frames, count)["cores"] * 100
    note = f"{ours:.1f}% in all, {idle:.1f}% with no filter"
    return result_of("live 1080p30 chain", ours - idle, "% of a core", None, note)


ROWS = {f"process/{row.__name__}": row for row in (startup, cold, memory, allocations, live)}
