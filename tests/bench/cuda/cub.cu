// SPDX-License-Identifier: MIT
// CUB's inclusive scan of uint32, and its histogram of bytes.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>

#include "peer.hpp"

// With no scratch, a CUB call only says how much it needs.
template <typename Run> static Call with_scratch(Contender &self, Run run) {
  size_t size = 0;
  check(run(nullptr, size, nullptr, nullptr));
  uint8_t *scratch = self.on_device(size);
  return [=](const uint8_t *src, uint8_t *dst) mutable { check(run(scratch, size, src, dst)); };
}

static void prepare(Contender &self) {
  int bytes = self.job.in.size;
  auto scan = [=](void *scratch, size_t &size, const uint8_t *src, uint8_t *dst) {
    return cub::DeviceScan::InclusiveSum(scratch, size, (uint32_t *)src, (uint32_t *)dst,
                                         bytes / 4);
  };
  auto histogram = [=](void *scratch, size_t &size, const uint8_t *src, uint8_t *dst) {
    return cub::DeviceHistogram::HistogramEven(scratch, size, src, (int *)dst, 257, 0, 256, bytes);
  };
  bool scans = self.job.recipe == std::string("scan");
  self.call = scans ? with_scratch(self, scan) : with_scratch(self, histogram);
}
