/* SPDX-License-Identifier: MIT */
/* Adds up the areas of a labelled mask's objects, and starts a blob for each of the largest. */
#include "lib/tally.cl"
#include "measure/forest.cl"
#include "measure/objects.cl"

/* Cores that took each place in the list on its own would fight over its counter. */
#define BATCH (TUNE_CPU ? 64 : 1)

#define DIGIT_BITS 6
#define DIGITS (1 << DIGIT_BITS)
#define NODE_BITS 28

INLINE void list_roots(const Mask *mask, const uint *roots, uint count, __global uint *length) {
  uint first = atomic_add(length, count);
  for (uint i = 0; i < count; i++)
    mask->listed[first + i] = roots[i];
}

/* Adds a tile's part of an object to `root`. True for one part of each that is large enough. */
INLINE bool add_part(const Mask *mask, uint part, uint root, uint min_area) {
  uint area = PEEK(__global, &mask->areas[slot_of(part, mask->words)]);
  if (part == root)
    return area & LARGE_IN_TILE;
  uint before = atomic_add(&mask->areas[slot_of(root, mask->words)], WITHOUT_FLAGS(area));
  return before < min_area && before + WITHOUT_FLAGS(area) >= min_area;
}

INLINE void list_objects(const Mask *mask, uint min_area, __global uint *length) {
  Tile tile = own_tile(mask);
  Forest forest = {mask->links, mask->words};
  uint batch[BATCH], count = 0;
  FOR_EACH_IN_TILE (column, row, tile) {
    uint word = word_in_mask(mask, tile, column, row);
    for (uint parts = mask->tile_roots[word]; parts; parts &= parts - 1) {
      uint part = first_node(word) + lowest_place(parts), root = find_root(forest, part);
      if (root != part)
        shorten_link(link_of(forest, part), root);
      if (!add_part(mask, part, root, min_area))
        continue;
      batch[count++ % BATCH] = root;
      if (count % BATCH == 0)
        list_roots(mask, batch, BATCH, length);
    }
  }
  if (count % BATCH)
    list_roots(mask, batch, count % BATCH, length);
}

INLINE uint listed_at(const Mask *mask, uint index) {
  return PEEK(__global, &mask->listed[index]);
}

INLINE uint final_area(const Mask *mask, uint root) {
  return WITHOUT_FLAGS(PEEK(__global, &mask->areas[slot_of(root, mask->words)]));
}

/* A digit of a number that is higher for a larger object, and then for an earlier one. It is laid
 * out like a float, so that the first digits already tell most objects apart. */
INLINE uint digit_of_rank(uint root, uint area, uint place) {
  uint length = 32 - clz(area);
  ulong whole = (ulong)area << NODE_BITS | ~root % (1 << NODE_BITS);
  ulong rank = ((ulong)(length - 1) << 59) + (whole << (60 - NODE_BITS - length));
  return rank << DIGIT_BITS * place >> (64 - DIGIT_BITS);
}

INLINE void start_blob(const Mask *mask, uint root, uint area, __global BlobList *list,
                       uint index) {
  __global Blob *blob = blobs_of(list) + index;
  blob->label = root;
  blob->area = area;
  blob->left = ~0u;
  blob->top = word_of(root) / mask->columns;
  blob->right = blob->bottom = 0;
  blob->sum_x[0] = blob->sum_x[1] = blob->sum_y[0] = blob->sum_y[1] = 0;
  mask->areas[slot_of(root, mask->words)] = CHOSEN | index;
}

/* The last group chooses, by radix selection. Each work-item has every GROUPth entry of the list,
 * up to its own `end`, and each round keeps there only the objects that are still in doubt. The
 * other groups go through the same steps with an empty list. */
KERNEL void choose_blobs(MASK_PARAMS, uint min_area, uint max_blobs, __global uchar *results,
                         ulong offset, __global uint *tally) {
  __local uint is_last;
  SHARED uint count, chosen, total_area, bins[DIGITS];
  OPEN_MASK;
  __global BlobList *list = AT(BlobList, results, offset);
  uint item = get_local_id(0);
  if (has_share(tally))
    list_objects(&mask, min_area, tally + TALLY_BINS);
  bool chooses = is_last_group(tally, &is_last);
  if (item == 0) {
    count = chooses ? atomic_xchg(tally + TALLY_BINS, 0) : 0;
    chosen = total_area = 0;
  }
  group_barrier();

  uint end = count, wanted = max_blobs, own_area = 0;
  for (uint place = 0; count > max_blobs && wanted > 0; place++) {
    for (uint i = item; i < DIGITS; i += GROUP)
      bins[i] = 0;
    group_barrier();
    for (uint i = item; i < end; i += GROUP) {
      uint root = listed_at(&mask, i);
      shared_add(&bins[digit_of_rank(root, final_area(&mask, root), place)], 1);
    }
    group_barrier();
    uint doubtful = DIGITS - 1, kept = item;
    for (; bins[doubtful] <= wanted; doubtful--)
      wanted -= bins[doubtful];
    for (uint i = item; i < end; i += GROUP) {
      uint root = listed_at(&mask, i), area = final_area(&mask, root);
      uint digit = digit_of_rank(root, area, place);
      if (digit > doubtful)
        start_blob(&mask, root, area, list, shared_add(&chosen, 1));
      if (digit == doubtful)
        mask.listed[kept] = root;
      kept += digit == doubtful ? GROUP : 0;
      own_area += digit == doubtful ? 0 : area;
    }
    end = kept;
    group_barrier();
  }
  for (uint i = item; i < end; i += GROUP) {
    uint root = listed_at(&mask, i), area = final_area(&mask, root);
    if (wanted > 0)
      start_blob(&mask, root, area, list, shared_add(&chosen, 1));
    own_area += area;
  }
  if (own_area)
    shared_add(&total_area, own_area);
  group_barrier();
  if (chooses && item == 0) {
    list->count = count;
    list->area = total_area;
    list->chosen = chosen;
    list->unused = 0;
  }
}
