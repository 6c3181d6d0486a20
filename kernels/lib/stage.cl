/* SPDX-License-Identifier: MIT */
/* The walk for a filter of one stage, with a full layer and an inner one. The including file has
 * defined filter_spot(), which makes the ROWS packs of a spot from the rows around `at`, with
 * pack_beside() alone.
 *
 * Where the frames hold plain levels, a CPU then reads and writes them directly, and only the ends
 * of the rows go through the layers. That saves the lightest filters a quarter of their time. */

#if HAVE_AVX2

INLINE bool can_skip_layers(const Tile *tile) {
  const Sheet *sheet = &tile->sheet;
  return tile->filters && is_plain(sheet, INPUT) && is_plain(sheet, OUTPUT) &&
         stores_only_levels(sheet) && tile->y >= tile->reach_y &&
         tile->y + tile->rows + tile->reach_y <= sheet->rows && tile->reach_x <= PACK_BYTES &&
         tile->bytes >= 3 * PACK_BYTES && sheet->stride[INPUT] < 1 << 24;
}

/* Under HAVE_AVX2, a pointer to any kind of memory is the same thing. */
INLINE void walk_stage(const Tile *tile) {
  const Sheet *sheet = &tile->sheet;
  uchar *input = layer_of(tile, 0), *output = layer_of(tile, 1);
  bool skips = can_skip_layers(tile);
  int last = skips ? tile->bytes - 2 * PACK_BYTES : 0;
  int left = max(-round_up_to(tile->reach_x, PACK_BYTES), -tile->x);
  ROLLED_FOR (int end = !skips; end < 2 && sheet->role != NEUTRALIZED; end++)
    load_chunks(tile, INPUT, input, end && skips ? last - PACK_BYTES : left,
                end ? min(tile->bytes + tile->reach_x, sheet->bytes - tile->x) : 2 * PACK_BYTES);
  if (sheet->role != NEUTRALIZED)
    load_singles(tile, INPUT, input, sheet->bytes);
  for (int y = 0; tile->filters && y < tile->rows; y += ROWS) {
    const uchar *from = (const uchar *)(size_t)address_in(sheet, INPUT, tile->x, tile->y + y);
    uchar *to = (uchar *)(size_t)address_in(sheet, OUTPUT, tile->x, tile->y + y);
    ROLLED_FOR (int x = 0; x < tile->bytes; x += PACK_BYTES) {
      bool reads = x > 0 && x < last, writes = x < last;
      uchar *at = writes ? to + x : output + y * tile->pitch + x;
      Uints packs[ROWS] = {0};
      filter_spot(tile, &tile->shape, reads ? from + x : input + y * tile->pitch + x,
                  reads ? sheet->stride[INPUT] : tile->pitch, packs);
      UNROLLED_FOR (row, ROWS)
        ((LoosePack *)(at + row * (size_t)(writes ? sheet->stride[OUTPUT] : tile->pitch)))->pack =
            packs[row];
      fetch_ahead(tile, y * tile->bytes + x * ROWS);
    }
  }
  store_chunks(tile, tile->filters ? output : input, last, min(tile->bytes, sheet->bytes - tile->x),
               min(tile->rows, sheet->rows - tile->y));
}

#else

INLINE void filter_spots(const Tile *tile, const Shape *shape) {
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    Uints packs[ROWS] = {0};
    filter_spot(tile, shape, layer_of(tile, 0) + spot, tile->pitch, packs);
    put_spot(tile, layer_of(tile, 1) + spot, packs);
  }
}

INLINE void walk_stage(const Tile *tile) {
  load_tile(tile, INPUT, 0);
  WITH_SHAPE(tile, filter_spots(tile, &shape));
  store_tile(tile, 1);
}

#endif
