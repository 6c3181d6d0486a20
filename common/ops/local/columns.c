/* SPDX-License-Identifier: MIT */
#include "common/ops/local/columns.h"

/* Each band reads a column's height before its first result, but a GPU needs many bands. */
#define CPU_BAND_ROWS 256
#define GPU_BAND_ROWS 32
#define GPU_GROUP_SIZE 64

/* As Columns in kernels/local/columns.cl. */
typedef struct {
  cl_int radius[CLP_MAX_PLANES], band_rows[CLP_MAX_PLANES];
  cl_uint inverts;
} ColumnsArg;

static gboolean filter_columns(const ClpPass *pass, const ClpWalk *walk, ClpColumnFilter filter,
                               const ClpSheets *sheets, GError **error) {
  ClpSheetsArg described;
  clp_sheets_describe(sheets, &described);
  ColumnsArg arg = {.inverts = filter == CLP_COLUMN_LOWEST ? G_MAXUINT32 : 0};
  int rows = pass->context->tuning == CLP_TUNING_CPU ? CPU_BAND_ROWS : GPU_BAND_ROWS;
  guint bands[CLP_MAX_PLANES];
  for (guint p = 0; p < CLP_MAX_PLANES; p++) {
    const ClpSheetArg *sheet = &described.of[p];
    arg.radius[p] = sheet->role == CLP_SHEET_FILTERED ? (cl_int)walk->radius_y[sheet->halved_y] : 0;
    arg.band_rows[p] = filter == CLP_COLUMN_MEAN ? rows : MIN(rows, 2 * arg.radius[p] + 1);
    bands[p] = clp_divide_up(sheet->rows, arg.band_rows[p]);
  }
  ClpCall call;
  clp_call_start(&call);
  call.options.gpu_group_size = GPU_GROUP_SIZE;
  CLP_CALL_ADD(&call, arg);
  return clp_run_in_bands(pass, "local/columns.cl",
                          filter == CLP_COLUMN_MEAN ? "means_of_columns" : "extremes_of_columns",
                          sheets, bands, &call, error);
}

gboolean clp_walk_rectangle(const ClpPass *pass, const ClpWalk *walk, ClpColumnFilter filter,
                            const ClpSheets *sheets, ClpCall *call, GError **error) {
  if (walk->radius_y[0] <= CLP_TALLEST_IN_TILES)
    return clp_walk_separably(pass, walk, sheets, call, error);
  ClpWalk across = *walk;
  across.radius_y[0] = across.radius_y[1] = 0;
  ClpSheets first, second;
  g_autoptr(ClpBuffer) between = clp_sheets_part(pass->context, sheets, &first, &second, error);
  return between && filter_columns(pass, walk, filter, &first, error) &&
         clp_walk_tiles(pass, &across, &second, call, error);
}
