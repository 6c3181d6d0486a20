/* SPDX-License-Identifier: MIT */
/* Where clconvertscale puts the picture, and what follows it there. Gray keeps the kernels few. */
#include "pipeline.h"

#define SCALER "clconvertscale name=filter method=nearest-neighbour"
#define N_TURNS 8

static const ClpRect mark = {20, 10, 8, 4};

static TestImage *gray_frame(guint32 seed) {
  return test_image_generate(GST_VIDEO_FORMAT_GRAY8, 64, 48, TEST_CONTENT_NOISE, seed);
}

/* Dark gray, with `mark` in white. */
static TestImage *marked_frame(void) {
  TestImage *image = test_image_new(GST_VIDEO_FORMAT_GRAY8, 64, 48);
  for (guint y = 0; y < 48; y++)
    for (guint x = 0; x < 64; x++)
      *test_image_at(image, 0, (int)x, (int)y) =
          x - mark.x < mark.width && y - mark.y < mark.height ? 255 : 50;
  return image;
}

static void assert_rect(ClpRect actual, ClpRect expected) {
  fail_unless(memcmp(&actual, &expected, sizeof actual) == 0, "%u,%u %ux%u is not %u,%u %ux%u",
              actual.x, actual.y, actual.width, actual.height, expected.x, expected.y,
              expected.width, expected.height);
}

static void set(Pipeline *pipeline, const char *property, const char *value) {
  gst_util_set_object_arg(G_OBJECT(pipeline_element(pipeline, "filter")), property, value);
}

static void assert_as_stock(Pipeline *pipeline, const char *stock) {
  g_autoptr(TestImage) input = gray_frame(pipeline->n_pushed);
  g_autoptr(Pipeline) other = pipeline_around("%s", stock);
  g_autoptr(TestImage) expected = pipeline_process(other, input);
  g_autoptr(TestImage) actual = pipeline_process(pipeline, input);
  test_assert_image_equal(actual, expected, stock);
}

GST_START_TEST(crop_and_direction_change_while_playing) {
  g_autoptr(Pipeline) pipeline = pipeline_around("cllut ! clconvertscale name=filter ! cllut");
  GstElement *filter = pipeline_element(pipeline, "filter");
  fail_unless(GST_IS_VIDEO_DIRECTION(filter));
  for (int i = 0; i <= 2 * N_TURNS; i++) {
    int crop = i / N_TURNS == 1 ? i : 0;
    g_object_set(filter, "left", crop, "bottom", crop / 2, "video-direction", i % N_TURNS, NULL);
    g_autofree char *stock = g_strdup_printf(
        "videocrop left=%d bottom=%d ! videoflip video-direction=%d", crop, crop / 2, i % N_TURNS);
    assert_as_stock(pipeline, stock);
  }
}
GST_END_TEST

GST_START_TEST(an_open_side_is_cropped_to_fit) {
  g_autoptr(Pipeline) pipeline = pipeline_around(
      "clconvertscale left=-1 right=-1 top=-1 bottom=3 ! video/x-raw,width=40,height=20");
  assert_as_stock(pipeline, "videocrop left=12 right=12 top=25 bottom=3");
}
GST_END_TEST

GST_START_TEST(the_size_changes_while_playing_and_borders_keep_the_shape) {
  static const struct {
    const char *caps;
    ClpRect picture;
  } sizes[] = {
      {"width=128,height=128,pixel-aspect-ratio=1/1", {0, 16, 128, 96}},
      {"width=64,height=48,pixel-aspect-ratio=1/1", {0, 0, 64, 48}},
      {"width=64,height=48,pixel-aspect-ratio=2/1", {16, 0, 32, 48}},
      {"width=100,height=24,pixel-aspect-ratio=1/1", {34, 0, 32, 24}},
      {"width=100,height=24", {0, 0, 100, 24}},
      {"height=25,pixel-aspect-ratio=1/1", {0, 0, 33, 25}},
  };
  g_autoptr(TestImage) input = marked_frame();
  g_autoptr(Pipeline) pipeline = pipeline_around(SCALER " ! capsfilter name=size");
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autofree char *caps = g_strconcat("video/x-raw,", sizes[i].caps, NULL);
    gst_util_set_object_arg(G_OBJECT(pipeline_element(pipeline, "size")), "caps", caps);
    set(pipeline, "add-borders", "true");
    g_autoptr(TestImage) bordered = pipeline_process(pipeline, input);
    assert_rect(bounds_above(bordered, 0), sizes[i].picture);
    set(pipeline, "add-borders", "false");
    g_autoptr(TestImage) filled = pipeline_process(pipeline, input);
    assert_rect(bounds_above(filled, 0), (ClpRect){0, 0, filled->info.width, filled->info.height});
  }
}
GST_END_TEST

