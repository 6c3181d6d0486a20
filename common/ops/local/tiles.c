/* SPDX-License-Identifier: MIT */
#include "common/ops/local/tiles.h"

#include <math.h>

/* Groups this small leave registers for as many tiles as local memory holds, so that a 4K frame is
 * on the GPU all at once. */
#define GPU_GROUP_SIZE 64
#define GPU_TILES_PER_UNIT 8
#define FEWEST_GPU_ROWS 16
#define SPOT_ROWS 4
#define WINDOW_BYTES 16
#define WINDOW_ROWS 4

/* As Tiling in tiles.cl. */
typedef struct {
  cl_int bytes, rows;
  cl_int margin, above;
  cl_int full_layers;
  cl_int radius_x[2], radius_y[2];
  cl_int rounds;
  cl_uint replicates;
  cl_uint windowed;
} TilingArg;

/* An *overhead* is what a tile loads over what it stores. */
typedef struct {
  guint memory, gap; /* as TILE_MEMORY and LAYER_GAP */
  guint alignment;   /* of the margin */
  guint narrowest, widest, widest_halo;
  /* The tile of this width and memory is taken whenever its overhead is small enough. */
  guint usual_bytes, usual_memory;
  double usual_overhead;
  double worst_overhead; /* beyond it, a second pass over the frame is faster */
} TileLimits;

static const TileLimits *limits_of(const ClpContext *context) {
  static const TileLimits cpu = {256 << 10, 128, 64, 128, 4096, 1024, 4096, 160 << 10, 1.6, 2.5};
  static const TileLimits gpu = {16 << 10, 16, 16, 16, 1024, 512, 128, 16 << 10, 2.5, 4};
  return context->tuning == CLP_TUNING_CPU ? &cpu : &gpu;
}

void clp_walk_set_radius(ClpWalk *walk, guint radius) {
  for (guint halved = 0; halved < 2; halved++)
    walk->radius_x[halved] = walk->radius_y[halved] = radius >> halved;
}

/* All but the tile's own size. */
static TilingArg halo_of(const TileLimits *limits, const ClpWalk *walk,
                         const ClpSheetsArg *sheets) {
  guint rounds = MAX(walk->rounds, 1), reach = 0;
  for (guint p = 0; p < CLP_MAX_PLANES; p++)
    if (sheets->of[p].role == CLP_SHEET_FILTERED)
      reach = MAX(reach, walk->radius_x[sheets->of[p].halved_x] * rounds * sheets->of[p].step);
  return (TilingArg){
      .margin = (cl_int)(clp_divide_up(reach, limits->alignment) * limits->alignment),
      .above = (cl_int)(walk->radius_y[0] * rounds),
      .full_layers = (cl_int)walk->full_layers,
      .radius_x = {(cl_int)walk->radius_x[0], (cl_int)walk->radius_x[1]},
      .radius_y = {(cl_int)walk->radius_y[0], (cl_int)walk->radius_y[1]},
      .rounds = (cl_int)rounds,
      .replicates = walk->replicates,
  };
}

/* Makes the tile `bytes` wide and as high as fits. Gives its overhead, infinite if nothing fits. */
static double fit(const TileLimits *limits, const ClpWalk *walk, guint bytes, guint memory,
                  TilingArg *tiling) {
  int layers = (int)(walk->full_layers + walk->inner_layers),
      pitch = (int)bytes + 2 * tiling->margin;
  int all_rows = ((int)memory - (layers + 1) * (int)limits->gap) / pitch;
  tiling->bytes = (cl_int)bytes;
  tiling->rows =
      (all_rows - 2 * tiling->above * tiling->full_layers) / layers / SPOT_ROWS * SPOT_ROWS;
  return tiling->rows > 0
             ? (double)pitch * (tiling->rows + 2 * tiling->above) / bytes / tiling->rows
             : INFINITY;
}

/* The choice does not depend on the frame's size, since each is a program of its own on a GPU. */
static double choose_tiles(const TileLimits *limits, const ClpWalk *walk,
                           const ClpSheetsArg *sheets, TilingArg *tiling) {
  *tiling = halo_of(limits, walk, sheets);
  double best = fit(limits, walk, limits->usual_bytes, limits->usual_memory, tiling);
  if (best <= limits->usual_overhead)
    return best;
  for (guint bytes = limits->widest; bytes >= limits->narrowest; bytes /= 2) {
    TilingArg other = *tiling;
    double overhead = fit(limits, walk, bytes, limits->memory, &other);
    /* Longer rows are read faster. */
    if (overhead < 0.9 * best) {
      best = overhead;
      *tiling = other;
    }
  }
  return best;
}

gboolean clp_walk_suits_tiles(const ClpContext *context, const ClpWalk *walk,
                              const ClpSheets *sheets) {
  ClpSheetsArg arg;
  TilingArg tiling;
  clp_sheets_describe(sheets, &arg);
  return choose_tiles(limits_of(context), walk, &arg, &tiling) <=
         limits_of(context)->worst_overhead;
}

guint clp_walk_widest_halo(const ClpContext *context) {
  return limits_of(context)->widest_halo;
}

/* Makes tiles lower where there would be too few to keep a GPU busy. */
static void share_out(const ClpContext *context, const ClpSheetArg *sheet, TilingArg *tiling) {
  guint across = clp_divide_up(sheet->bytes, tiling->bytes);
  guint rows = sheet->rows * across / (GPU_TILES_PER_UNIT * context->device->compute_units);
  rows = MAX(rows, MAX(FEWEST_GPU_ROWS, 2U * tiling->above));
  tiling->rows = MIN(tiling->rows, (cl_int)(clp_divide_up(rows, SPOT_ROWS) * SPOT_ROWS));
}

