# SPDX-License-Identifier: MIT
"""Runs each recipe on a live test source, checks its last frame, and prints its latency."""

import os
import re
import signal
import socket
import statistics
import subprocess
import time
import unittest
from collections import defaultdict

import numpy as np
from usage import SOURCE, UsageTest

WIDTH, HEIGHT, FRAMES = 640, 480, 45
FRAME_BYTES = WIDTH * HEIGHT * 3
PACING = re.compile(r"element-latency, .* element=\(string\)pace, .* time=\(guint64\)(\d+)")
LATENCY = re.compile(r" latency, .*sink-element=\(string\)(\w+), .* time=\(guint64\)(\d+)")


def camera(pattern, foreground, background=0, video_format="YUY2"):
    """It ends by itself after two minutes."""
    return (
        f"videotestsrc is-live=true num-buffers=3600 pattern={pattern} "
        f"foreground-color={0xFF000000 + 0x10101 * foreground} "
        f"background-color={0xFF000000 + 0x10101 * background} ! "
        f"video/x-raw,format={video_format},width={WIDTH},height={HEIGHT},framerate=30/1"
    )


def replayed(location, video_format):
    """Files as a camera. Each frame is read anew, as the tracer follows only a source's pushes."""
    return (
        f"multifilesrc location={location} loop=true num-buffers=3600 ! rawvideoparse "
        f"format={video_format} width={WIDTH} height={HEIGHT} framerate=30/1 ! clocksync name=pace"
    )


def mjpeg(source):
    return source + " ! videoconvert ! video/x-raw,format=Y42B,colorimetry=1:4:7:1 ! jpegenc"


