/* SPDX-License-Identifier: MIT */
#include "common/fusion/deferred.h"

#include "common/fusion/map.h"

static ClpChain chain_copy(ClpChain chain) {
  return (ClpChain){clp_table_ref(chain.first), clp_table_ref(chain.then)};
}

static void chain_clear(ClpChain *chain) {
  g_clear_pointer(&chain->first, clp_table_unref);
  g_clear_pointer(&chain->then, clp_table_unref);
}

static gboolean is_constant(const ClpTable *table) {
  return table->has_rule && table->rule.below >= 0 && table->rule.lower == (1 << table->depth) - 1;
}

static gboolean chain_add(const ClpPass *pass, ClpChain *chain, ClpTable *table, GError **error) {
  ClpTable **last = chain->then ? &chain->then : &chain->first;
  if (!*last || (is_constant(table) && table->depth == chain->first->depth)) {
    chain_clear(chain);
    chain->first = clp_table_ref(table);
    return TRUE;
  }
  if (!chain->then && (chain->first->per_frame || table->per_frame)) {
    chain->then = clp_table_ref(table);
    return TRUE;
  }
  ClpTable *composed = clp_table_compose(pass, *last, table, error);
  if (composed) {
    clp_table_unref(*last);
    *last = composed;
  }
  return composed != NULL;
}

ClpTable *clp_chain_flatten(const ClpPass *pass, ClpChain chain, GError **error) {
  return chain.then ? clp_table_compose(pass, chain.first, chain.then, error)
                    : clp_table_ref(chain.first);
}

ClpDeferred clp_deferred_of(ClpSource *source) {
  return (ClpDeferred){.source = clp_source_ref(source), .layout = source->frame.layout};
}

ClpDeferred clp_deferred_copy(const ClpDeferred *deferred) {
  ClpDeferred copy = *deferred;
  clp_source_ref(copy.source);
  clp_step_ref(copy.step);
  clp_table_ref(copy.gray);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    copy.before[c] = chain_copy(deferred->before[c]);
    copy.after[c] = chain_copy(deferred->after[c]);
  }
  return copy;
}

void clp_deferred_clear(ClpDeferred *deferred) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    chain_clear(&deferred->before[c]);
    chain_clear(&deferred->after[c]);
  }
  g_clear_pointer(&deferred->gray, clp_table_unref);
  g_clear_pointer(&deferred->step, clp_step_unref);
  g_clear_pointer(&deferred->source, clp_source_unref);
}

static gboolean has_tables(const ClpChain chains[CLP_MAX_COLOURS]) {
  return chains[0].first || chains[1].first || chains[2].first;
}

gboolean clp_deferred_allows(const ClpDeferred *deferred, ClpUse use) {
  if (deferred->step)
    return use == CLP_USE_TABLES ||
           (use == CLP_USE_GRAY_TABLE && !deferred->gray && !has_tables(deferred->after));
  /* The gray value of RGB is no table of any one component. */
  gboolean needs_whole_pixels =
      use == CLP_USE_PIXELS || use == CLP_USE_GRAY_TABLE ||
      (use == CLP_USE_MEASURE_LUMA && deferred->layout.model == CLP_MODEL_RGB);
  return !deferred->gray && !(needs_whole_pixels && has_tables(deferred->before));
}

gboolean clp_deferred_measure(const ClpPass *pass, const ClpDeferred *deferred,
                              ClpChannels channels, guint channel, const ClpRect *roi,
                              ClpHistogram *histogram, GError **error) {
  if (!clp_source_measure(pass, deferred->source, channels, channel, roi, histogram, error))
    return FALSE;
  if (!deferred->before[channel].first)
    return TRUE;
  g_autoptr(ClpTable) table = clp_chain_flatten(pass, deferred->before[channel], error);
  return table && clp_histogram_map(pass, histogram, table, deferred->layout.sample.depth, error);
}

