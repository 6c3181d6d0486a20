/* SPDX-License-Identifier: MIT */
#include "levels.h"

#include <math.h>

#include "common/image/colour.h"

void gst_cl_add_level_bits_property(GstCLFilterClass *klass, gsize offset) {
  gst_cl_filter_class_add(
      klass, offset,
      g_param_spec_uint(
          "level-bits", "Level bits",
          "The bit depth that the levels in the other properties are written for. With 8 they run "
          "from 0 to 255 on video of any depth (0 = the video's own depth)",
          0, 16, 0, GST_CL_CONTROLLABLE));
}

GParamSpec *gst_cl_level_param(const char *name, const char *nick, const char *blurb) {
  return g_param_spec_int(name, nick, blurb, -1, G_MAXUINT16, -1, GST_CL_CONTROLLABLE);
}

GParamSpec *gst_cl_max_gain_param(void) {
  return g_param_spec_double(
      "max-gain", "Maximum gain",
      "Limits how much contrast is raised, so that a dull scene does not turn into noise. With 4, "
      "neighbouring input levels end up at most 4 apart on a scale of 0 to 255 (0 = no limit)",
      0, 65535, 0, GST_CL_CONTROLLABLE);
}

GstCLDepth gst_cl_depth(const ClpLayout *layout, guint level_bits) {
  guint max = clp_layout_max(layout);
  return (GstCLDepth){level_bits ? (1U << level_bits) - 1 : max, max,
                      clp_level_unit(layout, level_bits)};
}

guint gst_cl_level(gint setting, guint fallback, GstCLDepth depth) {
  if (setting < 0)
    return fallback;
  return (guint)setting >= depth.written_max ? depth.max
                                             : MIN((guint)rint(setting * depth.unit), depth.max);
}

gint gst_cl_level_as_written(gint level, GstCLDepth depth) {
  if (level < 0 || depth.written_max == depth.max)
    return level;
  return (guint)level >= depth.max ? (gint)depth.written_max
                                   : (gint)MIN(rint(level / depth.unit), depth.written_max);
}
