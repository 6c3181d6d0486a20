/* SPDX-License-Identifier: MIT */
/* Output caps say what was written, and a crop meta decides what is measured. */
#include "test-support.h"

#define IN(format, colours) "format=" format ",colorimetry=(string)" colours
#define PEAKS                                                                                      \
  ",content-light-level=(string)1000:400,mastering-display-info=(string)"                          \
  "35400:14600:8500:39850:6550:2300:15635:16450:10000000:1"
#define PQ(format) IN(format, "bt2100-pq") PEAKS
#define CAMERA(format) IN(format, "2:4:7:1")

static const struct {
  const char *launch, *input, *allowed;
  const char *output;  /* all of it but the size; NULL if it is refused */
  const char *message; /* part of the warning or the error */
} cases[] = {
    {"clhisteq", CAMERA("GRAY8"), "", IN("GRAY8", "1:4:7:1"), NULL},
    {"clthreshold", CAMERA("GRAY8"), "", IN("GRAY8", "1:4:7:1"), NULL},
    {"clclahe", CAMERA("GRAY8"), "", IN("GRAY8", "1:4:7:1"), NULL},
    {"clkernel", CAMERA("GRAY8"), "", IN("GRAY8", "1:4:7:1"), NULL},
    {"cllut", IN("GRAY8", "0:4:7:1"), "", IN("GRAY8", "1:4:7:1"), NULL},
    {"cllevels", CAMERA("GRAY16_LE"), "", IN("GRAY16_LE", "1:4:7:1"), NULL},
    {"cllevels ! cllut", CAMERA("GRAY16_LE"), ",format=GRAY8", IN("GRAY8", "1:4:7:1"), NULL},
    {"cllevels", CAMERA("GRAY8"), ",colorimetry=(string)1:4:7:1", IN("GRAY8", "1:4:7:1"), NULL},
    {"cllevels", CAMERA("GRAY8"), ",colorimetry=(string){2:4:7:1,1:4:7:1}", IN("GRAY8", "1:4:7:1"),
     NULL},
    {"cllevels", CAMERA("GRAY8"), ",colorimetry=(string)2:4:7:1", CAMERA("GRAY8"), "full range"},
    {"cllevels ! clconvertscale", CAMERA("GRAY8"), ",colorimetry=(string)2:4:7:1", CAMERA("GRAY8"),
     NULL},
    {"cllevels", IN("RGBA", "2:1:7:1"), "", IN("RGBA", "sRGB"), NULL},
    {"cllevels", IN("NV12", "0:3:5:1"), "", IN("NV12", "bt709"), NULL},
    {"cllevels", PQ("P010_10LE"), "", PQ("P010_10LE"), NULL},
    {"clstats", CAMERA("GRAY8"), "", CAMERA("GRAY8"), NULL},

    {"clcolormap", PQ("P010_10LE"), ",format=RGBA", IN("RGBA", "sRGB"), NULL},
    {"clcolormap", PQ("NV12"), "", IN("NV12", "bt709"), NULL},
    {"clcolormap", CAMERA("NV12"), "", CAMERA("NV12"), NULL},
    {"clcolormap", "format=NV12", "", "format=NV12", NULL},
    {"clcolormap", PQ("NV12"), ",colorimetry=bt2100-pq", NULL, "HDR"},

    {"cllut", PQ("P010_10LE"), "", PQ("P010_10LE"), NULL},
    {"cllut output-colorimetry=bt709", PQ("P010_10LE"), "", IN("P010_10LE", "bt709"), NULL},
    {"cllut output-colorimetry=sRGB", PQ("P010_10LE"), "", IN("P010_10LE", "2:3:7:1"), NULL},
    {"cllut output-colorimetry=bt2100-pq", PQ("P010_10LE"), "", PQ("P010_10LE"), NULL},
    {"cllut output-colorimetry=bt709", IN("RGBA", "1:1:14:7") PEAKS, "", IN("RGBA", "1:1:5:1"),
     NULL},
    {"cllut output-colorimetry=bt2100-hlg", "format=NV12", "", IN("NV12", "bt2100-hlg"), NULL},

    {"clconvertscale", IN("NV12", "bt709"), ",colorimetry=bt2100-pq", NULL, "HDR"},
    {"clconvertscale", PQ("P010_10LE"), ",colorimetry=bt2100-hlg", NULL, "HDR"},
    {"clconvertscale", IN("GRAY8", "1:4:7:1"),
     ",format=GRAY8,colorimetry=(string){1:6:14:7,2:4:7:1}", CAMERA("GRAY8"), NULL},
};

static GstCaps *caps_with(const char *fields) {
  g_autofree char *text =
      g_strconcat("video/x-raw,width=16,height=8,framerate=25/1,", fields, NULL);
  return gst_caps_from_string(text);
}

static GstFlowReturn push_frame(TestRunner *runner, const char *input) {
  gst_harness_set_src_caps(runner->harness, caps_with(input));
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, 512, NULL);
  gst_buffer_memset(buffer, 0, 1, 512);
  return gst_harness_push(runner->harness, buffer);
}

static void assert_output(TestRunner *runner, const char *fields) {
  g_autoptr(GstCaps) actual = gst_pad_get_current_caps(runner->harness->sinkpad);
  g_autoptr(GstCaps) expected = caps_with(fields);
  fail_unless(gst_caps_is_equal(actual, expected), "%s is not %s", gst_caps_to_string(actual),
              fields);
}

