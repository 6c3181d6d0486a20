/* SPDX-License-Identifier: MIT */
#include "ref-gray.h"

#include <math.h>

typedef struct {
  int tiles_x, tiles_y, tile_width, tile_height;
  int n_bins;
  int cap; /* 0 is none */
  float scale;
} Grid;

static Grid make_grid(const RefGray *gray) {
  const RefJob *job = gray->job;
  const double bits = ref_number(job->settings, "bits", -1);
  const double clip_limit = ref_number(job->settings, "clip-limit", 2);
  Grid grid = {
      .tiles_x = (int)ref_number(job->settings, "tiles-x", 8),
      .tiles_y = (int)ref_number(job->settings, "tiles-y", 8),
      .n_bins = MIN(bits < 0 ? G_MAXINT : 1 << (int)bits, job->input->maximum + 1),
  };

  /* If either side does not divide, OpenCV pads both. */
  const int padding = gray->input->width % grid.tiles_x || gray->input->height % grid.tiles_y;
  grid.tile_width = gray->input->width / grid.tiles_x + padding;
  grid.tile_height = gray->input->height / grid.tiles_y + padding;

  const int area = grid.tile_width * grid.tile_height;
  if (clip_limit > 0)
    grid.cap = MAX((int)(clip_limit * area / grid.n_bins), 1);
  grid.scale = (float)(job->output->white - job->output->black) / (float)area;
  return grid;
}

/* What is cut off goes to all bins alike, and the remainder to evenly spaced ones. */
static void clip(const Grid *grid, int *counts) {
  int excess = 0;
  for (int bin = 0; bin < grid->n_bins; bin++) {
    excess += MAX(counts[bin] - grid->cap, 0);
    counts[bin] = MIN(counts[bin], grid->cap);
  }

  const int share = excess / grid->n_bins, remainder = excess % grid->n_bins;
  for (int bin = 0; bin < grid->n_bins; bin++)
    counts[bin] += share;
  for (gsize i = 0; i < (gsize)remainder; i++)
    counts[i * (grid->n_bins / remainder)]++;
}

static void fill_tile_table(const Grid *grid, const TestComponent *input, int tile, float *table) {
  const int left = tile % grid->tiles_x * grid->tile_width;
  const int top = tile / grid->tiles_x * grid->tile_height;
  int *counts = g_new0(int, grid->n_bins);

  for (int y = top; y < top + grid->tile_height; y++) {
    const guint16 *row = input->samples + (gsize)ref_mirror(y, input->height) * input->width;
    for (int x = left; x < left + grid->tile_width; x++) {
      const int sample = row[ref_mirror(x, input->width)];
      counts[MIN(sample, grid->n_bins - 1)]++;
    }
  }
  if (grid->cap > 0)
    clip(grid, counts);

  int sum = 0;
  for (int bin = 0; bin < grid->n_bins; bin++) {
    sum += counts[bin];
    table[bin] = rintf((float)sum * grid->scale);
  }
  g_free(counts);
}

/* The two tiles whose centres a position lies between. */
typedef struct {
  gsize first, second;
  float weight; /* of the second */
} Neighbours;

static Neighbours neighbours_of(int position, int tile_size, int n_tiles) {
  const float place = (float)position * (1.0F / (float)tile_size) - 0.5F;
  const int first = (int)floorf(place);
  return (Neighbours){MAX(first, 0), MIN(first + 1, n_tiles - 1), place - (float)first};
}

static float blend(float first, float second, float weight) {
  return first * (1.0F - weight) + second * weight;
}

static void clahe_gray(const RefGray *gray, guint16 *output) {
  const Grid grid = make_grid(gray);
  const gsize n_bins = grid.n_bins;
  const guint16 *input = gray->input->samples;
  float *tables = g_new(float, (gsize)grid.tiles_x *grid.tiles_y *n_bins);

  for (int tile = 0; tile < grid.tiles_x * grid.tiles_y; tile++)
    fill_tile_table(&grid, gray->input, tile, tables + tile * n_bins);

  for (int y = 0; y < gray->input->height; y++) {
    const Neighbours rows = neighbours_of(y, grid.tile_height, grid.tiles_y);
    for (int x = 0; x < gray->input->width; x++, input++) {
      const Neighbours columns = neighbours_of(x, grid.tile_width, grid.tiles_x);
      const float *entries = tables + MIN(*input, grid.n_bins - 1);
      const float *above = entries + rows.first * grid.tiles_x * n_bins;
      const float *below = entries + rows.second * grid.tiles_x * n_bins;
      const gsize left = columns.first * n_bins, right = columns.second * n_bins;
      const float value = blend(blend(above[left], above[right], columns.weight),
                                blend(below[left], below[right], columns.weight), rows.weight);
      *output++ = gray->job->output->black + lrintf(value);
    }
  }
  g_free(tables);
}

void ref_clahe(const RefJob *job) {
  ref_for_channels(job, clahe_gray, FALSE);
}
