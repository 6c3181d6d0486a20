# SPDX-License-Identifier: MIT
"""Runs NumPy frames through gst-launch-1.0 as raw files, so that no Python bindings are needed."""

import importlib
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

import numpy as np

SAMPLE_FILES = Path(__file__).resolve().parents[3] / "shared" / "data"
BRANCHES_PER_LAUNCH = 24
FORMATS = {
    "GRAY8": (np.dtype("u1"), ()),
    "GRAY16_LE": (np.dtype("<u2"), ()),
    "RGB": (np.dtype("u1"), (3,)),
    "RGBA": (np.dtype("u1"), (4,)),
    "RGBA64_LE": (np.dtype("<u2"), (4,)),
}


class Case(NamedTuple):
    """A launch line, frames of one size for it, and what a peer makes of each."""

    line: str
    frames: list
    expected: list


def case(line, frames, peer):
    return Case(line, frames, [peer(frame) for frame in frames])


def optional(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def format_of(frame):
    return next(name for name, kind in FORMATS.items() if kind == (frame.dtype, frame.shape[2:]))


def pack(frames):
    """GStreamer pads each row to a multiple of four bytes."""
    rows = np.ascontiguousarray(np.concatenate(frames))
    rows = rows.reshape(len(rows), -1).view(np.uint8)
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)), constant_values=0xFD).tobytes()


def unpack(data, model):
    """Frames of the same shape and type as `model`."""
    row_bytes = model[0].nbytes
    rows = np.frombuffer(data, np.uint8).reshape(-1, row_bytes + -row_bytes % 4)
    return rows[:, :row_bytes].copy().view(model.dtype).reshape(-1, *model.shape)


def launch(words):
    result = subprocess.run(
        ["gst-launch-1.0", "-q", *words], capture_output=True, text=True, timeout=500, check=False
    )
    if result.returncode != 0 or "WARNING" in result.stdout + result.stderr:
        raise AssertionError(f"{shlex.join(words)}\n{result.stdout}{result.stderr}")


def run_together(cases):
    """One process runs all the cases as branches, since starting OpenCL is the slow part."""
    with tempfile.TemporaryDirectory() as folder:
        words = []
        for index, (line, frames, expected) in enumerate(cases):
            source = Path(folder, f"{index}.in")
            source.write_bytes(pack(frames))
            height, width = frames[0].shape[:2]
            nick = format_of(frames[0]).lower().replace("_", "-")
            words += ["filesrc", f"location={source}", "blocksize=1048576", "!"]
            words += f"rawvideoparse format={nick} width={width} height={height} ! {line} !".split()
            words += [f"video/x-raw,format={format_of(expected[0])}", "!"]
            words += ["filesink", f"location={folder}/{index}.out"]
        launch(words)
        return [
            unpack(Path(folder, f"{index}.out").read_bytes(), each.expected[0])
            for index, each in enumerate(cases)
        ]


def run(cases):
    """Each case's output frames."""
    starts = range(0, len(cases), BRANCHES_PER_LAUNCH)
    return [out for at in starts for out in run_together(cases[at : at + BRANCHES_PER_LAUNCH])]


def scenes(width, height, dtype=np.uint8, channels=()):
    """Frames whose histograms differ in kind: even, skewed, two-humped, narrow and sparse."""
    random = np.random.default_rng(width * 65536 + height)
    shape = (height, width, *channels)
    top = np.iinfo(dtype).max
    y, x = np.indices(shape)[:2]
    shading = 0.5 + 0.3 * np.sin(x / 23) * np.cos(y / 17)
    fractions = [
        random.random(shape),
        shading + random.normal(0, 0.03, shape) - 0.3 * ((x // 5 + y // 3) % 7 == 0),
        random.beta(1.5, 9, shape),
        random.beta(9, 1.5, shape),
        random.normal(0.25, 0.05, shape) + 0.45 * (random.random(shape) < 0.3),
        0.1 + random.normal(0, 2 / top + 0.001, shape),
        random.choice([0, 0.11, 0.5, 0.52, 1], shape, p=[0.6, 0.1, 0.17, 0.1, 0.03]),
    ]
    return [np.rint(np.clip(each, 0, 1) * top).astype(dtype) for each in fractions]


class PeerTest(unittest.TestCase):
    def assert_agree(self, cases, may_differ=None):
        """`may_differ(case_index, frame_index)` marks the samples that are at a tie."""
        for index, (each, outputs) in enumerate(zip(cases, run(cases), strict=True)):
            with self.subTest(line=each.line, shape=each.frames[0].shape):
                self.assertEqual(len(outputs), len(each.frames))
                for number, (actual, expected) in enumerate(
                    zip(outputs, each.expected, strict=True)
                ):
                    wrong = actual != expected
                    if may_differ:
                        wrong &= ~may_differ(index, number)
                    if wrong.any():
                        first = tuple(np.argwhere(wrong)[0])
                        self.fail(
                            f"{actual.dtype} frame {number} at {first} is {actual[first]}, "
                            f"expected {expected[first]}; {wrong.sum()} samples are wrong"
                        )
