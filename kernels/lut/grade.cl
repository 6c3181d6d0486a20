/* SPDX-License-Identifier: MIT */
/* Curves, a 3D table and a blend with the input, on RGB or YUV, in one pass. The host defines YUV,
 * WIDE if the look has answers for RGB beyond 0 and 1, and IMAGE_NODES or SHORT_NODES for the
 * table's form. Both frames have the form IN_FORM. */
#include "lib/colour.cl"

/* Results may differ by a code value between devices here, so fused multiply-adds are welcome. */
#pragma OPENCL FP_CONTRACT ON

/* As ClpInterpolation. */
enum {
  TETRAHEDRAL,
  TRILINEAR,
  NEAREST
};

#if IMAGE_NODES
#include "lut/cube_image.cl"
#else
#include "lut/cube.cl"
#endif

#define COLUMNS COLUMNS_OF(IN_FORM)
#define ROWS ROWS_OF(IN_FORM)

/* As in common/ops/lut/grade.c. */
typedef struct {
  float4 to_rgb[3];     /* from Y, U and V levels to 0..1 */
  float4 from_rgb[3];   /* and to the output's levels */
  float4 recode[3];     /* from the input's levels to the output's */
  float4 trend[3];      /* the table's mean slope, or zeros to clamp */
  float4 scale, offset; /* from RGB to a position in the cube, where there are no curves */
  float4 low, high;     /* the R, G and B that the look has answers for */
  float4 entries;       /* of `curves`, for each 1 of those */
  uint maximum;
  uint size, interpolation; /* if WIDE, a size of 0 says that `curves` has the results */
  uint curve_length;        /* of each of three tables of positions in `curves`, or 0 */
  uint luma_curve;          /* where a table of Y levels starts in `curves`, or NO_CURVE */
  float strength;
  float overshoot; /* 1 if results may be as far beyond 0 and 1 as their input was, or 0 */
} Params;

#define NO_CURVE 0xffffffffu

typedef struct {
  const Image *in, *out;
  __global const float *curves;
} Memory;

/* The bounds are 0 and 1 unless WIDE. */
INLINE Reals within(Reals value, Reals low, Reals high) {
  return WIDE ? lesser(greater(value, low), high) : clamp_to(value, 1);
}

/* `rgb` is in levels for RGB formats and 0..1 for YUV. The result is 0..1, give or take `slack`. */
INLINE Colours apply_look(const Params *p, const Memory *memory, NODES nodes, Colours rgb,
                          Reals slack) {
  Colours position;
  if (p->curve_length) {
    float4 entries = YUV ? p->entries : (float4)1, low = WIDE ? p->low : (float4)0;
    position.r = gather(memory->curves, rounded((rgb.r - low.x) * entries.x));
    position.g = gather(memory->curves + p->curve_length, rounded((rgb.g - low.y) * entries.y));
    position.b = gather(memory->curves + 2 * p->curve_length, rounded((rgb.b - low.z) * entries.z));
  } else {
    position.r = clamp_to(rgb.r * p->scale.x + p->offset.x, p->size - 1);
    position.g = clamp_to(rgb.g * p->scale.y + p->offset.y, p->size - 1);
    position.b = clamp_to(rgb.b * p->scale.z + p->offset.z, p->size - 1);
  }
  Colours out = position;
  if (!WIDE || p->size > 0)
    out = look_up(nodes, p->size, p->interpolation, position);
  Colours clamped = {within(out.r, -slack, 1 + slack), within(out.g, -slack, 1 + slack),
                     within(out.b, -slack, 1 + slack)};
  return clamped;
}

#if !YUV

INLINE void grade_block(const Params *p, const Memory *memory, NODES nodes, int x, int y) {
  uint count = memory->in->width - x;
  Levels pixel;
  load_block(memory->in, IN_FORM, 1, x, y, count, &pixel);
  Colours in = {to_reals(pixel.c[0]), to_reals(pixel.c[1]), to_reals(pixel.c[2])};
  Colours out = apply_look(p, memory, nodes, in, (Reals)0);
  float kept = 1 - p->strength, added = p->strength * p->maximum;
  pixel.c[0] = rounded(in.r * kept + out.r * added);
  pixel.c[1] = rounded(in.g * kept + out.g * added);
  pixel.c[2] = rounded(in.b * kept + out.b * added);
  store_block(memory->out, IN_FORM, 1, x, y, count, &pixel, &pixel);
}

#else

/* Shared chroma takes pixels beside a sharp edge out of the RGB cube. Cutting the excess off would
 * change them even under an identity table, so it follows the table's mean slope instead. */
