/* SPDX-License-Identifier: MIT */
/* What every way to convert ends with: from the input's levels at the place of an output sample,
 * through the change of colour, to that sample in memory. The host defines the fields of
 * ClpConversionKind as macros: see common/ops/geometry/numbers.h. */
#include "lib/light.cl"
#include "lib/tables.cl"

/* A kernel whose R, G and B cannot leave their range defines this as 1 first. */
#ifndef PIXELS_ARE_IN_RANGE
#define PIXELS_ARE_IN_RANGE 0
#endif

/* As ClpAxis. */
typedef struct {
  uint start, taps;
  int first, last;
  uint tap_step;
} Axis;

/* As ClpShuffles. */
typedef struct {
  uint start, windows;
} Shuffles;

/* As ClpConversionArg, in common/ops/geometry/numbers.h, which explains the fields. */
typedef struct {
  float4 matrix[3];
  float4 primaries[3], from_rgb[3], in_luminances, out_luminances;
  float4 gain, bias;
  float4 border;
  int4 picture[2];
  Axis axes[2][2][2];
  Shuffles shuffles[2][2];
  float2 far_chroma;
  float alpha_gain, maximum, inverse_peak;
  uint by_fields, keeps_levels;
  int strip_width;
} Conversion;

typedef struct {
  const Image *in, *out;
  const Tables *tables;
  const Conversion *numbers;
  __global const uint *plan; /* any gains for tone mapping, then the axes' taps */
} Job;

/* A kernel that defines MIXES_BORDER also says what share of each sample is the border's colour. */
typedef struct {
  Reals c[4];
#ifdef MIXES_BORDER
  bool is_inside; /* no lane has any, and `outside` is not set */
  Reals outside;
#endif
} Values;

/* 1 if the matrix changes nothing and no value can leave the range, so that both steps can go. */
#ifndef KEEPS_LEVELS
#define KEEPS_LEVELS 0
#endif

/* The output has samples on one grid or two. */
#define PIXELS 0
#define SITES 1

/* Whether the output's samples on `grid` depend on the input's component `c`. */
INLINE bool is_needed(uint grid, uint c) {
  if (c == ALPHA)
    return grid == PIXELS && KEEPS_ALPHA;
  if (grid == SITES)
    return IS_SUBSAMPLED(OUT_FORM) && (c == 0 ? CHROMA_MIXES : !IS_GRAY(IN_FORM));
  return c == 0 || (!IS_GRAY(IN_FORM) && (PIXELS_MIX || is_per_pixel(OUT_FORM, c)));
}

/* Needed components that lie between the same pixels of a plane are filtered together. */
INLINE bool goes_with(uint grid, uint leader, uint c) {
  return is_needed(grid, c) && PLANE_OF(IN_FORM, c) == PLANE_OF(IN_FORM, leader) &&
         STEP_OF(IN_FORM, c) == STEP_OF(IN_FORM, leader);
}

INLINE bool leads(uint grid, uint c) {
  return is_needed(grid, c) && (c == 0 || !goes_with(grid, c, c - 1));
}

/* The vectors that relight() may get. Many do not fit a CPU's registers, and so take a loop. */
#ifdef MOST_AT_ONCE
#define FOR_EACH_VECTOR(i, count) ROLLED_FOR (uint i = 0; i < (count); i++)
#else
#define MOST_AT_ONCE 2
#define FOR_EACH_VECTOR UNROLLED_FOR
#endif

