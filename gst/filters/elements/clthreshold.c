/* SPDX-License-Identifier: MIT */
/* clthreshold: compares samples with a fixed, measured or local threshold.
 *
 *   gst-launch-1.0 videotestsrc ! clthreshold method=otsu ! clconvertscale ! autovideosink */
#include <math.h>

#include "common/ops/local/adaptive.h"
#include "common/ops/local/per-channel.h"
#include "gst/filters/base/colours.h"
#include "gst/filters/base/measuring.h"
#include "gst/filters/base/readout.h"

typedef enum {
  METHOD_FIXED,
  METHOD_OTSU,
  METHOD_TRIANGLE,
  METHOD_MEAN,
  METHOD_SAUVOLA,
} Method;

typedef struct {
  GstCLMeasuring measuring;
  ClpThresholdMode mode;
  Method method;
  gint threshold, upper, high, low;
  guint block_size;
  gint offset;
  gdouble k;
  gint bits;
  guint level_bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLThreshold, gst_cl_threshold, GST_CL, THRESHOLD, GstCLFilter)

struct _GstCLThreshold {
  GstCLFilter parent;
  GstCLTracker tracker; /* its mappings are buffers that hold T */
  Method method;
  ClpTable *fixed;
  ClpTable *neutral; /* set while the result is a colourless mask */
  GstCLReadout current;
};

G_DEFINE_TYPE(GstCLThreshold, gst_cl_threshold, GST_TYPE_CL_FILTER)

static ClpRange range_of(const GstCLJob *job) {
  return gst_cl_job_range(job, ((const Settings *)job->settings)->measuring.channels);
}

static GstCLDepth depth_of(const GstCLJob *job, const ClpFrame *frame) {
  const Settings *settings = job->settings;
  ClpLayout layout = clp_layout_of_channels(&frame->layout, settings->measuring.channels);
  return gst_cl_depth(&layout, settings->level_bits);
}

static void read_current_threshold(GstElement *element, GValue *value) {
  g_value_set_int(value, gst_cl_readout_get(&GST_CL_THRESHOLD(element)->current, element, 0));
}

static ClpRule rule_for(const GstCLJob *job) {
  const Settings *settings = job->settings;
  ClpRange range = range_of(job);
  return clp_threshold_rule(settings->mode,
                            gst_cl_level(settings->upper, range.in_max, depth_of(job, &job->in)),
                            gst_cl_level(settings->high, range.white, depth_of(job, &job->out)),
                            gst_cl_level(settings->low, range.black, depth_of(job, &job->out)));
}

static gboolean is_mask(ClpRule rule) {
  return rule.below >= 0 && rule.middle >= 0 && rule.above >= 0;
}

/* Black and white leave no room for colour, so a mask of them is the same as with `luma`. */
static ClpChannels channels_for(const GstCLJob *job) {
  ClpChannels channels = ((const Settings *)job->settings)->measuring.channels;
  ClpRule rule = rule_for(job);
  ClpRange range = range_of(job);
  gboolean is_black_and_white = is_mask(rule) && MIN(rule.below, rule.middle) <= (int)range.black &&
                                MAX(rule.below, rule.middle) >= (int)range.white;
  return channels == CLP_CHANNELS_BRIGHTNESS && is_black_and_white ? CLP_CHANNELS_LUMA : channels;
}

static gboolean apply_fixed(GstCLThreshold *self, GstCLJob *job, GError **error) {
  const Settings *settings = job->settings;
  ClpRange range = range_of(job);
  GstCLDepth depth = depth_of(job, &job->in);
  guint threshold = gst_cl_level(settings->threshold, range.in_max / 2, depth);
  if (!self->fixed)
    self->fixed = clp_table_new_threshold(job->context, range, rule_for(job), threshold);
  gst_cl_readout_publish(&self->current, job,
                         (GstCLReadout){.level = {(gint)threshold}, .depth = depth});
  ClpTable *tables[] = {self->fixed, self->fixed, self->fixed};
  return gst_cl_job_map_channels(job, channels_for(job), tables, self->neutral, error);
}

static gpointer find_threshold(const GstCLJob *job, const ClpMeasurement *measurement,
                               GError **error) {
  const Settings *settings = job->settings;
  return clp_find_threshold(job->pass, measurement,
                            settings->method == METHOD_OTSU ? CLP_FIND_OTSU : CLP_FIND_TRIANGLE,
                            error);
}

