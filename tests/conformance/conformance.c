/* SPDX-License-Identifier: MIT */
/* The rules for every element, for the element that the argument names, or else for all. */
#include "subjects.h"
#include "test-support.h"

#include <gst/controller/controller.h>

#define LARGEST_SIDE 16384
/* Of the typical formats. The references take seconds over each. */
#define USUAL_LARGE_FRAMES 2

typedef struct {
  int width, height;
  TestContent content;
} Scene;

static int count_listed(const GstVideoFormat *formats) {
  int count = 0;
  while (formats && formats[count])
    count++;
  return count;
}

static gboolean takes_every_format(const Subject *subject) {
  return !test_is_small() && (subject->every_format || test_is_thorough());
}

static int count_formats(const Subject *subject) {
  if (subject->input_formats)
    return count_listed(subject->input_formats);
  return takes_every_format(subject) ? TEST_N_FORMATS : TEST_N_TYPICAL_FORMATS;
}

/* A test's loop index says which subject it is on, and for some tests which format. */
static const Subject *subject_of(int index) {
  return subject_at(index / TEST_N_FORMATS);
}

static GstVideoFormat format_of(int index) {
  const Subject *subject = subject_of(index);
  if (subject->input_formats)
    return subject->input_formats[index % TEST_N_FORMATS];
  return (takes_every_format(subject) ? test_formats
                                      : test_typical_formats)[index % TEST_N_FORMATS];
}

/* `format`, or one in its place that the subject takes. */
static GstVideoFormat taken(const Subject *subject, GstVideoFormat format) {
  const int count = count_listed(subject->input_formats);
  return count ? subject->input_formats[format % count] : format;
}

static int count_settings(const Subject *subject) {
  return MIN(subject_count_settings(subject), test_is_small() ? 2 : G_MAXINT);
}

static GstVideoFormat output_format_at(const Subject *subject, int index) {
  const int count = count_listed(subject->output_formats);
  return count ? subject->output_formats[index % count] : GST_VIDEO_FORMAT_UNKNOWN;
}

static TestRunner *start_between(const char *before, const Subject *subject, const char *settings,
                                 const char *after) {
  TestRunner *runner = test_runner_new("%s %s %s %s", before, subject->element, settings, after);
  runner->output_format = output_format_at(subject, 0);
  runner->output_caps = subject->output_caps;
  return runner;
}

static TestRunner *start(const Subject *subject, const char *settings) {
  return start_between("", subject, settings, "");
}

static void ask_for_size(TestRunner *runner, const Subject *subject, const char *settings,
                         const TestImage *input) {
  if (subject->output_size)
    subject->output_size(settings, input, &runner->output_width, &runner->output_height);
}

/* Takes `input`, which holds `image`. */
static GstBuffer *process(TestRunner *runner, const Subject *subject, const char *settings,
                          const TestImage *image, GstBuffer *input) {
  ask_for_size(runner, subject, settings, image);
  test_runner_set_info(runner, &image->info);
  if (subject->stateful)
    test_runner_flush(runner);
  return test_runner_process_buffer(runner, input);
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
  if (subject->check) {
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(runner->harness->sinkpad);
    g_autoptr(GstSample) sample = gst_sample_new(output, caps, NULL, NULL);
    subject->check(settings, input, sample);
  }
  if (subject->output_caps)
    return;

  g_autoptr(TestImage) actual = test_runner_read(runner, output);
  const gboolean resized = subject->output_size != NULL;
  fail_unless_equals_int(actual->info.width, resized ? runner->output_width : input->info.width);
  fail_unless_equals_int(actual->info.height, resized ? runner->output_height : input->info.height);
  if (!runner->output_format && !resized)
    assert_same_caps(&actual->info, &input->info);
  if (subject->reference)
    subject_assert_output(subject, settings, input, actual);
  if (!subject->passes_through)
    assert_default_strides(actual, output);
}

