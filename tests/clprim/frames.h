/* SPDX-License-Identifier: MIT */
/* What the suites of the calls that take a ClpVideoFrame share. */
#pragma once

#include "rig.h"

/* Puts the image on the device, and describes it in `frame`. */
Mirror *mirror_of(const TestImage *image, TestLayout layout, ClpVideoFrame *frame);
/* What the device now holds, in a mirror that was made of `like` in this layout. */
TestImage *image_in(const Mirror *mirror, const TestImage *like, TestLayout layout);

ClpVideoFrame frame_of(const ClpImage *image);

/* Fails the test unless the call failed, with a `rig_error` that starts with the argument's name.
 */
void assert_refused(gboolean ok, const char *name);
