/* SPDX-License-Identifier: MIT */
/* What libclprim's suites share: a context on the caller's own queue, and buffers with a copy on
 * the host. A test writes what it expects into that copy and then compares every byte, so a stray
 * write anywhere in a buffer fails it. */
#pragma once

#include <clprim/clprim.h>

#include "test-support.h"

/* These live as long as the suite runs. */
extern cl_context rig_cl;
extern ClpContext *rig_context;

#define ASSERT_CL(status) fail_unless_equals_int(status, CL_SUCCESS)

/* Fails with the message unless `ok`. Pass `&rig_error` to the call. */
#define ASSERT_OK(ok) rig_assert_ok((ok) != 0, #ok)
extern _Thread_local GError *rig_error;
void rig_assert_ok(gboolean ok, const char *call);

typedef struct {
  cl_mem mem;
  size_t size;
  guint8 *host;
} Mirror;

/* Random bytes, the same on the device and the host. */
Mirror *mirror_new(size_t size);
void mirror_free(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_free)

void mirror_upload(const Mirror *mirror);
/* Waits for `rig_context`, and gives what the device holds. Free it with g_free(). */
void *mirror_download(const Mirror *mirror);
void mirror_assert_same(const Mirror *mirror);

/* Random bytes, exactly as many as clp_scratch_size() asks for. */
Mirror *rig_scratch_new(ClpLimits limits);

/* Makes `*image` an ROI of this size in a new buffer. `padding` 0 is a tight image; more adds as
 * many samples of offset and of row padding, and pixels on each side of the ROI. */
Mirror *rig_image_new(ClpImage *image, ClpFormat format, guint width, guint height, guint padding);

guint rig_bits(ClpFormat format);
guint rig_lanes(ClpFormat format);
guint rig_colours(ClpFormat format);

/* Samples of the ROI on the host, numbered row by row, with a pixel's lanes one after another. */
guint rig_count_samples(const ClpImage *image);
guint rig_get(const Mirror *mirror, const ClpImage *image, guint index);
void rig_set(Mirror *mirror, const ClpImage *image, guint index, guint value);

/* The whole of main(). */
int rig_run_suite(int argc, char **argv, Suite *(*make_suite)(void));
