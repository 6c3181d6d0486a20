/* SPDX-License-Identifier: MIT */
/* What choose_blobs leaves for later kernels. */
#include "measure/mask.cl"

/* As in blobs.c. */
typedef struct {
  uint label, area;
  uint left, top, right, bottom; /* all within the object */
  uint sum_x[2], sum_y[2];       /* the low half first */
} Blob;

typedef struct {
  uint count, area; /* of all the objects that are large enough */
  uint chosen;      /* how many blobs follow, in any order */
  uint unused;
} BlobList;

INLINE __global Blob *blobs_of(__global BlobList *list) {
  return (__global Blob *)(list + 1);
}

/* The root of a node's object. A node links to the root within some tile, and that to this. */
INLINE uint object_of(const Mask *mask, uint node) {
  return mask->links[slot_of(mask->links[slot_of(node, mask->words)], mask->words)];
}

/* With its flags. */
INLINE uint area_at(const Mask *mask, uint root) {
  return mask->areas[slot_of(root, mask->words)];
}
