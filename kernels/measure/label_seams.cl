/* SPDX-License-Identifier: MIT */
/* The second half of labelling: joins the runs that touch across the edges of tiles. */
#include "measure/forest.cl"

KERNEL void label_seams(MASK_PARAMS, uint diagonal) {
  OPEN_MASK;
  Tile tile = own_tile(&mask);
  Forest forest = {mask.links, mask.words};
  FOR_EACH_IN_TILE (column, row, tile) {
    bool is_first = column == 0, is_last = column == TILE_COLUMNS - 1;
    if (row > 0 && !is_first && !is_last) {
      if (TUNE_CPU)
        column = TILE_COLUMNS - 2;
      continue;
    }
    uint word = word_in_mask(&mask, tile, column, row);
    __global const uint *here = mask.bits + word, *up = here - mask.columns;
    bool has_left = tile.left + column > 0, has_up = tile.top + row > 0;
    bool has_right = tile.left + column + 1 < mask.columns;
    Around around = {*here, has_left ? here[-1] : 0, has_up && has_left ? up[-1] : 0,
                     has_up ? *up : 0, has_up && has_right ? up[1] : 0};
    Contacts contacts = contacts_of(around, diagonal);
    if (row > 0) {
      /* Down a seam, only the first of the rows that touch needs a join. */
      contacts.left &= ~(around.up & around.up_left >> 31);
      contacts.up = 0;
      contacts.up_left &= is_first ? 1 : 0;
      contacts.up_right &= is_last ? 1u << 31 : 0;
    }
    contacts.left &= is_first ? 1 : 0;
    join_contacts(forest, word, mask.columns, around, contacts);
  }
}
