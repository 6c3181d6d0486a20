/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/data.h"

#include <math.h>

ClpLutData *clp_lut_data_new(void) {
  ClpLutData *data = g_atomic_rc_box_new0(ClpLutData);
  data->shaper = data->cube = (ClpLutStage){.max = {1, 1, 1}};
  return data;
}

ClpLutData *clp_lut_data_ref(ClpLutData *data) {
  return g_atomic_rc_box_acquire(data);
}

static void free_rows(gpointer box) {
  ClpLutData *data = box;
  g_free(data->shaper.rows);
  g_free(data->cube.rows);
}

void clp_lut_data_unref(ClpLutData *data) {
  g_atomic_rc_box_release_full(data, free_rows);
}

double clp_lut_stage_locate(const ClpLutStage *stage, guint channel, double value) {
  double share = (value - stage->min[channel]) / (stage->max[channel] - stage->min[channel]);
  return CLAMP(share, 0, 1) * (stage->size - 1);
}

double clp_lut_data_apply_shaper(const ClpLutData *data, guint channel, double value) {
  const ClpLutStage *shaper = &data->shaper;
  if (shaper->size == 0)
    return value;
  double position = clp_lut_stage_locate(shaper, channel, value);
  gsize below = MIN((guint)position, shaper->size - 2);
  const float *row = shaper->rows + 3 * below + channel;
  double fraction = position - (double)below;
  return row[0] * (1 - fraction) + row[3] * fraction;
}

/* Bit c of `corner` picks the cell's upper side on axis c. */
static double corner_weight(ClpInterpolation interpolation, const double fraction[3],
                            guint corner) {
  double product = 1;
  double least_upper = 1;
  double most_lower = 0;
  for (guint c = 0; c < 3; c++) {
    double f = interpolation == CLP_INTERPOLATION_NEAREST ? fraction[c] >= 0.5 : fraction[c];
    gboolean upper = (corner >> c & 1) != 0;
    product *= upper ? f : 1 - f;
    least_upper = upper ? MIN(least_upper, f) : least_upper;
    most_lower = upper ? most_lower : MAX(most_lower, f);
  }
  return interpolation == CLP_INTERPOLATION_TRILINEAR ? product : MAX(least_upper - most_lower, 0);
}

void clp_lut_data_apply_cube(const ClpLutData *data, ClpInterpolation interpolation,
                             double rgb[3]) {
  const ClpLutStage *cube = &data->cube;
  if (cube->size == 0)
    return;
  gsize size = cube->size;
  gsize cell[3];
  double fraction[3];
  for (guint c = 0; c < 3; c++) {
    double position = clp_lut_stage_locate(cube, c, rgb[c]);
    cell[c] = MIN((gsize)position, size - 2);
    fraction[c] = position - (double)cell[c];
    rgb[c] = 0;
  }
  for (guint corner = 0; corner < 8; corner++) {
    gsize red = cell[0] + (corner & 1);
    gsize green = cell[1] + (corner >> 1 & 1);
    gsize blue = cell[2] + (corner >> 2);
    const float *row = cube->rows + 3 * (red + size * (green + size * blue));
    double weight = corner_weight(interpolation, fraction, corner);
    for (guint c = 0; c < 3; c++)
      rgb[c] += weight * row[c];
  }
}
