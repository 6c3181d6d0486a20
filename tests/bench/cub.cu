// SPDX-License-Identifier: MIT
// CUB's inclusive scan of uint32.
#include <cub/device/device_scan.cuh>

#include "cuda-peer.hpp"

static void prepare(Contender &self) {
  int length = self.job.in_size / sizeof(uint32_t);
  uint32_t *none = nullptr;
  size_t size = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, size, none, none, length));
  uint8_t *scratch = self.on_device(size);
  self.call = [=](const uint8_t *src, uint8_t *dst) mutable {
    check(cub::DeviceScan::InclusiveSum(scratch, size, (uint32_t *)src, (uint32_t *)dst, length));
  };
}
