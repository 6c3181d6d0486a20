/* SPDX-License-Identifier: MIT */
/* Hides *patches* of a frame, each of which is a grid of cells. `average` finds the cells' means,
 * and `hide` writes the frame with nothing but those in the patches. The host plans them: see
 * common/ops/local/patches.c. */
#include "lib/group.cl"

#if HAVE_AVX2 && defined(__AVX512BW__)
#define WIDTH 16
#endif
#include "lib/pixels.cl"

#define TILE_SIDE 64
#define SMALLEST_CELL 4

/* As ClpRedactMethod. */
#define BLUR 1
#define FILL 2

#define COLUMNS COLUMNS_OF(IN_FORM)
#define ROWS ROWS_OF(IN_FORM)
#define HAS(c) ((c) == ALPHA ? HAS_FOURTH(IN_FORM) : (c) == 0 || !IS_GRAY(IN_FORM))
#define IS_SHARED(c) (HAS(c) && !is_per_pixel(IN_FORM, c))

typedef struct {
  float4 colour;
  uint method, n_patches, n_cells;
  uint whole_gain; /* from gray input to output. In two parts, it rounds as integers would */
  float gain_fraction;
} Plan;

/* It starts on a chroma sample. One with no cells shows the picture. */
typedef struct {
  uint left, top, right, bottom;
  uint columns, rows;
  uint first_cell;
} Patch;

/* A patch in one direction. Its cells start on whole units of pixels, so as to part no chroma. */
typedef struct {
  uint start, end, cells, unit;
} Axis;

INLINE void axes_of(__global const Patch *patch, const Image *in, Axis *across, Axis *down) {
  across->start = patch->left;
  across->end = patch->right;
  across->cells = patch->columns;
  across->unit = COLUMNS;
  down->start = patch->top;
  down->end = patch->bottom;
  down->cells = patch->rows;
  down->unit = ROWS == 1 ? 1 : 2 << in->interlaced;
}

INLINE uint count_units(const Axis *axis) {
  return (axis->end - axis->start + axis->unit - 1) / axis->unit;
}

INLINE int edge_of(const Axis *axis, uint cell) {
  return min(axis->start + cell * count_units(axis) / axis->cells * axis->unit, axis->end);
}

/* Where the pixel `at` is, as a number for each lane's pixel `i`. */
INLINE Ints places(int at, uint i) {
  return at + (int)i + COLUMNS * LANE_NUMBERS;
}

#ifdef KERNEL_average

/* A cell of a tiny patch would be its own mean, so that takes in the pixels around it. */
INLINE int2 span_of(const Axis *axis, uint cell, int size) {
  int start = edge_of(axis, cell), end = edge_of(axis, cell + 1);
  end = min(max(end, start + SMALLEST_CELL), size);
  return (int2)(max(min(start, end - SMALLEST_CELL), 0) & -(int)axis->unit, end);
}

INLINE uint sum_of_lanes(Uints values) {
  uint sum = 0;
  UNROLLED_FOR (i, WIDTH)
    sum += ((const uint *)&values)[i];
  return sum;
}

#define ROWS_AHEAD 8
#define ITEMS_ACROSS (GROUP < 4 ? GROUP : 4)

INLINE void add_row(const Image *in, int2 across, int y, ulong *totals) {
  Levels sums;
  UNROLLED_FOR (c, 4)
    sums.c[c] = 0;
  ROLLED_FOR (int x = across.x + get_local_id(0) % ITEMS_ACROSS * WIDTH * COLUMNS; x < across.y;
              x += ITEMS_ACROSS * WIDTH * COLUMNS) {
    Levels pixels[2], chroma;
    UNROLLED_FOR (c, PLANES_OF(IN_FORM))
      FETCH(IS_SHARED(c) ? site_in(in, IN_FORM, c, x / 2, (y + ROWS_AHEAD) / ROWS)
                         : site_in(in, IN_FORM, c, x, y + ROWS_AHEAD));
    load_block(in, IN_FORM, COLUMNS, x, y, in->width - x, pixels);
    if (IS_SUBSAMPLED(IN_FORM))
      load_chroma(in, IN_FORM, x, chroma_row_of(in, IN_FORM, y), in->width - x, &chroma);
    UNROLLED_FOR (i, COLUMNS)
      UNROLLED_FOR (c, 4)
        sums.c[c] +=
            (IS_SHARED(c) ? chroma.c[c] : pixels[i].c[c]) & as_uints(places(x, i) < across.y);
  }
  UNROLLED_FOR (c, 4)
    totals[c] += sum_of_lanes(sums.c[c]);
}

