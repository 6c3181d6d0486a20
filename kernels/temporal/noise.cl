/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl: one work-group estimates the noise of one component, from cells all over it.
 *
 * What is left of a cell without the means of its rows and columns is noise, or fine detail. The
 * difference from the running means has no detail where the picture is still. So the estimate is
 * the median over the cells, of the frame or of that difference, whichever is less. */
#include "lib/bins.cl"
#include "temporal/history.cl"

#define PROBES 1024
#define FREEDOM 9 /* degrees that a cell has left */
/* Of a chi-squared with those, over its mean: the median, and what an eighth lies below. */
#define MEDIAN_OF_NOISE 0.927f
#define OCTILE_OF_NOISE 0.5f
#define LEEWAY 1.5f

/* A bin is the top bits of a variance's float, eight to an octave. Bin 0 has the flat cells. */
#define BIN_SHIFT 20
#define LOWEST_BITS ((127 - 4) << 23)
#define NOISE_BINS (8 * 37)

/* As NoiseArg. */
typedef struct {
  float given;     /* a variance, or -1 to estimate it */
  float to_report; /* from a deviation to what the host reads */
  uint had_estimate;
} NoiseSettings;

INLINE float residual_variance(const float *cell) {
  float squares = 0, lines = 0, total = 0;
  UNROLLED_FOR (i, 4) {
    float row = 0, column = 0;
    UNROLLED_FOR (j, 4) {
      float value = cell[4 * i + j] - cell[0];
      squares += value * value;
      row += value;
      column += cell[4 * j + i] - cell[0];
    }
    lines += row * row + column * column;
    total += row;
  }
  return (squares - lines / 4 + total * total / 16) / FREEDOM;
}

INLINE void count_variance(__local uint *bins, float variance) {
  atomic_inc(
      &bins[clamp((as_int(fmax(variance, 0.0f)) - LOWEST_BITS) >> BIN_SHIFT, 0, NOISE_BINS - 1)]);
}

/* The variances that two counts of the cells that are not flat lie below. */
INLINE float2 quantiles(__local const uint *bins, float2 counts) {
  int2 below = 0, bin = 1, limits = convert_int2(ceil(counts));
  int sum = 0;
  for (int i = 1; i < NOISE_BINS; i++) {
    sum += bins[i];
    below = (int2)sum < limits ? (int2)sum : below;
    bin -= (int2)sum < limits;
  }
  float2 within = (counts - convert_float2(below)) / (float2)(bins[bin.x], bins[bin.y]);
  return as_float2(LOWEST_BITS + (bin << BIN_SHIFT) + convert_int2(within * (1 << BIN_SHIFT)));
}

/* Flat cells, as in black bars or a burnt-out sky, say nothing of the rest. But a picture that is
 * nearly all flat is clean. The median suits noise that varies over the picture, and the quietest
 * cells limit it where most have detail. */
INLINE float typical_variance(__local const uint *bins) {
  uint others = PROBES - bins[0];
  if (others < PROBES / 4)
    return 0;
  float2 found = quantiles(bins, (float2)(0.5f, 0.125f) * (float)others);
  return fmin(found.x / MEDIAN_OF_NOISE, found.y * (LEEWAY / OCTILE_OF_NOISE));
}

/* The probes follow a sequence that fills the plane evenly, with no period to meet a pattern's. */
INLINE void probe(const Image *in, const History *history, __global uchar *memory, uint c,
                  uint number, __local uint *bins) {
  const Component *all = history->of;
  Share share;
  share.width = c ? all[1].width : all[0].width;
  share.height = c ? all[1].height : all[0].height;
  share.pitch = c ? all[1].pitch : all[0].pitch;
  share.means[0] = memory + (c == 0 ? all[0].means : c == 1 ? all[1].means : all[2].means);
  share.cells[0] = AT(float, memory, c == 0 ? all[0].cells : c == 1 ? all[1].cells : all[2].cells);
  int cell = mul_hi(number * 0xc13fa9a9u, (uint)share.width / 4);
  int row = mul_hi(number * 0x91e10da5u, (uint)share.height / 4);

  uint plane = PLANE_OF(IN_FORM, c), step = STEP_OF(IN_FORM, c), bytes = BYTES_OF(IN_FORM);
  __global const uchar *samples =
      ONE_OF_THREE(plane, in->plane) + (step == 1 ? 0 : ONE_OF_THREE(c, in->lane)) * bytes;
  size_t stride = ONE_OF_THREE(plane, in->stride);
  float values[16], clipped = 0;
  UNROLLED_FOR (i, 16) {
    int x = min(4 * cell + (int)i % 4, share.width - 1),
        y = min(4 * row + (int)i / 4, share.height - 1);
    uint level = load_sample(in, IN_FORM, samples + y * stride + x * step * bytes);
    clipped += level == 0 || level == in->maximum;
    values[i] = level * history->scale;
  }
  float variance = residual_variance(values);
  /* Noise that is clipped half of the time keeps a third of its variance. */
  float factor = variance > 0 ? 1 / (1 - 1.3f * fmin(clipped / 16, 0.5f)) : 0;
  count_variance(bins, factor * variance);
  if (history->restarts)
    return;
  UNROLLED_FOR (i, 16) {
    uint word =
        means_at(&share, 0, cell, 4 * row + i / 4)[i % 4 / 2 * (TUNE_CPU ? share.pitch : 1)];
    values[i] -= word >> i % 2 * 16 & 0xffffu;
  }
  count_variance(bins + NOISE_BINS,
                 factor * residual_variance(values) / (1 + *cell_at(&share, 0, DOUBT, cell, row)));
}

/* Every group calls it, and those before the first part's do the work. `bins` is two histograms. */
INLINE void estimate_noise(const Image *in, const History *history, const NoiseSettings *settings,
                           __global uchar *memory, __local uint *bins) {
  uint c = get_group_id(0), item = get_local_id(0);
  bool is_chosen = c < history->first_group[0], estimates = is_chosen && settings->given < 0;
  for (uint i = item; estimates && i < 2 * NOISE_BINS; i += GROUP)
    bins[i] = 0;
  group_barrier();
  ROLLED_FOR (uint i = item; estimates && i < PROBES; i += GROUP)
    probe(in, history, memory, c, i, bins);
  group_barrier();
  if (!is_chosen || item > 0)
    return;
  __global Noise *noise = (__global Noise *)memory;
  float variance = settings->given;
  if (estimates) {
    variance = typical_variance(bins);
    if (!history->restarts)
      variance = fmin(variance, typical_variance(bins + NOISE_BINS));
    if (settings->had_estimate)
      variance = 0.5f * (variance + noise->variance[c]);
  }
  noise->variance[c] = variance;
  if (c == 0)
    noise->reported = (uint)(sqrt(variance) * settings->to_report + 0.5f) + FOUND_BIAS;
}
