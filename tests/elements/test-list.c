/* SPDX-License-Identifier: MIT */
/* No element escapes the suites that the list drives. */
#include "subjects.h"
#include "test-support.h"

GST_START_TEST(the_list_has_exactly_the_elements_of_the_plugin) {
  GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "clfilters");
  guint n_elements = 0;
  for (GList *feature = features; feature; feature = feature->next) {
    if (!GST_IS_ELEMENT_FACTORY(feature->data))
      continue;
    fail_unless(g_strv_contains(element_names, GST_OBJECT_NAME(feature->data)),
                "add %s to tests/elements/meson.build", GST_OBJECT_NAME(feature->data));
    n_elements++;
  }
  gst_plugin_feature_list_free(features);
  fail_unless_equals_int(n_elements, g_strv_length((char **)element_names));
}
GST_END_TEST

GST_START_TEST(each_element_has_settings_and_a_launch_line) {
  const char *element = element_names[__i__];
  gboolean has_settings = FALSE, has_launch = FALSE;
  for (int i = 0; i < count_subjects(); i++) {
    const Subject *subject = subject_at(i);
    if (!g_str_equal(subject->element, element))
      continue;
    fail_unless(subject->reference || subject->check || !subject->settings, "nothing checks %s",
                subject->name);
    has_settings |= subject->settings && subject->settings[0];
    has_launch |= subject->launch && strstr(subject->launch, element);
  }
  fail_unless(has_settings, "%s has no settings for the conformance suite", element);
  fail_unless(has_launch, "%s has no launch line for faults and endurance", element);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("element-list");
  TCase *tcase = test_add_case(suite, "list");
  tcase_add_test(tcase, the_list_has_exactly_the_elements_of_the_plugin);
  tcase_add_loop_test(tcase, each_element_has_settings_and_a_launch_line, 0,
                      (int)g_strv_length((char **)element_names));
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
