/* SPDX-License-Identifier: MIT */
/* Each kind of LUT file is told from the others, and a file of no such kind is named. No device. */
#include "clprim/error.h"
#include "loading.h"
#include "test-support.h"

#include <math.h>

#define VLT_MARK "# panasonic vlt file version 1.0\n# source vlt file \"\"\n"
#define FLAT_CSP "2\n0 1\n0 1\n"
#define SPI3D "SPILUT 1.0\n3 3\n2 2 2\n"
#define SEVEN_POINTS                                                                               \
  "1 1 0 1 1 0\n0 0 0 0 0 0\n0 0 1 0 0 1\n1 0 0 1 0 0\n0 1 0 0 1 0\n1 0 1 1 0 1\n0 1 1 0 1 1\n"

static void look_dim(const double in[3], double out[3]) {
  look_film(in, out);
  for (int c = 0; c < 3; c++)
    out[c] *= 0.4;
}

static const struct {
  const char *header;
  guint size, white;
  gboolean blue_fastest;
  LookFunction look;
  const char *warning;
} level_files[] = {
    {VLT_MARK "LUT_3D_SIZE 17\n\n", 17, 4095, FALSE, look_film, NULL},
    {" #Panasonic VLT File Version 1.0\r\nLUT_3D_SIZE 3\n", 3, 4095, FALSE, look_dim, NULL},
    {"LUT_3D_SIZE 17\n", 17, 4095, FALSE, look_film, "Panasonic"},
    {"# INPUT RANGE: 10\n# OUTPUT RANGE: 12\n0 341 682 1023\n", 4, 4095, TRUE, look_dim, NULL},
    {"# input [0..1023]\n# output [0..4095]\n", 4, 4095, TRUE, look_dim, NULL},
    {"#Output bit depth = 10\n", 4, 1023, TRUE, look_dim, NULL},
    {"# OUTPUT RANGE: 10\nMesh 2 12\n", 5, 4095, TRUE, look_dim, NULL},
    {"# OUTPUT RANGE: 16-235\n", 4, 1023, TRUE, look_film, NULL},
    {"# OUTPUT RANGE: 10\n", 4, 4095, TRUE, look_film, "do not fit 10 bits"},
    {"# Output: 16 bit monitor\n", 4, 4095, TRUE, look_film, NULL},
    {"Our look\n", 4, 4095, TRUE, look_film, "unknown keyword"},
};

static GString *levels_text(const char *header, guint size, guint white, gboolean blue_fastest,
                            LookFunction look) {
  GString *text = g_string_new(header);
  lut_text_append_levels(text, size, white, blue_fastest, look);
  return text;
}

GST_START_TEST(levels_have_their_depth) {
  guint size = level_files[__i__].size, white = level_files[__i__].white;
  g_autoptr(GString) text = levels_text(level_files[__i__].header, size, white,
                                        level_files[__i__].blue_fastest, level_files[__i__].look);
  for (guint wide = 0; wide < 2; wide++) {
    gsize length = 0;
    g_autofree char *bytes =
        g_convert(text->str, -1, wide ? "UTF-16" : "UTF-8", "UTF-8", NULL, &length, NULL);
    g_autofree char *path = lut_file_write("levels", bytes, (gssize)length);
    g_autoptr(ClpLutData) data = load_as(path, CLP_PNG_LAYOUT_AUTO, level_files[__i__].warning);
    assert_cube(data, size, level_files[__i__].look, 0.51 / white);
  }
}
GST_END_TEST

GST_START_TEST(levels_in_doubt_are_reported) {
  g_autoptr(GString) cube = levels_text("LUT_3D_SIZE 17\n", 17, 1023, FALSE, look_film);
  g_autofree char *path = lut_file_write("levels", cube->str, -1);
  assert_refused(path, CLP_ERROR_PARSE, "where a .cube has 0 to 1");
  g_autoptr(GString) other = levels_text("GRID 4\n", 4, 1023, FALSE, look_film);
  g_free(lut_file_write("levels", other->str, -1));
  assert_refused(path, CLP_ERROR_PARSE, "line 1: a table of an unknown kind");
  g_autoptr(GString) dim = levels_text("", 4, 4095, TRUE, look_dim);
  g_free(lut_file_write("levels", dim->str, -1));
  clp_lut_data_unref(load_as(path, CLP_PNG_LAYOUT_AUTO, "white is taken to be 1023"));
  g_autoptr(GString) red_fastest = levels_text("", 4, 1023, FALSE, look_film);
  g_free(lut_file_write("levels", red_fastest->str, -1));
  clp_lut_data_unref(load_as(path, CLP_PNG_LAYOUT_AUTO, "swap red and blue"));
}
GST_END_TEST

