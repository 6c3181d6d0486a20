/* SPDX-License-Identifier: MIT */
/* Real pipelines, fed and emptied by the test. Faults fail the running test, so only its own thread
 * may use what is not marked otherwise. */
#pragma once

#include "filters.h"
#include "test-shim.h"
#include "test-support.h"

#include <gst/app/app.h>
#include <gst/cl/cl.h>

/* The ends of a launch line. */
#define APP_SOURCE "appsrc name=in format=time max-bytes=0"
#define APP_SINK_NAMED(name)                                                                       \
  "appsink sync=false async=false enable-last-sample=false wait-on-eos=false name=" name
#define APP_SINK APP_SINK_NAMED("out")
#define ON_DEVICE "video/x-raw(memory:CLMemory)"

/* A picture that changes with each frame. It writes into the pool that it is offered. */
#define MOVING_SOURCE "videotestsrc pattern=zone-plate kx2=20 ky2=30 kt=7 k0=40"
#define SMALL_CAPS "video/x-raw,format=NV12,width=96,height=64,framerate=25/1"
/* After this, upstream brings ordinary memory. */
#define NO_POOL "identity drop-allocation=true"

#define FRAME_DURATION (GST_SECOND / 25)
/* Only a hang takes this long, even while kernels compile under a sanitizer. */
#define PATIENCE (200 * G_TIME_SPAN_SECOND)

typedef struct {
  GstElement *bin;
  char *launch;
  guint n_pushed;
  GstVideoInfo info;                         /* of what was pushed last */
  GAsyncQueue *errors, *warnings, *progress; /* of GstMessage */
  gint ended, contexts_made;                 /* atomic */
} Pipeline;

/* In the NULL state. These two use the suite's context, so that each kernel is built once. */
Pipeline *pipeline_new(const char *launch_format, ...) G_GNUC_PRINTF(1, 2);
/* APP_SOURCE, the line and APP_SINK, playing. */
Pipeline *pipeline_around(const char *launch_format, ...) G_GNUC_PRINTF(1, 2);
/* In the NULL state, and left to find a context itself. Any thread. */
Pipeline *pipeline_new_alone(const char *launch_format, ...) G_GNUC_PRINTF(1, 2);
/* Fails the test if an error or a warning was posted and not taken. */
void pipeline_free(Pipeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

GstCLContext *suite_context(void);
void pipeline_use_context(Pipeline *self, GstCLContext *context);
/* Whether frames have to travel to reach the suite's device. */
gboolean device_has_own_memory(void);
/* Whether only those in other people's memory have to, as on an integrated GPU. */
gboolean device_maps_memory(void);

/* These belong to the pipeline. */
GstElement *pipeline_element(Pipeline *self, const char *name);
GstPad *pipeline_pad(Pipeline *self, const char *element, const char *pad);

void pipeline_play(Pipeline *self);
/* Waits until the state is reached. */
void pipeline_set_state(Pipeline *self, GstState state);

/* Any thread. `buffer` is taken, and gets a timestamp. */
void pipeline_push_buffer(Pipeline *self, const GstVideoInfo *info, GstBuffer *buffer);
void pipeline_push(Pipeline *self, const TestImage *image);
/* Pushes the image in a buffer of `pool`, which must come up with one. */
void pipeline_push_pooled(Pipeline *self, GstBufferPool *pool, const TestImage *image);
/* The active pool that the first element offers, once it has had a frame, with at most
 * `max_buffers`. */
GstBufferPool *pipeline_offered_pool(Pipeline *self, const GstVideoInfo *info, guint max_buffers);

/* NULL at the end of the stream or after an error. Any thread. */
GstSample *pipeline_try_pull(Pipeline *self, const char *sink);
GstSample *pipeline_pull_sample(Pipeline *self, const char *sink);
TestImage *pipeline_pull(Pipeline *self, const char *sink);
/* Pushes the image and pulls from "out". */
TestImage *pipeline_process(Pipeline *self, const TestImage *image);
/* The same, and checks the result against the filter's reference. */
void pipeline_check(Pipeline *self, const Filter *filter, const TestImage *image);
/* Every TestImage that comes out of "out" until the end of the stream. */
GPtrArray *pipeline_pull_all(Pipeline *self);

/* Waits for the end of the stream, and is FALSE if an error comes instead. Any thread. */
gboolean pipeline_wait_for_end(Pipeline *self);
/* Ends APP_SOURCE's stream, if there is one, which must reach the sinks. */
void pipeline_finish(Pipeline *self);

/* Takes all errors or all warnings, and gives the texts of those from OpenCL elements. */
char **pipeline_take_texts(GAsyncQueue *messages);
/* Ends the stream, waits for an error and stops. Exactly one must be an OpenCL element's, and hold
 * `words`. */
void pipeline_expect_error(Pipeline *self, const char *words);

TestImage *sample_image(GstSample *sample);
/* Fails the test unless the two have the same pixels or tensor, and as many regions. */
void assert_same_sample(GstSample *actual, GstSample *expected, const char *label);
/* A copy with the timestamp, flags and metas. A deep copy would be OpenCL memory again. */
GstSample *sample_in_plain_memory(GstBuffer *buffer, GstCaps *caps);
GBytes *buffer_bytes(GstBuffer *buffer);
GstMemory *sample_memory(GstSample *sample);
/* A small NV12 picture, which every filter takes and gives. */
TestImage *small_frame(guint32 seed);
/* `part` starts at even coordinates. */
TestImage *image_part(const TestImage *image, ClpRect part);
/* The smallest rectangle around the first component's samples above `level`. */
ClpRect bounds_above(const TestImage *image, int level);
/* A probe that keeps the coordinates of navigation events in `xy`, two doubles. */
GstPadProbeReturn note_pointer(GstPad *pad, GstPadProbeInfo *info, gpointer xy);
void add_crop_meta(GstBuffer *buffer, ClpRect crop);
/* Writes the image into a buffer with the default strides. */
void fill_buffer(GstBuffer *buffer, const TestImage *image);
GstBufferPool *start_pool(GstBufferPool *pool, const GstVideoInfo *info, guint max_buffers);
void stop_pool(GstBufferPool *pool);

/* Adds a case that starts with a clean shim, and ends by checking that no OpenCL object is left. */
TCase *add_pipeline_case(Suite *suite, const char *name);