GST_START_TEST(caps_say_what_was_written) {
  g_autoptr(TestRunner) runner = test_runner_new("%s", cases[__i__].launch);
  g_autofree char *allowed = g_strconcat("video/x-raw", cases[__i__].allowed, NULL);
  gst_harness_set_sink_caps_str(runner->harness, allowed);
  const GstFlowReturn flow = push_frame(runner, cases[__i__].input);
  fail_unless_equals_int(flow, cases[__i__].output ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED);
  if (cases[__i__].output)
    assert_output(runner, cases[__i__].output);
  if (!cases[__i__].message)
    return;
  g_autofree char *text =
      cases[__i__].output ? test_runner_take_warning(runner) : test_runner_take_error(runner);
  fail_unless(text && strstr(text, cases[__i__].message), "%s", text);
  gst_bus_set_flushing(runner->bus, TRUE); /* GstBaseTransform complains too */
}
GST_END_TEST

GST_START_TEST(output_colorimetry_changes_while_playing) {
  g_autoptr(TestRunner) runner = test_runner_new("cllut");
  static const char *const steps[][2] = {{"", PQ("P010_10LE")},
                                         {"bt709", IN("P010_10LE", "bt709")},
                                         {"rec709", IN("P010_10LE", "bt709")},
                                         {"", PQ("P010_10LE")}};
  for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
    g_object_set(runner->element, "output-colorimetry", steps[i][0], NULL);
    fail_unless_equals_int(push_frame(runner, PQ("P010_10LE")), GST_FLOW_OK);
    assert_output(runner, steps[i][1]);
    g_autofree char *warning = test_runner_take_warning(runner);
    fail_unless((warning != NULL) == (i == 2), "%s", warning);
  }
  g_autofree char *error = test_start_error("cllut output-colorimetry=2:99:5:1");
  fail_unless(strstr(error, "is no colorimetry") != NULL, "%s", error);
}
GST_END_TEST

static TestImage *part_of(const TestImage *image, const GstVideoRectangle *part) {
  TestImage *cut = test_image_new(GST_VIDEO_INFO_FORMAT(&image->info), part->w, part->h);
  for (int c = 0; c < cut->n_components; c++)
    for (int y = 0; y < cut->components[c].height; y++)
      for (int x = 0; x < cut->components[c].width; x++)
        *test_image_at(cut, c, x, y) =
            *test_image_at(image, c, x + (part->x >> image->info.finfo->w_sub[c]),
                           y + (part->y >> image->info.finfo->h_sub[c]));
  return cut;
}

static char *report_of(TestRunner *runner) {
  g_autoptr(GstMessage) message = test_runner_take_message(runner, GST_MESSAGE_ELEMENT);
  return message ? gst_structure_to_string(gst_message_get_structure(message)) : NULL;
}

/* The visible part comes out as it would alone, with the whole frame's caps and with its own. */
GST_START_TEST(hidden_borders_are_not_measured) {
  static const char *const launches[] = {"clhisteq",
                                         "cllevels auto=true channels=rgb roi-x=2",
                                         "clthreshold method=otsu mode=to-zero",
                                         "clthreshold method=mean block-size=9",
                                         "clclahe tiles-x=2 tiles-y=2 channels=brightness",
                                         "clstats",
                                         "clstats bins=4"};
  const GstVideoFormat format = __i__ ? GST_VIDEO_FORMAT_NV12 : GST_VIDEO_FORMAT_GRAY8;
  const GstVideoRectangle part = {__i__ ? 6 : 5, __i__ ? 4 : 3, 70, 34};
  g_autoptr(TestImage) whole = test_image_generate(format, 96, 48, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) visible = part_of(whole, &part);
  for (guint i = 0; i < 2 * G_N_ELEMENTS(launches); i++) {
    g_autoptr(TestRunner) runner = test_runner_new("%s", launches[i / 2]);
    g_autoptr(TestImage) expected = test_runner_process(runner, visible, TEST_LAYOUT_DEFAULT);
    g_autofree char *expected_report = report_of(runner);

    GstBuffer *input = test_image_to_buffer(whole, TEST_LAYOUT_PADDED);
    GST_BUFFER_PTS(input) = 0;
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(input);
    *crop = (GstVideoCropMeta){crop->meta, part.x, part.y, part.w, part.h};
    test_runner_set_info(runner, i % 2 ? &visible->info : &whole->info);
    g_autoptr(GstBuffer) output = test_runner_process_buffer(runner, input);
    g_autofree char *report = report_of(runner);
    fail_unless(g_strcmp0(report, expected_report) == 0, "%s is not %s", report, expected_report);
    if (report)
      continue;
    g_autoptr(TestImage) result = test_runner_read(runner, output);
    g_autoptr(TestImage) actual = i % 2 ? test_image_copy(result) : part_of(result, &part);
    test_assert_image_equal(actual, expected, launches[i / 2]);
  }
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("caps");
  TCase *tcase = test_add_case(suite, "caps");

  test_runners_share_context();
  tcase_add_loop_test(tcase, hidden_borders_are_not_measured, 0, test_is_small() ? 1 : 2);
  if (test_is_small())
    return suite;
  tcase_add_loop_test(tcase, caps_say_what_was_written, 0, G_N_ELEMENTS(cases));
  tcase_add_test(tcase, output_colorimetry_changes_while_playing);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
