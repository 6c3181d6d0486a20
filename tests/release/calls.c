/* SPDX-License-Identifier: MIT */
/* libclprim's calls give the results that the release gave. */
#include "baseline.h"
#include "rig.h"

#define WIDTH 67
#define HEIGHT 35
#define LENGTH 70001

static const char *const format_names[] = {"GRAY8", "GRAY16", "RGB8",  "BGR8",
                                           "RGBA8", "BGRA8",  "RGBA16"};

/* The same bytes on every run: a ramp with grain, so that a histogram is not flat. */
static void fill(Mirror *mirror) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < mirror->size; i++)
    mirror->host[i] = i * 160 / mirror->size + g_rand_int(random) % 96;
  mirror_upload(mirror);
}

static Mirror *new_filled(size_t size) {
  Mirror *mirror = mirror_new(size);
  fill(mirror);
  return mirror;
}

/* Notes the whole buffer, with what lies around the result, and fills it afresh. */
static void note_bytes(const char *call, const char *fact, Mirror *mirror) {
  g_autofree guchar *bytes = mirror_download(mirror);
  g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, mirror->size);
  baseline_note(call, fact, "%s", checksum);
  fill(mirror);
}

static void note_statistics(const char *call, const char *fact, Mirror *results, guint count) {
  ClpStatistics all[3];
  g_autoptr(GString) text = g_string_new(NULL);
  ASSERT_OK(clp_read_statistics(rig_context, results->mem, 0, count, all, &rig_error));
  for (const ClpStatistics *s = all; s < all + count; s++)
    g_string_append_printf(text,
                           "<%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %.9g %.9g %.9g %.9g %.9g>",
                           s->count, s->integer_sum, s->min, s->max, s->sum, s->mean, s->deviation);
  baseline_note(call, fact, "%s", text->str);
}

typedef struct {
  const char *name;
  ClpImage src, dst;
  Mirror *out;
  guint bits, scale; /* `scale` takes an 8-bit level to the format's */
} Pair;

static void note_thresholds(const Pair *pair) {
  for (ClpThresholdMode mode = CLP_THRESHOLD_BINARY; mode <= CLP_THRESHOLD_OUTSIDE; mode++) {
    ClpThreshold params = {.mode = mode, .keep_alpha = mode % 2};
    for (guint lane = 0; lane < 4; lane++) {
      params.threshold[lane] = (100 + 9 * lane) * pair->scale;
      params.upper[lane] = (170 - lane) * pair->scale;
      params.high[lane] = (250 - lane) * pair->scale;
      params.low[lane] = lane;
    }
    g_autofree char *fact = g_strdup_printf("%s mode %d", pair->name, mode);
    ASSERT_OK(clp_threshold(rig_context, &pair->src, &pair->dst, &params, &rig_error));
    note_bytes("clp_threshold", fact, pair->out);
  }
}

static ClpTable *new_curve(const Pair *pair, ClpCurveShape shape, ClpOutside outside) {
  const gint32 scale = (gint32)pair->scale;
  const gint32 levels[] = {200 * scale, 30 * scale, 90 * scale, 140 * scale};
  const gint32 values[] = {270 * scale, 9, 150 * scale, 110 * scale};
  const ClpLevels params = {levels, values, G_N_ELEMENTS(levels), shape, .outside = outside};
  ClpTable *table = clp_table_new_from_levels(rig_context, pair->bits, &params, &rig_error);
  ASSERT_OK(table);
  return table;
}

static void note_tables(const Pair *pair) {
  g_autofree guint16 *values = g_new(guint16, 1U << pair->bits);
  for (guint level = 0; level < 1U << pair->bits; level++)
    values[level] = level * 7 % (1U << pair->bits);
  g_autoptr(ClpTable) listed = clp_table_new(rig_context, pair->bits, values, &rig_error);
  ASSERT_OK(listed);

  for (ClpCurveShape shape = CLP_CURVE_LINEAR; shape <= CLP_CURVE_CUBIC; shape++) {
    g_autoptr(ClpTable) curve = new_curve(pair, shape, shape % 2);
    ClpTable *const tables[] = {curve, listed, curve, NULL};
    g_autofree char *fact = g_strdup_printf("%s shape %d", pair->name, shape);
    ASSERT_OK(clp_apply_tables(rig_context, &pair->src, &pair->dst, tables, &rig_error));
    note_bytes("clp_apply_tables", fact, pair->out);
  }
}

static void note_measures(const Pair *pair) {
  const guint colours = rig_colours(pair->src.format);
  const size_t bins = (size_t)colours << pair->bits;
  g_autoptr(Mirror) results = new_filled(bins * sizeof(guint32));
  const ClpArray counts = {.mem = results->mem, .length = bins};
  ASSERT_OK(clp_histogram(rig_context, &pair->src, &counts, NULL, &rig_error));
  note_bytes("clp_histogram", pair->name, results);
  ASSERT_OK(clp_image_statistics(rig_context, &pair->src, results->mem, 0, NULL, &rig_error));
  note_statistics("clp_image_statistics", pair->name, results, colours);
}

