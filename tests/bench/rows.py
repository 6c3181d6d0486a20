# SPDX-License-Identifier: MIT
"""What the benchmark measures: every row, with its peers and its target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import peers
import works
from frames import Frames
from native import Native

SIZES = {"1080p": (1920, 1080), "4k": (3840, 2160), "8k": (7680, 4320), "vga": (640, 512)}
SMOKE_SIZES = {"1080p": (64, 36), "4k": (128, 72), "8k": (256, 144), "vga": (80, 64)}
TITLES = {
    "truncate": "threshold",
    "otsu": "Otsu",
    "clahe": "CLAHE",
    "mean": "local mean, block 31",
    "integral": "integral image",
    "scan": "scan of uint32",
    "cube33": "3D table, 33 points",
    "cube65": "3D table, 65 points",
    "eight": "eight cllut",
}
NPP_CALLS = {
    "truncate": "nppiThreshold",
    "table": "nppiLUTPalette",
    "histogram": "nppiHistogramEven",
    "equalize": "NPP histogram, host table, LUT",
    "chain": "NPP equalize, LUTPalette, CompareC",
    "statistics": "nppiMinMax, nppiMean_StdDev",
    "integral": "nppiIntegral",
    "cube33": "nppiLUT_Trilinear",
    "cube65": "nppiLUT_Trilinear",
}
GPU_TARGETS = {
    "truncate": 0.95,
    "table": 1.7,
    "histogram": 1.5,
    "equalize": 2.5,
    "chain": 3,
    "statistics": 3,
    "integral": 4,
    "clahe": 3,
}
CPU_TARGETS = {
    "threshold": 0.9,
    "table": 2.5,
    "equalize": 1.5,
    "otsu": 1.7,
    "chain": 3,
    "clahe": 2,
    "mean": 2,
}


@dataclass(frozen=True)
class Entry:
    """A contender, not yet started."""

    label: str
    start: Callable
    tolerance: float | None = 0  # levels it may differ from ours by; None if it does other work
    weight: float = 1  # scales its time to the amount of work that ours does


@dataclass(frozen=True)
class Row:
    """With `at_most`, the ratio is our time over the sum of the rivals'. Otherwise it is the
    fastest rival's time over ours. `others` are timed and checked, but not judged by."""

    name: str
    title: str
    work: str
    frames: Frames
    ours: Entry
    rivals: list[Entry]
    others: list[Entry] = field(default_factory=list)
    at_least: float | None = None
    at_most: float | None = None


def call(work: str, frames: Frames) -> Entry:
    return Entry("ours", partial(Native, "calls", work, frames))


def pipeline(work: str, frames: Frames, feed: str, tail: str = "") -> Entry:
    return Entry(
        "ours", lambda: Native("pipeline", work, frames, works.elements(work, frames) + tail, feed)
    )


def yardstick(label: str, entry: Entry, weight: float = 1) -> Entry:
    return replace(entry, label=label, tolerance=None, weight=weight)


def element(text: str, work: str, frames: Frames) -> Entry:
    return Entry(text.split()[0], partial(Native, "pipeline", work, frames, text, "pool"))


def opencv(work: str, frames: Frames, umat: bool = False) -> list[Entry]:
    # Its OpenCL kernels round differently from its own CPU code.
    tolerance = int(umat and work in ("clahe", "equalize"))
    return [
        Entry(
            f"OpenCV {version}{' UMat' * umat}",
            partial(peers.OpenCV, version, umat, work, frames),
            tolerance,
        )
        for version in peers.opencv_releases()
    ]


