/* SPDX-License-Identifier: MIT */
#include "common/ops/lut/cache.h"

#include <string.h>

#include "common/fusion/deferred.h"

static void uploaded_cube_clear(ClpUploadedCube *cube) {
  g_clear_pointer(&cube->nodes, clp_nodes_unref);
  g_clear_pointer(&cube->data, clp_lut_data_unref);
  g_clear_pointer(&cube->context, clp_context_unref);
}

/* Looks with no cube all share the identity's nodes. */
static ClpLutData *cube_data(const ClpLook *look) {
  return clp_look_has_cube(look) ? look->data : NULL;
}

static gboolean holds(const ClpUploadedCube *cube, const ClpContext *context, const ClpLook *look) {
  return cube->nodes && cube->context == context && cube->data == cube_data(look);
}

static gboolean upload(ClpUploadedCube *cube, ClpContext *context, const ClpLook *look,
                       GError **error) {
  uploaded_cube_clear(cube);
  cube->context = clp_context_ref(context);
  cube->data = cube_data(look) ? clp_lut_data_ref(look->data) : NULL;
  cube->nodes = clp_nodes_new(context, cube->data, error);
  return cube->nodes != NULL;
}

/* Takes over `cube`, and gives the one that was prepared before. */
static ClpUploadedCube exchange_prepared(ClpLookCache *cache, ClpUploadedCube cube) {
  g_mutex_lock(&cache->lock);
  ClpUploadedCube before = cache->prepared;
  cache->prepared = cube;
  g_mutex_unlock(&cache->lock);
  return before;
}

static void take_prepared(ClpLookCache *cache, const ClpContext *context, const ClpLook *look) {
  uploaded_cube_clear(&cache->current);
  g_mutex_lock(&cache->lock);
  if (holds(&cache->prepared, context, look)) {
    cache->current = cache->prepared;
    cache->prepared = (ClpUploadedCube){0};
  }
  g_mutex_unlock(&cache->lock);
}

static void make_tables(ClpContext *context, const ClpLook *look, const ClpLayout *in,
                        const ClpLayout *out, ClpTable *tables[CLP_MAX_COLOURS]) {
  for (guint c = 0; c < (in->model == CLP_MODEL_RGB ? 3 : 1); c++) {
    if (c > 0 && !clp_look_has_channel_stages(look)) {
      tables[c] = clp_table_ref(tables[0]);
      continue;
    }
    guint16 *values = g_new(guint16, clp_layout_max(in) + 1);
    clp_look_fill_table(look, in, out, c, values);
    tables[c] = clp_table_take(context, in->sample.depth, values);
  }
}

static void clear_tables(ClpTable *tables[CLP_MAX_COLOURS]) {
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    g_clear_pointer(&tables[c], clp_table_unref);
}

static gboolean rehearse_tables(const ClpPass *pass, const ClpLook *look, const ClpFrame *in,
                                const ClpFrame *out, GError **error) {
  ClpTable *tables[CLP_MAX_COLOURS] = {NULL};
  make_tables(pass->context, look, &in->layout, &out->layout, tables);
  g_autoptr(ClpSource) stand_in = clp_source_new(pass->context);
  stand_in->frame = *in;
  g_auto(ClpDeferred) deferred = clp_deferred_of(stand_in);
  gboolean ok = clp_deferred_map(pass, &deferred, tables, &out->layout, error) &&
                clp_deferred_render(pass, &deferred, out, error);
  clear_tables(tables);
  return ok;
}

static gboolean rehearse_grade(const ClpPass *pass, ClpLookCache *cache, const ClpLook *look,
                               const ClpFrame *in, const ClpFrame *out, GError **error) {
  ClpContext *context = pass->context;
  ClpUploadedCube cube = {0};
  g_autoptr(ClpGrade) grade =
      upload(&cube, context, look, error)
          ? clp_grade_new(context, look, cube.nodes, &in->layout, &out->layout, error)
          : NULL;
  gboolean ok = grade && clp_grade_apply(pass, grade, look->interpolation, 1, in, out, error);
  if (ok && cube.data)
    cube = exchange_prepared(cache, cube);
  uploaded_cube_clear(&cube);
  return ok;
}

gboolean clp_look_cache_prepare(ClpLookCache *cache, ClpContext *context, const ClpLook *look,
                                const ClpFrame *in, const ClpFrame *out, GError **error) {
  const ClpPass pass = {context, .builds_only = TRUE};
  return clp_look_is_separable(look, &in->layout, &out->layout)
             ? rehearse_tables(&pass, look, in, out, error)
             : rehearse_grade(&pass, cache, look, in, out, error);
}

static gboolean needs_same_grade(const ClpLook *a, const ClpLook *b) {
  return a->master == b->master && memcmp(a->channel, b->channel, sizeof a->channel) == 0 &&
         a->shape == b->shape && a->level_bits == b->level_bits && a->data == b->data &&
         a->clamps == b->clamps;
}

gboolean clp_look_cache_update(ClpLookCache *cache, ClpContext *context, const ClpLook *look,
                               const ClpLayout *in, const ClpLayout *out, GError **error) {
  if (cache->grade && needs_same_grade(&cache->graded, look))
    return TRUE;
  clp_look_cache_forget_layout(cache);
  if (clp_look_is_separable(look, in, out)) {
    uploaded_cube_clear(&cache->current);
    make_tables(context, look, in, out, cache->tables);
    return TRUE;
  }
  if (!holds(&cache->current, context, look))
    take_prepared(cache, context, look);
  if (!cache->current.nodes && !upload(&cache->current, context, look, error))
    return FALSE;
  cache->graded = clp_look_copy(look);
  cache->grade = clp_grade_new(context, look, cache->current.nodes, in, out, error);
  return cache->grade != NULL;
}

void clp_look_cache_forget_layout(ClpLookCache *cache) {
  g_clear_pointer(&cache->grade, clp_grade_free);
  clp_look_clear(&cache->graded);
  clear_tables(cache->tables);
}

void clp_look_cache_empty(ClpLookCache *cache) {
  clp_look_cache_forget_layout(cache);
  uploaded_cube_clear(&cache->current);
  ClpUploadedCube prepared = exchange_prepared(cache, (ClpUploadedCube){0});
  uploaded_cube_clear(&prepared);
}

void clp_look_cache_init(ClpLookCache *cache) {
  *cache = (ClpLookCache){0};
  g_mutex_init(&cache->lock);
}

void clp_look_cache_clear(ClpLookCache *cache) {
  clp_look_cache_empty(cache);
  g_mutex_clear(&cache->lock);
}
