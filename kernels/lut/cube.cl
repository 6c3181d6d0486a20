/* SPDX-License-Identifier: MIT */
/* Part of grade.cl: interpolates WIDTH colours in a 3D table, with no branch on their values. */

/* Oclgrind cannot inline a function with a restricted parameter. */
#define NODES __global const uchar *
#define KERNEL_NODES NODES restrict

/* Red varies fastest among the nodes, and `at` counts bytes. A GPU is bound by the bytes that it
 * gathers, so for 8-bit samples it reads the short form that common/ops/lut/nodes.c describes. */
#if SHORT_NODES
#define NODE_BYTES 8
#define FIRST_NODE(size) (16 * (size) * (size) * (size))
INLINE float4 node(__global const uchar *nodes, uint at) {
  uint2 words = *(__global const uint2 *)(nodes + at);
  uint blue = (words.x & 0x7ff) << 21 | (words.y & 0x7ff) << 10;
  return (float4)(as_float(words.x), as_float(words.y), as_float(blue), 0);
}
#else
#define NODE_BYTES 16
#define FIRST_NODE(size) 0
INLINE float4 node(__global const uchar *nodes, uint at) {
  return *(__global const float4 *)(nodes + at);
}
#endif

/* Weighted sums of nodes. Each keeps a node's own layout, so that adding one is a load and a
 * multiply-add. A CPU vector holds the sums for lanes i and i + 4. */
typedef struct {
  Reals s0, s1, s2, s3;
} Sums;

#if TUNE_CPU

INLINE void add_nodes(Sums *sums, __global const uchar *nodes, Uints at, Reals weight) {
  sums->s0 += weight.s00004444 * (Reals)(node(nodes, at.s0), node(nodes, at.s4));
  sums->s1 += weight.s11115555 * (Reals)(node(nodes, at.s1), node(nodes, at.s5));
  sums->s2 += weight.s22226666 * (Reals)(node(nodes, at.s2), node(nodes, at.s6));
  sums->s3 += weight.s33337777 * (Reals)(node(nodes, at.s3), node(nodes, at.s7));
}

INLINE Colours transpose(Sums sums) {
  float16 first = (float16)(sums.s0, sums.s1), second = (float16)(sums.s2, sums.s3);
  float16 red_green = (float16)(first.s08194c5d, second.s08194c5d);
  float16 blue = (float16)(first.s2a3b6e7f, second.s2a3b6e7f);
  Colours colours = {red_green.s018945cd, red_green.s23ab67ef, blue.s018945cd};
  return colours;
}

#else

INLINE void add_nodes(Sums *sums, __global const uchar *nodes, Uints at, Reals weight) {
  sums->s0 += weight.s0 * node(nodes, at.s0);
  sums->s1 += weight.s1 * node(nodes, at.s1);
  sums->s2 += weight.s2 * node(nodes, at.s2);
  sums->s3 += weight.s3 * node(nodes, at.s3);
}

INLINE Colours transpose(Sums sums) {
  float16 all = (float16)(sums.s0, sums.s1, sums.s2, sums.s3);
  Colours colours = {all.s048c, all.s159d, all.s26ae};
  return colours;
}

#endif

/* From the cell's first corner to its last, along the axes in order of falling fraction. */
INLINE void add_tetrahedron(Sums *sums, __global const uchar *nodes, Uints at, uint3 step,
                            Colours f) {
  Reals most = max(max(f.r, f.g), f.b), least = min(min(f.r, f.g), f.b);
  Reals middle = max(min(f.r, f.g), min(max(f.r, f.g), f.b));
  Uints first = f.r == most ? (Uints)step.x : f.g == most ? (Uints)step.y : (Uints)step.z;
  Uints last = f.b == least ? (Uints)step.z : f.g == least ? (Uints)step.y : (Uints)step.x;
  uint diagonal = step.x + step.y + step.z;
  add_nodes(sums, nodes, at, 1 - most);
  add_nodes(sums, nodes + diagonal, at, least);
  add_nodes(sums, nodes, at + first, most - middle);
  add_nodes(sums, nodes, at + diagonal - last, middle - least);
}

INLINE void add_cell(Sums *sums, __global const uchar *nodes, Uints at, uint3 step, Colours f) {
  UNROLLED_FOR (edge, 4) {
    Reals weight = (edge & 1 ? f.g : 1 - f.g) * (edge & 2 ? f.b : 1 - f.b);
    __global const uchar *start = nodes + (edge & 1 ? step.y : 0) + (edge & 2 ? step.z : 0);
    add_nodes(sums, start, at, weight * (1 - f.r));
    add_nodes(sums, start + NODE_BYTES, at, weight * f.r);
  }
}

/* `position` runs from 0 to size - 1 on each axis. */
INLINE Colours look_up(NODES nodes, uint size, uint interpolation, Colours position) {
  uint3 step = NODE_BYTES * (uint3)(1, size, size * size);
  /* Rounding from half a point lower finds the cell. A tie is on a face that two cells share. */
  float back = interpolation == NEAREST ? 0 : 0.5f;
  Reals last = interpolation == NEAREST ? size - 1 : size - 2;
  Colours cell = {min(position.r - back, last) + ROUNDER, min(position.g - back, last) + ROUNDER,
                  min(position.b - back, last) + ROUNDER};
  /* What ROUNDER adds to the bits is subtracted once, and the sums may wrap around. */
  Uints at = as_uints(cell.r) * NODE_BYTES + as_uints(cell.g) * step.y + as_uints(cell.b) * step.z +
             (FIRST_NODE(size) - as_uint(ROUNDER) * (step.x + step.y + step.z));
  Colours fraction = {position.r - (cell.r - ROUNDER), position.g - (cell.g - ROUNDER),
                      position.b - (cell.b - ROUNDER)};

  Sums sums = {(Reals)0, (Reals)0, (Reals)0, (Reals)0};
  if (interpolation == TETRAHEDRAL)
    add_tetrahedron(&sums, nodes, at, step, fraction);
  else if (interpolation == TRILINEAR)
    add_cell(&sums, nodes, at, step, fraction);
  else
    add_nodes(&sums, nodes, at, (Reals)1);
  return transpose(sums);
}