def gpu_peers(work: str, frames: Frames) -> list[Entry]:
    if work == "scan":
        return [Entry("cub::DeviceScan", partial(Native, "cub", work, frames))]
    if work not in NPP_CALLS:
        return opencv(work, frames, umat=True) + (
            opencv(work, frames) if frames.dtype == "u2" else []
        )
    if frames.format == "NV12":
        return []
    # NPP holds a cube in bytes, and its interpolation truncates.
    found = [
        Entry(
            NPP_CALLS[work], partial(Native, "npp", work, frames), 3 if works.cube_side(work) else 0
        )
    ]
    if work == "table":
        found.append(
            Entry("nppiLUT_Linear", partial(Native, "npp", work, frames, "table-linear"), 1)
        )
    return found


def cpu_peers(work: str, frames: Frames) -> list[Entry]:
    if works.cube_side(work):
        # FFmpeg truncates, and takes YUV through 8-bit RGB and its own chroma filters.
        return [
            Entry(
                "FFmpeg lut3d",
                partial(peers.FFmpeg, work, frames),
                1 if frames.format == "RGBA" else 12,
            )
        ]
    if work == "gamma":
        return [element("gamma gamma=1.5", work, frames)]
    return [] if work == "scan" else opencv(work, frames)


class Plan:
    """The rows for one class of device. A name reads table/work[/variant]."""

    def __init__(self, gpu: bool, mode: str):
        self.gpu, self.mode = gpu, mode
        self.sizes = SMOKE_SIZES if mode == "smoke" else SIZES
        self.photo = self.frames()
        self.feed = "device" if gpu else "pool"

    def frames(self, size: str = "4k", **kind: str) -> Frames:
        return Frames(*self.sizes[size], **kind)

    def rows(self) -> list[Row]:
        rows = [*self.main_table(), *self.fusion()]
        rows += [*self.transfers()] if self.gpu else []
        rows += [*self.scaling()]
        if self.mode == "short":
            judged = [row for row in rows if row.at_least or row.at_most]
            return [row for row in judged if row.frames.content != "thermal"]
        rows += [
            *(self.elements() if self.gpu else self.cpu_calls()),
            *self.formats(),
            *self.variants(),
        ]
        return rows

    def contest(
        self, table: str, work: str, frames: Frames, variant: str = "", target: float | None = None
    ) -> Row:
        feed = {"elements": "device", "pipeline": "pool"}.get(table)
        ours = pipeline(work, frames, feed) if feed else call(work, frames)
        rivals, others = (gpu_peers if self.gpu else cpu_peers)(work, frames), []
        if not self.gpu and work == "equalize" and frames.format == "GRAY8":
            rivals, others = [element("cvequalizehist", work, frames)], rivals
        # OpenCV's OpenCL kernels take seconds to compile on a CPU, and are far behind there.
        with_umat = ("truncate", "table", "equalize", "chain") if self.gpu else ("equalize",)
        if self.mode == "full" and target and not variant and work in with_umat:
            others += opencv(work, frames, umat=True)
        words = [work.replace("truncate", "threshold"), *variant.lower().replace(",", "").split()]
        title = ", ".join(filter(None, [TITLES.get(work, work), variant]))
        return Row("/".join([table, *words]), title, work, frames, ours, rivals, others, target)

    def main_table(self) -> Iterator[Row]:
        table, size = ("calls", "4k") if self.gpu else ("pipeline", "1080p")
        for work, target in (GPU_TARGETS if self.gpu else CPU_TARGETS).items():
            yield self.contest(table, work, self.photo, target=target)
        rgba = self.frames(size, format="RGBA")
        yield self.contest(
            table, "cube33", rgba, f"{size.replace('k', 'K')} RGBA", 1 if self.gpu else 5
        )
        yield self.contest(table, "cube65", rgba, f"{size.replace('k', 'K')} RGBA")
        if self.gpu:
            yield self.contest(table, "scan", self.array(), target=0.9)
        for size, words in ("vga", "640x512"), ("4k", "4K"):
            thermal = self.frames(size, format="GRAY16_LE", content="thermal")
            for work in "equalize", "clahe":
                yield self.contest(table, work, thermal, f"{words} thermal", 1)
        if not self.gpu:
            for work in "cube33", "cube65":
                yield self.contest(table, work, self.frames("1080p", format="NV12"), "1080p NV12")
            yield self.contest(table, "gamma", self.frames(format="NV12"), "NV12")
            row = self.contest(table, "chain", self.photo, "upstream's memory")
            yield replace(row, name="pipeline/chain/own", ours=pipeline("chain", self.photo, "own"))

    def array(self) -> Frames:
        side = 128 if self.mode == "smoke" else 8192
        return Frames(side, side, "UINT32", "noise")

    def cpu_calls(self) -> Iterator[Row]:
        for work in "histogram", "statistics", "integral":
            yield self.contest("calls", work, self.photo)
        yield self.contest("calls", "scan", self.array())

    def elements(self) -> Iterator[Row]:
        for work in "truncate", "table", "equalize", "chain", "otsu", "clahe", "mean":
            yield self.contest("elements", work, self.photo)
        for layout in "RGBA", "NV12":
            for work in "cube33", "cube65":
                yield self.contest("elements", work, self.frames(format=layout), layout)

    def variants(self) -> Iterator[Row]:
        kinds = {kind: self.frames(content=kind) for kind in ("flat", "noise")}
        kinds |= {"1080p": self.frames("1080p"), "8K": self.frames("8k")}
        for variant, frames in kinds.items():
            for work in GPU_TARGETS if self.gpu else CPU_TARGETS:
                row = self.contest("calls" if self.gpu else "pipeline", work, frames, variant)
                yield replace(row, name="frames/" + row.name.split("/", 1)[1])

    def transfers(self) -> Iterator[Row]:
        queue = " ! queue max-size-buffers=2 max-size-bytes=0 max-size-time=0"
        for name, title, feed, tail, parts, limit in (
            ("pool", "upstream uses our pool", "pool", "", ["pinned up", "pinned down"], 1.3),
            (
                "queue",
                "the same with a queue before the sink",
                "pool",
                queue,
                ["both ways at once"],
                1.5,
            ),
            (
                "own",
                "upstream brings its own memory",
                "own",
                "",
                ["ordinary up", "pinned down"],
                1.15,
            ),
        ):
            ours = pipeline("chain", self.photo, feed, tail)
            rivals = [yardstick(part, call(part, self.photo)) for part in parts]
            yield Row(f"transfers/{name}", title, "chain", self.photo, ours, rivals, at_most=limit)

    def fusion(self) -> Iterator[Row]:
        feeds = {"pool": "host to host"} | ({"device": "on the device"} if self.gpu else {})
        for feed, words in feeds.items():
            one = yardstick("one cllut", pipeline("table", self.photo, feed))
            ours = pipeline("eight", self.photo, feed)
            yield Row(
                f"fusion/{feed}",
                f"eight cllut, {words}",
                "eight",
                self.photo,
                ours,
                [one],
                at_least=0.8,
            )

    def scaling(self) -> Iterator[Row]:
        small, large = self.frames("1080p"), self.frames("8k")
        base = yardstick("16 frames of 1080p", pipeline("chain", small, self.feed), 16)
        ours = pipeline("chain", large, self.feed)
        yield Row("scaling/chain", "chain, 8K", "chain", large, ours, [base], at_most=1)

    def formats(self) -> Iterator[Row]:
        for layout in "NV12", "YUY2", "RGBA", "GRAY16_LE":
            frames = self.frames(format=layout)
            for work in "truncate", "table", "equalize":
                weight = works.bytes_touched(work, frames) / works.bytes_touched(work, self.photo)
                gray = yardstick(
                    "as many bytes of GRAY8", pipeline(work, self.photo, self.feed), weight
                )
                title = TITLES.get(work, work)
                ours = pipeline(work, frames, self.feed)
                yield Row(
                    f"formats/{title}/{layout.lower()}",
                    f"{title}, {layout}",
                    work,
                    frames,
                    ours,
                    [gray],
                    at_most=3,
                )
