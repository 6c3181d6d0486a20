/* SPDX-License-Identifier: MIT */
#include "common/ops/local/channels.h"

#include "common/fusion/map.h"
#include "common/runtime/storage.h"

#define ROW_ALIGNMENT 16

typedef struct {
  const ClpPass *pass;
  const ClpFrame *in, *out;
  const ClpChannelOperation *operation;
} Run;

ClpOptions clp_gray_options(const ClpRaster *in, const ClpRaster *out) {
  ClpOptions options = {0};
  clp_options_add(&options, "IN_BYTES", in->sample.bytes);
  if (out)
    clp_options_add(&options, "OUT_BYTES", out->sample.bytes);
  return options;
}

static gboolean is_plain(const ClpRaster *raster) {
  return raster->lanes == 1 && raster->sample.shift == 0 && !raster->sample.big_endian;
}

/* Moves `raster` to a new work buffer, which the caller unrefs once its launches are queued. */
static ClpBuffer *move_to_work(ClpContext *context, ClpRaster *raster, GError **error) {
  size_t row = (size_t)raster->width * raster->lanes * raster->sample.bytes;
  size_t stride = (row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
  ClpBuffer *buffer = clp_buffer_new_work(context, stride * raster->height, error);
  raster->plane = (ClpPlane){.mem = clp_buffer_address(buffer).mem, .stride = stride};
  return buffer;
}

static ClpBuffer *move_to_plain(ClpContext *context, ClpRaster *raster, GError **error) {
  raster->lanes = 1;
  raster->sample = (ClpSampleType){.bytes = raster->sample.bytes, .depth = raster->sample.depth};
  return move_to_work(context, raster, error);
}

static gboolean is_rgb_luma(const Run *run) {
  return run->in->layout.model == CLP_MODEL_RGB && run->operation->channels == CLP_CHANNELS_LUMA;
}

static gboolean is_changed(const Run *run, guint component) {
  return component < clp_layout_n_channels(&run->in->layout, run->operation->channels);
}

static guint neutral_chroma(const ClpLayout *layout) {
  return 1U << (layout->sample.depth - 1);
}

static gboolean extract(const Run *run, guint channel, const ClpRaster *gray, GError **error) {
  ClpRaster from = clp_frame_component(run->in, channel, NULL);
  cl_uint4 weights = {{0}};
  if (is_rgb_luma(run))
    weights = clp_layout_luma_weights(&run->in->layout);
  else
    weights.s[run->in->layout.component[channel].lane] = 1 << 15;
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", &from);
  clp_options_add_raster(&options, "OUT_", gray);
  ClpKernel *kernel = clp_kernel_get(run->pass, "local/channel.cl", "extract", &options, error);
  const ClpArg args[] = {CLP_ARG_PLANE(from.plane), CLP_ARG_GRAY(*gray), CLP_ARG_STRUCT(weights)};
  return kernel &&
         clp_kernel_launch(run->pass, kernel, clp_walk_groups(run->pass->context, kernel, &from),
                           args, G_N_ELEMENTS(args), error);
}

/* As in kernels/local/channel.cl. */
typedef struct {
  cl_uint4 kept, taken, constant_bits;
} LaneMasks;

static LaneMasks lane_masks(const Run *run, guint channel, guint lanes) {
  const ClpLayout *layout = &run->out->layout;
  gboolean drops_chroma = run->operation->colourless && !is_changed(run, 1);
  LaneMasks masks = {.kept = {{G_MAXUINT16, G_MAXUINT16, G_MAXUINT16, G_MAXUINT16}}};
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpComponent *component = &layout->component[c];
    gboolean taken = c == channel || is_rgb_luma(run);
    if (component->plane != layout->component[channel].plane || !(taken || drops_chroma))
      continue;
    for (guint lane = component->lane; lane < lanes; lane += component->step) {
      masks.kept.s[lane] = 0;
      masks.taken.s[lane] = taken ? G_MAXUINT16 : 0;
      masks.constant_bits.s[lane] = taken ? 0 : neutral_chroma(layout) << layout->sample.shift;
    }
  }
  return masks;
}

