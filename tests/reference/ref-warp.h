/* SPDX-License-Identifier: MIT */
/* What the references of clwarp and of libclprim's warps share. */
#pragma once

#include "reference.h"

typedef struct {
  /* Turns a point of the output into the input's. Pixel centres lie at half-integers. */
  void (*find_source)(gconstpointer data, double at[2]);
  gconstpointer data;
  double magnification; /* output pixels to one of the input, or 1 if that is more */
} RefWarp;

/* Of the settings, it reads `method` and `border-color`. */
void ref_warp_with(const RefJob *job, const RefWarp *warp);
