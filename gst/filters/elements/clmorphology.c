/* SPDX-License-Identifier: MIT */
/* clmorphology: erosion, dilation and what is made of them.
 *
 *   gst-launch-1.0 videotestsrc ! clmorphology operation=open size=9 ! clconvertscale !
 * autovideosink
 */
#include "gst/filters/base/filtering.h"

typedef struct {
  GstCLFilteringSettings filtering;
  ClpMorphology params;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLMorphology, gst_cl_morphology, GST_CL, MORPHOLOGY, GstCLFiltering)

struct _GstCLMorphology {
  GstCLFiltering parent;
};

G_DEFINE_TYPE(GstCLMorphology, gst_cl_morphology, GST_TYPE_CL_FILTERING)

static ClpStep *make_step(const GstCLJob *job, const ClpSubject *subject) {
  ClpMorphology params = ((const Settings *)job->settings)->params;
  params.size = gst_cl_job_odd_size(job, params.size, clp_largest_shape(params.shape), "shape");
  if (params.operation >= CLP_GRADIENT)
    gst_cl_job_check_differences(job, subject);
  return clp_morphology_step(subject, &params);
}

static void gst_cl_morphology_init(G_GNUC_UNUSED GstCLMorphology *self) {}

static void gst_cl_morphology_class_init(GstCLMorphologyClass *own_class) {
  static const GEnumValue operations[] = {
      {CLP_ERODE, "The minimum: bright parts shrink", "erode"},
      {CLP_DILATE, "The maximum: bright parts grow", "dilate"},
      {CLP_OPEN, "Erode, then dilate: removes small bright parts", "open"},
      {CLP_CLOSE, "Dilate, then erode: fills small dark parts", "close"},
      {CLP_GRADIENT, "Dilated minus eroded: outlines", "gradient"},
      {CLP_TOP_HAT, "What opening removes", "top-hat"},
      {CLP_BLACK_HAT, "What closing fills", "black-hat"},
      {0},
  };
  static const GEnumValue shapes[] = {
      {CLP_SHAPE_RECT, "A square", "rect"},
      {CLP_SHAPE_ELLIPSE, "A disc", "ellipse"},
      {CLP_SHAPE_CROSS, "One row and one column", "cross"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL morphology",
                                          .description = "Erodes, dilates, opens and closes",
                                          .settings_size = sizeof(Settings),
                                      });
  GST_CL_FILTERING_CLASS(klass)->make_step = make_step;

  gst_cl_filtering_class_add_properties(klass, CLP_CHANNELS_EACH);
  gst_cl_filter_class_add(
      klass, offsetof(Settings, params.operation),
      g_param_spec_enum("operation", "Operation", "What is done",
                        gst_cl_register_enum("GstCLMorphologyOperation", operations), CLP_ERODE,
                        GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, params.shape),
                          g_param_spec_enum("shape", "Shape", "The neighbours that count",
                                            gst_cl_register_enum("GstCLShape", shapes),
                                            CLP_SHAPE_RECT, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, params.size),
                          gst_cl_size_param("The side of the shape in pixels: for rect to 255, "
                                            "else to 31. An even one counts as the next odd one",
                                            3));
}
