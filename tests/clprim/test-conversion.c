/* SPDX-License-Identifier: MIT */
/* Conversions and tensors on the caller's own buffers. */
#include <string.h>

#include "frames.h"
#include "reference.h"

static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGB,
                                         GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_NV12};

GST_START_TEST(a_roi_is_converted_and_scaled) {
  const TestLayout layout = __i__ % 2 ? TEST_LAYOUT_PADDED : TEST_LAYOUT_TIGHT;
  g_autoptr(TestImage) input = test_image_generate(formats[__i__], 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(formats[__i__ + 1], 23, 30);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, layout, &src);
  g_autoptr(Mirror) out = mirror_of(expected, layout, &dst);
  src.roi = (ClpRect){3, 2, 36, 19};
  g_autoptr(ClpConverter) converter = clp_converter_new(
      rig_context, &src, &dst, &(ClpConvert){.turn = CLP_TURN_MIRROR}, &rig_error);
  ASSERT_OK(converter);
  ASSERT_OK(clp_convert(rig_context, &src, &dst, converter, &rig_error));

  g_autoptr(TestImage) actual = image_in(out, expected, layout);
  ref_convert(&(RefJob){"left=3 top=2 right=2 bottom=1 video-direction=horiz add-borders=false",
                        input, expected, 0});
  test_assert_image_near(actual, expected, 1, "clp_convert");
  mirror_assert_same(in);
}
GST_END_TEST

GST_START_TEST(nothing_outside_the_written_roi_changes) {
  ClpImage from, to;
  g_autoptr(Mirror) in = rig_image_new(&from, CLP_FORMAT_RGB8, 37, 5, 3);
  g_autoptr(Mirror) out = rig_image_new(&to, CLP_FORMAT_BGR8, __i__ ? 5 : 37, __i__ ? 37 : 5, 2);
  const ClpVideoFrame src = frame_of(&from), dst = frame_of(&to);
  g_autoptr(ClpConverter) converter = clp_converter_new(
      rig_context, &src, &dst, &(ClpConvert){.turn = __i__ ? CLP_TURN_TRANSPOSE : CLP_TURN_NONE},
      &rig_error);
  ASSERT_OK(clp_convert(rig_context, &src, &dst, converter, &rig_error));
  for (guint i = 0; i < 37 * 5 * 3; i++) {
    const guint pixel = __i__ ? i / 3 % 37 * 5 + i / 3 / 37 : i / 3;
    rig_set(out, &to, 3 * pixel + 2 - i % 3, rig_get(in, &from, i));
  }
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(a_tensor_lands_at_its_offset) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 40, 22, TEST_CONTENT_NOISE, 1);
  const size_t size = sizeof(float) * 3 * 16 * 12, offset = 20;
  ClpVideoFrame src;
  ClpPlacement placement;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_TIGHT, &src);
  g_autoptr(Mirror) out = mirror_new(offset + size + 8);
  const ClpTensor params = {16, 12, .pad_value = 114, .mean = {0.5, 0.25, 0}, .std = {2, 2, 2}};
  g_autoptr(ClpConverter) converter =
      clp_converter_new_for_tensor(rig_context, &src, &params, &placement, &rig_error);
  ASSERT_OK(clp_make_tensor(rig_context, &src, out->mem, offset, converter, &rig_error));

  g_autofree guint8 *bytes = mirror_download(out);
  g_autoptr(GstBuffer) tensor = gst_buffer_new_memdup(bytes + offset, size);
  ref_assert_tensor_data(
      "width=16 height=12 mean=0.5,0.25,0 std=2", input, tensor,
      (double[]){placement.scale_x, placement.scale_y, placement.offset_x, placement.offset_y});
  memcpy(out->host + offset, bytes + offset, size);
  mirror_assert_same(out);
}
GST_END_TEST

static void assert_not_planned(ClpVideoFrame src, ClpVideoFrame dst, ClpConvert params,
                               const char *name) {
  assert_refused(clp_converter_new(rig_context, &src, &dst, &params, &rig_error) != NULL, name);
}

GST_START_TEST(bad_arguments_are_refused_by_name) {
  g_autoptr(Mirror) in = mirror_new(16 * 8 * 3 / 2);
  g_autoptr(Mirror) out = mirror_new(16 * 8 * 3 / 2);
  const ClpVideoFrame src = {CLP_FORMAT_NV12, 16, 8, .plane[0].mem = in->mem},
                      dst = {CLP_FORMAT_I420, 16, 8, .plane[0].mem = out->mem};
  const ClpConvert usual = {0};
  assert_not_planned((ClpVideoFrame){CLP_FORMAT_NV12, 0, .height = 8}, dst, usual, "src");
  assert_not_planned((ClpVideoFrame){CLP_FORMAT_NV12, 16, 8, .reserved[7] = 1}, dst, usual, "src");
  assert_not_planned(src, (ClpVideoFrame){CLP_FORMAT_I420 + 1, 16, .height = 8}, usual, "dst");
  assert_not_planned(src, (ClpVideoFrame){CLP_FORMAT_I420, 16, 8, .roi = {1, 0, 4, 4}}, usual,
                     "dst");
  assert_not_planned(src, dst, (ClpConvert){.method = CLP_SCALE_LANCZOS + 1}, "params");
  assert_refused(clp_converter_new_for_tensor(rig_context, &src, &(ClpTensor){4, .height = 4}, NULL,
                                              &rig_error) != NULL,
                 "params");

  g_autoptr(ClpConverter) converter = clp_converter_new(rig_context, &src, &dst, NULL, &rig_error);
  ClpVideoFrame shifted = dst, overlapping = dst, other = src;
  shifted.plane[0].offset = 1;
  overlapping.plane[0].mem = in->mem;
  other.full_range = TRUE;
  assert_refused(clp_convert(rig_context, &src, &shifted, converter, &rig_error), "dst");
  assert_refused(clp_convert(rig_context, &src, &overlapping, converter, &rig_error), "dst");
  assert_refused(clp_convert(rig_context, &other, &dst, converter, &rig_error), "src");
  assert_refused(clp_convert(rig_context, &src, &dst, NULL, &rig_error), "converter");
  assert_refused(clp_make_tensor(rig_context, &src, out->mem, 0, converter, &rig_error),
                 "converter");
  assert_refused(
      clp_histogram(
          rig_context,
          &(ClpImage){.mem = in->mem, .width = 16, .height = 8, .format = CLP_FORMAT_NV12},
          &(ClpArray){.mem = out->mem}, NULL, &rig_error),
      "src");
  mirror_assert_same(out);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-conversion");
  TCase *tcase = test_add_case(suite, "conversion");
  tcase_add_loop_test(tcase, a_roi_is_converted_and_scaled, 0, G_N_ELEMENTS(formats) - 1);
  tcase_add_loop_test(tcase, nothing_outside_the_written_roi_changes, 0, 2);
  tcase_add_test(tcase, a_tensor_lands_at_its_offset);
  tcase_add_test(tcase, bad_arguments_are_refused_by_name);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