INLINE Colours grade_pixels(const Params *p, const Memory *memory, NODES nodes, Uints level,
                            Colours tint) {
  Reals luma =
      p->luma_curve == NO_CURVE ? to_reals(level) : gather(memory->curves + p->luma_curve, level);
  float gain = p->to_rgb[0].x;
  Colours rgb = {luma * gain + tint.r, luma * gain + tint.g, luma * gain + tint.b};
  Colours inside = {within(rgb.r, (Reals)p->low.x, (Reals)p->high.x),
                    within(rgb.g, (Reals)p->low.y, (Reals)p->high.y),
                    within(rgb.b, (Reals)p->low.z, (Reals)p->high.z)};
  Colours excess = {rgb.r - inside.r, rgb.g - inside.g, rgb.b - inside.b};
  Reals above = greater(greater(inside.r, inside.g), inside.b) - 1,
        below = -lesser(lesser(inside.r, inside.g), inside.b);
  Colours out =
      apply_look(p, memory, nodes, inside, p->overshoot * greater(greater(above, below), (Reals)0));
  Colours extended = {add_product(out.r, p->trend[0], excess),
                      add_product(out.g, p->trend[1], excess),
                      add_product(out.b, p->trend[2], excess)};
  return extended;
}

INLINE Uints blend(const Params *p, Reals in, Reals out) {
  return rounded(clamp_to(in + p->strength * (out - in), p->maximum));
}

/* Grades the luma of a block, and adds its colours to `sum`. `lift` is the part of the recoded luma
 * that its chroma gives. */
INLINE void grade_luma(const Params *p, const Memory *memory, NODES nodes, Levels *pixels,
                       Colours tint, Reals lift, Colours *sum) {
  Uints first = pixels[0].c[0], last = pixels[COLUMNS - 1].c[0];
  ROLLED_FOR (uint column = 0; column < COLUMNS; column++) {
    Colours out = grade_pixels(p, memory, nodes, first, tint);
    Uints graded = blend(p, to_reals(first) * p->recode[0].x + lift,
                         add_product((Reals)p->from_rgb[0].w, p->from_rgb[0], out));
    /* They take turns, as an index that is no constant would move them out of registers. */
    first = COLUMNS == 2 ? last : graded;
    last = graded;
    sum->r += out.r;
    sum->g += out.g;
    sum->b += out.b;
  }
  pixels[0].c[0] = first;
  pixels[COLUMNS - 1].c[0] = last;
}

INLINE void grade_block(const Params *p, const Memory *memory, NODES nodes, int x, int row) {
  const Image *in = memory->in;
  uint count = in->width - x;
  int top = ROWS == 2 ? row_under(in, row, 0) : row,
      bottom = ROWS == 2 ? row_under(in, row, 1) : row;
  Levels pixels[COLUMNS], own_chroma;
  Levels *chroma = IS_SUBSAMPLED(IN_FORM) ? &own_chroma : pixels;
  if (IS_SUBSAMPLED(IN_FORM))
    load_chroma(in, IN_FORM, x, row, count, chroma);
  else
    load_block(in, IN_FORM, 1, x, row, count, pixels);
  Reals u = to_reals(chroma->c[1]), v = to_reals(chroma->c[2]);
  Colours tint = {p->to_rgb[0].w + p->to_rgb[0].z * v,
                  p->to_rgb[1].w + p->to_rgb[1].y * u + p->to_rgb[1].z * v,
                  p->to_rgb[2].w + p->to_rgb[2].y * u};

  Reals lift = p->recode[0].w + p->recode[0].y * u + p->recode[0].z * v;
  Colours sum = {(Reals)0, (Reals)0, (Reals)0};
  ROLLED_FOR (int y = top;; y = bottom) {
    if (IS_SUBSAMPLED(IN_FORM))
      load_block(in, IN_FORM, COLUMNS, x, y, count, pixels);
    grade_luma(p, memory, nodes, pixels, tint, lift, &sum);
    if (ROWS == 2)
      store_block(memory->out, IN_FORM, COLUMNS, x, y, count, pixels, chroma);
    if (y == bottom)
      break;
  }

  float share = (bottom != top ? 0.5f : 1) / COLUMNS;
  chroma->c[1] = blend(p, p->recode[1].w + p->recode[1].y * u + p->recode[1].z * v,
                       add_product((Reals)p->from_rgb[1].w, p->from_rgb[1] * share, sum));
  chroma->c[2] = blend(p, p->recode[2].w + p->recode[2].y * u + p->recode[2].z * v,
                       add_product((Reals)p->from_rgb[2].w, p->from_rgb[2] * share, sum));
  if (ROWS == 1)
    store_block(memory->out, IN_FORM, COLUMNS, x, row, count, pixels, chroma);
  store_chroma(memory->out, IN_FORM, x, row, count, chroma);
}

#endif

KERNEL void grade(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, IN_PLANES), KERNEL_NODES nodes,
                  __global const float *restrict curves, Params params) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, IN_PLANES);
  Memory memory = {&in, &out, curves};
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows)
    grade_block(&params, &memory, nodes, x, row);
}
