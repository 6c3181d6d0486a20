/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <math.h>

typedef enum {
  BINARY,
  BINARY_INV,
  TRUNC,
  TO_ZERO,
  TO_ZERO_INV,
  RAISE,
  RANGE,
  OUTSIDE
} Mode;

typedef struct {
  Mode mode;
  int upper, high, low, maximum;
  const int *passed_on;
} Rule;

static Mode mode_of(const char *settings) {
  static const char *const names[] = {"binary",      "binary-inv", "trunc", "to-zero",
                                      "to-zero-inv", "raise",      "range", "outside"};
  for (Mode mode = BINARY; mode <= OUTSIDE; mode++)
    if (ref_is(settings, "mode", names[mode]))
      return mode;
  return BINARY;
}

static int apply_rule(const Rule *rule, int sample, int threshold) {
  const gboolean above = sample > threshold;
  const int s = rule->passed_on[sample];
  const int t = rule->passed_on[CLAMP(threshold, 0, rule->maximum)];

  switch (rule->mode) {
  case BINARY:
    return above ? rule->high : rule->low;
  case BINARY_INV:
    return above ? rule->low : rule->high;
  case TRUNC:
    return above ? t : s;
  case TO_ZERO:
    return above ? s : rule->low;
  case TO_ZERO_INV:
    return above ? rule->low : s;
  case RAISE:
    return above ? s : t;
  case RANGE:
    return above && sample <= rule->upper ? rule->high : rule->low;
  case OUTSIDE:
    break;
  }
  if (!above)
    return rule->low;
  return sample <= rule->upper ? s : rule->high;
}

/* Compares the variances between the classes as exact fractions; good for 2^25 samples. */
static int otsu(const gint64 *counts, int maximum) {
  typedef unsigned __int128 Wide;
  gint64 n = 0, sum = 0, n_below = 0, sum_below = 0;
  Wide best_whole = 0, best_rest = 0, best_divisor = 1;
  int best = 0;

  for (int level = 0; level <= maximum; level++) {
    n += counts[level];
    sum += level * counts[level];
  }
  for (int level = 0; level <= maximum; level++) {
    n_below += counts[level];
    sum_below += level * counts[level];
    if (counts[level] == 0 || n_below == n)
      continue;

    const Wide gap = (Wide)sum * n_below - (Wide)sum_below * n;
    const Wide divisor = (Wide)n_below * (n - n_below);
    const Wide whole = gap * gap / divisor, rest = gap * gap % divisor;
    if (whole > best_whole || (whole == best_whole && rest * best_divisor > best_rest * divisor)) {
      best = level;
      best_whole = whole;
      best_rest = rest;
      best_divisor = divisor;
    }
  }
  return best;
}

/* Walks the longer flank from its foot to the peak. As in OpenCV, the foot is the empty level
 * beyond the data, and T lies one level short of the one that is farthest below the line. */
static int triangle(const gint64 *counts, int maximum) {
  int lowest = 0, highest = maximum, peak = 0;
  while (counts[lowest] == 0)
    lowest++;
  while (counts[highest] == 0)
    highest--;
  for (int level = 0; level <= maximum; level++)
    if (counts[level] > counts[peak])
      peak = level;
  lowest = MAX(lowest - 1, 0);
  highest = MIN(highest + 1, maximum);

  const int direction = peak - lowest < highest - peak ? -1 : 1;
  const int foot = direction > 0 ? lowest : highest;
  const int length = ABS(peak - foot);
  gint64 best_distance = 0;
  int best = foot;
  for (int i = 1; i <= length; i++) {
    const int level = foot + direction * i;
    const int position = direction > 0 ? level : maximum - level;
    const gint64 distance = counts[peak] * position - length * counts[level];
    if (distance > best_distance) {
      best_distance = distance;
      best = level;
    }
  }
  return best - direction;
}

static int global_threshold(const RefGray *gray) {
  const char *settings = gray->job->settings;
  const int maximum = gray->job->input->maximum;
  g_autofree gint64 *counts = ref_histogram(gray);

  if (ref_is(settings, "method", "otsu"))
    return otsu(counts, maximum);
  if (ref_is(settings, "method", "triangle"))
    return triangle(counts, maximum);
  return ref_level(settings, "threshold", maximum / 2, maximum);
}

int ref_global_threshold(const char *settings, const TestImage *input) {
  const RefJob job = {.settings = settings, .input = input};
  const TestComponent luma = ref_luma(input);
  RefGray gray = ref_gray_of_component(&job, 0);

  if (!ref_is(settings, "channels", "each"))
    gray.input = &luma;
  const int threshold = global_threshold(&gray);
  g_free(luma.samples);
  return threshold;
}