/* Every other frame is shared with the caller, as after a tee, and must then stay as it was. */
static void check_frame(TestRunner *runner, const Subject *subject, const char *settings,
                        const TestImage *image, TestLayout layout) {
  GstBuffer *input = test_image_to_buffer(image, layout);
  GST_BUFFER_PTS(input) = runner->n_frames * GST_SECOND;
  g_autoptr(GstBuffer) shared = runner->n_frames % 2 ? gst_buffer_ref(input) : NULL;

  g_autoptr(GstBuffer) output = process(runner, subject, settings, image, input);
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
  const Subject *subject = subject_of(__i__);
  const GstVideoFormat format = format_of(__i__);
  const gboolean has_colours = gst_video_format_get_info(format)->n_components > 1;

  for (int i = 0; i < count_settings(subject); i++)
    for (int each = 0; each <= (subject->has_channels && has_colours); each++)
      check_scenes(subject, i, each, format, output_format_at(subject, __i__), i + 2 * each);
}
GST_END_TEST

GST_START_TEST(large_frame_matches_the_reference) {
  const Subject *subject = subject_of(__i__);
  const GstVideoFormat format = test_is_exhaustive()
                                    ? format_of(__i__)
                                    : taken(subject, test_typical_formats[__i__ % TEST_N_FORMATS]);
  g_autoptr(TestImage) image = test_image_generate(format, 1921, 1081, TEST_CONTENT_PHOTO, __i__);
  g_autofree char *settings = subject_settings(subject, 0, image, __i__ % 3 == 0);
  g_autoptr(TestRunner) runner = start(subject, settings);

  runner->output_format = output_format_at(subject, __i__);
  check_frame(runner, subject, settings, image, __i__ % TEST_N_LAYOUTS);
}
GST_END_TEST

GST_START_TEST(gray16_gives_gray8) {
  const Subject *subject = subject_of(__i__);
  for (int i = 0; i < MIN(count_settings(subject), test_is_thorough() ? G_MAXINT : 2); i++) {
    check_scenes(subject, i, FALSE, GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_GRAY8, i);
    if (i < 2 && test_is_thorough())
      check_scenes(subject, i, TRUE, GST_VIDEO_FORMAT_GRAY16_BE, GST_VIDEO_FORMAT_GRAY8, i + 1);
  }
}
GST_END_TEST

GST_START_TEST(caps_change_while_playing) {
  const Subject *subject = subject_of(__i__);
  g_autoptr(TestImage) sample = test_image_new(GST_VIDEO_FORMAT_GRAY8, 1, 1);
  g_autofree char *settings = subject_settings(subject, 0, sample, FALSE);
  g_autoptr(TestRunner) runner = start(subject, settings);

  for (int i = 0; i < 3 * TEST_N_TYPICAL_FORMATS; i++) {
    const GstVideoFormat format = taken(subject, test_typical_formats[i % TEST_N_TYPICAL_FORMATS]);
    g_autoptr(TestImage) image =
        test_image_generate(format, 160 - i % 3 * 57, 9 + i % 4 * 31, TEST_CONTENT_PHOTO, i);
    check_frame(runner, subject, settings, image, TEST_LAYOUT_DEFAULT);
    check_frame(runner, subject, settings, image, TEST_LAYOUT_PADDED);
  }
}
GST_END_TEST

GST_START_TEST(properties_change_while_playing) {
  const Subject *subject = subject_of(__i__);

  for (int f = 0; f < TEST_N_TYPICAL_FORMATS; f++) {
    g_autoptr(TestImage) image =
        test_image_generate(taken(subject, test_typical_formats[f]), 83, 45, TEST_CONTENT_PHOTO, f);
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
  const Subject *subject = subject_of(__i__);
  const char *property = subject->animation.property;
  g_autoptr(TestImage) image =
      test_image_generate(taken(subject, GST_VIDEO_FORMAT_NV12), 83, 45, TEST_CONTENT_PHOTO, 1);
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

static const GstBufferFlags marked_flags =
    GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DELTA_UNIT;

static void mark_buffer(GstBuffer *buffer, guint number) {
  GST_BUFFER_PTS(buffer) = number * GST_SECOND + 3;
  GST_BUFFER_DTS(buffer) = number * GST_SECOND + 1;
  GST_BUFFER_DURATION(buffer) = 1000 + number;
  GST_BUFFER_OFFSET(buffer) = number;
  GST_BUFFER_FLAG_SET(buffer, marked_flags | GST_VIDEO_BUFFER_FLAG_TFF);
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", number, 2, 3, 4);
  gst_buffer_add_video_time_code_meta_full(buffer, 25, 1, NULL, 0, 1, 2, 3, number, 0);
  gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, "TestMeta")),
                    "number", G_TYPE_UINT, number, NULL);
}

