# SPDX-License-Identifier: MIT
"""Debayering and colour balance. Mosaics go as gray frames, since stock caps have only 8 bits."""

from dataclasses import replace

import reference
from contest import Entry, Within, Work, cuda, opencv, pipeline, stock
from frames import SENSOR_GAINS, Frames

ROUNDED = Within(1)
# Other borders. NPP also finds green in a way of its own, and OpenCV takes chroma from one pixel.
SAME_INSIDE = Within(mean=0.5)
ALIKE = Within(mean=3)


def bilinear(source: Frames, layout: str) -> Work:
    as_bayer = f"video/x-bayer,format=rggb,width={source.width},height={source.height}"
    line = f"capssetter replace=true join=false caps={as_bayer},framerate=30/1 ! bayer2rgb"
    bayer2rgb = Entry("bayer2rgb", lambda work: pipeline(line, work, "own"), SAME_INSIDE)
    return Work(
        f"debayer-{layout.lower()}", f"bilinear debayer to {layout}", source,
        "cldebayer pattern=rggb method=bilinear", "frames:debayer",
        gpu_peers=[cuda("nppiCFAToRGB", "frames:debayer", ALIKE)],
        cpu_peers=[*opencv("debayer", SAME_INSIDE), *[bayer2rgb] * (layout == "BGRx")],
        reference=reference.debayered,
        within=ROUNDED,
        becomes=replace(source, format=layout),
    )  # fmt: skip


def develop(source: Frames) -> Work:
    """Bilinear, to BT.601's I420, which is all that the peers have."""
    matrix = ",".join(map(str, reference.SENSOR_MATRIX.ravel()))
    return Work(
        "develop", "16-bit Bayer, matrix, gamma, to I420", source,
        f"cldebayer pattern=rggb method=bilinear red-gain={SENSOR_GAINS[0]} "
        f"blue-gain={SENSOR_GAINS[1]} matrix={matrix} transfer=bt709", "frames:develop",
        gpu_peers=[cuda("NPP CFAToRGB, ColorTwist, LUT, RGBToYCbCr420", "frames:develop", ALIKE)],
        cpu_peers=opencv("develop", ALIKE, strips=True),
        reference=reference.developed,
        within=ROUNDED,
        becomes=replace(source, format="I420", colorimetry="bt601"),
    )  # fmt: skip


def changed(work: Work, setting: str) -> Work:
    """With a setting that no peer has."""
    name, title = f"{work.name}-{setting.partition('=')[2]}", f"{work.title}, but {setting}"
    return replace(
        work, name=name, title=title, elements=f"{work.elements} {setting}", reference=None
    )


def balance(source: Frames) -> Work:
    settings = "brightness=0.05 contrast=1.1 hue=0.1 saturation=1.2"
    return Work(
        "balance", f"brightness, contrast, hue and saturation, {source.format}", source,
        f"clbalance {settings}",
        cpu_peers=[stock(f"videobalance {settings}", ROUNDED)],
    )  # fmt: skip


def raw_camera(source: Frames) -> Work:
    """OpenCV has no method as good as our default, and is let off with bilinear.

    GStreamer 1.22 has no line for it: bayer2rgb takes only 8 bits, and nothing balances white.
    """
    return Work(
        "raw-camera", "raw camera: 12-bit Bayer, balanced and undistorted, to NV12", source,
        "cldebayer pattern=rggb bits=12 white-balance=auto transfer=bt709 ! "
        f"clwarp calibration={reference.calibration_file(source)}",
        cpu_peers=opencv("raw_camera", ALIKE, strips=True),
        becomes=replace(source, format="NV12", colorimetry="bt601"),
        measures=True,
    )  # fmt: skip
