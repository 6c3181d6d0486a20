/* SPDX-License-Identifier: MIT */
/* Conversions, warps, tensors, filters, denoising and redaction on the caller's own buffers. */
#include <math.h>
#include <string.h>

#include "ref-warp.h"
#include "rig.h"

/* Puts the image on the device, and describes it. */
static Mirror *mirror_of(const TestImage *image, TestLayout layout, ClpFormat format,
                         ClpVideoFrame *frame) {
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(image, layout);
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  Mirror *mirror = mirror_new(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, mirror->host, mirror->size);
  mirror_upload(mirror);
  *frame = (ClpVideoFrame){format, image->info.width, image->info.height,
                           .plane[0].mem = mirror->mem, .chroma_site = CLP_CHROMA_CENTRE};
  for (guint p = 0; layout != TEST_LAYOUT_TIGHT && p < meta->n_planes; p++)
    frame->plane[p] = (ClpPlane){mirror->mem, meta->offset[p], meta->stride[p]};
  return mirror;
}

static TestImage *image_in(const Mirror *mirror, const TestImage *like, TestLayout layout) {
  g_autoptr(GstBuffer) buffer = test_image_to_buffer(like, layout);
  g_autofree void *bytes = mirror_download(mirror);
  gst_buffer_fill(buffer, 0, bytes, mirror->size);
  return test_image_from_buffer(&like->info, buffer);
}

static const struct {
  GstVideoFormat gst;
  ClpFormat clp;
} formats[] = {{GST_VIDEO_FORMAT_NV12, CLP_FORMAT_NV12},
               {GST_VIDEO_FORMAT_RGB, CLP_FORMAT_RGB8},
               {GST_VIDEO_FORMAT_I420, CLP_FORMAT_I420},
               {GST_VIDEO_FORMAT_NV12, CLP_FORMAT_NV12}};

GST_START_TEST(a_roi_is_converted_and_scaled) {
  const TestLayout layout = __i__ % 2 ? TEST_LAYOUT_PADDED : TEST_LAYOUT_TIGHT;
  g_autoptr(TestImage) input =
      test_image_generate(formats[__i__].gst, 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(formats[__i__ + 1].gst, 23, 30);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, layout, formats[__i__].clp, &src);
  g_autoptr(Mirror) out = mirror_of(expected, layout, formats[__i__ + 1].clp, &dst);
  src.roi = (ClpRect){3, 2, 36, 19};
  g_autoptr(ClpConverter) converter = clp_converter_new(
      rig_context, &src, &dst, &(ClpConvert){.turn = CLP_TURN_MIRROR}, &rig_error);
  ASSERT_OK(converter);
  ASSERT_OK(clp_convert(rig_context, &src, &dst, converter, &rig_error));

  g_autoptr(TestImage) actual = image_in(out, expected, layout);
  ref_convert(&(RefJob){"left=3 top=2 right=2 bottom=1 video-direction=horiz add-borders=false",
                        input, expected, 0});
  test_assert_image_near(actual, expected, 1, "clp_convert");
  mirror_assert_same(in);
}
GST_END_TEST

static ClpVideoFrame frame_of(const ClpImage *image) {
  return (ClpVideoFrame){image->format,
                         image->width,
                         image->height,
                         {{image->mem, image->offset, image->stride}},
                         .roi = image->roi};
}

