/* SPDX-License-Identifier: MIT */
/* Output goes into downstream's memory if that is of a special kind, and only then. */
#define _GNU_SOURCE
#include "pipeline.h"

#include <gst/allocators/allocators.h>
#include <sys/mman.h>
#include <unistd.h>

G_DECLARE_FINAL_TYPE(FileAllocator, file_allocator, FILE, ALLOCATOR, GstAllocator)

struct _FileAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE(FileAllocator, file_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *allocate_file(G_GNUC_UNUSED GstAllocator *allocator, gsize size,
                                G_GNUC_UNUSED GstAllocationParams *params) {
  g_autoptr(GstAllocator) files = gst_fd_allocator_new();
  int fd = memfd_create("frame", 0);
  fail_unless(fd >= 0 && ftruncate(fd, size) == 0);
  return gst_fd_allocator_alloc(files, fd, size, 0);
}

static void file_allocator_class_init(FileAllocatorClass *klass) {
  GST_ALLOCATOR_CLASS(klass)->alloc = allocate_file;
}

/* As GstShmAllocator, which unixfdsink offers from GStreamer 1.24 on. */
static void file_allocator_init(FileAllocator *self) {
  self->parent.mem_type = "shm";
  GST_OBJECT_FLAG_SET(self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

typedef enum {
  AN_ALLOCATOR,
  A_PADDED_POOL,
  AN_ORDINARY_POOL,
} Offer;

static GstPadProbeReturn offer(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
  Offer what = GPOINTER_TO_INT(data);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  g_autoptr(GstAllocator) allocator =
      gst_object_ref_sink(g_object_new(file_allocator_get_type(), NULL));
  if (what == AN_ALLOCATOR) {
    gst_query_add_allocation_param(query, allocator, NULL);
    return GST_PAD_PROBE_HANDLED;
  }
  GstCaps *caps;
  gst_query_parse_allocation(query, &caps, NULL);
  g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(pool);
  GstVideoAlignment padding = {.padding_top = 2, .padding_left = 4, .padding_right = 10};
  gst_buffer_pool_config_set_params(config, caps, 1 << 20, 0, 0);
  if (what == A_PADDED_POOL)
    gst_buffer_pool_config_set_allocator(config, allocator, NULL);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment(config, &padding);
  fail_unless(gst_buffer_pool_set_config(pool, config));
  gst_query_add_allocation_pool(query, pool, 0, 1, 2);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static Pipeline *pipeline_with_offer(const char *launch, GstPadProbeCallback probe, gpointer data) {
  Pipeline *pipeline = pipeline_around("%s", launch);
  gst_pad_add_probe(pipeline_pad(pipeline, "out", "sink"), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                    probe, data, NULL);
  return pipeline;
}

/* More frames than the pool has buffers, and then another size. */
static void check(const char *launch, const TestImage *model, Offer what) {
  g_autoptr(Pipeline) plain = pipeline_around("%s", launch);
  g_autoptr(Pipeline) pipeline = pipeline_with_offer(launch, offer, GINT_TO_POINTER(what));
  for (guint i = 0; i < 5; i++) {
    g_autoptr(TestImage) input = i < 4 ? test_image_new_for_info(&model->info) : small_frame(0);
    test_image_fill(input, TEST_CONTENT_NOISE, i);
    g_autoptr(TestImage) expected = pipeline_process(plain, input);
    pipeline_push(pipeline, input);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    fail_unless(
        (what == AN_ORDINARY_POOL ? gst_is_cl_memory : gst_is_fd_memory)(sample_memory(sample)));
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), i * FRAME_DURATION);
    fail_if(what == A_PADDED_POOL && gst_buffer_get_video_meta(buffer)->offset[0] == 0);
    g_autoptr(TestImage) actual = sample_image(sample);
    test_assert_image_equal(actual, expected, launch);
  }
}

GST_START_TEST(special_memory_is_written_with_its_strides) {
  static const char *const lines[] = {"clhisteq ! cllut points=0:255,255:0", "clclahe",
                                      "clconvertscale ! video/x-raw,format=I420"};
  g_autoptr(TestImage) model =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 83, 45, TEST_CONTENT_NOISE, 0);
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++)
    check(lines[i], model, __i__);
}
GST_END_TEST

GST_START_TEST(interlaced_chroma_arrives_whole) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(
      "video/x-raw,format=NV12,width=48,height=22,framerate=25/1,interlace-mode=interleaved");
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  g_autoptr(TestImage) model = test_image_new_for_info(&info);
  check("cllut points=0:255,255:0", model, AN_ALLOCATOR);
}
GST_END_TEST

static gboolean comes_out_in_a_file(Pipeline *pipeline) {
  g_autoptr(TestImage) input = small_frame(0);
  pipeline_push(pipeline, input);
  g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
  return gst_is_fd_memory(sample_memory(sample));
}

GST_START_TEST(the_offer_reaches_upstream_through_an_idle_element) {
  static const char *const lines[] = {"clhisteq ! clconvertscale", "clhisteq ! clblobs"};
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_with_offer(lines[i], offer, GINT_TO_POINTER(__i__));
    fail_unless(comes_out_in_a_file(pipeline), "%s", lines[i]);
  }
}
GST_END_TEST

