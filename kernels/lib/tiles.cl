/* SPDX-License-Identifier: MIT */
/* The neighbourhood walk. A work-group loads one tile of a sheet, with the halo that the filter
 * reaches into, borders and tables included. The filter goes from one *layer* of the tile to
 * another in stages, and the walk stores the last. Layers are in local memory on a GPU, and in the
 * cache on a CPU, where a tile is a few long rows. The host's side is common/ops/local/tiles.h.
 *
 *   KERNEL void shift_left(TILE_PARAMS) {
 *     OPEN_TILE;
 *     load_tile(&tile, INPUT, 0);
 *     FOR_EACH_SPOT (spot, &tile, 0, 0)
 *       UNROLLED_FOR (row, ROWS)
 *         put_pack(layer_of(&tile, 1) + spot + row * tile.pitch,
 *                  pack_beside(layer_of(&tile, 0) + spot + row * tile.pitch, tile.shape.step));
 *     store_tile(&tile, 1);
 *   }
 *
 * A *spot* is one pack wide and ROWS rows high, and is named by its offset in any layer. Stages are
 * parted by group_barrier(), which every work-item must reach. */
#ifndef TILES_CL
#define TILES_CL

#include "lib/sheets.cl"

/* A filter may define it first, as 1 or 2. */
#ifndef ROWS
#define ROWS 4
#endif

#if TUNE_CPU
#define IN_TILE __private
#else
#define IN_TILE __local
#endif

/* Around each layer, for the ends of packs that reach beyond the halo. */
#define LAYER_GAP (TUNE_CPU ? 128 : 16)

/* As TilingArg. Arrays of two are for a whole sheet and a halved one. */
typedef struct {
  int bytes, rows;   /* of a tile without its halo */
  int margin, above; /* room for the halo on each side: bytes, and rows */
  int full_layers;
  int radius_x[2], radius_y[2];
  int rounds;
  uint replicates;
  uint windowed; /* a bit for each sheet: see windows.cl */
} Tiling;

typedef struct {
  int step;               /* bytes from a sample to its neighbour */
  int radius_x, radius_y; /* in neighbours */
  bool is_usual;          /* see WITH_SHAPE */
} Shape;

typedef struct {
  Sheet sheet;
  Shape shape;
  IN_TILE uchar *memory;
  int x, y;             /* its first byte and row in the sheet */
  int bytes, rows;      /* that stages work on, which may go a little beyond the sheet */
  int pitch;            /* bytes from one row of a layer to the next */
  int reach_x, reach_y; /* the halo that is loaded: bytes, and rows */
  int margin, above, layer_rows, full_layers;
  bool filters; /* else stages have no spots, and the first layer is stored */
  bool replicates;
  size_t next_input, next_output; /* see fetch_ahead() */
} Tile;

#define TILE_PARAMS Tiling tiling, SHEET_PARAMS
#define OPEN_TILE                                                                                  \
  IN_TILE uint tile_memory[TILE_MEMORY / 4] __attribute__((aligned(64)));                          \
  Tile tile;                                                                                       \
  OPEN_SHEET(&tile.sheet);                                                                         \
  open_tile(&tile, &tiling, (IN_TILE uchar *)tile_memory)

INLINE int round_up_to(int value, int power_of_two) {
  return value + power_of_two - 1 & -power_of_two;
}

/* On a GPU the host defines TILE_BYTES and TILE_MARGIN, so that addresses in a tile are constants.
 */
