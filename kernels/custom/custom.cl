/* SPDX-License-Identifier: MIT */
/* Runs a user's pixel() over a frame of any format. The user's text follows this file and shares
 * its namespace, so this file's names start with clk_ or CLK_, and embed.py gives that prefix to
 * the names of what it includes.
 *
 * The host defines CLK_YUV, and CLK_PREVIOUS and CLK_IMAGE for a text that calls read_previous() or
 * read_image(). Arithmetic is scalar, which a CPU's compiler vectorizes across pixels. */
#define WIDTH 1
#include "lib/colour.cl"

#pragma OPENCL FP_CONTRACT DEFAULT

/* Hints without which PoCL's compiler leaves the loop over a row scalar. */
#if HAVE_AVX2 && defined(__clang__)
#define CLK_ASSUME(condition) __builtin_assume(condition)
#define CLK_VECTORIZE _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")
#define CLK_BEGIN_USER                                                                             \
  _Pragma("clang attribute push(__attribute__((always_inline)), apply_to=function)")
#define CLK_END_USER _Pragma("clang attribute pop")
#else
#define CLK_ASSUME(condition)
#define CLK_VECTORIZE
#define CLK_BEGIN_USER
#define CLK_END_USER
#endif

/* As in common/ops/custom/custom.c. A component's level is zero + span * value. */
typedef struct {
  float4 in_zero, in_span, out_zero, out_span;
  float4 differences; /* see from_differences() */
  float4 weights;     /* of R, G and B in the luma */
  uint has_alpha;
} clk_Colour;

typedef struct {
  float time;
  int image_width, image_height;
  uint has_previous;
} clk_Scalars;

typedef struct {
  int width, height;
  float time;
  int image_width, image_height;
  const Image *clk_in;
  const clk_Colour *clk_colour;
  float4 clk_unit; /* 1 / in_span */
  float16 clk_params[2];
#if CLK_PREVIOUS
  const Image *clk_previous;
  float4 clk_previous_unit; /* 1 / out_span */
  uint clk_has_previous;
#endif
#if CLK_IMAGE
  __global const uint *clk_image; /* two words a pixel */
#endif
} Frame;

INLINE float4 pixel(Frame frame, int x, int y);

/* The host defines each name's place, and gives NaN for one that is not set. */
#define param(frame, name, fallback) clk_given_or((frame).clk_params CLK_PARAM_##name, (fallback))

INLINE float clk_given_or(float given, float fallback) {
  return given == given ? given : fallback;
}

INLINE int clk_limit(int position, int size) {
  return position < 0 ? 0 : position < size ? position : size - 1;
}

INLINE float4 clk_read(Frame frame, const Image *in, uint form, float4 zero, float4 unit, int x,
                       int y) {
  x = clk_limit(x, frame.width);
  y = clk_limit(y, frame.height);
  Levels levels;
  load_block(in, form, 1, x, y, 1, &levels);
  if (IS_SUBSAMPLED(form))
    load_chroma(in, form, x, chroma_row_of(in, form, y), 1, &levels);
  float first = to_reals(levels.c[0]), second = to_reals(levels.c[1]),
        third = to_reals(levels.c[2]);
  float alpha =
      HAS_FOURTH(form) && frame.clk_colour->has_alpha ? to_reals(levels.c[ALPHA]) * unit.w : 1;
  if (IS_GRAY(form))
    return (float4)((float3)(first * unit.x), 1);
  if (!CLK_YUV)
    return (float4)(first * unit.x, second * unit.x, third * unit.x, alpha);
  Colours rgb = from_differences(frame.clk_colour->differences, (first - zero.x) * unit.x,
                                 (second - zero.y) * unit.y, (third - zero.z) * unit.z);
  return (float4)(rgb.r, rgb.g, rgb.b, alpha);
}

INLINE float4 read_pixel(Frame frame, int x, int y) {
  return clk_read(frame, frame.clk_in, IN_FORM, frame.clk_colour->in_zero, frame.clk_unit, x, y);
}

#if CLK_PREVIOUS
INLINE float4 read_previous(Frame frame, int x, int y) {
  if (!frame.clk_has_previous)
    return read_pixel(frame, x, y);
  return clk_read(frame, frame.clk_previous, OUT_FORM, frame.clk_colour->out_zero,
                  frame.clk_previous_unit, x, y);
}
#endif

#if CLK_IMAGE
INLINE float4 read_image(Frame frame, int x, int y) {
  int at =
      2 * (clk_limit(y, frame.image_height) * frame.image_width + clk_limit(x, frame.image_width));
  uint low = frame.clk_image[at], high = frame.clk_image[at + 1];
  const float unit = 1.0f / 65535;
  return (float4)(to_reals(low & 0xffff) * unit, to_reals(low >> 16) * unit,
                  to_reals(high & 0xffff) * unit, to_reals(high >> 16) * unit);
}
#endif

