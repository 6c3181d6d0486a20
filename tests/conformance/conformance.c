/* SPDX-License-Identifier: MIT */
/* The rules for every element, on every format. CK_RUN_CASE=clhisteq runs one subject. */
#include "subjects.h"
#include "test-support.h"

#include <gst/controller/controller.h>

#define LARGEST_SIDE 16384

typedef struct {
  int width, height;
  TestContent content;
} Scene;

/* One format of each way that samples are packed. */
static const GstVideoFormat typical_formats[] = {
    GST_VIDEO_FORMAT_GRAY8,     GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGBA,
    GST_VIDEO_FORMAT_GRAY16_BE, GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_RGB,
    GST_VIDEO_FORMAT_P010_10LE,
};

/* A test's loop index says which subject it is on, and for some tests which format. */
static const Subject *subject_at(int index) {
  return &subjects[index / TEST_N_FORMATS];
}

static GstVideoFormat format_at(int index) {
  return (test_is_small() ? typical_formats : test_formats)[index % TEST_N_FORMATS];
}

static int count_settings(const Subject *subject) {
  return MIN(subject_count_settings(subject), test_is_small() ? 2 : G_MAXINT);
}

static GstVideoFormat output_format_at(const Subject *subject, int index) {
  int count = 0;
  while (subject->output_formats && subject->output_formats[count])
    count++;
  return count ? subject->output_formats[index % count] : GST_VIDEO_FORMAT_UNKNOWN;
}

static TestRunner *start(const Subject *subject, const char *settings) {
  TestRunner *runner = test_runner_new("%s %s", subject->element, settings);
  runner->output_format = output_format_at(subject, 0);
  return runner;
}

static void assert_default_strides(const TestImage *image, GstBuffer *buffer) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  for (guint plane = 0; meta && plane < meta->n_planes; plane++) {
    fail_unless_equals_int(meta->stride[plane], image->info.stride[plane]);
    fail_unless_equals_uint64(meta->offset[plane], image->info.offset[plane]);
  }
}

static void assert_same_caps(const GstVideoInfo *output, const GstVideoInfo *input) {
  g_autoptr(GstCaps) output_caps = gst_video_info_to_caps(output);
  /* `output` was parsed from caps, which in newer versions fills in a default chroma site. */
  g_autoptr(GstCaps) sent = gst_video_info_to_caps(input);
  GstVideoInfo parsed;
  fail_unless(gst_video_info_from_caps(&parsed, sent));
  g_autoptr(GstCaps) input_caps = gst_video_info_to_caps(&parsed);
  if (!gst_caps_is_equal(output_caps, input_caps))
    ck_abort_msg("%s became %s", gst_caps_to_string(input_caps), gst_caps_to_string(output_caps));
}

static void assert_result(TestRunner *runner, const Subject *subject, const char *settings,
                          const TestImage *input, GstBuffer *output) {
  g_autoptr(TestImage) actual = test_runner_read(runner, output);
  fail_unless_equals_int(actual->info.width, input->info.width);
  fail_unless_equals_int(actual->info.height, input->info.height);
  if (!runner->output_format)
    assert_same_caps(&actual->info, &input->info);
  ref_assert_output(subject->reference, settings, input, actual);

  if (subject->passes_through) {
    GstCustomMeta *meta = gst_buffer_get_custom_meta(output, "GstCLStatsMeta");
    fail_unless(meta != NULL);
    ref_assert_stats(settings, input, gst_custom_meta_get_structure(meta));
  } else {
    assert_default_strides(actual, output);
  }
}

/* Every other frame is shared with the caller, as after a tee, and must then stay as it was. */
static void check_frame(TestRunner *runner, const Subject *subject, const char *settings,
                        const TestImage *image, TestLayout layout) {
  GstBuffer *input = test_image_to_buffer(image, layout);
  GST_BUFFER_PTS(input) = runner->n_frames * GST_SECOND;
  g_autoptr(GstBuffer) shared = runner->n_frames % 2 ? gst_buffer_ref(input) : NULL;

  test_runner_set_info(runner, &image->info);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
  assert_result(runner, subject, settings, image, output);
  if (shared) {
    g_autoptr(TestImage) afterwards = test_image_from_buffer(&image->info, shared);
    test_assert_image_equal(afterwards, image, "the shared input");
  }
}

