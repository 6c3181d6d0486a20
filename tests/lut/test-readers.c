/* SPDX-License-Identifier: MIT */
/* .cube and .3dl files however they were saved, with no device. */
#include "clprim/error.h"
#include "loading.h"
#include "test-support.h"

#include <glib/gstdio.h>
#include <gst/check/gstcheck.h>
#include <locale.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static GString *film_cube(guint size) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "TITLE \"Été\"\nLUT_3D_SIZE %u\n", size);
  lut_text_append_3d(text, size, look_film);
  return text;
}

static const char *const line_endings[] = {"\n", "\r\n", "\r", "\r\r\n", "\xC2\x85", "\u2028"};
static const char *const encodings[] = {"UTF-8",    "UTF-16LE", "UTF-16BE",
                                        "UTF-32LE", "UTF-32BE", "WINDOWS-1252"};

/* The file spans several chunks, so characters and line endings get cut in two. */
GST_START_TEST(any_encoding_and_line_ending) {
  gboolean is_unicode = g_str_has_prefix(encodings[__i__], "UTF");
  for (guint i = 0; i < (is_unicode ? 2 * G_N_ELEMENTS(line_endings) : 3); i++) {
    g_autoptr(GString) text = film_cube(12);
    g_autofree char *ending =
        g_strconcat(is_unicode ? " # 🎬🎬" : "", line_endings[i % G_N_ELEMENTS(line_endings)], NULL);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    g_autofree char *joined = g_strjoinv(ending, lines);
    g_string_printf(text, "%s%s", i >= G_N_ELEMENTS(line_endings) ? "\uFEFF" : "", joined);
    gsize size = 0;
    g_autofree char *bytes = g_convert(text->str, -1, encodings[__i__], "UTF-8", NULL, &size, NULL);
    g_autofree char *path = lut_file_write("Été, 1.CUBE", bytes, (gssize)size);
    g_autoptr(ClpLutData) data = load(path, 0);
    assert_cube(data, 12, look_film, 1e-7);
  }
}
GST_END_TEST

static const char *const row_spellings[] = {
    "0.5 -0.25 1",
    "  .5\t-.25   1.  ",
    "+5e-1 -2.5E-01 1.000E+00",
    "0,5 -0,25 1,0",
    "5,0e-1;-,25;1",
    "0.5,-0.25,1",
    "0.5, -0.25, 1,",
    "0,5, -0,25, 1,0",
    "\"0.5\",\"-0.25\",\"1\"",
    "0.5f -0.25F 1f",
    "5.0D-01 -2.5d-1 1D0",
    "0x1p-1 -0x1p-2 0x1",
    "0.5\u00A0\u22120.25\u30001",
    "000.500000000000000000000001 -0.25 0.99999999999999999999",
    "0.5 -0.25 1# comment",
    "0.5 -0.25 1 // comment",
    "0.5 -0.25 1\n\x1A",
};

static void assert_spelling(const char *spelling) {
  g_autofree char *text = g_strconcat("lut_1d_size 2\n0 0 0\n", spelling, NULL);
  g_autoptr(ClpLutData) data = load_text(text, 0);
  const float *row = data->shaper.rows + 3;
  fail_unless(row[0] == 0.5F && row[1] == -0.25F && row[2] == 1, "misread: %s", spelling);
}

GST_START_TEST(any_number_spelling) {
  assert_spelling(row_spellings[__i__]);
}
GST_END_TEST

/* Turkish has a decimal comma, and its own idea of a capital i. */
GST_START_TEST(any_locale) {
  g_autofree char *folder = lut_file_path("");
  g_autofree char *command =
      g_strdup_printf("localedef -i tr_TR -f ISO-8859-9 '%s/tr_test'", folder);
  g_spawn_command_line_sync(command, NULL, NULL, NULL, NULL);
  g_autofree char *before = g_strdup(setlocale(LC_ALL, NULL));
  g_setenv("LOCPATH", folder, TRUE);
  if (setlocale(LC_ALL, "tr_test")) {
    fail_unless_equals_string(localeconv()->decimal_point, ",");
    for (guint i = 0; i < G_N_ELEMENTS(row_spellings); i++)
      assert_spelling(row_spellings[i]);
  } else {
    g_print("SKIP: localedef cannot build a Turkish locale\n");
  }
  g_unsetenv("LOCPATH");
  fail_unless(setlocale(LC_ALL, before) != NULL);
}
GST_END_TEST

