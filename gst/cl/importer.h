/* SPDX-License-Identifier: MIT */
/* Another API's device memory, which frames can come from and go to with no trip through the host.
 * Thread safety: any thread. */
#pragma once

#include "memory-private.h"

typedef struct {
  const char *feature, *memory_type;
  const char *formats;      /* that such memory can hold, as a list for caps */
  const char *context_type; /* of the GstContext that the API's elements share */
  ClpBufferKind storage;    /* what `import` gives and `export` takes */

  /* Whether the device is of the API's kind. It calls no driver. */
  gboolean (*suits)(const ClpDeviceInfo *device);

  /* Whether `theirs`, a context of that type, is on this device. */
  gboolean (*is_on)(GstContext *theirs, const ClpDeviceInfo *device);

  /* Whether `import` and `export` work for this memory. If not, the error says why. */
  gboolean (*reaches)(GstMemory *memory, ClpContext *context, GError **error);

  /* The memory's bytes, in a buffer that does not need the memory any more. */
  ClpBuffer *(*import)(GstMemory *memory, ClpContext *context, GError **error);

  /* Puts `frame`, which lies in `from`, in a buffer from one of these pools, and waits for that. */
  gboolean (*export)(ClpBuffer *from, const ClpFrame *frame, GstBuffer *to, GError **error);

  /* A context for a pipeline that has none, if it can be on this device. */
  GstContext *(*new_context)(const ClpDeviceInfo *device, GError **error);

  /* Its buffers have one memory and a GstVideoMeta. */
  GstBufferPool *(*new_pool)(GstContext *theirs);
} GstCLImporter;

/* Those that were built in, and then NULL. */
extern const GstCLImporter *const gst_cl_importers[];

/* The one for a structure of `caps`, or NULL. */
const GstCLImporter *gst_cl_importer_for_caps(const GstCaps *caps, guint index);

/* The one that reaches a buffer's memory, or NULL. If one should and cannot, the log says why, once
 * for each context. */
const GstCLImporter *gst_cl_importer_for_buffer(GstBuffer *buffer, GstCLContext *context);
