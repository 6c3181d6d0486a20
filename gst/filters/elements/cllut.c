/* SPDX-License-Identifier: MIT */
/* cllut: curves and LUT files.
 *
 *   gst-launch-1.0 videotestsrc ! cllut points=0:0,64:100,255:255 level-bits=8 ! autovideosink
 *   gst-launch-1.0 videotestsrc ! cllut location=film.cube ! clconvertscale ! autovideosink */
#include <string.h>

#include "common/ops/lut/cache.h"
#include "common/ops/lut/read.h"
#include "gst/filters/base/colours.h"
#include "gst/filters/base/levels.h"

#define LONGEST_COLORIMETRY 100

typedef struct {
  GstCLParsed *points, *channel_points[3], *location, *colorimetry;
  ClpCurveShape curve;
  ClpPngLayout png_layout;
  ClpInterpolation interpolation;
  gint clamps; /* an enum of off and on */
  gdouble strength;
  gint bits;
  guint level_bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLLut, gst_cl_lut, GST_CL, LUT, GstCLFilter)

struct _GstCLLut {
  GstCLFilter parent;
  ClpLookCache cache;
  GstVideoColorimetry colours; /* the streaming thread's output-colorimetry, or zeros */
  /* What `location` was last given, even if it was refused. Under the object's lock. */
  char *named_file;
  ClpPngLayout named_layout;
};

G_DEFINE_TYPE(GstCLLut, gst_cl_lut, GST_TYPE_CL_FILTER)

typedef struct {
  ClpLutData *data;
  GPtrArray *warnings; /* until the file's first frame posts them */
} File;

static void file_free(gpointer value) {
  File *file = value;
  g_clear_pointer(&file->data, clp_lut_data_unref);
  g_ptr_array_unref(file->warnings);
  g_free(file);
}

/* An element may have no bus yet when its properties are set. */
static void post_warnings(GstElement *element, File *file) {
  for (guint i = 0; i < file->warnings->len; i++)
    GST_ELEMENT_WARNING(element, RESOURCE, READ, ("%s", (char *)file->warnings->pdata[i]), (NULL));
  g_ptr_array_set_size(file->warnings, 0);
}

/* Does the slow work for a new value in the thread that sets it, while the frames go on. */
static gboolean prepare(GstElement *element, const ClpLook *look, GError **error) {
  ClpFrame in, out;
  gboolean negotiated;
  g_autoptr(ClpContext) context =
      gst_cl_filter_ref_context(GST_CL_FILTER(element), &in, &out, &negotiated);
  return !context || !negotiated ||
         clp_look_cache_prepare(&GST_CL_LUT(element)->cache, context, look, &in, &out, error);
}

static gpointer parse_points(GstElement *element, const char *text, GError **error) {
  g_autoptr(ClpCurve) curve = clp_curve_parse(text, error);
  ClpLook look = {.master = curve, .strength = 1};
  return curve && prepare(element, &look, error) ? g_steal_pointer(&curve) : NULL;
}

static gpointer parse_channel_points(GstElement *element, const char *text, GError **error) {
  g_autoptr(ClpCurve) curve = clp_curve_parse(text, error);
  ClpLook look = {.channel = {curve, curve, curve}, .strength = 1};
  return curve && prepare(element, &look, error) ? g_steal_pointer(&curve) : NULL;
}

static ClpPngLayout png_layout_of(gpointer element) {
  ClpPngLayout layout = CLP_PNG_LAYOUT_AUTO;
  g_object_get(element, "png-layout", &layout, NULL);
  return layout;
}

static gpointer parse_location(GstElement *element, const char *path, GError **error) {
  File *file = g_new(File, 1);
  file->warnings = g_ptr_array_new_with_free_func(g_free);
  file->data = clp_lut_load(path, png_layout_of(element), file->warnings, error);
  if (!file->data || !prepare(element, &(ClpLook){.data = file->data, .strength = 1}, error))
    g_clear_pointer(&file, file_free);
  return file;
}

