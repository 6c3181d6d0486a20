/* SPDX-License-Identifier: MIT */
/* The summary of an array. Floats take two launches: the first gives the `bounds` that the second,
 * with FIXED_POINT, needs. */
#include "measure/summary.cl"

#define BATCH 8 /* loads that a GPU's work-item has in flight */

INLINE void add_element(Totals *totals, uint bits, uint type, Scale scale) {
  uint key = key_of(bits, type), value = key;
  if (FIXED_POINT) {
    ulong distance = to_fixed(bits, scale.exponent) - scale.origin;
    value = (uint)(distance >> scale.shift);
    totals->dropped += (uint)distance & ((1u << scale.shift) - 1);
  }
  ulong square = (ulong)value * value;
  totals->sum += value;
  totals->squares += square & UINT_MAX;
  totals->squares_high += square >> 32;
  totals->min = key < totals->min ? key : totals->min;
  totals->max = key > totals->max ? key : totals->max;
}

INLINE Totals add_my_share(__global const uint *elements, uint length, uint type, Scale scale) {
  uint item = get_global_id(0), items = get_global_size(0);
  Totals totals;
  clear_totals(&totals);
#if TUNE_CPU
  size_t end = share_start(length, item + 1, items);
  for (size_t i = share_start(length, item, items); i < end; i++)
    add_element(&totals, elements[i], type, scale);
#else
  uint i = item;
  for (; i + (BATCH - 1) * items < length; i += BATCH * items) {
    uint batch[BATCH];
    UNROLLED_FOR (j, BATCH)
      batch[j] = elements[i + j * items];
    UNROLLED_FOR (j, BATCH)
      add_element(&totals, batch[j], type, scale);
  }
  for (; i < length; i += items)
    add_element(&totals, elements[i], type, scale);
#endif
  return totals;
}

KERNEL void array_statistics(__global const uchar *in, ulong in_offset, uint length, uint type,
                             __global const Summary *bounds, __global uint *tally,
                             __global uchar *out, ulong out_offset) {
  __local Totals shared[GROUP];
  __local uint is_last;
  Scale scale = {0};
  if (FIXED_POINT)
    scale = scale_between(bounds->min, bounds->max);
  Totals totals = add_my_share(AT(const uint, in, in_offset), has_share(tally) ? length : 0,
                               FIXED_POINT ? TYPE_FLOAT : type, scale);
  merge_group(shared, &totals);
  if (get_local_id(0) == 0)
    add_to_tally(channel_in(tally, 0), &totals);
  if (is_last_group(tally, &is_last) && get_local_id(0) == 0)
    *AT(Summary, out, out_offset) = summary_of(take_from_tally(channel_in(tally, 0)), length, type);
}
