# SPDX-License-Identifier: MIT
"""Denoising and redaction."""

from dataclasses import replace

import reference
from contest import Entry, Within, Work, ffmpeg, module, opencv, stock
from frames import GRAIN, Frames

# Near its best for this grain. It takes no NV12, so the clock runs only between the conversions.
HQDN3D = "format=yuv420p,bench=start,hqdn3d=30:30:15:15"
LESS_GRAIN = Within(mean=0.5 * GRAIN)  # the input is off by 0.8 of it
SAME_PICTURE = Within(mean=8)  # by other methods


def denoise(source: Frames) -> Work:
    return Work(
        "denoise", "denoise, NV12", source, "cldenoise", "frames:denoise",
        cpu_peers=[ffmpeg("hqdn3d", f"{HQDN3D},bench=stop", LESS_GRAIN)],
        reference=reference.without_grain,
        within=LESS_GRAIN,
        remembers=True,
    )  # fmt: skip


def copy(work: Work) -> Entry:
    """The least that a filter over time touches: it reads two frames and writes two."""
    twice = replace(work, source=Frames(2 * work.source.size, 1, content="flat"))
    return Entry("a copy of two frames", lambda _: module("transfers:copy", twice))


def night_camera(source: Frames, width: int, height: int) -> Work:
    """No peer scales the colour, only OpenCV measures levels, and GStreamer has only a median."""
    line = (
        "videoconvertscale ! video/x-raw,format=I420,"
        f"width={source.width},height={source.height} ! videomedian lum-only=false ! "
        "videoconvertscale method=bilinear ! videobalance contrast=1.1"
    )
    filters = f"{HQDN3D},scale={width}:{height}:flags=fast_bilinear,eq=contrast=1.1,bench=stop"
    return Work(
        "night", "night camera", source,
        "cldenoise ! cllevels auto=true channels=brightness ! clconvertscale add-borders=false",
        cpu_peers=[
            *opencv("night_camera", SAME_PICTURE),
            ffmpeg("hqdn3d, scale, eq", filters, SAME_PICTURE),
            stock(line, SAME_PICTURE),
        ],
        becomes=replace(source, width=width, height=height),
        remembers=True,
    )  # fmt: skip


def redact(source: Frames, method: str) -> Work:
    boxes = ";".join(f"{x},{y},{side},{side}" for x, y, side in reference.faces(source))
    blurs = method == "blur"
    return Work(
        method, f"{method} 12 faces, NV12", source,
        f'clredact method={method} margin=0 rectangles="{boxes}"',
        cpu_peers=opencv(f"redact,{blurs:d}", Within(mean=1) if blurs else Within(1)),
    )  # fmt: skip


def redact_all(source: Frames) -> Work:
    return Work(
        "blur-all", "blur the whole frame, NV12", source, "clredact method=blur invert=true"
    )
