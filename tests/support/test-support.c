/* SPDX-License-Identifier: MIT */
#include "test-support.h"

#include <stdio.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib abandons the quark table that it makes while loading. Its stack is too short to suppress, so
 * nothing that the libraries allocate before the program's own constructors counts as a leak. */
__attribute__((used,
               section(".preinit_array"))) static void (*before_loading)(void) = __lsan_disable;

__attribute__((constructor)) static void after_loading(void) {
  __lsan_enable();
}

/* GStreamer loses an object when it scans for plugins in this process. */
static void start_gstreamer(int *argc, char ***argv) {
  __lsan_disable();
  gst_check_init(argc, argv);
  __lsan_enable();
}
#else
static void start_gstreamer(int *argc, char ***argv) {
  gst_check_init(argc, argv);
}
#endif

static gboolean is_set(const char *variable) {
  const char *value = g_getenv(variable);
  return value && *value && !g_str_equal(value, "0");
}

gboolean test_is_small(void) {
  return is_set("CLFILTERS_TEST_SMALL");
}

gboolean test_is_thorough(void) {
  return is_set("CLFILTERS_TEST_THOROUGH") && !test_is_small();
}

gboolean test_is_exhaustive(void) {
  return test_is_thorough() && is_set("CLFILTERS_TEST_EXHAUSTIVE");
}

const GstVideoFormat test_typical_formats[TEST_N_TYPICAL_FORMATS] = {
    GST_VIDEO_FORMAT_GRAY8,
    GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_RGBA,
    GST_VIDEO_FORMAT_GRAY16_BE,
};

int test_count_formats(void) {
  return test_is_thorough() ? TEST_N_FORMATS : TEST_N_TYPICAL_FORMATS;
}

GstVideoFormat test_format_at(int index) {
  return (test_is_thorough() ? test_formats : test_typical_formats)[index];
}

gboolean test_has_element(const char *name) {
  g_autoptr(GstElementFactory) factory = gst_element_factory_find(name);
  if (!factory)
    g_print("SKIP: %s is not installed\n", name);
  return factory != NULL;
}

const char *test_source_folder(void) {
  const char *folder = g_getenv("CLFILTERS_SOURCE_DIR");
  return folder ? folder : ".";
}

char *test_find_shared_data(const char *name) {
  g_autofree char *path =
      g_build_filename(test_source_folder(), "..", "shared", "data", name, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&path);
  g_print("SKIP: %s is absent\n", path);
  return NULL;
}

TCase *test_add_case(Suite *suite, const char *name) {
  TCase *tcase = tcase_create(name);
  tcase_set_timeout(tcase, 0);
  suite_add_tcase(suite, tcase);
  return tcase;
}

static void print_device(void) {
  g_autoptr(GstElement) element = gst_element_factory_make("clthreshold", NULL);
  g_autofree char *name = NULL;
  const char *tuning = g_getenv("CLPRIM_TUNING");

  if (element) {
    gst_element_set_state(element, GST_STATE_PAUSED);
    g_object_get(element, "device-name", &name, NULL);
    gst_element_set_state(element, GST_STATE_NULL);
  }
  g_print("OpenCL device: %s; tuning: %s\n", name ? name : "none", tuning ? tuning : "its own");
}

/* GLib ends a fatal message with a breakpoint, which LLVM's signal handler in PoCL steps over. */
static void abort_if_fatal(const char *domain, GLogLevelFlags level, const char *message,
                           gpointer data) {
  g_log_default_handler(domain, level, message, data);
  if (level & G_LOG_FLAG_FATAL)
    abort();
}

int test_run_suite(int argc, char **argv, Suite *(*make_suite)(void)) {
  /* OpenCL drivers do not survive a fork, also when the binary is run by hand. */
  g_setenv("CK_FORK", "no", TRUE);
  /* PoCL compiles a kernel anew for each group size. No user runs the GPU tuning on PoCL, so there
   * one form for all sizes is as good. */
  if (g_strcmp0(g_getenv("CLPRIM_TUNING"), "gpu") == 0)
    g_setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", FALSE);
  setlinebuf(stdout);
  start_gstreamer(&argc, &argv);
  g_log_set_default_handler(abort_if_fatal, NULL);
  print_device();

  g_autofree char *name = g_path_get_basename(argv[0]);
  const int n_failed = gst_check_run_suite(make_suite(), name, name);
  test_runners_release_context();
  return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
