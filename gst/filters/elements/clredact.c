/* SPDX-License-Identifier: MIT */
/* clredact: hides regions of interest, detections and fixed rectangles.
 *
 *   gst-launch-1.0 videotestsrc ! clredact rectangles=40,30,120,90 ! videoconvert ! autovideosink
 */
#include "common/ops/local/redact.h"
#include "gst/filters/base/filter.h"
#include "gst/filters/base/regions.h"

typedef struct {
  ClpRedactMethod method;
  guint colour, cells;
  gdouble margin;
  gboolean invert;
  gint bits;
  GstCLParsed *types, *rectangles;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLRedact, gst_cl_redact, GST_CL, REDACT, GstCLFilter)

struct _GstCLRedact {
  GstCLFilter parent;
  ClpRedactor redactor;
};

G_DEFINE_TYPE(GstCLRedact, gst_cl_redact, GST_TYPE_CL_FILTER)

static gpointer parse_types(G_GNUC_UNUSED GstElement *element, const char *text, GError **error) {
  g_auto(GStrv) types = g_strsplit_set(text, ",;", -1);
  for (char **type = types; *type; type++) {
    if (!*g_strstrip(*type)) {
      g_set_error_literal(error, CLP_ERROR, CLP_ERROR_PARSE,
                          "a type has no name. Write them as in face,license-plate");
      return NULL;
    }
  }
  return g_steal_pointer(&types);
}

static gboolean parse_rectangle(const char *text, ClpArea *area) {
  g_auto(GStrv) parts = g_strsplit(text, ",", 5);
  gint64 numbers[4];
  if (g_strv_length(parts) != 4)
    return FALSE;
  for (guint i = 0; i < 4; i++)
    if (!g_ascii_string_to_signed(g_strstrip(parts[i]), 10, i < 2 ? G_MININT : 1, G_MAXINT,
                                  &numbers[i], NULL))
      return FALSE;
  *area = (ClpArea){(gint)numbers[0], (gint)numbers[1], (guint)numbers[2], (guint)numbers[3]};
  return TRUE;
}

static gpointer parse_rectangles(G_GNUC_UNUSED GstElement *element, const char *text,
                                 GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, ";", -1);
  g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(ClpArea));
  for (char **part = parts; *part; part++) {
    ClpArea area;
    if (!*g_strstrip(*part))
      continue;
    if (!parse_rectangle(*part, &area)) {
      g_set_error(
          error, CLP_ERROR, CLP_ERROR_PARSE,
          "\"%.60s\" is no rectangle. Write x,y,width,height in whole pixels, with sides of "
          "at least 1, and a semicolon before the next",
          *part);
      return NULL;
    }
    g_array_append_val(areas, area);
  }
  return g_steal_pointer(&areas);
}

static void shift_areas(GArray *areas, guint first, gint64 right, gint64 down) {
  for (guint i = first; i < areas->len; i++) {
    ClpArea *area = &g_array_index(areas, ClpArea, i);
    area->x = (gint)CLAMP(area->x + right, G_MININT, G_MAXINT);
    area->y = (gint)CLAMP(area->y + down, G_MININT, G_MAXINT);
  }
}

