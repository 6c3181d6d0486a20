/* SPDX-License-Identifier: MIT */
#include "common/image/channels.h"

#include "common/image/pixels.h"

gboolean clp_channels_are_planar(const ClpLayout *layout, ClpChannels channels) {
  guint last = clp_layout_n_channels(layout, channels) - 1;
  return layout->component[last].step == 1 && layout->sample.shift == 0 &&
         !layout->sample.big_endian &&
         (layout->model != CLP_MODEL_RGB || channels == CLP_CHANNELS_EACH);
}

gboolean clp_channels_prepare(ClpContext *context, const ClpFrame *frame, ClpChannels channels,
                              ClpFrame *planes, ClpBuffer **storage, GError **error) {
  guint count = clp_layout_n_channels(&frame->layout, channels);
  *planes =
      (ClpFrame){clp_layout_planar(&frame->layout, count), frame->width, frame->height, {{0}}};
  for (guint c = 0; c < count; c++)
    planes->plane[c] = frame->plane[frame->layout.component[c].plane];
  return clp_channels_are_planar(&frame->layout, channels) ||
         (*storage = clp_frame_allocate(context, planes, error));
}

static void start_call(ClpCall *call, const ClpFrame *in, const ClpFrame *planes) {
  clp_call_start(call);
  clp_options_add(&call->options, "OF_GRAY",
                  in->layout.model == CLP_MODEL_RGB && planes->layout.n_colours == 1);
  clp_call_add_frame(call, "IN_", in);
  clp_call_add_frame(call, "PLANES_", planes);
}

gboolean clp_channels_split(const ClpPass *pass, const ClpFrame *frame, ClpChannels channels,
                            ClpFrame *planes, ClpBuffer **storage, GError **error) {
  if (!clp_channels_prepare(pass->context, frame, channels, planes, storage, error))
    return FALSE;
  if (!*storage)
    return TRUE;
  ClpCall call;
  start_call(&call, frame, planes);
  return clp_call_run_on_blocks(pass, &call, "image/channels.cl", "split_channels", frame, error);
}

gboolean clp_channels_join(const ClpPass *pass, const ClpFrame *in, const ClpFrame *planes,
                           gboolean colourless, const ClpFrame *out, GError **error) {
  ClpCall call;
  start_call(&call, in, planes);
  clp_call_add_frame(&call, "OUT_", out);
  CLP_CALL_ADD(&call, colourless);
  return clp_call_run_on_blocks(pass, &call, "image/channels.cl", "join_channels", in, error);
}

ClpFrame clp_frame_first_plane(const ClpFrame *frame) {
  ClpFrame gray = {clp_layout_planar(&frame->layout, 1),
                   frame->width,
                   frame->height,
                   {frame->plane[frame->layout.component[0].plane]}};
  gray.layout.sample = frame->layout.sample;
  return gray;
}
