/* SPDX-License-Identifier: MIT */
/* Unusual and broken buffers going in, and what can be done with those that come out. */
#include "pipeline.h"

#include <glib/gstdio.h>
#include <gst/allocators/allocators.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each takes a buffer with the default layout, and gives one with the same picture. */
typedef GstBuffer *(*Repack)(GstBuffer *plain, const GstVideoInfo *info);

static GstVideoMeta *add_meta(GstBuffer *buffer, const GstVideoInfo *info) {
  return gst_buffer_add_video_meta(buffer, 0, GST_VIDEO_INFO_FORMAT(info), info->width,
                                   info->height);
}

static GstBuffer *split_at(GstBuffer *plain, gsize offset) {
  const GstBufferCopyFlags deep = GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP;
  return gst_buffer_append(gst_buffer_copy_region(plain, deep, 0, offset),
                           gst_buffer_copy_region(plain, deep, offset, -1));
}

static GstBuffer *memory_per_plane(GstBuffer *plain, const GstVideoInfo *info) {
  GstBuffer *buffer = split_at(plain, info->offset[1]);
  add_meta(buffer, info);
  return buffer;
}

static GstBuffer *split_within_a_row(GstBuffer *plain, G_GNUC_UNUSED const GstVideoInfo *info) {
  return split_at(plain, 1001);
}

static GstBuffer *split_within_chroma(GstBuffer *plain, const GstVideoInfo *info) {
  GstBuffer *buffer = split_at(plain, info->offset[1] + 333);
  add_meta(buffer, info);
  return buffer;
}

static GstBuffer *bottom_up(GstBuffer *plain, const GstVideoInfo *info) {
  GstBuffer *buffer = gst_buffer_new();
  guint8 *bytes = g_malloc(info->size);
  gst_buffer_append_memory(
      buffer, gst_memory_new_wrapped(0, bytes, info->size, 0, info->size, bytes, g_free));
  GstVideoMeta *meta = add_meta(buffer, info);
  for (guint p = 0; p < meta->n_planes; p++) {
    gsize rows = GST_VIDEO_INFO_COMP_HEIGHT(info, p), stride = info->stride[p];
    meta->offset[p] += (rows - 1) * stride;
    meta->stride[p] *= -1;
    for (gsize y = 0; y < rows; y++)
      gst_buffer_extract(plain, info->offset[p] + y * stride, bytes + meta->offset[p] - y * stride,
                         stride);
  }
  return buffer;
}

#define GUARDED_SIZE (1 << 20)

static void unmap_guarded(gpointer start) {
  munmap(start, GUARDED_SIZE);
}

/* The processor stops any write, and any read past the last byte, even one by a kernel. */
static GstBuffer *guarded(GstBuffer *plain, gsize size) {
  guint8 *start =
      mmap(NULL, GUARDED_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  guint8 *end = start + GUARDED_SIZE / 2;
  fail_if(start == MAP_FAILED);
  gst_buffer_extract(plain, 0, end - size, size);
  fail_if(mprotect(start, GUARDED_SIZE / 2, PROT_READ) ||
          mprotect(end, GUARDED_SIZE / 2, PROT_NONE));
  return gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, end - size, size, 0, size, start,
                                     unmap_guarded);
}

static GstBuffer *read_only(GstBuffer *plain, const GstVideoInfo *info) {
  return guarded(plain, info->size);
}

static GstBuffer *in_a_file(GstBuffer *plain, const GstVideoInfo *info) {
  g_autofree char *path = NULL;
  g_autoptr(GstAllocator) allocator = gst_fd_allocator_new();
  int fd = g_file_open_tmp("clfilters-frame-XXXXXX", &path, NULL);
  fail_if(fd < 0 || g_remove(path) || ftruncate(fd, (off_t)info->size + 7));
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, gst_fd_allocator_alloc(allocator, fd, info->size + 7, 0));
  gst_buffer_resize(buffer, 7, (gssize)info->size);
  g_autofree guint8 *bytes = g_malloc(info->size);
  gst_buffer_extract(plain, 0, bytes, info->size);
  gst_buffer_fill(buffer, 0, bytes, info->size);
  return buffer;
}

static GstBuffer *with_spare_bytes(GstBuffer *plain, G_GNUC_UNUSED const GstVideoInfo *info) {
  return gst_buffer_append(gst_buffer_copy(plain), gst_buffer_new_allocate(NULL, 99, NULL));
}

