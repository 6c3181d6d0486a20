/* SPDX-License-Identifier: MIT */
/* clsharpen: an unsharp mask.
 *
 *   gst-launch-1.0 videotestsrc ! clsharpen amount=1.5 ! clconvertscale ! autovideosink */
#include "gst/filters/base/filtering.h"

typedef struct {
  GstCLFilteringSettings filtering;
  ClpSharpen params;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLSharpen, gst_cl_sharpen, GST_CL, SHARPEN, GstCLFiltering)

struct _GstCLSharpen {
  GstCLFiltering parent;
};

G_DEFINE_TYPE(GstCLSharpen, gst_cl_sharpen, GST_TYPE_CL_FILTERING)

static ClpStep *make_step(const GstCLJob *job, const ClpSubject *subject) {
  return clp_sharpen_step(subject, &((const Settings *)job->settings)->params);
}

static void gst_cl_sharpen_init(G_GNUC_UNUSED GstCLSharpen *self) {}

static void gst_cl_sharpen_class_init(GstCLSharpenClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL sharpen",
                                          .description = "Sharpens with an unsharp mask",
                                          .settings_size = sizeof(Settings),
                                      });
  GST_CL_FILTERING_CLASS(klass)->make_step = make_step;

  gst_cl_filtering_class_add_properties(klass, CLP_CHANNELS_LUMA);
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.amount),
      g_param_spec_double("amount", "Amount",
                          "How much of the detail is added; below 0 it is taken away", -1, 100, 1,
                          GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.sigma),
      g_param_spec_double("sigma", "Sigma",
                          "The size of the detail: the deviation of a Gaussian, in pixels", 0,
                          CLP_MAX_SIGMA, 1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.threshold),
      g_param_spec_double(
          "threshold", "Threshold",
          "Detail up to this level (of 255) is left alone, so that noise is not raised", 0, 255, 0,
          GST_CL_CONTROLLABLE));
}
