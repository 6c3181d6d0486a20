/* SPDX-License-Identifier: MIT */
#include "sides.h"

#define CUBE_SIDE 18 /* so that its points lie on whole levels */

static void threshold_is(NppStatus status, ClpThreshold params, const char *statement) {
  npp_ok(status);
  clp_ok(clp_threshold(context, &src, &dst, &params, &error));
  claim(difference(BYTES) == 0, statement);
}

static void check_thresholds(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  threshold_is(
      nppiThreshold_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, 99, NPP_CMP_GREATER, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_TRUNC, .threshold = {99}},
      "Threshold, GREATER is TRUNC");
  threshold_is(
      nppiThreshold_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, 99, NPP_CMP_LESS, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_RAISE, .threshold = {99}}, "Threshold, LESS is RAISE");
  threshold_is(
      nppiThreshold_GTVal_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, 99, 7, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_TO_ZERO_INV, .threshold = {99}, .low = {7}},
      "GTVal is TO_ZERO_INV");
  threshold_is(
      nppiThreshold_LTVal_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, 99, 7, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_TO_ZERO, .threshold = {98}, .low = {7}},
      "LTVal is TO_ZERO at T - 1");
  threshold_is(nppiThreshold_LTValGTVal_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, 50, 7,
                                                   200, 240, npp),
               (ClpThreshold){.mode = CLP_THRESHOLD_OUTSIDE,
                              .threshold = {49},
                              .upper = {200},
                              .low = {7},
                              .high = {240}},
               "LTValGTVal is OUTSIDE from T - 1");
  threshold_is(
      nppiCompareC_8u_C1R_Ctx(npp_src, WIDTH, 99, npp_dst, WIDTH, GRAY_SIZE, NPP_CMP_GREATER, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_BINARY, .threshold = {99}, .high = {255}},
      "CompareC, GREATER is BINARY");
  threshold_is(
      nppiCompareC_8u_C1R_Ctx(npp_src, WIDTH, 99, npp_dst, WIDTH, GRAY_SIZE, NPP_CMP_LESS_EQ, npp),
      (ClpThreshold){.mode = CLP_THRESHOLD_BINARY_INV, .threshold = {99}, .high = {255}},
      "CompareC, LESS_EQ is BINARY_INV");
}

static void check_alpha(void) {
  use_source(noise, CLP_FORMAT_RGBA8);
  npp_ok(nppiThreshold_GTVal_8u_AC4R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, RGBA_SIZE,
                                         (Npp8u[]){50, 99, 200}, (Npp8u[]){1, 2, 3}, npp));
  ClpThreshold params = {.mode = CLP_THRESHOLD_TO_ZERO_INV,
                         .threshold = {50, 99, 200},
                         .low = {1, 2, 3},
                         .keep_alpha = TRUE};
  clp_ok(clp_threshold(context, &src, &dst, &params, &error));
  claim(differs_only_in_alpha(0),
        "AC4 is keep_alpha, but leaves the destination's alpha where we copy the source's");
}

static void apply_table(ClpTable *table) {
  clp_ok(table && clp_apply_tables(context, &src, &dst, &table, &error));
  clp_table_unref(table);
}

static gboolean stays_within(guint8 *result, const ClpLevels *curve) {
  gboolean within = TRUE;
  for (size_t i = 0; i < BYTES; i++)
    if (noise[i] >= curve->levels[0] && noise[i] < curve->levels[curve->count - 1])
      within &= result[i] >= curve->values[0] && result[i] <= curve->values[curve->count - 1];
  g_free(result);
  return within;
}

static void check_tables(void) {
  static const gint32 levels[] = {20, 60, 90, 170, 230}, values[] = {40, 41, 200, 207, 207};
  ClpLevels curve = {.levels = levels,
                     .values = values,
                     .count = G_N_ELEMENTS(levels),
                     .shape = CLP_CURVE_STEP,
                     .outside = CLP_OUTSIDE_PASS};
  const Npp32s *npp_levels = on_device(0, levels, sizeof levels),
               *npp_values = on_device(1, values, sizeof values);
  use_source(noise, CLP_FORMAT_GRAY8);
  npp_ok(nppiLUT_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, npp_values, npp_levels, 5,
                            npp));
  apply_table(clp_table_new_from_levels(context, 8, &curve, &error));
  claim(difference(BYTES) == 0, "LUT is STEP with OUTSIDE_PASS");

  curve.shape = CLP_CURVE_LINEAR;
  npp_ok(nppiLUT_Linear_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, npp_values,
                                   npp_levels, 5, npp));
  apply_table(clp_table_new_from_levels(context, 8, &curve, &error));
  claim(difference(BYTES) == 1, "LUT_Linear is LINEAR, but for 1 level of rounding");

  curve.shape = CLP_CURVE_CUBIC;
  npp_ok(nppiLUT_Cubic_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, npp_values, npp_levels,
                                  5, npp));
  apply_table(clp_table_new_from_levels(context, 8, &curve, &error));
  claim(!stays_within(npp_result(BYTES), &curve) && stays_within(our_result(BYTES), &curve),
        "LUT_Cubic overshoots, and CUBIC does not");
}

static void check_palette(void) {
  guint8 palette[256];
  guint16 values[256];
  for (guint level = 0; level < 256; level++)
    values[level] = palette[level] = (guint8)(level * 37);
  use_source(noise, CLP_FORMAT_GRAY8);
  npp_ok(nppiLUTPalette_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE,
                                   on_device(0, palette, 256), 8, npp));
  apply_table(clp_table_new(context, 8, values, &error));
  claim(difference(BYTES) == 0, "LUTPalette is clp_table_new()");
}

static void check_cube(void) {
  static Npp32u packed[CUBE_SIDE * CUBE_SIDE * CUBE_SIDE];
  static float rgb[3 * G_N_ELEMENTS(packed)];
  Npp8u levels[CUBE_SIDE];
  for (guint i = 0; i < CUBE_SIDE; i++)
    levels[i] = (Npp8u)(15 * i);
  for (guint i = 0; i < G_N_ELEMENTS(packed); i++) {
    guint r = levels[i % CUBE_SIDE], g = levels[i / CUBE_SIDE % CUBE_SIDE],
          b = levels[i / CUBE_SIDE / CUBE_SIDE];
    const guint colour[] = {g * g / 255, (r + 2 * b) / 3, 255 - r * b / 255};
    packed[i] = colour[0] | colour[1] << 8 | colour[2] << 16;
    for (guint c = 0; c < 3; c++)
      rgb[3 * i + c] = (float)colour[c] / 255;
  }
  use_source(noise, CLP_FORMAT_RGBA8);
  npp_ok(nppiLUT_Trilinear_8u_C4R_Ctx(
      npp_src, WIDTH, npp_dst, WIDTH, RGBA_SIZE, on_device(0, packed, sizeof packed),
      (Npp8u *[]){levels, levels, levels}, (int[]){CUBE_SIDE, CUBE_SIDE, CUBE_SIDE}, npp));
  g_autoptr(ClpCube) cube = clp_cube_new(context, CUBE_SIDE, rgb, &error);
  clp_ok(cube && clp_apply_cube(context, &src, &dst, cube, CLP_INTERPOLATION_TRILINEAR, &error));
  claim(difference(BYTES) <= 1, "LUT_Trilinear is TRILINEAR, within 1 level, and copies alpha");
}

void check_tone(void) {
  check_thresholds();
  check_alpha();
  check_tables();
  check_palette();
  check_cube();
}
