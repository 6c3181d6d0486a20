/* SPDX-License-Identifier: MIT */
#include "common/ops/temporal/denoise.h"

#include <math.h>

#include "common/fusion/map.h"
#include "common/image/colour.h"
#include "common/image/pixels.h"
#include "common/image/video.h"
#include "common/ops/tone/tone.h"

#define CELL_SIDE 4
#define FLOATS_PER_CELL 3
#define CELL_ALIGNMENT 16 /* the widest vector */
#define SLACK 128 /* at the start, for the noise; and at both ends, for a cell beside a row */

typedef struct {
  const char *name;
  guint gpu_group_size;
  guint
      gpu_band[2]; /* rows for a work-item: as a rule, and where that gives very many work-items */
} Stage;

/* Smoothing reads six rows more than it writes. */
static const Stage comparing = {"compare", 256, {4, 8}}, blending = {"blend", 128, {4, 8}},
                   smoothing = {"smooth", 64, {12, 28}};

#define CPU_BANDS_PER_UNIT 4
#define LEAST_CPU_BAND 64
#define MANY_PIXELS_PER_UNIT 32768

#define EVERY_PART 7U

/* As Component and History in history.cl. */
typedef struct {
  cl_ulong means, cells;
  cl_int width, height;
  cl_uint pitch;
} ComponentArg;

typedef struct {
  ComponentArg of[CLP_MAX_COLOURS];
  cl_uint first_group[CLP_MAX_COLOURS];
  cl_uint band;
  cl_uint restarts;
  cl_float scale, to_output;
  cl_float strength;
} HistoryArg;

/* As NoiseSettings in noise.cl. */
typedef struct {
  cl_float given, to_report;
  cl_uint had_estimate;
  cl_uint first_cell[2][2], cells[2][2];
} NoiseArg;

typedef struct {
  const ClpPass *pass;
  const ClpLayout *layout;
  HistoryArg history;
  cl_mem memory;
} Work;

/* Gives the history's size. */
static size_t lay_out(const ClpFrame *frame, HistoryArg *history) {
  size_t size = SLACK;
  for (guint c = 0; c < frame->layout.n_colours; c++) {
    ClpRaster raster = clp_frame_component(frame, c, NULL);
    guint pitch = clp_divide_up(raster.width, CELL_SIDE * CELL_ALIGNMENT) * CELL_ALIGNMENT;
    size_t cells = (size_t)pitch * clp_divide_up(raster.height, CELL_SIDE);
    size_t means = cells * CELL_SIDE * CELL_SIDE * sizeof(cl_ushort);
    history->of[c] =
        (ComponentArg){size, size + means, (cl_int)raster.width, (cl_int)raster.height, pitch};
    size += means + cells * FLOATS_PER_CELL * sizeof(cl_float);
  }
  return size + SLACK;
}

static guint count_parts(const ClpLayout *layout) {
  if (layout->n_planes == 1)
    return clp_layout_is_subsampled(layout) ? 2 : 1;
  return MIN(layout->n_planes, CLP_MAX_COLOURS);
}

/* The kernel's own arguments follow these. */
static void start_call(ClpCall *call, const Work *work, const ClpFrame *in) {
  clp_call_start(call);
  CLP_CALL_ADD(call, work->history);
  clp_call_add_mem(call, work->memory);
  clp_call_add_frame(call, "IN_", in);
}

