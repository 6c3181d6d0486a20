/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/numbers.h"

#include <math.h>
#include <string.h>

#include "common/image/colour.h"
#include "common/image/light.h"
#include "common/image/pixels.h"

/* As in kernels/geometry/convert.cl. */
enum {
  SITING_NEAREST,
  SITING_LEFT,
  SITING_CENTRE
};

/* With more taps than this along an axis, a GPU's work-items are faster together than alone. */
#define MOST_TAPS_ALONE 4

/* As in kernels/geometry/resample_avx2.cl. */
#define RINGS_BYTES (256 << 10)
#define MOST_RING_ROWS 64
#define STRIP_STEP 64

/* Each tap that is added in shorts may be off by 1/128 of a level. */
#define MOST_TAPS_IN_SHORTS 12

/* Their weights have 14 bits, whose rounding a deeper output would show. */
#define DEEPEST_FROM_SHUFFLES 12

/* Whether colours go through linear light: from HDR, or to other primaries. Never to HDR. */
static gboolean relights(const ClpLayout *in, const ClpLayout *out) {
  gboolean changes_gamut = in->primaries != out->primaries && out->model != CLP_MODEL_GRAY;
  return !clp_layout_is_hdr(out) && (clp_layout_is_hdr(in) || changes_gamut);
}

static void set_light(ClpConversionNumbers *numbers, const ClpLayout *in, const ClpLayout *out,
                      gboolean tone_maps, GArray *plan) {
  ClpConversionArg *arg = &numbers->arg;
  numbers->kind.relights = numbers->kind.pixels_mix = numbers->kind.chroma_mixes = TRUE;
  numbers->kind.in_transfer = in->transfer;
  numbers->kind.out_transfer = out->transfer;
  clp_affine_to_floats(clp_colour_to_rgb(in), arg->matrix);
  clp_affine_to_floats(clp_colour_between_primaries(in->primaries, out->primaries), arg->primaries);
  clp_affine_to_floats(clp_colour_from_rgb(out), arg->from_rgb);
  arg->in_luminances = clp_colour_luminances(in->primaries);
  arg->out_luminances = clp_colour_luminances(out->primaries);
  if (!tone_maps)
    return;
  arg->inverse_peak = (float)(1 / clp_peak_light(in));
  g_array_set_size(plan, CLP_TONE_STEPS + 1);
  clp_tone_gains(clp_peak_light(in), &g_array_index(plan, float, 0));
}

static void set_matrix(ClpConversionNumbers *numbers, const ClpLayout *in, const ClpLayout *out) {
  ClpAffine matrix = clp_colour_between(in, out);
  guint per_pixel = clp_layout_is_subsampled(out) ? 1 : out->n_colours;
  for (guint c = 0; c < per_pixel; c++)
    numbers->kind.pixels_mix |= matrix.row[c][(c + 1) % 3] != 0 || matrix.row[c][(c + 2) % 3] != 0;
  numbers->kind.chroma_mixes =
      clp_layout_is_subsampled(out) && (matrix.row[1][0] != 0 || matrix.row[2][0] != 0);
  clp_affine_to_floats(matrix, numbers->arg.matrix);
  numbers->arg.keeps_levels = TRUE;
  for (guint i = 0; i < 4 * out->n_colours; i++)
    numbers->arg.keeps_levels &= matrix.row[i / 4][i % 4] == (i / 4 == i % 4);
}

static void set_levels(ClpConversionNumbers *numbers, const ClpLayout *in, const ClpLayout *out,
                       const ClpConversion *conversion) {
  ClpConversionArg *arg = &numbers->arg;
  double maximum = clp_layout_max(out);
  ClpAffine from_rgb = clp_colour_from_rgb(out);
  numbers->kind.keeps_alpha = in->has_alpha && out->has_alpha;
  numbers->kind.floats = out->sample.is_float;
  numbers->kind.dithers = conversion->how.dither && !out->sample.is_float;
  arg->maximum = (float)maximum;
  arg->alpha_gain = (float)(maximum / clp_layout_max(in));
  arg->border.s[CLP_ALPHA] =
      (float)(maximum * (out->has_alpha ? conversion->border[CLP_ALPHA] : 1));
  for (guint c = 0; c < out->n_colours; c++) {
    arg->border.s[c] = (float)clp_affine_apply(&from_rgb, c, conversion->border);
    if (out->sample.is_float) {
      arg->gain.s[c] = (float)(1 / (maximum * conversion->std[c]));
      arg->bias.s[c] = (float)(-conversion->mean[c] / conversion->std[c]);
    }
  }
}

