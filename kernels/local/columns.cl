/* SPDX-License-Identifier: MIT */
/* The mean or the extreme of a tall column, straight from the frame, since a tile would be nearly
 * all halo. The output is a sheet of plain levels, as clp_sheets_part() makes it. */
#include "lib/runs.cl"

#include "local/means.cl"

/* As ColumnsArg. Arrays are by sheet. */
typedef struct {
  int radius[4], band_rows[4];
  uint inverts; /* all ones, to find the lowest */
} Columns;

/* The rows that a work-item asks for before it waits for the first. */
#define AT_ONCE (TUNE_CPU ? 2 : TABLES ? 4 : 8)

typedef struct {
  Sheet sheet;
  int x, packs;
  int top, end; /* its rows */
  int radius;
} Band;

typedef Uints Chunks[AT_ONCE][CHUNK_PACKS];

INLINE bool open_band(Band *band, const Columns *how) {
  int rows = how->band_rows[band->sheet.index];
  band->top = my_run(&band->sheet, &band->x) * rows;
  band->end = min(band->top + rows, band->sheet.rows);
  band->packs = packs_in_run(&band->sheet, band->x);
  band->radius = how->radius[band->sheet.index];
  return band->top < band->end;
}

/* `pack` is the first of each chunk of the run. */
#define FOR_EACH_CHUNK(pack, band) for (int pack = 0; pack < (band)->packs; pack += CHUNK_PACKS)

/* Rows from `y` on, which go down with a `direction` of 1, and up with -1. */
INLINE void load_rows(const Band *band, uint frame, int pack, int y, int direction, Chunks rows) {
  const Sheet *sheet = &band->sheet;
  int x = band->x + pack * PACK_BYTES;
  UNROLLED_FOR (i, AT_ONCE) {
    int row = y + direction * (int)i;
    __global const uchar *at = address_in(
        sheet, frame, x, frame == OUTPUT ? min(row, band->end - 1) : mirrored(row, sheet->rows));
    FETCH(at + 2 * AT_ONCE * direction * (long)sheet->stride[frame]);
    load_stored(at, sheet->bytes - x, rows[i]);
  }
  if (frame == INPUT)
    UNROLLED_FOR (i, AT_ONCE)
      make_levels(sheet, frame, x, rows[i]);
}

INLINE void store_row(const Band *band, int pack, int y, Uints *chunk) {
  if (y >= band->top && y < band->end)
    store_beside_kept(&band->sheet, band->x + pack * PACK_BYTES, y, chunk);
}

#ifdef KERNEL_means_of_columns

KERNEL void means_of_columns(Columns how, SHEET_PARAMS) {
  Band band;
  OPEN_SHEET(&band.sheet);
  if (!open_band(&band, &how))
    return;
  Sums sums[RUN_PACKS];
  Chunks coming, going;
  Divisor divisor = divisor_for(band.radius);
  for (int pack = 0; pack < band.packs; pack++)
    start_sums(&sums[pack], 0);
  ROLLED_FOR (int y = band.top - band.radius; y < band.top + band.radius; y += AT_ONCE) {
    FOR_EACH_CHUNK (pack, &band) {
      load_rows(&band, INPUT, pack, y, 1, coming);
      UNROLLED_FOR (i, AT_ONCE)
        UNROLLED_FOR (j, CHUNK_PACKS)
          add_pack(&sums[pack + j], coming[i][j], y + (int)i < band.top + band.radius);
    }
  }
  ROLLED_FOR (int y = band.top; y < band.end; y += AT_ONCE) {
    FOR_EACH_CHUNK (pack, &band) {
      load_rows(&band, INPUT, pack, y + band.radius, 1, coming);
      load_rows(&band, INPUT, pack, y - band.radius, 1, going);
      UNROLLED_FOR (i, AT_ONCE) {
        Uints means[CHUNK_PACKS];
        UNROLLED_FOR (j, CHUNK_PACKS) {
          add_pack(&sums[pack + j], coming[i][j], 1);
          means[j] = means_of(&sums[pack + j], &divisor);
          subtract_pack(&sums[pack + j], going[i][j]);
        }
        store_row(&band, pack, y + i, means);
      }
    }
  }
}

#else

INLINE void take_in(Ranks *highest, Uints pack) {
  UNROLLED_FOR (part, RANK_PARTS)
    highest[part] = higher(highest[part], ranks_of(pack, part));
}

INLINE Uints pack_of(const Ranks *ranks) {
  Uints pack = 0;
  UNROLLED_FOR (part, RANK_PARTS)
    pack |= in_part(ranks[part], part);
  return pack;
}

INLINE void forget(const Band *band, Ranks highest[][RANK_PARTS]) {
  for (int pack = 0; pack < band->packs; pack++)
    UNROLLED_FOR (part, RANK_PARTS)
      highest[pack][part] = 0;
}

/* Van Herk's method. A band is no higher than a column, so all its columns cross the row that ends
 * the first. A sweep up from there leaves their upper parts in the output, and one down adds the
 * rest. */
KERNEL void extremes_of_columns(Columns how, SHEET_PARAMS) {
  Band band;
  OPEN_SHEET(&band.sheet);
  if (!open_band(&band, &how))
    return;
  Ranks highest[RUN_PACKS][RANK_PARTS];
  Chunks coming, upper;
  Uints found[CHUNK_PACKS];
  forget(&band, highest);
  ROLLED_FOR (int y = band.top + 2 * band.radius; y >= band.top; y -= AT_ONCE) {
    FOR_EACH_CHUNK (pack, &band) {
      load_rows(&band, INPUT, pack, y - band.radius, -1, coming);
      UNROLLED_FOR (i, AT_ONCE) {
        UNROLLED_FOR (j, CHUNK_PACKS) {
          take_in(highest[pack + j], coming[i][j] ^ how.inverts);
          found[j] = pack_of(highest[pack + j]) ^ how.inverts;
        }
        store_row(&band, pack, y - i, found);
      }
    }
  }
  forget(&band, highest);
  ROLLED_FOR (int y = band.top + 1; y < band.end; y += AT_ONCE) {
    FOR_EACH_CHUNK (pack, &band) {
      load_rows(&band, INPUT, pack, y + band.radius, 1, coming);
      load_rows(&band, OUTPUT, pack, y, 1, upper);
      UNROLLED_FOR (i, AT_ONCE) {
        UNROLLED_FOR (j, CHUNK_PACKS) {
          Ranks whole[RANK_PARTS];
          take_in(highest[pack + j], coming[i][j] ^ how.inverts);
          UNROLLED_FOR (part, RANK_PARTS)
            whole[part] = highest[pack + j][part];
          take_in(whole, upper[i][j] ^ how.inverts);
          found[j] = pack_of(whole) ^ how.inverts;
        }
        store_row(&band, pack, y + i, found);
      }
    }
  }
}

#endif
