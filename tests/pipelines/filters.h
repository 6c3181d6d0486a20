/* SPDX-License-Identifier: MIT */
/* The subjects that fit anywhere in a line of video: they take any frame, and give one like it that
 * depends on no other. */
#pragma once

#include "subjects.h"

typedef Subject Filter;

/* Filled in before main(). */
extern const Filter *filters;
extern int n_filters;

/* The README's chain of three, as one. */
extern const Filter main_chain;
/* The cheapest one. */
extern const Filter fixed_threshold;

gboolean subject_is_filter(const Subject *subject);

/* Any subject's launch line, with the caps that it needs on each side, to follow videotestsrc.
 * `format` is used if the subject takes them all. */
char *subject_line(const Subject *subject, const char *format, int width, int height);

/* What the filter makes of `input`, in the same format. */
TestImage *filter_expect(const Filter *filter, const TestImage *input);
void filter_assert_output(const Filter *filter, const TestImage *input, const TestImage *actual);