void clp_conversion_set_colours(ClpConversionNumbers *numbers, const ClpLayout *in,
                                const ClpLayout *out, const ClpConversion *conversion,
                                GArray *plan) {
  if (relights(in, out))
    set_light(numbers, in, out, conversion->tone_maps, plan);
  else
    set_matrix(numbers, in, out);
  set_levels(numbers, in, out, conversion);
}

static gboolean pixels_need_chroma(const ClpConversionNumbers *numbers, const ClpLayout *out) {
  return numbers->kind.pixels_mix || (out->n_colours == 3 && !clp_layout_is_subsampled(out));
}

static gboolean keeps_size(const ClpConversion *conversion) {
  ClpRect from = conversion->from, to = conversion->to;
  return clp_turn_transposes(conversion->how.turn)
             ? from.width == to.height && from.height == to.width
             : from.width == to.width && from.height == to.height;
}

static guint siting_of(const ClpLayout *layout, ClpChromaResampler resampler) {
  return resampler == CLP_RESAMPLE_NEAREST ? SITING_NEAREST
         : layout->chroma_is_left          ? SITING_LEFT
                                           : SITING_CENTRE;
}

/* FALSE unless convert.cl can do the work: pixels stay, and chroma takes one of the usual ways. */
static gboolean set_sitings(ClpConversionNumbers *numbers, const ClpLayout *in,
                            const ClpLayout *out, const ClpConversion *conversion) {
  const ClpComponent *from = &in->component[1], *to = &out->component[1];
  guint rows_aligned = from->y_shift ? 2U << (in->interlaced != 0) : 1;
  if (conversion->how.turn != CLP_TURN_NONE || !keeps_size(conversion) || numbers->kind.bordered ||
      conversion->from.x % (1U << from->x_shift) || conversion->from.y % rows_aligned)
    return FALSE;

  gboolean linear = conversion->how.chroma_resampler == CLP_RESAMPLE_LINEAR;
  gboolean spreads = from->x_shift && (pixels_need_chroma(numbers, out) ||
                                       (to->x_shift && from->y_shift > to->y_shift));
  gboolean gathers =
      to->x_shift && in->n_colours == 3 &&
      (numbers->kind.chroma_mixes || from->x_shift < to->x_shift || from->y_shift < to->y_shift);
  if ((from->x_shift && to->x_shift && in->chroma_is_left != out->chroma_is_left) ||
      (from->y_shift && to->y_shift && in->chroma_is_top != out->chroma_is_top) ||
      (linear && spreads && from->y_shift && in->interlaced) ||
      (linear && gathers && to->y_shift && (in->interlaced || out->chroma_is_top)))
    return FALSE;
  numbers->kind.up_siting = spreads ? siting_of(in, conversion->how.chroma_resampler) : 0;
  numbers->kind.down_siting = gathers ? siting_of(out, conversion->how.chroma_resampler) : 0;
  numbers->arg.far_chroma =
      in->chroma_is_top ? (cl_float2){{0, 0.5F}} : (cl_float2){{0.25F, 0.25F}};
  return TRUE;
}

/* The grid of the frame's pixels or of its chroma, along x or y. */
static ClpGrid grid_of(const ClpFrame *frame, ClpRect part, gboolean of_chroma, gboolean along_y) {
  ClpRaster raster = clp_frame_component(frame, of_chroma ? 1 : 0, NULL);
  const ClpLayout *layout = &frame->layout;
  const ClpComponent *place = &layout->component[of_chroma ? 1 : 0];
  return along_y ? (ClpGrid){part.y, part.height, raster.height, place->y_shift > 0,
                             layout->chroma_is_top}
                 : (ClpGrid){part.x, part.width, raster.width, place->x_shift > 0,
                             layout->chroma_is_left};
}

static gboolean reverses(ClpTurn turn, guint direction) {
  return turn == CLP_TURN_HALF || turn == CLP_TURN_ANTI_TRANSPOSE ||
         turn == (direction == CLP_ACROSS ? CLP_TURN_MIRROR : CLP_TURN_FLIP) ||
         turn == (direction == CLP_ACROSS ? CLP_TURN_ANTICLOCKWISE : CLP_TURN_CLOCKWISE);
}

