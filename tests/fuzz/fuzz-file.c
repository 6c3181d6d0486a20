/* SPDX-License-Identifier: MIT */
/* Built once for each reader, which READER names. */
#include "common/ops/lut/read.h"

#include <math.h>
#include <png.h>
#include <stdint.h>

#ifndef READER
#define READER clp_lut_read
#endif

/* Whatever a reader accepts must be safe to evaluate, at both ends of its tables. */
static void evaluate(const ClpLutData *data) {
  g_assert_true(data->shaper.size >= 2 || data->cube.size >= 2);
  static const double inputs[] = {-1e30, 0, 0.4, 1, 1e30};
  for (guint i = 0; i < G_N_ELEMENTS(inputs); i++) {
    double rgb[3];
    for (guint c = 0; c < 3; c++)
      rgb[c] = clp_lut_data_apply_shaper(data, c, inputs[i]);
    clp_lut_data_apply_cube(data, CLP_INTERPOLATION_TRILINEAR, rgb);
    g_assert_true(isfinite(rgb[0]) && isfinite(rgb[1]) && isfinite(rgb[2]));
  }
}

/* The linker puts this in the way of the PNG reader. Checksums would stop nearly every mutation. */
void __real_png_read_info(png_structp png, png_infop info);  // NOLINT: the linker's name
void __wrap_png_read_info(png_structp png, png_infop info) { // NOLINT: the linker's name
  png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
  __real_png_read_info(png, info);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  ClpLutFile file = {
      .stream = fmemopen((void *)bytes, size, "rb"), .name = "input", .warnings = warnings};
  if (!file.stream)
    return 0;
  g_autoptr(ClpLutData) data = READER(&file, &error);
  (void)fclose(file.stream);
  if (data) {
    g_assert_null(error);
    evaluate(data);
  } else {
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
  }
  return 0;
}
