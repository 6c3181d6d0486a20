/* SPDX-License-Identifier: MIT */
#include "recipe.h"

#include <math.h>

#define MASTER 3

/* Each curve runs from 0:0 over one knee to maximum:maximum. These are in 255ths. */
static const int knees[4][2] = {{100, 130}, {128, 110}, {40, 70}, {64, 90}};
static const char *const curve_names[4] = {"red-points", "green-points", "blue-points", "points"};

static int knee(int curve, int axis, int maximum) {
  return knees[curve][axis] * maximum / 255;
}

static double apply_curve(int curve, int maximum, double level) {
  double in = knee(curve, 0, maximum), out = knee(curve, 1, maximum);
  return level < in ? level / in * out : out + (level - in) / (maximum - in) * (maximum - out);
}

static void append_header(GString *text, const char *kind, const RecipeTable *table) {
  char min[G_ASCII_DTOSTR_BUF_SIZE], max[G_ASCII_DTOSTR_BUF_SIZE];
  if (table->size)
    g_string_append_printf(text, "LUT_%s_SIZE %u\n", kind, table->size);
  if (table->min < table->max)
    g_string_append_printf(text, "LUT_%s_INPUT_RANGE %s %s\n", kind,
                           g_ascii_dtostr(min, sizeof min, table->min),
                           g_ascii_dtostr(max, sizeof max, table->max));
}

char *recipe_settings(const Recipe *recipe, int maximum) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_header(text, "1D", &recipe->shaper);
  append_header(text, "3D", &recipe->cube);
  lut_text_append_1d(text, recipe->shaper.size, recipe->shaper.look);
  lut_text_append_3d(text, recipe->cube.size, recipe->cube.look);
  g_autofree char *path = text->len ? lut_file_write("recipe.cube", text->str, -1) : NULL;

  char strength[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_printf(text, "strength=%s interpolation=%s",
                  g_ascii_dtostr(strength, sizeof strength, 1 - recipe->weakness),
                  recipe->interpolation ? recipe->interpolation : "tetrahedral");
  if (path)
    g_string_append_printf(text, " location=%s", path);
  if (recipe->clamps)
    g_string_append(text, " out-of-range=clamp");
  if (recipe->colorimetry)
    g_string_append_printf(text, " output-colorimetry=%s", recipe->colorimetry);
  for (int c = 0; c <= MASTER; c++)
    if (c == MASTER ? recipe->master_curve : recipe->channel_curves)
      g_string_append_printf(text, " %s=0:0,%d:%d,%d:%d", curve_names[c], knee(c, 0, maximum),
                             knee(c, 1, maximum), maximum, maximum);
  return g_strdup(text->str);
}

static double locate(const RecipeTable *table, double value) {
  if (table->min < table->max)
    value = (value - table->min) / (table->max - table->min);
  return CLAMP(value, 0, 1) * (table->size - 1);
}

static double point_value(const RecipeTable *table, const double point[3], int channel) {
  double last = table->size - 1, out[3];
  table->look((double[]){point[0] / last, point[1] / last, point[2] / last}, out);
  return out[channel];
}

static double apply_shaper(const RecipeTable *table, int channel, double value) {
  double at = locate(table, value), low = floor(at), high = ceil(at);
  double below = point_value(table, (double[]){low, low, low}, channel);
  return below + (at - low) * (point_value(table, (double[]){high, high, high}, channel) - below);
}

static double trilinear(const RecipeTable *table, const double at[3], int channel) {
  double sum = 0;
  for (int corner = 0; corner < 8; corner++) {
    double point[3], weight = 1;
    for (int axis = 0; axis < 3; axis++) {
      point[axis] = floor(at[axis]) + (corner >> axis & 1);
      weight *= 1 - fabs(at[axis] - point[axis]);
    }
    sum += weight * point_value(table, point, channel);
  }
  return sum;
}

/* Walks to the far corner, first along the axis with the largest fraction. */
static double tetrahedral(const RecipeTable *table, const double at[3], int channel) {
  double point[3] = {floor(at[0]), floor(at[1]), floor(at[2])};
  double before = point_value(table, point, channel), sum = before;
  for (int step = 0; step < 3; step++) {
    int axis = 0;
    for (int other = 1; other < 3; other++)
      axis = at[other] - point[other] > at[axis] - point[axis] ? other : axis;
    double fraction = at[axis] - point[axis]++;
    double after = point_value(table, point, channel);
    sum += fraction * (after - before);
    before = after;
  }
  return sum;
}

