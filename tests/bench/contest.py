# SPDX-License-Identifier: MIT
"""What a work is, who can contend in it, and how close each must come to the right result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import native
import peers
from frames import Frames
from native import Native
from python_peer import CORES
from worker import AbsentError, Remote


@dataclass(frozen=True)
class Within:
    """Levels that an output may be off by: in any sample, and on average."""

    worst: float = float("inf")
    mean: float = float("inf")


EXACT = Within(0)


@dataclass(frozen=True)
class Entry:
    """A contender, not yet started."""

    label: str
    start: Callable[["Work"], object]
    within: Within = EXACT
    reference: Callable | None = None  # its own, if it does as much work or less by another formula
    becomes: Frames | None = None  # its own result, if it stops short of the work's


@dataclass(frozen=True)
class Work:
    """One job on one kind of frame. Without a reference, our own output stands in for it."""

    name: str
    title: str
    source: Frames
    elements: str = ""  # a launch line
    call: str = ""  # "module:recipe", for calls-module.c
    gpu_peers: Sequence[Entry] = ()
    cpu_peers: Sequence[Entry] = ()
    reference: Callable | None = None  # as in reference.py
    within: Within = EXACT
    becomes: Frames | None = None  # the result, if it is unlike the source
    measures: bool = False  # whether the source is read once more, ahead of the pass that writes
    passes_on: bool = False  # whether the element's output is its input, not the result
    shows: Callable | None = None  # a reference for that output, if earlier elements change it
    remembers: bool = False  # whether the result depends on earlier frames
    cube: int = 0  # the side of its 3D table

    @property
    def result(self) -> Frames:
        return self.becomes or self.source

    @property
    def output(self) -> Frames:
        """The frames that leave the last element."""
        return self.source if self.passes_on else self.result

    @property
    def bytes_touched(self) -> int:
        source = self.source
        measured = source.width * source.height if source.format == "NV12" else source.size
        return self.measures * measured + source.size + self.result.size


def module(name: str, work: Work) -> Native:
    return Native(*name.split(":"), work.source, work.result, cube=work.cube)


def pipeline(line: str, work: Work, feed: str) -> Native:
    started = Native("pipeline", line, work.source, work.output, feed)
    if work.passes_on:
        started.library.bench_leave_frames_unread(started.handle)
    return started


def cuda(label: str, name: str, within: Within = EXACT, reference=None) -> Entry:
    """`name` is "file:recipe", for cuda/file.cu."""

    def start(work: Work) -> Native:
        if "NVIDIA" not in native.device()[0]:
            raise AbsentError("CUDA")
        return module(f"cuda-{name}", work)

    return Entry(label, start, within, reference)


def libyuv(recipe: str, within: Within = EXACT) -> Entry:
    return Entry("libyuv", lambda work: module(f"libyuv:{recipe}", work), within)


def stock(line: str, within: Within = EXACT, reference=None, becomes=None) -> Entry:
    """A line of GStreamer's own elements. Each `videoconvertscale` gets a thread for each core."""
    label = ", ".join(part.split()[0] for part in line.split("!") if "/" not in part.split()[0])
    tuned = f"videoconvertscale n-threads={CORES} dither=none add-borders=false"

    def start(work: Work) -> Native:
        work = replace(work, becomes=becomes or work.becomes)
        return pipeline(line.replace("videoconvertscale", tuned), work, "pool")

    return Entry(label, start, within, reference, becomes)


def ffmpeg(label: str, filters: str, within: Within) -> Entry:
    return Entry(f"FFmpeg {label}", lambda w: peers.FFmpeg(filters, w.source, w.result), within)


def _in_python(worker, recipe: str, way: str, *arguments) -> Callable:
    def start(work: Work) -> Remote:
        file = str(work.source.file())
        return Remote(worker(), "open_job", recipe, work.source, work.result, file, way, *arguments)

    return start


def opencv(recipe: str, within: Within = EXACT, strips: bool = False, how: str = "") -> list[Entry]:
    """Each release with its own threads; with `strips`, also with a strip of rows to a core."""
    ways = {"whole": "", "strips": " in strips"} if strips else {"whole": ""}
    return [
        Entry(f"OpenCV {version}{how}{words}", _in_python(lambda w=worker: w, recipe, way), within)
        for version, worker in peers.opencv_releases().items()
        for way, words in ways.items()
    ]


def umat(recipe: str, within: Within = EXACT) -> list[Entry]:
    """Only for calls that OpenCV really runs on the device."""
    return [
        Entry(
            f"OpenCV {version} UMat",
            _in_python(lambda w=worker: w, recipe, "umat", native.device()[0]),
            within,
        )
        for version, worker in peers.opencv_releases().items()
    ]


def opencolorio(side: int, within: Within) -> Entry:
    return Entry(
        "OpenColorIO in strips", _in_python(peers.opencolorio, str(side), "strips"), within
    )
