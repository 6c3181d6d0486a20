/* SPDX-License-Identifier: MIT */
/* The median of a rectangle. The host defines LARGEST_RADIUS as 1, 2, or 3 for any more. Sizes 3
 * and 5 sort each row once, and share merged rows between the results above and below. */
#include "lib/windows.cl"

INLINE void order(Ranks *values, uint a, uint b) {
  Ranks low = lower(values[a], values[b]);
  values[b] = higher(values[a], values[b]);
  values[a] = low;
}

INLINE Ranks middle_of(Ranks a, Ranks b, Ranks c) {
  return higher(lower(a, b), lower(higher(a, b), c));
}

INLINE void sort_three(Ranks *v) {
  order(v, 0, 1), order(v, 1, 2), order(v, 0, 1);
}

/* Of sorted rows `y` to `y + 2`. An even `y` and the next share two rows, and the work on those. */
INLINE Ranks median_of_rows(Ranks rows[][3], uint y) {
  const Ranks *a = rows[y | 1], *b = rows[(y | 1) + 1], *own = rows[y % 2 ? y + 2 : y];
  return middle_of(higher(higher(a[0], b[0]), own[0]), lower(lower(a[2], b[2]), own[2]),
                   middle_of(a[1], b[1], own[1]));
}

/* One column wide, the same sample stands in three times. */
INLINE void median_3(const Shape *shape, IN_TILE const uchar *spot, int pitch, Uints *medians) {
  UNROLLED_FOR (part, RANK_PARTS) {
    Ranks rows[ROWS + 2][3];
    UNROLLED_FOR (y, ROWS + 2) {
      IN_TILE const uchar *at = spot + ((int)y - 1) * pitch;
      UNROLLED_FOR (x, 3)
        rows[y][x] = ranks_of(pack_beside(at, ((int)x - 1) * shape->radius_x * shape->step), part);
      sort_three(rows[y]);
    }
    UNROLLED_FOR (y, ROWS)
      medians[y] |= in_part(median_of_rows(rows, y), part);
  }
}

#if WINDOW_ROWS

INLINE void median_3_of_window(const Sheet *sheet) {
  Window window;
  if (!load_window(sheet, true, &window))
    return;
  Ranks rows[CHUNK_PACKS][RANK_PARTS][LOADED_ROWS][3];
  UNROLLED_FOR (y, LOADED_ROWS) {
    uint chunk[CHUNK_PACKS];
    UNROLLED_FOR (pack, CHUNK_PACKS) {
      Ranks medians[RANK_PARTS];
      UNROLLED_FOR (part, RANK_PARTS) {
        UNROLLED_FOR (x, 3)
          rows[pack][part][y][x] = ranks_in_row(window.words[y], pack, (int)x - 1, part);
        sort_three(rows[pack][part][y]);
        medians[part] = y >= 2 ? median_of_rows(rows[pack][part], y - 2) : 0;
      }
      chunk[pack] = pack_of_parts(medians);
    }
    if (y >= 2)
      store_window_row(sheet, &window, y - 2, chunk);
  }
}

#endif

/* Three columns wide, the outer two are the lowest and the highest, which leaves the median. */
INLINE void sort_row_of_5(IN_TILE const uchar *at, const Shape *shape, uint part, Ranks *v) {
  uint missing = shape->radius_x == 2 ? 0 : ~0u;
  v[0] = ranks_of(pack_beside(at, -shape->radius_x * shape->step) & ~missing, part);
  UNROLLED_FOR (x, 3)
    v[1 + x] = ranks_of(pack_beside(at, ((int)x - 1) * shape->step), part);
  v[4] = ranks_of(pack_beside(at, shape->radius_x * shape->step) | missing, part);
  order(v, 0, 3), order(v, 1, 4), order(v, 0, 2), order(v, 1, 3), order(v, 0, 1);
  order(v, 2, 4), order(v, 1, 2), order(v, 3, 4), order(v, 2, 3);
}

/* Batcher's merge, which takes the two sorted rows in turns. */
INLINE void merge_fives(const Ranks *a, const Ranks *b, Ranks *v) {
  UNROLLED_FOR (i, 5) {
    v[2 * i] = a[i];
    v[2 * i + 1] = b[i];
    order(v, 2 * i, 2 * i + 1);
  }
  order(v, 1, 8);
  order(v, 1, 4), order(v, 3, 6), order(v, 5, 8);
  UNROLLED_FOR (i, 4)
    order(v, 2 * i + 1, 2 * i + 2);
}

/* The same for ten and ten, of which only ranks 7 to 12 can be the median of 25. The compiler drops
 * what does not lead to those. */
