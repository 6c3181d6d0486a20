# SPDX-License-Identifier: MIT
"""The demo, and the README's pipeline on a real clip."""

import shutil
import unittest

import numpy as np
from usage import BOTTLES, BUILD, UsageTest

DEMO = BUILD / "pipelines" / "demo"
VIDEO = "clfilters-demo.avi"


class Demo(UsageTest):
    def assert_brighter_on_the_right(self, frames):
        below_the_labels = frames[-1, 100:].astype(float)
        before, after = np.hsplit(below_the_labels, 2)
        self.assertGreater(after.mean(), 1.5 * before.mean())
        self.assertGreater(after.std(), 3 * before.std())
        self.assertGreater(np.corrcoef(before.ravel(), after.ravel())[0, 1], 0.8)

    def test_its_own_scene_goes_to_a_file_that_it_names(self):
        output = self.run_command(DEMO)
        self.assertRegex(output, r"Device: +\w")
        self.assertRegex(output, r"9\d%  180 frames, [\d.]+ frames a second")
        self.assertIn(str(self.folder.resolve() / VIDEO), output)
        frames = self.read_luma(VIDEO, 1280, 360)
        self.assertEqual(len(frames), 180)
        self.assert_brighter_on_the_right(frames)

    def test_a_file_of_any_name(self):
        self.run_command(DEMO, self.make_clip('a "dim" clip ! 100%.avi'))
        frames = self.read_luma(VIDEO, 1280, 480)
        self.assertEqual(len(frames), 10)
        self.assert_brighter_on_the_right(frames)

    @unittest.skipUnless(shutil.which("xvfb-run"), "Xvfb is not installed")
    def test_a_display_gets_a_window_and_no_file(self):
        # By default the server restarts after each client, and refuses others meanwhile.
        server = "--server-args=-noreset -screen 0 1280x720x24"
        output = self.run_command("xvfb-run", "-a", server, DEMO, self.make_clip("clip.avi"))
        self.assertIn("10 frames", output)
        self.assertFalse((self.folder / VIDEO).exists())

    def test_bad_inputs_are_named(self):
        self.assertIn("Cannot read absent.mp4", self.run_command(DEMO, "absent.mp4", status=1))
        self.assertIn("/dev/null", self.run_command(DEMO, "/dev/null", status=1))
        self.launch("audiotestsrc num-buffers=9 ! wavenc ! filesink location=sound.wav")
        self.assertIn("has no video", self.run_command(DEMO, "sound.wav", status=1))

    def test_it_does_not_write_over_its_input(self):
        contents = self.make_clip(VIDEO).read_bytes()
        self.assertIn("another name", self.run_command(DEMO, VIDEO, status=1))
        self.assertEqual((self.folder / VIDEO).read_bytes(), contents)


class MainJob(UsageTest):
    @unittest.skipUnless(BOTTLES.exists(), f"{BOTTLES} is absent")
    def test_a_real_clip_becomes_the_right_masks(self):
        (self.folder / "in.mp4").symlink_to(BOTTLES)
        self.run_main_job("in.mp4")
        frames = self.read_luma("in.mp4", 640, 360)
        masks = self.read_luma("out.avi", 640, 360)
        self.assertEqual(len(masks), len(frames))
        for frame, mask in zip(frames[::40], masks[::40], strict=True):
            above_lowest = np.bincount(frame[frame > frame.min()], minlength=256).cumsum()
            equalized = np.rint(16 + 219 * above_lowest / above_lowest[-1])
            curved = np.rint(np.interp(equalized, [0, 64, 255], [0, 100, 255]))
            # JPEG moves levels a little, but not across the middle.
            np.testing.assert_array_equal(mask > 127, (curved > 127)[frame])


if __name__ == "__main__":
    unittest.main()
