/* SPDX-License-Identifier: MIT */
#include "common/ops/local/clahe.h"

#include "common/image/arguments.h"
#include "common/ops/local/per-channel.h"

/* As in kernels/local/clahe.cl. */
#define HEADER_SIZE 384
typedef struct {
  cl_uint tiles_x, tiles_y, tile_width, tile_height;
  cl_uint bins, cap, black;
  cl_float scale, inverse_width, inverse_height;
} Grid;

/* A GPU counts this many bins at once, so a large grid of deep tiles takes several rounds. */
#define GPU_BINS_AT_ONCE (1U << 22)

#define GROUPS_PER_UNIT 8
#define FEWEST_PIXELS_PER_GPU_GROUP 2048
#define FEWEST_PIXELS_PER_CPU_GROUP 32768

/* What the kernels of one frame share. */
typedef struct {
  const ClpPass *pass;
  const ClpRaster *in;
  Grid grid;
  cl_mem mapping;
} Work;

static guint bins_of(const ClpClahe *params, guint depth) {
  return 1U << (params->bits ? MIN(params->bits, depth) : depth);
}

static Grid grid_of(const ClpRaster *in, const ClpClaheSettings *settings) {
  const ClpClahe *params = &settings->clahe;
  /* If either side does not divide, OpenCV pads both. */
  guint padding = in->width % params->tiles_x || in->height % params->tiles_y;
  guint width = in->width / params->tiles_x + padding;
  guint height = in->height / params->tiles_y + padding;
  guint area = width * height, bins = bins_of(params, in->sample.depth);
  double cap = params->clip_limit > 0 ? params->clip_limit * area / bins : area;
  return (Grid){
      .tiles_x = params->tiles_x,
      .tiles_y = params->tiles_y,
      .tile_width = width,
      .tile_height = height,
      .bins = bins,
      .cap = (guint)CLAMP(cap, 1, area),
      .black = settings->black,
      .scale = (float)(settings->white - settings->black) / (float)area,
      .inverse_width = 1.0F / (float)width,
      .inverse_height = 1.0F / (float)height,
  };
}

static guint count_tiles(const Grid *grid) {
  return grid->tiles_x * grid->tiles_y;
}

static size_t mapping_size(guint bins, guint tiles) {
  return (HEADER_SIZE + bins * sizeof(cl_ushort)) * tiles;
}

static guint tiles_at_once(ClpContext *context, guint bins, guint tiles) {
  return MIN(tiles, context->tuning == CLP_TUNING_CPU ? 4 * context->device->compute_units
                                                      : GPU_BINS_AT_ONCE / bins);
}

static size_t counters_size(ClpContext *context, guint bins, guint tiles) {
  return (bins + 2) * sizeof(cl_uint) * tiles_at_once(context, bins, tiles);
}

/* The scratch holds the mapping and then the counters. */
size_t clp_clahe_scratch_size(ClpContext *context, guint bits, guint tiles) {
  return mapping_size(1U << bits, tiles) + counters_size(context, 1U << bits, tiles);
}

/* Into how many groups to split each of `tiles`, to keep the device busy. */
static guint parts_per_tile(const Work *work, guint tiles) {
  const Grid *grid = &work->grid;
  guint fewest = work->pass->context->tuning == CLP_TUNING_CPU ? FEWEST_PIXELS_PER_CPU_GROUP
                                                               : FEWEST_PIXELS_PER_GPU_GROUP;
  guint most = MIN(grid->tile_width * grid->tile_height / fewest, grid->tile_height);
  return MAX(MIN(GROUPS_PER_UNIT * work->pass->context->device->compute_units / tiles, most), 1);
}

static gboolean launch(const Work *work, const char *name, const ClpRaster *out, guint groups,
                       const ClpArg *args, guint n_args, GError **error) {
  ClpOptions options = clp_gray_options(work->in, out);
  ClpKernel *kernel = clp_kernel_get(work->pass, "local/clahe.cl", name, &options, error);
  return kernel && clp_kernel_launch(work->pass, kernel, groups, args, n_args, error);
}

static gboolean make_tables_on_gpu(const Work *work, ClpAddress counters, guint first, guint tiles,
                                   GError **error) {
  guint parts = parts_per_tile(work, tiles);
  const ClpArg counting[] = {CLP_ARG_GRAY(*work->in), CLP_ARG_ADDRESS(counters),
                             CLP_ARG_STRUCT(work->grid), CLP_ARG(cl_uint, first),
                             CLP_ARG(cl_uint, parts)};
  const ClpArg making[] = {CLP_ARG_ADDRESS(counters), CLP_ARG(cl_mem, work->mapping),
                           CLP_ARG_STRUCT(work->grid), CLP_ARG(cl_uint, first)};
  return clp_zero(work->pass, counters, counters_size(work->pass->context, work->grid.bins, tiles),
                  error) &&
         launch(work, "clahe_count", NULL, tiles * parts, counting, G_N_ELEMENTS(counting),
                error) &&
         launch(work, "clahe_tables", NULL, tiles, making, G_N_ELEMENTS(making), error);
}

