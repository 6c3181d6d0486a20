/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "common/fusion/map.h"
#include "common/image/arguments.h"
#include "common/ops/tone/tone.h"

/* As in kernels/tone/equalize.cl. */
#define STEP_BITS 40
typedef struct {
  cl_ulong equalized_range, linear_range, limit;
} Shape;

#define LEVELS_PER_GPU_GROUP 1024

guint clp_percent_of(guint samples, double percent) {
  /* A decimal such as 0.7 is a little short in binary, which must not lose a whole sample. */
  return (guint)(samples * percent / 100 * (1 + 1e-12));
}

/* The most samples that a level counts for. */
static guint cap_of(const ClpEqualization *params, guint samples) {
  return params->plateau > 0 ? MAX(clp_percent_of(samples, params->plateau), 1) : G_MAXUINT32;
}

static gboolean is_shaped(const ClpEqualization *params) {
  return params->linear > 0 || params->max_gain > 0;
}

static Shape shape_of(const ClpEqualization *params, ClpRange range) {
  double whole = ldexp(range.white - range.black, STEP_BITS);
  double limit = params->max_gain > 0 ? MIN(params->max_gain / 255, 2) : 2;
  cl_ulong linear = (cl_ulong)llround(whole * params->linear);
  return (Shape){(cl_ulong)whole - linear, linear, (cl_ulong)llround(whole * limit)};
}

static gboolean fill_table(const ClpPass *pass, const ClpMeasurement *measurement, ClpRange range,
                           const ClpEqualization *params, ClpAddress table, GError **error) {
  const ClpHistogram *histogram = measurement->histogram;
  guint levels = range.in_max + 1;
  ClpOptions options = {.gpu_group_size = CLAMP(levels, 256, LEVELS_PER_GPU_GROUP)};
  clp_options_add(&options, "SHAPED", is_shaped(params));
  ClpKernel *kernel = clp_kernel_get(pass, "tone/equalize.cl", "equalize", &options, error);
  ClpSmoothing smoothing;
  if (!kernel || !clp_history_advance(pass->context, measurement->history, levels,
                                      measurement->smoothing, &smoothing, error))
    return FALSE;

  Shape shape = shape_of(params, range);
  const ClpArg args[] = {CLP_ARG_ADDRESS(histogram->counts),
                         CLP_ARG_ADDRESS(table),
                         CLP_ARG_STRUCT(range),
                         CLP_ARG(cl_uint, cap_of(params, histogram->samples)),
                         CLP_ARG_STRUCT(shape),
                         CLP_ARG_SMOOTHING(smoothing)};
  /* A power of two. Each group reads every bin, so more than run at once would only cost time. */
  guint most = pass->context->tuning == CLP_TUNING_CPU
                   ? 1
                   : 1U << g_bit_storage(pass->context->device->compute_units);
  guint groups = CLAMP(levels / LEVELS_PER_GPU_GROUP, 1, most);
  return clp_kernel_launch(pass, kernel, groups, args, G_N_ELEMENTS(args), error);
}

ClpTable *clp_table_new_equalizing(const ClpPass *pass, const ClpMeasurement *measurement,
                                   ClpRange range, const ClpEqualization *params, GError **error) {
  ClpAddress address;
  g_autoptr(ClpTable) table =
      clp_table_new_unfilled(pass->context, measurement->histogram->depth, TRUE, &address, error);
  return table && fill_table(pass, measurement, range, params, address, error)
             ? g_steal_pointer(&table)
             : NULL;
}

typedef struct {
  ClpRaster raster;
  ClpRange range;
  cl_uint cap;
  ClpSmoothing smoothing;
  cl_mem then;
} ByteTable;

/* `table` and `counters` lie in the same buffer. */
static gboolean fill_byte_table(const ClpPass *pass, const ByteTable *how, ClpAddress table,
                                ClpAddress counters, GError **error) {
  ClpOptions options = clp_count_options(pass->context, &how->raster, FALSE);
  ClpKernel *kernel =
      clp_kernel_get(pass, "tone/equalize.cl", "count_and_equalize", &options, error);
  cl_ulong4 shape = clp_count_shape(&how->raster);
  cl_ulong2 offsets = {{table.offset, counters.offset}};
  const ClpArg args[] = {
      CLP_ARG(cl_mem, how->raster.plane.mem),
      CLP_ARG_STRUCT(shape),
      CLP_ARG(cl_mem, how->then),
      CLP_ARG(cl_mem, pass->context->tally),
      CLP_ARG(cl_mem, table.mem),
      CLP_ARG_STRUCT(offsets),
      CLP_ARG_STRUCT(how->range),
      CLP_ARG(cl_uint, how->cap),
      CLP_ARG_SMOOTHING(how->smoothing),
  };
  return kernel && clp_kernel_launch_tallying(pass, kernel,
                                              clp_count_groups(pass->context, kernel, &how->raster),
                                              args, G_N_ELEMENTS(args), error);
}

