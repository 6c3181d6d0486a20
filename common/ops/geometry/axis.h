/* SPDX-License-Identifier: MIT */
/* The weights that take one row or column of an input's samples to an output's. Plain values. */
#pragma once

#include <clprim/convert.h>

/* Where one side's samples lie along the axis. */
typedef struct {
  guint start, length; /* the pixels that take part */
  guint samples;       /* that the whole frame has */
  gboolean subsampled; /* one sample for two pixels */
  gboolean cosited;    /* which lies on the first of them, not between */
} ClpGrid;

typedef struct {
  ClpGrid in, out;
  gboolean reversed;
  gboolean by_fields;   /* even and odd samples are two pictures */
  gboolean interleaves; /* the plan has every sample's first word, then every second, and so on */
  ClpScaleMethod method;
  ClpChromaResampler chroma_resampler;
} ClpAxisShape;

/* As in kernels/geometry/finish.cl. From word `start` of a plan on, each output sample from `first`
 * to `last` has the number of its first input sample, and then `taps` floats. These weigh samples
 * that follow one another, or by fields every other one. Only by fields can any lie beyond the
 * frame. */
typedef struct {
  cl_uint start, taps;
  cl_int first, last;
  cl_uint tap_step; /* from one of a sample's words to the next */
} ClpAxis;

/* Appends to `plan`, an array of 32-bit words. */
ClpAxis clp_axis_plan(const ClpAxisShape *shape, GArray *plan);

/* Of an axis that does not interleave; 0 if it was never planned. */
float clp_axis_largest_weight(const ClpAxis *axis, const GArray *plan);

/* The first and last of the grid's samples that its pixels touch. */
void clp_grid_extent(const ClpGrid *grid, gboolean by_fields, int *first, int *last);
