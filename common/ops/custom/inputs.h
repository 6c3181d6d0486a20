/* SPDX-License-Identifier: MIT */
/* What a user's pixel function can read beside its frame: an image, and its own last output. */
#pragma once

#include "common/ops/temporal/earlier.h"

/* Never changes, so any thread may use it. */
typedef struct {
  guint width, height;
  GBytes *pixels; /* R, G, B and alpha, 16 bits each */
} ClpCustomImage;

ClpCustomImage *clp_custom_image_load(const char *path, GError **error);
/* One transparent pixel. */
ClpCustomImage *clp_custom_image_new_empty(void);
void clp_custom_image_free(ClpCustomImage *image);

/* Their place in the context's own storage. Start from {0}. It is for one thread at a time. */
typedef struct {
  ClpCustomImage image;    /* with a reference to its pixels */
  ClpBuffer *image_buffer; /* NULL until a kernel reads it */
  ClpEarlier previous;
} ClpCustomInputs;

void clp_custom_inputs_set_image(ClpCustomInputs *inputs, const ClpCustomImage *image);
gboolean clp_custom_inputs_upload_image(const ClpPass *pass, ClpCustomInputs *inputs,
                                        GError **error);

void clp_custom_inputs_clear(ClpCustomInputs *inputs);
