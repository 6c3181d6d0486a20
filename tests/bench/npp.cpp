// SPDX-License-Identifier: MIT
// NPP's way to do each work. Whatever can be made ahead is, and host tables lie in pinned memory.
#include <nppi.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "cuda-peer.hpp"

using Call = decltype(Contender::call);

static void check(NppStatus status) {
  if (status < NPP_SUCCESS)
    throw std::runtime_error("NPP status " + std::to_string(status));
}

static NppStreamContext stream_context() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  NppStreamContext context = {};
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

// Set by prepare(), and copied into each call.
struct Frame {
  NppiSize size;
  int step;
  NppStreamContext context;
};

static Call truncate_levels(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiThreshold_8u_C1R_Ctx(src, f.step, dst, f.step, f.size, THRESHOLD, NPP_CMP_GREATER,
                                   f.context));
  };
}

static Call linear(Frame f, const Npp32s *values, const Npp32s *levels, int count) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiLUT_Linear_8u_C1R_Ctx(src, f.step, dst, f.step, f.size, values, levels, count,
                                    f.context));
  };
}

// The curve has one knee, so three levels draw it.
static Call table_linear(Contender &self, Frame f) {
  const uint16_t *table = (const uint16_t *)self.job.table;
  Npp32s levels[] = {0, 64, 255}, values[] = {table[0], table[64], table[255]};
  return linear(f, self.on_device(3, values), self.on_device(3, levels), 3);
}

static Call table_palette(Contender &self, Frame f) {
  const uint16_t *table = (const uint16_t *)self.job.table;
  const Npp8u *palette = self.on_device(256, std::vector<Npp8u>(table, table + 256).data());
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiLUTPalette_8u_C1R_Ctx(src, f.step, dst, f.step, f.size, palette, 8, f.context));
  };
}

static Call histogram(Contender &self, Frame f) {
  bool wide = self.job.pixel_size == 2;
  int bins = wide ? 65536 : 256;
  size_t size;
  check(wide ? nppiHistogramEvenGetBufferSize_16u_C1R_Ctx(f.size, bins + 1, &size, f.context)
             : nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(f.size, bins + 1, &size, f.context));
  Npp8u *scratch = self.on_device(size);
  return [=](const uint8_t *src, uint8_t *dst) {
    check(wide ? nppiHistogramEven_16u_C1R_Ctx((const Npp16u *)src, f.step, f.size, (Npp32s *)dst,
                                               bins + 1, 0, bins, scratch, f.context)
               : nppiHistogramEven_8u_C1R_Ctx(src, f.step, f.size, (Npp32s *)dst, bins + 1, 0, bins,
                                              scratch, f.context));
  };
}

template <typename Level>
static void fill_equalizing(const Npp32s *counts, int bins, int pixels, Level *table) {
  int lowest = std::find_if(counts, counts + bins, [](Npp32s count) { return count; }) - counts;
  if (counts[lowest] == pixels)
    return std::iota(table, table + bins, 0);
  float scale = float(bins - 1) / float(pixels - counts[lowest]);
  std::fill(table, table + lowest + 1, 0);
  for (int level = lowest + 1, sum = 0; level < bins; level++) {
    sum += counts[level];
    table[level] =
        counts[level] ? std::min<long>(std::lrint(sum * scale), bins - 1) : table[level - 1];
  }
}

// NPP has no equalization, so the histogram goes to the host and the table comes back.
template <typename Level>
static Call equalize_with(Contender &self, Frame f, int bins, Level *table, Call apply) {
  Call count = histogram(self, f);
  Npp32s *counts = self.on_device<Npp32s>(bins), *host_counts = self.pinned<Npp32s>(bins);
  Level *host_table = self.pinned<Level>(bins);
  return [=](const uint8_t *src, uint8_t *dst) {
    count(src, (uint8_t *)counts);
    check(cudaMemcpy(host_counts, counts, bins * sizeof *counts, cudaMemcpyDeviceToHost));
    fill_equalizing(host_counts, bins, f.size.width * f.size.height, host_table);
    check(cudaMemcpyAsync(table, host_table, bins * sizeof *table, cudaMemcpyHostToDevice));
    apply(src, dst);
  };
}

