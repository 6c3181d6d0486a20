// SPDX-License-Identifier: MIT
// NPP's way to blur, dilate and find edges in gray frames.
#include <cmath>

#include "npp.hpp"

// The arguments that every call with a border starts with.
#define IMAGES(src, dst) src, f.step, f.size, {0, 0}, dst, f.step, f.size
#define BORDER NPP_BORDER_REPLICATE

static std::vector<float> gaussian_weights(double sigma) {
  int radius = std::lrint(6 * sigma + 1) / 2;
  std::vector<float> weights;
  float total = 0;
  for (int i = -radius; i <= radius; i++)
    total += weights.emplace_back(std::exp(-i * i / (2 * sigma * sigma)));
  for (float &weight : weights)
    weight /= total;
  return weights;
}

static Call gaussian_5(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(
        nppiFilterGaussBorder_8u_C1R_Ctx(IMAGES(src, dst), NPP_MASK_SIZE_5_X_5, BORDER, f.context));
  };
}

static Call gaussian(Contender &self, Frame f) {
  auto on_host = gaussian_weights(f.number);
  int taps = on_host.size();
  const float *weights = self.on_device(taps, on_host.data());
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx(IMAGES(src, dst), taps, weights, BORDER,
                                                   f.context));
  };
}

static Call gaussian_twice(Contender &self, Frame f) {
  auto on_host = gaussian_weights(f.number);
  int taps = on_host.size();
  const float *weights = self.on_device(taps, on_host.data());
  Npp8u *between = self.on_device(self.job.in.size);
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterColumnBorder32f_8u_C1R_Ctx(IMAGES(src, between), weights, taps, taps / 2,
                                               BORDER, f.context));
    check(nppiFilterRowBorder32f_8u_C1R_Ctx(IMAGES(between, dst), weights, taps, taps / 2, BORDER,
                                            f.context));
  };
}

// A square is a column and then a row.
template <auto FILTER> static Call twice(Contender &self, Frame f) {
  int size = f.number;
  Npp8u *between = self.on_device(self.job.in.size);
  return [=](const uint8_t *src, uint8_t *dst) {
    check(FILTER(IMAGES(src, between), {1, size}, {0, size / 2}, BORDER, f.context));
    check(FILTER(IMAGES(between, dst), {size, 1}, {size / 2, 0}, BORDER, f.context));
  };
}

static Call maximum(Contender &, Frame f) {
  int size = f.number;
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterMaxBorder_8u_C1R_Ctx(IMAGES(src, dst), {size, size}, {size / 2, size / 2},
                                         BORDER, f.context));
  };
}

static Call dilate(Contender &self, Frame f) {
  int size = f.number;
  const Npp8u *mask = self.on_device(size * size, std::vector<Npp8u>(size * size, 1).data());
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiDilateBorder_8u_C1R_Ctx(IMAGES(src, dst), mask, {size, size}, {size / 2, size / 2},
                                      BORDER, f.context));
  };
}

static Call median(Contender &self, Frame f) {
  int size = f.number;
  Npp32u bytes;
  check(nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(f.size, {size, size}, &bytes, BORDER,
                                                       f.context));
  Npp8u *scratch = self.on_device(bytes + 1);
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterMedianBorder_8u_C1R_Ctx(IMAGES(src, dst), {size, size}, {size / 2, size / 2},
                                            scratch, BORDER, f.context));
  };
}

static Call bilateral(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterBilateralGaussBorder_8u_C1R_Ctx(IMAGES(src, dst), int(f.number) / 2, 1, 25 * 25,
                                                    2 * 2, BORDER, f.context));
  };
}

static Call canny(Contender &self, Frame f) {
  int bytes;
  check(nppiFilterCannyBorderGetBufferSize(f.size, &bytes));
  Npp8u *scratch = self.on_device(bytes);
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiFilterCannyBorder_8u_C1R_Ctx(IMAGES(src, dst), NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3,
                                           50, 150, nppiNormL1, BORDER, scratch, f.context));
  };
}

static void prepare(Contender &self) {
  prepare_from(
      {
          {"gaussian-5", gaussian_5},
          {"gaussian", gaussian},
          {"gaussian-twice", gaussian_twice},
          {"box", twice<nppiFilterBoxBorder_8u_C1R_Ctx>},
          {"max-twice", twice<nppiFilterMaxBorder_8u_C1R_Ctx>},
          {"max", maximum},
          {"dilate", dilate},
          {"median", median},
          {"bilateral", bilateral},
          {"canny", canny},
      },
      self);
}
