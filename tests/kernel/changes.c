/* SPDX-License-Identifier: MIT */
/* clkernel's properties: bad values, and changes while playing. */
#include <glib/gstdio.h>
#include <png.h>
#include <unistd.h>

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

// NOLINTNEXTLINE(misc-no-recursion)
static void remove_tree(const char *path) {
  g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *entry = g_build_filename(path, name, NULL);
    remove_tree(entry);
  }
  g_remove(path);
}

static void remove_folder(void) {
  remove_tree(folder);
  g_free(folder);
}

static char *write_file(const char *name, const char *text, gssize length) {
  char *path = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  g_mkdir_with_parents(parent, 0700);
  fail_unless(g_file_set_contents(path, text, length, NULL));
  return path;
}

static char *write_kernel(const char *text, gssize length) {
  return write_file("my kernel.cl", text, length);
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

GST_START_TEST(a_launch_line_needs_no_structure_name) {
  const char *const forms[] = {"level=20", "\"level = (int) 20\"", "params,level=20"};
  for (guint i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autoptr(TestRunner) runner =
        test_runner_new("clkernel params=%s name=mine source=\"" LEVEL_OR_10 "\"", forms[i]);
    g_autoptr(GstStructure) read = NULL;
    g_object_get(runner->element, "params", &read, NULL);
    fail_unless(gst_structure_has_field_typed(read, "level", G_TYPE_INT));
    fail_unless_equals_string(GST_OBJECT_NAME(runner->element), "mine");
    fail_unless_equals_string(GST_OBJECT_NAME(gst_element_get_factory(runner->element)),
                              "clkernel");
    fail_unless_equals_int(next_level(runner), 20);
  }
}
GST_END_TEST

GST_START_TEST(bad_params_are_reported) {
  assert_says(test_start_error("clkernel params=low=1,level=high"), "level is not a finite number");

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

GST_START_TEST(includes_lie_beside_the_file_that_names_them) {
  g_free(write_file("my lib/once.h",
                    "\xef\xbb\xbf#pragma once\r\n#include \"guarded.h\"\r\n"
                    "float twenty(Frame f) { return param(f, level, 0); }",
                    -1));
  g_free(write_file("my lib/guarded.h",
                    "#ifndef GUARD\n#define GUARD\n#include \"once.h\"\n#include \"guarded.h\"\n"
                    "float three(void) { return 3; }\n#endif // no line end",
                    -1));
  g_free(write_file("guarded.h", "#error not this one", -1));
  g_free(write_file("pixel.h", RETURNING("(twenty(frame) + three()) / 255"), -1));
  g_autofree char *path = write_kernel("#include \"my lib/once.h\" // why\n"
                                       "  #  include \"my lib/../my lib/once.h\"\n"
                                       "/*\n#include \"guarded.h\"\n*/\n"
                                       "#if 0\n#include \"missing.h\"\n#endif\n"
                                       "#include \"pixel.h\"",
                                       -1);
  g_autoptr(TestRunner) runner = test_runner_new("clkernel location=\"%s\" params=level=20", path);
  fail_unless_equals_int(next_level(runner), 23);

  const char *const wrong[][2] = {
      {"#include \"pixel.h\"\n#include \"guarded.h\"", "guarded.h:1:"},
      {"#if 0\n#include \"my lib/once.h\"\n#endif\n\n" RETURNING("oops"), "my kernel.cl:5:"},
      {"#include \"missing.h\"", "missing.h"},
      {"#include \"my kernel.cl\"", "#include"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_free(write_kernel(wrong[i][0], -1));
    g_object_set(runner->element, "location", path, NULL);
    assert_says(test_runner_take_warning(runner), wrong[i][1]);
  }
  fail_unless_equals_int(next_level(runner), 23);
}
GST_END_TEST

/* Defines every name that the program before a user's text has outside its functions and structs,
 * as it was before embed.py hid it. */
static void define_our_names(GString *source) {
  g_autoptr(GRegex) token =
      g_regex_new("/\\*.*?\\*/|//[^\\n]*|#define (\\w+)(?:\\\\\\n|[^\\n])*|#[^\\n]*|enum "
                  "\\{|[{}()]|\\w+(?= ?[(\\[;,=\\n])",
                  G_REGEX_DOTALL, 0, NULL);
  const char *const taken[] = {"Frame", "pixel", "param", "read_pixel", "round" /* OpenCL's */,
                               NULL};
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int depth = 0;
  for (g_regex_match(token, clp_kernel_source("custom/custom.cl"), 0, &match);
       g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *text = g_match_info_fetch(match, 0);
    g_autofree char *macro = g_match_info_fetch(match, 1);
    const char *name = macro && *macro ? macro : depth <= 0 && g_ascii_isalpha(*text) ? text : "";
    depth = MAX(depth + (strchr("{(", *text) ? 1 : strchr("})", *text) ? -1 : 0), 0);
    name += g_str_has_prefix(name, "clk_") ? strlen("clk_") : 0;
    if (*name && !strchr(name, ' ') && !g_str_has_prefix(name, "CLK_") &&
        !g_strv_contains(taken, name) && g_hash_table_add(seen, g_strdup(name)))
      g_string_append_printf(source, "#ifdef %s\n#error %s\n#endif\n__constant int %s = 1;\n", name,
                             name, name);
  }
  fail_unless(g_hash_table_contains(seen, "load_block") && g_hash_table_contains(seen, "Image"));
}

GST_START_TEST(a_source_may_use_the_names_that_we_do) {
  g_autoptr(GString) every_name = g_string_new(
      "__constant int GROUP = 1, TUNE_CPU = 1, HAVE_DEVICE_FENCE = 1, IN_FORM = 1, IN_PLANES = 1,"
      " OUT_FORM = 1, OUT_PLANES = 1;\n#define image_width 0\n");
  define_our_names(every_name);
  g_string_append(every_name, RETURNING("(9 + read_image + read_previous + Image) / 255.0f"));
  const char *const sources[] = {
      every_name->str,
      "float read_image(int n) { return n; }\n#define read_previous(n) n\n" RETURNING(
          "(read_image(5) + read_previous(7)) / 255"),
      "#define READ(what) float read_##what(int n) { return n; }\nREAD(image)\n" RETURNING(
          "read_image(12) / 255"),
  };
  g_autoptr(TestRunner) runner = test_runner_new("clkernel");
  fail_unless_equals_int(next_level(runner), 77);
  for (guint i = 0; i < G_N_ELEMENTS(sources); i++) {
    g_object_set(runner->element, "source", sources[i], NULL);
    g_autofree char *warning = test_runner_take_warning(runner);
    fail_if(warning, "%.2000s", warning);
    fail_unless_equals_int(next_level(runner), 12);
  }
}
GST_END_TEST

#define COUNTING RETURNING("read_previous(frame, x, y) + param(frame, step, 1) / 255")

GST_START_TEST(the_previous_frame_restarts_with_the_stream) {
  g_autoptr(TestRunner) runner = test_runner_new("clkernel source=\"" COUNTING "\"");
  g_autoptr(TestImage) black = test_image_new(GST_VIDEO_FORMAT_GRAY8, 130, 70);
  g_autoptr(TestImage) smaller = test_image_new(GST_VIDEO_FORMAT_GRAY8, 13, 7);
  for (int restart = 0; restart < 3; restart++) {
    fail_unless_equals_int(next_level(runner), 78);
    fail_unless_equals_int(next_level(runner), 79);
    if (restart == 0)
      test_runner_flush(runner);
    else if (restart == 1)
      test_image_free(test_runner_process(runner, smaller, TEST_LAYOUT_DEFAULT));
  }
  GstBuffer *jump = test_image_to_buffer(black, TEST_LAYOUT_DEFAULT);
  GST_BUFFER_FLAG_SET(jump, GST_BUFFER_FLAG_DISCONT);
  g_autoptr(GstBuffer) first = gst_buffer_make_writable(test_runner_process_buffer(runner, jump));
  gst_buffer_memset(first, 0, 200, gst_buffer_get_size(first)); /* as downstream may */
  fail_unless_equals_int(next_level(runner), 2);
  test_runner_set(runner, "params=params,step=10");
  fail_unless_equals_int(next_level(runner), 12);

  g_object_set(runner->element, "source", NULL, NULL);
  g_object_set(runner->element, "params", NULL, NULL);
  fail_unless_equals_int(next_level(runner), 77);
  g_object_set(runner->element, "source", COUNTING, NULL);
  fail_unless_equals_int(next_level(runner), 78);
}
GST_END_TEST

static char *write_flat_png(guint8 level) {
  char *path = g_build_filename(folder, "image.png", NULL);
  png_image image = {.version = PNG_IMAGE_VERSION, .width = 1, .height = 1};
  fail_unless(png_image_write_to_file(&image, path, FALSE, &level, 0, NULL));
  return path;
}

GST_START_TEST(the_image_changes_while_playing) {
  g_autoptr(TestRunner) runner =
      test_runner_new("clkernel source=\"" RETURNING("read_image(frame, x, y)") "\"");
  fail_unless_equals_int(next_level(runner), 0);
  assert_says(test_runner_take_warning(runner), "Set image to a PNG");
  for (int level = 30; level <= 60; level += 30) {
    g_autofree char *path = write_flat_png(level);
    g_object_set(runner->element, "image", path, NULL);
    fail_unless_equals_int(next_level(runner), level);
  }

  g_autofree char *cut = write_flat_png(0);
  g_autofree char *text = write_kernel(ALWAYS_200, -1);
  fail_unless(truncate(cut, 40) == 0);
  const char *const wrong[][2] = {
      {cut, "cut short"}, {text, "not a PNG. Convert it"}, {folder, "not a regular file"}};
  for (guint i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autofree char *line = g_strdup_printf("clkernel image=\"%s\"", wrong[i][0]);
    assert_says(test_start_error(line), wrong[i][1]);
    g_object_set(runner->element, "image", wrong[i][0], NULL);
    assert_says(test_runner_take_warning(runner), wrong[i][1]);
    fail_unless_equals_int(next_level(runner), 60);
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
  tcase_add_test(tcase, a_launch_line_needs_no_structure_name);
  tcase_add_test(tcase, bad_params_are_reported);
  tcase_add_test(tcase, thirty_two_params_fit_and_no_more);
  tcase_add_test(tcase, the_source_set_last_runs);
  tcase_add_test(tcase, a_failed_build_leaves_the_old_kernel);
  tcase_add_test(tcase, a_failed_build_stops_the_start);
  tcase_add_test(tcase, a_log_that_ignores_line_directives_is_mended);
  tcase_add_test(tcase, an_included_file_is_read_again);
  tcase_add_test(tcase, includes_lie_beside_the_file_that_names_them);
  tcase_add_test(tcase, a_source_may_use_the_names_that_we_do);
  tcase_add_test(tcase, the_previous_frame_restarts_with_the_stream);
  tcase_add_test(tcase, the_image_changes_while_playing);
  tcase_add_test(tcase, bad_files_stop_the_start);
  tcase_add_test(tcase, sources_swap_between_frames);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
