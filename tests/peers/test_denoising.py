# SPDX-License-Identifier: MIT
"""cldenoise with its defaults against FFmpeg's hqdn3d at its best, on real video with noise added.

The usual run takes a busy part of each clip. A thorough one takes whole frames, and more of them.
"""

import functools
import os
import shutil
import subprocess
import tempfile
import unittest

import numpy as np
from launching import SAMPLE_FILES, launch

THOROUGH = bool(os.environ.get("CLFILTERS_TEST_THOROUGH"))
# The first frame and the count; then the width, height, left and top.
PARTS = {"cars": (190, 30, 192, 128, 150, 230), "bottles": (490, 30, 192, 128, 140, 30)}
WHOLE = {"cars": (150, 100, 768, 432, 0, 0), "bottles": (440, 100, 640, 360, 0, 0)}
STEP = 2**0.25  # between the settings that are tried


def ffmpeg(arguments, data=None):
    command = f"ffmpeg -v error {arguments} -an -vsync passthrough -f rawvideo -pix_fmt yuv420p -"
    done = subprocess.run(command.split(), input=data, stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, np.uint8)


class Clip:
    def __init__(self, name):
        first, self.count, self.width, self.height, x, y = (WHOLE if THOROUGH else PARTS)[name]
        crop = f"trim=start_frame={first},crop={self.width}:{self.height}:{x}:{y}"
        self.clean = ffmpeg(f"-i {SAMPLE_FILES / name}.mp4 -vf {crop} -frames:v {self.count}")

    def noisy(self, deviation):
        noise = np.random.default_rng(deviation).standard_normal(self.clean.size, np.float32)
        return (self.clean + deviation * noise).round().clip(0, 255).astype(np.uint8)

    def squared_errors(self, frames):
        """The sums for luma and for chroma."""
        area = self.width * self.height
        errors = (frames.astype(np.int16) - self.clean).reshape(self.count, -1)
        parts = errors[:, :area], errors[:, area:]
        return np.array([np.einsum("ij,ij", part, part, dtype=np.int64) for part in parts])

    def psnr(self, errors):
        """Of the luma, and of all samples."""
        means = np.array([errors[0] * 1.5, errors.sum()]) / self.clean.size
        return 10 * np.log10(255**2 / means)

    def ours(self, noisy):
        with tempfile.TemporaryDirectory() as folder:
            noisy.tofile(f"{folder}/in")
            launch(
                f"filesrc location={folder}/in blocksize=1048576 ! rawvideoparse format=i420 "
                f"width={self.width} height={self.height} ! cldenoise ! "
                f"filesink location={folder}/out".split()
            )
            return self.squared_errors(np.fromfile(f"{folder}/out", np.uint8))

    def best_hqdn3d(self, noisy, deviation):
        """Climbs to the best spatial and temporal strength, for luma and for chroma apart."""

        @functools.cache
        def errors(spatial, temporal):
            s, t = (deviation * STEP**steps for steps in (spatial, temporal))
            source = f"-f rawvideo -pix_fmt yuv420p -s {self.width}x{self.height} -i -"
            return self.squared_errors(ffmpeg(f"{source} -vf hqdn3d={s}:{s}:{t}:{t}", noisy.data))

        def climb(part, s, t):
            around = (s, t), (s - 1, t), (s + 1, t), (s, t - 2), (s, t + 2)
            best = min(around, key=lambda setting: errors(*setting)[part])
            return errors(s, t)[part] if best == (s, t) else climb(part, *best)

        return np.array([climb(0, 7, 0), climb(1, 8, 2)])


@unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is not installed")
@unittest.skipUnless((SAMPLE_FILES / "cars.mp4").exists(), "the sample clips are not there")
class Denoising(unittest.TestCase):
    def test_it_beats_hqdn3d_by_a_decibel(self):
        for name in PARTS:
            clip = Clip(name)
            for deviation in 5, 10, 20:
                noisy = clip.noisy(deviation)
                ours = clip.psnr(clip.ours(noisy))
                theirs = clip.psnr(clip.best_hqdn3d(noisy, deviation))
                print(f"{name}, noise {deviation}: {ours.round(2)} dB, hqdn3d {theirs.round(2)}")
                with self.subTest(clip=name, noise=deviation):
                    self.assertGreaterEqual((ours - theirs).min(), 1)


if __name__ == "__main__":
    unittest.main()
