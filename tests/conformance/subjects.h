/* SPDX-License-Identifier: MIT */
/* What the conformance suite runs. An element joins with an entry in subjects.c, and with that
 * entry's name in meson.build. */
#pragma once

#include "reference.h"

typedef struct {
  const char *name;
  const char *element;
  RefFunction reference;
  /* NULL-terminated. "{0.25}" stands for a quarter of the input's maximum. The first also runs at
   * the large sizes, and the first two must between them launch every kernel. */
  const char *const *settings;
  struct {
    const char *property;
    double values[2];
  } animation; /* changes the result of the first settings */
  gboolean has_channels;
  gboolean passes_through;              /* and attaches statistics */
  const GstVideoFormat *output_formats; /* ends with UNKNOWN; NULL is the input's format */
} Subject;

extern const Subject subjects[];
extern const int n_subjects;

/* Settings number `index`, with levels for `image`. */
char *subject_settings(const Subject *subject, int index, const TestImage *image, gboolean each);
int subject_count_settings(const Subject *subject);