GST_START_TEST(any_kind_of_memory_goes_in) {
  static const Repack kinds[] = {memory_per_plane, split_within_a_row, split_within_chroma,
                                 bottom_up,        read_only,          in_a_file,
                                 with_spare_bytes};
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! queue ! cllut", filter->launch);
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    /* A width that no vector divides, with no padding after the last row. */
    g_autoptr(TestImage) input =
        test_image_generate(GST_VIDEO_FORMAT_NV12, 76, 38, TEST_CONTENT_PHOTO, i);
    g_autoptr(GstBuffer) plain = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    pipeline_push_buffer(pipeline, &input->info, kinds[i](plain, &input->info));
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(filter, input, output);
  }
}
GST_END_TEST

GST_START_TEST(an_interlaced_frame_is_one_picture) {
  static const GstVideoInterlaceMode modes[] = {GST_VIDEO_INTERLACE_MODE_INTERLEAVED,
                                                GST_VIDEO_INTERLACE_MODE_MIXED};
  const GstVideoBufferFlags flags = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF;
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", filter->launch);
  for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
    g_autoptr(TestImage) input = small_frame(i);
    GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    input->info.interlace_mode = modes[i];
    GST_BUFFER_FLAG_SET(buffer, flags);
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(TestImage) output = sample_image(sample);
    fail_unless_equals_int(output->info.interlace_mode, modes[i]);
    fail_unless((GST_BUFFER_FLAGS(gst_sample_get_buffer(sample)) & flags) == flags);
    filter_assert_output(filter, input, output);
  }
}
GST_END_TEST

/* Such a buffer has half the rows that its caps say. */
GST_START_TEST(a_field_to_a_buffer_is_refused) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", filters[__i__].launch);
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&input->info);
  gst_caps_set_simple(caps, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
  gst_app_src_set_caps(GST_APP_SRC(pipeline_element(pipeline, "in")), caps);
  pipeline_push_buffer(pipeline, NULL, test_image_to_buffer(input, TEST_LAYOUT_DEFAULT));
  fail_unless(pipeline_try_pull(pipeline, "out") == NULL && !pipeline_wait_for_end(pipeline));
  gst_element_set_state(pipeline->bin, GST_STATE_NULL);
  g_strfreev(pipeline_take_texts(pipeline->errors));
  g_strfreev(pipeline_take_texts(pipeline->warnings));
}
GST_END_TEST

typedef struct {
  const char *words;
  gsize missing; /* bytes */
  gboolean meta; /* which has the changes below */
  gssize offset; /* of the chroma */
  int stride;    /* of the luma, if not 0 */
  int height;
  GstVideoFormat format;
} Flaw;

static GstBuffer *flawed_buffer(const TestImage *image, const Flaw *flaw) {
  g_autoptr(GstBuffer) plain = test_image_to_buffer(image, TEST_LAYOUT_DEFAULT);
  gsize size = image->info.size - MIN(flaw->missing, image->info.size);
  GstBuffer *buffer = size ? guarded(plain, size) : gst_buffer_new();
  if (!flaw->meta)
    return buffer;
  GstVideoMeta *meta = add_meta(buffer, &image->info);
  meta->offset[1] += flaw->offset;
  meta->stride[0] = flaw->stride ? flaw->stride : meta->stride[0];
  meta->height += flaw->height;
  meta->format = flaw->format ? flaw->format : meta->format;
  return buffer;
}

static const Flaw flaws[] = {
    {"too small", .missing = 1},
    {"too small", .missing = G_MAXSIZE},
    {"does not fit", .missing = 1, .meta = TRUE},
    {"does not fit", .meta = TRUE, .offset = 1},
    {"does not fit", .meta = TRUE, .offset = G_MAXSSIZE},
    {"does not fit", .meta = TRUE, .offset = -96 * 64 - 1},
    {"does not fit", .meta = TRUE, .stride = 95},
    {"does not fit", .meta = TRUE, .stride = -96},
    {"does not fit", .meta = TRUE, .stride = G_MAXINT},
    {"does not fit", .meta = TRUE, .stride = G_MININT},
    {"Make them agree", .meta = TRUE, .height = -1},
    {"Make them agree", .meta = TRUE, .format = GST_VIDEO_FORMAT_GRAY8},
};

GST_START_TEST(a_first_buffer_that_does_not_fit_is_an_error) {
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", filter->launch);
  g_autoptr(TestImage) input = small_frame(1);
  for (guint i = 0; i < G_N_ELEMENTS(flaws); i++) {
    pipeline_push_buffer(pipeline, &input->info, flawed_buffer(input, &flaws[i]));
    pipeline_expect_error(pipeline, flaws[i].words);
    pipeline_play(pipeline);
  }
  pipeline_check(pipeline, filter, input);
  fail_unless_equals_int(pipeline->contexts_made, 0);
}
GST_END_TEST

