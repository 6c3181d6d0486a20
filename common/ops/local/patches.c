/* SPDX-License-Identifier: MIT */
#include "common/ops/local/patches.h"

#include <math.h>
#include <string.h>

/* As in redact.cl. */
#define TILE_SIDE 64
#define SMALLEST_CELL 4

#define USUAL_CELLS 6

/* As Patch in redact.cl. */
typedef struct {
  cl_uint left, top, right, bottom;
  cl_uint columns, rows; /* 0 where the picture is left as it is */
  cl_uint first_cell;
} Patch;

typedef struct {
  double low, high;
} Extent;

/* A hidden extent takes every chroma sample that it touches, and a shown one only its own. */
static Extent grow(gint start, guint length, double margin, guint unit, guint limit,
                   gboolean hides) {
  double extra = ceil(length * margin / 100);
  double low = (start - extra) / unit, end = (double)start + length + extra;
  if (hides)
    return (Extent){floor(low) * unit, ceil(end / unit) * unit};
  return (Extent){ceil(low) * unit, end >= limit ? end : floor(end / unit) * unit};
}

static guint count_cells(guint length, double shorter, guint cells) {
  double wanted = (double)length * cells / shorter;
  return (guint)MAX(MIN(wanted, (double)length / SMALLEST_CELL), 1);
}

static void add_patch(GArray *patches, const ClpFrame *frame, const ClpRedact *how, ClpArea area,
                      gboolean hides) {
  const ClpComponent *chroma = &frame->layout.component[1];
  guint rows_apart = 1U << chroma->y_shift << (chroma->y_shift && frame->layout.interlaced);
  Extent x = grow(area.x, area.width, how->margin, 1U << chroma->x_shift, frame->width, hides);
  Extent y = grow(area.y, area.height, how->margin, rows_apart, frame->height, hides);
  Patch patch = {(guint)CLAMP(x.low, 0, frame->width),
                 (guint)CLAMP(y.low, 0, frame->height),
                 (guint)CLAMP(x.high, 0, frame->width),
                 (guint)CLAMP(y.high, 0, frame->height),
                 .columns = hides,
                 .rows = hides};
  if (!area.width || !area.height || patch.left >= patch.right || patch.top >= patch.bottom)
    return;
  if (hides && how->method != CLP_REDACT_FILL) {
    /* Of the whole area, so that a face that is half outside is no finer for it. */
    double shorter = MIN(x.high - x.low, y.high - y.low);
    guint cells = how->cells ? how->cells : USUAL_CELLS;
    patch.columns = count_cells(patch.right - patch.left, shorter, cells);
    patch.rows = count_cells(patch.bottom - patch.top, shorter, cells);
  }
  g_array_append_val(patches, patch);
}

static double cell_area(const Patch *patch) {
  return (double)(patch->right - patch->left) * (patch->bottom - patch->top) /
         (patch->columns * patch->rows);
}

static gint coarser_first(gconstpointer a, gconstpointer b) {
  return (cell_area(a) < cell_area(b)) - (cell_area(a) > cell_area(b));
}

/* A pixel belongs to the first patch that has it. So a small area within a large one uncovers no
 * finer detail. */
static GArray *list_patches(const ClpFrame *frame, const ClpRedaction *redaction) {
  GArray *patches = g_array_new(FALSE, FALSE, sizeof(Patch));
  const ClpRedact *how = &redaction->how;
  guint n_hidden = how->invert ? redaction->n_fixed : redaction->n_areas;
  for (guint i = 0; i < n_hidden; i++)
    add_patch(patches, frame, how, redaction->areas[i], TRUE);
  g_array_sort(patches, coarser_first);
  for (guint i = n_hidden; i < redaction->n_areas; i++)
    add_patch(patches, frame, how, redaction->areas[i], FALSE);
  if (how->invert)
    add_patch(patches, frame, &(ClpRedact){how->method, .cells = how->cells},
              (ClpArea){0, 0, frame->width, frame->height}, TRUE);
  return patches;
}

/* Adds 1 to a tile's cursor for each patch on its list, which ends with the first that covers it.
 * Unless `words` is NULL, it first writes the patch's number there. */
static void visit_tiles(const ClpFrame *frame, const GArray *patches, guint across, guint n_tiles,
                        guint *cursors, cl_uint *words) {
  g_autofree guint8 *covered = g_malloc0(n_tiles);
  for (guint i = 0; i < patches->len; i++) {
    const Patch *patch = &g_array_index(patches, Patch, i);
    for (guint y = patch->top / TILE_SIDE * TILE_SIDE; y < patch->bottom; y += TILE_SIDE) {
      for (guint x = patch->left / TILE_SIDE * TILE_SIDE; x < patch->right; x += TILE_SIDE) {
        guint tile = y / TILE_SIDE * across + x / TILE_SIDE;
        if (covered[tile])
          continue;
        if (words)
          words[cursors[tile]] = i;
        cursors[tile]++;
        covered[tile] = patch->left <= x && patch->right >= MIN(x + TILE_SIDE, frame->width) &&
                        patch->top <= y && patch->bottom >= MIN(y + TILE_SIDE, frame->height);
      }
    }
  }
}

ClpPatches clp_patches_plan(const ClpFrame *frame, const ClpRedaction *redaction) {
  g_autoptr(GArray) patches = list_patches(frame, redaction);
  ClpPatches plan = {.n_patches = patches->len};
  for (guint i = 0; i < patches->len; i++) {
    Patch *patch = &g_array_index(patches, Patch, i);
    patch->first_cell = (cl_uint)plan.n_cells;
    plan.n_cells += (guint64)patch->columns * patch->rows;
  }

  guint across = (frame->width + TILE_SIDE - 1) / TILE_SIDE;
  guint n_tiles = across * ((frame->height + TILE_SIDE - 1) / TILE_SIDE);
  g_autofree guint *cursors = g_new0(guint, n_tiles + 1);
  visit_tiles(frame, patches, across, n_tiles, cursors + 1, NULL);
  size_t patch_words = patches->len * sizeof(Patch) / sizeof(cl_uint);
  cursors[0] = (guint)patch_words + n_tiles + 1;
  for (guint tile = 0; tile < n_tiles; tile++)
    cursors[tile + 1] += cursors[tile];

  size_t size = cursors[n_tiles] * sizeof(cl_uint);
  cl_uint *words = g_malloc0(size);
  if (patches->len)
    memcpy(words, patches->data, patches->len * sizeof(Patch));
  memcpy(words + patch_words, cursors, (n_tiles + 1) * sizeof(cl_uint));
  visit_tiles(frame, patches, across, n_tiles, cursors, words);
  plan.words = g_bytes_new_take(words, size);
  return plan;
}
