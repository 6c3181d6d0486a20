/* SPDX-License-Identifier: MIT */
/* What a converter works out once, for its kernels. Plain values. */
#pragma once

#include "common/ops/geometry/conversion.h"
#include "common/ops/geometry/shuffles.h"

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
  cl_float4 matrix[3]; /* from the input's levels to the output's, or to RGB if it relights */
  cl_float4 primaries[3], from_rgb[3], in_luminances, out_luminances; /* if it relights */
  cl_float4 gain, bias;  /* from a level to a tensor's float */
  cl_float4 border;      /* levels */
  cl_int4 picture[2];    /* left, top, right and bottom samples that are no border, on each grid */
  ClpAxis axes[2][2][2]; /* by grid, for pixels or subsampled chroma, and by direction */
  ClpShuffles shuffles[2][2]; /* by grid, and for the outer components or the middle two */
  cl_float2 far_chroma; /* the share of the next row of 4:2:0 chroma in an upper and a lower row */
  cl_float alpha_gain, maximum;
  cl_float inverse_peak; /* 0 for no tone mapping */
  cl_uint by_fields;
  cl_uint keeps_levels; /* the matrix changes nothing */
  cl_int strip_width;   /* the output's columns that the shuffles make at a time */
} ClpConversionArg;

/* The macros of the same names in kernels/geometry. */
typedef struct {
  gboolean pixels_mix;   /* a component that every pixel has depends on the others */
  gboolean chroma_mixes; /* subsampled chroma depends on the first component */
  gboolean keeps_alpha, dithers, bordered;
  gboolean floats;   /* the output is a tensor of them */
  gboolean relights; /* colours go through linear light, between these two */
  ClpTransfer in_transfer, out_transfer;
  guint up_siting, down_siting;
  gboolean transposed;
  guint taps_alone;      /* on a GPU: the most along any axis if they are few, else 0 */
  guint planned_bytes;   /* on a CPU: of the input's samples if there are shuffles, else 0 */
  gboolean in_shorts;    /* and whether they filter in 64ths of a level, not in floats */
  guint recoloured_form; /* and of the YUV that they read in place of RGB, or 0 */
} ClpConversionKind;

typedef struct {
  ClpConversionArg arg;
  ClpConversionKind kind;
  gboolean resamples; /* else convert.cl does the work, on the part of the input that is shown */
  gboolean rereads;
  ClpTuning tuning;
  guint most_taps;
} ClpConversionNumbers;

/* Neither frame is v210. `plan`, an empty array of 32-bit words, gets what kernels read from
 * memory. */
ClpConversionNumbers clp_conversion_numbers(ClpTuning tuning, const ClpFrame *in,
                                            const ClpFrame *out, const ClpConversion *conversion,
                                            GArray *plan);

/* The part of that which finish.cl needs, for a kernel that finds its samples in another way.
 * `numbers` starts as zeros. */
void clp_conversion_set_colours(ClpConversionNumbers *numbers, const ClpLayout *in,
                                const ClpLayout *out, const ClpConversion *conversion,
                                GArray *plan);

void clp_options_add_kind(ClpOptions *options, const ClpConversionKind *kind);

/* An empty plan needs no buffer, and leaves `*buffer` as it is. */
gboolean clp_plan_upload(ClpContext *context, const GArray *plan, ClpBuffer **buffer,
                         GError **error);
