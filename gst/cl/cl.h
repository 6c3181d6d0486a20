/* SPDX-License-Identifier: MIT */
/* libgstcl: lets an application share an OpenCL context and device frames with a pipeline. */
#pragma once

#include <gst/cl/context.h>
#include <gst/cl/memory.h>
