/* SPDX-License-Identifier: MIT */
/* The integral image, in bands of rows. sum_columns() gives every band the sums of the columns
 * above it, in a row of `tops`. Then integrate() takes each band on its own: a row of the result is
 * the running sum of the column sums. The host defines IN_BYTES, and for a GPU BAND and COLUMNS. */
#define FLOATS 0
#include "lib/prefix.cl"

#if IN_BYTES == 1
typedef uchar Sample;
typedef uchar4 Sample4;
typedef uchar8 Sample8;
#else
typedef ushort Sample;
typedef ushort4 Sample4;
typedef ushort8 Sample8;
#endif

/* As in common/ops/measure/integral.c. */
typedef struct {
  uint width, height;
  uint bands, band_height;
  uint tops_stride; /* elements, a multiple of 16 */
} Shape;

INLINE __global const Sample *row_at(__global const uchar *in, ulong stride, uint y) {
  return AT(const Sample, in, y *stride);
}

#if TUNE_CPU && defined(KERNEL_sum_columns)

/* A CPU has few bands. Each leaves just its own sums here, after the rows that integrate() fills.
 */
KERNEL void sum_columns(__global const uchar *in, ulong offset, ulong stride, Shape shape,
                        __global uint *tops) {
  uint band = get_global_id(0);
  __global uint *restrict sums = tops + (shape.bands + band) * shape.tops_stride;
  size_t next = stride / sizeof(Sample);
  for (size_t x = 0; x < shape.width; x++)
    sums[x] = 0;
  /* A band's height is a multiple of 4. */
  for (uint y = 0; y < shape.band_height; y += 4) {
    __global const Sample *row = row_at(in + offset, stride, band * shape.band_height + y);
    for (size_t x = 0; x < shape.width; x++)
      sums[x] += row[x] + row[x + next] + row[x + 2 * next] + row[x + 3 * next];
  }
}

#elif TUNE_CPU

typedef struct __attribute__((packed)) {
  Sample8 samples;
} UnalignedSamples;

INLINE void integrate_row(__global const Sample *in, __global uint *columns, __global uint *out,
                          uint width) {
  size_t x = 0;
  uint sum = 0;
  for (uint head = values_until_aligned(out, width); x < head; x++)
    out[x] = sum += columns[x] += in[x];
  uint8 carry = sum;
  for (; x + 8 <= width; x += 8) {
    uint8 samples = convert_uint8(((__global const UnalignedSamples *)(in + x))->samples);
    uint8 sums = running_sums(((__global Unaligned8 *)(columns + x))->values += samples);
    *(__global uint8 *)(out + x) = carry + sums;
    carry += sums.s7;
  }
  for (sum = carry.s0; x < width; x++)
    out[x] = sum += columns[x] += in[x];
}

KERNEL void integrate(__global const uchar *in, ulong offset, ulong stride, Shape shape,
                      __global uint *tops, __global uchar *out, ulong out_offset,
                      ulong out_stride) {
  uint band = get_global_id(0), first = band * shape.band_height;
  for (uint x = 0; band == 0 && x <= shape.width; x++)
    AT(uint, out, out_offset)[x] = 0;
  __global uint *columns = tops + band * shape.tops_stride;
  for (size_t x = 0; x < shape.width; x++)
    columns[x] = 0;
  for (size_t above = 0; above < band; above++)
    for (size_t x = 0; x < shape.width; x++)
      columns[x] += tops[(shape.bands + above) * shape.tops_stride + x];
  for (uint y = first; y < min(first + shape.band_height, shape.height); y++) {
    __global uint *to = AT(uint, out, out_offset + (y + 1) * out_stride);
    to[0] = 0;
    integrate_row(row_at(in + offset, stride, y), columns, to + 1, shape.width);
  }
}

#elif defined(KERNEL_sum_columns)

/* A group takes a strip of columns, four to a work-item, and splits its height into PARTS. */
#define ACROSS (GROUP < COLUMNS / 4 ? GROUP : COLUMNS / 4)
#define PARTS (GROUP / ACROSS)
#define BATCH (BAND < 8 ? 3 : 2)

INLINE uint4 sum_band(__global const uchar *in, ulong stride, uint band, uint4 at, bool aligned) {
  uint4 sums = 0;
  UNROLLED_FOR (y, BAND) {
    __global const Sample *row = row_at(in, stride, band * BAND + y);
    sums += aligned ? convert_uint4(*(__global const Sample4 *)(row + at.x))
                    : (uint4)(row[at.x], row[at.y], row[at.z], row[at.w]);
  }
  return sums;
}

