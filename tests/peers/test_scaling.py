# SPDX-License-Identifier: MIT
"""clconvertscale against Pillow, OpenCV and FFmpeg's zscale, on a photograph."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from launching import launch, optional

cv2, pillow, samples = optional("cv2"), optional("PIL.Image"), optional("skimage.data")

SIDE = 512
SIZES = [(256, 256), (300, 172), (100, 60), (700, 600)]


def through(data, source, branches):
    """The bytes that each of `branches`, a launch line, makes of a frame in format `source`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(data)
        line = f"filesrc location={folder}/in ! rawvideoparse width={SIDE} height={SIDE} {source}"
        line += " ! tee name=all"
        for index, branch in enumerate(branches):
            line += f" all. ! queue ! {branch} ! filesink location={folder}/{index}"
        launch(line.split())
        return [np.fromfile(f"{folder}/{index}", np.uint8) for index in range(len(branches))]


def scaler(method, size, caps=""):
    return (
        f"clconvertscale add-borders=false method={method} ! "
        f"video/x-raw,width={size[0]},height={size[1]}{caps}"
    )


def inside(i420, width, height):
    """Without the edges, where zscale mirrors the frame."""
    luma, chroma = np.split(i420, [width * height])
    planes = [luma.reshape(height, width), *chroma.reshape(2, height // 2, width // 2)]
    return np.concatenate([plane[3:-3, 3:-3].ravel() for plane in planes])


@unittest.skipUnless(samples, "scikit-image is not installed")
class Scaling(unittest.TestCase):
    def assert_near(self, actual, expected, worst, mean):
        distance = np.abs(actual.astype(int) - np.ravel(expected))
        self.assertLessEqual(distance.max(), worst)
        self.assertLessEqual(distance.mean(), mean)

    def check_rgb(self, peers):
        photo = samples.astronaut()
        cases = [(method, size) for method in peers for size in SIZES]
        outputs = through(photo.tobytes(), "format=rgb", [scaler(*case) for case in cases])
        for (method, size), actual in zip(cases, outputs, strict=True):
            with self.subTest(method=method, size=size):
                self.assert_near(actual, peers[method](photo, size), 1, 0.2)

    @unittest.skipUnless(cv2, "OpenCV is not installed")
    def test_opencv(self):
        def resize(method):
            return lambda photo, size: cv2.resize(photo, size, interpolation=method)

        self.check_rgb({"bilinear": resize(cv2.INTER_LINEAR), "area": resize(cv2.INTER_AREA)})

    @unittest.skipUnless(pillow, "Pillow is not installed")
    def test_pillow(self):
        """In floats, since at 8 bits Pillow clips between its two passes."""

        def resize(method):
            def each(photo, size):
                planes = [pillow.fromarray(photo[..., c].astype("f4")) for c in range(3)]
                scaled = np.dstack([np.asarray(plane.resize(size, method)) for plane in planes])
                return np.rint(scaled.clip(0, 255))

            return each

        names = {"bilinear2": "BILINEAR", "catrom": "BICUBIC", "lanczos": "LANCZOS"}
        self.check_rgb({ours: resize(getattr(pillow, theirs)) for ours, theirs in names.items()})

    def zscale(self, data, source, options, result):
        command = (
            f"ffmpeg -v error -f rawvideo -pix_fmt {source} -s {SIDE}x{SIDE} -i - "
            f"-vf zscale=dither=none:{options},format={result} -f rawvideo -"
        )
        done = subprocess.run(command.split(), input=data, capture_output=True, check=True)
        return np.frombuffer(done.stdout, np.uint8)

    @unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is not installed")
    def test_zscale_finds_chroma_in_the_same_places(self):
        """The caps name no colorimetry, which at this height means BT.601."""
        planar = samples.astronaut()[..., [1, 2, 0]].transpose(2, 0, 1).tobytes()
        yuv = self.zscale(planar, "gbrp", "m=170m:r=tv", "yuv420p").tobytes()
        for ours, theirs in ("jpeg", "center"), ("mpeg2", "left"):
            tagged = f"format=i420 ! capssetter caps=video/x-raw,chroma-site={ours}"
            given = f"min=170m:rin=tv:cin={theirs}:pin=709:p=709:tin=709:t=709"
            smaller, rgb = through(
                yuv,
                tagged,
                [scaler("lanczos", (200, 120)), scaler("bilinear", (SIDE, SIDE), ",format=GBR")],
            )
            with self.subTest(site=ours):
                options = f"{given}:m=170m:r=tv:c={theirs}:w=200:h=120:f=lanczos"
                expected = self.zscale(yuv, "yuv420p", options, "yuv420p")
                self.assert_near(inside(smaller, 200, 120), inside(expected, 200, 120), 1, 0.05)
                options = f"{given}:m=gbr:r=pc:f=bilinear"
                self.assert_near(rgb, self.zscale(yuv, "yuv420p", options, "gbrp"), 1, 0.05)


if __name__ == "__main__":
    unittest.main()
