/* SPDX-License-Identifier: MIT */
#include "common/ops/tone/smoothing.h"

#include <math.h>

gboolean clp_history_advance(ClpContext *context, ClpHistory *history, size_t entries,
                             double smoothing, ClpSmoothing *result, GError **error) {
  double weight = history && history->state ? 1 - smoothing : 1;
  *result = (ClpSmoothing){.weight = (cl_ulong)ceil(ldexp(weight, 32))};
  if (!history)
    return TRUE;
  if (!history->state)
    history->state = clp_buffer_new_work(context, entries * sizeof(cl_uint), error);
  result->state = clp_buffer_address(history->state).mem;
  return result->state != NULL;
}

void clp_history_reset(ClpHistory *history) {
  g_clear_pointer(&history->state, clp_buffer_unref);
}
