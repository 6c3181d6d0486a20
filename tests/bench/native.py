# SPDX-License-Identifier: MIT
"""Contenders behind job.h: libclprim, pipelines, NPP and CUB."""

import ctypes
import functools
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import works
from frames import BYTES_PER_PIXEL, Frames
from worker import AbsentError, BenchError

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("CLFILTERS_BUILD_DIR", HERE.parents[1] / "build")).resolve()
PROGRAMS = BUILD / "tests" / "bench"
CUDA_PEERS = {
    "npp": ["npp.cpp", "-lnppc", "-lnppicc", "-lnppist", "-lnppitc"],
    "cub": ["cub.cu", "-arch=native"],
}
# Where each library leaves the minimum, maximum, mean and deviation: type and offset.
STATISTICS = {
    "calls": [("f8", 0), ("f8", 8), ("f8", 16), ("f8", 24)],
    "npp": [("u1", 16), ("u1", 17), ("f8", 0), ("f8", 8)],
}


class Job(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("work", "caps", "feed")),
        *((name, ctypes.c_void_p) for name in ("frames", "table")),
        *((name, ctypes.c_size_t) for name in ("in_size", "out_size")),
        *((name, ctypes.c_int) for name in ("width", "height", "pixel_size", "n_frames", "side")),
    )


def _module(name: str) -> Path:
    return PROGRAMS / f"libbench-{name}.so"


def compile_cuda_peers() -> dict[str, subprocess.Popen]:
    """Starts compiling those that are out of date, if there is a compiler and an NVIDIA driver."""
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc or not shutil.which("nvidia-smi"):
        return {}
    command = [nvcc, "-O2", "-std=c++17", "-shared", "-Xcompiler=-fPIC", "-Xlinker=-Bsymbolic"]
    command += [f"-Xlinker=-rpath={Path(nvcc).resolve().parents[1] / 'lib64'}"]
    compilers = {}
    for name, arguments in CUDA_PEERS.items():
        sources, module = (arguments[0], "cuda-peer.hpp", "job.h"), _module(name)
        changed = max((HERE / source).stat().st_mtime for source in sources)
        if not module.exists() or module.stat().st_mtime < changed:
            module.unlink(missing_ok=True)
            compilers[name] = subprocess.Popen([*command, *arguments, "-o", module], cwd=HERE)
    return compilers


@functools.cache
def library(name: str) -> ctypes.CDLL:
    if name in CUDA_PEERS and not _module(name).exists():
        raise AbsentError(name)
    loaded = ctypes.CDLL(str(_module(name)))
    loaded.bench_open.restype = ctypes.c_void_p
    loaded.bench_error.restype = ctypes.c_char_p
    loaded.bench_run.restype = loaded.bench_output.restype = ctypes.c_bool
    return loaded


@functools.cache
def device() -> tuple[str, bool]:
    """Its name, and whether it is a CPU."""
    calls = library("calls")
    calls.bench_device_name.restype = ctypes.c_char_p
    calls.bench_device_is_cpu.restype = ctypes.c_bool
    name = calls.bench_device_name()
    if not name:
        raise BenchError(calls.bench_error().decode())
    return name.decode(), calls.bench_device_is_cpu()


def driver_version() -> str:
    library("calls").bench_driver.restype = ctypes.c_char_p
    return library("calls").bench_driver().decode()


class Native:
    """`recipe` is the library's name for the work, or a pipeline; `feed` is as in job.h."""

    def __init__(self, name: str, work: str, frames: Frames, recipe: str = "", feed: str = ""):
        self.name, self.work, self.library = name, work, library(name)
        side = works.cube_side(work)
        self.dtype = works.output_dtype(work, frames)
        self.samples, self.table = frames.samples(), works.cube(side) if side else works.curve()
        self.job = Job(
            *(text.encode() for text in (recipe or ("cube" if side else work), frames.caps, feed)),
            self.samples.ctypes.data,
            self.table.ctypes.data,
            frames.size,
            works.output_size(work, frames),
            frames.width,
            frames.height,
            int(BYTES_PER_PIXEL[frames.format]),
            frames.count,
            side,
        )
        self.handle = ctypes.c_void_p(
            self._checked(self.library.bench_open(ctypes.byref(self.job)))
        )

    def _checked(self, result):
        if result:
            return result
        message = self.library.bench_error().decode()
        absent = message.startswith("no element") and not message.startswith('no element "cl')
        raise (AbsentError if absent else BenchError)(message)

    def seconds(self, first: int, count: int) -> float:
        """One call that is not timed takes the device over from the last contender."""
        self._checked(self.library.bench_run(self.handle, first, 1))
        began = time.perf_counter()
        self._checked(self.library.bench_run(self.handle, first + 1, count))
        return time.perf_counter() - began

    def output(self, index: int) -> np.ndarray:
        out = np.zeros(self.job.out_size, "u1")
        self._checked(
            self.library.bench_output(self.handle, index, ctypes.c_void_p(out.ctypes.data))
        )
        if self.work == "statistics":
            return np.float64([np.frombuffer(out, t, 1, at)[0] for t, at in STATISTICS[self.name]])
        return out.view(self.dtype)

    def close(self):
        self.library.bench_close(self.handle)
