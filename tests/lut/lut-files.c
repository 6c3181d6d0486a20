/* SPDX-License-Identifier: MIT */
#include "lut-files.h"

#include <glib/gstdio.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static char *folder;

void look_identity(const double in[3], double out[3]) {
  memcpy(out, in, 3 * sizeof(double));
}

void look_film(const double in[3], double out[3]) {
  for (int c = 0; c < 3; c++) {
    double own = in[c] * in[c] * (3 - 2 * in[c]);
    double crosstalk = in[(c + 1) % 3] * (1 - 0.7 * in[(c + 2) % 3]);
    out[c] = 0.02 * c + 0.7 * own + 0.25 * crosstalk;
  }
}

static void remove_tree(const char *path) {
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    remove_tree(child);
  }
  (void)g_remove(path);
}

static void remove_folder(void) {
  remove_tree(folder);
  g_free(folder);
}

char *lut_file_path(const char *name) {
  if (!folder) {
    folder = g_dir_make_tmp("cllut-test-XXXXXX", NULL);
    g_assert_nonnull(folder);
    g_assert_true(atexit(remove_folder) == 0);
  }
  return g_build_filename(folder, name, NULL);
}

char *lut_file_write(const char *name, const char *contents, gssize size) {
  char *path = lut_file_path(name);
  (void)g_remove(path); /* GLib does not truncate with these flags */
  g_assert_true(
      g_file_set_contents_full(path, contents, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

static void append_row(GString *text, LookFunction look, const double in[3]) {
  double out[3];
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  look(in, out);
  for (int c = 0; c < 3; c++) {
    g_string_append(text, g_ascii_formatd(number, sizeof number, "%.8f", out[c]));
    g_string_append_c(text, c < 2 ? ' ' : '\n');
  }
}

void lut_text_append_1d(GString *text, guint size, LookFunction look) {
  for (guint i = 0; i < size; i++) {
    double in = i / (size - 1.0);
    append_row(text, look, (double[]){in, in, in});
  }
}

void lut_text_append_3d(GString *text, guint size, LookFunction look) {
  double last = size - 1;
  for (guint b = 0; b < size; b++)
    for (guint g = 0; g < size; g++)
      for (guint r = 0; r < size; r++)
        append_row(text, look, (double[]){r / last, g / last, b / last});
}

void lut_text_append_levels(GString *text, guint size, double white, gboolean blue_fastest,
                            LookFunction look) {
  double last = size - 1;
  for (guint i = 0; i < size * size * size; i++) {
    guint slow = i / size / size, green = i / size % size, fast = i % size;
    double out[3];
    look((double[]){(blue_fastest ? slow : fast) / last, green / last,
                    (blue_fastest ? fast : slow) / last},
         out);
    g_string_append_printf(text, "%.0f %.0f %.0f\n", out[0] * white, out[1] * white,
                           out[2] * white);
  }
}

char *lut_file_write_cube(const char *name, guint size, LookFunction look) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "LUT_3D_SIZE %u\n", size);
  lut_text_append_3d(text, size, look);
  return lut_file_write(name, text->str, -1);
}

static void fill_row(guchar *row, guint y, guint columns, const PngOptions *options,
                     LookFunction look) {
  guint size = options->size;
  guint colours = options->colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1;
  guint samples = colours + (options->colour_type & PNG_COLOR_MASK_ALPHA ? 1 : 0);
  for (guint x = 0; x < size * columns; x++) {
    guint green = options->columns ? y % size : y % columns * columns + x / size;
    guint blue = options->columns ? y / size * columns + x / size : y / columns;
    double out[3];
    look((double[]){x % size / (size - 1.0), green / (size - 1.0), blue / (size - 1.0)}, out);
    for (guint s = 0; s < samples; s++) {
      long sample = lround((s < colours ? out[s] : 0.5) * ((1 << options->bits) - 1));
      if (options->bits == 16)
        *row++ = (guchar)(sample >> 8);
      *row++ = (guchar)sample;
    }
  }
}

char *lut_file_write_png(const char *name, const PngOptions *options, LookFunction look) {
  char *path = lut_file_path(name);
  guint columns = options->columns ? options->columns : (guint)lround(sqrt(options->size));
  guint width = options->size * columns, height = options->size * options->size / columns;
  FILE *file = g_fopen(path, "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file);
  png_set_IHDR(png, info, width, height, options->bits, options->colour_type, options->interlaced,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_gAMA(png, info, 1.0); /* which a reader must not apply */
  png_set_compression_level(png, 1);
  png_write_info(png, info);
  guchar *row = g_malloc(png_get_rowbytes(png, info));
  for (int passes = png_set_interlace_handling(png); passes > 0; passes--) {
    for (guint y = 0; y < height; y++) {
      fill_row(row, options->upside_down ? height - 1 - y : y, columns, options, look);
      png_write_row(png, row);
    }
  }
  g_free(row);
  png_write_end(png, NULL);
  png_destroy_write_struct(&png, &info);
  g_assert_true(fclose(file) == 0);
  return path;
}
