/* SPDX-License-Identifier: MIT */
/* Frames of any format, unpacked to one plain array per component. Faults fail the running test. */
#pragma once

#include <gst/video/video.h>

/* Every format that the elements take. */
#define TEST_N_FORMATS 38
extern const GstVideoFormat test_formats[TEST_N_FORMATS];

typedef struct {
  int width, height;
  guint16 *samples; /* code values, row after row with no padding */
} TestComponent;

typedef struct {
  GstVideoInfo info;
  int n_components; /* gray; Y, U, V; or R, G, B and perhaps alpha */
  int n_colours;    /* the components before alpha */
  int maximum, black, white;
  TestComponent components[4];
} TestImage;

typedef enum {
  TEST_LAYOUT_DEFAULT,    /* GStreamer's strides, and no GstVideoMeta */
  TEST_LAYOUT_TIGHT,      /* not one byte of padding */
  TEST_LAYOUT_PADDED,     /* aligned padding after rows and between planes */
  TEST_LAYOUT_ODD_OFFSET, /* odd strides and offsets, with the planes in reverse order */
} TestLayout;
#define TEST_N_LAYOUTS 4

/* All samples are 0. YUV is BT.601 in limited range at every size. */
TestImage *test_image_new(GstVideoFormat format, int width, int height);
TestImage *test_image_new_full_range(GstVideoFormat format, int width, int height);
TestImage *test_image_new_for_info(const GstVideoInfo *info);
TestImage *test_image_copy(const TestImage *image);
void test_image_free(TestImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestImage, test_image_free)

/* In interlaced 4:2:0, this may be a row more than GStreamer's macro says. */
int test_component_height(const GstVideoInfo *info, guint c);

/* The upper (0) or lower (1) row of pixels that a row of 4:2:0 chroma covers. */
static inline int test_row_under_chroma(int row, int which, int height, gboolean interlaced) {
  const int upper = interlaced ? row / 2 * 4 + row % 2 : 2 * row, lower = upper + 1 + interlaced;
  return which && lower < height ? lower : upper;
}

static inline gsize test_component_size(const TestComponent *component) {
  return (gsize)component->width * component->height;
}

/* `x` and `y` count the component's own samples. */
static inline guint16 *test_image_at(const TestImage *image, int component, int x, int y) {
  const TestComponent *source = &image->components[component];
  return &source->samples[(gsize)y * source->width + x];
}

/* Bytes that hold no sample are filled with poison. */
GstBuffer *test_image_to_buffer(const TestImage *image, TestLayout layout);
TestImage *test_image_from_buffer(const GstVideoInfo *info, GstBuffer *buffer);

gboolean test_image_equal(const TestImage *a, const TestImage *b);

/* These fail the test with `label`, the first wrong sample and how many more there are. */
void test_assert_image_equal(const TestImage *actual, const TestImage *expected, const char *label);
void test_assert_image_near(const TestImage *actual, const TestImage *expected, int tolerance,
                            const char *label);
/* Each sample may be near that of either image, for rules that allow both sides of a tie. */
void test_assert_image_either(const TestImage *actual, const TestImage *expected,
                              const TestImage *alternative, int tolerance, const char *label);