/* The radius that a GPU's program has as a constant, or 0. */
static guint usual_radius(const ClpContext *context, const ClpWalk *walk) {
  gboolean unrolls = context->tuning == CLP_TUNING_GPU && walk->unrolls;
  return unrolls && walk->radius_x[0] == walk->radius_y[0] ? walk->radius_x[0] : 0;
}

/* Whether the program has windows, which must not depend on where a frame lies. */
static gboolean has_windows(const ClpContext *context, const ClpWalk *walk, const ClpSheets *sheets,
                            const ClpSheetArg *first) {
  return walk->has_windows && usual_radius(context, walk) > 0 && !sheets->other &&
         sheets->in.layout.sample.bytes == 1 && first->kept_lane < 0 &&
         !clp_sheets_have_tables(sheets);
}

static gboolean takes_windows(const ClpSheetArg *sheet, const ClpSheetArg *first, guint radius) {
  cl_ulong sizes =
      sheet->offset[0] | sheet->offset[1] | sheet->stride[0] | sheet->stride[1] | sheet->bytes;
  return sheet->role == CLP_SHEET_FILTERED && !sheet->halved_x && sheet->step == first->step &&
         sizes % WINDOW_BYTES == 0 && (guint)sheet->rows >= WINDOW_ROWS + radius;
}

static void add_options(ClpOptions *options, const ClpContext *context, const ClpWalk *walk,
                        const TilingArg *tiling, const ClpSheetArg *first) {
  gboolean on_gpu = context->tuning == CLP_TUNING_GPU;
  guint radius = usual_radius(context, walk);
  options->gpu_group_size = walk->wants_more_items ? 2 * GPU_GROUP_SIZE : GPU_GROUP_SIZE;
  clp_options_add(options, "TILE_MEMORY", limits_of(context)->memory);
  clp_options_add(options, "TILE_BYTES", on_gpu ? tiling->bytes : 0);
  clp_options_add(options, "TILE_MARGIN", on_gpu ? tiling->margin : 0);
  clp_options_add(options, "USUAL_RADIUS", radius);
  clp_options_add(options, "USUAL_STEP", radius ? first->step : 0);
}

/* Numbers the work-groups, and gives their count. */
static guint number_groups(const ClpKernel *kernel, const TilingArg *tiling, guint n_sheets,
                           ClpSheetsArg *arg) {
  guint groups = 0;
  for (guint p = 0; p < n_sheets; p++) {
    ClpSheetArg *sheet = &arg->of[p];
    sheet->first_group = groups;
    if (tiling->windowed >> p & 1)
      groups += clp_divide_up(sheet->bytes / WINDOW_BYTES * clp_divide_up(sheet->rows, WINDOW_ROWS),
                              clp_kernel_group_size(kernel));
    else
      groups +=
          clp_divide_up(sheet->bytes, tiling->bytes) * clp_divide_up(sheet->rows, tiling->rows);
  }
  return groups;
}

gboolean clp_walk_tiles(const ClpPass *pass, const ClpWalk *walk, const ClpSheets *sheets,
                        ClpCall *call, GError **error) {
  ClpSheetsArg arg;
  TilingArg tiling;
  clp_sheets_describe(sheets, &arg);
  choose_tiles(limits_of(pass->context), walk, &arg, &tiling);
  g_assert(tiling.rows > 0);
  if (pass->context->tuning == CLP_TUNING_GPU)
    share_out(pass->context, &arg.of[0], &tiling);
  guint n_sheets = sheets->in.layout.n_planes;
  gboolean windows = has_windows(pass->context, walk, sheets, &arg.of[0]);
  for (guint p = 0; windows && p < n_sheets; p++)
    tiling.windowed |= (guint)takes_windows(&arg.of[p], &arg.of[0], walk->radius_y[0]) << p;

  guint n_args = call->n_args, n_options = call->options.count;
  add_options(&call->options, pass->context, walk, &tiling, &arg.of[0]);
  clp_options_add(&call->options, "WINDOW_ROWS", windows ? WINDOW_ROWS : 0);
  CLP_CALL_ADD(call, tiling);
  ClpKernel *kernel = clp_call_add_sheets(call, pass->context, sheets, &arg, error)
                          ? clp_kernel_get(pass, walk->file, walk->name, &call->options, error)
                          : NULL;
  gboolean ok =
      kernel && clp_kernel_launch(pass, kernel, number_groups(kernel, &tiling, n_sheets, &arg),
                                  call->args, call->n_args, error);
  call->n_args = n_args;
  call->options.count = n_options;
  return ok;
}

gboolean clp_walk_separably(const ClpPass *pass, const ClpWalk *walk, const ClpSheets *sheets,
                            ClpCall *call, GError **error) {
  if (clp_walk_suits_tiles(pass->context, walk, sheets))
    return clp_walk_tiles(pass, walk, sheets, call, error);
  ClpWalk down = *walk, across = *walk;
  down.radius_x[0] = down.radius_x[1] = across.radius_y[0] = across.radius_y[1] = 0;
  ClpSheets first, second;
  g_autoptr(ClpBuffer) between = clp_sheets_part(pass->context, sheets, &first, &second, error);
  return between && clp_walk_tiles(pass, &down, &first, call, error) &&
         clp_walk_tiles(pass, &across, &second, call, error);
}
