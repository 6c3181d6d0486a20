/* SPDX-License-Identifier: MIT */
#include "common/runtime/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define POCL_VARIABLE "POCL_CACHE_DIR"

/* More than compiling one kernel writes. */
#define ROOM_NEEDED (2 << 20)

/* 0, or the errno of writing a file in `folder`, or where it would be made. Trying is the only test
 * that also sees quotas. PoCL `runs` what it writes, which a noexec mount forbids. */
static int try_writing(const char *folder, gboolean runs) {
  g_autofree char *nearest = g_canonicalize_filename(folder, NULL);
  while (!g_file_test(nearest, G_FILE_TEST_EXISTS) && !g_str_equal(nearest, "/")) {
    g_autofree char *missing = nearest;
    nearest = g_path_get_dirname(missing);
  }
  g_autofree char *path = g_build_filename(nearest, ".clprim-XXXXXX", NULL);
  int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0700);
  if (file < 0)
    return errno;
  int problem = runs && g_access(path, X_OK) != 0 ? errno : 0;
  g_unlink(path);
  if (!problem)
    problem = posix_fallocate(file, 0, ROOM_NEEDED);
  close(file);
  return problem;
}

char *clp_home_cache_folder(void) {
  return g_build_filename(g_get_user_cache_dir(), "clprim", NULL);
}

static char *spare_path(void) {
  return g_strdup_printf("%s/clprim-%u", g_get_tmp_dir(), (guint)geteuid());
}

/* Code is loaded from it, and anybody can make a folder of that name. */
char *clp_spare_cache_folder(void) {
  g_autofree char *folder = spare_path();
  GStatBuf status;
  gboolean is_private = g_lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
                        status.st_uid == geteuid() && (status.st_mode & 077) == 0;
  return is_private ? g_steal_pointer(&folder) : NULL;
}

static char *make_spare_folder(gboolean runs) {
  g_autofree char *path = spare_path();
  g_mkdir(path, 0700);
  g_autofree char *folder = clp_spare_cache_folder();
  return folder && try_writing(folder, runs) == 0 ? g_steal_pointer(&folder) : NULL;
}

char *clp_writable_cache_folder(void) {
  g_autofree char *home = clp_home_cache_folder();
  if (g_mkdir_with_parents(home, 0700) == 0 && try_writing(home, FALSE) == 0)
    return g_steal_pointer(&home);
  return make_spare_folder(FALSE);
}

/* By PoCL's own rule. */
static char *pocl_folder(void) {
  const char *named = g_getenv(POCL_VARIABLE), *cache = g_getenv("XDG_CACHE_HOME");
  const char *home = g_getenv("HOME");
  if (named)
    return g_strdup(named);
  if (cache && *cache)
    return g_strconcat(cache, "/pocl/kcache", NULL);
  return g_strconcat(home ? home : "/tmp", home ? "/.cache" : "", "/pocl/kcache", NULL);
}

void clp_provide_pocl_folder(void) {
  g_autofree char *usual = pocl_folder();
  if (g_getenv(POCL_VARIABLE) || try_writing(usual, TRUE) == 0)
    return;
  g_autofree char *spare = make_spare_folder(TRUE);
  g_autofree char *folder = spare ? g_build_filename(spare, "pocl", NULL) : NULL;
  /* A library should leave the environment alone, but PoCL has no other setting. */
  if (folder)
    g_setenv(POCL_VARIABLE, folder, FALSE);
}

char *clp_pocl_folder_problem(void) {
  g_autofree char *folder = pocl_folder();
  int problem = try_writing(folder, TRUE);
  if (!problem)
    return NULL;
  g_autofree char *shown = g_filename_display_name(folder);
  return g_strdup_printf("PoCL cannot keep its kernels in %s: %s. Set %s to a folder that has room "
                         "and that this user may write to and run programs from.",
                         shown, g_strerror(problem),
                         g_getenv(POCL_VARIABLE) ? POCL_VARIABLE : "XDG_CACHE_HOME");
}