static void assert_one_face(const Subject *subject, GstBuffer *buffer, guint x) {
  gpointer state = NULL;
  int n_faces = 0;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                           buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
    const gboolean is_face = region->roi_type == g_quark_from_static_string("face");
    fail_unless(is_face ? subject->moves_regions || region->x == x : subject->check != NULL);
    n_faces += is_face;
  }
  fail_unless_equals_int(n_faces, 1);
}

static void assert_marks(const Subject *subject, GstBuffer *buffer, guint number) {
  fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), number * GST_SECOND + 3);
  fail_unless_equals_uint64(GST_BUFFER_DTS(buffer), number * GST_SECOND + 1);
  fail_unless_equals_uint64(GST_BUFFER_DURATION(buffer), 1000 + number);
  fail_unless_equals_uint64(GST_BUFFER_OFFSET(buffer), number);
  fail_unless_equals_int(GST_BUFFER_FLAGS(buffer) & marked_flags, marked_flags);

  if (subject->output_caps) /* the rest is video's */
    return;
  fail_unless(GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF));

  /* Exactly one of each: a recycled buffer must not keep an earlier frame's. */
  assert_one_face(subject, buffer, number);
  fail_unless_equals_int(gst_buffer_get_n_meta(buffer, GST_VIDEO_TIME_CODE_META_API_TYPE), 1);
  fail_unless_equals_int(gst_buffer_get_video_time_code_meta(buffer)->tc.frames, number);

  GstCustomMeta *custom = gst_buffer_get_custom_meta(buffer, "TestMeta");
  guint kept = 0;
  fail_unless(custom != NULL, "the custom meta is lost");
  fail_unless(gst_structure_get_uint(gst_custom_meta_get_structure(custom), "number", &kept));
  fail_unless_equals_int(kept, number);
}

GST_START_TEST(timestamps_flags_and_metas_are_kept) {
  const Subject *subject = subject_of(__i__);
  /* At this height, interlacing adds a row to each chroma plane. */
  GstVideoInfo info;
  gst_video_info_set_interlaced_format(&info, taken(subject, GST_VIDEO_FORMAT_I420),
                                       GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 34, 18);
  g_autoptr(TestImage) image = test_image_new_for_info(&info);
  test_image_fill(image, TEST_CONTENT_PHOTO, 1);
  g_autofree char *settings = subject_settings(subject, 0, image, FALSE);
  g_autoptr(TestRunner) runner = start(subject, settings);

  for (guint number = 1; number <= 6; number++) {
    GstBuffer *input = test_image_to_buffer(image, number % TEST_N_LAYOUTS);
    mark_buffer(input, number);
    g_autoptr(GstBuffer) shared = number > 3 ? gst_buffer_ref(input) : NULL;
    g_autoptr(GstBuffer) output = process(runner, subject, settings, image, input);
    assert_marks(subject, output, number);
    assert_result(runner, subject, settings, image, output);
  }
}
GST_END_TEST

static gboolean accepts_size(TestRunner *runner, const TestImage *like, int width, int height) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_INFO_FORMAT(&like->info), width, height);
  g_autoptr(GstCaps) caps = test_runner_input_caps(runner, &info);
  return gst_pad_peer_query_accept_caps(runner->harness->srcpad, caps);
}