static gboolean apply_measured(GstCLThreshold *self, GstCLJob *job, GError **error) {
  const GstCLMeasuring *measuring = &((const Settings *)job->settings)->measuring;
  ClpTable *tables[CLP_MAX_COLOURS] = {NULL};
  gboolean ok = gst_cl_tracker_update(&self->tracker, job, measuring, error);
  for (guint c = 0; ok && c < clp_layout_n_channels(&job->in.layout, measuring->channels); c++) {
    tables[c] = clp_table_new_found_threshold(job->pass, self->tracker.mapping[c], range_of(job),
                                              rule_for(job), error);
    ok = tables[c] != NULL;
  }
  ok = ok && gst_cl_job_map_channels(job, channels_for(job), tables, self->neutral, error);
  if (ok)
    gst_cl_readout_publish(&self->current, job,
                           (GstCLReadout){.found = self->tracker.mapping[0],
                                          .count = 1,
                                          .depth = depth_of(job, &job->in)});
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    clp_table_unref(tables[c]);
  return ok;
}

static gboolean threshold_channel(const ClpPass *pass, G_GNUC_UNUSED guint channel,
                                  const ClpRaster *in, const ClpRaster *out, gpointer adaptive,
                                  GError **error) {
  return clp_threshold_adaptive(pass, in, out, adaptive, error);
}

static gboolean apply_local(GstCLThreshold *self, GstCLJob *job, GError **error) {
  const Settings *settings = job->settings;
  double offset = rint(settings->offset * depth_of(job, &job->in).unit);
  ClpAdaptive adaptive = {.rule = rule_for(job),
                          .sauvola = settings->method == METHOD_SAUVOLA,
                          .block_size = settings->block_size,
                          .offset = (int)CLAMP(offset, -G_MAXUINT16, G_MAXUINT16),
                          .k = settings->k};
  ClpChannelOperation operation = {.channels = channels_for(job),
                                   .colourless = self->neutral != NULL,
                                   .visible = job->visible,
                                   .func = threshold_channel,
                                   .data = &adaptive};
  gst_cl_readout_publish(&self->current, job, GST_CL_READOUT_NONE);
  const ClpFrame *in, *out;
  return gst_cl_job_get_frames(job, &in, &out, error) &&
         clp_run_on_channels(job->pass, in, out, &operation, error);
}

static void drop_tables(GstCLThreshold *self) {
  g_clear_pointer(&self->fixed, clp_table_unref);
  g_clear_pointer(&self->neutral, clp_table_unref);
}

