/* SPDX-License-Identifier: MIT */
/* For filters that go down a sheet further than a tile holds. A work-item takes a *run* of bytes,
 * in one of the *bands* that the kernel parts the sheet into. See clp_run_in_bands(). */
#include "lib/sheets.cl"

/* As in common/ops/local/sheets.c. */
#define RUN_BYTES (TUNE_CPU ? 2048 : CHUNK_BYTES)
#define RUN_PACKS (RUN_BYTES / PACK_BYTES)

/* Gives this work-item's band, which may be past the last, and the first byte of its run. */
INLINE int my_run(const Sheet *sheet, int *x) {
  uint runs = (sheet->bytes + RUN_BYTES - 1) / RUN_BYTES;
  uint item = sheet->group * GROUP + get_local_id(0);
  *x = item % runs * RUN_BYTES;
  return item / runs;
}

INLINE int packs_in_run(const Sheet *sheet, int x) {
  return TUNE_CPU ? min(RUN_PACKS, (sheet->bytes - x + PACK_BYTES - 1) / PACK_BYTES) : RUN_PACKS;
}
