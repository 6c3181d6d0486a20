/* SPDX-License-Identifier: MIT */
/* Draws a labelled mask. With SEEDED it keeps what belongs to KEPT. Without it, choose_blobs has
 * run, and it keeps the objects of `min_area`. */
#include "measure/forest.cl"
#include "measure/objects.cl"

#ifdef KERNEL_paint_objects
#define IN_IS_RGB 0
#include "measure/pack.cl"

KERNEL void paint_objects(MASK_PARAMS, uint min_area, IMAGE_PARAMS(out, OUT_PLANES), uint2 levels) {
  OPEN_MASK;
  OPEN_IMAGE(out, OUT_PLANES);
  Tile tile = own_tile(&mask);
  Forest forest = {mask.links, mask.words};
  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = word_in_mask(&mask, tile, column, row), kept = FLOODS ? mask.flooded[word] : 0;
    FOR_EACH_RUN (node, run, word, mask.bits[word]) {
      bool keeps = SEEDED ? find_root(forest, parent_of(forest, node)) == KEPT
                          : area_at(&mask, object_of(&mask, node)) >= min_area;
      kept |= keeps ? run : 0;
    }
    unpack_word(&out, OUT_FORM, (tile.left + column) * WORD_BITS, tile.top + row, kept, levels);
  }
}
#else
/* Each pixel gets the root of its object, or 0. */
KERNEL void paint_labels(MASK_PARAMS, uint min_area, __global uchar *labels, ulong offset) {
  OPEN_MASK;
  Tile tile = own_tile(&mask);
  uint left = tile.left * WORD_BITS, right = min(left + TILE_COLUMNS * WORD_BITS, mask.width);
  for (uint y = tile.top; y < tile.top + tile.rows; y++)
    for (uint x = left + get_local_id(0); x < right; x += GROUP) {
      uint word = y * mask.columns + x / WORD_BITS, bit = 1u << x % WORD_BITS;
      uint root = mask.bits[word] & bit ? object_of(&mask, node_at(word, mask.bits[word], bit)) : 0;
      AT(uint, labels, offset)
      [y * mask.width + x] = root && area_at(&mask, root) >= min_area ? root : 0;
    }
}
#endif
