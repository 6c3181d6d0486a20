/* SPDX-License-Identifier: MIT */
/* What other drivers do and PoCL does not, acted out on top of it. Thread safety: any thread. */
#pragma once

#include "ledger.h"

/* A map that does not block gives a copy, which arrives with its event. Kernels see what is written
 * there only after the unmap, and then the copy is freed. PoCL would forgive every misuse. */
void *quirk_map_a_copy(cl_command_queue queue, cl_mem mem, cl_map_flags flags, size_t offset,
                       size_t size, cl_event *event, cl_int *status);
gboolean quirk_is_a_mapped_copy(const void *host);
cl_int quirk_unmap_the_copy(cl_command_queue queue, cl_mem mem, void *host, cl_event *event);

/* Takes the bytes at once, and writes them a while later. */
cl_int quirk_write_late(cl_command_queue queue, cl_mem mem, size_t offset, size_t size,
                        const void *from, cl_event *event);

/* `source` as the device of `context` will understand it. */
char *quirk_misread(cl_context context, const char *source);

/* TRUE if test_shim_pose_as_nvidia() has an answer to this question of clGetDeviceInfo(). */
gboolean quirk_answer_as_nvidia(cl_device_id device, cl_device_info question, void *answer);