GST_START_TEST(a_later_one_is_dropped_with_one_warning_for_a_run) {
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! cllut", filter->launch);
  g_autoptr(TestImage) input = small_frame(1);
  pipeline_check(pipeline, filter, input);
  for (guint i = 0; i < G_N_ELEMENTS(flaws); i++) {
    for (guint run = 0; run < 3; run++)
      pipeline_push_buffer(pipeline, &input->info, flawed_buffer(input, &flaws[i]));
    pipeline_check(pipeline, filter, input);
    g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
    fail_unless(g_strv_length(warnings) == 1 && strstr(warnings[0], flaws[i].words));
  }
}
GST_END_TEST

/* videorate marks whole frames as gaps too, and those are pictures. */
GST_START_TEST(a_gap_is_passed_on) {
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) pipeline = pipeline_around("cllut ! %s ! cllut", filter->launch);
  g_autoptr(TestImage) input = small_frame(1);
  for (guint i = 0; i < 4; i++) {
    GstBuffer *buffer = i % 2 ? test_image_to_buffer(input, TEST_LAYOUT_DEFAULT) : gst_buffer_new();
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_GAP);
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    GstBuffer *out = gst_sample_get_buffer(sample);
    fail_unless_equals_uint64(GST_BUFFER_PTS(out), i * FRAME_DURATION);
    fail_unless_equals_uint64(GST_BUFFER_DURATION(out), FRAME_DURATION);
    if (i % 2) {
      g_autoptr(TestImage) output = sample_image(sample);
      filter_assert_output(filter, input, output);
    } else {
      fail_unless(gst_buffer_get_size(out) == 0 &&
                  GST_BUFFER_FLAG_IS_SET(out, GST_BUFFER_FLAG_GAP));
    }
  }
}
GST_END_TEST

