/* SPDX-License-Identifier: MIT */
/* clkernel's pixels, against docs/clkernel.md's rules in double precision. */
#include <glib/gstdio.h>
#include <math.h>
#include <png.h>

#include "test-support.h"

typedef struct {
  double r, g, b, a;
} Colour;

typedef Colour (*PixelFunction)(const TestImage *in, int x, int y, double time);

typedef struct {
  double kr, kb;
  double neutral, chroma_range;
} Yuv;

static Yuv yuv_of(const TestImage *image) {
  Yuv yuv = {0.299, 0.114, (image->maximum + 1) / 2.0,
             image->black ? 14.0 * image->black : image->maximum};
  if (GST_VIDEO_INFO_IS_YUV(&image->info))
    fail_unless(gst_video_color_matrix_get_Kr_Kb(image->info.colorimetry.matrix, &yuv.kr, &yuv.kb));
  return yuv;
}

static double luma_of(Colour colour, double kr, double kb) {
  return kr * colour.r + (1 - kr - kb) * colour.g + kb * colour.b;
}

static double level_at(const TestImage *image, int component, int x, int y) {
  return *test_image_at(image, component, x >> image->info.finfo->w_sub[component],
                        y >> image->info.finfo->h_sub[component]);
}

static Colour read_pixel(const TestImage *image, int x, int y) {
  x = CLAMP(x, 0, image->info.width - 1);
  y = CLAMP(y, 0, image->info.height - 1);
  const double first = (level_at(image, 0, x, y) - image->black) / (image->white - image->black);
  if (image->n_colours == 1)
    return (Colour){first, first, first, 1};
  const double alpha = image->n_components == 4 ? level_at(image, 3, x, y) / image->maximum : 1;
  if (GST_VIDEO_INFO_IS_RGB(&image->info))
    return (Colour){first, level_at(image, 1, x, y) / image->maximum,
                    level_at(image, 2, x, y) / image->maximum, alpha};
  const Yuv yuv = yuv_of(image);
  const double b =
      first + 2 * (1 - yuv.kb) * (level_at(image, 1, x, y) - yuv.neutral) / yuv.chroma_range;
  const double r =
      first + 2 * (1 - yuv.kr) * (level_at(image, 2, x, y) - yuv.neutral) / yuv.chroma_range;
  return (Colour){r, (first - yuv.kr * r - yuv.kb * b) / (1 - yuv.kr - yuv.kb), b, alpha};
}

static double unrounded_level(const TestImage *out, int component, Colour colour) {
  if (GST_VIDEO_INFO_IS_RGB(&out->info) || component == 3)
    return out->maximum * (const double[]){colour.r, colour.g, colour.b, colour.a}[component];
  const Yuv yuv = yuv_of(out);
  const double luma = luma_of(colour, yuv.kr, yuv.kb);
  if (component == 0)
    return out->black + luma * (out->white - out->black);
  const double difference =
      component == 1 ? (colour.b - luma) / (1 - yuv.kb) : (colour.r - luma) / (1 - yuv.kr);
  return yuv.neutral + yuv.chroma_range * difference / 2;
}

/* The mean over the pixels that one sample covers. */
static double expected_level(const TestImage *in, const TestImage *out, PixelFunction function,
                             double time, int component, int column, int row) {
  const int across = 1 << out->info.finfo->w_sub[component];
  const int down = 1 << out->info.finfo->h_sub[component];
  double sum = 0;
  int count = 0;
  for (int y = row * down; y < MIN((row + 1) * down, out->info.height); y++)
    for (int x = column * across; x < MIN((column + 1) * across, out->info.width); x++, count++)
      sum += unrounded_level(out, component, function(in, x, y, time));
  return CLAMP(sum / count, 0, out->maximum);
}

/* Single precision may tip a level that is next to a tie, and no other. */
static TestImage *run_and_compare(TestRunner *runner, const TestImage *in, TestLayout layout,
                                  PixelFunction function) {
  const double time = runner->n_frames / 25.0;
  TestImage *out = test_runner_process(runner, in, layout);
  const double tolerance = 0.5 + 1e-5 * out->maximum;
  for (int c = 0; c < out->n_components; c++)
    for (int y = 0; y < out->components[c].height; y++)
      for (int x = 0; x < out->components[c].width; x++) {
        const double expected = expected_level(in, out, function, time, c, x, y);
        if (fabs(*test_image_at(out, c, x, y) - expected) > tolerance)
          ck_abort_msg("%s component %d at %d,%d is %d, not %.3f", in->info.finfo->name, c, x, y,
                       *test_image_at(out, c, x, y), expected);
      }
  return out;
}

