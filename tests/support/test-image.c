/* SPDX-License-Identifier: MIT */
#include "test-image.h"

#include <gst/check/gstcheck.h>

const GstVideoFormat test_formats[TEST_N_FORMATS] = {
    GST_VIDEO_FORMAT_GRAY8,     GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_GRAY16_BE,
    GST_VIDEO_FORMAT_RGBA,      GST_VIDEO_FORMAT_BGRA,      GST_VIDEO_FORMAT_ARGB,
    GST_VIDEO_FORMAT_ABGR,      GST_VIDEO_FORMAT_RGBx,      GST_VIDEO_FORMAT_BGRx,
    GST_VIDEO_FORMAT_xRGB,      GST_VIDEO_FORMAT_xBGR,      GST_VIDEO_FORMAT_RGB,
    GST_VIDEO_FORMAT_BGR,       GST_VIDEO_FORMAT_RGBA64_LE, GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_NV21,      GST_VIDEO_FORMAT_I420,      GST_VIDEO_FORMAT_YV12,
    GST_VIDEO_FORMAT_Y42B,      GST_VIDEO_FORMAT_Y444,      GST_VIDEO_FORMAT_YUY2,
    GST_VIDEO_FORMAT_UYVY,      GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_I420_10LE,
    GST_VIDEO_FORMAT_YVYU,      GST_VIDEO_FORMAT_NV16,      GST_VIDEO_FORMAT_NV24,
    GST_VIDEO_FORMAT_A420,      GST_VIDEO_FORMAT_I422_10LE, GST_VIDEO_FORMAT_Y444_10LE,
    GST_VIDEO_FORMAT_A444_10LE, GST_VIDEO_FORMAT_I420_12LE, GST_VIDEO_FORMAT_I422_12LE,
    GST_VIDEO_FORMAT_Y444_12LE, GST_VIDEO_FORMAT_P016_LE,   GST_VIDEO_FORMAT_GBR,
    GST_VIDEO_FORMAT_RGBP,      GST_VIDEO_FORMAT_BGRP,
};

/* Bright enough to move any statistic that counts it. */
#define POISON 0xfd

/* In interlaced 4:2:0 each field pairs its own rows, so two rows left over have chroma each. */
int test_component_height(const GstVideoInfo *info, guint c) {
  const gboolean by_fields = GST_VIDEO_INFO_IS_INTERLACED(info) && info->finfo->h_sub[c] == 1;
  return GST_VIDEO_INFO_COMP_HEIGHT(info, c) + (by_fields && info->height % 4 == 2);
}

TestImage *test_image_new_for_info(const GstVideoInfo *info) {
  TestImage *image = g_new0(TestImage, 1);
  const int depth = (int)GST_VIDEO_INFO_COMP_DEPTH(info, 0);
  const gboolean limited =
      GST_VIDEO_INFO_IS_YUV(info) && info->colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255;

  image->info = *info;
  image->n_components = (int)GST_VIDEO_INFO_N_COMPONENTS(info);
  image->n_colours = MIN(image->n_components, 3);
  image->maximum = (1 << depth) - 1;
  image->black = limited ? 16 << (depth - 8) : 0;
  image->white = limited ? 235 << (depth - 8) : image->maximum;
  for (int c = 0; c < image->n_components; c++) {
    TestComponent *component = &image->components[c];
    component->width = GST_VIDEO_INFO_COMP_WIDTH(info, c);
    component->height = test_component_height(info, c);
    component->samples = g_new0(guint16, test_component_size(component));
  }
  return image;
}

static TestImage *new_in_range(GstVideoFormat format, int width, int height,
                               GstVideoColorRange range) {
  GstVideoInfo info;
  fail_unless(gst_video_info_set_format(&info, format, width, height));
  info.fps_n = 25;
  info.fps_d = 1;
  if (GST_VIDEO_INFO_IS_YUV(&info)) {
    gst_video_colorimetry_from_string(&info.colorimetry, GST_VIDEO_COLORIMETRY_BT601);
    info.colorimetry.range = range;
    /* What caps with no site imply. Newer GStreamers do not fill it in here. */
    info.chroma_site = height > 576 ? GST_VIDEO_CHROMA_SITE_MPEG2 : GST_VIDEO_CHROMA_SITE_JPEG;
  }
  return test_image_new_for_info(&info);
}