static void plan_axes(ClpConversionNumbers *numbers, const ClpFrame *in, const ClpFrame *out,
                      const ClpConversion *conversion, guint grid, gboolean of_chroma,
                      GArray *plan) {
  ClpAxis *axes = numbers->arg.axes[grid][of_chroma];
  for (guint direction = CLP_ACROSS; direction <= CLP_DOWN; direction++) {
    ClpAxisShape shape = {
        .in = grid_of(in, conversion->from, of_chroma, direction),
        .out = grid_of(out, conversion->to, grid, direction != (guint)numbers->kind.transposed),
        .reversed = reverses(conversion->how.turn, direction),
        .by_fields = direction == CLP_DOWN && numbers->arg.by_fields,
        .interleaves = direction == CLP_ACROSS && numbers->tuning == CLP_TUNING_GPU,
        .method = conversion->how.method,
        .chroma_resampler = conversion->how.chroma_resampler,
    };
    /* A turn alone is exact: it moves chroma samples as they are, wherever they lie. */
    if (conversion->how.turn != CLP_TURN_NONE && keeps_size(conversion) && shape.in.subsampled &&
        shape.out.subsampled) {
      shape.method = CLP_SCALE_NEAREST;
      shape.in.cosited = shape.out.cosited = FALSE;
    }
    axes[direction] = clp_axis_plan(&shape, plan);
    numbers->most_taps = MAX(numbers->most_taps, axes[direction].taps);
  }
}

static void set_axes(ClpConversionNumbers *numbers, const ClpFrame *in, const ClpFrame *out,
                     const ClpConversion *conversion, GArray *plan) {
  ClpConversionKind *kind = &numbers->kind;
  kind->transposed = clp_turn_transposes(conversion->how.turn);
  numbers->arg.by_fields = in->layout.interlaced && !kind->transposed;
  gboolean in_has_sites = clp_layout_is_subsampled(&in->layout);
  for (guint grid = CLP_ON_PIXELS; grid <= (guint)clp_layout_is_subsampled(&out->layout); grid++) {
    if (grid == CLP_ON_PIXELS || kind->chroma_mixes || !in_has_sites)
      plan_axes(numbers, in, out, conversion, grid, FALSE, plan);
    if (in_has_sites && (grid == CLP_ON_SITES || pixels_need_chroma(numbers, &out->layout)))
      plan_axes(numbers, in, out, conversion, grid, TRUE, plan);
    for (guint along_y = 0; along_y < 2; along_y++) {
      ClpGrid samples = grid_of(out, conversion->to, grid, along_y);
      cl_int *ends = numbers->arg.picture[grid].s + along_y;
      clp_grid_extent(&samples, along_y && out->layout.interlaced, &ends[0], &ends[2]);
    }
  }
  numbers->rereads = conversion->how.method >= CLP_SCALE_CATROM && !keeps_size(conversion);
}

/* Shorts hold 8-bit levels with room for a filter's overshoot, and no weight above 1. */
static gboolean fits_shorts(const ClpConversionNumbers *numbers, const ClpLayout *in,
                            const ClpLayout *out, const GArray *plan) {
  gboolean fits = in->sample.bytes == 1 && out->sample.bytes == 1 && !numbers->kind.relights &&
                  !numbers->kind.dithers && numbers->most_taps <= MOST_TAPS_IN_SHORTS;
  for (guint i = 0; fits && i < 8; i++)
    fits = clp_axis_largest_weight(&numbers->arg.axes[i / 4][i / 2 % 2][i % 2], plan) <= 1;
  return fits;
}

/* FALSE unless resample_avx2.cl can do the work. */
static gboolean set_shuffles(ClpConversionNumbers *numbers, const ClpLayout *in,
                             const ClpFrame *out, gboolean in_shorts, GArray *plan) {
  ClpConversionArg *arg = &numbers->arg;
  guint width = (out->width + STRIP_STEP - 1) / STRIP_STEP * STRIP_STEP, step_bytes = 0;
  gboolean is_finer = !numbers->kind.floats && out->layout.sample.depth > DEEPEST_FROM_SHUFFLES;
  if (numbers->kind.transposed || is_finer)
    return FALSE;
  memset(arg->shuffles, 0, sizeof arg->shuffles);
  for (guint grid = CLP_ON_PIXELS; grid <= CLP_ON_SITES; grid++) {
    for (guint c = 0; c < in->n_colours + in->has_alpha; c += clp_components_together(in, c)) {
      gboolean is_middle = c == 1 || c == 2;
      const ClpAxis *axes = arg->axes[grid][is_middle && clp_layout_is_subsampled(in)];
      ClpShuffles *shuffles = &arg->shuffles[grid][is_middle];
      guint ring_rows = axes[CLP_DOWN].taps << arg->by_fields;
      if (ring_rows > 0 && !shuffles->windows)
        *shuffles = clp_shuffles_plan(&axes[CLP_ACROSS], in, c, width >> grid, in_shorts, plan);
      if (ring_rows > MOST_RING_ROWS || (ring_rows > 0 && !shuffles->windows))
        return FALSE;
      step_bytes +=
          (ring_rows + 1) * (STRIP_STEP >> grid) * clp_components_together(in, c) * sizeof(float);
    }
  }
  arg->strip_width = (int)(RINGS_BYTES / MAX(step_bytes, 1) * STRIP_STEP);
  return TRUE;
}

