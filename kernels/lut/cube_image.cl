/* SPDX-License-Identifier: MIT */
/* Part of grade.cl: cube.cl for trilinear interpolation in an image, where a GPU's texture units
 * blend a whole cell in one fetch. common/ops/lut/nodes.c says which tables bear that. */

#define NODES __read_only image3d_t
#define KERNEL_NODES NODES

__constant sampler_t blending =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

/* A node lies in the middle of its texel. */
#define BLENDED(lane)                                                                              \
  read_imagef(nodes, blending,                                                                     \
              (float4)(position.r.lane, position.g.lane, position.b.lane, 0) + 0.5f)

INLINE Colours look_up(NODES nodes, uint size, uint interpolation, Colours position) {
  float16 all = (float16)(BLENDED(s0), BLENDED(s1), BLENDED(s2), BLENDED(s3));
  Colours colours = {all.s048c, all.s159d, all.s26ae};
  return colours;
}