GST_START_TEST(a_bare_curve_is_no_cube) {
  g_autoptr(GString) three = g_string_new(NULL);
  g_autoptr(GString) one = g_string_new(NULL);
  for (int level = 0; level < 16 * 16 * 16; level++) {
    g_string_append_printf(three, "%d %d %d\n", level / 4, level / 4, level / 5);
    g_string_append_printf(one, "%d\r\n", level);
  }
  g_autofree char *path = lut_file_write("levels", three->str, -1);
  assert_refused(path, CLP_ERROR_PARSE, "add the line LUT_1D_SIZE 4096");
  g_free(lut_file_write("levels", one->str, -1));
  assert_refused(path, CLP_ERROR_PARSE, "Discreet 1D LUT");
  g_free(lut_file_write("levels", g_string_prepend(three, "GIMP Palette\n")->str, -1));
  assert_refused(path, CLP_ERROR_PARSE, "use clcolormap");
}
GST_END_TEST

#define VIDEO(level) ((64 + 876 * (level)) / 1023)
#define FULL(level) ((1023 * (level)-64) / 876)

/* What each makes of 0.25, 0.5 and 0.75. */
static const struct {
  const char *text;
  double expected[3];
} tables[] = {
    {VLT_MARK "LUT_3D_SIZE 2\n" ROWS_2, {0.25, 0.5, 0.75}},
    {VLT_MARK "LUT_1D_SIZE 2\n0 0 0\n.5 1 4\n", {0.125, 0.5, 3}},
    {"LUT_1D_SIZE 2\n0 0 0\n1000 1000 1000\n", {250, 500, 750}},
    {"LUT_IN_VIDEO_RANGE\nLUT_3D_SIZE 2\n" ROWS_2, {VIDEO(0.25), VIDEO(0.5), VIDEO(0.75)}},
    {"LUT_3D_SIZE 2\nlut_out_video_range 1\n" ROWS_2, {FULL(0.25), FULL(0.5), FULL(0.75)}},
    {"LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE 0\nLUT_OUT_VIDEO_RANGE 0\n" ROWS_2, {0.25, 0.5, 0.75}},
    {"LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_IN_VIDEO_RANGE\n"
     "LUT_OUT_VIDEO_RANGE\n0 0 0\n1 1 1\n" ROWS_2,
     {FULL(VIDEO(0.25) / 2), FULL(VIDEO(0.5) / 2), FULL(VIDEO(0.75) / 2)}},
    {"Version 1\nFrom -1 1\nComponents 1\nLength 2\n{\n\t0\n\t8\n}\n", {5, 6, 7}},
    {"Version 1\nLength 2\nComponents 2\n{\n0 1\n1 3\n}", {0.25, 2, 0}},
    {"# made by hand\nlength 3\ncomponents 3\n{\n0 0 0\n1 2 3\n0 0 5\n}\n", {0.5, 2, 4}},
    {"spilut 1.0\n3 3\n2 2 2\n1 1 1 1 1 1\n" SEVEN_POINTS, {0.25, 0.5, 0.75}},
    {"CSPLUTV100\n3D\nBEGIN METADATA\n1D\n3 4\nLUT_3D_SIZE 9\nEND METADATA\n0\n" FLAT_CSP FLAT_CSP
     "2 2 2\n" ROWS_2,
     {0.25, 0.5, 0.75}},
    {"CSPLUTV100\n3D\n2\n-1 1\n0 1\n3\n0 .5\n4\n0 .9\n1\n4\n0 0 .75 1\n0 0 .1 1\n2 2 2\n" ROWS_2,
     {0.625, 0.9, 0.1}},
    {"CSPLUTV100\n1D\n2\n0 2\n0 1\n" FLAT_CSP FLAT_CSP "2\n0 1 1\n8 0 2\n", {1, 0.5, 1.75}},
};