INLINE void merge_tens(const Ranks *a, const Ranks *b, Ranks *v) {
  UNROLLED_FOR (i, 10) {
    v[2 * i] = a[i];
    v[2 * i + 1] = b[i];
    order(v, 2 * i, 2 * i + 1);
  }
  UNROLLED_FOR (stage, 4) {
    uint distance = (16 >> stage) - 1;
    UNROLLED_FOR (i, 10)
      if (2 * i + 1 + distance < 20)
        order(v, 2 * i + 1, 2 * i + 1 + distance);
  }
}

INLINE Ranks median_with_row(const Ranks *twenty, const Ranks *row) {
  Ranks median = twenty[12];
  UNROLLED_FOR (i, 5)
    median = lower(median, higher(twenty[11 - i], row[i]));
  return median;
}

INLINE void median_5(const Shape *shape, IN_TILE const uchar *spot, int pitch, Uints *medians) {
  ROLLED_FOR (uint part = 0; part < RANK_PARTS; part++) {
    IN_TILE const uchar *at = spot - 2 * pitch;
    Ranks rows[ROWS + 4][5], pairs[ROWS / 2 + 1][10], twenty[20];
    UNROLLED_FOR (y, 3)
      sort_row_of_5(at + (int)y * pitch, shape, part, rows[y]);
    merge_fives(rows[1], rows[2], pairs[0]);
    sort_row_of_5(at + 3 * pitch, shape, part, rows[3]);
    UNROLLED_FOR (i, ROWS / 2) {
      int y = 2 * i;
      sort_row_of_5(at + (y + 4) * pitch, shape, part, rows[y + 4]);
      merge_fives(rows[y + 3], rows[y + 4], pairs[i + 1]);
      merge_tens(pairs[i], pairs[i + 1], twenty);
      medians[y] |= in_part(median_with_row(twenty, rows[y]), part);
      sort_row_of_5(at + (y + 5) * pitch, shape, part, rows[y + 5]);
      medians[y + 1] |= in_part(median_with_row(twenty, rows[y + 5]), part);
    }
  }
}

/* Adds 1 to each sample of `counts` where that of `a` is below that of `b`. */
INLINE Uints count_below(Uints counts, Uints a, Uints b) {
#if HAVE_AVX2
  return as_pack(as_samples(counts) - as_samples(as_samples(a) < as_samples(b)));
#else
  /* The top bits decide, or else whether the lower ones borrow. */
  Uints tops = pack_of_level(1 << SAMPLE_BITS - 1), borrows = ~((a | tops) - (b & ~tops));
  return counts + (((~a & b | ~(a ^ b) & borrows) & tops) >> SAMPLE_BITS - 1);
#endif
}

/* Finds the median's bits from the top, by counting the samples below each guess. */
INLINE void median_by_counting(const Tile *tile, const Shape *shape, IN_TILE const uchar *spot,
                               int pitch, Uints *medians) {
  uint enough = (2 * shape->radius_x + 1) * (2 * shape->radius_y + 1) / 2 + 1;
  for (uint bit = tile->sheet.maximum / 2 + 1; bit > 0; bit /= 2) {
    Uints below[ROWS] = {0};
    ROLLED_FOR (int y = -shape->radius_y; y <= shape->radius_y; y++)
      ROLLED_FOR (int x = -shape->radius_x; x <= shape->radius_x; x++)
        UNROLLED_FOR (row, ROWS) {
          IN_TILE const uchar *at = spot + (y + (int)row) * pitch;
          below[row] = count_below(below[row], pack_beside(at, x * shape->step),
                                   medians[row] | pack_of_level(bit));
        }
    UNROLLED_FOR (row, ROWS)
      medians[row] |= count_below(0, below[row], pack_of_level(enough)) * bit;
  }
}

/* A sheet is halved downwards only if it is across, so the rectangle is never wider than high. */
INLINE void filter_spot(const Tile *tile, const Shape *shape, IN_TILE const uchar *spot, int pitch,
                        Uints *medians) {
  if (LARGEST_RADIUS >= 3 && shape->radius_y >= 3)
    median_by_counting(tile, shape, spot, pitch, medians);
  else if (LARGEST_RADIUS >= 2 && shape->radius_y == 2)
    median_5(shape, spot, pitch, medians);
  else
    median_3(shape, spot, pitch, medians);
}

#include "lib/stage.cl"

KERNEL void median(TILE_PARAMS) {
  OPEN_TILE;
#if WINDOW_ROWS
  if (takes_windows(&tile, &tiling)) {
    median_3_of_window(&tile.sheet);
    return;
  }
#endif
  tile.filters &= tile.shape.radius_y > 0;
  walk_stage(&tile);
}
