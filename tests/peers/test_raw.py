# SPDX-License-Identifier: MIT
"""cldebayer beside OpenCV, and the quality of its methods on photographs."""

import unittest

import numpy as np
from launching import SAMPLE_FILES, Case, PeerTest, optional, run, scenes

cv2, data = optional("cv2"), optional("skimage.data")
KODAK = SAMPLE_FILES / "kodak"
METHODS = "bilinear", "malvar", "directional"


def mosaic_of(rgb):
    y, x = np.indices(rgb.shape[:2])
    return np.take_along_axis(rgb, (y % 2 + x % 2)[..., None], 2)[..., 0]


def psnrs(photographs):
    """A row for each method."""
    cases = [
        Case(f"cldebayer pattern=rggb method={method}", [mosaic_of(rgb)], [rgb])
        for method in METHODS
        for rgb in photographs
    ]
    errors = [
        np.mean((out[0] - each.expected[0].astype(float)) ** 2)
        for each, out in zip(cases, run(cases), strict=True)
    ]
    table = 10 * np.log10(255**2 / np.reshape(errors, (len(METHODS), -1)))
    for method, row in zip(METHODS, table, strict=True):
        print(method, *row.round(1), f"mean {row.mean():.1f}")
    return table


@unittest.skipUnless(cv2, "OpenCV is not installed")
class Debayer(PeerTest):
    def test_bilinear_is_opencvs_away_from_the_border(self):
        frames = scenes(101, 23)
        expected = [cv2.cvtColor(frame, cv2.COLOR_BayerBG2RGB) for frame in frames]
        (outputs,) = run([Case("cldebayer pattern=rggb method=bilinear", frames, expected)])
        np.testing.assert_array_equal(outputs[:, 1:-1, 1:-1], np.array(expected)[:, 1:-1, 1:-1])

    @unittest.skipUnless(KODAK.is_dir(), "the Kodak photographs are not here")
    def test_directional_gains_2_db_on_every_kodak_photograph(self):
        photographs = [cv2.imread(str(path))[..., ::-1] for path in sorted(KODAK.glob("*.png"))]
        self.assertGreater(np.diff(psnrs(photographs), axis=0).min(), 2)

    @unittest.skipUnless(data, "scikit-image is not installed")
    def test_each_method_gains_2_db_on_other_photographs(self):
        photographs = data.astronaut(), data.chelsea(), data.coffee()
        self.assertGreater(np.diff(psnrs(photographs), axis=0).min(), 2)


if __name__ == "__main__":
    unittest.main()