static void note_gray_calls(const Pair *pair) {
  g_autoptr(ClpTable) then = new_curve(pair, CLP_CURVE_LINEAR, CLP_OUTSIDE_HOLD);
  ASSERT_OK(clp_equalize(rig_context, &pair->src, &pair->dst, NULL, NULL, &rig_error));
  note_bytes("clp_equalize", pair->name, pair->out);
  ASSERT_OK(clp_equalize(rig_context, &pair->src, &pair->dst, then, NULL, &rig_error));
  note_bytes("clp_equalize and a table", pair->name, pair->out);

  const ClpClahe clahe = {.clip_limit = 3, .tiles_x = 3, .tiles_y = 2};
  ASSERT_OK(clp_clahe(rig_context, &pair->src, &pair->dst, &clahe, NULL, &rig_error));
  note_bytes("clp_clahe", pair->name, pair->out);

  const size_t length = (size_t)(WIDTH + 1) * (HEIGHT + 1);
  g_autoptr(Mirror) sums = new_filled(length * sizeof(guint32));
  ASSERT_OK(clp_integral(rig_context, &pair->src, &(ClpArray){.mem = sums->mem, .length = length},
                         0, NULL, &rig_error));
  note_bytes("clp_integral", pair->name, sums);
}

static void note_cubes(ClpFormat format) {
  ClpImage image;
  g_autoptr(Mirror) mirror = rig_image_new(&image, format, 19, 3, 1);
  g_autofree char *path = g_build_filename(test_source_folder(), "tests/release/look.cube", NULL);
  g_autoptr(ClpCube) cube = clp_cube_new_from_file(rig_context, path, NULL, &rig_error);
  ASSERT_OK(cube);
  const guint count = rig_count_samples(&image);
  g_autofree int *levels = g_new(int, count);

  for (ClpInterpolation way = CLP_INTERPOLATION_TETRAHEDRAL; way <= CLP_INTERPOLATION_NEAREST;
       way++) {
    fill(mirror);
    ASSERT_OK(clp_apply_cube(rig_context, &image, &image, cube, way, &rig_error));
    ASSERT_OK(clp_read(rig_context, mirror->mem, 0, mirror->size, mirror->host, &rig_error));
    for (guint i = 0; i < count; i++)
      levels[i] = (int)rig_get(mirror, &image, i);
    g_autofree char *fact = g_strdup_printf("%s interpolation %d", format_names[format], way);
    baseline_note_near("clp_apply_cube", fact, levels, count);
  }
}

static void note_image_calls(ClpFormat format) {
  Pair pair = {format_names[format], .bits = rig_bits(format)};
  pair.scale = pair.bits == 8 ? 1 : 257;
  g_autoptr(Mirror) in = rig_image_new(&pair.src, format, WIDTH, HEIGHT, 3);
  g_autoptr(Mirror) out = pair.out = rig_image_new(&pair.dst, format, WIDTH, HEIGHT, 1);
  fill(in);
  fill(out);
  note_thresholds(&pair);
  note_tables(&pair);
  note_measures(&pair);
  if (rig_lanes(format) == 1)
    note_gray_calls(&pair);
  else
    note_cubes(format);
}

static void note_array_calls(ClpType type, const char *name) {
  g_autoptr(Mirror) in = new_filled(LENGTH * sizeof(guint32));
  g_autoptr(Mirror) out = new_filled(in->size);
  /* Small whole numbers add up exactly in any order. */
  for (int i = 0; type == CLP_TYPE_FLOAT && i < LENGTH; i++)
    ((float *)in->host)[i] = (float)(i * 37 % 101 - 40);
  mirror_upload(in);
  const ClpArray src = {in->mem, 0, LENGTH, type}, dst = {out->mem, 0, LENGTH, type};

  ASSERT_OK(clp_scan(rig_context, &src, &dst, CLP_SCAN_INCLUSIVE, NULL, &rig_error));
  note_bytes("clp_scan inclusive", name, out);
  ASSERT_OK(clp_scan(rig_context, &src, &dst, CLP_SCAN_EXCLUSIVE, NULL, &rig_error));
  note_bytes("clp_scan exclusive", name, out);
  ASSERT_OK(clp_array_statistics(rig_context, &src, out->mem, 0, NULL, &rig_error));
  note_statistics("clp_array_statistics", name, out, 1);
}

GST_START_TEST(calls_give_the_released_results) {
  for (ClpFormat format = 0; format < G_N_ELEMENTS(format_names); format++)
    note_image_calls(format);
  note_array_calls(CLP_TYPE_UINT32, "uint32");
  note_array_calls(CLP_TYPE_INT32, "int32");
  note_array_calls(CLP_TYPE_FLOAT, "float");
  baseline_check(NULL);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("release-calls");
  baseline_open("calls");
  tcase_add_test(test_add_case(suite, "calls"), calls_give_the_released_results);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
