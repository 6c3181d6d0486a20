/* SPDX-License-Identifier: MIT */
/* What the manual says each element does to one frame, in plain C. Nothing here is shared
 * with the product, defaults included. */
#pragma once

#include "test-image.h"

/* A real-valued result this near to a tie may round either way. */
#define REF_TIE_MARGIN 0.02

typedef struct {
  const char *settings; /* as in a launch line: "mode=trunc threshold=9" */
  const TestImage *input;
  TestImage *output; /* already has its format and size */
  int tie_side;      /* -1 or 1: which way results near a tie go */
} RefJob;

typedef void (*RefFunction)(const RefJob *job);

void ref_identity(const RefJob *job);
void ref_threshold(const RefJob *job);
/* Curves only, and the per-channel ones only in RGB. */
void ref_lut(const RefJob *job);
void ref_histeq(const RefJob *job);
void ref_levels(const RefJob *job);
void ref_clahe(const RefJob *job);
void ref_blur(const RefJob *job);
void ref_sharpen(const RefJob *job);
void ref_morphology(const RefJob *job);
void ref_edges(const RefJob *job);
/* The palettes that the docs spell out: iron, white-hot and black-hot. */
void ref_colormap(const RefJob *job);
/* With no dither, and from HDR only with BT.2020's primaries and the usual peak. */
void ref_convert(const RefJob *job);
/* For the first frame of a stream, with a `noise` that is given. */
void ref_denoise(const RefJob *job);
/* For a frame with no metas. */
void ref_redact(const RefJob *job);

/* Each of a stream's frames in turn. Start with `*history` NULL, and g_free() it at the end. */
void ref_denoise_next(const RefJob *job, double **history);

typedef struct {
  gint64 x, y, width, height;
} RefBox;

/* With these regions, besides the rectangles. */
void ref_redact_regions(const RefJob *job, const RefBox *regions, int count);
/* With square pixels, a weak k1 and k2, and no file, alpha or corners. */
void ref_warp(const RefJob *job);
/* With white-balance=auto, these two hold for a first frame. */
void ref_debayer(const RefJob *job);
void ref_balance(const RefJob *job);

/* Fails the test unless `actual` is what the element makes of `input`. */
void ref_assert_output(RefFunction function, const char *settings, const TestImage *input,
                       const TestImage *actual);
/* Runs one frame through the element and checks the result, which it returns. */
TestImage *ref_check_element(const char *element, RefFunction function, const char *settings,
                             const TestImage *input);
/* Fails the test unless `stats` holds clstats' numbers for `input`. */
void ref_assert_stats(const char *settings, const TestImage *input, const GstStructure *stats);

/* Fails the test unless `output` is cltensor's tensor and meta for `input`. */
void ref_assert_tensor(const char *settings, const TestImage *input, GstSample *output);
/* The same for bare values. `placement` is the scale and then the offset, each x before y. */
void ref_assert_tensor_data(const char *settings, const TestImage *input, GstBuffer *data,
                            const double placement[4]);

/* clthreshold's global T for the first component. */
int ref_global_threshold(const char *settings, const TestImage *input);

/* For the references themselves. A later setting overrides an earlier one. */
char *ref_text(const char *settings, const char *name, const char *fallback);
double ref_number(const char *settings, const char *name, double fallback);
gboolean ref_is(const char *settings, const char *name, const char *value);
/* A property that is a level: -1 gives `fallback`, and too much gives `maximum`. */
int ref_level(const char *settings, const char *name, int fallback, int maximum);
/* Rounds a value that the product can only approximate. */
int ref_round_inexact(const RefJob *job, double value);
/* An input level on the output's scale. */
double ref_pass_on(const RefJob *job, double level);
