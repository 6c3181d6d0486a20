/* SPDX-License-Identifier: MIT */
#include "common/image/colour.h"

#include <math.h>

const guint clp_gray_weights[] = {9798, 19235, 3735};

static const ClpAffine identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

cl_uint4 clp_layout_luma_weights(const ClpLayout *layout) {
  cl_uint4 weights = {{0}};
  if (layout->model != CLP_MODEL_RGB)
    weights.s[layout->component[0].lane] = 1 << 15;
  else
    for (guint c = 0; c < CLP_MAX_COLOURS; c++)
      weights.s[layout->component[c].lane] = clp_gray_weights[c];
  return weights;
}

ClpLevelScale clp_level_scale(const ClpLayout *layout) {
  double max = clp_layout_max(layout), unit = (max + 1) / 256;
  ClpLevelScale scale = {.span[CLP_ALPHA] = max};
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    gboolean chroma = c > 0 && layout->model == CLP_MODEL_YUV;
    scale.zero[c] = chroma ? 128 * unit : layout->limited ? 16 * unit : 0;
    scale.span[c] = !layout->limited ? max : chroma ? 224 * unit : 219 * unit;
  }
  return scale;
}

double clp_level_unit(const ClpLayout *layout, guint bits) {
  double max = clp_layout_max(layout), levels = 1U << bits;
  return bits == 0 ? 1 : layout->black > 0 ? (max + 1) / levels : max / (levels - 1);
}

ClpAffine clp_affine_then(ClpAffine first, ClpAffine then) {
  ClpAffine both = {0};
  for (guint output = 0; output < 3; output++) {
    both.row[output][3] = then.row[output][3];
    for (guint input = 0; input < 4; input++)
      for (guint k = 0; k < 3; k++)
        both.row[output][input] += then.row[output][k] * first.row[k][input];
  }
  return both;
}

static ClpAffine inverse_of(ClpAffine affine) {
  double(*m)[4] = affine.row, determinant = 0;
  ClpAffine inverse = {0};
  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      inverse.row[j][i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                          m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
    determinant += m[i][0] * inverse.row[0][i];
  }
  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++) {
      inverse.row[i][j] /= determinant;
      inverse.row[i][3] -= inverse.row[i][j] * m[j][3];
    }
  }
  return inverse;
}

static ClpAffine values_to_levels(const ClpLayout *layout) {
  ClpLevelScale scale = clp_level_scale(layout);
  ClpAffine affine = {0};
  for (guint c = 0; c < 3; c++) {
    affine.row[c][c] = scale.span[c];
    affine.row[c][3] = scale.zero[c];
  }
  return affine;
}

static ClpAffine rgb_to_values(const ClpLayout *layout) {
  double kr = layout->kr, kb = layout->kb, kg = 1 - kr - kb, u = 2 * (1 - kb), v = 2 * (1 - kr);
  if (layout->model == CLP_MODEL_RGB)
    return identity;
  return (ClpAffine){{{kr, kg, kb}, {-kr / u, -kg / u, 0.5}, {0.5, -kg / v, -kb / v}}};
}

ClpAffine clp_colour_from_rgb(const ClpLayout *layout) {
  return clp_affine_then(rgb_to_values(layout), values_to_levels(layout));
}

ClpAffine clp_colour_to_rgb(const ClpLayout *layout) {
  static const ClpAffine spread = {{{1, 0, 0, 0}, {1, 0, 0, 0}, {1, 0, 0, 0}}};
  if (layout->model == CLP_MODEL_GRAY)
    return clp_affine_then(inverse_of(values_to_levels(layout)), spread);
  return inverse_of(clp_colour_from_rgb(layout));
}

ClpAffine clp_colour_between(const ClpLayout *in, const ClpLayout *out) {
  ClpLayout target = *out;
  if (out->model == CLP_MODEL_GRAY && in->model == CLP_MODEL_YUV) {
    target.kr = in->kr;
    target.kb = in->kb;
  }
  ClpAffine affine = clp_affine_then(clp_colour_to_rgb(in), clp_colour_from_rgb(&target));
  for (guint i = 0; i < 12; i++) {
    double *entry = &affine.row[i / 4][i % 4], tidy = rint(*entry * 256) / 256;
    *entry = fabs(*entry - tidy) < 1e-9 ? tidy : *entry;
  }
  return affine;
}

static ClpAffine primaries_to_xyz(ClpPrimaries primaries) {
  /* The x and y of red, green and blue. White is D65 in all. */
  static const double chromaticities[][3][2] = {
      [CLP_PRIMARIES_BT709] = {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}},
      [CLP_PRIMARIES_BT2020] = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
      [CLP_PRIMARIES_P3] = {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}},
  };
  static const double white[] = {0.3127 / 0.3290, 1, (1 - 0.3127 - 0.3290) / 0.3290};
  ClpAffine unscaled = {0}, amounts = {0};
  for (guint c = 0; c < 3; c++) {
    unscaled.row[0][c] = chromaticities[primaries][c][0];
    unscaled.row[1][c] = chromaticities[primaries][c][1];
    unscaled.row[2][c] = 1 - unscaled.row[0][c] - unscaled.row[1][c];
  }
  ClpAffine back = inverse_of(unscaled);
  for (guint c = 0; c < 3; c++)
    amounts.row[c][c] = clp_affine_apply(&back, c, white);
  return clp_affine_then(amounts, unscaled);
}

ClpAffine clp_colour_between_primaries(ClpPrimaries in, ClpPrimaries out) {
  return clp_affine_then(primaries_to_xyz(in), inverse_of(primaries_to_xyz(out)));
}

cl_float4 clp_colour_luminances(ClpPrimaries primaries) {
  cl_float4 rows[3];
  clp_affine_to_floats(primaries_to_xyz(primaries), rows);
  return rows[1];
}

cl_float4 clp_colour_differences(double kr, double kb) {
  double kg = 1 - kr - kb;
  return (cl_float4){
      {2 * (1 - kr), -2 * kb * (1 - kb) / kg, -2 * kr * (1 - kr) / kg, 2 * (1 - kb)}};
}

double clp_affine_apply(const ClpAffine *affine, guint output, const double input[3]) {
  const double *row = affine->row[output];
  return row[0] * input[0] + row[1] * input[1] + row[2] * input[2] + row[3];
}

void clp_affine_to_floats(ClpAffine affine, cl_float4 rows[3]) {
  for (guint i = 0; i < 12; i++)
    rows[i / 4].s[i % 4] = (float)affine.row[i / 4][i % 4];
}
