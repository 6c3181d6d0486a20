# SPDX-License-Identifier: MIT
"""OpenCV's way to do each work. A Worker runs this once for each installed release.

A recipe takes the job and any number after a comma in its name. It makes what can be made ahead,
and gives the function that is timed.
"""

import json
import math

import cv2
import numpy as np
import reference
from frames import SENSOR_GAINS, Frames
from python_peer import CORES, Job
from worker import AbsentError

BAND_ROWS = 32
RELEASE = tuple(map(int, cv2.__version__.split(".")[:2]))


def version() -> str:
    return cv2.__version__


def open_job(recipe: str, source: Frames, result: Frames, path: str, way: str, device="") -> Job:
    job = Job(source, result, path, way)
    job.begin = lambda: cv2.setNumThreads(CORES if job.strips == 1 else 1)
    job.place = cv2.UMat if way == "umat" else np.asarray
    if way == "umat":
        # Without the device, UMat silently runs on the host.
        if not cv2.ocl.useOpenCL() or cv2.ocl.Device.getDefault().name() != device:
            raise AbsentError("UMat does not run on this device")
        job.frames = [list(map(cv2.UMat, planes)) for planes in job.frames]
        job.out, job.finish = list(map(cv2.UMat, job.out)), cv2.ocl.finish
    name, *numbers = recipe.split(",")
    job.call = globals()[name](job, *map(json.loads, numbers))
    return job


def _threshold(job: Job, kind: int):
    return lambda src: [cv2.threshold(src, 127, 255, kind, *job.out)]


def binary(job: Job):
    return _threshold(job, cv2.THRESH_BINARY)


def trunc(job: Job):
    return _threshold(job, cv2.THRESH_TRUNC)


def otsu(job: Job):
    return _threshold(job, cv2.THRESH_BINARY | cv2.THRESH_OTSU)


def table(job: Job):
    curve = job.place(reference.curve().astype("u1"))
    return lambda src: cv2.LUT(src, curve, *job.out)


def gamma(job: Job):
    curve = reference.gamma()
    return lambda luma, chroma: (cv2.LUT(luma, curve, job.out[0]), chroma)


def _counts(job: Job, src: np.ndarray) -> np.ndarray:
    bins = 1 << 8 * src.itemsize
    strips = job.each(lambda rows: cv2.calcHist([rows], [0], None, [bins], [0, bins]), src)
    return sum(counts.ravel().astype("i4") for counts in strips)


def histogram(job: Job):
    return lambda src: (_counts(job, src),)


def _equalize_then(job: Job, then: np.ndarray | None):
    def call(src):
        levels = reference.equalizing(_counts(job, src), np.iinfo(src.dtype).max).astype(src.dtype)
        levels = levels if then is None else then[levels]
        if src.itemsize == 2 and RELEASE < (4, 13):  # which cannot look 16-bit samples up
            return job.each(lambda a, b: levels.take(a, out=b, mode="clip"), src, *job.out)
        return job.each(lambda a, b: cv2.LUT(a, levels, b), src, *job.out)

    return call


def equalize(job: Job):
    return _equalize_then(job, None)


def chain(job: Job):
    """The curve and the threshold are folded into the equalizing table."""
    return _equalize_then(job, ((reference.curve() > 127) * 255).astype("u1"))


def equalize_hist(job: Job):
    return lambda src: cv2.equalizeHist(src, *job.out)


def otsu_by_hand(job: Job):
    def call(src):
        counts = _counts(job, src).astype("f8")
        pixels, light = counts.cumsum(), (counts * np.arange(256)).cumsum()
        spread = (light[-1] * pixels - light * pixels[-1]) ** 2
        level = int(np.argmax(spread / (pixels * (pixels[-1] - pixels)).clip(1)))
        job.each(lambda a, b: cv2.threshold(a, level, 255, cv2.THRESH_BINARY, b), src, *job.out)

    return call


