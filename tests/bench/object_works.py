# SPDX-License-Identifier: MIT
"""Counting objects, and finding motion."""

from dataclasses import replace

import numpy as np
from contest import Entry, Within, Work, module, opencv
from frames import Frames, discs

MAX_BLOBS = 256
# The count, and then the largest areas.
BLOB_LIST = Frames(1 + MAX_BLOBS, 1, "UINT32")


def copy(size: int) -> Entry:
    """The device's own copy, when it reads and writes `size` bytes in all."""
    work = Work("", "", Frames(size // 2, 1, content="flat"))
    return Entry("a copy of as many bytes", lambda _: module("transfers:copy", work))


def _areas(mask: np.ndarray) -> np.ndarray:
    """Of the 8-connected objects, by union-find over runs."""
    stride = mask.shape[1] + 1
    edges = np.flatnonzero(np.diff(np.pad(mask, ((0, 0), (0, 1))).ravel(), prepend=False))
    starts, ends = edges[::2], edges[1::2]
    firsts = np.searchsorted(ends, starts - stride).tolist()
    lasts = np.searchsorted(starts, ends - stride, side="right").tolist()
    parents = list(range(len(starts)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
        for above in range(first, last):
            parents[root(run)] = root(above)
    areas = np.bincount([root(run) for run in range(len(starts))], ends - starts)
    return areas[areas > 0]


def _listed(source: Frames, _result: Frames, frame: np.ndarray) -> list[np.ndarray]:
    areas = np.sort(_areas(source.planes(frame)[0] > 0))[::-1]
    return [np.pad([len(areas), *areas[:MAX_BLOBS]], (0, max(MAX_BLOBS - len(areas), 0)))]


def blobs(source: Frames) -> Work:
    """The element's list reaches the host frame by frame, and the call's stays on the device."""
    clean = source.content == "objects"
    return Work(
        "blobs" if clean else "blobs-specks",
        "blobs, 200 objects" if clean else "blobs, thresholded photograph", source,
        "clblobs", "objects:blobs",
        cpu_peers=[*opencv("blobs"), *opencv("blobs_16", how=" 16-bit labels") * clean],
        reference=_listed,
        becomes=BLOB_LIST,
        passes_on=True,
    )  # fmt: skip


def motion(source: Frames) -> Work:
    """MOG2 neither closes nor labels its mask, and is spared its search for shadows."""
    return Work(
        "motion", "motion mask", source, "clmotion output=mask", "objects:motion",
        cpu_peers=opencv("motion", Within(mean=1), strips=True, how=" MOG2"),
        reference=lambda *_: [discs(source, 1) * 255],
        within=Within(mean=1),
    )  # fmt: skip


def motion_bytes(work: Work) -> int:
    """Besides the frame and the mask, 4 bytes a pixel of state are read and written."""
    return work.bytes_touched + 8 * work.source.width * work.source.height


def inspection(source: Frames) -> Work:
    """GStreamer has no elements for it."""
    mask = replace(source, content="objects")
    return Work(
        "inspection", "inspection", source,
        "clblur ! clthreshold method=otsu ! clmorphology operation=open ! clblobs",
        cpu_peers=opencv("inspection"),
        reference=lambda *_: [np.array([len(_areas(discs(mask, 1)))])],
        becomes=Frames(1, 1, "UINT32"),
        passes_on=True,
        shows=lambda *_: [discs(mask, 1) * 255],
        within=Within(mean=6),  # the blur moves the outlines
    )  # fmt: skip
