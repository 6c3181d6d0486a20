/* SPDX-License-Identifier: MIT */
/* Runs a user's pixel() over a frame of any format. The user's text follows this file and shares
 * its namespace, so this includes nothing and its own names start with clk_ or CLK_.
 *
 * The host defines CLK_GRAY, CLK_YUV, CLK_IN_BYTES, CLK_OUT_BYTES, CLK_X_SHIFT, CLK_Y_SHIFT, and
 * the samples from one pixel to the next, CLK_STEP and CLK_CHROMA_STEP. The rest of the format is
 * arguments, to keep the builds few. Arithmetic is scalar, which a CPU's compiler vectorizes across
 * pixels. */

#define CLK_INLINE static inline __attribute__((always_inline))

/* Hints without which PoCL's compiler leaves the loop over a row scalar. */
#if TUNE_CPU && defined(__clang__) && defined(__AVX2__) && !defined(CLP_PORTABLE)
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

/* As Format in common/ops/custom/custom.c. Vectors have an entry per component. */
typedef struct {
  ulong4 offset, stride;
  uint4 lane;
  float4 zero, scale; /* a level is zero + scale * value */
  uint maximum, shift, swap, has_alpha;
} clk_Format;

typedef struct {
  int width, height;
  float time;
  __global const uchar *clk_first, *clk_second, *clk_third;
  clk_Format clk_format;
  float4 clk_unit;   /* 1 / scale */
  float4 clk_matrix; /* what V adds to R, U and V add to G, and U adds to B */
  float16 clk_params[2];
} Frame;

CLK_INLINE float4 pixel(Frame frame, int x, int y);

/* The host defines each name's place, and gives NaN for one that is not set. */
#define param(frame, name, fallback) clk_given_or((frame).clk_params CLK_PARAM_##name, (fallback))

CLK_INLINE float clk_given_or(float given, float fallback) {
  return given == given ? given : fallback;
}

CLK_INLINE int clk_limit(int position, int size) {
  return position < 0 ? 0 : position < size ? position : size - 1;
}

CLK_INLINE uint clk_swapped(clk_Format format, uint stored) {
  return format.swap ? (stored << 8 | stored >> 8) & 0xffff : stored;
}

CLK_INLINE int clk_load(clk_Format format, __global const uchar *sample) {
  if (CLK_IN_BYTES == 1)
    return *sample;
  uint level = clk_swapped(format, *(__global const ushort *)sample) >> format.shift;
  return level < format.maximum ? level : format.maximum;
}

/* NaN gives 0. The addition rounds to even, where PoCL's rint() is a slow call. */
CLK_INLINE uint clk_round(clk_Format format, float level) {
  level = level > 0 ? level : 0;
  level = level < format.maximum ? level : format.maximum;
  return as_uint(level + 0x1p23f) - as_uint(0x1p23f);
}

CLK_INLINE void clk_store(clk_Format format, __global uchar *sample, float level) {
  if (CLK_OUT_BYTES == 1)
    *sample = clk_round(format, level);
  else
    *(__global ushort *)sample = clk_swapped(format, clk_round(format, level) << format.shift);
}

/* The byte at which a component's sample lies. */
CLK_INLINE size_t clk_at(clk_Format format, int component, int bytes, int column, int row) {
  if (component == 0)
    return format.offset.x + row * format.stride.x + (size_t)column * CLK_STEP * bytes;
  return (component == 1 ? format.offset.y + row * format.stride.y
                         : format.offset.z + row * format.stride.z) +
         (size_t)column * CLK_CHROMA_STEP * bytes;
}

CLK_INLINE int clk_load_lane(Frame frame, int x, int y, uint lane) {
  __global const uchar *at = frame.clk_first + clk_at(frame.clk_format, 0, CLK_IN_BYTES, x, y);
  uint word = at[0] | at[1] << 8 | at[2] << 16 | (CLK_STEP == 4 ? (uint)at[3] << 24 : 0);
  return word >> 8 * lane & 255;
}

CLK_INLINE float4 clk_read_rgb(Frame frame, int x, int y) {
  clk_Format format = frame.clk_format;
  float unit = frame.clk_unit.x;
  if (CLK_IN_BYTES == 2) {
    __global const ushort *at =
        (__global const ushort *)(frame.clk_first + clk_at(format, 0, 2, x, y));
    return (float4)(at[0] * unit, at[1] * unit, at[2] * unit, at[3] * unit);
  }
  float alpha = clk_load_lane(frame, x, y, format.lane.w) * unit;
  return (float4)(clk_load_lane(frame, x, y, format.lane.x) * unit,
                  clk_load_lane(frame, x, y, format.lane.y) * unit,
                  clk_load_lane(frame, x, y, format.lane.z) * unit, format.has_alpha ? alpha : 1);
}

CLK_INLINE float4 read_pixel(Frame frame, int x, int y) {
  clk_Format format = frame.clk_format;
  float4 unit = frame.clk_unit;
  x = clk_limit(x, frame.width);
  y = clk_limit(y, frame.height);
  if (!CLK_GRAY && !CLK_YUV)
    return clk_read_rgb(frame, x, y);

  float luma = clk_load(format, frame.clk_first + clk_at(format, 0, CLK_IN_BYTES, x, y));
  if (CLK_GRAY)
    return (float4)((float3)(luma * unit.x), 1);
  x >>= CLK_X_SHIFT;
  y >>= CLK_Y_SHIFT;
  float u = clk_load(format, frame.clk_second + clk_at(format, 1, CLK_IN_BYTES, x, y));
  float v = clk_load(format, frame.clk_third + clk_at(format, 2, CLK_IN_BYTES, x, y));
  luma = (luma - format.zero.x) * unit.x;
  u = (u - format.zero.y) * unit.y;
  v = (v - format.zero.z) * unit.z;
  float4 matrix = frame.clk_matrix;
  return (float4)(luma + matrix.x * v, luma + matrix.y * u + matrix.z * v, luma + matrix.w * u, 1);
}