/* From RGB to 4:2:0, every component would be filtered for luma and again for chroma. It is several
 * times as fast to make each row YUV first. That rounds once more, by half a level, which only a
 * filter with no overshoot keeps so small. */
static gboolean recolours_first(const ClpLayout *in, const ClpLayout *out,
                                const ClpConversion *conversion) {
  return in->model == CLP_MODEL_RGB && in->n_planes == 1 && out->component[1].y_shift &&
         !out->has_alpha && conversion->how.method < CLP_SCALE_CATROM;
}

/* 4:4:4 in the planes of `out`, with U first. */
static ClpLayout recoloured(ClpLayout out) {
  for (guint c = 1; c < CLP_MAX_COLOURS; c++) {
    out.component[c].x_shift = out.component[c].y_shift = 0;
    out.component[c].lane = (c - 1) % out.component[c].step;
  }
  return out;
}

/* The fastest form that resample_avx2.cl has for the work, if any. */
static void choose_shuffles(ClpConversionNumbers *numbers, const ClpLayout *in, const ClpFrame *out,
                            const ClpConversion *conversion, GArray *plan) {
  ClpConversionKind *kind = &numbers->kind;
  gboolean recolours = recolours_first(in, &out->layout, conversion);
  ClpLayout read = recolours ? recoloured(out->layout) : *in;
  kind->in_shorts =
      fits_shorts(numbers, in, &out->layout, plan) && set_shuffles(numbers, &read, out, TRUE, plan);
  if (kind->in_shorts && recolours)
    kind->recoloured_form = clp_layout_form(&read);
  if (kind->in_shorts || set_shuffles(numbers, in, out, FALSE, plan))
    kind->planned_bytes = in->sample.bytes;
}

ClpConversionNumbers clp_conversion_numbers(ClpTuning tuning, const ClpFrame *in,
                                            const ClpFrame *out, const ClpConversion *conversion,
                                            GArray *plan) {
  ClpConversionNumbers numbers = {.tuning = tuning};
  numbers.kind.bordered = conversion->to.width < out->width || conversion->to.height < out->height;
  clp_conversion_set_colours(&numbers, &in->layout, &out->layout, conversion, plan);
  numbers.resamples = !set_sitings(&numbers, &in->layout, &out->layout, conversion);
  if (!numbers.resamples)
    return numbers;
  set_axes(&numbers, in, out, conversion, plan);
  if (tuning == CLP_TUNING_GPU && numbers.most_taps <= MOST_TAPS_ALONE)
    numbers.kind.taps_alone = numbers.most_taps;
  if (tuning == CLP_TUNING_CPU)
    choose_shuffles(&numbers, &in->layout, out, conversion, plan);
  return numbers;
}

void clp_options_add_kind(ClpOptions *options, const ClpConversionKind *kind) {
  clp_options_add(options, "PIXELS_MIX", kind->pixels_mix);
  clp_options_add(options, "CHROMA_MIXES", kind->chroma_mixes);
  clp_options_add(options, "KEEPS_ALPHA", kind->keeps_alpha);
  clp_options_add(options, "DITHERS", kind->dithers);
  clp_options_add(options, "BORDERED", kind->bordered);
  clp_options_add(options, "FLOATS", kind->floats);
  clp_options_add(options, "RELIGHTS", kind->relights);
  clp_options_add(options, "IN_TRANSFER", kind->in_transfer);
  clp_options_add(options, "OUT_TRANSFER", kind->out_transfer);
  clp_options_add(options, "UP_SITING", kind->up_siting);
  clp_options_add(options, "DOWN_SITING", kind->down_siting);
  clp_options_add(options, "TRANSPOSED", kind->transposed);
  clp_options_add(options, "TAPS_ALONE", kind->taps_alone);
  clp_options_add(options, "PLANNED_BYTES", kind->planned_bytes);
  clp_options_add(options, "IN_SHORTS", kind->in_shorts);
  clp_options_add(options, "RECOLOURED_FORM", kind->recoloured_form);
}

gboolean clp_plan_upload(ClpContext *context, const GArray *plan, ClpBuffer **buffer,
                         GError **error) {
  if (plan->len == 0)
    return TRUE;
  g_autoptr(GBytes) contents = g_bytes_new(plan->data, plan->len * sizeof(guint32));
  *buffer = clp_buffer_new_filled(context, contents, error);
  return *buffer != NULL;
}
