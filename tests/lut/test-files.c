/* SPDX-License-Identifier: MIT */
/* How cllut treats `location`: at the start, while playing, and when the file is bad. */
#include "common/ops/lut/file.h"
#include "lut-files.h"
#include "test-support.h"

#include <math.h>
#include <png.h>

#define INVERT_1D "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"

static void look_rotate(const double in[3], double out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = in[(c + 1) % 3];
}

/* What a frame of RGB 100 150 200 becomes, which must be one colour all over. */
static char *process_colour(TestRunner *runner) {
  g_autoptr(TestImage) in = test_image_new(GST_VIDEO_FORMAT_RGBA, 64, 48);
  gsize size = test_component_size(&in->components[0]);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < size; i++)
      in->components[c].samples[i] = 100 + 50 * c;
  g_autoptr(TestImage) out = test_runner_process(runner, in, TEST_LAYOUT_DEFAULT);
  for (int c = 0; c < 3; c++) {
    const guint16 *samples = out->components[c].samples;
    fail_unless(memcmp(samples, samples + 1, (size - 1) * sizeof *samples) == 0, "a torn frame");
  }
  return g_strdup_printf("%d %d %d", *test_image_at(out, 0, 0, 0), *test_image_at(out, 1, 0, 0),
                         *test_image_at(out, 2, 0, 0));
}

static void assert_colour(TestRunner *runner, const char *expected) {
  g_autofree char *colour = process_colour(runner);
  fail_unless_equals_string(colour, expected);
}

static void assert_warning(TestRunner *runner, const char *part) {
  g_autofree char *warning = test_runner_take_warning(runner);
  fail_unless(warning && strstr(warning, part), "\"%s\" lacks \"%s\"", warning, part);
}

static void check_sample(const char *path, const char *expected) {
  g_autofree char *launch = g_strdup_printf("cllut location=\"%s\"", path);
  if (g_str_has_prefix(expected, "error: ")) {
    g_autofree char *error = test_start_error(launch);
    g_auto(GStrv) parts = g_strsplit(expected + strlen("error: "), ", ", -1);
    fail_unless(strstr(error, path) != NULL, "%s", error);
    for (char **part = parts; *part; part++)
      fail_unless(strstr(error, *part) != NULL, "\"%s\" lacks \"%s\"", error, *part);
    return;
  }
  g_autoptr(TestRunner) runner = test_runner_new("%s", launch);
  assert_colour(runner, expected);
  if (strstr(path, "stray-1d-range"))
    assert_warning(runner, "line 2: LUT_1D_INPUT_RANGE is ignored");
}

