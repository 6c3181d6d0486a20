/* SPDX-License-Identifier: MIT */
/* How an element gets on with neighbours that keep frames in another API's device memory, such as
 * CUDA's. Thread safety: any thread, with none of the element's locks held. */
#pragma once

#include "gst/cl/importer.h"

/* Adds to `caps` whatever of `plain`, which has no memory features, such memory can hold. */
void gst_cl_caps_append_foreign(GstCaps *caps, GstCaps *plain);

/* The structures of `caps` that are in the importer's memory, or for NULL, in nobody's. */
GstCaps *gst_cl_caps_of_importer(GstCaps *caps, const GstCLImporter *importer);

/* Takes such memory out of the answer to a caps query if it does not suit `device`, or in any case
 * for NULL. NVIDIA's decoders choose it whenever it is listed. It stays unless the asker has named
 * another that will do. */
void gst_cl_foreign_withhold(GstQuery *answered, const ClpDeviceInfo *device);

/* The importer whose memory the output should be in, or NULL: one that `choices` insists on, or one
 * that suits the device and whose element is the next to use the frames. */
const GstCLImporter *gst_cl_foreign_for_output(GstElement *element, GstCaps *choices,
                                               const ClpDeviceInfo *device);

/* For a context query that passes an element which writes frames of its own: the elements before
 * that one are not the ones to feed whoever answers. */
void gst_cl_foreign_note_passing(GstQuery *query);

/* The selector of another OpenCL device than `device`, if the neighbours' frames are there. */
char *gst_cl_foreign_better_device(GstElement *element, const ClpDeviceInfo *device);

/* A pool on the pipeline's context of that API, which is made if there is none. */
GstBufferPool *gst_cl_foreign_pool(GstElement *element, const GstCLImporter *importer,
                                   const ClpDeviceInfo *device, GError **error);
