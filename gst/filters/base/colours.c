/* SPDX-License-Identifier: MIT */
#include "colours.h"

#include "filter-private.h"
#include "gst/cl/layout.h"

static const struct {
  gboolean yuv;
  GstVideoColorRange given, written;
} restated[] = {
    {FALSE, GST_VIDEO_COLOR_RANGE_16_235, GST_VIDEO_COLOR_RANGE_0_255},
    {FALSE, GST_VIDEO_COLOR_RANGE_UNKNOWN, GST_VIDEO_COLOR_RANGE_0_255},
    {TRUE, GST_VIDEO_COLOR_RANGE_UNKNOWN, GST_VIDEO_COLOR_RANGE_16_235},
};

/* The strings of a field that holds one or a list, and then NULL. */
static const char *text_at(const GstStructure *structure, const char *field, guint index) {
  const GValue *value = gst_structure_get_value(structure, field);
  if (value && GST_VALUE_HOLDS_LIST(value))
    value = index < gst_value_list_get_size(value) ? gst_value_list_get_value(value, index) : NULL;
  else if (index > 0)
    value = NULL;
  return value && G_VALUE_HOLDS_STRING(value) ? g_value_get_string(value) : NULL;
}

typedef gboolean (*TextTest)(const char *text, gconstpointer data);

/* Keeps the field's strings that pass. FALSE if it had some and none did. */
static gboolean keep_texts(GstStructure *structure, const char *field, TextTest test,
                           gconstpointer data) {
  g_auto(GValue) kept = G_VALUE_INIT;
  gst_value_list_init(&kept, 0);
  guint count = 0;
  for (const char *text; (text = text_at(structure, field, count)); count++) {
    g_auto(GValue) value = G_VALUE_INIT;
    g_value_set_string(g_value_init(&value, G_TYPE_STRING), text);
    if (test(text, data))
      gst_value_list_append_value(&kept, &value);
  }
  guint left = gst_value_list_get_size(&kept);
  if (left > 0)
    gst_structure_set_value(structure, field,
                            left == 1 ? gst_value_list_get_value(&kept, 0) : &kept);
  return left > 0 || count == 0;
}

static gboolean is_of_kind(const char *format, gconstpointer yuv) {
  return GST_VIDEO_FORMAT_INFO_IS_YUV(gst_video_format_get_info(
             gst_video_format_from_string(format))) == *(const gboolean *)yuv;
}

/* Adds to `caps` what one colorimetry of `structure` is on the other pad, where that differs. */
static GstCaps *add_restated(GstCaps *caps, const GstStructure *structure,
                             GstVideoColorimetry colours, gboolean forward) {
  for (guint i = 0; i < G_N_ELEMENTS(restated); i++) {
    if (colours.range != (forward ? restated[i].given : restated[i].written))
      continue;
    GstVideoColorimetry other = colours;
    other.range = forward ? restated[i].written : restated[i].given;
    g_autofree char *name = gst_video_colorimetry_to_string(&other);
    g_autoptr(GstStructure) copy = gst_structure_copy(structure);
    if (!name || !keep_texts(copy, "format", is_of_kind, &restated[i].yuv))
      continue;
    gst_structure_set(copy, "colorimetry", G_TYPE_STRING, name, NULL);
    caps = gst_caps_merge_structure(caps, g_steal_pointer(&copy));
  }
  return caps;
}

/* The input's own label stays on offer, after the true one, for a downstream that takes no other.
 */
GstCaps *gst_cl_caps_stating_range(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps) {
  GstCaps *same = gst_cl_caps_same_format(filter, direction, caps), *other = gst_caps_new_empty();
  gboolean forward = direction == GST_PAD_SINK;
  for (guint i = 0; i < gst_caps_get_size(same); i++) {
    const GstStructure *structure = gst_caps_get_structure(same, i);
    GstVideoColorimetry colours;
    const char *name;
    for (guint n = 0; (name = text_at(structure, "colorimetry", n)); n++)
      if (gst_video_colorimetry_from_string(&colours, name))
        other = add_restated(other, structure, colours, forward);
  }
  return forward ? gst_caps_merge(other, same) : gst_caps_merge(same, other);
}

