/* SPDX-License-Identifier: MIT */
/* Part of denoise.cl: what is kept of earlier frames, and who works on which part of it.
 *
 * Each colour component is cut into *cells* of 4x4 of its own samples. For each sample there is a
 * running mean, scaled to 16 bits. For each cell there are the three floats below. */
#ifndef HISTORY_CL
#define HISTORY_CL

#include "lib/quads.cl"

#define CHANGE 0 /* the mean of this frame's differences from the running means */
#define POWER 1  /* the mean of their squares */
#define DOUBT 2  /* how much of the noise's variance is left in the running means, up to 1 */

/* As ComponentArg. */
typedef struct {
  ulong means, cells; /* offsets in the history */
  int width, height;
  uint pitch; /* cells from one row to the next */
} Component;

/* As HistoryArg. A *part* is the components that a work-item takes together: those of one plane,
 * but for YUY2's luma, which is apart. It has the number of its first component. */
typedef struct {
  Component of[3];
  uint first_group[3]; /* of each part */
  uint band;           /* rows for a work-item, a multiple of 4 */
  uint restarts;       /* there is no earlier frame */
  float scale;         /* from levels to 16 bits */
  float to_output;     /* from 16 bits to the output's levels */
  float strength;
} History;

/* The start of the history. Variances are on the scale of 16 bits. */
typedef struct {
  uint reported;
  float variance[3];
  uint checksum[3], repeats[3]; /* of the last frame's probes, and for how long they have stayed */
} Noise;

/* What a work-item does. In a planar format every part looks like the first, so all share code. */
typedef struct {
  __global uchar *means[3];
  __global float *cells[3];
  float variance[3]; /* times the strength's square, and never 0 */
  int width, height, last_cell, cell_rows;
  uint pitch;
  int first_cell, end_cell, top, bottom;
  uint part;
} Share;

/* Planes of bytes, as in gray, NV12 and I420, have a faster form on x86: denoise_avx2.cl. */
#define IN_SHORTS (HAVE_AVX2 && BYTES_OF(IN_FORM) == 1 && LANES_OF(IN_FORM) == 1)

#define IS_PLANAR (PLANES_OF(IN_FORM) > 2)
#define SITE_BYTES(c) (STEP_OF(IN_FORM, c) * BYTES_OF(IN_FORM))
#define IN_FIRST_PART (PLANES_OF(IN_FORM) == 1 && LANES_OF(IN_FORM) > 2 ? 3 : 1)
#define HAS_CHROMA_PART (PLANES_OF(IN_FORM) == 2 || LANES_OF(IN_FORM) == 2)

/* Runs a statement with constants for the `first` of the part's components and their `count`. */
#define WITH_PART(share, statement)                                                                \
  if (HAS_CHROMA_PART && (share)->part > 0) {                                                      \
    const uint first = 1, count = 2;                                                               \
    statement;                                                                                     \
  } else {                                                                                         \
    const uint first = 0, count = IN_FIRST_PART;                                                   \
    statement;                                                                                     \
  }

/* A CPU goes along the rows of its band, and a GPU's work-item has one column of cells. */
#define FOR_EACH_CELL(cell, share)                                                                 \
  ROLLED_FOR (int cell = (share)->first_cell; cell < (share)->end_cell; cell += WIDTH)

/* A GPU needs the loads of all turns in flight at once. On a CPU that only costs compiling time. */
#if TUNE_CPU
#define FOR_EACH_LOAD(i, count) ROLLED_FOR (uint i = 0; i < (count); i++)
#else
#define FOR_EACH_LOAD UNROLLED_FOR
#endif

#define ONE_OF_THREE(index, array)                                                                 \
  ((index) == 0 ? (array)[0] : (index) == 1 ? (array)[1] : (array)[2])

