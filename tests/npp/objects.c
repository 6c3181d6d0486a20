/* SPDX-License-Identifier: MIT */
#include "sides.h"

/* Whether pixels that share one of `labels` always share one of `others`, within the mask. */
static gboolean keeps_together(const guint8 *mask, const guint32 *labels, const guint32 *others) {
  g_autoptr(GHashTable) first_pixels = g_hash_table_new(g_int_hash, g_int_equal);
  for (size_t i = 0; i < BYTES; i++) {
    if (!mask[i])
      continue;
    const guint32 *first = g_hash_table_lookup(first_pixels, &labels[i]);
    if (!first)
      g_hash_table_add(first_pixels, (gpointer)&labels[i]);
    else if (others[first - labels] != others[i])
      return FALSE;
  }
  return TRUE;
}

static void labels_are(const guint8 *mask, NppiNorm norm, guint connectivity,
                       const char *statement) {
  use_source(mask, CLP_FORMAT_GRAY8);
  npp_ok(nppiLabelMarkersUF_8u32u_C1R_Ctx(npp_src, WIDTH, (Npp32u *)npp_dst, 4 * WIDTH, GRAY_SIZE,
                                          norm, npp_scratch, npp));
  cl_mem results =
      clCreateBuffer(clp_context_get_cl_context(context), 0, CLP_BLOBS_SIZE(0), NULL, NULL);
  ClpArray labels = {.mem = dst.mem, .length = BYTES, .type = CLP_TYPE_UINT32};
  clp_ok(clp_find_blobs(context, &src, &(ClpBlobSearch){.connectivity = connectivity}, results, 0,
                        &labels, NULL, &error));
  g_autofree guint32 *theirs = npp_result(4 * BYTES), *ours = our_result(4 * BYTES);
  clReleaseMemObject(results);
  claim(keeps_together(mask, theirs, ours), statement);
}

void check_objects(void) {
  static guint8 mask[BYTES];
  for (size_t i = 0; i < BYTES; i++)
    mask[i] = noise[i] > 180 || picture[i] > 150 ? 255 : 0;
  labels_are(mask, nppiNormInf, 8,
             "each of LabelMarkersUF's labels with nppiNormInf is within one 8-connected object");
  labels_are(mask, nppiNormL1, 4, "and with nppiNormL1 within a 4-connected one");
}