GST_START_TEST(size_limit_is_exact) {
  const Subject *subject = subject_of(__i__);

  for (int i = 0; i < 4; i++) {
    g_autoptr(TestImage) image = test_image_generate(
        taken(subject, test_typical_formats[1 + i / 2]), i % 2 ? LARGEST_SIDE : 3,
        i % 2 ? 3 : LARGEST_SIDE, TEST_CONTENT_PHOTO, i);
    g_autofree char *settings =
        subject_settings(subject, i / 2 % count_settings(subject), image, FALSE);
    g_autoptr(TestRunner) runner = start(subject, settings);

    fail_unless(accepts_size(runner, image, LARGEST_SIDE, LARGEST_SIDE));
    fail_if(accepts_size(runner, image, LARGEST_SIDE + 1, 2));
    fail_if(accepts_size(runner, image, 2, LARGEST_SIDE + 1));
    check_frame(runner, subject, settings, image, TEST_LAYOUT_DEFAULT);
  }
}
GST_END_TEST

static void put_on_device(GstCaps *caps) {
  gst_caps_set_features_simple(caps, gst_caps_features_from_string("memory:CLMemory"));
}

static GstBuffer *process_onto_device(TestRunner *runner, const TestImage *image) {
  GstCaps *wanted = test_runner_output_caps(runner, &image->info);
  put_on_device(wanted);
  gst_harness_set_caps(runner->harness, test_runner_input_caps(runner, &image->info), wanted);
  GstBuffer *output =
      test_runner_process_buffer(runner, test_image_to_buffer(image, TEST_LAYOUT_PADDED));
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(runner->harness->sinkpad);
  fail_unless(gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CLMemory"));
  fail_unless(gst_memory_is_type(gst_buffer_peek_memory(output, 0), "CLMemory"));
  return output;
}

GST_START_TEST(frames_leave_as_device_memory) {
  const Subject *subject = subject_of(__i__);
  g_autoptr(TestImage) image =
      test_image_generate(taken(subject, GST_VIDEO_FORMAT_RGBA), 83, 45, TEST_CONTENT_PHOTO, 1);
  g_autofree char *settings = subject_settings(subject, 0, image, FALSE);
  /* An element that passes frames on cannot move them, so a neighbour that changes nothing does. */
  g_autoptr(TestRunner) runner =
      start_between(subject->passes_through ? "cllut !" : "", subject, settings, "");

  ask_for_size(runner, subject, settings, image);
  g_autoptr(GstBuffer) output = process_onto_device(runner, image);
  assert_result(runner, subject, settings, image, output);
}
GST_END_TEST

GST_START_TEST(frames_enter_as_device_memory) {
  const Subject *subject = subject_of(__i__);
  g_autoptr(TestImage) image =
      test_image_generate(taken(subject, GST_VIDEO_FORMAT_RGBA), 83, 45, TEST_CONTENT_PHOTO, 1);
  g_autofree char *settings = subject_settings(subject, 0, image, FALSE);
  g_autoptr(TestRunner) producer = test_runner_new("cllut");
  g_autoptr(TestRunner) runner =
      start_between("", subject, settings, subject->passes_through ? "! cllut" : "");
  g_autoptr(GstBuffer) on_device = process_onto_device(producer, image);

  ask_for_size(runner, subject, settings, image);
  gst_harness_set_caps(runner->harness, gst_pad_get_current_caps(producer->harness->sinkpad),
                       test_runner_output_caps(runner, &image->info));
  g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, gst_buffer_ref(on_device));
  assert_result(runner, subject, settings, image, output);
  g_autoptr(TestImage) afterwards = test_runner_read(producer, on_device);
  test_assert_image_equal(afterwards, image, "the shared input");
}
GST_END_TEST

