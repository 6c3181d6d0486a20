/* SPDX-License-Identifier: MIT */
/* Part of count.cl: each work-item counts its share alone and then adds what it found.
 *
 * A count costs a store, so bytes are counted in pairs, which halves them. The 65536 counters are
 * narrow, to stay in the cache, and one that wraps is carried to the totals. */

#define LOCAL_BINS 1
#define CHUNK 2048
#define SCRATCH_PER_ITEM (128 << 10) /* as in common/fusion/histogram.c */

/* Below this many samples, clearing and folding the pair counters costs more than it saves. */
#define FEWEST_FOR_PAIRS 32768

#if TALLIED
typedef uchar Level;
#else
typedef ushort Level;
#endif

typedef struct {
  uint unused;
} State;

#include "lib/walk.cl"

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out) {}

typedef struct {
  __global Level *narrow;
  __global uint *totals;
  uint wide[256];
  bool in_pairs;
} Counters;

typedef struct __attribute__((packed)) {
  ulong value;
} Word;

INLINE void add_count(Counters *counters, uint level, uint count) {
  if (TALLIED)
    counters->wide[level] += count;
  else
    atomic_add(&counters->totals[level], count);
}

/* `key` is a pair of bytes, or one deep level. */
INLINE void add_key(Counters *counters, uint key, uint count) {
  add_count(counters, TALLIED ? key & 255 : key, count);
  if (TALLIED)
    add_count(counters, key >> 8, count);
}

/* Counts 16 keys. Counting one key over and over would wait on each store, so flat runs are
 * gathered in `*run` and added at once. */
INLINE void count_words(Counters *counters, ulong4 words, uint *run_key, uint *run) {
  __global Level *narrow = counters->narrow;
  ulong flat = (words.x & 0xffff) * 0x0001000100010001;
  if (RARELY(words.x == flat && words.y == flat && words.z == flat && words.w == flat)) {
    if ((words.x & 0xffff) != *run_key) {
      add_key(counters, *run_key, *run);
      *run_key = words.x & 0xffff;
      *run = 0;
    }
    *run += 16;
    return;
  }
  ulong each[4] = {words.x, words.y, words.z, words.w};
  UNROLLED_FOR (i, 16) {
    uint key = (ushort)(each[i / 4] >> 16 * (i % 4));
    if (RARELY(++narrow[key] == 0))
      add_key(counters, key, 1u << 8 * sizeof(Level));
  }
}

INLINE void count_array(Counters *counters, __global const Level *levels, uint count) {
  const uint step = 32 / sizeof(Level);
  uint at = 0, run_key = 0, run = 0;
  for (; (!TALLIED || counters->in_pairs) && at + step <= count; at += step) {
    __global const Word *words = (__global const Word *)(levels + at);
    FETCH_AHEAD(words);
    count_words(counters, (ulong4)(words[0].value, words[1].value, words[2].value, words[3].value),
                &run_key, &run);
  }
  if (run)
    add_key(counters, run_key, run);
  for (; at < count; at++) {
    if (TALLIED)
      counters->wide[levels[at]]++;
    else if (++counters->narrow[levels[at]] == 0)
      add_count(counters, levels[at], 1u << 16);
  }
}

#if HAVE_AVX2 && TALLIED && IN_LANES >= 3 && !EACH
#include "lib/luma_avx2.cl"

/* Returns how many pixels' luma it has put in `chunk`, in any order. */
INLINE uint pick_vectors(Rasters part, uint4 weights, __global Level *chunk) {
  uint x = 0;
  for (; x + VECTOR_REACH <= part.width; x += 32) {
    Bytes pixels[4];
    UNROLLED_FOR (i, 4)
      pixels[i] = load_eight(part.in + IN_LANES * (x + 8 * i));
    *(__global Bytes *)(chunk + x) = luma_of_32(pixels, weights);
  }
  return x;
}
#else
#define pick_vectors(part, weights, chunk) 0
#endif

/* Picking the levels out first is a loop that vectorises. */
INLINE void count_span(Counters *counters, Rasters span, uint4 weights, uint only_lane,
                       __global Level *chunk) {
  if (IN_LANES == 1 && IN_DEPTH == 8 * IN_BYTES && !IN_SWAP) {
    count_array(counters, (__global const Level *)span.in, span.width);
    return;
  }
  for (uint start = 0; start < span.width; start += CHUNK) {
    Rasters part = span_at(span, start, 0, min(span.width - start, (uint)CHUNK));
    for (size_t x = pick_vectors(part, weights, chunk); x < part.width; x++) {
      uint in[4];
      UNROLLED_FOR (lane, IN_LANES)
        in[lane] = read_sample(part.in, x * IN_LANES + lane, IN_BYTES);
      chunk[x] = EACH
                     ? level_of(read_sample(part.in + only_lane * IN_BYTES, x * IN_LANES, IN_BYTES))
                     : luma_of(in, weights);
    }
    count_array(counters, chunk, part.width);
  }
}

INLINE void flush(Counters *counters) {
  __global const Level *narrow = counters->narrow;
  if (!TALLIED) {
    for (uint first = 0; first < LEVELS; first += 16) {
      __global const Word *words = (__global const Word *)(narrow + first);
      if (words[0].value | words[1].value | words[2].value | words[3].value)
        ROLLED_FOR (uint level = first; level < first + 16; level++)
          if (narrow[level])
            add_count(counters, level, narrow[level]);
    }
    return;
  }
  ushort columns[256];
  for (uint first = 0; first < 256; first++)
    columns[first] = 0;
  for (uint second = 0; counters->in_pairs && second < 256; second++) {
    ushort row = 0;
    for (uint first = 0; first < 256; first++) {
      columns[first] += narrow[256 * second + first];
      row += narrow[256 * second + first];
    }
    counters->wide[second] += row;
  }
  for (uint level = 0; level < 256; level++)
    if (counters->wide[level] + columns[level])
      atomic_add(&counters->totals[level], counters->wide[level] + columns[level]);
}

INLINE void count_levels(bool has_pixels, Rasters all, uint4 weights, uint4 rows,
                         __global uint *totals, __local uint *unused, __global uchar *scratch) {
  __global Level *narrow =
      AT(Level, scratch, get_global_id(0) * (SCRATCH_PER_ITEM + CHUNK * sizeof(ushort)));
  __global Level *chunk = AT(Level, narrow, SCRATCH_PER_ITEM);
  for (uint lane = 0; has_pixels && lane < (EACH ? IN_LANES : 1); lane++) {
    uint row = EACH ? lane_of(rows, lane) : 0;
    if (row == NO_ROW)
      continue;
    Share share = my_share(all);
    Counters counters;
    counters.narrow = narrow;
    counters.totals = totals + row;
    counters.in_pairs = share.end - share.next >= FEWEST_FOR_PAIRS;
    clear_words(counters.wide, 256);
    for (uint key = 0; key < (!TALLIED ? LEVELS : counters.in_pairs ? 65536 : 0); key++)
      narrow[key] = 0;
    for (Rasters span; take_span(&share, &span);)
      count_span(&counters, span, weights, lane, chunk);
    flush(&counters);
  }
}