/* `groups` come before those of the `parts`, which has a bit for each. */
static gboolean launch(Work *work, ClpCall *call, const Stage *stage, guint groups, guint parts,
                       GError **error) {
  call->options.gpu_group_size = stage->gpu_group_size;
  ClpKernel *kernel =
      clp_kernel_get(work->pass, "temporal/denoise.cl", stage->name, &call->options, error);
  if (!kernel)
    return FALSE;
  HistoryArg *history = &work->history;
  const ClpContext *context = work->pass->context;
  gboolean on_cpu = context->tuning == CLP_TUNING_CPU;
  guint pixels = (guint)history->of[0].width * history->of[0].height;
  guint units = context->device->compute_units;
  guint cpu_band =
      clp_divide_up(history->of[0].height, units * CPU_BANDS_PER_UNIT * CELL_SIDE) * CELL_SIDE;
  history->band = on_cpu ? MAX(cpu_band, LEAST_CPU_BAND)
                         : stage->gpu_band[pixels / units > MANY_PIXELS_PER_UNIT];
  for (guint p = 0; p < CLP_MAX_COLOURS; p++) {
    history->first_group[p] = groups;
    if (p >= count_parts(work->layout) || !(parts >> p & 1))
      continue;
    guint bands = clp_divide_up(history->of[p].height, history->band);
    groups +=
        clp_divide_up(bands * (on_cpu ? 1 : history->of[p].pitch), clp_kernel_group_size(kernel));
  }
  return clp_kernel_launch(work->pass, kernel, groups, call->args, call->n_args, error);
}

static gboolean update_means(Work *work, const ClpFrame *in, const NoiseArg *noise,
                             GError **error) {
  ClpCall compare, blend;
  start_call(&compare, work, in);
  CLP_CALL_ADD(&compare, *noise);
  start_call(&blend, work, in);
  guint compared = work->history.restarts ? 0 : EVERY_PART;
  return launch(work, &compare, &comparing, in->layout.n_colours, compared, error) &&
         launch(work, &blend, &blending, 0, EVERY_PART, error);
}

static gboolean smooth_parts(Work *work, guint parts, const ClpFrame *others, const ClpFrame *out,
                             GError **error) {
  ClpCall call;
  start_call(&call, work, others);
  clp_call_add_frame(&call, "OUT_", out);
  return launch(work, &call, &smoothing, 0, parts, error);
}

static gboolean write_output(Work *work, const ClpFrame *in, const ClpFrame *out, GError **error) {
  /* YUY2's luma and chroma share their words, so they take turns. */
  if (count_parts(&in->layout) > in->layout.n_planes)
    return smooth_parts(work, 1, in, out, error) && smooth_parts(work, 2, out, out, error);
  if (!smooth_parts(work, EVERY_PART, in, out, error))
    return FALSE;
  if (in->layout.n_planes <= CLP_ALPHA)
    return TRUE;
  const ClpMap copy = clp_map_new();
  ClpRaster from = clp_frame_component(in, CLP_ALPHA, NULL);
  ClpRaster to = clp_frame_component(out, CLP_ALPHA, NULL);
  return clp_map_raster(work->pass, &from, &to, &copy, error);
}

/* A stream may mix interlaced and progressive frames, which are treated alike. */
static gboolean is_like(const ClpFrame *frame, const ClpFrame *other) {
  ClpLayout layout = other->layout;
  layout.interlaced = frame->layout.interlaced;
  return frame->width == other->width && frame->height == other->height &&
         clp_frame_chroma_rows(frame) == clp_frame_chroma_rows(other) &&
         clp_layout_equal(&frame->layout, &layout);
}

/* Takes the cells that lie wholly within `visible`. With none, it is the one at its corner. */
static void place_probes(NoiseArg *noise, const ClpLayout *layout, ClpRect visible) {
  const guint start[] = {visible.x, visible.y}, length[] = {visible.width, visible.height};
  for (guint c = 0; c < 2; c++) {
    const guint shift[] = {layout->component[c].x_shift, layout->component[c].y_shift};
    for (guint way = 0; way < 2; way++) {
      guint side = CELL_SIDE << shift[way];
      guint first = clp_divide_up(start[way], side), end = (start[way] + length[way]) / side;
      noise->first_cell[c][way] = end > first ? first : start[way] / side;
      noise->cells[c][way] = end > first ? end - first : 1;
    }
  }
}