typedef struct {
  __global uchar *first, *second, *third;
  clk_Format format;
  float4 weights; /* of R, G and B in the luma */
} clk_Output;

CLK_INLINE float clk_luma(clk_Output out, float4 colour) {
  return out.weights.x * colour.x + out.weights.y * colour.y + out.weights.z * colour.z;
}

CLK_INLINE void clk_write_rgb(Frame frame, clk_Output out, int x, int y) {
  clk_Format format = out.format;
  __global uchar *at = out.first + clk_at(format, 0, CLK_OUT_BYTES, x, y);
  float4 colour = pixel(frame, x, y);
  uint red = clk_round(format, colour.x * format.scale.x);
  uint green = clk_round(format, colour.y * format.scale.x);
  uint blue = clk_round(format, colour.z * format.scale.x);
  uint alpha = clk_round(format, colour.w * format.scale.x);
  if (CLK_OUT_BYTES == 2) {
    ((__global uint *)at)[0] = red | green << 16;
    ((__global uint *)at)[1] = blue | alpha << 16;
    return;
  }
  uint padding = clk_load_lane(frame, x, y, format.lane.w);
  uint word = red << 8 * format.lane.x | green << 8 * format.lane.y | blue << 8 * format.lane.z |
              (format.has_alpha ? alpha : padding) << 8 * format.lane.w;
  if (CLK_STEP == 4) {
    *(__global uint *)at = word;
  } else {
    at[0] = word;
    at[1] = word >> 8;
    at[2] = word >> 16;
  }
}

/* The pixels that one chroma sample covers. Unless they are `whole`, the edge counts twice. */
CLK_INLINE void clk_write_yuv(Frame frame, clk_Output out, int column, int row, bool whole) {
  enum {
    ACROSS = 1 << CLK_X_SHIFT,
    COUNT = ACROSS << CLK_Y_SHIFT
  };
  clk_Format format = out.format;
  float blue = 0, red = 0;
#pragma unroll
  for (int i = 0; i < COUNT; i++) {
    int x = (column << CLK_X_SHIFT) + i % ACROSS, y = (row << CLK_Y_SHIFT) + i / ACROSS;
    x = whole || x < frame.width ? x : frame.width - 1;
    CLK_ASSUME(x < frame.width);
    y = y < frame.height ? y : frame.height - 1;
    float4 colour = pixel(frame, x, y);
    float luma = clk_luma(out, colour);
    clk_store(format, out.first + clk_at(format, 0, CLK_OUT_BYTES, x, y),
              format.zero.x + format.scale.x * luma);
    blue += colour.z - luma;
    red += colour.x - luma;
  }
  clk_store(format, out.second + clk_at(format, 1, CLK_OUT_BYTES, column, row),
            format.zero.y + format.scale.y / (COUNT * frame.clk_matrix.w) * blue);
  clk_store(format, out.third + clk_at(format, 2, CLK_OUT_BYTES, column, row),
            format.zero.z + format.scale.z / (COUNT * frame.clk_matrix.x) * red);
}

CLK_INLINE void clk_write(Frame frame, clk_Output out, int column, int row, bool whole) {
  if (CLK_YUV)
    clk_write_yuv(frame, out, column, row, whole);
  else if (CLK_GRAY)
    clk_store(out.format, out.first + clk_at(out.format, 0, CLK_OUT_BYTES, column, row),
              out.format.scale.x * clk_luma(out, pixel(frame, column, row)));
  else
    clk_write_rgb(frame, out, column, row);
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
clk_run(__global const uchar *restrict in_first, __global const uchar *restrict in_second,
        __global const uchar *restrict in_third, clk_Format in_format, __global uchar *first,
        __global uchar *second, __global uchar *third, clk_Format out_format, int width, int height,
        float time, float4 matrix, float4 weights, float16 params, float16 more_params) {
  Frame frame = {width,     height,
                 time,      in_first,
                 in_second, in_third,
                 in_format, 1 / in_format.scale,
                 matrix,    {params, more_params}};
  clk_Output out = {first, second, third, out_format, weights};
  int columns = ((width - 1) >> CLK_X_SHIFT) + 1, rows = ((height - 1) >> CLK_Y_SHIFT) + 1;
#if TUNE_CPU
  int item = get_global_id(0), items = get_global_size(0);
  for (int row = rows * item / items; row < rows * (item + 1) / items; row++) {
    int whole = width >> CLK_X_SHIFT;
    CLK_VECTORIZE
    for (int column = 0; column < whole; column++)
      clk_write(frame, out, column, row, true);
    if (CLK_X_SHIFT && whole < columns)
      clk_write(frame, out, whole, row, false);
  }
#else
  for (uint i = get_global_id(0); i < (uint)(columns * rows); i += get_global_size(0))
    clk_write(frame, out, i % columns, i / columns, false);
#endif
}

#undef GROUP
#undef TUNE_CPU
