/* SPDX-License-Identifier: MIT */
/* Who shares a context, and for how long. */
#include "pipeline.h"

GST_START_TEST(parallel_branches_share_one_context) {
  const Filter *filter = &filters[__i__];
  /* The last branch is in a bin, and no pad leads from it to the others. */
  g_autoptr(Pipeline) pipeline = pipeline_new_alone(
      APP_SOURCE
      " ! tee name=t ! queue ! %s ! " APP_SINK
      " t. ! queue ! %s ! " APP_SINK_NAMED("other") " ( appsrc ! %s ! fakesink async=false )",
      filter->launch, main_chain.launch, filter->launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_play(pipeline);
  pipeline_check(pipeline, filter, input);
  g_autoptr(TestImage) other = pipeline_pull(pipeline, "other");
  filter_assert_output(&main_chain, input, other);
  fail_unless_equals_int(test_shim_calls("clCreateContext"), 1);
  fail_unless_equals_int(pipeline->contexts_made, 1);
}
GST_END_TEST

GST_START_TEST(both_pads_answer_the_context_query) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s name=filter", filters[__i__].launch);
  for (int side = 0; side < 2; side++) {
    g_autoptr(GstQuery) query = gst_query_new_context(GST_CL_CONTEXT_TYPE);
    GstContext *answer = NULL;
    fail_unless(gst_pad_query(pipeline_pad(pipeline, "filter", side ? "src" : "sink"), query));
    gst_query_parse_context(query, &answer);
    g_autoptr(GstCLContext) context = gst_cl_context_from_gst_context(answer);
    fail_unless(context == suite_context());
  }
}
GST_END_TEST

GST_START_TEST(a_stopped_pipeline_holds_no_context) {
  int before = test_shim_live_references();
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! %s ! fakesink", filters[__i__].launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_play(pipeline);
  pipeline_push(pipeline, input);
  pipeline_finish(pipeline);
  fail_unless(test_shim_live_references() > before);
  pipeline_set_state(pipeline, GST_STATE_NULL);
  fail_unless_equals_int(test_shim_live_references(), before);
}
GST_END_TEST

static Suite *contexts_suite(void) {
  Suite *suite = suite_create("contexts");
  TCase *tcase = add_pipeline_case(suite, "contexts");
  tcase_add_loop_test(tcase, parallel_branches_share_one_context, 0, n_filters);
  tcase_add_loop_test(tcase, both_pads_answer_the_context_query, 0, n_filters);
  tcase_add_loop_test(tcase, a_stopped_pipeline_holds_no_context, 0, n_filters);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, contexts_suite);
}
