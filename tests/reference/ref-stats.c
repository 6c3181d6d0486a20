/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <gst/check/gstcheck.h>
#include <math.h>

typedef struct {
  const GstStructure *stats;
  const RefJob *job;
  int component;
} Report;

static const GValue *entry_of(const Report *report, const char *field, GType type) {
  const GValue *array = gst_structure_get_value(report->stats, field);
  fail_unless(array && GST_VALUE_HOLDS_ARRAY(array), "%s is not an array", field);
  fail_unless_equals_int(gst_value_array_get_size(array), report->job->input->n_colours);

  const GValue *entry = gst_value_array_get_value(array, report->component);
  fail_unless(G_VALUE_TYPE(entry) == type, "%s holds %s", field, G_VALUE_TYPE_NAME(entry));
  return entry;
}

static void assert_number(const Report *report, const char *field, GType type, double expected) {
  const GstVideoInfo *info = &report->job->input->info;
  const double tolerance = type == G_TYPE_DOUBLE ? 1e-9 * (1 + expected) : 0;
  GValue number = G_VALUE_INIT;

  g_value_transform(entry_of(report, field, type), g_value_init(&number, G_TYPE_DOUBLE));
  fail_unless(fabs(g_value_get_double(&number) - expected) <= tolerance,
              "[%s] %s %dx%d: %s[%d] is %.17g, expected %.17g", report->job->settings,
              GST_VIDEO_INFO_NAME(info), info->width, info->height, field, report->component,
              g_value_get_double(&number), expected);
}

static void assert_histogram(const Report *report, const gint64 *counts) {
  const gint64 n_levels = report->job->input->maximum + 1;
  const int n_bins = (int)ref_number(report->job->settings, "bins", 0);
  if (n_bins == 0) {
    fail_if(gst_structure_has_field(report->stats, "histogram"));
    return;
  }

  gint64 *bins = g_new0(gint64, n_bins);
  for (gint64 level = 0; level < n_levels; level++)
    bins[level * n_bins / n_levels] += counts[level];

  const GValue *histogram = entry_of(report, "histogram", GST_TYPE_ARRAY);
  fail_unless_equals_int(gst_value_array_get_size(histogram), n_bins);
  for (int bin = 0; bin < n_bins; bin++) {
    const guint count = g_value_get_uint(gst_value_array_get_value(histogram, bin));
    if (count != bins[bin])
      ck_abort_msg("[%s] %s: histogram[%d][%d] is %u, expected %u", report->job->settings,
                   GST_VIDEO_INFO_NAME(&report->job->input->info), report->component, bin, count,
                   (guint)bins[bin]);
  }
  g_free(bins);
}

static void assert_place(const Report *report, int level, const char *x_field,
                         const char *y_field) {
  const RefJob *job = report->job;
  const GstVideoFormatInfo *format = job->input->info.finfo;
  const int c = report->component;
  const RefGray luma = ref_gray_of_component(job, 0);
  for (int y = luma.top; y < luma.bottom; y++)
    for (int x = luma.left; x < luma.right; x++) {
      const gboolean in_fields =
          format->h_sub[c] && GST_VIDEO_INFO_IS_INTERLACED(&job->input->info);
      const int row = in_fields ? y / 4 * 2 + y % 2 : y >> format->h_sub[c];
      if (*test_image_at(job->input, c, x >> format->w_sub[c], row) != level)
        continue;
      assert_number(report, x_field, G_TYPE_UINT, x);
      assert_number(report, y_field, G_TYPE_UINT, y);
      return;
    }
  ck_abort_msg("no pixel of the region has level %d", level);
}

static void assert_component(const Report *report) {
  const RefGray gray = ref_gray_of_component(report->job, report->component);
  const int maximum = report->job->input->maximum;
  const double n = (double)ref_region_size(&gray);
  g_autofree gint64 *counts = ref_histogram(&gray);
  double lowest = maximum, highest = 0, sum = 0, squares = 0;

  for (int level = 0; level <= maximum; level++) {
    if (counts[level] > 0) {
      lowest = fmin(lowest, level);
      highest = level;
      sum += (double)counts[level] * level;
    }
  }
  for (int level = 0; level <= maximum; level++)
    squares += (double)counts[level] * (level - sum / n) * (level - sum / n);

  assert_number(report, "min", G_TYPE_UINT, lowest);
  assert_number(report, "max", G_TYPE_UINT, highest);
  assert_place(report, (int)lowest, "min-x", "min-y");
  assert_place(report, (int)highest, "max-x", "max-y");
  assert_number(report, "sum", G_TYPE_UINT64, sum);
  assert_number(report, "mean", G_TYPE_DOUBLE, sum / n);
  assert_number(report, "stddev", G_TYPE_DOUBLE, sqrt(squares / n));
  assert_histogram(report, counts);
}

void ref_assert_stats(const char *settings, const TestImage *input, const GstStructure *stats) {
  const RefJob job = {.settings = settings, .input = input};
  for (int c = 0; c < input->n_colours; c++)
    assert_component(&(Report){.stats = stats, .job = &job, .component = c});
}
