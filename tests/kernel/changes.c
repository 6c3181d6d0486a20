/* SPDX-License-Identifier: MIT */
/* clkernel's properties: bad values, and changes while playing. */
#include <glib/gstdio.h>

#include "common/runtime/program.h"
#include "test-support.h"

#define RETURNING(value) "float4 pixel(Frame frame, int x, int y) { return " value "; }"
#define LEVEL_OR_10 RETURNING("param(frame, level, 10) / 255")
#define ALWAYS_200 RETURNING("200 / 255.0f")
#define WRONG_ON_LINE_3                                                                            \
  "// param(frame, unused, 0)\r\nfloat4 pixel(Frame frame, int x, int y) {\r\n  return oops;\r\n}"

static char *folder;

static void make_folder(void) {
  folder = g_dir_make_tmp("clkernel-XXXXXX", NULL);
}

static void remove_folder(void) {
  g_autofree char *path = g_build_filename(folder, "my kernel.cl", NULL);
  g_remove(path);
  g_rmdir(folder);
  g_free(folder);
}

static char *write_kernel(const char *text, gssize length) {
  char *path = g_build_filename(folder, "my kernel.cl", NULL);
  fail_unless(g_file_set_contents(path, text, length, NULL));
  return path;
}

/* The one level that a flat frame of 77 comes out as. */
static int next_level(TestRunner *runner) {
  g_autoptr(TestImage) image = test_image_new(GST_VIDEO_FORMAT_GRAY8, 130, 70);
  test_image_fill_level(image, 77);
  g_autoptr(TestImage) out = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
  const int level = *test_image_at(out, 0, 0, 0);
  test_image_fill_level(image, level);
  test_assert_image_equal(out, image, "a flat frame");
  return level;
}

static void assert_says(char *message, const char *part) {
  fail_unless(message && strstr(message, part), "\"%s\" lacks \"%s\"", GST_STR_NULL(message), part);
  g_free(message);
}

GST_START_TEST(params_change_the_next_frame) {
  g_autoptr(TestRunner) runner = test_runner_new("clkernel source=\"" LEVEL_OR_10 "\"");
  const struct {
    const char *value;
    int level;
  } steps[] = {{"20", 20},    {"30.25", 30}, {"(guint64)40", 40},
               {"100/2", 50}, {"-5", 0},     {"1e9", 255}};
  fail_unless_equals_int(next_level(runner), 10);
  for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
    test_runner_set(runner, "params=any-name,level=%s", steps[i].value);
    fail_unless_equals_int(next_level(runner), steps[i].level);
  }

  g_autoptr(GstStructure) given = gst_structure_new("p", "level", G_TYPE_DOUBLE, 200 / 3.0, NULL);
  g_autoptr(GstStructure) read = NULL;
  g_object_set(runner->element, "params", given, NULL);
  g_object_get(runner->element, "params", &read, NULL);
  fail_unless(gst_structure_is_equal(given, read));
}
GST_END_TEST

GST_START_TEST(bad_params_are_reported) {
  assert_says(test_start_error("clkernel params=params,level=high"),
              "level is not a finite number");

  g_autoptr(TestRunner) runner =
      test_runner_new("clkernel source=\"" LEVEL_OR_10 "\" params=params,level=20");
  test_runner_set(runner, "params=params,level=1e300");
  assert_says(test_runner_take_warning(runner), "level is not a finite number");
  fail_unless_equals_int(next_level(runner), 20);

  for (int frame = 0; frame < 3; frame++) {
    test_runner_set(runner, "params=params,levle=%d", frame);
    fail_unless_equals_int(next_level(runner), 10);
  }
  assert_says(test_runner_take_warning(runner), "never reads levle. It reads: level");
}
GST_END_TEST

GST_START_TEST(thirty_two_params_fit_and_no_more) {
  g_autoptr(GString) sum = g_string_new("0");
  g_autoptr(GString) params = g_string_new("params");
  for (int i = 0; i < 32; i++) {
    g_string_append_printf(sum, " + (param(frame, p%d, -1) == %d)", i, i);
    g_string_append_printf(params, ",p%d=%d", i, i);
  }
  g_autoptr(TestRunner) runner = test_runner_new(
      "clkernel source=\"" RETURNING("(%s) / 255.0f") "\" params=%s", sum->str, params->str);
  fail_unless_equals_int(next_level(runner), 32);

  g_autofree char *line =
      g_strdup_printf("clkernel source=\"" RETURNING("%s + param(frame, more, 0)") "\"", sum->str);
  assert_says(test_start_error(line), "more than 32 names");
}
GST_END_TEST

GST_START_TEST(the_source_set_last_runs) {
  g_autoptr(TestRunner) runner = test_runner_new("clkernel");
  g_autofree char *path = write_kernel("\xef\xbb\xbf" ALWAYS_200 " // caf\xe9", -1);
  fail_unless_equals_int(next_level(runner), 77);
  g_object_set(runner->element, "source", LEVEL_OR_10, NULL);
  fail_unless_equals_int(next_level(runner), 10);
  g_object_set(runner->element, "location", path, NULL);
  fail_unless_equals_int(next_level(runner), 200);
  g_object_set(runner->element, "source", LEVEL_OR_10, NULL);
  fail_unless_equals_int(next_level(runner), 10);

  g_free(write_kernel(RETURNING("NAN"), -1));
  g_object_set(runner->element, "location", path, NULL);
  fail_unless_equals_int(next_level(runner), 0);
  g_object_set(runner->element, "location", NULL, "source", NULL, NULL);
  fail_unless_equals_int(next_level(runner), 77);
}
GST_END_TEST

