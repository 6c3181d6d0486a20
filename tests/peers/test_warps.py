# SPDX-License-Identifier: MIT
"""clwarp against OpenCV's maps. A frame whose colours are its coordinates shows the positions."""

import json
import tempfile
import unittest
from pathlib import Path

import numpy as np
from launching import SAMPLE_FILES, Case, optional, run

cv2 = optional("cv2")

SIZE = WIDTH, HEIGHT = 640, 480
CAMERA = np.array([[530.0, 0, 331.5], [0, 536, 232.25], [0, 0, 1]])
COEFFICIENTS = np.array(
    [-0.27, 0.06, 0.002, -0.003, 0.05, 0.04, -0.02, 0.03, 0.004, -0.002, 0.003, 0.001, 0.02, -0.03]
)
FISHEYE = np.array([-0.04, 0.01, -0.004, 0.001])


def coordinates(width, height):
    """R and G run from 0 to the maximum. The border, which is transparent, shows in alpha."""
    y, x = np.indices((height, width))
    full = np.full_like(x, 65535)
    return np.dstack([x * (65535 // width), y * (65535 // height), full, full]).astype("<u2")


def pinhole_maps(coefficients, new=CAMERA, camera=CAMERA, size=SIZE, view=None):
    """`view` takes the undistorted picture's pixels to the output's."""
    turn = np.eye(3) if view is None else np.linalg.inv(new) @ view @ new
    return cv2.initUndistortRectifyMap(camera, coefficients, turn, new, size, cv2.CV_32FC1)


def optimal(coefficients, alpha):
    """Older releases probe a pixel beyond the last, so that alpha 0 shows some border."""
    probes_beyond = cv2.getOptimalNewCameraMatrix(CAMERA, np.zeros(4), SIZE, 0)[0][0, 0] < 529.9
    size = np.subtract(SIZE, int(probes_beyond)).tolist()
    return cv2.getOptimalNewCameraMatrix(CAMERA, coefficients, size, alpha, SIZE)[0]


@unittest.skipUnless(cv2, "OpenCV is not installed")
class Warps(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder, self.files = Path(folder.name), 0

    def lens(self, coefficients, **more):
        self.files += 1
        path = self.folder / f"{self.files}.json"
        fields = {"K": CAMERA.tolist(), "D": coefficients.tolist(), "size": SIZE}
        path.write_text(json.dumps(fields | more))
        return f"clwarp calibration={path}"

    def positions(self, lines, size=SIZE):
        """For each line and its output's size: x, y, and the share that is no border."""
        cases = [
            Case(
                f"{line} border-color=0 ! video/x-raw,width={out[0]},height={out[1]},"
                "pixel-aspect-ratio=1/1 ! identity",
                [coordinates(*size)],
                [coordinates(*out)],
            )
            for line, out in lines
        ]
        scale = [65535 // size[0], 65535 // size[1], 65535]
        return [(frames[0][..., [0, 1, 3]] / scale).transpose(2, 0, 1) for frames in run(cases)]

    def assert_maps(self, cases, size=SIZE):
        lines = [(line, maps[0].shape[::-1]) for line, maps in cases]
        for (line, (x, y)), ours in zip(cases, self.positions(lines, size), strict=True):
            with self.subTest(line=line):
                depth = np.minimum.reduce([x, y, size[0] - 1 - x, size[1] - 1 - y])
                self.assertGreater((depth > 0).mean(), 0.3)
                worst = np.hypot(ours[0] - x, ours[1] - y)[depth > 0.1].max()
                self.assertLess(worst, 1 / 16)
                self.assertFalse(ours[2][depth < -1.1].any())

    def test_every_model(self):
        counts = 4, 5, 8, 12, 14
        fisheye = cv2.fisheye.initUndistortRectifyMap(
            CAMERA, FISHEYE, np.eye(3), CAMERA, SIZE, cv2.CV_32FC1
        )
        self.assert_maps(
            [
                *((self.lens(COEFFICIENTS[:n]), pinhole_maps(COEFFICIENTS[:n])) for n in counts),
                (self.lens(FISHEYE, distortion_model="equidistant"), fisheye),
                (self.lens(FISHEYE) + " model=fisheye", fisheye),
            ]
        )

    def test_files_that_opencv_writes(self):
        paths = [self.folder / f"camera.{kind}" for kind in ("yml", "xml", "json")]
        for path in paths:
            file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
            file.writeComment("flags: +fix_aspectRatio")
            file.write("camera_matrix", CAMERA)
            file.write("distortion_coefficients", COEFFICIENTS)
            file.release()
        maps = pinhole_maps(COEFFICIENTS)
        self.assert_maps([(f"clwarp calibration={path}", maps) for path in paths])

    def test_alpha(self):
        self.assert_maps(
            [
                (f"{self.lens(k)} alpha={alpha}", pinhole_maps(k, optimal(k, alpha)))
                for k in (COEFFICIENTS[:5], COEFFICIENTS, -COEFFICIENTS[:4] / 2)
                for alpha in (0, 0.4, 1)
            ]
        )

    def test_alpha_shows_only_valid_pixels_or_all(self):
        for line in "clwarp k1=0.3", "clwarp k1=-0.12", self.lens(FISHEYE) + " model=fisheye":
            tight, wide = self.positions([(f"{line} alpha={a}", SIZE) for a in (0, 1)])
            with self.subTest(line=line):
                self.assertGreater(tight[2].min(), 0.7)
                x, y = (axis[wide[2] == 1] for axis in wide[:2])
                for at in (0, 0), (WIDTH - 1, HEIGHT - 1), (WIDTH / 2, 0), (0, HEIGHT / 2):
                    self.assertLess(np.hypot(x - at[0], y - at[1]).min(), 3)

    def test_corners_angle_and_coefficients_by_eye(self):
        corners = np.float32([[80, 40], [600, 10], [560, 470], [30, 400]])
        text = ";".join(f"{x},{y}" for x, y in corners)
        size, k = (400, 300), COEFFICIENTS[:5]
        filled = np.float32([[0, 0], [400, 0], [400, 300], [0, 300]])
        flattened = cv2.getPerspectiveTransform(corners - 0.5, filled - 0.5)
        turned = np.vstack([cv2.getRotationMatrix2D((199.5, 149.5), -20, 1), [0, 0, 1]])
        by_eye = np.array([[400, 0, 319.5], [0, 400, 239.5], [0, 0, 1]])
        self.assert_maps(
            [
                (
                    "clwarp k1=-0.2 k2=0.05",
                    pinhole_maps(np.array([-0.2, 0.05, 0, 0]), by_eye, by_eye),
                ),
                (f"clwarp corners={text}", pinhole_maps(np.zeros(4), size=size, view=flattened)),
                (
                    f"{self.lens(k)} alpha=1 corners={text} angle=20",
                    pinhole_maps(k, optimal(k, 1), size=size, view=turned @ flattened),
                ),
            ]
        )

    def test_a_calibration_is_scaled(self):
        camera = np.array([[3, 0, 1], [0, 3, 1], [0, 0, 1]]) @ CAMERA
        maps = pinhole_maps(COEFFICIENTS, camera, camera, (1920, 1440))
        self.assert_maps([(self.lens(COEFFICIENTS), maps)], (1920, 1440))

    @unittest.skipUnless((SAMPLE_FILES / "left01.jpg").exists(), "left01.jpg is not there")
    def test_a_chessboard_comes_out_straight(self):
        photo, path = (
            cv2.imread(str(SAMPLE_FILES / "left01.jpg"), 0),
            SAMPLE_FILES / "left_intrinsics.yml",
        )
        file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
        lens = [file.getNode(key).mat() for key in ("camera_matrix", "distortion_coefficients")]
        [[ours]] = run([Case(f"clwarp calibration={path}", [photo], [photo])])
        self.assertLessEqual(cv2.absdiff(ours, cv2.undistort(photo, *lens)).max(), 4)

        def bow(image):
            found = cv2.findChessboardCorners(image, (9, 6))[1]
            stop = cv2.TERM_CRITERIA_COUNT, 30, 0
            rows = cv2.cornerSubPix(image, found, (5, 5), (-1, -1), stop).reshape(6, 9, 2)
            rows -= rows.mean(1, keepdims=True)
            return max(np.abs(row @ np.linalg.svd(row)[2][1]).max() for row in rows)

        self.assertGreater(bow(photo), 1)
        self.assertLess(bow(ours), 0.3)


if __name__ == "__main__":
    unittest.main()
