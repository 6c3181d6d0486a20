/* SPDX-License-Identifier: MIT */
/* Takes one channel out of a raster as a plain gray image, and puts its result back. */

typedef struct {
  uint4 weights;
  uint4 kept, taken, constant_bits; /* by lane: masks of the input and of the gray image */
} State;

#include "lib/walk.cl"

#ifdef KERNEL_extract

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  out[0] = luma_of(in, state->weights);
}

KERNEL void extract(__global const uchar *in, ulong in_offset, ulong in_stride, __global uchar *out,
                    ulong out_offset, ulong out_stride, uint width, uint height, uint4 weights) {
  Rasters all = {in + in_offset, 0, out + out_offset, in_stride, 0, out_stride, width, height};
  State state = {weights};
  walk(&state, all);
}

#else

/* The gray image has two lanes where a pixel holds two of its samples, as YUY2's does of Y. */
INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  int change = ADDS_CHANGE ? aux[0] - luma_of(in, state->weights) : 0;
  UNROLLED_FOR (lane, OUT_LANES) {
    uint result = ADDS_CHANGE ? min(max((int)in[lane] + change, 0), (int)IN_MAX)
                              : stored_as(aux[lane * AUX_LANES / OUT_LANES]);
    out[lane] = OUT_LANES == 1 ? result
                               : (in[lane] & lane_of(state->kept, lane)) |
                                     (result & lane_of(state->taken, lane)) |
                                     lane_of(state->constant_bits, lane);
  }
}

KERNEL void merge(__global const uchar *in, ulong in_offset, ulong in_stride,
                  __global const uchar *gray, ulong gray_offset, ulong gray_stride,
                  __global uchar *out, ulong out_offset, ulong out_stride, uint width, uint height,
                  uint4 weights, uint4 kept, uint4 taken, uint4 constant_bits) {
  Rasters all = {in + in_offset,
                 gray + gray_offset,
                 out + out_offset,
                 in_stride,
                 gray_stride,
                 out_stride,
                 width,
                 height};
  State state = {weights, kept, taken, constant_bits};
  walk(&state, all);
}

#endif
