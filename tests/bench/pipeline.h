/* SPDX-License-Identifier: MIT */
#pragma once

#include "job.h"

/* As bench_open(), but the elements create their own context, as they do under gst-launch. */
Contender *bench_open_standalone(const Job *job);
