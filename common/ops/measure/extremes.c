/* SPDX-License-Identifier: MIT */
#include "common/ops/measure/extremes.h"

#include <string.h>

#include "common/ops/measure/totals.h"
#include "common/runtime/reading.h"

/* As in kernels/measure/extremes.cl. */
typedef struct {
  cl_uint low, reach, level;
} Wanted;

typedef struct {
  ClpTable *table; /* NULL if the source has the very levels */
  ClpAddress address;
  Wanted wanted[2];
} Search;

ClpExtremes clp_extremes_at(const ClpFrame *frame, guint component, const ClpRect *roi,
                            const cl_uint samples[2]) {
  const ClpComponent *place = &frame->layout.component[component];
  guint width = clp_frame_component(frame, component, roi).width;
  ClpExtremes extremes;
  for (guint end = 0; end < 2; end++) {
    guint column = (roi->x >> place->x_shift) + samples[end] % width;
    guint row = (roi->y >> place->y_shift) + samples[end] / width;
    /* In interlaced 4:2:0, an odd row of chroma starts in the second field. */
    guint y = (row << place->y_shift) - (place->y_shift && frame->layout.interlaced && row % 2);
    extremes.at[end].x = MAX(column << place->x_shift, roi->x);
    extremes.at[end].y = CLAMP(y, roi->y, roi->y + roi->height - 1);
  }
  return extremes;
}

/* The range of the table's inputs that holds all those that give `level`. */
static Wanted inputs_for(const guint16 *values, guint depth, guint level) {
  guint low = 0, high = (1U << depth) - 1;
  while (low < high && values[low] != level)
    low++;
  while (low < high && values[high] != level)
    high--;
  return (Wanted){low, high - low, level};
}

static gboolean plan(const ClpPass *pass, const ClpDeferred *deferred, guint component,
                     const ClpStatistics *statistics, Search *search, GError **error) {
  guint levels[2] = {0};
  if (statistics->count > 0) { /* a pass that only builds has counted nothing */
    levels[0] = (guint)statistics->min;
    levels[1] = (guint)statistics->max;
  }
  if (!deferred->before[component].first) {
    for (guint end = 0; end < 2; end++)
      search->wanted[end] = (Wanted){levels[end], 0, levels[end]};
    return TRUE;
  }
  ClpTable *table = search->table = clp_chain_flatten(pass, deferred->before[component], error);
  if (!table || !clp_table_get_address(table, &search->address, error))
    return FALSE;
  g_autofree guint16 *read = table->values ? NULL : g_new(guint16, 1U << table->depth);
  if (read && !clp_read_at(pass, search->address, sizeof *read << table->depth, read, error))
    return FALSE;
  for (guint end = 0; end < 2; end++)
    search->wanted[end] =
        inputs_for(read ? read : g_bytes_get_data(table->values, NULL), table->depth, levels[end]);
  return TRUE;
}

static gboolean search_lanes(const ClpPass *pass, const ClpLanes *lanes, const Search *searches,
                             cl_mem found, GError **error) {
  const ClpRaster *raster = &lanes->raster;
  Search by_lane[CLP_MAX_LANES] = {0};
  Wanted wanted[CLP_MAX_LANES][2];
  for (guint lane = 0; lane < CLP_MAX_LANES; lane++) {
    if (lanes->component.s[lane] != CLP_NO_COMPONENT)
      by_lane[lane] = searches[lanes->component.s[lane]];
    memcpy(wanted[lane], by_lane[lane].wanted, sizeof wanted[lane]);
  }
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", raster);
  ClpKernel *kernel = clp_kernel_get(pass, "measure/extremes.cl", "find_extremes", &options, error);
  const ClpArg args[] = {
      CLP_ARG_PLANE(raster->plane),
      CLP_ARG(cl_uint, raster->width),
      CLP_ARG(cl_uint, raster->height),
      CLP_ARG_STRUCT(lanes->component),
      CLP_ARG_STRUCT(wanted),
      CLP_ARG(cl_mem, by_lane[0].address.mem),
      CLP_ARG(cl_mem, by_lane[1].address.mem),
      CLP_ARG(cl_mem, by_lane[2].address.mem),
      CLP_ARG(cl_mem, by_lane[3].address.mem),
      CLP_ARG(cl_mem, pass->context->tally),
      CLP_ARG(cl_mem, found),
  };
  return kernel && clp_kernel_launch_tallying(
                       pass, kernel, clp_raster_totals_groups(pass->context, kernel, raster), args,
                       G_N_ELEMENTS(args), error);
}

gboolean clp_deferred_find_extremes(const ClpPass *pass, const ClpDeferred *deferred,
                                    const ClpRect *roi,
                                    const ClpStatistics statistics[CLP_MAX_COLOURS],
                                    ClpExtremes extremes[CLP_MAX_COLOURS], GError **error) {
  const ClpFrame *frame = &deferred->source->frame;
  guint colours = frame->layout.n_colours;
  Search searches[CLP_MAX_COLOURS] = {0};
  cl_uint samples[CLP_MAX_COLOURS][2] = {0};
  g_autoptr(ClpBuffer) found = clp_buffer_new_work(pass->context, sizeof samples, error);
  gboolean ok = found != NULL;
  for (guint c = 0; ok && c < colours; c++)
    ok = plan(pass, deferred, c, &statistics[c], &searches[c], error);
  ClpLanes passes[CLP_MAX_COLOURS];
  for (guint i = 0, count = clp_frame_lanes(frame, roi, passes); ok && i < count; i++)
    ok = search_lanes(pass, &passes[i], searches, found->mem, error);
  ok =
      ok && clp_read_at(pass, clp_buffer_address(found), colours * sizeof *samples, samples, error);
  for (guint c = 0; c < colours; c++) {
    extremes[c] = clp_extremes_at(frame, c, roi, samples[c]);
    clp_table_unref(searches[c].table);
  }
  return ok;
}