/* `variant` turns the layouts and ranges, so that each meets each size. */
static void check_scenes(const Subject *subject, int settings_index, gboolean each,
                         GstVideoFormat format, GstVideoFormat output_format, int variant) {
  static const Scene scenes[] = {
      {37, 6, TEST_CONTENT_PHOTO},  {5, 7, TEST_CONTENT_NOISE},     {1, 1, TEST_CONTENT_NOISE},
      {96, 48, TEST_CONTENT_NOISE}, {131, 67, TEST_CONTENT_NARROW},
  };
  g_autoptr(TestImage) sample = test_image_new(format, 1, 1);
  g_autofree char *settings = subject_settings(subject, settings_index, sample, each);
  g_autoptr(TestRunner) runner = start(subject, settings);
  /* A simulator takes seconds over each table of 65536 levels, however small the frame. */
  const int few_scenes = sample->maximum == 65535 ? 1 : 2;
  const int n_scenes = test_is_small() ? few_scenes : (int)G_N_ELEMENTS(scenes);

  runner->output_format = output_format;
  for (int i = 0; i < n_scenes; i++, variant++) {
    g_autoptr(TestImage) image =
        variant % 3 ? test_image_new(format, scenes[i].width, scenes[i].height)
                    : test_image_new_full_range(format, scenes[i].width, scenes[i].height);
    test_image_fill(image, scenes[i].content, variant);
    check_frame(runner, subject, settings, image, variant % TEST_N_LAYOUTS);
  }
}

GST_START_TEST(small_frames_match_the_reference) {
  const Subject *subject = subject_at(__i__);
  const GstVideoFormat format = format_at(__i__);
  const gboolean has_colours = gst_video_format_get_info(format)->n_components > 1;

  for (int i = 0; i < count_settings(subject); i++)
    for (int each = 0; each <= (subject->has_channels && has_colours); each++)
      check_scenes(subject, i, each, format, output_format_at(subject, __i__), i + 2 * each);
}
GST_END_TEST

GST_START_TEST(large_frame_matches_the_reference) {
  const Subject *subject = subject_at(__i__);
  g_autoptr(TestImage) image =
      test_image_generate(format_at(__i__), 1921, 1081, TEST_CONTENT_PHOTO, __i__);
  g_autofree char *settings = subject_settings(subject, 0, image, __i__ % 3 == 0);
  g_autoptr(TestRunner) runner = start(subject, settings);

  runner->output_format = output_format_at(subject, __i__);
  check_frame(runner, subject, settings, image, __i__ % TEST_N_LAYOUTS);
}
GST_END_TEST

GST_START_TEST(gray16_gives_gray8) {
  const Subject *subject = subject_at(__i__);
  for (int i = 0; i < count_settings(subject); i++) {
    check_scenes(subject, i, FALSE, GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_GRAY8, i);
    if (i < 2 && !test_is_small())
      check_scenes(subject, i, TRUE, GST_VIDEO_FORMAT_GRAY16_BE, GST_VIDEO_FORMAT_GRAY8, i + 1);
  }
}
GST_END_TEST

GST_START_TEST(caps_change_while_playing) {
  const Subject *subject = subject_at(__i__);
  g_autoptr(TestImage) sample = test_image_new(GST_VIDEO_FORMAT_GRAY8, 1, 1);
  g_autofree char *settings = subject_settings(subject, 0, sample, FALSE);
  g_autoptr(TestRunner) runner = start(subject, settings);

  for (int i = 0; i < 2 * (int)G_N_ELEMENTS(typical_formats); i++) {
    const GstVideoFormat format = typical_formats[i % G_N_ELEMENTS(typical_formats)];
    g_autoptr(TestImage) image =
        test_image_generate(format, 160 - i % 3 * 57, 9 + i % 4 * 31, TEST_CONTENT_PHOTO, i);
    check_frame(runner, subject, settings, image, TEST_LAYOUT_DEFAULT);
    check_frame(runner, subject, settings, image, TEST_LAYOUT_PADDED);
  }
}
GST_END_TEST

GST_START_TEST(properties_change_while_playing) {
  const Subject *subject = subject_at(__i__);

  for (int f = 0; f < 4; f++) {
    g_autoptr(TestImage) image =
        test_image_generate(typical_formats[f], 83, 45, TEST_CONTENT_PHOTO, f);
    g_autofree char *first = subject_settings(subject, 0, image, FALSE);
    g_autoptr(GString) so_far = g_string_new(first);
    g_autoptr(TestRunner) runner = start(subject, first);

    for (int i = 1; i <= count_settings(subject) + 1; i++) {
      check_frame(runner, subject, so_far->str, image, TEST_LAYOUT_DEFAULT);
      g_autofree char *next = subject_settings(subject, i % count_settings(subject), image, i % 2);
      test_runner_set(runner, "%s", next);
      g_string_append_printf(so_far, " %s", next);
    }
  }
}
GST_END_TEST

