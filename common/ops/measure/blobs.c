/* SPDX-License-Identifier: MIT */
#include "common/ops/measure/blobs.h"

#include <stdlib.h>
#include <string.h>

#include "common/runtime/reading.h"

/* So few take no longer to read than the count alone, so they come with it. */
#define BLOBS_IN_FIRST_READ 256

/* As in kernels/measure/objects.cl. */
typedef struct {
  cl_uint label, area;
  cl_uint left, top, right, bottom;
  cl_uint sum_x[2], sum_y[2];
} Stored;

typedef struct {
  cl_uint count, area, chosen, unused;
  Stored blobs[];
} StoredList;

G_STATIC_ASSERT(CLP_BLOBS_SIZE(2) == sizeof(StoredList) + 2 * sizeof(Stored));

gboolean clp_list_blobs(const ClpPass *pass, const ClpMask *mask, guint max_blobs,
                        ClpAddress results, GError **error) {
  cl_ulong offset = results.offset;
  ClpMaskCall choosing, measuring;
  clp_mask_call_start(&choosing, mask);
  CLP_CALL_ADD(&choosing.call, mask->min_area);
  CLP_CALL_ADD(&choosing.call, max_blobs);
  clp_call_add_mem(&choosing.call, results.mem);
  CLP_CALL_ADD(&choosing.call, offset);
  clp_call_add_mem(&choosing.call, pass->context->tally);
  clp_mask_call_start(&measuring, mask);
  clp_call_add_mem(&measuring.call, results.mem);
  CLP_CALL_ADD(&measuring.call, offset);
  ClpKernel *choose = clp_kernel_get(pass, "measure/choose_blobs.cl", "choose_blobs",
                                     &choosing.call.options, error);
  return choose &&
         clp_kernel_launch_tallying(pass, choose, clp_mask_tiles(pass->context, mask),
                                    choosing.call.args, choosing.call.n_args, error) &&
         clp_mask_call_run(pass, &measuring, mask, "measure/measure_blobs.cl", "measure_blobs",
                           error);
}

static double mean_of(const cl_uint sum[2], guint count) {
  return (double)((guint64)sum[1] << 32 | sum[0]) / count;
}

static ClpBlob blob_of(const Stored *stored) {
  return (ClpBlob){
      .label = stored->label,
      .area = stored->area,
      .bounds = {stored->left, stored->top, stored->right - stored->left + 1,
                 stored->bottom - stored->top + 1},
      .centroid_x = mean_of(stored->sum_x, stored->area),
      .centroid_y = mean_of(stored->sum_y, stored->area),
  };
}

static int largest_first(const void *first, const void *second) {
  const ClpBlob *a = first, *b = second;
  return a->area != b->area ? (a->area < b->area) - (a->area > b->area)
                            : (a->label > b->label) - (a->label < b->label);
}

void clp_blob_list_clear(ClpBlobList *list) {
  g_free(list->blobs);
  *list = (ClpBlobList){0};
}

/* Unless `out` is NULL, the device paints `mask` there while the host takes in the list. */
static gboolean read_list(const ClpPass *pass, ClpAddress results, guint max_blobs,
                          const ClpMask *mask, const ClpFrame *out, ClpBlobList *list,
                          GError **error) {
  clp_blob_list_clear(list);
  guint first = MIN(max_blobs, BLOBS_IN_FIRST_READ);
  g_autofree StoredList *stored = g_malloc(CLP_BLOBS_SIZE(first));
  ClpReading reading;
  if (!clp_reading_start(pass, results, CLP_BLOBS_SIZE(first), stored, &reading, error))
    return FALSE;
  gboolean painted = !out || clp_paint_objects(pass, mask, out, error);
  if (!clp_reading_finish(&reading, painted ? error : NULL) || !painted)
    return FALSE;
  guint length = stored->chosen;
  if (length != MIN(stored->count, max_blobs))
    return clp_reject(error,
                      "results holds no search for %u blobs. Pass the offset and max_blobs that "
                      "clp_find_blobs() had.",
                      max_blobs);
  if (length > first) {
    /* With few different sizes, the buffers that they pass through can be reused. */
    size_t size = CLP_BLOBS_SIZE(MIN(1U << g_bit_storage(length - 1), max_blobs));
    stored = g_realloc(stored, size);
    if (!clp_read_at(pass, results, size, stored, error))
      return FALSE;
  }
  *list = (ClpBlobList){stored->count, stored->area, length, g_new(ClpBlob, MAX(length, 1))};
  for (guint i = 0; i < length; i++)
    list->blobs[i] = blob_of(&stored->blobs[i]);
  qsort(list->blobs, length, sizeof(ClpBlob), largest_first);
  return TRUE;
}

gboolean clp_fetch_blobs(const ClpPass *pass, const ClpMask *mask, guint max_blobs,
                         const ClpFrame *out, ClpBlobList *list, GError **error) {
  g_autoptr(ClpBuffer) results =
      clp_buffer_new_work(pass->context, CLP_BLOBS_SIZE(max_blobs), error);
  return results && clp_list_blobs(pass, mask, max_blobs, clp_buffer_address(results), error) &&
         read_list(pass, clp_buffer_address(results), max_blobs, mask, out, list, error);
}

