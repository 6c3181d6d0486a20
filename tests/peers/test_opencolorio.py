# SPDX-License-Identifier: MIT
"""LUT files give OpenColorIO's colours. It aborts beside GStreamer, which so runs in a child."""

import itertools
import tempfile
import unittest
from pathlib import Path

import numpy as np
from launching import SAMPLE_FILES, Case, optional, run

ocio = optional("PyOpenColorIO")
SAMPLES = SAMPLE_FILES / "opencolorio"


def picture(dtype, channels):
    """Noise, a gray ramp and the corners of the colour cube."""
    top = np.iinfo(dtype).max
    frame = np.random.default_rng(1).integers(0, top, (64, 256, channels), dtype, endpoint=True)
    frame[0, :, :3] = np.linspace(0, top, 256)[:, None]
    frame[1, :8, :3] = list(itertools.product((0, top), repeat=3))
    return frame


def through_opencolorio(path, interpolation, frame):
    top = np.iinfo(frame.dtype).max
    transform = ocio.FileTransform(str(path), interpolation=interpolation)
    processor = ocio.Config.CreateRaw().getProcessor(transform)
    rgb = np.ascontiguousarray(frame[..., :3], np.float32) / np.float32(top)
    processor.getOptimizedCPUProcessor(ocio.OPTIMIZATION_NONE).applyRGB(rgb)
    result = frame.copy()
    result[..., :3] = np.rint(np.clip(rgb, 0, 1) * top)
    return result


def rows(values, number="{:.7f}"):
    return "".join(" ".join(map(number.format, row)) + "\n" for row in values)


def generated_files():
    """Random points, so that any mistake in order or interpolation is a large one."""
    random = np.random.default_rng(2)

    def points(count, low=-0.1, high=1.1):
        return random.uniform(low, high, (count, 3))

    domain = "DOMAIN_MIN -0.2 0.1 0\nDOMAIN_MAX 0.8 1.5 1\n"
    ranges = "LUT_1D_INPUT_RANGE 0.1 0.9\nLUT_3D_INPUT_RANGE -0.5 2\n"
    files = {
        f"{size}.cube": f"LUT_3D_SIZE {size}\n" + rows(points(size**3)) for size in (2, 17, 33)
    }
    files["domain.cube"] = "LUT_3D_SIZE 6\n" + domain + rows(points(216))
    files["1d.cube"] = "LUT_1D_SIZE 40\n" + domain + rows(points(40))
    files["shaper.cube"] = "LUT_1D_SIZE 7\nLUT_3D_SIZE 5\n" + ranges + rows(points(7 + 125, -1, 2))
    for top in (1023, 4095, 65535):
        files[f"{top}.3dl"] = "0 256 512 768 1023\n" + rows(points(125, 0, top), "{:.0f}")
    files["shaper.3dl"] = "0 100 300 700 1023\n" + rows(points(125, 0, 4095), "{:.0f}")
    for components in (1, 3):
        header = f"Version 1\nFrom -0.2 1.3\nLength 30\nComponents {components}\n"
        files[f"{components}.spi1d"] = header + "{\n" + rows(points(30)[:, :components]) + "}\n"
    indices = random.permutation(list(itertools.product(range(5), repeat=3)))
    files["shuffled.spi3d"] = "SPILUT 1.0\n3 3\n5 5 5\n" + rows(
        np.hstack([indices, points(125)]), "{:g}"
    )
    pre_luts = "".join(
        f"{count}\n" + rows(np.sort(random.uniform(-0.1, 1.1, (2, count)))) for count in (2, 3, 9)
    )
    files["1d.csp"] = "CSPLUTV100\n1D\n" + pre_luts + "9\n" + rows(points(9))
    files["3d.csp"] = "CSPLUTV100\n3D\n" + pre_luts + "4 4 4\n" + rows(points(64))
    return files


@unittest.skipUnless(ocio, "OpenColorIO is not installed")
class OpenColorIO(unittest.TestCase):
    def assert_agree(self, paths):
        ocio.SetLoggingLevel(ocio.LOGGING_LEVEL_NONE)  # It warns that 1D tables have no tetrahedra.
        interpolations = {"tetrahedral": ocio.INTERP_TETRAHEDRAL, "trilinear": ocio.INTERP_LINEAR}
        cases = [
            Case(
                f"cllut location={path} interpolation={name}",
                [frame],
                [through_opencolorio(path, interpolation, frame)],
            )
            for path in paths
            for name, interpolation in interpolations.items()
            for frame in (picture(np.uint8, 3), picture(np.uint16, 4))
        ]
        self.assertTrue(cases)
        for each, outputs in zip(cases, run(cases), strict=True):
            with self.subTest(line=each.line, dtype=each.frames[0].dtype):
                difference = np.abs(outputs[0].astype(int) - each.expected[0])
                self.assertLessEqual(difference.max(), 1)
                self.assertLess(difference.mean(), 0.05)

    def test_generated_tables(self):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in generated_files().items():
                Path(folder, name).write_text(text, encoding="ascii")
            self.assert_agree(sorted(Path(folder).iterdir()))

    @unittest.skipUnless(SAMPLES.is_dir(), f"{SAMPLES} is absent")
    def test_its_own_sample_files(self):
        self.assert_agree([*SAMPLES.glob("*.cube"), *SAMPLES.glob("*.3dl")])


if __name__ == "__main__":
    unittest.main()
