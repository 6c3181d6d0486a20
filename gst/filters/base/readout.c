/* SPDX-License-Identifier: MIT */
#include "readout.h"

static GstCLReadout copy_of(const GstCLReadout *readout) {
  GstCLReadout copy = *readout;
  if (copy.found)
    clp_buffer_ref(copy.found);
  return copy;
}

static void replace(GstCLReadout *readout, GstElement *element, GstCLReadout levels) {
  GST_OBJECT_LOCK(element);
  g_autoptr(ClpBuffer) old = readout->found;
  *readout = copy_of(&levels);
  GST_OBJECT_UNLOCK(element);
}

/* A copy with the levels on the host. */
static GstCLReadout fetch(GstCLReadout *readout, GstElement *element) {
  GST_OBJECT_LOCK(element);
  GstCLReadout levels = copy_of(readout);
  GST_OBJECT_UNLOCK(element);
  g_autoptr(ClpBuffer) found = g_steal_pointer(&levels.found);
  g_autoptr(GError) error = NULL;
  if (found && !clp_read_found_levels(found, levels.count, levels.level, &error)) {
    clp_context_fail(found->context, error);
    return GST_CL_READOUT_NONE;
  }
  return levels;
}

void gst_cl_readout_publish(GstCLReadout *readout, const GstCLJob *job, GstCLReadout levels) {
  if (job->buffer)
    replace(readout, job->element, levels);
}

gint gst_cl_readout_get(GstCLReadout *readout, GstElement *element, guint index) {
  GstCLReadout levels = fetch(readout, element);
  return gst_cl_level_as_written(levels.level[index], levels.depth);
}

void gst_cl_readout_detach(GstCLReadout *readout, GstElement *element) {
  replace(readout, element, fetch(readout, element));
}

void gst_cl_add_readout_property(GstCLFilterClass *klass, const char *name, const char *nick,
                                 const char *blurb, void (*read)(GstElement *, GValue *)) {
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){.read = read,
                           .pspec = g_param_spec_int(name, nick, blurb, -1, G_MAXUINT16 + 1, -1,
                                                     G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)});
}
