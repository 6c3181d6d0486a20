/* SPDX-License-Identifier: MIT */
/* <gst/cl/cl.h>, used as an application with its own OpenCL context would. */
#include "common/runtime/context.h"
#include "pipeline.h"

/* Long enough for something that must not happen to show. */
#define A_WHILE (50 * G_TIME_SPAN_MILLISECOND)

static struct {
  cl_device_id device;
  cl_context cl;
  cl_command_queue queue;
  GstCLContext *context;
} app;

static cl_context new_cl_context(void) {
  cl_context cl = clCreateContext(NULL, 1, &app.device, NULL, NULL, NULL);
  fail_unless(cl != NULL);
  return cl;
}

static void start_application(void) {
  app.device = clp_context_get_device(gst_cl_context_get_clprim(suite_context()))->id;
  app.cl = new_cl_context();
  app.queue = clCreateCommandQueue(app.cl, app.device, 0, NULL);
  app.context = gst_cl_context_new_wrapped(app.cl, NULL, NULL);
  fail_unless(app.queue && app.context);
}

static void stop_application(void) {
  gst_object_unref(app.context);
  clReleaseCommandQueue(app.queue);
  clReleaseContext(app.cl);
}

static Pipeline *start_embedded(const char *launch, const char *output_caps) {
  Pipeline *pipeline = pipeline_new_alone(APP_SOURCE " ! %s ! %s ! " APP_SINK, launch, output_caps);
  pipeline_use_context(pipeline, app.context);
  pipeline_play(pipeline);
  return pipeline;
}

/* The application's buffer, holding `image`. */
static cl_mem upload(const TestImage *image) {
  g_autoptr(GstBuffer) packed = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
  g_autofree guint8 *bytes = g_malloc(image->info.size);
  gst_buffer_extract(packed, 0, bytes, image->info.size);
  cl_mem mem = clCreateBuffer(app.cl, CL_MEM_COPY_HOST_PTR, image->info.size, bytes, NULL);
  fail_unless(mem != NULL);
  return mem;
}

static TestImage *download(cl_command_queue queue, cl_mem mem, gsize offset, cl_event after,
                           const GstVideoInfo *info) {
  guint8 *bytes = g_malloc(info->size);
  fail_unless_equals_int(clEnqueueReadBuffer(queue, mem, CL_TRUE, offset, info->size, bytes,
                                             after != NULL, after ? &after : NULL, NULL),
                         CL_SUCCESS);
  g_autoptr(GstBuffer) buffer = gst_buffer_new_wrapped(bytes, info->size);
  return test_image_from_buffer(info, buffer);
}

static void count_notify(gpointer count) {
  g_atomic_int_inc((gint *)count);
}

static void wait_for_notify(gint *count) {
  for (gint64 waited = 0; !g_atomic_int_get(count) && waited < PATIENCE; waited += 500)
    g_usleep(500);
  fail_unless_equals_int(g_atomic_int_get(count), 1);
}

static void push_cl_mem(Pipeline *pipeline, const GstVideoInfo *info, cl_mem mem, cl_event ready,
                        gint *notified) {
  g_autoptr(GError) error = NULL;
  GstMemory *memory = gst_cl_memory_new_wrapped(app.context, mem, info->size, ready, notified,
                                                notified ? count_notify : NULL, &error);
  fail_unless(memory != NULL, "%s", error ? error->message : "");
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
  gst_caps_set_features_simple(caps,
                               gst_caps_features_new(GST_CAPS_FEATURE_MEMORY_CL_MEMORY, NULL));
  gst_app_src_set_caps(GST_APP_SRC(pipeline_element(pipeline, "in")), caps);
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, memory);
  pipeline_push_buffer(pipeline, NULL, buffer);
}

