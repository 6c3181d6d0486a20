# SPDX-License-Identifier: MIT
"""Blurs, morphology and edges. Our own output is what the peers are checked against."""

from dataclasses import replace

from contest import Within, Work, cuda, opencv, umat
from frames import Frames

ROUNDED = Within(1)
# NPP only repeats the edge, where we mirror, and it rounds down.
OTHER_BORDER = Within(mean=1.5)


def _work(name: str, title: str, source: Frames, line: str, recipe: str, **peers) -> Work:
    """`recipe` is a function's name and its number, after a comma, in C and in Python alike."""
    return Work(name, title, source, line, f"neighbourhoods:{recipe}", **peers)


def _npp(label: str, recipe: str, within: Within = OTHER_BORDER):
    return cuda(label, f"neighbourhoods:{recipe}", within)


def gaussian(source: Frames, sigma: float) -> Work:
    taps = round(6 * sigma + 1) | 1
    recipe, within = f"gaussian,{sigma:g}", ROUNDED if sigma <= 16 else Within(2)
    npp = [_npp("NPP FilterColumn, FilterRow", f"gaussian-twice,{sigma:g}")]
    npp += [_npp("nppiFilterGaussAdvanced", recipe)] * (taps < 32)
    npp += [_npp("nppiFilterGauss", "gaussian-5", Within(mean=3))] * (taps == 5)  # its own sigma
    return _work(
        f"gaussian{taps}", f"Gaussian, sigma {sigma:g}, {taps} taps", source,
        f"clblur sigma={sigma}", recipe,
        gpu_peers=[*npp, *umat(recipe, Within(3))],
        cpu_peers=opencv(recipe, within, strips=True),
    )  # fmt: skip


def box(source: Frames, size: int) -> Work:
    recipe = f"box,{size}"
    return _work(
        f"box{size}", f"box {size}", source, f"clblur method=box size={size}", recipe,
        gpu_peers=[_npp("NPP FilterBox, twice", recipe, Within(mean=2))],
        cpu_peers=opencv(recipe, ROUNDED, strips=True),
    )  # fmt: skip


def median(source: Frames, size: int) -> Work:
    recipe = f"median,{size}"
    return _work(
        f"median{size}", f"median {size}", source, f"clblur method=median size={size}", recipe,
        gpu_peers=[_npp("nppiFilterMedian", recipe, Within(0)), *umat(recipe)],
        cpu_peers=opencv(recipe, strips=True),
    )  # fmt: skip


def bilateral(source: Frames) -> Work:
    return _work(
        "bilateral5", "bilateral 5", source, "clblur method=bilateral", "bilateral,5",
        gpu_peers=[_npp("nppiFilterBilateralGauss", "bilateral,5"), *umat("bilateral,5", ROUNDED)],
        cpu_peers=opencv("bilateral,5", ROUNDED, strips=True),
    )  # fmt: skip


def morphology(source: Frames, operation: str, size: int) -> Work:
    recipe = f"{operation}_rect,{size}"
    npp = [_npp("NPP FilterMax, twice", f"max-twice,{size}", Within(0))]
    npp += [_npp("nppiFilterMax", f"max,{size}", Within(0))] * (size <= 31)
    return _work(
        f"{operation}{size}", f"{operation} {size}", source,
        f"clmorphology operation={operation} size={size}", recipe,
        gpu_peers=[*npp, *umat(recipe) * (size <= 31)],
        cpu_peers=opencv(recipe, strips=True),
    )  # fmt: skip


def dilate_by_mask(source: Frames, size: int) -> Work:
    """NPP's call for dilation takes any mask, and makes nothing of its being a rectangle."""
    return replace(
        morphology(source, "dilate", size),
        name=f"dilate{size}-mask",
        title=f"dilate {size}, beside NPP's general mask",
        gpu_peers=[_npp("nppiDilate", f"dilate,{size}", Within(0))],
    )


def canny(source: Frames) -> Work:
    """NPP's lines are not OpenCV's, as ours are: on these frames a sixth of the pixels differ."""
    return _work(
        "canny", "Canny", source, "cledges method=canny", "canny",
        gpu_peers=[_npp("nppiFilterCanny", "canny", Within(mean=50))],
        cpu_peers=opencv("canny"),
    )  # fmt: skip
