/* SPDX-License-Identifier: MIT */
#include "common/fusion/map.h"
#include "common/image/arguments.h"

gboolean clp_apply_tables(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                          ClpTable *const *tables, GError **error) {
  static const char *const names[] = {"tables[0]", "tables[1]", "tables[2]", "tables[3]"};
  ClpFrame in, out;
  if (!clp_validate_image_pair(context, src, dst, TRUE, &in, &out, error))
    return FALSE;
  if (!tables)
    return clp_reject(error, "tables is NULL. Pass an array with an entry for each channel.");
  ClpRaster from = clp_frame_plane(&in, 0), to = clp_frame_plane(&out, 0);
  ClpMap map = clp_map_new();
  for (guint lane = 0; lane < from.lanes; lane++)
    if (tables[lane] &&
        (!clp_validate_table(context, names[lane], tables[lane], from.sample.depth, error) ||
         !clp_map_set_table(&map, lane, tables[lane], error)))
      return FALSE;
  return clp_map_raster(CLP_PASS(context), &from, &to, &map, error);
}
