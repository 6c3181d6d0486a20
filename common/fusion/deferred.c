/* SPDX-License-Identifier: MIT */
#include "common/fusion/deferred.h"

#include "common/fusion/map.h"
#include "common/ops/tone/palette.h"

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

/* The chain as one table. It has at least one. */
static ClpTable *chain_flatten(const ClpPass *pass, ClpChain chain, GError **error) {
  return chain.then ? clp_table_compose(pass, chain.first, chain.then, error)
                    : clp_table_ref(chain.first);
}

ClpDeferred clp_deferred_of(ClpSource *source) {
  return (ClpDeferred){.source = clp_source_ref(source), .layout = source->frame.layout};
}

ClpDeferred clp_deferred_copy(const ClpDeferred *deferred) {
  ClpDeferred copy = *deferred;
  clp_source_ref(copy.source);
  copy.index = chain_copy(deferred->index);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    copy.chain[c] = chain_copy(deferred->chain[c]);
  return copy;
}

void clp_deferred_clear(ClpDeferred *deferred) {
  chain_clear(&deferred->index);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    chain_clear(&deferred->chain[c]);
  g_clear_pointer(&deferred->source, clp_source_unref);
}

gboolean clp_deferred_allows(const ClpDeferred *deferred, ClpUse use) {
  gboolean rgb = deferred->layout.model == CLP_MODEL_RGB;
  if (deferred->kind == CLP_DEFERRED_PALETTE)
    return rgb && use == CLP_USE_EACH; /* subsampled chroma is a mean, not a table */
  if (deferred->kind != CLP_DEFERRED_COMPONENTS)
    return FALSE;
  gboolean plain =
      !deferred->chain[0].first && !deferred->chain[1].first && !deferred->chain[2].first;
  return plain || use == CLP_USE_EACH || (!rgb && use != CLP_USE_PIXELS);
}

static gboolean move_through(const ClpPass *pass, ClpHistogram *histogram, ClpChain chain,
                             guint depth, GError **error) {
  if (!chain.first)
    return TRUE;
  g_autoptr(ClpTable) table = chain_flatten(pass, chain, error);
  return table && clp_histogram_map(pass, histogram, table, depth, error);
}

gboolean clp_deferred_measure(const ClpPass *pass, const ClpDeferred *deferred,
                              ClpChannels channels, guint channel, const ClpRect *roi,
                              ClpHistogram *histogram, GError **error) {
  gboolean palette = deferred->kind == CLP_DEFERRED_PALETTE;
  return clp_source_measure(pass, deferred->source, palette ? CLP_CHANNELS_LUMA : channels,
                            palette ? 0 : channel, roi, histogram, error) &&
         move_through(pass, histogram, deferred->index, 8, error) &&
         move_through(pass, histogram, deferred->chain[channel], deferred->layout.sample.depth,
                      error);
}

gboolean clp_deferred_map(const ClpPass *pass, ClpDeferred *deferred,
                          ClpTable *const tables[CLP_MAX_COLOURS], const ClpLayout *layout,
                          GError **error) {
  deferred->layout = *layout;
  for (guint c = 0; c < layout->n_colours; c++)
    if (tables[c] && !chain_add(pass, &deferred->chain[c], tables[c], error))
      return FALSE;
  return TRUE;
}

void clp_deferred_map_gray(ClpDeferred *deferred, ClpTable *table, gboolean colourless) {
  deferred->kind = colourless ? CLP_DEFERRED_GRAY : CLP_DEFERRED_LUMA;
  deferred->chain[0].first = clp_table_ref(table);
}

gboolean clp_deferred_colour(const ClpPass *pass, ClpDeferred *deferred, ClpTable *index,
                             ClpTable *const palette[CLP_MAX_COLOURS], const ClpLayout *layout,
                             GError **error) {
  deferred->kind = CLP_DEFERRED_PALETTE;
  deferred->layout = *layout;
  deferred->index = chain_copy(deferred->chain[0]);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    chain_clear(&deferred->chain[c]);
    deferred->chain[c].first = clp_table_ref(palette[c]);
  }
  return chain_add(pass, &deferred->index, index, error);
}

/* The kernel for bytes composes two tables as it loads them, if no lane wants another `then`. */
static gboolean kernel_can_compose(const ClpDeferred *deferred, guint component) {
  const ClpLayout *layout = &deferred->source->frame.layout;
  const ClpChain *chain = &deferred->chain[component];
  if (layout->sample.bytes != 1 || !chain->then || chain->first->has_rule)
    return FALSE;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpChain *other = &deferred->chain[c];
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
    ClpChain chain = deferred->chain[c];
    if (component->plane != plane || !chain.first)
      continue;
    if (kernel_can_compose(deferred, c)) {
      ClpAddress then;
      if (!clp_table_get_address(g_steal_pointer(&chain.then), &then, error))
        return FALSE;
      map->then = then.mem;
    }
    ClpTable *table = chain_flatten(pass, chain, error);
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

static gboolean render_palette(const ClpPass *pass, const ClpDeferred *deferred,
                               const ClpFrame *out, GPtrArray *held, GError **error) {
  ClpTable *tables[1 + CLP_MAX_COLOURS];
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
    tables[i] = chain_flatten(pass, i == 0 ? deferred->index : deferred->chain[i - 1], error);
    if (!tables[i])
      return FALSE;
    g_ptr_array_add(held, tables[i]);
  }
  return clp_apply_palette(pass, &deferred->source->frame, out, tables[0], tables + 1, error);
}

gboolean clp_deferred_render(const ClpPass *pass, const ClpDeferred *deferred, const ClpFrame *out,
                             GError **error) {
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)clp_table_unref);
  if (deferred->kind == CLP_DEFERRED_COMPONENTS)
    return render_components(pass, deferred, out, held, error);
  if (deferred->kind == CLP_DEFERRED_PALETTE)
    return render_palette(pass, deferred, out, held, error);
  return clp_map_luma(pass, &deferred->source->frame, out, deferred->chain[0].first,
                      deferred->kind == CLP_DEFERRED_GRAY, error);
}
