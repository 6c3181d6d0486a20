/* SPDX-License-Identifier: MIT */
/* Thresholds that follow the square around each pixel. Thread safety: any thread. */
#pragma once

#include "common/fusion/table.h"
#include "common/image/frame.h"

#define CLP_MAX_BLOCK_SIZE 255

/* The fields mean what clthreshold's properties do. */
typedef struct {
  ClpRule rule; /* from clp_threshold_rule() */
  gboolean sauvola;
  guint block_size;
  int offset;
  double k;
} ClpAdaptive;

/* `in` and `out` are bare rasters (see per-channel.h) that share no pixel. */
gboolean clp_threshold_adaptive(const ClpPass *pass, const ClpRaster *in, const ClpRaster *out,
                                const ClpAdaptive *adaptive, GError **error);
