# SPDX-License-Identifier: MIT
"""Python chooses a context, shares it, and reaches the frames in it, through GstCL-1.0.typelib."""

import ctypes
import gc
import os
import sys
import unittest
from ctypes import byref, c_size_t, c_void_p

import gi
from usage import SOURCE, UsageTest

os.environ["POCL_DEVICES"] = "pthread pthread"  # so that there is a choice
gi.require_version("Gst", "1.0")
gi.require_version("GstCL", "1.0")
from gi.repository import GLib, Gst, GstCL  # noqa: E402

Gst.init(None)
BALL = "videotestsrc pattern=ball num-buffers=3 ! video/x-raw,format=GRAY8,width=320,height=240"
CL_DEVICE_TYPE_ALL = 0xFFFFFFFF


def play(filters, context=None):
    """The first frame's sample, and the GstContext that the elements made, if they did."""
    pipeline = Gst.parse_launch(f"{BALL} ! {filters} ! appsink name=out")
    if context:
        pipeline.set_context(context.to_gst_context())
    pipeline.set_state(Gst.State.PAUSED)
    sample = pipeline.get_by_name("out").emit("try-pull-preroll", 300 * Gst.SECOND)
    made = pipeline.get_bus().pop_filtered(Gst.MessageType.HAVE_CONTEXT)
    pipeline.set_state(Gst.State.NULL)
    return sample, made and made.parse_have_context()


def memory_of(sample):
    return sample.get_buffer().get_memory(0)


def thresholded_ball():
    levels = play("identity")[0].get_buffer().extract_dup(0, 320 * 240)
    return bytes(255 * (level > 127) for level in levels)


class Introspection(UsageTest):
    def test_pipelines_run_in_the_context_that_they_are_given(self):
        contexts = [GstCL.Context.new(device) for device in ("0", "1")]
        for context in (*contexts, contexts[0]):
            sample, made = play("clthreshold", context)
            self.assertIsNone(made)
            self.assertTrue(GstCL.is_cl_memory(memory_of(sample)))
            self.assertIs(GstCL.memory_get_context(memory_of(sample)), context)

    def test_the_elements_own_context_can_be_passed_on(self):
        made = play("clthreshold")[1]
        self.assertEqual(made.get_context_type(), GstCL.CONTEXT_TYPE)
        context = GstCL.Context.from_gst_context(made)
        self.assertIs(GstCL.memory_get_context(memory_of(play("clthreshold", context)[0])), context)
        self.assertIsNone(GstCL.Context.from_gst_context(Gst.Context.new("other", False)))

    def test_a_wrong_device_raises(self):
        with self.assertRaisesRegex(GLib.Error, 'No OpenCL device matches "abacus"'):
            GstCL.Context.new("abacus")

    def test_references_are_neither_lost_nor_kept(self):
        context = GstCL.Context.new(None)
        self.assertEqual(context.__grefcount__, 1)
        sample = play("clthreshold", context)[0]
        GstCL.memory_get_context(memory_of(sample))
        GstCL.Context.from_gst_context(context.to_gst_context())
        del sample
        gc.collect()
        self.assertEqual(context.__grefcount__, 1)

    def test_our_own_opencl_context_holds_the_frames(self):
        cl = ctypes.CDLL("libOpenCL.so.1")
        cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = c_void_p
        platform, device, done = c_void_p(), c_void_p(), c_void_p()
        cl.clGetPlatformIDs(1, byref(platform), None)
        cl.clGetDeviceIDs(platform, ctypes.c_uint64(CL_DEVICE_TYPE_ALL), 1, byref(device), None)
        own = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
        queue = c_void_p(cl.clCreateCommandQueue(own, device, ctypes.c_uint64(0), None))

        context = GstCL.Context.new_wrapped(own.value, device.value)
        sample = play(f"clthreshold ! video/x-raw({GstCL.CAPS_FEATURE_MEMORY_CL_MEMORY})", context)
        memory = memory_of(sample[0])
        mem, offset, ready = GstCL.memory_get_cl_mem(memory)
        pixels = ctypes.create_string_buffer(320 * 240)
        place = c_size_t(offset), c_size_t(len(pixels))
        status = cl.clEnqueueReadBuffer(
            queue, c_void_p(mem), True, *place, pixels, 1, byref(c_void_p(ready)), byref(done)
        )
        self.assertEqual(status, 0)
        self.assertTrue(GstCL.memory_keep_until(memory, done.value))
        self.assertEqual(pixels.raw, thresholded_ball())

    def test_the_example(self):
        example = SOURCE / "pipelines" / "examples" / "share-context.py"
        lines = self.run_command(sys.executable, "-Wignore", example, "1").splitlines()
        self.assertEqual(lines[0], f"{thresholded_ball().count(255)} white pixels, in our context")
        self.assertEqual(len(lines), 3)


if __name__ == "__main__":
    unittest.main()
