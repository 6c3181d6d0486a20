/* SPDX-License-Identifier: MIT */
/* Runs frames through a launch line in a GstHarness. For use from one thread. */
#pragma once

#include "test-image.h"

#include <gst/check/gstharness.h>

typedef struct {
  GstHarness *harness;
  GstElement *element; /* the most upstream one, to set properties on */
  GstBus *bus;
  GstVideoFormat output_format;    /* asked for with the next caps; UNKNOWN is the input's */
  int output_width, output_height; /* likewise; 0 is any */
  const char *output_caps;         /* asked for in place of video, unless NULL */
  const char *input_caps;          /* sent in place of the frame's type and format, unless NULL */
  GstVideoInfo input_info;
  guint n_frames;
} TestRunner;

/* Parses a line such as "clhisteq ! cllut points=0:9" and starts it, which must succeed. */
TestRunner *test_runner_new(const char *launch_format, ...) G_GNUC_PRINTF(1, 2);
/* Whether a warning only says that valid settings seldom suit the format. */
gboolean test_is_advice(const char *warning);
/* Fails the test if an error, or a warning that is no such advice, was posted and not taken. */
void test_runner_free(TestRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestRunner, test_runner_free)

/* Sets properties on `element` from text such as "mode=trunc threshold=9". */
void test_runner_set(TestRunner *runner, const char *settings_format, ...) G_GNUC_PRINTF(2, 3);

/* What is sent, and what is asked for, with frames of `info`. */
GstCaps *test_runner_input_caps(const TestRunner *runner, const GstVideoInfo *info);
GstCaps *test_runner_output_caps(const TestRunner *runner, const GstVideoInfo *info);
/* Sends new caps, unless they are the current ones. */
void test_runner_set_info(TestRunner *runner, const GstVideoInfo *info);
/* Takes `buffer`, and gives the one buffer that must come out. */
GstBuffer *test_runner_process_buffer(TestRunner *runner, GstBuffer *buffer);
/* Unpacks a buffer by the current output caps. */
TestImage *test_runner_read(TestRunner *runner, GstBuffer *buffer);
/* All three above, with timestamps at 25 frames a second. */
TestImage *test_runner_process(TestRunner *runner, const TestImage *image, TestLayout layout);
/* As a flushing seek does. */
void test_runner_flush(TestRunner *runner);

/* The oldest message of that type, or NULL. Other messages stay. */
GstMessage *test_runner_take_message(TestRunner *runner, GstMessageType type);
/* The text and debug string of the oldest such message, or NULL. */
char *test_runner_take_error(TestRunner *runner);
char *test_runner_take_warning(TestRunner *runner);

/* One frame through a new runner. */
TestImage *test_run_image(const char *launch, const TestImage *image);
/* The error of a line that must refuse to start. */
char *test_start_error(const char *launch);

/* From now on all runners use the first one's OpenCL context, and so build each kernel once. */
void test_runners_share_context(void);
/* Drops that context. test_run_suite() calls it. */
void test_runners_release_context(void);