GST_START_TEST(nothing_outside_the_written_roi_changes) {
  ClpImage from, to;
  g_autoptr(Mirror) in = rig_image_new(&from, CLP_FORMAT_RGB8, 37, 5, 3);
  g_autoptr(Mirror) out = rig_image_new(&to, CLP_FORMAT_BGR8, __i__ ? 5 : 37, __i__ ? 37 : 5, 2);
  const ClpVideoFrame src = frame_of(&from), dst = frame_of(&to);
  g_autoptr(ClpConverter) converter = clp_converter_new(
      rig_context, &src, &dst, &(ClpConvert){.turn = __i__ ? CLP_TURN_TRANSPOSE : CLP_TURN_NONE},
      &rig_error);
  ASSERT_OK(clp_convert(rig_context, &src, &dst, converter, &rig_error));
  for (guint i = 0; i < 37 * 5 * 3; i++) {
    const guint pixel = __i__ ? i / 3 % 37 * 5 + i / 3 / 37 : i / 3;
    rig_set(out, &to, 3 * pixel + 2 - i % 3, rig_get(in, &from, i));
  }
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(a_tensor_lands_at_its_offset) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 40, 22, TEST_CONTENT_NOISE, 1);
  const size_t size = sizeof(float) * 3 * 16 * 12, offset = 20;
  ClpVideoFrame src;
  ClpPlacement placement;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_TIGHT, CLP_FORMAT_NV12, &src);
  g_autoptr(Mirror) out = mirror_new(offset + size + 8);
  const ClpTensor params = {16, 12, .pad_value = 114, .mean = {0.5, 0.25, 0}, .std = {2, 2, 2}};
  g_autoptr(ClpConverter) converter =
      clp_converter_new_for_tensor(rig_context, &src, &params, &placement, &rig_error);
  ASSERT_OK(clp_make_tensor(rig_context, &src, out->mem, offset, converter, &rig_error));

  g_autofree guint8 *bytes = mirror_download(out);
  g_autoptr(GstBuffer) tensor = gst_buffer_new_memdup(bytes + offset, size);
  ref_assert_tensor_data(
      "width=16 height=12 mean=0.5,0.25,0 std=2", input, tensor,
      (double[]){placement.scale_x, placement.scale_y, placement.offset_x, placement.offset_y});
  memcpy(out->host + offset, bytes + offset, size);
  mirror_assert_same(out);
}
GST_END_TEST

/* In OpenCV's coordinates, whose first pixel has its centre at 0. */
static void slant(G_GNUC_UNUSED gconstpointer data, double at[2]) {
  const double x = at[0] - 0.5, y = at[1] - 0.5, w = 1 + x / 256;
  at[0] = (x + y / 4 - 3) / w + 0.5;
  at[1] = (y + 2) / w + 0.5;
}

static void barrel(G_GNUC_UNUSED gconstpointer data, double at[2]) {
  const double x = (at[0] - 0.5 - 24) / 30, y = (at[1] - 0.5 - 9) / 32, r2 = x * x + y * y;
  at[0] = x * (1 - 0.1 * r2) * 40 + 20 + 0.5;
  at[1] = y * (1 - 0.1 * r2) * 42 + 11 + 0.5;
}

/* With a pixel of padding in each row, as separate maps or as pairs. */
static Mirror *slant_maps(int width, int height, gboolean paired, ClpPlane maps[2]) {
  const size_t stride = sizeof(float) * (2 * width + 2);
  Mirror *mirror = mirror_new(stride * height);
  for (int i = 0; i < width * height; i++) {
    const int x = i % width, y = i / width;
    double at[] = {x + 0.5, y + 0.5};
    slant(NULL, at);
    float *row = (float *)(mirror->host + y * stride);
    for (int axis = 0; axis < 2; axis++)
      row[paired ? 2 * x + axis : axis * width + x] = (float)(at[axis] - 0.5);
  }
  mirror_upload(mirror);
  maps[0] = (ClpPlane){mirror->mem, 0, stride};
  maps[1] = (ClpPlane){mirror->mem, sizeof(float) * width, stride};
  return mirror;
}

GST_START_TEST(warps_match_the_reference) {
  const double forward[] = {1, -0.25, 3.5, 2.0 / 256, 1 + 3.0 / 256, -2, -1.0 / 256, 0.25 / 256, 1};
  const ClpWarp params = {.border = {1, 0, 0.2, 1}};
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(GST_VIDEO_FORMAT_NV12, 50, 20);
  ClpVideoFrame src, dst;
  ClpPlane maps[2];
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_ODD_OFFSET, CLP_FORMAT_NV12, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_PADDED, CLP_FORMAT_NV12, &dst);
  g_autoptr(Mirror) floats = slant_maps(50, 20, __i__ == 1, maps);
  if (__i__ < 2)
    ASSERT_OK(
        clp_remap(rig_context, &src, &dst, &maps[0], __i__ ? NULL : &maps[1], &params, &rig_error));
  else if (__i__ == 2)
    ASSERT_OK(clp_warp_perspective(rig_context, &src, &dst, forward, &params, &rig_error));
  else
    ASSERT_OK(clp_undistort(rig_context, &src, &dst,
                            &(ClpLens){{40, 0, 20, 0, 42, 11, 0, 0, 1}, .distortion = {-0.1}},
                            (double[]){30, 0, 24, 0, 32, 9, 0, 0, 1}, &params, &rig_error));

  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_PADDED);
  ref_warp_with(&(RefJob){"border-color=0xffff0033", input, expected, 0},
                &(RefWarp){__i__ < 3 ? slant : barrel, NULL, 1});
  test_assert_image_near(actual, expected, 1, "a warp");
}
GST_END_TEST

