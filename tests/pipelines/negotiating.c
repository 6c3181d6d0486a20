/* SPDX-License-Identifier: MIT */
/* clconvertscale chooses the caps that the stock elements would, and they tell the truth. */
#include "pipeline.h"

#define SD "format=I420,width=720,height=576,pixel-aspect-ratio=16/15,colorimetry=bt601"
#define HD "format=NV12,width=1920,height=1080,pixel-aspect-ratio=1/1,colorimetry=bt709"
#define IN(format) "width=64,height=48,format=" format
#define PEAKS "content-light-level=(string)1000:400,mastering-display-info=" MASTERING
#define MASTERING "35400:14600:8500:39850:6550:2300:15635:16450:10000000:1"
#define PQ IN("P010_10LE") ",colorimetry=bt2100-pq," PEAKS

/* The chain seems to go on behind the valve, so no kernel is built. */
static GstCaps *negotiate(const char *element, const char *input, const char *allowed) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new("identity name=first ! %s ! capsfilter name=last caps=\"video/x-raw%s%s\" ! "
                   "valve drop=true ! clconvertscale ! " APP_SINK,
                   element, *allowed ? "," : "", allowed);
  g_autofree char *text = g_strconcat("video/x-raw,framerate=25/1,", input, NULL);
  g_autoptr(GstCaps) caps = gst_caps_from_string(text);
  pipeline_play(pipeline);
  GstPad *pad = pipeline_pad(pipeline, "first", "sink");
  gst_pad_send_event(pad, gst_event_new_stream_start("test"));
  gst_pad_send_event(pad, gst_event_new_caps(caps));
  GstCaps *chosen = gst_pad_get_current_caps(pipeline_pad(pipeline, "last", "sink"));
  fail_unless(chosen != NULL, "%s agrees on nothing for %s", pipeline->launch, input);
  return chosen;
}

static void compare(const char *stock, const char *ours, const char *input, const char *allowed) {
  g_autoptr(GstCaps) expected = negotiate(stock, input, allowed);
  g_autoptr(GstCaps) actual = negotiate(ours, input, allowed);
  GstVideoInfo a, b;
  fail_unless(gst_video_info_from_caps(&a, actual) && gst_video_info_from_caps(&b, expected));
  /* Where the input names no colours we state those that it implies, and they leave them out. */
  if (!strstr(input, "colorimetry"))
    a.colorimetry = b.colorimetry;
  if (!strstr(input, "chroma-site"))
    a.chroma_site = b.chroma_site;
  fail_unless(gst_video_info_is_equal(&a, &b), "%s to %s: %s, but %s gives %s", input, allowed,
              gst_caps_to_string(actual), stock, gst_caps_to_string(expected));
}

