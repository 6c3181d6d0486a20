/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/shuffles.h"

#include <math.h>
#include <string.h>

#define HALF_BYTES 16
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
  gboolean in_shorts;
} Row;

/* Of a filtered sample. Each of its two taps takes half as many. */
static guint sample_bytes(const Row *row) {
  return row->in_shorts ? sizeof(gint16) : sizeof(float);
}

static guint half_samples(const Row *row) {
  return HALF_BYTES / sample_bytes(row);
}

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
      shuffle[(sample % half_samples(row) * 2 + i / bytes) * sample_bytes(row) / 2 + i % bytes] =
          byte;
    }
  }
  return TRUE;
}

static void put_weight(const Row *row, gsize sample, gsize tap, int weight, guint32 *vectors) {
  if (!row->in_shorts) {
    ((gint16 *)vectors)[tap / 2 * 16 + sample % 8 * 2 + tap % 2] = (gint16)weight;
    return;
  }
  gint8 *coarse = (gint8 *)vectors + tap / 2 * 64 + sample % 16 * 2 + tap % 2;
  coarse[0] = (gint8)((weight + 64) >> 7);
  coarse[32] = (gint8)(weight - coarse[0] * 128);
}

/* Each tap passes its rounding on to the next, so that the sum is exact. */
static void fill_weights(const Row *row, guint sample, guint32 *vectors) {
  const guint32 *weights = taps_of(row, sample) + 1;
  double sum = 0;
  int given = 0;
  for (guint tap = 0; tap < row->axis->taps; tap++) {
    float weight;
    memcpy(&weight, &weights[tap], sizeof weight);
    sum += weight;
    int due = (int)lrint(ldexp(sum, row->in_shorts ? 13 : 14));
    put_weight(row, sample, tap, due - given, vectors);
    given = due;
  }
}

static gboolean fill_vector(const Row *row, guint first, guint32 *words) {
  guint count = half_samples(row) / row->windows;
  for (gsize i = 0; i < 2 * (gsize)row->windows; i++)
    if (!fill_half(row, first + i % 2 * half_samples(row) + i / 2 * count, count, &words[i],
                   (guint8 *)(words + 8) + i * HALF_BYTES))
      return FALSE;
  for (guint sample = first; sample < first + 2 * half_samples(row); sample++)
    fill_weights(row, sample, words + 8 * (gsize)(1 + row->windows));
  return TRUE;
}

ClpShuffles clp_shuffles_plan(const ClpAxis *axis, const ClpLayout *in, guint leader, guint length,
                              gboolean in_shorts, GArray *plan) {
  Row row = {.axis = axis,
             .taps = &g_array_index(plan, guint32, axis->start),
             .in = in,
             .leader = leader,
             .together = clp_components_together(in, leader),
             .in_shorts = in_shorts};
  gsize samples = 2 * (gsize)half_samples(&row), vectors = length * row.together / samples;
  gsize weights = (axis->taps + 1) / 2 * (in_shorts ? 2 : 1);
  if (axis->taps > MOST_TAPS || in->sample.depth > MOST_BITS)
    return (ClpShuffles){0};
  for (row.windows = 1; row.windows <= MOST_WINDOWS; row.windows++) {
    gsize size = 8 * (1 + row.windows + weights), done = 0;
    g_autofree guint32 *words = g_new0(guint32, vectors * size);
    while (done < vectors && fill_vector(&row, samples * done, words + done * size))
      done++;
    if (done == vectors) {
      ClpShuffles shuffles = {(plan->len + 7) / 8 * 8, row.windows};
      g_array_append_vals(g_array_set_size(plan, shuffles.start), words, vectors * size);
      return shuffles;
    }
  }
  return (ClpShuffles){0};
}
