/* SPDX-License-Identifier: MIT */
/* Tables as PNG images. The samples are data, so gamma and colour profiles are not applied. */
#include "common/ops/lut/read-png.h"

#include <errno.h>
#include <png.h>

#include "common/ops/lut/read.h"

#define MAX_PNG_BYTES (256 << 20) /* twice the largest image, uncompressed */

typedef struct {
  const ClpLutFile *file;
  GError **error;
  gsize bytes_read;
  ClpLutImage image;
} Parser;

static void on_error(png_structp png, png_const_charp message) {
  const Parser *parser = png_get_error_ptr(png);
  clp_lut_file_fail(parser->file, 0, parser->error, "damaged PNG: %s", message);
  png_longjmp(png, 1);
}

/* libpng warns only of chunks that do not change the samples. */
static void on_warning(png_structp png, png_const_charp message) {
  (void)png;
  (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size) {
  Parser *parser = png_get_io_ptr(png);
  parser->bytes_read += size;
  if (parser->bytes_read > MAX_PNG_BYTES)
    png_error(png, "it is larger than any table");
  if (fread(bytes, 1, size, parser->file->stream) < size)
    png_error(png, "the file is cut short");
}

static gboolean read_pixels(Parser *parser, png_structp png, png_infop info) {
  png_set_read_fn(png, parser, on_read);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info(png, info);
  ClpLutImage *image = &parser->image;
  image->width = png_get_image_width(png, info);
  image->height = png_get_image_height(png, info);
  if (!clp_lut_image_check_shape(image, parser->file, parser->error))
    return FALSE;
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  png_set_strip_alpha(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  gsize stride = png_get_rowbytes(png, info);
  image->pixels = g_try_malloc0_n(image->height, stride);
  if (!image->pixels)
    return clp_lut_file_fail_to_read(parser->file, g_strerror(ENOMEM), parser->error);
  for (int pass = 0; pass < passes; pass++)
    for (gsize y = 0; y < image->height; y++)
      png_read_row(png, image->pixels + y * stride, NULL);
  return TRUE;
}

static gboolean read_pixels_or_catch(Parser *parser, png_structp png, png_infop info) {
  if (setjmp(png_jmpbuf(png)))
    return FALSE;
  return read_pixels(parser, png, info);
}

static gboolean decode(Parser *parser) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, parser, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  rewind(parser->file->stream);
  gboolean ok = info ? read_pixels_or_catch(parser, png, info)
                     : clp_lut_file_fail_to_read(parser->file, g_strerror(ENOMEM), parser->error);
  png_destroy_read_struct(&png, &info, NULL);
  return ok;
}

static ClpLutData *to_cube(const ClpLutFile *file, const ClpLutImage *image, GError **error) {
  ClpLutGrid grid;
  if (!clp_lut_image_find_grid(image, file, &grid, error))
    return NULL;
  float *row = g_try_new(float, 3 * clp_cubed(grid.size));
  if (!row) {
    clp_lut_file_fail_to_read(file, g_strerror(ENOMEM), error);
    return NULL;
  }
  ClpLutData *data = clp_lut_data_new();
  data->cube.size = grid.size;
  data->cube.rows = row;
  for (guint blue = 0; blue < grid.size; blue++)
    for (guint green = 0; green < grid.size; green++)
      for (guint red = 0; red < grid.size; red++, row += 3)
        clp_lut_grid_get(&grid, red, green, blue, row);
  return data;
}

ClpLutData *clp_lut_read_png(const ClpLutFile *file, GError **error) {
  Parser parser = {.file = file, .error = error};
  ClpLutData *data = decode(&parser) ? to_cube(file, &parser.image, error) : NULL;
  g_free(parser.image.pixels);
  return data;
}
