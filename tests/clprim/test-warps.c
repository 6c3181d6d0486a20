/* SPDX-License-Identifier: MIT */
/* Warps on the caller's own buffers. */
#include <math.h>

#include "frames.h"
#include "ref-warp.h"
#include "reference.h"

/* In OpenCV's coordinates, whose first pixel has its centre at 0. */
static void slant(G_GNUC_UNUSED gconstpointer data, double at[2]) {
  const double x = at[0] - 0.5, y = at[1] - 0.5, w = 1 + x / 256;
  at[0] = (x + y / 4 - 3) / w + 0.5;
  at[1] = (y + 2) / w + 0.5;
}

static void barrel(G_GNUC_UNUSED gconstpointer data, double at[2]) {
  const double x = (at[0] - 0.5 - 24) / 30, y = (at[1] - 0.5 - 9) / 32, r2 = x * x + y * y;
  at[0] = x * (1 - 0.1 * r2) * 40 + 20 + 0.5;
  at[1] = y * (1 - 0.1 * r2) * 42 + 11 + 0.5;
}

/* With a pixel of padding in each row, as separate maps or as pairs. */
static Mirror *slant_maps(int width, int height, gboolean paired, ClpPlane maps[2]) {
  const size_t stride = sizeof(float) * (2 * width + 2);
  Mirror *mirror = mirror_new(stride * height);
  for (int i = 0; i < width * height; i++) {
    const int x = i % width, y = i / width;
    double at[] = {x + 0.5, y + 0.5};
    slant(NULL, at);
    float *row = (float *)(mirror->host + y * stride);
    for (int axis = 0; axis < 2; axis++)
      row[paired ? 2 * x + axis : axis * width + x] = (float)(at[axis] - 0.5);
  }
  mirror_upload(mirror);
  maps[0] = (ClpPlane){mirror->mem, 0, stride};
  maps[1] = (ClpPlane){mirror->mem, sizeof(float) * width, stride};
  return mirror;
}

GST_START_TEST(warps_match_the_reference) {
  const double forward[] = {1, -0.25, 3.5, 2.0 / 256, 1 + 3.0 / 256, -2, -1.0 / 256, 0.25 / 256, 1};
  const ClpWarp params = {.border = {1, 0, 0.2, 1}};
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(GST_VIDEO_FORMAT_NV12, 50, 20);
  ClpVideoFrame src, dst;
  ClpPlane maps[2];
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_ODD_OFFSET, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_PADDED, &dst);
  g_autoptr(Mirror) floats = slant_maps(50, 20, __i__ == 1, maps);
  if (__i__ < 2)
    ASSERT_OK(
        clp_remap(rig_context, &src, &dst, &maps[0], __i__ ? NULL : &maps[1], &params, &rig_error));
  else if (__i__ == 2)
    ASSERT_OK(clp_warp_perspective(rig_context, &src, &dst, forward, &params, &rig_error));
  else
    ASSERT_OK(clp_undistort(rig_context, &src, &dst,
                            &(ClpLens){{40, 0, 20, 0, 42, 11, 0, 0, 1}, .distortion = {-0.1}},
                            (double[]){30, 0, 24, 0, 32, 9, 0, 0, 1}, &params, &rig_error));

  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_PADDED);
  ref_warp_with(&(RefJob){"border-color=0xffff0033", input, expected, 0},
                &(RefWarp){__i__ < 3 ? slant : barrel, NULL, 1});
  test_assert_image_near(actual, expected, 1, "a warp");
}
GST_END_TEST

GST_START_TEST(wild_maps_give_the_border_and_stay_in_the_roi) {
  const float wild[] = {NAN, INFINITY, -INFINITY, 3e9F, -3e9F, -1, 37};
  ClpImage from, to;
  g_autoptr(Mirror) in = rig_image_new(&from, CLP_FORMAT_GRAY8, 37, 5, 3);
  g_autoptr(Mirror) out = rig_image_new(&to, CLP_FORMAT_GRAY8, 37, 5, 2);
  g_autoptr(Mirror) pairs = mirror_new(sizeof(float) * 2 * 37 * 5);
  for (guint i = 0; i < 37 * 5; i++) {
    const guint x = i % 37, y = i / 37;
    float *pair = (float *)pairs->host + 2 * i;
    pair[0] = (float)(36 - x);
    pair[1] = (float)y;
    if (i % 3 == 0)
      pair[i % 2] = wild[i % G_N_ELEMENTS(wild)];
    rig_set(out, &to, i, i % 3 ? rig_get(in, &from, y * 37 + 36 - x) : 0);
  }
  mirror_upload(pairs);
  const ClpVideoFrame src = frame_of(&from), dst = frame_of(&to);
  ASSERT_OK(
      clp_remap(rig_context, &src, &dst, &(ClpPlane){.mem = pairs->mem}, NULL, NULL, &rig_error));
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(bad_warps_are_refused_by_name) {
  g_autoptr(Mirror) in = mirror_new(64);
  g_autoptr(Mirror) out = mirror_new(64 * 8);
  const ClpVideoFrame src = {CLP_FORMAT_GRAY8, 8, 8, .plane[0].mem = in->mem},
                      dst = {CLP_FORMAT_GRAY8, 8, 8, .plane[0].mem = out->mem};
  const ClpLens lens = {.matrix = {9, 0, 4, 0, 9, 4, 0, 0, 1}}, blind = {.matrix[8] = 1};
  ClpContext *context = rig_context;
  GError **error = &rig_error;
  assert_refused(clp_remap(context, &src, &dst, NULL, NULL, NULL, error), "map_x");
  assert_refused(clp_remap(context, &src, &dst, &src.plane[0], NULL, NULL, error), "map_x");
  assert_refused(clp_remap(context, &src, &dst, &dst.plane[0], NULL, NULL, error), "dst");
  assert_refused(clp_warp_perspective(context, &src, &src, lens.matrix, NULL, error), "dst");
  assert_refused(clp_warp_perspective(context, &src, &dst, blind.matrix, NULL, error), "matrix");
  const double flat[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}; /* but for rounding */
  assert_refused(clp_warp_perspective(context, &src, &dst, flat, NULL, error), "matrix");
  assert_refused(clp_undistort(context, &src, &dst, &blind, NULL, NULL, error), "lens");
  assert_refused(clp_undistort(context, &src, &dst, &lens, blind.matrix, NULL, error),
                 "new_matrix");
  assert_refused(
      clp_undistort(context, &src, &dst, &lens, NULL, &(ClpWarp){.method = CLP_SCALE_AREA}, error),
      "params");
  assert_refused(
      clp_undistort(context, &src, &dst, &lens, NULL, &(ClpWarp){.border = {255}}, error),
      "params");
  mirror_assert_same(out);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-warps");
  TCase *tcase = test_add_case(suite, "warps");
  tcase_add_loop_test(tcase, warps_match_the_reference, 0, 4);
  tcase_add_test(tcase, wild_maps_give_the_border_and_stay_in_the_roi);
  tcase_add_test(tcase, bad_warps_are_refused_by_name);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