/* `to` is the plane `from` with `channel` replaced by `gray`. */
static gboolean merge(const Run *run, guint channel, const ClpRaster *from, ClpRaster gray,
                      const ClpRaster *to, GError **error) {
  gray.lanes = to->lanes / run->out->layout.component[channel].step;
  ClpOptions options = {0};
  clp_options_add_raster(&options, "IN_", from);
  clp_options_add_raster(&options, "AUX_", &gray);
  clp_options_add_raster(&options, "OUT_", to);
  clp_options_add(&options, "ADDS_CHANGE", is_rgb_luma(run) && !run->operation->colourless);
  ClpKernel *kernel = clp_kernel_get(run->pass, "local/channel.cl", "merge", &options, error);
  cl_uint4 weights = clp_layout_luma_weights(&run->in->layout);
  LaneMasks masks = lane_masks(run, channel, to->lanes);
  const ClpArg args[] = {
      CLP_ARG_PLANE(from->plane),
      CLP_ARG_PLANE(gray.plane),
      CLP_ARG_GRAY(*to),
      CLP_ARG_STRUCT(weights),
      CLP_ARG_STRUCT(masks.kept),
      CLP_ARG_STRUCT(masks.taken),
      CLP_ARG_STRUCT(masks.constant_bits),
  };
  return kernel &&
         clp_kernel_launch(run->pass, kernel, clp_walk_groups(run->pass->context, kernel, to), args,
                           G_N_ELEMENTS(args), error);
}

static gboolean change_channel(const Run *run, guint channel, const ClpRaster *from,
                               const ClpRaster *to, GError **error) {
  ClpRaster in = clp_frame_component(run->in, channel, NULL);
  ClpRaster out = clp_frame_component(run->out, channel, NULL);
  g_autoptr(ClpBuffer) extracted = NULL;
  g_autoptr(ClpBuffer) result = NULL;
  if (!is_plain(&in)) {
    extracted = move_to_plain(run->pass->context, &in, error);
    if (!extracted || !extract(run, channel, &in, error))
      return FALSE;
  }
  if (!is_plain(&out)) {
    /* An odd row of YUY2 ends in a luma that is no pixel's. It must not show an older frame. */
    gboolean has_spare_sample = out.width * out.lanes < to->width * to->lanes;
    result = move_to_plain(run->pass->context, &out, error);
    if (!result ||
        (has_spare_sample && !clp_zero(run->pass, clp_buffer_address(result), result->size, error)))
      return FALSE;
  }
  return run->operation->func(run->pass, channel, &in, &out, run->operation->data, error) &&
         (!result || merge(run, channel, from, out, to, error));
}

static gboolean pass_chroma(const Run *run, const ClpRaster *from, const ClpRaster *to,
                            GError **error) {
  cl_int neutral = (cl_int)neutral_chroma(&run->out->layout);
  ClpMap map = clp_map_new();
  for (guint lane = 0; run->operation->colourless && lane < CLP_MAX_LANES; lane++) {
    map.rule[lane] = (ClpRule){.below = neutral, .middle = neutral, .above = neutral};
    map.copied[lane] = FALSE;
  }
  return clp_map_raster(run->pass, from, to, &map, error);
}

static gboolean run_on_plane(const Run *run, guint plane, GError **error) {
  guint channels[CLP_MAX_COLOURS], count = 0;
  for (guint c = 0; is_changed(run, c); c++)
    if (run->in->layout.component[c].plane == plane)
      channels[count++] = c;
  ClpRaster from = clp_frame_plane(run->in, plane), out = clp_frame_plane(run->out, plane);
  if (count == 0)
    return pass_chroma(run, &from, &out, error);

  /* A merge in place would not vectorise, so they alternate with a spare and end in the output. */
  ClpRaster spare = out;
  g_autoptr(ClpBuffer) buffer = count > 1 ? move_to_work(run->pass->context, &spare, error) : NULL;
  gboolean ok = count == 1 || buffer;
  for (guint i = 0; ok && i < count; i++) {
    const ClpRaster *to = (count - i) % 2 ? &out : &spare;
    ok = change_channel(run, channels[i], &from, to, error);
    from = *to;
  }
  return ok;
}

gboolean clp_run_on_channels(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                             const ClpChannelOperation *operation, GError **error) {
  Run run = {pass, in, out, operation};
  gboolean ok = TRUE;
  for (guint plane = 0; ok && plane < in->layout.n_planes; plane++)
    ok = run_on_plane(&run, plane, error);
  return ok;
}
