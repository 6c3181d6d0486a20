#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Gets a model's input as a NumPy array, and maps the model's box back to the source frame."""

import sys

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PIPELINE = """
    videotestsrc pattern=ball num-buffers=5 ! video/x-raw,format=NV12,width=640,height=360
    ! cltensor width=320 height=320 ! appsink name=sink sync=false
"""

Box = tuple[float, float, float, float]  # left, top, right and bottom edges


def to_array(sample: Gst.Sample) -> NDArray[np.float32]:
    caps = sample.get_caps()
    fields = caps.get_structure(0)
    shape = [int(n) for n in reversed(fields.get_string("dimensions").split(":"))]
    buffer = sample.get_buffer()
    data = buffer.extract_dup(0, buffer.get_size())
    return np.frombuffer(data, fields.get_string("types")).reshape(shape)


def detect(tensor: NDArray[np.float32]) -> Box:
    """In the place of a model: the box around whatever is bright."""
    rows, columns = np.nonzero(tensor[0].mean(axis=0) > 0.5)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def to_source(box: Box, buffer: Gst.Buffer) -> Box:
    meta = buffer.get_custom_meta("GstCLTensorMeta").get_structure()

    def back(value: float, axis: str) -> float:
        return float((value - meta.get_value(f"offset-{axis}")) / meta.get_value(f"scale-{axis}"))

    left, top, right, bottom = box
    return back(left, "x"), back(top, "y"), back(right, "x"), back(bottom, "y")


def main() -> None:
    Gst.init(sys.argv)
    pipeline = Gst.parse_launch(PIPELINE)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    while not (error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)):
        if sample := sink.emit("try-pull-sample", Gst.SECOND):
            tensor = to_array(sample)
            box = to_source(detect(tensor), sample.get_buffer())
            print(f"{tensor.shape} {tensor.dtype}: box", *(round(edge) for edge in box))
        elif sink.get_property("eos"):
            break
    pipeline.set_state(Gst.State.NULL)
    if error:
        sys.exit(error.parse_error()[0].message)


if __name__ == "__main__":
    main()
