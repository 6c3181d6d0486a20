/* SPDX-License-Identifier: MIT */
/* What a measured mapping remembers between frames, for smoothing. It stays on the device.
 * Thread safety: one thread at a time. */
#pragma once

#include "common/runtime/kernel.h"
#include "common/runtime/storage.h"

/* Start from {0}. */
typedef struct {
  ClpBuffer *state;
} ClpHistory;

/* The arguments of smooth() in kernels/lib/smooth.cl, for one launch. */
typedef struct {
  cl_mem state;
  cl_ulong weight;
} ClpSmoothing;

#define CLP_ARG_SMOOTHING(smoothing)                                                               \
  CLP_ARG(cl_mem, (smoothing).state), CLP_ARG(cl_ulong, (smoothing).weight)

/* Readies `history`, which may be NULL, to smooth `entries` values, each a uint on the device.
 * The first frame after a reset counts in full. `entries` may change only with a reset. */
gboolean clp_history_advance(ClpContext *context, ClpHistory *history, size_t entries,
                             double smoothing, ClpSmoothing *result, GError **error);

void clp_history_reset(ClpHistory *history);
