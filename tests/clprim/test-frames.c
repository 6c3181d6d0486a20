/* SPDX-License-Identifier: MIT */
/* Conversions, tensors, denoising and redaction on the caller's own buffers. */
#include <math.h>
#include <string.h>

#include "reference.h"
#include "rig.h"

/* Puts the image on the device, and describes it. */
static Mirror *mirror_of(const TestImage *image, TestLayout layout, ClpFormat format,
                         ClpVideoFrame *frame) {
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(image, layout);
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  Mirror *mirror = mirror_new(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, mirror->host, mirror->size);
  mirror_upload(mirror);
  *frame = (ClpVideoFrame){format, image->info.width, image->info.height,
                           .plane[0].mem = mirror->mem, .chroma_site = CLP_CHROMA_CENTRE};
  for (guint p = 0; layout != TEST_LAYOUT_TIGHT && p < meta->n_planes; p++)
    frame->plane[p] = (ClpPlane){mirror->mem, meta->offset[p], meta->stride[p]};
  return mirror;
}

static TestImage *image_in(const Mirror *mirror, const TestImage *like, TestLayout layout) {
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(like, layout);
  g_autofree void *bytes = mirror_download(mirror);
  gst_buffer_fill(buffer, 0, bytes, mirror->size);
  return test_image_from_buffer(&like->info, buffer);
}

static const struct {
  GstVideoFormat gst;
  ClpFormat clp;
} formats[] = {{GST_VIDEO_FORMAT_NV12, CLP_FORMAT_NV12},
               {GST_VIDEO_FORMAT_RGB, CLP_FORMAT_RGB8},
               {GST_VIDEO_FORMAT_I420, CLP_FORMAT_I420},
               {GST_VIDEO_FORMAT_NV12, CLP_FORMAT_NV12}};

GST_START_TEST(a_roi_is_converted_and_scaled) {
  const TestLayout layout = __i__ % 2 ? TEST_LAYOUT_PADDED : TEST_LAYOUT_TIGHT;
  g_autoptr(TestImage) input =
      test_image_generate(formats[__i__].gst, 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(formats[__i__ + 1].gst, 23, 30);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, layout, formats[__i__].clp, &src);
  g_autoptr(Mirror) out = mirror_of(expected, layout, formats[__i__ + 1].clp, &dst);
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
  const ClpVideoFrame src = {from.format,
                             from.width,
                             from.height,
                             {{from.mem, from.offset, from.stride}},
                             .roi = from.roi};
  const ClpVideoFrame dst = {
      to.format, to.width, to.height, {{to.mem, to.offset, to.stride}}, .roi = to.roi};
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
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_TIGHT, CLP_FORMAT_NV12, &src);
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

static void assert_refused(gboolean ok, const char *name) {
  g_autoptr(GError) error = g_steal_pointer(&rig_error);
  fail_unless(!ok && g_error_matches(error, CLP_ERROR, CLP_ERROR_ARGUMENT) &&
                  g_str_has_prefix(error->message, name),
              "a bad %s gave: %s", name, error ? error->message : "no error");
}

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

GST_START_TEST(frames_are_denoised_in_turn) {
  g_autoptr(ClpDenoiser) denoiser = clp_denoiser_new(rig_context, &rig_error);
  g_autofree double *history = NULL;
  double noise;
  ASSERT_OK(clp_denoiser_read_noise(denoiser, &noise, &rig_error));
  fail_unless_equals_float(noise, -1);
  for (guint32 frame = 0; frame < 4; frame++) {
    /* The third restarts because it is told to, and the fourth for its size. */
    g_autoptr(TestImage) input = test_image_generate(GST_VIDEO_FORMAT_NV12, frame < 3 ? 42 : 20, 22,
                                                     TEST_CONTENT_PHOTO, frame);
    g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
    ClpVideoFrame src, dst;
    g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, CLP_FORMAT_NV12, &src);
    g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, CLP_FORMAT_NV12, &dst);
    ASSERT_OK(clp_denoise(rig_context, &src, &dst, denoiser,
                          &(ClpDenoise){20, 2, .restart = frame == 2}, &rig_error));
    if (frame >= 2)
      g_clear_pointer(&history, g_free);
    ref_denoise_next(&(RefJob){"noise=40", input, expected, 0}, &history);
    g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_TIGHT);
    test_assert_image_near(actual, expected, 1, "clp_denoise");
    mirror_assert_same(in);

    assert_refused(clp_denoise(rig_context, &src, &src, denoiser, NULL, &rig_error), "dst");
    assert_refused(clp_denoise(rig_context, &src, &dst, NULL, NULL, &rig_error), "denoiser");
    assert_refused(
        clp_denoise(rig_context, &src, &dst, denoiser, &(ClpDenoise){.noise = NAN}, &rig_error),
        "params->noise");
    assert_refused(
        clp_denoise(rig_context, &src, &dst, denoiser, &(ClpDenoise){.strength = -1}, &rig_error),
        "params->strength");
  }
  ASSERT_OK(clp_denoiser_read_noise(denoiser, &noise, &rig_error));
  fail_unless_equals_float(noise, 20);
}
GST_END_TEST

GST_START_TEST(areas_are_hidden) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 42, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, CLP_FORMAT_NV12, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, CLP_FORMAT_NV12, &dst);
  const ClpArea areas[] = {{-3, 5, 30, 40}, {33, 1, 5, 5}};
  ASSERT_OK(clp_redact(rig_context, &src, &dst, areas, 2, NULL, &rig_error));
  ref_redact(&(RefJob){"margin=0 rectangles=-3,5,30,40;33,1,5,5", input, expected, 0});
  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_TIGHT);
  test_assert_image_near(actual, expected, 1, "clp_redact");

  assert_refused(clp_redact(rig_context, &src, &src, areas, 2, NULL, &rig_error), "dst");
  assert_refused(clp_redact(rig_context, &src, &dst, NULL, 2, NULL, &rig_error), "areas");
  const ClpRedact bad[] = {{.method = 3}, {.cells = 65}, {.margin = NAN}, {.reserved[3] = 1}};
  for (guint i = 0; i < G_N_ELEMENTS(bad); i++)
    assert_refused(clp_redact(rig_context, &src, &dst, areas, 2, &bad[i], &rig_error), "params");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-frames");
  TCase *tcase = test_add_case(suite, "frames");
  tcase_add_loop_test(tcase, a_roi_is_converted_and_scaled, 0, G_N_ELEMENTS(formats) - 1);
  tcase_add_loop_test(tcase, nothing_outside_the_written_roi_changes, 0, 2);
  tcase_add_test(tcase, a_tensor_lands_at_its_offset);
  tcase_add_test(tcase, bad_arguments_are_refused_by_name);
  tcase_add_test(tcase, frames_are_denoised_in_turn);
  tcase_add_test(tcase, areas_are_hidden);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