def clahe(job: Job):
    apply = cv2.createCLAHE(2, (8, 8)).apply
    return lambda src: apply(src, *job.out)


def local_mean(job: Job):
    how = 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 31, 5
    return _around(job, 15, lambda a, b: cv2.adaptiveThreshold(a, *how, b))


def statistics(job: Job):
    def strip(rows):
        mean, deviation = (value.item() for value in cv2.meanStdDev(rows))
        return *cv2.minMaxLoc(rows)[:2], mean * rows.size, (deviation**2 + mean**2) * rows.size

    def call(src):
        lows, highs, sums, squares = zip(*job.each(strip, src), strict=True)
        mean = sum(sums) / src.size
        job.buffer[:] = (
            min(lows),
            max(highs),
            mean,
            max(sum(squares) / src.size - mean**2, 0) ** 0.5,
        )

    return call


def integral(job: Job):
    return lambda src: cv2.integral(src, job.out[0].view("i4"))


def nv12_to_bgrx(job: Job):
    return lambda luma, chroma: cv2.cvtColorTwoPlane(
        luma, chroma, cv2.COLOR_YUV2BGRA_NV12, *job.out
    )


def bgrx_to_i420(job: Job):
    out = job.buffer.reshape(-1, job.result.width)
    return lambda src: cv2.cvtColor(src, cv2.COLOR_BGRA2YUV_I420, out)


def _resize(job: Job, method: int):
    return lambda *planes: [
        cv2.resize(src, out.shape[1::-1], out, interpolation=method)
        for src, out in zip(planes, job.out, strict=True)
    ]


def bilinear(job: Job):
    return _resize(job, cv2.INTER_LINEAR)


def area(job: Job):
    return _resize(job, cv2.INTER_AREA)


def turn(job: Job):
    def strip(planes, part):
        for src, out in zip(planes, job.out, strict=True):
            cv2.rotate(src[:, part(len(out))], cv2.ROTATE_90_CLOCKWISE, out[part(len(out))])

    return lambda *planes: job.each_part(lambda part: strip(planes, part))


