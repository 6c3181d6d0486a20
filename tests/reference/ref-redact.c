/* SPDX-License-Identifier: MIT */
/* clredact: it paints one box after another, the coarsest last. */
#include <math.h>

#include "ref-colour.h"

/* One direction of a box. */
typedef struct {
  gint64 start, end, whole; /* within the frame; and its length before that */
  int unit, size, cells;
} Side;

typedef struct {
  Side x, y;
  int number;
} Grid;

static gint64 round_down(gint64 value, int unit) {
  return value - (value % unit + unit) % unit;
}

static Side side_of(gint64 start, gint64 length, double margin, int unit, int size,
                    gboolean hides) {
  const gint64 extra = (gint64)ceil((double)length * margin / 100), end = start + length + extra;
  const gint64 low = round_down(start - extra + (hides ? 0 : unit - 1), unit);
  const gint64 high = round_down(end + (hides || end >= size ? unit - 1 : 0), unit);
  return (Side){CLAMP(low, 0, size), CLAMP(high, 0, size), high - low, unit, size, 1};
}

static void add_grid(GArray *grids, const RefJob *job, RefBox box, double margin, gboolean hides) {
  const GstVideoInfo *info = &job->input->info;
  const int across = 1 << info->finfo->w_sub[1], down = 1 << info->finfo->h_sub[1];
  const int fields = down > 1 && GST_VIDEO_INFO_IS_INTERLACED(info) ? 2 : 1;
  Grid grid = {side_of(box.x, box.width, margin, across, info->width, hides),
               side_of(box.y, box.height, margin, down * fields, info->height, hides),
               (int)grids->len};
  if (!box.width || !box.height || grid.x.start >= grid.x.end || grid.y.start >= grid.y.end)
    return;
  const gint64 cells = (gint64)ref_number(job->settings, "cells", 6);
  for (Side *side = &grid.x; side; side = side == &grid.x ? &grid.y : NULL) {
    const gint64 length = side->end - side->start;
    side->cells = (int)MAX(MIN(length * cells / MIN(grid.x.whole, grid.y.whole), length / 4), 1);
  }
  g_array_append_val(grids, grid);
}

static int edge(const Side *side, int cell) {
  const gint64 units = (side->end - side->start + side->unit - 1) / side->unit;
  return (int)MIN(side->start + units * cell / side->cells * side->unit, side->end);
}

static void averaged(const Side *side, int cell, int *start, int *end) {
  *start = edge(side, cell);
  *end = MIN(MAX(edge(side, cell + 1), *start + 4), side->size);
  *start = (int)round_down(CLAMP(*end - 4, 0, *start), side->unit);
}

static guint16 *sample_of(const TestImage *image, int c, int x, int y) {
  const GstVideoFormatInfo *format = image->info.finfo;
  const gboolean pairs_fields = format->h_sub[c] && GST_VIDEO_INFO_IS_INTERLACED(&image->info);
  return test_image_at(image, c, x >> format->w_sub[c],
                       pairs_fields ? y / 4 * 2 + y % 2 : y >> format->h_sub[c]);
}

static double mean_of(const TestImage *image, int c, const Grid *grid, int column, int row) {
  int left, right, top, bottom;
  averaged(&grid->x, column, &left, &right);
  averaged(&grid->y, row, &top, &bottom);
  double sum = 0;
  for (int y = top; y < bottom; y++)
    for (int x = left; x < right; x++)
      sum += *sample_of(image, c, x, y);
  return sum / (right - left) / (bottom - top);
}

/* Of the cells `*first` to `*first` + 2, for the pixel `at`. */
static void weigh(const Side *side, int at, gboolean blurs, int *first, double weights[3]) {
  const double place =
      (at + 0.5 - (double)side->start) * side->cells / (double)(side->end - side->start);
  int cell = (int)place;
  while (!blurs && edge(side, cell) > at)
    cell--;
  while (!blurs && edge(side, cell + 1) <= at)
    cell++;
  *first = cell - 1;
  for (int i = 0; i < 3; i++) {
    const double distance = fabs(place - (*first + i + 0.5));
    weights[i] = !blurs ? i == 1 : i == 1 ? 0.75 - distance * distance : pow(1.5 - distance, 2) / 2;
  }
}

