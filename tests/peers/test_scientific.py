# SPDX-License-Identifier: MIT
"""Agreement with scikit-image, SciPy and Matplotlib, and a real thermal frame from end to end."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from launching import SAMPLE_FILES, Case, PeerTest, launch, optional, run, scenes, unpack

filters = optional("skimage.filters")
photographs = optional("skimage.data")
interpolate = optional("scipy.interpolate")
matplotlib = optional("matplotlib")
cv2 = optional("cv2")

THERMAL = SAMPLE_FILES / "thermal-16bit.png"


def ramp(dtype):
    return np.arange(np.iinfo(dtype).max + 1, dtype=dtype).reshape(-1, 64)


def palette(name):
    return np.rint(matplotlib.colormaps[name](np.arange(256))[:, :3] * 255).astype(np.uint8)


def chroma(rgb):
    """Each pixel as a point in the plane of hues."""
    return rgb @ np.exp(2j * np.pi * np.arange(3) / 3)


class Scientific(PeerTest):
    @unittest.skipUnless(photographs, "scikit-image is not installed")
    def test_dark_photograph_comes_back_in_its_colours(self):
        photograph = photographs.astronaut()
        dark = np.rint(photograph / 5).astype(np.uint8)
        lines = [
            f"videoconvert dither=none ! video/x-raw,format={layout} "
            f"! cllevels auto=true channels={channels} ! videoconvert dither=none"
            for layout, channels in (
                ("NV12", "brightness"),
                ("BGRA", "brightness"),
                ("NV12", "rgb"),
            )
        ]
        was = chroma(photograph)
        for line, frames in zip(lines, run([Case(x, [dark], [dark]) for x in lines]), strict=True):
            with self.subTest(line=line):
                now = chroma(frames[0])
                self.assertAlmostEqual(abs(now).sum() / abs(was).sum(), 1, delta=0.15)
                shifts = abs(np.angle(now * was.conj(), deg=True))
                self.assertLess(np.average(shifts, weights=abs(was)), 5)

    @unittest.skipUnless(filters, "scikit-image is not installed")
    def test_sauvola(self):
        cases, ties = [], []
        for dtype in (np.uint8, np.uint16):
            top = np.iinfo(dtype).max
            for size, block, k in (
                ((203, 77), 31, 0.2),
                ((203, 77), 3, 0.5),
                ((301, 270), 255, 0.05),
                ((9, 7), 25, 0.2),
            ):
                frames = scenes(*size, dtype)
                margins = [each - filters.threshold_sauvola(each, block, k) for each in frames]
                expected = [((margin > 0) * top).astype(dtype) for margin in margins]
                cases.append(
                    Case(f"clthreshold method=sauvola block-size={block} k={k}", frames, expected)
                )
                ties.append([np.abs(margin) < top * 1e-6 for margin in margins])
        self.assert_agree(cases, lambda index, frame: ties[index][frame])

    @unittest.skipUnless(interpolate, "SciPy is not installed")
    def test_cubic_curves(self):
        random = np.random.default_rng(5)
        cases, ties = [], []
        for count in (2, 3, 3, 3, 4, 5, 9, 30):
            for dtype in (np.uint8, np.uint16):
                levels = ramp(dtype)
                inputs = np.sort(random.choice(levels.size, count, replace=False))
                outputs = random.integers(0, levels.size, count)
                curve = interpolate.PchipInterpolator(inputs, outputs)
                exact = curve(np.clip(levels, inputs[0], inputs[-1]))
                points = ",".join(f"{x}:{y}" for x, y in zip(inputs, outputs, strict=True))
                cases.append(
                    Case(
                        f"cllut curve=cubic points={points}",
                        [levels],
                        [np.rint(exact).astype(dtype)],
                    )
                )
                ties.append(np.abs(exact % 1 - 0.5) < 1e-6)
        self.assert_agree(cases, lambda index, _frame: ties[index])

    @unittest.skipUnless(matplotlib, "Matplotlib is not installed")
    def test_palettes(self):
        levels = ramp(np.uint8)
        cases = [
            Case(f"clcolormap palette={name}", [levels], [palette(name)[levels]])
            for name in ("inferno", "magma", "plasma", "viridis", "turbo")
        ]
        self.assert_agree([*cases, Case("clcolormap", [levels], [palette("inferno")[levels]])])

    @unittest.skipUnless(matplotlib and cv2, "Matplotlib or OpenCV is not installed")
    @unittest.skipUnless(THERMAL.exists(), f"{THERMAL} is absent")
    def test_thermal_frame_becomes_false_colour(self):
        for element in ("pngdec", "imagefreeze"):
            if subprocess.run(["gst-inspect-1.0", "--exists", element], check=False).returncode:
                self.skipTest(f"{element} is not installed")
        raw = cv2.imread(str(THERMAL), cv2.IMREAD_UNCHANGED)
        counts = np.minimum(np.bincount(raw.ravel()), raw.size // 100)
        counts[raw.min()] = 0
        scale = np.float32(65535) / np.float32(counts.sum())
        equalized = np.rint(np.cumsum(counts).astype(np.float32) * scale).astype(int)
        indices = np.rint(equalized / 257).astype(int)[raw]
        expected = palette("inferno")[indices]

        with tempfile.TemporaryDirectory() as folder:
            line = (
                "! pngdec ! imagefreeze num-buffers=5 ! clhisteq plateau=1 smoothing=0.9 "
                "! clcolormap ! video/x-raw,format=RGB ! filesink"
            )
            launch(["filesrc", f"location={THERMAL}", *line.split(), f"location={folder}/out"])
            frames = unpack(Path(folder, "out").read_bytes(), expected)
        np.testing.assert_array_equal(frames, [expected] * 5)
        # The raw frame spans 335 of 65536 levels, which is one or two colours without gain.
        self.assertGreater(len(np.unique(frames[0].reshape(-1, 3), axis=0)), 100)


if __name__ == "__main__":
    unittest.main()
