/* SPDX-License-Identifier: MIT */
/* cllevels: stretches a window of levels over the output range, then applies a gamma.
 *
 *   gst-launch-1.0 videotestsrc ! cllevels auto=true gamma=1.2 ! clconvertscale ! autovideosink */
#include "gst/filters/base/colours.h"
#include "gst/filters/base/measuring.h"
#include "gst/filters/base/readout.h"

typedef struct {
  GstCLMeasuring measuring;
  gint black, white;
  gdouble gamma, tail, max_gain;
  gboolean automatic;
  gint bits;
  guint level_bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLLevels, gst_cl_levels, GST_CL, LEVELS, GstCLFilter)

struct _GstCLLevels {
  GstCLFilter parent;
  GstCLTracker tracker;
  ClpTable *manual;
  ClpBuffer *gamma_curve; /* NULL for a gamma of 1 */
  gdouble gamma;
  guint gamma_span;     /* black to white, which `channels` can change */
  GstCLReadout current; /* black and white */
};

G_DEFINE_TYPE(GstCLLevels, gst_cl_levels, GST_TYPE_CL_FILTER)

static ClpRange range_of(const GstCLJob *job) {
  return gst_cl_job_range(job, ((const Settings *)job->settings)->measuring.channels);
}

static gpointer make_table(const GstCLJob *job, const ClpMeasurement *measurement, GError **error) {
  GstCLLevels *self = GST_CL_LEVELS(job->element);
  const Settings *settings = job->settings;
  g_autoptr(ClpBuffer) found = NULL;
  if (measurement && measurement->channel == 0 &&
      !(found = clp_buffer_new_work(job->context, 2 * sizeof(cl_int), error)))
    return NULL;
  ClpLayout in = clp_layout_of_channels(&job->in.layout, settings->measuring.channels);
  GstCLDepth depth = gst_cl_depth(&in, settings->level_bits);
  ClpStretch stretch = {
      .black = gst_cl_level(settings->black, in.black, depth),
      .white = gst_cl_level(settings->white, in.white, depth),
      .tail = settings->tail,
      .max_gain = settings->max_gain / depth.unit,
      .gamma = self->gamma_curve,
      .found = found,
  };
  ClpTable *table =
      clp_table_new_stretching(job->pass, measurement, range_of(job), &stretch, error);
  if (table && (found || !measurement))
    gst_cl_readout_publish(
        &self->current, job,
        (GstCLReadout){{(gint)stretch.black, (gint)stretch.white}, found, 2, depth});
  return table;
}

static gboolean update_gamma(GstCLLevels *self, const GstCLJob *job, GError **error) {
  const Settings *settings = job->settings;
  ClpRange range = range_of(job);
  if (self->gamma != settings->gamma || self->gamma_span != range.white - range.black)
    g_clear_pointer(&self->gamma_curve, clp_buffer_unref);
  self->gamma = settings->gamma;
  self->gamma_span = range.white - range.black;
  if (self->gamma == 1 || self->gamma_curve)
    return TRUE;
  self->gamma_curve = clp_gamma_new(job->context, range, self->gamma, error);
  return self->gamma_curve != NULL;
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLLevels *self = GST_CL_LEVELS(filter);
  const Settings *settings = job->settings;
  gst_cl_check_channels(job, settings->measuring.channels);
  if (!update_gamma(self, job, error))
    return FALSE;
  if (settings->automatic)
    return gst_cl_tracker_apply(&self->tracker, job, &settings->measuring, error);

  if (job->changed) {
    gst_cl_tracker_reset(&self->tracker, GST_CL_RESET_ALL);
    clp_table_unref(self->manual);
    self->manual = make_table(job, NULL, error);
  }
  ClpTable *tables[] = {self->manual, self->manual, self->manual};
  return self->manual &&
         gst_cl_job_map_channels(job, settings->measuring.channels, tables, NULL, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  GstCLLevels *self = GST_CL_LEVELS(filter);
  gst_cl_tracker_reset(&self->tracker, reason);
  if (reason == GST_CL_RESET_ALL) {
    g_clear_pointer(&self->manual, clp_table_unref);
    g_clear_pointer(&self->gamma_curve, clp_buffer_unref);
    gst_cl_readout_detach(&self->current, GST_ELEMENT(self));
  }
}

static void gst_cl_levels_init(GstCLLevels *self) {
  self->tracker = (GstCLTracker){.make = make_table, .release = (GDestroyNotify)clp_table_unref};
  self->current = GST_CL_READOUT_NONE;
}

static void read_current_black(GstElement *element, GValue *value) {
  g_value_set_int(value, gst_cl_readout_get(&GST_CL_LEVELS(element)->current, element, 0));
}

static void read_current_white(GstElement *element, GValue *value) {
  g_value_set_int(value, gst_cl_readout_get(&GST_CL_LEVELS(element)->current, element, 1));
}

static void gst_cl_levels_class_init(GstCLLevelsClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(
      klass, &(GstCLFilterInfo){
                 .name = "OpenCL levels",
                 .description = "Stretches given or measured levels, and applies a gamma",
                 .settings_size = sizeof(Settings),
             });
  gst_cl_filter_class_state_range(klass);
  klass->process = process;
  klass->reset = reset;

  gst_cl_add_measuring_properties(klass, offsetof(Settings, measuring));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, black),
      gst_cl_level_param("black", "Black",
                         "Input at or below this level becomes black, so raising it deepens the "
                         "shadows (-1 = the format's own black: 16 in most 8-bit YUV, else 0)"));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, white),
      gst_cl_level_param(
          "white", "White",
          "Input at or above this level becomes white, so lowering it brightens the picture (-1 = "
          "the format's own white: 235 in most 8-bit YUV, else the highest level)"));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, gamma),
      g_param_spec_double(
          "gamma", "Gamma",
          "Above 1 brightens the middle tones and below 1 darkens them, while black and white stay",
          0.01, 10, 1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, automatic),
      g_param_spec_boolean("auto", "Automatic",
                           "Stretch from each frame's darkest level to its brightest, and ignore "
                           "the black and white properties",
                           FALSE, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, tail),
      g_param_spec_double(
          "tail", "Tail",
          "With auto=true: the percent of the darkest pixels, and of the brightest, that may clip, "
          "so that a few stray ones do not decide the range",
          0, 50, 0.5, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, max_gain), gst_cl_max_gain_param());
  gst_cl_add_readout_property(
      klass, "current-black", "Current black",
      "The darkest level of the range that the last frame was stretched from (-1 = none yet)",
      read_current_black);
  gst_cl_add_readout_property(
      klass, "current-white", "Current white",
      "The brightest level of the range that the last frame was stretched from (-1 = none yet)",
      read_current_white);
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
  gst_cl_add_level_bits_property(klass, offsetof(Settings, level_bits));
}
