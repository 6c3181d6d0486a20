#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Sweeps a threshold with a controller, and reads from clstats how much of each frame is white."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstController", "1.0")
from gi.repository import Gst, GstController  # noqa: E402

PIPELINE = """
    videotestsrc pattern=gradient num-buffers=5
    ! video/x-raw,format=GRAY8,width=320,height=240,framerate=4/1
    ! clthreshold name=threshold ! clstats ! fakesink
"""


def main() -> None:
    Gst.init(sys.argv)
    pipeline = Gst.parse_launch(PIPELINE)

    threshold = pipeline.get_by_name("threshold")
    sweep = GstController.InterpolationControlSource(mode=GstController.InterpolationMode.LINEAR)
    sweep.set(0, 40)
    sweep.set(Gst.SECOND, 200)
    threshold.add_control_binding(
        GstController.DirectControlBinding.new_absolute(threshold, "threshold", sweep)
    )

    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.EOS | Gst.MessageType.ERROR
    while True:
        message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
        if message.type != Gst.MessageType.ELEMENT:
            break
        if message.has_name("clstats"):
            stats = message.get_structure()
            seconds = stats.get_uint64("timestamp")[1] / Gst.SECOND
            mean = stats.get_array("mean")[1].get_nth(0)
            print(f"{seconds:.2f} s: {mean / 255:.0%} white")
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    main()
