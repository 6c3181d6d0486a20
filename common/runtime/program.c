/* SPDX-License-Identifier: MIT */
/* A cache file is the SHA-256 of a program binary, in hex, and then the binary: drivers crash on a
 * damaged one. Any trouble with the cache only means compiling again. */
#include "common/runtime/program.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define DIGEST_LENGTH 64
#define MAX_CACHE_FILE (64 << 20)

static char *cache_path(ClpContext *context, const char *source, const char *options) {
  g_autofree char *key =
      g_strjoin("\n", context->device->public.name, context->device->driver, options, source, NULL);
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  return g_build_filename(g_get_user_cache_dir(), "clprim", name, NULL);
}

static cl_program load_cached(ClpContext *context, const char *path, const char *options) {
  g_autofree char *contents = NULL;
  gsize length;
  GStatBuf file;
  if (g_stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > MAX_CACHE_FILE ||
      !g_file_get_contents(path, &contents, &length, NULL) || length <= DIGEST_LENGTH)
    return NULL;
  const guchar *binary = (const guchar *)contents + DIGEST_LENGTH;
  size_t size = length - DIGEST_LENGTH;
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, binary, size);
  if (memcmp(digest, contents, DIGEST_LENGTH) != 0)
    return NULL;

  const cl_device_id *device = &context->device->public.id;
  cl_program program =
      clCreateProgramWithBinary(context->cl, 1, device, &size, &binary, NULL, NULL);
  if (program && clBuildProgram(program, 1, device, options, NULL, NULL) != CL_SUCCESS)
    g_clear_pointer(&program, clReleaseProgram);
  return program;
}

/* Binaries come as a list over all the context's devices, of which only ours was built. */
static guchar *get_binary(ClpContext *context, cl_program program, size_t *size) {
  enum {
    MAX_DEVICES = 64
  };
  cl_device_id devices[MAX_DEVICES];
  size_t sizes[MAX_DEVICES] = {0}, list_size = 0;
  guchar *binaries[MAX_DEVICES] = {NULL};
  if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &list_size) ||
      clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL))
    return NULL;
  for (size_t i = 0; i < list_size / sizeof(cl_device_id); i++) {
    if (devices[i] != context->device->public.id || sizes[i] == 0)
      continue;
    g_autofree guchar *binary = binaries[i] = g_malloc(sizes[i]);
    *size = sizes[i];
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, list_size, binaries, NULL) == CL_SUCCESS)
      return g_steal_pointer(&binary);
    break;
  }
  return NULL;
}

static void store(ClpContext *context, cl_program program, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_mkdir_with_parents(folder, 0700) != 0 || g_access(folder, W_OK) != 0)
    return;
  size_t size = 0;
  g_autofree guchar *binary = get_binary(context, program, &size);
  if (!binary)
    return;
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, binary, size);
  g_autoptr(GString) contents = g_string_new(digest);
  g_string_append_len(contents, (const char *)binary, (gssize)size);
  g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                           G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static gboolean name_line(const GMatchInfo *match, GString *result, gpointer data) {
  char **lines = data;
  g_autofree char *digits = g_match_info_fetch(match, 1);
  guint64 line = g_ascii_strtoull(digits, NULL, 10);
  for (guint64 at = MIN(line - 1, g_strv_length(lines)); at > 0; at--) {
    char *name;
    if (!g_str_has_prefix(lines[at - 1], "#line "))
      continue;
    guint64 first = g_ascii_strtoull(lines[at - 1] + strlen("#line "), &name, 10);
    if (!g_str_has_prefix(name, " \""))
      continue;
    g_string_append_printf(result, "%.*s:%" G_GUINT64_FORMAT ":", (int)strcspn(name + 2, "\""),
                           name + 2, first + line - at - 1);
    return FALSE;
  }
  g_string_append_printf(result, "<kernel>:%s:", digits);
  return FALSE;
}

char *clp_name_log_lines(const char *log, const char *source) {
  g_autoptr(GRegex) place = g_regex_new("<kernel>:(\\d+):", G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
  g_autofree char *named = g_regex_replace_eval(place, log, -1, 0, 0, name_line, lines, NULL);
  return g_strstrip(g_utf8_make_valid(named ? named : log, -1));
}

static void report_build_failure(ClpContext *context, cl_program program, const char *source,
                                 GError **error) {
  cl_device_id device = context->device->public.id;
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *log = g_malloc0(size + 1);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  g_autofree char *text = clp_name_log_lines(log, source);
  g_set_error(error, CLP_ERROR, CLP_ERROR_BUILD,
              "The kernel did not build on %s (CL_BUILD_PROGRAM_FAILURE):\n%s",
              context->device->public.name, text);
}

cl_program clp_program_build(const ClpPass *pass, const char *source, const char *options,
                             GError **error) {
  ClpContext *context = pass->context;
  /* The key cannot see into a file that a user's kernel includes. */
  gboolean cacheable = !g_regex_match_simple("#\\s*include", source, G_REGEX_RAW, 0);
  g_autofree char *path = cacheable ? cache_path(context, source, options) : NULL;
  cl_program program = path ? load_cached(context, path, options) : NULL;
  if (program)
    return program;

  if (pass->before_compiling)
    pass->before_compiling(pass->data);
  cl_int status;
  program = clCreateProgramWithSource(context->cl, 1, &source, NULL, &status);
  if (!clp_check(status, "clCreateProgramWithSource", error))
    return NULL;
  status = clBuildProgram(program, 1, &context->device->public.id, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    report_build_failure(context, program, source, error);
  else if (clp_check(status, "clBuildProgram", error) && path)
    store(context, program, path);
  if (status != CL_SUCCESS)
    g_clear_pointer(&program, clReleaseProgram);
  return program;
}
