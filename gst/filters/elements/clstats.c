/* SPDX-License-Identifier: MIT */
/* clstats: measures frames and passes them on untouched.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=1 ! clstats bins=4 ! fakesink
 */
#include "common/ops/measure/statistics.h"
#include "common/runtime/reading.h"
#include "common/runtime/storage.h"
#include "gst/filters/base/arrays.h"
#include "gst/filters/base/measuring.h"

#define META_NAME "GstCLStatsMeta"

typedef struct {
  GstCLMeasuring measuring; /* only its region */
  guint bins, interval;
  gboolean post_messages;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLStats, gst_cl_stats, GST_CL, STATS, GstCLFilter)

struct _GstCLStats {
  GstCLFilter parent;
  gboolean warned;
  guint64 frames;

  /* From process() to annotate(). */
  ClpStatistics statistics[CLP_MAX_COLOURS];
  ClpExtremes extremes[CLP_MAX_COLOURS];
  ClpRect visible; /* places count from its corner, as the region does */
  guint colours;
  GValue histograms; /* unset if there are no bins */
  gboolean posts;
};

G_DEFINE_TYPE(GstCLStats, gst_cl_stats, GST_TYPE_CL_FILTER)

static void append_histogram(GValue *histograms, const guint32 *counts, guint depth, guint bins) {
  GValue histogram = G_VALUE_INIT;
  gst_value_array_init(&histogram, bins);
  guint64 level = 0;
  for (guint bin = 0; bin < bins; bin++) {
    guint count = 0;
    for (; level * bins >> depth == bin; level++)
      count += counts[level];
    gst_cl_append_uint(&histogram, count);
  }
  gst_value_array_append_and_take_value(histograms, &histogram);
}

/* A histogram follows the tables of a fused chain without any pixel being written. */
static gboolean measure_by_histogram(GstCLStats *self, GstCLJob *job, const ClpRect *roi,
                                     guint bins, GError **error) {
  guint depth = job->in.layout.sample.depth;
  g_autofree guint32 *counts = g_new(guint32, 1U << depth);
  if (bins > 0)
    gst_value_array_init(&self->histograms, self->colours);
  for (guint c = 0; c < self->colours; c++) {
    g_auto(ClpHistogram) histogram = {0};
    if (!gst_cl_job_measure(job, CLP_CHANNELS_EACH, c, roi, &histogram, error) ||
        !clp_read_at(job->pass, histogram.counts, sizeof *counts << depth, counts, error))
      return FALSE;
    self->statistics[c] = clp_statistics_of_counts(counts, 1U << depth);
    if (bins > 0)
      append_histogram(&self->histograms, counts, depth, bins);
  }
  return gst_cl_job_find_extremes(job, roi, self->statistics, self->extremes, error);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLStats *self = GST_CL_STATS(filter);
  const Settings *settings = job->settings;
  ClpRect roi = gst_cl_clip_roi(job, &settings->measuring.roi, &self->warned);
  self->colours = job->in.layout.n_colours;
  self->posts = settings->post_messages && self->frames % settings->interval == 0;
  self->visible = job->visible;
  if (settings->bins > 0 || gst_cl_job_input_is_deferred(job))
    return measure_by_histogram(self, job, &roi, settings->bins, error);
  const ClpFrame *frame;
  return gst_cl_job_get_frames(job, &frame, NULL, error) &&
         clp_frame_statistics(job->pass, frame, &roi, self->statistics, self->extremes, error);
}

static void take_results(GstCLStats *self, GstStructure *structure) {
  static const char *const names[] = {"min",   "max",   "sum",   "mean", "stddev",
                                      "min-x", "min-y", "max-x", "max-y"};
  GValue arrays[G_N_ELEMENTS(names)] = {G_VALUE_INIT};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    gst_value_array_init(&arrays[i], self->colours);
  for (guint c = 0; c < self->colours; c++) {
    gst_cl_append_uint(&arrays[0], (guint)self->statistics[c].min);
    gst_cl_append_uint(&arrays[1], (guint)self->statistics[c].max);
    gst_cl_append_uint64(&arrays[2], self->statistics[c].integer_sum);
    gst_cl_append_double(&arrays[3], self->statistics[c].mean);
    gst_cl_append_double(&arrays[4], self->statistics[c].deviation);
    for (guint end = 0; end < 2; end++) {
      gst_cl_append_uint(&arrays[5 + 2 * end], self->extremes[c].at[end].x - self->visible.x);
      gst_cl_append_uint(&arrays[6 + 2 * end], self->extremes[c].at[end].y - self->visible.y);
    }
  }
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    gst_structure_take_value(structure, names[i], &arrays[i]);
  if (G_IS_VALUE(&self->histograms))
    gst_structure_take_value(structure, "histogram", &self->histograms);
  self->histograms = (GValue)G_VALUE_INIT;
}

static void annotate(GstCLFilter *filter, GstBuffer *buffer) {
  GstCLStats *self = GST_CL_STATS(filter);
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, META_NAME);
  GstStructure *results =
      gst_custom_meta_get_structure(meta ? meta : gst_buffer_add_custom_meta(buffer, META_NAME));
  gst_structure_remove_all_fields(results);
  gst_structure_set(results, "timestamp", G_TYPE_UINT64, GST_BUFFER_PTS(buffer), NULL);
  take_results(self, results);
  self->frames++;
  if (!self->posts)
    return;
  GstStructure *posted = gst_structure_copy(results);
  gst_structure_set_name(posted, "clstats");
  gst_element_post_message(GST_ELEMENT(self), gst_message_new_element(GST_OBJECT(self), posted));
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  GstCLStats *self = GST_CL_STATS(filter);
  self->frames = 0;
  if (reason == GST_CL_RESET_ALL)
    self->warned = FALSE;
  if (G_IS_VALUE(&self->histograms))
    g_value_unset(&self->histograms);
}

static void gst_cl_stats_init(G_GNUC_UNUSED GstCLStats *self) {}

static void gst_cl_stats_class_init(GstCLStatsClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL statistics",
                                          .description = "Measures each colour component's levels",
                                          .settings_size = sizeof(Settings),
                                          .classification = "Filter/Analyzer/Video",
                                      });
  gst_cl_filter_class_only_inspect(klass);
  klass->process = process;
  klass->annotate = annotate;
  klass->reset = reset;

  /* With no tags, every element downstream keeps the meta. */
  static const char *tags[] = {NULL};
  gst_meta_register_custom(META_NAME, tags, NULL, NULL, NULL);

  gst_cl_add_roi_properties(klass, offsetof(Settings, measuring));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, bins),
      g_param_spec_uint(
          "bins", "Bins",
          "How many equal ranges of levels the reported histogram has (0 = no histogram)", 0, 65536,
          0, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, post_messages),
      g_param_spec_boolean("post-messages", "Post messages",
                           "Post the results on the bus, as element messages named clstats", TRUE,
                           GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, interval),
                          g_param_spec_uint("interval", "Interval",
                                            "Post a message for every this many frames", 1,
                                            G_MAXUINT, 1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
