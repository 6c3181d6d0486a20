/* SPDX-License-Identifier: MIT */
/* clclahe: contrast-limited adaptive histogram equalization.
 *
 *   gst-launch-1.0 videotestsrc ! clclahe clip-limit=3 ! clconvertscale ! autovideosink */
#include "common/ops/local/clahe.h"
#include "common/ops/local/per-channel.h"
#include "gst/filters/base/colours.h"
#include "gst/filters/base/measuring.h"

typedef struct {
  GstCLMeasuring measuring;
  gdouble clip_limit;
  guint tiles_x, tiles_y;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLClahe, gst_cl_clahe, GST_CL, CLAHE, GstCLFilter)

struct _GstCLClahe {
  GstCLFilter parent;
  ClpClaheSettings settings; /* this frame's */
  ClpChannels channels;
  ClpRect visible;
  ClpClaheTracker trackers[CLP_MAX_COLOURS];
};

G_DEFINE_TYPE(GstCLClahe, gst_cl_clahe, GST_TYPE_CL_FILTER)

static void reset(GstCLFilter *filter, GstCLReset reason) {
  GstCLClahe *self = GST_CL_CLAHE(filter);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    if (reason == GST_CL_RESET_ALL)
      clp_clahe_tracker_clear(&self->trackers[c]);
    else
      clp_clahe_tracker_flush(&self->trackers[c]);
  }
}

static gboolean equalize_channel(const ClpPass *pass, guint channel, const ClpRaster *in,
                                 const ClpRaster *out, gpointer data, GError **error) {
  GstCLClahe *self = data;
  return clp_clahe_track(pass, &self->trackers[channel], in, out, &self->settings, error);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLClahe *self = GST_CL_CLAHE(filter);
  const Settings *settings = job->settings;
  gst_cl_check_channels(job, settings->measuring.channels);
  if (self->channels != settings->measuring.channels || self->visible.width != job->visible.width ||
      self->visible.height != job->visible.height)
    reset(filter, GST_CL_RESET_ALL);
  self->channels = settings->measuring.channels;
  self->visible = job->visible;
  ClpRange range = gst_cl_job_range(job, self->channels);
  self->settings = (ClpClaheSettings){
      .clahe = {settings->clip_limit, settings->tiles_x, settings->tiles_y, MAX(settings->bits, 0)},
      .smoothing = settings->measuring.smoothing,
      .freeze = settings->measuring.freeze,
      .black = range.black,
      .white = range.white,
  };
  ClpChannelOperation operation = {
      .channels = self->channels, .visible = job->visible, .func = equalize_channel, .data = self};
  const ClpFrame *in, *out;
  return gst_cl_job_get_frames(job, &in, &out, error) &&
         clp_run_on_channels(job->pass, in, out, &operation, error);
}

static void gst_cl_clahe_init(G_GNUC_UNUSED GstCLClahe *self) {}

static GParamSpec *tiles_param(const char *name, const char *nick, const char *blurb) {
  return g_param_spec_uint(name, nick, blurb, 1, CLP_CLAHE_MAX_TILES, 8, GST_CL_CONTROLLABLE);
}

static void gst_cl_clahe_class_init(GstCLClaheClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL CLAHE",
                                          .description = "Raises local contrast, up to a limit",
                                          .settings_size = sizeof(Settings),
                                      });
  gst_cl_filter_class_state_range(klass);
  klass->process = process;
  klass->reset = reset;

  gst_cl_add_channels_property(klass, offsetof(Settings, measuring));
  gst_cl_add_smoothing_properties(klass, offsetof(Settings, measuring));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, clip_limit),
      g_param_spec_double("clip-limit", "Clip limit",
                          "About how many times the contrast may be raised. More shows more detail "
                          "and more noise; 2 to 4 is usual (0 = no limit)",
                          0, 65536, 2, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, tiles_x),
                          tiles_param("tiles-x", "Tiles x",
                                      "How many tiles, each with its own contrast, lie across the "
                                      "frame. More bring out smaller details"));
  gst_cl_filter_class_add(klass, offsetof(Settings, tiles_y),
                          tiles_param("tiles-y", "Tiles y",
                                      "How many tiles, each with its own contrast, lie down the "
                                      "frame. More bring out smaller details"));
  gst_cl_filter_class_add(klass, offsetof(Settings, bits),
                          g_param_spec_int("bits", "Bits",
                                           "How many bits of each input sample the camera really "
                                           "fills, such as 12 or 14 in GRAY16 (-1 or 0 = all)",
                                           -1, 16, -1, GST_CL_CONTROLLABLE));
}