GST_START_TEST(a_failed_build_leaves_the_old_kernel) {
  g_autoptr(TestRunner) runner = test_runner_new("clkernel source=\"" ALWAYS_200 "\"");
  g_autofree char *path = write_kernel(WRONG_ON_LINE_3, -1);
  /* Before the caps, and after. */
  g_object_set(runner->element, "source", WRONG_ON_LINE_3, NULL);
  assert_says(test_runner_take_warning(runner), "source:3:");
  fail_unless_equals_int(next_level(runner), 200);
  g_object_set(runner->element, "location", path, NULL);
  assert_says(test_runner_take_warning(runner), "my kernel.cl:3:");
  fail_unless_equals_int(next_level(runner), 200);
}
GST_END_TEST

GST_START_TEST(a_failed_build_stops_the_start) {
  g_autofree char *path = write_kernel(WRONG_ON_LINE_3, -1);
  g_autoptr(TestRunner) runner = test_runner_new("clkernel location=\"%s\"", path);
  gst_harness_set_src_caps_str(runner->harness, "video/x-raw,format=GRAY8,width=4,height=1");
  fail_if(gst_harness_push(runner->harness, gst_buffer_new_allocate(NULL, 4, NULL)) == GST_FLOW_OK);
  assert_says(test_runner_take_error(runner), "my kernel.cl:3:");
  gst_bus_set_flushing(runner->bus, TRUE);
}
GST_END_TEST

static char *location_error(const char *path) {
  g_autofree char *line = g_strdup_printf("clkernel location=\"%s\"", path);
  return test_start_error(line);
}

GST_START_TEST(bad_files_stop_the_start) {
  g_autofree char *huge = g_strnfill((1 << 20) + 1, ' ');
  g_autofree char *path = write_kernel(huge, -1);
  assert_says(location_error(path), "larger than 1 MiB");
  g_free(write_kernel("\xff\xfep\0i\0", 6));
  assert_says(location_error(path), "not UTF-8");
  g_free(write_kernel("__kernel void shade(void) {}", -1));
  assert_says(location_error(path), "must define float4 pixel(");
  assert_says(location_error(folder), "not a regular file");
  g_remove(path);
  assert_says(location_error(path), path);
}
GST_END_TEST

typedef struct {
  GstElement *element;
  gint done;
} Swapper;

static gpointer swap_sources(gpointer data) {
  Swapper *swapper = data;
  for (int i = 0; i < 9; i++)
    g_object_set(swapper->element, "source", i % 2 ? LEVEL_OR_10 : ALWAYS_200, NULL);
  g_atomic_int_set(&swapper->done, TRUE);
  return NULL;
}

GST_START_TEST(sources_swap_between_frames) {
  g_autoptr(TestRunner) runner = test_runner_new("clkernel source=\"" LEVEL_OR_10 "\"");
  Swapper swapper = {runner->element, FALSE};
  fail_unless_equals_int(next_level(runner), 10);
  GThread *thread = g_thread_new("swapper", swap_sources, &swapper);
  while (!g_atomic_int_get(&swapper.done)) {
    const int level = next_level(runner);
    fail_unless(level == 10 || level == 200, "a frame came out as %d", level);
    g_usleep(2000);
  }
  g_thread_join(thread);
  fail_unless_equals_int(next_level(runner), 200);
}
GST_END_TEST

GST_START_TEST(an_included_file_is_read_again) {
  for (int level = 30; level <= 60; level += 30) {
    g_autofree char *definition = g_strdup_printf("#define LEVEL %d\n", level);
    g_autofree char *path = write_kernel(definition, -1);
    g_autofree char *source =
        g_strdup_printf("#include \"%s\"\n" RETURNING("LEVEL / 255.0f"), path);
    g_autoptr(TestRunner) runner = test_runner_new("clkernel");
    g_object_set(runner->element, "source", source, NULL);
    fail_unless_equals_int(next_level(runner), level);
  }
}
GST_END_TEST

GST_START_TEST(a_log_that_ignores_line_directives_is_mended) {
  const char *source = "a\n#line 1 \"ours.cl\"\nb\n#line 1 \"my kernel.cl\"\nc\r\nd\r\noops\n";
  g_autofree char *log = clp_name_log_lines(
      "<kernel>:7:10: error\n<kernel>:3:1: note\n<kernel>:1:1: note\ncl_kernel.h:7:2: note\n",
      source);
  fail_unless_equals_string(
      log,
      "my kernel.cl:3:10: error\nours.cl:1:1: note\n<kernel>:1:1: note\ncl_kernel.h:7:2: note");
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("kernel-changes");
  TCase *tcase = test_add_case(suite, "kernel-changes");
  tcase_add_unchecked_fixture(tcase, make_folder, remove_folder);
  tcase_add_test(tcase, params_change_the_next_frame);
  tcase_add_test(tcase, bad_params_are_reported);
  tcase_add_test(tcase, thirty_two_params_fit_and_no_more);
  tcase_add_test(tcase, the_source_set_last_runs);
  tcase_add_test(tcase, a_failed_build_leaves_the_old_kernel);
  tcase_add_test(tcase, a_failed_build_stops_the_start);
  tcase_add_test(tcase, a_log_that_ignores_line_directives_is_mended);
  tcase_add_test(tcase, an_included_file_is_read_again);
  tcase_add_test(tcase, bad_files_stop_the_start);
  tcase_add_test(tcase, sources_swap_between_frames);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
