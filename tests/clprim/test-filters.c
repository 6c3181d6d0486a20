/* SPDX-License-Identifier: MIT */
/* Neighbourhood filters and redaction on the caller's own buffers. */
#include <math.h>

#include "frames.h"
#include "reference.h"

static gboolean filter(int which, const ClpVideoFrame *src, const ClpVideoFrame *dst) {
  switch (which) {
  case 0:
    return clp_blur(rig_context, src, dst, &(ClpBlur){.method = CLP_BLUR_MEDIAN, .size = 3},
                    &rig_error);
  case 1:
    return clp_sharpen(rig_context, src, dst,
                       &(ClpSharpen){.channels = CLP_FILTER_LUMA, .amount = 2, .sigma = 1.5},
                       &rig_error);
  case 2:
    return clp_morphology(rig_context, src, dst, &(ClpMorphology){.operation = CLP_OPEN, .size = 7},
                          &rig_error);
  default:
    return clp_edges(rig_context, src, dst, &(ClpEdges){.channels = CLP_FILTER_LUMA, .gain = 0.5},
                     &rig_error);
  }
}

GST_START_TEST(filters_give_what_the_elements_do) {
  static const char *const settings[] = {"method=median size=3", "amount=2 sigma=1.5",
                                         "operation=open size=7", "gain=0.5"};
  static const RefFunction references[] = {ref_blur, ref_sharpen, ref_morphology, ref_edges};
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGB,
                                           GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_NV12};
  g_autoptr(TestImage) input = test_image_generate(formats[__i__], 41, 22, TEST_CONTENT_PHOTO, 1);
  g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_PADDED, &dst);
  ASSERT_OK(filter(__i__, &src, &dst));
  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_PADDED);
  references[__i__](&(RefJob){settings[__i__], input, expected, 0});
  test_assert_image_near(actual, expected, references[__i__] == ref_sharpen, settings[__i__]);
  mirror_assert_same(in);
}
GST_END_TEST

static int reflected(int i, int size) {
  const int place = ABS(i) % (2 * size - 2);
  return MIN(place, 2 * size - 2 - place);
}

/* Weights of a few bits make every sum exact, so every byte of the buffer can be compared. */
GST_START_TEST(convolution_uses_the_callers_weights) {
  const ClpFormat format = __i__ / 2 ? CLP_FORMAT_RGBA16 : CLP_FORMAT_RGB8;
  const int width = 67, height = 9, lanes = (int)rig_lanes(format),
            most = (1 << rig_bits(format)) - 1;
  const int columns = __i__ / 2 ? 31 : 4, rows = __i__ / 2 ? 30 : 3;
  float across[31], down[31], weights[31 * 31];
  for (int i = 0; i < 31; i++) {
    across[i] = (float)(i * 7 % 5 - 1) / (__i__ / 2 ? 32 : 2);
    down[i] = i < 2 ? 0.5F - (float)i : (float)(i == rows - 1);
  }
  for (int i = 0; i < columns * rows; i++)
    weights[i] = across[i % columns] * down[i / columns];
  weights[1] += __i__ % 2 ? 0 : 0.25F;
  ClpImage from, to;
  g_autoptr(Mirror) in = rig_image_new(&from, format, width, height, 3);
  g_autoptr(Mirror) out = rig_image_new(&to, format, width, height, 2);
  const ClpVideoFrame src = frame_of(&from), dst = frame_of(&to);
  const ClpConvolution general = {
      .width = columns, .height = rows, .weights = weights, .offset = -7};
  const ClpConvolution separable = {
      .width = columns, .height = rows, .across = across, .down = down, .offset = -7};
  ASSERT_OK(clp_convolve(rig_context, &src, &dst, __i__ % 2 ? &separable : &general, &rig_error));

  for (int i = 0; i < width * height * lanes; i++) {
    double sum = -7.0 * most / 255;
    for (int tap = 0; tap < columns * rows; tap++) {
      const int x = reflected(i / lanes % width + tap % columns - columns / 2, width);
      const int y = reflected(i / lanes / width + tap / columns - rows / 2, height);
      sum += weights[tap] * (double)rig_get(in, &from, (y * width + x) * lanes + i % lanes);
    }
    rig_set(out, &to, i,
            i % lanes == 3 ? rig_get(in, &from, i) : (guint)lrint(CLAMP(sum, 0, most)));
  }
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(bad_filters_are_refused_by_name) {
  ClpImage images[3];
  g_autoptr(Mirror) in = rig_image_new(&images[0], CLP_FORMAT_GRAY8, 16, 8, 0);
  g_autoptr(Mirror) out = rig_image_new(&images[1], CLP_FORMAT_GRAY8, 16, 8, 0);
  g_autoptr(Mirror) other = rig_image_new(&images[2], CLP_FORMAT_GRAY8, 16, 9, 0);
  const ClpVideoFrame src = frame_of(&images[0]), dst = frame_of(&images[1]),
                      higher = frame_of(&images[2]);
  const float weights[] = {1, NAN};
#define REFUSED(call, name, ...)                                                                   \
  assert_refused(call(rig_context, &src, &dst, __VA_ARGS__, &rig_error), name)
  assert_refused(filter(0, &src, &src), "dst");
  assert_refused(filter(2, &src, &higher), "dst");
  assert_refused(filter(3, NULL, &dst), "src");
  REFUSED(clp_blur, "params", NULL);
  REFUSED(clp_blur, "params->sigma", &(ClpBlur){.sigma = NAN});
  REFUSED(clp_blur, "params->method", &(ClpBlur){.method = 4});
  REFUSED(clp_blur, "params->channels", &(ClpBlur){.channels = 2});
  REFUSED(clp_blur, "params->size", &(ClpBlur){.method = CLP_BLUR_BOX, .size = 4});
  REFUSED(clp_blur, "params->size", &(ClpBlur){.method = CLP_BLUR_MEDIAN, .size = 17});
  REFUSED(clp_sharpen, "params->sigma", &(ClpSharpen){.sigma = 201});
  REFUSED(clp_sharpen, "params", &(ClpSharpen){.reserved[3] = 1});
  REFUSED(clp_morphology, "params->size", &(ClpMorphology){0});
  REFUSED(clp_morphology, "params->size", &(ClpMorphology){.shape = CLP_SHAPE_CROSS, .size = 33});
  REFUSED(clp_edges, "params->low_threshold",
          &(ClpEdges){.method = CLP_EDGES_CANNY, .low_threshold = -1});
  REFUSED(clp_convolve, "params->width", &(ClpConvolution){.width = 32, .height = 1});
  REFUSED(clp_convolve, "params->down",
          &(ClpConvolution){.width = 1, .height = 1, .across = weights});
  REFUSED(clp_convolve, "params->weights[1]",
          &(ClpConvolution){.width = 2, .height = 1, .weights = weights});
#undef REFUSED
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(areas_are_hidden) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 42, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, &dst);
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
  Suite *suite = suite_create("clprim-filters");
  TCase *tcase = test_add_case(suite, "filters");
  tcase_add_loop_test(tcase, filters_give_what_the_elements_do, 0, 4);
  tcase_add_loop_test(tcase, convolution_uses_the_callers_weights, 0, test_is_small() ? 2 : 4);
  tcase_add_test(tcase, bad_filters_are_refused_by_name);
  tcase_add_test(tcase, areas_are_hidden);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
