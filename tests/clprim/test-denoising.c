/* SPDX-License-Identifier: MIT */
/* Denoising on the caller's own buffers. */
#include <math.h>

#include "frames.h"
#include "reference.h"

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
    g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, &src);
    g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, &dst);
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

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-denoising");
  TCase *tcase = test_add_case(suite, "denoising");
  tcase_add_test(tcase, frames_are_denoised_in_turn);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
