# SPDX-License-Identifier: MIT
"""clblobs against cv::connectedComponentsWithStats, and clmotion on a real clip."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from launching import SAMPLE_FILES, launch, optional, pack, scenes

cv2 = optional("cv2")
samples = optional("skimage.data")
CARS = SAMPLE_FILES / "cars.mp4"
FIELDS = "x", "y", "width", "height", "area", "centroid-x", "centroid-y"


def find_blobs(frames, settings):
    """For each frame, the count and a row for each object."""
    height, width = frames[0].shape
    with tempfile.NamedTemporaryFile() as source:
        Path(source.name).write_bytes(pack(frames))
        line = (
            f"gst-launch-1.0 -m filesrc location={source.name} ! rawvideoparse format=gray8 "
            f"width={width} height={height} ! clblobs {settings} ! fakesink"
        )
        printed = subprocess.check_output(line.split(), text=True, timeout=500)
    for message in re.findall(r"clblobs, (.*)", re.sub(r"\(\w+\)", "", printed)):
        fields = [re.search(rf" {name}=<(.*?)>", message)[1] for name in FIELDS]
        columns = [np.float64(text.replace(",", " ").split()) for text in fields]
        yield int(re.search(r"count=(\d+)", message)[1]), np.column_stack(columns)


@unittest.skipUnless(cv2, "OpenCV is not installed")
class Blobs(unittest.TestCase):
    def test_objects_are_opencvs(self):
        width, height = 2101, 75
        pictures = scenes(width, height)[:5]
        if samples:
            pictures += [np.tile(samples.camera()[200:], 5)[:height, :width]]
        masks = [np.where(each > np.quantile(each, 0.6), each, 0) for each in pictures]
        for connectivity in 4, 8:
            results = find_blobs(masks, f"max-blobs=65536 connectivity={connectivity}")
            for mask, (count, rows) in zip(masks, results, strict=True):
                labels, _, stats, centroids = cv2.connectedComponentsWithStats(
                    mask, connectivity=connectivity
                )
                self.assertEqual(count, labels - 1)
                self.assertTrue((np.diff(rows[:, 4]) <= 0).all())
                wanted = np.column_stack([stats, centroids])[1:]
                self.assertEqual(sorted(rows.tolist()), sorted(wanted.tolist()))


@unittest.skipUnless(CARS.exists(), "there is no cars.mp4")
class Motion(unittest.TestCase):
    def test_cars_are_found_while_the_exposure_halves(self):
        with tempfile.TemporaryDirectory() as folder:
            launch(
                f"filesrc location={CARS} ! decodebin ! video/x-raw ! tee name=both ! queue ! "
                f"clmotion output=mask ! filesink location={folder}/masks both. ! queue ! "
                f"videoconvert ! video/x-raw,format=Y444 ! filesink location={folder}/video".split()
            )
            masks = np.fromfile(f"{folder}/masks", np.uint8).reshape(-1, 432, 768) > 0
            video = np.memmap(f"{folder}/video", np.uint8, "r").reshape(-1, 3, 432, 768)
            for frame in 70, 86, 204, 212, 334:
                paint = (video[frame, 0] > 200) | (video[frame, 2] > 160)  # white, or red
                paint[:50] = paint[:, 700:] = False  # where the road has markings
                self.assertGreater(paint.sum(), 5000)
                self.assertGreater(masks[frame][paint].mean(), 0.97, frame)
                self.assertLess(masks[frame].mean(), 0.45, frame)
        empty_road = np.r_[0:50, 120:175, 250:305, 352:376]
        self.assertLess(masks[empty_road].sum(axis=(1, 2)).max(), 500)
        self.assertFalse(masks[:50].any())


if __name__ == "__main__":
    unittest.main()
