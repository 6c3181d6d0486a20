/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <math.h>

typedef struct {
  gint64 *counts;
  int lowest, highest;
  gint64 n_above_lowest;
} Measured;

static Measured measure(const RefGray *gray) {
  const double plateau = ref_number(gray->job->settings, "plateau", 0);
  const gint64 cap = (gint64)fmax(floor(plateau * (double)ref_region_size(gray) / 100), 1);
  Measured measured = {.counts = ref_histogram(gray), .highest = gray->job->input->maximum};

  while (measured.counts[measured.lowest] == 0)
    measured.lowest++;
  while (measured.counts[measured.highest] == 0)
    measured.highest--;
  measured.counts[measured.lowest] = 0;
  for (int level = measured.lowest; level <= measured.highest; level++) {
    if (plateau > 0)
      measured.counts[level] = MIN(measured.counts[level], cap);
    measured.n_above_lowest += measured.counts[level];
  }
  return measured;
}

/* cv::equalizeHist's rule, single precision and all. */
static void fill_equalized(const RefJob *job, const Measured *measured, int *table) {
  const float scale =
      (float)(job->output->white - job->output->black) / (float)measured->n_above_lowest;
  gint64 sum = 0;

  for (int level = 0; level <= job->input->maximum; level++) {
    sum += measured->counts[level];
    table[level] = job->output->black + (int)lrintf((float)sum * scale);
  }
}

static void fill_shaped(const RefJob *job, const Measured *measured, double linear, double max_gain,
                        int *table) {
  const int maximum = job->input->maximum;
  const double span = job->output->white - job->output->black;
  double *heights = g_new(double, maximum + 1);
  double height = 0;

  for (int level = 0; level <= maximum; level++) {
    if (level > measured->lowest && level <= measured->highest) {
      const double share = (double)measured->counts[level] / (double)measured->n_above_lowest;
      const double equal_share = 1.0 / (measured->highest - measured->lowest);
      const double step = (1 - linear) * share + linear * equal_share;
      height += max_gain > 0 ? fmin(step, max_gain / 255) : step;
    }
    heights[level] = height;
  }
  for (int level = 0; level <= maximum; level++)
    table[level] =
        ref_round_inexact(job, job->output->black + span * (heights[level] + (1 - height) / 2));
  g_free(heights);
}

static void equalize_gray(const RefGray *gray, guint16 *output) {
  const RefJob *job = gray->job;
  const double linear = ref_number(job->settings, "linear", 0);
  const double max_gain = ref_number(job->settings, "max-gain", 0);
  const Measured measured = measure(gray);
  g_autofree int *table = ref_new_table(job);
  const gboolean flat = measured.lowest == measured.highest;

  if (!flat && linear == 0 && max_gain == 0)
    fill_equalized(job, &measured, table);
  else if (!flat)
    fill_shaped(job, &measured, linear, max_gain, table);
  ref_apply_table(gray->input, table, output);
  g_free(measured.counts);
}

void ref_histeq(const RefJob *job) {
  ref_for_channels(job, equalize_gray, FALSE);
}
