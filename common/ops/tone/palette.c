/* SPDX-License-Identifier: MIT */
#include "common/ops/tone/palette.h"

#include <math.h>

#include "common/image/channels.h"
#include "common/image/colour.h"
#include "common/ops/tone/palette-data.h"

typedef struct {
  ClpStep step;
  ClpBuffer *colours;
  ClpTable *index; /* for the gray value of RGB; any other's is the step's leading table */
} Colouring;

static const struct {
  guint index;
  guint8 rgb[3];
} iron[] = {
    {0, {0, 0, 0}},       {32, {32, 0, 128}},    {80, {160, 0, 152}},    {128, {224, 64, 32}},
    {176, {248, 144, 0}}, {224, {255, 224, 48}}, {255, {255, 255, 255}},
};

static double iron_colour(guint index, guint channel) {
  guint right = 1;
  while (iron[right].index < index)
    right++;
  double from = iron[right - 1].rgb[channel], to = iron[right].rgb[channel];
  return nearbyint(from + (to - from) * (index - iron[right - 1].index) /
                              (iron[right].index - iron[right - 1].index));
}

static double palette_colour(ClpPalette palette, guint index, guint channel) {
  switch (palette) {
  case CLP_PALETTE_IRON:
    return iron_colour(index, channel);
  case CLP_PALETTE_WHITE_HOT:
    return index;
  case CLP_PALETTE_BLACK_HOT:
    return 255 - index;
  default:
    return listed_palettes[palette][index] >> (16 - 8 * channel) & 0xff;
  }
}

/* Each colour is a word, with its components where kernels/tone/palette.cl has SHIFT_OF. */
static GBytes *pack_colours(ClpPalette palette, const ClpLayout *layout) {
  static const guint shifts[] = {8, 0, 16};
  ClpAffine from_rgb = clp_colour_from_rgb(layout);
  guint32 words[256] = {0};
  for (guint index = 0; index < 256; index++) {
    double rgb[3];
    for (guint c = 0; c < 3; c++)
      rgb[c] = palette_colour(palette, index, c);
    const double unit[] = {rgb[0] / 255, rgb[1] / 255, rgb[2] / 255};
    for (guint c = 0; c < 3; c++) {
      double level = layout->model == CLP_MODEL_YUV ? clp_affine_apply(&from_rgb, c, unit) : rgb[c];
      /* Rounded twice, so that a tie is still one after the matrix. */
      words[index] |= (guint32)nearbyintf((float)CLAMP(level, 0, 255)) << shifts[c];
    }
  }
  return g_bytes_new(words, sizeof words);
}

static ClpTable *make_index(ClpContext *context, const ClpLayout *layout) {
  guint16 *values = g_new(guint16, clp_layout_max(layout) + 1);
  for (guint level = 0; level <= clp_layout_max(layout); level++) {
    guint above_black = CLAMP(level, layout->black, layout->white) - layout->black;
    values[level] = (guint16)nearbyint(above_black * 255.0 / (layout->white - layout->black));
  }
  return clp_table_take(context, layout->sample.depth, values);
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  const Colouring *colouring = (const Colouring *)step;
  ClpAddress index = {0};
  if (colouring->index && !clp_table_get_address(colouring->index, &index, error))
    return FALSE;
  /* Where only the luma counts, formats that differ in the rest share a program. */
  gboolean only_luma = !colouring->index && in->layout.n_planes > 1 && !in->layout.has_alpha;
  ClpFrame read = only_luma ? clp_frame_first_plane(in) : *in;
  cl_uint keeps_alpha = in->layout.has_alpha && out->layout.has_alpha;
  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "OF_GRAY", colouring->index != NULL);
  clp_call_add_frame(&call, "IN_", &read);
  clp_call_add_frame(&call, "OUT_", out);
  clp_call_add_mem(&call, colouring->colours->mem);
  clp_call_add_mem(&call, index.mem);
  CLP_CALL_ADD(&call, keeps_alpha);
  return clp_call_add_tables(&call, tables, error) &&
         clp_call_run_on_blocks(pass, &call, "tone/palette.cl", "palette", out, error);
}

static void clear(ClpStep *step) {
  clp_buffer_unref(((Colouring *)step)->colours);
  clp_table_unref(((Colouring *)step)->index);
}

ClpStep *clp_palette_step_new(ClpContext *context, ClpPalette palette, const ClpLayout *in,
                              const ClpLayout *out, GError **error) {
  g_autoptr(GBytes) words = pack_colours(palette, out);
  ClpBuffer *colours = clp_buffer_new_filled(context, words, error);
  if (!colours)
    return NULL;
  Colouring *colouring = g_atomic_rc_box_new0(Colouring);
  *colouring = (Colouring){.step = {.render = render, .clear = clear}, .colours = colours};
  *(in->model == CLP_MODEL_RGB ? &colouring->index : &colouring->step.leading) =
      make_index(context, in);
  return &colouring->step;
}
