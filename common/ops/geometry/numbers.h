/* SPDX-License-Identifier: MIT */
/* What a converter works out once, for its kernels. Plain values. */
#pragma once

#include "common/ops/geometry/axis.h"
#include "common/ops/geometry/converter.h"

/* The output's grids, and the input's directions. */
enum {
  CLP_ON_PIXELS,
  CLP_ON_SITES
};
enum {
  CLP_ACROSS,
  CLP_DOWN
};

/* As Conversion in kernels/geometry/finish.cl. */
typedef struct {
  cl_float4
      matrix[3]; /* from the input's levels to the output's, or to R, G and B if it relights */
  cl_float4 primaries[3], from_rgb[3], in_luminances, out_luminances; /* if it relights */
  cl_float4 gain, bias; /* from a level to a tensor's float */
  cl_float4 border;     /* levels */
  cl_int4 picture[2];   /* left, top, right and bottom samples that are no border, on each grid */
  ClpAxis axes[2][2]
              [2]; /* by grid, by whether the input's component is subsampled, and by direction */
  cl_float2 far_chroma; /* the share of the next row of 4:2:0 chroma in an upper and a lower row */
  cl_float alpha_gain, maximum;
  cl_float inverse_peak; /* 0 for no tone mapping */
  cl_uint by_fields;
} ClpConversionArg;

/* The macros of the same names in kernels/geometry. */
typedef struct {
  gboolean pixels_mix, chroma_mixes, keeps_alpha, dithers, bordered, floats, relights;
  ClpTransfer in_transfer, out_transfer;
  guint up_siting, down_siting;
  gboolean transposed, shares_columns;
} ClpConversionKind;

typedef struct {
  ClpConversionArg arg;
  ClpConversionKind kind;
  gboolean resamples; /* else convert.cl does the work, on the part of the input that is shown */
  gboolean rereads;
} ClpConversionNumbers;

/* Neither frame is v210. `plan`, an empty array of 32-bit words, gets what kernels read from
 * memory. */
ClpConversionNumbers clp_conversion_numbers(const ClpFrame *in, const ClpFrame *out,
                                            const ClpConversion *conversion, GArray *plan);
