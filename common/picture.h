/* SPDX-License-Identifier: MIT */
/* "This source through these tables": a frame whose pixels have not been written yet.
 *
 * Tables compose, and the histogram of a table's output is its input's with the bins moved. So any
 * number of tables can be added and measured for one pass that reads and one that writes.
 *
 * Thread safety: a picture is a value that holds references; copies are independent. */
#pragma once

#include "source.h"

/* A table and then another; either may be NULL. Lasting tables that follow a per-frame one gather
 * in `then`, so that they are not composed again for each frame. */
typedef struct {
  ClpTable *first, *then;
} ClpChain;

typedef enum {
  CLP_PICTURE_COMPONENTS, /* component c is the source's through chain[c] */
  CLP_PICTURE_LUMA,       /* RGB plus the change that chain[0] makes to its gray value */
  CLP_PICTURE_GRAY,       /* RGB that is chain[0] of its gray value */
  CLP_PICTURE_PALETTE,    /* component c is the source's luma through `index`, then chain[c] */
} ClpPictureKind;

typedef struct {
  ClpSource *source;
  ClpLayout layout; /* of the result */
  ClpPictureKind kind;
  ClpChain index;
  ClpChain chain[CLP_MAX_COLOURS];
} ClpPicture;

/* What is done to a picture, for asking whether it composes. */
typedef enum {
  CLP_STEP_LUMA,    /* measure or map CLP_CHANNELS_LUMA */
  CLP_STEP_EACH,    /* measure or map CLP_CHANNELS_EACH */
  CLP_STEP_PALETTE, /* clp_picture_colour() */
  CLP_STEP_PIXELS,  /* read source->frame */
} ClpStep;

/* The source as it is. Takes a reference. */
ClpPicture clp_picture_of(ClpSource *source);
ClpPicture clp_picture_copy(const ClpPicture *picture);
void clp_picture_clear(ClpPicture *picture);

/* If not, the step needs a picture of the rendered pixels. */
gboolean clp_picture_allows(const ClpPicture *picture, ClpStep step);

gboolean clp_picture_measure(const ClpPicture *picture, ClpChannels channels, guint channel,
                             const ClpRect *roi, ClpHistogram *histogram, GError **error);

/* Adds a table for each component; NULL keeps it. `layout` is the result's. */
gboolean clp_picture_map(ClpPicture *picture, ClpTable *const tables[CLP_MAX_COLOURS],
                         const ClpLayout *layout, GError **error);

/* Adds a table for the gray value of RGB. */
void clp_picture_map_gray(ClpPicture *picture, ClpTable *table, gboolean colourless);

/* Sends the luma through `index`, to 8 bits, and that through a table for each component. */
gboolean clp_picture_colour(ClpPicture *picture, ClpTable *index,
                            ClpTable *const palette[CLP_MAX_COLOURS], const ClpLayout *layout,
                            GError **error);

gboolean clp_picture_render(const ClpPicture *picture, const ClpFrame *out, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClpPicture, clp_picture_clear)
