/* SPDX-License-Identifier: MIT */
#include "common/fusion/map.h"
#include "common/image/arguments.h"
#include "common/ops/tone/tone.h"
#include "common/runtime/reading.h"

#define FOUND_BIAS 2 /* as in kernels/lib/bins.cl */

ClpRule clp_threshold_rule(ClpThresholdMode mode, guint upper, guint high, guint low) {
  const cl_int h = (cl_int)high, l = (cl_int)low;
  const cl_int outcomes[][3] = {
      [CLP_THRESHOLD_BINARY] = {l, h, h},
      [CLP_THRESHOLD_BINARY_INV] = {h, l, l},
      [CLP_THRESHOLD_TRUNC] = {CLP_KEEP, CLP_AT_THRESHOLD, CLP_AT_THRESHOLD},
      [CLP_THRESHOLD_TO_ZERO] = {l, CLP_KEEP, CLP_KEEP},
      [CLP_THRESHOLD_TO_ZERO_INV] = {CLP_KEEP, l, l},
      [CLP_THRESHOLD_RAISE] = {CLP_AT_THRESHOLD, CLP_KEEP, CLP_KEEP},
      [CLP_THRESHOLD_RANGE] = {l, h, l},
      [CLP_THRESHOLD_OUTSIDE] = {l, CLP_KEEP, h},
  };
  return (ClpRule){.upper = (cl_int)upper,
                   .below = outcomes[mode][0],
                   .middle = outcomes[mode][1],
                   .above = outcomes[mode][2]};
}

static ClpRule at_threshold(ClpRule rule, guint threshold, guint written) {
  rule.lower = (cl_int)threshold;
  rule.below = rule.below == CLP_AT_THRESHOLD ? (cl_int)written : rule.below;
  rule.middle = rule.middle == CLP_AT_THRESHOLD ? (cl_int)written : rule.middle;
  rule.above = rule.above == CLP_AT_THRESHOLD ? (cl_int)written : rule.above;
  return rule;
}

ClpTable *clp_table_new_threshold(ClpContext *context, ClpRange range, ClpRule rule,
                                  guint threshold) {
  rule = at_threshold(rule, threshold, clp_rescale(threshold, range.in_max, range.out_max));
  guint16 *values = g_new(guint16, range.in_max + 1);
  for (int level = 0; level <= (int)range.in_max; level++) {
    int outcome = level <= rule.lower ? rule.below : level <= rule.upper ? rule.middle : rule.above;
    values[level] =
        outcome == CLP_KEEP ? clp_rescale(level, range.in_max, range.out_max) : (guint)outcome;
  }
  return clp_table_take(context, g_bit_storage(range.in_max), values);
}

ClpBuffer *clp_find_threshold(const ClpPass *pass, const ClpMeasurement *measurement,
                              ClpThresholdFinder finder, GError **error) {
  const char *name = finder == CLP_FIND_OTSU ? "otsu" : "triangle";
  ClpKernel *kernel = clp_kernel_get(pass, "tone/threshold.cl", name, NULL, error);
  g_autoptr(ClpBuffer) found =
      kernel ? clp_buffer_new_work(pass->context, sizeof(cl_uint), error) : NULL;
  ClpSmoothing smoothing;
  if (!found || !clp_history_advance(pass->context, measurement->history, 1, measurement->smoothing,
                                     &smoothing, error))
    return NULL;
  const ClpArg args[] = {CLP_ARG_ADDRESS(measurement->histogram->counts),
                         CLP_ARG(cl_uint, 1U << measurement->histogram->depth),
                         CLP_ARG(cl_mem, found->mem), CLP_ARG_SMOOTHING(smoothing)};
  return clp_kernel_launch(pass, kernel, 1, args, G_N_ELEMENTS(args), error)
             ? g_steal_pointer(&found)
             : NULL;
}

ClpTable *clp_table_new_found_threshold(const ClpPass *pass, ClpBuffer *found, ClpRange range,
                                        ClpRule rule, GError **error) {
  ClpContext *context = found->context;
  ClpKernel *kernel = clp_kernel_get(pass, "tone/threshold.cl", "threshold_table", NULL, error);
  ClpAddress address;
  g_autoptr(ClpTable) table =
      kernel ? clp_table_new_unfilled(context, g_bit_storage(range.in_max), TRUE, &address, error)
             : NULL;
  if (!table)
    return NULL;
  const ClpArg args[] = {CLP_ARG(cl_mem, found->mem), CLP_ARG_ADDRESS(address),
                         CLP_ARG_STRUCT(range), CLP_ARG_STRUCT(rule)};
  return clp_kernel_launch(pass, kernel, clp_level_groups(kernel, range.in_max + 1), args,
                           G_N_ELEMENTS(args), error)
             ? g_steal_pointer(&table)
             : NULL;
}

gboolean clp_read_found_levels(ClpBuffer *found, guint count, int *levels, GError **error) {
  if (!clp_read_at(CLP_PASS(found->context), clp_buffer_address(found), count * sizeof *levels,
                   levels, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    levels[i] -= FOUND_BIAS;
  return TRUE;
}

gboolean clp_threshold(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                       const ClpThreshold *params, GError **error) {
  ClpFrame in, out;
  if (!clp_validate_image_pair(context, src, dst, TRUE, &in, &out, error))
    return FALSE;
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpThreshold.");
  if (!clp_validate_reserved("params", params->reserved, error))
    return FALSE;
  if ((guint)params->mode > CLP_THRESHOLD_OUTSIDE)
    return clp_reject(error, "params has mode %d. Use a ClpThresholdMode.", (int)params->mode);

  ClpRaster from = clp_frame_plane(&in, 0), to = clp_frame_plane(&out, 0);
  ClpMap map = clp_map_new();
  guint max = clp_layout_max(&in.layout);
  for (guint lane = 0; lane < (params->keep_alpha ? in.layout.n_colours : from.lanes); lane++) {
    guint threshold = params->threshold[lane];
    if ((threshold | params->upper[lane] | params->high[lane] | params->low[lane]) > max)
      return clp_reject(error, "params has a level above %u in channel %u. It must fit the format.",
                        max, lane);
    ClpRule rule = clp_threshold_rule(params->mode, params->upper[lane], params->high[lane],
                                      params->low[lane]);
    map.rule[lane] = at_threshold(rule, threshold, threshold);
    map.copied[lane] = FALSE;
  }
  return clp_map_raster(CLP_PASS(context), &from, &to, &map, error);
}
