/* SPDX-License-Identifier: MIT */
/* What only a fresh process can show: plugin load, forks, a missing driver and the kernel cache.
 * The test starts itself again with "--child ROLE". */
#include "pipeline.h"

#include <glib/gstdio.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_RIVALS 4

/* Checks one frame, and gives how many programs had to be compiled for it. */
static int run_frame(void) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 64, 48, TEST_CONTENT_PHOTO, 1);
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! clhisteq linear=0.5 ! " APP_SINK);
  pipeline_play(pipeline);
  pipeline_check(pipeline, &(Filter){"clhisteq linear=0.5", .reference = ref_histeq}, input);
  return (int)test_shim_calls("clCreateProgramWithSource");
}

GST_START_TEST(child_frame) {
  test_shim_rename_platforms("A driver whose binaries are cached");
  g_print("compiled %d\n", run_frame());
}
GST_END_TEST

static void load_every_element(void) {
  for (int i = 0; i < n_filters; i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new_alone(APP_SOURCE " ! %s name=filter ! " APP_SINK, filters[i].launch);
    g_autofree char *name = NULL;
    pipeline_set_state(pipeline, GST_STATE_READY);
    g_object_get(pipeline_element(pipeline, "filter"), "device-name", &name, NULL);
    fail_unless(name == NULL);
  }
}

GST_START_TEST(child_fork) {
  load_every_element();
  fail_unless_equals_int(test_shim_calls(NULL), 0);
  int status;
  pid_t child = fork();
  if (child == 0) {
    run_frame();
    g_print("the forked child is right\n");
    _exit(EXIT_SUCCESS);
  }
  fail_unless(waitpid(child, &status, 0) == child && status == 0);
  run_frame();
}
GST_END_TEST

static gpointer run_frame_in_thread(G_GNUC_UNUSED gpointer data) {
  run_frame();
  return NULL;
}

GST_START_TEST(child_threads) {
  GThread *threads[8];
  for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
    threads[i] = g_thread_new("starter", run_frame_in_thread, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
    g_thread_join(threads[i]);
  g_print("contexts %u\n", test_shim_calls("clCreateContext"));
}
GST_END_TEST

GST_START_TEST(child_no_driver) {
  load_every_element();
  for (int i = 0; i < n_filters; i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new_alone(APP_SOURCE " ! cllut ! %s ! " APP_SINK, filters[i].launch);
    fail_unless(gst_element_set_state(pipeline->bin, GST_STATE_PLAYING) ==
                GST_STATE_CHANGE_FAILURE);
    pipeline_expect_error(pipeline, "Install your GPU's OpenCL driver, or PoCL");
  }
  g_print("every element says what to install\n");
}
GST_END_TEST

static int child_main(const char *role) {
  g_setenv("GST_CHECKS", role, TRUE);
  g_setenv("CK_FORK", "no", TRUE);
  g_unsetenv("CK_RUN_CASE");
  gst_check_init(NULL, NULL);
  Suite *suite = suite_create("child");
  TCase *tcase = add_pipeline_case(suite, "child");
  tcase_add_test(tcase, child_frame);
  tcase_add_test(tcase, child_fork);
  tcase_add_test(tcase, child_threads);
  tcase_add_test(tcase, child_no_driver);
  return gst_check_run_suite(suite, "child", "child") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Stands in for XDG_CACHE_HOME in the children. */
static char *home;

static char *cache_folder(void) {
  return g_build_filename(home, "clprim", NULL);
}

static GPtrArray *cache_files(void) {
  g_autofree char *folder = cache_folder();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; dir && (name = g_dir_read_name(dir));)
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  return paths;
}

static guint count_cache_files(void) {
  g_autoptr(GPtrArray) paths = cache_files();
  return paths->len;
}

static void make_home(void) {
  home = g_dir_make_tmp("clfilters-cache-XXXXXX", NULL);
}

static void remove_home(void) {
  g_autofree char *folder = cache_folder();
  g_chmod(folder, 0700);
  fail_unless(g_spawn_sync(NULL, (char *[]){"rm", "-r", home, NULL}, NULL, G_SPAWN_SEARCH_PATH,
                           NULL, NULL, NULL, NULL, NULL, NULL));
  g_clear_pointer(&home, g_free);
}

/* So that a read-only folder stops root too. Other users have nothing to drop. */
static void obey_permissions(G_GNUC_UNUSED gpointer data) {
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
}

/* A thread's function, so it asserts nothing. Gives all that the child printed. */
static gpointer run_child(gpointer role) {
  g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "XDG_CACHE_HOME", home, TRUE);
  env = g_environ_setenv(env, "TMPDIR", "/dev/null", TRUE);
  /* So that every file in the cache is a program that each start needs. */
  env = g_environ_setenv(env, "CLPRIM_SELF_CHECK", "0", TRUE);
  /* The driver keeps its own warm cache, so compiling from source is counted but quick. */
  g_autofree char *pocl = g_build_filename(g_get_user_cache_dir(), "pocl", "kcache", NULL);
  env = g_environ_setenv(env, "POCL_CACHE_DIR", pocl, FALSE);
  if (g_str_equal(role, "child_no_driver")) {
    env = g_environ_setenv(env, "OCL_ICD_VENDORS", home, TRUE);
    env = g_environ_unsetenv(env, "OCL_ICD_FILENAMES");
  }
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *printed = NULL;
  int status = -1;
  g_spawn_sync(NULL, (char *[]){self, "--child", role, NULL}, env, G_SPAWN_DEFAULT,
               obey_permissions, NULL, &printed, NULL, &status, NULL);
  return g_strdup_printf("status %d\n%s", status, printed ? printed : "");
}