typedef struct Setting {
  const Recipe *recipe;
  const struct Setting *output; /* for its colorimetry */
  int maximum;
  double nudge;
  double kr, kb, black, luma_span, chroma_span, neutral;
  double trend[3][3];
} Setting;

/* From and to 0..1, or as far beyond as the input is. */
static void apply_rgb_stages(const Setting *setting, double rgb[3]) {
  const Recipe *recipe = setting->recipe;
  double at[3], slack = 0;
  for (int c = 0; c < 3 && !recipe->clamps; c++)
    slack = fmax(slack, fabs(rgb[c] - CLAMP(rgb[c], 0, 1)));
  for (int c = 0; c < 3; c++) {
    if (recipe->channel_curves)
      rgb[c] = apply_curve(c, setting->maximum, rgb[c] * setting->maximum) / setting->maximum;
    if (recipe->shaper.size)
      rgb[c] = apply_shaper(&recipe->shaper, c, rgb[c]);
    at[c] = locate(&recipe->cube, rgb[c]) + setting->nudge;
  }
  for (int c = 0; c < 3 && recipe->cube.size; c++) {
    if (g_strcmp0(recipe->interpolation, "nearest") == 0)
      rgb[c] = point_value(&recipe->cube, (double[]){round(at[0]), round(at[1]), round(at[2])}, c);
    else if (g_strcmp0(recipe->interpolation, "trilinear") == 0)
      rgb[c] = trilinear(&recipe->cube, at, c);
    else
      rgb[c] = tetrahedral(&recipe->cube, at, c);
  }
  for (int c = 0; c < 3; c++)
    rgb[c] = CLAMP(rgb[c], -slack, 1 + slack);
}

static double apply_master(const Setting *setting, double level) {
  return setting->recipe->master_curve ? apply_curve(MASTER, setting->maximum, level) : level;
}

static double blend(const Setting *setting, double input, double result) {
  return result + setting->recipe->weakness * (input - result);
}

static guint16 level_of(const Setting *setting, double value) {
  return (guint16)rint(CLAMP(value, 0, setting->maximum));
}

static void apply_to_rgb_or_gray(const Setting *setting, TestImage *image) {
  gboolean gray = image->n_colours == 1;
  for (gsize i = 0; i < test_component_size(&image->components[0]); i++) {
    double rgb[3];
    for (int c = 0; c < 3; c++)
      rgb[c] = apply_master(setting, image->components[gray ? 0 : c].samples[i]) / image->maximum;
    apply_rgb_stages(setting, rgb);
    if (gray)
      rgb[0] = (9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2]) / 32768;
    for (int c = 0; c < image->n_colours; c++) {
      guint16 *sample = &image->components[c].samples[i];
      *sample = level_of(setting, blend(setting, *sample, rgb[c] * image->maximum));
    }
  }
}

static void set_colorimetry(Setting *setting, const GstVideoInfo *info) {
  int offset[4], scale[4];
  gst_video_color_matrix_get_Kr_Kb(info->colorimetry.matrix, &setting->kr, &setting->kb);
  gst_video_color_range_offsets(info->colorimetry.range, info->finfo, offset, scale);
  setting->black = offset[0];
  setting->neutral = offset[1];
  setting->luma_span = scale[0];
  setting->chroma_span = scale[1];
}

static void rgb_to_yuv(const Setting *s, const double rgb[3], double yuv[3]) {
  double luma = s->kr * rgb[0] + (1 - s->kr - s->kb) * rgb[1] + s->kb * rgb[2];
  yuv[0] = s->black + s->luma_span * luma;
  yuv[1] = s->neutral + s->chroma_span * (rgb[2] - luma) / (2 - 2 * s->kb);
  yuv[2] = s->neutral + s->chroma_span * (rgb[0] - luma) / (2 - 2 * s->kr);
}

static void yuv_to_rgb(const Setting *s, const double yuv[3], double rgb[3]) {
  double luma = (yuv[0] - s->black) / s->luma_span;
  rgb[0] = luma + (yuv[2] - s->neutral) / s->chroma_span * (2 - 2 * s->kr);
  rgb[2] = luma + (yuv[1] - s->neutral) / s->chroma_span * (2 - 2 * s->kb);
  rgb[1] = (luma - s->kr * rgb[0] - s->kb * rgb[2]) / (1 - s->kr - s->kb);
}

static double nearest_inside(const Recipe *recipe, double value) {
  const RecipeTable *first = recipe->shaper.size ? &recipe->shaper : &recipe->cube;
  return recipe->channel_curves ? CLAMP(value, 0, 1)
                                : CLAMP(value, fmin(first->min, 0), fmax(first->max, 1));
}

