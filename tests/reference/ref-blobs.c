/* SPDX-License-Identifier: MIT */
#include "ref-blobs.h"

#include <gst/check/gstcheck.h>

static RefBlob flood(const TestComponent *picture, int level, int connectivity, int start,
                     int number, int *numbers, int *stack) {
  int width = picture->width, height = picture->height, right = 0, bottom = 0, depth = 0;
  RefBlob blob = {.number = number, .x = width, .y = height};
  numbers[stack[depth++] = start] = number;
  while (depth > 0) {
    int pixel = stack[--depth], x = pixel % width, y = pixel / width;
    blob.area++;
    blob.centroid_x += x;
    blob.centroid_y += y;
    blob.x = MIN(blob.x, x);
    blob.y = MIN(blob.y, y);
    right = MAX(right, x);
    bottom = MAX(bottom, y);
    for (int v = MAX(y - 1, 0); v <= MIN(y + 1, height - 1); v++)
      for (int u = MAX(x - 1, 0); u <= MIN(x + 1, width - 1); u++) {
        int next = v * width + u;
        if ((connectivity == 8 || u == x || v == y) && !numbers[next] &&
            picture->samples[next] > level)
          numbers[stack[depth++] = next] = number;
      }
  }
  blob.width = right - blob.x + 1;
  blob.height = bottom - blob.y + 1;
  blob.centroid_x /= blob.area;
  blob.centroid_y /= blob.area;
  return blob;
}

static int by_area(gconstpointer first, gconstpointer second) {
  const RefBlob *a = first, *b = second;
  return a->area == b->area ? a->number - b->number : b->area - a->area;
}

GArray *ref_blobs(const TestComponent *picture, int level, int connectivity, int **numbers) {
  int pixels = (int)test_component_size(picture);
  g_autofree int *found = g_new0(int, pixels), *stack = g_new(int, pixels);
  GArray *blobs = g_array_new(FALSE, FALSE, sizeof(RefBlob));
  for (int pixel = 0; pixel < pixels; pixel++)
    if (!found[pixel] && picture->samples[pixel] > level) {
      RefBlob blob = flood(picture, level, connectivity, pixel, (int)blobs->len + 1, found, stack);
      g_array_append_val(blobs, blob);
    }
  g_array_sort(blobs, by_area);
  if (numbers)
    *numbers = g_steal_pointer(&found);
  return blobs;
}

guint ref_count_blobs(const GArray *blobs, guint min_area) {
  guint count = 0;
  while (count < blobs->len && (guint)g_array_index(blobs, RefBlob, count).area >= min_area)
    count++;
  return count;
}

static int by_id(gconstpointer first, gconstpointer second) {
  const GstVideoRegionOfInterestMeta *const *a = first, *const *b = second;
  return (*a)->id - (*b)->id;
}

GPtrArray *ref_regions(GstBuffer *buffer, const char *type) {
  GPtrArray *regions = g_ptr_array_new();
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                           buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
    if (((GstVideoRegionOfInterestMeta *)meta)->roi_type == g_quark_from_string(type))
      g_ptr_array_add(regions, meta);
  g_ptr_array_sort(regions, by_id);
  return regions;
}

void ref_assert_region(const GstVideoRegionOfInterestMeta *region, const RefBlob *blob) {
  if ((int)region->x != blob->x || (int)region->y != blob->y || (int)region->w != blob->width ||
      (int)region->h != blob->height)
    ck_abort_msg("region %d is %ux%u at %u,%u, not %dx%d at %d,%d", region->id, region->w,
                 region->h, region->x, region->y, blob->width, blob->height, blob->x, blob->y);
}
