# SPDX-License-Identifier: MIT
"""Contenders behind job.h: pipelines, libclprim, NPP, CUB and libyuv."""

import ctypes
import functools
import os
import shutil
import subprocess
import time
from pathlib import Path

import reference
from frames import Frames
from worker import AbsentError, BenchError

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("CLFILTERS_BUILD_DIR", HERE.parents[1] / "build")).resolve()
PROGRAMS = BUILD / "tests" / "bench"
NPP_LIBRARIES = [
    "nppc",
    *(f"nppi{part}" for part in ("al", "cc", "dei", "f", "g", "m", "st", "tc")),
]


class Shape(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("caps", "format")),
        ("size", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("width", "height")),
    )


class Job(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("recipe", "feed")),
        *((name, ctypes.c_void_p) for name in ("frames", "table")),
        *((name, Shape) for name in ("source", "result")),
        *((name, ctypes.c_int) for name in ("n_frames", "cube_size")),
    )


def product_environment(build: Path) -> dict[str, str]:
    """Makes this benchmark's own programs use the plugin and the libraries in `build`."""
    folders = [build / "common", build / "gst" / "cl", os.environ.get("LD_LIBRARY_PATH")]
    return {
        "GST_PLUGIN_PATH": str(build / "gst" / "filters"),
        "LD_LIBRARY_PATH": ":".join(map(str, filter(None, folders))),
    }


def _module(name: str) -> Path:
    return PROGRAMS / f"libbench-{name}.so"


def compile_cuda_peers():
    """Compiles those that are out of date: for the GPU here, or the one that $CUDAARCHS names."""
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    architecture = os.environ.get("CUDAARCHS")
    if not nvcc or not (architecture or shutil.which("nvidia-smi")):
        return
    cuda = Path(nvcc).resolve().parents[1]
    npp = Path(os.environ.get("NPP_PATH", cuda))
    command = [nvcc, "-O2", "-std=c++17", "-shared", "-Xcompiler=-fPIC", f"-I{npp / 'include'}"]
    command += [f"-arch=sm_{architecture}" if architecture else "-arch=native"]
    command += [f"-Xlinker=-Bsymbolic,--as-needed,-rpath={cuda / 'lib64'}:/usr/local/cuda/lib64"]
    for name in NPP_LIBRARIES:
        command += [f"-Xlinker={path}" for path in sorted(npp.glob(f"lib*/lib{name}.so*"))[:1]]
    headers = [HERE / "job.h", *HERE.glob("cuda/*.hpp"), *HERE.glob("cuda/*.cuh")]
    compilers = []
    for source in HERE.glob("cuda/*.cu"):
        module = _module(f"cuda-{source.stem}")
        changed = max(path.stat().st_mtime for path in [source, *headers])
        if not module.exists() or module.stat().st_mtime < changed:
            module.unlink(missing_ok=True)
            compilers.append(subprocess.Popen([*command, source, "-o", module]))
    if any([compiler.wait() for compiler in compilers]):
        raise BenchError("A CUDA peer did not compile. NPP_PATH says where NPP is.")


@functools.cache
def library(name: str) -> ctypes.CDLL:
    if not _module(name).exists():
        raise AbsentError(f"no {_module(name).name}")
    try:
        loaded = ctypes.CDLL(str(_module(name)))
    except OSError as error:
        older_library = "CLPRIM_" in str(error)
        raise (AbsentError if older_library else BenchError)(str(error)) from error
    loaded.bench_open.restype = ctypes.c_void_p
    loaded.bench_error.restype = ctypes.c_char_p
    loaded.bench_run.restype = loaded.bench_output.restype = ctypes.c_bool
    return loaded


@functools.cache
def device() -> tuple[str, bool]:
    """Its name, and whether it is a CPU."""
    calls = library("transfers")
    calls.bench_device_name.restype = ctypes.c_char_p
    calls.bench_device_is_cpu.restype = ctypes.c_bool
    name = calls.bench_device_name()
    if not name:
        raise BenchError(calls.bench_error().decode())
    return name.decode(), calls.bench_device_is_cpu()


def driver_version() -> str:
    library("transfers").bench_driver.restype = ctypes.c_char_p
    return library("transfers").bench_driver().decode()


def npp_releases() -> list[str]:
    """The one that the CUDA peers load, if they do."""
    try:
        version = library("cuda-tone").nppGetLibVersion
    except BenchError:
        return []
    version.restype = ctypes.POINTER(ctypes.c_int * 3)
    return ["NPP {}.{}.{}".format(*version().contents)]


def _shape(frames: Frames) -> Shape:
    texts = frames.caps.encode(), frames.format.encode()
    return Shape(*texts, frames.size, frames.width, frames.height)


class Native:
    """`recipe` and `feed` are as in job.h, and `cube` is the side of a 3D table."""

    def __init__(self, module: str, recipe: str, source: Frames, result: Frames, feed="", cube=0):
        self.library = library(module)
        self.samples = source.samples()
        self.table = reference.cube(cube) if cube else reference.curve()
        self.job = Job(
            recipe.encode(),
            feed.encode(),
            self.samples.ctypes.data,
            self.table.ctypes.data,
            _shape(source),
            _shape(result),
            source.count,
            cube,
        )
        self.handle = ctypes.c_void_p(
            self._checked(self.library.bench_open(ctypes.byref(self.job)))
        )

    def _checked(self, result):
        if result:
            return result
        message = self.library.bench_error().decode()
        raise (AbsentError if message.startswith("no element") else BenchError)(message)

    def seconds(self, first: int, count: int) -> float:
        """One call that is not timed takes the device over from the last contender."""
        self._checked(self.library.bench_run(self.handle, first, 1))
        began = time.perf_counter()
        self._checked(self.library.bench_run(self.handle, first + 1, count))
        return time.perf_counter() - began

    def output(self, index: int) -> bytes:
        out = ctypes.create_string_buffer(self.job.result.size)
        self._checked(self.library.bench_output(self.handle, index, out))
        return out.raw

    def close(self):
        self.library.bench_close(self.handle)