GST_START_TEST(wild_maps_give_the_border_and_stay_in_the_roi) {
  const float wild[] = {NAN, INFINITY, -INFINITY, 3e9F, -3e9F, -1, 37};
  ClpImage from, to;
  g_autoptr(Mirror) in = rig_image_new(&from, CLP_FORMAT_GRAY8, 37, 5, 3);
  g_autoptr(Mirror) out = rig_image_new(&to, CLP_FORMAT_GRAY8, 37, 5, 2);
  g_autoptr(Mirror) pairs = mirror_new(sizeof(float) * 2 * 37 * 5);
  for (guint i = 0; i < 37 * 5; i++) {
    const guint x = i % 37, y = i / 37;
    float *pair = (float *)pairs->host + 2 * i;
    pair[0] = (float)(36 - x);
    pair[1] = (float)y;
    if (i % 3 == 0)
      pair[i % 2] = wild[i % G_N_ELEMENTS(wild)];
    rig_set(out, &to, i, i % 3 ? rig_get(in, &from, y * 37 + 36 - x) : 0);
  }
  mirror_upload(pairs);
  const ClpVideoFrame src = frame_of(&from), dst = frame_of(&to);
  ASSERT_OK(
      clp_remap(rig_context, &src, &dst, &(ClpPlane){.mem = pairs->mem}, NULL, NULL, &rig_error));
  mirror_assert_same(out);
}
GST_END_TEST

static void assert_refused(gboolean ok, const char *name) {
  g_autoptr(GError) error = g_steal_pointer(&rig_error);
  fail_unless(!ok && g_error_matches(error, CLP_ERROR, CLP_ERROR_ARGUMENT) &&
                  g_str_has_prefix(error->message, name),
              "a bad %s gave: %s", name, error ? error->message : "no error");
}

static void assert_not_planned(ClpVideoFrame src, ClpVideoFrame dst, ClpConvert params,
                               const char *name) {
  assert_refused(clp_converter_new(rig_context, &src, &dst, &params, &rig_error) != NULL, name);
}