/* Each stage is a long chain of dependent steps, so `count` vectors go through it side by side. */
INLINE void relight(const Job *job, uint count, Values *values) {
  const Conversion *numbers = job->numbers;
  Colours light[MOST_AT_ONCE];
  FOR_EACH_VECTOR (i, count) {
    light[i].r = decode(IN_TRANSFER, values[i].c[0]);
    light[i].g = decode(IN_TRANSFER, values[i].c[1]);
    light[i].b = decode(IN_TRANSFER, values[i].c[2]);
  }
  FOR_EACH_VECTOR (i, IN_TRANSFER == TRANSFER_HLG ? count : 0)
    light[i] = displayed(light[i], numbers->in_luminances);
  FOR_EACH_VECTOR (i, count)
    light[i] = in_primaries(light[i], numbers->primaries);
  if (numbers->inverse_peak > 0) {
    FOR_EACH_VECTOR (i, count)
      light[i] = into_gamut(light[i], numbers->out_luminances);
    FOR_EACH_VECTOR (i, count)
      light[i] = tone_mapped(light[i], (__global const float *)job->plan, numbers->inverse_peak);
  }
  FOR_EACH_VECTOR (i, count) {
    Reals red = encode(OUT_TRANSFER, light[i].r), green = encode(OUT_TRANSFER, light[i].g),
          blue = encode(OUT_TRANSFER, light[i].b);
    UNROLLED_FOR (c, 3)
      values[i].c[c] = affine(numbers->from_rgb[c], red, green, blue);
  }
}

INLINE void apply_matrix(const Job *job, uint grid, const Values *from, Values *to) {
  Reals in[3];
  UNROLLED_FOR (c, 3)
    in[c] = is_needed(grid, c) ? from->c[c] : (Reals)0;
  UNROLLED_FOR (c, 3) {
    float4 row = job->numbers->matrix[c];
    to->c[c] = KEEPS_LEVELS                  ? in[c]
               : grid == SITES || PIXELS_MIX ? affine(row, in[0], in[1], in[2])
                                             : multiply_add(in[c],
                                                            c == 0   ? row.x
                                                            : c == 1 ? row.y
                                                                     : row.z,
                                                            row.w);
  }
  to->c[ALPHA] = is_needed(grid, ALPHA) ? from->c[ALPHA] * job->numbers->alpha_gain
                                        : (Reals)job->numbers->maximum;
}

INLINE float part_of(float4 four, uint c) {
  return as_float(lane_of(as_uint4(four), c));
}

/* From the input's levels to the output's, not yet rounded. */
INLINE void change_colours(const Job *job, uint grid, uint count, const Values *from, Values *to) {
  UNROLLED_FOR (i, count)
    apply_matrix(job, grid, &from[i], &to[i]);
  if (RELIGHTS)
    relight(job, count, to);
#ifdef MIXES_BORDER
  UNROLLED_FOR (i, count)
    if (RARELY(!from[i].is_inside))
      UNROLLED_FOR (c, 4)
        to[i].c[c] = multiply_add(part_of(job->numbers->border, c) - to[i].c[c], from[i].outside,
                                  to[i].c[c]);
#endif
}

/* Evenly spread between -0.5 and 0.5, in the order of an 8x8 Bayer matrix. */
INLINE Reals dither_at(Ints x, int y) {
  Uints crossed = as_uints(x ^ y), rank = 0;
  UNROLLED_FOR (bit, 3)
    rank = rank << 2 | (crossed >> bit & 1) << 1 | ((uint)y >> bit & 1);
  return multiply_add(to_reals(rank), 1.0f / 64, 0.5f / 64 - 0.5f);
}

/* The nearest half-precision float, with ties to even. */
INLINE Uints half_bits(Reals value) {
  Uints magnitude = min(as_uints(value) & 0x7fffffff, (Uints)as_uint(65536.0f));
  Uints normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  Uints tiny = as_uints(as_reals(magnitude) + 0.5f) - as_uint(0.5f);
  return (as_uints(value) >> 16 & 0x8000) | (magnitude < as_uint(0x1p-14f) ? tiny : normal);
}

