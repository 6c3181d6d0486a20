/* SPDX-License-Identifier: MIT */
/* A picture of one bit a pixel, and the memory that labels it: see common/ops/measure/label.h.
 *
 * A *word* is 32 pixels of a row, with the leftmost in bit 0. A *run* is set bits side by side
 * within one word. Each run is a *node*, and nodes are numbered in reading order. */
#ifndef MASK_CL
#define MASK_CL

#include "lib/base.cl"

#define WORD_BITS 32
#define RUNS_PER_WORD 16

/* Each group has one tile. As in label.c. */
#define TILE_COLUMNS (TUNE_CPU ? 64 : 4) /* words */
#define TILE_ROWS 32
#define TILE_WORDS (TILE_COLUMNS * TILE_ROWS)

typedef struct {
  uint width, height, columns, words;
  __global uint *bits;
  __global uint *tile_roots; /* of each word: bit n says that run n is the root within its tile */
  __global uint *flooded;    /* in their place with FLOODS: the bits known to be kept */
  __global uint *links;      /* of each node: see forest.cl */
  __global uint *areas;      /* of the nodes that are roots within their tiles */
  __global uint *listed;     /* the roots of the objects that are large enough */
} Mask;

/* Flags beside an area. With either, it compares as large enough. */
#define LARGE_IN_TILE 0x80000000u /* its own tile's part of the object is enough */
#define CHOSEN 0x40000000u        /* the rest is no longer an area, but the index of a blob */
#define WITHOUT_FLAGS(area) ((area) & (CHOSEN - 1))

#define MASK_PARAMS __global uint *memory, uint2 size
#define OPEN_MASK                                                                                  \
  Mask mask;                                                                                       \
  open_mask(&mask, memory, size)

INLINE void open_mask(Mask *mask, __global uint *memory, uint2 size) {
  mask->width = size.x;
  mask->height = size.y;
  mask->columns = (size.x + WORD_BITS - 1) / WORD_BITS;
  mask->words = mask->columns * size.y;
  mask->bits = memory;
  mask->flooded = mask->tile_roots = mask->bits + mask->words;
  mask->links = mask->tile_roots + mask->words;
  mask->areas = mask->links + RUNS_PER_WORD * mask->words;
  mask->listed = mask->areas + RUNS_PER_WORD * mask->words;
}

/* Node 0 is no run. In hysteresis it is the root of all that is kept. */
#define KEPT 0

/* Whether hysteresis starts with flood.cl. */
#define FLOODS (SEEDED && TUNE_CPU)

INLINE uint first_node(uint word) {
  return (word + 1) * RUNS_PER_WORD;
}

INLINE uint word_of(uint node) {
  return node / RUNS_PER_WORD - 1;
}

/* A node's place in an array. All first runs come first, so a simple picture touches little of it.
 */
INLINE uint slot_of(uint node, uint words) {
  return node % RUNS_PER_WORD * words + word_of(node);
}

INLINE uint lowest_bit(uint bits) {
  return bits & -bits;
}

INLINE uint lowest_place(uint bits) {
  return 31 - clz(lowest_bit(bits));
}

/* The node of the run that holds `bit`, in the word numbered `word`, which has `bits`. */
INLINE uint node_at(uint word, uint bits, uint bit) {
  return first_node(word) + popcount(bits & ~(bits << 1) & (bit | (bit - 1))) - 1;
}

/* `run` is the bits of each in turn. */
#define FOR_EACH_RUN(node, run, word, bits)                                                        \
  for (uint rest = (bits), node = first_node(word), run;                                           \
       run = rest & ~(rest + lowest_bit(rest)), rest; rest ^= run, node++)

typedef struct {
  uint left, top; /* in words and rows */
  uint columns, rows;
} Tile;

INLINE Tile own_tile(const Mask *mask) {
  uint across = (mask->columns + TILE_COLUMNS - 1) / TILE_COLUMNS, group = get_group_id(0);
  Tile tile;
  tile.left = group % across * TILE_COLUMNS;
  tile.top = group / across * TILE_ROWS;
  tile.columns = min(mask->columns - tile.left, (uint)TILE_COLUMNS);
  tile.rows = min(mask->height - tile.top, (uint)TILE_ROWS);
  return tile;
}

INLINE uint word_in_mask(const Mask *mask, Tile tile, uint column, uint row) {
  return (tile.top + row) * mask->columns + tile.left + column;
}

#if TUNE_CPU
#define FOR_EACH_IN_TILE(column, row, tile)                                                        \
  for (uint row = 0; row < (tile).rows; row++)                                                     \
    for (uint column = 0; column < (tile).columns; column++)
#else
#define FOR_EACH_IN_TILE(column, row, tile)                                                        \
  for (uint row = get_local_id(0) / TILE_COLUMNS; row < (tile).rows;                               \
       row += (GROUP + TILE_COLUMNS - 1) / TILE_COLUMNS)                                           \
    for (uint column = get_local_id(0) % TILE_COLUMNS; column < (tile).columns;                    \
         column += GROUP < TILE_COLUMNS ? GROUP : TILE_COLUMNS)
#endif

/* Memory that a group shares. A group of one needs no atomics on it. */
#if TUNE_CPU
#define SHARED
#define shared_add(at, value) ((*(at) += (value)) - (value))
#define shared_min(at, value) (*(at) = min(*(at), (value)))
#define shared_max(at, value) (*(at) = max(*(at), (value)))
#define shared_peek(at) (*(at))
INLINE uint shared_swap_if(uint *at, uint expected, uint value) {
  uint old = *at;
  *at = old == expected ? value : old;
  return old;
}
#else
#define SHARED __local
#define shared_add atomic_add
#define shared_min atomic_min
#define shared_max atomic_max
#define shared_peek(at) PEEK(__local, at)
#define shared_swap_if atomic_cmpxchg
#endif

/* Reads a word that others change with atomics. OpenCL C 1.2 has no atomic load, but the compilers
 * that have a device fence make one of a volatile load. */
#if HAVE_DEVICE_FENCE
#define PEEK(space, at) (*(volatile space uint *)(at))
#else
#define PEEK(space, at) atomic_or(at, 0)
#endif

#endif
