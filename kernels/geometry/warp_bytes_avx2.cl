/* SPDX-License-Identifier: MIT */
/* Part of warp_bytes.cl. Each pixel takes a pair of bytes from every row of the window, and keeps
 * those of two rows. */

#define POSITION_UNIT 1.0f /* samples */

INLINE Lanes share_of(const Positions *positions) {
  return AS_LANES(__builtin_astype(positions->fraction, ushort16) >> (ushort)1);
}

INLINE Lanes mix_window(__global const uchar *from, size_t stride, const Positions *x,
                        const Positions *y) {
  Uints indices = __builtin_astype((x->whole & 31) * 0x0101 + 0x7170, Uints);
  Bytes rows[WIDE_WINDOW_ROWS];
  UNROLLED_FOR (row, WIDE_WINDOW_ROWS)
    rows[row] = AS_BYTES(pick_in_32(from + row * stride, indices));
  Lanes mixed[2];
  UNROLLED_FOR (row, 2) {
    Bytes pairs = rows[row];
    UNROLLED_FOR (below, WIDE_WINDOW_ROWS - 2)
      pairs = blend(pairs, rows[row + 1 + below], AS_BYTES((y->whole & 3) > (short)below));
    mixed[row] = mix_lanes(level_in_pairs(AS_LANES(pairs), 0), level_in_pairs(AS_LANES(pairs), 1),
                           share_of(x));
  }
  return mix_lanes(mixed[0], mixed[1], share_of(y));
}
