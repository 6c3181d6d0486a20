# SPDX-License-Identifier: MIT
"""Runs the project's programs as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLFILTERS_BUILD_DIR", SOURCE / "build"))
BOTTLES = SOURCE.parent / "shared" / "data" / "bottles.mp4"
MAIN_FILTERS = "clhisteq ! cllut points=0:0,64:100,255:255 ! clthreshold"


class UsageTest(unittest.TestCase):
    """Each test runs its commands in a folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}

    def run_command(self, *command, status=0, **variables):
        """What it printed, on either stream."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=400,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}")
        # PoCL's signal handler keeps G_DEBUG=fatal-criticals from ending the process.
        self.assertNotIn("CRITICAL", done.stdout)
        return done.stdout

    def launch(self, line):
        self.run_command("gst-launch-1.0", "-q", *line.split())

    def read_luma(self, video, width, height):
        """Every frame of a video file, as a NumPy array of Y."""
        import numpy as np

        self.launch(
            f"filesrc location={video} ! decodebin ! videoconvert ! "
            f"video/x-raw,format=I420,width={width},height={height} ! filesink location=raw"
        )
        frames = np.fromfile(self.folder / "raw", np.uint8).reshape(-1, height * 3 // 2, width)
        return frames[:, :height]

    def run_main_job(self, video):
        self.launch(
            f"filesrc location={video} ! decodebin ! {MAIN_FILTERS} ! "
            "clconvertscale ! video/x-raw,colorimetry=1:4:7:1 ! "
            "jpegenc ! avimux ! filesink location=out.avi"
        )

    def make_clip(self, name):
        """Ten frames of a dim gradient, 320x240."""
        self.launch(
            "videotestsrc num-buffers=10 pattern=gradient foreground-color=0xff101010 "
            "background-color=0xff404040 ! video/x-raw,format=I420,width=320,height=240 ! "
            "jpegenc ! avimux ! filesink location=made"
        )
        return (self.folder / "made").rename(self.folder / name)
