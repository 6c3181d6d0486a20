/* SPDX-License-Identifier: MIT */
/* Runs a function over every pixel of a raster, in the way that suits the device.
 *
 * The host describes the input with clp_options_add_raster(options, "IN_", ...), and likewise an
 * optional output "OUT_" and an optional second input "AUX_". The including file first defines
 * `State`, and afterwards visit(), which gets and gives the samples of one pixel as stored. */
#include "lib/words.cl"

#ifndef OUT_LANES
#define OUT_LANES 0
#define OUT_BYTES 1
#define OUT_SHIFT 0
#define OUT_SWAP 0
#endif
#ifndef AUX_LANES
#define AUX_LANES 0
#define AUX_BYTES 1
#endif

/* Optional: the rasters are each one aligned row of whole blocks. See clp_walk_is_contiguous(). */
#ifndef CONTIGUOUS
#define CONTIGUOUS 0
#endif

#define IN_PIXEL (IN_LANES * IN_BYTES)
#define OUT_PIXEL (OUT_LANES * OUT_BYTES)
#define AUX_PIXEL (AUX_LANES * AUX_BYTES)
#define IN_MAX ((1u << IN_DEPTH) - 1)

typedef struct {
  __global const uchar *in;
  __global const uchar *aux;
  __global uchar *out;
  ulong in_stride, aux_stride, out_stride;
  uint width, height;
} Rasters;

INLINE void visit(const State *state, const uint *in, const uint *aux, uint *out);

/* In a block, two shifts would compile to a rotation of a word, which Oclgrind cannot run. */
INLINE uint swap_bytes(uint stored) {
  return (ushort)(TUNE_CPU ? stored << 8 | stored >> 8 : stored * 0x10001 >> 8);
}

INLINE uint level_of(uint stored) {
  uint level = (IN_SWAP ? swap_bytes(stored) : stored) >> IN_SHIFT;
  return IN_DEPTH + IN_SHIFT < 8 * IN_BYTES ? min(level, IN_MAX) : level;
}

INLINE uint stored_as(uint level) {
  return OUT_SWAP ? swap_bytes(level << OUT_SHIFT) : level << OUT_SHIFT;
}

/* `weights` are from clp_layout_luma_weights(). */
INLINE uint luma_of(const uint *in, uint4 weights) {
  if (IN_LANES == 1)
    return level_of(in[0]);
  uint sum = 1 << 14;
  UNROLLED_FOR (lane, IN_LANES)
    sum += level_of(in[lane]) * (ushort)lane_of(weights, lane);
  return sum >> 15;
}

INLINE uint read_sample(__global const uchar *row, size_t index, uint bytes) {
  return bytes == 1 ? row[index] : ((__global const ushort *)row)[index];
}

INLINE void write_sample(__global uchar *row, size_t index, uint bytes, uint value) {
  if (bytes == 1)
    row[index] = (uchar)value;
  else
    ((__global ushort *)row)[index] = (ushort)value;
}

/* Rows with no padding are one long row, which keeps wide accesses aligned at any width. */
INLINE Rasters join_rows(Rasters all) {
  if (CONTIGUOUS || (all.in_stride == (ulong)all.width * IN_PIXEL &&
                     all.aux_stride == (ulong)all.width * AUX_PIXEL &&
                     all.out_stride == (ulong)all.width * OUT_PIXEL)) {
    all.width *= all.height;
    all.height = 1;
  }
  return all;
}

/* `count` pixels of one row. */
INLINE Rasters span_at(Rasters all, uint x, uint y, uint count) {
  all.in += y * all.in_stride + (ulong)x * IN_PIXEL;
  all.aux += y * all.aux_stride + (ulong)x * AUX_PIXEL;
  all.out += y * all.out_stride + (ulong)x * OUT_PIXEL;
  all.width = count;
  all.height = 1;
  return all;
}

INLINE void visit_one_by_one(const State *state, Rasters span) {
  for (size_t x = 0; x < span.width; x++) {
    uint in[4], aux[4], out[4];
    UNROLLED_FOR (lane, IN_LANES)
      in[lane] = read_sample(span.in, x * IN_LANES + lane, IN_BYTES);
    UNROLLED_FOR (lane, AUX_LANES)
      aux[lane] = read_sample(span.aux, x * AUX_LANES + lane, AUX_BYTES);
    visit(state, in, aux, out);
    UNROLLED_FOR (lane, OUT_LANES)
      write_sample(span.out, x * OUT_LANES + lane, OUT_BYTES, out[lane]);
  }
}

#if TUNE_CPU

/* A work-item's share of the pixels, as spans:
 *   for (Share share = my_share(all); take_span(&share, &span);) */
typedef struct {
  Rasters all;
  uint next, end;
} Share;

