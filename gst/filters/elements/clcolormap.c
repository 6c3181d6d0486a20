/* SPDX-License-Identifier: MIT */
/* clcolormap: shows gray, or the luma of any format, in false colour.
 *
 *   gst-launch-1.0 videotestsrc ! clcolormap palette=turbo ! clconvertscale ! autovideosink */
#include "common/ops/tone/palette.h"
#include "gst/filters/base/colours.h"

typedef struct {
  ClpPalette palette;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLColorMap, gst_cl_color_map, GST_CL, COLOR_MAP, GstCLFilter)

struct _GstCLColorMap {
  GstCLFilter parent;
  ClpStep *colouring;
};

G_DEFINE_TYPE(GstCLColorMap, gst_cl_color_map, GST_TYPE_CL_FILTER)

/* The palettes are SDR with sRGB's primaries. YUV that is so too keeps its matrix and range. */
static GstVideoColorimetry colours_in_format_of(const GstVideoInfo *in) {
  GstVideoColorimetry colours = in->colorimetry;
  if (GST_VIDEO_INFO_IS_RGB(in))
    gst_video_colorimetry_from_string(&colours, GST_VIDEO_COLORIMETRY_SRGB);
  else if (gst_cl_colours_are_hdr(&colours) ||
           colours.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ||
           colours.primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432)
    gst_video_colorimetry_from_string(&colours, GST_VIDEO_COLORIMETRY_BT709);
  return colours;
}

static gboolean names_colours(const GstCaps *caps) {
  return gst_structure_has_field(gst_caps_get_structure(caps, 0), "colorimetry");
}

/* A stream that names no colours stays so, as some elements convert differently once it does. */
static GstCaps *choose_output(GstCLFilter *filter, GstCaps *input, GstCaps *choices) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, input))
    return gst_caps_new_empty();
  g_autoptr(GstCaps) sdr =
      gst_cl_caps_without_false_hdr(GST_ELEMENT(filter), choices, &(GstVideoColorimetry){0});
  g_autoptr(GstCaps) same = names_colours(input)
                                ? gst_cl_caps_in_colours(input, colours_in_format_of(&info))
                                : gst_cl_caps_in_any_colours(input);
  g_autoptr(GstCaps) ranked = gst_pad_get_pad_template_caps(GST_BASE_TRANSFORM_SRC_PAD(filter));
  GstCaps *chosen = gst_cl_caps_keep_format(same, sdr, ranked);
  if (!gst_caps_is_empty(chosen) && names_colours(input) && !names_colours(chosen) &&
      gst_video_info_from_caps(&info, chosen))
    gst_caps_take(&chosen, gst_cl_caps_in_colours(chosen, info.colorimetry));
  return chosen;
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    g_clear_pointer(&GST_CL_COLOR_MAP(filter)->colouring, clp_step_unref);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLColorMap *self = GST_CL_COLOR_MAP(filter);
  const Settings *settings = job->settings;
  if (job->changed) {
    clp_step_unref(self->colouring);
    self->colouring = clp_palette_step_new(job->context, settings->palette, &job->in.layout,
                                           &job->out.layout, error);
  }
  return self->colouring && gst_cl_job_add_step(job, self->colouring, error);
}

static void gst_cl_color_map_init(G_GNUC_UNUSED GstCLColorMap *self) {}

static void gst_cl_color_map_class_init(GstCLColorMapClass *own_class) {
  static const GEnumValue palettes[] = {
      {CLP_PALETTE_INFERNO, "Black, purple, orange, pale yellow", "inferno"},
      {CLP_PALETTE_MAGMA, "Black, purple, pink, cream", "magma"},
      {CLP_PALETTE_PLASMA, "Blue, magenta, yellow", "plasma"},
      {CLP_PALETTE_VIRIDIS, "Purple, teal, yellow", "viridis"},
      {CLP_PALETTE_TURBO, "A smooth rainbow", "turbo"},
      {CLP_PALETTE_IRON, "Black, violet, orange, white", "iron"},
      {CLP_PALETTE_WHITE_HOT, "Black to white", "white-hot"},
      {CLP_PALETTE_BLACK_HOT, "White to black", "black-hot"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass,
                               &(GstCLFilterInfo){
                                   .name = "OpenCL false colour",
                                   .description = "Maps gray or luma to a palette's colours",
                                   .settings_size = sizeof(Settings),
                                   .src_caps = GST_CL_VIDEO_CAPS(GST_CL_RGB_FORMATS ", NV12, I420"),
                               });
  klass->other_caps = gst_cl_caps_any_format;
  klass->choose_output = choose_output;
  klass->process = process;
  klass->reset = reset;

  gst_cl_filter_class_add(
      klass, offsetof(Settings, palette),
      g_param_spec_enum("palette", "Palette",
                        "The colours that stand for the input's brightness, from dark to bright",
                        gst_cl_register_enum("GstCLPalette", palettes), CLP_PALETTE_INFERNO,
                        GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
