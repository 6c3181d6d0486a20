# SPDX-License-Identifier: MIT
"""Conversion, scaling, turns and tensors."""

from dataclasses import replace
from functools import partial

import reference
from contest import Within, Work, cuda, ffmpeg, libyuv, opencv, stock
from frames import Frames

ROUNDED = Within(1)
FIXED_POINT = Within(3)  # a matrix or weights of 6 to 8 bits
# Another filter for chroma or at the edges. A picture shifted by a pixel is off by 2 or more.
ALIKE = Within(mean=1)


def from_nv12(source: Frames, layout: str) -> Work:
    """Every peer repeats the chroma."""
    analogue = partial(reference.from_nv12, rgb=reference.npp_rgb)
    return Work(
        f"nv12-{layout.lower()}", f"NV12 to {layout}", source,
        "clconvertscale chroma-resampler=nearest", "frames:nearest-chroma",
        gpu_peers=[
            cuda("nppiNV12ToRGB", "frames:nv12-to-rgb", ROUNDED, analogue),
            cuda("nppiNV12ToRGB_709CSC", "frames:nv12-to-rgb-709", ROUNDED),
        ],
        cpu_peers=[
            *opencv("nv12_to_bgrx", ROUNDED),
            libyuv("nv12-to-bgrx", FIXED_POINT),
            stock("videoconvertscale chroma-mode=none", Within(8, mean=2)),
        ],
        reference=reference.from_nv12,
        within=ROUNDED,
        becomes=replace(source, format=layout),
    )  # fmt: skip


def to_i420(source: Frames, resampler: str) -> Work:
    """OpenCV takes a block's first pixel for its chroma. The others average, which is no worse."""
    nearest = resampler == "nearest"
    return Work(
        f"{source.format.lower()}-i420{'-nearest' * nearest}",
        f"{source.format} to I420{', nearest chroma' * nearest}", source,
        f"clconvertscale chroma-resampler={resampler}", f"frames:{resampler}-chroma",
        gpu_peers=[cuda("nppiRGBToYCbCr420", "frames:rgb-to-i420", FIXED_POINT)],
        cpu_peers=[
            *opencv("bgrx_to_i420", ROUNDED) * nearest,
            libyuv("bgrx-to-i420", ALIKE if nearest else FIXED_POINT),
            stock("videoconvertscale" + " chroma-mode=none" * nearest, ALIKE),
        ],
        reference=partial(reference.to_i420, resampler),
        within=ROUNDED,
        becomes=replace(source, format="I420", colorimetry="bt601"),  # all that the peers have
    )  # fmt: skip


def scale(source: Frames, method: str, size: tuple[int, int], words: str) -> Work:
    """libyuv has no area method for RGB, and OpenCV's Lanczos does not widen when it shrinks."""
    layout = source.format.lower()
    # Nor does NPP's, but the GPU has no other peer: it takes 6 taps each way, at any ratio.
    npp_check = (
        (ALIKE, partial(reference.scaled, "lanczos-6")) if method == "lanczos" else [ROUNDED]
    )
    cpu_peers = {
        "bilinear": [
            *opencv("bilinear", ROUNDED),
            libyuv(f"scale-{layout}", FIXED_POINT),
            stock("videoconvertscale method=bilinear", Within(mean=5)),  # up to a pixel off
        ],
        "area": opencv("area", ROUNDED),
        "lanczos": [
            stock("videoconvertscale method=lanczos envelope=3", ALIKE),
            ffmpeg("scale", f"scale={size[0]}:{size[1]}:flags=lanczos", ALIKE),
        ],
    }
    return Work(
        f"{layout}-{method}", f"{source.format} to {words}, {method.replace('lan', 'Lan')}", source,
        f"clconvertscale add-borders=false method={method}", f"frames:{method}",
        gpu_peers=[cuda("nppiResizeSqrPixel", f"frames:{method}", *npp_check)],
        cpu_peers=cpu_peers[method],
        reference=partial(reference.scaled, method),
        within=ROUNDED,
        becomes=replace(source, width=size[0], height=size[1]),
    )  # fmt: skip


def turn(source: Frames) -> Work:
    return Work(
        "turn", f"quarter turn, {source.format}", source,
        "clconvertscale video-direction=90r", "frames:clockwise",
        gpu_peers=[
            cuda("nppiRotate", "frames:rotate"),
            cuda("nppiTranspose", "frames:transpose-upwards"),
        ],
        cpu_peers=[
            *opencv("turn", strips=True),
            libyuv("turn-nv12"),
            stock("videoflip video-direction=90r"),
        ],
        reference=reference.turned,
        becomes=replace(source, width=source.height, height=source.width),
    )  # fmt: skip


def undistort(source: Frames) -> Work:
    """The peers get their maps ready made. OpenCV's fixed-point ones have 32 steps to a pixel."""
    coarse = Within(4, mean=0.5)
    return Work(
        f"undistort-{source.format.lower()}", f"undistort, {source.format}", source,
        f"clwarp calibration={reference.calibration_file(source)}", "frames:undistort",
        gpu_peers=[cuda("nppiRemap", "frames:remap", coarse)] * (source.format != "NV12"),
        cpu_peers=[
            *opencv("remap_fixed", coarse, how=" fixed-point maps"),
            *opencv("remap_floats", coarse, how=" float maps"),
        ],
        reference=reference.undistorted,
        within=ROUNDED,
    )  # fmt: skip


def tensor(source: Frames, side: int) -> Work:
    analogue = partial(reference.tensor, rgb=reference.npp_rgb)
    return Work(
        "tensor", "NV12 to a 640x640 float tensor", source,
        f"cltensor width={side} height={side}", "frames:tensor",
        gpu_peers=[cuda("NPP NV12ToRGB, Resize, Copy, Scale", "frames:tensor", ALIKE, analogue)],
        cpu_peers=[
            *opencv("tensor", ALIKE),
            *opencv("tensor_scaled_first", ALIKE, strips=True, how=" scaling first"),
            libyuv("tensor", Within(mean=2)),
        ],
        reference=reference.tensor,
        within=ROUNDED,
        becomes=Frames(side, side, "tensor"),
    )  # fmt: skip


def detector_feed(source: Frames, side: int) -> Work:
    """GStreamer 1.22 makes no floats, so its line stops at the picture's planes of bytes."""
    work = tensor(source, side)
    planes = Frames(side, side * source.height // source.width, "RGBP")

    def picture(_source: Frames, _result: Frames, frame) -> list:
        top = (side - planes.height) // 2
        return [p[top:][: planes.height] * 255 for p in work.reference(source, work.result, frame)]

    line = stock("videoconvertscale method=bilinear", Within(mean=5), picture, planes)
    return replace(
        work, name="detector", title=f"detector feed: {work.title}", call="",
        cpu_peers=[*work.cpu_peers, line],
    )  # fmt: skip


def hdr_to_sdr(source: Frames) -> Work:
    """No stock element maps tones, and OpenCV has no call for HLG."""
    filters = (
        "zscale=min=2020_ncl:pin=2020:tin=arib-std-b67:rin=tv:t=linear:p=709:npl=203,"
        "format=gbrpf32le,tonemap=mobius:desat=0:peak=4.93,zscale=t=709:m=709:r=tv"
    )
    return Work(
        "hdr", "10-bit HLG to 8-bit BT.709", source, "clconvertscale",
        # FFmpeg lacks BT.2390's curve, so this shows only that it is the same picture.
        cpu_peers=[ffmpeg("zscale, tonemap", filters, Within(mean=16))],
        becomes=replace(source, format="I420", colorimetry="bt709"),
    )  # fmt: skip
