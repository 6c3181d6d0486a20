/* SPDX-License-Identifier: MIT */
/* What the references of clconvertscale and cltensor share. */
#pragma once

#include "ref-resample.h"

typedef struct {
  int x, y, width, height;
} RefRect;

typedef struct {
  const char *settings; /* for `method`, `video-direction`, `chroma-resampler`, `tone-mapping` */
  const TestImage *input;
  const GstVideoInfo *out;
  RefRect from, to;
} RefConversion;

/* The levels of every component at the places of the output's component `c`, before they are
 * clipped and rounded. The caller frees their values. */
void ref_convert_at(const RefConversion *conversion, int c, RefPlane planes[4]);
