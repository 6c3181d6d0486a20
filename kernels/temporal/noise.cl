/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl: one work-group estimates the noise of one component, from cells all over
 * what is visible of it.
 *
 * What is left of a cell without the means of its rows and columns is noise, or fine detail. The
 * difference from the running means has no detail where the picture is still. So the estimate is
 * the median over the cells, of the frame or of that difference, whichever is less. */
#include "lib/bins.cl"
#include "temporal/history.cl"

#define PROBES 1024
#define PROBES_AHEAD 4 /* a CPU fetches their scattered lines */
#define FREEDOM 9      /* degrees that a cell has left */
/* Of a chi-squared with those, over its mean: the median, and what an eighth lies below. */
#define MEDIAN_OF_NOISE 0.927f
#define OCTILE_OF_NOISE 0.5f
#define LEEWAY 1.5f

/* A bin is the top bits of a variance's float, eight to an octave. Bin 0 has the flat cells. After
 * the bins, a histogram has the sum of each octave. */
#define BIN_SHIFT 20
#define LOWEST_BITS ((127 - 4) << 23)
#define OCTAVES 38
#define NOISE_BINS (8 * OCTAVES)
#define HISTOGRAM_WORDS (NOISE_BINS + OCTAVES)
#define CHECKSUM_WORD (2 * HISTOGRAM_WORDS) /* after the two histograms */

/* A frame that comes again, as from videorate, differs little from the means that it went into. So
 * it keeps the estimate, this often. After that it is a still, whose detail is no noise. */
#define MOST_REPEATS 7

/* As NoiseArg. */
typedef struct {
  float given;     /* a variance, or -1 to estimate it */
  float to_report; /* from a deviation to what the host reads */
  uint had_estimate;
  uint first_cell[2][2], cells[2][2]; /* to look at, across and down: in luma, and in chroma */
} NoiseSettings;

INLINE float residual_variance(const float4 *rows) {
  float4 squares = 0, columns = 0;
  float lines = 0;
  UNROLLED_FOR (y, 4) {
    float4 values = rows[y] - rows[0].x;
    float row = values.x + values.y + values.z + values.w;
    squares += values * values;
    columns += values;
    lines += row * row;
  }
  float4 parts = squares - columns * columns / 4;
  float total = columns.x + columns.y + columns.z + columns.w;
  return (parts.x + parts.y + parts.z + parts.w - lines / 4 + total * total / 16) / FREEDOM;
}

INLINE void add_to(__local uint *word, uint amount) {
#if GROUP == 1
  *word += amount;
#else
  atomic_add(word, amount);
#endif
}

INLINE void count_variance(__local uint *bins, float variance) {
  int bin = clamp((as_int(fmax(variance, 0.0f)) - LOWEST_BITS) >> BIN_SHIFT, 0, NOISE_BINS - 1);
  add_to(&bins[bin], 1);
  add_to(&bins[NOISE_BINS + bin / 8], 1);
}

/* The variance that a `share` of the cells that are not flat lie below. */
INLINE float quantile(__local const uint *bins, float share) {
  float left = bins[0] + share * (PROBES - bins[0]);
  uint bin = 0;
  ROLLED_FOR (; bins[NOISE_BINS + bin / 8] < left; bin += 8)
    left -= bins[NOISE_BINS + bin / 8];
  ROLLED_FOR (; bins[bin] < left; bin++)
    left -= bins[bin];
  return as_float(LOWEST_BITS + (bin << BIN_SHIFT) + (uint)(left / bins[bin] * (1 << BIN_SHIFT)));
}

/* Flat cells, as in black bars or a burnt-out sky, say nothing of the rest. But a picture that is
 * nearly all flat is clean. The median suits noise that varies over the picture, and the quietest
 * cells limit it where most have detail. */
INLINE float typical_variance(__local const uint *bins) {
  if (bins[0] > PROBES * 3 / 4)
    return 0;
  return fmin(quantile(bins, 0.5f) / MEDIAN_OF_NOISE,
              quantile(bins, 0.125f) * (LEEWAY / OCTILE_OF_NOISE));
}

/* The probes follow a sequence that fills the plane evenly, with no period to meet a pattern's. */
INLINE int place_of_probe(const NoiseSettings *settings, uint c, uint way, uint number) {
  return (c ? settings->first_cell[1][way] : settings->first_cell[0][way]) +
         mul_hi(number * (way ? 0x91e10da5u : 0xc13fa9a9u),
                c ? settings->cells[1][way] : settings->cells[0][way]);
}