INLINE void open_tile(Tile *tile, const Tiling *tiling, IN_TILE uchar *memory) {
  const Sheet *sheet = &tile->sheet;
  uint bytes = TUNE_CPU ? tiling->bytes : TILE_BYTES;
  uint across = (sheet->bytes + bytes - 1) / bytes, down = sheet->group / across;
  tile->memory = memory;
  tile->x = (sheet->group - down * across) * bytes;
  tile->y = down * tiling->rows;
  tile->bytes = TUNE_CPU ? min((int)bytes, round_up_to(sheet->bytes - tile->x, PACK_BYTES)) : bytes;
  tile->rows = min(tiling->rows, round_up_to(sheet->rows - tile->y, 4));
  tile->margin = TUNE_CPU ? tiling->margin : TILE_MARGIN;
  tile->pitch = bytes + 2 * tile->margin;
  tile->above = tiling->above;
  tile->layer_rows = tiling->rows;
  tile->full_layers = tiling->full_layers;
  tile->replicates = tiling->replicates;
  tile->filters = sheet->role == FILTERED;
  tile->shape.step = sheet->step;
  tile->shape.is_usual = false;
  tile->shape.radius_x = tile->filters ? tiling->radius_x[sheet->halved_x] : 0;
  tile->shape.radius_y = tile->filters ? tiling->radius_y[sheet->halved_y] : 0;
  tile->reach_x = tile->shape.radius_x * sheet->step * tiling->rounds;
  tile->reach_y = tile->shape.radius_y * tiling->rounds;
  tile->next_input =
      (size_t)address_in(sheet, INPUT, tile->x * tile->rows, tile->y + tile->rows + tile->reach_y);
  tile->next_output = (size_t)address_in(sheet, OUTPUT, tile->x * tile->rows, tile->y + tile->rows);
}

/* The tile's first sample in a layer. Those after the full ones have no rows above and below. */
INLINE IN_TILE uchar *layer_of(const Tile *tile, int layer) {
  int halos = min(2 * layer + 1, 2 * tile->full_layers);
  return tile->memory + (layer + 1) * LAYER_GAP + tile->margin +
         (layer * tile->layer_rows + halos * tile->above) * tile->pitch;
}

/* `at` is a spot in a layer, or a whole number of rows from one. */
INLINE Uints pack_at(IN_TILE const uchar *at) {
  return *(IN_TILE const Uints *)at;
}

INLINE void put_pack(IN_TILE uchar *at, Uints pack) {
  *(IN_TILE Uints *)at = pack;
}

/* The pack that starts any number of bytes from `at`. */
INLINE Uints pack_beside(IN_TILE const uchar *at, int bytes) {
#if TUNE_CPU
  return ((const LoosePack *)(at + bytes))->pack;
#else
  __local const uint *words = (__local const uint *)(at + (bytes & ~3));
  return (uint)(upsample(words[1], words[0]) >> (bytes & 3) * 8);
#endif
}

/* Values too wide for a pack go into PHASES layers from `first` on, a phase in each. This finds the
 * values that lie `bytes` from a phase of a spot. */
INLINE IN_TILE uchar *place_of_phase(const Tile *tile, int first, int spot, uint phase, int bytes) {
  int from = (int)phase * SAMPLE_BYTES + bytes;
  return layer_of(tile, first + (from & 3) / SAMPLE_BYTES) + spot + (from & ~3);
}

INLINE Uints phase_beside(const Tile *tile, int first, int spot, uint phase, int bytes) {
  IN_TILE const uchar *at = place_of_phase(tile, first, spot, phase, bytes);
  return TUNE_CPU ? pack_beside(at, 0) : pack_at(at);
}

/* For small numbers, where it is exact. A GPU has no instruction that divides integers. */
INLINE int small_quotient(int value, int divisor) {
  return (int)((value + 0.5f) * native_recip((float)divisor));
}

/* Runs a statement for this work-item's share of the spots in the tile, and in as many bytes and
 * rows around it. Spots may overlap if there are such rows. */
#if TUNE_CPU
#define FOR_EACH_SPOT(spot, tile, around_x, around_y)                                              \
  for (int end_y = (tile)->rows + (around_y), y_ = -(around_y); (tile)->filters && y_ < end_y;     \
       y_ += ROWS)                                                                                 \
    ROLLED_FOR (int row_ = min(y_, end_y - ROWS) * (tile)->pitch,                                  \
                spot = row_ - round_up_to(around_x, PACK_BYTES);                                   \
                spot < row_ + (tile)->bytes + (around_x);                                          \
                fetch_ahead(tile, y_ * (tile)->bytes + (spot - row_) * ROWS), spot += PACK_BYTES)