def settled(times):
    return statistics.median(times[len(times) // 2 :])


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


class Recipes(UsageTest):
    def print_latency(self, name):
        """From each source's push to the end of its sink's write, once the kernels are built.
        The time for which a replayed frame waits to be due is not counted."""
        trace = (self.folder / "trace").read_text()
        legs = defaultdict(list)
        for sink, nanoseconds in LATENCY.findall(trace):
            legs[sink].append(int(nanoseconds) / 1e6)
        self.assertGreater(len(legs["filesink0"]), FRAMES // 2)
        total = sum(map(settled, legs.values()))
        total -= settled([int(nanoseconds) / 1e6 for nanoseconds in PACING.findall(trace)] or [0])
        print(f"{name}: {total:.1f} ms from camera to sink at {WIDTH}x{HEIGHT}")

    def run_recipe(self, name, source, **variables):
        """Its last frame as RGB, and what it printed before Ctrl-C."""
        frames, log = self.folder / "frames", self.folder / "log"
        frames.write_bytes(b"")
        variables |= {
            "CAMERA": source,
            "SINK": "video/x-raw,format=RGB ! filesink location=frames",
            "GST_TRACERS": "latency(flags=pipeline+element)",
            "GST_DEBUG": "GST_TRACER:7",
            "GST_DEBUG_FILE": "trace",
        }
        with log.open("w") as output:
            recipe = subprocess.Popen(
                [SOURCE / "pipelines" / name],
                cwd=self.folder,
                env=self.env | variables,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            deadline = time.monotonic() + 120
            while frames.stat().st_size < FRAMES * FRAME_BYTES:
                self.assertIsNone(recipe.poll(), log.read_text())
                self.assertLess(time.monotonic(), deadline, log.read_text())
                time.sleep(0.1)
        finally:
            if recipe.poll() is None:
                os.killpg(recipe.pid, signal.SIGINT)
            recipe.wait(60)
        self.assertNotRegex(log.read_text(), "WARNING|ERROR|CRITICAL")
        self.print_latency(name)
        last = np.fromfile(frames, np.uint8, FRAME_BYTES, offset=(FRAMES - 1) * FRAME_BYTES)
        return last.reshape(HEIGHT, WIDTH, 3).astype(int), log.read_text()

    def test_low_light_spreads_a_dim_picture_over_the_range(self):
        frame, _ = self.run_recipe("low-light", camera("gradient", 56, 8))
        self.assertLess(frame[:4].mean(), 50)
        self.assertGreater(frame[-4:].mean(), 200)

    def test_low_light_keeps_the_colour_of_an_mjpeg_camera(self):
        source = camera("gradient", 56, 0, "RGB").replace(str(0xFF383838), str(0xFF38261C))
        frame, _ = self.run_recipe("low-light", mjpeg(source))
        middle = frame[HEIGHT // 3 : HEIGHT // 2].mean(axis=(0, 1))
        self.assertGreater(middle[0], 80)
        np.testing.assert_allclose(middle / middle[0], (1, 0x26 / 0x38, 0x1C / 0x38), atol=0.08)

    def test_night_brightens_the_picture_and_not_its_noise(self):
        scene = np.where(np.arange(WIDTH) < WIDTH // 2, 20, 50)
        noise = np.random.default_rng(0).normal(0, 3, (FRAMES, HEIGHT, WIDTH))
        for index, frame in enumerate((scene + noise).round().astype(np.uint8)):
            frame.tofile(self.folder / f"{index}.gray")
        frame, _ = self.run_recipe("night", replayed("%d.gray", "gray8"))
        dark, bright = frame[:, :300], frame[:, 340:]
        self.assertGreater(bright.mean() - dark.mean(), 200)
        self.assertLess(max(dark.std(), bright.std()), 4)  # the gain makes the noise 24

    def test_raw_camera_makes_a_green_sensors_gray_neutral(self):
        cell = np.array([[100, 184], [184, 130]], "<u2")
        np.tile(cell, (HEIGHT // 2, WIDTH // 2)).tofile(self.folder / "scene")
        source = replayed("scene", "gray16-le")
        frame, _ = self.run_recipe("raw-camera", source, SENSOR="pattern=rggb bits=10")
        np.testing.assert_allclose(frame, 104, atol=2)  # 18% gray on BT.709's curve

    def test_thermal_reports_its_range_and_hot_spot(self):
        levels = np.full((HEIGHT, WIDTH), 7000, "<u2")
        levels[5, 9], levels[123, 456] = 6743, 7077
        levels.tofile(self.folder / "scene")
        source = replayed("scene", "gray16-le")
        _, printed = self.run_recipe("thermal-rtp", source, PORT=free_port())
        self.assertEqual(set(printed.splitlines()), {"range 6743 to 7077, hot spot at 456,123"})

    def test_thermal_comes_back_in_false_colour(self):
        source = camera("gradient", 50, 26, "GRAY16_LE")
        frame, _ = self.run_recipe("thermal-rtp", source, PORT=free_port())
        inferno = {2: (0, 0, 4), HEIGHT // 2: (188, 55, 84), HEIGHT - 2: (252, 255, 164)}
        for row, colour in inferno.items():
            np.testing.assert_allclose(frame[row].mean(axis=0), colour, atol=20)

    def test_scanner_makes_dark_lines_black_and_dim_paper_white(self):
        source = camera("spokes", 20, 100)
        self.launch(
            source.replace("num-buffers=3600", "num-buffers=1") + " ! filesink location=page"
        )
        page = np.fromfile(self.folder / "page", np.uint8)[::2].reshape(HEIGHT, WIDTH)
        frame, _ = self.run_recipe("scanner", source)
        # The spokes merge into a blot at the centre, and a local threshold hollows that out.
        self.assertLess(frame[:, :200][page[:, :200] < 45].max(), 5)
        self.assertGreater(frame[page == page.max()].min(), 250)

    def test_hide_motion_pixelates_a_ball_and_nothing_else(self):
        frame, _ = self.run_recipe("hide-motion", camera("ball", 240, 60))
        changed = np.argwhere(abs(frame[..., 1] - 60) > 3)
        (top, left), (bottom, right) = changed.min(axis=0), changed.max(axis=0)
        self.assertLess(len(changed), 5000)
        self.assertGreater(frame.max(), 200)
        # A ball 40 pixels wide has as many different rows. Cells of about 8 pixels have few.
        rows = frame[top : bottom + 1, left : right + 1, 1] // 8
        self.assertLess(len(np.unique(rows, axis=0)), 16)

    def test_count_coins_counts_scikit_images(self):
        try:
            from skimage.data import coins
        except ImportError:
            self.skipTest("scikit-image is not installed")
        coins().tofile(self.folder / "coins")
        source = "filesrc location=coins ! rawvideoparse format=gray8 width=384 height=303"
        printed = self.run_command(SOURCE / "pipelines" / "count-coins", CAMERA=source)
        self.assertEqual(printed, "count 24\n")

    def test_exposure_gives_each_verdict(self):
        sources = {
            0: camera("solid-color", 0, video_format="RGB16"),
            30: camera("solid-color", 30),
            128: camera("solid-color", 128),
            255: mjpeg(camera("solid-color", 255, video_format="RGB")),
        }
        for level, line in {
            0: "mean 16, dark 100%, bright 0%: underexposed",
            30: "mean 42, dark 0%, bright 0%: underexposed",
            128: "mean 126, dark 0%, bright 0%: ok",
            255: "mean 234, dark 0%, bright 100%: overexposed",  # videoconvert makes white 254
        }.items():
            frame, printed = self.run_recipe("exposure", sources[level])
            self.assertEqual(set(printed.splitlines()), {line})
            np.testing.assert_allclose(frame, level, atol=3)


if __name__ == "__main__":
    unittest.main()
