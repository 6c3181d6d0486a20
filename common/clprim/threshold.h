/* SPDX-License-Identifier: MIT */
/* Thresholds. Thread safety: any thread. */
#pragma once

#include <clprim/image.h>

G_BEGIN_DECLS

/* What a sample s becomes, above the threshold T / otherwise. U is the upper threshold. */
typedef enum {
  CLP_THRESHOLD_BINARY,      /* high / low */
  CLP_THRESHOLD_BINARY_INV,  /* low / high */
  CLP_THRESHOLD_TRUNC,       /* T / s */
  CLP_THRESHOLD_TO_ZERO,     /* s / low */
  CLP_THRESHOLD_TO_ZERO_INV, /* low / s */
  CLP_THRESHOLD_RAISE,       /* s / T */
  CLP_THRESHOLD_RANGE,       /* high up to U, low above it / low */
  CLP_THRESHOLD_OUTSIDE,     /* s up to U, high above it / low */
} ClpThresholdMode;

/* The arrays have an entry per channel, in memory order. Each level must fit the format. */
typedef struct {
  ClpThresholdMode mode;
  guint threshold[4];
  guint upper[4];
  guint high[4];
  guint low[4];
  gboolean keep_alpha; /* copy the fourth channel from `src` */
  guint64 reserved[4]; /* leave at 0 */
} ClpThreshold;

/* `src` and `dst` have the same format and size. They are the same pixels, or share none. */
gboolean clp_threshold(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                       const ClpThreshold *params, GError **error);

G_END_DECLS
