/* SPDX-License-Identifier: MIT */
/* cledges: the strength of edges, or Canny's thin lines.
 *
 *   gst-launch-1.0 videotestsrc ! cledges method=canny ! clconvertscale ! autovideosink */
#include "gst/filters/base/filtering.h"

typedef struct {
  GstCLFilteringSettings filtering;
  ClpEdges params;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLEdges, gst_cl_edges, GST_CL, EDGES, GstCLFiltering)

struct _GstCLEdges {
  GstCLFiltering parent;
};

G_DEFINE_TYPE(GstCLEdges, gst_cl_edges, GST_TYPE_CL_FILTERING)

static ClpStep *make_step(const GstCLJob *job, const ClpSubject *subject) {
  gst_cl_job_check_differences(job, subject);
  return clp_edges_step(subject, &((const Settings *)job->settings)->params);
}

static void gst_cl_edges_init(G_GNUC_UNUSED GstCLEdges *self) {}

static void gst_cl_edges_class_init(GstCLEdgesClass *own_class) {
  static const GEnumValue methods[] = {
      {CLP_EDGES_SOBEL, "The strength of Sobel's gradient", "sobel"},
      {CLP_EDGES_SCHARR, "The strength of Scharr's gradient", "scharr"},
      {CLP_EDGES_LAPLACIAN, "The strength of the second derivative", "laplacian"},
      {CLP_EDGES_CANNY, "White lines, one pixel wide", "canny"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL edges",
                                          .description = "Finds edges",
                                          .settings_size = sizeof(Settings),
                                      });
  GST_CL_FILTERING_CLASS(klass)->make_step = make_step;

  gst_cl_filtering_class_add_properties(klass, CLP_CHANNELS_LUMA);
  gst_cl_filter_class_add(klass, offsetof(Settings, params.method),
                          g_param_spec_enum("method", "Method", "How edges are found",
                                            gst_cl_register_enum("GstCLEdgeMethod", methods),
                                            CLP_EDGES_SOBEL, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, params.gain),
                          g_param_spec_double("gain", "Gain",
                                              "Multiplies the strength; canny ignores it", 0, 1000,
                                              1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.low_threshold),
      g_param_spec_double(
          "low-threshold", "Low threshold",
          "For canny: a line goes on while its gradient is above this (levels of 255)", 0, 2040, 50,
          GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.high_threshold),
      g_param_spec_double("high-threshold", "High threshold",
                          "For canny: a line needs a gradient above this somewhere", 0, 2040, 150,
                          GST_CL_CONTROLLABLE));
}
