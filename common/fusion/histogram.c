/* SPDX-License-Identifier: MIT */
#include "common/fusion/histogram.h"

#include "common/fusion/rgb.h"
#include "common/image/channels.h"
#include "common/image/colour.h"

#define NO_ROW G_MAXUINT32

/* Counters and a chunk of levels, as in kernels/lib/count_cpu.cl. */
#define CPU_SCRATCH_PER_ITEM ((128 << 10) + 4096)
#define CPU_SAMPLES_PER_ITEM (128 << 10)
#define MAX_CPU_ITEMS 64

/* Each group ends by adding its bins to the same few cache lines, so there are few, large ones. */
#define GPU_GROUP_SIZE 1024
#define BYTES_FOR_TWO_GROUPS (10 << 20)     /* on each compute unit */
#define MOST_PIXELS_PER_GPU_GROUP (1 << 25) /* see COUNT_BITS in kernels/lib/count_gpu.cl */

size_t clp_count_levels_scratch_size(ClpContext *context) {
  if (context->tuning != CLP_TUNING_CPU)
    return 0;
  return (size_t)MIN(context->device->compute_units, MAX_CPU_ITEMS) * CPU_SCRATCH_PER_ITEM;
}

ClpOptions clp_count_options(ClpContext *context, const ClpRaster *raster, gboolean each_lane) {
  ClpOptions options = {.gpu_group_size = GPU_GROUP_SIZE};
  clp_options_add_raster(&options, "IN_", raster);
  clp_options_add(&options, "EACH", each_lane);
  clp_options_add(&options, "CONTIGUOUS", clp_walk_is_contiguous(context, raster));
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
} Count;

static gboolean count(const ClpPass *pass, const Count *what, ClpAddress counts, ClpAddress scratch,
                      GError **error) {
  const ClpRaster *raster = &what->raster;
  ClpOptions options = clp_count_options(pass->context, raster, what->n_rows > 1);
  ClpKernel *kernel = clp_kernel_get(pass, "fusion/histogram.cl", "histogram", &options, error);
  size_t size = what->n_rows * sizeof(cl_uint) << raster->sample.depth;
  if (!kernel || (raster->sample.depth > 8 && !clp_zero(pass, counts, size, error)))
    return FALSE;

  cl_ulong4 shape = clp_count_shape(raster);
  cl_ulong2 offsets = {{counts.offset, scratch.offset}};
  const ClpArg args[] = {
      CLP_ARG(cl_mem, raster->plane.mem),    CLP_ARG_STRUCT(shape),
      CLP_ARG_STRUCT(what->weights),         CLP_ARG_STRUCT(what->rows),
      CLP_ARG(cl_uint, what->n_rows),        CLP_ARG(cl_mem, counts.mem),
      CLP_ARG(cl_mem, scratch.mem),          CLP_ARG_STRUCT(offsets),
      CLP_ARG(cl_mem, pass->context->tally),
  };
  return (raster->sample.depth > 8 ? clp_kernel_launch : clp_kernel_launch_tallying)(
      pass, kernel, clp_count_groups(pass->context, kernel, raster), args, G_N_ELEMENTS(args),
      error);
}

/* One pass counts component `first` and those after it that lie between the same pixels. */
static Count count_from(const ClpFrame *frame, guint first, const ClpRect *roi) {
  const ClpComponent *component = frame->layout.component;
  Count what = {.raster = clp_frame_component(frame, first, roi),
                .rows = {{NO_ROW, NO_ROW, NO_ROW, NO_ROW}}};
  what.weights.s[component[first].lane] = 1 << 15;
  for (guint c = first;
       c < frame->layout.n_colours && component[c].plane == component[first].plane &&
       component[c].step == component[first].step;
       c++)
    what.rows.s[component[c].lane] = what.n_rows++ << frame->layout.sample.depth;
  return what;
}

gboolean clp_count_levels(const ClpPass *pass, const ClpFrame *frame, ClpChannels channels,
                          const ClpRect *roi, ClpAddress counts, ClpAddress scratch,
                          GError **error) {
  ClpFrame planes;
  g_autoptr(ClpBuffer) storage = NULL;
  if (channels == CLP_CHANNELS_LUMA) {
    /* Counting walks over one plane, so the gray value of three is written out first. */
    if (frame->layout.model == CLP_MODEL_RGB && frame->layout.n_planes > 1) {
      if (!clp_channels_split(pass, frame, channels, &planes, &storage, error))
        return FALSE;
      frame = &planes;
    }
    Count what = {.raster = clp_frame_component(frame, 0, roi),
                  .weights = clp_layout_luma_weights(&frame->layout),
                  .n_rows = 1};
    return count(pass, &what, counts, scratch, error);
  }
  if (channels == CLP_CHANNELS_RGB) {
    if (!(storage = clp_rgb_split(pass, frame, &planes, error)))
      return FALSE;
    frame = &planes;
  }
  for (guint c = 0; c < frame->layout.n_colours;) {
    Count what = count_from(frame, c, roi);
    if (!count(pass, &what, counts, scratch, error))
      return FALSE;
    c += what.n_rows;
    counts.offset += what.n_rows * sizeof(cl_uint) << frame->layout.sample.depth;
  }
  return TRUE;
}

gboolean clp_histogram_map(const ClpPass *pass, ClpHistogram *histogram, ClpTable *table,
                           guint depth, GError **error) {
  ClpContext *context = table->context;
  size_t size = sizeof(cl_uint) << depth;
  guint levels = 1U << histogram->depth;
  ClpAddress entries;
  ClpKernel *kernel = clp_kernel_get(pass, "fusion/table.cl", "move_bins", NULL, error);
  g_autoptr(ClpBuffer) moved = kernel ? clp_buffer_new_work(context, size, error) : NULL;
  if (!moved || !clp_table_get_address(table, &entries, error) ||
      !clp_zero(pass, clp_buffer_address(moved), size, error))
    return FALSE;
  const ClpArg args[] = {CLP_ARG_ADDRESS(histogram->counts), CLP_ARG_ADDRESS(entries),
                         CLP_ARG(cl_mem, moved->mem), CLP_ARG(cl_uint, levels)};
  if (!clp_kernel_launch(pass, kernel, clp_level_groups(kernel, levels), args, G_N_ELEMENTS(args),
                         error))
    return FALSE;
  clp_buffer_unref(histogram->buffer);
  histogram->counts = clp_buffer_address(moved);
  histogram->buffer = g_steal_pointer(&moved);
  histogram->depth = depth;
  return TRUE;
}

void clp_histogram_clear(ClpHistogram *histogram) {
  g_clear_pointer(&histogram->buffer, clp_buffer_unref);
}