TestImage *test_image_new(GstVideoFormat format, int width, int height) {
  return new_in_range(format, width, height, GST_VIDEO_COLOR_RANGE_16_235);
}

TestImage *test_image_new_full_range(GstVideoFormat format, int width, int height) {
  return new_in_range(format, width, height, GST_VIDEO_COLOR_RANGE_0_255);
}

static gsize component_bytes(const TestComponent *component) {
  return test_component_size(component) * sizeof(guint16);
}

TestImage *test_image_copy(const TestImage *image) {
  TestImage *copy = test_image_new_for_info(&image->info);
  for (int c = 0; c < image->n_components; c++)
    memcpy(copy->components[c].samples, image->components[c].samples,
           component_bytes(&image->components[c]));
  return copy;
}

void test_image_free(TestImage *image) {
  for (int c = 0; c < image->n_components; c++)
    g_free(image->components[c].samples);
  g_free(image);
}

static void measure_plane(const GstVideoInfo *info, guint plane, int *row_bytes, int *rows) {
  *row_bytes = *rows = 0;
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(info); c++) {
    if (GST_VIDEO_INFO_COMP_PLANE(info, c) != plane)
      continue;
    const int bytes = GST_VIDEO_INFO_COMP_WIDTH(info, c) * GST_VIDEO_INFO_COMP_PSTRIDE(info, c);
    *row_bytes = MAX(*row_bytes, bytes);
    *rows = test_component_height(info, c);
  }
}

static void lay_out(GstVideoInfo *info, TestLayout layout) {
  const guint n_planes = GST_VIDEO_INFO_N_PLANES(info);
  gsize end = 0;

  for (guint i = 0; i < n_planes; i++) {
    const guint plane = layout == TEST_LAYOUT_ODD_OFFSET ? n_planes - 1 - i : i;
    int stride, rows;
    measure_plane(info, plane, &stride, &rows);
    if (layout == TEST_LAYOUT_PADDED) {
      stride = GST_ROUND_UP_64(stride + 1);
      end += 128;
    } else if (layout == TEST_LAYOUT_ODD_OFFSET) {
      stride = (stride + 2) | 1;
      end = (end + 2) | 1;
    }
    info->stride[plane] = stride;
    info->offset[plane] = end;
    end += (gsize)stride * rows;
  }
  info->size = end;
}

typedef struct {
  guint8 *first;
  int step, stride, shift;
  gboolean wide, big_endian;
} Packing;

static Packing packing_of(const GstVideoFrame *frame, int c) {
  const GstVideoFormatInfo *format = frame->info.finfo;
  /* GStreamer 1.22 says that P010's V starts at byte 1, not 2. */
  const guint offset =
      format->depth[c] > 8 ? GST_ROUND_UP_2(format->poffset[c]) : format->poffset[c];
  return (Packing){
      .first = (guint8 *)frame->data[format->plane[c]] + offset,
      .step = GST_VIDEO_FRAME_COMP_PSTRIDE(frame, c),
      .stride = GST_VIDEO_FRAME_COMP_STRIDE(frame, c),
      .shift = (int)format->shift[c],
      .wide = format->depth[c] > 8,
      .big_endian = format->format == GST_VIDEO_FORMAT_GRAY16_BE,
  };
}

static void pack(const TestComponent *component, Packing packing) {
  const guint16 *sample = component->samples;
  for (int y = 0; y < component->height; y++) {
    guint8 *bytes = packing.first + (gssize)y * packing.stride;
    for (int x = 0; x < component->width; x++, bytes += packing.step) {
      const int value = *sample++ << packing.shift;
      bytes[packing.wide && packing.big_endian] = value & 0xff;
      if (packing.wide)
        bytes[!packing.big_endian] = value >> 8;
    }
  }
}

static void unpack(TestComponent *component, Packing packing) {
  guint16 *sample = component->samples;
  for (int y = 0; y < component->height; y++) {
    const guint8 *bytes = packing.first + (gssize)y * packing.stride;
    for (int x = 0; x < component->width; x++, bytes += packing.step) {
      const int value =
          packing.wide ? bytes[packing.big_endian] | bytes[!packing.big_endian] << 8 : bytes[0];
      *sample++ = value >> packing.shift;
    }
  }
}

