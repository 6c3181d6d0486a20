// SPDX-License-Identifier: MIT
// NPP's way to do thresholds, tables and measurements.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "npp.hpp"
#include "tables.cuh"

static Call threshold(Contender &, Frame f) {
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

static Call palette(Frame f, const Npp8u *table) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiLUTPalette_8u_C1R_Ctx(src, f.step, dst, f.step, f.size, table, 8, f.context));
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
  return palette(f, self.on_device(256, std::vector<Npp8u>(table, table + 256).data()));
}

static Call histogram(Contender &self, Frame f) {
  bool wide = f.step > f.size.width;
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

// Counts the levels, lets `build` queue a kernel that makes a table of the counts, and applies it.
template <typename Build>
static Call measured(Contender &self, Frame f, int bins, Build build, Call apply) {
  Call count = histogram(self, f);
  int *counts = self.on_device<int>(bins);
  return [=](const uint8_t *src, uint8_t *dst) {
    count(src, (uint8_t *)counts);
    build(counts);
    apply(src, dst);
  };
}

// Which of NPP's two look-ups is faster depends on the frame's size. They differ in their entries.
using Palette = Npp8u;
using Linear = Npp32s;

static Call look_up(Contender &, Frame f, const Palette *table) {
  return palette(f, table);
}

static Call look_up(Contender &self, Frame f, const Linear *table) {
  Npp32s levels[256];
  std::iota(levels, levels + 256, 0);
  return linear(f, table, self.on_device(256, levels), 256);
}

template <typename Entry> static Call equalize_then(Contender &self, Frame f, const uint8_t *then) {
  Entry *table = self.on_device<Entry>(256);
  int pixels = f.size.width * f.size.height;
  auto build = [=](int *counts) { equalizing<<<1, BLOCK>>>(counts, pixels, then, table); };
  return measured(self, f, 256, build, look_up(self, f, table));
}

template <typename Entry> static Call equalize(Contender &self, Frame f) {
  return equalize_then<Entry>(self, f, nullptr);
}

// The curve and the threshold are folded into the equalizing table, so the pixels are written once.
template <typename Entry> static Call chain(Contender &self, Frame f) {
  uint8_t mask[256];
  for (int level = 0; level < 256; level++)
    mask[level] = ((const uint16_t *)self.job.table)[level] > THRESHOLD ? 255 : 0;
  return equalize_then<Entry>(self, f, self.on_device(256, mask));
}

template <typename Entry> static Call otsu(Contender &self, Frame f) {
  Entry *table = self.on_device<Entry>(256);
  auto build = [=](int *counts) { otsu_mask<<<1, BLOCK>>>(counts, table); };
  return measured(self, f, 256, build, look_up(self, f, table));
}

static Call equalize16(Contender &self, Frame f) {
  Npp16u *table = self.on_device<Npp16u>(65536);
  int *totals = self.on_device<int>(BLOCK), pixels = f.size.width * f.size.height;
  auto build = [=](int *counts) {
    block_totals<<<BLOCK, BLOCK>>>(counts, totals);
    equalizing16<<<BLOCK, BLOCK>>>(counts, totals, pixels, table);
  };
  return measured(self, f, 65536, build, [=](const uint8_t *src, uint8_t *dst) {
    check(nppiLUTPalette_16u_C1R_Ctx((const Npp16u *)src, f.step, (Npp16u *)dst, f.step, f.size,
                                     table, 16, f.context));
  });
}

static Call statistics_by_histogram(Contender &self, Frame f) {
  auto build = [results = (double *)self.dst](int *counts) {
    summarize<<<1, BLOCK>>>(counts, results);
  };
  return measured(self, f, 256, build, [](const uint8_t *, uint8_t *) {});
}

// As clstats does, it hands each frame's figures to the host before it takes the next frame.
static Call statistics_to_host(Contender &self, Frame f) {
  double *results = self.pinned<double>(4);
  self.tidy = [=](uint8_t *out) { std::copy_n(results, 4, (double *)out); };
  auto build = [=](int *counts) { summarize<<<1, BLOCK>>>(counts, results); };
  return measured(self, f, 256, build,
                  [](const uint8_t *, uint8_t *) { check(cudaStreamSynchronize(nullptr)); });
}

static Call statistics(Contender &self, Frame f) {
  size_t extremes_size, moments_size;
  check(nppiMinMaxGetBufferHostSize_8u_C1R_Ctx(f.size, &extremes_size, f.context));
  check(nppiMeanStdDevGetBufferHostSize_8u_C1R_Ctx(f.size, &moments_size, f.context));
  Npp8u *scratch = self.on_device(std::max(extremes_size, moments_size));
  self.tidy = [](uint8_t *out) {
    double extremes[] = {(double)out[0], (double)out[1]};
    std::copy_n(extremes, 2, (double *)out);
  };
  return [=](const uint8_t *src, uint8_t *dst) {
    Npp64f *moments = (Npp64f *)dst + 2;
    check(nppiMinMax_8u_C1R_Ctx(src, f.step, f.size, dst, dst + 1, scratch, f.context));
    check(
        nppiMean_StdDev_8u_C1R_Ctx(src, f.step, f.size, scratch, moments, moments + 1, f.context));
  };
}

// NPP does not round the mean, so an offset of 4.5 is our 5.
static Call local_mean(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx(src, f.step, f.size, {0, 0}, dst, f.step,
                                                          f.size, {31, 31}, 4.5f, 255, 0,
                                                          NPP_BORDER_REPLICATE, f.context));
  };
}

static Call local_mean_by_box(Contender &self, Frame f) {
  int size;
  check(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(f.size, 1, &size));
  Npp8u *scratch = self.on_device(size), *mean = self.on_device(self.job.in.size);
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterBoxBorderAdvanced_8u_C1R_Ctx(src, f.step, f.size, {0, 0}, mean, f.step, f.size,
                                                 {31, 31}, {15, 15}, NPP_BORDER_REPLICATE, scratch,
                                                 f.context));
    check(nppiSubC_8u_C1IRSfs_Ctx(5, mean, f.step, f.size, 0, f.context));
    check(nppiCompare_8u_C1R_Ctx(src, f.step, mean, f.step, dst, f.step, f.size, NPP_CMP_GREATER,
                                 f.context));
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
  prepare_from(
      {
          {"threshold", threshold},
          {"table-linear", table_linear},
          {"table-palette", table_palette},
          {"equalize-linear", equalize<Linear>},
          {"equalize-palette", equalize<Palette>},
          {"chain-linear", chain<Linear>},
          {"chain-palette", chain<Palette>},
          {"otsu-linear", otsu<Linear>},
          {"otsu-palette", otsu<Palette>},
          {"equalize16", equalize16},
          {"histogram", histogram},
          {"statistics", statistics},
          {"statistics-by-histogram", statistics_by_histogram},
          {"statistics-to-host", statistics_to_host},
          {"mean", local_mean},
          {"mean-by-box", local_mean_by_box},
          {"integral", integral},
          {"cube", cube},
      },
      self);
}