/* The caps have the whole frame's size, or the visible part's. */
GST_START_TEST(a_crop_meta_decides_what_is_measured) {
  const ClpRect crop = {8, 4, 40, 30};
  g_autoptr(TestImage) whole = small_frame(1);
  g_autoptr(TestImage) part = image_part(whole, crop);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", main_chain.launch);
  for (int small_caps = 0; small_caps < 2; small_caps++) {
    GstBuffer *buffer = test_image_to_buffer(whole, TEST_LAYOUT_PADDED);
    add_crop_meta(buffer, crop);
    pipeline_push_buffer(pipeline, small_caps ? &part->info : &whole->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(TestImage) output = sample_image(sample);
    g_autoptr(TestImage) visible = small_caps ? test_image_copy(output) : image_part(output, crop);
    filter_assert_output(&main_chain, part, visible);
    const GstVideoCropMeta *meta = gst_buffer_get_video_crop_meta(gst_sample_get_buffer(sample));
    fail_unless(small_caps ? !meta : meta && meta->x == crop.x && meta->height == crop.height);
  }
}
GST_END_TEST

typedef enum {
  SENT_TO_HOST,
  LEFT_ON_DEVICE,
  NOT_YET_RENDERED,
  N_STATES,
} OutputState;

static GstPadProbeReturn steal_buffer(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                      gpointer slot) {
  *(GstBuffer **)slot = GST_PAD_PROBE_INFO_BUFFER(info);
  return GST_PAD_PROBE_HANDLED;
}

/* The filter's output, never mapped, from a pipeline that is gone by now. */
static GstBuffer *orphan(const Filter *filter, const TestImage *input, OutputState state,
                         GstCLContext *context) {
  static const char *const ends[] = {"video/x-raw", ON_DEVICE, "cllut"};
  g_autoptr(Pipeline) pipeline = pipeline_new_alone(
      APP_SOURCE " ! cllut ! %s name=filter ! %s ! " APP_SINK, filter->launch, ends[state]);
  GstBuffer *buffer = NULL;
  if (context)
    pipeline_use_context(pipeline, context);
  gst_pad_add_probe(pipeline_pad(pipeline, "filter", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                    steal_buffer, &buffer, NULL);
  pipeline_play(pipeline);
  pipeline_push(pipeline, input);
  pipeline_finish(pipeline);
  fail_unless(buffer && gst_is_cl_memory(gst_buffer_peek_memory(buffer, 0)));
  return buffer;
}

static void check_buffer(const Filter *filter, const TestImage *input, GstBuffer *buffer) {
  g_autoptr(TestImage) output = test_image_from_buffer(&input->info, buffer);
  filter_assert_output(filter, input, output);
}

GST_START_TEST(a_buffer_maps_after_its_pipeline_is_gone) {
  g_autoptr(TestImage) input = small_frame(1);
  for (OutputState state = 0; state < N_STATES; state++) {
    int references = test_shim_live_references();
    GstBuffer *buffer = orphan(&filters[__i__], input, state, NULL);
    check_buffer(&filters[__i__], input, buffer);
    gst_buffer_unref(buffer);
    fail_unless_equals_int(test_shim_live_references(), references);
  }
}
GST_END_TEST

GST_START_TEST(a_buffer_goes_into_another_pipeline) {
  const Filter *filter = &filters[__i__];
  g_autoptr(GstCLContext) other = gst_cl_context_new(g_getenv("GST_CL_DEVICE"), NULL);
  GstCLContext *contexts[] = {other, suite_context()};
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(TestImage) between = filter_expect(&fixed_threshold, input);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", filter->launch);
  for (guint i = 0; i < 2 * N_STATES; i++) {
    pipeline_push_buffer(pipeline, &input->info,
                         orphan(&fixed_threshold, input, i / 2, contexts[i % 2]));
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(filter, between, output);
  }
}
GST_END_TEST

/* Frees `part`, which must hold `size` bytes of `whole` from `offset` on. */
static void expect_part(GstMemory *part, GstBuffer *whole, gsize offset, gsize size) {
  GstMapInfo map;
  fail_unless(part && gst_memory_map(part, &map, GST_MAP_READ));
  fail_unless(map.size == size && gst_buffer_memcmp(whole, offset, map.data, size) == 0);
  gst_memory_unmap(part, &map);
  gst_memory_unref(part);
}

GST_START_TEST(memory_shares_copies_and_resizes) {
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(TestImage) expected = filter_expect(&fixed_threshold, input);
  g_autoptr(GstBuffer) bytes = test_image_to_buffer(expected, TEST_LAYOUT_DEFAULT);
  const gsize size = input->info.size;
  /* Each on a memory of its own, so that each is the first to need the bytes. */
  for (int operation = 0; operation < 5; operation++) {
    g_autoptr(GstBuffer) buffer = orphan(&fixed_threshold, input, __i__, suite_context());
    GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
    if (operation == 0) {
      expect_part(gst_memory_copy(memory, 100, -1), bytes, 100, size - 100);
    } else if (operation == 1) {
      g_autoptr(GstMemory) part = gst_memory_share(memory, 100, 1000);
      gst_clear_buffer(&buffer);
      expect_part(gst_memory_share(part, 11, -1), bytes, 111, 989);
      expect_part(gst_memory_copy(part, 11, 50), bytes, 111, 50);
    } else if (operation == 2) {
      gst_buffer_resize(buffer, 100, 1000);
      expect_part(gst_buffer_get_all_memory(buffer), bytes, 100, 1000);
      gst_buffer_resize(buffer, -100, (gssize)size);
      expect_part(gst_buffer_get_all_memory(buffer), bytes, 0, size);
    } else if (operation == 3) {
      g_autoptr(GstBuffer) rejoined =
          gst_buffer_append(gst_buffer_copy_region(buffer, GST_BUFFER_COPY_MEMORY, 5, 95),
                            gst_buffer_copy_region(buffer, GST_BUFFER_COPY_MEMORY, 100, 200));
      expect_part(gst_buffer_get_all_memory(rejoined), bytes, 5, 295);
    } else {
      g_autoptr(GstBuffer) shallow = gst_buffer_copy(buffer);
      fail_unless(gst_buffer_peek_memory(shallow, 0) == memory);
      fill_buffer(shallow, input);
      expect_part(gst_memory_ref(memory), bytes, 0, size);
    }
  }
}
GST_END_TEST

/* Its luma alone, its lower rows, or with other caps: the same bytes as another picture. */
GST_START_TEST(part_of_a_frame_goes_back_in) {
  static const struct {
    gsize offset;
    int width, height;
  } views[] = {{0, 96, 64}, {96 * 10, 96, 20}, {3, 48, 100}};
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", main_chain.launch);
  for (guint i = 0; i < G_N_ELEMENTS(views); i++) {
    g_autoptr(GstBuffer) whole = orphan(&fixed_threshold, input, __i__, suite_context());
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, views[i].width, views[i].height);
    g_autoptr(GstBuffer) part =
        gst_buffer_copy_region(whole, GST_BUFFER_COPY_MEMORY, views[i].offset, info.size);
    pipeline_push_buffer(pipeline, &info, gst_buffer_ref(part));
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    g_autoptr(TestImage) seen = test_image_from_buffer(&info, part);
    filter_assert_output(&main_chain, seen, output);
  }
}
GST_END_TEST

/* As a decoder does with its reference frames. */
GST_START_TEST(a_frame_that_stays_mapped_for_writing_is_read_anew) {
  const Filter *filter = &filters[__i__];
  g_autoptr(Pipeline) pipeline = pipeline_around("%s ! cllut", filter->launch);
  g_autoptr(TestImage) first = small_frame(0);
  pipeline_check(pipeline, filter, first);
  GstBufferPool *pool = pipeline_offered_pool(pipeline, &first->info, 0);
  GstBuffer *buffer;
  GstMapInfo map;
  fail_unless(gst_buffer_pool_acquire_buffer(pool, &buffer, NULL) == GST_FLOW_OK);
  fail_unless(gst_buffer_map(buffer, &map, GST_MAP_READWRITE));
  for (guint i = 1; i < 4; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    g_autoptr(GstBuffer) packed = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    gst_buffer_extract(packed, 0, map.data, map.size);
    gst_app_src_push_buffer(GST_APP_SRC(pipeline_element(pipeline, "in")), gst_buffer_ref(buffer));
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(filter, input, output);
  }
  gst_buffer_unmap(buffer, &map);
  gst_buffer_unref(buffer);
  stop_pool(pool);
}
GST_END_TEST

GST_START_TEST(the_offered_allocator_honours_its_parameters) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", fixed_threshold.launch);
  g_autoptr(TestImage) input = small_frame(1);
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&input->info);
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, FALSE);
  g_autoptr(GstAllocator) allocator = NULL;
  pipeline_check(pipeline, &fixed_threshold, input);
  fail_unless(gst_pad_peer_query(pipeline_pad(pipeline, "in", "src"), query));
  gst_query_parse_nth_allocation_param(query, 0, &allocator, NULL);
  fail_unless(allocator != NULL);
  for (gsize align = 15; align < 10000; align = align * 8 + 7) {
    GstAllocationParams params = {.align = align, .prefix = align + 1, .padding = 5};
    GstBuffer *buffer = gst_buffer_new_allocate(allocator, input->info.size, &params);
    GstMapInfo map;
    fail_unless(gst_buffer_map(buffer, &map, GST_MAP_READ));
    fail_unless(((gsize)map.data & align) == 0 && map.maxsize >= input->info.size + 5);
    gst_buffer_unmap(buffer, &map);
    fail_unless(align > 127 || gst_is_cl_memory(gst_buffer_peek_memory(buffer, 0)));
    fill_buffer(buffer, input);
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
    filter_assert_output(&fixed_threshold, input, output);
  }
}
GST_END_TEST

