# SPDX-License-Identifier: MIT
"""What the benchmark measures: every row, with its target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import geometry_works as geometry
import neighbourhood_works as near
import object_works as objects
import raw_works as raw
import tone_works as tone
import video_works as video
from contest import Entry, Work, module, pipeline
from frames import Frames

SIZES = {
    "4k": (3840, 2160),
    "1080p": (1920, 1080),
    "8k": (7680, 4320),
    "640x512": (640, 512),
    "64m": (8192, 8192),
}
SMOKE_SHRINKS = 10
# Microseconds that an element may add to its call on a GPU, and that a fused neighbour may add.
ELEMENT_US, NEIGHBOUR_US = 3, 0.5


@dataclass(frozen=True)
class Row:
    """Our element and our call against the fastest peer or, as a cost, against `yardsticks`."""

    table: str
    work: Work
    size: str
    feed: str
    peers: Sequence[Entry] = ()
    at_least: float | None = None  # for the call on a GPU, and for the element on a CPU
    over_call_us: float | None = None
    yardsticks: Sequence[Entry] = ()
    weight: float = 1  # scales the sum of the yardsticks' times to the work that ours does
    at_most: float | None = None
    over_yardstick_us: float | None = None
    witnesses: Sequence[Entry] = ()  # not timed: their outputs only check ours

    @property
    def name(self) -> str:
        return f"{self.table}/{self.work.name}/{self.size}"


def _renamed(work: Work, name: str, title: str) -> Work:
    return replace(work, name=name, title=title)


class Plan:
    """The rows for one class of device."""

    def __init__(self, gpu: bool, smoke: bool):
        self.gpu, self.smoke = gpu, smoke
        self.photo = self.frames("4k")
        self.feed = "device" if gpu else "pool"

    def rows(self) -> list[Row]:
        rows = []
        for table in (
            self.tone,
            self.geometry,
            self.raw,
            self.neighbourhoods,
            self.video,
            self.objects,
        ):
            rows += [*table("4k"), *table("1080p")]
        rows += [*self.thermal(), *self.library(), *self.jobs(), *self.fusion(), *self.growth()]
        rows += [*self.formats(), *self.channels(), *self.contents(), *self.transfers()]
        if self.smoke:  # other sizes, formats and contents run the same code
            firsts = {(row.table, row.work.name): row for row in reversed(rows)}
            rows = [row for row in rows if firsts[row.table, row.work.name] is row]
            rows = [row for row in rows if row.table not in ("formats", "contents")]
        return rows

    def shrunk(self, *lengths: int) -> tuple[int, ...]:
        return tuple(
            length // SMOKE_SHRINKS // 4 * 4 if self.smoke else length for length in lengths
        )

    def frames(self, size: str, layout: str = "GRAY8", **kind: str) -> Frames:
        return Frames(*self.shrunk(*SIZES[size]), layout, **kind)

    def contest(self, table: str, work: Work, size: str, gpu=None, cpu=None, at="4k") -> Row:
        """`gpu` and `cpu` are the targets, which hold at the size `at`."""
        peers = work.gpu_peers if self.gpu else work.cpu_peers
        target = (gpu if self.gpu else cpu) if size == at else None
        allowance = ELEMENT_US + NEIGHBOUR_US * work.elements.count("!")
        both = self.gpu and work.elements and work.call
        return Row(table, work, size, self.feed, peers, target, allowance if both else None)

    def cost(self, table: str, work: Work, size: str, feed: str, yardsticks: list, **limits) -> Row:
        return Row(table, replace(work, call=""), size, feed, yardsticks=yardsticks, **limits)

    def ours(self, label: str, work: Work, feed: str) -> Entry:
        return Entry(label, lambda _: pipeline(work.elements, work, feed))

    def tone(self, size: str) -> Iterator[Row]:
        gray, rgba, nv12 = (self.frames(size, layout) for layout in ("GRAY8", "RGBA", "NV12"))
        vbmi = "avx512vbmi" in Path("/proc/cpuinfo").read_text()
        interpolation = "trilinear" if self.gpu else "tetrahedral"
        targets = (0.95, 0.9) if size == "4k" else (None, 0.7)
        threshold = tone.threshold(gray, "trunc" if self.gpu else "binary")
        yield self.contest("tone", threshold, size, *targets, at=size)
        yield self.contest("tone", tone.table(gray), size, cpu=4 if vbmi else 3)
        yield self.contest("tone", tone.equalize(gray), size)
        yield self.contest("tone", tone.chain(gray), size, gpu=1.8)
        for work in tone.otsu, tone.clahe, tone.local_mean, tone.clstats:
            yield self.contest("tone", work(gray), size)
        yield self.contest("tone", tone.cube(rgba, 33, interpolation), size, gpu=2)
        if size == "4k" and self.gpu:  # the default, which NPP lacks
            work = tone.cube(rgba, 33, "tetrahedral")
            work = _renamed(work, "cube33-tetrahedral", f"{work.title}, tetrahedral")
            yield self.contest("tone", replace(work, gpu_peers=()), size)
        if size == ("4k" if self.gpu else "1080p"):
            yield self.contest("tone", tone.cube(rgba, 65, interpolation), size)
            yield self.contest("tone", tone.cube(nv12, 33, "tetrahedral"), size)
        if size == "4k" and not self.gpu:
            yield self.contest("tone", tone.gamma(nv12), size)

    def geometry(self, size: str) -> Iterator[Row]:
        # NPP has RGB and BT.709. OpenCV and libyuv are best at BGRx, and OpenCV has only BT.601.
        rgb = self.frames(size, "RGB" if self.gpu else "BGRx")
        nv12 = self.frames(size, "NV12", colorimetry="bt709")
        hd, half = self.shrunk(1280, 720), (nv12.width // 2, nv12.height // 2)
        if self.gpu:
            targets = [
                (geometry.from_nv12(nv12, "RGB"), 1.1),
                (geometry.to_i420(rgb, "linear"), 1.7),
                (geometry.scale(rgb, "bilinear", hd, "720p"), 1),
                (geometry.scale(rgb, "area", hd, "720p"), 1.3),
                (geometry.scale(rgb, "lanczos", hd, "720p"), 1.3),
                (geometry.turn(self.frames(size)), 3),
            ]
        else:
            targets = [
                (geometry.from_nv12(replace(nv12, colorimetry="bt601"), "BGRx"), 1.1),
                (geometry.to_i420(rgb, "nearest"), 1),
                (geometry.to_i420(rgb, "linear"), 1),
                (geometry.scale(nv12, "bilinear", half, "half size"), 1),
                (geometry.scale(nv12, "lanczos", half, "half size"), 2),
                (geometry.scale(rgb, "bilinear", hd, "720p"), 1.2),
                (geometry.scale(rgb, "area", self.shrunk(1366, 768), "1366x768"), 5),
                (geometry.turn(nv12), 3),
            ]
        for work, target in targets:
            yield self.contest("geometry", work, size, target, target)
        for layout, gpu, cpu in ("GRAY8", 2, 3), ("BGRx", None, 2), ("NV12", None, None):
            work = geometry.undistort(self.frames(size, layout))
            yield self.contest("geometry", work, size, gpu, cpu)
        yield self.contest("geometry", self.tensor(size), size, gpu=3.5, cpu=2, at="1080p")

    def tensor(self, size: str) -> Work:
        nv12 = self.frames(size, "NV12", colorimetry="bt709" if self.gpu else "bt601")
        return geometry.tensor(nv12, *self.shrunk(640))

    def neighbourhoods(self, size: str) -> Iterator[Row]:
        gray = self.frames(size)
        targets = [
            (near.gaussian(gray, 0.7), 5, 1.7),
            (near.gaussian(gray, 3), 8, 2),
            (near.gaussian(gray, 20), None, 8),
            (near.median(gray, 3), 3, 1.1),
            (near.median(gray, 5), 2.5, 1.2),
            (near.morphology(gray, "dilate" if self.gpu else "open", 5), None, 1.7),
            (near.morphology(gray, "dilate", 31), None, 1.5),
            (near.bilateral(gray), 2.5, 1.5),
            (near.canny(gray), 1.2, 2),
        ]
        if self.gpu:
            targets += [(near.dilate_by_mask(gray, 5), 12, None)]
            targets += [(near.dilate_by_mask(gray, 31), 100, None)]
        for work, gpu, cpu in targets:
            yield self.contest("neighbourhoods", work, size, gpu, cpu)
        if size == "4k":  # the largest sizes, whose time should be no longer
            wide = replace(near.gaussian(gray, 200), cpu_peers=(), gpu_peers=())
            boxes = (near.box(gray, side) for side in (5, 31, 255))
            for work in wide, *boxes, near.morphology(gray, "dilate", 255):
                yield self.contest("neighbourhoods", work, size)

    def video(self, size: str) -> Iterator[Row]:
        denoise = video.denoise(self.frames(size, "NV12", content="grainy"))
        row = self.contest("video", denoise, size, cpu=2)
        if self.gpu and size == "4k":
            row = replace(row, yardsticks=[video.copy(denoise)], at_most=5)
        yield row
        if size == "1080p":
            for method in "pixelate", "blur":
                yield self.contest("video", video.redact(self.frames(size, "NV12"), method), size)
            yield self.contest("video", video.redact_all(self.frames(size, "NV12")), size)

    def objects(self, size: str) -> Iterator[Row]:
        blobs = objects.blobs(self.frames(size, content="objects"))
        motion = objects.motion(self.frames(size, content="traffic"))
        specks = objects.blobs(self.frames(size, content="specks"))
        if not self.gpu:
            yield self.contest("objects", blobs, size, cpu=2)
            yield self.contest("objects", specks, size)
            # A pool may give the same buffer each time, and then nothing would move.
            yield replace(self.contest("objects", motion, size, cpu=4, at="1080p"), feed="own")
            return
        for work in blobs, specks, motion:
            yield replace(self.contest("objects", work, size), over_call_us=None)
        for work, touched in (blobs, blobs.bytes_touched), (motion, objects.motion_bytes(motion)):
            call = replace(work, name=f"{work.name}-call", elements="")
            if size == "4k":
                yield Row(
                    "objects", call, size, self.feed, yardsticks=[objects.copy(touched)], at_most=5
                )

    def raw(self, size: str) -> Iterator[Row]:
        mosaic = self.frames(size, content="bayer8")
        deep = self.frames(size, "GRAY16_LE", content="bayer16")
        yield self.contest("raw", raw.bilinear(mosaic, "RGB"), size, gpu=1.7, cpu=1.1)
        yield self.contest("raw", raw.develop(deep), size, gpu=5, cpu=3)
        if size != "4k":
            return
        if not self.gpu:
            yield self.contest("raw", raw.bilinear(mosaic, "BGRx"), size)
            yield self.contest("raw", raw.balance(self.frames(size, "NV12")), size)
        for base, changes in (
            (raw.bilinear(mosaic, "RGB"), ["method=malvar"]),
            (raw.develop(deep), ["method=malvar", "method=directional", "white-balance=auto"]),
        ):
            for change in changes:
                yardstick = self.ours("bilinear, with fixed gains", base, self.feed)
                yield self.cost("raw", raw.changed(base, change), size, self.feed, [yardstick])

    def thermal(self) -> Iterator[Row]:
        for size in "640x512", "4k":
            thermal = self.frames(size, "GRAY16_LE", content="thermal")
            for work in tone.equalize, tone.clahe:
                yield self.contest("thermal", work(thermal), size)

    def library(self) -> Iterator[Row]:
        for size in "4k", "1080p":
            for work in tone.histogram, tone.statistics, tone.integral:
                yield self.contest("library", work(self.frames(size)), size)
        yield self.contest(
            "library", tone.scan(self.frames("64m", "UINT32", content="noise")), "64m"
        )

    def bare(self, *ways: str) -> list[Entry]:
        labels = {"up": "pinned up", "down": "pinned down", "both": "both ways at once"}
        return [Entry(labels[way], partial(module, f"transfers:{way}")) for way in ways]

    def jobs(self) -> Iterator[Row]:
        grainy = self.frames("1080p", "NV12", content="grainy")
        mosaic = self.frames("1080p", "GRAY16_LE", content="bayer12")
        thermal = self.frames("640x512", "GRAY16_LE", content="thermal")
        hlg = self.frames("1080p", "I420_10LE", colorimetry="bt2100-hlg")
        bt601 = self.frames("1080p", "NV12", colorimetry="bt601")  # all that OpenCV has
        for work, size, target in (
            (video.night_camera(grainy, *self.shrunk(1280, 720)), "1080p", 3),
            (raw.raw_camera(mosaic), "1080p", 3),
            (objects.inspection(self.frames("1080p", content="parts")), "1080p", 3),
            (geometry.detector_feed(bt601, *self.shrunk(640)), "1080p", 2),
            (tone.thermal_camera(thermal), "640x512", 3),
            (geometry.hdr_to_sdr(hlg), "1080p", 3),
        ):
            if self.gpu:
                bare, witnesses = self.bare("up", "down"), work.cpu_peers
                yield self.cost("jobs", work, size, "pool", bare, at_most=1.3, witnesses=witnesses)
            else:
                yield self.contest("jobs", work, size, cpu=target, at=size)

    def transfers(self) -> Iterator[Row]:
        chain = tone.chain(self.photo)
        own = _renamed(chain, "chain-own", "chain, upstream brings its own memory")
        if not self.gpu:
            yield replace(self.contest("contents", replace(own, call=""), "4k"), feed="own")
            return
        pool = _renamed(chain, "chain", "chain, upstream uses our pool")
        yield self.cost("transfers", pool, "4k", "pool", self.bare("up", "down"), at_most=1.3)
        yield self.cost("transfers", own, "4k", "own", self.bare("up", "down"), at_most=2)
        queue = " ! queue max-size-buffers=2 max-size-bytes=0 max-size-time=0"
        queued = _renamed(chain, "chain-queue", "chain, our pool, and a queue before the sink")
        queued = replace(queued, elements=chain.elements + queue)
        yield self.cost("transfers", queued, "4k", "pool", self.bare("both"))

    def fusion(self) -> Iterator[Row]:
        one = self.ours("one cllut", tone.table(self.photo), self.feed)
        allowance = 7 * NEIGHBOUR_US if self.gpu else None
        eight = tone.eight_tables(self.photo)
        yield self.cost("fusion", eight, "4k", self.feed, [one], over_yardstick_us=allowance)

    def growth(self) -> Iterator[Row]:
        small = self.ours("16 frames of 1080p", tone.chain(self.frames("1080p")), self.feed)
        large = tone.chain(self.frames("8k"))
        yield self.cost("growth", large, "8k", self.feed, [small], weight=16, at_most=1)

    def formats(self) -> Iterator[Row]:
        for layout in "NV12", "YUY2", "RGBA", "GRAY16_LE":
            for make in partial(tone.threshold, mode="trunc"), tone.table, tone.equalize:
                gray, work = make(self.photo), make(self.frames("4k", layout))
                work = _renamed(work, f"{work.name}-{layout.lower()}", f"{work.title}, {layout}")
                yardstick = self.ours("as many bytes of GRAY8", gray, self.feed)
                weight = work.bytes_touched / gray.bytes_touched
                yield self.cost("formats", work, "4k", self.feed, [yardstick], weight=weight)

    def channels(self) -> Iterator[Row]:
        for size, layout, choice in (
            ("4k", "NV12", "brightness"),
            ("1080p", "NV12", "brightness"),
            ("4k", "RGBA", "brightness"),
            ("4k", "NV12", "rgb"),
        ):
            source = self.frames(size, layout)
            luma = self.ours("channels=luma", tone.auto_levels(source, "luma"), self.feed)
            yield self.cost("channels", tone.auto_levels(source, choice), size, self.feed, [luma])

    def contents(self) -> Iterator[Row]:
        """Counting and looking up are the steps whose time depends on what the frame shows."""
        for size, content in ("4k", "flat"), ("4k", "noise"), ("8k", "photo"):
            for make in tone.table, tone.chain, tone.clahe:
                work = make(self.frames(size, content=content))
                if content != "photo":
                    work = _renamed(work, f"{work.name}-{content}", f"{work.title}, {content}")
                yield replace(self.contest("contents", work, size), over_call_us=None)
