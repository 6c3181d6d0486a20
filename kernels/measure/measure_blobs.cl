/* SPDX-License-Identifier: MIT */
/* Finds the bounds and the centre of each blob that choose_blobs has started. */
#include "measure/objects.cl"

/* A group first gathers its tile's part of a blob, so that a large one is not hit by every run. The
 * first blob to ask for a place has it. */
#define PLACES (TUNE_CPU ? 256 : 32)
#define FREE (~0u)

/* Positions count from the tile's corner, so the sums fit. */
typedef struct {
  uint blob;
  uint area, left, right, bottom, sum_x, sum_y;
} Part;

INLINE void add_wide(__global uint *halves, ulong value) {
  uint low = value, carry = atomic_add(&halves[0], low) + low < low;
  if (carry || value >> 32)
    atomic_add(&halves[1], (uint)(value >> 32) + carry);
}

INLINE void add_to_blob(__global Blob *blobs, Tile tile, const Part *part) {
  __global Blob *blob = blobs + part->blob;
  uint left = tile.left * WORD_BITS;
  atomic_min(&blob->left, left + part->left);
  atomic_max(&blob->right, left + part->right);
  atomic_max(&blob->bottom, tile.top + part->bottom);
  add_wide(blob->sum_x, part->sum_x + (ulong)left * part->area);
  add_wide(blob->sum_y, part->sum_y + (ulong)tile.top * part->area);
}

INLINE void add_run(__global Blob *blobs, Tile tile, SHARED Part *parts, uint blob, uint x, uint y,
                    uint length) {
  Part run = {blob, length, x, x + length - 1, y, length * (2 * x + length - 1) / 2, length * y};
  SHARED Part *part = parts + blob % PLACES;
  uint owner = shared_swap_if(&part->blob, FREE, blob);
  if (owner != FREE && owner != blob) {
    add_to_blob(blobs, tile, &run);
    return;
  }
  shared_add(&part->area, run.area);
  shared_min(&part->left, run.left);
  shared_max(&part->right, run.right);
  shared_max(&part->bottom, run.bottom);
  shared_add(&part->sum_x, run.sum_x);
  shared_add(&part->sum_y, run.sum_y);
}

KERNEL void measure_blobs(MASK_PARAMS, __global uchar *results, ulong offset) {
  SHARED Part parts[PLACES];
  OPEN_MASK;
  Tile tile = own_tile(&mask);
  __global Blob *blobs = blobs_of(AT(BlobList, results, offset));
  for (uint i = get_local_id(0); i < PLACES; i += GROUP) {
    parts[i].blob = FREE;
    parts[i].left = ~0u;
    parts[i].area = parts[i].right = parts[i].bottom = parts[i].sum_x = parts[i].sum_y = 0;
  }
  group_barrier();
  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = word_in_mask(&mask, tile, column, row);
    FOR_EACH_RUN (node, run, word, mask.bits[word]) {
      uint area = area_at(&mask, object_of(&mask, node));
      if (area & CHOSEN)
        add_run(blobs, tile, parts, WITHOUT_FLAGS(area), column * WORD_BITS + lowest_place(run),
                row, popcount(run));
    }
  }
  group_barrier();
  for (uint i = get_local_id(0); i < PLACES; i += GROUP) {
    SHARED const Part *own = parts + i;
    Part part = {own->blob, own->area, own->left, own->right, own->bottom, own->sum_x, own->sum_y};
    if (part.blob != FREE)
      add_to_blob(blobs, tile, &part);
  }
}