GST_START_TEST(sizes_are_videoconvertscales) {
  static const char *const inputs[] = {SD, HD,
                                       "format=RGB,width=333,height=777,pixel-aspect-ratio=1/1"};
  static const char *const widths[] = {"", ",width=640", ",width=[16,500]", ",width=[16,4096]",
                                       ",width={320,1280}"};
  static const char *const heights[] = {"", ",height=360", ",height=[16,400]", ",height=[16,4096]"};
  static const char *const pars[] = {"", ",pixel-aspect-ratio=1/1", ",pixel-aspect-ratio=4/3",
                                     ",pixel-aspect-ratio=[1/2,3/2]"};
  for (guint w = 0; w < G_N_ELEMENTS(widths); w++) {
    for (guint h = 0; h < G_N_ELEMENTS(heights); h++) {
      for (guint p = 0; p < G_N_ELEMENTS(pars); p++) {
        /* Given only an oblong pixel and no fixed side, GStreamer 1.22 applies its inverse.
         * 1.28 loses the picture's shape with a fixed height too. */
        if (p == 2 && w != 1 && (h != 1 || GST_CHECK_VERSION(1, 24, 0)))
          continue;
        g_autofree char *allowed =
            g_strconcat("framerate=25/1", widths[w], heights[h], pars[p], NULL);
        compare("videoconvertscale", "clconvertscale", inputs[__i__], allowed);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(formats_and_colours_are_videoconvertscales) {
  static const char *const cases[][2] = {
      {HD, "format={RGBA,I420,YUY2}"},
      {HD, "format={GRAY8,BGR}"},
      {HD, "format={RGBA,RGB}"},
      {HD, "format={RGB,Y444,NV12}"},
      {HD, "format=I420,colorimetry=bt601"},
      {HD ",chroma-site=jpeg", "format=I420"},
      {HD ",interlace-mode=interleaved,field-order=top-field-first", "format=YUY2"},
      {SD, "format=BGRx"},
      {IN("RGBA") ",colorimetry=sRGB", "format={RGB,BGRA,Y444}"},
      {IN("RGBA") ",colorimetry=sRGB", "format={NV12,YUY2,GRAY8}"},
      {IN("RGB"), "format={I420,Y444}"},
      {IN("I420_10LE"), "format={I420,P010_10LE}"},
      {IN("v210"), "format={I420,UYVY,P010_10LE}"},
      {IN("UYVY"), "format={NV12,v210}"},
      {IN("GRAY16_LE"), "format={GRAY8,GRAY16_BE,RGB}"},
      {PQ, "format=I420_10LE"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    compare("videoconvertscale", "clconvertscale", cases[i][0], cases[i][1]);
}
GST_END_TEST

GST_START_TEST(crops_and_turns_are_videocrops_and_videoflips) {
  static const char *const cases[][3] = {
      {"videocrop", "left=10 right=6 top=2", ""},
      {"videocrop", "left=-1 right=-1 top=4 bottom=-1", "width=600,height=400"},
      {"videoflip", "video-direction=90r", ""},
      {"videoflip", "video-direction=ur-ll", ""},
      {"videoflip", "video-direction=180", ""},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *stock = g_strjoin(" ", cases[i][0], cases[i][1], NULL);
    g_autofree char *ours = g_strjoin(" ", "clconvertscale", cases[i][1], NULL);
    compare(stock, ours, SD, cases[i][2]);
    compare(stock, ours, HD, cases[i][2]);
  }
}
GST_END_TEST

GST_START_TEST(caps_tell_the_truth) {
  static const struct {
    const char *settings, *input, *allowed, *stated, *absent;
  } cases[] = {
      {"", HD, "format=I420,colorimetry={bt601,bt709}", "colorimetry=bt709", NULL},
      {"", IN("I420"), "colorimetry=sRGB", "format={RGB,BGR,RGBx,BGRx,xRGB,xBGR,GBR,RGBP,BGRP}",
       NULL},
      {"", HD, "format={NV12,RGBA},colorimetry=sRGB", "format=RGBA", NULL},
      {"", HD, "format=I420,colorimetry={sRGB,bt601}", "colorimetry=bt601", NULL},
      {"", HD, "pixel-aspect-ratio=4/3", "width=1440,height=1080", NULL},
      {"", PQ, "format=NV12", "colorimetry=bt709", "content-light-level"},
      {"", PQ, "format=RGBA", "colorimetry=sRGB", "mastering-display-info"},
      {"", PQ, "format=NV12,colorimetry={bt2100-pq,bt709}", "colorimetry=bt709", NULL},
      {"", PQ, "colorimetry=bt709", "format=P010_10LE", "mastering-display-info"},
      {"", PQ, "format=NV12,colorimetry=bt2100-pq", PEAKS, NULL},
      {"", PQ, "width=32", "colorimetry=bt2100-pq," PEAKS, NULL},
      {"", IN("I420_10LE") ",colorimetry=bt2100-hlg", "format=I420", "colorimetry=bt709", NULL},
      {"", IN("RGBA64_LE"), "format={RGBA,A444_10LE,Y444}", "format=A444_10LE", NULL},
      {"", IN("I420"), "width=1920,height=1440", "colorimetry=bt601,chroma-site=jpeg", NULL},
      {"", HD ",chroma-site=mpeg2", "format=RGB", "width=1920", "chroma-site"},
      {"video-direction=vert", HD ",interlace-mode=interleaved,field-order=top-field-first", "",
       "field-order=bottom-field-first", NULL},
      {"top=1 bottom=3", HD ",interlace-mode=interleaved,field-order=bottom-field-first", "",
       "field-order=top-field-first", NULL},
      {"video-direction=horiz", HD ",interlace-mode=interleaved,field-order=top-field-first", "",
       "field-order=top-field-first", NULL},
      {"video-direction=90l", HD ",interlace-mode=interleaved,field-order=top-field-first", "",
       "interlace-mode=progressive", "field-order"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *element = g_strconcat("clconvertscale ", cases[i].settings, NULL);
    g_autofree char *text = g_strconcat("video/x-raw,", cases[i].stated, NULL);
    g_autoptr(GstCaps) stated = gst_caps_from_string(text);
    g_autoptr(GstCaps) caps = negotiate(element, cases[i].input, cases[i].allowed);
    fail_unless(gst_caps_is_subset(caps, stated), "%s lacks %s", gst_caps_to_string(caps), text);
    fail_if(cases[i].absent &&
                gst_structure_has_field(gst_caps_get_structure(caps, 0), cases[i].absent),
            "%s", gst_caps_to_string(caps));
  }
}
GST_END_TEST

GST_START_TEST(yuv_is_not_labelled_as_rgb) {
  static const char *const elements[] = {"clconvertscale", "clwarp k1=0.1",
                                         "cldebayer pattern=rggb"};
  g_autoptr(Pipeline) pipeline =
      pipeline_around("%s ! video/x-raw,format=I420,colorimetry=sRGB", elements[__i__]);
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, 64, 48);
  pipeline_push(pipeline, input);
  pipeline_expect_error(pipeline, "format=I420 with colorimetry=sRGB");
}
GST_END_TEST

GST_START_TEST(a_source_is_asked_for_what_needs_no_scaling) {
  static const struct {
    const char *settings;
    int width, height;
  } cases[] = {{"", 40, 30}, {"left=4 bottom=2", 44, 32}, {"left=4 video-direction=90r", 34, 40}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new("videotestsrc name=source num-buffers=1 ! clconvertscale %s ! "
                     "video/x-raw,format=GRAY8,width=40,height=30 ! " APP_SINK,
                     cases[i].settings);
    pipeline_play(pipeline);
    pipeline_finish(pipeline);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pipeline_pad(pipeline, "source", "src"));
    GstVideoInfo info;
    fail_unless(gst_video_info_from_caps(&info, caps));
    fail_unless(GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_GRAY8 &&
                    info.width == cases[i].width && info.height == cases[i].height,
                "%s", gst_caps_to_string(caps));
  }
}
GST_END_TEST

GST_START_TEST(videoconvert_is_not_led_to_mislabel_rgb) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGB16 ! videoconvert name=stock ! "
      "clconvertscale ! video/x-raw,format=NV12,colorimetry=bt601 ! " APP_SINK);
  pipeline_play(pipeline);
  pipeline_finish(pipeline);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pipeline_pad(pipeline, "stock", "src"));
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  fail_unless(GST_VIDEO_INFO_IS_YUV(&info) || info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
              "%s", gst_caps_to_string(caps));
}
GST_END_TEST

GST_START_TEST(good_caps_work_again_after_refused_ones) {
  g_autoptr(TestRunner) runner = test_runner_new("clconvertscale left=40");
  g_autoptr(TestImage) wide =
      test_image_generate(GST_VIDEO_FORMAT_GRAY8, 64, 16, TEST_CONTENT_NOISE, 0);
  g_autoptr(TestImage) narrow = test_image_new(GST_VIDEO_FORMAT_GRAY8, 32, 16);
  g_autoptr(TestImage) before = test_runner_process(runner, wide, TEST_LAYOUT_DEFAULT);
  test_runner_set_info(runner, &narrow->info);
  g_autofree char *error = test_runner_take_error(runner);
  fail_unless(error && strstr(error, "leave nothing"));
  g_autoptr(TestImage) after = test_runner_process(runner, wide, TEST_LAYOUT_DEFAULT);
  test_assert_image_equal(after, before, "the same caps");
}
GST_END_TEST

static Suite *negotiating_suite(void) {
  Suite *suite = suite_create("negotiating");
  TCase *tcase = add_pipeline_case(suite, "negotiating");
  if (test_has_element("videoconvertscale")) {
    tcase_add_loop_test(tcase, sizes_are_videoconvertscales, 0, 3);
    tcase_add_test(tcase, formats_and_colours_are_videoconvertscales);
    tcase_add_test(tcase, a_source_is_asked_for_what_needs_no_scaling);
    tcase_add_test(tcase, videoconvert_is_not_led_to_mislabel_rgb);
  }
  if (test_has_element("videocrop") && test_has_element("videoflip"))
    tcase_add_test(tcase, crops_and_turns_are_videocrops_and_videoflips);
  tcase_add_test(tcase, good_caps_work_again_after_refused_ones);
  tcase_add_test(tcase, caps_tell_the_truth);
  tcase_add_loop_test(tcase, yuv_is_not_labelled_as_rgb, 0, 3);
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, negotiating_suite);
}
