# SPDX-License-Identifier: MIT
"""Our elements agree with GStreamer's own as closely as docs/stock-elements.md says."""

import subprocess
import unittest

import numpy as np
from skimage.data import astronaut
from usage import SOURCE, UsageTest

SIDE = 512
FULL_RANGE = "I420,colorimetry=1:4:7:1"
# The stock element of a row, the format, the largest difference, and the edge that is left out.
CLAIMS = [
    ("videoflip", "I420", 0, 0),
    ("videocrop", "I420", 0, 0),
    ("videobalance", "I420", 1, 0),
    ("gamma", FULL_RANGE, 0, 0),
    ("cvequalizehist", "GRAY8", 0, 0),
    ("cvsmooth", "GRAY8", 1, 0),
    ("videomedian", "I420", 0, 2),
    ("cvdilate", "GRAY8", 0, 3),
    ("edgedetect", "RGB", 0, 0),
]


def row_of(element):
    """The first line in each of the row's first two cells."""
    rows = (SOURCE / "docs" / "stock-elements.md").read_text().splitlines()
    row = next(row for row in rows if row.startswith(f"| `{element}"))
    return [cell.split("`")[1] for cell in row.split("|")[1:3]]


class Stock(UsageTest):
    def filtered(self, line, video_format):
        if subprocess.run(["gst-inspect-1.0", line.split()[0]], capture_output=True).returncode:
            self.skipTest(f"there is no {line.split()[0]}")
        astronaut().tofile(self.folder / "in")
        caps = f"video/x-raw,format={video_format}"
        self.launch(
            f"filesrc location=in ! rawvideoparse format=rgb width={SIDE} height={SIDE} ! "
            f"videoconvert dither=none ! {caps} ! {line} ! {caps} ! filesink location=out"
        )
        return np.fromfile(self.folder / "out", np.uint8).astype(int)

    def difference(self, lines, video_format, edge, lanes=1):
        """With an edge, only of the first plane."""
        stock, ours = (self.filtered(line, video_format) for line in lines)
        self.assertGreater(stock.std(), 20)
        difference = abs(stock - ours)
        if edge:
            plane = difference[: SIDE * SIDE * lanes].reshape(SIDE, SIDE, lanes)
            return plane[edge:-edge, edge:-edge]
        return difference

    def test_rows_that_promise_the_same_pixels(self):
        for element, video_format, within, edge in CLAIMS:
            with self.subTest(element):
                difference = self.difference(row_of(element), video_format, edge)
                self.assertLessEqual(difference.max(), within)

    def test_bayer2rgb(self):
        lines = [f"rgb2bayer ! {line}" for line in row_of("bayer2rgb")]
        self.assertLessEqual(self.difference(lines, "ARGB", 2, lanes=4).max(), 1)

    def test_rotate_turns_the_other_way(self):
        self.assertLess(self.difference(row_of("rotate"), "RGB", 0).mean(), 6)

    def test_gamma_lifts_limited_black_and_ours_keeps_it(self):
        stock, ours = (self.filtered(line, "I420")[: SIDE * SIDE] for line in row_of("gamma"))
        self.assertEqual((stock.min(), ours.min()), (64, 16))


if __name__ == "__main__":
    unittest.main()
