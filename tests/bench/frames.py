# SPDX-License-Identifier: MIT
"""The frames that the benchmark runs on. All are generated, and the same on every run."""

import contextlib
import functools
import os
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

ROTATION = 4
GRAIN = 10  # the deviation of the noise on a grainy frame, whose camera stands still
# A mask of discs; a thresholded photograph; discs on a dim scene; a few that come and go on it.
OBJECT_CONTENTS = "objects", "specks", "parts", "traffic"
# Samples to a pixel, and their type. The last three are arrays, not video.
FORMATS = {
    "GRAY8": (1, "u1"),
    "GRAY16_LE": (1, "u2"),
    "NV12": (1.5, "u1"),
    "I420": (1.5, "u1"),
    "I420_10LE": (1.5, "u2"),
    "YUY2": (2, "u1"),
    "RGB": (3, "u1"),
    "RGBP": (3, "u1"),
    "RGBA": (4, "u1"),
    "BGRx": (4, "u1"),
    "tensor": (3, "f4"),
    "UINT32": (1, "u4"),
    "DOUBLE": (1, "f8"),
}
# Where R, G and B lie in a pixel, and any alpha.
CHANNELS = {"RGB": [0, 1, 2], "RGBA": [0, 1, 2, 3], "BGRx": [2, 1, 0, 3]}
FULL_RANGE = "1:3:5:1"
# BT.709 from Cb and Cr to what R, G and B differ from Y by, and from R, G and B to Y.
CHROMA_TO_RGB = np.float32([[0, -0.1873, 1.8556], [1.5748, -0.4681, 0]])
RGB_TO_LUMA = np.float32([0.2126, 0.7152, 0.0722])
SENSOR_GAINS = (1.8, 1.5)  # of red and blue, which balance a deep mosaic. As in job.h


