# SPDX-License-Identifier: MIT
"""The example programs print what their input says they must."""

import re
import sys
import unittest

import numpy as np
from usage import BUILD, SOURCE, UsageTest

GRAY = "video/x-raw,format=GRAY8,width=320,height=240"


class Examples(UsageTest):
    def five_frames_of(self, pattern):
        self.launch(
            f"videotestsrc pattern={pattern} num-buffers=5 ! {GRAY} ! filesink location=raw"
        )
        return np.fromfile(self.folder / "raw", np.uint8).reshape(5, 240, 320)

    def assert_prints(self, command, lines):
        self.assertIn("\n".join(lines) + "\n", self.run_command(*command))

    def test_primitives(self):
        self.assert_prints(
            [BUILD / "tests" / "usage" / "primitives"],
            ["before: levels 40 to 71, mean 55.5", "after: levels 0 to 255, mean 127.5"],
        )

    def test_appsink_kernel(self):
        balls = [np.nonzero(frame > 127) for frame in self.five_frames_of("ball")]
        lines = [f"{len(x)} white pixels around {int(x.mean())},{int(y.mean())}" for y, x in balls]
        for tuning in ("cpu", "gpu"):
            self.env["CLPRIM_TUNING"] = tuning
            self.assert_prints([BUILD / "tests" / "usage" / "appsink-kernel"], lines)

    def test_animate(self):
        frames = self.five_frames_of("gradient")
        self.assert_prints(
            [sys.executable, SOURCE / "pipelines" / "examples" / "animate.py"],
            [f"{i / 4:.2f} s: {(frames[i] > 40 + 40 * i).mean():.0%} white" for i in range(5)],
        )

    def test_tensor(self):
        self.launch(
            "videotestsrc pattern=ball num-buffers=5 ! "
            "video/x-raw,format=GRAY8,width=640,height=360 ! filesink location=raw"
        )
        frames = np.fromfile(self.folder / "raw", np.uint8).reshape(5, 360, 640)
        printed = self.run_command(sys.executable, SOURCE / "pipelines" / "examples" / "tensor.py")
        boxes = re.findall(r"^\(1, 3, 320, 320\) float32: box (.*)$", printed, re.MULTILINE)
        for frame, box in zip(frames, boxes, strict=True):
            y, x = np.nonzero(frame > 127)
            ball = [x.min(), y.min(), x.max() + 1, y.max() + 1]
            # A pixel of the tensor is two of the source.
            np.testing.assert_allclose([int(edge) for edge in box.split()], ball, atol=2)


if __name__ == "__main__":
    unittest.main()