/* One source for every case, since each is compiled for ten kinds of format. */
static const char probe_source[] =
    "float4 pixel(Frame frame, int x, int y) {\n"
    "  int reach = param(frame, reach, 0);\n"
    "  float4 here = read_pixel(frame, x + reach, y - 2 * reach);\n"
    "  float ramp = (float)x / frame.width - (float)y / frame.height + frame.time;\n"
    "  return here + param(frame, tint, 0) * (here.yzwx - 0.5f + (float4)(ramp, 0, -ramp, 0));\n"
    "}\n";

static Colour probe(const TestImage *in, int x, int y, double time) {
  const Colour here = read_pixel(in, x + 2, y - 4);
  const double ramp = (double)x / in->info.width - (double)y / in->info.height + time;
  return (Colour){here.r + 0.3 * (here.g - 0.5 + ramp), here.g + 0.3 * (here.b - 0.5),
                  here.b + 0.3 * (here.a - 0.5 - ramp), here.a + 0.3 * (here.r - 0.5)};
}

static TestRunner *probe_runner(void) {
  TestRunner *runner = test_runner_new("clkernel");
  g_object_set(runner->element, "source", probe_source, NULL);
  return runner;
}

static void check_probe(TestRunner *runner, const TestImage *in, TestLayout layout) {
  g_object_set(runner->element, "params", NULL, NULL);
  g_autoptr(TestImage) same = test_runner_process(runner, in, layout);
  test_assert_image_equal(same, in, "the identity");
  test_runner_set(runner, "params=params,reach=2,tint=0.3");
  test_image_free(run_and_compare(runner, in, layout, probe));
}

static const GstVideoFormat few_formats[] = {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_BGRx,
                                             GST_VIDEO_FORMAT_NV12};

GST_START_TEST(every_format_size_and_layout) {
  const int sizes[TEST_N_LAYOUTS][2] = {
      {1, 1}, {5, 7}, {18, 4}, {test_is_small() ? 7 : 301, test_is_small() ? 3 : 125}};
  const GstVideoFormat format = test_is_small() ? few_formats[__i__] : test_format_at(__i__);
  g_autoptr(TestRunner) runner = probe_runner();
  for (int i = 0; i < TEST_N_LAYOUTS; i++) {
    g_autoptr(TestImage) in =
        test_image_generate(format, sizes[i][0], sizes[i][1], TEST_CONTENT_NOISE, i);
    check_probe(runner, in, (i + __i__) % TEST_N_LAYOUTS);
  }
}
GST_END_TEST

GST_START_TEST(yuv_follows_the_matrix_and_range_of_the_caps) {
  const char *const colorimetries[] = {"bt709", "bt2020", "1:4:7:1"};
  g_autoptr(TestRunner) runner = probe_runner();
  for (guint i = 0; i < G_N_ELEMENTS(colorimetries); i++) {
    GstVideoInfo info;
    gst_video_info_set_format(&info, __i__ ? GST_VIDEO_FORMAT_P010_10LE : GST_VIDEO_FORMAT_I420, 33,
                              9);
    fail_unless(gst_video_colorimetry_from_string(&info.colorimetry, colorimetries[i]));
    g_autoptr(TestImage) in = test_image_new_for_info(&info);
    test_image_fill(in, TEST_CONTENT_NOISE, i);
    check_probe(runner, in, TEST_LAYOUT_DEFAULT);
  }
}
GST_END_TEST

