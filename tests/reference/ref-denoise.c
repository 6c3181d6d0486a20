/* SPDX-License-Identifier: MIT */
/* cldenoise, a whole plane at a time and in doubles. */
#include <math.h>

#include "reference.h"

typedef struct {
  int width, height;
  double *values;
} Grid;

static double *at(const Grid *grid, int x, int y) {
  return &grid->values[(gsize)CLAMP(y, 0, grid->height - 1) * grid->width +
                       CLAMP(x, 0, grid->width - 1)];
}

static Grid grid_new(int width, int height) {
  return (Grid){width, height, g_new0(double, (gsize)width *height)};
}

static double around(const Grid *cells, int x, int y) {
  double sum = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      sum += (2 - abs(i)) * (2 - abs(j)) * *at(cells, x + i, y + j);
  return sum / 16;
}

/* Levels are in deviations of the noise. */
static void blend(const Grid *frame, const Grid *means, const Grid *doubts) {
  Grid changes = grid_new(doubts->width, doubts->height);
  Grid powers = grid_new(doubts->width, doubts->height);
  for (int y = 0; y < 4 * doubts->height; y++) {
    for (int x = 0; x < 4 * doubts->width; x++) {
      const double difference = *at(frame, x, y) - *at(means, x, y);
      *at(&changes, x / 4, y / 4) += difference / 16;
      *at(&powers, x / 4, y / 4) += difference * difference / 16;
    }
  }
  for (int row = 0; row < doubts->height; row++) {
    for (int column = 0; column < doubts->width; column++) {
      double *doubt = at(doubts, column, row);
      const double expected = 1 + *doubt;
      const double prior = *doubt + 0.002 +
                           2 * fmax(around(&powers, column, row) - 1.3 * expected, 0) +
                           12 * fmax(pow(around(&changes, column, row), 2) - 0.027 * expected, 0);
      *doubt = prior / (1 + prior);
      for (int y = 4 * row; y < MIN(4 * row + 4, frame->height); y++) {
        for (int x = 4 * column; x < MIN(4 * column + 4, frame->width); x++) {
          const double difference = *at(frame, x, y) - *at(means, x, y);
          const double own = difference * difference / (18 * expected) - 1;
          *at(means, x, y) += difference * CLAMP(own, *doubt, 1);
        }
      }
    }
  }
  g_free(changes.values);
  g_free(powers.values);
}

static double flow(double from, double to, double doubt, int round) {
  const double edge = 5 * pow(0.8, round) * sqrt(doubt);
  return (to - from) * fmax(1 - pow((to - from) / edge, 2), 0) / 3;
}

/* A flow across uses the doubt at its left end. */
static double across(const Grid *means, const Grid *doubts, int x, int y) {
  double own_doubts[6], once[3];
  for (int i = 0; i < 6; i++)
    own_doubts[i] = *at(doubts, MAX(x + i - 3, 0) / 4, CLAMP(y, 0, means->height - 1) / 4);
  for (gsize i = 0; i < 3; i++) {
    const int centre = x + 2 * ((int)i - 1);
    const double value = *at(means, centre, y);
    once[i] = value + flow(value, *at(means, centre - 1, y), own_doubts[2 * i], 0) +
              flow(value, *at(means, centre + 1, y), own_doubts[2 * i + 1], 0);
  }
  return once[1] + flow(once[1], once[0], own_doubts[1], 1) +
         flow(once[1], once[2], own_doubts[3], 1);
}

/* A flow down uses the doubt of the row below its upper end. */
static void down(double *column, int length, const double *doubts, int apart, int round) {
  g_autofree double *flows = g_new0(double, length);
  for (int y = 0; y + apart < length; y++)
    flows[y] = flow(column[y], column[y + apart], doubts[y + 1], round);
  for (int y = apart; y < length; y++)
    column[y] += flows[y] - flows[y - apart];
}

static void smooth(const RefJob *job, int c, const Grid *means, const Grid *doubts, double noise) {
  const int length = means->height + 6;
  g_autofree double *column = g_new0(double, length), *column_doubts = g_new0(double, length);
  for (int x = 0; x < means->width; x++) {
    for (int i = 0; i < length; i++) {
      column[i] = across(means, doubts, x, i - 3);
      column_doubts[i] = *at(doubts, x / 4, CLAMP(i - 3, 0, means->height - 1) / 4);
    }
    down(column, length, column_doubts, 1, 2);
    down(column, length, column_doubts, 2, 3);
    for (int y = 0; y < means->height; y++)
      *test_image_at(job->output, c, x, y) = lrint(ref_pass_on(job, column[y + 3] * noise));
  }
}

void ref_denoise_next(const RefJob *job, double **history) {
  const TestImage *input = job->input;
  const gboolean is_limited = GST_VIDEO_INFO_IS_YUV(&input->info) && input->black > 0;
  const double unit = is_limited ? (input->maximum + 1) / 256.0 : input->maximum / 255.0;
  const double noise =
      ref_number(job->settings, "noise", NAN) * ref_number(job->settings, "strength", 1) * unit;
  const gsize room = test_component_size(&input->components[0]) + input->info.width;
  const gboolean is_first = !*history;
  if (is_first)
    *history = g_new(double, 2 * room * input->n_colours);

  ref_identity(job);
  for (int c = 0; c < input->n_colours; c++) {
    const TestComponent *plane = &input->components[c];
    const Grid means = {plane->width, plane->height, *history + 2 * room * c};
    const Grid doubts = {(plane->width + 3) / 4, (plane->height + 3) / 4, means.values + room};
    Grid frame = grid_new(plane->width, plane->height);
    for (gsize i = 0; i < test_component_size(plane); i++) {
      frame.values[i] = plane->samples[i] / noise;
      if (is_first) {
        means.values[i] = frame.values[i];
        doubts.values[i] = 1;
      }
    }
    if (!is_first)
      blend(&frame, &means, &doubts);
    smooth(job, c, &means, &doubts, noise);
    g_free(frame.values);
  }
}

void ref_denoise(const RefJob *job) {
  g_autofree double *history = NULL;
  ref_denoise_next(job, &history);
}
