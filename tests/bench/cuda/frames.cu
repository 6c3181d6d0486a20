// SPDX-License-Identifier: MIT
// NPP's way to convert, scale, turn, remap and debayer frames, and to make a tensor.
#include <cmath>

#include "npp.hpp"

static NppiRect whole(NppiSize size) {
  return {0, 0, size.width, size.height};
}

template <auto CONVERT> static Call nv12_to_rgb(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    const Npp8u *planes[] = {src, src + f.step * f.size.height};
    check(CONVERT(planes, f.step, dst, f.size.width * 3, f.size, f.context));
  };
}

static Call rgb_to_i420(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    int luma = f.out_step * f.size.height, steps[] = {f.out_step, f.out_step / 2, f.out_step / 2};
    Npp8u *planes[] = {dst, dst + luma, dst + luma + luma / 4};
    check(nppiRGBToYCbCr420_8u_C3P3R_Ctx(src, f.step, planes, steps, f.size, f.context));
  };
}

// nppiResize is no faster, and lines up the first pixels in place of the frames' edges.
template <int METHOD> static Call resize(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiResizeSqrPixel_8u_C3R_Ctx(src, f.size, f.step, whole(f.size), dst, f.out_step,
                                        whole(f.out_size), double(f.out_size.width) / f.size.width,
                                        double(f.out_size.height) / f.size.height, 0, 0, METHOD,
                                        f.context));
  };
}

static Call rotate(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiRotate_8u_C1R_Ctx(src, f.size, f.step, whole(f.size), dst, f.out_step,
                                whole(f.out_size), -90, f.size.height - 1, 0, NPPI_INTER_NN,
                                f.context));
  };
}

// A transposition that reads the rows from the bottom up is a quarter turn.
static Call transpose_upwards(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiTranspose_8u_C1R_Ctx(src + (f.size.height - 1) * f.step, -f.step, dst, f.out_step,
                                   f.size, f.context));
  };
}

static Call remap(Contender &self, Frame f) {
  const double k[] = {LENS_DISTORTION}, focal = LENS_FOCAL * f.size.width;
  const double centre_x = f.size.width / 2.0, centre_y = f.size.height / 2.0;
  std::vector<float> across, down;
  for (int i = 0; i < f.size.width * f.size.height; i++) {
    double x = (i % f.size.width - centre_x) / focal, y = (i / f.size.width - centre_y) / focal;
    double r2 = x * x + y * y;
    double gain = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4])) + 2 * (k[3] * x + k[2] * y);
    across.push_back((x * gain + k[3] * r2) * focal + centre_x);
    down.push_back((y * gain + k[2] * r2) * focal + centre_y);
  }
  const float *map_x = self.on_device(across.size(), across.data());
  const float *map_y = self.on_device(down.size(), down.data());
  int map_step = f.size.width * sizeof(float);
  auto call = f.step == f.size.width ? nppiRemap_8u_C1R_Ctx : nppiRemap_8u_C4R_Ctx;
  return [=](const uint8_t *src, uint8_t *dst) {
    check(call(src, f.size, f.step, whole(f.size), map_x, map_step, map_y, map_step, dst,
               f.out_step, f.out_size, NPPI_INTER_LINEAR, f.context));
  };
}

// The bars above and below the picture are drawn once, and one call makes floats and scales them.
static Call tensor(Contender &self, Frame f) {
  int side = f.out_size.width, area = side * side;
  NppiSize picture = {side, side * f.size.height / f.size.width};
  Npp8u *rgb = self.on_device(f.size.width * f.size.height * 3), *small = self.on_device(area * 3);
  Npp8u *planar = self.on_device(area * 3), *top = planar + (side - picture.height) / 2 * side;
  check(cudaMemset(planar, TENSOR_PAD, area * 3));
  Call convert = nv12_to_rgb<nppiNV12ToRGB_8u_P2C3R_Ctx>(self, f);
  Call shrink =
      resize<NPPI_INTER_LINEAR>(self, {f.size, picture, f.size.width * 3, side * 3, f.context});
  return [=](const uint8_t *src, uint8_t *dst) {
    Npp8u *planes[] = {top, top + area, top + 2 * area};
    convert(src, rgb);
    shrink(rgb, small);
    check(nppiCopy_8u_C3P3R_Ctx(small, side * 3, planes, side, picture, f.context));
    check(nppiScale_8u32f_C1R_Ctx(planar, side, (Npp32f *)dst, side * sizeof(Npp32f),
                                  {side, side * 3}, 0, 1, f.context));
  };
}

static Call debayer(Contender &, Frame f) {
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiCFAToRGB_8u_C1C3R_Ctx(src, f.step, f.size, whole(f.size), dst, f.out_step,
                                    NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, f.context));
  };
}

// The gains are folded into the matrix, and one table has the curve and drops to 8 bits.
static Call develop(Contender &self, Frame f) {
  struct {
    Npp32f rows[3][4];
  } twist = {};
  const double matrix[3][3] = {SENSOR_MATRIX}, gains[] = {RED_GAIN, 1, BLUE_GAIN};
  for (int i = 0; i < 9; i++)
    twist.rows[i / 3][i % 3] = matrix[i / 3][i % 3] * gains[i % 3];
  std::vector<Npp8u> levels(65536);
  for (int i = 0; i < 65536; i++) {
    double light = i / 65535.0;
    levels[i] = 255 * (light < 0.018 ? 4.5 * light : 1.099 * pow(light, 0.45) - 0.099) + 0.5;
  }
  int row = f.size.width * 3;
  Npp8u *curve = self.on_device(levels.size(), levels.data());
  Npp8u *rgb = self.on_device(row * f.size.height);
  Npp16u *deep = self.on_device<Npp16u>(row * f.size.height);
  Call to_i420 = rgb_to_i420(self, {f.size, f.size, row, f.out_step, f.context});
  return [=](const uint8_t *src, uint8_t *dst) {
    check(nppiCFAToRGB_16u_C1C3R_Ctx((const Npp16u *)src, f.step, f.size, whole(f.size), deep,
                                     2 * row, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, f.context));
    check(nppiColorTwist32f_16u_C3IR_Ctx(deep, 2 * row, f.size, twist.rows, f.context));
    check(nppiLUTPalette_16u8u_C1R_Ctx(deep, 2 * row, rgb, row, {row, f.size.height}, curve, 16,
                                       f.context));
    to_i420(rgb, dst);
  };
}

static void prepare(Contender &self) {
  prepare_from(
      {
          {"nv12-to-rgb", nv12_to_rgb<nppiNV12ToRGB_8u_P2C3R_Ctx>},
          {"nv12-to-rgb-709", nv12_to_rgb<nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx>},
          {"rgb-to-i420", rgb_to_i420},
          {"bilinear", resize<NPPI_INTER_LINEAR>},
          {"area", resize<NPPI_INTER_SUPER>},
          {"lanczos", resize<NPPI_INTER_LANCZOS>},
          {"rotate", rotate},
          {"transpose-upwards", transpose_upwards},
          {"remap", remap},
          {"tensor", tensor},
          {"debayer", debayer},
          {"develop", develop},
      },
      self);
}
