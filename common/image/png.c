/* SPDX-License-Identifier: MIT */
#include "common/image/png.h"

#include <clprim/error.h>
#include <errno.h>
#include <png.h>

/* Twice the largest image that any caller takes, uncompressed. */
#define MAX_PNG_BYTES (512 << 20)

typedef struct {
  const ClpPngFile *file;
  GError **error;
  gsize bytes_read;
  ClpPng *image;
} Parser;

gboolean clp_is_png(FILE *stream) {
  png_byte signature[4];
  rewind(stream);
  return fread(signature, sizeof signature, 1, stream) == 1 &&
         png_sig_cmp(signature, 0, sizeof signature) == 0;
}

static void on_error(png_structp png, png_const_charp message) {
  const Parser *parser = png_get_error_ptr(png);
  g_set_error(parser->error, CLP_ERROR, CLP_ERROR_PARSE, "%s: damaged PNG: %s", parser->file->name,
              message);
  png_longjmp(png, 1);
}

/* libpng warns only of chunks that do not change the samples. */
static void on_warning(G_GNUC_UNUSED png_structp png, G_GNUC_UNUSED png_const_charp message) {}

static void on_read(png_structp png, png_bytep bytes, size_t size) {
  Parser *parser = png_get_io_ptr(png);
  parser->bytes_read += size;
  if (parser->bytes_read > MAX_PNG_BYTES)
    png_error(png, "it is larger than its pixels can need");
  if (fread(bytes, 1, size, parser->file->stream) < size)
    png_error(png, "the file is cut short");
}

static gboolean fail_for_memory(const Parser *parser) {
  g_set_error(parser->error, CLP_ERROR, CLP_ERROR_FILE, "cannot read %s: %s", parser->file->name,
              g_strerror(ENOMEM));
  return FALSE;
}

static gboolean read_pixels(Parser *parser, png_structp png, png_infop info) {
  const ClpPngFile *file = parser->file;
  ClpPng *image = parser->image;
  png_set_read_fn(png, parser, on_read);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info(png, info);
  image->width = png_get_image_width(png, info);
  image->height = png_get_image_height(png, info);
  if (!file->check_size(image, file->data, parser->error))
    return FALSE;
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  if (file->with_alpha)
    png_set_add_alpha(png, G_MAXUINT16, PNG_FILLER_AFTER);
  else
    png_set_strip_alpha(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  gsize per_row = png_get_rowbytes(png, info) / sizeof(guint16);
  image->samples = g_try_new0(guint16, per_row * image->height);
  if (!image->samples)
    return fail_for_memory(parser);
  for (int pass = 0; pass < passes; pass++)
    for (gsize y = 0; y < image->height; y++)
      png_read_row(png, (png_bytep)(image->samples + y * per_row), NULL);
  for (gsize i = 0; i < per_row * image->height; i++)
    image->samples[i] = GUINT16_FROM_BE(image->samples[i]);
  return TRUE;
}

static gboolean read_pixels_or_catch(Parser *parser, png_structp png, png_infop info) {
  if (setjmp(png_jmpbuf(png)))
    return FALSE;
  return read_pixels(parser, png, info);
}

gboolean clp_png_read(const ClpPngFile *file, ClpPng *image, GError **error) {
  Parser parser = {.file = file, .error = error, .image = image};
  *image = (ClpPng){0};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &parser, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  rewind(file->stream);
  gboolean ok = info ? read_pixels_or_catch(&parser, png, info) : fail_for_memory(&parser);
  png_destroy_read_struct(&png, &info, NULL);
  if (!ok)
    g_clear_pointer(&image->samples, g_free);
  return ok;
}
