/* SPDX-License-Identifier: MIT */
/* The primitives on images, against plain loops: offsets, strides, ROIs, and in place. */
#include <math.h>
#include <string.h>

#include "reference.h"
#include "rig.h"

typedef struct {
  guint width, height;
  guint src_padding, dst_padding;
  gboolean in_place;
  guint level_mask; /* 0 is noise */
} Shape;

static const Shape shapes[] = {
    {1, 1, 0, 0, FALSE, 0},      {67, 19, 1, 3, FALSE, 0},    {64, 9, 0, 0, TRUE, 0x0f3c},
    {5, 70, 3, 0, TRUE, 0},      {4099, 11, 0, 4, FALSE, 0},  {640, 480, 0, 0, FALSE, 0x011f},
    {1283, 821, 4, 1, FALSE, 0}, {1280, 832, 0, 0, FALSE, 0},
};

typedef struct {
  ClpImage src, dst;
  Mirror *in, *out;
  cl_mem scratch_mem; /* NULL in some cases */
  guint samples, lanes, max;
  guint variant;
} Case;

static void for_each_shape(ClpFormat format, void (*check)(const Case *)) {
  /* The two largest are for the gray primitives' many bands, long spans and aligned forms. */
  guint count = test_is_small() ? 3 : G_N_ELEMENTS(shapes) - (rig_lanes(format) > 1 ? 2 : 0);
  for (guint i = 0; i < count; i++) {
    Shape shape = shapes[i];
    Case c = {.lanes = rig_lanes(format), .max = (1U << rig_bits(format)) - 1, .variant = i};
    g_autoptr(Mirror) in =
        rig_image_new(&c.src, format, shape.width, shape.height, shape.src_padding);
    g_autoptr(Mirror) out =
        rig_image_new(&c.dst, format, shape.width, shape.height, shape.dst_padding);
    g_autoptr(Mirror) scratch = rig_scratch_new((ClpLimits){
        .width = shape.width, .height = shape.height, .bits = rig_bits(format), .clahe_tiles = 6});
    c.in = in;
    c.out = shape.in_place ? in : out;
    c.dst = shape.in_place ? c.src : c.dst;
    c.scratch_mem = i % 3 == 2 ? NULL : scratch->mem;
    c.samples = rig_count_samples(&c.src);
    for (guint s = 0; shape.level_mask && s < c.samples; s++)
      rig_set(in, &c.src, s, rig_get(in, &c.src, s) & shape.level_mask);
    mirror_upload(in);
    check(&c);
    mirror_assert_same(in);
    mirror_assert_same(out);
  }
}

static guint thresholded(const ClpThreshold *p, guint lane, guint s) {
  guint t = p->threshold[lane], high = p->high[lane], low = p->low[lane];
  gboolean beyond = s > p->upper[lane];
  const guint results[][2] = {
      [CLP_THRESHOLD_BINARY] = {high, low},
      [CLP_THRESHOLD_BINARY_INV] = {low, high},
      [CLP_THRESHOLD_TRUNC] = {t, s},
      [CLP_THRESHOLD_TO_ZERO] = {s, low},
      [CLP_THRESHOLD_TO_ZERO_INV] = {low, s},
      [CLP_THRESHOLD_RAISE] = {s, t},
      [CLP_THRESHOLD_RANGE] = {beyond ? low : high, low},
      [CLP_THRESHOLD_OUTSIDE] = {beyond ? high : s, low},
  };
  return lane == 3 && p->keep_alpha ? s : results[p->mode][s <= t];
}

static void check_threshold(const Case *c) {
  guint m = c->max, modes = c->samples < 10000 ? CLP_THRESHOLD_OUTSIDE + 1 : 1;
  for (guint i = 0; i < modes; i++) {
    ClpThreshold params = {.mode = (i + c->variant) % (CLP_THRESHOLD_OUTSIDE + 1),
                           .threshold = {m / 9, 0, m, m / 2},
                           .upper = {m / 2, m, 3, m / 4},
                           .high = {m - 1, m, 0, 77},
                           .low = {2, 0, m, 9},
                           .keep_alpha = i % 2};
    ASSERT_OK(clp_threshold(rig_context, &c->src, &c->dst, &params, &rig_error));
    for (guint s = 0; s < c->samples; s++)
      rig_set(c->out, &c->dst, s, thresholded(&params, s % c->lanes, rig_get(c->in, &c->src, s)));
    mirror_assert_same(c->out);
  }
}

static guint scrambled(guint level, guint key, guint max) {
  return (level * (37 + 2 * key) + level / 256 + 11 * key) & max;
}

