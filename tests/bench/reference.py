# SPDX-License-Identifier: MIT
"""The tables that the works use, and each work's right result by NumPy.

A reference takes the source's description, the result's, and one frame. It gives planes.
"""

import functools
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from frames import CHANNELS, CHROMA_TO_RGB, RGB_TO_LUMA, SENSOR_GAINS, Frames

Planes = list[np.ndarray]
KNEE = (64, 100)
TENSOR_PAD = 114
LENS_FOCAL, LENS_DISTORTION = 0.8, (-0.27, -0.04, 0.0018, -0.0003, 0.24)
SENSOR_MATRIX = np.array([[1.6, -0.4, -0.2], [-0.3, 1.5, -0.2], [0, -0.6, 1.6]])  # as in job.h


def points(knee: tuple[int, int], top: int) -> list[tuple[int, int]]:
    return [(0, 0), (knee[0] * top // 255, knee[1] * top // 255), (top, top)]


def curve(knee: tuple[int, int] = KNEE, top: int = 255) -> np.ndarray:
    level, value = points(knee, top)[1]
    samples = np.arange(top + 1)
    above = value + (samples - level) * (top - value) / (top - level)
    return np.where(samples < level, samples * value / level, above).round().astype("u2")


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


def equalizing(counts: np.ndarray, top: int) -> np.ndarray:
    """cv::equalizeHist's table, for any depth."""
    lowest = np.argmax(counts > 0)
    sums = (np.cumsum(counts, dtype=np.int64) - int(counts[lowest])).clip(0)
    if sums[-1] == 0:
        return np.arange(top + 1)
    return (sums.astype("f4") * (np.float32(top) / np.float32(sums[-1]))).round().clip(0, top)


def equalizing_for(gray: np.ndarray) -> np.ndarray:
    top = np.iinfo(gray.dtype).max
    return equalizing(np.bincount(gray.ravel(), minlength=top + 1), top).astype(int)


def mapped(table_for, source: Frames, _result: Frames, frame: np.ndarray) -> Planes:
    """Luma through the table that `table_for` makes for it."""
    planes = source.planes(frame.copy())
    if source.format == "RGBA":
        rgb = planes[0][..., :3]
        luma = ((rgb @ np.int32([9798, 19235, 3735]) + 16384) >> 15).astype("u1")
        change = (table_for(luma) - np.arange(256)).astype("i2")
        rgb[:] = (rgb + change[luma, None]).clip(0, 255)
    else:
        luma = planes[0][..., 0] if source.format == "YUY2" else planes[0]
        luma[:] = table_for(luma).astype(luma.dtype)[luma]
    return planes


def curved(knees: list, source: Frames, result: Frames, frame: np.ndarray) -> Planes:
    top = np.iinfo(source.dtype).max
    table = functools.reduce(lambda table, knee: curve(knee, top)[table], knees, np.arange(top + 1))
    if source.format == "RGBA":  # the curve keeps 255, and with it the alpha
        return [table.astype("u1")[frame]]
    return mapped(lambda _: table, source, result, frame)


def graded(source: Frames, _result: Frames, frame: np.ndarray) -> Planes:
    if source.format == "RGBA":
        pixels = frame.reshape(-1, 4).astype("f4")
        pixels[:, :3] = _grade(pixels[:, :3] / 255) * 255
        return [pixels]
    luma, chroma = source.planes(frame)
    rgb = luma[..., None] + _doubled((chroma - np.float32(128)) @ CHROMA_TO_RGB)
    rgb = _grade((rgb / 255).clip(0, 1)) * 255
    luma = rgb @ RGB_TO_LUMA
    return [luma, _halved((rgb[..., ::-2] - luma[..., None]) / np.float32([1.8556, 1.5748])) + 128]


def _doubled(plane: np.ndarray) -> np.ndarray:
    return plane.repeat(2, 0).repeat(2, 1)


def _halved(plane: np.ndarray) -> np.ndarray:
    return sum(plane[y::2, x::2] for y in (0, 1) for x in (0, 1)) / 4


def _taps(method: str, length: int, new_length: int) -> tuple[np.ndarray, np.ndarray]:
    """For each new sample, the old ones that it takes and their weights."""
    ratio = length / new_length
    reach = {"bilinear": 1, "area": ratio / 2 + 0.5, "lanczos": 3 * ratio, "lanczos-6": 3}[method]
    centres = (np.arange(new_length)[:, None] + 0.5) * ratio - 0.5
    places = np.floor(centres - reach).astype(int) + 1 + np.arange(int(np.ceil(2 * reach)))
    distance = np.abs(places - centres)
    if method.startswith("lanczos"):
        weights = np.sinc(3 * distance / reach) * np.sinc(distance / reach) * (distance < reach)
    else:
        weights = (reach - distance).clip(0, 1)
    weights *= (places >= 0) & (places < length)
    return places.clip(0, length - 1), (weights / weights.sum(1, keepdims=True)).astype("f4")


def _resized(plane: np.ndarray, method: str, height: int, width: int) -> np.ndarray:
    for length in height, width:
        places, weights = _taps(method, len(plane), length)
        weights = weights.reshape(*weights.shape, *[1] * (plane.ndim - 1))
        plane = sum(plane[places[:, tap]] * weights[:, tap] for tap in range(places.shape[1]))
        plane = np.ascontiguousarray(plane.swapaxes(0, 1))
    return plane


def scaled(method: str, source: Frames, result: Frames, frame: np.ndarray) -> Planes:
    return [
        _resized(
            plane,
            method,
            len(plane) * result.height // source.height,
            plane.shape[1] * result.width // source.width,
        ).clip(0, 255)
        for plane in source.planes(frame)
    ]


def turned(source: Frames, _result: Frames, frame: np.ndarray) -> Planes:
    return [np.rot90(plane, -1) for plane in source.planes(frame)]


def camera_matrix(source: Frames) -> list[list[float]]:
    focal = LENS_FOCAL * source.width
    return [[focal, 0, source.width / 2], [0, focal, source.height / 2], [0, 0, 1]]


def calibration_file(source: Frames) -> Path:
    path = Path(os.environ["BENCH_SCRATCH"], f"lens-{source.width}.json")
    path.write_text(json.dumps({"K": camera_matrix(source), "D": LENS_DISTORTION}))
    return path


def lens_maps(source: Frames, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Where the samples of a plane come from, if each covers `step` pixels each way."""
    (focal, _, centre_x), (_, _, centre_y), _ = camera_matrix(source)
    k1, k2, p1, p2, k3 = LENS_DISTORTION
    first = (step - 1) / 2
    x = (np.arange(first, source.width, step, "f4")[None] - centre_x) / focal
    y = (np.arange(first, source.height, step, "f4")[:, None] - centre_y) / focal
    r2 = x * x + y * y
    gain = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p2 * x + p1 * y)
    across, down = (x * gain + p2 * r2) * focal + centre_x, (y * gain + p1 * r2) * focal + centre_y
    return (across - first) / step, (down - first) / step


def undistorted(source: Frames, _result: Frames, frame: np.ndarray) -> Planes:
    """This lens shows nothing from beyond the frame."""

    def remapped(plane: np.ndarray) -> np.ndarray:
        x, y = lens_maps(source, source.height // len(plane))
        first = y.astype("i4") * plane.shape[1] + x.astype("i4")
        sites, right, down = plane.reshape(first.size, -1), x[..., None] % 1, y[..., None] % 1
        upper, lower = (
            sites.take(left, 0) * (1 - right) + sites.take(left + 1, 0) * right
            for left in (first, first + plane.shape[1])
        )
        return upper * (1 - down) + lower * down

    return [remapped(plane) for plane in source.planes(frame)]


def rgb_to_yuv(colorimetry: str) -> np.ndarray:
    """To limited range, less its offsets of 16, 128 and 128. It multiplies from the right."""
    red, blue = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}[colorimetry]
    luma = np.array([red, 1 - red - blue, blue])
    u, v = ([0, 0, 1] - luma) / (1 - blue), ([1, 0, 0] - luma) / (1 - red)
    return (np.column_stack([luma * 219, u * 112, v * 112]) / 255).astype("f4")


def _rgb(source: Frames, luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    yuv = np.dstack([luma, chroma]) - np.float32([16, 128, 128])
    return (yuv @ np.linalg.inv(rgb_to_yuv(source.colorimetry))).clip(0, 255)


def npp_rgb(_source: Frames, luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """NPP's fastest conversion has analogue television's matrix, which no video format uses."""
    matrix = np.float32([[0, -0.394, 2.032], [1.140, -0.581, 0]])
    return (luma[..., None] + (chroma - np.float32(128)) @ matrix).clip(0, 255)


def from_nv12(source: Frames, result: Frames, frame: np.ndarray, rgb=_rgb) -> Planes:
    """With nearest chroma."""
    luma, chroma = source.planes(frame)
    rgba = np.dstack([rgb(source, luma, _doubled(chroma)), np.full_like(luma, 255)])
    return [rgba.take(CHANNELS[result.format], axis=2)]


def to_i420(resampler: str, source: Frames, result: Frames, frame: np.ndarray) -> Planes:
    rgb = source.planes(frame)[0].take(CHANNELS[source.format][:3], axis=2)
    yuv = rgb @ rgb_to_yuv(result.colorimetry) + np.float32([16, 128, 128])
    chroma = yuv[::2, ::2] if resampler == "nearest" else _halved(yuv)
    return [yuv[..., 0], chroma[..., 1], chroma[..., 2]]


def tensor(source: Frames, result: Frames, frame: np.ndarray, rgb=_rgb) -> Planes:
    height = result.width * source.height // source.width
    full = [_resized(p, "bilinear", source.height, source.width) for p in source.planes(frame)]
    planes = [_resized(plane, "bilinear", height, result.width) for plane in full]
    bars = (((result.height - height) // 2,) * 2, (0, 0), (0, 0))
    picture = np.pad(rgb(source, *planes), bars, constant_values=TENSOR_PAD)
    return list(picture.transpose(2, 0, 1) / 255)


def gamma() -> np.ndarray:
    return ((np.arange(256) / 255) ** (1 / 1.5) * 255).round().astype("u1")


def without_grain(source: Frames, _result: Frames, _frame: np.ndarray) -> list[np.ndarray]:
    return source.planes(replace(source, content="photo").samples()[0])


def faces(source: Frames) -> list[tuple[int, int, int]]:
    """Twelve squares of six whole cells, as x, y and side."""
    side = max(source.height // 72 * 12, 24)
    return [(i % 4 * (side + 12), i // 4 * (side + 12), side) for i in range(12)]


def _demosaicked(mosaic: np.ndarray, gains=(1, 1)) -> np.ndarray:
    """Bilinear, from RGGB."""
    top, padded = np.iinfo(mosaic.dtype).max, np.pad(mosaic, 2, "reflect")
    rgb = np.zeros((3, *padded.shape), "f4")
    for y, x in np.ndindex(2, 2):
        gain = np.float32((gains[0], 1, gains[1])[x + y])
        rgb[x + y, y::2, x::2] = np.minimum(padded[y::2, x::2] * gain, top)
    rgb[1] += sum(np.roll(rgb[1], step, axis) for step in (-1, 1) for axis in (0, 1)) / 4
    for plane in rgb[::2]:
        for axis in 0, 1:
            plane += (np.roll(plane, 1, axis) + np.roll(plane, -1, axis)) / 2
    return rgb[:, 2:-2, 2:-2].transpose(1, 2, 0)


def debayered(source: Frames, result: Frames, frame: np.ndarray) -> Planes:
    mosaic = source.planes(frame)[0]
    rgba = np.dstack([_demosaicked(mosaic), np.full_like(mosaic, 255)])
    return [rgba.take(CHANNELS[result.format], axis=2)]


def bt709(light: np.ndarray) -> np.ndarray:
    """A camera's curve, to levels of 8 bits."""
    light = light.clip(0, 1)
    return 255 * np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)


def developed(source: Frames, result: Frames, frame: np.ndarray) -> Planes:
    rgb = _demosaicked(source.planes(frame)[0], SENSOR_GAINS)
    rgb = bt709(rgb @ (SENSOR_MATRIX.T / 65535).astype("f4"))
    return to_i420("linear", replace(source, format="RGB"), result, rgb)
