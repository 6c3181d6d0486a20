/* SPDX-License-Identifier: MIT */
/* Part of debayer.cl: from the values around a block to its pixels in memory. value_at() gives the
 * value `dx` columns and `dy` rows from the corner of each cell; both must be constants. */

/* Colours are named as a pixel sees them: `across` is the red or blue of its row, and `down` the
 * other one. */
typedef struct {
  Reals green, across, down;
} Estimate;

INLINE Reals pair_around(const Window *window, int dx, int dy, int step_x, int step_y) {
  return value_at(window, dx - step_x, dy - step_y) + value_at(window, dx + step_x, dy + step_y);
}

#if METHOD == DIRECTIONAL

#include "raw/directional.cl"

#else

/* Malvar, He and Cutler add to the bilinear means how the pixel's own colour curves around it. */
INLINE void estimate(const Window *window, int dx, int dy, Estimate *found) {
  Reals own = value_at(window, dx, dy);
  Reals beside = pair_around(window, dx, dy, 1, 0), above = pair_around(window, dx, dy, 0, 1);
  Reals corners = pair_around(window, dx, dy - 1, 1, 0) + pair_around(window, dx, dy + 1, 1, 0);
  Reals far_beside = pair_around(window, dx, dy, 2, 0),
        far_above = pair_around(window, dx, dy, 0, 2);
  if (IS_GREEN(PLACE_OF(dx, dy))) {
    found->green = own;
    found->across = beside * 0.5f;
    found->down = above * 0.5f;
    if (METHOD == MALVAR) {
      Reals shared = multiply_add(own, 5, -corners);
      found->across =
          multiply_add(multiply_add(far_above, 0.5f, shared - far_beside), 0.125f, found->across);
      found->down =
          multiply_add(multiply_add(far_beside, 0.5f, shared - far_above), 0.125f, found->down);
    }
    return;
  }
  found->green = (beside + above) * 0.25f;
  found->across = own;
  found->down = corners * 0.25f;
  if (METHOD == MALVAR) {
    Reals curvature = multiply_add(own, 4, -(far_beside + far_above));
    found->green = multiply_add(curvature, 0.125f, found->green);
    found->down = multiply_add(curvature, 0.1875f, found->down);
  }
}

#endif

INLINE Reals curved(Reals light) {
  return CURVE == CURVE_SRGB    ? encode(TRANSFER_SRGB, light)
         : CURVE == CURVE_BT709 ? encode_as_camera(light)
         : HAS_MATRIX           ? clamp_to_one(light)
                                : light;
}

INLINE void find_light(const Params *p, const Window *window, int dx, int dy, Reals *light) {
  Estimate found;
  estimate(window, dx, dy, &found);
  /* A curve clamps for itself. */
  bool overshoots = METHOD != BILINEAR && (HAS_MATRIX || CURVE == 0);
  bool is_green = IS_GREEN(PLACE_OF(dx, dy)), in_red_row = (dy & 1) == RED_PLACE / 2;
  Reals across = overshoots && is_green ? clamp_to_one(found.across) : found.across;
  Reals green = overshoots && !is_green ? clamp_to_one(found.green) : found.green;
  Reals down = overshoots ? clamp_to_one(found.down) : found.down;
  Reals rgb[3] = {in_red_row ? across : down, green, in_red_row ? down : across};
  UNROLLED_FOR (c, 3)
    light[c] = HAS_MATRIX ? affine(p->matrix[c], rgb[0], rgb[1], rgb[2]) : rgb[c];
}

INLINE void develop_pixel(const Params *p, const Window *window, int dx, int dy, Values *pixel) {
  find_light(p, window, dx, dy, pixel->c);
  UNROLLED_FOR (c, 3)
    pixel->c[c] = curved(pixel->c[c]);
}

/* With AVX2's 16 registers, a curve's constants only fit in a loop of their own. */
#define CURVES_APART (HAVE_AVX2 && !HAVE_AVX512 && CURVE)

INLINE void develop_cells(const Params *p, const Window *window, Reals *colours) {
  UNROLLED_FOR (i, 4)
    find_light(p, window, i % 2, i / 2, colours + 3 * i);
  ROLLED_FOR (Reals *light = colours; light < colours + 12; light += 6)
    UNROLLED_FOR (i, 6)
      light[i] = curved(light[i]);
}

/* Chroma that lies on the left column takes in the pixel before it, as in convert.cl. */
#define CHROMA_IS_LEFT (IS_SUBSAMPLED(OUT_FORM) && DOWN_SITING == 1)

/* The pixel before a block, for each of its rows. */
typedef struct {
  float of[2][3];
} Before;

INLINE void find_before(const Params *p, const Window *window, Before *before) {
  UNROLLED_FOR (dy, CHROMA_IS_LEFT ? 2 : 0) {
    Values pixel;
    develop_pixel(p, window, -1, dy, &pixel);
    UNROLLED_FOR (c, 3)
      before->of[dy][c] = pixel.c[c].s0;
  }
}

INLINE float last_lane(Reals values) {
#if WIDTH == 16
  return values.sf;
#elif WIDTH == 8
  return values.s7;
#else
  return values.s3;
#endif
}

/* The colour at a row's chroma sites: twice it, or four times if they lie on the left. */
INLINE Reals weigh_row(const Values *pixels, uint c, bool is_first, float *before) {
  Reals even = pixels[0].c[c], odd = pixels[1].c[c];
  if (!CHROMA_IS_LEFT)
    return even + odd;
  Reals left = as_reals(previous_lanes(as_uint(is_first ? even.s0 : *before), as_uints(odd)));
  *before = last_lane(odd);
  return multiply_add(even, 2, left + odd);
}

/* Leaves `before` ready for the next block of the row. */
INLINE void develop_block(const Job *job, const Params *p, const Window *window, int x, int y,
                          Before *before) {
  const float share = CHROMA_IS_LEFT ? 0.25f : 0.5f;
  int width = job->out->width;
  Values sites, upper;
  Reals colours[12];
  if (CURVES_APART)
    develop_cells(p, window, colours);
  UNROLLED_FOR (dy, 2) {
    if (dy == 1 && RARELY(y + 1 == job->out->height))
      break;
    Values pixels[2];
    UNROLLED_FOR (dx, CURVES_APART ? 0 : 2)
      develop_pixel(p, window, dx, dy, &pixels[dx]);
    UNROLLED_FOR (i, CURVES_APART ? 6 : 0)
      pixels[i / 3].c[i % 3] = colours[6 * dy + i];
    UNROLLED_FOR (c, IS_SUBSAMPLED(OUT_FORM) ? 3 : 0) {
      /* An odd row's last pixel is also its partner. */
      if (RARELY(x + BLOCK_PIXELS > width))
        pixels[1].c[c] = x + 2 * LANE_NUMBERS + 1 < width ? pixels[1].c[c] : pixels[0].c[c];
      Reals sum = weigh_row(pixels, c, x == 0, &before->of[dy][c]);
      sites.c[c] =
          dy == 1 && ROWS_OF(OUT_FORM) == 2 ? (upper.c[c] + sum) * (share / 2) : sum * share;
      upper.c[c] = sum;
    }
    finish_block(job, 2, x, y + dy, pixels, &sites);
  }
  if (ROWS_OF(OUT_FORM) == 2)
    finish_chroma(job, x, y / 2, &sites);
}
