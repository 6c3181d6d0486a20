/* SPDX-License-Identifier: MIT */
#include "common/ops/local/per-channel.h"

#include "common/fusion/brightness.h"
#include "common/fusion/map.h"
#include "common/fusion/rgb.h"
#include "common/image/channels.h"

ClpOptions clp_gray_options(const ClpRaster *in, const ClpRaster *out) {
  ClpOptions options = {0};
  clp_options_add(&options, "IN_BYTES", in->sample.bytes);
  if (out)
    clp_options_add(&options, "OUT_BYTES", out->sample.bytes);
  return options;
}

static ClpRaster part_of(const ClpFrame *planes, guint channel, ClpRect part) {
  return clp_frame_component(planes, channel, part.width ? &part : NULL);
}

/* Hidden samples are copied, or are 0 where the depth changes. */
static gboolean fill_hidden(const ClpPass *pass, const ClpRaster *in, const ClpRaster *out,
                            GError **error) {
  ClpMap map = clp_map_new();
  if (in->sample.depth != out->sample.depth)
    map = (ClpMap){0};
  return clp_map_raster(pass, in, out, &map, error);
}

static gboolean change_planes(const ClpPass *pass, const ClpFrame *from, const ClpFrame *to,
                              const ClpChannelOperation *operation, GError **error) {
  gboolean ok = TRUE;
  for (guint c = 0; ok && c < from->layout.n_colours; c++) {
    ClpRaster in = clp_frame_plane(from, c), out = clp_frame_plane(to, c);
    ClpRaster source = part_of(from, c, operation->visible),
              result = part_of(to, c, operation->visible);
    gboolean is_all = source.width == in.width && source.height == in.height;
    ok = (is_all || fill_hidden(pass, &in, &out, error)) &&
         operation->func(pass, c, &source, &result, operation->data, error);
  }
  return ok;
}

static gboolean change_channels(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                                ClpChannels channels, const ClpChannelOperation *operation,
                                GError **error) {
  ClpFrame from, to;
  g_autoptr(ClpBuffer) split = NULL;
  g_autoptr(ClpBuffer) changed = NULL;
  return clp_channels_split(pass, in, channels, &from, &split, error) &&
         clp_channels_prepare(pass->context, out, channels, &to, &changed, error) &&
         change_planes(pass, &from, &to, operation, error) &&
         (!changed || clp_channels_join(pass, in, &to, operation->colourless, out, error));
}

static gboolean change_brightness(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                                  const ClpChannelOperation *operation, GError **error) {
  ClpFrame from;
  g_autoptr(ClpBuffer) split = NULL;
  if (!clp_channels_split(pass, in, CLP_CHANNELS_LUMA, &from, &split, error))
    return FALSE;
  ClpFrame to = from;
  g_autoptr(ClpBuffer) changed = clp_frame_allocate(pass->context, &to, error);
  return changed && change_planes(pass, &from, &to, operation, error) &&
         clp_brightness_join(pass, in, &to, out, error);
}

static gboolean change_rgb(const ClpPass *pass, const ClpFrame *in, const ClpFrame *out,
                           const ClpChannelOperation *operation, GError **error) {
  ClpFrame from, to;
  g_autoptr(ClpBuffer) split = clp_rgb_split(pass, in, &from, error);
  g_autoptr(ClpBuffer) changed = split ? clp_rgb_prepare(pass->context, out, &to, error) : NULL;
  return changed && change_planes(pass, &from, &to, operation, error) &&
         clp_rgb_join(pass, in, &to, out, error);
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
  ClpChannels channels = clp_channels_in(layout, operation->channels);
  if (channels == CLP_CHANNELS_RGB)
    return change_rgb(pass, in, out, operation, error);
  if (channels == CLP_CHANNELS_BRIGHTNESS)
    return change_brightness(pass, in, out, operation, error);
  guint written = layout->n_planes;
  gboolean ok;
  if (layout->model == CLP_MODEL_YUV && layout->n_planes > 1 && channels == CLP_CHANNELS_LUMA) {
    ClpFrame from = clp_frame_first_plane(in), to = clp_frame_first_plane(out);
    ok = change_channels(pass, &from, &to, channels, operation, error);
    written = 1;
  } else {
    ok = change_channels(pass, in, out, channels, operation, error);
    if (clp_channels_are_planar(layout, channels))
      written = layout->n_colours;
  }
  for (guint plane = written; ok && plane < layout->n_planes; plane++)
    ok = pass_on(pass, in, out, plane, operation->colourless && plane != CLP_ALPHA, error);
  return ok;
}