static void adopt_settings(GstCLThreshold *self, const GstCLJob *job) {
  const Settings *settings = job->settings;
  if (self->method != settings->method)
    gst_cl_tracker_reset(&self->tracker, GST_CL_RESET_ALL);
  self->method = settings->method;
  drop_tables(self);
  gst_cl_check_channels(job, settings->measuring.channels);
  guint depth = job->in.layout.sample.depth;
  if (is_mask(rule_for(job)) && channels_for(job) == CLP_CHANNELS_LUMA)
    self->neutral = clp_table_new_constant(job->context, depth, 1U << (depth - 1));
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLThreshold *self = GST_CL_THRESHOLD(filter);
  if (job->changed)
    adopt_settings(self, job);
  if (self->method == METHOD_MEAN || self->method == METHOD_SAUVOLA)
    return apply_local(self, job, error);
  return self->method == METHOD_FIXED ? apply_fixed(self, job, error)
                                      : apply_measured(self, job, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  GstCLThreshold *self = GST_CL_THRESHOLD(filter);
  gst_cl_tracker_reset(&self->tracker, reason);
  if (reason == GST_CL_RESET_ALL) {
    drop_tables(self);
    gst_cl_readout_detach(&self->current, GST_ELEMENT(self));
  }
}

static void gst_cl_threshold_init(GstCLThreshold *self) {
  self->tracker =
      (GstCLTracker){.make = find_threshold, .release = (GDestroyNotify)clp_buffer_unref};
  self->current = GST_CL_READOUT_NONE;
}

static void add_choices(GstCLFilterClass *klass) {
  static const GEnumValue modes[] = {
      {CLP_THRESHOLD_BINARY, "High above the threshold, else low", "binary"},
      {CLP_THRESHOLD_BINARY_INV, "Low above the threshold, else high", "binary-inv"},
      {CLP_THRESHOLD_TRUNC, "The threshold above it, else unchanged", "trunc"},
      {CLP_THRESHOLD_TO_ZERO, "Unchanged above the threshold, else low", "to-zero"},
      {CLP_THRESHOLD_TO_ZERO_INV, "Low above the threshold, else unchanged", "to-zero-inv"},
      {CLP_THRESHOLD_RAISE, "Unchanged above the threshold, else the threshold", "raise"},
      {CLP_THRESHOLD_RANGE, "High between the two thresholds, else low", "range"},
      {CLP_THRESHOLD_OUTSIDE, "Low below the two thresholds, high above, else unchanged",
       "outside"},
      {0},
  };
  static const GEnumValue methods[] = {
      {METHOD_FIXED, "The threshold property", "fixed"},
      {METHOD_OTSU, "Otsu's method, for two peaks in the histogram", "otsu"},
      {METHOD_TRIANGLE, "The triangle method, for one peak with a tail", "triangle"},
      {METHOD_MEAN, "The mean around each pixel, less the offset", "mean"},
      {METHOD_SAUVOLA, "Sauvola's method, for dark text in uneven light", "sauvola"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(Settings, mode),
                          g_param_spec_enum("mode", "Mode",
                                            "What the pixels above and below the threshold become. "
                                            "High and low are high-value and low-value",
                                            gst_cl_register_enum("GstCLThresholdMode", modes),
                                            CLP_THRESHOLD_BINARY, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, method),
                          g_param_spec_enum("method", "Method",
                                            "How the threshold is chosen: by hand, from each "
                                            "frame, or for each pixel from its surroundings",
                                            gst_cl_register_enum("GstCLThresholdMethod", methods),
                                            METHOD_FIXED, GST_CL_CONTROLLABLE));
}

static void add_local_properties(GstCLFilterClass *klass) {
  gst_cl_filter_class_add(
      klass, offsetof(Settings, block_size),
      g_param_spec_uint("block-size", "Block size",
                        "With method=mean or sauvola: the side, in pixels, of the square around "
                        "each pixel that sets its threshold. Make it larger than the details to "
                        "keep (even = the next odd number)",
                        3, CLP_MAX_BLOCK_SIZE, 31, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, offset),
      g_param_spec_int("offset", "Offset",
                       "With method=mean: how many levels below the mean the threshold lies. Raise "
                       "it against speckle, and set level-bits=8 on video of more than 8 bits",
                       -G_MAXUINT16, G_MAXUINT16, 5, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, k),
      g_param_spec_double(
          "k", "k",
          "With method=sauvola: how far below the mean an even area's threshold lies, as a "
          "fraction of the mean. Raise it against speckle, or lower it to keep faint text",
          -1, 1, 0.2, GST_CL_CONTROLLABLE));
}

static void gst_cl_threshold_class_init(GstCLThresholdClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass,
                               &(GstCLFilterInfo){
                                   .name = "OpenCL threshold",
                                   .description = "Applies a fixed, automatic or local threshold",
                                   .settings_size = sizeof(Settings),
                               });
  gst_cl_filter_class_state_range(klass);
  klass->process = process;
  klass->reset = reset;

  add_choices(klass);
  add_local_properties(klass);
  gst_cl_add_measuring_properties(klass, offsetof(Settings, measuring));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, threshold),
      gst_cl_level_param("threshold", "Threshold",
                         "With method=fixed: the level that divides dark pixels from bright ones, "
                         "which lie above it (-1 = half the highest level)"));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, upper),
      gst_cl_level_param("upper-threshold", "Upper threshold",
                         "With mode=range or outside: the top of the range that starts above the "
                         "threshold (-1 = the highest level)"));
  gst_cl_filter_class_add(klass, offsetof(Settings, high),
                          gst_cl_level_param("high-value", "High value",
                                             "The level written where mode says high, such as for "
                                             "the bright pixels of a mask (-1 = white)"));
  gst_cl_filter_class_add(klass, offsetof(Settings, low),
                          gst_cl_level_param("low-value", "Low value",
                                             "The level written where mode says low, such as for "
                                             "the dark pixels of a mask (-1 = black)"));
  gst_cl_add_readout_property(
      klass, "current-threshold", "Current threshold",
      "The threshold used for the last frame (-1 = none yet, or a local method)",
      read_current_threshold);
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
  gst_cl_add_level_bits_property(klass, offsetof(Settings, level_bits));
}
