/* SPDX-License-Identifier: MIT */
#include "common/ops/local/sheets.h"

#include <string.h>

#define NO_COLOURS 0x03030303U
#define N_FRAMES 3

/* As in kernels/lib/runs.cl. */
#define CPU_RUN_BYTES 2048
#define GPU_RUN_BYTES 16

static const ClpFrame *frame_number(const ClpSheets *sheets, guint number) {
  return number == 1 ? &sheets->out : number == 2 && sheets->other ? sheets->other : &sheets->in;
}

static void describe_sheet(const ClpSheets *sheets, guint plane, ClpSheetArg *sheet) {
  const ClpLayout *layout = &sheets->in.layout;
  ClpRaster raster = clp_frame_plane(&sheets->in, plane);
  *sheet = (ClpSheetArg){
      .bytes = (cl_int)clp_raster_row_bytes(&raster),
      .rows = (cl_int)raster.height,
      .step = (cl_int)(raster.lanes * raster.sample.bytes),
      .colours = NO_COLOURS,
      .kept_lane = -1,
      .role = CLP_SHEET_COPIED,
  };
  cl_int unused_lane = 0 + 1 + 2 + 3;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpComponent *component = &layout->component[c];
    if (component->plane != plane)
      continue;
    sheet->colours ^= (CLP_ALPHA ^ c) << 8 * component->lane;
    sheet->halved_x = component->x_shift;
    sheet->halved_y = component->y_shift;
    sheet->role = c < sheets->n_filtered ? CLP_SHEET_FILTERED
                  : sheets->colourless   ? CLP_SHEET_NEUTRALIZED
                                         : CLP_SHEET_COPIED;
    unused_lane -= (cl_int)component->lane;
  }
  if (raster.lanes == CLP_MAX_LANES)
    sheet->kept_lane = unused_lane;
  for (guint f = 0; f < N_FRAMES; f++) {
    sheet->offset[f] = frame_number(sheets, f)->plane[plane].offset;
    sheet->stride[f] = frame_number(sheets, f)->plane[plane].stride;
  }
}

void clp_sheets_describe(const ClpSheets *sheets, ClpSheetsArg *arg) {
  *arg = (ClpSheetsArg){.maximum = (1U << sheets->depth) - 1};
  for (guint p = 0; p < CLP_MAX_PLANES; p++) {
    if (p < sheets->in.layout.n_planes)
      describe_sheet(sheets, p, &arg->of[p]);
    arg->of[p].first_group = G_MAXUINT32;
  }
  for (guint f = 0; f < N_FRAMES; f++) {
    const ClpLayout *layout = &frame_number(sheets, f)->layout;
    arg->stored_maximum[f] = clp_layout_max(layout);
    arg->shift[f] = layout->sample.shift;
    arg->big_endian[f] = layout->sample.big_endian;
  }
}

static void add_planes(ClpCall *call, const ClpFrame *frame) {
  for (guint p = 0; p < CLP_MAX_PLANES; p++)
    clp_call_add_mem(call, p < frame->layout.n_planes ? frame->plane[p].mem : NULL);
}

static gboolean add_tables(ClpCall *call, ClpTable *const *tables, GError **error) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    ClpAddress address = {0};
    if (tables[c] && !clp_table_get_address(tables[c], &address, error))
      return FALSE;
    clp_call_add_mem(call, address.mem);
  }
  return TRUE;
}

gboolean clp_sheets_have_tables(const ClpSheets *sheets) {
  gboolean has_tables = FALSE;
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    has_tables |= sheets->before[c] || sheets->after[c] || (sheets->other && sheets->of_other[c]);
  return has_tables;
}

gboolean clp_call_add_sheets(ClpCall *call, const ClpContext *context, const ClpSheets *sheets,
                             const ClpSheetsArg *arg, GError **error) {
  gboolean has_tables = clp_sheets_have_tables(sheets);
  clp_options_add(&call->options, "SAMPLE_BYTES", sheets->in.layout.sample.bytes);
  clp_options_add(&call->options, "TABLES", has_tables);
  clp_options_add(&call->options, "HAS_OTHER", sheets->other != NULL);
  clp_options_add(&call->options, "PAIRED_RANKS", context->device->compares_pairs);
  CLP_CALL_ADD(call, *arg);
  add_planes(call, &sheets->in);
  add_planes(call, &sheets->out);
  if (has_tables &&
      !(add_tables(call, sheets->before, error) && add_tables(call, sheets->after, error)))
    return FALSE;
  if (!sheets->other)
    return TRUE;
  add_planes(call, sheets->other);
  return !has_tables || add_tables(call, sheets->of_other, error);
}

gboolean clp_run_in_bands(const ClpPass *pass, const char *file, const char *name,
                          const ClpSheets *sheets, const guint *bands, ClpCall *call,
                          GError **error) {
  ClpSheetsArg arg;
  clp_sheets_describe(sheets, &arg);
  if (!clp_call_add_sheets(call, pass->context, sheets, &arg, error))
    return FALSE;
  ClpKernel *kernel = clp_kernel_get(pass, file, name, &call->options, error);
  if (!kernel)
    return FALSE;
  guint run_bytes = pass->context->tuning == CLP_TUNING_CPU ? CPU_RUN_BYTES : GPU_RUN_BYTES;
  guint groups = 0;
  for (guint p = 0; p < sheets->in.layout.n_planes; p++) {
    arg.of[p].first_group = groups;
    groups += clp_divide_up(bands[p] * clp_divide_up(arg.of[p].bytes, run_bytes),
                            clp_kernel_group_size(kernel));
  }
  return clp_kernel_launch(pass, kernel, groups, call->args, call->n_args, error);
}

ClpBuffer *clp_sheets_part(ClpContext *context, const ClpSheets *whole, ClpSheets *first,
                           ClpSheets *second, GError **error) {
  ClpFrame between = whole->in;
  between.layout.sample =
      (ClpSampleType){.bytes = between.layout.sample.bytes, .depth = whole->depth};
  ClpBuffer *storage = clp_frame_allocate(context, &between, error);
  *first = *whole;
  first->out = between;
  first->other = NULL;
  memset(first->after, 0, sizeof first->after);
  *second = *whole;
  second->in = between;
  memset(second->before, 0, sizeof second->before);
  return storage;
}
