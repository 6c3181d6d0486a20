/* SPDX-License-Identifier: MIT */
#include "common/ops/local/per-channel.h"

#include "common/fusion/map.h"
#include "common/image/channels.h"

ClpOptions clp_gray_options(const ClpRaster *in, const ClpRaster *out) {
  ClpOptions options = {0};
  clp_options_add(&options, "IN_BYTES", in->sample.bytes);
  if (out)
    clp_options_add(&options, "OUT_BYTES", out->sample.bytes);
  return options;
}

static gboolean change_channels(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                                const ClpChannelOperation *operation, GError **error) {
  ClpFrame from, to;
  g_autoptr(ClpBuffer) split = NULL;
  g_autoptr(ClpBuffer) changed = NULL;
  gboolean ok = clp_channels_split(pass, in, operation->channels, &from, &split, error) &&
                clp_channels_prepare(pass->context, out, operation->channels, &to, &changed, error);
  for (guint c = 0; ok && c < from.layout.n_colours; c++) {
    ClpRaster source = clp_frame_plane(&from, c), result = clp_frame_plane(&to, c);
    ok = operation->func(pass, c, &source, &result, operation->data, error);
  }
  return ok && (!changed || clp_channels_join(pass, in, &to, operation->colourless, out, error));
}

/* Copies a plane that the operation leaves alone, or makes it neutral chroma. */
static gboolean pass_on(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out, guint plane,
                        gboolean neutralizes, GError **error) {
  cl_int neutral = 1 << (out->layout.sample.depth - 1);
  ClpMap map = clp_map_new();
  for (guint lane = 0; neutralizes && lane < CLP_MAX_LANES; lane++) {
    map.rule[lane] = (ClpRule){.below = neutral, .middle = neutral, .above = neutral};
    map.copied[lane] = FALSE;
  }
  ClpRaster from = clp_frame_plane(in, plane), to = clp_frame_plane(out, plane);
  return clp_map_raster(pass, &from, &to, &map, error);
}

gboolean clp_run_on_channels(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                             const ClpChannelOperation *operation, GError **error) {
  const ClpLayout *layout = &in->layout;
  guint written = layout->n_planes;
  gboolean ok;
  if (layout->model == CLP_MODEL_YUV && layout->n_planes > 1 &&
      operation->channels == CLP_CHANNELS_LUMA) {
    ClpFrame from = clp_frame_first_plane(in), to = clp_frame_first_plane(out);
    ok = change_channels(pass, &from, &to, operation, error);
    written = 1;
  } else {
    ok = change_channels(pass, in, out, operation, error);
    if (clp_channels_are_planar(layout, operation->channels))
      written = layout->n_colours;
  }
  for (guint plane = written; ok && plane < layout->n_planes; plane++)
    ok = pass_on(pass, in, out, plane, operation->colourless && plane != CLP_ALPHA, error);
  return ok;
}