/* The last patch whose cells start at or before `cell`. */
INLINE uint patch_of(__global const Patch *patches, uint count, uint cell) {
  uint found = 0;
  for (uint step = 1u << (31 - clz(count)); step > 0; step /= 2)
    if (found + step < count && patches[found + step].first_cell <= cell)
      found += step;
  return found;
}

/* A work-group for each cell. */
KERNEL void average(Plan plan, __global const Patch *patches, __global float *means,
                    IMAGE_PARAMS(in, IN_PLANES)) {
  __local ulong shared[GROUP];
  OPEN_IMAGE(in, IN_PLANES);
  for (uint cell = get_group_id(0); cell < plan.n_cells; cell += get_num_groups(0)) {
    __global const Patch *patch = patches + patch_of(patches, plan.n_patches, cell);
    Axis across, down;
    axes_of(patch, &in, &across, &down);
    uint number = cell - patch->first_cell, row = number / across.cells;
    int2 xs = span_of(&across, number - row * across.cells, in.width);
    int2 ys = span_of(&down, row, in.height);
    ulong totals[4] = {0, 0, 0, 0};
    ROLLED_FOR (int y = ys.x + get_local_id(0) / ITEMS_ACROSS; y < ys.y; y += GROUP / ITEMS_ACROSS)
      add_row(&in, xs, y, totals);
    UNROLLED_FOR (c, 4) {
      ulong total = !HAS(c) || GROUP == 1 ? totals[c] : group_sum(shared, totals[c]);
      if (get_local_id(0) == 0)
        means[4 * cell + c] = (float)total / ((xs.y - xs.x) * (ys.y - ys.x));
    }
  }
}
#endif

#ifdef KERNEL_hide

/* The cell that has the pixel `at`, or the nearest. */
INLINE int cell_of(const Axis *axis, int at) {
  uint unit = (clamp(at, (int)axis->start, (int)axis->end - 1) - axis->start) / axis->unit;
  return ((unit + 1) * axis->cells - 1) / count_units(axis);
}

/* Cells for each pixel, were they all of one size. */
INLINE float density_of(const Axis *axis) {
  return (float)axis->cells / (axis->end - axis->start);
}

/* Numbers for each component of each pixel of a site, in each row that shares a row of chroma. */
typedef struct {
  Reals of[ROWS][2][4];
} Values;

INLINE Reals component_of(float4 levels, uint c) {
  return c == 0 ? levels.x : c == 1 ? levels.y : c == 2 ? levels.z : levels.w;
}

/* What a row of pixels takes from the three rows of cells around it. */
typedef struct {
  __global const float4 *means[3];
  float weights[3];
} Mix;

INLINE void open_mix(Mix *mix, const Axis *down, __global const float4 *means, uint columns,
                     int y) {
  float place = (y + 0.5f - down->start) * density_of(down);
  int row = (int)place;
  mix->weights[0] = 0.5f * (row + 1 - place) * (row + 1 - place);
  mix->weights[2] = 0.5f * (place - row) * (place - row);
  mix->weights[1] = 1 - mix->weights[0] - mix->weights[2];
  UNROLLED_FOR (i, 3)
    mix->means[i] = means + clamp(row + (int)i - 1, 0, (int)down->cells - 1) * columns;
}