static Suite *buffers_suite(void) {
  Suite *suite = suite_create("buffers");
  TCase *tcase = add_pipeline_case(suite, "buffers");
  tcase_add_loop_test(tcase, any_kind_of_memory_goes_in, 0, n_filters);
  tcase_add_loop_test(tcase, an_interlaced_frame_is_one_picture, 0, n_filters);
  tcase_add_loop_test(tcase, a_field_to_a_buffer_is_refused, 0, n_filters);
  tcase_add_loop_test(tcase, a_first_buffer_that_does_not_fit_is_an_error, 0, n_filters);
  tcase_add_loop_test(tcase, a_later_one_is_dropped_with_one_warning_for_a_run, 0, n_filters);
  tcase_add_loop_test(tcase, a_gap_is_passed_on, 0, n_filters);
  tcase_add_test(tcase, a_crop_meta_decides_what_is_measured);
  tcase_add_loop_test(tcase, a_buffer_maps_after_its_pipeline_is_gone, 0, n_filters);
  tcase_add_loop_test(tcase, a_buffer_goes_into_another_pipeline, 0, n_filters);
  tcase_add_loop_test(tcase, memory_shares_copies_and_resizes, 0, N_STATES);
  tcase_add_loop_test(tcase, part_of_a_frame_goes_back_in, 0, N_STATES);
  tcase_add_loop_test(tcase, a_frame_that_stays_mapped_for_writing_is_read_anew, 0, n_filters);
  tcase_add_test(tcase, the_offered_allocator_honours_its_parameters);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, buffers_suite);
}
