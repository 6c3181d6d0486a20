/* SPDX-License-Identifier: MIT */
/* What the shared suites know of each element. An element joins them with its name in meson.build,
 * and a file NAME.c that defines `const Subject NAME_subjects[]`, ending with {0}. */
#pragma once

#include "reference.h"

/* One path through an element. Leave out what does not apply. */
typedef struct {
  /* One setting, as a launch line, for the tests of pipelines, faults and endurance. */
  const char *launch;
  const char *name;
  const char *element; /* filled in from the list */

  /* The pixels that must come out. NULL if the output is no video. */
  RefFunction reference;
  /* How far they may be off, at 8 bits. Other depths get as large a share of their range. */
  int tolerance;
  gboolean jumps; /* by more than that at a threshold, so either side of a tie is right */
  /* Fails the test if the rest of the output is wrong: its metas, or a tensor. */
  void (*check)(const char *settings, const TestImage *input, GstSample *output);

  /* For the conformance suite, NULL-terminated. "{0.25}" stands for a quarter of the input's
   * maximum. The first also runs at the large sizes, and the first two must between them launch
   * every kernel. */
  const char *const *settings;
  struct {
    const char *property;
    double values[2];
  } animation;           /* changes the result of the first settings */
  gboolean has_channels; /* each setting runs with channels=luma and channels=each */
  gboolean every_format; /* it stands for load and store code that elements share */

  /* Lists of formats end with UNKNOWN. */
  const GstVideoFormat *input_formats;  /* if it does not take them all */
  const GstVideoFormat *output_formats; /* if the output has not the input's format */
  const char *output_caps;              /* such as "other/tensors", if the output is no video */
  /* The size that downstream asks for, if it is not the input's. */
  void (*output_size)(const char *settings, const TestImage *input, int *width, int *height);

  gboolean is_slow;        /* only a thorough run has it */
  gboolean passes_through; /* the input's memory goes on */
  gboolean moves_regions;  /* a region's meta comes out elsewhere */
  gboolean stateful;       /* the reference holds only for the first frame after a flush */
} Subject;

/* NULL-terminated. */
extern const char *const element_names[];

int count_subjects(void);
const Subject *subject_at(int index);

/* Settings number `index`, with levels for `image`. */
char *subject_settings(const Subject *subject, int index, const TestImage *image, gboolean each);
int subject_count_settings(const Subject *subject);

/* Fails the test unless `actual` is what the reference makes of `input`. */
void subject_assert_output(const Subject *subject, const char *settings, const TestImage *input,
                           const TestImage *actual);
