/* SPDX-License-Identifier: MIT */
/* Warps and converts. Each component is interpolated from its own samples, at the place that an
 * output sample comes from. The host defines TAPS along each axis (1, 2 or 4), MAPPED, and
 * BY_FIELDS if each row of the output takes only from its own field. MAY_BE_NARROW allows
 * planes that are one site wide. */
#include "lib/base.cl"

#if HAVE_AVX2 && defined(__AVX512BW__) && defined(__AVX512DQ__) && TAPS == 2
#define WIDTH 16
#endif
#define MIXES_BORDER

#include "geometry/finish.cl"
#include "geometry/warp_places.cl"
#include "geometry/warp_taps.cl"

/* A map may hold anything between any two positions, so it follows no course. */
#define HAS_WINDOWS (HAVE_AVX2 && TAPS == 2 && !MAPPED)
#if HAS_WINDOWS
#include "geometry/warp_windows.cl"
#endif

/* Chroma is made with the pixels in 4:2:2, and apart from them in 4:2:0. */
#define ROWS ROWS_OF(OUT_FORM)
#define COLUMNS (ROWS == 1 ? COLUMNS_OF(OUT_FORM) : 1)

/* A CPU finds the places for this many blocks before it fetches any. As one loop, the chain of
 * dependent steps is too long for it to overlap the blocks. */
#define RUN (HAS_WINDOWS ? WIDTH : TUNE_CPU ? 16 : 1)

/* A sample of a plane, and how far to the right of it and below it a point lies. */
typedef struct {
  Ints x, y;
  Reals right, down;
} Spot;

typedef struct {
  Spot spots[2];  /* on the input's two grids */
  bool is_inside; /* as in Values */
  Reals outside;
} Place;

typedef struct {
  Place places[RUN];
#if HAS_WINDOWS
  uint in_windows;      /* a bit for each block that has a course in place of its place */
  Course courses[2][2]; /* on the input's two grids, across and down */
#endif
} Run;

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

INLINE void split(Reals position, int length, bool is_inside, Ints *whole, Reals *part) {
  if (TAPS == 1)
    position += 0.5f;
  if (!is_inside)
    position = clamp_to(position, length - 1);
  *whole = to_ints(position);
  if (TAPS == 2 && !is_inside)
    *whole = min(*whole, (Ints)max(length - 2, 0));
  *part = position - to_reals(*whole);
}

/* Whether the output's `grid` is made from the input's grid `from`, whose first component has the
 * same number. */
INLINE bool draws_on(uint grid, uint from) {
  return IS_SUBSAMPLED(IN_FORM) ? is_needed(grid, from) : from == PIXELS;
}

/* From the picture's centre to the samples of a plane on the grid `from`. */
INLINE void onto_grid(const Job *job, const Warp *warp, uint from, int y, const Points *points,
                      Reals *across, Reals *down) {
  const float *centre = warp->numbers->centre[from];
  *across = from == SITES ? multiply_add(points->x, 0.5f, centre[0]) : points->x + centre[0];
  *down = from == SITES && ROWS_OF(IN_FORM) == 2 ? multiply_add(points->y, 0.5f, centre[1])
                                                 : points->y + centre[1];
  if (BY_FIELDS)
    *down = (*down - (float)field_in(job, from, y)) * 0.5f;
}

INLINE void find_spots(const Job *job, const Warp *warp, uint grid, int y, const Points *points,
                       bool is_inside, Place *place) {
  place->is_inside = is_inside;
  UNROLLED_FOR (from, 2) {
    if (!draws_on(grid, from))
      continue;
    Plane plane;
    Reals across, down;
    Spot *spot = &place->spots[from];
    open_plane(job, from, y, &plane);
    onto_grid(job, warp, from, y, points, &across, &down);
    split(across, plane.width, is_inside, &spot->x, &spot->right);
    split(down, plane.rows, is_inside, &spot->y, &spot->down);
  }
}

