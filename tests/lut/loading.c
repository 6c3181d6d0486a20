/* SPDX-License-Identifier: MIT */
#include "loading.h"

#include <clprim/error.h>
#include <gst/check/gstcheck.h>
#include <math.h>

static ClpLutData *load_and_check(const char *path, ClpPngLayout layout, guint n_warnings,
                                  const char *warning) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  ClpLutData *data = clp_lut_load(path, layout, warnings, &error);
  fail_unless(data != NULL, "%s", error ? error->message : "");
  const char *first = warnings->len > 0 ? warnings->pdata[0] : "";
  fail_unless(warnings->len == n_warnings && strstr(first, warning), "%s: %u warnings: %s", path,
              warnings->len, first);
  return data;
}

ClpLutData *load(const char *path, guint n_warnings) {
  return load_and_check(path, CLP_PNG_LAYOUT_AUTO, n_warnings, "");
}

ClpLutData *load_as(const char *path, ClpPngLayout layout, const char *warning) {
  return load_and_check(path, layout, warning != NULL, warning ? warning : "");
}

ClpLutData *load_text(const char *text, guint n_warnings) {
  g_autofree char *path = lut_file_write("no-extension", text, -1);
  return load(path, n_warnings);
}

void assert_refused_as(const char *path, ClpPngLayout layout, int code, const char *cause) {
  g_autoptr(GError) error = NULL;
  fail_unless(clp_lut_load(path, layout, NULL, &error) == NULL, "accepted, not \"%s\"", cause);
  fail_unless(g_error_matches(error, CLP_ERROR, code) && strstr(error->message, path) &&
                  strstr(error->message, cause),
              "\"%s\" lacks the path or \"%s\"", error->message, cause);
}

void assert_refused(const char *path, int code, const char *cause) {
  assert_refused_as(path, CLP_PNG_LAYOUT_AUTO, code, cause);
}

void assert_cube(const ClpLutData *data, guint size, LookFunction look, double tolerance) {
  fail_unless_equals_int(data->shaper.size, 0);
  fail_unless_equals_int(data->cube.size, size);
  const float *row = data->cube.rows;
  double last = size - 1;
  double worst = 0;
  for (guint i = 0; i < size * size * size; i++, row += 3) {
    guint point[3] = {i % size, i / size % size, i / size / size};
    double out[3];
    look((double[]){point[0] / last, point[1] / last, point[2] / last}, out);
    for (int c = 0; c < 3; c++)
      worst = MAX(worst, fabs(row[c] - out[c]));
  }
  fail_unless(worst <= tolerance, "off by %g", worst);
}
