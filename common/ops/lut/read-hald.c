/* SPDX-License-Identifier: MIT */
/* HaldCLUT images: a PNG of level^3 pixels each way, which in reading order are the rows of a cube
 * with level^2 points. The samples are data, so gamma and colour profiles are not applied. */
#include "common/ops/lut/read.h"

#include <errno.h>
#include <math.h>
#include <png.h>

#define MAX_LEVEL 16
#define MAX_PNG_BYTES (256 << 20) /* twice the largest image, uncompressed */

typedef struct {
  const ClpLutFile *file;
  GError **error;
  gsize bytes_read;
  guint level;
  guchar *pixels; /* R, G, B as big-endian 16 bits */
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
    png_error(png, "it is larger than any HaldCLUT");
  if (fread(bytes, 1, size, parser->file->stream) < size)
    png_error(png, "the file is cut short");
}

static gboolean find_level(Parser *parser, guint width, guint height) {
  parser->level = (guint)lround(cbrt(width));
  if (width != height || clp_cubed(parser->level) != width || parser->level < 2)
    return clp_lut_file_fail(parser->file, 0, parser->error,
                             "a %ux%u image is not a HaldCLUT, which is a square with a side such "
                             "as 512 (8^3) or 1728 (12^3)",
                             width, height);
  return parser->level <= MAX_LEVEL ||
         clp_lut_file_fail(parser->file, 0, parser->error,
                           "size above %d; use a HaldCLUT of level %d or less", CLP_LUT_MAX_3D_SIZE,
                           MAX_LEVEL);
}

static gboolean read_pixels(Parser *parser, png_structp png, png_infop info) {
  png_set_read_fn(png, parser, on_read);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info(png, info);
  gsize side = png_get_image_width(png, info);
  if (!find_level(parser, side, png_get_image_height(png, info)))
    return FALSE;
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  png_set_strip_alpha(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  gsize stride = png_get_rowbytes(png, info);
  parser->pixels = g_try_malloc0_n(side, stride);
  if (!parser->pixels)
    return clp_lut_file_fail_to_read(parser->file, g_strerror(ENOMEM), parser->error);
  for (int pass = 0; pass < passes; pass++)
    for (gsize y = 0; y < side; y++)
      png_read_row(png, parser->pixels + y * stride, NULL);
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

/* The pixel that holds a point, in a HaldCLUT or in a grid with a square tile for each blue. */
static gsize pixel_of(gsize level, gboolean tiled, gsize red, gsize green, gsize blue) {
  gsize size = level * level;
  if (tiled)
    return (blue / level * size + green) * level * size + blue % level * size + red;
  return (blue * size + green) * size + red;
}

/* How much the colour changes from point to point along green and blue, at the middle red. */
static double roughness(const float *rows, gsize level, gboolean tiled) {
  gsize size = level * level;
  double sum = 0;
  for (gsize blue = 1; blue < size; blue++) {
    for (gsize green = 1; green < size; green++) {
      const float *here = rows + 3 * pixel_of(level, tiled, size / 2, green, blue);
      const float *less_green = rows + 3 * pixel_of(level, tiled, size / 2, green - 1, blue);
      const float *less_blue = rows + 3 * pixel_of(level, tiled, size / 2, green, blue - 1);
      for (guint c = 0; c < 3; c++)
        sum += fabsf(here[c] - less_green[c]) + fabsf(here[c] - less_blue[c]);
    }
  }
  return sum;
}

/* The tiled LUT images of OBS and game engines have a HaldCLUT's sizes, and would give wild
 * colours. A real table is far smoother in its own order than in the other. */
static gboolean is_tiled(const float *rows, guint level) {
  return level >= 4 && 3 * roughness(rows, level, TRUE) < roughness(rows, level, FALSE);
}

static ClpLutData *to_cube(const ClpLutFile *file, const guchar *pixels, guint level,
                           GError **error) {
  g_autoptr(ClpLutData) data = clp_lut_data_new();
  data->cube.size = level * level;
  gsize samples = 3 * clp_cubed(data->cube.size);
  data->cube.rows = g_try_new0(float, samples);
  if (!data->cube.rows) {
    clp_lut_file_fail_to_read(file, g_strerror(ENOMEM), error);
    return NULL;
  }
  for (gsize i = 0; i < samples; i++)
    data->cube.rows[i] = (float)(pixels[2 * i] << 8 | pixels[2 * i + 1]) / 65535;
  if (is_tiled(data->cube.rows, level)) {
    clp_lut_file_fail(file, 0, error,
                      "the image is a grid of tiles, not a HaldCLUT; export the LUT as .cube");
    return NULL;
  }
  return g_steal_pointer(&data);
}

ClpLutData *clp_lut_read_hald(const ClpLutFile *file, GError **error) {
  Parser parser = {.file = file, .error = error};
  ClpLutData *data = decode(&parser) ? to_cube(file, parser.pixels, parser.level, error) : NULL;
  g_free(parser.pixels);
  return data;
}
