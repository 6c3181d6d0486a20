/* SPDX-License-Identifier: MIT */
#include "common/fusion/step.h"

ClpStep *clp_step_ref(ClpStep *step) {
  return step ? g_atomic_rc_box_acquire(step) : NULL;
}

static void clear(gpointer data) {
  ClpStep *step = data;
  clp_table_unref(step->leading);
  step->clear(step);
}

void clp_step_unref(ClpStep *step) {
  if (step)
    g_atomic_rc_box_release_full(step, clear);
}

gboolean clp_step_has_tables(const ClpStepTables *tables) {
  gboolean any = tables->gray != NULL;
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    any |= tables->before[c] || tables->after[c];
  return any;
}

static gboolean add_group(ClpCall *call, const char *option, ClpTable *const *tables, guint count,
                          GError **error) {
  gboolean any = FALSE;
  for (guint i = 0; i < count; i++)
    any |= tables[i] != NULL;
  clp_options_add(&call->options, option, any);
  for (guint i = 0; any && i < count; i++) {
    ClpAddress address = {0};
    if (tables[i] && !clp_table_get_address(tables[i], &address, error))
      return FALSE;
    clp_call_add_mem(call, address.mem);
  }
  return TRUE;
}

gboolean clp_call_add_tables(ClpCall *call, const ClpStepTables *tables, GError **error) {
  if (!add_group(call, "TABLES_BEFORE", tables->before, CLP_MAX_COLOURS, error) ||
      !add_group(call, "TABLE_OF_GRAY", &tables->gray, 1, error))
    return FALSE;
  if (tables->gray)
    CLP_CALL_ADD(call, tables->colourless);
  return add_group(call, "TABLES_AFTER", tables->after, CLP_MAX_COLOURS, error);
}
