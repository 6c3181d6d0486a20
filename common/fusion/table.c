/* SPDX-License-Identifier: MIT */
#include "common/fusion/table.h"

#include "common/image/arguments.h"

static ClpTable *table_new(ClpContext *context, guint depth) {
  static gsize last_id;
  ClpTable *table = g_atomic_rc_box_new0(ClpTable);
  g_mutex_init(&table->lock);
  table->context = clp_context_ref(context);
  table->id = (gsize)g_atomic_pointer_add(&last_id, 1) + 1;
  table->depth = depth;
  return table;
}

/* The longest run from `start` that is constant or the identity. Returns its last level. */
static int longest_run(const guint16 *values, int levels, int start, cl_int *outcome) {
  int constant = start, identity = start;
  while (constant < levels && values[constant] == values[start])
    constant++;
  while (identity < levels && values[identity] == identity)
    identity++;
  *outcome = identity > constant ? CLP_KEEP : values[MIN(start, levels - 1)];
  return MAX(constant, identity) - 1;
}

static gboolean find_rule(const guint16 *values, int levels, ClpRule *rule) {
  rule->lower = longest_run(values, levels, 0, &rule->below);
  rule->upper = longest_run(values, levels, rule->lower + 1, &rule->middle);
  return longest_run(values, levels, rule->upper + 1, &rule->above) == levels - 1;
}

ClpTable *clp_table_take(ClpContext *context, guint depth, guint16 *values) {
  ClpTable *table = table_new(context, depth);
  table->has_rule = find_rule(values, 1 << depth, &table->rule);
  table->values = g_bytes_new_take(values, sizeof(guint16) << depth);
  return table;
}

ClpTable *clp_table_new_clamping(ClpContext *context, guint depth, guint maximum) {
  guint16 *values = g_new(guint16, 1U << depth);
  for (guint level = 0; level < 1U << depth; level++)
    values[level] = MIN(level, maximum);
  return clp_table_take(context, depth, values);
}

ClpTable *clp_table_new_constant(ClpContext *context, guint depth, guint value) {
  guint16 *values = g_new0(guint16, 1U << depth);
  for (guint i = 0; i < 1U << depth; i++)
    values[i] = value;
  return clp_table_take(context, depth, values);
}

ClpTable *clp_table_new(ClpContext *context, guint bits, const guint16 *values, GError **error) {
  gboolean ok = clp_validate_context(context, error) &&
                (bits == 8 || bits == 16 || clp_reject(error, "bits is %u. Use 8 or 16.", bits));
  if (ok && !values)
    clp_reject(error, "values is NULL. Pass 2^bits values.");
  if (!ok || !values)
    return NULL;
  for (guint i = 0; i < 1U << bits; i++) {
    if (values[i] >> bits) {
      clp_reject(error, "values[%u] is %u. It must fit in %u bits.", i, values[i], bits);
      return NULL;
    }
  }
  /* Uploaded now, so that no later call allocates. */
  g_autoptr(ClpTable) table =
      clp_table_take(context, bits, g_memdup2(values, sizeof(guint16) << bits));
  ClpAddress address;
  return clp_table_get_address(table, &address, error) ? g_steal_pointer(&table) : NULL;
}

ClpTable *clp_table_new_unfilled(ClpContext *context, guint depth, gboolean per_frame,
                                 ClpAddress *address, GError **error) {
  ClpBuffer *buffer = clp_buffer_new_work(context, sizeof(guint16) << depth, error);
  if (!buffer)
    return NULL;
  ClpTable *table = table_new(context, depth);
  table->buffer = buffer;
  table->per_frame = per_frame;
  *address = clp_buffer_address(buffer);
  return table;
}

ClpTable *clp_table_ref(ClpTable *table) {
  return table ? g_atomic_rc_box_acquire(table) : NULL;
}

