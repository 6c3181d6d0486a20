/* SPDX-License-Identifier: MIT */
/* The tables that equalize, stretch and threshold. Those that depend on a histogram are built on
 * the device, and nothing is read back. Thread safety: any thread, one for each ClpHistory. */
#pragma once

#include <clprim/threshold.h>

#include "common/fusion/histogram.h"
#include "common/ops/tone/smoothing.h"

/* The levels that a table maps from and to. Kernels have the same struct. */
typedef struct {
  cl_uint in_max, out_max;
  cl_uint black, white; /* of the output */
} ClpRange;

static inline ClpRange clp_range(const ClpLayout *in, const ClpLayout *out) {
  return (ClpRange){clp_layout_max(in), clp_layout_max(out), out->black, out->white};
}

/* How many of `samples` are `percent` of them, rounded down. */
guint clp_percent_of(guint samples, double percent);

/* A histogram, and how a mapping made from it blends with earlier ones. */
typedef struct {
  const ClpHistogram *histogram;
  ClpHistory *history; /* may be NULL */
  double smoothing;
  guint channel; /* which of the frame's it is */
} ClpMeasurement;

/* The fields mean what clhisteq's properties do. */
typedef struct {
  double plateau, linear, max_gain;
} ClpEqualization;

ClpTable *clp_table_new_equalizing(const ClpPass *pass, const ClpMeasurement *measurement,
                                   ClpRange range, const ClpEqualization *params, GError **error);

/* Whether the next function may stand in for counting and then the last one. It saves a GPU's host
 * a launch, but leaves no histogram for a later element. */
gboolean clp_equalizes_at_once(const ClpContext *context, const ClpLayout *in, ClpRange range,
                               const ClpEqualization *params);

/* `measurement` has no histogram. */
ClpTable *clp_table_new_equalizing_at_once(const ClpPass *pass, const ClpRaster *luma,
                                           const ClpMeasurement *measurement, ClpRange range,
                                           const ClpEqualization *params, GError **error);

/* Bytes of scratch that clp_equalize() needs for samples of `depth` bits. */
size_t clp_equalize_scratch_size(ClpContext *context, guint depth);

/* The fields mean what cllevels' properties do. */
typedef struct {
  guint black, white; /* without a measurement */
  double tail;        /* with one */
  double max_gain;
  ClpBuffer *gamma; /* from clp_gamma_new(), or NULL for 1 */
  ClpBuffer *found; /* may be NULL: room for two ints, which get the measured black and white */
} ClpStretch;

ClpBuffer *clp_gamma_new(ClpContext *context, ClpRange range, double gamma, GError **error);

/* `measurement` is NULL to use the given black and white. */
ClpTable *clp_table_new_stretching(const ClpPass *pass, const ClpMeasurement *measurement,
                                   ClpRange range, const ClpStretch *params, GError **error);

/* The rule of a mode, with `lower` left for T and outcomes that may be CLP_AT_THRESHOLD. `upper` is
 * an input level; `high` and `low` are output levels. */
ClpRule clp_threshold_rule(ClpThresholdMode mode, guint upper, guint high, guint low);

ClpTable *clp_table_new_threshold(ClpContext *context, ClpRange range, ClpRule rule,
                                  guint threshold);

typedef enum {
  CLP_FIND_OTSU,
  CLP_FIND_TRIANGLE,
} ClpThresholdFinder;

/* A buffer that holds T, for the functions below. */
ClpBuffer *clp_find_threshold(const ClpPass *pass, const ClpMeasurement *measurement,
                              ClpThresholdFinder finder, GError **error);
ClpTable *clp_table_new_found_threshold(const ClpPass *pass, ClpBuffer *found, ClpRange range,
                                        ClpRule rule, GError **error);

/* Waits for the `count` levels that a kernel found: T, or a stretch's black and white. */
gboolean clp_read_found_levels(ClpBuffer *found, guint count, int *levels, GError **error);
