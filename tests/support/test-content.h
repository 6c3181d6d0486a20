/* SPDX-License-Identifier: MIT */
/* Pictures to test with. A seed gives the same picture on every machine, and the stored
 * results in tests/release rely on that picture never changing. */
#pragma once

#include "test-image.h"

typedef enum {
  TEST_CONTENT_NOISE,  /* every level, evenly */
  TEST_CONTENT_PHOTO,  /* gradients, edges, flat patches and a little grain */
  TEST_CONTENT_FLAT,   /* one level per component */
  TEST_CONTENT_NARROW, /* a bell over a few levels, as from a thermal camera */
} TestContent;

/* Alpha is always noise. */
void test_image_fill(TestImage *image, TestContent content, guint32 seed);
/* Sets every colour component to `level`. */
void test_image_fill_level(TestImage *image, int level);

/* test_image_new() and test_image_fill() in one. */
TestImage *test_image_generate(GstVideoFormat format, int width, int height, TestContent content,
                               guint32 seed);
