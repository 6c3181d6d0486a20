/* SPDX-License-Identifier: MIT */
/* Canny's hysteresis on a GPU, from the cells of canny_gpu.cl. Flooding small blocks of bits
 * decides nearly every ridge. The rest stay in the mask, where union-find decides them however far
 * they lead. */
#include "lib/words.cl"
#include "measure/forest.cl"

#ifdef KERNEL_flood_blocks

/* A work-item floods a square of WORD_BITS, and decides its middle. As in hysteresis.c. */
#define BLOCK 16
#define HALO 8

/* These limit only how much is left to union-find. */
#define TURNS_FROM_STRONG 4
#define MOST_TURNS 10

/* The bits of `open` that touch `reached`, with the rest of their runs to the right. */
INLINE uint flood_row(uint reached, uint open) {
  uint flooded = (reached | reached << 1 | reached >> 1) & open;
  return flooded | (open + flooded ^ open) & open;
}

/* One turn, down and up at once. Gives whether it reached more. */
INLINE bool flood(uint *reached, const uint *open) {
  uint changes = 0;
  UNROLLED_FOR (i, WORD_BITS) {
    UNROLLED_FOR (goes_up, 2) {
      uint y = goes_up ? WORD_BITS - 1 - i : i, last = i == 0 ? y : goes_up ? y + 1 : y - 1;
      uint row = flood_row(reached[y] | reached[last], open[y]);
      changes |= row ^ reached[y];
      reached[y] = row;
    }
  }
  return changes != 0;
}

/* The ridges and the strong ones in a row of the square around block number `column`. */
INLINE uint2 load_row(const Mask *mask, __global const uchar *cells, uint stride, uint column,
                      uint y) {
  __global const ushort *own = AT(const ushort, cells, y *(size_t)stride) + 2 * column;
  bool exists = y < mask->height;
  uint left = exists && column > 0 ? own[-1] : 0, middle = exists ? *(__global const uint *)own : 0;
  uint right = exists && column + 1 < 2 * mask->columns ? own[2] : 0;
  uint first = left | middle << 16, second = middle >> 16 | right << 16;
  return (uint2)(pick_bytes(first, second, 0x6420), pick_bytes(first, second, 0x7531));
}

/* Not knowing the runs in the other half of its word, the second half starts as many nodes as
 * there can be. */
INLINE void start_nodes(const Mask *mask, uint half_word, uint bits) {
  uint count = popcount(bits & ~(bits << 1)) + half_word % 2 * RUNS_PER_WORD / 2;
  ROLLED_FOR (uint node = first_node(half_word / 2); bits && count > 0; node++, count--)
    mask->links[slot_of(node, mask->words)] = node;
}

KERNEL void flood_blocks(MASK_PARAMS, __global const uchar *cells, ulong offset, uint stride) {
  OPEN_MASK;
  uint across = 2 * mask.columns, column = get_global_id(0) % across;
  uint top = get_global_id(0) / across * BLOCK;
  if (top >= mask.height)
    return;
  uint open[WORD_BITS], reached[WORD_BITS], kept[BLOCK];
  UNROLLED_FOR (y, WORD_BITS) {
    uint2 row = load_row(&mask, cells + offset, stride, column, top + y - HALO);
    open[y] = row.x;
    reached[y] = row.y;
  }
  ROLLED_FOR (int turn = 0; turn < TURNS_FROM_STRONG; turn++)
    flood(reached, open);
  UNROLLED_FOR (y, BLOCK)
    kept[y] = reached[HALO + y];

  /* What not even the square's edge reaches is dropped. */
  UNROLLED_FOR (y, WORD_BITS)
    reached[y] |= open[y] & (y == 0 || y == WORD_BITS - 1 ? ~0u : 0x80000001u);
  bool grows = true;
  ROLLED_FOR (int turn = 0; grows && turn < MOST_TURNS; turn++)
    grows = flood(reached, open);

  UNROLLED_FOR (y, BLOCK) {
    uint half_word = (top + y) * across + column;
    ushort undecided = ((grows ? open[HALO + y] : reached[HALO + y]) & ~kept[y]) >> HALO;
    if (top + y < mask.height) {
      ((__global ushort *)mask.flooded)[half_word] = kept[y] >> HALO;
      ((__global ushort *)mask.bits)[half_word] = undecided;
      start_nodes(&mask, half_word, undecided);
    }
  }
}

#elif defined(KERNEL_join_undecided)

INLINE uint word_or_none(const Mask *mask, __global const uint *words, uint column, uint y) {
  return column < mask->columns && y < mask->height ? words[y * mask->columns + column] : 0;
}

/* The pixels of a word that touch one that is known to be kept. */
INLINE uint beside_kept(const Mask *mask, uint column, uint y) {
  uint near[3] = {0};
  UNROLLED_FOR (i, 9)
    near[i % 3] |= word_or_none(mask, mask->flooded, column + i % 3 - 1, y + i / 3 - 1);
  return near[1] | word_at(near[0], near[1], 31) | word_at(near[1], near[2], 1);
}

KERNEL void join_undecided(MASK_PARAMS) {
  OPEN_MASK;
  uint word = get_global_id(0), column = word % mask.columns, y = word / mask.columns;
  if (word >= mask.words || !mask.bits[word])
    return;
  Forest forest = {mask.links, mask.words};
  Around around = {mask.bits[word], word_or_none(&mask, mask.bits, column - 1, y),
                   word_or_none(&mask, mask.bits, column - 1, y - 1),
                   word_or_none(&mask, mask.bits, column, y - 1),
                   word_or_none(&mask, mask.bits, column + 1, y - 1)};
  uint touching = beside_kept(&mask, column, y);
  FOR_EACH_RUN (node, run, word, around.here)
    if (run & touching)
      join(forest, KEPT, node);
  join_contacts(forest, word, mask.columns, around, contacts_of(around, true));
}

#else

#define IN_IS_RGB 0
#include "measure/pack.cl"

KERNEL void paint_lines(MASK_PARAMS, IMAGE_PARAMS(out, OUT_PLANES), uint2 levels) {
  OPEN_MASK;
  OPEN_IMAGE(out, OUT_PLANES);
  uint word = get_global_id(0);
  if (word >= mask.words)
    return;
  Forest forest = {mask.links, mask.words};
  uint kept = mask.flooded[word];
  FOR_EACH_RUN (node, run, word, mask.bits[word])
    kept |= find_root(forest, parent_of(forest, node)) == KEPT ? run : 0;
  unpack_word(&out, OUT_FORM, word % mask.columns * WORD_BITS, word / mask.columns, kept, levels);
}

#endif
