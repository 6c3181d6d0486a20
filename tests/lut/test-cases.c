/* SPDX-License-Identifier: MIT */
/* Each entry of cases/cases.json: a launch line, one raw frame, and what must come of it. */
#include "test-support.h"

#include <glib/gstdio.h>
#include <stdbool.h>

#define CROPPED_FRAME_SIDE 16

typedef struct {
  const char *name, *note, *launch, *caps, *input, *expected;
  int bytes_per_sample, tolerance;
  bool may_refuse, must_refuse;
  guint crop[4]; /* x, y, width and height of a GstVideoCropMeta on a gray frame */
} Case;

static const Case cases[] = {
#include "cases.inc"
};

static GstBuffer *read_input(const Case *each) {
  char *bytes = NULL;
  gsize size = 0;
  fail_unless(g_file_get_contents(each->input, &bytes, &size, NULL));
  GstBuffer *buffer = gst_buffer_new_wrapped(bytes, size);
  if (each->crop[2] > 0) {
    gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
                              CROPPED_FRAME_SIDE, CROPPED_FRAME_SIDE);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
    crop->x = each->crop[0];
    crop->y = each->crop[1];
    crop->width = each->crop[2];
    crop->height = each->crop[3];
  }
  return buffer;
}

static GByteArray *visible_bytes(const Case *each, const GstVideoInfo *info, GstBuffer *buffer) {
  GByteArray *bytes = g_byte_array_new();
  GstMapInfo map;
  fail_unless(gst_buffer_map(buffer, &map, GST_MAP_READ));
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  gsize stride = meta ? meta->stride[0] : info->stride[0];
  gsize start = (meta ? meta->offset[0] : 0) + (crop ? crop->y * stride + crop->x : 0);
  for (gsize y = 0; y < each->crop[3]; y++)
    g_byte_array_append(bytes, map.data + start + y * stride, each->crop[2]);
  if (each->crop[3] == 0)
    g_byte_array_append(bytes, map.data, map.size);
  gst_buffer_unmap(buffer, &map);
  return bytes;
}

static int sample_at(const Case *each, const guint8 *bytes, gsize index) {
  return each->bytes_per_sample == 2 ? GST_READ_UINT16_LE(bytes + 2 * index) : bytes[index];
}

static void assert_result(const Case *each) {
  g_autoptr(TestRunner) runner = test_runner_new("%s", each->launch);
  gst_harness_set_src_caps_str(runner->harness, each->caps);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, read_input(each));
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(runner->harness->sinkpad);
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  if (strstr(each->launch, "output-colorimetry=bt709"))
    fail_unless(gst_video_colorimetry_matches(&info.colorimetry, "bt709"), "%s", each->name);

  g_autoptr(GByteArray) actual = visible_bytes(each, &info, output);
  g_autofree char *expected = NULL;
  gsize size = 0;
  fail_unless(g_file_get_contents(each->expected, &expected, &size, NULL));
  fail_unless(actual->len == size, "%s: %u bytes, not %zu", each->name, actual->len, size);
  for (gsize i = 0; i < size / each->bytes_per_sample; i++) {
    int got = sample_at(each, actual->data, i), right = sample_at(each, (guint8 *)expected, i);
    fail_unless(ABS(got - right) <= each->tolerance, "%s (%s): sample %zu is %d, not %d",
                each->name, each->note, i, got, right);
  }
}

/* A case that may be refused is held to its result all the same. */
GST_START_TEST(gives_its_result) {
  const Case *each = &cases[__i__];
  if (!each->must_refuse) {
    assert_result(each);
    return;
  }
  g_autofree char *error = test_start_error(each->launch);
  fail_unless(strstr(error, "convert it") || strstr(error, "png-layout"), "%s: %s", each->name,
              error);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("cases");
  g_assert_true(g_chdir(test_source_folder()) == 0 && g_chdir("tests/lut/cases") == 0);
  test_runners_share_context();
  for (int i = 0; i < (int)G_N_ELEMENTS(cases); i++)
    tcase_add_loop_test(test_add_case(suite, cases[i].name), gives_its_result, i, i + 1);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