static GObjectSetPropertyFunc set_setting;

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec) {
  if (g_str_equal(pspec->name, "location")) {
    GstCLLut *self = GST_CL_LUT(object);
    ClpPngLayout layout = png_layout_of(self);
    GST_OBJECT_LOCK(self);
    g_free(self->named_file);
    self->named_file = g_strndup(g_value_get_string(value), GST_CL_LONGEST_PATH + 1);
    self->named_layout = layout;
    GST_OBJECT_UNLOCK(self);
  }
  set_setting(object, id, value, pspec);
}

static void reread_if_layout_differs(GstCLLut *self) {
  ClpPngLayout layout = png_layout_of(self);
  GST_OBJECT_LOCK(self);
  g_autofree char *path = layout != self->named_layout ? g_strdup(self->named_file) : NULL;
  GST_OBJECT_UNLOCK(self);
  if (path)
    g_object_set(self, "location", path, NULL);
}

/* This runs as a g_object_set() ends, so the old file is spared if that call names a new one. */
static void dispatch_properties_changed(GObject *object, guint count, GParamSpec **pspecs) {
  for (guint i = 0; i < count; i++)
    if (g_str_equal(pspecs[i]->name, "png-layout"))
      reread_if_layout_differs(GST_CL_LUT(object));
  G_OBJECT_CLASS(gst_cl_lut_parent_class)->dispatch_properties_changed(object, count, pspecs);
}

static gpointer parse_colorimetry(G_GNUC_UNUSED GstElement *element, const char *text,
                                  GError **error) {
  GstVideoColorimetry colours;
  return gst_cl_colours_parse(text, &colours, error) ? g_memdup2(&colours, sizeof colours) : NULL;
}

static GstCaps *other_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps) {
  g_autofree char *text = NULL;
  GstVideoColorimetry colours;
  g_object_get(filter, "output-colorimetry", &text, NULL);
  if (!text || !gst_cl_colours_parse(text, &colours, NULL))
    return gst_cl_caps_stating_range(filter, direction, caps);
  g_autoptr(GstCaps) recoloured = direction == GST_PAD_SINK && gst_caps_is_fixed(caps)
                                      ? gst_cl_caps_in_colours(caps, colours)
                                      : gst_cl_caps_in_any_colours(caps);
  return gst_cl_caps_same_format(filter, direction, recoloured);
}

static gboolean adopt_settings(GstCLFilter *filter, gconstpointer settings) {
  GstCLLut *self = GST_CL_LUT(filter);
  const GstVideoColorimetry *wanted =
      gst_cl_parsed_value(((const Settings *)settings)->colorimetry);
  GstVideoColorimetry old = self->colours;
  self->colours = wanted ? *wanted : (GstVideoColorimetry){0};
  if (memcmp(&old, &self->colours, sizeof old) == 0)
    return FALSE;
  clp_look_cache_forget_layout(&self->cache);
  return TRUE;
}

/* The first of the usual depths that has `level`. */
static guint depth_with(double level) {
  guint depth = 8;
  while (level >= 1U << depth)
    depth += 2;
  return depth;
}

