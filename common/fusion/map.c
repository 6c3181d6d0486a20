/* SPDX-License-Identifier: MIT */
#include "common/fusion/map.h"

#include <string.h>

#include "common/fusion/step.h"
#include "common/image/colour.h"

/* As in kernels/fusion/map.cl. Launching takes about as long as a 4K frame, and each argument adds
 * to it.
 */
typedef struct {
  cl_ulong in_offset, in_stride, out_offset, out_stride, table_offset;
  cl_uint width, height, tabled, copied;
  ClpRule rules[CLP_MAX_LANES];
} Numbers;

ClpMap clp_map_new(void) {
  ClpMap map = {0};
  for (guint lane = 0; lane < CLP_MAX_LANES; lane++) {
    map.rule[lane] = CLP_RULE_COPY;
    map.copied[lane] = TRUE;
  }
  return map;
}

gboolean clp_map_set_table(ClpMap *map, guint lane, ClpTable *table, GError **error) {
  ClpAddress address = {0};
  if (table->has_rule)
    map->rule[lane] = table->rule;
  else if (!clp_table_get_address(table, &address, error))
    return FALSE;
  map->table[lane] = address.mem;
  map->copied[lane] = FALSE;
  return TRUE;
}

static gboolean lanes_are_alike(const ClpMap *map, guint lanes) {
  for (guint lane = 1; lane < lanes; lane++)
    if (map->table[lane] != map->table[0] || map->copied[lane] != map->copied[0] ||
        memcmp(&map->rule[lane], &map->rule[0], sizeof(ClpRule)) != 0)
      return FALSE;
  return TRUE;
}

/* Lanes that are treated alike are one lane, and a copy is of bytes: fewer and faster kernels. */
static ClpRaster simplify(const ClpRaster *raster, const ClpMap *map) {
  ClpRaster simple = *raster;
  if (!lanes_are_alike(map, raster->lanes))
    return simple;
  simple.width *= simple.lanes;
  simple.lanes = 1;
  if (map->copied[0]) {
    simple.width *= simple.sample.bytes;
    simple.sample = (ClpSampleType){.bytes = 1, .depth = 8};
  }
  return simple;
}

gboolean clp_map_raster(const ClpPass *pass, const ClpRaster *in, const ClpRaster *out,
                        const ClpMap *map, GError **error) {
  ClpRaster from = simplify(in, map), to = simplify(out, map);
  ClpOptions options = {.gpu_group_size = 512};
  clp_options_add_raster(&options, "IN_", &from);
  clp_options_add_raster(&options, "OUT_", &to);
  clp_options_add(&options, "CONTIGUOUS",
                  clp_walk_is_contiguous(pass->context, &from) &&
                      clp_walk_is_contiguous(pass->context, &to));
  ClpKernel *kernel = clp_kernel_get(pass, "fusion/map.cl", "map", &options, error);

  Numbers numbers = {
      .in_offset = from.plane.offset,
      .in_stride = from.plane.stride,
      .out_offset = to.plane.offset,
      .out_stride = to.plane.stride,
      .table_offset = map->table_offset,
      .width = from.width,
      .height = from.height,
  };
  for (guint lane = 0; lane < from.lanes; lane++) {
    numbers.tabled |= (map->table[lane] ? 1U : 0U) << lane;
    numbers.copied |= (map->copied[lane] ? 1U : 0U) << lane;
    numbers.rules[lane] = map->rule[lane];
  }
  const ClpArg args[] = {
      CLP_ARG(cl_mem, from.plane.mem), CLP_ARG(cl_mem, to.plane.mem),
      CLP_ARG(cl_mem, map->then),      CLP_ARG_STRUCT(numbers),
      CLP_ARG(cl_mem, map->table[0]),  CLP_ARG(cl_mem, map->table[1]),
      CLP_ARG(cl_mem, map->table[2]),  CLP_ARG(cl_mem, map->table[3]),
  };
  guint n_args = G_N_ELEMENTS(args) - (from.lanes == 1 ? CLP_MAX_LANES - 1 : 0);
  return kernel && clp_kernel_launch(pass, kernel, clp_walk_groups(pass->context, kernel, &from),
                                     args, n_args, error);
}

static gboolean map_planar_luma(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                                const ClpStepTables *tables, GError **error) {
  ClpCall call;
  clp_call_start(&call);
  clp_call_add_frame(&call, "IN_", in);
  clp_call_add_frame(&call, "OUT_", out);
  return clp_call_add_tables(&call, tables, error) &&
         clp_call_run_on_blocks(pass, &call, "fusion/map_pixels.cl", "map_pixels", in, error);
}

gboolean clp_map_luma(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out, ClpTable *table,
                      gboolean colourless, GError **error) {
  if (in->layout.n_planes > 1)
    return map_planar_luma(pass, in, out, &(ClpStepTables){.gray = table, .colourless = colourless},
                           error);
  ClpRaster from = clp_frame_plane(in, 0), to = clp_frame_plane(out, 0);
  cl_uint4 weights = clp_layout_luma_weights(&in->layout);
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", &from);
  clp_options_add_raster(&options, "OUT_", &to);
  clp_options_add(&options, "SPARE_LANE", weights.s[0] == 0 ? 0 : 3);
  ClpKernel *kernel = clp_kernel_get(pass, "fusion/map_luma.cl", "map_luma", &options, error);
  ClpAddress address;
  if (!kernel || !clp_table_get_address(table, &address, error))
    return FALSE;
  const ClpArg args[] = {
      CLP_ARG_PLANE(from.plane),     CLP_ARG_PLANE(to.plane),  CLP_ARG(cl_uint, from.width),
      CLP_ARG(cl_uint, from.height), CLP_ARG_ADDRESS(address), CLP_ARG_STRUCT(weights),
      CLP_ARG(cl_uint, colourless),
  };
  return clp_kernel_launch(pass, kernel, clp_walk_groups(pass->context, kernel, &from), args,
                           G_N_ELEMENTS(args), error);
}