/* Reads a sample's frame on the application's own queue. */
static TestImage *read_as_application(GstSample *sample, const GstVideoInfo *info) {
  gsize offset = 99;
  cl_event ready = NULL;
  cl_mem mem = gst_cl_memory_get_cl_mem(sample_memory(sample), &offset, &ready, NULL);
  fail_unless(mem && ready && gst_cl_memory_get_context(sample_memory(sample)) == app.context);
  TestImage *image = download(app.queue, mem, offset, ready, info);
  clReleaseEvent(ready);
  return image;
}

GST_START_TEST(cl_mem_in_and_out_with_no_host_copy) {
  const Filter *filter = &filters[__i__];
  for (guint i = 0; i < 2; i++) {
    g_autoptr(Pipeline) pipeline = start_embedded(filter->launch, ON_DEVICE);
    g_autoptr(TestImage) input = small_frame(i);
    gint notified = 0;
    cl_mem mem = upload(input);
    test_shim_reset(input->info.size / 2);
    push_cl_mem(pipeline, &input->info, mem, NULL, &notified);
    GstSample *sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(TestImage) output = read_as_application(sample, &input->info);
    filter_assert_output(filter, input, output);
    fail_unless_equals_int(test_shim_uploads(), 0);
    /* Where frames are copied, a map only allocates pinned memory, as for an element's results. */
    const ClpContext *clprim = gst_cl_context_get_clprim(app.context);
    if (clprim->maps_memory || clprim->shares_memory)
      fail_unless_equals_int(test_shim_calls("clEnqueueMapBuffer"), 0);
    fail_unless_equals_int(test_shim_downloads(), 1); /* the application's own */
    fail_unless_equals_int(test_shim_calls("clCreateContext"), 0);

    gst_sample_unref(sample);
    /* appsink holds its last buffer, which is the input itself if the filter passes it through. */
    if (filter->passes_through)
      g_clear_pointer(&pipeline, pipeline_free);
    wait_for_notify(&notified);
    g_autoptr(TestImage) kept = download(app.queue, mem, 0, NULL, &input->info);
    test_assert_image_equal(kept, input, "the application's buffer");
    clReleaseMemObject(mem);
  }
}
GST_END_TEST

/* The frame is written only after it was pushed, and overwritten as soon as `notify` allows. */
GST_START_TEST(the_pipeline_reads_between_ready_and_notify) {
  const Filter *filter = &filters[__i__];
  g_autofree char *launch = g_strdup_printf("cllut ! queue ! %s ! cllut", filter->launch);
  g_autoptr(Pipeline) pipeline = start_embedded(launch, "video/x-raw");
  g_autoptr(TestImage) stale = small_frame(1);
  g_autoptr(TestImage) input = small_frame(2);
  pipeline_check(pipeline, filter, stale);

  cl_mem mem = upload(stale), fresh = upload(input);
  cl_event gate = clCreateUserEvent(app.cl, NULL), ready;
  gint notified = 0;
  fail_if(clEnqueueCopyBuffer(app.queue, fresh, mem, 0, 0, input->info.size, 1, &gate, &ready));
  push_cl_mem(pipeline, &input->info, mem, ready, &notified);
  clReleaseEvent(ready);
  g_usleep(A_WHILE);
  gint notified_early = g_atomic_int_get(&notified);
  clSetUserEventStatus(gate, CL_COMPLETE);
  fail_if(notified_early);

  wait_for_notify(&notified);
  fail_if(clEnqueueFillBuffer(app.queue, mem, "", 1, 0, input->info.size, 0, NULL, NULL));
  fail_if(clFinish(app.queue));
  g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
  filter_assert_output(filter, input, output);
  clReleaseEvent(gate);
  clReleaseMemObject(fresh);
  clReleaseMemObject(mem);
}
GST_END_TEST

