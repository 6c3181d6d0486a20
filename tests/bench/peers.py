# SPDX-License-Identifier: MIT
"""Contenders in processes of their own: OpenCV's releases, and FFmpeg."""

import functools
import re
import shutil
import subprocess

import native
import numpy as np
import works
from frames import ROTATION, Frames
from worker import AbsentError, BenchError, Worker

OPENCV_WHEEL = native.BUILD / "opencv-wheel"


@functools.cache
def opencv_releases() -> dict[str, Worker]:
    """By version: the one that this Python sees, and the one in the build folder."""
    name, is_cpu = native.device()
    choice = {"OPENCV_OPENCL_DEVICE": f":{'CPU' if is_cpu else 'GPU'}:{name.split(':')[0]}"}
    paths = [{}, {"PYTHONPATH": str(OPENCV_WHEEL)}] if OPENCV_WHEEL.is_dir() else [{}]
    releases = {}
    for path in paths:
        worker = Worker("opencv_peer", choice | path)
        try:
            releases[worker.call("version")] = worker
        except BenchError:
            worker.stop()
    return releases


class OpenCV:
    def __init__(self, version: str, umat: bool, work: str, frames: Frames):
        self.worker, self.dtype = opencv_releases()[version], works.output_dtype(work, frames)
        # Without a device, UMat silently runs on the host.
        if umat and self.worker.call("opencl_device") != native.device()[0]:
            raise BenchError("UMat does not run on this device")
        self.handle = self.worker.call("open_job", work, frames, str(frames.file()), umat)

    def seconds(self, first: int, count: int) -> float:
        return self.worker.call("seconds", self.handle, first, count)

    def output(self, index: int) -> np.ndarray:
        return np.frombuffer(self.worker.call("output", self.handle, index, self.dtype), self.dtype)

    def close(self):
        if self.worker.process:
            self.worker.call("close_job", self.handle)


class FFmpeg:
    """lut3d, timed by FFmpeg's own `bench` filter, so that starting and reading do not count."""

    def __init__(self, work: str, frames: Frames):
        if not shutil.which("ffmpeg"):
            raise AbsentError("ffmpeg")
        self.frames = frames
        self.filters = f"lut3d=file={works.cube_file(works.cube_side(work))}:interp=tetrahedral"
        if frames.format == "NV12":  # lut3d takes only RGB
            self.filters = (
                f"scale=in_color_matrix=bt709:in_range=pc,format=rgb24,{self.filters},"
                "scale=out_color_matrix=bt709:out_range=pc,format=nv12"
            )

    def _run(self, filters: str, count: int, muxer: str) -> subprocess.CompletedProcess:
        frames = self.frames
        command = ["ffmpeg", "-nostdin", "-nostats", "-stream_loop", "-1", "-f", "rawvideo"]
        command += ["-pix_fmt", frames.format.lower(), "-s", f"{frames.width}x{frames.height}"]
        command += ["-i", frames.file(), "-vf", filters, "-frames:v", str(count), "-f", muxer, "-"]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode:
            raise BenchError(done.stderr.decode(errors="replace").splitlines()[-1])
        return done

    def seconds(self, _first: int, count: int) -> float:
        log = self._run(f"bench=start,{self.filters},bench=stop", count + 1, "null").stderr
        times = [float(time) for time in re.findall(rb"\] t:([\d.]+)", log)][1:]
        return sum(times) / len(times) * count

    def output(self, index: int) -> np.ndarray:
        frames = self._run(self.filters, index % ROTATION + 1, "rawvideo").stdout
        return np.frombuffer(frames[-self.frames.size :], "u1")

    def close(self):
        pass