/* While a row of tiles is filtered, its stages ask for the next one's memory, in the order in which
 * that lies. Each tile has a share as large as itself. */
INLINE void fetch_ahead(const Tile *tile, int offset) {
#if HAVE_AVX2
  UNROLLED_FOR (line, (ROWS * PACK_BYTES + 63) / 64) {
    __builtin_prefetch((const void *)(tile->next_input + offset + 64 * line), 0, 2);
    __builtin_prefetch((const void *)(tile->next_output + offset + 64 * line), 0, 2);
  }
#endif
}

#else
#define FOR_EACH_SPOT(spot, tile, around_x, around_y)                                              \
  ROLLED_FOR (int i_ = get_local_id(0), spot; spot_number(tile, around_x, around_y, i_, &spot);    \
              i_ += GROUP)

INLINE bool spot_number(const Tile *tile, int around_x, int around_y, int number, int *spot) {
  int left = around_x + 3 >> 2, columns = TILE_BYTES / 4 + 2 * left;
  int row = left ? small_quotient(number, columns) : (uint)number / (TILE_BYTES / 4);
  int y = row * ROWS - around_y, end_y = tile->rows + around_y;
  *spot = (around_y ? min(y, end_y - ROWS) : y) * tile->pitch + (number - row * columns - left) * 4;
  return tile->filters && y < end_y;
}
#endif

/* Runs a statement, which has no barrier, with `shape` as the tile's. For small filters on a GPU,
 * the host defines that of the first sheet as USUAL_STEP and USUAL_RADIUS. The statement then has a
 * second copy with constants, whose loops unroll and share their loads. */
#define WITH_SHAPE(tile, statement)                                                                \
  if (USUAL_RADIUS && (tile)->shape.step == USUAL_STEP &&                                          \
      (tile)->shape.radius_x == USUAL_RADIUS && (tile)->shape.radius_y == USUAL_RADIUS) {          \
    const Shape shape = {USUAL_STEP, USUAL_RADIUS, USUAL_RADIUS, true};                            \
    statement;                                                                                     \
  } else {                                                                                         \
    const Shape shape = {(tile)->shape.step, (tile)->shape.radius_x, (tile)->shape.radius_y};      \
    statement;                                                                                     \
  }

INLINE int inside(const Tile *tile, int i, int size) {
  return tile->replicates ? clamp(i, 0, size - 1) : mirrored(i, size);
}

/* What whole chunks leave out: the samples beyond the sheet's ends, and those from `first_single`
 * on. Work-items go down the columns, of which there are usually very few. */
INLINE void load_singles(const Tile *tile, uint frame, IN_TILE uchar *layer, int first_single) {
  const Sheet *sheet = &tile->sheet;
  const int spread = GROUP < 32 ? GROUP : 32;
  int on_left = max(tile->reach_x - tile->x, 0);
  int end = min(tile->x + tile->bytes, sheet->bytes) + tile->reach_x;
  ROLLED_FOR (int i = get_local_id(0) / spread * SAMPLE_BYTES;
              i < on_left + max(end - first_single, 0); i += GROUP / spread * SAMPLE_BYTES) {
    int x = i < on_left ? i - on_left : first_single + i - on_left;
    int pixel = (x + tile->reach_x) / sheet->step - tile->reach_x / sheet->step;
    int from = x + (inside(tile, pixel, sheet->bytes / sheet->step) - pixel) * sheet->step;
    ROLLED_FOR (int y = (int)(get_local_id(0) % spread) - tile->reach_y;
                y < tile->rows + tile->reach_y; y += spread)
      *(IN_TILE Sample *)(layer + y * tile->pitch + x - tile->x) =
          load_single(sheet, frame, from, inside(tile, tile->y + y, sheet->rows));
  }
}

