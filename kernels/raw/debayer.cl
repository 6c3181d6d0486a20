/* SPDX-License-Identifier: MIT */
/* From a Bayer mosaic to any format. The host defines MOSAIC_FORM, RED_PLACE, METHOD, HAS_MATRIX
 * and CURVE, and IN_SHORTS for the form that takes 8-bit samples with no gain to packed RGB in
 * 16-bit arithmetic. To finish.cl, the input is planar RGB whose maximum is 1. */
#include "lib/base.cl"

#if HAVE_AVX2 && defined(__AVX512BW__)
#define WIDTH 16
#endif
#define PIXELS_ARE_IN_RANGE 1
#include "geometry/finish.cl"
#include "raw/mosaic.cl"

/* As ClpDemosaic and ClpCameraCurve. */
#define MALVAR 0
#define BILINEAR 1
#define DIRECTIONAL 2
#define CURVE_SRGB 1
#define CURVE_BT709 2

/* The samples that a method reads on each side of a pixel, as a whole number of cells. */
#define REACH (METHOD == DIRECTIONAL ? 8 : 2)
/* A block is WIDTH cells. */
#define BLOCK_PIXELS (2 * WIDTH)

#define DEBAYER_PARAMS                                                                             \
  IMAGE_PARAMS(in, 1), IMAGE_PARAMS(out, OUT_PLANES), Conversion numbers, Params params,           \
      __global const Measured *measured TABLE_PARAMS

#define OPEN_DEBAYER                                                                               \
  OPEN_IMAGE(in, 1);                                                                               \
  OPEN_IMAGE(out, OUT_PLANES);                                                                     \
  OPEN_TABLES;                                                                                     \
  Job job = {&in, &out, &tables, &numbers, 0};                                                     \
  Sensor sensor;                                                                                   \
  open_sensor(&sensor, &in, &params, measured)

/* Each of these has a Window onto the values around a block, and includes develop.cl. */
#if TUNE_CPU || METHOD == DIRECTIONAL
#include "raw/debayer_tiles.cl"
#else
#include "raw/debayer_gpu.cl"
#endif
