/* SPDX-License-Identifier: MIT */
#include "sides.h"

static void debayer(NppStatus status, ClpBayerPattern pattern, ClpFormat format) {
  npp_ok(status);
  ClpVideoFrame out = frame_in(&dst, format, WIDTH, HEIGHT);
  clp_ok(clp_debayer(context, GRAY_SRC, &out,
                     &(ClpDebayer){.pattern = pattern, .method = CLP_DEMOSAIC_BILINEAR}, &error));
}

/* Whether all but the greens that were not sampled are within 1, and some of those are not. */
static gboolean only_green_differs(const char *pattern, size_t channels) {
  g_autofree guint8 *theirs = npp_result(channels * BYTES), *ours = our_result(channels * BYTES);
  int green = 0, rest = 0, inner = 0;
  for (size_t i = 0; i < channels * BYTES; i++) {
    size_t x = i / channels % WIDTH, y = i / channels / WIDTH;
    int *most = i % channels == 1 && pattern[y % 2 * 2 + x % 2] != 'G' ? &green
                : x > 1 && y > 1 && x < WIDTH - 2 && y < HEIGHT - 2    ? &inner
                                                                       : &rest;
    *most = MAX(*most, abs(theirs[i] - ours[i]));
  }
  g_print("  (green differs by up to %d, and the rest by %d; inside %d)\n", green, rest, inner);
  return green > 1 && rest <= 1 && inner <= 1;
}

static void check_debayering(void) {
  static const struct {
    const char *name;
    NppiBayerGridPosition theirs;
    ClpBayerPattern ours;
  } patterns[] = {{"RGGB", NPPI_BAYER_RGGB, CLP_BAYER_RGGB},
                  {"GRBG", NPPI_BAYER_GRBG, CLP_BAYER_GRBG},
                  {"GBRG", NPPI_BAYER_GBRG, CLP_BAYER_GBRG},
                  {"BGGR", NPPI_BAYER_BGGR, CLP_BAYER_BGGR}};
  use_source(noise, CLP_FORMAT_GRAY8);
  for (guint i = 0; i < G_N_ELEMENTS(patterns); i++) {
    debayer(nppiCFAToRGB_8u_C1C3R_Ctx(npp_src, WIDTH, GRAY_SIZE, GRAY_RECT, npp_dst, 3 * WIDTH,
                                      patterns[i].theirs, NPPI_INTER_UNDEFINED, npp),
            patterns[i].ours, CLP_FORMAT_RGB8);
    g_autofree char *statement =
        g_strdup_printf("CFAToRGB, %s is BILINEAR within 1, but for green", patterns[i].name);
    claim(only_green_differs(patterns[i].name, 3), statement);
  }
  debayer(nppiCFAToRGBA_8u_C1AC4R_Ctx(npp_src, WIDTH, GRAY_SIZE, GRAY_RECT, npp_dst, 4 * WIDTH,
                                      NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, 255, npp),
          CLP_BAYER_RGGB, CLP_FORMAT_RGBA8);
  claim(only_green_differs("RGGB", 4), "so is CFAToRGBA with an alpha of 255");
}

static void check_colour_matrix(void) {
  static const float twist[3][4] = {
      {1.61F, -0.43F, -0.17F, 5}, {-0.29F, 1.47F, -0.21F, -9}, {0.03F, -0.59F, 1.57F, 20}};
  use_source(noise, CLP_FORMAT_RGB8);
  size_t row = (size_t)3 * src.width;
  npp_ok(nppiColorTwist32f_8u_C3R_Ctx(npp_src, (int)row, npp_dst, (int)row, RGBA_SIZE, twist, npp));
  clp_ok(clp_colour_matrix(context, &src, &dst, twist, &error));
  claim(difference(row * HEIGHT) <= 1, "ColorTwist32f is clp_colour_matrix(), within 1");

  use_source(noise, CLP_FORMAT_RGBA8);
  npp_ok(nppiColorTwist32f_8u_AC4R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, RGBA_SIZE, twist, npp));
  clp_ok(clp_colour_matrix(context, &src, &dst, twist, &error));
  claim(differs_only_in_alpha(1), "so is its AC4 form, which leaves alpha where we copy it");
}

void check_raw(void) {
  check_debayering();
  check_colour_matrix();
}
