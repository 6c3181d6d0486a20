/* SPDX-License-Identifier: MIT */
#include <clprim/scratch.h>

#include "common/image/arguments.h"
#include "common/ops/local/clahe.h"
#include "common/ops/measure/scan.h"
#include "common/ops/measure/statistics.h"
#include "common/ops/tone/tone.h"

static gboolean validate_limits(const ClpLimits *limits, GError **error) {
  const guint most_tiles = CLP_CLAHE_MAX_TILES * CLP_CLAHE_MAX_TILES;
  if (!limits)
    return clp_reject(error, "limits is NULL. Pass a ClpLimits.");
  if (!clp_validate_reserved("limits", limits->reserved, error))
    return FALSE;
  if (limits->width > CLP_MAX_IMAGE_SIDE || limits->height > CLP_MAX_IMAGE_SIDE)
    return clp_reject(error, "limits is %ux%u. Each side must be at most %d.", limits->width,
                      limits->height, CLP_MAX_IMAGE_SIDE);
  if (limits->bits != 0 && limits->bits != 8 && limits->bits != 16)
    return clp_reject(error, "limits has %u bits. Use 8 or 16.", limits->bits);
  if (limits->clahe_tiles > most_tiles)
    return clp_reject(error, "limits has %u clahe_tiles. Use at most %u.", limits->clahe_tiles,
                      most_tiles);
  return TRUE;
}

size_t clp_scratch_size(ClpContext *context, const ClpLimits *limits, GError **error) {
  if (!clp_validate_context(context, error) || !validate_limits(limits, error))
    return 0;
  guint bits = MAX(limits->bits, 8);
  const size_t sizes[] = {
      clp_equalize_scratch_size(context, bits), /* which includes a histogram's */
      limits->clahe_tiles ? clp_clahe_scratch_size(context, bits, limits->clahe_tiles) : 0,
      CLP_STATISTICS_SIZE,
      clp_scan_scratch_size(context, limits->length),
      clp_integral_scratch_size(context, limits->width, limits->height),
  };
  size_t largest = 0;
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++)
    largest = MAX(largest, sizes[i]);
  return largest;
}
