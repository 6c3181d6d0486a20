/* SPDX-License-Identifier: MIT */
/* Curves, a 3D table and a blend with the input, on RGB or YUV, in one pass.
 *
 * A site is an RGB pixel, or a pair of chroma samples with the pixels that it covers. The host
 * defines what changes the shape of the loads, and passes the rest in Params:
 *   YUV         0 or 1
 *   PLANES      1 to 3
 *   BYTES       of a sample
 *   COLUMNS     of pixels in a site
 *   SITE_BYTES  of a site in one row of the first plane
 *   SHORT_NODES 0 or 1: see cube.cl */
#include "lib/sites.cl"

/* Results may differ by a code value between devices here, so fused multiply-adds are welcome. */
#pragma OPENCL FP_CONTRACT ON

#include "lut/cube.cl"

#define CHROMA_BYTES (PLANES == 2 ? 2 * BYTES : BYTES)
#define SAMPLE_MASK ((1u << 8 * BYTES) - 1)

/* As in common/ops/lut/grade.c. A matrix has a row for each output, with its constant term last. */
typedef struct {
  float4 to_rgb[3];     /* from Y, U and V levels to 0..1 */
  float4 from_rgb[3];   /* and back */
  float4 trend[3];      /* the table's mean slope */
  float4 scale, offset; /* from RGB to a position in the cube, where there are no curves */
  uint4 bit;            /* where each component's level starts in its site */
  uint4 luma_bit;       /* and each column's Y */
  uint width, height;
  uint rows;       /* of pixels in a site */
  uint interlaced; /* a site's two rows belong to one field */
  uint maximum;
  uint size, interpolation;
  uint curve_length; /* of each of three tables of positions in `curves`, or 0 */
  uint luma_curve;   /* where a table of Y levels starts in `curves`, or NO_CURVE */
  float strength;
} Params;

#define NO_CURVE 0xffffffffu

typedef struct {
  __global const uchar *in;
  __global uchar *out;
  ulong in_stride, out_stride;
} Plane;

typedef struct {
  Plane plane[3];
  __global const uchar *nodes;
  __global const float *curves;
} Memory;

INLINE Reals clamp_to(Reals value, float maximum) {
  return min(max(value, (Reals)0), (Reals)maximum);
}

INLINE Uints rounded(Reals value) {
  return as_uints(value + ROUNDER) - as_uint(ROUNDER);
}

INLINE Uints level_at(Sites sites, uint bit, uint maximum) {
  Uints word = SITE_BYTES == 8 && bit >= 32 ? sites.high : sites.low;
#if YUV && BYTES == 2
  /* Ten bits lie at the top of a sample, or at the bottom with any larger value clamped. */
  return min((word >> bit) & (SAMPLE_MASK >> bit % 16), (Uints)maximum);
#else
  return (word >> bit % 32) & SAMPLE_MASK;
#endif
}

INLINE void put_level(Sites *sites, uint bit, Uints level) {
  if (SITE_BYTES == 8 && bit >= 32)
    sites->high |= level << bit % 32;
  else
    sites->low |= level << bit;
}

/* `rgb` is in levels for RGB formats and 0..1 for YUV. The result is 0..1. */
INLINE Colours apply_look(const Params *p, const Memory *memory, Colours rgb) {
  Colours position;
  if (p->curve_length) {
    float entries = YUV ? p->curve_length - 1 : 1;
    position.r = gather(memory->curves, rounded(rgb.r * entries));
    position.g = gather(memory->curves + p->curve_length, rounded(rgb.g * entries));
    position.b = gather(memory->curves + 2 * p->curve_length, rounded(rgb.b * entries));
  } else {
    position.r = clamp_to(rgb.r * p->scale.x + p->offset.x, p->size - 1);
    position.g = clamp_to(rgb.g * p->scale.y + p->offset.y, p->size - 1);
    position.b = clamp_to(rgb.b * p->scale.z + p->offset.z, p->size - 1);
  }
  Colours out = look_up(memory->nodes, p->size, p->interpolation, position);
  Colours clamped = {clamp_to(out.r, 1), clamp_to(out.g, 1), clamp_to(out.b, 1)};
  return clamped;
}

#if !YUV

