/* SPDX-License-Identifier: MIT */
/* Calibration files as people have them. The samples are the fuzzer's seeds, and all hold one
 * camera. */
#include "common/ops/geometry/calibration.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "test-support.h"

#define MATRIX "[500.5, 0, 321.25, 0, 498, 239.5, 0, 0, 1]"
#define COEFFICIENTS "[-0.25, 0.125, 0.001, -0.002, 0.03]"
#define GOOD_K "K: " MATRIX "\n"
#define GOOD_D "D: " COEFFICIENTS "\n"

static const char *const samples[] = {"opencv.yml",       "opencv.xml", "opencv.json",
                                      "numpy.json",       "numpy.yaml", "ros.yaml",
                                      "ros-message.yaml", "kalibr.yaml"};

static void assert_camera(const char *bytes, gsize size, gboolean fisheye) {
  const double matrix[] = {500.5, 0, 321.25, 0, 498, 239.5, 0, 0, 1};
  const double distortion[14] = {-0.25, 0.125, 0.001, -0.002, fisheye ? 0 : 0.03};
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpCalibration) file = clp_calibration_parse("sample", bytes, size, &error);
  fail_unless(file != NULL, "%s", error ? error->message : "");
  for (guint i = 0; i < 9; i++)
    fail_unless_equals_float(file->lens.matrix[i], matrix[i]);
  for (guint i = 0; i < 14; i++)
    fail_unless_equals_float(file->lens.distortion[i], distortion[i]);
  fail_unless_equals_int(file->lens.fisheye, fisheye);
  fail_unless(file->width == 640 && file->height == 480);
}