GST_START_TEST(the_offer_is_taken_when_passing_through_ends_and_then_kept) {
  static const char *const changes[][4] = {
      {"clconvertscale name=filter", "video-direction", "identity", "horiz"},
      {"clbalance name=filter", "saturation", "1", "1.2"}};
  const char *const *change = changes[__i__];
  g_autoptr(Pipeline) pipeline =
      pipeline_with_offer(change[0], offer, GINT_TO_POINTER(AN_ALLOCATOR));
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 83, 45, TEST_CONTENT_NOISE, 0);
  for (guint i = 0; i < 5; i++) {
    gst_util_set_object_arg(G_OBJECT(pipeline_element(pipeline, "filter")), change[1],
                            change[2 + i % 2]);
    pipeline_push(pipeline, input);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(TestImage) output = sample_image(sample);
    fail_unless_equals_int(gst_is_fd_memory(sample_memory(sample)), i > 0);
    fail_unless_equals_int(test_image_equal(output, input), i % 2 == 0);
  }
}
GST_END_TEST

GST_START_TEST(a_tensor_is_written_there_too) {
  const char *line =
      __i__ ? "cltensor width=33 height=20 layout=nhwc" : "cltensor width=33 height=20";
  g_autoptr(Pipeline) plain = pipeline_around("%s", line);
  g_autoptr(Pipeline) pipeline = pipeline_with_offer(line, offer, GINT_TO_POINTER(AN_ALLOCATOR));
  for (guint i = 0; i < 3; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    pipeline_push(plain, input);
    pipeline_push(pipeline, input);
    g_autoptr(GstSample) expected = pipeline_pull_sample(plain, "out");
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    float right[33 * 20 * 3];
    gst_buffer_extract(gst_sample_get_buffer(expected), 0, right, sizeof right);
    fail_unless(gst_is_fd_memory(sample_memory(sample)));
    fail_unless_equals_int(gst_buffer_get_size(buffer), sizeof right);
    fail_unless_equals_int(gst_buffer_memcmp(buffer, 0, right, sizeof right), 0);
    fail_unless(gst_buffer_get_custom_meta(buffer, "GstCLTensorMeta") != NULL);
  }
}
GST_END_TEST

static GstPadProbeReturn offer_again(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                     gpointer pool) {
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  g_autoptr(GstAllocator) allocator =
      gst_object_ref_sink(g_object_new(file_allocator_get_type(), NULL));
  gst_query_add_allocation_param(query, allocator, NULL);
  gst_query_add_allocation_pool(query, pool, 0, 0, 0);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

/* A display keeps its last frame, and a pool with a buffer out takes no new caps. */
GST_START_TEST(a_pool_that_keeps_its_old_size_is_left) {
  g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
  g_autoptr(Pipeline) plain = pipeline_around("clhisteq");
  g_autoptr(Pipeline) pipeline = pipeline_with_offer("clhisteq", offer_again, pool);
  g_autoptr(TestImage) small = small_frame(0);
  pipeline_push(pipeline, small);
  g_autoptr(GstSample) shown = pipeline_pull_sample(pipeline, "out");
  fail_unless(gst_is_fd_memory(sample_memory(shown)));

  g_autoptr(TestImage) large =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 200, 120, TEST_CONTENT_NOISE, 0);
  g_autoptr(TestImage) expected = pipeline_process(plain, large);
  g_autoptr(TestImage) actual = pipeline_process(pipeline, large);
  test_assert_image_equal(actual, expected, "after new caps");
}
GST_END_TEST

GST_START_TEST(the_area_of_shmsink_is_left_to_the_sink) {
  if (!test_has_element("shmsink"))
    return;
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  Pipeline *pipeline = pipeline_new(
      APP_SOURCE " ! clhisteq ! shmsink name=sink wait-for-connection=false socket-path=%s/socket",
      folder);
  g_autoptr(TestImage) input = small_frame(0);
  g_autoptr(GstSample) sample = NULL;
  pipeline_play(pipeline);
  pipeline_push(pipeline, input);
  gst_element_get_state(pipeline->bin, NULL, NULL, GST_CLOCK_TIME_NONE);
  g_object_get(pipeline_element(pipeline, "sink"), "last-sample", &sample, NULL);
  fail_unless(gst_is_cl_memory(sample_memory(sample)));
  gst_element_set_state(pipeline->bin, GST_STATE_NULL);
  g_strfreev(pipeline_take_texts(pipeline->errors)); /* shmsink posts one whenever it stops */
  pipeline_free(pipeline);
  fail_unless(rmdir(folder) == 0);
}
GST_END_TEST

static Suite *destinations_suite(void) {
  Suite *suite = suite_create("destinations");
  TCase *tcase = add_pipeline_case(suite, "destinations");
  tcase_add_loop_test(tcase, special_memory_is_written_with_its_strides, 0, AN_ORDINARY_POOL + 1);
  tcase_add_test(tcase, interlaced_chroma_arrives_whole);
  tcase_add_loop_test(tcase, the_offer_reaches_upstream_through_an_idle_element, 0,
                      A_PADDED_POOL + 1);
  tcase_add_loop_test(tcase, the_offer_is_taken_when_passing_through_ends_and_then_kept, 0, 2);
  tcase_add_loop_test(tcase, a_tensor_is_written_there_too, 0, 2);
  tcase_add_test(tcase, a_pool_that_keeps_its_old_size_is_left);
  tcase_add_test(tcase, the_area_of_shmsink_is_left_to_the_sink);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, destinations_suite);
}