/* A group before the first part's gets no cells. */
INLINE void take_share(Share *share, const History *history, __global uchar *memory, uint group) {
  uint part = (group >= history->first_group[1]) + (group >= history->first_group[2]);
  const Component *first = &history->of[0], *second = &history->of[1];
  share->part = part;
  share->width = part ? second->width : first->width;
  share->height = part ? second->height : first->height;
  share->pitch = part ? second->pitch : first->pitch;
  share->last_cell = (share->width - 1) / 4;
  share->cell_rows = (share->height + 3) / 4;
  UNROLLED_FOR (i, 3) {
    uint c = IS_PLANAR ? part : i;
    share->means[i] = memory + (c == 0   ? first->means
                                : c == 1 ? second->means
                                         : history->of[2].means);
    share->cells[i] = AT(float, memory,
                         c == 0   ? first->cells
                         : c == 1 ? second->cells
                                  : history->of[2].cells);
  }
  uint item = (group - ONE_OF_THREE(part, history->first_group)) * GROUP + get_local_id(0);
  uint band = TUNE_CPU ? item : item / share->pitch;
  share->first_cell = TUNE_CPU ? 0 : item - band * share->pitch;
  share->top = band * history->band;
  share->bottom = min(share->top + (int)history->band, share->height);
  bool has_cells = group >= history->first_group[0] && share->top < share->height &&
                   share->first_cell <= share->last_cell;
  share->end_cell = !has_cells ? 0 : TUNE_CPU ? share->last_cell + 1 : share->first_cell + 1;
  share->bottom = has_cells ? share->bottom : share->top;
}

INLINE void read_noise(Share *share, const History *history, __global const uchar *memory) {
  UNROLLED_FOR (i, 3) {
    float variance = ((__global const Noise *)memory)->variance[IS_PLANAR ? share->part : i];
    share->variance[i] = fmax(variance * history->strength * history->strength, 1e-4f);
  }
}

INLINE void turn_to_part(Image *image, const Share *share) {
  if (!IS_PLANAR)
    return;
  image->plane[0] = ONE_OF_THREE(share->part, image->plane);
  image->stride[0] = ONE_OF_THREE(share->part, image->stride);
}

INLINE void load_row(const Image *image, const Share *share, uint c, int cell, int y,
                     Quads *quads) {
  __global const uchar *from = site_in(image, IN_FORM, c, 4 * cell, min(y, share->height - 1));
  load_quads(from, SITE_BYTES(c), share->width - 4 * cell, quads);
}

INLINE Reals reals_of_levels(Uints levels) {
  return TUNE_CPU ? to_reals(levels) : as_reals(levels | as_uint(0x1p23f)) - 0x1p23f;
}

INLINE Reals level_in_quads(const Image *image, uint c, const Quads *quads, uint phase) {
  return reals_of_levels(
      take_level(image, IN_FORM, c, phase_of_quads(quads, SITE_BYTES(c), phase)));
}

INLINE Reals load_cells(__global const float *from) {
#if TUNE_CPU
  return as_reals(((__global const LooseWords *)from)->words);
#else
  return *from;
#endif
}

INLINE __global float *cell_at(const Share *share, uint c, uint which, int cell, int row) {
  return share->cells[c] + (int)((3 * row + which) * share->pitch + cell);
}

/* The cells to the left, these, and those to the right. The row's ends are repeated. */
INLINE void load_cells_around(const Share *share, uint c, uint which, int cell, int row,
                              Reals *cells) {
#if TUNE_CPU
  if (RARELY(cell == 0 || cell + WIDTH > share->last_cell)) {
    __global const float *line = cell_at(share, c, which, 0, row);
    Uints own = as_uints(load_cells(line + cell));
    uint before = as_uint(line[max(cell - 1, 0)]);
    uint after = as_uint(line[min(cell + WIDTH, share->last_cell)]);
    cells[0] = as_reals(previous_lanes(before, own));
    cells[1] = as_reals(own);
    cells[2] = cell + LANE_NUMBERS < share->last_cell ? as_reals(next_lanes(own, after)) : cells[1];
    return;
  }
#endif
  UNROLLED_FOR (i, 3) {
    int x = TUNE_CPU ? cell + (int)i - 1 : clamp(cell + (int)i - 1, 0, share->last_cell);
    cells[i] = load_cells(cell_at(share, c, which, x, row));
  }
}

