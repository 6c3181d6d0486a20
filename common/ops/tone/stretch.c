/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "common/ops/tone/tone.h"
#include "common/runtime/storage.h"

#define POSITION_BITS 48 /* as in kernels/tone/stretch.cl */

/* In levels. The kernel's integers hold no more, and any wider window gives flat gray too. */
#define WIDEST_WINDOW 0x1p26

ClpBuffer *clp_gamma_new(ClpContext *context, ClpRange range, double gamma, GError **error) {
  guint span = range.white - range.black;
  cl_ulong *edges = g_new(cl_ulong, span);
  for (guint level = 0; level < span; level++)
    edges[level] = (cl_ulong)ldexp(pow((level + 0.5) / span, gamma), POSITION_BITS);
  g_autoptr(GBytes) contents = g_bytes_new_take(edges, span * sizeof(cl_ulong));
  return clp_buffer_new_filled(context, contents, error);
}

ClpTable *clp_table_new_stretching(const ClpPass *pass, const ClpMeasurement *measurement,
                                   ClpRange range, const ClpStretch *params, GError **error) {
  static const ClpHistogram no_histogram;
  static const ClpMeasurement no_measurement = {.histogram = &no_histogram};
  gboolean automatic = measurement != NULL;
  measurement = automatic ? measurement : &no_measurement;
  guint levels = range.in_max + 1, samples = measurement->histogram->samples;

  ClpOptions options = {0};
  clp_options_add(&options, "AUTOMATIC", automatic);
  ClpKernel *kernel = clp_kernel_get(pass, "tone/stretch.cl", "stretch", &options, error);
  ClpAddress address;
  ClpSmoothing smoothing;
  g_autoptr(ClpTable) table =
      kernel ? clp_table_new_unfilled(pass->context, g_bit_storage(range.in_max), automatic,
                                      &address, error)
             : NULL;
  /* Black and white are smoothed too, after the table's entries. */
  if (!table || !clp_history_advance(pass->context, measurement->history, levels + 2,
                                     measurement->smoothing, &smoothing, error))
    return NULL;

  cl_uint2 window = {{params->black, params->white}};
  guint dropped = MIN(clp_percent_of(samples, params->tail), (MAX(samples, 1) - 1) / 2);
  double least_width = params->max_gain > 0 ? MIN(255 / params->max_gain, WIDEST_WINDOW) : 0;
  const ClpArg args[] = {
      CLP_ARG_ADDRESS(measurement->histogram->counts),
      CLP_ARG_ADDRESS(address),
      CLP_ARG_STRUCT(range),
      CLP_ARG_STRUCT(window),
      CLP_ARG(cl_uint, dropped),
      CLP_ARG(cl_ulong, (cl_ulong)llround(ldexp(least_width, 16))),
      CLP_ARG(cl_mem, clp_buffer_address(params->gamma).mem),
      CLP_ARG(cl_mem, clp_buffer_address(params->found).mem),
      CLP_ARG_SMOOTHING(smoothing),
  };
  return clp_kernel_launch(pass, kernel, clp_level_groups(kernel, levels), args, G_N_ELEMENTS(args),
                           error)
             ? g_steal_pointer(&table)
             : NULL;
}
