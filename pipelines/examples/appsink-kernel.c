/* SPDX-License-Identifier: MIT */
/* Runs the application's own kernel, on its own queue, over frames that never leave the device.
 * The kernel finds the centre of a moving ball.
 *
 *   cc appsink-kernel.c $(pkg-config --cflags --libs gstreamer-cl-1.0 gstreamer-app-1.0 \
 *       gstreamer-video-1.0) */
#include <gst/app/gstappsink.h>
#include <gst/cl/cl.h>
#include <gst/video/video.h>
#include <stdlib.h>

static const char pipeline_text[] =
    "videotestsrc pattern=ball num-buffers=5 ! video/x-raw,format=GRAY8,width=320,height=240 ! "
    "clthreshold ! video/x-raw(memory:CLMemory) ! appsink name=sink sync=false max-buffers=2";

static const char *kernel_text =
    "__kernel void sum_white(__global const uchar *frame, ulong offset, int stride,\n"
    "                        __global uint *sums) {\n"
    "  uint x = get_global_id(0), y = get_global_id(1);\n"
    "  if (frame[offset + y * stride + x]) {\n"
    "    atomic_inc(&sums[0]);\n"
    "    atomic_add(&sums[1], x);\n"
    "    atomic_add(&sums[2], y);\n"
    "  }\n"
    "}\n";

typedef struct {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem sums;
} Tracker;

static void check(cl_int status, const char *what) {
  if (status != CL_SUCCESS) {
    g_printerr("%s failed with %d\n", what, status);
    exit(EXIT_FAILURE);
  }
}

static void check_error(const GError *error) {
  if (error) {
    g_printerr("%s\n", error->message);
    exit(EXIT_FAILURE);
  }
}

static Tracker tracker_new(ClpContext *clprim) {
  cl_context context = clp_context_get_cl_context(clprim);
  cl_device_id device = clp_context_get_device(clprim)->id;
  cl_int status;
  Tracker tracker = {.queue = clCreateCommandQueue(context, device, 0, &status)};
  check(status, "clCreateCommandQueue");
  tracker.sums = clCreateBuffer(context, CL_MEM_READ_WRITE, 3 * sizeof(cl_uint), NULL, &status);
  check(status, "clCreateBuffer");
  cl_program program = clCreateProgramWithSource(context, 1, &kernel_text, NULL, &status);
  check(status, "clCreateProgramWithSource");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
  tracker.kernel = clCreateKernel(program, "sum_white", &status);
  check(status, "clCreateKernel");
  clReleaseProgram(program);
  return tracker;
}

static void track(const Tracker *tracker, GstSample *sample) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  GstMemory *memory = gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0);
  GError *error = NULL;
  gsize start;
  cl_event ready;
  cl_mem frame = gst_cl_memory_get_cl_mem(memory, &start, &ready, &error);
  check_error(error);

  cl_ulong offset = start;
  cl_uint sums[3] = {0};
  check(clSetKernelArg(tracker->kernel, 0, sizeof(cl_mem), &frame), "clSetKernelArg");
  check(clSetKernelArg(tracker->kernel, 1, sizeof offset, &offset), "clSetKernelArg");
  check(clSetKernelArg(tracker->kernel, 2, sizeof(cl_int), &info.stride[0]), "clSetKernelArg");
  check(clSetKernelArg(tracker->kernel, 3, sizeof(cl_mem), &tracker->sums), "clSetKernelArg");
  check(clEnqueueWriteBuffer(tracker->queue, tracker->sums, CL_TRUE, 0, sizeof sums, sums, 0, NULL,
                             NULL),
        "clEnqueueWriteBuffer");

  /* The kernel waits for `ready`, and the blocking read ends it before the frame is released. */
  const size_t size[] = {info.width, info.height};
  check(
      clEnqueueNDRangeKernel(tracker->queue, tracker->kernel, 2, NULL, size, NULL, 1, &ready, NULL),
      "clEnqueueNDRangeKernel");
  check(clEnqueueReadBuffer(tracker->queue, tracker->sums, CL_TRUE, 0, sizeof sums, sums, 0, NULL,
                            NULL),
        "clEnqueueReadBuffer");
  clReleaseEvent(ready);
  if (sums[0] > 0)
    g_print("%u white pixels around %u,%u\n", sums[0], sums[1] / sums[0], sums[2] / sums[0]);
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  GError *error = NULL;
  g_autoptr(GstCLContext) context = gst_cl_context_new("auto", &error);
  check_error(error);
  g_autoptr(GstElement) pipeline = gst_parse_launch(pipeline_text, &error);
  check_error(error);
  g_autoptr(GstContext) shared = gst_cl_context_to_gst_context(context);
  gst_element_set_context(pipeline, shared);

  Tracker tracker = tracker_new(gst_cl_context_get_clprim(context));
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  do {
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), GST_SECOND);
    g_autoptr(GstMessage) failure = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    if (failure)
      gst_message_parse_error(failure, &error, NULL);
    check_error(error);
    if (sample)
      track(&tracker, sample);
  } while (!gst_app_sink_is_eos(GST_APP_SINK(sink)));

  gst_element_set_state(pipeline, GST_STATE_NULL);
  clReleaseKernel(tracker.kernel);
  clReleaseMemObject(tracker.sums);
  clReleaseCommandQueue(tracker.queue);
  return EXIT_SUCCESS;
}