static Call equalize(Contender &self, Frame f) {
  if (self.job.pixel_size == 2) {
    Npp16u *table = self.on_device<Npp16u>(65536);
    return equalize_with(self, f, 65536, table, [=](const uint8_t *src, uint8_t *dst) {
      check(nppiLUTPalette_16u_C1R_Ctx((const Npp16u *)src, f.step, (Npp16u *)dst, f.step, f.size,
                                       table, 16, f.context));
    });
  }
  Npp32s levels[256], *table = self.on_device<Npp32s>(256);
  std::iota(levels, levels + 256, 0);
  return equalize_with(self, f, 256, table, linear(f, table, self.on_device(256, levels), 256));
}

static Call chain(Contender &self, Frame f) {
  Call first = equalize(self, f), second = table_palette(self, f);
  Npp8u *equalized = self.on_device(self.job.in_size), *curved = self.on_device(self.job.in_size);
  return [=](const uint8_t *src, uint8_t *dst) {
    first(src, equalized);
    second(equalized, curved);
    check(nppiCompareC_8u_C1R_Ctx(curved, f.step, THRESHOLD, dst, f.step, f.size, NPP_CMP_GREATER,
                                  f.context));
  };
}

// Writes the mean and the deviation as doubles, then the minimum and the maximum as bytes.
static Call statistics(Contender &self, Frame f) {
  size_t extremes_size, moments_size;
  check(nppiMinMaxGetBufferHostSize_8u_C1R_Ctx(f.size, &extremes_size, f.context));
  check(nppiMeanStdDevGetBufferHostSize_8u_C1R_Ctx(f.size, &moments_size, f.context));
  Npp8u *scratch = self.on_device(std::max(extremes_size, moments_size));
  return [=](const uint8_t *src, uint8_t *dst) {
    Npp64f *moments = (Npp64f *)dst;
    check(nppiMinMax_8u_C1R_Ctx(src, f.step, f.size, dst + 16, dst + 17, scratch, f.context));
    check(
        nppiMean_StdDev_8u_C1R_Ctx(src, f.step, f.size, scratch, moments, moments + 1, f.context));
  };
}

static Call integral(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiIntegral_8u32s_C1R_Ctx(src, f.step, (Npp32s *)dst, (f.size.width + 1) * 4, f.size, 0,
                                     f.context));
  };
}

// NPP takes a cube's levels and values as bytes.
static Call cube(Contender &self, Frame f) {
  int side = self.job.cube_size;
  const float *rgb = (const float *)self.job.table;
  std::vector<Npp32u> packed(side * side * side);
  for (size_t i = 0; i < packed.size() * 3; i++)
    packed[i / 3] |= std::lrint(rgb[i] * 255) << i % 3 * 8;
  Npp32u *values = self.on_device(packed.size(), packed.data());
  Npp8u *edge = self.pinned<Npp8u>(side);
  for (int i = 0; i < side; i++)
    edge[i] = std::lrint(i * 255.0 / (side - 1));
  return [=](const uint8_t *src, uint8_t *dst) {
    Npp8u *levels[] = {edge, edge, edge};
    int sides[] = {side, side, side};
    check(nppiLUT_Trilinear_8u_C4R_Ctx(src, f.step, dst, f.step, f.size, values, levels, sides,
                                       f.context));
  };
}

static void prepare(Contender &self) {
  static const std::map<std::string, Call (*)(Contender &, Frame)> works = {
      {"truncate", truncate_levels}, {"table-linear", table_linear}, {"table", table_palette},
      {"histogram", histogram},      {"equalize", equalize},         {"chain", chain},
      {"statistics", statistics},    {"integral", integral},         {"cube", cube},
  };
  static const NppStreamContext context = stream_context();
  const Job &job = self.job;
  self.call =
      works.at(job.work)(self, {{job.width, job.height}, job.width * job.pixel_size, context});
}
