/* SPDX-License-Identifier: MIT */
/* Converts a frame whose pixels stay where they are, with the results of resample.cl and several
 * times its speed. The host defines UP_SITING for chroma that is spread over pixels, and
 * DOWN_SITING for chroma that is gathered from them. */
#include "lib/base.cl"

/* Only relighting has enough arithmetic to gain from the widest vectors. */
#if HAVE_AVX512 && RELIGHTS
#define WIDTH 16
#endif

/* A CPU relights a block's four vectors of pixels and its chroma together. */
#if TUNE_CPU && RELIGHTS
#define MOST_AT_ONCE 5
#endif

#include "geometry/finish.cl"

#define SITING_NEAREST 0
#define SITING_LEFT 1
#define SITING_CENTRE 2

#define COLUMNS                                                                                    \
  (COLUMNS_OF(IN_FORM) > COLUMNS_OF(OUT_FORM) ? COLUMNS_OF(IN_FORM) : COLUMNS_OF(OUT_FORM))
#define ROWS (ROWS_OF(IN_FORM) > ROWS_OF(OUT_FORM) ? ROWS_OF(IN_FORM) : ROWS_OF(OUT_FORM))

/* The row of 4:2:0 chroma that is mixed into `row` for the upper (0) or lower (1) of its pixels. */
INLINE int far_chroma_row(const Image *in, int row, uint which) {
  return which ? min(row + 1, in->chroma_rows - 1) : max(row - 1, 0);
}

INLINE float far_chroma_share(const Job *job, uint which) {
  return which ? job->numbers->far_chroma.y : job->numbers->far_chroma.x;
}

#define IS_PACKED_RGB(form) (PLANES_OF(form) == 1 && LANES_OF(form) >= 3)
#define FITS_SHORTS                                                                                \
  (HAVE_AVX2 && BYTES_OF(IN_FORM) == 1 && BYTES_OF(OUT_FORM) == 1 && !RELIGHTS && !DITHERS &&      \
   !KEEPS_ALPHA)

#if FITS_SHORTS && IS_SUBSAMPLED(IN_FORM) && IS_PACKED_RGB(OUT_FORM)
#include "geometry/to_rgb_avx2.cl"
#elif FITS_SHORTS && IS_PACKED_RGB(IN_FORM) && ROWS_OF(OUT_FORM) == 2 && !HAS_FOURTH(OUT_FORM)
#include "geometry/from_rgb_avx2.cl"
#else
#include "geometry/convert_any.cl"
#endif
