/* SPDX-License-Identifier: MIT */
/* Loads and stores the levels of a frame in any format. A kernel that uses it writes its arithmetic
 * once, on the vectors of vectors.cl. The host's side is common/image/pixels.h.
 *
 * A format's *form* is what changes the shape of the code, and is a constant such as IN_FORM. The
 * rest, such as the order of the components and their depth, is data, so formats share programs.
 *
 * A *block* is WIDTH sites of one row, and a site is `columns` pixels: 1, or 2 where the kernel
 * meets subsampled chroma. Vector i of a block then holds pixel i of each site. */
#ifndef PIXELS_CL
#define PIXELS_CL

#include "lib/sites.cl"

#define BYTES_OF(form) ((form)&7)        /* of a sample */
#define LANES_OF(form) ((form) >> 3 & 7) /* samples for each pixel in the first plane */
#define PLANES_OF(form) ((form) >> 6 & 7)
#define COLUMNS_OF(form) (((form) >> 9 & 1) + 1) /* of the pixels that share their chroma */
#define ROWS_OF(form) (((form) >> 10 & 1) + 1)
#define IS_BIG_ENDIAN(form) ((form) >> 11 & 1)

#define IS_SUBSAMPLED(form) (COLUMNS_OF(form) == 2)
#define IS_GRAY(form) (PLANES_OF(form) == 1 && LANES_OF(form) == 1)
#define HAS_FOURTH(form) (PLANES_OF(form) == 4 || LANES_OF(form) == 4) /* alpha, or padding */
#define PLANE_OF(form, c) (PLANES_OF(form) == 1 ? 0 : PLANES_OF(form) == 2 ? (c) > 0 : (c))

/* Samples from one of component `c` to the next. */
#define STEP_OF(form, c)                                                                           \
  (PLANE_OF(form, c) > 0 ? (PLANES_OF(form) == 2 ? 2 : 1)                                          \
                         : LANES_OF(form) * ((c) > 0 ? COLUMNS_OF(form) : 1))

#define ALPHA 3

/* Gray; R, G and B; or Y, U and V; and then alpha. */
typedef struct {
  Uints c[4];
} Levels;

/* As ClpFormatArg. Planes are in the order of their components. */
typedef struct {
  ulong offset[4];
  uint stride[4];
  uint lane[4]; /* each component's place among the samples of its step */
  int width, height, chroma_rows;
  uint maximum, shift;
  uint interlaced;
} Format;

typedef struct {
  __global uchar *plane[4];
  uint stride[4], lane[4];
  int width, height, chroma_rows;
  uint maximum, shift, interlaced;
} Image;

INLINE void open_image(Image *image, const Format *format, __global uchar *first,
                       __global uchar *second, __global uchar *third, __global uchar *fourth) {
  __global uchar *memory[4] = {first, second, third, fourth};
  UNROLLED_FOR (i, 4) {
    image->plane[i] = memory[i] + format->offset[i];
    image->stride[i] = format->stride[i];
    image->lane[i] = format->lane[i];
  }
  image->width = format->width;
  image->height = format->height;
  image->chroma_rows = format->chroma_rows;
  image->maximum = format->maximum;
  image->shift = format->shift;
  image->interlaced = format->interlaced;
}

/* A kernel declares IMAGE_PARAMS(in, IN_PLANES), and OPEN_IMAGE(in, IN_PLANES) makes `in` of them.
 */