INLINE void grade_sites(const Params *p, const Memory *memory, uint x, uint y) {
  Plane plane = memory->plane[0];
  uint start = x * SITE_BYTES, bytes = (p->width - x) * SITE_BYTES;
  Sites sites = load_sites(plane.in + y * plane.in_stride + start, SITE_BYTES, bytes);
  Colours in = {to_reals(level_at(sites, p->bit.x, p->maximum)),
                to_reals(level_at(sites, p->bit.y, p->maximum)),
                to_reals(level_at(sites, p->bit.z, p->maximum))};
  Colours out = apply_look(p, memory, in);

  Sites result = {(Uints)0, (Uints)0};
  float kept = 1 - p->strength, added = p->strength * SAMPLE_MASK;
  put_level(&result, p->bit.x, rounded(in.r * kept + out.r * added));
  put_level(&result, p->bit.y, rounded(in.g * kept + out.g * added));
  put_level(&result, p->bit.z, rounded(in.b * kept + out.b * added));
  if (SITE_BYTES == 4 * BYTES)
    put_level(&result, p->bit.w, level_at(sites, p->bit.w, p->maximum));
  store_sites(result, plane.out + y * plane.out_stride + start, SITE_BYTES, bytes);
}

#else

INLINE Reals add_product(Reals start, float4 row, Colours colours) {
  return start + row.x * colours.r + row.y * colours.g + row.z * colours.b;
}

/* Shared chroma takes pixels beside a sharp edge out of the RGB cube. Cutting the excess off would
 * change them even under an identity table, so it follows the table's mean slope instead. */
INLINE Colours grade_pixels(const Params *p, const Memory *memory, Uints level, Colours tint) {
  Reals luma =
      p->luma_curve == NO_CURVE ? to_reals(level) : gather(memory->curves + p->luma_curve, level);
  float gain = p->to_rgb[0].x;
  Colours rgb = {luma * gain + tint.r, luma * gain + tint.g, luma * gain + tint.b};
  Colours inside = {clamp_to(rgb.r, 1), clamp_to(rgb.g, 1), clamp_to(rgb.b, 1)};
  Colours excess = {rgb.r - inside.r, rgb.g - inside.g, rgb.b - inside.b};
  Colours out = apply_look(p, memory, inside);
  Colours extended = {add_product(out.r, p->trend[0], excess),
                      add_product(out.g, p->trend[1], excess),
                      add_product(out.b, p->trend[2], excess)};
  return extended;
}

INLINE Uints blend(const Params *p, Reals in, Reals out) {
  return rounded(clamp_to(in + p->strength * (out - in), p->maximum));
}

/* Grades one row of the sites' pixels, and adds their colours to `sum`. A missing pixel at the end
 * of an odd row repeats its neighbour. */
INLINE Sites grade_row(const Params *p, const Memory *memory, uint x, Sites sites, Colours tint,
                       Colours *sum) {
  Sites result = {(Uints)0, (Uints)0};
  Uints first = level_at(sites, p->luma_bit.x, p->maximum);
  _Pragma("nounroll") for (uint column = 0; column < COLUMNS; column++) {
    uint bit = column == 0 ? p->luma_bit.x : p->luma_bit.y;
    Ints exists = (x + LANE_NUMBERS) * COLUMNS + column < p->width;
    Uints level = exists ? level_at(sites, bit, p->maximum) : first;
    Colours out = grade_pixels(p, memory, level, tint);
    Reals luma = add_product((Reals)p->from_rgb[0].w, p->from_rgb[0], out);
    put_level(&result, bit, blend(p, to_reals(level), luma));
    sum->r += out.r;
    sum->g += out.g;
    sum->b += out.b;
  }
  return result;
}