GST_START_TEST(every_writer_gives_the_same_camera) {
  const gboolean fisheye = g_str_has_prefix(samples[__i__], "kalibr");
  g_autofree char *path =
      g_build_filename(test_source_folder(), "tests/fuzz/seeds/calibration", samples[__i__], NULL);
  g_autofree char *text = NULL;
  gsize size;
  fail_unless(g_file_get_contents(path, &text, &size, NULL));
  assert_camera(text, size, fisheye);

  g_autoptr(GString) windows = g_string_new(text);
  g_string_replace(windows, "\n", "\r\n", 0);
  g_string_prepend(windows, "\xef\xbb\xbf");
  assert_camera(windows->str, windows->len, fisheye);
  g_autofree char *wide = g_convert(windows->str, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
  assert_camera(wide, size, fisheye);
  g_string_replace(windows, "Dec", "d\xe9\x63.", 0); /* as strftime() gives it in Latin-1 */
  assert_camera(windows->str, windows->len, fisheye);
}
GST_END_TEST

GST_START_TEST(every_usual_pair_of_keys_is_understood) {
  static const char *const matrices[] = {"camera_matrix",    "cameraMatrix", "K", "mtx", "M",
                                         "intrinsic_matrix", "intrinsics"};
  static const char *const distortions[] = {
      "distortion_coefficients", "distCoeffs", "dist_coeff", "D", "dist", "distortion"};
  for (guint m = 0; m < G_N_ELEMENTS(matrices); m++) {
    for (guint d = 0; d < G_N_ELEMENTS(distortions); d++) {
      g_autofree char *text = g_strdup_printf("{\"%s\": " MATRIX ", \"%s\": " COEFFICIENTS
                                              ", \"image_size\": [640, 480]}",
                                              matrices[m], distortions[d]);
      assert_camera(text, strlen(text), FALSE);
    }
  }
}
GST_END_TEST

GST_START_TEST(other_keys_and_places_are_understood) {
  static const char *const texts[] = {
      "size: [640, 480]\nk1: -0.25\nM1: " MATRIX "\n" GOOD_D,
      "width: 640\nheight: 480\nR_matrix: [1, 0, 0, 0, 1, 0, 0, 0, 1]\ncamera:\n  model: IMX219\n  "
      "Camera-Matrix: " MATRIX "\n  " GOOD_D,
      "DIM: [640, 480]\n" GOOD_K GOOD_D "---\n" GOOD_K GOOD_D,
      "DIM: [640, 480]\nname: \"Bob\\'s \\ud83d\\udcf7 in C:\\\\\"\n" GOOD_K GOOD_D,
      "DIM: [640, 480]\nfisheye_model: 1\n" GOOD_K "D: [[-0.25], [0.125], [0.001], [-0.002]]",
      "DIM: [640, 480]\nmodel: cv2.fisheye\n" GOOD_K "D: [-0.25, 0.125, 0.001, -0.002]",
      "DIM: [640, 480]\ncamera_type: fisheye\n" GOOD_K "D: [-0.25, 0.125, 0.001, -0.002]",
      "image_size: {width: 640, height: 480}\n" GOOD_K GOOD_D,
      "DIM: [640, 480]\nmodel: Fisheye M12\ndistortion_type: radial\n" GOOD_K GOOD_D,
      "DIM: [640, 480]\ncamera_type: Fisheye\ndistortion_model: plumb_bob\n" GOOD_K GOOD_D,
      "image_width: 640\nheight: 480\n" GOOD_K GOOD_D,
      /* The first sizes are the chessboard's. */
      "width: 400\nheight: 300\nimage_width: 640\nimage_height: 480\n" GOOD_K GOOD_D,
      "width: 9\nheight: 6\nimage_size: [640, 480]\n" GOOD_K GOOD_D,
      "size: [9, 6]\nresolution: [640, 480]\n" GOOD_K GOOD_D,
  };
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
    assert_camera(texts[i], strlen(texts[i]), strstr(texts[i], "fisheye") != NULL);
}
GST_END_TEST

static void assert_message(const GError *error, const char *name, const char *cause) {
  fail_unless(error && strstr(error->message, name) && strstr(error->message, cause),
              "no \"%s\" in: %s", cause, error ? error->message : "no error");
  fail_unless(g_utf8_validate(error->message, -1, NULL));
}

GST_START_TEST(a_bad_file_is_named_with_the_cause) {
  static const char *const cases[][2] = {
      {"", "no camera matrix"},
      {GOOD_D, "no camera matrix"},
      {GOOD_K, "no distortion coefficients"},
      {"M1: " MATRIX "\nM2: [9, 0, 3, 0, 9, 2, 0, 0, 1]\n" GOOD_D,
       "two cameras: M1 on line 1 and M2 on line 2"},
      {"- K: " MATRIX "\n- K: [9, 0, 3, 0, 9, 2, 0, 0, 1]\n", "two cameras"},
      {GOOD_K "dist_left: [0, 0, 0, 0]\ndist_right: [0, 0, 0, 1]\n", "two cameras"},
      {"K: [0, 0, 320, 0, 500, 240, 0, 0, 1]\n" GOOD_D, "K on line 1 has a focal length of zero"},
      {"K: [0.8, 0, 0.5, 0, 0.8, 0.5, 0, 0, 1]\n" GOOD_D, "in pixels"},
      {"K: [500, 0, 0, 0, 500, 0, 320, 240, 1]\n" GOOD_D, "transposed"},
      {"K: [500,5, 0, 320, 0, 500, 240, 0, 0, 1]\n" GOOD_D, "has 10 numbers"},
      {GOOD_K "D: [0.1, .Nan, 0, 0]", "D on line 2 has \".Nan\""},
      {GOOD_K "D: [0.1, 0, 0]", "Give 4 to 14"},
      {GOOD_K GOOD_D "distortion_model: equidistant", "a fisheye has 4"},
      {GOOD_K GOOD_D "distortion_model: fov", "cannot be undone"},
      {GOOD_K GOOD_D "camera_model: omni", "cannot be undone"},
      {"{\"K\": {\"data\": \"$base64$MWQg\"}}", "without base64"},
      {"K:\n  data: !!binary |\n    MWQg\n    ICAg\n", "without base64"},
      {GOOD_K GOOD_D "image_width: 0\nimage_height: 480", "image_width on line 3 is no size"},
      {GOOD_K GOOD_D "width: 8\nheight: 6", "width on line 3 is far too small"},
      {GOOD_K "D: [0.1, 0", "not valid YAML"},
      {"<a><K>1 2</a>", "not valid XML"},
      {"<K\xef\xbb\xbf></K>", "not valid XML"},
      {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    fail_if(clp_calibration_parse("my.yml", cases[i][0], strlen(cases[i][0]), &error));
    assert_message(error, "my.yml", cases[i][1]);
  }
}
GST_END_TEST

static void assert_not_loaded(const char *path, const char *cause) {
  g_autoptr(GError) error = NULL;
  fail_if(clp_calibration_load(path, &error));
  assert_message(error, path, cause);
}

GST_START_TEST(the_size_limit_is_exact) {
  g_autofree char *path = NULL;
  close(g_file_open_tmp(NULL, &path, NULL));
  g_autofree char *text = g_strnfill((4 << 20) + 1, '\n');
  g_stpcpy(text, GOOD_K GOOD_D)[0] = '\n';
  g_file_set_contents(path, text, 4 << 20, NULL);
  g_autoptr(ClpCalibration) file = clp_calibration_load(path, NULL);
  fail_unless(file != NULL);
  g_file_set_contents(path, text, (4 << 20) + 1, NULL);
  assert_not_loaded(path, "4 MiB");
  g_file_set_contents(path, "PK\3\4\0\0", 6, NULL);
  assert_not_loaded(path, "not text");
  g_unlink(path);
  assert_not_loaded(path, "cannot read");
  assert_not_loaded(g_get_tmp_dir(), "no regular file");
}
GST_END_TEST

GST_START_TEST(only_the_same_view_is_scaled) {
  const ClpCalibration file = {
      "hd.yml", {.matrix = {900, 0, 959.5, 0, 900, 539.5, 0, 0, 1}}, 1920, 1080};
  g_autoptr(GError) error = NULL;
  ClpLens lens;
  fail_unless(clp_calibration_scale(&file, (ClpPictureShape){854, 480, 1}, &lens, NULL));
  fail_unless(clp_calibration_scale(&file, (ClpPictureShape){1440, 1080, 4.0 / 3}, &lens, NULL));
  fail_unless(lens.matrix[0] == 675 && lens.matrix[2] == 719.5 && lens.matrix[4] == 900);
  fail_if(clp_calibration_scale(&file, (ClpPictureShape){640, 480, 1}, &lens, &error));
  assert_message(error, "hd.yml", "another aspect ratio");
  g_clear_error(&error);
  fail_if(clp_calibration_scale(&file, (ClpPictureShape){1080, 1920, 1}, &lens, &error));
  assert_message(error, "hd.yml", "width before its height");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("warp-calibration");
  TCase *tcase = test_add_case(suite, "calibration");
  tcase_add_loop_test(tcase, every_writer_gives_the_same_camera, 0, G_N_ELEMENTS(samples));
  tcase_add_test(tcase, every_usual_pair_of_keys_is_understood);
  tcase_add_test(tcase, other_keys_and_places_are_understood);
  tcase_add_test(tcase, a_bad_file_is_named_with_the_cause);
  tcase_add_test(tcase, the_size_limit_is_exact);
  tcase_add_test(tcase, only_the_same_view_is_scaled);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
