/* SPDX-License-Identifier: MIT */
#include "output-caps.h"

#include <math.h>

#include "colours.h"
#include "gst/cl/layout.h"

#define PAR "pixel-aspect-ratio"

static const char *const hdr_fields[] = {GST_CL_HDR_FIELDS};

GstCaps *gst_cl_caps_open_up(GstCaps *caps) {
  GstCaps *open = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    GstStructure *any = gst_structure_copy(gst_caps_get_structure(caps, i));
    gst_structure_remove_fields(any, "format", "width", "height", PAR, "colorimetry", "chroma-site",
                                "field-order", GST_CL_HDR_FIELDS, NULL);
    open = gst_caps_merge_structure(open, any);
  }
  return open;
}

GstCaps *gst_cl_caps_prefer_pixels_of(GstCaps *input, GstCaps *choices) {
  int n = 1, d = 1;
  gst_structure_get_fraction(gst_caps_get_structure(input, 0), PAR, &n, &d);
  GstCaps *narrowed = gst_caps_copy(choices);
  for (guint i = 0; i < gst_caps_get_size(narrowed); i++) {
    GstStructure *choice = gst_caps_get_structure(narrowed, i);
    if (gst_structure_has_field(choice, PAR))
      gst_structure_fixate_field_nearest_fraction(choice, PAR, n, d);
    else
      gst_structure_set(choice, PAR, GST_TYPE_FRACTION, n, d, NULL);
  }
  return narrowed;
}

static guint family_of(const GstVideoFormatInfo *format) {
  return format->flags &
         (GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY);
}

/* What it costs to have more or less of something than the input has. */
static guint cost(int gain, guint of_loss) {
  return gain == 0 ? 0 : gain > 0 ? 1 : 1 + of_loss;
}

/* From worst to least, a conversion loses colour, chroma rows, chroma columns, alpha, depth, and
 * the rounding of a matrix. Among equals, fewer bits lost wins. */
static guint loss_of(const GstVideoFormatInfo *in, const GstVideoFormatInfo *out) {
  int bits = (int)out->depth[0] - (int)in->depth[0];
  guint loss = (in != out) + cost((int)in->h_sub[1] - (int)out->h_sub[1], 32) +
               cost((int)in->w_sub[1] - (int)out->w_sub[1], 16) +
               cost(GST_VIDEO_FORMAT_INFO_HAS_ALPHA(out) - GST_VIDEO_FORMAT_INFO_HAS_ALPHA(in), 8) +
               cost(bits, out->depth[0] == 8 ? 7 : 4);
  if (family_of(in) != family_of(out))
    loss += GST_VIDEO_FORMAT_INFO_IS_GRAY(out) ? 130 : 2;
  return 16 * loss + MAX(-bits, 0);
}

/* The one structure of `choices` with the best format, and in plain memory if it can be. */
static GstCaps *choose_format(const GstVideoFormatInfo *in, GstCaps *choices) {
  GstCaps *best = gst_caps_new_empty();
  guint least = G_MAXUINT;
  for (guint i = 0; i < gst_caps_get_size(choices); i++) {
    g_autoptr(GstCaps) choice = gst_caps_copy_nth(choices, i);
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(choice, 0), "format");
    gboolean is_list = GST_VALUE_HOLDS_LIST(formats);
    for (guint f = 0; f < (is_list ? gst_value_list_get_size(formats) : 1); f++) {
      const char *name =
          g_value_get_string(is_list ? gst_value_list_get_value(formats, f) : formats);
      guint loss = 2 * loss_of(in, gst_video_format_get_info(gst_video_format_from_string(name))) +
                   gst_cl_caps_are_on_device(choice);
      if (loss >= least)
        continue;
      least = loss;
      gst_caps_take(&best, gst_caps_copy(choice));
      gst_caps_set_simple(best, "format", G_TYPE_STRING, name, NULL);
    }
  }
  return best;
}

static int nearest(const GstStructure *allowed, const char *side, double wanted) {
  g_autoptr(GstStructure) copy = gst_structure_copy(allowed);
  int value = (int)CLAMP(round(wanted), 1, G_MAXINT);
  gst_structure_fixate_field_nearest_int(copy, side, value);
  gst_structure_get_int(copy, side, &value);
  return value;
}

static gboolean is_fixed(const GstStructure *structure, const char *field) {
  const GValue *value = gst_structure_get_value(structure, field);
  return value && gst_value_is_fixed(value);
}

/* Fixes the ratio that gives `width` by `height` pixels the shape of `natural`, or the nearest. */
static double choose_par(GstStructure *out, const GstCLNaturalOutput *natural, int width,
                         int height, gboolean state_it) {
  int n, d;
  if (!gst_util_fraction_multiply(natural->width * height, natural->height * width, natural->par_n,
                                  natural->par_d, &n, &d))
    gst_util_double_to_fraction((double)natural->width * height / natural->height / width *
                                    natural->par_n / natural->par_d,
                                &n, &d);
  if (gst_structure_has_field(out, PAR))
    gst_structure_fixate_field_nearest_fraction(out, PAR, n, d);
  else if (state_it || n != d)
    gst_structure_set(out, PAR, GST_TYPE_FRACTION, n, d, NULL);
  gst_structure_get_fraction(out, PAR, &n, &d);
  return (double)n / d;
}

/* Keeps the display aspect ratio by the first means that downstream allows: other pixels, another
 * width, another height. */