/* Whether a frame's samples are the levels themselves. */
INLINE bool is_plain(const Sheet *sheet, uint frame) {
#if TABLES
  if ((frame == INPUT ? &sheet->before : frame == OUTPUT ? &sheet->after : &sheet->of_other)->any)
    return false;
#endif
  return SAMPLE_BYTES == 1 || (sheet->stored_maximum[frame] == 0xffff && !sheet->big_endian[frame]);
}

INLINE bool stores_only_levels(const Sheet *sheet) {
  return sheet->kept_lane < 0 && sheet->role != NEUTRALIZED;
}

#if TUNE_CPU

INLINE void load_chunks(const Tile *tile, uint frame, uchar *to, int left, int right) {
  const Sheet *sheet = &tile->sheet;
  int whole = is_plain(sheet, frame) ? min(right, sheet->bytes - tile->x - PACK_BYTES + 1) : left;
  for (int y = -tile->reach_y; y < tile->rows + tile->reach_y; y++) {
    int row = inside(tile, tile->y + y, sheet->rows), x = left;
    __global const uchar *from = address_in(sheet, frame, tile->x, row);
    ROLLED_FOR (; x < whole; x += PACK_BYTES)
      put_pack(to + y * tile->pitch + x, ((__global const LoosePack *)(from + x))->pack);
    ROLLED_FOR (; x < right; x += PACK_BYTES)
      load_chunk(sheet, frame, tile->x + x, row, (Uints *)(to + y * tile->pitch + x));
  }
}

INLINE void store_chunks(const Tile *tile, const uchar *from, int left, int right, int bottom) {
  const Sheet *sheet = &tile->sheet;
  bool copies = is_plain(sheet, OUTPUT) && stores_only_levels(sheet);
  for (int y = 0; y < bottom; y++) {
    __global uchar *to = address_in(sheet, OUTPUT, tile->x, tile->y + y);
    int x = left;
    ROLLED_FOR (; copies && x + PACK_BYTES <= right; x += PACK_BYTES)
      ((__global LoosePack *)(to + x))->pack = pack_at(from + y * tile->pitch + x);
    ROLLED_FOR (; x < right; x += PACK_BYTES) {
      Uints chunk = pack_at(from + y * tile->pitch + x);
      store_chunk(sheet, tile->x + x, tile->y + y, &chunk);
    }
  }
}

#else

/* The chunks that a work-item asks for before it waits for the first. */
#define CHUNKS_IN_FLIGHT 4

/* Whether every chunk of a frame is a uint4 of levels. */
INLINE bool is_plain_and_aligned(const Sheet *sheet, uint frame) {
  return is_plain(sheet, frame) &&
         ((uint)(size_t)sheet->memory[frame] | sheet->stride[frame]) % CHUNK_BYTES == 0;
}

/* A work-item keeps to one column of chunks. No row is mirrored twice. */
INLINE void copy_chunks_in(const Tile *tile, uint frame, __local uchar *to, int left, int right) {
  const uint columns = (TILE_BYTES + 2 * TILE_MARGIN) / CHUNK_BYTES,
             apart = columns <= GROUP ? GROUP / columns : 1;
  int x = get_local_id(0) % columns * CHUNK_BYTES - TILE_MARGIN, last = tile->sheet.rows - 1;
  int end = x >= left && x < right && get_local_id(0) < columns * apart ? tile->rows + tile->reach_y
                                                                        : INT_MIN;
  ROLLED_FOR (int first = get_local_id(0) / columns - tile->reach_y; first < end;
              first += CHUNKS_IN_FLIGHT * apart) {
    uint4 chunks[CHUNKS_IN_FLIGHT];
    UNROLLED_FOR (i, CHUNKS_IN_FLIGHT) {
      int row = tile->y + min(first + (int)(i * apart), end - 1);
      row = tile->replicates ? clamp(row, 0, last) : min((int)abs(row), 2 * last - row);
      chunks[i] = *(__global const uint4 *)address_in(&tile->sheet, frame, tile->x + x, row);
    }
    UNROLLED_FOR (i, CHUNKS_IN_FLIGHT)
      if (first + (int)(i * apart) < end)
        *(__local uint4 *)(to + (first + (int)(i * apart)) * tile->pitch + x) = chunks[i];
  }
}

