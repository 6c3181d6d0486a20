/* SPDX-License-Identifier: MIT */
/* Gives a suite a cache that starts empty. PoCL keeps its warm one, so compiling stays quick. */
#pragma once

#include "tests/pipelines/pipeline.h"

/* As test_run_suite(), on PoCL alone. The temporary folder is the suite's own too. */
int run_with_own_cache(int argc, char **argv, Suite *(*make_suite)(void));

/* Removes everything from our cache. */
void empty_cache(void);
