/* SPDX-License-Identifier: MIT */
/* One setting of each element, and of each path through one, with the result that it must give. */
#pragma once

#include "reference.h"

typedef struct {
  const char *launch; /* the element and its settings, in a launch line */
  RefFunction reference;
  gboolean passes_through;
} Filter;

extern const Filter filters[];
extern const int n_filters;

/* The README's chain of three, as one. */
extern const Filter main_chain;
/* The cheapest one. */
extern const Filter fixed_threshold;

/* What the filter makes of `input`, in the same format. */
TestImage *filter_expect(const Filter *filter, const TestImage *input);
void filter_assert_output(const Filter *filter, const TestImage *input, const TestImage *actual);
