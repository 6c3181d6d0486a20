/* SPDX-License-Identifier: MIT */
/* clblur: Gaussian, box, median and bilateral blurs.
 *
 *   gst-launch-1.0 videotestsrc ! clblur sigma=4 ! clconvertscale ! autovideosink */
#include "gst/filters/base/filtering.h"

typedef struct {
  GstCLFilteringSettings filtering;
  ClpBlur params;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLBlur, gst_cl_blur, GST_CL, BLUR, GstCLFiltering)

struct _GstCLBlur {
  GstCLFiltering parent;
};

G_DEFINE_TYPE(GstCLBlur, gst_cl_blur, GST_TYPE_CL_FILTERING)

static ClpStep *make_step(const GstCLJob *job, const ClpSubject *subject) {
  ClpBlur params = ((const Settings *)job->settings)->params;
  params.size = gst_cl_job_odd_size(job, params.size, clp_largest_blur(params.method), "method");
  return clp_blur_step(subject, &params);
}

static void gst_cl_blur_init(G_GNUC_UNUSED GstCLBlur *self) {}

static void gst_cl_blur_class_init(GstCLBlurClass *own_class) {
  static const GEnumValue methods[] = {
      {CLP_BLUR_GAUSSIAN, "A smooth blur, by sigma", "gaussian"},
      {CLP_BLUR_BOX, "The mean of a square, by size", "box"},
      {CLP_BLUR_MEDIAN, "The median of a square, by size: removes specks", "median"},
      {CLP_BLUR_BILATERAL, "Keeps edges, by size, sigma and sigma-color", "bilateral"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL blur",
                                          .description = "Gaussian, box, median or bilateral blur",
                                          .settings_size = sizeof(Settings),
                                      });
  GST_CL_FILTERING_CLASS(klass)->make_step = make_step;

  gst_cl_filtering_class_add_properties(klass, CLP_CHANNELS_EACH);
  gst_cl_filter_class_add(klass, offsetof(Settings, params.method),
                          g_param_spec_enum("method", "Method", "The kind of blur",
                                            gst_cl_register_enum("GstCLBlurMethod", methods),
                                            CLP_BLUR_GAUSSIAN, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, params.sigma),
                          g_param_spec_double("sigma", "Sigma",
                                              "The deviation in pixels, for gaussian and bilateral",
                                              0, CLP_MAX_SIGMA, 2, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.size),
      gst_cl_size_param("The side in pixels: for box to 255, for median and bilateral to 15. An "
                        "even one counts as the next odd one",
                        5));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.sigma_color),
      g_param_spec_double(
          "sigma-color", "Sigma color",
          "For bilateral: levels that differ by much more than this (of 255) are not mixed", 0,
          1000, 25, GST_CL_CONTROLLABLE));
}