GstBuffer *test_image_to_buffer(const TestImage *image, TestLayout layout) {
  GstVideoInfo info = image->info;
  if (layout != TEST_LAYOUT_DEFAULT)
    lay_out(&info, layout);
  /* GStreamer's size for interlaced P010 can be a row of chroma short. */
  if (layout == TEST_LAYOUT_DEFAULT && GST_VIDEO_INFO_N_PLANES(&info) == 2)
    info.size =
        MAX(info.size, info.offset[1] + (gsize)info.stride[1] * image->components[1].height);

  GstBuffer *buffer = gst_buffer_new_allocate(NULL, info.size, NULL);
  gst_buffer_memset(buffer, 0, POISON, info.size);
  if (layout != TEST_LAYOUT_DEFAULT)
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(&info),
                                   info.width, info.height, GST_VIDEO_INFO_N_PLANES(&info),
                                   info.offset, info.stride);

  GstVideoFrame frame;
  fail_unless(
      gst_video_frame_map(&frame, &info, buffer, GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF));
  for (int c = 0; c < image->n_components; c++)
    pack(&image->components[c], packing_of(&frame, c));
  gst_video_frame_unmap(&frame);
  return buffer;
}

TestImage *test_image_from_buffer(const GstVideoInfo *info, GstBuffer *buffer) {
  GstVideoFrame frame;
  fail_unless(gst_video_frame_map(&frame, info, buffer, GST_MAP_READ), "the frame does not map");

  TestImage *image = test_image_new_for_info(info);
  for (int c = 0; c < image->n_components; c++)
    unpack(&image->components[c], packing_of(&frame, c));
  gst_video_frame_unmap(&frame);
  return image;
}

static gboolean same_shape(const TestImage *a, const TestImage *b) {
  return a->n_components == b->n_components && a->maximum == b->maximum &&
         a->info.width == b->info.width && a->info.height == b->info.height &&
         test_component_size(&a->components[1]) == test_component_size(&b->components[1]);
}

gboolean test_image_equal(const TestImage *a, const TestImage *b) {
  if (!same_shape(a, b))
    return FALSE;
  for (int c = 0; c < a->n_components; c++)
    if (memcmp(a->components[c].samples, b->components[c].samples,
               component_bytes(&a->components[c])) != 0)
      return FALSE;
  return TRUE;
}

static void compare(const TestImage *actual, const TestImage *expected,
                    const TestImage *alternative, int tolerance, const char *label) {
  fail_unless(same_shape(actual, expected), "%s: got %s %dx%d, expected %s %dx%d", label,
              GST_VIDEO_INFO_NAME(&actual->info), actual->info.width, actual->info.height,
              GST_VIDEO_INFO_NAME(&expected->info), expected->info.width, expected->info.height);
  if (test_image_equal(actual, expected))
    return;

  for (int c = 0; c < actual->n_components; c++) {
    const TestComponent *got = &actual->components[c];
    const guint16 *wanted = expected->components[c].samples;
    const guint16 *allowed = alternative->components[c].samples;
    gsize first = 0, n_wrong = 0;

    for (gsize i = 0; i < test_component_size(got); i++)
      if (ABS(got->samples[i] - wanted[i]) > tolerance &&
          ABS(got->samples[i] - allowed[i]) > tolerance && n_wrong++ == 0)
        first = i;
    fail_unless(n_wrong == 0,
                "%s: %s %dx%d, component %d at (%d, %d) is %d, expected %d; %zu of %zu are wrong",
                label, GST_VIDEO_INFO_NAME(&actual->info), actual->info.width, actual->info.height,
                c, (int)(first % got->width), (int)(first / got->width), got->samples[first],
                wanted[first], n_wrong, test_component_size(got));
  }
}

void test_assert_image_equal(const TestImage *actual, const TestImage *expected,
                             const char *label) {
  compare(actual, expected, expected, 0, label);
}

void test_assert_image_near(const TestImage *actual, const TestImage *expected, int tolerance,
                            const char *label) {
  compare(actual, expected, expected, tolerance, label);
}

void test_assert_image_either(const TestImage *actual, const TestImage *expected,
                              const TestImage *alternative, int tolerance, const char *label) {
  compare(actual, expected, alternative, tolerance, label);
}
