# SPDX-License-Identifier: MIT
"""OpenCV's way to do each work. A Worker runs this once for each installed release."""

import itertools
import time

import cv2
import numpy as np
import works
from frames import ROTATION, Frames

_jobs = {}
_handles = itertools.count()


def version() -> str:
    return cv2.__version__


def opencl_device() -> str:
    usable = cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL()
    return cv2.ocl.Device.getDefault().name() if usable else ""


def _histogram(src, bins: int):
    return cv2.calcHist([src], [0], None, [bins], [0, bins])


def _equalize16(src, dst):
    table = works.equalizing(_histogram(src, 65536).ravel(), 65535).astype("u2")
    # Only newer releases look 16-bit samples up.
    if tuple(map(int, cv2.__version__.split(".")[:2])) >= (4, 13):
        return cv2.LUT(src, table, dst)
    return table.take(src, out=dst, mode="clip")


def _statistics(src, _dst):
    mean, deviation = (m.get() if isinstance(m, cv2.UMat) else m for m in cv2.meanStdDev(src))
    return np.float64([*cv2.minMaxLoc(src)[:2], mean.item(), deviation.item()])


def _call(work: str, frames: Frames, place):
    table, clahe = place(works.curve().astype("u1")), cv2.createCLAHE(2, (8, 8))

    def threshold(kind):
        return lambda src, dst: cv2.threshold(src, 127, 255, kind, dst)[1]

    def chain(src, dst):
        dst = cv2.LUT(cv2.equalizeHist(src, dst), table, dst)
        return threshold(cv2.THRESH_BINARY)(dst, dst)

    return {
        "threshold": threshold(cv2.THRESH_BINARY),
        "truncate": threshold(cv2.THRESH_TRUNC),
        "otsu": threshold(cv2.THRESH_BINARY | cv2.THRESH_OTSU),
        "mean": lambda src, dst: cv2.adaptiveThreshold(
            src, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 31, 5, dst
        ),
        "table": lambda src, dst: cv2.LUT(src, table, dst),
        "histogram": lambda src, _dst: _histogram(src, 256),
        "equalize": cv2.equalizeHist if frames.dtype == "u1" else _equalize16,
        "chain": chain,
        "clahe": clahe.apply,
        "statistics": _statistics,
        "integral": cv2.integral,
    }[work]


def open_job(work: str, frames: Frames, path: str, umat: bool) -> int:
    place = cv2.UMat if umat else np.asarray
    sources = np.fromfile(path, frames.dtype).reshape(ROTATION, frames.height, frames.width)
    # One output for all frames stays in the cache, which is OpenCV's best case.
    shape = (frames.height + 1, frames.width + 1)
    output = np.zeros(shape, "i4") if work == "integral" else np.zeros_like(sources[0])
    handle = next(_handles)
    _jobs[handle] = _call(work, frames, place), [place(s) for s in sources], place(output)
    return handle


def seconds(handle: int, first: int, count: int) -> float:
    call, sources, output = _jobs[handle]
    for calls in range(first, first + 1), range(first + 1, first + 1 + count):
        began = time.perf_counter()
        for index in calls:
            call(sources[index % ROTATION], output)
        if isinstance(output, cv2.UMat):
            cv2.ocl.finish()
    return time.perf_counter() - began


def output(handle: int, index: int, dtype: str) -> bytes:
    call, sources, buffer = _jobs[handle]
    result = call(sources[index], buffer)
    return (result.get() if isinstance(result, cv2.UMat) else result).astype(dtype).tobytes()


def close_job(handle: int):
    del _jobs[handle]
