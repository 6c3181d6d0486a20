/* SPDX-License-Identifier: MIT */
#include "common/runtime/program.h"

#include <string.h>

#include "common/runtime/cache.h"
#include "common/runtime/folders.h"

static cl_program build_binary(ClpContext *context, GBytes *cached, const char *options) {
  size_t size;
  const guchar *binary = g_bytes_get_data(cached, &size);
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

static void store_binary(ClpContext *context, cl_program program, const char *key) {
  size_t size = 0;
  g_autofree guchar *binary = get_binary(context, program, &size);
  if (binary)
    clp_cache_store(key, binary, size);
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

/* Without room PoCL gives no reason for a failed build, or ends the process at the first launch. */
static gboolean driver_has_room(ClpContext *context, GError **error) {
  g_autofree char *problem = context->device->is_pocl ? clp_pocl_folder_problem() : NULL;
  if (problem)
    g_set_error_literal(error, CLP_ERROR, CLP_ERROR_BUILD, problem);
  return !problem;
}

static cl_program build_source(ClpContext *context, const char *source, const char *options,
                               GError **error) {
  if (!driver_has_room(context, error))
    return NULL;
  cl_int status;
  cl_program program = clCreateProgramWithSource(context->cl, 1, &source, NULL, &status);
  if (!clp_check(status, "clCreateProgramWithSource", error))
    return NULL;
  status = clBuildProgram(program, 1, &context->device->public.id, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    report_build_failure(context, program, source, error);
  else
    clp_check(status, "clBuildProgram", error);
  if (status != CL_SUCCESS)
    g_clear_pointer(&program, clReleaseProgram);
  return program;
}

static void announce(const ClpPass *pass) {
  if (pass->before_compiling)
    pass->before_compiling(pass->data);
}

/* To give a binary, PoCL compiles a form of the kernel that it never runs, which takes as long as
 * the real one. It has a cache of its own, so ours gets an empty entry, which says that PoCL has
 * seen the program. */
static cl_program build_through_cache(const ClpPass *pass, const char *source, const char *options,
                                      GError **error) {
  ClpContext *context = pass->context;
  const ClpDeviceInfo *device = context->device;
  /* The key cannot see into a file that a user's kernel includes. */
  if (g_regex_match_simple("#\\s*include", source, G_REGEX_RAW, 0)) {
    announce(pass);
    return build_source(context, source, options, error);
  }
  g_autofree char *key =
      g_strjoin("\n", device->public.name, device->driver, options, source, NULL);
  g_autoptr(GBytes) cached = clp_cache_load(key);
  if (cached && g_bytes_get_size(cached) == 0)
    return build_source(context, source, options, error);
  cl_program program = cached ? build_binary(context, cached, options) : NULL;
  if (program)
    return program;

  announce(pass);
  program = build_source(context, source, options, error);
  if (program && device->is_pocl)
    clp_cache_store(key, "", 0);
  else if (program)
    store_binary(context, program, key);
  return program;
}

/* For another compiler to try, or to send to a driver's makers. The first line has the options. */
static void dump(const char *folder, const char *source, const char *options) {
  g_autofree char *text = g_strconcat("// ", options, "\n", source, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  g_autofree char *path = g_strdup_printf("%s/%.16s.cl", folder, digest);
  g_autoptr(GError) error = NULL;
  if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error))
    g_warning("CLPRIM_DUMP must name a folder that can be written: %s", error->message);
}

cl_program clp_program_build(const ClpPass *pass, const char *source, const char *options,
                             GError **error) {
  const char *folder = g_getenv("CLPRIM_DUMP");
  cl_program program = build_through_cache(pass, source, options, error);
  if (program && folder && *folder)
    dump(folder, source, options);
  return program;
}