static void apply_to_yuv_pixel(const Setting *s, double yuv[3]) {
  double input[3], rgb[3], out[3];
  yuv_to_rgb(s, yuv, input);
  yuv_to_rgb(s, (double[]){apply_master(s, yuv[0]), yuv[1], yuv[2]}, rgb);
  for (int c = 0; c < 3; c++)
    out[c] = nearest_inside(s->recipe, rgb[c]);
  apply_rgb_stages(s, out);
  for (int c = 0; c < 3; c++) {
    for (int axis = 0; axis < 3; axis++)
      out[c] += s->trend[c][axis] * (rgb[axis] - nearest_inside(s->recipe, rgb[axis]));
    out[c] = blend(s, input[c], out[c]);
  }
  rgb_to_yuv(s->output, out, yuv);
}

/* It is the same for every interpolation. */
static void find_trend(Setting *setting) {
  Recipe recipe = *setting->recipe;
  recipe.interpolation = "tetrahedral";
  Setting tetrahedral = *setting;
  tetrahedral.recipe = &recipe;
  for (int axis = 0; axis < 3; axis++) {
    for (int edge = 0; edge < 4; edge++) {
      double ends[2][3];
      for (int end = 0; end < 2; end++) {
        ends[end][axis] = end;
        ends[end][(axis + 1) % 3] = edge & 1;
        ends[end][(axis + 2) % 3] = edge >> 1;
        apply_rgb_stages(&tetrahedral, ends[end]);
      }
      for (int c = 0; c < 3; c++)
        setting->trend[c][axis] += (ends[1][c] - ends[0][c]) / 4;
    }
  }
}

/* Gives every pixel the YUV of `rgb`, or with no `rgb` the result of the recipe. */
static void rewrite_yuv(const Setting *setting, const TestImage *rgb, TestImage *image) {
  const TestComponent *chroma = &image->components[1];
  gboolean by_field =
      GST_VIDEO_INFO_IS_INTERLACED(&image->info) && image->info.finfo->h_sub[1] == 1;
  double(*sums)[3] = g_malloc0_n(test_component_size(chroma), sizeof *sums);
  for (int y = 0; y < image->info.height; y++) {
    int row = by_field ? y / 4 * 2 + y % 2 : y >> image->info.finfo->h_sub[1];
    int usable_row = row < chroma->height ? row : MAX(row - 2, 0);
    for (int x = 0; x < image->info.width; x++) {
      gsize site = (gsize)usable_row * chroma->width + (x >> image->info.finfo->w_sub[1]);
      guint16 *luma = test_image_at(image, 0, x, y);
      double yuv[3] = {*luma, chroma->samples[site], image->components[2].samples[site]};
      double colour[3];
      for (int c = 0; rgb && c < 3; c++)
        colour[c] = (double)*test_image_at(rgb, c, x, y) / rgb->maximum;
      if (rgb)
        rgb_to_yuv(setting, colour, yuv);
      else
        apply_to_yuv_pixel(setting, yuv);
      *luma = level_of(setting, yuv[0]);
      for (int c = 0; c < 3 && row == usable_row; c++)
        sums[site][c] += c == 0 ? 1 : yuv[c];
    }
  }
  for (gsize site = 0; site < test_component_size(chroma); site++)
    for (int c = 1; c < 3; c++)
      image->components[c].samples[site] = level_of(setting, sums[site][c] / sums[site][0]);
  g_free(sums);
}

TestImage *recipe_apply(const Recipe *recipe, const TestImage *in, double nudge) {
  Setting setting = {.recipe = recipe, .maximum = in->maximum, .nudge = nudge};
  TestImage *out = test_image_copy(in);
  if (GST_VIDEO_INFO_IS_YUV(&in->info)) {
    set_colorimetry(&setting, &in->info);
    Setting output = setting;
    if (recipe->colorimetry)
      gst_video_colorimetry_from_string(&out->info.colorimetry, recipe->colorimetry);
    set_colorimetry(&output, &out->info);
    setting.output = &output;
    if (!recipe->clamps)
      find_trend(&setting);
    rewrite_yuv(&setting, NULL, out);
  } else {
    apply_to_rgb_or_gray(&setting, out);
  }
  return out;
}

TestImage *recipe_encode_yuv(const TestImage *rgb, const GstVideoInfo *info) {
  static const Recipe nothing;
  TestImage *out = test_image_new_for_info(info);
  Setting setting = {.recipe = &nothing, .maximum = out->maximum};
  set_colorimetry(&setting, info);
  rewrite_yuv(&setting, rgb, out);
  return out;
}
