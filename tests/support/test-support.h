/* SPDX-License-Identifier: MIT */
/* What the gst-check suites share. Include this one header. */
#pragma once

#include "test-content.h"
#include "test-image.h"
#include "test-runner.h"

#include <gst/check/gstcheck.h>

/* Whether CLFILTERS_TEST_SMALL asks for tiny frames and few cases, as an emulated device needs. */
gboolean test_is_small(void);
/* Whether CLFILTERS_TEST_THOROUGH asks for the slow cases too. A small run has none. */
gboolean test_is_thorough(void);
/* Whether CLFILTERS_TEST_EXHAUSTIVE adds to those the combinations that are too many for PoCL. */
gboolean test_is_exhaustive(void);

/* The formats that every element meets in the usual run. */
#define TEST_N_TYPICAL_FORMATS 4
extern const GstVideoFormat test_typical_formats[TEST_N_TYPICAL_FORMATS];

/* The typical formats, or all in a thorough run. Each costs the compiling of its programs. */
int test_count_formats(void);
GstVideoFormat test_format_at(int index);

/* Whether the element is installed. If not, prints that the running test skips it. */
gboolean test_has_element(const char *name);

/* The root of the source tree: CLFILTERS_SOURCE_DIR, or else the current folder. */
const char *test_source_folder(void);

/* The path of a file in ../shared/data beside the source tree, or NULL after printing a skip. */
char *test_find_shared_data(const char *name);

/* Adds a case with no time limit of its own, since kernels may have to be compiled first. */
TCase *test_add_case(Suite *suite, const char *name);

/* The whole of main(): starts GStreamer, prints the OpenCL device in use and runs the suite. */
int test_run_suite(int argc, char **argv, Suite *(*make_suite)(void));