GstVideoColorRange gst_cl_range_written(const GstVideoInfo *input) {
  return GST_VIDEO_INFO_IS_YUV(input) && input->colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255
             ? GST_VIDEO_COLOR_RANGE_16_235
             : GST_VIDEO_COLOR_RANGE_0_255;
}

/* Goes by the element's order, where `choices` has downstream's. */
static GstCaps *choose_output(GstCLFilter *filter, GstCaps *input, GstCaps *choices) {
  const char *name = text_at(gst_caps_get_structure(input, 0), "format", 0);
  g_autoptr(GstCaps) format =
      gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, name, NULL);
  g_autoptr(GstCaps) others =
      GST_CL_FILTER_GET_CLASS(filter)->other_caps(filter, GST_PAD_SINK, input);
  g_autoptr(GstCaps) same = gst_caps_intersect_full(others, format, GST_CAPS_INTERSECT_FIRST);
  g_autoptr(GstCaps) ranked = gst_cl_caps_in_either_memory(others);
  return gst_cl_caps_keep_format(same, choices, ranked);
}

void gst_cl_filter_class_state_range(GstCLFilterClass *klass) {
  klass->other_caps = gst_cl_caps_stating_range;
  klass->choose_output = choose_output;
  klass->states_range = TRUE;
}

GstCaps *gst_cl_caps_in_any_colours(GstCaps *caps) {
  GstCaps *open = gst_caps_copy(caps);
  for (guint i = 0; i < gst_caps_get_size(open); i++)
    gst_structure_remove_fields(gst_caps_get_structure(open, i), "colorimetry", GST_CL_HDR_FIELDS,
                                NULL);
  return open;
}

static GstVideoColorimetry fit_colours(GstVideoColorimetry wanted, const GstVideoInfo *input) {
  const GstVideoColorimetry *given = &input->colorimetry;
  GstVideoColorimetry colours = {wanted.range ? wanted.range : given->range,
                                 wanted.matrix ? wanted.matrix : given->matrix,
                                 wanted.transfer ? wanted.transfer : given->transfer,
                                 wanted.primaries ? wanted.primaries : given->primaries};
  gboolean is_for_rgb = wanted.matrix == GST_VIDEO_COLOR_MATRIX_RGB;
  if (GST_VIDEO_INFO_IS_RGB(input))
    colours.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  else if (is_for_rgb)
    colours.matrix = colours.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020
                         ? GST_VIDEO_COLOR_MATRIX_BT2020
                         : GST_VIDEO_COLOR_MATRIX_BT709;
  if (!GST_VIDEO_INFO_IS_YUV(input) || is_for_rgb || !wanted.range)
    colours.range = gst_cl_range_written(input);
  return colours;
}

GstCaps *gst_cl_caps_in_colours(GstCaps *input, GstVideoColorimetry wanted) {
  GstVideoInfo in;
  if (!gst_cl_video_info_from_caps(&in, input))
    return gst_caps_new_empty();
  GstVideoColorimetry colours = fit_colours(wanted, &in);
  gboolean is_same_hdr =
      gst_cl_colours_are_hdr(&colours) && colours.transfer == in.colorimetry.transfer;
  GstCaps *caps = is_same_hdr ? gst_caps_copy(input) : gst_cl_caps_in_any_colours(input);
  g_autofree char *name = gst_video_colorimetry_to_string(&colours);
  gst_caps_set_simple(caps, "colorimetry", G_TYPE_STRING, name, NULL);
  return caps;
}

static gboolean is_value_of(GType type, int value) {
  g_autoptr(GEnumClass) values = g_type_class_ref(type);
  return g_enum_get_value(values, value) != NULL;
}

gboolean gst_cl_colours_parse(const char *text, GstVideoColorimetry *colours, GError **error) {
  *colours = (GstVideoColorimetry){0};
  if (gst_video_colorimetry_from_string(colours, text) &&
      (colours->range || colours->matrix || colours->transfer || colours->primaries) &&
      is_value_of(GST_TYPE_VIDEO_COLOR_RANGE, (int)colours->range) &&
      is_value_of(GST_TYPE_VIDEO_COLOR_MATRIX, (int)colours->matrix) &&
      is_value_of(GST_TYPE_VIDEO_TRANSFER_FUNCTION, (int)colours->transfer) &&
      is_value_of(GST_TYPE_VIDEO_COLOR_PRIMARIES, (int)colours->primaries))
    return TRUE;
  g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE,
              "\"%s\" is no colorimetry. Write it as in caps: bt709, bt601, sRGB, bt2020, "
              "bt2100-pq, bt2100-hlg, or the numbers range:matrix:transfer:primaries",
              text);
  return FALSE;
}