gboolean clp_deferred_map(const ClpPass *pass, ClpDeferred *deferred,
                          ClpTable *const tables[CLP_MAX_COLOURS], const ClpLayout *layout,
                          GError **error) {
  ClpChain *chains = deferred->step ? deferred->after : deferred->before;
  deferred->layout = *layout;
  for (guint c = 0; c < layout->n_colours; c++)
    if (tables[c] && !chain_add(pass, &chains[c], tables[c], error))
      return FALSE;
  return TRUE;
}

void clp_deferred_map_gray(ClpDeferred *deferred, ClpTable *table, gboolean colourless) {
  deferred->gray = clp_table_ref(table);
  deferred->colourless = colourless;
}

gboolean clp_deferred_add_step(const ClpPass *pass, ClpDeferred *deferred, ClpStep *step,
                               const ClpLayout *layout, GError **error) {
  deferred->step = clp_step_ref(step);
  deferred->layout = *layout;
  return !step->leading || chain_add(pass, &deferred->before[0], step->leading, error);
}

/* The kernel for bytes composes two tables as it loads them, if no lane wants another `then`. */
static gboolean kernel_can_compose(const ClpDeferred *deferred, guint component) {
  const ClpLayout *layout = &deferred->source->frame.layout;
  const ClpChain *chain = &deferred->before[component];
  if (layout->sample.bytes != 1 || !chain->then || chain->first->has_rule)
    return FALSE;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpChain *other = &deferred->before[c];
    gboolean untabled = !other->first || (other->first->has_rule && !other->then);
    if (layout->component[c].plane == layout->component[component].plane && !untabled &&
        (other->then != chain->then || other->first->has_rule))
      return FALSE;
  }
  return TRUE;
}

/* `held` gets the tables that must outlive the launch. */
static gboolean map_plane(const ClpPass *pass, const ClpDeferred *deferred, guint plane,
                          guint lanes, ClpMap *map, GPtrArray *held, GError **error) {
  const ClpLayout *layout = &deferred->source->frame.layout;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpComponent *component = &layout->component[c];
    ClpChain chain = deferred->before[c];
    if (component->plane != plane || !chain.first)
      continue;
    if (kernel_can_compose(deferred, c)) {
      ClpAddress then;
      if (!clp_table_get_address(g_steal_pointer(&chain.then), &then, error))
        return FALSE;
      map->then = then.mem;
    }
    ClpTable *table = clp_chain_flatten(pass, chain, error);
    if (!table)
      return FALSE;
    g_ptr_array_add(held, table);
    for (guint lane = component->lane; lane < lanes; lane += component->step)
      if (!clp_map_set_table(map, lane, table, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean render_components(const ClpPass *pass, const ClpDeferred *deferred,
                                  const ClpFrame *out, GPtrArray *held, GError **error) {
  const ClpFrame *in = &deferred->source->frame;
  for (guint plane = 0; plane < in->layout.n_planes; plane++) {
    ClpRaster from = clp_frame_plane(in, plane), to = clp_frame_plane(out, plane);
    ClpMap map = clp_map_new();
    if (!map_plane(pass, deferred, plane, from.lanes, &map, held, error) ||
        !clp_map_raster(pass, &from, &to, &map, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean flatten_chains(const ClpPass *pass, const ClpChain *chains, ClpTable **tables,
                               GPtrArray *held, GError **error) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    if (chains[c].first && !(tables[c] = clp_chain_flatten(pass, chains[c], error)))
      return FALSE;
    g_ptr_array_add(held, tables[c]);
  }
  return TRUE;
}

gboolean clp_deferred_render(const ClpPass *pass, const ClpDeferred *deferred, const ClpFrame *out,
                             GError **error) {
  const ClpFrame *in = &deferred->source->frame;
  if (!deferred->step && deferred->gray)
    return clp_map_luma(pass, in, out, deferred->gray, deferred->colourless, error);
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)clp_table_unref);
  if (!deferred->step)
    return render_components(pass, deferred, out, held, error);
  ClpStepTables tables = {.gray = deferred->gray, .colourless = deferred->colourless};
  return flatten_chains(pass, deferred->before, tables.before, held, error) &&
         flatten_chains(pass, deferred->after, tables.after, held, error) &&
         deferred->step->render(pass, deferred->step, in, &tables, out, error);
}
