/* SPDX-License-Identifier: MIT */
/* Tables as PNG images. */
#include "common/ops/lut/read-png.h"

#include <errno.h>

#include "common/ops/lut/read.h"

static gboolean check_size(const ClpPng *image, gconstpointer file, GError **error) {
  return clp_lut_image_check_shape(image, file, error);
}

static ClpLutData *to_cube(const ClpLutFile *file, const ClpPng *image, GError **error) {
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
  ClpPng image;
  if (!clp_png_read(&(ClpPngFile){file->stream, file->name, FALSE, check_size, file}, &image,
                    error))
    return NULL;
  ClpLutData *data = to_cube(file, &image, error);
  g_free(image.samples);
  return data;
}
