/* SPDX-License-Identifier: MIT */
/* A LUT in host memory, whichever kind of file it came from. Immutable once it is filled. */
#pragma once

#include <clprim/cube.h>

#define CLP_LUT_MAX_1D_SIZE 65536
#define CLP_LUT_MAX_CURVE_SIZE (1 << 20) /* for the kinds of file that set no limit themselves */
#define CLP_LUT_MAX_3D_SIZE 256

typedef struct {
  guint size;            /* points along an axis; 0 if the stage is absent */
  float *rows;           /* R, G, B of each point; in a cube, red varies fastest */
  double min[3], max[3]; /* the inputs at the first and the last point */
} ClpLutStage;

typedef struct {
  ClpLutStage shaper; /* 1D, applied first */
  ClpLutStage cube;
} ClpLutData;

/* Both stages are absent, with domains from 0 to 1. */
ClpLutData *clp_lut_data_new(void);
ClpLutData *clp_lut_data_ref(ClpLutData *data);
void clp_lut_data_unref(ClpLutData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpLutData, clp_lut_data_unref)

static inline gsize clp_cubed(gsize size) {
  return size * size * size;
}

/* Where `value` lies on a stage's axis, from 0 to size - 1. */
double clp_lut_stage_locate(const ClpLutStage *stage, guint channel, double value);

/* Each of these leaves its input as it is if the stage is absent. Neither clamps its result. */
double clp_lut_data_apply_shaper(const ClpLutData *data, guint channel, double value);
void clp_lut_data_apply_cube(const ClpLutData *data, ClpInterpolation interpolation, double rgb[3]);