gboolean clp_denoise_frame(const ClpPass *pass, ClpDenoiser *denoiser, const ClpFrame *in,
                           ClpRect visible, const ClpFrame *out, const ClpDenoise *params,
                           GError **error) {
  if (denoiser->history && !is_like(in, &denoiser->like))
    clp_denoiser_clear(denoiser);
  double scale = 1U << (16 - in->layout.sample.depth);
  Work work = {pass, &in->layout,
               .history = {.restarts = params->restart || !denoiser->history,
                           .scale = (float)scale,
                           .to_output = (float)(clp_layout_max(&out->layout) /
                                                (scale * clp_layout_max(&in->layout))),
                           .strength = (float)params->strength}};
  size_t size = lay_out(in, &work.history);
  if (!denoiser->history && !(denoiser->history = clp_buffer_new_work(pass->context, size, error)))
    return FALSE;
  denoiser->like = *in;
  work.memory = denoiser->history->mem;

  double unit = clp_level_unit(&in->layout, 8) * scale;
  NoiseArg noise = {.given = params->noise < 0 ? -1 : (float)pow(params->noise * unit, 2),
                    .to_report = (float)(CLP_NOISE_STEPS / unit),
                    .had_estimate = denoiser->has_estimate && !work.history.restarts};
  place_probes(&noise, &in->layout, visible);
  denoiser->has_estimate = params->noise < 0;
  if (update_means(&work, in, &noise, error) && write_output(&work, in, out, error))
    return TRUE;
  clp_denoiser_clear(denoiser);
  return FALSE;
}

void clp_denoiser_clear(ClpDenoiser *denoiser) {
  g_clear_pointer(&denoiser->history, clp_buffer_unref);
}

ClpDenoiser *clp_denoiser_new(ClpContext *context, GError **error) {
  if (!clp_validate_context(context, error))
    return NULL;
  ClpDenoiser *denoiser = g_new0(ClpDenoiser, 1);
  denoiser->context = clp_context_ref(context);
  return denoiser;
}

void clp_denoiser_free(ClpDenoiser *denoiser) {
  if (!denoiser)
    return;
  clp_denoiser_clear(denoiser);
  clp_context_unref(denoiser->context);
  g_free(denoiser);
}

static gboolean validate_denoiser(const ClpDenoiser *denoiser, GError **error) {
  return denoiser || clp_reject(error, "denoiser is NULL. Pass a ClpDenoiser.");
}

gboolean clp_denoise(ClpContext *context, const ClpVideoFrame *src, const ClpVideoFrame *dst,
                     ClpDenoiser *denoiser, const ClpDenoise *params, GError **error) {
  static const ClpDenoise usual = {.noise = -1, .strength = 1};
  params = params ? params : &usual;
  ClpFrame in, out;
  if (!clp_validate_video_pair(context, src, dst, &in, &out, error) ||
      !validate_denoiser(denoiser, error) ||
      !clp_validate_reserved("params", params->reserved, error))
    return FALSE;
  if (denoiser->context != context)
    return clp_reject(error, "denoiser belongs to another ClpContext. Make it in this one.");
  if (!(params->noise <= 255))
    return clp_reject(error, "params->noise is %g. Use 0 to 255, or -1 to estimate it.",
                      params->noise);
  if (!(params->strength >= 0 && params->strength <= CLP_DENOISE_MAX_STRENGTH))
    return clp_reject(error, "params->strength is %g. Use 0 to %d.", params->strength,
                      CLP_DENOISE_MAX_STRENGTH);
  ClpRect all = {.width = in.width, .height = in.height};
  return clp_denoise_frame(CLP_PASS(context), denoiser, &in, all, &out, params, error);
}

gboolean clp_denoiser_read_noise(ClpDenoiser *denoiser, double *noise, GError **error) {
  int steps = -1;
  if (!noise)
    return clp_reject(error, "noise is NULL. Pass a double to fill.");
  if (!validate_denoiser(denoiser, error) ||
      (denoiser->history && !clp_read_found_levels(denoiser->history, 1, &steps, error)))
    return FALSE;
  *noise = steps < 0 ? -1 : steps / CLP_NOISE_STEPS;
  return TRUE;
}
