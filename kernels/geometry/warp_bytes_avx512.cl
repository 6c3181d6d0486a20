/* SPDX-License-Identifier: MIT */
/* Part of warp_bytes.cl. Of two neighbours, one is always in an even column and the other in an odd
 * one, and so with rows. So each of a pixel's four taps is one permute of two rows' 16-bit words.
 */

#define POSITION_UNIT 2.0f /* samples */

/* Along one axis: the pairs of samples that hold each pixel's even and odd tap. */
typedef struct {
  Lanes even_pair, odd_pair; /* in the low bits */
  Lanes odd_share;
} Taps;

INLINE void find_taps(const Positions *positions, Taps *taps) {
  Lanes is_past_odd = positions->fraction >> 15;
  taps->odd_pair = positions->whole;
  taps->even_pair = positions->whole - is_past_odd;
  taps->odd_share = positions->fraction ^ is_past_odd;
}

/* In the row at `from` where `pair` is 0, and two rows further down where it is 1. */
INLINE Lanes mix_across(__global const uchar *from, size_t stride, Lanes pair, const Taps *across) {
  Lanes first = *(__global const Lanes *)from,
        second = *(__global const Lanes *)(from + 2 * stride);
  Lanes even = __builtin_ia32_vpermi2varhi512(first, (pair << 5) + across->even_pair, second);
  Lanes odd = __builtin_ia32_vpermi2varhi512(first, (pair << 5) + across->odd_pair, second);
  return mix_lanes(level_in_pairs(even, 0), level_in_pairs(odd, 1), across->odd_share);
}

INLINE Lanes mix_window(__global const uchar *from, size_t stride, const Positions *x,
                        const Positions *y) {
  Taps across, down;
  find_taps(x, &across);
  find_taps(y, &down);
  return mix_lanes(mix_across(from, stride, down.even_pair, &across),
                   mix_across(from + stride, stride, down.odd_pair, &across), down.odd_share);
}
