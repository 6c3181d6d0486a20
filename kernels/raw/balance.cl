/* SPDX-License-Identifier: MIT */
/* Gains for red and blue, and then a colour matrix, on RGB or YUV. */
#include "fusion/site.cl"
#include "raw/gains.cl"

/* Compression leaves a clipped colour a little below white, so clipping sets in gradually. */
#define CLIPPING_START 0.92f
#define CLIPPING_END 0.98f

/* As in common/ops/raw/balance.c. */
typedef struct {
  float4 matrix[3];              /* from levels to levels, for gains of 1 */
  float4 to_rgb[3], from_rgb[3]; /* the second includes the matrix */
  float2 gains;
  float maximum;
} Params;

/* YUV can lie beyond white, and such a colour stays as far beyond as it was. */
INLINE void apply_gains(const Params *p, float2 gains, Reals *colour) {
  Reals balanced[3], clipped[3];
  UNROLLED_FOR (c, 3) {
    Reals value = affine(p->to_rgb[c], colour[0], colour[1], colour[2]);
    balanced[c] =
        c == 1 ? value : lesser(value * (c ? gains.y : gains.x), greater(value, (Reals)1));
    clipped[c] = clamp_to_one((value - CLIPPING_START) * (1 / (CLIPPING_END - CLIPPING_START)));
  }
  if (gains.x < 1 || gains.y < 1) {
    Reals lifted[3] = {balanced[0], balanced[1], balanced[2]};
    lift_clipped(3, clipped, lifted);
    balanced[0] = gains.x < 1 ? lifted[0] : balanced[0];
    balanced[2] = gains.y < 1 ? lifted[2] : balanced[2];
  }
  UNROLLED_FOR (c, 3)
    colour[c] = balanced[c];
}

INLINE void balance_site(const Params *p, bool has_gains, float2 gains, Levels *pixels,
                         Levels *chroma) {
  const float4 *matrix = has_gains ? p->from_rgb : p->matrix;
  Reals sum[3];
  UNROLLED_FOR (i, SITE_PIXELS) {
    Reals colour[3] = {to_reals(pixels[i].c[0]), to_reals(chroma->c[1]), to_reals(chroma->c[2])};
    if (has_gains)
      apply_gains(p, gains, colour);
    pixels[i].c[0] =
        rounded(clamp_to(affine(matrix[0], colour[0], colour[1], colour[2]), p->maximum));
    UNROLLED_FOR (c, 3)
      sum[c] = i ? sum[c] + colour[c] : colour[c];
  }
  UNROLLED_FOR (c, 2) {
    float4 row = matrix[1 + c] * (float4)((float3)(1.0f / SITE_PIXELS), 1);
    chroma->c[1 + c] = rounded(clamp_to(affine(row, sum[0], sum[1], sum[2]), p->maximum));
  }
}

KERNEL void balance(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, IN_PLANES), Params params,
                    __global const Measured *measured TABLE_PARAMS) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, IN_PLANES);
  OPEN_TABLES;
  Neighbours neighbours;
  open_neighbours(&neighbours, &tables);
  float2 gains = gains_in_use(params.gains, measured);
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows) {
    Levels pixels[SITE_PIXELS], chroma;
    read_site(&in, &neighbours, x, row, pixels, &chroma);
    if (gains.x != 1 || gains.y != 1)
      balance_site(&params, true, gains, pixels, &chroma);
    else
      balance_site(&params, false, gains, pixels, &chroma);
    write_site(&out, &neighbours, x, row, pixels, &chroma);
  }
}