/* Tables of deep samples then hold only their own tile's levels. */
static gboolean make_tables(const Work *work, ClpAddress counters, GError **error) {
  guint tiles = count_tiles(&work->grid);
  guint at_once = tiles_at_once(work->pass->context, work->grid.bins, tiles);
  if (work->pass->context->tuning == CLP_TUNING_CPU) {
    const ClpArg args[] = {CLP_ARG_GRAY(*work->in), CLP_ARG_ADDRESS(counters),
                           CLP_ARG(cl_mem, work->mapping), CLP_ARG_STRUCT(work->grid)};
    return launch(work, "clahe_tables", NULL, at_once, args, G_N_ELEMENTS(args), error);
  }
  gboolean ok = TRUE;
  for (guint first = 0; ok && first < tiles; first += at_once)
    ok = make_tables_on_gpu(work, counters, first, MIN(at_once, tiles - first), error);
  return ok;
}

/* To the levels of this frame, or if `whole` to all. Only whole tables can be smoothed. */
static gboolean extend_tables(const Work *work, gboolean whole, ClpSmoothing smoothing,
                              GError **error) {
  if (work->in->sample.bytes == 1 && !smoothing.state)
    return TRUE;
  guint tiles = count_tiles(&work->grid);
  guint parts = work->pass->context->tuning == CLP_TUNING_CPU ? 1 : MAX(work->grid.bins / 4096, 1);
  const ClpArg args[] = {CLP_ARG(cl_mem, work->mapping), CLP_ARG_STRUCT(work->grid),
                         CLP_ARG(cl_uint, parts), CLP_ARG(cl_uint, whole),
                         CLP_ARG_SMOOTHING(smoothing)};
  return launch(work, "clahe_extend", NULL, tiles * parts, args, G_N_ELEMENTS(args), error);
}

static gboolean blend(const Work *work, const ClpRaster *out, GError **error) {
  guint cells = (work->grid.tiles_x + 1) * (work->grid.tiles_y + 1);
  guint parts = parts_per_tile(work, count_tiles(&work->grid));
  const ClpArg args[] = {CLP_ARG_GRAY(*work->in), CLP_ARG_PLANE(out->plane),
                         CLP_ARG(cl_mem, work->mapping), CLP_ARG_STRUCT(work->grid),
                         CLP_ARG(cl_uint, parts)};
  return launch(work, "clahe_blend", out, cells * parts, args, G_N_ELEMENTS(args), error);
}

/* Some drivers accept a buffer that is too large, and fail only when a kernel uses it. */
static gboolean check_fits(const Work *work, size_t size, GError **error) {
  cl_ulong most = 0;
  if (!clp_check(clGetDeviceInfo(work->pass->context->device->public.id,
                                 CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL),
                 "clGetDeviceInfo", error))
    return FALSE;
  size = clp_work_size(size);
  return size <= most ||
         clp_reject(error,
                    "CLAHE with %ux%u tiles of %u levels needs a buffer of %zu MiB, and %s allows "
                    "%" G_GUINT64_FORMAT " MiB. Use fewer tiles or fewer bits.",
                    work->grid.tiles_x, work->grid.tiles_y, work->grid.bins, size >> 20,
                    work->pass->context->device->public.name, (guint64)most >> 20);
}

static gboolean smooth_tables(const Work *work, ClpHistory *history, double amount,
                              GError **error) {
  size_t entries = (size_t)count_tiles(&work->grid) * work->grid.bins;
  ClpSmoothing smoothing;
  return (history->state || check_fits(work, entries * sizeof(cl_uint), error)) &&
         clp_history_advance(work->pass->context, history, entries, amount, &smoothing, error) &&
         extend_tables(work, TRUE, smoothing, error);
}

/* Without smoothing there is no history, so when it begins, the last tables start one. */
static gboolean measure(const Work *work, ClpClaheTracker *tracker, double smoothing,
                        GError **error) {
  if (smoothing == 0)
    clp_history_reset(&tracker->history);
  else if (tracker->follows && !tracker->history.state &&
           !smooth_tables(work, &tracker->history, 0, error))
    return FALSE;
  g_autoptr(ClpBuffer) counters = clp_buffer_new_work(
      work->pass->context,
      counters_size(work->pass->context, work->grid.bins, count_tiles(&work->grid)), error);
  tracker->follows = TRUE;
  tracker->whole = smoothing > 0;
  return counters && make_tables(work, clp_buffer_address(counters), error) &&
         (smoothing > 0 ? smooth_tables(work, &tracker->history, smoothing, error)
                        : extend_tables(work, FALSE, (ClpSmoothing){0}, error));
}