GST_START_TEST(bad_arguments_are_refused_by_name) {
  g_autoptr(Mirror) in = mirror_new(16 * 8 * 3 / 2);
  g_autoptr(Mirror) out = mirror_new(16 * 8 * 3 / 2);
  const ClpVideoFrame src = {CLP_FORMAT_NV12, 16, 8, .plane[0].mem = in->mem},
                      dst = {CLP_FORMAT_I420, 16, 8, .plane[0].mem = out->mem};
  const ClpConvert usual = {0};
  assert_not_planned((ClpVideoFrame){CLP_FORMAT_NV12, 0, .height = 8}, dst, usual, "src");
  assert_not_planned((ClpVideoFrame){CLP_FORMAT_NV12, 16, 8, .reserved[7] = 1}, dst, usual, "src");
  assert_not_planned(src, (ClpVideoFrame){CLP_FORMAT_I420 + 1, 16, .height = 8}, usual, "dst");
  assert_not_planned(src, (ClpVideoFrame){CLP_FORMAT_I420, 16, 8, .roi = {1, 0, 4, 4}}, usual,
                     "dst");
  assert_not_planned(src, dst, (ClpConvert){.method = CLP_SCALE_LANCZOS + 1}, "params");
  assert_refused(clp_converter_new_for_tensor(rig_context, &src, &(ClpTensor){4, .height = 4}, NULL,
                                              &rig_error) != NULL,
                 "params");

  g_autoptr(ClpConverter) converter = clp_converter_new(rig_context, &src, &dst, NULL, &rig_error);
  ClpVideoFrame shifted = dst, overlapping = dst, other = src;
  shifted.plane[0].offset = 1;
  overlapping.plane[0].mem = in->mem;
  other.full_range = TRUE;
  assert_refused(clp_convert(rig_context, &src, &shifted, converter, &rig_error), "dst");
  assert_refused(clp_convert(rig_context, &src, &overlapping, converter, &rig_error), "dst");
  assert_refused(clp_convert(rig_context, &other, &dst, converter, &rig_error), "src");
  assert_refused(clp_convert(rig_context, &src, &dst, NULL, &rig_error), "converter");
  assert_refused(clp_make_tensor(rig_context, &src, out->mem, 0, converter, &rig_error),
                 "converter");
  assert_refused(
      clp_histogram(
          rig_context,
          &(ClpImage){.mem = in->mem, .width = 16, .height = 8, .format = CLP_FORMAT_NV12},
          &(ClpArray){.mem = out->mem}, NULL, &rig_error),
      "src");
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(frames_are_denoised_in_turn) {
  g_autoptr(ClpDenoiser) denoiser = clp_denoiser_new(rig_context, &rig_error);
  g_autofree double *history = NULL;
  double noise;
  ASSERT_OK(clp_denoiser_read_noise(denoiser, &noise, &rig_error));
  fail_unless_equals_float(noise, -1);
  for (guint32 frame = 0; frame < 4; frame++) {
    /* The third restarts because it is told to, and the fourth for its size. */
    g_autoptr(TestImage) input = test_image_generate(GST_VIDEO_FORMAT_NV12, frame < 3 ? 42 : 20, 22,
                                                     TEST_CONTENT_PHOTO, frame);
    g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
    ClpVideoFrame src, dst;
    g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, CLP_FORMAT_NV12, &src);
    g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, CLP_FORMAT_NV12, &dst);
    ASSERT_OK(clp_denoise(rig_context, &src, &dst, denoiser,
                          &(ClpDenoise){20, 2, .restart = frame == 2}, &rig_error));
    if (frame >= 2)
      g_clear_pointer(&history, g_free);
    ref_denoise_next(&(RefJob){"noise=40", input, expected, 0}, &history);
    g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_TIGHT);
    test_assert_image_near(actual, expected, 1, "clp_denoise");
    mirror_assert_same(in);

    assert_refused(clp_denoise(rig_context, &src, &src, denoiser, NULL, &rig_error), "dst");
    assert_refused(clp_denoise(rig_context, &src, &dst, NULL, NULL, &rig_error), "denoiser");
    assert_refused(
        clp_denoise(rig_context, &src, &dst, denoiser, &(ClpDenoise){.noise = NAN}, &rig_error),
        "params->noise");
    assert_refused(
        clp_denoise(rig_context, &src, &dst, denoiser, &(ClpDenoise){.strength = -1}, &rig_error),
        "params->strength");
  }
  ASSERT_OK(clp_denoiser_read_noise(denoiser, &noise, &rig_error));
  fail_unless_equals_float(noise, 20);
}
GST_END_TEST

GST_START_TEST(areas_are_hidden) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_NV12, 42, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, CLP_FORMAT_NV12, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, CLP_FORMAT_NV12, &dst);
  const ClpArea areas[] = {{-3, 5, 30, 40}, {33, 1, 5, 5}};
  ASSERT_OK(clp_redact(rig_context, &src, &dst, areas, 2, NULL, &rig_error));
  ref_redact(&(RefJob){"margin=0 rectangles=-3,5,30,40;33,1,5,5", input, expected, 0});
  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_TIGHT);
  test_assert_image_near(actual, expected, 1, "clp_redact");

  assert_refused(clp_redact(rig_context, &src, &src, areas, 2, NULL, &rig_error), "dst");
  assert_refused(clp_redact(rig_context, &src, &dst, NULL, 2, NULL, &rig_error), "areas");
  const ClpRedact bad[] = {{.method = 3}, {.cells = 65}, {.margin = NAN}, {.reserved[3] = 1}};
  for (guint i = 0; i < G_N_ELEMENTS(bad); i++)
    assert_refused(clp_redact(rig_context, &src, &dst, areas, 2, &bad[i], &rig_error), "params");
}
GST_END_TEST

static gboolean filter(int which, const ClpVideoFrame *src, const ClpVideoFrame *dst) {
  switch (which) {
  case 0:
    return clp_blur(rig_context, src, dst, &(ClpBlur){.method = CLP_BLUR_MEDIAN, .size = 3},
                    &rig_error);
  case 1:
    return clp_sharpen(rig_context, src, dst,
                       &(ClpSharpen){.channels = CLP_FILTER_LUMA, .amount = 2, .sigma = 1.5},
                       &rig_error);
  case 2:
    return clp_morphology(rig_context, src, dst, &(ClpMorphology){.operation = CLP_OPEN, .size = 7},
                          &rig_error);
  default:
    return clp_edges(rig_context, src, dst, &(ClpEdges){.channels = CLP_FILTER_LUMA, .gain = 0.5},
                     &rig_error);
  }
}