def _remap(job: Job, prepare):
    maps = [
        prepare(*reference.lens_maps(job.source, job.source.height // len(out))) for out in job.out
    ]
    return lambda *planes: [
        cv2.remap(src, *pair, cv2.INTER_LINEAR, out)
        for src, pair, out in zip(planes, maps, job.out, strict=True)
    ]


def remap_fixed(job: Job):
    return _remap(job, lambda x, y: cv2.convertMaps(x, y, cv2.CV_16SC2))


def remap_floats(job: Job):
    return _remap(job, lambda x, y: (x, y))


def _tensor_parts(job: Job) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """The picture's place in each plane, between bars drawn once; and room for its bytes."""
    side = job.result.width
    height = side * job.source.height // job.source.width
    job.buffer[:] = reference.TENSOR_PAD / 255
    picture = [plane[(side - height) // 2 :][:height] for plane in job.out]
    return picture, np.zeros((height, side, 3), "u1"), np.zeros((3, height, side), "u1")


def _to_floats(rgb: np.ndarray, planes, picture):
    for plane, out in zip(cv2.split(rgb, list(planes)), picture, strict=True):
        np.multiply(plane, np.float32(1 / 255), out=out, dtype="f4")


def tensor(job: Job):
    picture, small, planes = _tensor_parts(job)
    rgb = np.zeros((job.source.height, job.source.width, 3), "u1")

    def call(luma, chroma):
        cv2.cvtColorTwoPlane(luma, chroma, cv2.COLOR_YUV2RGB_NV12, rgb)
        _to_floats(cv2.resize(rgb, small.shape[1::-1], small), planes, picture)

    return call


def tensor_scaled_first(job: Job):
    """Only the pixels that are kept get converted."""
    picture, small, planes = _tensor_parts(job)
    # A strip must be whole rows of the chroma and of the result, or its grid would shift.
    rows = math.gcd(len(small), job.source.height // 2)
    job.strips = max(count for count in range(1, job.strips + 1) if rows % count == 0)
    matrix = np.linalg.inv(reference.rgb_to_yuv(job.source.colorimetry)).T
    matrix = np.column_stack([matrix, -matrix @ [16, 128, 128]]).astype("f4")

    def strip(luma, chroma, rgb, *parts):
        yuv = cv2.merge([cv2.resize(plane, rgb.shape[1::-1]) for plane in (luma, chroma)])
        _to_floats(cv2.transform(yuv, matrix, rgb), parts[:3], parts[3:])

    return lambda luma, chroma: job.each(strip, luma, chroma, small, *planes, *picture)


def _around(job: Job, reach: int, function):
    """`function(src, out)` on the frame, or on strips that take `reach` rows beyond them along."""
    if job.strips == 1:
        return lambda src: [function(src, *job.out)]
    outputs = {}

    def strip(src, rows: slice):
        top = max(rows.start - reach, 0)
        wider = src[top : rows.stop + reach]
        outputs[rows.start] = out = function(wider, outputs.get(rows.start))
        return out[rows.start - top : rows.stop - top]

    return lambda src: tuple(job.each_part(lambda part: strip(src, part(len(src)))))


def gaussian(job: Job, sigma: float):
    return _around(job, round(3 * sigma) + 1, lambda a, b: cv2.GaussianBlur(a, (0, 0), sigma, b))


def box(job: Job, size: int):
    return _around(job, size // 2, lambda a, b: cv2.blur(a, (size, size), b))


def median(job: Job, size: int):
    return _around(job, size // 2, lambda a, b: cv2.medianBlur(a, size, b))


def bilateral(job: Job, size: int):
    return _around(job, size // 2, lambda a, b: cv2.bilateralFilter(a, size, 25, 2, b))


def dilate_rect(job: Job, size: int):
    square = np.ones((size, size), "u1")
    return _around(job, size // 2, lambda a, b: cv2.dilate(a, square, b))


def open_rect(job: Job, size: int):
    square = np.ones((size, size), "u1")
    return _around(job, size - 1, lambda a, b: cv2.morphologyEx(a, cv2.MORPH_OPEN, square, b))


def canny(job: Job):
    return lambda src: cv2.Canny(src, 50, 150, *job.out)


def night_camera(job: Job):
    """Its smallest edge-preserving filter, and half of the last result where little has changed."""
    luma, chroma = job.frames[0]
    last = [luma.copy(), chroma[..., 0].copy(), chroma[..., 1].copy()]
    size = job.result.width, job.result.height

    def denoised(plane: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        smooth = cv2.bilateralFilter(plane, 3, 30, 2)
        mixed = cv2.addWeighted(smooth, 0.5, earlier, 0.5, 0)
        moves = cv2.threshold(cv2.absdiff(smooth, earlier), 20, 255, cv2.THRESH_BINARY)[1]
        return cv2.copyTo(smooth, moves, mixed)

    def call(luma: np.ndarray, chroma: np.ndarray):
        last[:] = map(denoised, [luma, *cv2.split(chroma)], last)
        below = cv2.calcHist(last[:1], [0], None, [256], [0, 256]).cumsum() / luma.size
        black, white = below.searchsorted([0.005, 0.995])
        gain = 255 / (white - black)
        small = cv2.resize(last[0], size)
        cv2.addWeighted(small, gain, small, 0, -black * gain, job.out[0])
        cv2.resize(cv2.merge(last[1:]), (size[0] // 2, size[1] // 2), job.out[1])

    return call


def thermal_camera(job: Job):
    """The table spans only the frame's levels, and the palette is in YUV, so no RGB is made."""
    inferno = cv2.applyColorMap(np.arange(256, dtype="u1"), cv2.COLORMAP_INFERNO).reshape(256, 3)
    yuv = (inferno[:, ::-1] @ reference.rgb_to_yuv("bt709") + [16, 128, 128]).round()
    lumas, chromas = yuv[:, 0].astype("u1"), yuv[None, :, 1:].astype("u1")
    table = np.zeros(65536, "u1")
    index, luma = np.zeros((2, job.source.height, job.source.width), "u1")
    pairs = np.zeros_like(job.out[1])

    def colour(src, index, pairs, luma, chroma):
        if RELEASE >= (4, 13):
            cv2.LUT(src, table, index)
        else:
            table.take(src, out=index, mode="clip")
        cv2.LUT(index, lumas, luma)
        cv2.LUT(cv2.merge([index, index], pairs), chromas, chroma)

    def call(src):
        low, high = map(int, cv2.minMaxLoc(src)[:2])
        bins = [high + 1 - low], [low, high + 1]
        counts = sum(job.each(lambda rows: cv2.calcHist([rows], [0], None, *bins), src))
        table[low : high + 1] = reference.equalizing(counts.ravel().clip(0, src.size // 100), 255)
        job.each(colour, src, index, pairs, luma, job.out[1])
        cv2.resize(luma, job.out[0].shape[::-1], job.out[0])

    return call


def redact(job: Job, blurs: bool):
    boxes = reference.faces(job.source)

    def call(*planes: np.ndarray):
        for shift, (plane, out) in enumerate(zip(planes, job.out, strict=True)):
            np.copyto(out, plane)
            for x, y, side in np.array(boxes) >> shift:
                part = slice(y, y + side), slice(x, x + side)
                cells = cv2.resize(plane[part], (6, 6), interpolation=cv2.INTER_AREA)
                how = cv2.INTER_LINEAR if blurs else cv2.INTER_NEAREST
                cv2.resize(cells, (int(side), int(side)), out[part], interpolation=how)

    return call


def blobs(job: Job, labels_type: str = "i4"):
    labels = np.zeros((job.source.height, job.source.width), labels_type)
    depth = cv2.CV_32S if labels_type == "i4" else cv2.CV_16U

    def call(src):
        areas = cv2.connectedComponentsWithStats(src, labels, ltype=depth)[2][1:, cv2.CC_STAT_AREA]
        kept = min(len(areas), len(job.buffer) - 1)
        job.buffer[0], job.buffer[1 + kept :] = len(areas), 0
        if kept:
            job.buffer[1 : 1 + kept] = np.sort(np.partition(areas, -kept)[-kept:])[::-1]

    return call


def blobs_16(job: Job):
    return blobs(job, "u2")


def motion(job: Job):
    models = {}

    def strip(src, rows: slice):
        if rows.start not in models:
            models[rows.start] = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        models[rows.start].apply(src[rows], job.out[0][rows], 0.01)

    def output(index: int) -> bytes:
        """From a new model, since MOG2 learns objects that keep coming back to the same places."""
        models.clear()
        job.call(*job.frames[0])
        return Job.output(job, index)

    job.output = output
    return lambda src: job.each_part(lambda part: strip(src, part(len(src))))


def inspection(job: Job):
    first, second = np.zeros((2, job.source.height, job.source.width), "u1")
    square, labels = np.ones((3, 3), "u1"), np.zeros(first.shape, "i4")

    def call(src):
        cv2.GaussianBlur(src, (0, 0), 2, first)
        cv2.threshold(first, 0, 255, cv2.THRESH_OTSU, first)
        cv2.morphologyEx(first, cv2.MORPH_OPEN, square, second)
        job.buffer[0] = cv2.connectedComponentsWithStats(second, labels)[0] - 1

    return call


# OpenCV names a pattern by its second row and column, so its BG is RGGB.
def debayer(job: Job):
    code = cv2.COLOR_BayerBG2RGB if job.result.format == "RGB" else cv2.COLOR_BayerBG2BGRA
    return lambda src: cv2.cvtColor(src, code, *job.out)


def _look_up_deep(levels: np.ndarray, table: np.ndarray) -> np.ndarray:
    return cv2.LUT(levels, table) if RELEASE >= (4, 13) else table.take(levels, mode="clip")


def _each_band(job: Job, function):
    """Calls `function` with the first and last row of bands that stay in the cache."""

    def strip(part):
        pairs = part(job.source.height // 2)
        for top in range(2 * pairs.start, 2 * pairs.stop, BAND_ROWS):
            function(top, min(top + BAND_ROWS, 2 * pairs.stop))

    job.each_part(strip)


def _demosaic_band(mosaic: np.ndarray, top: int, end: int) -> np.ndarray:
    above = min(top, 2)
    return cv2.cvtColor(mosaic[top - above : end + 2], cv2.COLOR_BayerBG2RGB)[above:][: end - top]


def _band_to_i420(job: Job, rgb: np.ndarray, top: int):
    luma, u, v = job.out
    rows, yuv = len(rgb), cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    luma[top:][:rows] = yuv[:rows]
    u[top // 2 :][: rows // 2], v[top // 2 :][: rows // 2] = yuv[rows:].reshape(2, rows // 2, -1)


def develop(job: Job):
    """The gains are folded into the matrix."""
    matrix = (reference.SENSOR_MATRIX * [SENSOR_GAINS[0], 1, SENSOR_GAINS[1]]).astype("f4")
    curve = reference.bt709(np.arange(65536) / 65535).round().astype("u1")

    def band(mosaic, top: int, end: int):
        light = cv2.transform(_demosaic_band(mosaic, top, end), matrix)
        _band_to_i420(job, _look_up_deep(light, curve), top)

    return lambda mosaic: _each_band(job, lambda top, end: band(mosaic, top, end))


def raw_camera(job: Job):
    """The gains are folded into the curve, and the lens is corrected in 4:2:0."""
    height, width = job.source.height, job.source.width
    luma, chroma = np.zeros((height, width), "u1"), np.zeros((height // 2, width // 2, 2), "u1")
    maps = [cv2.convertMaps(*reference.lens_maps(job.source, n), cv2.CV_16SC2) for n in (1, 2)]
    light = np.arange(4096, dtype="f4") / 4095
    curve, curves = reference.bt709(light).round().astype("u1"), np.zeros((1, 65536, 3), "u1")

    def means(pairs):
        red, green = cv2.mean(pairs[:, :width].reshape(len(pairs), -1, 2))[:2]
        other_green, blue = cv2.mean(pairs[:, width:].reshape(len(pairs), -1, 2))[:2]
        return red, (green + other_green) / 2, blue

    def band(mosaic, top: int, end: int):
        rgb = _demosaic_band(mosaic, top, end)
        if RELEASE >= (4, 13):
            rgb = cv2.LUT(rgb, curves)
        else:
            rgb = cv2.merge([curves[0, :4096, c].take(rgb[..., c], mode="clip") for c in range(3)])
        rows, yuv = end - top, cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
        luma[top:end] = yuv[:rows]
        cv2.merge(list(yuv[rows:].reshape(2, rows // 2, -1)), chroma[top // 2 : end // 2])

    def remap(part):
        for src, pair, out in zip((luma, chroma), maps, job.out, strict=True):
            rows = part(len(out))
            cv2.remap(src, pair[0][rows], pair[1][rows], cv2.INTER_LINEAR, out[rows])

    def call(mosaic):
        colours = np.sum(job.each(means, mosaic.reshape(height // 2, -1)), axis=0)
        levels = np.arange(4096)[:, None] * (colours[1] / colours) + 0.5
        curves[0, :4096] = curve.take(levels.astype("i4"), mode="clip")
        _each_band(job, lambda top, end: band(mosaic, top, end))
        job.each_part(remap)

    return call
