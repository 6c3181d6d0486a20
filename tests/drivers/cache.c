/* SPDX-License-Identifier: MIT */
/* The kernel cache when it is large, has no home or has no room. PoCL reads its folder's name only
 * once, so the test starts itself again with "--child". */
#include "own-cache.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utime.h>

#include "common/runtime/cache.h"
#include "common/runtime/folders.h"

#define NOWHERE "/dev/null/home"

static int child_main(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(ClpContext) context = clp_context_new("cpu", &error);
  g_print("%s; %u built\n", context ? "started" : error->message,
          test_shim_calls("clBuildProgram"));
  return EXIT_SUCCESS;
}

/* No file may grow past this, which fails as a full disk does. */
static void leave_no_room(G_GNUC_UNUSED gpointer data) {
  if (signal(SIGXFSZ, SIG_IGN) != SIG_ERR)
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
}

static void expect_child(const char *home, const char *temporary, GSpawnChildSetupFunc setup,
                         const char *pattern) {
  g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "HOME", home, TRUE);
  env = g_environ_setenv(env, "TMPDIR", temporary, TRUE);
  env = g_environ_unsetenv(g_environ_unsetenv(env, "XDG_CACHE_HOME"), "POCL_CACHE_DIR");
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *printed = NULL;
  int status = -1;
  g_spawn_sync(NULL, (char *[]){self, "--child", NULL}, env, G_SPAWN_DEFAULT, setup, NULL, &printed,
               NULL, &status, NULL);
  fail_unless(status == 0 && g_regex_match_simple(pattern, printed, 0, 0), "%d: %s", status,
              printed);
}

GST_START_TEST(with_no_home_the_temporary_folder_keeps_the_cache) {
  g_autofree char *temporary = g_dir_make_tmp(NULL, NULL);
  expect_child(NOWHERE, temporary, NULL, "^started; 1 built");
  expect_child(NOWHERE, temporary, NULL, "^started; 0 built");
}
GST_END_TEST

GST_START_TEST(with_neither_the_error_names_the_folder_and_the_variable) {
  expect_child(NOWHERE, NOWHERE, NULL, NOWHERE "/.cache/pocl.* Set XDG_CACHE_HOME");
}
GST_END_TEST

/* Code is loaded from the cache. */
GST_START_TEST(a_temporary_folder_that_others_can_write_is_not_used) {
  g_autofree char *temporary = g_dir_make_tmp(NULL, NULL);
  g_autofree char *open = g_strdup_printf("%s/clprim-%u", temporary, (guint)geteuid());
  fail_if(g_mkdir(open, 0700) || g_chmod(open, 0777));
  expect_child(NOWHERE, temporary, NULL, "Set XDG_CACHE_HOME");
  fail_unless(g_rmdir(open) == 0, "something was written there");
}
GST_END_TEST

GST_START_TEST(a_full_disk_is_named) {
  g_autofree char *home = g_dir_make_tmp(NULL, NULL);
  g_autofree char *pattern = g_strconcat(home, "/.cache/pocl.* Set XDG_CACHE_HOME.* room", NULL);
  expect_child(home, home, leave_no_room, pattern);
}
GST_END_TEST

static char *path_in_cache(const char *name) {
  g_autofree char *folder = clp_writable_cache_folder();
  return g_build_filename(folder, name, NULL);
}

static char *path_of(const char *key) {
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  return path_in_cache(name);
}

static void date_back(const char *path, int hours) {
  time_t then = time(NULL) - (time_t)hours * 3600;
  fail_if(g_utime(path, &(struct utimbuf){then, then}));
}

/* It is all a hole, and takes no room. */
static char *make_large(char *path, int hours_old) {
  int file = g_open(path, O_WRONLY | O_CREAT, 0600);
  fail_if(file < 0 || ftruncate(file, CLP_CACHE_LIMIT * 2 / 5) || close(file));
  date_back(path, hours_old);
  return path;
}

GST_START_TEST(beyond_its_limit_the_cache_drops_what_was_used_longest_ago) {
  empty_cache();
  clp_cache_store("in use", "old", 3);
  g_autofree char *in_use = path_of("in use");
  g_autofree char *foreign = make_large(path_in_cache("notes.txt"), 9);
  g_autofree char *oldest = make_large(path_of("oldest"), 3);
  g_autofree char *older = make_large(path_of("older"), 2);
  g_autofree char *old = make_large(path_of("old"), 1);
  date_back(in_use, 8);
  g_bytes_unref(clp_cache_load("in use"));

  clp_cache_store("new", "new", 3);
  g_autoptr(GBytes) kept = clp_cache_load("in use");
  g_autoptr(GBytes) added = clp_cache_load("new");
  fail_unless(kept && added && !g_file_test(oldest, G_FILE_TEST_EXISTS));
  fail_unless(g_file_test(older, G_FILE_TEST_EXISTS) && g_file_test(old, G_FILE_TEST_EXISTS) &&
              g_file_test(foreign, G_FILE_TEST_EXISTS));
}
GST_END_TEST

GST_START_TEST(programs_are_dumped_on_request) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *text = NULL;
  empty_cache();
  g_setenv("CLPRIM_DUMP", folder, TRUE);
  clp_context_unref(clp_context_new("cpu", NULL));
  g_unsetenv("CLPRIM_DUMP");
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_autofree char *path = g_build_filename(folder, g_dir_read_name(dir), NULL);
  fail_unless(g_file_get_contents(path, &text, NULL, NULL));
  fail_unless(
      g_regex_match_simple("^// [^\\n]*-DTUNE_CPU=1.*void self_check", text, G_REGEX_DOTALL, 0));
}
GST_END_TEST

static Suite *cache_suite(void) {
  Suite *suite = suite_create("cache");
  TCase *tcase = test_add_case(suite, "cache");
  tcase_add_test(tcase, with_no_home_the_temporary_folder_keeps_the_cache);
  tcase_add_test(tcase, with_neither_the_error_names_the_folder_and_the_variable);
  tcase_add_test(tcase, a_temporary_folder_that_others_can_write_is_not_used);
  tcase_add_test(tcase, a_full_disk_is_named);
  tcase_add_test(tcase, beyond_its_limit_the_cache_drops_what_was_used_longest_ago);
  tcase_add_test(tcase, programs_are_dumped_on_request);
  return suite;
}

int main(int argc, char **argv) {
  if (argc == 2 && g_str_equal(argv[1], "--child"))
    return child_main();
  return run_with_own_cache(argc, argv, cache_suite);
}