static gboolean validate_list(const char *name, guint max_blobs, size_t offset, GError **error) {
  if (max_blobs > CLP_MAX_BLOBS)
    return clp_reject(error, "%s is %u. Use at most %d.", name, max_blobs, CLP_MAX_BLOBS);
  return offset % 4 == 0 ||
         clp_reject(error, "offset is %zu. It counts bytes, and must be a multiple of 4.", offset);
}

/* Kernels add to the results, so they read them too. */
gboolean clp_validate_blob_list(ClpContext *context, ClpAddress results, guint max_blobs,
                                ClpRegion *written, GError **error) {
  size_t size = CLP_BLOBS_SIZE(max_blobs);
  *written = clp_region_at("results", results, size);
  return validate_list("params->max_blobs", max_blobs, results.offset, error) &&
         clp_validate_mem(context, "results", results.mem, results.offset, size, CLP_ACCESS_READ,
                          error) &&
         clp_validate_mem(context, "results", results.mem, results.offset, size, CLP_ACCESS_WRITE,
                          error);
}

static gboolean validate_search(const ClpBlobSearch *params, GError **error) {
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpBlobSearch.");
  if (params->connectivity != 0 && params->connectivity != 4 && params->connectivity != 8)
    return clp_reject(error, "params->connectivity is %u. Use 4 or 8.", params->connectivity);
  return clp_validate_reserved("params", params->reserved, error);
}

static gboolean validate_labels(ClpContext *context, const ClpArray *labels, const ClpFrame *frame,
                                ClpRegion results, cl_mem scratch, GError **error) {
  size_t pixels = (size_t)frame->width * frame->height;
  if (!clp_validate_array(context, "labels", labels, CLP_ACCESS_WRITE, error))
    return FALSE;
  if (labels->type != CLP_TYPE_UINT32 || labels->length != pixels)
    return clp_reject(error, "labels must be %zu elements of CLP_TYPE_UINT32, one for each pixel.",
                      pixels);
  ClpRegion written = clp_array_region("labels", labels);
  return clp_validate_apart(written, clp_image_region("src", frame), FALSE, error) &&
         clp_validate_apart(written, results, FALSE, error) &&
         clp_validate_scratch_apart(scratch, written, results, error);
}

gboolean clp_find_blobs(ClpContext *context, const ClpImage *src, const ClpBlobSearch *params,
                        cl_mem results, size_t offset, const ClpArray *labels, cl_mem scratch,
                        GError **error) {
  ClpFrame frame;
  if (!clp_validate_image(context, "src", src, CLP_ACCESS_READ, &frame, error) ||
      !validate_search(params, error))
    return FALSE;
  ClpMask mask = {NULL, frame.width, frame.height, params->connectivity != 4,
                  clp_mask_min_area(params->min_area)};
  ClpAddress list = {results, offset}, memory;
  ClpRegion read = clp_image_region("src", &frame);
  ClpRegion written;
  g_autoptr(ClpBuffer) owned = NULL;
  if (!clp_validate_blob_list(context, list, params->max_blobs, &written, error) ||
      !clp_validate_apart(written, read, FALSE, error) ||
      !clp_take_scratch(context, scratch, clp_mask_size(&mask), &memory, &owned, error) ||
      !clp_validate_scratch_apart(scratch, read, written, error) ||
      (labels && !validate_labels(context, labels, &frame, written, scratch, error)))
    return FALSE;
  mask.memory = memory.mem;
  const ClpPass *pass = CLP_PASS(context);
  return clp_label(pass, &mask, &frame, params->threshold, error) &&
         clp_list_blobs(pass, &mask, params->max_blobs, list, error) &&
         (!labels ||
          clp_paint_labels(pass, &mask, (ClpAddress){labels->mem, labels->offset}, error));
}

gboolean clp_read_blobs(ClpContext *context, cl_mem results, size_t offset, guint max_blobs,
                        ClpBlob *blobs, guint *count, GError **error) {
  if (!clp_validate_context(context, error) ||
      !validate_list("max_blobs", max_blobs, offset, error) ||
      !clp_validate_extent(context, "results", results, offset, CLP_BLOBS_SIZE(max_blobs), error))
    return FALSE;
  if (!blobs && max_blobs > 0)
    return clp_reject(error, "blobs is NULL. Pass room for %u ClpBlobs.", max_blobs);
  if (!count)
    return clp_reject(error, "count is NULL. Pass the address of a guint.");
  g_auto(ClpBlobList) list = {0};
  if (!read_list(CLP_PASS(context), (ClpAddress){results, offset}, max_blobs, NULL, NULL, &list,
                 error))
    return FALSE;
  *count = list.count;
  if (blobs && list.length > 0)
    memcpy(blobs, list.blobs, list.length * sizeof *blobs);
  return TRUE;
}

size_t clp_blobs_scratch_size(ClpContext *context, guint width, guint height, GError **error) {
  ClpRect all;
  return clp_validate_context(context, error) &&
                 clp_validate_area("The image", width, height, (ClpRect){0}, &all, error)
             ? clp_mask_size(&(ClpMask){.width = width, .height = height, .min_area = 1})
             : 0;
}