/* A quad's running means are two words. They lie together, except for a CPU's vectors of floats:
 * there a row has all the first words and then all the second ones. A vector to either side of a
 * row may be read. IN_SHORTS, they are halved so that their differences fit. */
#define MEANS_LIE_APART (TUNE_CPU && !IN_SHORTS)
#define PER_STORED_MEAN (IN_SHORTS ? 2 : 1)

typedef struct {
  Uints first, second;
} Means;

INLINE __global uint *means_at(const Share *share, uint c, int cell, int y) {
  return (__global uint *)share->means[c] +
         (int)(2 * y * share->pitch + (MEANS_LIE_APART ? 1 : 2) * cell);
}

INLINE void load_means(const Share *share, uint c, int cell, int y, Means *means) {
  __global const uint *at = means_at(share, c, cell, y);
#if TUNE_CPU
  means->first = ((__global const LooseWords *)at)->words;
  means->second = ((__global const LooseWords *)(at + share->pitch))->words;
#else
  uint2 both = *(__global const uint2 *)at;
  means->first = both.x;
  means->second = both.y;
#endif
}

INLINE void store_means(const Share *share, uint c, int cell, int y, const Reals *phases) {
  __global uint *at = means_at(share, c, cell, y);
  Uints words[2];
  UNROLLED_FOR (i, 2)
    words[i] = (as_uints(phases[2 * i] + ROUNDER) & 0xffffu) | as_uints(phases[2 * i + 1] + ROUNDER)
                                                                   << 16;
#if TUNE_CPU
  *(__global Uints *)at = words[0];
  *(__global Uints *)(at + share->pitch) = words[1];
#else
  *(__global uint2 *)at = (uint2)(words[0], words[1]);
#endif
}

INLINE Reals mean_in(const Means *means, uint phase) {
  Uints word = phase < 2 ? means->first : means->second;
  return reals_of_levels(phase % 2 ? word >> 16 : word & 0xffffu);
}

/* A CPU reads more rows at once here than it can foresee. */
INLINE void fetch_means(const Share *share, uint c, int cell, int y) {
  FETCH(means_at(share, c, cell, y));
  FETCH(means_at(share, c, cell, y) + (MEANS_LIE_APART ? share->pitch : WIDTH));
}

INLINE void fetch_row(const Image *image, uint form, uint c, int cell, int y) {
  UNROLLED_FOR (line, (4 * WIDTH * STEP_OF(form, c) * BYTES_OF(form) + 63) / 64)
    FETCH(site_in(image, form, c, 4 * cell, y) + 64 * line);
}

/* The four rows of a part's cells. It fetches what those below will need. */
INLINE void load_rows(const Image *in, const Share *share, uint first, uint count, int cell,
                      int top, Quads *quads) {
  FOR_EACH_LOAD (y, 4) {
    fetch_row(in, IN_FORM, first, cell, top + 4 + y);
    UNROLLED_FOR (i, count)
      fetch_means(share, first + i, cell, top + 4 + y);
    load_row(in, share, first, cell, top + y, &quads[y]);
  }
}

/* For values up to 1. A GPU does it for free as it multiplies or adds. */
INLINE Reals at_least_zero(Reals value) {
  return TUNE_CPU ? greater(value, 0) : clamp(value, 0.0f, 1.0f);
}

/* A GPU's own is good to a few units in the last place, and far faster than a division. */
INLINE Reals reciprocal(Reals value) {
  return TUNE_CPU ? 1 / value : native_recip(value);
}

#endif