GST_START_TEST(filters_give_what_the_elements_do) {
  static const char *const settings[] = {"method=median size=3", "amount=2 sigma=1.5",
                                         "operation=open size=7", "gain=0.5"};
  static const RefFunction references[] = {ref_blur, ref_sharpen, ref_morphology, ref_edges};
  g_autoptr(TestImage) input =
      test_image_generate(formats[__i__].gst, 41, 22, TEST_CONTENT_PHOTO, 1);
  g_autoptr(TestImage) expected = test_image_new_for_info(&input->info);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, formats[__i__].clp, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_PADDED, formats[__i__].clp, &dst);
  ASSERT_OK(filter(__i__, &src, &dst));
  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_PADDED);
  references[__i__](&(RefJob){settings[__i__], input, expected, 0});
  test_assert_image_near(actual, expected, references[__i__] == ref_sharpen, settings[__i__]);
  mirror_assert_same(in);
}
GST_END_TEST

static int reflected(int i, int size) {
  const int place = ABS(i) % (2 * size - 2);
  return MIN(place, 2 * size - 2 - place);
}

/* Weights of a few bits make every sum exact, so every byte of the buffer can be compared. */
GST_START_TEST(convolution_uses_the_callers_weights) {
  const ClpFormat format = __i__ / 2 ? CLP_FORMAT_RGBA16 : CLP_FORMAT_RGB8;
  const int width = 67, height = 9, lanes = (int)rig_lanes(format),
            most = (1 << rig_bits(format)) - 1;
  const int columns = __i__ / 2 ? 31 : 4, rows = __i__ / 2 ? 30 : 3;
  float across[31], down[31], weights[31 * 31];
  for (int i = 0; i < 31; i++) {
    across[i] = (float)(i * 7 % 5 - 1) / (__i__ / 2 ? 32 : 2);
    down[i] = i < 2 ? 0.5F - (float)i : (float)(i == rows - 1);
  }
  for (int i = 0; i < columns * rows; i++)
    weights[i] = across[i % columns] * down[i / columns];
  weights[1] += __i__ % 2 ? 0 : 0.25F;
  ClpImage from, to;
  g_autoptr(Mirror) in = rig_image_new(&from, format, width, height, 3);
  g_autoptr(Mirror) out = rig_image_new(&to, format, width, height, 2);
  const ClpVideoFrame src = frame_of(&from), dst = frame_of(&to);
  const ClpConvolution general = {
      .width = columns, .height = rows, .weights = weights, .offset = -7};
  const ClpConvolution separable = {
      .width = columns, .height = rows, .across = across, .down = down, .offset = -7};
  ASSERT_OK(clp_convolve(rig_context, &src, &dst, __i__ % 2 ? &separable : &general, &rig_error));

  for (int i = 0; i < width * height * lanes; i++) {
    double sum = -7.0 * most / 255;
    for (int tap = 0; tap < columns * rows; tap++) {
      const int x = reflected(i / lanes % width + tap % columns - columns / 2, width);
      const int y = reflected(i / lanes / width + tap / columns - rows / 2, height);
      sum += weights[tap] * (double)rig_get(in, &from, (y * width + x) * lanes + i % lanes);
    }
    rig_set(out, &to, i,
            i % lanes == 3 ? rig_get(in, &from, i) : (guint)lrint(CLAMP(sum, 0, most)));
  }
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(bad_filters_are_refused_by_name) {
  ClpImage images[3];
  g_autoptr(Mirror) in = rig_image_new(&images[0], CLP_FORMAT_GRAY8, 16, 8, 0);
  g_autoptr(Mirror) out = rig_image_new(&images[1], CLP_FORMAT_GRAY8, 16, 8, 0);
  g_autoptr(Mirror) other = rig_image_new(&images[2], CLP_FORMAT_GRAY8, 16, 9, 0);
  const ClpVideoFrame src = frame_of(&images[0]), dst = frame_of(&images[1]),
                      higher = frame_of(&images[2]);
  const float weights[] = {1, NAN};
#define REFUSED(call, name, ...)                                                                   \
  assert_refused(call(rig_context, &src, &dst, __VA_ARGS__, &rig_error), name)
  assert_refused(filter(0, &src, &src), "dst");
  assert_refused(filter(2, &src, &higher), "dst");
  assert_refused(filter(3, NULL, &dst), "src");
  REFUSED(clp_blur, "params", NULL);
  REFUSED(clp_blur, "params->sigma", &(ClpBlur){.sigma = NAN});
  REFUSED(clp_blur, "params->method", &(ClpBlur){.method = 4});
  REFUSED(clp_blur, "params->channels", &(ClpBlur){.channels = 2});
  REFUSED(clp_blur, "params->size", &(ClpBlur){.method = CLP_BLUR_BOX, .size = 4});
  REFUSED(clp_blur, "params->size", &(ClpBlur){.method = CLP_BLUR_MEDIAN, .size = 17});
  REFUSED(clp_sharpen, "params->sigma", &(ClpSharpen){.sigma = 201});
  REFUSED(clp_sharpen, "params", &(ClpSharpen){.reserved[3] = 1});
  REFUSED(clp_morphology, "params->size", &(ClpMorphology){0});
  REFUSED(clp_morphology, "params->size", &(ClpMorphology){.shape = CLP_SHAPE_CROSS, .size = 33});
  REFUSED(clp_edges, "params->low_threshold",
          &(ClpEdges){.method = CLP_EDGES_CANNY, .low_threshold = -1});
  REFUSED(clp_convolve, "params->width", &(ClpConvolution){.width = 32, .height = 1});
  REFUSED(clp_convolve, "params->down",
          &(ClpConvolution){.width = 1, .height = 1, .across = weights});
  REFUSED(clp_convolve, "params->weights[1]",
          &(ClpConvolution){.width = 2, .height = 1, .weights = weights});
#undef REFUSED
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(bad_warps_are_refused_by_name) {
  g_autoptr(Mirror) in = mirror_new(64);
  g_autoptr(Mirror) out = mirror_new(64 * 8);
  const ClpVideoFrame src = {CLP_FORMAT_GRAY8, 8, 8, .plane[0].mem = in->mem},
                      dst = {CLP_FORMAT_GRAY8, 8, 8, .plane[0].mem = out->mem};
  const ClpLens lens = {.matrix = {9, 0, 4, 0, 9, 4, 0, 0, 1}}, blind = {.matrix[8] = 1};
  ClpContext *context = rig_context;
  GError **error = &rig_error;
  assert_refused(clp_remap(context, &src, &dst, NULL, NULL, NULL, error), "map_x");
  assert_refused(clp_remap(context, &src, &dst, &src.plane[0], NULL, NULL, error), "map_x");
  assert_refused(clp_remap(context, &src, &dst, &dst.plane[0], NULL, NULL, error), "dst");
  assert_refused(clp_warp_perspective(context, &src, &src, lens.matrix, NULL, error), "dst");
  assert_refused(clp_warp_perspective(context, &src, &dst, blind.matrix, NULL, error), "matrix");
  assert_refused(clp_undistort(context, &src, &dst, &blind, NULL, NULL, error), "lens");
  assert_refused(clp_undistort(context, &src, &dst, &lens, blind.matrix, NULL, error),
                 "new_matrix");
  assert_refused(
      clp_undistort(context, &src, &dst, &lens, NULL, &(ClpWarp){.method = CLP_SCALE_AREA}, error),
      "params");
  assert_refused(
      clp_undistort(context, &src, &dst, &lens, NULL, &(ClpWarp){.border = {255}}, error),
      "params");
  mirror_assert_same(out);
}
GST_END_TEST

GST_START_TEST(a_mosaic_is_developed) {
  g_autoptr(TestImage) input =
      test_image_generate(GST_VIDEO_FORMAT_GRAY16_LE, 41, 22, TEST_CONTENT_NOISE, 1);
  g_autoptr(TestImage) expected = test_image_new(GST_VIDEO_FORMAT_I420, 41, 22);
  ClpVideoFrame src, dst;
  g_autoptr(Mirror) in = mirror_of(input, TEST_LAYOUT_PADDED, CLP_FORMAT_GRAY16, &src);
  g_autoptr(Mirror) out = mirror_of(expected, TEST_LAYOUT_TIGHT, CLP_FORMAT_I420, &dst);
  const ClpDebayer params = {CLP_BAYER_GBRG, .black_level = 900, .red_gain = 1.5,
                             .matrix = {{1.2, -0.2, 0}, {0, 1, 0}, {0.1, 0.2, 0.7}},
                             .curve = CLP_CAMERA_SRGB};
  ASSERT_OK(clp_debayer(rig_context, &src, &dst, &params, &rig_error));
  g_autoptr(TestImage) actual = image_in(out, expected, TEST_LAYOUT_TIGHT);
  ref_debayer(&(RefJob){"pattern=gbrg black-level=900 red-gain=1.5 transfer=srgb "
                        "matrix=1.2,-0.2,0,0,1,0,0.1,0.2,0.7",
                        input, expected, 0});
  test_assert_image_near(actual, expected, 1, "clp_debayer");

  const struct {
    ClpDebayer params;
    const char *name;
  } bad[] = {{{.pattern = 4}, "pattern"},
             {{.black_level = 65535}, "black_level"},
             {{.white_level = 65536}, "white_level"},
             {{.gain = NAN}, "gain"},
             {{.matrix = {{INFINITY}}}, "matrix"},
             {{.reserved = {1}}, "reserved"}};
  for (guint i = 0; i < G_N_ELEMENTS(bad); i++) {
    g_autoptr(GError) error = NULL;
    fail_if(clp_debayer(rig_context, &src, &dst, &bad[i].params, &error));
    fail_unless(strstr(error->message, bad[i].name) != NULL, "%s", error->message);
  }
  fail_if(clp_debayer(rig_context, &dst, &src, &params, NULL));
  dst.roi.width = 40;
  fail_if(clp_debayer(rig_context, &src, &dst, &params, NULL));
}
GST_END_TEST

GST_START_TEST(a_colour_matrix_works_in_place) {
  static const float matrix[3][4] = {{0, 2, 0, -50}, {1, 1, -1, 0}, {-1, 0, 0, 255}};
  ClpImage image;
  g_autoptr(Mirror) mirror = rig_image_new(&image, CLP_FORMAT_BGRA8, 37, 5, 3);
  ASSERT_OK(clp_colour_matrix(rig_context, &image, &image, matrix, &rig_error));
  for (guint i = 0; i < rig_count_samples(&image); i += 4) {
    const int blue = (int)rig_get(mirror, &image, i), green = (int)rig_get(mirror, &image, i + 1);
    const int red = (int)rig_get(mirror, &image, i + 2);
    rig_set(mirror, &image, i, 255 - red);
    rig_set(mirror, &image, i + 1, CLAMP(red + green - blue, 0, 255));
    rig_set(mirror, &image, i + 2, CLAMP(2 * green - 50, 0, 255));
  }
  mirror_assert_same(mirror);
  fail_if(clp_colour_matrix(rig_context, &image, &image, NULL, NULL));
  image.format = CLP_FORMAT_GRAY8;
  fail_if(clp_colour_matrix(rig_context, &image, &image, matrix, NULL));
}
GST_END_TEST

static Suite *make_suite(void) {
  Suite *suite = suite_create("clprim-frames");
  TCase *tcase = test_add_case(suite, "frames");
  tcase_add_loop_test(tcase, a_roi_is_converted_and_scaled, 0, G_N_ELEMENTS(formats) - 1);
  tcase_add_loop_test(tcase, nothing_outside_the_written_roi_changes, 0, 2);
  tcase_add_test(tcase, a_tensor_lands_at_its_offset);
  tcase_add_test(tcase, bad_arguments_are_refused_by_name);
  tcase_add_loop_test(tcase, filters_give_what_the_elements_do, 0, 4);
  tcase_add_loop_test(tcase, convolution_uses_the_callers_weights, 0, test_is_small() ? 2 : 4);
  tcase_add_test(tcase, bad_filters_are_refused_by_name);
  tcase_add_test(tcase, frames_are_denoised_in_turn);
  tcase_add_test(tcase, areas_are_hidden);
  tcase_add_loop_test(tcase, warps_match_the_reference, 0, 4);
  tcase_add_test(tcase, wild_maps_give_the_border_and_stay_in_the_roi);
  tcase_add_test(tcase, bad_warps_are_refused_by_name);
  tcase_add_test(tcase, a_mosaic_is_developed);
  tcase_add_test(tcase, a_colour_matrix_works_in_place);
  return suite;
}

int main(int argc, char **argv) {
  return rig_run_suite(argc, argv, make_suite);
}
