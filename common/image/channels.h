/* SPDX-License-Identifier: MIT */
/* Takes a frame's channels out into planes of their own, as clp_layout_planar() describes them, and
 * puts changed ones back. `channels` is LUMA or EACH, and the one channel of RGB is its gray value.
 * Thread safety: any thread. */
#pragma once

#include "common/image/frame.h"

/* Whether the channels are such planes already. Their samples may then exceed the depth. */
gboolean clp_channels_are_planar(const ClpLayout *layout, ClpChannels channels);

/* A frame for the channels of `frame`: its own planes if they will do, else new ones in `*storage`,
 * which the caller unrefs once its launches are queued. */
gboolean clp_channels_prepare(ClpContext *context, const ClpFrame *frame, ClpChannels channels,
                              ClpFrame *planes, ClpBuffer **storage, GError **error);

/* The same, and new ones are filled. */
gboolean clp_channels_split(const ClpPass *pass, const ClpFrame *frame, ClpChannels channels,
                            ClpFrame *planes, ClpBuffer **storage, GError **error);

/* `out` is `in` with the channels in `planes`. If `colourless`, one channel alone makes the colour.
 */
gboolean clp_channels_join(const ClpPass *pass, const ClpFrame *in, const ClpFrame *planes,
                           gboolean colourless, const ClpFrame *out, GError **error);

/* Only the first component of `frame`, as gray. It must have its plane to itself. */
ClpFrame clp_frame_first_plane(const ClpFrame *frame);
