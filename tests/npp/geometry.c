/* SPDX-License-Identifier: MIT */
#include "sides.h"

/* Of the colour frames, so that RGB fits in BYTES. */
#define SIDE 192
#define AREA ((size_t)SIDE * SIDE)

static void convert(ClpVideoFrame in, ClpVideoFrame out, ClpConvert params) {
  g_autoptr(ClpConverter) converter = clp_converter_new(context, &in, &out, &params, &error);
  clp_ok(converter && clp_convert(context, &in, &out, converter, &error));
}

static void check_to_rgb(void) {
  static guint8 legal[BYTES];
  for (size_t i = 0; i < BYTES; i++)
    legal[i] = 16 + noise[i] * 219 / 255;
  use_source(legal, CLP_FORMAT_GRAY8);
  const Npp8u *planes[] = {npp_src, npp_src + AREA};
  const NppiSize size = {SIDE, SIDE};
  const ClpConvert nearest = {.chroma_resampler = CLP_RESAMPLE_NEAREST};
  ClpVideoFrame nv12 = frame_in(&src, CLP_FORMAT_NV12, SIDE, SIDE),
                rgb = frame_in(&dst, CLP_FORMAT_RGB8, SIDE, SIDE);
  npp_ok(nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes, SIDE, npp_dst, 3 * SIDE, size, npp));
  nv12.matrix = CLP_MATRIX_BT709;
  convert(nv12, rgb, nearest);
  claim(difference(3 * AREA) <= 1, "NV12ToRGB_709CSC is BT709 with nearest chroma, within 1");

  npp_ok(nppiNV12ToRGB_8u_P2C3R_Ctx(planes, SIDE, npp_dst, 3 * SIDE, size, npp));
  int closest = 255;
  for (guint i = 0; i < 6; i++) {
    nv12.matrix = i / 2;
    nv12.full_range = i % 2;
    convert(nv12, rgb, nearest);
    int gap = difference(3 * AREA);
    closest = MIN(closest, gap);
  }
  claim(closest > 10, "NV12ToRGB is none of our matrices, in either range");
}

static void check_from_rgb(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  npp_ok(nppiRGBToYCbCr420_8u_C3P3R_Ctx(
      npp_src, 3 * SIDE, (Npp8u *[]){npp_dst, npp_dst + AREA, npp_dst + AREA * 5 / 4},
      (int[]){SIDE, SIDE / 2, SIDE / 2}, (NppiSize){SIDE, SIDE}, npp));
  ClpVideoFrame i420 = frame_in(&dst, CLP_FORMAT_I420, SIDE, SIDE);
  i420.chroma_site = CLP_CHROMA_CENTRE;
  convert(frame_in(&src, CLP_FORMAT_RGB8, SIDE, SIDE), i420, (ClpConvert){0});
  claim(difference(AREA * 3 / 2) <= 3, "RGBToYCbCr420 is BT601 with centred chroma, within 3");
}

static int resized(int theirs, ClpScaleMethod ours, int width, int height, int margin) {
  npp_ok(nppiResizeSqrPixel_8u_C1R_Ctx(npp_src, GRAY_SIZE, WIDTH, GRAY_RECT, npp_dst, width,
                                       (NppiRect){0, 0, width, height}, (double)width / WIDTH,
                                       (double)height / HEIGHT, 0, 0, theirs, npp));
  convert(*GRAY_SRC, frame_in(&dst, CLP_FORMAT_GRAY8, width, height), (ClpConvert){.method = ours});
  return difference_inside(width, height, margin);
}

static int spread_of(guint8 *result, size_t size) {
  guint8 lowest = 255, highest = 0;
  for (size_t i = 0; i < size; i++) {
    lowest = MIN(lowest, result[i]);
    highest = MAX(highest, result[i]);
  }
  g_free(result);
  return highest - lowest;
}

static void check_resizing(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  claim(resized(NPPI_INTER_LINEAR, CLP_SCALE_BILINEAR, 240, 75, 0) <= 1,
        "LINEAR shrinks as BILINEAR, within 1");
  claim(resized(NPPI_INTER_LINEAR, CLP_SCALE_BILINEAR, 1120, 350, 0) <= 1,
        "LINEAR enlarges as BILINEAR, within 1");
  claim(resized(NPPI_INTER_SUPER, CLP_SCALE_AREA, 160, 50, 0) <= 1,
        "SUPER is AREA by a whole factor, within 1");
  claim(resized(NPPI_INTER_SUPER, CLP_SCALE_AREA, 240, 75, 0) <= 1,
        "SUPER is AREA by another factor, within 1");
  claim(resized(NPPI_INTER_LANCZOS, CLP_SCALE_LANCZOS, 1120, 350, 8) <= 1,
        "LANCZOS enlarges as ours inside, within 1");
  resized(NPPI_INTER_LANCZOS, CLP_SCALE_LANCZOS, 80, 25, 0);
  claim(spread_of(npp_result(BYTES / 64), BYTES / 64) >
            2 * spread_of(our_result(BYTES / 64), BYTES / 64),
        "LANCZOS keeps noise when it shrinks, and ours averages it");
}

static void turn_is(NppStatus status, ClpTurn turn, gboolean swaps_sides, const char *statement) {
  npp_ok(status);
  convert(*GRAY_SRC, swaps_sides ? frame_in(&dst, CLP_FORMAT_GRAY8, HEIGHT, WIDTH) : *GRAY_DST,
          (ClpConvert){.turn = turn});
  claim(difference(BYTES) == 0, statement);
}

static NppStatus rotate(int angle, int shift_x, int shift_y) {
  NppiRect to = angle == 180 ? GRAY_RECT : (NppiRect){0, 0, HEIGHT, WIDTH};
  return nppiRotate_8u_C1R_Ctx(npp_src, GRAY_SIZE, WIDTH, GRAY_RECT, npp_dst, to.width, to, angle,
                               shift_x, shift_y, NPPI_INTER_NN, npp);
}

static NppStatus mirror(NppiAxis axis) {
  return nppiMirror_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, WIDTH, GRAY_SIZE, axis, npp);
}

static void check_turns(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  turn_is(rotate(90, 0, WIDTH - 1), CLP_TURN_ANTICLOCKWISE, TRUE, "Rotate by 90 is ANTICLOCKWISE");
  turn_is(rotate(180, WIDTH - 1, HEIGHT - 1), CLP_TURN_HALF, FALSE, "Rotate by 180 is HALF");
  turn_is(rotate(270, HEIGHT - 1, 0), CLP_TURN_CLOCKWISE, TRUE, "Rotate by 270 is CLOCKWISE");
  turn_is(mirror(NPP_HORIZONTAL_AXIS), CLP_TURN_FLIP, FALSE, "Mirror, HORIZONTAL_AXIS is FLIP");
  turn_is(mirror(NPP_VERTICAL_AXIS), CLP_TURN_MIRROR, FALSE, "Mirror, VERTICAL_AXIS is MIRROR");
  turn_is(mirror(NPP_BOTH_AXIS), CLP_TURN_HALF, FALSE, "Mirror, BOTH_AXIS is HALF");
  turn_is(nppiTranspose_8u_C1R_Ctx(npp_src, WIDTH, npp_dst, HEIGHT, GRAY_SIZE, npp),
          CLP_TURN_TRANSPOSE, TRUE, "Transpose is TRANSPOSE");
}

void check_geometry(void) {
  check_to_rgb();
  check_from_rgb();
  check_resizing();
  check_turns();
}
