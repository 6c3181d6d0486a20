/* SPDX-License-Identifier: MIT */
/* False colour: luma, through an index table, to one of 256 colours. */
#include "lib/base.cl"

#define NO_LANE 4

typedef struct {
  __local const uint *colours;
  __global const ushort *index;
  uint4 weights;
  uint alpha_from, alpha_shift;
} State;

#include "lib/walk.cl"

/* Packs each colour into a word. For bytes, the index table is applied here, once. */
INLINE void load_colours(__local uint *colours, __global const ushort *index,
                         __global const ushort *first, __global const ushort *second,
                         __global const ushort *third, uint4 lanes) {
  for (uint i = get_local_id(0); i < 256; i += GROUP) {
    uint entry = IN_DEPTH == 8 ? index[i] : i;
    colours[i] = (uint)first[entry] << 8 * lanes.x | (uint)second[entry] << 8 * lanes.y |
                 (uint)third[entry] << 8 * lanes.z;
  }
  group_barrier();
}

INLINE uint colour_of(const State *state, const uint *in) {
  uint luma = luma_of(in, state->weights);
  return state->colours[IN_DEPTH == 8 ? luma : state->index[luma]];
}

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {
  uint alpha = 255;
  if (IN_LANES == 4 && state->alpha_from != NO_LANE)
    alpha = rescale(state->alpha_from == 0 ? in[0] : in[3], IN_MAX, 255);
  uint pixel = colour_of(state, in) | alpha << state->alpha_shift;
  UNROLLED_FOR (lane, OUT_LANES)
    out[lane] = pixel >> 8 * lane & 255;
}

#ifdef KERNEL_palette_rgb
/* `lanes` places R, G, B and alpha. */
KERNEL void palette_rgb(__global const uchar *in, ulong in_offset, ulong in_stride, uint width,
                        uint height, uint4 weights, __global const ushort *index,
                        __global const ushort *red, __global const ushort *green,
                        __global const ushort *blue, __global uchar *out, ulong out_offset,
                        ulong out_stride, uint4 lanes, uint alpha_from) {
  __local uint colours[256];
  load_colours(colours, index, red, green, blue, lanes);
  State state = {colours, index, weights, alpha_from, 8 * lanes.w};
  Rasters all = {in + in_offset, 0, out + out_offset, in_stride, 0, out_stride, width, height};
  walk(&state, all);
}
#endif

#ifdef KERNEL_palette_yuv
typedef struct {
  Rasters luma;
  __global uchar *u, *v;
  ulong u_stride, v_stride;
  uint chroma_step;
} Planes;

/* The 2x2 pixels of one chroma sample. At an odd edge they repeat, and are written twice. */
INLINE void colour_quad(const State *state, Planes planes, uint x, uint y) {
  uint chroma = 0;
  UNROLLED_FOR (i, 4) {
    uint column = min(2 * x + i % 2, planes.luma.width - 1), in[4];
    uint row = min(2 * y + i / 2, planes.luma.height - 1);
    UNROLLED_FOR (lane, IN_LANES)
      in[lane] = read_sample(planes.luma.in + row * planes.luma.in_stride, column * IN_LANES + lane,
                             IN_BYTES);
    uint colour = colour_of(state, in);
    planes.luma.out[row * planes.luma.out_stride + column] = colour >> 8;
    chroma += colour & 0xff00ff;
  }
  chroma = (chroma + 0x10001 + (chroma >> 2 & 0x10001)) >> 2;
  planes.u[y * planes.u_stride + x * planes.chroma_step] = chroma;
  planes.v[y * planes.v_stride + x * planes.chroma_step] = chroma >> 16;
}

KERNEL void palette_yuv(__global const uchar *in, ulong in_offset, ulong in_stride, uint width,
                        uint height, uint4 weights, __global const ushort *index,
                        __global const ushort *y_table, __global const ushort *u_table,
                        __global const ushort *v_table, __global uchar *y, ulong y_offset,
                        ulong y_stride, __global uchar *u, ulong u_offset, ulong u_stride,
                        __global uchar *v, ulong v_offset, ulong v_stride, uint chroma_step) {
  /* With Y between them, U and V have room to be summed in one word. */
  __local uint colours[256];
  load_colours(colours, index, y_table, u_table, v_table, (uint4)(1, 0, 2, 3));
  State state = {colours, index, weights, NO_LANE, 0};
  Planes planes = {{in + in_offset, 0, y + y_offset, in_stride, 0, y_stride, width, height},
                   u + u_offset,
                   v + v_offset,
                   u_stride,
                   v_stride,
                   chroma_step};
  uint columns = (width + 1) / 2, rows = (height + 1) / 2;
#if TUNE_CPU
  uint end = share_start(rows, get_global_id(0) + 1, get_global_size(0));
  for (uint row = share_start(rows, get_global_id(0), get_global_size(0)); row < end; row++)
    for (uint column = 0; column < columns; column++)
      colour_quad(&state, planes, column, row);
#else
  FOR_EACH_IN_GRID (quad, columns * rows)
    colour_quad(&state, planes, quad % columns, quad / columns);
#endif
}
#endif