/* Gives a checksum of what it saw. */
INLINE uint probe(const Image *in, const History *history, const NoiseSettings *settings,
                  __global uchar *memory, uint c, uint number, __local uint *bins) {
  const Component *all = history->of;
  Share share;
  share.width = c ? all[1].width : all[0].width;
  share.height = c ? all[1].height : all[0].height;
  share.pitch = c ? all[1].pitch : all[0].pitch;
  share.means[0] = memory + (c == 0 ? all[0].means : c == 1 ? all[1].means : all[2].means);
  share.cells[0] = AT(float, memory, c == 0 ? all[0].cells : c == 1 ? all[1].cells : all[2].cells);
  int cell = place_of_probe(settings, c, 0, number), row = place_of_probe(settings, c, 1, number);

  uint plane = PLANE_OF(IN_FORM, c), step = STEP_OF(IN_FORM, c), bytes = BYTES_OF(IN_FORM);
  __global const uchar *samples =
      ONE_OF_THREE(plane, in->plane) + (step == 1 ? 0 : ONE_OF_THREE(c, in->lane)) * bytes;
  size_t stride = ONE_OF_THREE(plane, in->stride);
  if (HAVE_AVX2) {
    int later_cell = place_of_probe(settings, c, 0, number + PROBES_AHEAD);
    int later_row = place_of_probe(settings, c, 1, number + PROBES_AHEAD);
    FETCH(cell_at(&share, 0, DOUBT, later_cell, later_row));
    UNROLLED_FOR (y, 4) {
      FETCH(samples + (4 * later_row + y) * stride + 4 * later_cell * step * bytes);
      FETCH(means_at(&share, 0, later_cell, 4 * later_row + y));
    }
  }
  float4 rows[4], differences[4];
  int4 clipped = 0;
  float expected = history->restarts ? 1 : 1 + *cell_at(&share, 0, DOUBT, cell, row);
  UNROLLED_FOR (y, 4) {
    __global const uchar *line = samples + min(4 * row + (int)y, share.height - 1) * stride;
    __global const uint *means = means_at(&share, 0, cell, 4 * row + y);
    uint four[4];
    UNROLLED_FOR (x, 4)
      four[x] =
          load_sample(in, IN_FORM, line + min(4 * cell + (int)x, share.width - 1) * step * bytes);
    uint4 levels = (uint4)(four[0], four[1], four[2], four[3]);
    uint2 words =
        history->restarts ? (uint2)0 : (uint2)(means[0], means[MEANS_LIE_APART ? share.pitch : 1]);
    clipped -= levels == (uint4)0 | levels == (uint4)in->maximum;
    rows[y] = convert_float4(levels) * history->scale;
    differences[y] =
        rows[y] - PER_STORED_MEAN * convert_float4(words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffffu);
  }
  float variance = residual_variance(rows),
        share_clipped = (clipped.x + clipped.y + clipped.z + clipped.w) / 16.0f;
  /* Noise that is clipped half of the time keeps a third of its variance. */
  float factor = variance > 0 ? 1 / (1 - 1.3f * fmin(share_clipped, 0.5f)) : 0;
  count_variance(bins, factor * variance);
  count_variance(bins + HISTOGRAM_WORDS, factor * residual_variance(differences) / expected);
  return as_uint(variance);
}

/* Every group calls it, and those before the first part's do the work. */
INLINE void estimate_noise(const Image *in, const History *history, const NoiseSettings *settings,
                           __global uchar *memory, __local uint *bins) {
  uint c = get_group_id(0), item = get_local_id(0);
  bool is_chosen = c < history->first_group[0], estimates = is_chosen && settings->given < 0;
  for (uint i = item; estimates && i <= CHECKSUM_WORD; i += GROUP)
    bins[i] = 0;
  group_barrier();
  uint checksum = 0;
  ROLLED_FOR (uint i = item; estimates && i < PROBES; i += GROUP)
    checksum += probe(in, history, settings, memory, c, i, bins);
  if (estimates)
    add_to(&bins[CHECKSUM_WORD], checksum);
  group_barrier();
  if (!is_chosen || item > 0)
    return;
  __global Noise *noise = (__global Noise *)memory;
  float variance = settings->given;
  if (estimates) {
    variance = INFINITY;
    ROLLED_FOR (uint i = 0; i < 2; i++)
      variance = fmin(variance, typical_variance(bins + i * HISTOGRAM_WORDS));
    uint repeats = MOST_REPEATS + 1;
    if (settings->had_estimate) {
      repeats = bins[CHECKSUM_WORD] == noise->checksum[c] ? min(noise->repeats[c] + 1, repeats) : 0;
      bool keeps = repeats > 0 && repeats <= MOST_REPEATS;
      variance = keeps ? noise->variance[c] : 0.5f * (variance + noise->variance[c]);
    }
    noise->checksum[c] = bins[CHECKSUM_WORD];
    noise->repeats[c] = repeats;
  }
  noise->variance[c] = variance;
  if (c == 0)
    noise->reported = (uint)(sqrt(variance) * settings->to_report + 0.5f) + FOUND_BIAS;
}
