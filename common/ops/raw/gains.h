/* SPDX-License-Identifier: MIT */
/* White balance: gains that are given, or that are measured and stay on the device.
 * Thread safety: any thread. */
#pragma once

#include <clprim/raw.h>

#include "common/image/frame.h"

#define CLP_MAX_GAIN 256

/* clp_read_found_levels() gives measured gains, red's and then blue's, in these. */
#define CLP_GAIN_UNITS 1000000

typedef struct {
  double red, blue;
  ClpBuffer *measured; /* from clp_gray_world(), to use in their place; not a reference */
} ClpGains;

/* What the samples of a gray frame mean. `black` is below `white`. */
typedef struct {
  ClpBayerPattern pattern;
  guint black, white;
} ClpMosaic;

/* The pattern of the part of a mosaic that starts at `x` and `y`. */
static inline ClpBayerPattern clp_pattern_at(ClpBayerPattern pattern, guint x, guint y) {
  return pattern ^ x % 2 ^ y % 2 * 2;
}

/* The gains that make the unclipped mean of `roi` gray, in a buffer that never changes and that the
 * caller unrefs. `mosaic` is NULL for colour video. `previous`, which may be NULL, has the weight
 * `smoothing`, and stands in for a frame that is black or clipped. */
ClpBuffer *clp_gray_world(const ClpPass *pass, const ClpFrame *frame, const ClpMosaic *mosaic,
                          ClpRect roi, ClpBuffer *previous, double smoothing, GError **error);