GST_START_TEST(keep_until_holds_off_later_frames) {
  g_autoptr(Pipeline) pipeline = start_embedded(fixed_threshold.launch, ON_DEVICE);
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(TestImage) later = small_frame(2);
  pipeline_push(pipeline, input);
  GstSample *sample = pipeline_pull_sample(pipeline, "out");

  gsize offset;
  cl_event waits[] = {clCreateUserEvent(app.cl, NULL), NULL}, copied;
  cl_mem frame = gst_cl_memory_get_cl_mem(sample_memory(sample), &offset, &waits[1], NULL);
  cl_mem copy = upload(later);
  fail_if(
      clEnqueueCopyBuffer(app.queue, frame, copy, offset, 0, input->info.size, 2, waits, &copied));
  fail_unless(gst_cl_memory_keep_until(sample_memory(sample), copied, NULL));
  gst_sample_unref(sample);

  /* These would like the same storage, and the application's copy has not even begun. */
  pipeline_push(pipeline, later);
  gst_sample_unref(pipeline_pull_sample(pipeline, "out"));
  for (guint i = 0; i < 8; i++)
    pipeline_push(pipeline, later);
  g_usleep(A_WHILE);
  clSetUserEventStatus(waits[0], CL_COMPLETE);
  for (guint i = 0; i < 8; i++) {
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(&fixed_threshold, later, output);
  }
  g_autoptr(TestImage) kept = download(app.queue, copy, 0, copied, &input->info);
  filter_assert_output(&fixed_threshold, input, kept);
  clReleaseEvent(copied);
  clReleaseEvent(waits[0]);
  clReleaseEvent(waits[1]);
  clReleaseMemObject(copy);
}
GST_END_TEST

GST_START_TEST(the_contexts_own_queue_needs_no_event) {
  g_autoptr(Pipeline) pipeline =
      start_embedded(main_chain.launch, __i__ ? ON_DEVICE : "video/x-raw");
  g_autoptr(TestImage) input = small_frame(1);
  ClpContext *clprim = gst_cl_context_get_clprim(app.context);
  fail_unless(clp_context_get_cl_context(clprim) == app.cl);
  pipeline_push(pipeline, input);
  g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
  gsize offset;
  cl_mem mem = gst_cl_memory_get_cl_mem(sample_memory(sample), &offset, NULL, NULL);
  g_autoptr(TestImage) output =
      download(clp_context_get_queue(clprim), mem, offset, NULL, &input->info);
  filter_assert_output(&main_chain, input, output);
}
GST_END_TEST

static void answer_need_context(G_GNUC_UNUSED GstBus *bus, GstMessage *message,
                                G_GNUC_UNUSED gpointer data) {
  g_autoptr(GstContext) context = gst_cl_context_to_gst_context(app.context);
  gst_element_set_context(GST_ELEMENT(GST_MESSAGE_SRC(message)), context);
}

