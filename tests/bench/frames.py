# SPDX-License-Identifier: MIT
"""The frames that the benchmark runs on. All are generated, and the same on every run."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROTATION = 4
BYTES_PER_PIXEL = {"GRAY8": 1, "GRAY16_LE": 2, "NV12": 1.5, "YUY2": 2, "RGBA": 4, "UINT32": 4}
# BT.709 from Cb and Cr to what R, G and B differ from Y by, and from R, G and B to Y.
CHROMA_TO_RGB = np.float32([[0, -0.1873, 1.8556], [1.5748, -0.4681, 0]])
RGB_TO_LUMA = np.float32([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True)
class Frames:
    """Names a few different frames of one kind."""

    width: int
    height: int
    format: str = "GRAY8"
    content: str = "photo"  # or flat, noise, thermal

    @property
    def size(self) -> int:
        return int(self.width * self.height * BYTES_PER_PIXEL[self.format])

    @property
    def count(self) -> int:
        """One long array is already larger than any cache."""
        return 2 if self.format == "UINT32" else ROTATION

    @property
    def dtype(self) -> str:
        return {"GRAY16_LE": "u2", "UINT32": "u4"}.get(self.format, "u1")

    @property
    def caps(self) -> str:
        # Full range, since that is what the peers take every frame for.
        colour = ",colorimetry=1:3:5:1" if self.format in ("NV12", "YUY2") else ""
        size = f"width={self.width},height={self.height}"
        return f"video/x-raw,format={self.format},{size},framerate=30/1{colour}"

    def samples(self) -> np.ndarray:
        """The samples by frame, row and column."""
        return _rotation(self)

    def file(self, count: int = ROTATION) -> Path:
        name = f"{self.content}-{self.format}-{self.width}x{self.height}-{count}"
        path = Path(os.environ["BENCH_SCRATCH"], name)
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


@functools.lru_cache(maxsize=4)
def _scene(width: int, height: int) -> np.ndarray:
    """Light from 0 to 1: textured things with sharp outlines, and a sensor's noise."""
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


def _first(frames: Frames) -> np.ndarray:
    luma = _gray(frames)
    if frames.format not in ("NV12", "YUY2", "RGBA"):
        return luma
    height, width = luma.shape
    # A small frame is a detail of a larger one, so that its colours change as gently.
    chroma = np.dstack(
        [_clouds(max(width // 2, 960), max(height // 2, 540), seed, 0.7) for seed in (4, 5)]
    )
    # Colour fades toward black and white, which keeps it inside the RGB cube.
    room = np.minimum(luma, 255 - luma)
    room = np.minimum.reduce([room[y::2, x::2] for y in (0, 1) for x in (0, 1)])
    chroma = (chroma[: height // 2, : width // 2] * 0.18).clip(-0.5, 0.5) * room[..., None]
    if frames.format == "RGBA":
        tint = (chroma @ CHROMA_TO_RGB).astype(np.int16).repeat(2, 0).repeat(2, 1)
        tint += np.random.default_rng(6).integers(-2, 3, tint.shape, np.int16)
        rgb = (tint + luma[..., None]).clip(0, 255).astype(np.uint8)
        return np.dstack([rgb, np.full_like(luma, 255)]).reshape(height, -1)
    pairs = (chroma + 128.5).clip(0, 255).astype(np.uint8).reshape(height // 2, width)
    if frames.format == "NV12":
        return np.vstack([luma, pairs])
    return np.dstack([luma, pairs.repeat(2, 0)]).reshape(height, -1)


@functools.lru_cache(maxsize=8)
def _rotation(frames: Frames) -> np.ndarray:
    """The camera pans, and a growing corner is dimmed so that the histograms differ too."""
    first = _first(frames)
    rotation = np.empty((frames.count, *first.shape), first.dtype)
    for index, frame in enumerate(rotation):
        frame[:] = np.roll(first, 20 * index, axis=1)
        if frames.content != "flat":
            frame[-4 * index - 1 :, : 8 * index] &= ~first.dtype.type(7)
    return rotation
