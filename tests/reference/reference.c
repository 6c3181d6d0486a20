/* SPDX-License-Identifier: MIT */
#include "reference.h"
#include "test-runner.h"

#include <math.h>

char *ref_text(const char *settings, const char *name, const char *fallback) {
  g_auto(GStrv) words = g_strsplit(settings, " ", -1);
  g_autofree char *prefix = g_strconcat(name, "=", NULL);
  const char *value = fallback;

  for (char **word = words; *word; word++)
    if (g_str_has_prefix(*word, prefix))
      value = *word + strlen(prefix);
  return g_strdup(value);
}

double ref_number(const char *settings, const char *name, double fallback) {
  g_autofree char *text = ref_text(settings, name, NULL);
  return text ? g_ascii_strtod(text, NULL) : fallback;
}

gboolean ref_is(const char *settings, const char *name, const char *value) {
  g_autofree char *text = ref_text(settings, name, "");
  return g_str_equal(text, value);
}

int ref_level(const char *settings, const char *name, int fallback, int maximum) {
  const int level = (int)ref_number(settings, name, -1);
  return level < 0 ? fallback : MIN(level, maximum);
}

int ref_round_inexact(const RefJob *job, double value) {
  return (int)lrint(value + job->tie_side * REF_TIE_MARGIN);
}

double ref_pass_on(const RefJob *job, double level) {
  return level * job->output->maximum / job->input->maximum;
}

void ref_identity(const RefJob *job) {
  for (int c = 0; c < job->input->n_components; c++) {
    const TestComponent *input = &job->input->components[c];
    guint16 *output = job->output->components[c].samples;

    memcpy(output, input->samples, test_component_size(input) * sizeof *output);
    if (job->input->maximum != job->output->maximum)
      for (gsize i = 0; i < test_component_size(input); i++)
        output[i] = lrint(ref_pass_on(job, output[i]));
  }
}

void ref_assert_output(RefFunction function, const char *settings, const TestImage *input,
                       const TestImage *actual) {
  g_autoptr(TestImage) lower = test_image_new_for_info(&actual->info);
  function(&(RefJob){.settings = settings, .input = input, .output = lower, .tie_side = -1});
  if (test_image_equal(actual, lower))
    return;

  g_autoptr(TestImage) upper = test_image_new_for_info(&actual->info);
  function(&(RefJob){.settings = settings, .input = input, .output = upper, .tie_side = 1});
  g_autofree char *label = g_strdup_printf("[%s] from %s, black %d", settings,
                                           GST_VIDEO_INFO_NAME(&input->info), input->black);
  test_assert_image_either(actual, lower, upper, 0, label);
}

TestImage *ref_check_element(const char *element, RefFunction function, const char *settings,
                             const TestImage *input) {
  g_autoptr(TestRunner) runner = test_runner_new("%s %s", element, settings);
  TestImage *output = test_runner_process(runner, input, TEST_LAYOUT_DEFAULT);
  ref_assert_output(function, settings, input, output);
  return output;
}
