/* SPDX-License-Identifier: MIT */
/* What the kernels that make a table from a histogram share. */
#include "lib/group.cl"
#include "lib/smooth.cl"

/* Added to a level that a kernel found, since a threshold can be -2 and smooth() takes no sign. */
#define FOUND_BIAS 2

/* A ClpRange: see common/ops/tone/tone.h. */
typedef struct {
  uint in_max, out_max, black, white;
} Range;

typedef struct {
  uint lowest, highest; /* levels that occur */
  uint total, before;   /* capped counts: of all levels, and of those below a given one */
} Extent;

/* A CPU passes over the empty ends of a deep histogram first, 64 bins at a time. */
INLINE bool are_empty(__global const uint *counts) {
  __global const uint4 *fours = (__global const uint4 *)counts;
  uint4 any = 0;
  UNROLLED_FOR (i, 16)
    any |= fours[i];
  return !(any.x | any.y | any.z | any.w);
}

/* Every work-item gets the result. `shared` has four entries. */
INLINE Extent find_extent(__global const uint *counts, uint levels, uint cap, uint split,
                          __local uint *shared) {
  Extent mine = {levels, 0, 0, 0};
  if (get_local_id(0) == 0) {
    shared[0] = levels;
    shared[1] = shared[2] = shared[3] = 0;
  }
  uint first = 0, end = levels;
  while (TUNE_CPU && first + 64 < end && are_empty(counts + first))
    first += 64;
  while (TUNE_CPU && first + 64 < end && are_empty(counts + end - 64))
    end -= 64;
  _Pragma("unroll 8") for (uint level = first + 4 * get_local_id(0); level < end;
                           level += 4 * GROUP) {
    /* Oclgrind gets min() of a vector and a scalar wrong. */
    uint4 four = min(*(__global const uint4 *)(counts + level), (uint4)cap);
    uint sum = four.x + four.y + four.z + four.w;
    if (sum) {
      mine.lowest = min(mine.lowest, level + (four.x ? 0 : four.y ? 1 : four.z ? 2 : 3));
      mine.highest = level + (four.w ? 3 : four.z ? 2 : four.y ? 1 : 0);
      mine.total += sum;
      mine.before += level < split ? sum : 0;
    }
  }
  group_barrier();
  if (mine.total) {
    atomic_min(&shared[0], mine.lowest);
    atomic_max(&shared[1], mine.highest);
    atomic_add(&shared[2], mine.total);
    atomic_add(&shared[3], mine.before);
  }
  group_barrier();
  Extent all = {shared[0], shared[1], shared[2], shared[3]};
  return all;
}

/* A work-item's run of the levels from `first` up to `end`. */
typedef struct {
  uint first, end;
} Run;

INLINE Run my_run(uint first, uint end) {
  uint length = (end - first + GROUP - 1) / GROUP, start = first + get_local_id(0) * length;
  Run run = {min(start, end), min(start + length, end)};
  return run;
}
