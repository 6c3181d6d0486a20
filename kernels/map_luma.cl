/* SPDX-License-Identifier: MIT */
/* Sends the gray value of RGB pixels through a table. */

typedef struct {
  __global const ushort *table;
  uint4 weights;
  uint colourless;
} State;

#include "walk.cl"

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  int luma = luma_of(in, state->weights), mapped = state->table[luma];
  UNROLLED_FOR (lane, IN_LANES) {
    int colour =
        state->colourless ? mapped : min(max((int)in[lane] + mapped - luma, 0), (int)IN_MAX);
    out[lane] = lane == SPARE_LANE ? in[lane] : colour;
  }
}

KERNEL void map_luma(__global const uchar *in, ulong in_offset, ulong in_stride,
                     __global uchar *out, ulong out_offset, ulong out_stride, uint width,
                     uint height, __global const uchar *table, ulong table_offset, uint4 weights,
                     uint colourless) {
  Rasters all = {in + in_offset, 0, out + out_offset, in_stride, 0, out_stride, width, height};
  State state = {AT(const ushort, table, table_offset), weights, colourless};
  walk(&state, all);
}
