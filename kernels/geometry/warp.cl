/* SPDX-License-Identifier: MIT */
/* Warps and converts. Each component is interpolated from its own samples, at the place that an
 * output sample comes from. The host defines TAPS along each axis (1, 2 or 4), MAPPED, and
 * BY_FIELDS if each row of the output takes only from its own field. */
#include "lib/base.cl"

#if HAVE_AVX2 && defined(__AVX512BW__) && defined(__AVX512DQ__) && TAPS == 2
#define WIDTH 16
#endif
#define MIXES_BORDER

#include "geometry/finish.cl"
#include "geometry/warp_places.cl"
#include "geometry/warp_taps.cl"

/* Chroma is made with the pixels in 4:2:2, and apart from them in 4:2:0. */
#define ROWS ROWS_OF(OUT_FORM)
#define COLUMNS (ROWS == 1 ? COLUMNS_OF(OUT_FORM) : 1)

/* A CPU finds the places for this many blocks before it fetches any. As one loop, the chain of
 * dependent steps is too long for it to overlap the blocks. */
#define RUN (TUNE_CPU ? 16 : 1)

/* A sample of a plane, and how far to the right of it and below it a point lies. */
typedef struct {
  Ints x, y;
  Reals right, down;
} Spot;

typedef struct {
  Spot spots[2]; /* on the input's two grids */
  Reals outside;
} Place;

INLINE uint grid_in(uint c) {
  return is_per_pixel(IN_FORM, c) ? PIXELS : SITES;
}

INLINE int field_in(const Job *job, uint c, int y) {
  return BY_FIELDS && (grid_in(c) == SITES ? job->in->chroma_rows : job->in->height) > 1 ? y & 1
                                                                                         : 0;
}

/* What the output's row `y` is made from. */
INLINE void open_plane(const Job *job, uint c, int y, Plane *plane) {
  const Image *in = job->in;
  int field = field_in(job, c, y), rows = grid_in(c) == SITES ? in->chroma_rows : in->height;
  plane->first = row_in(in, PLANE_OF(IN_FORM, c), field);
  plane->stride = in->stride[PLANE_OF(IN_FORM, c)] << BY_FIELDS;
  plane->site_bytes = STEP_OF(IN_FORM, c) * BYTES_OF(IN_FORM);
  plane->width = grid_in(c) == SITES ? (in->width + 1) >> 1 : in->width;
  plane->rows = BY_FIELDS ? (rows - field + 1) >> 1 : rows;
}

INLINE void split(Reals position, int length, Ints *whole, Reals *part) {
  position = clamp_to(TAPS == 1 ? position + 0.5f : position, length - 1);
  *whole = to_ints(position);
  if (TAPS == 2)
    *whole = min(*whole, max(length - 2, 0));
  *part = position - to_reals(*whole);
}

INLINE void find_place(const Job *job, const Warp *warp, uint grid, int x, int step, int y,
                       Place *place) {
  Points points;
  find_sources(warp, job->out, grid, x, step, y, &points);
  place->outside = share_outside(warp->numbers, grid, &points);
  UNROLLED_FOR (c, 2) {
    if (c != grid_in(c) || (!is_needed(grid, c) && IS_SUBSAMPLED(IN_FORM)))
      continue;
    const float *centre = warp->numbers->centre[c];
    Reals across = c ? multiply_add(points.x, 0.5f, centre[0]) : points.x + centre[0];
    Reals down =
        c && ROWS_OF(IN_FORM) == 2 ? multiply_add(points.y, 0.5f, centre[1]) : points.y + centre[1];
    if (BY_FIELDS)
      down = (down - (float)field_in(job, c, y)) * 0.5f;
    Plane plane;
    Spot *spot = &place->spots[c];
    open_plane(job, c, y, &plane);
    split(across, plane.width, &spot->x, &spot->right);
    split(down, plane.rows, &spot->y, &spot->down);
  }
}

INLINE Uints level_in(const Job *job, uint c, const Sites *sites) {
  Sites both = {sites->low, sites->high};
  return level_before(job->tables, c, take_level(job->in, IN_FORM, c, both));
}