/* `x` and `y` count the samples of the grid. */
INLINE void round_to_levels(const Job *job, uint grid, Ints x, int y, const Values *values,
                            Levels *levels) {
  const Conversion *numbers = job->numbers;
  UNROLLED_FOR (c, 4) {
    Reals value = DITHERS && c != ALPHA ? values->c[c] + dither_at(x, y) : values->c[c];
    if (BORDERED) {
      int4 picture = numbers->picture[grid];
      bool row_inside = y >= picture.y && y <= picture.w;
      value = x >= (row_inside ? picture.x : INT_MAX) && x <= picture.z
                  ? value
                  : (Reals)part_of(numbers->border, c);
    }
    if (grid == SITES || !PIXELS_ARE_IN_RANGE)
      if (!KEEPS_LEVELS)
        value = clamp_to(value, numbers->maximum);
    if (FLOATS)
      value = multiply_add(value, part_of(numbers->gain, c), part_of(numbers->bias, c));
    levels->c[c] = !FLOATS                   ? rounded(value)
                   : BYTES_OF(OUT_FORM) == 4 ? as_uints(value)
                                             : half_bits(value);
  }
}

INLINE void round_chroma(const Job *job, int x, int row, const Values *changed, Levels *chroma) {
  round_to_levels(job, SITES, x / 2 + LANE_NUMBERS, row, changed, chroma);
}

INLINE void make_chroma(const Job *job, int x, int row, const Values *sites, Levels *chroma) {
  Values changed;
  change_colours(job, SITES, 1, sites, &changed);
  round_chroma(job, x, row, &changed, chroma);
}

/* Three floats to a pixel are more than a site holds. */
INLINE void store_float_triples(const Image *out, uint columns, int x, int y,
                                const Levels *pixels) {
  UNROLLED_FOR (i, columns) {
    union {
      Uints all;
      uint lane[WIDTH];
    } bits[3];
    UNROLLED_FOR (c, 3)
      bits[c].all = pixels[i].c[c];
    UNROLLED_FOR (lane, WIDTH) {
      int column = x + lane * columns + i;
      __global uchar *site = site_in(out, OUT_FORM, 0, column, y);
      UNROLLED_FOR (c, 3) {
        if (column < out->width && BYTES_OF(OUT_FORM) == 4)
          ((__global uint *)site)[out->lane[c]] = bits[c].lane[lane];
        else if (column < out->width)
          ((__global ushort *)site)[out->lane[c]] = bits[c].lane[lane];
      }
    }
  }
}

/* The end of finish_block(), for pixels whose colours have been changed. */
INLINE void write_changed(const Job *job, uint columns, int x, int y, const Values *changed,
                          const Values *sites) {
  Levels levels[2], chroma;
  UNROLLED_FOR (i, columns)
    round_to_levels(job, PIXELS, x + (int)i + (int)columns * LANE_NUMBERS, y, &changed[i],
                    &levels[i]);
  bool has_chroma = IS_SUBSAMPLED(OUT_FORM) && ROWS_OF(OUT_FORM) == 1;
  if (has_chroma)
    make_chroma(job, x, y, sites, &chroma);
  if (FLOATS && LANES_OF(OUT_FORM) == 3)
    store_float_triples(job->out, columns, x, y, levels);
  else
    write_block(job->out, OUT_FORM, job->tables, columns, x, y, levels, &chroma);
  if (has_chroma)
    write_chroma(job->out, OUT_FORM, job->tables, x, y, &chroma);
}

/* A block of pixels, and in 4:2:2 its chroma, which `sites` is for. */
INLINE void finish_block(const Job *job, uint columns, int x, int y, const Values *pixels,
                         const Values *sites) {
  Values changed[2];
  change_colours(job, PIXELS, columns, pixels, changed);
  write_changed(job, columns, x, y, changed, sites);
}

/* A block of 4:2:0 chroma. */
INLINE void finish_chroma(const Job *job, int x, int row, const Values *sites) {
  Levels chroma;
  make_chroma(job, x, row, sites, &chroma);
  write_chroma(job->out, OUT_FORM, job->tables, x, row, &chroma);
}

#define JOB_PARAMS                                                                                 \
  IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, OUT_PLANES), Conversion numbers,                  \
      __global const uint *restrict plan TABLE_PARAMS

#define OPEN_JOB                                                                                   \
  OPEN_IMAGE(in, IN_PLANES);                                                                       \
  OPEN_IMAGE(out, OUT_PLANES);                                                                     \
  OPEN_TABLES;                                                                                     \
  Job job = {&in, &out, &tables, &numbers, plan}