INLINE Share my_share(Rasters all) {
  all = join_rows(all);
  /* Shares start on whole cache lines. */
  uint pixels = all.width * all.height, units = (pixels + 63) / 64;
  uint item = get_global_id(0), items = get_global_size(0);
  Share share = {all, 64 * share_start(units, item, items),
                 min(64 * share_start(units, item + 1, items), pixels)};
  return share;
}

INLINE bool take_span(Share *share, Rasters *span) {
  if (share->next >= share->end)
    return false;
  uint y = share->next / share->all.width, x = share->next - y * share->all.width;
  *span = span_at(share->all, x, y, min(share->all.width - x, share->end - share->next));
  share->next += span->width;
  return true;
}

typedef Share Walk;

INLINE Walk start_walk(Rasters all) {
  return my_share(all);
}

INLINE void finish_walk(const State *state, Walk share) {
  for (Rasters span; take_span(&share, &span);)
    visit_one_by_one(state, span);
}

#else

/* A work-item takes a block: 16 bytes of the widest raster, or as many more as make whole words. */
#if IN_LANES == 3 || OUT_LANES == 3 || AUX_LANES == 3 || (IN_PIXEL | OUT_PIXEL | AUX_PIXEL) == 1
#define BLOCK 16
#elif (IN_PIXEL | OUT_PIXEL | AUX_PIXEL) < 4
#define BLOCK 8
#elif (IN_PIXEL | OUT_PIXEL | AUX_PIXEL) < 8 || ((IN_PIXEL | OUT_PIXEL | AUX_PIXEL) & 1)
#define BLOCK 4
#else
#define BLOCK 2
#endif
#define WORDS(pixel) (BLOCK * (pixel) / 4)

/* A block whose loads have been issued. Issuing them early hides their latency. */
typedef struct {
  Rasters span;
  bool in_words;
  uint in[WORDS(IN_PIXEL)], aux[WORDS(AUX_PIXEL) + 1];
} Block;

/* Past the last block, the span is empty. */
INLINE Block fetch_block(Rasters all, uint index) {
  uint per_row = (all.width + BLOCK - 1) / BLOCK;
  uint y = all.height == 1 ? 0 : index / per_row, x = (index - y * per_row) * BLOCK;
  Block block;
  uint width = CONTIGUOUS ? BLOCK : min(all.width - x, (uint)BLOCK);
  block.span = span_at(all, x, y, index < per_row * all.height ? width : 0);
  size_t addresses = (size_t)block.span.in | (size_t)block.span.aux | (size_t)block.span.out;
  block.in_words = block.span.width == BLOCK && (CONTIGUOUS || addresses % 4 == 0);
  if (block.in_words) {
    load_words(block.in, WORDS(IN_PIXEL), block.span.in);
    load_words(block.aux, WORDS(AUX_PIXEL), block.span.aux);
  }
  return block;
}

/* The number, in reading order, of the first pixel of that block. */
INLINE uint first_pixel_of(Rasters all, uint index) {
  uint per_row = (all.width + BLOCK - 1) / BLOCK;
  return index / per_row * all.width + index % per_row * BLOCK;
}

INLINE void visit_block(const State *state, const Block *block) {
  if (!CONTIGUOUS && !block->in_words) {
    visit_one_by_one(state, block->span);
    return;
  }
  uint out_words[WORDS(OUT_PIXEL) + 1] = {0};
  UNROLLED_FOR (x, BLOCK) {
    uint in[4], aux[4], out[4];
    UNROLLED_FOR (lane, IN_LANES)
      in[lane] = sample_in_words(block->in, x * IN_LANES + lane, IN_BYTES);
    UNROLLED_FOR (lane, AUX_LANES)
      aux[lane] = sample_in_words(block->aux, x * AUX_LANES + lane, AUX_BYTES);
    visit(state, in, aux, out);
    UNROLLED_FOR (lane, OUT_LANES) {
      uint byte = (x * OUT_LANES + lane) * OUT_BYTES;
      out_words[byte / 4] |= out[lane] << (byte % 4 * 8);
    }
  }
  store_words(out_words, WORDS(OUT_PIXEL), block->span.out);
}

typedef struct {
  Rasters all;
  Block block;
} Walk;

INLINE Walk start_walk(Rasters all) {
  Walk started = {join_rows(all)};
  started.block = fetch_block(started.all, get_global_id(0));
  return started;
}

INLINE void finish_walk(const State *state, Walk started) {
  Block block = started.block;
  for (uint index = get_global_id(0); block.span.width > 0;) {
    index += get_global_size(0);
    Block next = fetch_block(started.all, index);
    visit_block(state, &block);
    block = next;
  }
}

#endif

/* A kernel that has to fill local memory first does that between these two steps. */
INLINE void walk(const State *state, Rasters all) {
  finish_walk(state, start_walk(all));
}