INLINE void find_place(const Job *job, const Warp *warp, uint grid, int x, int step, int y,
                       Place *place) {
  Points points;
  find_sources(warp, job->out, grid, x, step, y, &points);
  if (!BY_FIELDS && are_well_inside(warp->numbers, &points)) {
    find_spots(job, warp, grid, y, &points, true, place);
    return;
  }
  place->outside = share_outside(warp->numbers, grid, &points);
  find_spots(job, warp, grid, y, &points, false, place);
}

#if HAS_WINDOWS
/* A block that `is_wide` also has a sample half a lane after each, and twice the window. */
INLINE void find_courses(const Job *job, const Warp *warp, uint grid, int x, int step, int y,
                         bool is_wide, Run *run) {
  const float last_lane = is_wide ? WIDTH - 0.5f : WIDTH - 1;
  Reals nodes[2][2][NODES];
  Ints fits = BYTES_OF(IN_FORM) * LANES_OF(IN_FORM) <= 4 ? -1 : 0;
  ROLLED_FOR (int i = 0; i < NODES; i++) {
    Points points;
    find_sources(warp, job->out, grid, x + NODE_AT(i) * step, WIDTH * step, y, &points);
    fits &= share_outside(warp->numbers, grid, &points) == 0.0f;
    UNROLLED_FOR (from, 2)
      if (draws_on(grid, from))
        onto_grid(job, warp, from, y, &points, &nodes[from][0][i], &nodes[from][1][i]);
  }
  UNROLLED_FOR (from, 2) {
    Plane plane;
    open_plane(job, from, y, &plane);
    if (draws_on(grid, from))
      fits &= plot_course(nodes[from][0], last_lane, plane.width, WINDOW_WIDTH << is_wide,
                          &run->courses[from][0]) &
              plot_course(nodes[from][1], last_lane, plane.rows,
                          is_wide ? WIDE_WINDOW_ROWS : WINDOW_ROWS, &run->courses[from][1]);
  }
  run->in_windows = bits_of_lanes(fits);
}
#endif

