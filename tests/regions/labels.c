/* SPDX-License-Identifier: MIT */
/* Labelling and hysteresis, on the pictures that are hardest for them. */
#include <math.h>

#include "common/image/arguments.h"
#include "common/ops/measure/label.h"
#include "ref-blobs.h"
#include "rig.h"

#define WEAK 100
#define STRONG 200

typedef enum {
  SPIRAL,
  CHECKERBOARD,
  WHITE,
  COMB, /* whose teeth meet only in the last row */
  DOTS,
  SLANTS,
  SPARSE_NOISE,
  TANGLED_NOISE, /* as dense as it takes for 8-connected objects to span the picture */
  DENSE_NOISE,   /* the same for 4-connected ones */
  BLACK,
  N_PATTERNS,
} Pattern;

/* Rings two pixels apart. Each is cut below its top left corner, and led into the next. */
static gboolean is_on_spiral(int x, int y, int width, int height) {
  int ring = MIN(MIN(x, width - 1 - x), MIN(y, height - 1 - y));
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

static gboolean is_set(Pattern pattern, int x, int y, int width, int height, GRand *random) {
  static const double densities[] = {0.15, 0.41, 0.6};
  switch (pattern) {
  case SPIRAL:
    return is_on_spiral(x, y, width, height);
  case CHECKERBOARD:
    return (x + y) % 2 == 0;
  case COMB:
    return x % 2 || y == height - 1;
  case DOTS:
    return x % 2 == 0 && y % 2 == 0;
  case SLANTS:
    return (y < height / 2 ? x + y : x + 4 * height - y) % 5 == 0;
  case WHITE:
  case BLACK:
    return pattern == WHITE;
  default:
    return g_rand_double(random) < densities[pattern - SPARSE_NOISE];
  }
}

/* Its levels lie on both sides of WEAK, and right at it. */
static TestComponent draw(Pattern pattern, int width, int height) {
  g_autoptr(GRand) random = g_rand_new_with_seed(width * N_PATTERNS + pattern);
  TestComponent picture = {width, height, g_new(guint16, (gsize)width * height)};
  for (int y = 0, i = 0; y < height; y++)
    for (int x = 0; x < width; x++, i++)
      picture.samples[i] = is_set(pattern, x, y, width, height, random)
                               ? WEAK + 1 + i % (STRONG - WEAK)
                               : i % (WEAK + 1);
  return picture;
}

static Mirror *upload(const TestComponent *picture, ClpFormat format, guint padding,
                      ClpImage *image) {
  Mirror *mirror = rig_image_new(image, format, picture->width, picture->height, padding);
  for (guint i = 0; i < rig_count_samples(image); i++)
    rig_set(mirror, image, i, picture->samples[i / rig_lanes(format)]);
  mirror_upload(mirror);
  return mirror;
}

static void assert_blob(const ClpBlob *actual, const RefBlob *wanted) {
  const ClpRect *box = &actual->bounds;
  if ((int)actual->area != wanted->area || (int)box->x != wanted->x || (int)box->y != wanted->y ||
      (int)box->width != wanted->width || (int)box->height != wanted->height ||
      actual->centroid_x != wanted->centroid_x || actual->centroid_y != wanted->centroid_y)
    ck_abort_msg("%u pixels in %ux%u at %u,%u about %g,%g, not %d in %dx%d at %d,%d about %g,%g",
                 actual->area, box->width, box->height, box->x, box->y, actual->centroid_x,
                 actual->centroid_y, wanted->area, wanted->width, wanted->height, wanted->x,
                 wanted->y, wanted->centroid_x, wanted->centroid_y);
}

/* Gives each object's label, by its number. */
static guint *assert_labels(const Mirror *labels, const int *numbers, const GArray *blobs,
                            guint count) {
  g_autofree guint32 *actual = mirror_download(labels);
  g_autofree gboolean *counts = g_new0(gboolean, blobs->len + 1);
  guint *label_of = g_new0(guint, blobs->len + 1), highest = 0;
  for (guint i = 0; i < count; i++)
    counts[g_array_index(blobs, RefBlob, i).number] = TRUE;
  for (gsize i = 0; i < labels->size / sizeof *actual; i++) {
    guint *label = &label_of[numbers[i]];
    if (counts[numbers[i]] && !*label)
      *label = highest = MAX(actual[i], highest + 1);
    if (actual[i] != *label)
      ck_abort_msg("pixel %zu has label %u, not %u", i, actual[i], *label);
  }
  return label_of;
}

static guint check_search(const TestComponent *picture, const ClpImage *image,
                          ClpBlobSearch search) {
  const size_t offset = 12, pixels = test_component_size(picture);
  g_autofree int *numbers = NULL;
  g_autoptr(GArray) wanted =
      ref_blobs(picture, (int)search.threshold, search.connectivity == 4 ? 4 : 8, &numbers);
  g_autoptr(Mirror) results = mirror_new(offset + CLP_BLOBS_SIZE(search.max_blobs));
  g_autoptr(Mirror) labels = mirror_new(pixels * sizeof(guint32));
  g_autoptr(Mirror) scratch =
      mirror_new(clp_blobs_scratch_size(rig_context, picture->width, picture->height, &rig_error));
  g_autofree ClpBlob *blobs = g_new(ClpBlob, search.max_blobs);
  guint count;
  ASSERT_OK(clp_find_blobs(rig_context, image, &search, results->mem, offset,
                           &(ClpArray){.mem = labels->mem, .length = pixels}, scratch->mem,
                           &rig_error));
  ASSERT_OK(clp_read_blobs(rig_context, results->mem, offset, search.max_blobs, blobs, &count,
                           &rig_error));
  fail_unless_equals_int(count, ref_count_blobs(wanted, search.min_area));
  g_autofree guint *label_of = assert_labels(labels, numbers, wanted, count);
  for (guint i = 0; i < MIN(count, search.max_blobs); i++) {
    const RefBlob *blob = &g_array_index(wanted, RefBlob, i);
    assert_blob(&blobs[i], blob);
    if (blobs[i].label != label_of[blob->number])
      ck_abort_msg("blob %u has another label than its pixels", i);
  }
  return count;
}

/* It changes `picture`: the last pixel that is set, and any above WEAK + 1 in `one_in` become
 * strong. */
static void check_hysteresis(TestComponent *picture, ClpFormat format, guint padding,
                             guint one_in) {
  gsize pixels = test_component_size(picture), last = pixels - 1;
  while (last > 0 && picture->samples[last] <= WEAK)
    last--;
  for (gsize i = 0; i < pixels; i++)
    if (picture->samples[i] > WEAK && (i == last || i % one_in == one_in - 1))
      picture->samples[i] = STRONG + 1;
  g_autofree int *numbers = NULL;
  g_autoptr(GArray) blobs = ref_blobs(picture, WEAK, 8, &numbers);
  g_autofree gboolean *kept = g_new0(gboolean, blobs->len + 1);
  for (gsize i = 0; i < pixels; i++)
    kept[numbers[i]] |= picture->samples[i] > STRONG;

  ClpImage image;
  ClpFrame frame;
  g_autoptr(Mirror) mirror = upload(picture, format, padding, &image);
  g_autoptr(Mirror) scratch = mirror_new(clp_hysteresis_size(picture->width, picture->height));
  ASSERT_OK(clp_validate_image(rig_context, "map", &image, CLP_ACCESS_WRITE, &frame, &rig_error));
  frame.layout.black = 16;
  frame.layout.white = 235;
  ASSERT_OK(clp_hysteresis(CLP_PASS(rig_context), &frame, WEAK, STRONG, &frame, scratch->mem,
                           &rig_error));
  for (guint i = 0; i < pixels; i++)
    rig_set(mirror, &image, i, kept[numbers[i]] ? 235 : 16);
  mirror_assert_same(mirror);
}

static void check_pattern(Pattern pattern, int width, int height, guint padding) {
  TestComponent picture = draw(pattern, width, height);
  ClpImage image;
  g_autoptr(Mirror) mirror = upload(&picture, CLP_FORMAT_GRAY8, padding, &image);
  guint count = check_search(&picture, &image, (ClpBlobSearch){WEAK, 8, .max_blobs = 300});
  check_search(&picture, &image, (ClpBlobSearch){WEAK, 4, .max_blobs = 7});
  if (pattern <= COMB && MIN(width, height) > 2)
    fail_unless_equals_int(count, 1);
  check_hysteresis(&picture, CLP_FORMAT_GRAY8, padding, pattern <= COMB ? G_MAXUINT : 211);
  g_free(picture.samples);
}

GST_START_TEST(every_pattern_is_labelled_across_tiles) {
  static const int sizes[][2] = {{133, 35}, {1, 1},    {1, 70},    {70, 1},
                                 {32, 32},  {256, 64}, {2081, 97}, {4099, 33}};
  for (guint i = 0; i < (test_is_small() ? 1 : G_N_ELEMENTS(sizes)); i++)
    check_pattern(__i__, sizes[i][0], sizes[i][1], i % 3);
}
GST_END_TEST

/* An all-white frame has sums beyond 32 bits from a smaller size on. */
GST_START_TEST(a_huge_picture_is_labelled) {
  gboolean all = test_is_thorough();
  check_pattern(__i__, all ? 7680 : 3000, all ? 4320 : 1100, 0);
}
GST_END_TEST

GST_START_TEST(the_largest_are_kept_and_small_ones_left_out) {
  static const ClpBlobSearch searches[] = {
      {WEAK, .min_area = 9, .max_blobs = 20},
      {WEAK, .max_blobs = 0},
      {WEAK, .max_blobs = 1},
      {WEAK, 4, .max_blobs = 50000},
      {WEAK, .min_area = 300, .max_blobs = 256},
      {WEAK, .min_area = G_MAXUINT, .max_blobs = 4},
      {0, .max_blobs = 4},
      {127, .max_blobs = 4},
      {128, .max_blobs = 4},
      {1000, .max_blobs = 4},
  };
  gboolean small = test_is_small();
  TestComponent picture = draw(TANGLED_NOISE, small ? 140 : 2100, small ? 34 : 70);
  ClpImage image;
  g_autoptr(Mirror) mirror = upload(&picture, CLP_FORMAT_GRAY8, 0, &image);
  for (guint i = 0; i < (small ? 2 : G_N_ELEMENTS(searches)); i++)
    check_search(&picture, &image, searches[i]);
  g_free(picture.samples);
}
GST_END_TEST

GST_START_TEST(other_formats_are_labelled) {
  static const ClpFormat formats[] = {CLP_FORMAT_GRAY16, CLP_FORMAT_BGR8, CLP_FORMAT_RGBA8,
                                      CLP_FORMAT_RGBA16};
  TestComponent picture = draw(TANGLED_NOISE, 77, 9);
  ClpImage image;
  g_autoptr(Mirror) mirror = upload(&picture, formats[__i__], 1, &image);
  check_search(&picture, &image, (ClpBlobSearch){WEAK, .max_blobs = 99});
  if (formats[__i__] == CLP_FORMAT_GRAY16)
    check_hysteresis(&picture, CLP_FORMAT_GRAY16, 1, 50);
  g_free(picture.samples);
}
GST_END_TEST

static void assert_refused(gboolean ok, const char *name) {
  g_autoptr(GError) error = g_steal_pointer(&rig_error);
  fail_if(ok, "a bad %s was taken", name);
  fail_unless(g_str_has_prefix(error->message, name), "\"%s\" does not blame %s", error->message,
              name);
}

GST_START_TEST(bad_searches_are_refused) {
  ClpImage image;
  g_autoptr(Mirror) pixels = rig_image_new(&image, CLP_FORMAT_GRAY8, 8, 8, 0);
  g_autoptr(Mirror) results = mirror_new(1024);
  const ClpBlobSearch good = {.max_blobs = 4};
  const struct {
    const char *name;
    const ClpBlobSearch *params;
    size_t offset;
    const ClpArray *labels;
  } cases[] = {
      {"params", .params = NULL},
      {"params->connectivity", .params = &(ClpBlobSearch){.connectivity = 6}},
      {"params->max_blobs", .params = &(ClpBlobSearch){.max_blobs = CLP_MAX_BLOBS + 1}},
      {"params", .params = &(ClpBlobSearch){.reserved[3] = 1}},
      {"results", .params = &(ClpBlobSearch){.max_blobs = 26}},
      {"offset", &good, .offset = 2},
      {"labels", &good, .labels = &(ClpArray){results->mem, 512, .length = 63}},
      {"labels", &good, .labels = &(ClpArray){results->mem, 512, 64, CLP_TYPE_FLOAT}},
      {"labels", &good, .labels = &(ClpArray){results->mem, 16, .length = 64}},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_refused(clp_find_blobs(rig_context, &image, cases[i].params, results->mem,
                                  cases[i].offset, cases[i].labels, NULL, &rig_error),
                   cases[i].name);
  mirror_assert_same(results);

  ClpBlob blobs[4];
  guint count;
  assert_refused(clp_read_blobs(rig_context, results->mem, 0, 4, NULL, &count, &rig_error),
                 "blobs");
  assert_refused(clp_read_blobs(rig_context, results->mem, 0, 4, blobs, NULL, &rig_error), "count");
  assert_refused(clp_read_blobs(rig_context, results->mem, 0, 4, blobs, &count, &rig_error),
                 "results");
  assert_refused(clp_blobs_scratch_size(rig_context, 0, 8, &rig_error) > 0, "The image");
}
GST_END_TEST

GST_START_TEST(motion_is_listed_and_painted) {
  ClpImage image, mask;
  g_autoptr(Mirror) pixels = rig_image_new(&image, CLP_FORMAT_GRAY8, 45, 20, 1);
  g_autoptr(Mirror) painted = rig_image_new(&mask, CLP_FORMAT_GRAY8, 45, 20, 2);
  g_autoptr(Mirror) results = mirror_new(CLP_BLOBS_SIZE(1));
  g_autoptr(Mirror) scratch = mirror_new(clp_blobs_scratch_size(rig_context, 45, 20, &rig_error));
  g_autoptr(ClpBackground) background = clp_background_new(rig_context, &rig_error);
  ClpVideoFrame src = {image.format, image.width, image.height,
                       .plane[0] = {image.mem, image.offset, image.stride}, .roi = image.roi};
  ClpMotion params = {0.01, 4, 3, .min_area = 10, .max_blobs = 1};
  ClpBlob blob;
  for (guint frame = 0, count; frame < 2; frame++) {
    for (guint i = 0; i < 45 * 20; i++) {
      gboolean moved = frame && i % 45 >= 30 && i / 45 >= 15;
      rig_set(pixels, &image, i, moved ? 20 : 90);
      rig_set(painted, &mask, i, moved ? 255 : 0);
    }
    mirror_upload(pixels);
    ASSERT_OK(clp_find_motion(rig_context, &src, background, &params, results->mem, 0, &mask,
                              scratch->mem, &rig_error));
    ASSERT_OK(clp_read_blobs(rig_context, results->mem, 0, 1, &blob, &count, &rig_error));
    fail_unless_equals_int(count, frame);
    mirror_assert_same(painted);
  }
  assert_blob(&blob, &(RefBlob){1, 75, 30, 15, 15, 5, 37, 17});

  const struct {
    const char *name;
    ClpBackground *background;
    const ClpMotion *params;
    const ClpImage *mask;
  } cases[] = {
      {"background", .params = &params},
      {"params", background, .params = NULL},
      {"params->learning_rate", background, .params = &(ClpMotion){.learning_rate = NAN}},
      {"params->threshold", background, .params = &(ClpMotion){.threshold = -1}},
      {"results", background, .params = &(ClpMotion){.max_blobs = 2}},
      {"mask", background, &params, &image},
      {"mask", background, &params, &(ClpImage){painted->mem, .width = 44, .height = 20}},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_refused(clp_find_motion(rig_context, &src, cases[i].background, cases[i].params,
                                   results->mem, 0, cases[i].mask, NULL, &rig_error),
                   cases[i].name);
}
GST_END_TEST

static Suite *labels_suite(void) {
  Suite *suite = suite_create("labels");
  TCase *cases = test_add_case(suite, "labels");
  tcase_add_loop_test(cases, every_pattern_is_labelled_across_tiles, 0, N_PATTERNS);
  if (!test_is_small())
    tcase_add_loop_test(cases, a_huge_picture_is_labelled, 0, WHITE + 1);
  tcase_add_test(cases, the_largest_are_kept_and_small_ones_left_out);
  tcase_add_loop_test(cases, other_formats_are_labelled, 0, test_is_thorough() ? 4 : 1);
  tcase_add_test(cases, bad_searches_are_refused);
  tcase_add_test(cases, motion_is_listed_and_painted);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, labels_suite);
}
