/* SPDX-License-Identifier: MIT */
/* A *sheet* is a plane seen as rows of samples, whatever their components. Neighbours of the same
 * component are `step` bytes apart, so one loop filters gray, NV12's chroma and RGB alike.
 *
 * This file moves a sheet's levels in *chunks* of whole packs, through the tables that the step has
 * taken over. One launch has all the sheets of a frame. The host's side is
 * common/ops/local/sheets.h, which defines SAMPLE_BYTES, TABLES and HAS_OTHER. */
#ifndef SHEETS_CL
#define SHEETS_CL

#include "lib/mirror.cl"
#include "lib/packs.cl"
#include "lib/words.cl"

#define TABLES_IN_VECTORS (TABLES && HAVE_AVX2 && SAMPLE_BYTES == 1)
#if TABLES_IN_VECTORS
#include "lib/bytes_avx2.cl"
#endif

#define CHUNK_PACKS (TUNE_CPU ? 1 : 4)
#define CHUNK_BYTES (CHUNK_PACKS * PACK_BYTES)

/* The frames. */
#define INPUT 0
#define OUTPUT 1
#define OTHER 2

/* What becomes of a sheet. */
#define FILTERED 0
#define COPIED 1
#define NEUTRALIZED 2

#define NO_COLOUR 3

/* As ClpSheetArg. */
typedef struct {
  ulong offset[3];
  uint stride[3];
  int bytes, rows, step;
  uint colours;  /* a byte for each lane: its component, or NO_COLOUR */
  int kept_lane; /* alpha or padding, which is the input's; or -1 */
  uint role;
  uint halved_x, halved_y; /* 1 where it is subsampled */
  uint first_group;
} SheetArg;

/* As ClpSheetsArg. */
typedef struct {
  SheetArg of[4];
  uint stored_maximum[3], shift[3], big_endian[3];
  uint maximum; /* of the levels between the tables */
} Sheets;

typedef struct {
  __global const ushort *of[4]; /* by lane; null keeps it */
  bool any;
#if TABLES_IN_VECTORS
  ByteTable bytes[4];
#endif
} LaneTables;

typedef struct {
  __global uchar *memory[3];
  uint stride[3], stored_maximum[3], shift[3], big_endian[3];
  int bytes, rows, step, kept_lane;
  uint index, group; /* the work-group's sheet, and its number among that sheet's */
  uint role, halved_x, halved_y, maximum;
#if TABLES
  LaneTables before, after, of_other;
#endif
} Sheet;

/* A kernel has SHEET_PARAMS, and OPEN_SHEET(&sheet) gives its work-group's sheet. */
// clang-format off
#define FOUR_PLANES(name) \
  , __global uchar *name##_0, __global uchar *name##_1, __global uchar *name##_2, __global uchar *name##_3
