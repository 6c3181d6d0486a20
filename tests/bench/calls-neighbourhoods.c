/* SPDX-License-Identifier: MIT */
/* libclprim's neighbourhood filters, on gray frames. */
#include "calls.h"

#define FRAME(on, buffer)                                                                          \
  (&(ClpVideoFrame){CLP_FORMAT_GRAY8, (on)->job->in.width, (on)->job->in.height,                   \
                    .plane[0].mem = (on)->buffer})

static bool blur(const Operands *on, ClpBlurMethod method) {
  ClpBlur params = {.method = method,
                    .sigma = method == CLP_BLUR_GAUSSIAN ? on->number : 2,
                    .size = (guint)on->number,
                    .sigma_color = 25};
  return clp_blur(on->context, FRAME(on, src), FRAME(on, dst), &params, bench_failure());
}

static bool gaussian(const Operands *on) {
  return blur(on, CLP_BLUR_GAUSSIAN);
}

static bool box(const Operands *on) {
  return blur(on, CLP_BLUR_BOX);
}

static bool median(const Operands *on) {
  return blur(on, CLP_BLUR_MEDIAN);
}

static bool bilateral(const Operands *on) {
  return blur(on, CLP_BLUR_BILATERAL);
}

static bool morphology(const Operands *on, ClpMorphologyOperation operation) {
  ClpMorphology params = {.operation = operation, .size = (guint)on->number};
  return clp_morphology(on->context, FRAME(on, src), FRAME(on, dst), &params, bench_failure());
}

static bool dilate_rect(const Operands *on) {
  return morphology(on, CLP_DILATE);
}

static bool open_rect(const Operands *on) {
  return morphology(on, CLP_OPEN);
}

static bool canny(const Operands *on) {
  ClpEdges params = {.method = CLP_EDGES_CANNY, .low_threshold = 50, .high_threshold = 150};
  return clp_edges(on->context, FRAME(on, src), FRAME(on, dst), &params, bench_failure());
}

const Recipe bench_recipes[] = {
    {"gaussian", .call = gaussian},
    {"box", .call = box},
    {"median", .call = median},
    {"bilateral", .call = bilateral},
    {"dilate_rect", .call = dilate_rect},
    {"open_rect", .call = open_rect},
    {"canny", .call = canny},
    {0},
};
