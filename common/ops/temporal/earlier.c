/* SPDX-License-Identifier: MIT */
#include "common/ops/temporal/earlier.h"

#include "common/fusion/map.h"

gboolean clp_earlier_allocate(const ClpPass *pass, ClpEarlier *earlier, const ClpFrame *like,
                              GError **error) {
  clp_earlier_clear(earlier);
  earlier->frame = *like;
  earlier->storage = clp_frame_allocate(pass->context, &earlier->frame, error);
  return earlier->storage != NULL;
}

gboolean clp_earlier_copy_from(const ClpPass *pass, ClpEarlier *earlier, const ClpFrame *frame,
                               GError **error) {
  const ClpMap copy = clp_map_new();
  gboolean ok = clp_earlier_allocate(pass, earlier, frame, error);
  for (guint plane = 0; ok && plane < frame->layout.n_planes; plane++) {
    ClpRaster from = clp_frame_plane(frame, plane), to = clp_frame_plane(&earlier->frame, plane);
    ok = clp_map_raster(pass, &from, &to, &copy, error);
  }
  return ok;
}

void clp_earlier_clear(ClpEarlier *earlier) {
  g_clear_pointer(&earlier->storage, clp_buffer_unref);
}
