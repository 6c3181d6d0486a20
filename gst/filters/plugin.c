/* SPDX-License-Identifier: MIT */
/* Loading the plugin makes no OpenCL call, so the elements always register, and a process may fork
 * afterwards. A missing device is an error when an element starts. */
#include <gst/gst.h>

GType gst_cl_balance_get_type(void);
GType gst_cl_blobs_get_type(void);
GType gst_cl_blur_get_type(void);
GType gst_cl_clahe_get_type(void);
GType gst_cl_color_map_get_type(void);
GType gst_cl_convert_scale_get_type(void);
GType gst_cl_denoise_get_type(void);
GType gst_cl_debayer_get_type(void);
GType gst_cl_edges_get_type(void);
GType gst_cl_hist_eq_get_type(void);
GType gst_cl_kernel_launch_get_type(void);
GType gst_cl_levels_get_type(void);
GType gst_cl_lut_get_type(void);
GType gst_cl_morphology_get_type(void);
GType gst_cl_motion_get_type(void);
GType gst_cl_redact_get_type(void);
GType gst_cl_sharpen_get_type(void);
GType gst_cl_stats_get_type(void);
GType gst_cl_tensor_get_type(void);
GType gst_cl_threshold_get_type(void);
GType gst_cl_warp_get_type(void);

static gboolean plugin_init(GstPlugin *plugin) {
  static const struct {
    const char *name;
    GType (*get_type)(void);
  } elements[] = {
      {"clbalance", gst_cl_balance_get_type},
      {"clblobs", gst_cl_blobs_get_type},
      {"clblur", gst_cl_blur_get_type},
      {"clclahe", gst_cl_clahe_get_type},
      {"clcolormap", gst_cl_color_map_get_type},
      {"clconvertscale", gst_cl_convert_scale_get_type},
      {"cldenoise", gst_cl_denoise_get_type},
      {"cldebayer", gst_cl_debayer_get_type},
      {"cledges", gst_cl_edges_get_type},
      {"clhisteq", gst_cl_hist_eq_get_type},
      {"clkernel", gst_cl_kernel_launch_get_type},
      {"cllevels", gst_cl_levels_get_type},
      {"cllut", gst_cl_lut_get_type},
      {"clmorphology", gst_cl_morphology_get_type},
      {"clmotion", gst_cl_motion_get_type},
      {"clredact", gst_cl_redact_get_type},
      {"clsharpen", gst_cl_sharpen_get_type},
      {"clstats", gst_cl_stats_get_type},
      {"cltensor", gst_cl_tensor_get_type},
      {"clthreshold", gst_cl_threshold_get_type},
      {"clwarp", gst_cl_warp_get_type},
  };
  gboolean ok = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS(elements); i++)
    ok &= gst_element_register(plugin, elements[i].name, GST_RANK_NONE, elements[i].get_type());
  return ok;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, clfilters,
                  "Video filters that run on OpenCL", plugin_init, VERSION, "MIT/X11", PACKAGE,
                  "clfilters source release")
