/* SPDX-License-Identifier: MIT */
/* Debayering and colour matrices on the caller's own buffers. */
#include <math.h>
#include <string.h>

#include "frames.h"
#include "reference.h"

GST_START_TEST(a_mosaic_is_developed) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(GST_VIDEO_FORMAT_I420, 41, 22);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, &dst);
  const ClpDebayer params = {CLP_BAYER_GBRG, .black_level = 900, .red_gain = 1.5,
                             .matrix = {{1.2, -0.2, 0}, {0, 1, 0}, {0.1, 0.2, 0.7}},
                             .curve = CLP_CAMERA_SRGB};
  ASSERT_OK(clp_debayer(rig_context, &src, &dst, &params, &rig_error));
  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_TIGHT);
  ref_debayer(&(RefJob){"pattern=gbrg black-level=900 red-gain=1.5 transfer=srgb "
                        "matrix=1.2,-0.2,0,0,1,0,0.1,0.2,0.7",
                        input, expected, 0});
  test_assert_image_near(actual, expected, 1, "clp_debayer");

  const struct {
    ClpDebayer params;
    const char *name;
  } bad[] = {{{.pattern = 4}, "pattern"},
             {{.black_level = 65535}, "black_level"},
             {{.white_level = 65536}, "white_level"},
             {{.gain = NAN}, "gain"},
             {{.matrix = {{INFINITY}}}, "matrix"},
             {{.reserved = {1}}, "reserved"}};
  for (guint i = 0; i < G_N_ELEMENTS(bad); i++) {
    g_autoptr(GError) error = NULL;
    fail_if(clp_debayer(rig_context, &src, &dst, &bad[i].params, &error));
    fail_unless(strstr(error->message, bad[i].name) != NULL, "%s", error->message);
  }
  fail_if(clp_debayer(rig_context, &dst, &src, &params, NULL));
  dst.roi.width = 40;
  fail_if(clp_debayer(rig_context, &src, &dst, &params, NULL));
}
GST_END_TEST

GST_START_TEST(a_colour_matrix_works_in_place) {
  static const float matrix[3][4] = {{0, 2, 0, -50}, {1, 1, -1, 0}, {-1, 0, 0, 255}};
  ClpImage image;
  g_autoptr(Mirror) mirror = rig_image_new(&image, CLP_FORMAT_BGRA8, 37, 5, 3);
  ASSERT_OK(clp_colour_matrix(rig_context, &image, &image, matrix, &rig_error));
  for (guint i = 0; i < rig_count_samples(&image); i += 4) {
    const int blue = (int)rig_get(mirror, &image, i), green = (int)rig_get(mirror, &image, i + 1);
    const int red = (int)rig_get(mirror, &image, i + 2);
    rig_set(mirror, &image, i, 255 - red);
    rig_set(mirror, &image, i + 1, CLAMP(red + green - blue, 0, 255));
    rig_set(mirror, &image, i + 2, CLAMP(2 * green - 50, 0, 255));
  }
  mirror_assert_same(mirror);
  fail_if(clp_colour_matrix(rig_context, &image, &image, NULL, NULL));
  image.format = CLP_FORMAT_GRAY8;
  fail_if(clp_colour_matrix(rig_context, &image, &image, matrix, NULL));
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-raw");
  TCase *tcase = test_add_case(suite, "raw");
  tcase_add_test(tcase, a_mosaic_is_developed);
  tcase_add_test(tcase, a_colour_matrix_works_in_place);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