/* Where clmotion cannot tell what moves, neither what moves nor what is still may show. */
static gboolean find_unknown_motion(GstBuffer *buffer, const char *const *types, GArray *areas,
                                    GError **error) {
  static const char *const unknown[] = {GST_CL_UNKNOWN_MOTION_REGION, NULL};
  return !gst_cl_is_wanted_type(types, g_quark_from_static_string(GST_CL_MOTION_REGION)) ||
         gst_cl_find_regions(buffer, unknown, areas, error);
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  const Settings *settings = job->settings;
  if (gst_cl_misses_detections())
    gst_cl_job_warn_once(job,
                         "Detections in analytics metas cannot be hidden by this build. Install "
                         "gstreamer-analytics-1.0's headers, and build clfilters again.");
  /* Rectangles count from the corner of what is visible, and metas from that of the buffer. */
  g_autoptr(GArray) areas = settings->rectangles ? g_array_copy(settings->rectangles->value)
                                                 : g_array_new(FALSE, FALSE, sizeof(ClpArea));
  guint n_rectangles = areas->len;
  shift_areas(areas, 0, job->visible.x, job->visible.y);
  const char *const *types = settings->types ? settings->types->value : NULL;
  if (job->buffer && !find_unknown_motion(job->buffer, types, areas, error))
    return FALSE;
  guint n_fixed = areas->len;
  if (job->buffer && !gst_cl_find_regions(job->buffer, types, areas, error))
    return FALSE;
  shift_areas(areas, n_rectangles, -(gint64)job->left, -(gint64)job->top);

  ClpRedaction redaction = {
      .how = {settings->method, settings->cells, settings->margin, settings->colour,
              .invert = settings->invert},
      .areas = (const ClpArea *)areas->data,
      .n_areas = areas->len,
      .n_fixed = n_fixed,
  };
  const ClpFrame *in, *out;
  return gst_cl_job_get_frames(job, &in, &out, error) &&
         clp_redact_frame(job->pass, &GST_CL_REDACT(filter)->redactor, in, out, &redaction, error);
}

static void reset(GstCLFilter *filter, GstCLReset reason) {
  if (reason == GST_CL_RESET_ALL)
    clp_redactor_clear(&GST_CL_REDACT(filter)->redactor);
}

static void gst_cl_redact_init(G_GNUC_UNUSED GstCLRedact *self) {}

static void add_text_properties(GstCLFilterClass *klass) {
  const GstCLField fields[] = {
      {offsetof(Settings, types), parse_types, (GDestroyNotify)g_strfreev,
       .pspec = g_param_spec_string("roi-type", "Region type",
                                    "The types of region and detection to take, with commas (empty "
                                    "= all)",
                                    NULL, GST_CL_LIVE)},
      {offsetof(Settings, rectangles), parse_rectangles, (GDestroyNotify)g_array_unref,
       .pspec = g_param_spec_string("rectangles", "Rectangles",
                                    "Boxes that are always hidden, even with invert, as "
                                    "x,y,width,height;x,y,width,height",
                                    NULL, GST_CL_LIVE)},
  };
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    gst_cl_filter_class_add_field(klass, &fields[i]);
}

static void gst_cl_redact_class_init(GstCLRedactClass *own_class) {
  static const GEnumValue methods[] = {
      {CLP_REDACT_PIXELATE, "Blocks of the mean colour", "pixelate"},
      {CLP_REDACT_BLUR, "A blur with no more detail than those blocks", "blur"},
      {CLP_REDACT_FILL, "One colour", "fill"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL redaction",
                                          .description = "Hides faces, plates and other regions",
                                          .settings_size = sizeof(Settings),
                                      });
  klass->process = process;
  klass->reset = reset;

  gst_cl_filter_class_add(klass, offsetof(Settings, method),
                          g_param_spec_enum("method", "Method", "How a box is hidden",
                                            gst_cl_register_enum("GstCLRedactMethod", methods),
                                            CLP_REDACT_PIXELATE, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, colour),
                          g_param_spec_uint("color", "Colour", "The colour of fill, as 0xAARRGGBB",
                                            0, G_MAXUINT32, 0xff000000, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, cells),
                          g_param_spec_uint("cells", "Cells",
                                            "How many blocks, or blur widths, span a box's shorter "
                                            "side. Fewer hide more",
                                            1, CLP_REDACT_MAX_CELLS, 6, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, margin),
                          g_param_spec_double("margin", "Margin",
                                              "What is added on each side of a box, in percent of "
                                              "its width or height",
                                              0, CLP_REDACT_MAX_MARGIN, 10, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, invert),
                          g_param_spec_boolean("invert", "Invert",
                                               "Hide everything but the regions and detections",
                                               FALSE, GST_CL_CONTROLLABLE));
  add_text_properties(klass);
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
