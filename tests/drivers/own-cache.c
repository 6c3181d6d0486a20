/* SPDX-License-Identifier: MIT */
#include "own-cache.h"

#include "common/runtime/folders.h"

static void remove_tree(char *path) {
  g_spawn_sync(NULL, (char *[]){"rm", "-rf", path, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
               NULL, NULL, NULL, NULL);
}

int run_with_own_cache(int argc, char **argv, Suite *(*make_suite)(void)) {
  /* GLib remembers its folders, so it must not be asked for them before they are changed. */
  const char *outer = g_getenv("XDG_CACHE_HOME");
  g_autofree char *pocl = outer ? g_strconcat(outer, "/pocl/kcache", NULL)
                                : g_strconcat(g_get_home_dir(), "/.cache/pocl/kcache", NULL);
  g_autofree char *home = g_mkdtemp(g_strdup("/tmp/clfilters-home-XXXXXX"));
  g_setenv("POCL_CACHE_DIR", pocl, FALSE);
  g_setenv("XDG_CACHE_HOME", home, TRUE);
  g_setenv("TMPDIR", home, TRUE);
  if (g_file_test("/etc/OpenCL/vendors/pocl.icd", G_FILE_TEST_EXISTS))
    g_setenv("OCL_ICD_VENDORS", "pocl.icd", TRUE);
  g_unsetenv("GST_CL_DEVICE");
  int status = test_run_suite(argc, argv, make_suite);
  remove_tree(home);
  return status;
}

void empty_cache(void) {
  g_autofree char *folder = clp_home_cache_folder();
  remove_tree(folder);
}
