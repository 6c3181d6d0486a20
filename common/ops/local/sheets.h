/* SPDX-License-Identifier: MIT */
/* Describes frames to a kernel that uses kernels/lib/sheets.cl. Plain values, which borrow their
 * tables. */
#pragma once

#include "common/fusion/step.h"

/* What one launch reads and writes. The frames have the same size, planes, lanes and bytes in a
 * sample, and no plane mixes luma with subsampled chroma. */
typedef struct {
  ClpFrame in, out;
  const ClpFrame *other; /* a second input, or NULL */
  guint depth;           /* of the levels that are filtered */
  guint n_filtered;      /* the first components, 1 or all colours; the rest are copied */
  gboolean colourless;   /* or they become neutral, unless they are alpha */
  ClpTable *before[CLP_MAX_COLOURS], *after[CLP_MAX_COLOURS];
  ClpTable *of_other[CLP_MAX_COLOURS]; /* those that `other` is read through */
} ClpSheets;

typedef enum {
  CLP_SHEET_FILTERED,
  CLP_SHEET_COPIED,
  CLP_SHEET_NEUTRALIZED,
} ClpSheetRole;

/* As SheetArg and Sheets in sheets.cl. */
typedef struct {
  cl_ulong offset[3];
  cl_uint stride[3];
  cl_int bytes, rows, step;
  cl_uint colours;
  cl_int kept_lane;
  cl_uint role;
  cl_uint halved_x, halved_y;
  cl_uint first_group;
} ClpSheetArg;

typedef struct {
  ClpSheetArg of[CLP_MAX_PLANES];
  cl_uint stored_maximum[3], shift[3], big_endian[3];
  cl_uint maximum;
} ClpSheetsArg;

/* The caller then numbers the work-groups, in the `first_group` of each plane. */
void clp_sheets_describe(const ClpSheets *sheets, ClpSheetsArg *arg);

gboolean clp_sheets_have_tables(const ClpSheets *sheets);

/* Launches a kernel of kernels/lib/runs.cl, with `bands[p]` bands in plane p. `call` has the
 * kernel's own options, and its arguments before SHEET_PARAMS. */
gboolean clp_run_in_bands(const ClpPass *pass, const char *file, const char *name,
                          const ClpSheets *sheets, const guint *bands, ClpCall *call,
                          GError **error);

/* Adds the options and arguments of SHEET_PARAMS. `arg` must last until the call has run. */
gboolean clp_call_add_sheets(ClpCall *call, const ClpContext *context, const ClpSheets *sheets,
                             const ClpSheetsArg *arg, GError **error);

/* Parts the work into two launches, with a frame between them: `*first` has the tables before, and
 * `*second` the rest. `second` may be `whole`. The caller unrefs the result once both are queued.
 */
ClpBuffer *clp_sheets_part(ClpContext *context, const ClpSheets *whole, ClpSheets *first,
                           ClpSheets *second, GError **error);

/* How many of a sheet's levels one step is on the scale of 0 to 255. */
static inline double clp_sheets_unit(const ClpSheets *sheets) {
  return ((1 << sheets->depth) - 1) / 255.0;
}
