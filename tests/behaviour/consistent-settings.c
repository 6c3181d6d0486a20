/* SPDX-License-Identifier: MIT */
/* A frame sees all of one g_object_set() call or none of it, whichever thread makes the call. */
#include "test-support.h"

#define N_FRAMES 1000

typedef struct {
  const char *element;
  const char *first, *second; /* two integer properties */
  int values[2][2];           /* the pairs to switch between; a mix gives a third picture */
} Switch;

static const Switch switches[] = {
    {"clthreshold", "high-value", "low-value", {{200, 10}, {150, 60}}},
    {"cllevels", "black", "white", {{10, 200}, {60, 150}}},
    {"clclahe", "tiles-x", "tiles-y", {{1, 2}, {3, 4}}},
};

typedef struct {
  const Switch *change;
  GstElement *element;
  int stop;
} Switcher;

static void set_pair(const Switcher *switcher, int pair) {
  const Switch *change = switcher->change;
  g_object_set(switcher->element, change->first, change->values[pair][0], change->second,
               change->values[pair][1], NULL);
}

static void *keep_switching(void *data) {
  Switcher *switcher = data;
  for (int pair = 0; !g_atomic_int_get(&switcher->stop); pair = !pair)
    set_pair(switcher, pair);
  return NULL;
}

GST_START_TEST(frame_never_sees_half_a_change) {
  g_autoptr(TestRunner) runner = test_runner_new("%s", switches[__i__].element);
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 24, 24, TEST_CONTENT_NOISE, 1);
  Switcher switcher = {.change = &switches[__i__], .element = runner->element};
  int n_mixed = 0;

  set_pair(&switcher, 0);
  g_autoptr(TestImage) one = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
  set_pair(&switcher, 1);
  g_autoptr(TestImage) other = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
  fail_if(test_image_equal(one, other));

  GThread *thread = g_thread_new("switcher", keep_switching, &switcher);
  for (int frame = 0; frame < N_FRAMES; frame++) {
    g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
    n_mixed += !test_image_equal(output, one) && !test_image_equal(output, other);
  }
  g_atomic_int_set(&switcher.stop, TRUE);
  g_thread_join(thread);
  fail_unless_equals_int(n_mixed, 0);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("consistent-settings");
  tcase_add_loop_test(test_add_case(suite, "consistent-settings"), frame_never_sees_half_a_change,
                      0, G_N_ELEMENTS(switches));
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
