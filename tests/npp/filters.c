/* SPDX-License-Identifier: MIT */
#include "sides.h"

#define SIZE 5
#define RADIUS (SIZE / 2)
#define MASK ((NppiSize){SIZE, SIZE})
#define CENTRE ((NppiPoint){RADIUS, RADIUS})

/* What every call with a border starts with, and ends with. */
#define IMAGES npp_src, WIDTH, GRAY_SIZE, (NppiPoint){0, 0}, npp_dst, WIDTH, GRAY_SIZE
#define REPEATING NPP_BORDER_REPLICATE, npp

/* The other calls read beyond their ROI, so they get the inside. */
#define INSIDE(image) (image) + (size_t)RADIUS *(WIDTH + 1), WIDTH
#define INSIDE_SIZE ((NppiSize){WIDTH - 2 * RADIUS, HEIGHT - 2 * RADIUS})

static int inside(int margin) {
  return difference_inside(WIDTH, HEIGHT, margin);
}

static void blur(NppStatus status, ClpBlur params) {
  npp_ok(status);
  clp_ok(clp_blur(context, GRAY_SRC, GRAY_DST, &params, &error));
}

static void check_blurs(void) {
  use_source(noise, CLP_FORMAT_GRAY8);
  blur(nppiFilterMedianBorder_8u_C1R_Ctx(IMAGES, MASK, CENTRE, npp_scratch, REPEATING),
       (ClpBlur){.method = CLP_BLUR_MEDIAN, .size = SIZE});
  claim(difference(BYTES) == 0, "FilterMedianBorder is MEDIAN");

  blur(nppiFilterBoxBorder_8u_C1R_Ctx(IMAGES, MASK, CENTRE, REPEATING),
       (ClpBlur){.method = CLP_BLUR_BOX, .size = SIZE});
  claim(inside(RADIUS) <= 1 && inside(0) > 1,
        "FilterBoxBorder is BOX within 1, but for the border");

  float weights[13], total = 0;
  for (int i = -6; i <= 6; i++)
    total += weights[i + 6] = expf((float)(-i * i) / 8);
  for (int i = 0; i < 13; i++)
    weights[i] /= total;
  blur(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx(IMAGES, 13, on_device(0, weights, sizeof weights),
                                                REPEATING),
       (ClpBlur){.method = CLP_BLUR_GAUSSIAN, .sigma = 2});
  claim(inside(6) <= 2 && inside(0) > 2,
        "FilterGaussAdvancedBorder is GAUSSIAN within 2, but for the border");

  const ClpBlur bilateral = {
      .method = CLP_BLUR_BILATERAL, .size = SIZE, .sigma = 2, .sigma_color = 25};
  blur(nppiFilterBilateralGaussBorder_8u_C1R_Ctx(IMAGES, RADIUS, 1, 25 * 25, 2 * 2, REPEATING),
       bilateral);
  claim(inside(RADIUS) > 3, "FilterBilateralGaussBorder is far from BILATERAL on noise");
  use_source(picture, CLP_FORMAT_GRAY8);
  blur(nppiFilterBilateralGaussBorder_8u_C1R_Ctx(IMAGES, RADIUS, 1, 25 * 25, 2 * 2, REPEATING),
       bilateral);
  claim(inside(RADIUS) <= 2, "and within 2 on a clean picture, but for the border");
}

static void morphology_is(NppStatus status, ClpMorphologyOperation operation, ClpShape shape,
                          const char *statement) {
  npp_ok(status);
  clp_ok(clp_morphology(context, GRAY_SRC, GRAY_DST,
                        &(ClpMorphology){.operation = operation, .shape = shape, .size = SIZE},
                        &error));
  claim(difference(BYTES) == 0, statement);
}

static void check_morphology(void) {
  guint8 masks[2][SIZE * SIZE];
  for (guint i = 0; i < SIZE * SIZE; i++) {
    masks[0][i] = 1;
    masks[1][i] = i % SIZE == RADIUS || i / SIZE == RADIUS;
  }
  const Npp8u *full = on_device(4, masks[0], sizeof masks[0]),
              *cross = on_device(5, masks[1], sizeof masks[1]);
  use_source(noise, CLP_FORMAT_GRAY8);
  morphology_is(nppiFilterMaxBorder_8u_C1R_Ctx(IMAGES, MASK, CENTRE, REPEATING), CLP_DILATE,
                CLP_SHAPE_RECT, "FilterMaxBorder is DILATE");
  morphology_is(nppiDilateBorder_8u_C1R_Ctx(IMAGES, full, MASK, CENTRE, REPEATING), CLP_DILATE,
                CLP_SHAPE_RECT, "DilateBorder is DILATE");
  morphology_is(nppiErodeBorder_8u_C1R_Ctx(IMAGES, cross, MASK, CENTRE, REPEATING), CLP_ERODE,
                CLP_SHAPE_CROSS, "ErodeBorder is ERODE, with a cross too");
#define MORPH(name, operation)                                                                     \
  morphology_is(                                                                                   \
      nppiMorph##name##Border_8u_C1R_Ctx(IMAGES, full, MASK, CENTRE, npp_scratch, REPEATING),      \
      CLP_##operation, CLP_SHAPE_RECT, "Morph" #name "Border is " #operation)
  MORPH(Open, OPEN);
  MORPH(Close, CLOSE);
  MORPH(TopHat, TOP_HAT);
  MORPH(BlackHat, BLACK_HAT);
}

/* The share of one side's lines that has a line of the other's within `reach`. */
static double share_near(const guint8 *lines, const guint8 *others, int reach) {
  int count = 0, near = 0;
  for (int y = 1; y < HEIGHT - 1; y++) {
    for (int x = 1; x < WIDTH - 1; x++) {
      guint8 found = 0;
      for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++)
          found |= others[(y + dy) * WIDTH + x + dx];
      count += lines[y * WIDTH + x] != 0;
      near += lines[y * WIDTH + x] && found;
    }
  }
  g_print("  (%d of %d)\n", near, count);
  return (double)near / count;
}