static void choose_size(GstStructure *out, GstCLNaturalOutput natural, gboolean state_par) {
  int width = nearest(out, "width", natural.width), height = nearest(out, "height", natural.height);
  if (natural.may_cut_width)
    natural.width = MIN(natural.width, width);
  if (natural.may_cut_height)
    natural.height = MIN(natural.height, height);
  gboolean par_was_fixed = is_fixed(out, PAR);
  double shape = (double)natural.width * natural.par_n / natural.par_d / natural.height /
                 choose_par(out, &natural, width, height, state_par);
  int fitting_width = nearest(out, "width", height * shape);
  int fitting_height = nearest(out, "height", width / shape);
  gboolean width_fits = fitting_width == round(height * shape);
  gboolean height_fits = fitting_height == round(width / shape);
  if (is_fixed(out, "width") || (!width_fits && height_fits))
    height = fitting_height;
  else if (width_fits || is_fixed(out, "height") || par_was_fixed)
    width = fitting_width;
  gst_structure_set(out, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
}

/* `usual` is the output as GStreamer would take it if the caps named no colours. */
static GstVideoColorimetry wanted_colours(const GstVideoInfo *in, const GstVideoInfo *usual) {
  GstVideoColorimetry colours = usual->colorimetry;
  gboolean yuv = GST_VIDEO_INFO_IS_YUV(usual);
  if (gst_cl_colours_are_hdr(&in->colorimetry) && usual->finfo != in->finfo &&
      usual->finfo->depth[0] <= 8) {
    if (!GST_VIDEO_INFO_IS_RGB(usual)) {
      gst_video_colorimetry_from_string(&colours, GST_VIDEO_COLORIMETRY_BT709);
      colours.range = usual->colorimetry.range;
    }
    return colours;
  }
  if (family_of(in->finfo) == family_of(usual->finfo)) {
    colours = in->colorimetry;
    /* Other elements may guess otherwise than we did. */
    colours.range = colours.range ? colours.range : gst_cl_range_written(in);
    return colours;
  }
  if (in->colorimetry.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    colours.transfer = in->colorimetry.transfer;
  if (in->colorimetry.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    colours.primaries = in->colorimetry.primaries;
  if (GST_VIDEO_INFO_IS_YUV(in) && GST_VIDEO_INFO_IS_GRAY(usual))
    colours.matrix = in->colorimetry.matrix; /* so that the gray is the luma */
  if (yuv && colours.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    colours.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  return colours;
}

/* Sets a field that downstream left out, or picks from its list. NULL has no wish. */
static void choose_text(GstStructure *out, const char *field, const char *wanted) {
  if (wanted && gst_structure_has_field(out, field))
    gst_structure_fixate_field_string(out, field, wanted);
  else if (wanted)
    gst_structure_set(out, field, G_TYPE_STRING, wanted, NULL);
}

static void choose_colours(GstStructure *out, const GstStructure *input, const GstVideoInfo *in,
                           const GstVideoInfo *usual) {
  GstVideoColorimetry colours = wanted_colours(in, usual);
  g_autofree char *name = gst_video_colorimetry_to_string(&colours);
  choose_text(out, "colorimetry", name);
  gst_structure_fixate_field(out, "colorimetry");
  gst_video_colorimetry_from_string(&colours, gst_structure_get_string(out, "colorimetry"));
  if (gst_cl_colours_are_hdr(&colours) && colours.transfer == in->colorimetry.transfer)
    for (guint i = 0; i < G_N_ELEMENTS(hdr_fields); i++)
      choose_text(out, hdr_fields[i], gst_structure_get_string(input, hdr_fields[i]));

  const GstVideoFormatInfo *from = in->finfo, *to = usual->finfo;
  gboolean same_chroma = from->w_sub[1] == to->w_sub[1] && from->h_sub[1] == to->h_sub[1];
  g_autofree char *site =
      gst_video_chroma_site_to_string(same_chroma ? in->chroma_site : usual->chroma_site);
  if (to->w_sub[1] > 0)
    choose_text(out, "chroma-site", site);
}

static gboolean is_natural(const GstVideoInfo *in, const GstCLNaturalOutput *natural) {
  return natural->width == in->width && natural->height == in->height &&
         natural->par_n == in->par_n && natural->par_d == in->par_d &&
         natural->field_order == GST_VIDEO_INFO_FIELD_ORDER(in);
}

GstCaps *gst_cl_caps_choose(GstCaps *input, const GstCLNaturalOutput *natural, GstCaps *choices) {
  const GstStructure *given = gst_caps_get_structure(input, 0);
  GstVideoInfo in, usual;
  if (!gst_cl_video_info_from_caps(&in, input))
    return gst_caps_new_empty();
  GstCaps *chosen = choose_format(in.finfo, choices);
  if (gst_caps_is_empty(chosen))
    return chosen;
  GstStructure *out = gst_caps_get_structure(chosen, 0);
  if (is_natural(&in, natural) && gst_structure_is_subset(given, out)) {
    GstCaps *same = gst_caps_copy(input);
    gst_caps_set_features_simple(same, gst_caps_features_copy(gst_caps_get_features(chosen, 0)));
    gst_caps_unref(chosen);
    return same;
  }
  choose_size(out, *natural, gst_structure_has_field(given, PAR));
  gst_video_info_set_format(&usual,
                            gst_video_format_from_string(gst_structure_get_string(out, "format")),
                            nearest(out, "width", 0), nearest(out, "height", 0));
  choose_colours(out, given, &in, &usual);
  if (natural->field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    choose_text(out, "field-order", gst_video_field_order_to_string(natural->field_order));
  return gst_caps_fixate(chosen);
}
