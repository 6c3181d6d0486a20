/* SPDX-License-Identifier: MIT */
#include "ref-convert.h"

#include <gst/check/gstcheck.h>
#include <math.h>

static RefRect largest_in(RefRect room, double shape) {
  const int width = (int)CLAMP(rint(room.height * shape), 1, room.width);
  const int height = (int)CLAMP(rint(room.width / shape), 1, room.height);
  return (RefRect){(room.width - width) / 2, (room.height - height) / 2, width, height};
}

static double number_for(const char *settings, const char *name, const char *fallback,
                         int channel) {
  g_autofree char *text = ref_text(settings, name, fallback);
  g_auto(GStrv) parts = g_strsplit(text, ",", -1);
  return g_ascii_strtod(parts[parts[1] ? channel : 0], NULL);
}

static double element_at(const void *data, gsize size, gsize index) {
  if (size != 2)
    return size == 1 ? ((const guint8 *)data)[index] : ((const float *)data)[index];
  const int bits = ((const guint16 *)data)[index], exponent = bits >> 10 & 31;
  return (bits >> 15 ? -1 : 1) *
         ldexp((bits & 1023) + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
}

static void assert_placement(const double actual[4], RefRect from, RefRect to) {
  const double scale_x = (double)to.width / from.width, scale_y = (double)to.height / from.height;
  const double expected[] = {scale_x, scale_y, to.x - from.x * scale_x, to.y - from.y * scale_y};
  for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
    fail_unless(fabs(actual[i] - expected[i]) < 1e-9, "placement %u is %g, not %g", i, actual[i],
                expected[i]);
}

/* `plane` is what the tensor's `channel` must hold, as levels of 8 bits. */
static void assert_channel(const char *settings, const GstMapInfo *tensor, int channel,
                           int channels, RefPlane plane) {
  const gsize size = ref_is(settings, "type", "uint8")     ? 1
                     : ref_is(settings, "type", "float16") ? 2
                                                           : 4;
  const gsize pixels = (gsize)plane.width * plane.height;
  const double mean = number_for(settings, "mean", "0", channel);
  const double std = number_for(settings, "std", "1", channel);
  const double pad = ref_number(settings, "pad-value", 114);
  const gboolean interleaved = ref_is(settings, "layout", "nhwc");
  const double tolerance = size == 1 ? 1 : 0.2;
  fail_unless_equals_uint64(tensor->size, size * pixels * channels);
  for (gsize i = 0; i < pixels; i++) {
    const double expected = isnan(plane.values[i]) ? pad : CLAMP(plane.values[i], 0, 255);
    const double value =
        element_at(tensor->data, size, interleaved ? i * channels + channel : channel * pixels + i);
    const double level = size == 1 ? value : (value * std + mean) * 255;
    if (!(fabs(level - expected) <= tolerance))
      ck_abort_msg("[%s]: channel %d at (%zu, %zu) is level %g, expected %g", settings, channel,
                   i % plane.width, i / plane.width, level, expected);
  }
}

void ref_assert_tensor_data(const char *settings, const TestImage *input, GstBuffer *data,
                            const double placement[4]) {
  const int channels = ref_is(settings, "order", "gray") ? 1 : 3;
  GstVideoInfo out;
  gst_video_info_set_format(&out, channels == 1 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_RGB,
                            (guint)ref_number(settings, "width", 640),
                            (guint)ref_number(settings, "height", 640));
  RefRect from = {0, 0, input->info.width, input->info.height}, to = {0, 0, out.width, out.height};
  if (ref_is(settings, "fit", "crop"))
    from = largest_in(from, (double)to.width / to.height);
  else if (!ref_is(settings, "fit", "stretch"))
    to = largest_in(to, (double)from.width / from.height);
  assert_placement(placement, from, to);

  RefPlane planes[4];
  GstMapInfo tensor;
  ref_convert_at(&(RefConversion){settings, input, &out, from, to}, 0, planes);
  fail_unless(gst_buffer_map(data, &tensor, GST_MAP_READ));
  for (int channel = 0; channel < channels; channel++)
    assert_channel(settings, &tensor, channel, channels,
                   planes[ref_is(settings, "order", "bgr") ? 2 - channel : channel]);
  gst_buffer_unmap(data, &tensor);
  for (int c = 0; c < 4; c++)
    g_free(planes[c].values);
}

void ref_assert_tensor(const char *settings, const TestImage *input, GstSample *output) {
  static const char *const names[] = {"scale-x", "scale-y", "offset-x", "offset-y"};
  GstBuffer *buffer = gst_sample_get_buffer(output);
  const GstStructure *meta =
      gst_custom_meta_get_structure(gst_buffer_get_custom_meta(buffer, "GstCLTensorMeta"));
  double placement[4];
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    fail_unless(gst_structure_get_double(meta, names[i], &placement[i]));
  ref_assert_tensor_data(settings, input, buffer, placement);
}
