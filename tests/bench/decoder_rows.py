# SPDX-License-Identifier: MIT
"""Rows from NVIDIA's decoder through the chain to CUDA memory, against the way through the host."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import native
import tone_works
from process_rows import measures_of, result_of
from rows import SIZES, Plan

ELEMENTS = ("nvh264dec", "cudaupload", "h264parse", "x264enc")
FRAMES = 130
IN_CUDA = "video/x-raw(memory:CUDAMemory)"


def _clip(size: str) -> Path:
    path = Path(os.environ["BENCH_SCRATCH"]) / f"{size}.h264"
    line = (
        f"videotestsrc num-buffers={FRAMES} pattern=smpte75 horizontal-speed=4 ! "
        "video/x-raw,format=I420,width={},height={} ! ".format(*SIZES[size])
        + "x264enc speed-preset=ultrafast ! video/x-h264,stream-format=byte-stream ! filesink"
    )
    subprocess.run(["gst-launch-1.0", "-q", *line.split(), f"location={path}"], check=True)
    return path


def _play(clip: Path, middle: str) -> dict[str, float]:
    line = (
        f'filesrc location="{clip}" ! h264parse ! nvh264dec name=start max-display-delay=0 ! '
        f"{middle} ! {IN_CUDA} ! fakesink name=end"
    )
    return measures_of([native.PROGRAMS / "bench-latency", line])


def decoded(plan: Plan, size: str) -> dict:
    clip, chain = _clip(size), tone_works.chain(plan.photo).elements
    routes = (chain, f"video/x-raw ! {chain} ! video/x-raw ! cudaupload", "identity")
    played = [_play(clip, route) for route in routes]
    cpu, latency = ([each[measure] * 1000 for each in played] for measure in ("cpu", "latency"))
    times = {"CPU time": cpu, "latency": latency}
    note = "; ".join(
        f"{name} {ours:.2f} ms against {host:.2f}, the decoder alone {alone:.2f}"
        for name, (ours, host, alone) in times.items()
    )
    title = f"nvh264dec to CUDA memory at {size.replace('k', 'K')}"
    result = result_of(title, 100 * cpu[0] / cpu[1], "% of the host route's CPU time", 33, note)
    return result | {"routes": times, "size": size}


@functools.cache
def rows(plan: Plan) -> dict:
    """None, unless the device is an NVIDIA GPU and GStreamer has the elements."""
    if plan.smoke or "NVIDIA" not in native.device()[0] or not shutil.which("gst-inspect-1.0"):
        return {}
    if any(subprocess.call(["gst-inspect-1.0", "--exists", name]) for name in ELEMENTS):
        return {}
    return {
        f"process/decoded/{size}": functools.partial(decoded, size=size) for size in ("1080p", "4k")
    }