GST_START_TEST(text_gives_its_colours) {
  g_autoptr(ClpLutData) data = load_text(tables[__i__].text, 0);
  double rgb[3];
  for (guint c = 0; c < 3; c++)
    rgb[c] = clp_lut_data_apply_shaper(data, c, 0.25 * (c + 1));
  clp_lut_data_apply_cube(data, CLP_INTERPOLATION_TETRAHEDRAL, rgb);
  for (guint c = 0; c < 3; c++)
    fail_unless(fabs(rgb[c] - tables[__i__].expected[c]) < 1e-4, "channel %u is %g", c, rgb[c]);
}
GST_END_TEST

/* Blender ships such a one. */
GST_START_TEST(spi1d_may_be_longer_than_a_cube_allows) {
  g_autoptr(GString) text = g_string_new("Version 1\nLength 131073\nComponents 3\n{\n");
  lut_text_append_1d(text, 131073, look_identity);
  g_autoptr(ClpLutData) data = load_text(text->str, 0);
  fail_unless(fabs(clp_lut_data_apply_shaper(data, 1, 0.99999) - 0.99999) < 1e-7);
}
GST_END_TEST

#define BYTES(text) text, sizeof(text) - 1
#define LEVELS_2 "0 0 0\n0 0 999\n0 999 0\n0 999 999\n999 0 0\n999 0 999\n999 999 0\n999 999 999\n"

static const struct {
  const char *bytes;
  gssize size;
  const char *cause;
} refusals[] = {
    {BYTES("Version 2\nLength 2\nComponents 1\n"), "line 1: only version 1"},
    {BYTES("From 1 1\nComponents 1\n"), "line 1: domain minimum not below"},
    {BYTES("Length 2\nComponents 4\n"), "line 2: Components must be"},
    {BYTES("Components 1\n{\n0\n"), "line 3: a row before the Length"},
    {BYTES("Length 3\nComponents 1\n{\n0\n1\n}\n"), "3 rows expected, 2 found"},
    {BYTES("Length 2\nComponents 1\n0\nLength 9\n"), "line 4: sizes must come before"},
    {BYTES("SPILUT 1.0\n"), "size is missing"},
    {BYTES("SPILUT 1.0\n3 4\n"), "line 2: the channels must be 3 3"},
    {BYTES("SPILUT 1.0\n3 3\n2 2 3\n"), "line 3: the axes differ"},
    {BYTES(SPI3D "0 2 0 0 0 0\n"), "line 4: an index must be a whole number from 0 to 1"},
    {BYTES(SPI3D SEVEN_POINTS), "8 rows expected, 7 found"},
    {BYTES(SPI3D SEVEN_POINTS "1 0 1 0 0 0\n"), "point 1 0 1 has two rows"},
    {BYTES("CSPLUTV100\n2D\n2\n"), "line 3: a line with 1D or 3D"},
    {BYTES("CSPLUTV100\n3D\nBEGIN METADATA\n" FLAT_CSP), "END METADATA is missing"},
    {BYTES("CSPLUTV100\n3D\n3\n0 1 .5\n"), "line 4: the pre-LUT's inputs must rise"},
    {BYTES("CSPLUTV100\n3D\n2\n0 .5 1\n"), "line 4: 2 numbers expected, 3 found"},
    {BYTES("CSPLUTV100\n3D\n" FLAT_CSP), "size is missing"},
    {BYTES("Mesh 0 12\n"
           ".5 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n"),
     "fractions"},

    {BYTES("\xEF\xBB\xBF<?xml version=\"1.0\"?>\n<ProcessList>\n<Array>\n" LEVELS_2), "(.clf)"},
    {BYTES("\xFF\xFE<\0P\0r\0o\0c\0e\0s\0s\0L\0i\0s\0t\0>\0"), "(.ctf)"},
    {BYTES("<ColorCorrection id=\"a\">\n"), "ASC CDL"},
    {BYTES("<?xml version=\"1.0\" ?>\n<look>\n<LUT>\n"), "(.look)"},
    {BYTES("<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\n"), "(.xmp)"},
    {BYTES("\n\n<!DOCTYPE html>\n"), "a web page"},
    {BYTES("<grade>\nLUT_3D_SIZE 2\n" ROWS_2 "</grade>\n"), "an XML file"},
    {BYTES("{\\rtf1\\ansi\nLUT_3D_SIZE 2\\\n"), "rich text"},
    {BYTES("DEFINE_CUBE_LUT(a)\n{\nLUT_3D_SIZE 2\n" ROWS_2 "}\n"), "(.dctl)"},
    {BYTES("\xFF\xD8\xFF\xE0\0\x10JFIF"), "a JPEG picture"},
    {BYTES("II*\0\x08\0\0\0"), "a TIFF picture"},
    {BYTES("BM\n\x01\0\0\0\0\0\0"), "a BMP picture"},
    {BYTES("GIF89a\x01\0"), "a GIF picture"},
    {BYTES("RIFF\n\0\0\0WEBP"), "a WebP picture"},
    {BYTES("v/1\x01\x02\0"), "an OpenEXR picture"},
    {BYTES("SDPX\0\0"), "a DPX picture"},
    {BYTES("DDS |\0\0\0"), "a DDS texture"},
    {BYTES("8BPS\0\x01"), "(.psd)"},
    {BYTES("P3\n# comment\n4 2\n999\n" LEVELS_2), "Netpbm"},
    {BYTES("\0\0\x02\x30lcms\x04\x30\0\0linkRGB RGB \x07\xE0\0\x01\0\x01\0\0\0\0\0\0acsp"), "ICC"},
    {BYTES("\0\x04\0\x05\0\x02\0\0\0\0\0\xFF\0\xFF"), "(.acv)"},
    {BYTES("3DLT\x01\0\0\0"), "madVR"},
    {BYTES("PK\x03\x04\x14\0\0\0\nLUT_3D_SIZE 2\n" ROWS_2), "a ZIP archive"},
    {BYTES("\x1F\x8B\x08\0"), "a compressed file"},
    {BYTES("\0\x05\x16\x07\0\x02\0\0"), "macOS"},
    {BYTES("version https://git-lfs.github.com/spec/v1\nsize 12\n"), "Git LFS"},
    {BYTES("ocio_profile_version: 2\n"), "OpenColorIO configuration"},
    {BYTES("Version\t2\nFormat\tany\nType\t3D\nFrom\t0 1\nLength\t2\nLUT:\n {\n" ROWS_2),
     "Houdini"},
    {BYTES("channel 3d\nin 8\nout 256\nformat lut\n0 0 0 0\n"), "Pandora"},
    {BYTES("# Truelight Cube v2.0\n# Cube\n" LEVELS_2), "Truelight"},
    {BYTES("#Inventor V2.1 ascii\ngrid_size 2 2 2\ndata\n" LEVELS_2), "Nuke"},
    {BYTES("LUT: 3 256\n0\n1\n"), "Discreet"},
    {BYTES("LUT12\n\n 0 0 0 0\n"), "Lustre"},
    {BYTES("3DLUTSIZE 2\n" ROWS_2), "(.dat)"},
    {BYTES("1 0 0 0\n0 1.0 0 0\n0 -1e-3 1 0\n"), "(.spimtx)"},
    {BYTES("0,0,0,0\n1,1,1,0\n"), ".ilut"},
    {BYTES("# GIMP curves tool settings\n"), "GIMP"},
    {BYTES("s = {\n\tid = 1,\n"), "(.lrtemplate)"},
    {BYTES("abc\0def\n"), "binary data"},
};