@dataclass(frozen=True)
class Frames:
    """Names a few different frames of one kind."""

    width: int
    height: int
    format: str = "GRAY8"
    content: str = "photo"  # or flat, noise, thermal, grainy, bayer12, or one of OBJECT_CONTENTS
    colorimetry: str = FULL_RANGE  # of YUV. Peers that take a plane for gray need full range

    @property
    def size(self) -> int:
        samples = int(self.width * self.height * FORMATS[self.format][0])
        return samples * np.dtype(self.dtype).itemsize

    @property
    def count(self) -> int:
        """One long array is already larger than any cache."""
        return 2 if self.size > 1 << 27 else ROTATION

    @property
    def dtype(self) -> str:
        return FORMATS[self.format][1]

    @property
    def is_yuv(self) -> bool:
        return FORMATS[self.format][0] in (1.5, 2)

    @property
    def caps(self) -> str:
        if self.format == "tensor":
            return f"other/tensors,types=float32,dimensions=(string){self.width}:{self.height}:3:1"
        size = f"width={self.width},height={self.height},pixel-aspect-ratio=1/1"
        colour = f",colorimetry={self.colorimetry},chroma-site=jpeg" if self.is_yuv else ""
        return f"video/x-raw,format={self.format},{size},framerate=30/1{colour}"

    def planes(self, frame: np.ndarray) -> list[np.ndarray]:
        """Views of one frame's planes, by row, column and (where there are several) sample."""
        frame, area = frame.ravel(), self.width * self.height
        shape, half = (self.height, self.width), (self.height // 2, self.width // 2)
        if self.format == "NV12":
            return [frame[:area].reshape(shape), frame[area:].reshape(*half, 2)]
        if self.format.startswith("I420"):
            return [frame[:area].reshape(shape), *frame[area:].reshape(2, *half)]
        if frame.size == area or self.format == "tensor":
            return list(frame.reshape(-1, *shape))
        return [frame.reshape(*shape, -1)]

    def samples(self) -> np.ndarray:
        """The samples, a row for each frame."""
        return _rotation(self)

    def file(self, count: int = ROTATION) -> Path:
        name = "-".join(map(str, astuple(self)))
        path = Path(os.environ["BENCH_SCRATCH"], f"{name}-{count}")
        if not path.exists():
            self.samples()[:count].tofile(path)
        return path


def _doubled(field: np.ndarray) -> np.ndarray:
    for _ in range(2):
        field = field.repeat(2, axis=0)
        field[1:-1:2] = (field[1:-1:2] + field[2::2]) / 2
        field = field.T
    return field


def _clouds(width: int, height: int, seed: int, roughness: float) -> np.ndarray:
    """Detail at every scale, weaker by `roughness` at each finer one. Mean 0, deviation 1."""
    random = np.random.default_rng(seed)
    octaves = max(int(np.log2(height / 4)), 1)
    field = random.standard_normal(((height >> octaves) + 2, (width >> octaves) + 2), np.float32)
    for octave in range(1, octaves):
        field = _doubled(field)
        field += random.standard_normal(field.shape, np.float32) * np.float32(roughness**octave)
    field = np.ascontiguousarray(_doubled(field)[:height, :width])
    return (field - field.mean()) / field.std()


def _kept(draw):
    """Drawing takes seconds, so the result stays in the cache folder until this file changes."""

    def drawn(width: int, height: int) -> np.ndarray:
        cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        path = Path(cache, "clfilters-bench", f"{draw.__name__}-{width}x{height}.npy")
        with contextlib.suppress(OSError, ValueError):
            if path.stat().st_mtime > Path(__file__).stat().st_mtime:
                return np.load(path)
        result = draw(width, height)
        if 512 < height <= 2160:
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                np.save(path, result)
        return result

    return functools.lru_cache(maxsize=4)(drawn)


@_kept
def _scene(width: int, height: int) -> np.ndarray:
    """Light from 0 to 1: textured things with sharp outlines, and a sensor's noise."""
    if height < 512:  # a detail of a larger frame, so that it changes as gently
        return _scene(960, 540)[:height, :width]
    if width > 4096:
        return np.pad(
            _scene(width // 2, height // 2), ((0, height // 2), (0, width // 2)), "symmetric"
        )
    random = np.random.default_rng(0)
    things = (_clouds(width, height, 1, 0.5) * 2 + 32).astype(np.uint8)
    light = _clouds(width, height, 2, 0.75) + random.standard_normal(256, np.float32)[things] * 0.6
    light = 1 / (1 + np.exp(0.25 - light))
    light += random.standard_normal(light.shape, np.float32) * np.float32(2 / 255)
    return light.clip(0, 1)


def _gray(frames: Frames) -> np.ndarray:
    shape, top = (frames.height, frames.width), np.iinfo(frames.dtype).max
    if frames.content == "flat":
        return np.full(shape, top // 3, frames.dtype)
    if frames.content == "noise":
        return np.random.default_rng(3).integers(0, top, shape, frames.dtype, endpoint=True)
    scene = _scene(frames.width, frames.height)
    if frames.content == "thermal":
        # A few hundred levels of 14 bits, and a small hot thing far above them.
        levels = (6700 + 400 * scene).astype(frames.dtype)
        levels[: frames.height // 16, : frames.width // 16] += 2500
        return levels
    return (scene * top + 0.5).astype(frames.dtype)


@_kept
def _full_range_nv12(width: int, height: int) -> np.ndarray:
    luma = _gray(Frames(width, height))
    chroma = np.dstack(
        [_clouds(max(width // 2, 960), max(height // 2, 540), seed, 0.7) for seed in (4, 5)]
    )
    # Colour fades toward black and white, which keeps it inside the RGB cube.
    room = np.minimum(luma, 255 - luma)
    room = np.minimum.reduce([room[y::2, x::2] for y in (0, 1) for x in (0, 1)])
    chroma = (chroma[: height // 2, : width // 2] * 0.18).clip(-0.5, 0.5) * room[..., None]
    return np.vstack([luma, (chroma + 128.5).astype(np.uint8).reshape(-1, width)])


@_kept
def _rgba(width: int, height: int) -> np.ndarray:
    luma, chroma = Frames(width, height, "NV12").planes(_full_range_nv12(width, height))
    tint = ((chroma - np.float32(128)) @ CHROMA_TO_RGB).astype(np.int16).repeat(2, 0).repeat(2, 1)
    tint += np.random.default_rng(6).integers(-2, 3, tint.shape, np.int16)
    rgb = (tint + luma[..., None]).clip(0, 255).astype(np.uint8)
    return np.dstack([rgb, np.full_like(luma, 255)])


def _mosaic(frames: Frames) -> np.ndarray:
    """RGGB. A deep one is linear, and as green as a sensor's."""
    rgba = _rgba(frames.width, frames.height)
    mosaic = np.empty(rgba.shape[:2], frames.dtype)
    top = (1 << int(frames.content.removeprefix("bayer"))) - 1
    for y, x in np.ndindex(2, 2):
        levels = np.arange(256)
        if top > 255:
            levels = (levels / 255) ** 2.2 * top / (SENSOR_GAINS[0], 1, SENSOR_GAINS[1])[x + y]
        mosaic[y::2, x::2] = levels.astype(frames.dtype)[rgba[y::2, x::2, x + y]]
    return mosaic


def _first_planes(frames: Frames) -> list[np.ndarray]:
    width, height = frames.width, frames.height
    if frames.format in CHANNELS:
        return [_rgba(width, height).take(CHANNELS[frames.format], axis=2)]
    if frames.content.startswith("bayer"):
        return [_mosaic(frames)]
    if not frames.is_yuv:
        return [_gray(frames)]
    luma, chroma = replace(frames, format="NV12").planes(_full_range_nv12(width, height))
    if frames.colorimetry != FULL_RANGE:
        levels, gain = np.arange(256), 4 if frames.dtype == "u2" else 1
        luma = ((16 + levels * 219 / 255) * gain).round().astype(frames.dtype)[luma]
        chroma = ((128 + (levels - 128) * 224 / 255) * gain).round().astype(frames.dtype)[chroma]
    if frames.format == "YUY2":
        return [np.dstack([luma, chroma.reshape(-1, width).repeat(2, 0)])]
    return [luma, chroma] if frames.format == "NV12" else [luma, chroma[..., 0], chroma[..., 1]]


def discs(frames: Frames, index: int) -> np.ndarray:
    """Where a frame has its discs: one in each cell of a grid, or in traffic in a tenth of them."""
    cell = max(frames.width // 19, 40)
    random, mask = np.random.default_rng(index), np.zeros((frames.height, frames.width), bool)
    y, x = np.mgrid[:cell, :cell] / cell - 0.5
    for number, (row, column) in enumerate(np.ndindex(frames.height // cell, frames.width // cell)):
        if frames.content != "traffic" or 0 < index == number % 10:
            disc = np.hypot(x, y) < random.uniform(0.2, 0.4)
            mask[row * cell :, column * cell :][:cell, :cell] = disc
    return mask


def _with_objects(frames: Frames, index: int) -> np.ndarray:
    if frames.content == "objects":
        return discs(frames, index) * 255
    scene = _scene(frames.width, frames.height)
    if frames.content == "specks":
        return (np.roll(scene, 20 * index, axis=1) > 0.5) * 255
    noise = np.random.default_rng(index).standard_normal(scene.shape, np.float32) * 2
    return (30 + scene * 60 + discs(frames, index) * 130 + noise).round()


@functools.lru_cache(maxsize=8)
def _rotation(frames: Frames) -> np.ndarray:
    """The camera pans, and a growing corner is dimmed so that the histograms differ too."""
    if frames.content in OBJECT_CONTENTS:
        return np.uint8([_with_objects(frames, index).ravel() for index in range(frames.count)])
    firsts = _first_planes(frames)
    rotation = np.empty((frames.count, sum(plane.size for plane in firsts)), frames.dtype)
    for index, frame in enumerate(rotation):
        if frames.content == "grainy":
            grain = np.random.default_rng(index).standard_normal(frame.size, np.float32) * GRAIN
            frame[:] = (np.concatenate(firsts, axis=None) + grain).round().clip(0, 255)
            continue
        planes = frames.planes(frame)
        for plane, first in zip(planes, firsts, strict=True):
            plane[:] = np.roll(first, 20 * index * first.shape[1] // frames.width, axis=1)
        if frames.content != "flat":
            corner = planes[0][-4 * index - 1 :, : 8 * index]
            corner[..., : 3 if corner.ndim == 3 else None] &= ~frame.dtype.type(7)
    return rotation
