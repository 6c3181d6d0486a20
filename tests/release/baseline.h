/* SPDX-License-Identifier: MIT */
/* What the last release did, as named facts about subjects, in baseline/NAME.ini. A test notes what
 * is so now. New facts pass, and a stored one that is gone or differs fails. */
#pragma once

#include "test-support.h"

void baseline_note(const char *subject, const char *fact, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Levels that may each be 1 off the stored ones. */
void baseline_note_near(const char *subject, const char *fact, const int *levels, gsize count);
/* Adds a word to a list that may grow. */
void baseline_note_among(const char *subject, const char *fact, const char *word);

/* Reads the stored facts. Call it before the suite runs. */
void baseline_open(const char *name);
/* Prints every difference and fails the test if there is one. With CLFILTERS_RENEW_BASELINES set,
 * it stores the noted facts instead. Only subjects that contain `only` count, unless it is NULL. */
void baseline_check(const char *only);