INLINE void load_chunks(const Tile *tile, uint frame, __local uchar *to, int left, int right) {
  const uint columns = (TILE_BYTES + 2 * TILE_MARGIN) / CHUNK_BYTES;
  if (columns <= GROUP && is_plain_and_aligned(&tile->sheet, frame) &&
      tile->sheet.rows > tile->reach_y + 4) {
    copy_chunks_in(tile, frame, to, left, right);
    return;
  }
  ROLLED_FOR (uint i = get_local_id(0); i < columns * (tile->rows + 2 * tile->reach_y);
              i += GROUP) {
    int x = i % columns * CHUNK_BYTES - TILE_MARGIN, y = i / columns - tile->reach_y;
    Uints chunk[CHUNK_PACKS];
    if (x < left || x >= right)
      continue;
    load_chunk(&tile->sheet, frame, tile->x + x, inside(tile, tile->y + y, tile->sheet.rows),
               chunk);
    *(__local uint4 *)(to + y * tile->pitch + x) = (uint4)(chunk[0], chunk[1], chunk[2], chunk[3]);
  }
}

INLINE void store_chunks(const Tile *tile, __local const uchar *from, int left, int right,
                         int bottom) {
  const uint columns = TILE_BYTES / CHUNK_BYTES;
  const Sheet *sheet = &tile->sheet;
  if (columns <= GROUP && is_plain_and_aligned(sheet, OUTPUT) && stores_only_levels(sheet) &&
      right % CHUNK_BYTES == 0) {
    int x = get_local_id(0) % columns * CHUNK_BYTES;
    ROLLED_FOR (int y = get_local_id(0) / columns; x >= left && x < right && y < bottom;
                y += GROUP / columns)
      *(__global uint4 *)address_in(sheet, OUTPUT, tile->x + x, tile->y + y) =
          *(__local const uint4 *)(from + y * tile->pitch + x);
    return;
  }
  ROLLED_FOR (uint i = get_local_id(0); i < columns * bottom; i += GROUP) {
    int x = i % columns * CHUNK_BYTES, y = i / columns;
    uint4 words = *(__local const uint4 *)(from + y * tile->pitch + x);
    Uints chunk[CHUNK_PACKS] = {words.x, words.y, words.z, words.w};
    if (x >= left && x < right)
      store_chunk(sheet, tile->x + x, tile->y + y, chunk);
  }
}

#endif

/* Fills a full layer from INPUT or OTHER. It ends with a barrier. */
INLINE void load_tile(const Tile *tile, uint frame, int layer) {
  const Sheet *sheet = &tile->sheet;
  /* On a GPU, a part of a chunk would be written over by two work-items. */
  int first_single = TUNE_CPU ? sheet->bytes : sheet->bytes & -CHUNK_BYTES;
  if (sheet->role != NEUTRALIZED) {
    load_chunks(tile, frame, layer_of(tile, layer),
                max(-round_up_to(tile->reach_x, CHUNK_BYTES), -tile->x),
                min(tile->bytes + tile->reach_x, first_single - tile->x));
    load_singles(tile, frame, layer_of(tile, layer), first_single);
  }
  group_barrier();
}

/* It starts with a barrier. */
INLINE void store_tile(const Tile *tile, int layer) {
  group_barrier();
  store_chunks(tile, layer_of(tile, tile->filters ? layer : 0), 0,
               min(tile->bytes, tile->sheet.bytes - tile->x),
               min(tile->rows, tile->sheet.rows - tile->y));
}

/* A spot's rows into a layer. */
INLINE void put_spot(const Tile *tile, IN_TILE uchar *at, const Uints *packs) {
  UNROLLED_FOR (row, ROWS)
    put_pack(at + (int)row * tile->pitch, packs[row]);
}

#endif
