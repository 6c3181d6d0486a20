/* SPDX-License-Identifier: MIT */
/* Checks the ClpVideoFrame arguments of public calls, as arguments.h does the others. */
#pragma once

#include "common/image/arguments.h"

/* Gives the whole frame, without its planes, and its ROI. */
gboolean clp_describe_video(const char *name, const ClpVideoFrame *video, ClpFrame *frame,
                            ClpRect *roi, GError **error);

/* The same with its planes. Also checks `context`. */
gboolean clp_validate_video(ClpContext *context, const char *name, const ClpVideoFrame *video,
                            ClpAccess access, ClpFrame *frame, ClpRect *roi, GError **error);

/* Makes the ROI a frame of its own, for a call that must touch nothing outside it. */
gboolean clp_narrow_video(const char *name, ClpFrame *frame, ClpRect roi, GError **error);

/* Gives the ROI as a frame. It must start on a chroma sample. */
gboolean clp_validate_video_part(ClpContext *context, const char *name, const ClpVideoFrame *video,
                                 ClpAccess access, ClpFrame *part, GError **error);

/* No plane of `dst` shares a byte with another, or with one of `src`. */
gboolean clp_validate_frames_apart(const ClpFrame *dst, const ClpFrame *src, GError **error);

/* The arguments "src" and "dst": one format and size, and no shared byte. Gives their ROIs as
 * frames. */
gboolean clp_validate_video_pair(ClpContext *context, const ClpVideoFrame *src,
                                 const ClpVideoFrame *dst, ClpFrame *in, ClpFrame *out,
                                 GError **error);
