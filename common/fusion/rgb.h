/* SPDX-License-Identifier: MIT */
/* The R, G and B of a YUV frame, as gray images with the levels of clp_layout_as_rgb(). The output
 * has the input's layout. Thread safety: any thread. */
#pragma once

#include "common/fusion/step.h"

/* Each goes through its table. */
ClpStep *clp_rgb_step_new(ClpTable *const tables[CLP_MAX_COLOURS]);

/* Makes planes for them, which the caller unrefs once its launches are queued. */
ClpBuffer *clp_rgb_prepare(ClpContext *context, const ClpFrame *frame, ClpFrame *planes,
                           GError **error);

/* The same, and fills them. */
ClpBuffer *clp_rgb_split(const ClpPass *pass, const ClpFrame *frame, ClpFrame *planes,
                         GError **error);

/* `out` gets the colours of `planes` and the alpha of `in`. */
gboolean clp_rgb_join(const ClpPass *pass, const ClpFrame *in, const ClpFrame *planes,
                      const ClpFrame *out, GError **error);
