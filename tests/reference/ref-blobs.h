/* SPDX-License-Identifier: MIT */
/* Connected objects, by flooding each in turn. */
#pragma once

#include "reference.h"

typedef struct {
  int number; /* from 1, in the order of the objects' first pixels */
  int area, x, y, width, height;
  double centroid_x, centroid_y;
} RefBlob;

/* The objects of the samples above `level`, as RefBlobs, largest first and then by number. Unless
 * it is NULL, `*numbers` gets each pixel's object or 0, to be freed with g_free(). */
GArray *ref_blobs(const TestComponent *picture, int level, int connectivity, int **numbers);

/* How many of them have `min_area`. */
guint ref_count_blobs(const GArray *blobs, guint min_area);

/* The buffer's GstVideoRegionOfInterestMetas of one type, by their ids. */
GPtrArray *ref_regions(GstBuffer *buffer, const char *type);
void ref_assert_region(const GstVideoRegionOfInterestMeta *region, const RefBlob *blob);