GST_START_TEST(files_as_people_save_them) {
  const char *source = g_getenv("CLFILTERS_SOURCE_DIR");
  if (!source) {
    g_print("SKIP: CLFILTERS_SOURCE_DIR is not set\n");
    return;
  }
  g_autofree char *list_path = g_build_filename(source, "tests/lut/cubes/expected.tsv", NULL);
  g_autofree char *list = NULL;
  fail_unless(g_file_get_contents(list_path, &list, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(g_strstrip(list), "\n", -1);
  fail_unless(g_strv_length(lines) > 20);
  for (char **line = lines + 1; *line; line++) {
    g_auto(GStrv) fields = g_strsplit(*line, "\t", 2);
    g_autofree char *path = g_build_filename(source, "tests/lut/cubes", fields[0], NULL);
    check_sample(path, fields[1]);
  }
}
GST_END_TEST

GST_START_TEST(each_file_applies_from_the_next_frame) {
  PngOptions hald = {.size = 16, .bits = 16, .colour_type = PNG_COLOR_TYPE_RGB};
  g_autofree char *image = lut_file_write_png("rotate.png", &hald, look_rotate);
  g_autofree char *text = lut_file_write("look.cube", INVERT_1D, -1);
  g_autoptr(TestRunner) runner = test_runner_new("cllut");
  assert_colour(runner, "100 150 200");
  g_object_set(runner->element, "location", image, NULL);
  assert_colour(runner, "150 200 100");
  g_object_set(runner->element, "red-points", "0:0,200:20", NULL);
  assert_colour(runner, "150 200 10");
  g_object_set(runner->element, "strength", 0.5, "red-points", NULL, NULL);
  assert_colour(runner, "125 175 150");
  g_object_set(runner->element, "location", text, "strength", 1.0, NULL);
  assert_colour(runner, "155 105 55");

  /* The same name again reads the file again. */
  g_free(lut_file_write_cube("look.cube", 3, look_rotate));
  assert_colour(runner, "155 105 55");
  g_object_set(runner->element, "location", text, NULL);
  assert_colour(runner, "150 200 100");
  g_object_set(runner->element, "location", "", NULL);
  assert_colour(runner, "100 150 200");
}
GST_END_TEST

GST_START_TEST(a_bad_file_leaves_the_last_good_table) {
  g_autofree char *good = lut_file_write_cube("good.cube", 3, look_rotate);
  g_autofree char *bad = lut_file_write("bad.cube", "LUT_3D_SIZE 2\n0 0 zero\n", -1);
  g_autofree char *absent = lut_file_path("absent.cube");
  g_autoptr(TestRunner) runner = test_runner_new("cllut location=%s", good);
  g_object_set(runner->element, "location", bad, NULL);
  assert_colour(runner, "150 200 100");
  assert_warning(runner, "bad.cube, line 2: \"zero\" is not a finite number");
  g_object_set(runner->element, "location", absent, NULL);
  assert_colour(runner, "150 200 100");
  assert_warning(runner, absent);

  g_autofree char *location = NULL;
  g_object_get(runner->element, "location", &location, NULL);
  fail_unless_equals_string(location, good);
}
GST_END_TEST

/* Noise, except around the colour that is looked up. */
static void look_doubtful(const double in[3], double out[3]) {
  look_rotate(in, out);
  gboolean is_near = fabs(in[1] - 0.59) < 0.1 && fabs(in[2] - 0.78) < 0.1;
  for (int c = 0; c < 3 && !is_near; c++)
    out[c] = 0.5 + 0.5 * sin(1e4 * (in[0] + in[1] * in[1] + in[2]) * (c + 1 + in[2]));
}

GST_START_TEST(png_layout_may_come_before_or_after_location) {
  PngOptions options = {.size = 16, .columns = 4, .bits = 16, .colour_type = PNG_COLOR_TYPE_RGB};
  g_autofree char *tiles = lut_file_write_png("tiles.png", &options, look_doubtful);
  options.columns = 16;
  g_autofree char *strip = lut_file_write_png("strip.png", &options, look_identity);
  g_autoptr(TestRunner) before = test_runner_new("cllut png-layout=tiles location=%s", tiles);
  assert_colour(before, "150 200 100");
  g_autoptr(TestRunner) runner = test_runner_new("cllut location=%s png-layout=tiles", tiles);
  assert_colour(runner, "150 200 100");

  test_runner_set(runner, "png-layout=hald");
  g_autofree char *as_hald = process_colour(runner);
  fail_if(g_str_equal(as_hald, "150 200 100"));
  g_object_set(runner->element, "png-layout", CLP_PNG_LAYOUT_STRIP, "location", strip, NULL);
  assert_colour(runner, "100 150 200");
  test_runner_set(runner, "png-layout=hald");
  assert_colour(runner, "100 150 200");
  assert_warning(runner, "is not a HaldCLUT");

  /* The layout cures a file that was refused, but does not bring back one that was cleared. */
  test_runner_set(runner, "png-layout=auto location=%s", tiles);
  assert_colour(runner, "100 150 200");
  assert_warning(runner, "set png-layout");
  test_runner_set(runner, "png-layout=tiles");
  assert_colour(runner, "150 200 100");
  g_object_set(runner->element, "location", NULL, NULL);
  test_runner_set(runner, "png-layout=hald");
  assert_colour(runner, "100 150 200");
}
GST_END_TEST

typedef struct {
  GstElement *element;
  char *cube, *curves;
  gint done;
} Swapper;

static gpointer swap_files(gpointer data) {
  Swapper *swapper = data;
  for (int i = 0; i < 200; i++) {
    g_object_set(swapper->element, "location", i % 2 ? swapper->cube : swapper->curves, "points",
                 i % 2 ? NULL : "0:0,200:100", NULL);
    g_usleep(200);
  }
  g_atomic_int_set(&swapper->done, TRUE);
  return NULL;
}

GST_START_TEST(swaps_from_another_thread_fall_between_frames) {
  g_autofree char *cube = lut_file_write_cube("cube.cube", 9, look_rotate);
  g_autofree char *curves = lut_file_write("curves.cube", INVERT_1D, -1);
  g_autoptr(TestRunner) runner = test_runner_new("cllut location=%s", cube);
  assert_colour(runner, "150 200 100");
  Swapper swapper = {runner->element, cube, curves, FALSE};
  GThread *thread = g_thread_new("swapper", swap_files, &swapper);
  guint mixed = 0;
  while (!g_atomic_int_get(&swapper.done)) {
    g_autofree char *colour = process_colour(runner);
    mixed += !g_str_equal(colour, "150 200 100") && !g_str_equal(colour, "205 180 155");
  }
  g_thread_join(thread);
  fail_unless_equals_int(mixed, 0);
  assert_colour(runner, "150 200 100");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("cllut files");
  TCase *tcase = test_add_case(suite, "files");
  test_runners_share_context();
  tcase_add_test(tcase, files_as_people_save_them);
  tcase_add_test(tcase, each_file_applies_from_the_next_frame);
  tcase_add_test(tcase, a_bad_file_leaves_the_last_good_table);
  tcase_add_test(tcase, png_layout_may_come_before_or_after_location);
  tcase_add_test(tcase, swaps_from_another_thread_fall_between_frames);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