GST_START_TEST(borders_have_their_colour) {
  static const int rgba[] = {0x20, 0x40, 0x60, 0x80};
  g_autoptr(TestImage) input = marked_frame();
  g_autoptr(TestImage) output = NULL;
  g_autoptr(Pipeline) pipeline =
      pipeline_around(SCALER " border-color=0x80204060 ! "
                             "video/x-raw,format=RGBA,width=64,height=64,pixel-aspect-ratio=1/1");
  output = pipeline_process(pipeline, input);
  for (int c = 0; c < 4; c++)
    fail_unless_equals_int(*test_image_at(output, c, 0, 63), rgba[c]);
}
GST_END_TEST

/* Twice the size, between borders on one axis or the other. */
GST_START_TEST(regions_and_the_mouse_follow_the_picture) {
  g_autoptr(TestImage) input = marked_frame();
  g_autoptr(Pipeline) pipeline =
      pipeline_around(SCALER " left=6 right=2 top=4 video-direction=%d ! "
                             "video/x-raw,width=112,height=112,pixel-aspect-ratio=1/1",
                      __i__);
  GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta(
      buffer, "mark", mark.x, mark.y, mark.width, mark.height);
  gst_video_region_of_interest_meta_add_param(region, gst_structure_new_empty("detail"));
  gst_buffer_add_video_region_of_interest_meta(buffer, "all", 0, 0, G_MAXUINT, 48)->id = 1;
  gst_buffer_add_video_region_of_interest_meta(buffer, "cropped", 0, 0, 6, 48)->id = 2;
  pipeline_push_buffer(pipeline, &input->info, buffer);
  g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
  g_autoptr(TestImage) output = sample_image(sample);
  buffer = gst_sample_get_buffer(sample);

  ClpRect seen = bounds_above(output, 100);
  region = gst_buffer_get_video_region_of_interest_meta_id(buffer, 0);
  assert_rect((ClpRect){region->x, region->y, region->w, region->h}, seen);
  fail_unless(gst_video_region_of_interest_meta_get_param(region, "detail") != NULL);
  region = gst_buffer_get_video_region_of_interest_meta_id(buffer, 1);
  assert_rect((ClpRect){region->x, region->y, region->w, region->h}, bounds_above(output, 0));
  fail_unless(gst_buffer_get_video_region_of_interest_meta_id(buffer, 2) == NULL);

  double pointer[2] = {0};
  gst_pad_add_probe(pipeline_pad(pipeline, "in", "src"), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM,
                    note_pointer, pointer, NULL);
  gst_pad_push_event(pipeline_pad(pipeline, "out", "sink"),
                     gst_navigation_event_new_mouse_move(seen.x + seen.width / 2.0,
                                                         seen.y + seen.height / 2.0, 0));
  fail_unless_equals_float(pointer[0], mark.x + mark.width / 2.0);
  fail_unless_equals_float(pointer[1], mark.y + mark.height / 2.0);
}
GST_END_TEST

static gboolean scale_point(GstBuffer *output, GstCustomMeta *meta, G_GNUC_UNUSED GstBuffer *input,
                            GQuark type, gpointer data, G_GNUC_UNUSED gpointer user_data) {
  const GstVideoMetaTransform *scale = data;
  int x = 0;
  gst_structure_get_int(gst_custom_meta_get_structure(meta), "x", &x);
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type))
    x = x * scale->out_info->width / scale->in_info->width;
  gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(output, "Point")), "x",
                    G_TYPE_INT, x, NULL);
  return TRUE;
}

GST_START_TEST(another_meta_scales_itself_or_is_left_off) {
  static const char *tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL};
  gst_meta_register_custom("Point", tags, scale_point, NULL, NULL);
  g_autoptr(TestImage) input = marked_frame();
  g_autoptr(Pipeline) pipeline =
      pipeline_around("clstats ! " SCALER " ! video/x-raw,width=128,height=96");
  for (int mirrored = 0; mirrored < 2; mirrored++) {
    GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, "Point")),
                      "x", G_TYPE_INT, 21, NULL);
    set(pipeline, "video-direction", mirrored ? "horiz" : "identity");
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    GstCustomMeta *meta = gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), "Point");
    int x = 0;
    fail_unless(mirrored
                    ? !meta
                    : meta && gst_structure_get_int(gst_custom_meta_get_structure(meta), "x", &x) &&
                          x == 42);
    fail_unless(gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), "GstCLStatsMeta") !=
                NULL);
  }
}
GST_END_TEST