static double fill_level(const RefJob *job, int c) {
  g_autofree char *text = ref_text(job->settings, "color", "0xff000000");
  const guint64 argb = g_ascii_strtoull(text, NULL, 0);
  double colour[3] = {(guint8)(argb >> 16) / 255.0, (guint8)(argb >> 8) / 255.0,
                      (guint8)argb / 255.0};
  ref_from_rgb(&job->input->info, colour);
  return c == 3 ? (guint8)(argb >> 24) / 255.0 * job->input->maximum
                : CLAMP(colour[c], 0, job->input->maximum);
}

/* It goes backwards, so that a chroma sample ends up with the value of its first pixel. */
static void paint(const RefJob *job, const Grid *grid, int c, gboolean hides) {
  const gboolean blurs = ref_is(job->settings, "method", "blur");
  const gboolean fills = ref_is(job->settings, "method", "fill");
  const int columns = grid->x.cells, rows = grid->y.cells;
  g_autofree double *means = g_new0(double, (gsize)columns *rows);
  for (int i = 0; i < columns * rows; i++)
    means[i] = fills ? fill_level(job, c) : mean_of(job->input, c, grid, i % columns, i / columns);
  for (int y = (int)grid->y.end - 1; y >= grid->y.start; y--) {
    for (int x = (int)grid->x.end - 1; x >= grid->x.start; x--) {
      int column, row;
      double across[3], down[3], level = 0;
      weigh(&grid->x, x, blurs, &column, across);
      weigh(&grid->y, y, blurs, &row, down);
      for (int i = 0; i < 9; i++)
        level += across[i % 3] * down[i / 3] *
                 means[CLAMP(row + i / 3, 0, rows - 1) * columns +
                       CLAMP(column + i % 3, 0, columns - 1)];
      *sample_of(job->output, c, x, y) =
          lrint(ref_pass_on(job, hides ? level : *sample_of(job->input, c, x, y)));
    }
  }
}

static double coarseness(const Grid *grid) {
  return (double)((grid->x.end - grid->x.start) * (grid->y.end - grid->y.start)) /
         (grid->x.cells * grid->y.cells);
}

static gint finer_first(gconstpointer a, gconstpointer b) {
  const Grid *one = a, *other = b;
  if (coarseness(one) == coarseness(other))
    return other->number - one->number;
  return coarseness(one) < coarseness(other) ? -1 : 1;
}

static void paint_all(const RefJob *job, GArray *grids, gboolean hides) {
  g_array_sort(grids, finer_first);
  for (guint i = 0; i < grids->len; i++)
    for (int c = 0; c < job->input->n_components; c++)
      paint(job, &g_array_index(grids, Grid, i), c, hides);
  g_array_set_size(grids, 0);
}

void ref_redact_regions(const RefJob *job, const RefBox *regions, int count) {
  const double margin = ref_number(job->settings, "margin", 10);
  const gboolean inverts = ref_is(job->settings, "invert", "true");
  g_autoptr(GArray) grids = g_array_new(FALSE, FALSE, sizeof(Grid));
  ref_identity(job);
  if (inverts) {
    add_grid(grids, job, (RefBox){0, 0, job->input->info.width, job->input->info.height}, 0, TRUE);
    paint_all(job, grids, TRUE);
    for (int i = 0; i < count; i++)
      add_grid(grids, job, regions[i], margin, FALSE);
    paint_all(job, grids, FALSE);
  }
  g_autofree char *text = ref_text(job->settings, "rectangles", "");
  g_auto(GStrv) numbers = g_strsplit_set(g_strstrip(g_strdelimit(text, "\"", ' ')), ",;", -1);
  for (char **next = numbers; *next; next += 4) {
    gint64 four[4];
    for (int i = 0; i < 4; i++)
      four[i] = g_ascii_strtoll(next[i], NULL, 10);
    add_grid(grids, job, (RefBox){four[0], four[1], four[2], four[3]}, margin, TRUE);
  }
  for (int i = 0; !inverts && i < count; i++)
    add_grid(grids, job, regions[i], margin, TRUE);
  paint_all(job, grids, TRUE);
}

void ref_redact(const RefJob *job) {
  ref_redact_regions(job, NULL, 0);
}
