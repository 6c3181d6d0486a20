/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/shuffles.h"

#include <math.h>
#include <string.h>

#define WEIGHT_ONE (1 << 14)
#define HALF_BYTES 16
#define HALF_SAMPLES 4
#define MOST_WINDOWS 2
#define TAKES_NOTHING 0x80

/* Beyond these, the weights' rounding could show. */
#define MOST_TAPS 48
#define MOST_BITS 10

typedef struct {
  const ClpAxis *axis;
  const guint32 *taps;
  const ClpLayout *in;
  guint leader, together, windows;
} Row;

guint clp_components_together(const ClpLayout *layout, guint leader) {
  if (leader == 0)
    return layout->component[0].step >= 3 ? 4 : 1;
  return layout->n_planes <= 2 ? 2 : 1;
}

static const guint32 *taps_of(const Row *row, guint sample) {
  int output = CLAMP((int)(sample / row->together), row->axis->first, row->axis->last);
  return row->taps + (gsize)(output - row->axis->first) * (row->axis->taps + 1);
}

/* The byte at which the sample's first tap lies. */
static guint first_byte(const Row *row, guint sample) {
  guint c = row->leader + sample % row->together;
  const ClpComponent *place = &row->in->component[c < CLP_ALPHA || row->in->has_alpha ? c : 0];
  return (taps_of(row, sample)[0] * place->step + place->lane) * row->in->sample.bytes;
}

/* Fills in one half of a window, for `count` samples from `first` on. FALSE if they lie too far
 * apart. */
static gboolean fill_half(const Row *row, guint first, guint count, guint32 *start,
                          guint8 *shuffle) {
  guint bytes = row->in->sample.bytes, step = row->in->component[row->leader].step * bytes;
  *start = G_MAXUINT;
  for (guint sample = first; sample < first + count; sample++)
    *start = MIN(*start, first_byte(row, sample));
  memset(shuffle, TAKES_NOTHING, HALF_BYTES);
  for (guint sample = first; sample < first + count; sample++) {
    for (guint i = 0; i < MIN(row->axis->taps, 2) * bytes; i++) {
      guint byte = first_byte(row, sample) - *start + i / bytes * step + i % bytes;
      if (byte >= HALF_BYTES)
        return FALSE;
      shuffle[sample % HALF_SAMPLES * 4 + i / bytes * 2 + i % bytes] = byte;
    }
  }
  return TRUE;
}

/* Each tap passes its rounding on to the next, so that the sum is exact. */
static void fill_weights(const Row *row, guint sample, gint16 *vectors) {
  const guint32 *weights = taps_of(row, sample) + 1;
  double sum = 0;
  for (guint tap = 0, given = 0; tap < row->axis->taps; tap++) {
    float weight;
    memcpy(&weight, &weights[tap], sizeof weight);
    sum += weight;
    guint due = (guint)lrint(sum * WEIGHT_ONE);
    vectors[tap / 2 * 16 + sample % 8 * 2 + tap % 2] = (gint16)(due - given);
    given = due;
  }
}

static gboolean fill_vector(const Row *row, guint first, guint32 *words) {
  guint count = HALF_SAMPLES / row->windows;
  for (gsize i = 0; i < 2 * (gsize)row->windows; i++)
    if (!fill_half(row, first + i % 2 * HALF_SAMPLES + i / 2 * count, count, &words[i],
                   (guint8 *)(words + 8) + i * HALF_BYTES))
      return FALSE;
  for (guint sample = first; sample < first + 8; sample++)
    fill_weights(row, sample, (gint16 *)(words + 8 * (gsize)(1 + row->windows)));
  return TRUE;
}

ClpShuffles clp_shuffles_plan(const ClpAxis *axis, const ClpLayout *in, guint leader, guint length,
                              GArray *plan) {
  Row row = {axis,   &g_array_index(plan, guint32, axis->start), in,
             leader, clp_components_together(in, leader),        1};
  if (axis->taps > MOST_TAPS || in->sample.depth > MOST_BITS)
    return (ClpShuffles){0};
  for (; row.windows <= MOST_WINDOWS; row.windows++) {
    gsize vectors = length * row.together / 8,
          size = 8 * (gsize)(1 + row.windows + (axis->taps + 1) / 2), done = 0;
    g_autofree guint32 *words = g_new0(guint32, vectors * size);
    while (done < vectors && fill_vector(&row, 8 * done, words + done * size))
      done++;
    if (done == vectors) {
      ClpShuffles shuffles = {(plan->len + 7) / 8 * 8, row.windows};
      g_array_append_vals(g_array_set_size(plan, shuffles.start), words, vectors * size);
      return shuffles;
    }
  }
  return (ClpShuffles){0};
}
