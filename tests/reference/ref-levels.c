/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <math.h>

/* The level of the sample at `index`, were the samples sorted. */
static int level_at(const gint64 *counts, gint64 index) {
  int level = 0;
  while (index >= counts[level])
    index -= counts[level++];
  return level;
}

static void fill_stretch(const RefJob *job, int black, int white, int *table) {
  const double gamma = ref_number(job->settings, "gamma", 1);
  const double max_gain = ref_number(job->settings, "max-gain", 0);
  const double span = job->output->white - job->output->black;
  double divisor = white - black;

  if (max_gain > 0)
    divisor = copysign(fmax(fabs(divisor), 255 / max_gain), divisor);
  for (int s = 0; s <= job->input->maximum; s++) {
    if (divisor == 0) {
      table[s] = s > black ? job->output->white : job->output->black;
    } else if (gamma == 1 && max_gain == 0) {
      /* One division of whole numbers, so a tie is seen as one. */
      const double stretched = (s - black) * span / divisor;
      table[s] = job->output->black + (int)lrint(CLAMP(stretched, 0, span));
    } else {
      const double t = 0.5 + (s - (black + white) / 2.0) / divisor;
      table[s] = ref_round_inexact(job, job->output->black + span * pow(CLAMP(t, 0, 1), 1 / gamma));
    }
  }
}

static void stretch_gray(const RefGray *gray, guint16 *output) {
  const RefJob *job = gray->job;
  const gboolean automatic = ref_is(job->settings, "auto", "true");
  int black = ref_level(job->settings, "black", job->input->black, job->input->maximum);
  int white = ref_level(job->settings, "white", job->input->white, job->input->maximum);
  g_autofree int *table = ref_new_table(job);

  if (automatic) {
    g_autofree gint64 *counts = ref_histogram(gray);
    const gint64 n = ref_region_size(gray);
    const gint64 dropped = (gint64)floor(ref_number(job->settings, "tail", 0.5) * (double)n / 100);
    black = level_at(counts, dropped);
    white = level_at(counts, n - 1 - dropped);
  }
  if (!automatic || black != white)
    fill_stretch(job, black, white, table);
  ref_apply_table(gray->input, table, output);
}

void ref_levels(const RefJob *job) {
  ref_for_channels(job, stretch_gray, FALSE);
}