/* The checksum of what comes out of three different frames. */
static char *play_scene(TestRunner *runner, GstVideoFormat format) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  for (guint32 seed = 0; seed < 3; seed++) {
    g_autoptr(TestImage) image = test_image_generate(format, 83, 45, TEST_CONTENT_PHOTO, seed);
    g_autoptr(TestImage) output = test_runner_process(runner, image, TEST_LAYOUT_DEFAULT);
    for (int c = 0; c < output->n_components; c++)
      g_checksum_update(checksum, (const guchar *)output->components[c].samples,
                        (gssize)(test_component_size(&output->components[c]) * sizeof(guint16)));
  }
  return g_strdup(g_checksum_get_string(checksum));
}

GST_START_TEST(state_lasts_until_a_flush_or_new_caps) {
  const Subject *subject = subject_of(__i__);
  const GstVideoFormat format = taken(subject, GST_VIDEO_FORMAT_NV12);
  g_autoptr(TestImage) other = test_image_generate(format, 40, 30, TEST_CONTENT_NOISE, 1);
  g_autofree char *settings = subject_settings(subject, 0, other, FALSE);
  g_autoptr(TestRunner) runner = start(subject, settings);

  g_autofree char *first = play_scene(runner, format);
  g_autofree char *going_on = play_scene(runner, format);
  fail_if(g_str_equal(going_on, first), "earlier frames change nothing");
  test_runner_flush(runner);
  g_autofree char *after_flush = play_scene(runner, format);
  fail_unless_equals_string(after_flush, first);
  test_image_free(test_runner_process(runner, other, TEST_LAYOUT_DEFAULT));
  g_autofree char *after_caps = play_scene(runner, format);
  fail_unless_equals_string(after_caps, first);
}
GST_END_TEST

static void add_subject(Suite *suite, int index) {
  const Subject *subject = subject_at(index);
  TCase *tcase = test_add_case(suite, subject->name);
  const int first = index * TEST_N_FORMATS, n_formats = count_formats(subject);

  tcase_add_loop_test(tcase, small_frames_match_the_reference, first, first + n_formats);
  if (!subject->passes_through && !subject->input_formats && !subject->output_formats &&
      !subject->output_caps)
    tcase_add_loop_test(tcase, gray16_gives_gray8, first, first + 1);
  if (subject->stateful && !subject->passes_through)
    tcase_add_loop_test(tcase, state_lasts_until_a_flush_or_new_caps, first, first + 1);
  if (test_is_small())
    return;
  const int n_large = test_is_exhaustive() ? n_formats
                      : test_is_thorough() ? TEST_N_TYPICAL_FORMATS
                                           : USUAL_LARGE_FRAMES;
  tcase_add_loop_test(tcase, large_frame_matches_the_reference, first, first + n_large);
  tcase_add_loop_test(tcase, caps_change_while_playing, first, first + 1);
  tcase_add_loop_test(tcase, properties_change_while_playing, first, first + 1);
  if (subject->animation.property)
    tcase_add_loop_test(tcase, controller_acts_on_its_own_frame, first, first + 1);
  tcase_add_loop_test(tcase, timestamps_flags_and_metas_are_kept, first, first + 1);
  tcase_add_loop_test(tcase, size_limit_is_exact, first, first + 1);
  if (!subject->output_caps)
    tcase_add_loop_test(tcase, frames_leave_as_device_memory, first, first + 1);
  tcase_add_loop_test(tcase, frames_enter_as_device_memory, first, first + 1);
}

static const char *chosen_element;

static Suite *make_suite(void) {
  static const char *tags[] = {GST_META_TAG_VIDEO_STR, NULL};
  Suite *suite = suite_create("conformance");

  /* Check would run nothing and call that a pass. */
  if (chosen_element && !g_strv_contains(element_names, chosen_element))
    g_error("there is no element named %s", chosen_element);
  gst_meta_register_custom("TestMeta", tags, NULL, NULL, NULL);
  test_runners_share_context();
  for (int i = 0; i < count_subjects(); i++)
    if (subject_at(i)->settings &&
        (!chosen_element || g_str_equal(subject_at(i)->element, chosen_element)))
      add_subject(suite, i);
  return suite;
}

int main(int argc, char **argv) {
  chosen_element = argv[1];
  return test_run_suite(argc, argv, make_suite);
}
