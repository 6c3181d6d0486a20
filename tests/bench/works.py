# SPDX-License-Identifier: MIT
"""Each work that is timed: its elements, the bytes it must touch, and its result by NumPy."""

import functools
import os
from pathlib import Path

import numpy as np
from frames import CHROMA_TO_RGB, RGB_TO_LUMA, Frames

KNEE = (64, 100)
# Eight curves that nearly undo one another, so that the result keeps most of its levels.
EIGHT_KNEES = [(64, 100), (100, 70), (128, 140), (150, 130)] * 2
# Passes over the input, and bytes written for each byte of it, where these are not 1 and 1.
TRAFFIC = {
    "histogram": (1, 0),
    "statistics": (1, 0),
    "equalize": (2, 1),
    "otsu": (2, 1),
    "chain": (2, 1),
    "clahe": (2, 1),
    "integral": (1, 4),
}


def bytes_touched(work: str, frames: Frames) -> int:
    passes, written = TRAFFIC.get(work, (1, 1))
    measured = frames.width * frames.height if frames.format == "NV12" else frames.size
    return (passes - 1) * measured + (1 + written) * frames.size


def output_size(work: str, frames: Frames) -> int:
    integral = (frames.width + 1) * (frames.height + 1) * 4
    return {"histogram": 1024, "statistics": 256, "integral": integral}.get(work, frames.size)


def output_dtype(work: str, frames: Frames) -> str:
    return {"histogram": "u4", "integral": "u4", "statistics": "f8"}.get(work, frames.dtype)


def _points(knee: tuple[int, int], top: int) -> list[tuple[int, int]]:
    return [(0, 0), (knee[0] * top // 255, knee[1] * top // 255), (top, top)]


def curve(knee: tuple[int, int] = KNEE, top: int = 255) -> np.ndarray:
    level, value = _points(knee, top)[1]
    samples = np.arange(top + 1)
    above = value + (samples - level) * (top - value) / (top - level)
    return np.where(samples < level, samples * value / level, above).round().astype("u2")


def _cllut(knee: tuple[int, int], top: int) -> str:
    return "cllut points=" + ",".join(f"{level}:{value}" for level, value in _points(knee, top))


def _grade(rgb: np.ndarray) -> np.ndarray:
    """A look that mixes the channels, and is smooth enough for any cube to follow it closely."""
    mixed = rgb @ np.float32([[0.8, 0.1, 0.05], [0.15, 0.8, 0.15], [0.05, 0.1, 0.8]])
    return (mixed + mixed * mixed * (3 - 2 * mixed)) / 2


@functools.cache
def cube(side: int) -> np.ndarray:
    blue, green, red = np.mgrid[:side, :side, :side].reshape(3, -1) / (side - 1)
    return _grade(np.column_stack([red, green, blue])).astype(np.float32)


def cube_file(side: int) -> Path:
    path = Path(os.environ["BENCH_SCRATCH"], f"{side}.cube")
    if not path.exists():
        rows = "%.6f %.6f %.6f\n" * side**3 % tuple(cube(side).ravel().tolist())
        path.write_text(f"LUT_3D_SIZE {side}\n{rows}")
    return path


def cube_side(work: str) -> int:
    return int(work.removeprefix("cube")) if work.startswith("cube") else 0


def elements(work: str, frames: Frames) -> str:
    top = np.iinfo(frames.dtype).max
    if cube_side(work):
        return f'cllut location="{cube_file(cube_side(work))}"'
    return {
        "threshold": "clthreshold",
        "truncate": "clthreshold mode=trunc",
        "otsu": "clthreshold method=otsu",
        "mean": "clthreshold method=mean block-size=31 offset=5",
        "table": _cllut(KNEE, top),
        "eight": " ! ".join(_cllut(knee, top) for knee in EIGHT_KNEES),
        "gamma": "cllevels gamma=1.5",
        "equalize": "clhisteq",
        "chain": f"clhisteq ! {_cllut(KNEE, top)} ! clthreshold",
        "clahe": "clclahe",
    }[work]


def equalizing(counts: np.ndarray, top: int) -> np.ndarray:
    """cv::equalizeHist's table, for any depth."""
    lowest = np.argmax(counts > 0)
    sums = (np.cumsum(counts, dtype=np.int64) - int(counts[lowest])).clip(0)
    if sums[-1] == 0:
        return np.arange(top + 1)
    return (sums.astype("f4") * (np.float32(top) / np.float32(sums[-1]))).round().clip(0, top)


def _table(work: str, gray: np.ndarray) -> np.ndarray | None:
    top = np.iinfo(gray.dtype).max
    levels = np.arange(top + 1)
    if work in ("equalize", "chain"):
        table = equalizing(np.bincount(gray.ravel(), minlength=top + 1), top).astype(int)
        return table if work == "equalize" else (curve(KNEE, top)[table] > top // 2) * top
    if work == "eight":
        return functools.reduce(lambda table, knee: curve(knee, top)[table], EIGHT_KNEES, levels)
    return {
        "threshold": (levels > top // 2) * top,
        "truncate": np.minimum(levels, top // 2),
        "table": curve(KNEE, top),
        "gamma": ((levels / top) ** (1 / 1.5) * top).round(),
    }.get(work)


def _mapped(work: str, frames: Frames, frame: np.ndarray) -> np.ndarray | None:
    result = frame.copy()
    if frames.format == "RGBA":
        rgb = result.reshape(-1, 4)[:, :3]
        luma = (rgb @ np.int32([9798, 19235, 3735]) + 16384) >> 15
        table = _table(work, luma.astype("u1")).astype("i2")
        change = (table - np.arange(256, dtype="i2"))[luma, None]
        rgb[:] = table[rgb] if work == "table" else (rgb + change).clip(0, 255)
        return result
    luma = result[:, ::2] if frames.format == "YUY2" else result[: frames.height]
    table = _table(work, luma)
    if table is None:
        return None
    luma[:] = table.astype(luma.dtype)[luma]
    return result


def _graded_rows(frames: Frames, frame: np.ndarray, rows: int = 32) -> np.ndarray:
    if frames.format == "RGBA":
        pixels = frame[:rows].reshape(-1, 4)
        return np.column_stack([_grade(pixels[:, :3] / 255) * 255, pixels[:, 3]]).round()
    chroma = frame[frames.height :][: rows // 2].reshape(rows // 2, -1, 2) - 128.0
    rgb = frame[:rows, :, None] + (chroma @ CHROMA_TO_RGB).repeat(2, 0).repeat(2, 1)
    return (_grade((rgb / 255).clip(0, 1)) @ RGB_TO_LUMA * 255).round()


def expected(work: str, frames: Frames, index: int) -> np.ndarray | None:
    """The result or its first rows, or None where only a peer can tell."""
    frame = frames.samples()[index]
    if cube_side(work):
        return _graded_rows(frames, frame)
    if work == "histogram":
        return np.bincount(frame.ravel(), minlength=256)
    if work == "statistics":
        return np.float64([frame.min(), frame.max(), frame.mean(), frame.std()])
    if work == "integral":
        return np.pad(frame.cumsum(1, "u4").cumsum(0, "u4"), (1, 0))
    if work == "scan":
        return frame.cumsum(dtype="u4")
    return _mapped(work, frames, frame)