/* Adds bands to `sums`, and unless `tops` is NULL writes the sums below each. A batch's loads all
 * go out before its stores, or each would wait for the one before. */
INLINE uint4 sum_bands(__global const uchar *in, ulong stride, uint first, uint end, uint4 at,
                       bool aligned, uint4 sums, __global uint4 *tops, uint step) {
  for (uint band = first; band < end; band += BATCH) {
    uint4 batch[BATCH];
    UNROLLED_FOR (i, BATCH)
      batch[i] = sum_band(in, stride, min(band + i, end - 1), at, aligned);
    UNROLLED_FOR (i, BATCH) {
      sums += band + i < end ? batch[i] : 0;
      if (tops && band + i < end)
        tops[(band + i + 1) * step] = sums;
    }
  }
  return sums;
}

INLINE uint4 sum_part(__global const uchar *in, ulong stride, Shape shape, uint x, uint part,
                      uint4 sums, __global uint4 *tops) {
  uint first = (shape.bands - 1) * part / PARTS, end = (shape.bands - 1) * (part + 1) / PARTS;
  /* Oclgrind gets min() of a vector and a scalar wrong. */
  uint4 at = min(x + (uint4)(0, 1, 2, 3), (uint4)(shape.width - 1));
  if (x >= shape.width)
    return sums;
  if (x + 4 <= shape.width && ((size_t)in | stride) % sizeof(Sample4) == 0)
    return sum_bands(in, stride, first, end, at, true, sums, tops, shape.tops_stride / 4);
  return sum_bands(in, stride, first, end, at, false, sums, tops, shape.tops_stride / 4);
}

/* The top of band 0 is zeros, and is not written. */
KERNEL void sum_columns(__global const uchar *in, ulong offset, ulong stride, Shape shape,
                        __global uint4 *tops) {
  __local uint4 shared[PARTS][ACROSS];
  uint across = get_local_id(0) % ACROSS, part = get_local_id(0) / ACROSS;
  uint x = 4 * (get_group_id(0) * ACROSS + across);
  shared[part][across] = sum_part(in + offset, stride, shape, x, part, 0, 0);
  group_barrier();
  uint4 sums = 0;
  for (uint above = 0; above < part; above++)
    sums += shared[above][across];
  sum_part(in + offset, stride, shape, x, part, sums, tops + x / 4);
}

#else

/* Columns for each work-item at a time. An odd number keeps local memory free of bank conflicts. */
#define RUN (HAVE_WARPS ? 15 : 13)

/* What is read for columns past the edge only reaches sums past the edge. */
INLINE void load_samples(uint *samples, __global const Sample *row, uint x, uint width) {
  UNROLLED_FOR (i, RUN)
    samples[i] = row[min(x + i * GROUP, width - 1)];
}

KERNEL void integrate(__global const uchar *in, ulong offset, ulong stride, Shape shape,
                      __global const uint *tops, __global uchar *out, ulong out_offset,
                      ulong out_stride) {
  __local uint line[GROUP * RUN], shared[GROUP_SUMS];
  uint band = get_group_id(0), item = get_local_id(0);
  uint first = band * BAND, rows = min(shape.height - first, (uint)BAND);
  for (uint x = item; band == 0 && x <= shape.width; x += GROUP)
    AT(uint, out, out_offset)[x] = 0;
  out += out_offset + (first + 1) * out_stride;
  for (uint y = item; y < rows; y += GROUP)
    *AT(uint, out, y * out_stride) = 0;

  uint to_the_left[BAND] = {0};
  for (uint left = 0; left < shape.width; left += GROUP * RUN) {
    uint x = left + item, columns[RUN], samples[RUN];
    load_samples(samples, row_at(in + offset, stride, first), x, shape.width);
    UNROLLED_FOR (i, RUN)
      columns[i] =
          band > 0 ? tops[band * shape.tops_stride + min(x + i * GROUP, shape.width - 1)] : 0;
    for (uint y = 0; y < rows; y++) {
      UNROLLED_FOR (i, RUN)
        line[item + i * GROUP] = columns[i] += samples[i];
      /* The next row arrives while this one is summed. */
      load_samples(samples, row_at(in + offset, stride, first + min(y + 1, rows - 1)), x,
                   shape.width);
      uint total = scan_in_local(line, RUN, true, shared);
      __global uint *to = AT(uint, out, y * out_stride) + 1 + x;
      UNROLLED_FOR (i, RUN)
        if (x + i * GROUP < shape.width)
          to[i * GROUP] = to_the_left[y] + line[item + i * GROUP];
      to_the_left[y] += total;
    }
  }
}

#endif
