/* SPDX-License-Identifier: MIT */
/* The host's side of kernels/measure/totals.cl. Thread safety: any thread. */
#pragma once

#include "common/image/frame.h"

#define CLP_NO_COMPONENT G_MAXUINT32

/* One pass serves all the colour components that lie between the same pixels. */
typedef struct {
  ClpRaster raster;
  cl_uint4 component; /* of each lane, or CLP_NO_COMPONENT */
} ClpLanes;

/* The passes for `roi`, which may be NULL. Returns how many. */
guint clp_frame_lanes(const ClpFrame *frame, const ClpRect *roi, ClpLanes passes[CLP_MAX_COLOURS]);

/* Groups for a kernel that reads `bytes`. */
guint clp_totals_groups(ClpContext *context, const ClpKernel *kernel, guint64 bytes,
                        guint per_gpu_unit);

guint clp_raster_totals_groups(ClpContext *context, const ClpKernel *kernel,
                               const ClpRaster *raster);
