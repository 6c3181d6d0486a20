/* SPDX-License-Identifier: MIT */
/* libclprim's tables from levels and its cubes, through the public headers. */
#include "lut-files.h"
#include "test-support.h"

#include <clprim/clprim.h>
#include <math.h>

static ClpContext *context;

static void open_context(void) {
  context = clp_context_new(NULL, NULL);
  fail_unless(context != NULL);
}

static void close_context(void) {
  g_clear_pointer(&context, clp_context_unref);
}

static cl_mem upload(void *host, size_t size) {
  cl_mem mem =
      clCreateBuffer(clp_context_get_cl_context(context), CL_MEM_COPY_HOST_PTR, size, host, NULL);
  fail_unless(mem != NULL);
  return mem;
}

static void download_and_release(cl_mem mem, void *host, size_t size) {
  fail_unless(clp_read(context, mem, 0, size, host, NULL));
  clReleaseMemObject(mem);
}

static void assert_rejected(gboolean ok, GError **error, const char *argument) {
  fail_unless(!ok && g_error_matches(*error, CLP_ERROR, CLP_ERROR_ARGUMENT), "%s", argument);
  fail_unless(strstr((*error)->message, argument) != NULL, "%s", (*error)->message);
  g_clear_error(error);
}

static const struct {
  ClpCurveShape shape;
  ClpOutside outside;
  guint8 expected[8]; /* for 0, 10, 15, 20, 25, 30, 40 and 41 */
} curves[] = {
    {CLP_CURVE_LINEAR, CLP_OUTSIDE_HOLD, {0, 0, 30, 100, 150, 200, 255, 255}},
    {CLP_CURVE_LINEAR, CLP_OUTSIDE_PASS, {0, 0, 30, 100, 150, 200, 40, 41}},
    {CLP_CURVE_STEP, CLP_OUTSIDE_HOLD, {0, 0, 0, 100, 100, 100, 255, 255}},
    {CLP_CURVE_CUBIC, CLP_OUTSIDE_HOLD, {0, 0, 34, 100, 158, 211, 255, 255}},
};

GST_START_TEST(table_from_levels) {
  ClpLevels levels = {.levels = (gint32[]){40, 10, 20},
                      .values = (gint32[]){300, -40, 100},
                      .count = 3,
                      .shape = curves[__i__].shape,
                      .outside = curves[__i__].outside};
  g_autoptr(ClpTable) table = clp_table_new_from_levels(context, 8, &levels, NULL);
  guint8 samples[] = {0, 10, 15, 20, 25, 30, 40, 41};
  ClpImage image = {.mem = upload(samples, sizeof samples), .width = 8, .height = 1};
  fail_unless(clp_apply_tables(context, &image, &image, &table, NULL));
  download_and_release(image.mem, samples, sizeof samples);
  for (guint i = 0; i < sizeof samples; i++)
    fail_unless_equals_int(samples[i], curves[__i__].expected[i]);
}
GST_END_TEST

GST_START_TEST(table_from_16_bit_levels) {
  ClpLevels levels = {.levels = (gint32[]){1000, 65536},
                      .values = (gint32[]){64536, 0},
                      .count = 2,
                      .outside = CLP_OUTSIDE_PASS};
  g_autoptr(ClpTable) table = clp_table_new_from_levels(context, 16, &levels, NULL);
  guint16 samples[] = {999, 1000, 65535};
  ClpImage image = {
      .mem = upload(samples, sizeof samples), .width = 3, .height = 1, .format = CLP_FORMAT_GRAY16};
  fail_unless(clp_apply_tables(context, &image, &image, &table, NULL));
  download_and_release(image.mem, samples, sizeof samples);
  fail_unless(samples[0] == 999 && samples[1] == 64536 && samples[2] == 1);
}
GST_END_TEST

/* Gives green, blue and the inverse of red. */
static const float turned[] = {0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0,
                               0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0};

static const struct {
  ClpFormat format;
  guint bytes, channels, red, blue;
} formats[] = {
    {CLP_FORMAT_RGBA8, 1, 4, 0, 2}, {CLP_FORMAT_BGR8, 1, 3, 2, 0}, {CLP_FORMAT_RGBA16, 2, 4, 0, 2}};

