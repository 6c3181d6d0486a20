/* SPDX-License-Identifier: MIT */
/* The subjects that go into pipelines. */
#pragma once

#include "subjects.h"

/* A subject that fits anywhere in a line of video: it takes any frame, and gives one like it that
 * depends on no other. */
typedef Subject Filter;

/* Every subject with a launch line: first the filters, then the others that give video, then the
 * rest. These are filled in before main(). */
extern const Subject *players;
extern const Filter *filters;
extern int n_filters, n_video_players, n_players;

/* The README's chain of three, as one. */
extern const Filter main_chain;
/* The cheapest one. */
extern const Filter fixed_threshold;

gboolean subject_is_filter(const Subject *subject);

/* `wanted` if the subject takes every format, or else the first that it takes. */
GstVideoFormat subject_format(const Subject *subject, GstVideoFormat wanted);
/* What must follow a scaler in a launch line to give it work on input of this size, or else "". */
char *subject_size_filter(const Subject *subject, int width, int height);
/* Any subject's launch line, with the caps that it needs on each side, to follow videotestsrc. */
char *subject_line(const Subject *subject, GstVideoFormat format, int width, int height);

/* What the filter makes of `input`, in the same format. */
TestImage *filter_expect(const Filter *filter, const TestImage *input);
void filter_assert_output(const Filter *filter, const TestImage *input, const TestImage *actual);