#define PLANE_NUMBER(index, name) \
  ((index) == 0 ? name##_0 : (index) == 1 ? name##_1 : (index) == 2 ? name##_2 : name##_3)
#if HAS_OTHER
#define OTHER_PARAMS FOUR_PLANES(other) LANE_TABLE_PARAMS(of_other)
#define OPEN_OTHER(sheet) OPEN_LANE_TABLES(sheet, of_other)
#define OTHER_PLANE(index) PLANE_NUMBER(index, other)
#else
#define OTHER_PARAMS
#define OPEN_OTHER(sheet)
#define OTHER_PLANE(index) PLANE_NUMBER(index, in)
#endif
#if TABLES
#define LANE_TABLE_PARAMS(name) \
  , __global const ushort *name##_0, __global const ushort *name##_1, __global const ushort *name##_2
#define OPEN_LANE_TABLES(sheet, name) \
  open_lane_tables(&(sheet)->name, sheets.of[(sheet)->index].colours, name##_0, name##_1, name##_2)
#else
#define LANE_TABLE_PARAMS(name)
#define OPEN_LANE_TABLES(sheet, name)
#endif
#define SHEET_PARAMS \
  Sheets sheets FOUR_PLANES(in) FOUR_PLANES(out) \
  LANE_TABLE_PARAMS(before) LANE_TABLE_PARAMS(after) OTHER_PARAMS
#define OPEN_SHEET(sheet) \
  (sheet)->index = sheet_of_group(&sheets); \
  open_sheet(sheet, &sheets, PLANE_NUMBER((sheet)->index, in), PLANE_NUMBER((sheet)->index, out), \
             OTHER_PLANE((sheet)->index)); \
  OPEN_LANE_TABLES(sheet, before); \
  OPEN_LANE_TABLES(sheet, after); \
  OPEN_OTHER(sheet)
// clang-format on

INLINE uint sheet_of_group(const Sheets *sheets) {
  uint group = get_group_id(0);
  return (group >= sheets->of[1].first_group) + (group >= sheets->of[2].first_group) +
         (group >= sheets->of[3].first_group);
}

INLINE void open_sheet(Sheet *sheet, const Sheets *sheets, __global uchar *in, __global uchar *out,
                       __global uchar *other) {
  const SheetArg *arg = &sheets->of[sheet->index];
  UNROLLED_FOR (frame, 3) {
    sheet->memory[frame] = (frame == INPUT    ? in
                            : frame == OUTPUT ? out
                                              : other) +
                           arg->offset[frame];
    sheet->stride[frame] = arg->stride[frame];
    sheet->stored_maximum[frame] = sheets->stored_maximum[frame];
    sheet->shift[frame] = sheets->shift[frame];
    sheet->big_endian[frame] = sheets->big_endian[frame];
  }
  sheet->bytes = arg->bytes;
  sheet->rows = arg->rows;
  sheet->step = arg->step;
  sheet->kept_lane = arg->kept_lane;
  sheet->group = get_group_id(0) - arg->first_group;
  sheet->role = arg->role;
  sheet->halved_x = arg->halved_x;
  sheet->halved_y = arg->halved_y;
  sheet->maximum = sheets->maximum;
}

INLINE void open_lane_tables(LaneTables *tables, uint colours, __global const ushort *first,
                             __global const ushort *second, __global const ushort *third) {
  tables->any = false;
  UNROLLED_FOR (lane, 4) {
    uint c = colours >> 8 * lane & 0xff;
    tables->of[lane] = c == 0 ? first : c == 1 ? second : c == 2 ? third : 0;
    tables->any |= tables->of[lane] != 0;
  }
#if TABLES_IN_VECTORS
  ROLLED_FOR (uint lane = 0; lane < 4; lane++) {
    uchar values[256];
    if (!tables->of[lane])
      continue;
    for (uint i = 0; i < 256; i++)
      values[i] = tables->of[lane][i];
    load_byte_table(&tables->bytes[lane], values);
  }
#endif
}

/* The lane of the sample at byte `x`. */
INLINE uint lane_at(int step, uint x) {
  return step == 3 * SAMPLE_BYTES ? x / SAMPLE_BYTES % 3 : (x & step - 1) / SAMPLE_BYTES;
}

INLINE uint through_table(const LaneTables *tables, uint lane, uint level) {
  __global const ushort *table = TUNE_CPU    ? tables->of[lane]
                                 : lane == 0 ? tables->of[0]
                                 : lane == 1 ? tables->of[1]
                                 : lane == 2 ? tables->of[2]
                                             : tables->of[3];
  return table ? table[level] : level;
}

#if TABLES_IN_VECTORS

#define THRICE(a) a a a
static __constant uchar lanes_in_turn[3][36] = {{THRICE(THRICE("\0\1\0\1"))},
                                                {THRICE(THRICE("\0\1\2")) THRICE("\0\1\2")},
                                                {THRICE(THRICE("\0\1\2\3"))}};

INLINE Uints through_tables(const LaneTables *tables, int step, int x, Uints pack) {
  Bytes *halves = (Bytes *)&pack;
  if (step == 1) {
    UNROLLED_FOR (i, PACK_BYTES / 32)
      halves[i] = look_up_bytes(&tables->bytes[0], halves[i]);
    return pack;
  }
  ROLLED_FOR (uint i = 0; i < PACK_BYTES / 32; i++) {
    Bytes lanes = *(__constant Bytes *)(lanes_in_turn[step - 2] + lane_at(step, x + 32 * i));
    ROLLED_FOR (int lane = 0; lane < step; lane++)
      if (tables->of[lane])
        halves[i] =
            lanes == (uchar)lane ? look_up_bytes(&tables->bytes[lane], halves[i]) : halves[i];
  }
  return pack;
}

#elif TUNE_CPU

INLINE Uints through_tables(const LaneTables *tables, int step, int x, Uints pack) {
  union {
    Uints pack;
    Sample samples[PACK_SAMPLES];
  } levels = {pack};
  ROLLED_FOR (int first = 0; first < step / SAMPLE_BYTES; first++) {
    __global const ushort *table = tables->of[lane_at(step, x + first * SAMPLE_BYTES)];
    ROLLED_FOR (int i = first; table && i < PACK_SAMPLES; i += step / SAMPLE_BYTES)
      levels.samples[i] = table[levels.samples[i]];
  }
  return levels.pack;
}

#else

INLINE Uints through_tables(const LaneTables *tables, int step, int x, Uints pack) {
  Uints result = 0;
  if (step == SAMPLE_BYTES) {
    UNROLLED_FOR (phase, PHASES)
      result |= (uint)tables->of[0][phase_of(pack, phase)] << phase * SAMPLE_BITS;
    return result;
  }
  UNROLLED_FOR (phase, PHASES)
    result |= through_table(tables, lane_at(step, x + phase * SAMPLE_BYTES), phase_of(pack, phase))
              << phase * SAMPLE_BITS;
  return result;
}

#endif

INLINE Uints swap_pairs(Uints pack) {
  return (pack >> 8 & 0x00ff00ffu) | (pack << 8 & 0xff00ff00u);
}

INLINE Uints at_most(Uints pack, uint maximum) {
  Samples samples = as_samples(pack), top = (Samples)((Sample)maximum);
  return SAMPLE_BYTES == 1 ? pack : as_pack(samples < top ? samples : top);
}

INLINE Uints levels_of_stored(const Sheet *sheet, uint frame, Uints pack) {
  if (SAMPLE_BYTES == 1)
    return pack;
  if (sheet->big_endian[frame])
    pack = swap_pairs(pack);
  uint shift = sheet->shift[frame];
  return at_most(pack >> shift & pack_of_level(0xffffu >> shift), sheet->stored_maximum[frame]);
}

INLINE Uints stored_of_levels(const Sheet *sheet, Uints pack) {
  if (SAMPLE_BYTES == 1)
    return pack;
  return sheet->big_endian[OUTPUT] ? swap_pairs(pack) : pack << sheet->shift[OUTPUT];
}

INLINE __global uchar *address_in(const Sheet *sheet, uint frame, int x, int y) {
  return sheet->memory[frame] + (uint)y * (size_t)sheet->stride[frame] + (uint)x;
}

/* A chunk as it is stored, of which only `count` bytes may exist. */
INLINE void load_stored(__global const uchar *from, int count, Uints *chunk) {
#if TUNE_CPU
  union {
    Uints pack;
    uchar bytes[PACK_BYTES];
  } part;
  if (RARELY(count < PACK_BYTES)) {
    part.pack = 0;
    ROLLED_FOR (int i = 0; i < count; i++)
      part.bytes[i] = from[i];
    chunk[0] = part.pack;
  } else {
    chunk[0] = ((__global const LoosePack *)from)->pack;
  }
#else
  if (count >= CHUNK_BYTES && (size_t)from % 4 == 0) {
    load_words(chunk, CHUNK_PACKS, from);
    return;
  }
  uint4 words = 0;
  ROLLED_FOR (int at = 0; at < CHUNK_BYTES; at += 4) {
    words = (uint4)(words.yzw, 0);
    UNROLLED_FOR (i, 4)
      words.w |= (uint)from[min(at + (int)i, count - 1)] << 8 * i;
  }
  UNROLLED_FOR (i, CHUNK_PACKS)
    chunk[i] = lane_of(words, i);
#endif
}

INLINE void store_stored(const Uints *chunk, __global uchar *to, int count) {
#if TUNE_CPU
  if (RARELY(count < PACK_BYTES)) {
    union {
      Uints pack;
      uchar bytes[PACK_BYTES];
    } part = {chunk[0]};
    ROLLED_FOR (int i = 0; i < count; i++)
      to[i] = part.bytes[i];
  } else {
    ((__global LoosePack *)to)->pack = chunk[0];
  }
#else
  if (count >= CHUNK_BYTES && (size_t)to % 4 == 0) {
    store_words(chunk, CHUNK_PACKS, to);
    return;
  }
  uint4 words = (uint4)(chunk[0], chunk[1], chunk[2], chunk[3]);
  ROLLED_FOR (int at = 0; at < CHUNK_BYTES; at += 4) {
    UNROLLED_FOR (i, 4)
      if (at + (int)i < count)
        to[at + i] = words.x >> 8 * i;
    words = words.yzwx;
  }
#endif
}

/* Turns what load_stored() gave for byte `x` into levels. */
INLINE void make_levels(const Sheet *sheet, uint frame, int x, Uints *chunk) {
  UNROLLED_FOR (i, CHUNK_PACKS)
    chunk[i] = levels_of_stored(sheet, frame, chunk[i]);
#if TABLES
  const LaneTables *tables = frame == INPUT ? &sheet->before : &sheet->of_other;
  if (tables->any)
    UNROLLED_FOR (i, CHUNK_PACKS)
      chunk[i] = through_tables(tables, sheet->step, x + i * PACK_BYTES, chunk[i]);
#endif
}

/* The levels of the chunk that starts at byte `x` of INPUT or OTHER. Beyond the row's end they are
 * anything. */
INLINE void load_chunk(const Sheet *sheet, uint frame, int x, int y, Uints *chunk) {
  load_stored(address_in(sheet, frame, x, y), sheet->bytes - x, chunk);
  make_levels(sheet, frame, x, chunk);
}

/* One level, as load_chunk() gives it. */
INLINE uint load_single(const Sheet *sheet, uint frame, int x, int y) {
  uint level = *(__global const Sample *)address_in(sheet, frame, x, y);
  if (SAMPLE_BYTES == 2)
    level = sheet->big_endian[frame]
                ? level * 0x10001u >> 8 & 0xffffu
                : min(level >> sheet->shift[frame], sheet->stored_maximum[frame]);
#if TABLES
  level = through_table(frame == INPUT ? &sheet->before : &sheet->of_other, lane_at(sheet->step, x),
                        level);
#endif
  return level;
}

/* All ones in the kept lane of the pack at byte `x`. */
INLINE Uints kept_bits(const Sheet *sheet, int x) {
  Uints bits = SAMPLE_MASK << sheet->kept_lane % PHASES * SAMPLE_BITS;
  return SAMPLE_BYTES == 1                                    ? bits
         : (LANE_NUMBERS + x / 4 & 1) == sheet->kept_lane / 2 ? bits
                                                              : (Uints)0;
}

/* Stores a chunk as it is, but for the kept lane, which it changes to the input's. */
INLINE void store_beside_kept(const Sheet *sheet, int x, int y, Uints *chunk) {
  if (sheet->kept_lane >= 0) {
    Uints input[CHUNK_PACKS];
    load_stored(address_in(sheet, INPUT, x, y), sheet->bytes - x, input);
    UNROLLED_FOR (i, CHUNK_PACKS)
      chunk[i] ^= (chunk[i] ^ input[i]) & kept_bits(sheet, x + i * PACK_BYTES);
  }
  store_stored(chunk, address_in(sheet, OUTPUT, x, y), sheet->bytes - x);
}

/* Changes `chunk`. That of a NEUTRALIZED sheet is not looked at. */
INLINE void store_chunk(const Sheet *sheet, int x, int y, Uints *chunk) {
  if (sheet->role == NEUTRALIZED)
    UNROLLED_FOR (i, CHUNK_PACKS)
      chunk[i] = pack_of_level(sheet->maximum / 2 + 1);
#if TABLES
  if (sheet->after.any)
    UNROLLED_FOR (i, CHUNK_PACKS)
      chunk[i] = through_tables(&sheet->after, sheet->step, x + i * PACK_BYTES,
                                at_most(chunk[i], sheet->maximum));
#endif
  UNROLLED_FOR (i, CHUNK_PACKS)
    chunk[i] = stored_of_levels(sheet, chunk[i]);
  store_beside_kept(sheet, x, y, chunk);
}

#endif
