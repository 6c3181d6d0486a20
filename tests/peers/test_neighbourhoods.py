# SPDX-License-Identifier: MIT
"""The neighbourhood filters against OpenCV, on photographs and noise, across the seams of tiles,
and with kernels larger than the frame."""

import os
import unittest
from functools import partial

import numpy as np
from launching import case, optional, run, scenes

cv2 = optional("cv2")
samples = optional("skimage.data")
THOROUGH = bool(os.environ.get("CLFILTERS_TEST_THOROUGH"))
# Wider and higher than a tile of either tuning, and then smaller than most kernels.
WIDE, HIGH, TINY = (4171, 70), (150, 1100), ((1, 1), (2, 9), (7, 3))


def pictures(width, height, dtype=np.uint8, channels=()):
    """Noise, shading, stripes of black and white, and a photograph."""
    noise, shading, *_ = scenes(width, height, dtype, channels)
    top = np.iinfo(dtype).max
    stripes = np.broadcast_to(noise[:1] > top // 2, noise.shape)
    blocks = (np.indices(noise.shape)[:2] // 23).sum(0) % 2
    frames = [noise, shading, (stripes * top).astype(dtype), (blocks * top).astype(dtype)]
    if samples:
        tiles = (height // 512 + 1, width // 512 + 1, 1)
        photo = np.tile(samples.astronaut(), tiles)[:height, :width].astype(dtype) * (top // 255)
        frames.append(photo[..., : channels[0]] if channels else photo[..., 1])
    return [np.ascontiguousarray(frame) for frame in frames]


def cases(line, peer, sizes=(WIDE, HIGH, *TINY), dtype=np.uint8, channels=()):
    return [case(line, pictures(*size, dtype, channels), peer) for size in sizes]


def saturated(values, like):
    return np.rint(values.clip(0, np.iinfo(like.dtype).max)).astype(like.dtype)


def gaussian(frame, sigma):
    return cv2.GaussianBlur(frame, (0, 0), sigma)


def unrounded_gaussian(frame, sigma):
    size = round(sigma * (6 if frame.itemsize == 1 else 8) + 1) | 1
    return saturated(cv2.GaussianBlur(frame.astype("f4"), (size, size), sigma), frame)


def whole_gaussian(frame, sigma):
    size = round(sigma * 12) | 1
    return cv2.GaussianBlur(frame.astype("f8"), (size, size), sigma)


def sharpened(frame, sigma, amount):
    return saturated(frame + amount * (frame - whole_gaussian(frame, sigma)), frame)


def morphed(frame, operation, shape, size):
    kind = getattr(cv2, f"MORPH_{operation.upper().replace('-', '')}")
    element = cv2.getStructuringElement(getattr(cv2, f"MORPH_{shape.upper()}"), (size, size))
    return cv2.morphologyEx(frame, kind, element)


def edges(frame, method, gain):
    if method == "laplacian":
        return saturated(gain * abs(cv2.Laplacian(frame, cv2.CV_64F)), frame)
    along = partial(cv2.Sobel if method == "sobel" else cv2.Scharr, frame, cv2.CV_64F)
    return saturated(gain * (abs(along(1, 0)) + abs(along(0, 1))), frame)


@unittest.skipUnless(cv2, "OpenCV is not installed")
class Neighbourhoods(unittest.TestCase):
    def assert_within(self, levels, groups):
        every = [each for group in groups for each in group]
        for each, outputs in zip(every, run(every), strict=True):
            with self.subTest(line=each.line, shape=each.frames[0].shape, type=outputs.dtype):
                errors = [
                    int(abs(actual.astype(int) - expected).max())
                    for actual, expected in zip(outputs, each.expected, strict=True)
                ]
                unit = np.iinfo(outputs.dtype).max // 255
                self.assertLessEqual(max(errors), levels * unit, f"by picture: {errors}")

    def test_gaussian(self):
        def of(sigma, **kind):
            return cases(f"clblur sigma={sigma}", partial(gaussian, sigma=sigma), **kind)

        deep, rgb = {"dtype": np.uint16, "sizes": [HIGH]}, {"channels": (3,), "sizes": [WIDE]}
        self.assert_within(
            1, [*map(of, (0.6, 1, 3, 16)), of(16, **deep), of(2, **rgb), of(8, **rgb)]
        )

    def test_wide_gaussian(self):
        def of(sigma, **kind):
            return cases(f"clblur sigma={sigma}", partial(unrounded_gaussian, sigma=sigma), **kind)

        deep, rgb = {"dtype": np.uint16, "sizes": [HIGH]}, {"channels": (3,), "sizes": [WIDE]}
        small = [(300, 200), *TINY]
        self.assert_within(
            1, [of(16.1), of(30), of(200, sizes=small), of(17, **deep), of(21, **rgb)]
        )

    def test_wide_gaussian_beside_rounded_weights(self):
        """On stripes and tiny frames, OpenCV's weights of 8 bits are further from a Gaussian."""
        noise, shading, _, _, *photo = pictures(512, 400)
        frames = [noise, shading, *photo]
        self.assert_within(
            2,
            [
                [case(f"clblur sigma={s}", frames, partial(gaussian, sigma=s))]
                for s in (16.1, 20, 70)
            ],
        )

    def test_wide_gaussian_is_the_true_one_on_fine_stripes(self):
        """There OpenCV's weights of 8 bits, being mostly 0, pick out some stripes."""
        columns = np.indices((4, 1500))[1]
        frames = [(columns % period < period / 2).astype("u1") * 255 for period in range(2, 50)]

        def true(frame: np.ndarray, sigma: float) -> np.ndarray:
            reach = np.arange(-6 * sigma, 6 * sigma + 1)
            weights = np.exp(-0.5 * (reach / sigma) ** 2)
            row = np.pad(frame[0].astype("f8"), 6 * sigma, "reflect")
            blurred = np.convolve(row, weights / weights.sum(), "valid")
            return saturated(np.broadcast_to(blurred, frame.shape), frame)

        sigmas = 17, 40, 200
        self.assert_within(
            1, [[case(f"clblur sigma={s}", frames, partial(true, sigma=s))] for s in sigmas]
        )

    def test_box(self):
        def of(size, **kind):
            peer = partial(cv2.blur, ksize=(size, size))
            return cases(f"clblur method=box size={size}", peer, **kind)

        others = of(255, dtype=np.uint16, sizes=[HIGH]), of(41, channels=(3,), sizes=[WIDE])
        self.assert_within(1, [*map(of, (1, 3, 15, 35, 255)), *others])

    def test_median(self):
        def of(size, **kind):
            peer = partial(cv2.medianBlur, ksize=size)
            return cases(f"clblur method=median size={size}", peer, **kind)

        others = of(5, dtype=np.uint16, sizes=[HIGH]), of(5, channels=(3,), sizes=[WIDE])
        self.assert_within(0, [*map(of, (3, 5, 7)), of(15, sizes=[HIGH, *TINY]), *others])

    def test_bilateral(self):
        self.assert_within(
            1,
            [
                cases(
                    f"clblur method=bilateral size={size} sigma={sigma} sigma-color={colour}",
                    partial(cv2.bilateralFilter, d=size, sigmaColor=colour, sigmaSpace=sigma),
                )
                for size, sigma, colour in ((5, 2, 25), (3, 0.8, 3), (15, 5, 150))
            ],
        )

    def test_sharpen(self):
        self.assert_within(
            1,
            [
                cases(
                    f"clsharpen sigma={sigma} amount={amount}",
                    partial(sharpened, sigma=sigma, amount=amount),
                )
                for sigma, amount in ((1, 1), (3.75, 20), (4, 1), (30, 2), (2, -1))
            ],
        )

    def test_sharpen_multiplies_no_error(self):
        """A large amount saturates all but the samples that nearly equal their blur. So every few
        samples of a harsh picture are set to that."""

        def of(sigma: float, amount: int, width: int, height: int):
            frames = pictures(width, height)
            for frame in frames:
                for _ in range(2):
                    frame[::3, ::3] = np.rint(whole_gaussian(frame, sigma))[::3, ::3]
            peer = partial(sharpened, sigma=sigma, amount=amount)
            return [case(f"clsharpen sigma={sigma} amount={amount}", frames, peer)]

        settings = (1.1, 100), (3.4, 100), (3.5, 100), (3.85, 20), (3.9, 3), (5, 100), (17, 100)
        sizes = (301, 90), (7, 3)
        self.assert_within(
            1,
            [
                *(of(*setting, *size) for setting in settings for size in sizes),
                of(4.3, 100, 16384, 4),
                of(4.3, 100, 4, 16384),
                of(200, 100, 150, 40),
            ],
        )

    def test_morphology(self):
        def of(operation, shape, size, **kind):
            line = f"clmorphology operation={operation} shape={shape} size={size}"
            return cases(
                line, partial(morphed, operation=operation, shape=shape, size=size), **kind
            )

        operations = "erode", "dilate", "open", "close", "gradient", "top-hat", "black-hat"
        few = {"sizes": [HIGH, (7, 3)]}
        self.assert_within(
            0,
            [
                *(of(operation, "rect", 5, **few) for operation in operations),
                *(of(operation, "ellipse", 9, **few) for operation in operations),
                *(of("dilate", "rect", size) for size in (1, 3, 31, 127, 255)),
                *(of("erode", "ellipse", size, **few) for size in (3, 7, 11, 17, 29)),
                of("top-hat", "rect", 255),
                of("open", "rect", 5),
                of("close", "rect", 3, dtype=np.uint16, sizes=[WIDE]),
                of("erode", "rect", 255, channels=(3,), sizes=[WIDE]),
                of("gradient", "rect", 101, channels=(3,), sizes=[WIDE]),
                of("close", "ellipse", 31, dtype=np.uint16, sizes=[HIGH]),
                of("open", "cross", 31),
            ],
        )

    def test_edge_strength(self):
        self.assert_within(
            0,
            [
                cases(
                    f"cledges method={method} gain={gain}", partial(edges, method=method, gain=gain)
                )
                for method, gain in (("sobel", 1), ("scharr", 0.125), ("laplacian", 2.5))
            ],
        )

    def test_canny(self):
        def of(low, high):
            line = f"cledges method=canny low-threshold={low} high-threshold={high}"
            return cases(line, partial(cv2.Canny, threshold1=low, threshold2=high))

        self.assert_within(0, [of(50, 150), of(0, 0), of(300, 9.5), of(20, 900)])

    def test_canny_on_chequers_and_white(self):
        """Faint chequers are all weak ridges, of which scattered bright pixels keep some."""
        y, x = np.indices((4320, 7680) if THOROUGH else (200, 530), np.int16)
        faint = ((x // 4 + y // 4) % 2 * 20).astype("u1")
        seeded = faint.copy()
        seeded[::13, ::17] = 120
        peer = partial(cv2.Canny, threshold1=30, threshold2=200)
        self.assertEqual(peer(faint).max(), 0)
        self.assertGreater(np.count_nonzero(peer(seeded)), seeded.size / 32)
        frames = [
            faint,
            seeded,
            faint * 12,
            ((x + y) % 2 * 255).astype("u1"),
            np.full_like(faint, 255),
        ]
        line = "cledges method=canny low-threshold=30 high-threshold=200"
        self.assert_within(0, [[case(line, frames, peer)]])

    def test_canny_follows_a_spiral_from_one_strong_pixel(self):
        y, x = np.indices((700, 900)) - 350.5
        frame = ((np.hypot(x, y) + np.arctan2(y, x) * 6 / np.pi) % 12 < 6).astype("u1") * 20
        peer = partial(cv2.Canny, threshold1=30, threshold2=200)
        seeded = frame.copy()
        seeded[350, 350] = 255
        self.assertEqual(peer(frame).max(), 0)
        self.assertGreater(np.count_nonzero(peer(seeded)), 30000)
        line = "cledges method=canny low-threshold=30 high-threshold=200"
        self.assert_within(0, [[case(line, [frame, seeded], peer)]])


if __name__ == "__main__":
    unittest.main()