// clang-format off
#define PARAMS_1(name) Format name##_format, __global uchar *name##_0
#define PARAMS_2(name) PARAMS_1(name), __global uchar *name##_1
#define PARAMS_3(name) PARAMS_2(name), __global uchar *name##_2
#define PARAMS_4(name) PARAMS_3(name), __global uchar *name##_3
// clang-format on
#define MEMORY_1(name) name##_0, name##_0, name##_0, name##_0
#define MEMORY_2(name) name##_0, name##_1, name##_0, name##_0
#define MEMORY_3(name) name##_0, name##_1, name##_2, name##_0
#define MEMORY_4(name) name##_0, name##_1, name##_2, name##_3
#define JOINED(a, b) a##b
#define IMAGE_PARAMS(name, planes) JOINED(PARAMS_, planes)(name)
#define OPEN_IMAGE(name, planes)                                                                   \
  Image name;                                                                                      \
  open_image(&name, &name##_format, JOINED(MEMORY_, planes)(name))

/* In interlaced 4:2:0, rows of chroma belong to the two fields in turn, as rows of pixels do. */
INLINE int chroma_row_of(const Image *image, uint form, int y) {
  return ROWS_OF(form) == 1 ? y : image->interlaced ? (y >> 2 << 1) + (y & 1) : y >> 1;
}

/* The upper (0) or lower (1) row of pixels that a row of 4:2:0 chroma covers. If the frame ends
 * before the lower one, the upper one stands in. */
INLINE int row_under(const Image *image, int chroma_row, int which) {
  int upper = 2 * chroma_row - (image->interlaced & chroma_row);
  int row = upper + which * (1 + image->interlaced);
  return row < image->height ? row : upper;
}

INLINE __global uchar *row_in(const Image *image, uint plane, int row) {
  return image->plane[plane] + row * (size_t)image->stride[plane];
}

/* Where sample `x` of component `c`, with those that share its step, starts. */
INLINE __global uchar *site_in(const Image *image, uint form, uint c, int x, int row) {
  return row_in(image, PLANE_OF(form, c), row) + (size_t)x * STEP_OF(form, c) * BYTES_OF(form);
}

/* As a macro, it serves samples and vectors of them alike. */
#define LEVEL_OF_STORED(type, image, form, stored)                                                 \
  (BYTES_OF(form) == 1   ? (stored)                                                                \
   : IS_BIG_ENDIAN(form) ? min((stored)*0x10001u >> 8 & 0xffffu, (type)((image)->maximum))         \
                         : min((stored) >> (image)->shift, (type)((image)->maximum)))

INLINE uint load_sample(const Image *image, uint form, __global const uchar *at) {
  uint stored = BYTES_OF(form) == 1 ? *at : *(__global const ushort *)at;
  return LEVEL_OF_STORED(uint, image, form, stored);
}

/* One level. `x` and `row` count the component's own samples. */
INLINE uint load_level(const Image *image, uint form, uint c, int x, int row) {
  uint lane = STEP_OF(form, c) == 1 ? 0 : image->lane[c];
  return load_sample(image, form, site_in(image, form, c, x, row) + lane * BYTES_OF(form));
}

/* The only site of 8 bytes is RGBA64's, whose lanes are in order. */
INLINE uint bit_of(const Image *image, uint form, uint c) {
  uint lane = STEP_OF(form, c) == 1 ? 0 : LANES_OF(form) * BYTES_OF(form) == 8 ? c : image->lane[c];
  return lane * BYTES_OF(form) * 8;
}

INLINE Uints take_level(const Image *image, uint form, uint c, Sites sites) {
  uint bit = bit_of(image, form, c);
  Uints word = BYTES_OF(form) > 1 && LANES_OF(form) == 4 && c >= 2 ? sites.high : sites.low;
  Uints stored = word >> bit % 32 & (BYTES_OF(form) == 1 ? 0xffu : 0xffffu);
  return LEVEL_OF_STORED(Uints, image, form, stored);
}

INLINE void put_level(const Image *image, uint form, uint c, Uints level, Sites *sites) {
  uint bit = bit_of(image, form, c) % 32 + (BYTES_OF(form) == 2 ? image->shift : 0);
  Uints stored = IS_BIG_ENDIAN(form) ? level * 0x10001u >> 8 & 0xffffu : level << bit;
  if (BYTES_OF(form) > 1 && LANES_OF(form) == 4 && c >= 2)
    sites->high |= stored;
  else
    sites->low |= stored;
}

INLINE void clear_sites(Sites *sites) {
  sites->low = sites->high = 0;
}

/* Pixels of `size` bytes, of which `count` are left in the row. */
INLINE void load_columns(__global const uchar *from, uint size, uint columns, uint count,
                         Sites *pixels) {
  Sites first, second;
  if (columns == 1 || size <= 2) {
    first = load_sites(from, size * columns, count * size);
    UNROLLED_FOR (i, columns) {
      pixels[i].low = first.low >> 8 * size * i;
      pixels[i].high = first.high;
    }
    return;
  }
  load_two_blocks(from, size, count * size, &first, &second);
  pixels[0].low = evens_of(Uints, first.low, second.low);
  pixels[1].low = odds_of(Uints, first.low, second.low);
  pixels[0].high = evens_of(Uints, first.high, second.high);
  pixels[1].high = odds_of(Uints, first.high, second.high);
}

INLINE void store_columns(const Sites *pixels, __global uchar *to, uint size, uint columns,
                          uint count) {
  Sites first = {pixels[0].low, pixels[0].high};
  if (columns == 1 || size <= 2) {
    if (columns == 2)
      first.low |= pixels[1].low << 8 * size;
    store_sites(first, to, size * columns, count * size);
    return;
  }
  first.low = zip_low(pixels[0].low, pixels[1].low);
  first.high = zip_low(pixels[0].high, pixels[1].high);
  Sites second = {zip_high(pixels[0].low, pixels[1].low), zip_high(pixels[0].high, pixels[1].high)};
  store_two_blocks(first, second, to, size, count * size);
}

/* Whether the form has component `c`, with a sample for every pixel. */
INLINE bool is_per_pixel(uint form, uint c) {
  return c == 0 || (c == ALPHA ? HAS_FOURTH(form) : !IS_GRAY(form) && !IS_SUBSAMPLED(form));
}

/* Whether `c` is the first of those in its plane. */
INLINE bool starts_plane(uint form, uint c) {
  return is_per_pixel(form, c) && (c == 0 || PLANE_OF(form, c) != PLANE_OF(form, c - 1));
}

/* A block at pixel `x`, for which `count` pixels are left in the row. It gives the components that
 * have a sample for every pixel, and 0 for the rest. An odd row's last pixel is also its partner.
 */
INLINE void load_block(const Image *image, uint form, uint columns, int x, int y, uint count,
                       Levels *pixels) {
  Sites sites[2];
  UNROLLED_FOR (c, 4) {
    if (starts_plane(form, c)) {
      load_columns(site_in(image, form, c, x, y), STEP_OF(form, c) * BYTES_OF(form), columns, count,
                   sites);
      if (columns == 2 && RARELY(count < 2 * WIDTH)) {
        Ints exists = 2 * LANE_NUMBERS + 1 < (int)count;
        sites[1].low = exists ? sites[1].low : sites[0].low;
        sites[1].high = exists ? sites[1].high : sites[0].high;
      }
    }
    UNROLLED_FOR (i, columns)
      pixels[i].c[c] = is_per_pixel(form, c) ? take_level(image, form, c, sites[i]) : (Uints)0;
  }
}

/* U and V of the same block, from a row of subsampled chroma. */
INLINE void load_chroma(const Image *image, uint form, int x, int row, uint count, Levels *chroma) {
  uint size = STEP_OF(form, 1) * BYTES_OF(form), bytes = (count + 1) / 2 * size;
  Sites u = load_sites(site_in(image, form, 1, x / 2u, row), size, bytes);
  Sites v = PLANES_OF(form) < 3 ? u : load_sites(site_in(image, form, 2, x / 2u, row), size, bytes);
  chroma->c[1] = take_level(image, form, 1, u);
  chroma->c[2] = take_level(image, form, 2, v);
}

/* The U and V of `chroma` are stored too, if they lie between the pixels as in YUY2. */
INLINE void store_block(const Image *image, uint form, uint columns, int x, int y, uint count,
                        const Levels *pixels, const Levels *chroma) {
  bool interleaved = IS_SUBSAMPLED(form) && PLANES_OF(form) == 1;
  UNROLLED_FOR (first, 4) {
    if (!starts_plane(form, first))
      continue;
    Sites sites[2];
    UNROLLED_FOR (i, columns) {
      clear_sites(&sites[i]);
      UNROLLED_FOR (c, 4)
        if (is_per_pixel(form, c) && PLANE_OF(form, c) == PLANE_OF(form, first))
          put_level(image, form, c, pixels[i].c[c], &sites[i]);
    }
    UNROLLED_FOR (c, interleaved ? 2 : 0)
      put_level(image, form, 1 + c, chroma->c[1 + c], &sites[0]);
    store_columns(sites, site_in(image, form, first, x, y), STEP_OF(form, first) * BYTES_OF(form),
                  columns, interleaved ? count + count % 2 : count);
  }
}

/* Nothing, unless subsampled chroma has planes of its own. */
INLINE void store_chroma(const Image *image, uint form, int x, int row, uint count,
                         const Levels *chroma) {
  if (!IS_SUBSAMPLED(form) || PLANES_OF(form) == 1)
    return;
  uint size = STEP_OF(form, 1) * BYTES_OF(form), bytes = (count + 1) / 2 * size;
  Sites u, v;
  clear_sites(&u);
  clear_sites(&v);
  put_level(image, form, 1, chroma->c[1], &u);
  put_level(image, form, 2, chroma->c[2], PLANES_OF(form) == 2 ? &u : &v);
  store_sites(u, site_in(image, form, 1, x / 2u, row), size, bytes);
  if (PLANES_OF(form) > 2)
    store_sites(v, site_in(image, form, 2, x / 2u, row), size, bytes);
}

/* Runs a statement for this work-item's share of the blocks in `rows` rows of `width` pixels: whole
 * rows on a CPU, and blocks beside its neighbours' on a GPU. See clp_block_groups(). */
#if TUNE_CPU
#define FOR_EACH_BLOCK(x, row, columns, width, rows)                                               \
  FOR_EACH_IN_SHARE (row, rows)                                                                    \
    for (int x = 0; x < (width); x += WIDTH * (columns))
#else
#define FOR_EACH_BLOCK(x, row, columns, width, rows)                                               \
  for (uint per_row = ((width)-1u) / (WIDTH * (columns)) + 1, block = get_global_id(0), row, x;    \
       row = block / per_row, x = (block - row * per_row) * WIDTH * (columns), row < (rows);       \
       block += get_global_size(0))
#endif

#endif
