/* SPDX-License-Identifier: MIT */
#include "converting.h"

void gst_cl_add_method_property(GstCLFilterClass *klass, gsize offset) {
  static const GEnumValue methods[] = {
      {CLP_SCALE_NEAREST, "The nearest pixel", "nearest-neighbour"},
      {CLP_SCALE_BILINEAR, "Linear, with two taps", "bilinear"},
      {CLP_SCALE_AREA, "The mean of the area that a pixel covers", "area"},
      {CLP_SCALE_BILINEAR2, "Linear, with more taps when shrinking", "bilinear2"},
      {CLP_SCALE_CATROM, "Catmull-Rom's cubic", "catrom"},
      {CLP_SCALE_LANCZOS, "Lanczos, with three lobes", "lanczos"},
      {0},
  };
  gst_cl_filter_class_add(klass, offset,
                          g_param_spec_enum("method", "Method", "How the picture is scaled",
                                            gst_cl_register_enum("GstCLScaleMethod", methods),
                                            CLP_SCALE_BILINEAR, GST_CL_CONTROLLABLE));
}

void gst_cl_add_border_property(GstCLFilterClass *klass, gsize offset) {
  gst_cl_filter_class_add(klass, offset,
                          g_param_spec_uint("border-color", "Border colour",
                                            "The borders' colour, as 0xAARRGGBB", 0, G_MAXUINT32,
                                            0xff000000, GST_CL_CONTROLLABLE));
}

void gst_cl_argb_to_shares(guint argb, double rgba[4]) {
  for (guint c = 0; c < 4; c++)
    rgba[c] = (argb >> (c == CLP_ALPHA ? 24 : 16 - 8 * c) & 0xff) / 255.0;
}

gboolean gst_cl_converting_run(GstCLConverting *converting, GstCLJob *job,
                               const ClpConversion *conversion, GError **error) {
  job->move.from = conversion->from;
  job->move.to = conversion->to;
  job->move.turn = (GstVideoOrientationMethod)conversion->how.turn;
  if (job->changed || !converting->converter || converting->width != job->in.width ||
      converting->height != job->in.height || converting->interlaced != job->in.layout.interlaced ||
      !gst_cl_move_has_same_frame(&converting->move, &job->move)) {
    gst_cl_converting_clear(converting);
    *converting =
        (GstCLConverting){clp_converter_plan(job->context, &job->in, &job->out, conversion, error),
                          job->move, job->in.width, job->in.height, job->in.layout.interlaced};
  }
  return converting->converter && gst_cl_job_convert(job, converting->converter, error);
}

void gst_cl_converting_clear(GstCLConverting *converting) {
  g_clear_pointer(&converting->converter, clp_converter_unref);
}
