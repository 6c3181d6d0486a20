# SPDX-License-Identifier: MIT
"""Thresholds, tables and measurements."""

from dataclasses import replace
from functools import partial

import numpy as np
import reference
from contest import Entry, Within, Work, cuda, ffmpeg, opencolorio, opencv, stock, umat
from frames import Frames
from reference import KNEE, curve, curved, equalizing_for, mapped

# Eight curves that nearly undo one another, so that the result keeps most of its levels.
EIGHT_KNEES = [(64, 100), (100, 70), (128, 140), (150, 130)] * 2


def _top(source: Frames) -> int:
    return np.iinfo(source.dtype).max


def _cllut(knee: tuple[int, int], source: Frames) -> str:
    return "cllut points=" + ",".join(f"{x}:{y}" for x, y in reference.points(knee, _top(source)))


def _npp_measured(recipe: str) -> list[Entry]:
    return [
        cuda("NPP histogram, table kernel, LUT_Linear", f"tone:{recipe}-linear"),
        cuda("NPP histogram, table kernel, LUTPalette", f"tone:{recipe}-palette"),
    ]


def threshold(source: Frames, mode: str) -> Work:
    """nppiThreshold's mode is trunc."""
    levels, top = np.arange(_top(source) + 1), _top(source)
    table = np.minimum(levels, top // 2) if mode == "trunc" else (levels > top // 2) * top
    return Work(
        "threshold", "threshold", source, f"clthreshold mode={mode}", f"images:{mode}",
        gpu_peers=[cuda("nppiThreshold", "tone:threshold"), *umat(mode)],
        cpu_peers=opencv(mode),
        reference=partial(mapped, lambda _: table),
    )  # fmt: skip


def table(source: Frames) -> Work:
    return Work(
        "table", "table", source, _cllut(KNEE, source), "images:table",
        gpu_peers=[
            cuda("nppiLUTPalette", "tone:table-palette"),
            cuda("nppiLUT_Linear", "tone:table-linear", Within(1)),  # it truncates
            *umat("table"),
        ],
        cpu_peers=opencv("table"),
        reference=partial(curved, [KNEE]),
    )  # fmt: skip


def eight_tables(source: Frames) -> Work:
    line = " ! ".join(_cllut(knee, source) for knee in EIGHT_KNEES)
    return Work("eight", "eight cllut", source, line, reference=partial(curved, EIGHT_KNEES))


def gamma(source: Frames) -> Work:
    return Work(
        "gamma", f"gamma, {source.format}", source, "cllevels gamma=1.5",
        cpu_peers=[stock("gamma gamma=1.5"), *opencv("gamma")],
        reference=partial(mapped, lambda _: reference.gamma()),
    )  # fmt: skip


def auto_levels(source: Frames, channels: str) -> Work:
    return Work(
        f"{channels}-{source.format.lower()}", f"auto levels, {channels}, {source.format}", source,
        f"cllevels auto=true channels={channels}",
        measures=True,
    )  # fmt: skip


def equalize(source: Frames) -> Work:
    work = Work(
        "equalize", "equalize", source, "clhisteq", "images:equalize",
        # OpenCV's OpenCL kernels round differently from its own CPU code.
        gpu_peers=[*_npp_measured("equalize"), *umat("equalize_hist", Within(1))],
        cpu_peers=[stock("cvequalizehist"), *opencv("equalize_hist")],
        reference=partial(mapped, equalizing_for),
        measures=True,
    )  # fmt: skip
    if source.dtype == "u1":
        by_hand = opencv("equalize", strips=True, how=" calcHist, LUT")
        return replace(work, cpu_peers=[*work.cpu_peers, *by_hand])
    npp = cuda("NPP histogram, table kernels, LUTPalette", "tone:equalize16")
    return replace(work, gpu_peers=[npp], cpu_peers=opencv("equalize", strips=True))


def thermal_camera(source: Frames) -> Work:
    """GStreamer has no line for it: cvequalizehist's 8 bits leave such a scene two levels."""
    return Work(
        "thermal", "thermal: 16-bit gray, equalized, coloured and doubled, to NV12", source,
        "clhisteq plateau=1 ! clcolormap ! clconvertscale",
        cpu_peers=opencv("thermal_camera", Within(mean=1), strips=True),
        becomes=Frames(2 * source.width, 2 * source.height, "NV12", colorimetry="bt709"),
        measures=True,
    )  # fmt: skip


def chain(source: Frames) -> Work:
    line = f"clhisteq ! {_cllut(KNEE, source)} ! clthreshold"
    return Work(
        "chain", "equalize, curve and threshold", source, line, "images:chain",
        gpu_peers=_npp_measured("chain"),
        cpu_peers=opencv("chain", strips=True),
        reference=partial(mapped, lambda gray: (curve()[equalizing_for(gray)] > 127) * 255),
        measures=True,
    )  # fmt: skip


def otsu(source: Frames) -> Work:
    return Work(
        "otsu", "Otsu", source, "clthreshold method=otsu",
        gpu_peers=_npp_measured("otsu"),
        cpu_peers=[*opencv("otsu"), *opencv("otsu_by_hand", strips=True, how=" calcHist")],
        measures=True,
    )  # fmt: skip


def clahe(source: Frames) -> Work:
    return Work(
        "clahe", "CLAHE", source, "clclahe", "images:clahe",
        gpu_peers=umat("clahe", Within(1)) if source.dtype == "u1" else [],
        cpu_peers=opencv("clahe"),
        measures=True,
    )  # fmt: skip


def local_mean(source: Frames) -> Work:
    return Work(
        "mean", "local mean, block 31", source, "clthreshold method=mean block-size=31 offset=5",
        # NPP rounds the mean otherwise, which flips the pixels that lie on the threshold.
        gpu_peers=[
            cuda("nppiFilterThresholdAdaptiveBoxBorder", "tone:mean", Within(mean=5)),
            cuda("nppiFilterBoxBorderAdvanced, SubC, Compare", "tone:mean-by-box", Within(mean=5)),
        ],
        cpu_peers=opencv("local_mean", strips=True),
    )  # fmt: skip


def cube(source: Frames, side: int, interpolation: str) -> Work:
    """NPP's is trilinear, and the others' tetrahedral."""
    file = reference.cube_file(side)
    lut3d = f"lut3d=file={file}:interp=tetrahedral"
    work = Work(
        f"cube{side}", f"3D table, {side} points, {source.format}", source,
        f'cllut location="{file}" interpolation={interpolation}', f"images:{interpolation}",
        # NPP holds a cube in bytes. It and FFmpeg truncate.
        gpu_peers=[cuda("nppiLUT_Trilinear", "tone:cube", Within(3))],
        cpu_peers=[ffmpeg("lut3d", lut3d, Within(1)), opencolorio(side, Within(1))],
        reference=reference.graded,
        within=Within(1),
        cube=side,
    )  # fmt: skip
    if source.format == "RGBA":
        return work
    filters = (
        f"scale=in_color_matrix=bt709:in_range=pc,format=rgb24,{lut3d},"
        "scale=out_color_matrix=bt709:out_range=pc"
    )
    peer = ffmpeg("lut3d", filters, Within(12))  # through 8-bit RGB and its own chroma filters
    return replace(work, name=f"{work.name}-nv12", call="", gpu_peers=[], cpu_peers=[peer])


def histogram(source: Frames) -> Work:
    return Work(
        "histogram", "histogram", source, call="images:histogram",
        gpu_peers=[
            cuda("nppiHistogramEven", "tone:histogram"),
            cuda("cub::DeviceHistogram", "cub:histogram"),
        ],
        cpu_peers=opencv("histogram", strips=True),
        reference=lambda _, __, frame: [np.bincount(frame, minlength=256)],
        becomes=Frames(256, 1, "UINT32"),
    )  # fmt: skip


def statistics(source: Frames) -> Work:
    close = Within(1e-4)
    return Work(
        "statistics", "statistics", source, call="images:statistics",
        gpu_peers=[
            cuda("nppiMinMax, nppiMean_StdDev", "tone:statistics", close),
            cuda("NPP histogram, summing kernel", "tone:statistics-by-histogram", close),
        ],
        cpu_peers=opencv("statistics", close, strips=True),
        reference=lambda _, __, f: [np.float64([f.min(), f.max(), f.mean(), f.std()])],
        within=close,
        becomes=Frames(4, 1, "DOUBLE"),
    )  # fmt: skip


def clstats(source: Frames) -> Work:
    """The element's figures reach the host frame by frame, and the call's stay on the device."""
    work = statistics(source)
    npp = cuda("NPP histogram, summing kernel", "tone:statistics-to-host", work.within)
    return replace(
        work, name="clstats", title="statistics, to the host", elements="clstats", call="",
        gpu_peers=[npp], passes_on=True,
    )  # fmt: skip


def integral(source: Frames) -> Work:
    def sums(_source: Frames, _result: Frames, frame: np.ndarray) -> list[np.ndarray]:
        return [np.pad(source.planes(frame)[0].cumsum(1, "u4").cumsum(0, "u4"), (1, 0))]

    return Work(
        "integral", "integral image", source, call="images:integral",
        gpu_peers=[cuda("nppiIntegral", "tone:integral")],
        cpu_peers=opencv("integral"),
        reference=sums,
        becomes=Frames(source.width + 1, source.height + 1, "UINT32"),
    )  # fmt: skip


def scan(source: Frames) -> Work:
    return Work(
        "scan", "scan of uint32", source, call="images:scan",
        gpu_peers=[cuda("cub::DeviceScan", "cub:scan")],
        reference=lambda _, __, array: [array.cumsum(dtype="u4")],
    )  # fmt: skip
