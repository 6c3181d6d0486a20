/* SPDX-License-Identifier: MIT */
#include "common/ops/custom/inputs.h"

#include <errno.h>

#include "common/image/png.h"
#include "common/ops/custom/text.h"

#define MAX_PIXELS (1 << 25) /* 8192x4096 */
#define PIXEL_BYTES (4 * sizeof(guint16))

static gboolean check_size(const ClpPng *image, gconstpointer name, GError **error) {
  if ((guint64)image->width * image->height <= MAX_PIXELS)
    return TRUE;
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
              "%s is %ux%u, which is more pixels than 8192x4096. Scale it down.",
              (const char *)name, image->width, image->height);
  return FALSE;
}

static ClpCustomImage *image_take(ClpPng png) {
  ClpCustomImage *image = g_new(ClpCustomImage, 1);
  *image = (ClpCustomImage){png.width, png.height,
                            g_bytes_new_take(png.samples, PIXEL_BYTES * png.width * png.height)};
  return image;
}

ClpCustomImage *clp_custom_image_load(const char *path, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  const char *problem = clp_file_problem(path);
  FILE *stream = problem ? NULL : fopen(path, "rbe");
  if (!stream) {
    g_set_error(error, CLP_ERROR, CLP_ERROR_FILE, "Cannot read %s: %s", name,
                problem ? problem : g_strerror(errno));
    return NULL;
  }
  ClpPng png;
  gboolean ok = clp_is_png(stream);
  if (ok)
    ok = clp_png_read(&(ClpPngFile){stream, name, TRUE, check_size, name}, &png, error);
  else
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
                "%s is not a PNG. Convert it: ffmpeg -i FILE out.png", name);
  (void)fclose(stream);
  return ok ? image_take(png) : NULL;
}

ClpCustomImage *clp_custom_image_new_empty(void) {
  return image_take((ClpPng){1, 1, g_malloc0(PIXEL_BYTES)});
}

void clp_custom_image_free(ClpCustomImage *image) {
  g_bytes_unref(image->pixels);
  g_free(image);
}

static void forget_image(ClpCustomInputs *inputs) {
  g_clear_pointer(&inputs->image.pixels, g_bytes_unref);
  g_clear_pointer(&inputs->image_buffer, clp_buffer_unref);
}

void clp_custom_inputs_set_image(ClpCustomInputs *inputs, const ClpCustomImage *image) {
  if (inputs->image.pixels == image->pixels)
    return;
  forget_image(inputs);
  inputs->image = *image;
  g_bytes_ref(image->pixels);
}

gboolean clp_custom_inputs_upload_image(const ClpPass *pass, ClpCustomInputs *inputs,
                                        GError **error) {
  if (inputs->image_buffer || pass->builds_only)
    return TRUE;
  inputs->image_buffer = clp_buffer_new_filled(pass->context, inputs->image.pixels, error);
  return inputs->image_buffer != NULL;
}

void clp_custom_inputs_clear(ClpCustomInputs *inputs) {
  forget_image(inputs);
  clp_earlier_clear(&inputs->previous);
}
