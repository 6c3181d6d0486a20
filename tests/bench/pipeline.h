/* SPDX-License-Identifier: MIT */
#pragma once

#include "job.h"

/* As bench_open(), but the elements create their own context, as they do under gst-launch. */
Contender *bench_open_standalone(const Job *job);

/* For a pipeline whose results are messages and metas: its sink maps no frame while it is timed. */
void bench_leave_frames_unread(Contender *self);