GST_START_TEST(controller_acts_on_its_own_frame) {
  const Subject *subject = subject_at(__i__);
  const char *property = subject->animation.property;
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 83, 45, TEST_CONTENT_PHOTO, 1);
  g_autofree char *first = subject_settings(subject, 0, image, FALSE);
  g_autoptr(TestRunner) runner = start(subject, first);
  g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
  GstObject *element = GST_OBJECT(runner->element);

  for (int frame = 0; frame < 4; frame++)
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), frame * GST_SECOND,
                                       subject->animation.values[frame % 2]);
  fail_unless(gst_object_add_control_binding(
      element, gst_direct_control_binding_new_absolute(element, property, source)));

  for (int frame = 0; frame < 4; frame++) {
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(value, sizeof value, subject->animation.values[frame % 2]);
    g_autofree char *settings = g_strdup_printf("%s %s=%s", first, property, value);
    check_frame(runner, subject, settings, image, TEST_LAYOUT_DEFAULT);
  }
}
GST_END_TEST

static const GstBufferFlags marked_flags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER |
                                           GST_BUFFER_FLAG_DELTA_UNIT |
                                           (GstBufferFlags)GST_VIDEO_BUFFER_FLAG_TFF;

static void mark_buffer(GstBuffer *buffer, guint number) {
  GST_BUFFER_PTS(buffer) = number * GST_SECOND + 3;
  GST_BUFFER_DTS(buffer) = number * GST_SECOND + 1;
  GST_BUFFER_DURATION(buffer) = 1000 + number;
  GST_BUFFER_OFFSET(buffer) = number;
  GST_BUFFER_FLAG_SET(buffer, marked_flags);
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", number, 2, 3, 4);
  gst_buffer_add_video_time_code_meta_full(buffer, 25, 1, NULL, 0, 1, 2, 3, number, 0);
  gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, "TestMeta")),
                    "number", G_TYPE_UINT, number, NULL);
}

static void assert_marks(GstBuffer *buffer, guint number) {
  fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), number * GST_SECOND + 3);
  fail_unless_equals_uint64(GST_BUFFER_DTS(buffer), number * GST_SECOND + 1);
  fail_unless_equals_uint64(GST_BUFFER_DURATION(buffer), 1000 + number);
  fail_unless_equals_uint64(GST_BUFFER_OFFSET(buffer), number);
  fail_unless_equals_int(GST_BUFFER_FLAGS(buffer) & marked_flags, marked_flags);

  /* Exactly one of each: a recycled buffer must not keep an earlier frame's. */
  fail_unless_equals_int(gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
                         1);
  fail_unless_equals_int(gst_buffer_get_n_meta(buffer, GST_VIDEO_TIME_CODE_META_API_TYPE), 1);
  fail_unless_equals_int(gst_buffer_get_video_region_of_interest_meta(buffer)->x, number);
  fail_unless_equals_int(gst_buffer_get_video_time_code_meta(buffer)->tc.frames, number);

  GstCustomMeta *custom = gst_buffer_get_custom_meta(buffer, "TestMeta");
  guint kept = 0;
  fail_unless(custom != NULL, "the custom meta is lost");
  fail_unless(gst_structure_get_uint(gst_custom_meta_get_structure(custom), "number", &kept));
  fail_unless_equals_int(kept, number);
}

GST_START_TEST(timestamps_flags_and_metas_are_kept) {
  const Subject *subject = subject_at(__i__);
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_I420, 34, 18, TEST_CONTENT_PHOTO, 1);
  g_autofree char *settings = subject_settings(subject, 0, image, FALSE);
  g_autoptr(TestRunner) runner = start(subject, settings);

  /* At this height, interlacing adds a row to each chroma plane's default size. */
  gst_video_info_set_interlaced_format(&image->info, GST_VIDEO_FORMAT_I420,
                                       GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 34, 18);
  test_runner_set_info(runner, &image->info);
  for (guint number = 1; number <= 6; number++) {
    GstBuffer *input = test_image_to_buffer(image, number % TEST_N_LAYOUTS);
    mark_buffer(input, number);
    g_autoptr(GstBuffer) shared = number > 3 ? gst_buffer_ref(input) : NULL;
    g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
    assert_marks(output, number);
    assert_result(runner, subject, settings, image, output);
  }
}
GST_END_TEST

static gboolean accepts_size(TestRunner *runner, int width, int height) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, width, height);
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&info);
  return gst_pad_peer_query_accept_caps(runner->harness->srcpad, caps);
}