INLINE float4 mixed(const Mix *mix, int column) {
  return mix->weights[0] * mix->means[0][column] + mix->weights[1] * mix->means[1][column] +
         mix->weights[2] * mix->means[2][column];
}

/* A blur is a quadratic B-spline over the means, with those at the rim repeated. So along a row it
 * is a parabola in each cell. */
INLINE void blur(const Axis *across, const Axis *down, __global const float4 *means, int x,
                 const int *ys, Values *values) {
  float density = density_of(across);
  int from = x - (int)across->start, rim = across->cells - 1;
  int first = min((int)(max(from, 0) * density), rim);
  int last = min((int)((from + WIDTH * COLUMNS) * density), rim);
  Mix mixes[ROWS];
  float4 left[ROWS], own[ROWS];
  UNROLLED_FOR (r, ROWS) {
    open_mix(&mixes[r], down, means, across->cells, ys[r]);
    left[r] = mixed(&mixes[r], max(first - 1, 0));
    own[r] = mixed(&mixes[r], first);
  }
  ROLLED_FOR (int column = first; column <= last; column++) {
    UNROLLED_FOR (r, ROWS) {
      float4 right = mixed(&mixes[r], min(column + 1, rim));
      float4 terms[] = {0.5f * (left[r] + own[r]), own[r] - left[r],
                        0.5f * (left[r] + right) - own[r]};
      left[r] = own[r];
      own[r] = right;
      UNROLLED_FOR (i, COLUMNS) {
        Reals along = (to_reals(places(from, i)) + 0.5f) * density - (float)column;
        UNROLLED_FOR (c, 4) {
          Reals value = multiply_add(
              multiply_add(along, component_of(terms[2], c), component_of(terms[1], c)), along,
              component_of(terms[0], c));
          values->of[r][i][c] = along >= 0 ? value : values->of[r][i][c];
        }
      }
    }
  }
}

INLINE void pixelate(const Plan *plan, const Axis *across, const Axis *down,
                     __global const float4 *means, int x, int y, Values *values) {
  means += cell_of(down, y) * across->cells;
  int column = cell_of(across, x), edge = x;
  ROLLED_FOR (; edge < min(x + WIDTH * COLUMNS, (int)across->end);
              edge = edge_of(across, ++column)) {
    float4 mean = plan->method == FILL ? plan->colour : means[column];
    UNROLLED_FOR (i, COLUMNS)
      UNROLLED_FOR (c, 4)
        values->of[0][i][c] = values->of[ROWS - 1][i][c] =
            places(x, i) >= edge ? component_of(mean, c) : values->of[0][i][c];
  }
}

/* Where the list of the tile with this pixel starts among `words`, and then where it ends. */
INLINE __global const uint *list_of(const Plan *plan, __global const uint *words, const Image *in,
                                    uint x, uint y) {
  uint tile = y / TILE_SIDE * ((in->width + TILE_SIDE - 1u) / TILE_SIDE) + x / TILE_SIDE;
  return (__global const uint *)((__global const Patch *)words + plan->n_patches) + tile;
}

typedef struct __attribute__((packed)) {
  uint8 words;
} Bytes32;

/* A tile's part of a row of chroma, and of the rows of pixels under it. */
INLINE void copy_across_tile(const Image *in, const Image *out, int x, int row) {
  UNROLLED_FOR (c, PLANES_OF(IN_FORM)) {
    uint sparse = IS_SHARED(c) ? 2 : 1;
    UNROLLED_FOR (which, IS_SHARED(c) ? 1 : ROWS) {
      int y = IS_SHARED(c) || ROWS == 1 ? row : row_under(in, row, which);
      __global const Bytes32 *from =
          (__global const Bytes32 *)site_in(in, IN_FORM, c, x / sparse, y);
      __global Bytes32 *to = (__global Bytes32 *)site_in(out, IN_FORM, c, x / sparse, y);
      FETCH_AHEAD(from);
      UNROLLED_FOR (i, TILE_SIDE / sparse * STEP_OF(IN_FORM, c) * BYTES_OF(IN_FORM) / 32)
        to[i].words = from[i].words;
    }
  }
}

