/* SPDX-License-Identifier: MIT */
/* clhisteq: histogram equalization, with the limits that thermal cameras use.
 *
 *   gst-launch-1.0 videotestsrc ! clhisteq plateau=1 smoothing=0.9 ! videoconvert ! autovideosink
 */
#include "gst/filters/base/colours.h"
#include "gst/filters/base/levels.h"
#include "gst/filters/base/measuring.h"

typedef struct {
  GstCLMeasuring measuring;
  ClpEqualization equalization;
  gint bits;
  guint level_bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLHistEq, gst_cl_hist_eq, GST_CL, HIST_EQ, GstCLFilter)

struct _GstCLHistEq {
  GstCLFilter parent;
  GstCLTracker tracker;
};

G_DEFINE_TYPE(GstCLHistEq, gst_cl_hist_eq, GST_TYPE_CL_FILTER)

static gpointer make_table(const GstCLJob *job, const ClpMeasurement *measurement, GError **error) {
  const Settings *settings = job->settings;
  ClpLayout in = clp_layout_of_channels(&job->in.layout, settings->measuring.channels);
  ClpEqualization equalization = settings->equalization;
  equalization.max_gain /= gst_cl_depth(&in, settings->level_bits).unit;
  return clp_table_new_equalizing(job->pass, measurement,
                                  gst_cl_job_range(job, settings->measuring.channels),
                                  &equalization, error);
}

static gpointer make_table_at_once(const GstCLJob *job, const ClpRaster *luma,
                                   const ClpMeasurement *measurement, GError **error) {
  const Settings *settings = job->settings;
  return clp_table_new_equalizing_at_once(job->pass, luma, measurement,
                                          gst_cl_job_range(job, settings->measuring.channels),
                                          &settings->equalization, error);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  const Settings *settings = job->settings;
  GstCLTracker *tracker = &GST_CL_HIST_EQ(filter)->tracker;
  ClpRange range = gst_cl_job_range(job, settings->measuring.channels);
  gboolean at_once = !job->clamp && clp_equalizes_at_once(job->context, &job->in.layout, range,
                                                          &settings->equalization);
  tracker->shortcut = at_once ? make_table_at_once : NULL;
  gst_cl_check_channels(job, settings->measuring.channels);
  return gst_cl_tracker_apply(tracker, job, &settings->measuring, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  gst_cl_tracker_reset(&GST_CL_HIST_EQ(filter)->tracker, reason);
}

static void gst_cl_hist_eq_init(GstCLHistEq *self) {
  self->tracker = (GstCLTracker){.make = make_table, .release = (GDestroyNotify)clp_table_unref};
}

static void gst_cl_hist_eq_class_init(GstCLHistEqClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL histogram equalization",
                                          .description = "Spreads a frame's levels evenly",
                                          .settings_size = sizeof(Settings),
                                      });
  gst_cl_filter_class_state_range(klass);
  klass->process = process;
  klass->reset = reset;

  gst_cl_add_measuring_properties(klass, offsetof(Settings, measuring));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, equalization.plateau),
      g_param_spec_double("plateau", "Plateau",
                          "Keeps a large even area, such as the sky, from taking all the contrast: "
                          "no level counts for more than this percent of the pixels (0 = no limit)",
                          0, 100, 0, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, equalization.linear),
      g_param_spec_double("linear", "Linear",
                          "Softens the effect: 0 is full equalization, and 1 a plain stretch from "
                          "the darkest level to the brightest",
                          0, 1, 0, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, equalization.max_gain),
                          gst_cl_max_gain_param());
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
  gst_cl_add_level_bits_property(klass, offsetof(Settings, level_bits));
}
