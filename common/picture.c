/* SPDX-License-Identifier: MIT */
#include "picture.h"

#include "map.h"
#include "palette.h"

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

static gboolean chain_add(ClpChain *chain, ClpTable *table, GError **error) {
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
  ClpTable *composed = clp_table_compose(*last, table, error);
  if (composed) {
    clp_table_unref(*last);
    *last = composed;
  }
  return composed != NULL;
}

/* The chain as one table. It has at least one. */
static ClpTable *chain_flatten(ClpChain chain, GError **error) {
  return chain.then ? clp_table_compose(chain.first, chain.then, error)
                    : clp_table_ref(chain.first);
}

ClpPicture clp_picture_of(ClpSource *source) {
  return (ClpPicture){.source = clp_source_ref(source), .layout = source->frame.layout};
}

ClpPicture clp_picture_copy(const ClpPicture *picture) {
  ClpPicture copy = *picture;
  clp_source_ref(copy.source);
  copy.index = chain_copy(picture->index);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    copy.chain[c] = chain_copy(picture->chain[c]);
  return copy;
}

void clp_picture_clear(ClpPicture *picture) {
  chain_clear(&picture->index);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    chain_clear(&picture->chain[c]);
  g_clear_pointer(&picture->source, clp_source_unref);
}

gboolean clp_picture_allows(const ClpPicture *picture, ClpStep step) {
  gboolean rgb = picture->layout.model == CLP_MODEL_RGB;
  if (picture->kind == CLP_PICTURE_PALETTE)
    return rgb && step == CLP_STEP_EACH; /* subsampled chroma is a mean, not a table */
  if (picture->kind != CLP_PICTURE_COMPONENTS)
    return FALSE;
  gboolean plain = !picture->chain[0].first && !picture->chain[1].first && !picture->chain[2].first;
  return plain || step == CLP_STEP_EACH || (!rgb && step != CLP_STEP_PIXELS);
}

static gboolean move_through(ClpHistogram *histogram, ClpChain chain, guint depth, GError **error) {
  if (!chain.first)
    return TRUE;
  g_autoptr(ClpTable) table = chain_flatten(chain, error);
  return table && clp_histogram_map(histogram, table, depth, error);
}

gboolean clp_picture_measure(const ClpPicture *picture, ClpChannels channels, guint channel,
                             const ClpRect *roi, ClpHistogram *histogram, GError **error) {
  gboolean palette = picture->kind == CLP_PICTURE_PALETTE;
  return clp_source_measure(picture->source, palette ? CLP_CHANNELS_LUMA : channels,
                            palette ? 0 : channel, roi, histogram, error) &&
         move_through(histogram, picture->index, 8, error) &&
         move_through(histogram, picture->chain[channel], picture->layout.sample.depth, error);
}

gboolean clp_picture_map(ClpPicture *picture, ClpTable *const tables[CLP_MAX_COLOURS],
                         const ClpLayout *layout, GError **error) {
  picture->layout = *layout;
  for (guint c = 0; c < layout->n_colours; c++)
    if (tables[c] && !chain_add(&picture->chain[c], tables[c], error))
      return FALSE;
  return TRUE;
}

void clp_picture_map_gray(ClpPicture *picture, ClpTable *table, gboolean colourless) {
  picture->kind = colourless ? CLP_PICTURE_GRAY : CLP_PICTURE_LUMA;
  picture->chain[0].first = clp_table_ref(table);
}

gboolean clp_picture_colour(ClpPicture *picture, ClpTable *index,
                            ClpTable *const palette[CLP_MAX_COLOURS], const ClpLayout *layout,
                            GError **error) {
  picture->kind = CLP_PICTURE_PALETTE;
  picture->layout = *layout;
  picture->index = chain_copy(picture->chain[0]);
  for (guint c = 0; c < CLP_MAX_COLOURS; c++) {
    chain_clear(&picture->chain[c]);
    picture->chain[c].first = clp_table_ref(palette[c]);
  }
  return chain_add(&picture->index, index, error);
}

/* The kernel for bytes composes two tables as it loads them, if no lane wants another `then`. */
static gboolean kernel_can_compose(const ClpPicture *picture, guint component) {
  const ClpLayout *layout = &picture->source->frame.layout;
  const ClpChain *chain = &picture->chain[component];
  if (layout->sample.bytes != 1 || !chain->then || chain->first->has_rule)
    return FALSE;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpChain *other = &picture->chain[c];
    gboolean untabled = !other->first || (other->first->has_rule && !other->then);
    if (layout->component[c].plane == layout->component[component].plane && !untabled &&
        (other->then != chain->then || other->first->has_rule))
      return FALSE;
  }
  return TRUE;
}

/* `held` gets the tables that must outlive the launch. */
static gboolean map_plane(const ClpPicture *picture, guint plane, guint lanes, ClpMap *map,
                          GPtrArray *held, GError **error) {
  const ClpLayout *layout = &picture->source->frame.layout;
  for (guint c = 0; c < layout->n_colours; c++) {
    const ClpComponent *component = &layout->component[c];
    ClpChain chain = picture->chain[c];
    if (component->plane != plane || !chain.first)
      continue;
    if (kernel_can_compose(picture, c)) {
      ClpSpan then;
      if (!clp_table_get_span(g_steal_pointer(&chain.then), &then, error))
        return FALSE;
      map->then = then.mem;
    }
    ClpTable *table = chain_flatten(chain, error);
    if (!table)
      return FALSE;
    g_ptr_array_add(held, table);
    for (guint lane = component->lane; lane < lanes; lane += component->step)
      if (!clp_map_set_table(map, lane, table, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean render_components(const ClpPicture *picture, const ClpFrame *out, GPtrArray *held,
                                  GError **error) {
  const ClpFrame *in = &picture->source->frame;
  for (guint plane = 0; plane < in->layout.n_planes; plane++) {
    ClpRaster from = clp_frame_plane(in, plane), to = clp_frame_plane(out, plane);
    ClpMap map = clp_map_new();
    if (!map_plane(picture, plane, from.lanes, &map, held, error) ||
        !clp_map_raster(picture->source->context, &from, &to, &map, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean render_palette(const ClpPicture *picture, const ClpFrame *out, GPtrArray *held,
                               GError **error) {
  ClpTable *tables[1 + CLP_MAX_COLOURS];
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
    tables[i] = chain_flatten(i == 0 ? picture->index : picture->chain[i - 1], error);
    if (!tables[i])
      return FALSE;
    g_ptr_array_add(held, tables[i]);
  }
  return clp_apply_palette(picture->source->context, &picture->source->frame, out, tables[0],
                           tables + 1, error);
}

gboolean clp_picture_render(const ClpPicture *picture, const ClpFrame *out, GError **error) {
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)clp_table_unref);
  if (picture->kind == CLP_PICTURE_COMPONENTS)
    return render_components(picture, out, held, error);
  if (picture->kind == CLP_PICTURE_PALETTE)
    return render_palette(picture, out, held, error);
  return clp_map_luma(picture->source->context, &picture->source->frame, out,
                      picture->chain[0].first, picture->kind == CLP_PICTURE_GRAY, error);
}
