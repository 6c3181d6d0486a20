/* SPDX-License-Identifier: MIT */
/* Part of warp.cl: where in the input an output sample comes from. Every position is worked out
 * anew from a few numbers, so changing them costs nothing. With MAPPED, it is read from maps. */

/* The stages that a warp needs. They are data, so that no value needs another program. */
#define PERSPECTIVE 1
#define BENDS 2
#define FISHEYE 4
#define RATIONAL 8
#define TILTED 16
#define TURNS_BACK 32

/* As WarpArg, in common/ops/geometry/warp.c, which explains the fields. */
typedef struct {
  ulong map_offset[2];
  uint map_stride[2], map_step;
  uint stages;
  float to_ray[9], to_pixel[9], k[12];
  float reach_squared, least_depth;
  float out_site[2];
  float centre[2][2];
  float half_size[2][2], sharpness;
} Numbers;

typedef struct {
  const Numbers *numbers;
  __global const uchar *maps[2];
} Warp;

typedef struct {
  Reals x, y;
} Points;

#define NOWHERE 1e9f

INLINE Reals magnitude_of(Reals value) {
  return TUNE_CPU ? as_reals(as_uints(value) & 0x7fffffffu) : fabs(value);
}

/* Oclgrind errs where min() or max() gets a vector and a scalar. */
INLINE Ints within(Ints index, int length) {
  return min(max(index, (Ints)0), (Ints)(length - 1));
}

INLINE Reals row_times(const float *row, Reals x, Reals y) {
  return multiply_add(x, row[0], multiply_add(y, row[1], row[2]));
}

INLINE Reals cubic(Reals t, float first, float second, float third) {
  return multiply_add(multiply_add(multiply_add(t, third, second), t, first), t, 1.0f);
}

/* atan(t) / t for t up to 1, within 2e-8: Abramowitz and Stegun, 4.4.49. */
INLINE Reals arctangent_ratio(Reals t_squared) {
  const float terms[] = {0.0028662257f,  -0.0161657367f, 0.0429096138f,
                         -0.0752896400f, 0.1065626393f,  -0.1420889944f,
                         0.1999355085f,  -0.3333314528f, 1.0f};
  Reals sum = terms[0];
  UNROLLED_FOR (i, 8)
    sum = multiply_add(sum, t_squared, terms[1 + i]);
  return sum;
}

/* As clp_distortion_apply(). The tangent of half the angle is below 1 for every ray. */
INLINE void bend_as_fisheye(const float *k, Reals r2, Points *points) {
  Reals halving = 1.0f / (1.0f + sqrt(1.0f + r2));
  Reals ratio = 2.0f * halving * arctangent_ratio(r2 * halving * halving);
  Reals a2 = r2 * ratio * ratio;
  ratio *= cubic(a2, k[0], k[1], k[2]) + k[3] * (a2 * a2) * (a2 * a2);
  points->x *= ratio;
  points->y *= ratio;
}

INLINE void bend_as_pinhole(const float *k, uint stages, Reals r2, Points *points) {
  Reals x = points->x, y = points->y, gain = cubic(r2, k[0], k[1], k[4]);
  Reals shift_x = r2 * (k[3] + k[8]), shift_y = r2 * (k[2] + k[10]);
  if (stages & RATIONAL) {
    gain /= cubic(r2, k[5], k[6], k[7]);
    shift_x = multiply_add(r2 * r2, k[9], shift_x);
    shift_y = multiply_add(r2 * r2, k[11], shift_y);
  }
  gain = multiply_add(x, 2 * k[3], multiply_add(y, 2 * k[2], gain));
  points->x = multiply_add(x, gain, shift_x);
  points->y = multiply_add(y, gain, shift_y);
}