static double canny_agreement(const guint8 *source, int reach) {
  use_source(source, CLP_FORMAT_GRAY8);
  npp_ok(nppiFilterCannyBorder_8u_C1R_Ctx(IMAGES, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 50, 150,
                                          nppiNormL1, NPP_BORDER_REPLICATE, npp_scratch, npp));
  clp_ok(clp_edges(
      context, GRAY_SRC, GRAY_DST,
      &(ClpEdges){.method = CLP_EDGES_CANNY, .low_threshold = 50, .high_threshold = 150}, &error));
  g_autofree guint8 *theirs = npp_result(BYTES), *ours = our_result(BYTES);
  return fmin(share_near(theirs, ours, reach), share_near(ours, theirs, reach));
}

static void check_canny(void) {
  claim(canny_agreement(picture, 1) > 0.95,
        "FilterCannyBorder's lines are within a pixel of CANNY's on a clean picture");
  claim(canny_agreement(noise, 0) > 0.99, "and 99% the same on noise");
}

static int convolved(NppStatus status, ClpConvolution params) {
  npp_ok(status);
  params.width = params.height = SIZE;
  clp_ok(clp_convolve(context, GRAY_SRC, GRAY_DST, &params, &error));
  return inside(RADIUS);
}

static void check_convolution(void) {
  const int count = SIZE * SIZE;
  Npp32s whole[SIZE * SIZE], divisor = 0;
  float shares[SIZE * SIZE], reversed[SIZE * SIZE];
  for (int i = 0; i < count; i++)
    divisor += whole[i] = i * i % 11 - 2;
  for (int i = 0; i < count; i++)
    reversed[count - 1 - i] = shares[i] = (float)whole[i] / (float)divisor;
  use_source(noise, CLP_FORMAT_GRAY8);
  const ClpConvolution params = {.weights = reversed};
  claim(convolved(nppiFilter_8u_C1R_Ctx(INSIDE(npp_src), INSIDE(npp_dst), INSIDE_SIZE,
                                        on_device(0, whole, sizeof whole), MASK, CENTRE, divisor,
                                        npp),
                  params) <= 1,
        "Filter is the reversed weights over the divisor, within 1");
  claim(convolved(nppiFilter32f_8u_C1R_Ctx(INSIDE(npp_src), INSIDE(npp_dst), INSIDE_SIZE,
                                           on_device(0, shares, sizeof shares), MASK, CENTRE, npp),
                  params) <= 1,
        "Filter32f is the reversed weights, within 1");
}

static void check_separable(void) {
  static const Npp32s row[SIZE] = {1, 2, 3, 4, 6}, column[SIZE] = {7, 4, 2, 2, 1};
  float across[SIZE], down[SIZE];
  for (int i = 0; i < SIZE; i++) {
    across[SIZE - 1 - i] = (float)row[i] / 16;
    down[SIZE - 1 - i] = (float)column[i] / 16;
  }
  use_source(noise, CLP_FORMAT_GRAY8);
  Npp8u *between = on_device(2, noise, BYTES);
  npp_ok(nppiFilterRow_8u_C1R_Ctx(npp_src + RADIUS, WIDTH, between + RADIUS, WIDTH,
                                  (NppiSize){INSIDE_SIZE.width, HEIGHT},
                                  on_device(0, row, sizeof row), SIZE, RADIUS, 16, npp));
  claim(convolved(nppiFilterColumn_8u_C1R_Ctx(INSIDE(between), INSIDE(npp_dst), INSIDE_SIZE,
                                              on_device(1, column, sizeof column), SIZE, RADIUS, 16,
                                              npp),
                  (ClpConvolution){.across = across, .down = down}) <= 2,
        "FilterRow and FilterColumn are the reversed weights, within 2");
}

void check_filters(void) {
  check_blurs();
  check_morphology();
  check_canny();
  check_convolution();
  check_separable();
}
