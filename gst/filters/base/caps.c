/* SPDX-License-Identifier: MIT */
#include "caps.h"

#include "filter.h"
#include "foreign.h"

GstCaps *gst_cl_caps_in_either_memory(GstCaps *caps) {
  GstCaps *both = gst_caps_copy(caps), *on_device = gst_caps_copy(caps);
  gst_caps_set_features_simple(on_device,
                               gst_caps_features_from_string(GST_CAPS_FEATURE_MEMORY_CL_MEMORY));
  gst_caps_append(both, on_device);
  return both;
}

GstCaps *gst_cl_caps_in_any_memory(GstCaps *caps) {
  GstCaps *all = gst_cl_caps_in_either_memory(caps);
  gst_cl_caps_append_foreign(all, caps);
  return all;
}

GstCaps *gst_cl_caps_without_features(GstCaps *caps) {
  GstCaps *plain = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    plain = gst_caps_merge_structure(plain, gst_structure_copy(gst_caps_get_structure(caps, i)));
  return plain;
}

gboolean gst_cl_caps_are_on_device(GstCaps *caps) {
  return gst_caps_features_contains(gst_caps_get_features(caps, 0),
                                    GST_CAPS_FEATURE_MEMORY_CL_MEMORY);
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

GstCaps *gst_cl_caps_same_format(G_GNUC_UNUSED GstCLFilter *filter, GstPadDirection direction,
                                 GstCaps *caps) {
  GstCaps *other = gst_caps_copy(caps);
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *structure = gst_caps_get_structure(caps, i);
    if (direction == GST_PAD_SRC && can_have_format(structure, "GRAY8"))
      other = add_format(add_format(other, structure, "GRAY16_LE"), structure, "GRAY16_BE");
    if (direction == GST_PAD_SINK &&
        (can_have_format(structure, "GRAY16_LE") || can_have_format(structure, "GRAY16_BE")))
      other = add_format(other, structure, "GRAY8");
  }
  return other;
}

GstCaps *gst_cl_caps_any_format(G_GNUC_UNUSED GstCLFilter *filter,
                                G_GNUC_UNUSED GstPadDirection direction, GstCaps *caps) {
  GstCaps *other = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    GstStructure *any = gst_structure_copy(gst_caps_get_structure(caps, i));
    gst_structure_remove_fields(any, "format", "colorimetry", "chroma-site", GST_CL_HDR_FIELDS,
                                NULL);
    other = gst_caps_merge_structure(other, any);
  }
  return other;
}

GstCaps *gst_cl_caps_keep_format(GstCaps *input, GstCaps *choices, GstCaps *ranked) {
  /* The same format keeps its colorimetry too, if downstream lets it. */
  g_autoptr(GstCaps) same = gst_cl_caps_in_either_memory(input);
  GstCaps *preferred = gst_caps_intersect_full(same, choices, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty(preferred))
    gst_caps_take(&preferred, gst_caps_intersect_full(ranked, choices, GST_CAPS_INTERSECT_FIRST));
  return gst_caps_is_empty(preferred) ? preferred : gst_caps_fixate(preferred);
}