/* The caps have the whole frame's size, or the visible part's. */
GST_START_TEST(a_crop_meta_is_applied) {
  const ClpRect crop = {9, 5, 32, 24};
  g_autoptr(TestImage) whole = gray_frame(1);
  g_autoptr(TestImage) part = image_part(whole, crop);
  g_autoptr(Pipeline) pipeline = pipeline_around(SCALER " ! video/x-raw,width=32,height=24");
  for (int small_caps = 0; small_caps < 2; small_caps++) {
    GstBuffer *buffer = test_image_to_buffer(whole, TEST_LAYOUT_PADDED);
    add_crop_meta(buffer, crop);
    pipeline_push_buffer(pipeline, small_caps ? &part->info : &whole->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(TestImage) output = sample_image(sample);
    test_assert_image_equal(output, part, "the visible part");
    fail_if(gst_buffer_get_video_crop_meta(gst_sample_get_buffer(sample)));
  }
}
GST_END_TEST

static void assert_orientation_tag(Pipeline *pipeline, const char *expected) {
  g_autoptr(GstEvent) event =
      gst_pad_get_sticky_event(pipeline_pad(pipeline, "out", "sink"), GST_EVENT_TAG, 0);
  GstTagList *tags;
  g_autofree char *orientation = NULL;
  gst_event_parse_tag(event, &tags);
  gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation);
  fail_unless_equals_string(orientation, expected);
}

GST_START_TEST(auto_follows_the_tag_and_corrects_it) {
  static const char *const tags[] = {"rotate-90",      "rotate-180",     "rotate-270",
                                     "flip-rotate-0",  "flip-rotate-90", "flip-rotate-180",
                                     "flip-rotate-270"};
  g_autoptr(Pipeline) pipeline = pipeline_around("clconvertscale name=filter");
  assert_as_stock(pipeline, "identity");
  for (guint i = 0; i < G_N_ELEMENTS(tags); i++) {
    g_autofree char *stock = g_strdup_printf(
        "taginject tags=image-orientation=%s ! videoflip video-direction=auto", tags[i]);
    gst_pad_push_event(
        pipeline_pad(pipeline, "in", "src"),
        gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, tags[i], NULL)));
    for (guint follows = i % 2; follows < i % 2 + 2; follows++) {
      set(pipeline, "video-direction", follows % 2 ? "auto" : "identity");
      assert_as_stock(pipeline, follows % 2 ? stock : "identity");
      assert_orientation_tag(pipeline, follows % 2 ? "rotate-0" : tags[i]);
    }
  }
}
GST_END_TEST

/* The top field is black and comes first. Wherever it goes, the flags must say that it does. */
GST_START_TEST(the_first_field_stays_first) {
  static const char *const settings[] = {"video-direction=vert",
                                         "video-direction=horiz",
                                         "video-direction=180 top=1 bottom=1",
                                         "top=1 bottom=1",
                                         "video-direction=vert ! video/x-raw,height=24",
                                         "top=1 bottom=1 ! video/x-raw,height=96",
                                         "! video/x-raw,width=32,height=24"};
  g_autoptr(TestImage) input = marked_frame();
  for (gsize i = 0; i < test_component_size(input->components); i++)
    input->components->samples[i] = i / 64 % 2 * 200;
  input->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_MIXED;
  for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_around("clconvertscale %s", settings[i]);
    GstBuffer *buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
    GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF);
    pipeline_push_buffer(pipeline, &input->info, buffer);
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
    g_autoptr(TestImage) output = sample_image(sample);
    int first = !GST_BUFFER_FLAG_IS_SET(gst_sample_get_buffer(sample), GST_VIDEO_BUFFER_FLAG_TFF);
    for (int y = 0; y < output->info.height; y++)
      fail_unless(*test_image_at(output, 0, 3, y) == (y % 2 == first ? 0 : 200), "%s, row %d",
                  settings[i], y);
  }
}
GST_END_TEST

