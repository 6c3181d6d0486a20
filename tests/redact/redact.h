/* SPDX-License-Identifier: MIT */
/* What clredact's tests share. */
#pragma once

#include "reference.h"
#include "test-support.h"

typedef void (*AddBoxFunc)(GstBuffer *buffer, const char *type, RefBox box);

/* Marks some objects with `add`, and fails unless each is gone after a crop, a scale and `turn`. */
void assert_hidden_after_moving(AddBoxFunc add, int turn);

/* Takes `buffer`, which holds `input`. */
TestImage *redact_buffer(TestRunner *runner, const TestImage *input, GstBuffer *buffer);

void add_detection_tests(TCase *tcase);