static gboolean restart(const Work *work, ClpClaheTracker *tracker, GError **error) {
  const Grid *grid = &work->grid;
  size_t size = mapping_size(grid->bins, count_tiles(grid));
  clp_clahe_tracker_clear(tracker);
  if (!check_fits(work, size, error))
    return FALSE;
  *tracker = (ClpClaheTracker){.mapping = clp_buffer_new_work(work->pass->context, size, error),
                               .tiles_x = grid->tiles_x,
                               .tiles_y = grid->tiles_y,
                               .bins = grid->bins};
  return tracker->mapping != NULL;
}

gboolean clp_clahe_track(const ClpPass *pass, ClpClaheTracker *tracker, const ClpRaster *in,
                         const ClpRaster *out, const ClpClaheSettings *settings, GError **error) {
  Work work = {.pass = pass, .in = in, .grid = grid_of(in, settings)};
  gboolean fresh = !tracker->mapping || tracker->tiles_x != work.grid.tiles_x ||
                   tracker->tiles_y != work.grid.tiles_y || tracker->bins != work.grid.bins;
  if (fresh && !restart(&work, tracker, error))
    return FALSE;
  work.mapping = tracker->mapping->mem;

  gboolean ok = TRUE;
  if (fresh || !settings->freeze) {
    ok = measure(&work, tracker, settings->smoothing, error);
  } else if (!tracker->whole) {
    ok = extend_tables(&work, TRUE, (ClpSmoothing){0}, error);
    tracker->whole = TRUE;
  }
  if (!ok)
    clp_clahe_tracker_clear(tracker);
  return ok && blend(&work, out, error);
}

void clp_clahe_tracker_flush(ClpClaheTracker *tracker) {
  clp_history_reset(&tracker->history);
  tracker->follows = FALSE;
}

void clp_clahe_tracker_clear(ClpClaheTracker *tracker) {
  clp_clahe_tracker_flush(tracker);
  g_clear_pointer(&tracker->mapping, clp_buffer_unref);
}

static gboolean validate_params(const ClpClahe *params, const ClpLayout *layout, GError **error) {
  if (layout->model != CLP_MODEL_GRAY)
    return clp_reject(error, "src is a colour image. Use CLP_FORMAT_GRAY8 or CLP_FORMAT_GRAY16.");
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpClahe.");
  if (!clp_validate_reserved("params", params->reserved, error))
    return FALSE;
  if (!(params->clip_limit >= 0))
    return clp_reject(error, "params->clip_limit is %g. Use 0 or more.", params->clip_limit);
  if (MIN(params->tiles_x, params->tiles_y) < 1 ||
      MAX(params->tiles_x, params->tiles_y) > CLP_CLAHE_MAX_TILES)
    return clp_reject(error, "params->tiles_x is %u and params->tiles_y is %u. Use 1 to %d.",
                      params->tiles_x, params->tiles_y, CLP_CLAHE_MAX_TILES);
  if (params->bits > layout->sample.depth)
    return clp_reject(error, "params->bits is %u. Use at most the format's %u, or 0 for all.",
                      params->bits, layout->sample.depth);
  return TRUE;
}

gboolean clp_clahe(ClpContext *context, const ClpImage *src, const ClpImage *dst,
                   const ClpClahe *params, cl_mem scratch, GError **error) {
  ClpFrame in, out;
  if (!clp_validate_image_pair(context, src, dst, TRUE, &in, &out, error) ||
      !validate_params(params, &in.layout, error))
    return FALSE;
  ClpRaster from = clp_frame_plane(&in, 0), to = clp_frame_plane(&out, 0);
  ClpClaheSettings settings = {.clahe = *params, .white = clp_layout_max(&out.layout)};
  Work work = {.pass = CLP_PASS(context), .in = &from, .grid = grid_of(&from, &settings)};
  guint tiles = count_tiles(&work.grid);
  size_t size = clp_clahe_scratch_size(context, g_bit_storage(work.grid.bins - 1), tiles);
  ClpAddress address;
  g_autoptr(ClpBuffer) owned = NULL;
  if ((!scratch && !check_fits(&work, size, error)) ||
      !clp_take_scratch(context, scratch, size, &address, &owned, error) ||
      !clp_validate_scratch_apart(scratch, clp_image_region("src", &in),
                                  clp_image_region("dst", &out), error))
    return FALSE;
  work.mapping = address.mem;
  return make_tables(&work, (ClpAddress){address.mem, mapping_size(work.grid.bins, tiles)},
                     error) &&
         extend_tables(&work, FALSE, (ClpSmoothing){0}, error) && blend(&work, &to, error);
}
