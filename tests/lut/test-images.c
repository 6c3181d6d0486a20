/* SPDX-License-Identifier: MIT */
/* Tables as PNG images: their layouts, and pictures that are no table. No device. */
#include "clprim/error.h"
#include "loading.h"
#include "test-support.h"

#include <math.h>
#include <png.h>
#include <unistd.h>

#define EIGHT_BITS (0.51 / 255)

static double luma(const double in[3]) {
  return 0.3 * in[0] + 0.6 * in[1] + 0.1 * in[2];
}

/* Defines a look by what channel `c` becomes. */
#define LOOK(name, value)                                                                          \
  static void look_##name(const double in[3], double out[3]) {                                     \
    for (int c = 0; c < 3; c++)                                                                    \
      out[c] = (value);                                                                            \
  }

LOOK(monochrome, luma(in))
LOOK(only_red, in[0])
LOOK(only_green, in[1])
LOOK(only_blue, in[2])
LOOK(inverted, 1 - in[c])
LOOK(posterised, rint(3 * in[c]) / 3)
LOOK(threshold, luma(in) > 0.5)
LOOK(solarised, 1 - fabs(2 * in[c] - 1))
LOOK(false_colour, 0.5 + 0.5 * sin(14 * luma(in) + 2 * c))
LOOK(swapped, in[2 - c])
LOOK(nearly_black, 0.03 * in[c])
LOOK(flat, 0.4 + 0 * in[c])
LOOK(grainy, 0.05 + 0.9 * in[c] + 0.04 * sin(1e4 * luma(in) * (c + 1 + in[1])))
LOOK(solarised_red, 1 - fabs(2 * in[0] - 1))
LOOK(dark_and_grainy, 0.05 + 0.1 * in[c] + 0.03 * sin(1e4 * luma(in) * (c + 1 + in[1])))
LOOK(dithered, in[c] > 0.5 + 0.5 * sin(1e4 * luma(in) * (c + 1 + in[1])))
LOOK(inverted_green, c == 1 ? 1 - in[c] : in[c])
LOOK(noise, 0.5 + 0.5 * sin(1e4 * luma(in) * (c + 1 + in[1])))

static const LookFunction looks[] = {
    look_identity,   look_film,         look_monochrome, look_only_red,
    look_only_green, look_only_blue,    look_inverted,   look_posterised,
    look_threshold,  look_solarised,    look_swapped,    look_false_colour,
    look_flat,       look_nearly_black, look_grainy,     look_solarised_red,
};

/* Sizes and columns of tiles, where 0 is a HaldCLUT. */
static const guint layouts[][2] = {{9, 0},  {16, 0},  {25, 0}, {64, 0},  {16, 4}, {64, 8},
                                   {32, 8}, {16, 16}, {16, 1}, {32, 32}, {33, 33}};

static char *write_rgb(guint size, guint columns, gboolean upside_down, LookFunction look) {
  PngOptions options = {.size = size,
                        .columns = columns,
                        .bits = 8,
                        .colour_type = PNG_COLOR_TYPE_RGB,
                        .upside_down = upside_down};
  return lut_file_write_png("misnamed.cube", &options, look);
}

GST_START_TEST(any_look_shows_its_layout) {
  for (guint i = 0; i < G_N_ELEMENTS(layouts); i++) {
    g_autofree char *path = write_rgb(layouts[i][0], layouts[i][1], FALSE, looks[__i__]);
    g_autoptr(ClpLutData) data = load(path, 0);
    assert_cube(data, layouts[i][0], looks[__i__], EIGHT_BITS);
  }
}
GST_END_TEST

GST_START_TEST(heavy_grain_does_not_hide_the_layout) {
  LookFunction look = __i__ ? look_dithered : look_dark_and_grainy;
  for (guint columns = 0; columns <= 8; columns += 8) {
    g_autofree char *path = write_rgb(64, columns, FALSE, look);
    g_autoptr(ClpLutData) data = load(path, 0);
    assert_cube(data, 64, look, EIGHT_BITS);
  }
}
GST_END_TEST

static const PngOptions encodings[] = {
    {.size = 4, .bits = 8, .colour_type = PNG_COLOR_TYPE_RGB},
    {.size = 64, .bits = 8, .colour_type = PNG_COLOR_TYPE_RGB_ALPHA},
    {.size = 25, .bits = 16, .colour_type = PNG_COLOR_TYPE_RGB, .interlaced = TRUE},
    {.size = 16, .bits = 8, .colour_type = PNG_COLOR_TYPE_GRAY},
    {.size = 9, .bits = 16, .colour_type = PNG_COLOR_TYPE_GRAY_ALPHA},
    {.size = 8, .columns = 8, .bits = 16, .colour_type = PNG_COLOR_TYPE_RGB, .interlaced = TRUE},
};

GST_START_TEST(any_encoding) {
  const PngOptions *options = &encodings[__i__];
  LookFunction look = options->colour_type & PNG_COLOR_MASK_COLOR ? look_film : look_monochrome;
  g_autofree char *path = lut_file_write_png("table.png", options, look);
  g_autoptr(ClpLutData) data = load(path, 0);
  assert_cube(data, options->size, look, 0.51 / ((1 << options->bits) - 1));
}
GST_END_TEST

GST_START_TEST(upside_down_is_turned_with_a_warning) {
  for (guint columns = 1; columns <= 16; columns *= 4) {
    g_autofree char *path = write_rgb(16, columns, TRUE, look_film);
    g_autoptr(ClpLutData) data = load_as(path, CLP_PNG_LAYOUT_AUTO, "upside down");
    assert_cube(data, 16, look_film, EIGHT_BITS);
  }
}
GST_END_TEST

