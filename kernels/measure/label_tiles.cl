/* SPDX-License-Identifier: MIT */
/* The first half of labelling: each group joins the runs of its own tile, in shared memory.
 *
 * The host defines IN_FORM if the mask is first to be made from a frame. With SEEDED, runs that
 * hold a pixel above the second level belong to KEPT. Without it, areas are counted. */
#define IN_TILE 1
#include "measure/forest.cl"
#ifdef IN_FORM
#include "measure/pack.cl"
#endif
#if FLOODS
#include "measure/flood.cl"
#endif

/* The padding keeps a word's runs out of each other's way in a CPU's cache. */
#define TILE_SLOTS (TILE_WORDS + (TUNE_CPU ? 16 : 0))

/* Once all are joined, a root counts its area above its link. A CPU's tile is too large for that.
 */
#define AREA_SHIFT (TUNE_CPU ? 0 : 16)
#define LINK_BITS 0xffffu

INLINE Around around_in_tile(SHARED const uint *words, Tile tile, uint column, uint row) {
  SHARED const uint *here = words + row * TILE_COLUMNS + column;
  bool has_left = column > 0, has_up = row > 0, has_right = column + 1 < tile.columns;
  Around around = {*here, has_left ? here[-1] : 0, has_up && has_left ? here[-TILE_COLUMNS - 1] : 0,
                   has_up ? here[-TILE_COLUMNS] : 0,
                   has_up && has_right ? here[-TILE_COLUMNS + 1] : 0};
  return around;
}

INLINE uint node_in_mask(const Mask *mask, Tile tile, uint node) {
  uint word = word_in_mask(mask, tile, word_of(node) % TILE_COLUMNS, word_of(node) / TILE_COLUMNS);
  return node == KEPT ? KEPT : first_node(word) + node % RUNS_PER_WORD;
}

/* Gives a node's root, and adds `area` to it. */
INLINE uint settle(Forest forest, uint node, uint area) {
#if TUNE_CPU
  /* Earlier nodes are settled: each links to its root, and a root holds the complement of its area.
   */
  uint parent = *link_of(forest, node), root = parent;
  if (parent != node && (int)parent_of(forest, parent) >= 0)
    root = parent_of(forest, parent);
  *link_of(forest, node) = root == node && !SEEDED ? ~0u : root;
  if (!SEEDED)
    *link_of(forest, root) -= area;
#else
  uint root = node;
  for (uint parent; parent = parent_of(forest, root) & LINK_BITS, parent != root;)
    root = parent;
  if (root != node)
    shorten_link(link_of(forest, node), root);
  if (!SEEDED)
    shared_add(link_of(forest, root), area << AREA_SHIFT);
#endif
  return root;
}

/* 0 for a node that is no root. */
INLINE uint settled_area(Forest forest, uint node) {
  uint link = *link_of(forest, node);
  return !TUNE_CPU ? link >> AREA_SHIFT : (int)link < 0 ? ~link : 0;
}

KERNEL void label_tiles(MASK_PARAMS, uint diagonal, uint min_area
#ifdef IN_FORM
                        ,
                        IMAGE_PARAMS(in, IN_PLANES), uint2 levels
#endif
) {
  SHARED uint words[TILE_WORDS], links[RUNS_PER_WORD * TILE_SLOTS];
  OPEN_MASK;
  Tile tile = own_tile(&mask);
  Forest forest = {links, TILE_SLOTS};
#ifdef IN_FORM
  OPEN_IMAGE(in, IN_PLANES);
#endif

#if FLOODS
  uint strong[TILE_WORDS];
  FOR_EACH_IN_TILE (column, row, tile) {
    uint2 bits = pack_word(&in, IN_FORM, (tile.left + column) * WORD_BITS, tile.top + row, levels);
    words[row * TILE_COLUMNS + column] = bits.x;
    strong[row * TILE_COLUMNS + column] = bits.y;
  }
  flood_tile(words, strong, tile);
#endif

  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = row * TILE_COLUMNS + column;
#if FLOODS
    uint2 bits = (uint2)(words[word], strong[word]);
    mask.bits[word_in_mask(&mask, tile, column, row)] = bits.x;
    mask.flooded[word_in_mask(&mask, tile, column, row)] = bits.y;
#elif defined(IN_FORM)
    uint2 bits = pack_word(&in, IN_FORM, (tile.left + column) * WORD_BITS, tile.top + row, levels);
    mask.bits[word_in_mask(&mask, tile, column, row)] = bits.x;
#else
    uint2 bits = mask.bits[word_in_mask(&mask, tile, column, row)];
#endif
    words[word] = bits.x;
    FOR_EACH_RUN (node, run, word, bits.x)
      *link_of(forest, node) = SEEDED && run & bits.y ? KEPT : node;
  }
  group_barrier();

  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = row * TILE_COLUMNS + column;
    if (words[word]) {
      Around around = around_in_tile(words, tile, column, row);
      join_contacts(forest, word, TILE_COLUMNS, around, contacts_of(around, diagonal));
    }
  }
  group_barrier();

  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = row * TILE_COLUMNS + column;
    FOR_EACH_RUN (node, run, word, words[word])
      mask.links[slot_of(node_in_mask(&mask, tile, node), mask.words)] =
          node_in_mask(&mask, tile, settle(forest, node, popcount(run)));
  }
#if !SEEDED
  group_barrier();

  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = row * TILE_COLUMNS + column, roots = 0;
    FOR_EACH_RUN (node, run, word, words[word]) {
      uint area = settled_area(forest, node);
      if (area) {
        roots |= 1 << node % RUNS_PER_WORD;
        mask.areas[slot_of(node_in_mask(&mask, tile, node), mask.words)] =
            area | (area >= min_area ? LARGE_IN_TILE : 0);
      }
    }
    mask.tile_roots[word_in_mask(&mask, tile, column, row)] = roots;
  }
#endif
}