GST_START_TEST(every_gray16_level_is_kept_or_scaled_to_gray8) {
  g_autoptr(TestImage) in = test_image_new(GST_VIDEO_FORMAT_GRAY16_BE, 256, 256);
  g_autoptr(TestImage) scaled = test_image_new(GST_VIDEO_FORMAT_GRAY8, 256, 256);
  for (int level = 0; level < 65536; level++) {
    in->components[0].samples[level] = level;
    scaled->components[0].samples[level] = (guint16)lround(level / 257.0);
  }
  for (int has_source = 0; has_source < 2; has_source++) {
    g_autoptr(TestRunner) runner = has_source ? probe_runner() : test_runner_new("clkernel");
    runner->output_format = __i__ ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_UNKNOWN;
    g_autoptr(TestImage) out = test_runner_process(runner, in, TEST_LAYOUT_DEFAULT);
    test_assert_image_equal(out, __i__ ? scaled : in, has_source ? "the identity" : "no source");
  }
}
GST_END_TEST

/* What the functions below read beside their input. */
static const TestImage *previous;
static const guint8 picture[2][3][4] = {{{255, 0, 0, 255}, {0, 200, 0, 128}, {0, 0, 99, 0}},
                                        {{1, 2, 3, 40}, {250, 250, 9, 255}, {70, 80, 90, 200}}};

static Colour read_image(int x, int y) {
  const guint8 *bytes = picture[CLAMP(y, 0, 1)][CLAMP(x, 0, 2)];
  return (Colour){bytes[0] / 255.0, bytes[1] / 255.0, bytes[2] / 255.0, bytes[3] / 255.0};
}

static void set_picture(TestRunner *runner) {
  g_autofree char *path = NULL;
  g_close(g_file_open_tmp("picture-XXXXXX.png", &path, NULL), NULL);
  png_image image = {
      .version = PNG_IMAGE_VERSION, .width = 3, .height = 2, .format = PNG_FORMAT_RGBA};
  fail_unless(png_image_write_to_file(&image, path, FALSE, picture, 0, NULL));
  g_object_set(runner->element, "image", path, NULL);
  g_remove(path);
}

static Colour blend(Colour from, Colour to, double share) {
  return (Colour){from.r + share * (to.r - from.r), from.g + share * (to.g - from.g),
                  from.b + share * (to.b - from.b), from.a + share * (to.a - from.a)};
}

/* Frames of noise, each of which has the last output as `previous`. */
static void assert_stream_runs_as(TestRunner *runner, GstVideoFormat format, int width, int height,
                                  PixelFunction function) {
  g_autoptr(TestImage) last = NULL;
  for (int frame = 0; frame < 3; frame++) {
    g_autoptr(TestImage) in = test_image_generate(format, width, height, TEST_CONTENT_NOISE, frame);
    previous = last ? last : in;
    TestImage *out = run_and_compare(runner, in, frame, function);
    g_clear_pointer(&last, test_image_free);
    last = out;
  }
}

static const char echo_source[] =
    "float4 pixel(Frame frame, int x, int y) {\n"
    "  int left = x - frame.image_width;\n"
    "  float4 over = read_image(frame, left, y - frame.image_height);\n"
    "  float4 both = mix(read_pixel(frame, x, y), read_previous(frame, left, y + 1), 0.6f);\n"
    "  return mix(both, over, 0.25f);\n"
    "}\n";

static Colour echo(const TestImage *in, int x, int y, G_GNUC_UNUSED double time) {
  return blend(blend(read_pixel(in, x, y), read_pixel(previous, x - 3, y + 1), 0.6),
               read_image(x - 3, y - 2), 0.25);
}

GST_START_TEST(the_previous_frame_and_the_image) {
  const GstVideoFormat format = test_is_thorough() ? test_formats[__i__]
                                : __i__ == 0       ? GST_VIDEO_FORMAT_NV12
                                                   : GST_VIDEO_FORMAT_GRAY16_LE;
  g_autoptr(TestRunner) runner = test_runner_new("clkernel");
  if (format == GST_VIDEO_FORMAT_GRAY16_LE) /* the previous frame is then not like the input */
    runner->output_format = GST_VIDEO_FORMAT_GRAY8;
  g_object_set(runner->element, "source", echo_source, NULL);
  set_picture(runner);
  assert_stream_runs_as(runner, format, test_is_small() ? 7 : 67, test_is_small() ? 5 : 41, echo);
}
GST_END_TEST

static Colour trails(const TestImage *in, int x, int y, G_GNUC_UNUSED double time) {
  const Colour now = read_pixel(in, x, y), before = read_pixel(previous, x, y);
  return (Colour){fmax(now.r, 0.8 * before.r - 1 / 255.0), fmax(now.g, 0.8 * before.g - 1 / 255.0),
                  fmax(now.b, 0.8 * before.b - 1 / 255.0), now.a};
}

