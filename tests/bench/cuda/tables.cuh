// SPDX-License-Identifier: MIT
// Small kernels that turn a histogram into a table or figures, a thread to a level.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

constexpr int BLOCK = 256;

template <typename T> struct Sums {
  T through, total; // up to and including this thread, and over the block
};

template <typename T> __device__ Sums<T> sums_of(T value) {
  using Scan = cub::BlockScan<T, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  Sums<T> sums;
  Scan(storage).InclusiveSum(value, sums.through, sums.total);
  __syncthreads();
  return sums;
}

// What the one thread that is `chosen` holds.
template <typename T> __device__ T share(bool chosen, T value) {
  __shared__ T shared;
  if (chosen)
    shared = value;
  __syncthreads();
  value = shared;
  __syncthreads();
  return value;
}

// cv::equalizeHist's rule. `through` counts the pixels up to `level`, `lowest` the darkest ones.
__device__ inline int equalized(int level, int through, int lowest, int pixels, int top) {
  if (lowest == pixels)
    return level;
  return min(__float2int_rn(max(through - lowest, 0) * (float(top) / (pixels - lowest))), top);
}

template <typename Entry>
__global__ void equalizing(const int *counts, int pixels, const uint8_t *then, Entry *table) {
  int level = threadIdx.x, count = counts[level], through = sums_of(count).through;
  int value = equalized(level, through, share(count && count == through, count), pixels, 255);
  table[level] = then ? then[value] : value;
}

__global__ void block_totals(const int *counts, int *totals) {
  int total = sums_of(counts[blockIdx.x * BLOCK + threadIdx.x]).total;
  if (threadIdx.x == 0)
    totals[blockIdx.x] = total;
}

__global__ void equalizing16(const int *counts, const int *totals, int pixels, uint16_t *table) {
  int total = totals[threadIdx.x], blocks_through = sums_of(total).through;
  int before = share(threadIdx.x == blockIdx.x, blocks_through - total);
  int first_block = share<int>(total && total == blocks_through, threadIdx.x);
  int count = counts[first_block * BLOCK + threadIdx.x], through = sums_of(count).through;
  int lowest = share(count && count == through, count);
  int level = blockIdx.x * BLOCK + threadIdx.x;
  table[level] = equalized(level, before + sums_of(counts[level]).through, lowest, pixels, 65535);
}

template <typename Entry> __global__ void otsu_mask(const int *counts, Entry *table) {
  using Candidate = cub::KeyValuePair<int, double>;
  using Reduce = cub::BlockReduce<Candidate, BLOCK>;
  __shared__ typename Reduce::TempStorage storage;
  int level = threadIdx.x;
  Sums<double> pixels = sums_of<double>(counts[level]);
  Sums<double> light = sums_of(double(counts[level]) * level);
  double gap = light.total * pixels.through - light.through * pixels.total;
  double weight = pixels.through * (pixels.total - pixels.through);
  Candidate best =
      Reduce(storage).Reduce(Candidate(level, weight ? gap * gap / weight : 0), cub::ArgMax());
  table[level] = level > share(level == 0, best.key) ? 255 : 0;
}

// Writes the minimum, the maximum, the mean and the deviation.
__global__ void summarize(const int *counts, double *results) {
  double level = threadIdx.x, count = counts[threadIdx.x];
  Sums<double> pixels = sums_of(count);
  double mean = sums_of(count * level).total / pixels.total;
  double variance = sums_of(count * (level - mean) * (level - mean)).total / pixels.total;
  if (count && pixels.through == count)
    results[0] = level;
  if (count && pixels.through == pixels.total) {
    results[1] = level;
    results[2] = mean;
    results[3] = sqrt(variance);
  }
}