static const struct {
  const char *text;
  guint n_warnings;
} headers[] = {
    {"LUT_3D_SIZE 2\nDOMAIN_MIN -1 -1 -1\nDOMAIN_MAX 2 2 2\n" ROWS_2, 0},
    {"\tdomain_max  2 2 2 \n# LUT_3D_SIZE 9\nDomain_Min -1\ntitle 1 2\nLut_3d_Size=2.0\n" ROWS_2,
     0},
    {"LUT_3D_SIZE 2\n" ROWS_2 "LUT_3D_INPUT_RANGE -1 2\nTITLE last\n", 0},
    {"LUT_3D_SIZE,2,,\nLUT_3D_SIZE 2\nDOMAIN_MIN,-1,-1,-1\nLUT_3D_INPUT_RANGE -1 2\n" ROWS_2, 0},
    {"VENDOR 1 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE -1 2\n" ROWS_2 "END\n", 2},
    {"LUT_1D_INPUT_RANGE 0 9\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE -1 2\n" ROWS_2, 1},
};

GST_START_TEST(any_header) {
  g_autoptr(ClpLutData) data = load_text(headers[__i__].text, headers[__i__].n_warnings);
  assert_cube(data, 2, look_identity, 0);
  for (int c = 0; c < 3; c++)
    fail_unless(data->cube.min[c] == -1 && data->cube.max[c] == 2);
}
GST_END_TEST

GST_START_TEST(domain_belongs_to_the_shaper) {
  g_autoptr(ClpLutData) data =
      load_text("LUT_3D_SIZE 2\nLUT_1D_SIZE 2\nDOMAIN_MAX 2 3 4\n.1 .1 .1\n.5 .5 .5\n" ROWS_2, 0);
  fail_unless(data->shaper.max[2] == 4 && data->cube.max[2] == 1);
  fail_unless(data->shaper.rows[3] == 0.5F && data->cube.rows[3] == 1);
}
GST_END_TEST

GST_START_TEST(largest_1d_table) {
  g_autoptr(GString) text = g_string_new("LUT_1D_SIZE 65536\n");
  lut_text_append_1d(text, 65536, look_identity);
  g_autoptr(ClpLutData) data = load_text(text->str, 0);
  fail_unless(fabs(clp_lut_data_apply_shaper(data, 2, 0.99999) - 0.99999) < 1e-7);
}
GST_END_TEST

static void look_dark(const double in[3], double out[3]) {
  look_film(in, out);
  for (int c = 0; c < 3; c++)
    out[c] *= 0.2;
}

static const struct {
  const char *header;
  guint size, scale;
  LookFunction look;
  guint n_warnings;
} forms_of_3dl[] = {
    {"0 256 512 768 1023\n", 5, 4095, look_film, 0},
    {"# no header\n", 4, 1023, look_film, 0},
    {"0 16384 32768 49152 65535\n", 5, 65535, look_film, 0},
    {"0 512 1023\n", 3, 255, look_film, 0},
    {"0 1023\n", 2, 4095, look_film, 0},
    {"3DMESH\nmesh 1 12\n0 512 1023\n", 3, 4095, look_dark, 0},
    {"3DMESH\nMesh 2 10\n", 5, 4095, look_film, 1},
};

GST_START_TEST(any_3dl) {
  guint size = forms_of_3dl[__i__].size;
  double scale = forms_of_3dl[__i__].scale;
  g_autoptr(GString) text = g_string_new(forms_of_3dl[__i__].header);
  lut_text_append_levels(text, size, scale, TRUE, forms_of_3dl[__i__].look);
  g_string_append(text, "LUT8\ngamma 1.0");
  g_autoptr(ClpLutData) data = load_text(text->str, forms_of_3dl[__i__].n_warnings);
  assert_cube(data, size, forms_of_3dl[__i__].look, 0.51 / scale);
}
GST_END_TEST