static Colour logo(const TestImage *in, int x, int y, G_GNUC_UNUSED double time) {
  const Colour under = read_pixel(in, x, y);
  x -= in->info.width - 16 - 3;
  y -= in->info.height - 16 - 2;
  Colour over = read_image(x, y);
  const double share = x >= 0 && x < 3 && y >= 0 && y < 2 ? 0.9 * over.a : 0;
  over.a = 1;
  return blend(under, over, share);
}

static Colour sobel(const TestImage *in, int x, int y, G_GNUC_UNUSED double time) {
  double across = 0, down = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      const double luma = luma_of(read_pixel(in, x + dx, y + dy), 0.299, 0.114);
      across += luma * dx * (dy ? 1 : 2);
      down += luma * dy * (dx ? 1 : 2);
    }
  const double edge = fmin(0.5 * hypot(across, down), 1);
  return (Colour){edge, edge, edge, read_pixel(in, x, y).a};
}

static Colour vignette(const TestImage *in, int x, int y, double time) {
  const double distance =
      G_SQRT2 * hypot((x + 0.5) / in->info.width - 0.5, (y + 0.5) / in->info.height - 0.5);
  const double t = fmax((distance - 0.3) / 0.7, 0);
  const double gain = 1 - 0.8 * fmin(time / 0.06, 1) * t * t * (3 - 2 * t);
  const Colour colour = read_pixel(in, x, y);
  return (Colour){colour.r * gain, colour.g * gain, colour.b * gain, colour.a};
}

static Colour chroma_key(const TestImage *in, int x, int y, G_GNUC_UNUSED double time) {
  Colour colour = read_pixel(in, x, y);
  const double luma = luma_of(colour, 0.299, 0.114);
  const double distance =
      hypot((colour.b - luma + 0.587) / 1.772, (colour.r - luma + 0.587) / 1.402);
  colour.a *= CLAMP((distance - 0.25) / 0.2, 0, 1);
  return colour;
}

static const struct {
  const char *file, *params;
  GstVideoFormat format;
  PixelFunction function;
} examples[] = {
    {"sobel.cl", "gain=0.5", GST_VIDEO_FORMAT_GRAY8, sobel},
    {"vignette.cl", "fade_in=0.06", GST_VIDEO_FORMAT_YUY2, vignette},
    {"chroma-key.cl", "softness=0.2", GST_VIDEO_FORMAT_BGRA, chroma_key},
    {"trails.cl", "decay=0.8", GST_VIDEO_FORMAT_BGRx, trails},
    {"logo.cl", "opacity=0.9", GST_VIDEO_FORMAT_I420, logo},
};

GST_START_TEST(example_kernels) {
  const char *source = g_getenv("CLFILTERS_SOURCE_DIR");
  g_autofree char *path =
      g_build_filename(source ? source : ".", "pipelines", "kernels", examples[__i__].file, NULL);
  if (!source && !g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_print("SKIP: CLFILTERS_SOURCE_DIR does not say where %s is\n", examples[__i__].file);
    return;
  }
  g_autoptr(TestRunner) runner =
      test_runner_new("clkernel location=\"%s\" params=%s", path, examples[__i__].params);
  set_picture(runner);
  assert_stream_runs_as(runner, examples[__i__].format, 67, 41, examples[__i__].function);
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("kernel-pixels");
  TCase *tcase = test_add_case(suite, "kernel-pixels");
  test_runners_share_context();
  tcase_add_loop_test(tcase, every_format_size_and_layout, 0,
                      test_is_small() ? (int)G_N_ELEMENTS(few_formats) : test_count_formats());
  tcase_add_loop_test(tcase, the_previous_frame_and_the_image, 0,
                      test_is_thorough() ? TEST_N_FORMATS : 2);
  if (!test_is_small()) {
    tcase_add_loop_test(tcase, yuv_follows_the_matrix_and_range_of_the_caps, 0, 2);
    tcase_add_loop_test(tcase, every_gray16_level_is_kept_or_scaled_to_gray8, 0, 2);
    tcase_add_loop_test(tcase, example_kernels, 0, G_N_ELEMENTS(examples));
  }
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, make_suite);
}