static void clear(gpointer data) {
  ClpTable *table = data;
  for (guint i = 0; i < CLP_TABLE_COMPOSITIONS; i++)
    clp_table_unref(table->compositions[i].result);
  clp_buffer_unref(table->buffer);
  g_bytes_unref(table->values);
  clp_context_unref(table->context);
  g_mutex_clear(&table->lock);
}

void clp_table_unref(ClpTable *table) {
  if (table)
    g_atomic_rc_box_release_full(table, clear);
}

gboolean clp_table_get_address(ClpTable *table, ClpAddress *address, GError **error) {
  g_mutex_lock(&table->lock);
  if (!table->buffer)
    table->buffer = clp_buffer_new_filled(table->context, table->values, error);
  *address = clp_buffer_address(table->buffer);
  g_mutex_unlock(&table->lock);
  return address->mem != NULL;
}

gboolean clp_compose_at(const ClpPass *pass, guint levels, ClpAddress first, ClpAddress then,
                        ClpAddress result, GError **error) {
  ClpKernel *kernel = clp_kernel_get(pass, "fusion/table.cl", "compose", NULL, error);
  const ClpArg args[] = {CLP_ARG_ADDRESS(first), CLP_ARG_ADDRESS(then), CLP_ARG_ADDRESS(result),
                         CLP_ARG(cl_uint, levels)};
  return kernel && clp_kernel_launch(pass, kernel, clp_level_groups(kernel, levels), args,
                                     G_N_ELEMENTS(args), error);
}

static ClpTable *compose_on_host(const ClpTable *first, const ClpTable *then) {
  const guint16 *inner = g_bytes_get_data(first->values, NULL);
  const guint16 *outer = g_bytes_get_data(then->values, NULL);
  guint16 *values = g_new0(guint16, 1U << first->depth);
  for (guint i = 0; i < 1U << first->depth; i++)
    values[i] = outer[inner[i]];
  return clp_table_take(first->context, first->depth, values);
}

static ClpTable *compose_on_device(const ClpPass *pass, ClpTable *first, ClpTable *then,
                                   GError **error) {
  ClpAddress inner, outer, address;
  g_autoptr(ClpTable) result = clp_table_new_unfilled(
      first->context, first->depth, first->per_frame || then->per_frame, &address, error);
  if (result && clp_table_get_address(first, &inner, error) &&
      clp_table_get_address(then, &outer, error) &&
      clp_compose_at(pass, 1U << first->depth, inner, outer, address, error))
    return g_steal_pointer(&result);
  return NULL;
}

ClpTable *clp_table_compose(const ClpPass *pass, ClpTable *first, ClpTable *then, GError **error) {
  ClpTable *result = NULL;
  g_mutex_lock(&then->lock);
  for (guint i = 0; i < CLP_TABLE_COMPOSITIONS && !result; i++)
    if (then->compositions[i].first_id == first->id)
      result = clp_table_ref(then->compositions[i].result);
  g_mutex_unlock(&then->lock);
  if (result)
    return result;

  result = first->values && then->values ? compose_on_host(first, then)
                                         : compose_on_device(pass, first, then, error);
  if (!result || pass->builds_only)
    return result;
  g_mutex_lock(&then->lock);
  guint slot = then->next_composition++ % CLP_TABLE_COMPOSITIONS;
  g_autoptr(ClpTable) forgotten = then->compositions[slot].result;
  then->compositions[slot].first_id = first->id;
  then->compositions[slot].result = clp_table_ref(result);
  g_mutex_unlock(&then->lock);
  return result;
}

gboolean clp_validate_table(ClpContext *context, const char *name, const ClpTable *table,
                            guint depth, GError **error) {
  if (table->context != context)
    return clp_reject(error, "%s belongs to another ClpContext. Make it in this one.", name);
  if (table->depth != depth)
    return clp_reject(error, "%s is for %u-bit samples, and src needs a table for %u.", name,
                      table->depth, depth);
  return TRUE;
}
