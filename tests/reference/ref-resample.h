/* SPDX-License-Identifier: MIT */
/* Resampling as docs/clconvertscale.md describes it, stage by stage and in doubles. */
#pragma once

#include "reference.h"

/* Where one frame's samples lie along one direction. */
typedef struct {
  int start, length;            /* the pixels that take part */
  gboolean subsampled, cosited; /* one sample for two pixels; on the first of them */
} RefSide;

typedef struct {
  RefSide in, out;
  gboolean reversed, by_fields, nearest_chroma;
  const char *method;
} RefAxis;

/* Samples that are NAN lie outside the picture. */
typedef struct {
  int width, height;
  double *values;
} RefPlane;

/* Both free their input. This resamples each row to `length` samples, and transposes the result. */
RefPlane ref_resample_rows(const RefAxis *axis, RefPlane in, int length);

RefPlane ref_transposed(RefPlane plane);