GST_START_TEST(a_bus_handler_can_supply_the_context) {
  g_autoptr(GstElement) pipeline =
      gst_object_ref_sink(gst_parse_launch("appsrc ! clhisteq ! queue ! cllut ! fakesink", NULL));
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_bus_enable_sync_message_emission(bus);
  g_signal_connect(bus, "sync-message::need-context", G_CALLBACK(answer_need_context), NULL);
  fail_if(gst_element_set_state(pipeline, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  fail_unless_equals_int(test_shim_calls("clCreateContext"), 0);
  fail_unless(GST_OBJECT_REFCOUNT_VALUE(app.context) > 1);
  gst_element_set_state(pipeline, GST_STATE_NULL);
}
GST_END_TEST

GST_START_TEST(a_context_outlasts_restarts_and_its_owners_references) {
  cl_context cl = new_cl_context();
  GstCLContext *context = gst_cl_context_new_wrapped(cl, app.device, NULL);
  g_autoptr(Pipeline) pipeline =
      pipeline_new_alone(APP_SOURCE " ! %s ! " APP_SINK, fixed_threshold.launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_use_context(pipeline, context);
  gst_object_unref(context);
  clReleaseContext(cl);
  for (guint i = 0; i < 3; i++) {
    pipeline_play(pipeline);
    pipeline_check(pipeline, &fixed_threshold, input);
    pipeline_set_state(pipeline, GST_STATE_NULL);
  }
  fail_unless_equals_int(pipeline->contexts_made, 0);
}
GST_END_TEST

GST_START_TEST(a_ready_event_that_fails_is_an_error) {
  g_autoptr(GstCLContext) sound = app.context;
  app.context = gst_cl_context_new_wrapped(app.cl, NULL, NULL);
  g_autoptr(Pipeline) pipeline = start_embedded(fixed_threshold.launch, "video/x-raw");
  g_autoptr(TestImage) input = small_frame(1);
  cl_command_queue doomed = clCreateCommandQueue(app.cl, app.device, 0, NULL);
  cl_mem mem = upload(input);
  cl_event ready;
  gint notified = 0;
  test_shim_fail("clEnqueueMarkerWithWaitList", 1, TEST_FAULT_EVENT, CL_OUT_OF_RESOURCES);
  fail_if(clEnqueueMarkerWithWaitList(doomed, 0, NULL, &ready));
  push_cl_mem(pipeline, &input->info, mem, ready, &notified);
  pipeline_expect_error(pipeline, "failed with CL_");
  wait_for_notify(&notified);

  /* Only the application can replace its context. */
  fail_unless(gst_element_set_state(pipeline->bin, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  pipeline_expect_error(pipeline, "wrap it anew");
  gst_object_replace((GstObject **)&app.context, GST_OBJECT(sound));
  pipeline_use_context(pipeline, app.context);
  pipeline_play(pipeline);
  pipeline_check(pipeline, &fixed_threshold, input);
  clReleaseEvent(ready);
  clReleaseMemObject(mem);
  clReleaseCommandQueue(doomed);
}
GST_END_TEST

static void expect_refusal(gboolean succeeded, GError **error, const char *words) {
  fail_if(succeeded, "no error with \"%s\"", words);
  fail_unless(g_error_matches(*error, CLP_ERROR, CLP_ERROR_ARGUMENT) &&
                  strstr((*error)->message, words),
              "\"%s\" is not in: %s", words, *error ? (*error)->message : "no error");
  g_clear_error(error);
}

static void expect_no_wrapping(cl_mem mem, gsize size, cl_event ready, const char *words) {
  GError *error = NULL;
  gint notified = 0;
  GstMemory *memory =
      gst_cl_memory_new_wrapped(app.context, mem, size, ready, &notified, count_notify, &error);
  expect_refusal(memory != NULL, &error, words);
  fail_if(notified);
}

GST_START_TEST(bad_arguments_are_named) {
  GError *error = NULL;
  gsize offset;
  cl_context other = new_cl_context();
  cl_mem mem = clCreateBuffer(app.cl, 0, 100, NULL, NULL);
  cl_mem write_only = clCreateBuffer(app.cl, CL_MEM_WRITE_ONLY, 100, NULL, NULL);
  cl_mem foreign = clCreateBuffer(other, 0, 100, NULL, NULL);
  cl_event foreign_event = clCreateUserEvent(other, NULL);
  clSetUserEventStatus(foreign_event, CL_COMPLETE);

  expect_refusal(gst_cl_context_new_wrapped(NULL, NULL, &error) != NULL, &error, "context is NULL");
  expect_no_wrapping(NULL, 100, NULL, "mem");
  expect_no_wrapping(mem, 0, NULL, "size");
  expect_no_wrapping(mem, 101, NULL, "101");
  expect_no_wrapping(write_only, 100, NULL, "WRITE_ONLY");
  expect_no_wrapping(foreign, 100, NULL, "another");
  expect_no_wrapping(mem, 100, foreign_event, "another");

  g_autoptr(GstMemory) plain = gst_allocator_alloc(NULL, 100, NULL);
  g_autoptr(GstMemory) ours =
      gst_cl_memory_new_wrapped(app.context, mem, 100, NULL, NULL, NULL, NULL);
  fail_unless(gst_is_cl_memory(ours) && !gst_is_cl_memory(plain) && !gst_is_cl_memory(NULL));
  expect_refusal(gst_cl_memory_get_cl_mem(plain, &offset, NULL, &error) != NULL, &error,
                 "memory:CLMemory");
  expect_refusal(gst_cl_memory_keep_until(plain, foreign_event, &error), &error, "memory:CLMemory");
  expect_refusal(gst_cl_memory_keep_until(ours, NULL, &error), &error, "event is NULL");
  expect_refusal(gst_cl_memory_keep_until(ours, foreign_event, &error), &error, "another");
  /* None of this has harmed the context. */
  fail_unless(gst_cl_memory_get_cl_mem(ours, &offset, NULL, NULL) == mem && offset == 0);

  g_autoptr(GstContext) unrelated = gst_context_new("gst.gl.GLDisplay", TRUE);
  fail_unless(gst_cl_context_from_gst_context(unrelated) == NULL);
  clReleaseEvent(foreign_event);
  clReleaseMemObject(foreign);
  clReleaseMemObject(write_only);
  clReleaseMemObject(mem);
  clReleaseContext(other);
}
GST_END_TEST

GST_START_TEST(a_cl_mem_smaller_than_the_caps_is_an_error) {
  g_autoptr(Pipeline) pipeline = start_embedded(filters[__i__].launch, ON_DEVICE);
  g_autoptr(TestImage) input = small_frame(1);
  GstVideoInfo claimed = input->info;
  cl_mem mem = upload(input);
  claimed.height += 2;
  push_cl_mem(pipeline, &claimed, mem, NULL, NULL);
  pipeline_expect_error(pipeline, "too small");
  clReleaseMemObject(mem);
}
GST_END_TEST

GST_START_TEST(writing_through_a_map_leaves_the_applications_buffer_alone) {
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(TestImage) other = small_frame(2);
  g_autoptr(GstBuffer) buffer = gst_buffer_new();
  cl_mem mem = upload(input);
  gst_buffer_append_memory(buffer, gst_cl_memory_new_wrapped(app.context, mem, input->info.size,
                                                             NULL, NULL, NULL, NULL));
  g_autoptr(TestImage) mapped = test_image_from_buffer(&input->info, buffer);
  test_assert_image_equal(mapped, input, "mapped");

  fill_buffer(buffer, other);
  g_autoptr(GstSample) sample = gst_sample_new(buffer, NULL, NULL, NULL);
  g_autoptr(TestImage) written = read_as_application(sample, &input->info);
  g_autoptr(TestImage) kept = download(app.queue, mem, 0, NULL, &input->info);
  test_assert_image_equal(written, other, "written");
  test_assert_image_equal(kept, input, "the application's buffer");
  clReleaseMemObject(mem);
}
GST_END_TEST

static Suite *embedding_suite(void) {
  Suite *suite = suite_create("embedding");
  TCase *tcase = add_pipeline_case(suite, "embedding");
  tcase_add_unchecked_fixture(tcase, start_application, stop_application);
  tcase_add_loop_test(tcase, cl_mem_in_and_out_with_no_host_copy, 0, n_filters);
  tcase_add_loop_test(tcase, the_pipeline_reads_between_ready_and_notify, 0, n_filters);
  tcase_add_test(tcase, keep_until_holds_off_later_frames);
  tcase_add_loop_test(tcase, the_contexts_own_queue_needs_no_event, 0, 2);
  tcase_add_test(tcase, a_bus_handler_can_supply_the_context);
  tcase_add_test(tcase, a_context_outlasts_restarts_and_its_owners_references);
  tcase_add_test(tcase, a_ready_event_that_fails_is_an_error);
  tcase_add_test(tcase, bad_arguments_are_named);
  tcase_add_loop_test(tcase, a_cl_mem_smaller_than_the_caps_is_an_error, 0, n_filters);
  tcase_add_test(tcase, writing_through_a_map_leaves_the_applications_buffer_alone);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, embedding_suite);
}