gboolean clp_equalizes_at_once(const ClpContext *context, const ClpLayout *in, ClpRange range,
                               const ClpEqualization *params) {
  return context->tuning == CLP_TUNING_GPU && in->model != CLP_MODEL_RGB &&
         in->component[0].step == 1 && range.in_max == 255 && range.out_max == 255 &&
         !is_shaped(params);
}

ClpTable *clp_table_new_equalizing_at_once(const ClpPass *pass, const ClpRaster *luma,
                                           const ClpMeasurement *measurement, ClpRange range,
                                           const ClpEqualization *params, GError **error) {
  ByteTable how = {
      .raster = *luma, .range = range, .cap = cap_of(params, luma->width * luma->height)};
  ClpAddress address;
  g_autoptr(ClpTable) table = clp_table_new_unfilled(pass->context, 8, TRUE, &address, error);
  /* A GPU needs no counters. */
  return table &&
                 clp_history_advance(pass->context, measurement->history, 256,
                                     measurement->smoothing, &how.smoothing, error) &&
                 fill_byte_table(pass, &how, address, address, error)
             ? g_steal_pointer(&table)
             : NULL;
}

static gboolean fill_deep_table(const ClpPass *pass, const ClpFrame *frame, ClpAddress then,
                                ClpAddress counts, ClpAddress table, ClpAddress counters,
                                GError **error) {
  guint depth = frame->layout.sample.depth;
  ClpHistogram histogram = {
      .counts = counts, .depth = depth, .samples = frame->width * frame->height};
  return clp_count_levels(pass, frame, CLP_CHANNELS_LUMA, NULL, counts, counters, error) &&
         fill_table(pass, &(ClpMeasurement){.histogram = &histogram},
                    clp_range(&frame->layout, &frame->layout), &(ClpEqualization){0}, table,
                    error) &&
         (!then.mem || clp_compose_at(pass, 1U << depth, table, then, table, error));
}

/* The scratch holds the histogram, the table, and the histogram's own scratch. */
size_t clp_equalize_scratch_size(ClpContext *context, guint depth) {
  return ((sizeof(cl_uint) + sizeof(cl_ushort)) << depth) + clp_count_levels_scratch_size(context);
}

gboolean clp_equalize(ClpContext *context, const ClpImage *src, const ClpImage *dst, ClpTable *then,
                      cl_mem scratch, GError **error) {
  ClpFrame in, out;
  if (!clp_validate_image_pair(context, src, dst, TRUE, &in, &out, error))
    return FALSE;
  if (in.layout.model != CLP_MODEL_GRAY)
    return clp_reject(error, "src is a colour image. Use CLP_FORMAT_GRAY8 or CLP_FORMAT_GRAY16.");
  guint depth = in.layout.sample.depth;
  ClpAddress work, second = {0};
  g_autoptr(ClpBuffer) owned = NULL;
  if ((then && (!clp_validate_table(context, "then", then, depth, error) ||
                !clp_table_get_address(then, &second, error))) ||
      !clp_take_scratch(context, scratch, clp_equalize_scratch_size(context, depth), &work, &owned,
                        error) ||
      !clp_validate_scratch_apart(scratch, clp_image_region("src", &in),
                                  clp_image_region("dst", &out), error))
    return FALSE;

  ClpAddress table = {work.mem, work.offset + (sizeof(cl_uint) << depth)};
  ClpAddress counters = {work.mem, table.offset + (sizeof(cl_ushort) << depth)};
  ClpRaster from = clp_frame_plane(&in, 0), to = clp_frame_plane(&out, 0);
  ByteTable bytes = {from, clp_range(&in.layout, &in.layout), G_MAXUINT32, .then = second.mem};
  if (!(depth == 8 ? fill_byte_table(CLP_PASS(context), &bytes, table, counters, error)
                   : fill_deep_table(CLP_PASS(context), &in, second, work, table, counters, error)))
    return FALSE;
  ClpMap map = {.table = {table.mem}, .table_offset = table.offset};
  return clp_map_raster(CLP_PASS(context), &from, &to, &map, error);
}
