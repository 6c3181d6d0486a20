# SPDX-License-Identifier: MIT
"""What professional codecs decode to goes into a filter with no converter."""

import shutil
import unittest

import numpy as np
from usage import UsageTest

WIDTH, HEIGHT, FRAMES = 128, 96, 3


@unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is not installed")
class Decoders(UsageTest):
    def decode(self, line):
        self.launch(f"filesrc location=clip.mov ! decodebin ! {line} ! filesink location=raw")
        return np.fromfile(self.folder / "raw", "<u2").reshape(FRAMES, 2, HEIGHT * WIDTH)

    def check(self, codec):
        source = f"-f lavfi -i testsrc2=size={WIDTH}x{HEIGHT} -frames:v {FRAMES}"
        self.run_command("ffmpeg", *f"{source} -pix_fmt yuv422p10le -c:v {codec} clip.mov".split())
        plain = self.decode("video/x-raw,format=I422_10LE")
        inverted = self.decode("cllut points=0:1023,1023:0")
        np.testing.assert_array_equal(inverted[:, 0], 1023 - plain[:, 0])
        np.testing.assert_array_equal(inverted[:, 1], plain[:, 1])

    def test_prores_422(self):
        self.check("prores_ks")

    def test_h264_422_10_bit(self):
        self.check("libx264")


if __name__ == "__main__":
    unittest.main()