static const struct {
  guint columns;
  ClpPngLayout layout;
  LookFunction look;
  const char *advice;
} doubts[] = {
    {0, CLP_PNG_LAYOUT_HALD, look_noise, "set png-layout to hald or tiles"},
    {4, CLP_PNG_LAYOUT_TILES, look_noise, "set png-layout to hald or tiles"},
    {8, CLP_PNG_LAYOUT_TILES, look_noise, "set png-layout to tiles"},
    {16, CLP_PNG_LAYOUT_STRIP, look_noise, "set png-layout to strip"},
    {1, CLP_PNG_LAYOUT_STRIP, look_inverted_green, "green seems to run up"},
};

GST_START_TEST(a_stated_layout_settles_a_doubt) {
  g_autofree char *path = write_rgb(16, doubts[__i__].columns, FALSE, doubts[__i__].look);
  assert_refused(path, CLP_ERROR_PARSE, doubts[__i__].advice);
  g_autoptr(ClpLutData) data = load_as(path, doubts[__i__].layout, NULL);
  assert_cube(data, 16, doubts[__i__].look, EIGHT_BITS);
}
GST_END_TEST

GST_START_TEST(a_stated_layout_must_fit) {
  g_autofree char *path = write_rgb(16, 8, FALSE, look_film);
  assert_refused_as(path, CLP_PNG_LAYOUT_HALD, CLP_ERROR_PARSE, "128x32 image is not a HaldCLUT");
  assert_refused_as(path, CLP_PNG_LAYOUT_STRIP, CLP_ERROR_PARSE, "128x32 image is not a strip");
}
GST_END_TEST

static char *write_gray(guint width, guint height, guint (*pixel)(guint x, guint y)) {
  char *path = lut_file_path("picture.png");
  g_autofree guchar *pixels = g_malloc((gsize)width * height);
  for (guint i = 0; i < width * height; i++)
    pixels[i] = (guchar)pixel(i % width, i / width);
  png_image image = {
      .version = PNG_IMAGE_VERSION, .width = width, .height = height, .flags = PNG_IMAGE_FLAG_FAST};
  fail_unless(png_image_write_to_file(&image, path, FALSE, pixels, 0, NULL));
  return path;
}

static guint slope(guint x, guint y) {
  return (x + y) / 5;
}

static guint hills(guint x, guint y) {
  return (guint)(120 + 100 * sin(x / 23.0) * cos(y / 17.0)) + (x * x * 7 + y * y * 13) % 11;
}

static guint chessboard(guint x, guint y) {
  return (x / 8 + y / 8) % 2 * 255;
}

static guint stripes(guint x, G_GNUC_UNUSED guint y) {
  return 50 + x / 4 % 2 * 100;
}

static guint strips_of_16(guint x, guint y) {
  return 5 * (x % 16) + 9 * (y % 16) + 2 * (x / 16);
}

GST_START_TEST(pictures_are_no_tables) {
  static const guint shapes[][2] = {{512, 512}, {64, 64}, {1024, 32}, {16, 256}};
  guint (*const pictures[])(guint, guint) = {slope, hills, chessboard, stripes};
  for (guint i = 0; i < G_N_ELEMENTS(shapes); i++)
    for (guint j = 0; j < G_N_ELEMENTS(pictures); j++) {
      g_autofree char *path = write_gray(shapes[i][0], shapes[i][1], pictures[j]);
      assert_refused(path, CLP_ERROR_PARSE, "an ordinary picture");
    }
  g_autofree char *photograph = test_find_shared_data("kodak/23.png");
  if (photograph)
    assert_refused(photograph, CLP_ERROR_PARSE, "image is not a HaldCLUT, tiles or a strip");
}
GST_END_TEST

GST_START_TEST(bad_images) {
  g_autofree char *path = write_gray(64, 48, slope);
  assert_refused(path, CLP_ERROR_PARSE, "a 64x48 image is not a HaldCLUT");
  g_free(write_gray(256, 48, strips_of_16));
  assert_refused(path, CLP_ERROR_PARSE, "crop=256:16:0:0");
  g_free(write_gray(256, 128, strips_of_16)); /* as many pixels as a cube of 32 */
  assert_refused(path, CLP_ERROR_PARSE, "crop=256:16:0:0 out.png; or else set png-layout");
  fail_unless(truncate(path, 200) == 0);
  assert_refused(path, CLP_ERROR_PARSE, "cut short");
  g_free(write_gray(4913, 4913, slope));
  assert_refused(path, CLP_ERROR_PARSE, "size above 256");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("images");
  TCase *tcase = test_add_case(suite, "images");
  tcase_add_loop_test(tcase, any_look_shows_its_layout, 0, G_N_ELEMENTS(looks));
  tcase_add_loop_test(tcase, heavy_grain_does_not_hide_the_layout, 0, 2);
  tcase_add_loop_test(tcase, any_encoding, 0, G_N_ELEMENTS(encodings));
  tcase_add_test(tcase, upside_down_is_turned_with_a_warning);
  tcase_add_loop_test(tcase, a_stated_layout_settles_a_doubt, 0, G_N_ELEMENTS(doubts));
  tcase_add_test(tcase, a_stated_layout_must_fit);
  tcase_add_test(tcase, pictures_are_no_tables);
  tcase_add_test(tcase, bad_images);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