INLINE void grade_sites(const Params *p, const Memory *memory, uint x, uint y) {
  Plane luma = memory->plane[0], blue = memory->plane[1], red = memory->plane[2];
  uint sites_left = (p->width + COLUMNS - 1) / COLUMNS - x;
  uint luma_bytes = PLANES == 1 ? sites_left * SITE_BYTES : (p->width - x * COLUMNS) * BYTES;
  uint chroma_start = x * CHROMA_BYTES, chroma_bytes = sites_left * CHROMA_BYTES;
  uint top = p->interlaced ? 2 * y - y % 2 : y * p->rows, row_step = p->interlaced ? 2 : 1;
  /* An interlaced frame's last row may have no chroma row, and then borrows its field's last. */
  bool owns_chroma = y * p->rows < p->height;
  uint chroma_y = owns_chroma ? y : max(y, 2u) - 2;

  Sites u_sites, v_sites;
  if (PLANES == 1)
    u_sites = load_sites(luma.in + y * luma.in_stride + x * SITE_BYTES, SITE_BYTES, luma_bytes);
  else
    u_sites =
        load_sites(blue.in + chroma_y * blue.in_stride + chroma_start, CHROMA_BYTES, chroma_bytes);
  v_sites = u_sites;
  if (PLANES == 3)
    v_sites =
        load_sites(red.in + chroma_y * red.in_stride + chroma_start, CHROMA_BYTES, chroma_bytes);
  Reals u = to_reals(level_at(u_sites, p->bit.y, p->maximum));
  Reals v = to_reals(level_at(v_sites, p->bit.z, p->maximum));
  Colours tint = {p->to_rgb[0].w + p->to_rgb[0].z * v,
                  p->to_rgb[1].w + p->to_rgb[1].y * u + p->to_rgb[1].z * v,
                  p->to_rgb[2].w + p->to_rgb[2].y * u};

  Colours sum = {(Reals)0, (Reals)0, (Reals)0};
  Sites result = {(Uints)0, (Uints)0};
  uint rows = top + (p->rows - 1) * row_step < p->height ? p->rows : 1;
  if (PLANES == 1) {
    result = grade_row(p, memory, x, u_sites, tint, &sum);
  } else {
    _Pragma("nounroll") for (uint row = top; row < top + rows * row_step; row += row_step) {
      uint start = x * SITE_BYTES;
      Sites sites = load_sites(luma.in + row * luma.in_stride + start, SITE_BYTES, luma_bytes);
      store_sites(grade_row(p, memory, x, sites, tint, &sum),
                  luma.out + row * luma.out_stride + start, SITE_BYTES, luma_bytes);
    }
  }
  if (!owns_chroma)
    return;

  float share = (rows == 2 ? 0.5f : 1) / COLUMNS;
  Uints new_u = blend(p, u, add_product((Reals)p->from_rgb[1].w, p->from_rgb[1] * share, sum));
  Uints new_v = blend(p, v, add_product((Reals)p->from_rgb[2].w, p->from_rgb[2] * share, sum));
  Sites v_result = result;
  put_level(&result, p->bit.y, new_u);
  put_level(PLANES == 3 ? &v_result : &result, p->bit.z, new_v);
  if (PLANES == 1)
    store_sites(result, luma.out + y * luma.out_stride + x * SITE_BYTES, SITE_BYTES, luma_bytes);
  else
    store_sites(result, blue.out + y * blue.out_stride + chroma_start, CHROMA_BYTES, chroma_bytes);
  if (PLANES == 3)
    store_sites(v_result, red.out + y * red.out_stride + chroma_start, CHROMA_BYTES, chroma_bytes);
}

#endif

KERNEL void grade(__global const uchar *in0, ulong in0_offset, ulong in0_stride,
                  __global uchar *out0, ulong out0_offset, ulong out0_stride,
                  __global const uchar *in1, ulong in1_offset, ulong in1_stride,
                  __global uchar *out1, ulong out1_offset, ulong out1_stride,
                  __global const uchar *in2, ulong in2_offset, ulong in2_stride,
                  __global uchar *out2, ulong out2_offset, ulong out2_stride,
                  __global const uchar *restrict nodes, __global const float *restrict curves,
                  uint site_rows, Params params) {
  Memory memory = {.nodes = nodes, .curves = curves};
  memory.plane[0] = (Plane){in0 + in0_offset, out0 + out0_offset, in0_stride, out0_stride};
  memory.plane[1] = (Plane){in1 + in1_offset, out1 + out1_offset, in1_stride, out1_stride};
  memory.plane[2] = (Plane){in2 + in2_offset, out2 + out2_offset, in2_stride, out2_stride};
  uint per_row = (params.width + WIDTH * COLUMNS - 1) / (WIDTH * COLUMNS);
#if TUNE_CPU
  uint item = get_global_id(0), items = get_global_size(0);
  uint end = share_start(site_rows, item + 1, items);
  for (uint y = share_start(site_rows, item, items); y < end; y++)
    for (uint block = 0; block < per_row; block++)
      grade_sites(&params, &memory, block * WIDTH, y);
#else
  FOR_EACH_IN_GRID (block, per_row * site_rows)
    grade_sites(&params, &memory, block % per_row * WIDTH, block / per_row);
#endif
}