static const struct {
  const char *text, *cause;
} bad_texts[] = {
    {"", "no table found"},
    {"Some words\n", "no table found"},
    {"0.0 0.0 0.0\n", "line 1: a row before any LUT_1D_SIZE or LUT_3D_SIZE"},
    {ROWS_2, "a .cube needs LUT_3D_SIZE"},
    {"LUT_3D_SIZE 257\n", "line 1: size above 256"},
    {"\r\n\r\nLUT_1D_SIZE 65537\r\n", "line 3: size above 65536"},
    {"LUT_3D_SIZE 1\n0 0 0\n", "line 1: the size must be a whole number"},
    {"LUT_3D_SIZE -2\n", "line 1: the size must be a whole number"},
    {"LUT_1D_SIZE 1,024\n", "line 1: the size must be a whole number"},
    {"LUT_3D_SIZE\n", "line 1: 1 number expected, 0 found"},
    {"LUT_3D_SIZE 256\n0 0 0\n", "16777216 rows expected, 1 found"},
    {"LUT_3D_SIZE 2\nLUT_3D_SIZE 3\n", "line 2: LUT_3D_SIZE contradicts line 1"},
    {"LUT_3D_SIZE 2\n0 0 0\nLUT_1D_SIZE 2\n", "line 3: sizes must come before the first row"},
    {"LUT_3D_SIZE 2\r0 0\r", "line 2: 3 numbers expected, 2 found"},
    {"LUT_3D_SIZE 2\n0,5,0,5,0,5\n", "line 2: 3 numbers expected, 6 found"},
    {"LUT_3D_SIZE 2\n0 0 0.5x\n", "line 2: \"0.5x\" is not a finite number"},
    {"LUT_3D_SIZE 2\n0 0 1e39\n", "line 2: \"1e39\" is not a finite number"},
    {"LUT_3D_SIZE 2\n-inf 0 0\n", "line 2: \"-inf\" is not a finite number"},
    {"LUT_3D_SIZE 2\n0 0 0\nO.5 0 0\n", "line 3: \"O.5\" is not a finite number"},
    {"LUT_3D_SIZE 2\nDOMAIN_MIN 0 1 0\n" ROWS_2, "line 2: domain minimum not below maximum"},
    {"LUT_3D_SIZE 2\nDOMAIN_MAX 1 1 1\nLUT_3D_INPUT_RANGE 0 2\n" ROWS_2, "line 3: the domain con"},
    {"0 256 512 768 1023\n0 0 0\n", "line 2: 125 rows expected, 1 found"},
    {"0 0 0\n0 0 4095\n", "2 rows do not make a cube"},
    {"0 1023\n0 0 0\n0 0 1,000\n", "line 3: \"1,000\" is ambiguous"},
    {"Mesh 8 12\n", "line 1: size above 256"},
    {"Mesh 0 12\n" ROWS_2 "0 0 0\n", "line 10: more rows than a cube of 2 points has"},
};

GST_START_TEST(bad_text_names_file_line_and_cause) {
  g_autofree char *path = lut_file_write("bad.cube", bad_texts[__i__].text, -1);
  assert_refused(path, CLP_ERROR_PARSE, bad_texts[__i__].cause);
}
GST_END_TEST

GST_START_TEST(endless_and_huge_files) {
  g_autofree char *path = lut_file_path("endless.cube");
  assert_refused(path, CLP_ERROR_FILE, g_strerror(ENOENT));
  assert_refused("/dev/zero", CLP_ERROR_FILE, "a pipe or a device");
  assert_refused(g_get_tmp_dir(), CLP_ERROR_FILE, "a directory");
  fail_unless(mkfifo(path, 0600) == 0);
  assert_refused(path, CLP_ERROR_FILE, "a pipe or a device");
  fail_unless(g_remove(path) == 0);

  g_autoptr(GString) text = g_string_new("LUT_3D_SIZE 256\n");
  while (text->len < 5 << 20)
    g_string_append(text, "# and so on, and so on, and so on\n");
  g_free(lut_file_write("endless.cube", text->str, -1));
  assert_refused(path, CLP_ERROR_PARSE, "text that is not table rows");
  fail_unless(truncate(path, 16) == 0 && truncate(path, 1 << 30) == 0);
  assert_refused(path, CLP_ERROR_PARSE, "line 2: the line is longer than");
  fail_unless(truncate(path, (off_t)5 << 30) == 0);
  assert_refused(path, CLP_ERROR_FILE, "larger than any LUT");
}
GST_END_TEST

static Suite *readers_suite(void) {
  Suite *suite = suite_create("readers");
  TCase *tcase = tcase_create("readers");
  tcase_set_timeout(tcase, 0);
  suite_add_tcase(suite, tcase);
  tcase_add_loop_test(tcase, any_encoding_and_line_ending, 0, G_N_ELEMENTS(encodings));
  tcase_add_loop_test(tcase, any_number_spelling, 0, G_N_ELEMENTS(row_spellings));
  tcase_add_test(tcase, any_locale);
  tcase_add_loop_test(tcase, any_header, 0, G_N_ELEMENTS(headers));
  tcase_add_test(tcase, domain_belongs_to_the_shaper);
  tcase_add_test(tcase, largest_1d_table);
  tcase_add_loop_test(tcase, any_3dl, 0, G_N_ELEMENTS(forms_of_3dl));
  tcase_add_loop_test(tcase, bad_text_names_file_line_and_cause, 0, G_N_ELEMENTS(bad_texts));
  tcase_add_test(tcase, endless_and_huge_files);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, readers_suite);
}
