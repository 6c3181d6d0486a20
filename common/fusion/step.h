/* SPDX-License-Identifier: MIT */
/* Work on a whole frame, such as a conversion, that can take the tables before and after it into
 * its own pass. Its kernel applies them with kernels/lib/tables.cl.
 *
 * Thread safety: a step never changes, so any thread may use it. */
#pragma once

#include "common/fusion/table.h"
#include "common/image/pixels.h"

/* In the order that they apply, with the step after `before`. Each may be NULL. */
typedef struct {
  ClpTable *before[CLP_MAX_COLOURS];
  ClpTable *gray;      /* of RGB: R, G and B get the change that it makes to their gray value */
  gboolean colourless; /* or they become its result */
  ClpTable *after[CLP_MAX_COLOURS];
} ClpStepTables;

typedef struct ClpStep ClpStep;

/* The first member of what a kind of step needs, which it allocates with g_atomic_rc_box_new0(). */
struct ClpStep {
  /* `in` may be deeper than the step was made for, and `out` less deep, if the tables say so. */
  gboolean (*render)(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                     const ClpStepTables *tables, const ClpFrame *out, GError **error);
  void (*clear)(ClpStep *step);
  ClpTable *leading; /* may be NULL: a table that ends those of the first component */
  gboolean
      rereads;     /* it reads a sample so often that earlier tables are faster in their own pass */
  gboolean clamps; /* it takes samples above the depth that it was made for, so needs no table */
};

/* Both take NULL. */
ClpStep *clp_step_ref(ClpStep *step);
void clp_step_unref(ClpStep *step);

gboolean clp_step_has_tables(const ClpStepTables *tables);

/* Adds the options and arguments of TABLE_PARAMS. */
gboolean clp_call_add_tables(ClpCall *call, const ClpStepTables *tables, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClpStep, clp_step_unref)
