/* SPDX-License-Identifier: MIT */
#include "common/ops/local/neighbourhood.h"

#include <string.h>

#include "common/fusion/deferred.h"
#include "common/fusion/map.h"
#include "common/image/channels.h"

typedef struct {
  ClpStep step;
  const ClpNeighbourhood *filter;
  ClpSubject subject;
  gpointer params;
} Step;

static gboolean has_any(ClpTable *const tables[CLP_MAX_COLOURS]) {
  return tables[0] || tables[1] || tables[2];
}

static gboolean filters_gray_of_rgb(const ClpSubject *subject) {
  return subject->layout.model == CLP_MODEL_RGB && subject->channels == CLP_CHANNELS_LUMA;
}

static gboolean run_on_sheets(const ClpPass *pass, const Step *self, const ClpFrame *in,
                              const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  ClpSheets sheets = {
      .in = *in,
      .out = *out,
      .depth = self->subject.layout.sample.depth,
      .n_filtered = clp_layout_n_channels(&in->layout, self->subject.channels),
      .colourless = self->filter->colourless,
  };
  memcpy(sheets.before, tables->before, sizeof sheets.before);
  memcpy(sheets.after, tables->after, sizeof sheets.after);
  return self->filter->run(pass, &self->subject, &sheets, self->params, error);
}

static gboolean halo_is_too_wide(const ClpContext *context, const Step *self,
                                 const ClpLayout *layout) {
  guint pixel_bytes = layout->component[0].step * layout->sample.bytes;
  return self->filter->radius &&
         self->filter->radius(self->params) * pixel_bytes > clp_walk_widest_halo(context);
}

static gboolean run_on_frames(const ClpPass *pass, const Step *self, const ClpFrame *in,
                              const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  gboolean of_gray = filters_gray_of_rgb(&self->subject);
  const ClpLayout *layout = &in->layout;
  guint last = clp_layout_n_channels(layout, self->subject.channels) - 1;
  gboolean is_packed_422 = clp_layout_is_subsampled(layout) && layout->n_planes == 1;
  if (!of_gray && !is_packed_422 && !halo_is_too_wide(pass->context, self, layout) &&
      !(self->filter->ends_in_planes && layout->component[last].step > 1))
    return run_on_sheets(pass, self, in, tables, out, error);
  ClpChannels channels = of_gray ? CLP_CHANNELS_LUMA : CLP_CHANNELS_EACH;
  ClpFrame from, to;
  g_autoptr(ClpBuffer) split = NULL;
  g_autoptr(ClpBuffer) filtered = NULL;
  return clp_channels_split(pass, in, channels, &from, &split, error) &&
         clp_channels_prepare(pass->context, out, channels, &to, &filtered, error) &&
         run_on_sheets(pass, self, &from, tables, &to, error) &&
         clp_channels_join(pass, in, &to, self->filter->colourless, out, error);
}

/* The tables alone, with no filter between them. */
static gboolean apply_tables(const ClpPass *pass, const Step *self, const ClpFrame *in,
                             ClpTable *const *before, ClpTable *const *after, const ClpFrame *out,
                             GError **error) {
  g_autoptr(ClpSource) source = clp_source_new(pass->context);
  source->frame = *in;
  g_auto(ClpDeferred) deferred = clp_deferred_of(source);
  return (!before || clp_deferred_map(pass, &deferred, before, &self->subject.layout, error)) &&
         (!after || clp_deferred_map(pass, &deferred, after, &out->layout, error)) &&
         clp_deferred_render(pass, &deferred, out, error);
}

static gboolean run_on_visible(const ClpPass *pass, const Step *self, const ClpFrame *in,
                               const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  ClpRect part = self->subject.visible;
  if (part.width == in->width && part.height == in->height)
    return run_on_frames(pass, self, in, tables, out, error);
  part = clp_rect_on_chroma(&in->layout, part);
  ClpFrame from = clp_frame_part(in, part), to = clp_frame_part(out, part);
  /* Later elements may read what is hidden, so it gets the tables, as it would without fusion. */
  return apply_tables(pass, self, in, tables->before, tables->after, out, error) &&
         run_on_frames(pass, self, &from, tables, &to, error);
}

/* A frame like `like`, with the samples that the filter works on. */
static ClpBuffer *allocate(const ClpPass *pass, const Step *self, const ClpFrame *like,
                           ClpFrame *frame, GError **error) {
  *frame = *like;
  frame->layout.sample = self->subject.layout.sample;
  return clp_frame_allocate(pass->context, frame, error);
}

/* Sheets take neither a change in the size of a sample, nor tables of other values than they hold.
 * Such tables get passes of their own, one for each call. */
static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  const Step *self = (const Step *)step;
  guint bytes = self->subject.layout.sample.bytes;
  gboolean of_gray = filters_gray_of_rgb(&self->subject);
  ClpStepTables rest = *tables;
  ClpFrame between;
  if (in->layout.sample.bytes != bytes || (of_gray && has_any(tables->before))) {
    memset(rest.before, 0, sizeof rest.before);
    g_autoptr(ClpBuffer) storage = allocate(pass, self, in, &between, error);
    return storage && apply_tables(pass, self, in, tables->before, NULL, &between, error) &&
           render(pass, step, &between, &rest, out, error);
  }
  gboolean takes_tables_after = !of_gray && !tables->gray && !self->filter->ends_in_planes;
  if (out->layout.sample.bytes != bytes || (!takes_tables_after && has_any(tables->after))) {
    memset(rest.after, 0, sizeof rest.after);
    g_autoptr(ClpBuffer) storage = allocate(pass, self, out, &between, error);
    return storage && render(pass, step, in, &rest, &between, error) &&
           apply_tables(pass, self, &between, NULL, tables->after, out, error);
  }
  if (tables->gray) {
    rest.gray = NULL;
    g_autoptr(ClpBuffer) storage = allocate(pass, self, out, &between, error);
    return storage && render(pass, step, in, &rest, &between, error) &&
           clp_map_luma(pass, &between, out, tables->gray, tables->colourless, error);
  }
  return run_on_visible(pass, self, in, tables, out, error);
}

static void clear(ClpStep *step) {
  g_free(((Step *)step)->params);
}

ClpStep *clp_neighbourhood_step(const ClpNeighbourhood *filter, const ClpSubject *subject,
                                gconstpointer params) {
  Step *self = g_atomic_rc_box_new0(Step);
  *self = (Step){
      {.render = render, .clear = clear}, filter, *subject, g_memdup2(params, filter->params_size)};
  return &self->step;
}
