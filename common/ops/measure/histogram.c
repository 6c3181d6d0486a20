/* SPDX-License-Identifier: MIT */
#include <clprim/histogram.h>

#include "common/fusion/histogram.h"
#include "common/image/arguments.h"

gboolean clp_histogram(ClpContext *context, const ClpImage *src, const ClpArray *counts,
                       cl_mem scratch, GError **error) {
  ClpFrame frame;
  if (!clp_validate_image(context, "src", src, CLP_ACCESS_READ, &frame, error) ||
      !clp_validate_array(context, "counts", counts, CLP_ACCESS_WRITE, error) ||
      (frame.layout.sample.depth > 8 &&
       !clp_validate_array(context, "counts", counts, CLP_ACCESS_READ, error)))
    return FALSE;
  size_t bins = (size_t)frame.layout.n_colours << frame.layout.sample.depth;
  if (counts->type != CLP_TYPE_UINT32 || counts->length != bins)
    return clp_reject(error, "counts must be %zu elements of CLP_TYPE_UINT32 for this format.",
                      bins);

  /* The caller counts channels in memory order, not as R, G, B. */
  for (guint c = 0; c < frame.layout.n_colours; c++)
    frame.layout.component[c].lane = c;
  ClpAddress work;
  g_autoptr(ClpBuffer) owned = NULL;
  ClpRegion in = clp_image_region("src", &frame), out = clp_array_region("counts", counts);
  return clp_validate_apart(out, in, FALSE, error) &&
         clp_take_scratch(context, scratch, clp_count_levels_scratch_size(context), &work, &owned,
                          error) &&
         clp_validate_scratch_apart(scratch, in, out, error) &&
         clp_count_levels(CLP_PASS(context), &frame, CLP_CHANNELS_EACH, NULL,
                          (ClpAddress){counts->mem, counts->offset}, work, error);
}