GST_START_TEST(a_crop_must_leave_something) {
  g_autoptr(TestImage) input = gray_frame(1);
  g_autoptr(Pipeline) pipeline = pipeline_around("clconvertscale name=filter top=40 bottom=8");
  GstElement *filter = pipeline_element(pipeline, "filter");
  pipeline_push(pipeline, input);
  pipeline_expect_error(pipeline, "top=40 and bottom=8");

  g_object_set(filter, "top", 0, "right", 63, NULL);
  pipeline_play(pipeline);
  assert_as_stock(pipeline, "videocrop right=63 bottom=8");
  int left;
  g_object_set(filter, "left", G_MAXINT, NULL);
  g_object_get(filter, "left", &left, NULL);
  g_auto(GStrv) warnings = pipeline_take_texts(pipeline->warnings);
  fail_unless(left == 0 && g_strv_length(warnings) == 1 && strstr(warnings[0], "left=2147483647"));
  assert_as_stock(pipeline, "videocrop right=63 bottom=8");
}
GST_END_TEST

GST_START_TEST(with_nothing_to_do_buffers_pass) {
  g_autoptr(TestImage) input = gray_frame(1);
  g_autoptr(Pipeline) pipeline = pipeline_around("clconvertscale dither=bayer method=lanczos");
  test_shim_reset(0);
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(input, TEST_LAYOUT_DEFAULT);
  pipeline_push_buffer(pipeline, &input->info, gst_buffer_ref(buffer));
  g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, "out");
  fail_unless(sample_memory(sample) == gst_buffer_peek_memory(buffer, 0));
  fail_unless(test_shim_calls("clCreateKernel") + test_shim_launches(NULL) + test_shim_uploads() ==
              0);

  /* But this sink knows nothing of strides. */
  pipeline_push_buffer(pipeline, &input->info, test_image_to_buffer(input, TEST_LAYOUT_PADDED));
  g_autoptr(GstSample) repacked = pipeline_pull_sample(pipeline, "out");
  g_autoptr(TestImage) output = sample_image(repacked);
  fail_if(gst_buffer_get_video_meta(gst_sample_get_buffer(repacked)));
  test_assert_image_equal(output, input, "repacked");
}
GST_END_TEST

GST_START_TEST(passing_buffers_keeps_the_pool_and_the_fusion) {
  g_autoptr(TestImage) input = gray_frame(1);
  g_autoptr(Pipeline) pipeline = pipeline_around(
      "clconvertscale ! clthreshold ! clconvertscale ! clthreshold ! clconvertscale");
  test_image_free(pipeline_process(pipeline, input));
  GstBufferPool *pool = pipeline_offered_pool(pipeline, &input->info, 2);
  fail_unless_equals_string(G_OBJECT_TYPE_NAME(pool), "GstCLBufferPool");
  test_shim_reset(input->info.size);
  pipeline_push_pooled(pipeline, pool, input);
  test_image_free(pipeline_pull(pipeline, "out"));
  fail_unless_equals_int(test_shim_launches(NULL), 1);
  fail_unless_equals_int(test_shim_uploads() + test_shim_downloads(),
                         device_has_own_memory() ? 2 : 0);
  stop_pool(pool);
}
GST_END_TEST

static Suite *framing_suite(void) {
  Suite *suite = suite_create("framing");
  TCase *tcase = add_pipeline_case(suite, "framing");
  if (test_has_element("videocrop") && test_has_element("videoflip") &&
      test_has_element("taginject")) {
    tcase_add_test(tcase, crop_and_direction_change_while_playing);
    tcase_add_test(tcase, an_open_side_is_cropped_to_fit);
    tcase_add_test(tcase, auto_follows_the_tag_and_corrects_it);
    tcase_add_test(tcase, a_crop_must_leave_something);
  }
  tcase_add_test(tcase, the_size_changes_while_playing_and_borders_keep_the_shape);
  tcase_add_test(tcase, borders_have_their_colour);
  tcase_add_loop_test(tcase, regions_and_the_mouse_follow_the_picture, 0, N_TURNS);
  tcase_add_test(tcase, another_meta_scales_itself_or_is_left_off);
  tcase_add_test(tcase, a_crop_meta_is_applied);
  tcase_add_test(tcase, the_first_field_stays_first);
  tcase_add_test(tcase, with_nothing_to_do_buffers_pass);
  tcase_add_test(tcase, passing_buffers_keeps_the_pool_and_the_fusion);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, framing_suite);
}
