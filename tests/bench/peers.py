# SPDX-License-Identifier: MIT
"""Contenders in processes of their own: OpenCV's releases, OpenColorIO and FFmpeg."""

import functools
import os
import re
import shutil
import subprocess

import native
from frames import ROTATION, Frames
from worker import AbsentError, BenchError, Worker

ALONE = bool(os.environ.get("BENCH_ALONE"))  # whether peers are left out
OPENCV_WHEEL = native.BUILD / "opencv-wheel"
PIXEL_FORMATS = {"I420": "yuv420p", "I420_10LE": "yuv420p10le", "GRAY8": "gray", "BGRx": "bgr0"}


@functools.cache
def opencv_releases() -> dict[str, Worker]:
    """By version: the one that this Python sees, and the one in the build folder."""
    name, is_cpu = native.device()
    # On a CPU, OpenCV's own OpenCL kernels are far behind its other code.
    choice = {"OPENCV_OPENCL_DEVICE": "disabled" if is_cpu else f":GPU:{name.split(':')[0]}"}
    paths = [{}, {"PYTHONPATH": str(OPENCV_WHEEL)}] if OPENCV_WHEEL.is_dir() else [{}]
    releases = {}
    for path in [] if ALONE else paths:
        worker = Worker("opencv_peer", choice | path)
        try:
            releases[worker.call("version")] = worker
        except BenchError:
            worker.stop()
    return releases


@functools.cache
def opencolorio() -> Worker:
    return Worker("opencolorio_peer")


def _pixel_format(frames: Frames) -> str:
    return PIXEL_FORMATS.get(frames.format, frames.format.lower())


class FFmpeg:
    """Filters timed by FFmpeg's own `bench` filter, so that starting and reading do not count."""

    def __init__(self, filters: str, source: Frames, result: Frames):
        if not shutil.which("ffmpeg"):
            raise AbsentError("ffmpeg")
        self.filters = f"{filters},format={_pixel_format(result)}"
        self.source, self.result = source, result

    def _run(self, filters: str, count: int, muxer: str) -> subprocess.CompletedProcess:
        frames = self.source
        command = ["ffmpeg", "-nostdin", "-nostats", "-stream_loop", "-1", "-f", "rawvideo"]
        command += ["-pix_fmt", _pixel_format(frames), "-s", f"{frames.width}x{frames.height}"]
        command += ["-i", frames.file(), "-vf", filters, "-frames:v", str(count), "-f", muxer, "-"]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode:
            absent = b"No such filter" in done.stderr
            message = done.stderr.decode(errors="replace").splitlines()[-1]
            raise (AbsentError if absent else BenchError)(message)
        return done

    def seconds(self, _first: int, count: int) -> float:
        log = self._run(f"bench=start,{self.filters},bench=stop", count + 1, "null").stderr
        times = [float(time) for time in re.findall(rb"\] t:([\d.]+)", log)][1:]
        return sum(times) / len(times) * count

    def output(self, index: int) -> bytes:
        return self._run(self.filters, index % ROTATION + 1, "rawvideo").stdout[-self.result.size :]

    def close(self):
        pass