GST_START_TEST(refusal_names_the_cause_or_the_kind) {
  g_autofree char *path = lut_file_write("file", refusals[__i__].bytes, refusals[__i__].size);
  assert_refused(path, CLP_ERROR_PARSE, refusals[__i__].cause);
}
GST_END_TEST

/* A title may well start with another kind's word. */
GST_START_TEST(own_keyword_outranks_a_resemblance) {
  g_autoptr(ClpLutData) data =
      load_text("# Truelight Cube v2.0\nComponents 3\nLUT_3D_SIZE 2\n" ROWS_2, 1);
  assert_cube(data, 2, look_identity, 0);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("kinds");
  TCase *tcase = test_add_case(suite, "kinds");
  tcase_add_loop_test(tcase, levels_have_their_depth, 0, G_N_ELEMENTS(level_files));
  tcase_add_test(tcase, a_bare_curve_is_no_cube);
  tcase_add_test(tcase, levels_in_doubt_are_reported);
  tcase_add_loop_test(tcase, text_gives_its_colours, 0, G_N_ELEMENTS(tables));
  tcase_add_test(tcase, spi1d_may_be_longer_than_a_cube_allows);
  tcase_add_loop_test(tcase, refusal_names_the_cause_or_the_kind, 0, G_N_ELEMENTS(refusals));
  tcase_add_test(tcase, own_keyword_outranks_a_resemblance);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