/* Goes through the patches on the list of the block's tile. The first that has a pixel decides.
 * Rows that share their chroma lie in the same patches and cells. */
INLINE void hide_block(const Plan *plan, __global const uint *words, __global const float4 *means,
                       const Image *in, int x, const int *ys, Levels pixels[][2], Levels *chroma) {
  int y = ys[0];
  __global const Patch *patches = (__global const Patch *)words;
  __global const uint *starts = list_of(plan, words, in, x, y);
  Ints open[2] = {(Ints)-1, (Ints)-1};
  ROLLED_FOR (uint at = starts[0], end = starts[1]; at < end; at++) {
    __global const Patch *patch = patches + words[at];
    if (y < patch->top || y >= patch->bottom || x >= patch->right ||
        x + WIDTH * COLUMNS <= patch->left)
      continue;
    Axis across, down;
    axes_of(patch, in, &across, &down);
    Values values;
    UNROLLED_FOR (i, 8 * ROWS)
      values.of[i / 8][i / 4 % 2][i % 4] = 0;
    if (across.cells && plan->method == BLUR)
      blur(&across, &down, means + patch->first_cell, x, ys, &values);
    else if (across.cells)
      pixelate(plan, &across, &down, means + patch->first_cell, x, y, &values);
    UNROLLED_FOR (i, COLUMNS) {
      Ints inside = open[i] & places(x, i) >= (int)across.start & places(x, i) < (int)across.end;
      open[i] &= ~inside;
      inside &= across.cells ? -1 : 0;
      UNROLLED_FOR (r, ROWS) {
        UNROLLED_FOR (c, 4) {
          Uints level = rounded(clamp_to(values.of[r][i][c], in->maximum));
          if (is_per_pixel(IN_FORM, c))
            pixels[r][i].c[c] = inside ? level : pixels[r][i].c[c];
          else if (IS_SHARED(c) && r == 0 && i == 0)
            chroma->c[c] = inside ? level : chroma->c[c];
        }
      }
    }
  }
}

/* Deeper samples may have to be clamped or rescaled. */
#define COPIES_TILES (TUNE_CPU && BYTES_OF(IN_FORM) == 1)

KERNEL void hide(Plan plan, __global const uint *words, __global const float4 *means,
                 IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, OUT_PLANES)) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, OUT_PLANES);
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows) {
    uint count = in.width - x;
    if (COPIES_TILES && x % TILE_SIDE == 0 && count >= TILE_SIDE) {
      __global const uint *list = list_of(&plan, words, &in, x, row * ROWS);
      if (list[0] == list[1]) {
        copy_across_tile(&in, &out, x, row);
        x += TILE_SIDE - WIDTH * COLUMNS;
        continue;
      }
    }
    Levels chroma;
    if (IS_SUBSAMPLED(IN_FORM))
      load_chroma(&in, IN_FORM, x, row, count, &chroma);
    int ys[ROWS];
    Levels pixels[ROWS][2];
    UNROLLED_FOR (r, ROWS) {
      ys[r] = ROWS == 1 ? row : row_under(&in, row, r);
      FETCH_AHEAD(site_in(&in, IN_FORM, 0, x, ys[r]));
      load_block(&in, IN_FORM, COLUMNS, x, ys[r], count, pixels[r]);
    }
    hide_block(&plan, words, means, &in, x, ys, pixels, &chroma);
    if (IS_GRAY(IN_FORM) && BYTES_OF(IN_FORM) == 2)
      pixels[0][0].c[0] = pixels[0][0].c[0] * plan.whole_gain +
                          rounded(to_reals(pixels[0][0].c[0]) * plan.gain_fraction);
    UNROLLED_FOR (r, ROWS)
      store_block(&out, OUT_FORM, COLUMNS, x, ys[r], count, pixels[r], &chroma);
    store_chroma(&out, OUT_FORM, x, row, count, &chroma);
  }
}
#endif
