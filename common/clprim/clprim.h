/* SPDX-License-Identifier: MIT */
/* libclprim: image and array primitives on OpenCL buffers.
 *
 * A C pointer is always host memory and a cl_mem always device memory. A primitive checks its
 * arguments, queues its work on the context's queue and returns; it runs after what the caller
 * queued before it, and before what the caller queues next. On bad arguments it returns FALSE with
 * a GError that names the argument, and has queued nothing.
 *
 * Thread safety: each header states its own. */
#pragma once

#include <clprim/blobs.h>
#include <clprim/clahe.h>
#include <clprim/context.h>
#include <clprim/convert.h>
#include <clprim/cube.h>
#include <clprim/cuda.h>
#include <clprim/curve.h>
#include <clprim/denoise.h>
#include <clprim/error.h>
#include <clprim/filter.h>
#include <clprim/frame.h>
#include <clprim/histogram.h>
#include <clprim/image.h>
#include <clprim/motion.h>
#include <clprim/raw.h>
#include <clprim/redact.h>
#include <clprim/scan.h>
#include <clprim/scratch.h>
#include <clprim/statistics.h>
#include <clprim/table.h>
#include <clprim/tensor.h>
#include <clprim/threshold.h>
#include <clprim/warp.h>