GST_START_TEST(size_limit_is_exact) {
  const Subject *subject = subject_at(__i__);

  for (int i = 0; i < 4; i++) {
    g_autoptr(TestImage) image =
        test_image_generate(typical_formats[1 + i / 2], i % 2 ? LARGEST_SIDE : 3,
                            i % 2 ? 3 : LARGEST_SIDE, TEST_CONTENT_PHOTO, i);
    g_autofree char *settings = subject_settings(subject, i / 2, image, FALSE);
    g_autoptr(TestRunner) runner = start(subject, settings);

    fail_unless(accepts_size(runner, LARGEST_SIDE, LARGEST_SIDE));
    fail_if(accepts_size(runner, LARGEST_SIDE + 1, 2));
    fail_if(accepts_size(runner, 2, LARGEST_SIDE + 1));
    check_frame(runner, subject, settings, image, TEST_LAYOUT_DEFAULT);
  }
}
GST_END_TEST

GST_START_TEST(frames_leave_and_enter_as_device_memory) {
  const Subject *subject = subject_at(__i__);
  g_autoptr(TestImage) image =
      test_image_generate(GST_VIDEO_FORMAT_RGBA, 83, 45, TEST_CONTENT_PHOTO, 1);
  g_autofree char *settings = subject_settings(subject, 0, image, FALSE);
  /* An element that passes frames on cannot move them, so neighbours that change nothing do. */
  const char *before = subject->passes_through ? "cllut !" : "";
  const char *after = subject->passes_through ? "! cllut" : "";
  g_autoptr(TestRunner) producer = test_runner_new("%s %s %s", before, subject->element, settings);
  g_autoptr(TestRunner) consumer = test_runner_new("%s %s %s", subject->element, settings, after);

  gst_harness_set_caps(producer->harness, gst_video_info_to_caps(&image->info),
                       gst_caps_from_string("video/x-raw(memory:CLMemory),format=RGBA"));
  GstBuffer *on_device =
      test_runner_process_buffer(producer, test_image_to_buffer(image, TEST_LAYOUT_PADDED));
  GstCaps *caps = gst_pad_get_current_caps(producer->harness->sinkpad);
  fail_unless(gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CLMemory"));
  fail_unless(gst_memory_is_type(gst_buffer_peek_memory(on_device, 0), "CLMemory"));

  gst_harness_set_caps(consumer->harness, caps, gst_caps_from_string("video/x-raw,format=RGBA"));
  g_autoptr(GstBuffer) kept = gst_buffer_ref(on_device);
  g_autoptr(GstBuffer) output = test_runner_process_buffer(consumer, on_device);
  g_autoptr(TestImage) between = test_runner_read(producer, kept);
  assert_result(producer, subject, settings, image, kept);
  assert_result(consumer, subject, settings, between, output);
}
GST_END_TEST

static void add_subject(Suite *suite, int index) {
  const Subject *subject = &subjects[index];
  TCase *tcase = test_add_case(suite, subject->name);
  const int first = index * TEST_N_FORMATS;
  const int n_formats = test_is_small() ? G_N_ELEMENTS(typical_formats) : TEST_N_FORMATS;

  tcase_add_loop_test(tcase, small_frames_match_the_reference, first, first + n_formats);
  if (!subject->passes_through && !subject->output_formats)
    tcase_add_loop_test(tcase, gray16_gives_gray8, first, first + 1);
  if (test_is_small())
    return;
  tcase_add_loop_test(tcase, large_frame_matches_the_reference, first, first + n_formats);
  tcase_add_loop_test(tcase, caps_change_while_playing, first, first + 1);
  tcase_add_loop_test(tcase, properties_change_while_playing, first, first + 1);
  if (subject->animation.property)
    tcase_add_loop_test(tcase, controller_acts_on_its_own_frame, first, first + 1);
  tcase_add_loop_test(tcase, timestamps_flags_and_metas_are_kept, first, first + 1);
  tcase_add_loop_test(tcase, size_limit_is_exact, first, first + 1);
  tcase_add_loop_test(tcase, frames_leave_and_enter_as_device_memory, first, first + 1);
}

static Suite *make_suite(void) {
  static const char *tags[] = {GST_META_TAG_VIDEO_STR, NULL};
  Suite *suite = suite_create("conformance");
  const char *chosen = g_getenv("CK_RUN_CASE");

  if (chosen && !g_str_equal(chosen, "")) {
    gboolean known = FALSE;
    for (int i = 0; i < n_subjects; i++)
      known |= g_str_equal(chosen, subjects[i].name);
    /* Check would run nothing and call that a pass. */
    if (!known)
      g_error("there is no subject named %s", chosen);
  }
  gst_meta_register_custom("TestMeta", tags, NULL, NULL, NULL);
  test_runners_share_context();
  for (int i = 0; i < n_subjects; i++)
    add_subject(suite, i);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