/* As clp_projection_source(), but from the input's centre. */
INLINE void project(const Numbers *numbers, Reals u, float v, Points *points) {
  const uint stages = numbers->stages;
  const float *to_pixel = numbers->to_pixel;
  points->x = row_times(numbers->to_ray, u, v);
  points->y = row_times(numbers->to_ray + 3, u, v);
  if (stages & PERSPECTIVE) {
    Reals depth = row_times(numbers->to_ray + 6, u, v), inverse = 1.0f / depth;
    points->x = depth > numbers->least_depth ? points->x * inverse : (Reals)NOWHERE;
    points->y *= inverse;
  }
  if (!(stages & BENDS))
    return;
  Reals r2 = multiply_add(points->x, points->x, points->y * points->y);
  if (stages & FISHEYE)
    bend_as_fisheye(numbers->k, r2, points);
  else
    bend_as_pinhole(numbers->k, stages, r2, points);
  Reals x = multiply_add(points->x, to_pixel[0], to_pixel[2]);
  Reals y = multiply_add(points->y, to_pixel[4], to_pixel[5]);
  if (stages & TILTED) {
    Reals inverse = 1.0f / row_times(to_pixel + 6, points->x, points->y);
    x = multiply_add(points->y, to_pixel[1], x) * inverse;
    y = multiply_add(points->x, to_pixel[3], y) * inverse;
  }
  if (stages & TURNS_BACK)
    x = r2 <= numbers->reach_squared ? x : (Reals)NOWHERE;
  points->x = x;
  points->y = y;
}

typedef struct __attribute__((packed, aligned(4))) {
  Reals all;
} LooseReals;

/* For every `step`th pixel from (u, v) on. */
INLINE Reals read_map(const Warp *warp, const Image *out, uint which, int u, int step, int v) {
  const Numbers *numbers = warp->numbers;
  __global const float *row =
      AT(const float, warp->maps[which],
         numbers->map_offset[which] + min(v, out->height - 1) * (size_t)numbers->map_stride[which]);
  if (step == 1 && numbers->map_step == 1 && u + WIDTH <= out->width)
    return ((__global const LooseReals *)(row + u))->all;
  return gather(row, as_uints(within(u + step * LANE_NUMBERS, out->width)) * numbers->map_step);
}

/* A site is at the mean of the pixels that it lies on or between. */
INLINE Reals mapped(const Warp *warp, const Image *out, uint grid, uint which, int x, int step,
                    int y) {
  const Numbers *numbers = warp->numbers;
  if (grid == PIXELS)
    return read_map(warp, out, which, x, step, y) - numbers->centre[PIXELS][which];
  Reals sum = 0;
  ROLLED_FOR (int i = 0; i < 4; i++)
    sum += read_map(warp, out, which, 2 * x + (i % 2 && numbers->out_site[0] > 0), 2 * step,
                    2 * y + (i / 2 && numbers->out_site[1] > 0));
  return sum * 0.25f - numbers->centre[PIXELS][which];
}

/* For every `step`th sample of the output's `grid` from (x, y) on. */
INLINE void find_sources(const Warp *warp, const Image *out, uint grid, int x, int step, int y,
                         Points *points) {
  const Numbers *numbers = warp->numbers;
  if (MAPPED) {
    points->x = mapped(warp, out, grid, 0, x, step, y);
    points->y = mapped(warp, out, grid, 1, x, step, y);
    return;
  }
  Reals u = (float)x + to_reals(step * LANE_NUMBERS);
  if (grid == SITES)
    project(numbers, multiply_add(u, 2.0f, numbers->out_site[0]),
            y * (int)ROWS_OF(OUT_FORM) + numbers->out_site[1], points);
  else
    project(numbers, u, y, points);
}

/* 1 where the input ends `half_size` from its centre, or further; 0 well outside, and for NaN. */
INLINE Reals share_inside(Reals position, float half_size, float sharpness) {
  Reals distance = magnitude_of(position);
  if (TAPS == 1)
    return distance <= half_size ? (Reals)1 : (Reals)0;
  return clamp_to(multiply_add(distance, -sharpness, half_size * sharpness + 0.5f), 1);
}

/* The border's share of samples that come from `points`. */
INLINE Reals share_outside(const Numbers *numbers, uint grid, const Points *points) {
  return multiply_add(-share_inside(points->x, numbers->half_size[grid][0], numbers->sharpness),
                      share_inside(points->y, numbers->half_size[grid][1], numbers->sharpness),
                      1.0f);
}

/* Whether all have samples on every side of them, in chroma too. */
INLINE bool are_well_inside(const Numbers *numbers, const Points *points) {
  const float *half_size = numbers->half_size[PIXELS];
  return in_all_lanes(magnitude_of(points->x) < half_size[0] - 2 &
                      magnitude_of(points->y) < half_size[1] - 2);
}
