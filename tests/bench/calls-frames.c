/* SPDX-License-Identifier: MIT */
/* libclprim's conversions, warps, tensors and denoising. */
#include <string.h>

#include "calls.h"

typedef struct {
  ClpVideoFrame src, dst;
  ClpConverter *converter;
} Conversion;

static ClpVideoFrame frame_of(const Shape *shape) {
  static const struct {
    const char *name;
    ClpFormat format;
  } formats[] = {{"GRAY16_LE", CLP_FORMAT_GRAY16},
                 {"RGB", CLP_FORMAT_RGB8},
                 {"BGRx", CLP_FORMAT_BGRA8},
                 {"NV12", CLP_FORMAT_NV12},
                 {"I420", CLP_FORMAT_I420}};
  ClpVideoFrame frame = {
      .format = CLP_FORMAT_GRAY8,
      .width = shape->width,
      .height = shape->height,
      .matrix = strstr(shape->caps, "bt601") ? CLP_MATRIX_BT601 : CLP_MATRIX_BT709,
      .chroma_site = CLP_CHROMA_CENTRE,
  };
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
    if (g_str_equal(formats[i].name, shape->format))
      frame.format = formats[i].format;
  return frame;
}

static void *keep(Conversion conversion) {
  return conversion.converter ? g_memdup2(&conversion, sizeof conversion) : NULL;
}

static void free_conversion(void *conversion) {
  clp_converter_unref(((Conversion *)conversion)->converter);
  g_free(conversion);
}

static void *new_conversion(const Job *job, ClpConvert params) {
  Conversion c = {.src = frame_of(&job->in), .dst = frame_of(&job->out)};
  c.converter = clp_converter_new(bench_context(), &c.src, &c.dst, &params, bench_failure());
  return keep(c);
}

static void *bilinear(const Job *job) {
  return new_conversion(job, (ClpConvert){.method = CLP_SCALE_BILINEAR});
}

static void *area(const Job *job) {
  return new_conversion(job, (ClpConvert){.method = CLP_SCALE_AREA});
}

static void *lanczos(const Job *job) {
  return new_conversion(job, (ClpConvert){.method = CLP_SCALE_LANCZOS});
}

static void *nearest_chroma(const Job *job) {
  return new_conversion(job, (ClpConvert){.chroma_resampler = CLP_RESAMPLE_NEAREST});
}

static void *clockwise(const Job *job) {
  return new_conversion(job, (ClpConvert){.turn = CLP_TURN_CLOCKWISE});
}

static void *new_tensor(const Job *job) {
  ClpTensor params = {.width = job->out.width,
                      .height = job->out.height,
                      .pad_value = TENSOR_PAD,
                      .std = {1, 1, 1}};
  Conversion c = {.src = frame_of(&job->in)};
  c.converter =
      clp_converter_new_for_tensor(bench_context(), &c.src, &params, NULL, bench_failure());
  return keep(c);
}

static bool convert(const Operands *on) {
  Conversion *c = on->state;
  c->src.plane[0].mem = on->src;
  c->dst.plane[0].mem = on->dst;
  return clp_convert(on->context, &c->src, &c->dst, c->converter, bench_failure());
}

static bool tensor(const Operands *on) {
  Conversion *c = on->state;
  c->src.plane[0].mem = on->src;
  return clp_make_tensor(on->context, &c->src, on->dst, 0, c->converter, bench_failure());
}

static void *new_denoiser(G_GNUC_UNUSED const Job *job) {
  return clp_denoiser_new(bench_context(), bench_failure());
}

static bool denoise(const Operands *on) {
  ClpVideoFrame src = frame_of(&on->job->in), dst = src;
  src.plane[0].mem = on->src;
  dst.plane[0].mem = on->dst;
  return clp_denoise(on->context, &src, &dst, on->state, NULL, bench_failure());
}

static void *new_frame(const Job *job) {
  ClpVideoFrame frame = frame_of(&job->in);
  return g_memdup2(&frame, sizeof frame);
}

static bool undistort(const Operands *on) {
  ClpVideoFrame src = *(ClpVideoFrame *)on->state, dst = src;
  double focal = LENS_FOCAL * src.width;
  ClpLens lens = {.matrix = {focal, 0, src.width / 2.0, 0, focal, src.height / 2.0, 0, 0, 1},
                  .distortion = {LENS_DISTORTION}};
  src.plane[0].mem = on->src;
  dst.plane[0].mem = on->dst;
  return clp_undistort(on->context, &src, &dst, &lens, NULL, NULL, bench_failure());
}

static bool debayer_with(const Operands *on, const ClpDebayer *params) {
  ClpVideoFrame src = frame_of(&on->job->in), dst = frame_of(&on->job->out);
  src.plane[0].mem = on->src;
  dst.plane[0].mem = on->dst;
  return clp_debayer(on->context, &src, &dst, params, bench_failure());
}

static bool debayer(const Operands *on) {
  return debayer_with(on, &(ClpDebayer){.method = CLP_DEMOSAIC_BILINEAR});
}

static bool develop(const Operands *on) {
  return debayer_with(on, &(ClpDebayer){.red_gain = RED_GAIN,
                                        .blue_gain = BLUE_GAIN,
                                        .method = CLP_DEMOSAIC_BILINEAR,
                                        .matrix = {SENSOR_MATRIX},
                                        .curve = CLP_CAMERA_BT709});
}

const Recipe bench_recipes[] = {
    {"denoise", denoise, new_denoiser, .free = (GDestroyNotify)clp_denoiser_free},
    {"bilinear", convert, bilinear, .free = free_conversion},
    {"area", convert, area, .free = free_conversion},
    {"lanczos", convert, lanczos, .free = free_conversion},
    {"nearest-chroma", convert, nearest_chroma, .free = free_conversion},
    {"linear-chroma", convert, bilinear, .free = free_conversion},
    {"clockwise", convert, clockwise, .free = free_conversion},
    {"tensor", tensor, new_tensor, .free = free_conversion},
    {"undistort", undistort, new_frame, .free = g_free},
    {.name = "debayer", .call = debayer},
    {.name = "develop", .call = develop},
    {0},
};