/* For `count` blocks of every `step`th sample from (x, y) on. */
INLINE void find_run(const Job *job, const Warp *warp, uint grid, int x, int step, int y, int count,
                     Run *run) {
#if HAS_WINDOWS
  find_courses(job, warp, grid, x, step, y, false, run);
  for (uint rest = ~run->in_windows & ((1u << count) - 1); rest; rest &= rest - 1) {
    int n = __builtin_ctz(rest);
#else
  for (int n = 0; n < count; n++) {
#endif
    find_place(job, warp, grid, x + n * WIDTH * step, step, y, &run->places[n]);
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

INLINE void mix_square(const Job *job, uint grid, uint leader, const Square *square,
                       const Spot *spot, Values *values) {
  UNROLLED_FOR (c, 4) {
    if (!goes_with(grid, leader, c))
      continue;
    Reals upper = raised_level(job, c, &square->at[0][0]);
    Reals lower = raised_level(job, c, &square->at[1][0]);
    Reals upper_slope = raised_level(job, c, &square->at[0][1]) - upper;
    Reals lower_slope = raised_level(job, c, &square->at[1][1]) - lower;
    values->c[c] =
        multiply_add(multiply_add(lower_slope - upper_slope, spot->right, lower - upper),
                     spot->down, multiply_add(upper_slope, spot->right, upper - 0x1p23f));
  }
}

INLINE void take_linear(const Job *job, uint grid, uint leader, const Plane *plane,
                        const Spot *spot, Values *values) {
  Square square;
  fetch_square(plane, &spot->x, &spot->y, &square);
  mix_square(job, grid, leader, &square, spot, values);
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
    Ints y = within(spot->y + row, plane->rows);
    Reals row_weight = catmull_rom(row, spot->down);
    UNROLLED_FOR (i, 4) {
      Values tap;
      Reals weight = row_weight * catmull_rom((int)i - 1, spot->right);
      take_nearest(job, grid, leader, plane, within(spot->x + (int)i - 1, plane->width), y, &tap);
      UNROLLED_FOR (c, 4)
        if (goes_with(grid, leader, c))
          values->c[c] = multiply_add(tap.c[c], weight, values->c[c]);
    }
  }
}

#if HAS_WINDOWS
INLINE void take_from_windows(const Job *job, uint grid, int y, const Run *run, int n,
                              Values *values) {
  values->is_inside = true;
  UNROLLED_FOR (c, 4) {
    if (!leads(grid, c))
      continue;
    Plane plane;
    Spot spot;
    Square square;
    open_plane(job, c, y, &plane);
    int left = follow_course(&run->courses[grid_in(c)][0], n, &spot.x, &spot.right);
    int top = follow_course(&run->courses[grid_in(c)][1], n, &spot.y, &spot.down);
    pick_square(&plane, left, top, as_uints(spot.x), as_uints(spot.y), &square);
    mix_square(job, grid, c, &square, &spot, values);
  }
}
#endif

INLINE void take_values(const Job *job, uint grid, int y, const Run *run, int n, Values *values) {
#if HAS_WINDOWS
  if (!RARELY(~run->in_windows >> n & 1)) {
    take_from_windows(job, grid, y, run, n, values);
    return;
  }
#endif
  const Place *place = &run->places[n];
  values->is_inside = place->is_inside;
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

/* At most `most` blocks. */
INLINE void warp_pixels(const Job *job, const Warp *warp, int x, int y, int most) {
  const int width = WIDTH * COLUMNS, count = min(blocks_from(job, x, width), most);
  Run runs[COLUMNS], site_run;
  UNROLLED_FOR (i, COLUMNS)
    find_run(job, warp, PIXELS, x + i, COLUMNS, y, count, &runs[i]);
  if (COLUMNS == 2)
    find_run(job, warp, SITES, x / 2, 1, y, count, &site_run);
  for (int n = 0; n < count; n++) {
    Values pixels[COLUMNS], sites;
    UNROLLED_FOR (i, COLUMNS)
      take_values(job, PIXELS, y, &runs[i], n, &pixels[i]);
    if (COLUMNS == 2)
      take_values(job, SITES, y, &site_run, n, &sites);
    finish_block(job, COLUMNS, x + n * width, y, pixels, &sites);
  }
}

INLINE void warp_chroma(const Job *job, const Warp *warp, int site, int row) {
  const int count = blocks_from(job, 2 * site, 2 * WIDTH);
  Run run;
  find_run(job, warp, SITES, site, 1, row, count, &run);
  for (int n = 0; n < count; n++) {
    Values sites;
    take_values(job, SITES, row, &run, n, &sites);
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
      warp_pixels(job, warp, x, y, 1);
  }
}

#define HAS_PLANE_OF_BYTES(form)                                                                   \
  (BYTES_OF(form) == 1 && LANES_OF(form) == 1 && (IS_GRAY(form) || ROWS_OF(form) == 2) &&          \
   !HAS_FOURTH(form))

#if HAS_WINDOWS && KEEPS_LEVELS && !TABLES_BEFORE && HAS_PLANE_OF_BYTES(IN_FORM) &&                \
    HAS_PLANE_OF_BYTES(OUT_FORM)

#include "geometry/warp_bytes.cl"

INLINE void warp_row(const Job *job, const Warp *warp, int y) {
  const uint one_run = (1u << RUN / 2) - 1;
  for (int x = 0; x < job->out->width; x += RUN * WIDE_BLOCK) {
    uint rest = ((1u << blocks_from(job, x, WIDE_BLOCK)) - 1) & ~warp_wide_blocks(job, warp, x, y);
    while (rest) {
      int first = __builtin_ctz(rest), count = 32 - __builtin_clz(rest >> first & one_run);
      warp_pixels(job, warp, x + first * WIDE_BLOCK, y, 2 * count);
      rest &= ~(one_run << first);
    }
  }
}

#else

INLINE void warp_row(const Job *job, const Warp *warp, int y) {
  for (int x = 0; x < job->out->width; x += RUN * WIDTH * COLUMNS)
    warp_pixels(job, warp, x, y, RUN);
}

#endif

INLINE void warp_rows(const Job *job, const Warp *warp) {
  const Image *out = job->out;
  FOR_EACH_IN_SHARE (row, out->chroma_rows) {
    ROLLED_FOR (int y = row * ROWS; y < min((row + 1) * (int)ROWS, out->height); y++)
      warp_row(job, warp, y);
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