gboolean gst_cl_colours_are_hdr(const GstVideoColorimetry *colours) {
  return colours->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
         colours->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

/* Through the engine, as negotiation is tried several times and the error must come once. */
G_GNUC_PRINTF(2, 3) static void refuse(GstElement *element, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autoptr(GError) error = g_error_new_valist(CLP_ERROR, CLP_ERROR_ARGUMENT, format, args);
  va_end(args);
  gst_cl_engine_conclude(&gst_cl_filter_private(element)->engine, error);
}

static gboolean is_no_false_hdr(const char *name, gconstpointer data) {
  const GstVideoColorimetry *input = data;
  GstVideoColorimetry colours;
  return !gst_video_colorimetry_from_string(&colours, name) || !gst_cl_colours_are_hdr(&colours) ||
         (colours.transfer == input->transfer &&
          (colours.primaries == input->primaries || !colours.primaries || !input->primaries));
}

GstCaps *gst_cl_caps_without_false_hdr(GstElement *element, GstCaps *choices,
                                       const GstVideoColorimetry *input) {
  GstCaps *honest = gst_caps_copy(choices);
  for (guint i = gst_caps_get_size(honest); i-- > 0;)
    if (!keep_texts(gst_caps_get_structure(honest, i), "colorimetry", is_no_false_hdr, input))
      gst_caps_remove_structure(honest, i);
  if (gst_caps_is_empty(honest) && !gst_caps_is_empty(choices))
    refuse(element,
           "Downstream wants colorimetry=%s, but this element does not convert to HDR, "
           "or between kinds of HDR. Ask for another colorimetry, or convert with a "
           "LUT file and cllut's output-colorimetry.",
           text_at(gst_caps_get_structure(choices, 0), "colorimetry", 0));
  return honest;
}

static gboolean suits_yuv(const char *name, G_GNUC_UNUSED gconstpointer data) {
  GstVideoColorimetry colours;
  return !gst_video_colorimetry_from_string(&colours, name) ||
         colours.matrix != GST_VIDEO_COLOR_MATRIX_RGB;
}

static gboolean all_colours_suit_yuv(const GstStructure *structure) {
  for (guint i = 0; text_at(structure, "colorimetry", i); i++)
    if (!suits_yuv(text_at(structure, "colorimetry", i), NULL))
      return FALSE;
  return TRUE;
}

static GstCaps *without_rgb_matrix_on_yuv(GstCaps *choices) {
  GstCaps *honest = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(choices); i++) {
    if (all_colours_suit_yuv(gst_caps_get_structure(choices, i))) {
      gst_caps_append(honest, gst_caps_copy_nth(choices, i));
      continue;
    }
    for (gboolean yuv = FALSE; yuv <= TRUE; yuv++) {
      g_autoptr(GstCaps) part = gst_caps_copy_nth(choices, i);
      GstStructure *structure = gst_caps_get_structure(part, 0);
      if (keep_texts(structure, "format", is_of_kind, &yuv) &&
          (!yuv || keep_texts(structure, "colorimetry", suits_yuv, NULL)))
        gst_caps_append(honest, g_steal_pointer(&part));
    }
  }
  return honest;
}

GstCaps *gst_cl_caps_without_false_colours(GstElement *element, GstCaps *choices,
                                           const GstVideoColorimetry *input) {
  g_autoptr(GstCaps) possible = gst_cl_caps_without_false_hdr(element, choices, input);
  GstCaps *honest = without_rgb_matrix_on_yuv(possible);
  if (gst_caps_is_empty(honest) && !gst_caps_is_empty(possible)) {
    const GstStructure *wanted = gst_caps_get_structure(possible, 0);
    refuse(element,
           "Downstream wants format=%s with colorimetry=%s, which only RGB can have. "
           "Ask for an RGB format, or for a colorimetry of YUV such as bt709.",
           text_at(wanted, "format", 0), text_at(wanted, "colorimetry", 0));
  }
  return honest;
}