/* Frees `printed`, and gives the number that follows `words` in it. */
static guint expect_words(char *printed, const char *words) {
  const char *found = strstr(printed, words);
  fail_unless(g_str_has_prefix(printed, "status 0\n") && found, "the child gave %s", printed);
  guint number = g_ascii_strtoull(found + strlen(words), NULL, 10);
  g_free(printed);
  return number;
}

static guint programs_compiled_by_a_start(void) {
  return expect_words(run_child("child_frame"), "compiled ");
}

GST_START_TEST(loading_makes_no_opencl_call_and_a_fork_works) {
  expect_words(run_child("child_fork"), "the forked child is right");
}
GST_END_TEST

GST_START_TEST(eight_threads_make_the_first_opencl_call) {
  fail_unless_equals_int(expect_words(run_child("child_threads"), "contexts "), 8);
}
GST_END_TEST

GST_START_TEST(no_driver_is_one_clear_error) {
  expect_words(run_child("child_no_driver"), "every element says what to install");
}
GST_END_TEST

static void damage(const char *path, guint way) {
  g_autofree char *contents = NULL;
  gsize length;
  fail_unless(g_file_get_contents(path, &contents, &length, NULL));
  if (way == 0)
    contents[length / 2] ^= 1;
  else
    length = way == 1 ? length / 2 : 0;
  fail_unless(g_file_set_contents(path, contents, (gssize)length, NULL));
}

GST_START_TEST(a_warm_start_compiles_only_what_is_damaged) {
  guint programs = programs_compiled_by_a_start();
  g_autoptr(GPtrArray) paths = cache_files();
  fail_unless(programs >= 3 && paths->len == programs, "%u programs in %u files", programs,
              paths->len);
  fail_unless_equals_int(programs_compiled_by_a_start(), 0);
  for (guint way = 0; way < 3; way++)
    damage(paths->pdata[way], way);
  fail_unless_equals_int(programs_compiled_by_a_start(), 3);
  fail_unless_equals_int(programs_compiled_by_a_start(), 0);
}
GST_END_TEST

GST_START_TEST(a_cache_that_cannot_be_written_only_costs_time) {
  g_autofree char *folder = cache_folder();
  fail_unless(g_file_set_contents(folder, "not a folder", -1, NULL));
  guint programs = programs_compiled_by_a_start();
  fail_unless(programs > 0 && g_remove(folder) == 0);

  fail_unless_equals_int(programs_compiled_by_a_start(), programs);
  g_autoptr(GPtrArray) paths = cache_files();
  fail_unless(g_remove(paths->pdata[0]) == 0 && g_chmod(folder, 0500) == 0);
  fail_unless_equals_int(programs_compiled_by_a_start(), 1);
  if (count_cache_files() == programs)
    g_print("SKIP: this user can write to a read-only folder\n");
}
GST_END_TEST

GST_START_TEST(several_processes_fill_an_empty_cache) {
  GThread *threads[N_RIVALS];
  char *printed[N_RIVALS];
  guint compiled = 0;
  for (guint i = 0; i < N_RIVALS; i++)
    threads[i] = g_thread_new("rival", run_child, "child_frame");
  for (guint i = 0; i < N_RIVALS; i++)
    printed[i] = g_thread_join(threads[i]);
  for (guint i = 0; i < N_RIVALS; i++)
    compiled += expect_words(printed[i], "compiled ");

  g_autoptr(GPtrArray) paths = cache_files();
  fail_unless(paths->len > 0 && compiled >= paths->len);
  for (guint i = 0; i < paths->len; i++)
    fail_if(strchr(strrchr(paths->pdata[i], '/'), '.'), "%s was left", (char *)paths->pdata[i]);
  fail_unless_equals_int(programs_compiled_by_a_start(), 0);
}
GST_END_TEST

static Suite *processes_suite(void) {
  Suite *suite = suite_create("processes");
  TCase *tcase = test_add_case(suite, "processes");
  tcase_add_checked_fixture(tcase, make_home, remove_home);
  tcase_add_test(tcase, loading_makes_no_opencl_call_and_a_fork_works);
  tcase_add_test(tcase, eight_threads_make_the_first_opencl_call);
  tcase_add_test(tcase, no_driver_is_one_clear_error);
  tcase_add_test(tcase, a_warm_start_compiles_only_what_is_damaged);
  tcase_add_test(tcase, a_cache_that_cannot_be_written_only_costs_time);
  tcase_add_test(tcase, several_processes_fill_an_empty_cache);
  return suite;
}

int main(int argc, char **argv) {
  if (argc == 3 && g_str_equal(argv[1], "--child"))
    return child_main(argv[2]);
  return test_run_suite(argc, argv, processes_suite);
}