/* In place, in a region of an image with an offset and padding. No other byte may change. */
GST_START_TEST(cube_on_a_region) {
  guint bytes = formats[__i__].bytes, pixel = bytes * formats[__i__].channels;
  guint8 actual[2048], expected[sizeof actual];
  for (guint i = 0; i < sizeof actual; i++)
    actual[i] = expected[i] = (guint8)(i * i * 31 / 7);
  ClpImage image = {.mem = upload(actual, sizeof actual),
                    .offset = 6,
                    .stride = 250,
                    .width = 30,
                    .height = 8,
                    .format = formats[__i__].format,
                    .roi = {3, 2, 21, 5}};
  for (guint y = 2; y < 7; y++) {
    for (guint i = 0; i < 21 * bytes; i++) {
      guint start = 6 + 250 * y + (3 + i / bytes) * pixel + i % bytes;
      guint red = start + formats[__i__].red * bytes, blue = start + formats[__i__].blue * bytes;
      expected[red] = actual[start + bytes];
      expected[start + bytes] = actual[blue];
      expected[blue] = 255 - actual[red];
    }
  }
  ClpCube *cube = clp_cube_new(context, 2, turned, NULL);
  fail_unless(clp_apply_cube(context, &image, &image, cube, CLP_INTERPOLATION_TRILINEAR, NULL));
  clp_cube_unref(cube);
  download_and_release(image.mem, actual, sizeof actual);
  fail_unless(memcmp(actual, expected, sizeof actual) == 0);
}
GST_END_TEST

static const char *const files[] = {
    "MAKER x\nLUT_1D_SIZE 2\n1 0 0\n0 2 .5\n",
    "MAKER x\nVersion 1\nLength 2\nComponents 3\n{\n1 0 0\n0 2 .5\n}\n",
    "CSPLUTV100\n1D\nMAKER x\n2\n0 1\n1 0\n0\n0\n2\n0 0 0\n1 2 .5\n",
};

GST_START_TEST(cube_from_a_file) {
  g_autofree char *path = lut_file_write("1d", files[__i__], -1);
  g_auto(GStrv) warnings = NULL;
  g_autoptr(ClpCube) cube = clp_cube_new_from_file(context, path, &warnings, NULL);
  fail_unless(g_strv_length(warnings) == 1 && strstr(warnings[0], "MAKER"));
  guint8 pixel[] = {10, 20, 30, 40};
  ClpImage image = {.mem = upload(pixel, 4), .width = 1, .height = 1, .format = CLP_FORMAT_BGRA8};
  fail_unless(clp_apply_cube(context, &image, &image, cube, CLP_INTERPOLATION_NEAREST, NULL));
  download_and_release(image.mem, pixel, 4);
  fail_unless(memcmp(pixel, (guint8[]){5, 40, 225, 40}, 4) == 0);
}
GST_END_TEST

GST_START_TEST(bad_arguments_are_named) {
  GError *error = NULL;
  ClpLevels levels = {.levels = (gint32[]){7, 7}, .values = (gint32[]){1, 2}, .count = 2};
  assert_rejected(!!clp_table_new_from_levels(context, 8, &levels, &error), &error, "->levels");
  assert_rejected(!!clp_table_new_from_levels(context, 12, &levels, &error), &error, "bits");
  levels.count = 0;
  assert_rejected(!!clp_table_new_from_levels(context, 8, &levels, &error), &error, "->count");
  assert_rejected(!!clp_cube_new(context, 257, turned, &error), &error, "size");
  assert_rejected(!!clp_cube_new(context, 2, (float[24]){[5] = NAN}, &error), &error, "rgb[5]");
  assert_rejected(!!clp_cube_new_from_file(context, NULL, NULL, &error), &error, "path");

  g_autoptr(ClpContext) other = clp_context_new(NULL, NULL);
  g_autoptr(ClpCube) foreign = clp_cube_new(other, 2, turned, NULL);
  g_autoptr(ClpCube) cube = clp_cube_new(context, 2, turned, NULL);
  ClpImage image = {.mem = upload((guint8[4]){0}, 4), .width = 1, .height = 1};
  assert_rejected(clp_apply_cube(context, &image, &image, cube, 0, &error), &error, "src");
  image.format = CLP_FORMAT_RGBA8;
  assert_rejected(clp_apply_cube(context, &image, &image, foreign, 0, &error), &error, "cube");
  assert_rejected(clp_apply_cube(context, &image, &image, cube, 3, &error), &error, "interpolat");
  clReleaseMemObject(image.mem);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("levels and cubes");
  TCase *tcase = test_add_case(suite, "library");
  tcase_add_unchecked_fixture(tcase, open_context, close_context);
  tcase_add_loop_test(tcase, table_from_levels, 0, G_N_ELEMENTS(curves));
  tcase_add_test(tcase, table_from_16_bit_levels);
  tcase_add_loop_test(tcase, cube_on_a_region, 0, G_N_ELEMENTS(formats));
  tcase_add_loop_test(tcase, cube_from_a_file, 0, G_N_ELEMENTS(files));
  tcase_add_test(tcase, bad_arguments_are_named);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
