/* SPDX-License-Identifier: MIT */
/* Which device an element picks. */
#include "pipeline.h"

static char *device_name(Pipeline *pipeline, const char *element) {
  char *name = NULL;
  g_object_get(pipeline_element(pipeline, element), "device-name", &name, NULL);
  return name;
}

static void assert_device(Pipeline *pipeline, const char *element, const char *expected) {
  g_autofree char *name = device_name(pipeline, element);
  fail_unless_equals_string(name, expected);
}

static const char *name_at(const GPtrArray *devices, guint index) {
  return ((const ClpDevice *)devices->pdata[index])->name;
}

static gboolean has_two_devices(void) {
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  if (devices->len < 2)
    g_print("SKIP: there is only one OpenCL device\n");
  return devices->len >= 2;
}

GST_START_TEST(two_devices_work_in_one_pipeline) {
  if (!has_two_devices())
    return;
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  /* A frame goes to the other device and back, deferred each time. */
  g_autoptr(Pipeline) pipeline = pipeline_new_alone(
      APP_SOURCE " ! cllut name=a device=0 ! %s name=b device=1 ! queue ! cllut name=c device=0 ! "
                 "cllut name=d device=1 ! " APP_SINK,
      fixed_threshold.launch);
  pipeline_play(pipeline);
  for (guint i = 0; i < 3; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    pipeline_check(pipeline, &fixed_threshold, input);
  }
  assert_device(pipeline, "a", name_at(devices, 0));
  assert_device(pipeline, "b", name_at(devices, 1));
  assert_device(pipeline, "c", name_at(devices, 0));
  assert_device(pipeline, "d", name_at(devices, 1));
  fail_unless_equals_int(test_shim_calls("clCreateContext"), 2);
}
GST_END_TEST

GST_START_TEST(auto_follows_a_neighbour) {
  static const char *const lines[] = {
      "cllut name=follower device=auto ! queue ! cllut device=%u",
      "cllut device=%u ! queue ! cllut name=follower device=auto",
  };
  if (!has_two_devices())
    return;
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  for (guint index = 0; index < 2; index++) {
    g_autofree char *line = g_strdup_printf(lines[__i__], index);
    g_autoptr(Pipeline) pipeline = pipeline_new_alone(APP_SOURCE " ! %s ! " APP_SINK, line);
    pipeline_play(pipeline);
    assert_device(pipeline, "follower", name_at(devices, index));
    fail_unless_equals_int(pipeline->contexts_made, 1);
  }
}
GST_END_TEST

GST_START_TEST(a_device_is_chosen_by_index_name_or_environment) {
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  g_autofree char *outer = g_strdup(g_getenv("GST_CL_DEVICE"));
  for (guint i = 0; i < devices->len; i++) {
    g_autofree char *index = g_strdup_printf("%u", i);
    g_autofree char *shouted = g_ascii_strup(name_at(devices, i) + 1, -1);
    g_autoptr(Pipeline) pipeline =
        pipeline_new_alone(APP_SOURCE " ! cllut name=unset ! cllut name=named ! " APP_SINK);
    g_object_set(pipeline_element(pipeline, "named"), "device", shouted, NULL);
    g_setenv("GST_CL_DEVICE", index, TRUE);
    pipeline_play(pipeline);
    assert_device(pipeline, "unset", name_at(devices, i));
    assert_device(pipeline, "named", name_at(devices, i));

    /* The property wins, and is read at each start. */
    pipeline_set_state(pipeline, GST_STATE_READY);
    g_setenv("GST_CL_DEVICE", "no such device", TRUE);
    g_object_set(pipeline_element(pipeline, "unset"), "device", "0", NULL);
    pipeline_play(pipeline);
    assert_device(pipeline, "unset", name_at(devices, 0));
  }
  g_setenv("GST_CL_DEVICE", outer ? outer : "", TRUE);
}
GST_END_TEST

GST_START_TEST(an_unknown_device_lists_the_known_ones) {
  static const char *const selectors[] = {"abacus", "99"};
  g_autoptr(GPtrArray) devices = clp_list_devices(NULL);
  for (guint s = 0; s < G_N_ELEMENTS(selectors); s++) {
    g_autofree char *launch = g_strdup_printf("%s device=%s", filters[__i__].launch, selectors[s]);
    g_autofree char *error = test_start_error(launch);
    fail_unless(strstr(error, selectors[s]) != NULL, "%s", error);
    for (guint i = 0; i < devices->len; i++) {
      g_autofree char *entry = g_strdup_printf("%u: %s", i, name_at(devices, i));
      fail_unless(strstr(error, entry) != NULL, "\"%s\" is not in: %s", entry, error);
    }
  }
}
GST_END_TEST

GST_START_TEST(a_gpu_that_cannot_start_gives_way) {
  g_autoptr(Pipeline) pipeline = pipeline_new_alone(
      APP_SOURCE " ! cllut device=auto ! %s device=auto ! " APP_SINK, fixed_threshold.launch);
  g_autoptr(TestImage) input = small_frame(1);
  test_shim_add_broken_gpu();
  pipeline_play(pipeline);
  g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
  fail_unless_equals_int(g_strv_length(warnings), 1);
  fail_unless(strstr(warnings[0], TEST_SHIM_BROKEN_GPU " cannot start") &&
                  strstr(warnings[0], "CL_DEVICE_NOT_AVAILABLE"),
              "%s", warnings[0]);
  pipeline_check(pipeline, &fixed_threshold, input);
}
GST_END_TEST

GST_START_TEST(a_named_gpu_that_cannot_start_is_an_error) {
  test_shim_add_broken_gpu();
  g_autofree char *error = test_start_error("cllut device=imaginary");
  fail_unless(strstr(error, TEST_SHIM_BROKEN_GPU " cannot start") != NULL, "%s", error);
}
GST_END_TEST

GST_START_TEST(an_unknown_tuning_is_an_error) {
  g_autofree char *outer = g_strdup(g_getenv("CLPRIM_TUNING"));
  g_setenv("CLPRIM_TUNING", "fast", TRUE);
  g_autofree char *error = test_start_error("cllut");
  g_setenv("CLPRIM_TUNING", outer ? outer : "", TRUE);
  fail_unless(strstr(error, "CLPRIM_TUNING is \"fast\"") != NULL, "%s", error);
}
GST_END_TEST

static Suite *devices_suite(void) {
  Suite *suite = suite_create("devices");
  TCase *tcase = add_pipeline_case(suite, "devices");
  tcase_add_test(tcase, two_devices_work_in_one_pipeline);
  tcase_add_loop_test(tcase, auto_follows_a_neighbour, 0, 2);
  tcase_add_test(tcase, a_device_is_chosen_by_index_name_or_environment);
  tcase_add_loop_test(tcase, an_unknown_device_lists_the_known_ones, 0, n_filters);
  tcase_add_test(tcase, a_gpu_that_cannot_start_gives_way);
  tcase_add_test(tcase, a_named_gpu_that_cannot_start_is_an_error);
  tcase_add_test(tcase, an_unknown_tuning_is_an_error);
  return suite;
}

int main(int argc, char **argv) {
  /* PoCL then lists two devices. */
  g_setenv("POCL_DEVICES", "pthread basic", FALSE);
  return test_run_suite(argc, argv, devices_suite);
}
