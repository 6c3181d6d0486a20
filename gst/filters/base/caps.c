/* SPDX-License-Identifier: MIT */
#include "caps.h"

#include <gst/cl/memory.h>

#define SIDE "[ 1, " G_STRINGIFY(CLP_MAX_IMAGE_SIDE) " ]"
#define FIELDS(formats)                                                                            \
  ", format = { " formats " }, width = " SIDE ", height = " SIDE                                   \
  ", framerate = (fraction) [ 0, max ]"
#define BOTH_MEMORIES(formats)                                                                     \
  "video/x-raw" FIELDS(formats) "; video/x-raw(" GST_CAPS_FEATURE_MEMORY_CL_MEMORY                 \
                                ")" FIELDS(formats)

GstCaps *gst_cl_caps_template(GstCLOutput output, GstPadDirection direction) {
  static GstStaticCaps every = GST_STATIC_CAPS(BOTH_MEMORIES(GST_CL_FORMATS));
  static GstStaticCaps colour = GST_STATIC_CAPS(BOTH_MEMORIES(GST_CL_RGB_FORMATS ", NV12, I420"));
  return gst_static_caps_get(output == GST_CL_OUTPUT_COLOUR && direction == GST_PAD_SRC ? &colour
                                                                                        : &every);
}

static gboolean can_have_format(const GstStructure *structure, const char *format) {
  g_autoptr(GstStructure) probe =
      gst_structure_new("video/x-raw", "format", G_TYPE_STRING, format, NULL);
  return gst_structure_can_intersect(structure, probe);
}

static GstCaps *add_format(GstCaps *caps, const GstStructure *structure, const char *format) {
  GstStructure *other = gst_structure_copy(structure);
  gst_structure_set(other, "format", G_TYPE_STRING, format, NULL);
  return gst_caps_merge_structure(caps, other);
}

static GstCaps *add_conversions(GstCaps *caps, GstCLOutput output, GstPadDirection direction,
                                const GstStructure *structure) {
  if (output == GST_CL_OUTPUT_COLOUR) {
    GstStructure *any = gst_structure_copy(structure);
    gst_structure_remove_fields(any, "format", "colorimetry", "chroma-site", NULL);
    return gst_caps_merge_structure(caps, any);
  }
  if (direction == GST_PAD_SRC && can_have_format(structure, "GRAY8"))
    return add_format(add_format(caps, structure, "GRAY16_LE"), structure, "GRAY16_BE");
  if (direction == GST_PAD_SINK &&
      (can_have_format(structure, "GRAY16_LE") || can_have_format(structure, "GRAY16_BE")))
    return add_format(caps, structure, "GRAY8");
  return caps;
}

static GstPadDirection opposite(GstPadDirection direction) {
  return direction == GST_PAD_SRC ? GST_PAD_SINK : GST_PAD_SRC;
}

GstCaps *gst_cl_caps_transform(GstCLOutput output, GstPadDirection direction, GstCaps *caps) {
  if (output == GST_CL_OUTPUT_INPUT || gst_caps_is_any(caps))
    return gst_caps_ref(caps);
  g_autoptr(GstCaps) own = gst_cl_caps_template(output, direction);
  g_autoptr(GstCaps) usable = gst_caps_intersect_full(caps, own, GST_CAPS_INTERSECT_FIRST);
  g_autoptr(GstCaps) result = gst_caps_new_empty();
  for (guint i = 0; output == GST_CL_OUTPUT_SAME_FORMAT && i < gst_caps_get_size(usable); i++)
    result =
        gst_caps_merge_structure(result, gst_structure_copy(gst_caps_get_structure(usable, i)));
  for (guint i = 0; i < gst_caps_get_size(usable); i++)
    result = add_conversions(result, output, direction, gst_caps_get_structure(usable, i));

  GstCaps *on_device = gst_caps_copy(result);
  gst_caps_set_features_simple(on_device,
                               gst_caps_features_from_string(GST_CAPS_FEATURE_MEMORY_CL_MEMORY));
  gst_caps_append(result, on_device);
  g_autoptr(GstCaps) other = gst_cl_caps_template(output, opposite(direction));
  return gst_caps_intersect_full(result, other, GST_CAPS_INTERSECT_FIRST);
}

GstCaps *gst_cl_caps_fixate(GstCLOutput output, GstPadDirection direction, GstCaps *caps,
                            GstCaps *choices) {
  /* The same format keeps its colorimetry too, if downstream lets it. */
  g_autoptr(GstCaps) same = gst_cl_caps_transform(GST_CL_OUTPUT_SAME_FORMAT, direction, caps);
  g_autoptr(GstCaps) narrowed = gst_caps_new_empty();
  const char *format = gst_structure_get_string(gst_caps_get_structure(caps, 0), "format");
  for (guint i = 0; i < gst_caps_get_size(same); i++)
    if (can_have_format(gst_caps_get_structure(same, i), format))
      gst_caps_append(narrowed, gst_caps_copy_nth(same, i));
  GstCaps *preferred = gst_caps_intersect_full(narrowed, choices, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty(preferred)) {
    g_autoptr(GstCaps) ranked = gst_cl_caps_template(output, opposite(direction));
    gst_caps_take(&preferred, gst_caps_intersect_full(ranked, choices, GST_CAPS_INTERSECT_FIRST));
  }
  gst_caps_unref(choices);
  return gst_caps_is_empty(preferred) ? preferred : gst_caps_fixate(preferred);
}

gboolean gst_cl_caps_are_on_device(GstCaps *caps) {
  return gst_caps_features_contains(gst_caps_get_features(caps, 0),
                                    GST_CAPS_FEATURE_MEMORY_CL_MEMORY);
}
