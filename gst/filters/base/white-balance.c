/* SPDX-License-Identifier: MIT */
#include "white-balance.h"

#include <math.h>

#define FIELD(name) (offset + offsetof(GstCLWhiteBalance, name))

GParamSpec *gst_cl_gain_param(const char *name, const char *nick, const char *blurb) {
  return g_param_spec_double(name, nick, blurb, 0, CLP_MAX_GAIN, 1, GST_CL_CONTROLLABLE);
}

static void add_current_gain(GstCLFilterClass *klass, const char *name, const char *nick,
                             void (*read)(GstElement *, GValue *)) {
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){.read = read,
                           .pspec = g_param_spec_double(
                               name, nick, "The gain that the last frame got, given or measured", 0,
                               CLP_MAX_GAIN, 1, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)});
}

void gst_cl_add_white_balance_properties(GstCLFilterClass *klass, gsize offset,
                                         void (*read_red)(GstElement *, GValue *),
                                         void (*read_blue)(GstElement *, GValue *)) {
  static const GEnumValue modes[] = {
      {GST_CL_WHITE_BALANCE_MANUAL, "By red-gain and blue-gain", "manual"},
      {GST_CL_WHITE_BALANCE_AUTO, "So that the mean of what is not clipped is gray", "auto"},
      {0},
  };
  gst_cl_filter_class_add(klass, FIELD(mode),
                          g_param_spec_enum("white-balance", "White balance",
                                            "Where the gains of red and blue come from",
                                            gst_cl_register_enum("GstCLWhiteBalance", modes),
                                            GST_CL_WHITE_BALANCE_MANUAL, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, FIELD(red_gain),
      gst_cl_gain_param("red-gain", "Red gain", "With white-balance=manual: multiplies red"));
  gst_cl_filter_class_add(
      klass, FIELD(blue_gain),
      gst_cl_gain_param("blue-gain", "Blue gain", "With white-balance=manual: multiplies blue"));
  add_current_gain(klass, "current-red-gain", "Current red gain", read_red);
  add_current_gain(klass, "current-blue-gain", "Current blue gain", read_blue);
  gst_cl_add_roi_properties(klass, FIELD(measuring));
  gst_cl_add_smoothing_properties(klass, FIELD(measuring));
}

static gboolean measure(GstCLGains *gains, GstCLJob *job, const GstCLMeasuring *measuring,
                        const ClpMosaic *mosaic, GError **error) {
  const ClpFrame *pixels;
  if (!gst_cl_job_get_frames(job, &pixels, NULL, error))
    return FALSE;
  g_autoptr(ClpBuffer) previous = g_steal_pointer(&gains->measured);
  gains->measured = clp_gray_world(job->pass, pixels, mosaic,
                                   gst_cl_clip_roi(job, &measuring->roi, &gains->warned),
                                   job->follows_on ? previous : NULL, measuring->smoothing, error);
  return gains->measured != NULL;
}

gboolean gst_cl_gains_update(GstCLGains *gains, GstCLJob *job, const GstCLWhiteBalance *settings,
                             const ClpMosaic *mosaic, ClpGains *result, GError **error) {
  if (settings->mode == GST_CL_WHITE_BALANCE_MANUAL)
    g_clear_pointer(&gains->measured, clp_buffer_unref);
  else if (!(settings->measuring.freeze && gains->measured) &&
           !measure(gains, job, &settings->measuring, mosaic, error))
    return FALSE;
  *result = (ClpGains){settings->red_gain, settings->blue_gain, gains->measured};
  gst_cl_readout_publish(&gains->current, job,
                         (GstCLReadout){.level = {(gint)rint(result->red * CLP_GAIN_UNITS),
                                                  (gint)rint(result->blue * CLP_GAIN_UNITS)},
                                        .found = gains->measured,
                                        .count = 2});
  return TRUE;
}

void gst_cl_gains_read(GstCLGains *gains, GstElement *element, guint index, GValue *value) {
  gint units = gst_cl_readout_get(&gains->current, element, index);
  g_value_set_double(value, units < 0 ? 1 : (double)units / CLP_GAIN_UNITS);
}

void gst_cl_gains_clear(GstCLGains *gains, GstElement *element) {
  g_clear_pointer(&gains->measured, clp_buffer_unref);
  gains->warned = FALSE;
  gst_cl_readout_detach(&gains->current, element);
}