static ClpTable *scrambling_table(const Case *c, guint key) {
  g_autofree guint16 *values = g_new(guint16, c->max + 1);
  for (guint level = 0; level <= c->max; level++)
    values[level] = scrambled(level, key, c->max);
  ClpTable *table = clp_table_new(rig_context, rig_bits(c->src.format), values, &rig_error);
  ASSERT_OK(table);
  return table;
}

static void check_tables(const Case *c) {
  g_assert(c->lanes > 0);
  const guint copied = 1;
  ClpTable *tables[4] = {NULL};
  for (guint lane = 0; lane < c->lanes; lane++)
    tables[lane] = lane == copied ? NULL : scrambling_table(c, lane);
  ASSERT_OK(clp_apply_tables(rig_context, &c->src, &c->dst, tables, &rig_error));
  for (guint lane = 0; lane < c->lanes; lane++)
    g_clear_pointer(&tables[lane], clp_table_unref);
  for (guint s = 0; s < c->samples; s++) {
    guint level = rig_get(c->in, &c->src, s), lane = s % c->lanes;
    rig_set(c->out, &c->dst, s, lane == copied ? level : scrambled(level, lane, c->max));
  }
}

static void check_histogram(const Case *c) {
  size_t levels = c->max + 1, bins = rig_colours(c->src.format) * levels;
  g_autoptr(Mirror) counts = mirror_new(4 * (c->variant + bins + 1));
  ClpArray array = {.mem = counts->mem, .offset = (size_t)4 * c->variant, .length = bins};
  ASSERT_OK(clp_histogram(rig_context, &c->src, &array, c->scratch_mem, &rig_error));
  guint32 *expected = memset(counts->host + array.offset, 0, 4 * bins);
  for (guint s = 0; s < c->samples; s++)
    if (s % c->lanes < 3)
      expected[s % c->lanes * levels + rig_get(c->in, &c->src, s)]++;
  mirror_assert_same(counts);
}

static void check_channel(const Case *c, guint lane, ClpStatistics actual) {
  guint count = c->samples / c->lanes, min = c->max, max = 0;
  gint64 sum = 0;
  long double squares = 0;
  for (guint s = lane; s < c->samples; s += c->lanes) {
    guint level = rig_get(c->in, &c->src, s);
    min = MIN(min, level);
    max = MAX(max, level);
    sum += level;
    squares += (long double)level * level;
  }
  double mean = (double)sum / count, deviation = sqrt((double)(squares / count) - mean * mean);
  fail_unless_equals_uint64(actual.count, count);
  fail_unless_equals_int64(actual.integer_sum, sum);
  fail_unless(actual.min == min && actual.max == max && actual.sum == (double)sum &&
              actual.mean == mean);
  fail_unless(fabs(actual.deviation - deviation) <= 1e-9 * deviation,
              "the deviation is %.17g, not %.17g", actual.deviation, deviation);
}

static void check_statistics(const Case *c) {
  guint colours = rig_colours(c->src.format);
  ClpStatistics actual[3];
  g_autoptr(Mirror) results = mirror_new((size_t)colours * CLP_STATISTICS_SIZE);
  ASSERT_OK(
      clp_image_statistics(rig_context, &c->src, results->mem, 0, c->scratch_mem, &rig_error));
  ASSERT_OK(clp_read_statistics(rig_context, results->mem, 0, colours, actual, &rig_error));
  for (guint lane = 0; lane < colours; lane++)
    check_channel(c, lane, actual[lane]);
}

static void check_integral(const Case *c) {
  size_t width = c->src.roi.width, height = c->src.roi.height;
  size_t padding = c->variant % 2 ? c->variant : 0, step = width + 1 + padding;
  ClpArray dst = {
      .offset = 4 * padding, .length = step * height + width + 1, .type = c->variant % 2};
  g_autoptr(Mirror) sums = mirror_new(dst.offset + 4 * dst.length);
  dst.mem = sums->mem;
  ASSERT_OK(
      clp_integral(rig_context, &c->src, &dst, padding ? 4 * step : 0, c->scratch_mem, &rig_error));
  guint32 *expected = memset(sums->host + dst.offset, 0, 4 * (width + 1));
  for (size_t y = 0; y < height; y++) {
    guint32 *above = expected + y * step, *row = above + step;
    row[0] = 0;
    for (size_t x = 0; x < width; x++)
      row[x + 1] = rig_get(c->in, &c->src, y * width + x) + row[x] + above[x + 1] - above[x];
  }
  mirror_assert_same(sums);
}

/* What the element with these settings is documented to make of the gray source. */
static TestImage *by_reference(const Case *c, RefFunction reference, const char *settings) {
  GstVideoFormat format = c->max == 255 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_GRAY16_LE;
  g_autoptr(TestImage) input =
      test_image_new(format, (int)c->src.roi.width, (int)c->src.roi.height);
  for (guint s = 0; s < c->samples; s++)
    input->components[0].samples[s] = rig_get(c->in, &c->src, s);
  TestImage *output = test_image_copy(input);
  reference(&(RefJob){settings, input, output, 1});
  return output;
}

