# SPDX-License-Identifier: MIT
"""Byte-for-byte agreement with OpenCV, wherever the docs promise it."""

import unittest
from functools import partial

import numpy as np
from launching import PeerTest, case, optional, scenes

cv2 = optional("cv2")
DEPTHS = (np.uint8, np.uint16)


def threshold(frame, level, kind):
    return cv2.threshold(frame, level, int(np.iinfo(frame.dtype).max), kind)[1]


def adaptive(frame, kind, block, offset):
    return cv2.adaptiveThreshold(frame, 255, cv2.ADAPTIVE_THRESH_MEAN_C, kind, block, offset)


def to_gray(frame):
    return cv2.cvtColor(frame[..., :3].copy(), cv2.COLOR_RGB2GRAY)


def on_luma(frame, change):
    gray = to_gray(frame)
    shifted = frame[..., :3] + (change(gray).astype(int) - gray)[..., None]
    result = frame.copy()
    result[..., :3] = np.clip(shifted, 0, np.iinfo(frame.dtype).max)
    return result


def on_each(frame, change):
    result = frame.copy()
    for channel in range(3):
        result[..., channel] = change(frame[..., channel].copy())
    return result


@unittest.skipUnless(cv2, "OpenCV is not installed")
class OpenCV(PeerTest):
    def test_threshold_types(self):
        kinds = {
            "binary": cv2.THRESH_BINARY,
            "binary-inv": cv2.THRESH_BINARY_INV,
            "trunc": cv2.THRESH_TRUNC,
            "to-zero": cv2.THRESH_TOZERO,
            "to-zero-inv": cv2.THRESH_TOZERO_INV,
        }
        self.assert_agree(
            [
                case(
                    f"clthreshold mode={mode} threshold={level}",
                    scenes(203, 77, dtype)[:2],
                    partial(threshold, level=level, kind=kind),
                )
                for mode, kind in kinds.items()
                for dtype in DEPTHS
                for level in (0, np.iinfo(dtype).max // 3, np.iinfo(dtype).max)
            ]
        )

    def test_otsu(self):
        peer = partial(threshold, level=0, kind=cv2.THRESH_BINARY | cv2.THRESH_OTSU)
        self.assert_agree(
            [
                case("clthreshold method=otsu", scenes(*size, dtype), peer)
                for size in ((1, 1), (31, 17), (203, 77), (640, 512))
                for dtype in DEPTHS
            ]
        )

    def test_triangle(self):
        # Truncating shows T itself, even where no sample lies near it.
        kinds = {"binary": cv2.THRESH_BINARY, "trunc": cv2.THRESH_TRUNC}
        self.assert_agree(
            [
                case(
                    f"clthreshold method=triangle mode={mode}",
                    scenes(*size),
                    partial(threshold, level=0, kind=kind | cv2.THRESH_TRIANGLE),
                )
                for size in ((1, 1), (5, 7), (31, 17), (203, 77), (640, 512))
                for mode, kind in kinds.items()
            ]
        )

    def test_adaptive_threshold(self):
        kinds = (("binary", cv2.THRESH_BINARY), ("binary-inv", cv2.THRESH_BINARY_INV))
        frames = scenes(203, 177)[:2]
        cases = []
        for index, block in enumerate(range(3, 164, 2)):
            mode, kind = kinds[index % 2]
            offset = (0, 5, -3)[index % 3]
            line = f"clthreshold method=mean mode={mode} block-size={block} offset={offset}"
            cases.append(
                case(line, frames, partial(adaptive, kind=kind, block=block, offset=offset))
            )
        default = partial(adaptive, kind=cv2.THRESH_BINARY, block=31, offset=5)
        for size in ((1, 1), (5, 7), (1921, 40)):
            cases.append(case("clthreshold method=mean", scenes(*size), default))
        self.assert_agree(cases)

    def test_equalize_hist(self):
        sizes = [(width, 1 + width * 7 % 45) for width in range(1, 120, 3)]
        sizes += [(511, 1), (640, 480), (1921, 541), (3, 2000)]
        self.assert_agree([case("clhisteq", scenes(*size), cv2.equalizeHist) for size in sizes])

    def test_equalize_hist_with_every_divisor(self):
        """The scale is 255 / D in single precision, and its last bit decides the ties."""
        levels = np.arange(1024)
        frames = [
            np.where(levels < above, 1 + levels * 255 // above, 0).astype(np.uint8).reshape(16, 64)
            for above in range(1, 1024)
        ]
        self.assert_agree([case("clhisteq", frames, cv2.equalizeHist)])

    def test_lut(self):
        table = np.random.default_rng(1).permutation(256).astype(np.uint8)
        points = ",".join(f"{level}:{value}" for level, value in enumerate(table))
        self.assert_agree(
            [
                case(
                    f"cllut points={points}",
                    scenes(203, 77, channels=channels),
                    lambda frame: cv2.LUT(frame, table),
                )
                for channels in ((), (3,))
            ]
        )

    def test_clahe(self):
        setups = [
            ((640, 512), 2, (8, 8)),
            ((101, 67), 2, (8, 8)),
            ((96, 67), 40, (4, 3)),
            ((101, 66), 0, (4, 3)),
            ((1921, 130), 3.7, (7, 2)),
            ((333, 222), 0.01, (1, 1)),
            ((5, 7), 2, (8, 8)),
            ((1, 1), 2, (2, 2)),
        ]
        self.assert_agree(
            [
                case(
                    f"clclahe clip-limit={limit} tiles-x={grid[0]} tiles-y={grid[1]}",
                    scenes(*size, dtype),
                    cv2.createCLAHE(limit, grid).apply,
                )
                for size, limit, grid in setups
                for dtype in DEPTHS
            ]
        )

    def test_rgb_luma_and_each(self):
        changes = {
            "clhisteq": cv2.equalizeHist,
            "clclahe": cv2.createCLAHE(2, (8, 8)).apply,
            "clthreshold mode=to-zero": partial(threshold, level=127, kind=cv2.THRESH_TOZERO),
        }
        self.assert_agree(
            [
                case(
                    f"{line} channels={name}",
                    scenes(203, 77, channels=(count,)),
                    partial(spread, change=change),
                )
                for line, change in changes.items()
                for name, spread in (("luma", on_luma), ("each", on_each))
                for count in (3, 4)
            ]
        )

    def test_rgb_gray_value(self):
        """Truncating at 0 takes the gray value itself off each channel."""
        self.assert_agree(
            [
                case(
                    "clthreshold mode=trunc threshold=0",
                    scenes(512, 512, dtype, (4,))[:1],
                    partial(on_luma, change=np.zeros_like),
                )
                for dtype in DEPTHS
            ]
        )


if __name__ == "__main__":
    unittest.main()