/* A level plus 2^23, which costs less than a conversion, and cancels in a difference. */
INLINE Reals raised_level(const Job *job, uint c, const Sites *sites) {
  return as_reals(level_in(job, c, sites) | as_uint(0x1p23f));
}

INLINE void take_linear(const Job *job, uint grid, uint leader, const Plane *plane,
                        const Spot *spot, Values *values) {
  Square square;
  fetch_square(plane, &spot->x, &spot->y, &square);
  UNROLLED_FOR (c, 4) {
    if (!goes_with(grid, leader, c))
      continue;
    Reals upper = raised_level(job, c, &square.at[0][0]);
    Reals lower = raised_level(job, c, &square.at[1][0]);
    Reals upper_slope = raised_level(job, c, &square.at[0][1]) - upper;
    Reals lower_slope = raised_level(job, c, &square.at[1][1]) - lower;
    values->c[c] =
        multiply_add(multiply_add(lower_slope - upper_slope, spot->right, lower - upper),
                     spot->down, multiply_add(upper_slope, spot->right, upper - 0x1p23f));
  }
}

INLINE void take_nearest(const Job *job, uint grid, uint leader, const Plane *plane, Ints x, Ints y,
                         Values *values) {
  Sites sites;
  Uints offsets = offsets_of(plane, x, y);
  if (is_aligned(plane))
    gather_sites(plane->first, offsets, plane->site_bytes, true, &sites);
  else
    gather_sites(plane->first, offsets, plane->site_bytes, false, &sites);
  UNROLLED_FOR (c, 4)
    if (goes_with(grid, leader, c))
      values->c[c] = to_reals(level_in(job, c, &sites));
}

/* Of the sample `tap`, from -1 to 2, for a point that is `part` beyond sample 0. */
INLINE Reals catmull_rom(int tap, Reals part) {
  Reals t = tap > 0 ? 1.0f - part : part;
  return tap == 0 || tap == 1 ? multiply_add(multiply_add(t, 1.5f, -2.5f), t * t, 1.0f)
                              : -0.5f * t * (1.0f - t) * (1.0f - t);
}

INLINE void take_cubic(const Job *job, uint grid, uint leader, const Plane *plane, const Spot *spot,
                       Values *values) {
  UNROLLED_FOR (c, 4)
    if (goes_with(grid, leader, c))
      values->c[c] = 0;
  ROLLED_FOR (int row = -1; row <= 2; row++) {
    Ints y = min(max(spot->y + row, 0), plane->rows - 1);
    Reals row_weight = catmull_rom(row, spot->down);
    UNROLLED_FOR (i, 4) {
      Values tap;
      Reals weight = row_weight * catmull_rom((int)i - 1, spot->right);
      take_nearest(job, grid, leader, plane, min(max(spot->x + (int)i - 1, 0), plane->width - 1), y,
                   &tap);
      UNROLLED_FOR (c, 4)
        if (goes_with(grid, leader, c))
          values->c[c] = multiply_add(tap.c[c], weight, values->c[c]);
    }
  }
}

INLINE void take_values(const Job *job, uint grid, int y, const Place *place, Values *values) {
  values->outside = place->outside;
  UNROLLED_FOR (c, 4) {
    if (!leads(grid, c))
      continue;
    Plane plane;
    const Spot *spot = &place->spots[grid_in(c)];
    open_plane(job, c, y, &plane);
    if (TAPS == 1)
      take_nearest(job, grid, c, &plane, spot->x, spot->y, values);
    else if (TAPS == 2)
      take_linear(job, grid, c, &plane, spot, values);
    else
      take_cubic(job, grid, c, &plane, spot, values);
  }
}

/* How many blocks, each `width` pixels wide, the run from `x` on has. */
INLINE int blocks_from(const Job *job, int x, int width) {
  return RUN == 1 ? 1 : min((job->out->width - x + width - 1) / width, RUN);
}

