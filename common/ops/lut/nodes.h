/* SPDX-License-Identifier: MIT */
/* A 3D table's points on the device. Thread safety: any thread; nothing waits for queued work. */
#pragma once

#include "common/ops/lut/data.h"
#include "common/runtime/context.h"

/* The cube in `data`, or an identity cube if there is none or `data` is NULL. */
const ClpLutStage *clp_nodes_cube(const ClpLutData *data);

typedef struct {
  cl_mem mem;
  gboolean has_short_form;
  cl_mem image; /* the same for kernels/lut/cube_image.cl, or NULL */
} ClpNodes;

/* That cube's points, as kernels/lut/cube.cl reads them. */
ClpNodes *clp_nodes_new(ClpContext *context, const ClpLutData *data, GError **error);
ClpNodes *clp_nodes_ref(ClpNodes *nodes);
void clp_nodes_unref(ClpNodes *nodes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpNodes, clp_nodes_unref)

/* A read-only buffer with a copy of `host`. */
cl_mem clp_upload_constant(ClpContext *context, void *host, size_t size, GError **error);

/* A float small enough that every sum and product in the kernel stays finite. */
static inline float clp_bounded(double value) {
  return (float)CLAMP(value, -1e30, 1e30);
}