static void check_depth(const GstCLJob *job, const char *name, const ClpCurve *curve) {
  guint level_bits = ((const Settings *)job->settings)->level_bits;
  guint in_bits = level_bits ? level_bits : job->in.layout.sample.depth;
  guint out_bits = level_bits ? level_bits : job->out.layout.sample.depth;
  ClpCurvePoint reach = curve ? clp_curve_reach(curve) : (ClpCurvePoint){0};
  guint own_bits = depth_with(MAX(reach.in, reach.out));
  gboolean too_shallow = reach.in > 0 && own_bits + 2 <= in_bits && own_bits <= out_bits;
  gboolean too_deep = reach.in >= 2U << in_bits;
  if (!too_shallow && !too_deep)
    return;
  g_autofree char *text = g_strdup_printf("%s looks like a curve for %u bits, but levels here run "
                                          "from 0 to %u. Set level-bits=%u to have it scaled.",
                                          name, own_bits, (1U << in_bits) - 1, own_bits);
  gst_cl_job_warn_once(job, text);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  ClpLookCache *cache = &GST_CL_LUT(filter)->cache;
  const Settings *settings = job->settings;
  File *file = gst_cl_parsed_value(settings->location);
  if (file)
    post_warnings(job->element, file);
  ClpLook look = {
      .master = gst_cl_parsed_value(settings->points),
      .shape = settings->curve,
      .level_bits = settings->level_bits,
      .data = file ? file->data : NULL,
      .interpolation = settings->interpolation,
      .clamps = settings->clamps,
      .strength = settings->strength,
  };
  for (guint c = 0; c < 3; c++)
    look.channel[c] = gst_cl_parsed_value(settings->channel_points[c]);
  if (job->changed) {
    check_depth(job, "points", look.master);
    check_depth(job, "red-points", look.channel[0]);
    check_depth(job, "green-points", look.channel[1]);
    check_depth(job, "blue-points", look.channel[2]);
  }

  /* Where the input's caps name no colorimetry and downstream's do, that is a label and no wish. */
  const ClpFrame *result =
      job->in.layout.model == CLP_MODEL_YUV && !settings->colorimetry ? &job->in : &job->out;
  if (job->changed &&
      !clp_look_cache_update(cache, job->context, &look, &job->in.layout, &result->layout, error))
    return FALSE;
  if (!cache->grade)
    return gst_cl_job_map(job, cache->tables, error);
  const ClpFrame *in, *out;
  return gst_cl_job_get_frames(job, &in, &out, error) &&
         clp_grade_apply(job->pass, cache->grade, look.interpolation, look.strength, in, out,
                         error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    clp_look_cache_forget_layout(&GST_CL_LUT(filter)->cache);
}

/* The cube on the device outlasts new caps, so reset() does not release it. */
static gboolean stop(GstBaseTransform *transform) {
  gboolean ok = GST_BASE_TRANSFORM_CLASS(gst_cl_lut_parent_class)->stop(transform);
  clp_look_cache_empty(&GST_CL_LUT(transform)->cache);
  return ok;
}

static void finalize(GObject *object) {
  g_free(GST_CL_LUT(object)->named_file);
  clp_look_cache_clear(&GST_CL_LUT(object)->cache);
  G_OBJECT_CLASS(gst_cl_lut_parent_class)->finalize(object);
}

static void gst_cl_lut_init(GstCLLut *self) {
  clp_look_cache_init(&self->cache);
}

static void add_curves(GstCLFilterClass *klass) {
  static const struct {
    gsize offset;
    const char *name, *nick, *blurb;
  } curves[] = {
      {offsetof(Settings, points), "points", "Points",
       "A tone curve, as pairs of an input level and the level that it becomes, such as "
       "0:0,64:100,255:255 with level-bits=8. It changes gray, the Y of YUV, or each of R, G and "
       "B"},
      {offsetof(Settings, channel_points[0]), "red-points", "Red points",
       "A curve like points, for red alone and applied after it"},
      {offsetof(Settings, channel_points[1]), "green-points", "Green points",
       "A curve like points, for green alone and applied after it"},
      {offsetof(Settings, channel_points[2]), "blue-points", "Blue points",
       "A curve like points, for blue alone and applied after it"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(curves); i++)
    gst_cl_filter_class_add_field(
        klass, &(GstCLField){
                   .offset = curves[i].offset,
                   .parse = i == 0 ? parse_points : parse_channel_points,
                   .free_value = (GDestroyNotify)clp_curve_unref,
                   .pspec = g_param_spec_string(curves[i].name, curves[i].nick, curves[i].blurb,
                                                NULL, GST_CL_LIVE),
               });

  static const GEnumValue shapes[] = {
      {CLP_CURVE_LINEAR, "Straight lines", "linear"},
      {CLP_CURVE_STEP, "The left point's value", "step"},
      {CLP_CURVE_CUBIC, "A smooth curve that never overshoots", "cubic"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(Settings, curve),
                          g_param_spec_enum("curve", "Curve",
                                            "How the points of a curve are joined",
                                            gst_cl_register_enum("GstCLLutCurve", shapes),
                                            CLP_CURVE_LINEAR, GST_CL_CONTROLLABLE));
}

static void add_file(GstCLFilterClass *klass) {
  gst_cl_filter_class_add_field(
      klass, &(GstCLField){
                 .offset = offsetof(Settings, location),
                 .parse = parse_location,
                 .free_value = file_free,
                 .longest = GST_CL_LONGEST_PATH,
                 .pspec = g_param_spec_string("location", "Location",
                                              "A LUT file (.cube, .3dl, .vlt, .spi1d, .spi3d, .csp "
                                              "or PNG), applied after the curves",
                                              NULL, GST_CL_LIVE),
             });

  static const GEnumValue layouts[] = {
      {CLP_PNG_LAYOUT_AUTO, "Told from the image's content", "auto"},
      {CLP_PNG_LAYOUT_HALD, "A HaldCLUT, as in RawTherapee and ImageMagick", "hald"},
      {CLP_PNG_LAYOUT_TILES, "A grid of squares, as in OBS and GPUImage", "tiles"},
      {CLP_PNG_LAYOUT_STRIP, "One row or column of squares, as in ReShade and Unreal", "strip"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(Settings, png_layout),
                          g_param_spec_enum("png-layout", "PNG layout",
                                            "How a PNG in location arranges its table",
                                            gst_cl_register_enum("GstCLLutPngLayout", layouts),
                                            CLP_PNG_LAYOUT_AUTO, GST_CL_LIVE));

  static const GEnumValue interpolations[] = {
      {CLP_INTERPOLATION_TETRAHEDRAL, "From four points, as grading programs do", "tetrahedral"},
      {CLP_INTERPOLATION_TRILINEAR, "From eight points, as graphics cards do", "trilinear"},
      {CLP_INTERPOLATION_NEAREST, "The nearest point", "nearest"},
      {0},
  };
  gst_cl_filter_class_add(
      klass, offsetof(Settings, interpolation),
      g_param_spec_enum("interpolation", "Interpolation",
                        "How colours between the points of a 3D table are worked out",
                        gst_cl_register_enum("GstCLLutInterpolation", interpolations),
                        CLP_INTERPOLATION_TETRAHEDRAL, GST_CL_CONTROLLABLE));
}

static void add_output(GstCLFilterClass *klass) {
  gst_cl_filter_class_add_field(
      klass,
      &(GstCLField){
          .offset = offsetof(Settings, colorimetry),
          .parse = parse_colorimetry,
          .free_value = g_free,
          .longest = LONGEST_COLORIMETRY,
          .pspec = g_param_spec_string(
              "output-colorimetry", "Output colorimetry",
              "What the table produces, written as in caps, such as bt709 for a table from HDR or "
              "log to Rec.709. The output is encoded and labelled so (default: as the input)",
              NULL, GST_CL_LIVE),
      });

  static const GEnumValue ways[] = {
      {FALSE, "Carry the table's slope on, so that an identity table changes nothing", "extend"},
      {TRUE, "Take the nearest colour in the table, and stay within black and white", "clamp"},
      {0},
  };
  gst_cl_filter_class_add(klass, offsetof(Settings, clamps),
                          g_param_spec_enum("out-of-range", "Out of range",
                                            "What becomes of YUV colours that lie beyond the "
                                            "table, such as those brighter than white",
                                            gst_cl_register_enum("GstCLLutOutOfRange", ways), FALSE,
                                            GST_CL_CONTROLLABLE));
}

static void gst_cl_lut_class_init(GstCLLutClass *own_class) {
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL lookup table",
                                          .description = "Applies curves and 1D or 3D LUT files",
                                          .settings_size = sizeof(Settings),
                                      });
  gst_cl_filter_class_state_range(klass);
  klass->other_caps = other_caps;
  klass->adopt_settings = adopt_settings;
  klass->process = process;
  klass->reset = reset;
  GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  set_setting = G_OBJECT_CLASS(klass)->set_property;
  G_OBJECT_CLASS(klass)->set_property = set_property;
  G_OBJECT_CLASS(klass)->dispatch_properties_changed = dispatch_properties_changed;

  add_curves(klass);
  add_file(klass);
  add_output(klass);
  gst_cl_filter_class_add(
      klass, offsetof(Settings, strength),
      g_param_spec_double(
          "strength", "Strength",
          "How much of the effect is applied: 0 leaves the picture as it is, and 1 is all of it", 0,
          1, 1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
  gst_cl_add_level_bits_property(klass, offsetof(Settings, level_bits));
}
