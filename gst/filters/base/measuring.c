/* SPDX-License-Identifier: MIT */
#include "measuring.h"

#define FIELD(name) (offset + offsetof(GstCLMeasuring, name))

void gst_cl_add_channels_property(GstCLFilterClass *klass, gsize offset) {
  static const GEnumValue values[] = {
      {CLP_CHANNELS_LUMA, "Only the luma: brightening makes colours paler", "luma"},
      {CLP_CHANNELS_EACH, "Each stored component on its own, U and V too", "each"},
      {CLP_CHANNELS_BRIGHTNESS, "The luma, with the colour following, so hue and saturation hold",
       "brightness"},
      {CLP_CHANNELS_RGB, "Red, green and blue on their own, in YUV too", "rgb"},
      {0},
  };
  gst_cl_filter_class_add(klass, FIELD(channels),
                          g_param_spec_enum("channels", "Channels",
                                            "How colour video is treated. Use brightness to keep "
                                            "its colours, or rgb to take out a colour cast as well",
                                            gst_cl_register_enum("GstCLChannels", values),
                                            CLP_CHANNELS_LUMA, GST_CL_CONTROLLABLE));
}

void gst_cl_check_channels(const GstCLJob *job, ClpChannels channels) {
  if (job->changed && channels == CLP_CHANNELS_EACH && job->in.layout.model == CLP_MODEL_YUV)
    gst_cl_job_warn_once(job,
                         "channels=each changes U and V of YUV video as if they were gray, "
                         "which gives false colours. Use channels=rgb or channels=brightness.");
}

static GParamSpec *roi_param(const char *name, const char *nick, const char *blurb) {
  return g_param_spec_uint(name, nick, blurb, 0, G_MAXINT, 0, GST_CL_CONTROLLABLE);
}

void gst_cl_add_roi_properties(GstCLFilterClass *klass, gsize offset) {
  gst_cl_filter_class_add(
      klass, FIELD(roi.x),
      roi_param("roi-x", "ROI x", "Left edge, in pixels, of the region that is measured"));
  gst_cl_filter_class_add(
      klass, FIELD(roi.y),
      roi_param("roi-y", "ROI y", "Top edge, in pixels, of the region that is measured"));
  gst_cl_filter_class_add(
      klass, FIELD(roi.width),
      roi_param("roi-width", "ROI width",
                "Width of the region that is measured (0 = to the right edge)"));
  gst_cl_filter_class_add(
      klass, FIELD(roi.height),
      roi_param("roi-height", "ROI height",
                "Height of the region that is measured (0 = to the bottom edge)"));
}

void gst_cl_add_smoothing_properties(GstCLFilterClass *klass, gsize offset) {
  gst_cl_filter_class_add(
      klass, FIELD(smoothing),
      g_param_spec_double("smoothing", "Smoothing",
                          "How slowly the adjustment follows the scene, against flicker. 0 follows "
                          "each frame at once, and 0.9 takes about ten frames",
                          0, 1, 0, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, FIELD(freeze),
      g_param_spec_boolean("freeze", "Freeze",
                           "Stop following the scene, and keep the current adjustment", FALSE,
                           GST_CL_CONTROLLABLE));
}

void gst_cl_add_measuring_properties(GstCLFilterClass *klass, gsize offset) {
  gst_cl_add_channels_property(klass, offset);
  gst_cl_add_roi_properties(klass, offset);
  gst_cl_add_smoothing_properties(klass, offset);
}

ClpRect gst_cl_clip_roi(const GstCLJob *job, const ClpRect *roi, gboolean *warned) {
  const ClpRect *visible = &job->visible;
  gboolean outside = roi->x >= visible->width || roi->y >= visible->height;
  if (outside && !*warned && job->buffer)
    GST_ELEMENT_WARNING(job->element, RESOURCE, SETTINGS,
                        ("The ROI at %u,%u is outside the %ux%u frame, so the whole frame is "
                         "measured. Lower roi-x or roi-y.",
                         roi->x, roi->y, visible->width, visible->height),
                        (NULL));
  *warned = outside && job->buffer;
  if (outside)
    return *visible;
  guint width = visible->width - roi->x, height = visible->height - roi->y;
  return (ClpRect){visible->x + roi->x, visible->y + roi->y,
                   roi->width ? MIN(roi->width, width) : width,
                   roi->height ? MIN(roi->height, height) : height};
}

static gpointer make_mapping(GstCLTracker *tracker, GstCLJob *job, const GstCLMeasuring *measuring,
                             guint channel, const ClpRect *roi, GError **error) {
  g_auto(ClpHistogram) histogram = {0};
  ClpMeasurement measurement = {NULL, &tracker->history[channel], measuring->smoothing, channel};
  gboolean is_luma =
      measuring->channels == CLP_CHANNELS_LUMA || measuring->channels == CLP_CHANNELS_BRIGHTNESS;
  if (tracker->shortcut && is_luma && !gst_cl_job_input_is_deferred(job)) {
    const ClpFrame *frame;
    if (!gst_cl_job_get_frames(job, &frame, NULL, error))
      return NULL;
    ClpRaster luma = clp_frame_component(frame, 0, roi);
    return tracker->shortcut(job, &luma, &measurement, error);
  }
  measurement.histogram = &histogram;
  return gst_cl_job_measure(job, measuring->channels, channel, roi, &histogram, error)
             ? tracker->make(job, &measurement, error)
             : NULL;
}

gboolean gst_cl_tracker_update(GstCLTracker *tracker, GstCLJob *job,
                               const GstCLMeasuring *measuring, GError **error) {
  if (tracker->channels != measuring->channels)
    gst_cl_tracker_reset(tracker, GST_CL_RESET_ALL);
  tracker->channels = measuring->channels;
  if (measuring->freeze && tracker->mapping[0])
    return TRUE;

  ClpRect roi = gst_cl_clip_roi(job, &measuring->roi, &tracker->warned);
  for (guint c = 0; c < clp_layout_n_channels(&job->in.layout, measuring->channels); c++) {
    g_clear_pointer(&tracker->mapping[c], tracker->release);
    tracker->mapping[c] = make_mapping(tracker, job, measuring, c, &roi, error);
    if (!tracker->mapping[c])
      return FALSE;
  }
  return TRUE;
}

gboolean gst_cl_tracker_apply(GstCLTracker *tracker, GstCLJob *job, const GstCLMeasuring *measuring,
                              GError **error) {
  if (!gst_cl_tracker_update(tracker, job, measuring, error))
    return FALSE;
  ClpTable *tables[] = {tracker->mapping[0], tracker->mapping[1], tracker->mapping[2]};
  return gst_cl_job_map_channels(job, measuring->channels, tables, NULL, error);
}

void gst_cl_tracker_reset(GstCLTracker *tracker, GstCLReset reason) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    clp_history_reset(&tracker->history[c]);
    if (reason == GST_CL_RESET_ALL)
      g_clear_pointer(&tracker->mapping[c], tracker->release);
  }
  if (reason == GST_CL_RESET_ALL)
    tracker->warned = FALSE;
}
