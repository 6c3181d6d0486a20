/* SPDX-License-Identifier: MIT */
/* A little of all that drivers get wrong in the other kernels, through the code that those use:
 * structs in arrays, barriers in loops, atomics, the tally, unaligned loads, 64-bit integers and
 * unfused floats. It must stay small, as the first start on every driver waits for it to compile.
 */
#include "lib/group.cl"
#include "measure/totals.cl"

#define LANES 2
#define BINS 16
#define BINS_IN_TALLY (TALLY_BINS + LANES * CHANNEL_WORDS)

/* As in common/runtime/self-check.c. */
typedef struct {
  ulong sums[LANES], lowest[LANES], highest[LANES];
  ulong bins[BINS];
  ulong running, quotient, high_product, rounded;
} Answers;

typedef struct __attribute__((packed)) {
  uint value;
} Sample;

/* For a whole group: the sum of the samples' exclusive running sums. */
INLINE ulong add_running_sums(__global const Sample *samples, uint count, __local ulong *shared) {
  uint first = share_start(count, get_local_id(0), GROUP);
  uint end = share_start(count, get_local_id(0) + 1, GROUP);
  ulong mine = 0, running = 0, total;
  for (uint i = first; i < end; i++) {
    running += mine;
    mine += samples[i].value;
  }
  return running + group_scan(shared, mine, &total) * (end - first);
}

INLINE void write_answers(__global uint *tally, __global Answers *answers) {
  UNROLLED_FOR (lane, LANES) {
    Totals totals = take_from_tally(channel_in(tally, lane));
    answers->sums[lane] = totals.sum;
    answers->lowest[lane] = totals.min;
    answers->highest[lane] = totals.max;
    if (lane == 0) {
      answers->rounded = totals.dropped;
      answers->running = totals.squares;
    }
  }
  for (uint bin = 0; bin < BINS; bin++)
    answers->bins[bin] = atomic_xchg(&tally[BINS_IN_TALLY + bin], 0);
  answers->quotient = divide_rounded(answers->sums[0], answers->highest[1]);
  answers->high_product = mul_hi(answers->sums[0], (ulong)1 << 60);
}

KERNEL void self_check(__global const uchar *in, uint count, float gain, float bias,
                       __global uint *tally, __global Answers *answers) {
  __local Totals shared[GROUP];
  __local ulong scanned[GROUP];
  __local uint bins[BINS], is_last;
  __global const Sample *samples = AT(const Sample, in, 1);
  count = has_share(tally) ? count : 0;
  for (uint bin = get_local_id(0); bin < BINS; bin += GROUP)
    bins[bin] = 0;

  Totals totals[LANES];
  UNROLLED_FOR (lane, LANES)
    clear_totals(&totals[lane]);
  totals[0].squares = add_running_sums(samples, get_group_id(0) == 0 ? count : 0, scanned);
  FOR_EACH_IN_GRID (i, count) {
    uint sample = samples[i].value;
    UNROLLED_FOR (lane, LANES) {
      uint value = sample >> 3 * lane;
      Totals one = {value, 0, 0, round_to_even((float)(sample >> 10) * gain + bias), value, value};
      merge(&totals[lane], &one);
    }
    atomic_inc(&bins[sample >> 28]);
  }

  UNROLLED_FOR (lane, LANES)
    merge_group(shared, &totals[lane]);
  UNROLLED_FOR (lane, LANES)
    if (get_local_id(0) == 0)
      add_to_tally(channel_in(tally, lane), &totals[lane]);
  for (uint bin = get_local_id(0); bin < BINS; bin += GROUP)
    atomic_add(&tally[BINS_IN_TALLY + bin], bins[bin]);
  if (is_last_group(tally, &is_last) && get_local_id(0) == 0)
    write_answers(tally, answers);
}