INLINE void warp_pixels(const Job *job, const Warp *warp, int x, int y) {
  const int width = WIDTH * COLUMNS, count = blocks_from(job, x, width);
  Place places[RUN][COLUMNS], site_places[RUN];
  for (int n = 0; n < count; n++) {
    UNROLLED_FOR (i, COLUMNS)
      find_place(job, warp, PIXELS, x + n * width + i, COLUMNS, y, &places[n][i]);
    if (COLUMNS == 2)
      find_place(job, warp, SITES, (x + n * width) / 2, 1, y, &site_places[n]);
  }
  for (int n = 0; n < count; n++) {
    Values pixels[COLUMNS], sites;
    UNROLLED_FOR (i, COLUMNS)
      take_values(job, PIXELS, y, &places[n][i], &pixels[i]);
    if (COLUMNS == 2)
      take_values(job, SITES, y, &site_places[n], &sites);
    finish_block(job, COLUMNS, x + n * width, y, pixels, &sites);
  }
}

INLINE void warp_chroma(const Job *job, const Warp *warp, int site, int row) {
  const int count = blocks_from(job, 2 * site, 2 * WIDTH);
  Place places[RUN];
  for (int n = 0; n < count; n++)
    find_place(job, warp, SITES, site + n * WIDTH, 1, row, &places[n]);
  for (int n = 0; n < count; n++) {
    Values sites;
    take_values(job, SITES, row, &places[n], &sites);
    finish_chroma(job, 2 * (site + n * WIDTH), row, &sites);
  }
}

/* As in common/ops/geometry/warp.c: on a GPU, a group makes a tile of one grid. */
#define ITEMS_ACROSS (GROUP < 32 ? GROUP : 32)
#define ITEMS_DOWN (GROUP / ITEMS_ACROSS)
#define ROWS_PER_ITEM 4

INLINE void warp_tile(const Job *job, const Warp *warp) {
  const uint tile_width = ITEMS_ACROSS * WIDTH * COLUMNS, tile_height = ITEMS_DOWN * ROWS_PER_ITEM;
  uint tile = get_group_id(0), width = job->out->width, height = job->out->height;
  uint pixel_tiles = ((width - 1) / tile_width + 1) * ((height - 1) / tile_height + 1);
  bool of_chroma = ROWS == 2 && tile >= pixel_tiles;
  if (of_chroma) {
    tile -= pixel_tiles;
    width = (width + 1) / 2;
    height = job->out->chroma_rows;
  }
  uint per_row = (width - 1) / tile_width + 1, tile_row = tile / per_row, item = get_local_id(0);
  uint x = (tile - tile_row * per_row) * tile_width + item % ITEMS_ACROSS * WIDTH * COLUMNS;
  uint end = x < width ? min((tile_row + 1) * tile_height, height) : 0;
  ROLLED_FOR (uint y = tile_row * tile_height + item / ITEMS_ACROSS; y < end; y += ITEMS_DOWN) {
    if (of_chroma)
      warp_chroma(job, warp, x, y);
    else
      warp_pixels(job, warp, x, y);
  }
}

INLINE void warp_rows(const Job *job, const Warp *warp) {
  const Image *out = job->out;
  FOR_EACH_IN_SHARE (row, out->chroma_rows) {
    ROLLED_FOR (int y = row * ROWS; y < min((row + 1) * (int)ROWS, out->height); y++)
      for (int x = 0; x < out->width; x += RUN * WIDTH * COLUMNS)
        warp_pixels(job, warp, x, y);
    for (int site = 0; ROWS == 2 && 2 * site < out->width; site += RUN * WIDTH)
      warp_chroma(job, warp, site, row);
  }
}

KERNEL void warp(Numbers warp_numbers, __global const uchar *map_x, __global const uchar *map_y,
                 JOB_PARAMS) {
  OPEN_JOB;
  Warp warp = {&warp_numbers, {map_x, map_y}};
  if (TUNE_CPU)
    warp_rows(&job, &warp);
  else
    warp_tile(&job, &warp);
}
