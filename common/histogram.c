/* SPDX-License-Identifier: MIT */
#include "histogram.h"

#include "validate.h"

#define NO_ROW G_MAXUINT32

/* Counters and a chunk of levels, as in kernels/count_cpu.cl. */
#define CPU_SCRATCH_PER_ITEM ((128 << 10) + 4096)
#define CPU_SAMPLES_PER_ITEM (128 << 10)
#define MAX_CPU_ITEMS 64

/* Each group ends by adding its bins to the same few cache lines, so there are few, large ones. */
#define GPU_GROUP_SIZE 1024
#define BYTES_FOR_TWO_GROUPS (10 << 20)     /* on each compute unit */
#define MOST_PIXELS_PER_GPU_GROUP (1 << 25) /* see COUNT_BITS in kernels/count_gpu.cl */

size_t clp_count_levels_scratch_size(ClpContext *context) {
  if (context->tuning != CLP_TUNING_CPU)
    return 0;
  return (size_t)MIN(context->device->compute_units, MAX_CPU_ITEMS) * CPU_SCRATCH_PER_ITEM;
}

ClpOptions clp_count_options(ClpContext *context, const ClpRaster *raster, gboolean each_lane) {
  ClpOptions options = {.gpu_group_size = GPU_GROUP_SIZE};
  clp_options_add_raster(&options, "IN_", raster);
  clp_options_add(&options, "EACH", each_lane);
  clp_options_add(&options, "PLAIN", clp_walk_is_plain(context, raster));
  return options;
}

cl_ulong4 clp_count_shape(const ClpRaster *raster) {
  return (cl_ulong4){{raster->plane.offset, raster->plane.stride, raster->width, raster->height}};
}

guint clp_count_groups(ClpContext *context, const ClpKernel *kernel, const ClpRaster *raster) {
  guint64 pixels = (guint64)raster->width * raster->height;
  if (context->tuning == CLP_TUNING_CPU)
    return MIN(clp_kernel_groups(kernel, pixels / CPU_SAMPLES_PER_ITEM, 1), MAX_CPU_ITEMS);
  guint per_unit = clp_kernel_group_size(kernel) < GPU_GROUP_SIZE                         ? 4
                   : pixels * raster->lanes * raster->sample.bytes > BYTES_FOR_TWO_GROUPS ? 2
                                                                                          : 1;
  return MAX(clp_kernel_groups(kernel, pixels / 16, per_unit),
             pixels / MOST_PIXELS_PER_GPU_GROUP + 1);
}

typedef struct {
  ClpRaster raster;
  cl_uint4 weights; /* for one row */
  cl_uint4 rows;    /* for several: the first bin of each lane's row */
  guint n_rows;
} Pass;

static gboolean count(ClpContext *context, const Pass *pass, ClpSpan counts, ClpSpan scratch,
                      GError **error) {
  const ClpRaster *raster = &pass->raster;
  ClpOptions options = clp_count_options(context, raster, pass->n_rows > 1);
  ClpKernel *kernel = clp_kernel_get(context, "histogram.cl", "histogram", &options, error);
  size_t size = pass->n_rows * sizeof(cl_uint) << raster->sample.depth;
  if (!kernel || (raster->sample.depth > 8 && !clp_zero(context, counts, size, error)))
    return FALSE;

  cl_ulong4 shape = clp_count_shape(raster);
  cl_ulong2 offsets = {{counts.offset, scratch.offset}};
  const ClpArg args[] = {
      CLP_ARG(cl_mem, raster->plane.mem), CLP_ARG_STRUCT(shape),
      CLP_ARG_STRUCT(pass->weights),      CLP_ARG_STRUCT(pass->rows),
      CLP_ARG(cl_uint, pass->n_rows),     CLP_ARG(cl_mem, counts.mem),
      CLP_ARG(cl_mem, scratch.mem),       CLP_ARG_STRUCT(offsets),
      CLP_ARG(cl_mem, context->tally),
  };
  return clp_kernel_launch(kernel, clp_count_groups(context, kernel, raster), args,
                           G_N_ELEMENTS(args), error);
}

/* One pass counts component `first` and those after it that lie between the same pixels. */
static Pass pass_from(const ClpFrame *frame, guint first, const ClpRect *roi) {
  const ClpComponent *component = frame->layout.component;
  Pass pass = {.raster = clp_frame_component(frame, first, roi),
               .rows = {{NO_ROW, NO_ROW, NO_ROW, NO_ROW}}};
  pass.weights.s[component[first].lane] = 1 << 15;
  for (guint c = first;
       c < frame->layout.n_colours && component[c].plane == component[first].plane &&
       component[c].step == component[first].step;
       c++)
    pass.rows.s[component[c].lane] = pass.n_rows++ << frame->layout.sample.depth;
  return pass;
}

gboolean clp_count_levels(ClpContext *context, const ClpFrame *frame, ClpChannels channels,
                          const ClpRect *roi, ClpSpan counts, ClpSpan scratch, GError **error) {
  if (channels == CLP_CHANNELS_LUMA) {
    Pass pass = {.raster = clp_frame_component(frame, 0, roi),
                 .weights = clp_layout_luma_weights(&frame->layout),
                 .n_rows = 1};
    return count(context, &pass, counts, scratch, error);
  }
  for (guint c = 0; c < frame->layout.n_colours;) {
    Pass pass = pass_from(frame, c, roi);
    if (!count(context, &pass, counts, scratch, error))
      return FALSE;
    c += pass.n_rows;
    counts.offset += pass.n_rows * sizeof(cl_uint) << frame->layout.sample.depth;
  }
  return TRUE;
}

gboolean clp_histogram_map(ClpHistogram *histogram, ClpTable *table, guint depth, GError **error) {
  ClpContext *context = table->context;
  size_t size = sizeof(cl_uint) << depth;
  guint levels = 1U << histogram->depth;
  ClpSpan entries;
  ClpKernel *kernel = clp_kernel_get(context, "table.cl", "move_bins", NULL, error);
  g_autoptr(ClpBuffer) moved = kernel ? clp_buffer_new_work(context, size, error) : NULL;
  if (!moved || !clp_table_get_span(table, &entries, error) ||
      !clp_zero(context, clp_buffer_span(moved), size, error))
    return FALSE;
  const ClpArg args[] = {CLP_ARG_SPAN(histogram->counts), CLP_ARG_SPAN(entries),
                         CLP_ARG(cl_mem, moved->mem), CLP_ARG(cl_uint, levels)};
  if (!clp_kernel_launch(kernel, clp_level_groups(kernel, levels), args, G_N_ELEMENTS(args), error))
    return FALSE;
  clp_buffer_unref(histogram->buffer);
  histogram->counts = clp_buffer_span(moved);
  histogram->buffer = g_steal_pointer(&moved);
  histogram->depth = depth;
  return TRUE;
}

void clp_histogram_clear(ClpHistogram *histogram) {
  g_clear_pointer(&histogram->buffer, clp_buffer_unref);
}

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
  ClpSpan work;
  g_autoptr(ClpBuffer) owned = NULL;
  ClpRegion in = clp_image_region("src", &frame), out = clp_array_region("counts", counts);
  return clp_validate_apart(out, in, FALSE, error) &&
         clp_take_scratch(context, scratch, clp_count_levels_scratch_size(context), &work, &owned,
                          error) &&
         clp_validate_scratch_apart(scratch, in, out, error) &&
         clp_count_levels(context, &frame, CLP_CHANNELS_EACH, NULL,
                          (ClpSpan){counts->mem, counts->offset}, work, error);
}