/* NaN gives 0. */
INLINE uint clk_round(const Image *out, float level) {
  return rounded(clamp_to(level, out->maximum));
}

/* Runs pixel(), and adds its colour differences to `blue` and `red`. */
INLINE void clk_evaluate(Frame frame, const Image *out, int x, int y, Levels *levels, float *blue,
                         float *red) {
  const clk_Colour *numbers = frame.clk_colour;
  float4 colour = pixel(frame, x, y), weights = numbers->weights, span = numbers->out_span;
  float luma = weights.x * colour.x + weights.y * colour.y + weights.z * colour.z;
  *blue += colour.z - luma;
  *red += colour.x - luma;
  if (CLK_YUV) {
    levels->c[0] = clk_round(out, numbers->out_zero.x + span.x * luma);
  } else {
    levels->c[0] = clk_round(out, span.x * (IS_GRAY(OUT_FORM) ? luma : colour.x));
    levels->c[1] = clk_round(out, span.x * colour.y);
    levels->c[2] = clk_round(out, span.x * colour.z);
  }
  if (HAS_FOURTH(OUT_FORM)) {
    Levels input;
    load_block(frame.clk_in, IN_FORM, 1, x, y, 1, &input);
    levels->c[ALPHA] = numbers->has_alpha ? clk_round(out, span.w * colour.w) : input.c[ALPHA];
  }
}

/* The `count` pixels from `x` on that share their chroma. At an odd edge one counts twice. */
INLINE void clk_write(Frame frame, const Image *out, int x, int row, uint count) {
  const uint columns = COLUMNS_OF(OUT_FORM), rows = ROWS_OF(OUT_FORM);
  const clk_Colour *numbers = frame.clk_colour;
  Levels pixels[2], own_chroma;
  Levels *chroma = IS_SUBSAMPLED(OUT_FORM) ? &own_chroma : pixels;
  float blue = 0, red = 0;
  UNROLLED_FOR (which, rows) {
    int y = rows == 2 ? row_under(out, row, which) : row;
    UNROLLED_FOR (i, columns) {
      int column = i < count ? x + i : x;
      CLK_ASSUME(column < frame.width);
      clk_evaluate(frame, out, column, y, &pixels[i], &blue, &red);
    }
    if (rows == 2)
      store_block(out, OUT_FORM, columns, x, y, count, pixels, chroma);
  }
  if (CLK_YUV) {
    float4 zero = numbers->out_zero, span = numbers->out_span, matrix = numbers->differences;
    chroma->c[1] = clk_round(out, zero.y + span.y / (columns * rows * matrix.w) * blue);
    chroma->c[2] = clk_round(out, zero.z + span.z / (columns * rows * matrix.x) * red);
  }
  if (rows == 1)
    store_block(out, OUT_FORM, columns, x, row, count, pixels, chroma);
  store_chroma(out, OUT_FORM, x, row, count, chroma);
}

KERNEL void clk_run(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, OUT_PLANES),
#if CLK_PREVIOUS
                    IMAGE_PARAMS(previous, OUT_PLANES),
#endif
#if CLK_IMAGE
                    __global const uint *image,
#endif
                    clk_Colour colour, clk_Scalars scalars, float16 params, float16 more_params) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, OUT_PLANES);
  Frame frame = {
      in.width, in.height, scalars.time,       scalars.image_width,  scalars.image_height,
      &in,      &colour,   1 / colour.in_span, {params, more_params}};
#if CLK_PREVIOUS
  OPEN_IMAGE(previous, OUT_PLANES);
  frame.clk_previous = &previous;
  frame.clk_previous_unit = 1 / colour.out_span;
  frame.clk_has_previous = scalars.has_previous;
#endif
#if CLK_IMAGE
  frame.clk_image = image;
#endif
  const int columns = COLUMNS_OF(OUT_FORM);
#if TUNE_CPU
  int item = get_global_id(0), items = get_global_size(0), whole = in.width / columns;
  for (int row = out.chroma_rows * item / items; row < out.chroma_rows * (item + 1) / items;
       row++) {
    CLK_VECTORIZE
    for (int site = 0; site < whole; site++)
      clk_write(frame, &out, site * columns, row, columns);
    if (in.width % columns)
      clk_write(frame, &out, in.width - 1, row, 1);
  }
#else
  FOR_EACH_BLOCK (x, row, columns, out.width, out.chroma_rows)
    clk_write(frame, &out, x, row, out.width - x);
#endif
}

#undef KERNEL
#undef GROUP
#undef HAVE_DEVICE_FENCE
#undef TUNE_CPU
#undef IN_FORM
#undef IN_PLANES
#undef OUT_FORM
#undef OUT_PLANES
