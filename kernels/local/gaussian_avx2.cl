/* SPDX-License-Identifier: MIT */
/* Part of gaussian.cl, with the same results: for bytes side by side, where one instruction weighs
 * two of them. It takes signed bytes, so levels are 128 lower in the sums and the second layer. */

typedef char SignedBytes __attribute__((vector_size(32)));
typedef short Shorts __attribute__((vector_size(32)));

#define SIGN_BITS 0x80808080u
#define as_signed_bytes(vector) __builtin_astype(vector, SignedBytes)
#define as_shorts(vector) __builtin_astype(vector, Shorts)

/* A word has two neighbouring taps' weights, twice. `late` starts a tap before `early`. */
typedef struct {
  uint early[MOST_WEIGHTS], late[MOST_WEIGHTS];
} PairedWeights;

INLINE void pair_weights(const ushort *weights, int radius, PairedWeights *paired) {
  uint before = 0;
  ROLLED_FOR (int i = 0; i <= radius; i++) {
    uint first = weights[abs(2 * i - radius)];
    uint second = i < radius ? weights[abs(2 * i + 1 - radius)] : 0;
    paired->early[i] = (first | second << 8) * 0x10001u;
    paired->late[i] = (before | first << 8) * 0x10001u;
    before = second;
  }
}

INLINE Shorts weigh_two(uint weights, SignedBytes pairs) {
  return __builtin_ia32_pmaddubsw256(as_signed_bytes((Uints)weights), pairs);
}

#define FOUR_PAIRS(i) (i), (i) + 32, (i) + 1, (i) + 33, (i) + 2, (i) + 34, (i) + 3, (i) + 35
#define EIGHT_PAIRS(i) FOUR_PAIRS(i), FOUR_PAIRS((i) + 4)

/* A pack and the one below it, in the order that packing them undoes. */
INLINE void pair_rows(const uchar *at, int pitch, SignedBytes *pairs) {
  SignedBytes upper = as_signed_bytes(pack_at(at) ^ SIGN_BITS);
  SignedBytes lower = as_signed_bytes(pack_at(at + pitch) ^ SIGN_BITS);
  pairs[0] = __builtin_shufflevector(upper, lower, EIGHT_PAIRS(0), EIGHT_PAIRS(16));
  pairs[1] = __builtin_shufflevector(upper, lower, EIGHT_PAIRS(8), EIGHT_PAIRS(24));
}

INLINE Shorts rounded_level(Shorts sums) {
  return __builtin_ia32_pmulhrsw256(sums, as_shorts((Uints)0x00800080u));
}

/* The upper two rows of a spot take each pair of rows one turn after the lower two. */
INLINE void blur_pairs_down(const Tile *tile, const ushort *weights) {
  const ptrdiff_t radius = tile->shape.radius_y, pitch = tile->pitch;
  PairedWeights paired;
  pair_weights(weights, radius, &paired);
  FOR_EACH_SPOT (spot, tile, tile->shape.radius_x, 0) {
    const uchar *at = layer_of(tile, 0) + spot - radius * pitch;
    Shorts sums[ROWS][2];
    SignedBytes pairs[2];
    UNROLLED_FOR (row, ROWS)
      sums[row][0] = sums[row][1] = as_shorts((Uints)0);
    pair_rows(at, pitch, pairs);
    ROLLED_FOR (ptrdiff_t i = 0; i <= radius; i++) {
      UNROLLED_FOR (row, ROWS) {
        if (row == 2)
          pair_rows(at += 2 * pitch, pitch, pairs);
        UNROLLED_FOR (side, 2)
          sums[row][side] += weigh_two(row % 2 ? paired.late[i] : paired.early[i], pairs[side]);
      }
    }
    Uints blurred[ROWS];
    UNROLLED_FOR (row, ROWS)
      blurred[row] = as_pack(
          __builtin_ia32_packsswb256(rounded_level(sums[row][0]), rounded_level(sums[row][1])));
    put_spot(tile, layer_of(tile, 1) + spot, blurred);
  }
}

/* Even and odd samples take the same pairs, with weights that lie one tap apart. */
INLINE void blur_pairs_across(const Tile *tile, const ushort *weights) {
  const ptrdiff_t radius = tile->shape.radius_x, pitch = tile->pitch;
  PairedWeights paired;
  pair_weights(weights, radius, &paired);
  FOR_EACH_SPOT (spot, tile, 0, 0) {
    const uchar *at = layer_of(tile, 1) + spot - radius;
    Shorts evens[ROWS], odds[ROWS];
    /* It rounds, and gives the 128 back. */
    UNROLLED_FOR (row, ROWS)
      evens[row] = odds[row] = as_shorts((Uints)SIGN_BITS);
    ROLLED_FOR (ptrdiff_t i = 0; i <= radius; i++, at += 2) {
      UNROLLED_FOR (row, ROWS) {
        SignedBytes pairs = as_signed_bytes(pack_beside(at + row * pitch, 0));
        evens[row] += weigh_two(paired.early[i], pairs);
        odds[row] += weigh_two(paired.late[i], pairs);
      }
    }
    Uints blurred[ROWS];
    UNROLLED_FOR (row, ROWS)
      blurred[row] =
          as_pack(upper_samples(as_pack(evens[row]))) | (as_pack(odds[row]) & ~LOWER_SAMPLES);
    put_spot(tile, layer_of(tile, 0) + spot, blurred);
  }
}

/* With no radius, the one weight would not fit a byte. */
INLINE bool suits_pairs(const Shape *shape) {
  return shape->step == 1 && shape->radius_x > 0 && shape->radius_y > 0;
}
