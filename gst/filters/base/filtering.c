/* SPDX-License-Identifier: MIT */
#include "filtering.h"

typedef struct {
  ClpTable *rescaling; /* from the input's levels to the output's, where they differ */
} GstCLFilteringPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstCLFiltering, gst_cl_filtering, GST_TYPE_CL_FILTER)

static GstCLFilteringPrivate *private_of(GstCLFilter *filter) {
  return gst_cl_filtering_get_instance_private(GST_CL_FILTERING(filter));
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    g_clear_pointer(&private_of(filter)->rescaling, clp_table_unref);
}

static ClpTable *new_rescaling(const GstCLJob *job) {
  guint from = clp_layout_max(&job->in.layout), to = clp_layout_max(&job->out.layout);
  guint16 *values = g_new(guint16, from + 1);
  for (guint level = 0; level <= from; level++)
    values[level] = clp_rescale(level, from, to);
  return clp_table_take(job->context, job->in.layout.sample.depth, values);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLFilteringPrivate *self = private_of(filter);
  const GstCLFilteringSettings *settings = job->settings;
  ClpSubject subject = {job->in.layout, settings->channels, job->visible};
  g_autoptr(ClpStep) step = GST_CL_FILTERING_GET_CLASS(filter)->make_step(job, &subject);
  if (!gst_cl_job_add_step(job, step, error))
    return FALSE;
  if (job->in.layout.sample.depth == job->out.layout.sample.depth)
    return TRUE;
  if (!self->rescaling)
    self->rescaling = new_rescaling(job);
  return gst_cl_job_map_result(job, (ClpTable *[]){self->rescaling, NULL, NULL}, error);
}

static void gst_cl_filtering_init(G_GNUC_UNUSED GstCLFiltering *self) {}

static void gst_cl_filtering_class_init(GstCLFilteringClass *klass) {
  GST_CL_FILTER_CLASS(klass)->process = process;
  GST_CL_FILTER_CLASS(klass)->reset = reset;
}

void gst_cl_filtering_class_add_properties(GstCLFilterClass *klass, ClpChannels channels) {
  static const GEnumValue values[] = {
      {CLP_CHANNELS_LUMA, "Only the luma", "luma"},
      {CLP_CHANNELS_EACH, "Each colour component on its own", "each"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(GstCLFilteringSettings, channels),
                          g_param_spec_enum("channels", "Channels",
                                            "Which parts of the colour to filter",
                                            gst_cl_register_enum("GstCLFilterChannels", values),
                                            (gint)channels, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(GstCLFilteringSettings, bits));
}

void gst_cl_job_check_differences(const GstCLJob *job, const ClpSubject *subject) {
  if (job->changed && subject->channels == CLP_CHANNELS_EACH &&
      subject->layout.model == CLP_MODEL_YUV)
    gst_cl_job_warn_once(job,
                         "channels=each changes U and V of YUV video as if they were gray, "
                         "which turns it green. Use channels=luma, or convert to gray or RGB.");
}

GParamSpec *gst_cl_size_param(const char *blurb, guint fallback) {
  return g_param_spec_uint("size", "Size", blurb, 1, CLP_MAX_RECT_SIZE, fallback,
                           GST_CL_CONTROLLABLE);
}

guint gst_cl_job_odd_size(const GstCLJob *job, guint size, guint largest, const char *setting) {
  if (size > largest) {
    g_autofree char *text =
        g_strdup_printf("size is too large for this %s, so %u is used. Set size to that or less.",
                        setting, largest);
    gst_cl_job_warn_once(job, text);
  }
  return MIN(size | 1, largest);
}
