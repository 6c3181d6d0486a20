#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Runs two pipelines in one context, so that frames pass between them on the device.

share-context.py [DEVICE]    where DEVICE is auto, gpu, cpu, an index or part of a name
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstCL", "1.0")
from gi.repository import GLib, Gst, GstCL  # noqa: E402

FIRST = """
    videotestsrc pattern=ball num-buffers=3 ! video/x-raw,format=GRAY8,width=320,height=240
    ! clthreshold ! video/x-raw(memory:CLMemory) ! appsink name=out sync=false
"""
SECOND = "appsrc name=in format=time ! clstats ! fakesink"


def main() -> None:
    Gst.init(None)
    try:
        context = GstCL.Context.new(sys.argv[1] if sys.argv[1:] else "auto")
    except GLib.Error as error:
        sys.exit(error.message)
    first, second = Gst.parse_launch(FIRST), Gst.parse_launch(SECOND)
    for pipeline in (first, second):
        pipeline.set_context(context.to_gst_context())
        pipeline.set_state(Gst.State.PLAYING)

    while sample := first.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND):
        is_ours = GstCL.memory_get_context(sample.get_buffer().peek_memory(0)) == context
        second.get_by_name("in").emit("push-sample", sample)
        message = second.get_bus().timed_pop_filtered(
            Gst.CLOCK_TIME_NONE, Gst.MessageType.ELEMENT | Gst.MessageType.ERROR
        )
        if message.type == Gst.MessageType.ERROR:
            sys.exit(message.parse_error()[0].message)
        white = message.get_structure().get_array("sum")[1].get_nth(0) // 255
        print(f"{white} white pixels, in {'our' if is_ours else 'another'} context")

    failure = first.get_bus().pop_filtered(Gst.MessageType.ERROR)
    for pipeline in (first, second):
        pipeline.set_state(Gst.State.NULL)
    if failure:
        sys.exit(failure.parse_error()[0].message)


if __name__ == "__main__":
    main()