/* Sums of samples, or of their squares, from the corner of the image grown by half a block. */
typedef struct {
  gint64 *sums;
  gsize stride;
  int block;
} SummedArea;

static SummedArea sum_areas(const TestComponent *input, int block, gboolean mirror,
                            gboolean squares) {
  const int width = input->width + block - 1, height = input->height + block - 1;
  const SummedArea area = {g_new0(gint64, (gsize)(width + 1) * (height + 1)), width + 1, block};

  for (int y = 0; y < height; y++) {
    const int v = y - block / 2;
    const gsize row = mirror ? ref_mirror(v, input->height) : CLAMP(v, 0, input->height - 1);
    gint64 row_sum = 0;
    for (int x = 0; x < width; x++) {
      const int u = x - block / 2;
      const int column = mirror ? ref_mirror(u, input->width) : CLAMP(u, 0, input->width - 1);
      const gint64 sample = input->samples[row * input->width + column];
      row_sum += squares ? sample * sample : sample;
      area.sums[(y + 1) * area.stride + x + 1] = area.sums[y * area.stride + x + 1] + row_sum;
    }
  }
  return area;
}

static gint64 block_sum(const SummedArea *area, int x, int y) {
  const gint64 *top = area->sums + y * area->stride + x;
  const gint64 *bottom = top + area->block * area->stride;
  return bottom[area->block] - bottom[0] - top[area->block] + top[0];
}

static int block_size(const char *settings) {
  return (int)ref_number(settings, "block-size", 31) | 1;
}

static void threshold_by_mean(const RefGray *gray, const Rule *rule, guint16 *output) {
  const int block = block_size(gray->job->settings);
  const int offset = (int)ref_number(gray->job->settings, "offset", 5);
  const SummedArea sums = sum_areas(gray->input, block, FALSE, FALSE);
  const guint16 *input = gray->input->samples;

  for (int y = 0; y < gray->input->height; y++) {
    for (int x = 0; x < gray->input->width; x++) {
      const int mean = (int)lrint((double)block_sum(&sums, x, y) / (block * block));
      *output++ = apply_rule(rule, *input++, mean - offset);
    }
  }
  g_free(sums.sums);
}

static void threshold_by_sauvola(const RefGray *gray, const Rule *rule, guint16 *output) {
  const int block = block_size(gray->job->settings);
  const double n = block * block;
  const double k = ref_number(gray->job->settings, "k", 0.2);
  const SummedArea sums = sum_areas(gray->input, block, TRUE, FALSE);
  const SummedArea squares = sum_areas(gray->input, block, TRUE, TRUE);
  const guint16 *input = gray->input->samples;
  /* The product works in single precision. */
  const double slack = gray->job->tie_side * rule->maximum * 1e-6;

  for (int y = 0; y < gray->input->height; y++) {
    for (int x = 0; x < gray->input->width; x++) {
      const double mean = (double)block_sum(&sums, x, y) / n;
      const double deviation = sqrt(fmax((double)block_sum(&squares, x, y) / n - mean * mean, 0));
      const double threshold = mean * (1 + k * (deviation / (rule->maximum / 2.0) - 1));
      *output++ = apply_rule(rule, *input++, (int)floor(threshold + slack));
    }
  }
  g_free(sums.sums);
  g_free(squares.sums);
}

static void threshold_gray(const RefGray *gray, guint16 *output) {
  const RefJob *job = gray->job;
  const int maximum = job->input->maximum;
  g_autofree int *passed_on = ref_new_table(job);
  const Rule rule = {
      .mode = mode_of(job->settings),
      .upper = ref_level(job->settings, "upper-threshold", maximum, maximum),
      .high = ref_level(job->settings, "high-value", job->output->white, job->output->maximum),
      .low = ref_level(job->settings, "low-value", job->output->black, job->output->maximum),
      .maximum = maximum,
      .passed_on = passed_on,
  };

  if (ref_is(job->settings, "method", "mean")) {
    threshold_by_mean(gray, &rule, output);
  } else if (ref_is(job->settings, "method", "sauvola")) {
    threshold_by_sauvola(gray, &rule, output);
  } else {
    const int threshold = global_threshold(gray);
    for (gsize i = 0; i < test_component_size(gray->input); i++)
      output[i] = apply_rule(&rule, gray->input->samples[i], threshold);
  }
}

void ref_threshold(const RefJob *job) {
  const Mode mode = mode_of(job->settings);
  const TestImage *out = job->output;
  const gboolean takes_colour =
      ref_is(job->settings, "channels", "brightness") &&
      (ref_level(job->settings, "high-value", out->white, out->maximum) < out->white ||
       ref_level(job->settings, "low-value", out->black, out->maximum) > out->black);
  ref_for_channels(job, threshold_gray,
                   (mode == BINARY || mode == BINARY_INV || mode == RANGE) && !takes_colour);
}