static void check_equalize(const Case *c) {
  g_autoptr(ClpTable) then = c->variant % 2 ? scrambling_table(c, 0) : NULL;
  ASSERT_OK(clp_equalize(rig_context, &c->src, &c->dst, then, c->scratch_mem, &rig_error));
  g_autoptr(TestImage) expected = by_reference(c, ref_histeq, "");
  for (guint s = 0; s < c->samples; s++) {
    guint level = expected->components[0].samples[s];
    rig_set(c->out, &c->dst, s, then ? scrambled(level, 0, c->max) : level);
  }
}

static void check_clahe(const Case *c) {
  ClpClahe params = {.clip_limit = 3, .tiles_x = 3, .tiles_y = 2};
  ASSERT_OK(clp_clahe(rig_context, &c->src, &c->dst, &params, c->scratch_mem, &rig_error));
  g_autoptr(TestImage) expected = by_reference(c, ref_clahe, "clip-limit=3 tiles-x=3 tiles-y=2");
  for (guint s = 0; s < c->samples; s++)
    rig_set(c->out, &c->dst, s, expected->components[0].samples[s]);
}

static const struct {
  const char *name;
  void (*check)(const Case *);
  ClpFormat last, last_if_small;
} primitives[] = {
    {"threshold", check_threshold, CLP_FORMAT_RGBA16, CLP_FORMAT_GRAY8},
    {"tables", check_tables, CLP_FORMAT_RGBA16, CLP_FORMAT_GRAY8},
    {"histogram", check_histogram, CLP_FORMAT_RGBA16, CLP_FORMAT_GRAY8},
    {"statistics", check_statistics, CLP_FORMAT_RGBA16, CLP_FORMAT_RGB8},
    {"integral", check_integral, CLP_FORMAT_GRAY16, CLP_FORMAT_GRAY16},
    {"equalize", check_equalize, CLP_FORMAT_GRAY16, CLP_FORMAT_GRAY8},
    {"clahe", check_clahe, CLP_FORMAT_GRAY16, CLP_FORMAT_GRAY8},
};

#define N_FORMATS (CLP_FORMAT_RGBA16 + 1)

GST_START_TEST(primitive_matches_a_loop) {
  for_each_shape(__i__ % N_FORMATS, primitives[__i__ / N_FORMATS].check);
}
GST_END_TEST

GST_START_TEST(statistics_of_the_largest_white_image_do_not_overflow) {
  const guint64 pixels = (guint64)CLP_MAX_IMAGE_SIDE * CLP_MAX_IMAGE_SIDE;
  const guint8 white = 0xff;
  ClpImage image = {.width = CLP_MAX_IMAGE_SIDE, .height = CLP_MAX_IMAGE_SIDE, .format = __i__};
  const guint bits = rig_bits(image.format), max = (1U << bits) - 1;
  cl_int status;
  image.mem = clCreateBuffer(rig_cl, 0, pixels * bits / 8, NULL, &status);
  if (status == CL_INVALID_BUFFER_SIZE) {
    g_print("SKIP: the device has no buffer for the largest image\n");
    return;
  }
  ASSERT_CL(clEnqueueFillBuffer(clp_context_get_queue(rig_context), image.mem, &white, 1, 0,
                                pixels * bits / 8, 0, NULL, NULL));
  g_autoptr(Mirror) results = mirror_new(CLP_STATISTICS_SIZE);
  ClpStatistics actual;
  ASSERT_OK(clp_image_statistics(rig_context, &image, results->mem, 0, NULL, &rig_error));
  ASSERT_OK(clp_read_statistics(rig_context, results->mem, 0, 1, &actual, &rig_error));
  ASSERT_CL(clReleaseMemObject(image.mem));
  fail_unless_equals_uint64(actual.integer_sum, pixels * max);
  fail_unless(actual.min == max && actual.mean == max && actual.deviation == 0);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-images");
  for (int i = 0; i < (int)G_N_ELEMENTS(primitives); i++) {
    ClpFormat last = test_is_small() ? primitives[i].last_if_small : primitives[i].last;
    tcase_add_loop_test(test_add_case(suite, primitives[i].name), primitive_matches_a_loop,
                        i * N_FORMATS, i * N_FORMATS + (int)last + 1);
  }
  if (!test_is_small())
    tcase_add_loop_test(test_add_case(suite, "largest"),
                        statistics_of_the_largest_white_image_do_not_overflow, CLP_FORMAT_GRAY8,
                        CLP_FORMAT_GRAY16 + 1);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
