/* SPDX-License-Identifier: MIT */
/* clmotion: finds what moves in front of a still camera.
 *
 *   gst-launch-1.0 videotestsrc pattern=ball ! clmotion output=mask ! videoconvert ! autovideosink
 */
#include "common/ops/temporal/motion.h"
#include "gst/filters/base/filter.h"
#include "gst/filters/base/regions.h"

/* With more objects than this, the whole picture is one region, so that none goes unreported. */
#define MOST_REGIONS 1024

typedef enum {
  OUTPUT_VIDEO,
  OUTPUT_MASK,
  OUTPUT_UNSETTLED,
} Output;

typedef struct {
  ClpMotion motion;
  Output output;
  gboolean post_messages;
  gint bits;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLMotion, gst_cl_motion, GST_CL, MOTION, GstCLFilter)

struct _GstCLMotion {
  GstCLFilter parent;
  gint output; /* atomic: that of the stream, once it has begun */
  ClpMotionModel model;
  gboolean active; /* as the application was last told */

  /* From process() to annotate(). */
  ClpBlobList list;
  ClpRect visible;
  gboolean posts;
};

G_DEFINE_TYPE(GstCLMotion, gst_cl_motion, GST_TYPE_CL_FILTER)

static gboolean adopt_settings(GstCLFilter *filter, gconstpointer settings) {
  GstCLMotion *self = GST_CL_MOTION(filter);
  gint old = g_atomic_int_get(&self->output), output = (gint)((const Settings *)settings)->output;
  g_atomic_int_set(&self->output, output);
  return old != OUTPUT_UNSETTLED && old != output;
}

static GstCaps *other_caps(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps) {
  g_autoptr(GstCaps) gray = gst_caps_from_string("video/x-raw, format=GRAY8");
  if (direction == GST_PAD_SINK) {
    g_autoptr(GstCaps) any = gst_cl_caps_any_format(filter, direction, caps);
    return gst_caps_intersect_full(any, gray, GST_CAPS_INTERSECT_FIRST);
  }
  g_autoptr(GstCaps) masks = gst_caps_intersect_full(caps, gray, GST_CAPS_INTERSECT_FIRST);
  return gst_cl_caps_any_format(filter, direction, masks);
}

static gboolean only_inspects(GstCLFilter *filter) {
  gint output = g_atomic_int_get(&GST_CL_MOTION(filter)->output);
  if (output == OUTPUT_UNSETTLED)
    g_object_get(filter, "output", &output, NULL);
  return output == OUTPUT_VIDEO;
}

static gboolean keeps_input(G_GNUC_UNUSED GstCLFilter *filter, const GstCLJob *job) {
  return ((const Settings *)job->settings)->output == OUTPUT_VIDEO;
}

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLMotion *self = GST_CL_MOTION(filter);
  const Settings *settings = job->settings;
  const ClpFrame *in, *out = NULL;
  if (!gst_cl_job_get_frames(job, &in, job->keeps_input ? NULL : &out, error))
    return FALSE;
  if (!job->follows_on)
    clp_motion_model_clear(&self->model);
  self->visible = job->visible;
  self->posts = settings->post_messages;
  ClpMask mask = clp_motion_mask(in, &settings->motion);
  g_autoptr(ClpBuffer) memory = clp_mask_allocate(job->context, &mask, error);
  return memory &&
         clp_motion_label(job->pass, &self->model, in, job->visible, &settings->motion, &mask,
                          error) &&
         clp_fetch_blobs(job->pass, &mask, MOST_REGIONS, out, &self->list, error);
}

static gboolean lies_within(ClpRect inner, ClpRect outer) {
  return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
         inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

static void add_region(GstBuffer *buffer, const char *type, ClpRect box, guint id) {
  gst_buffer_add_video_region_of_interest_meta(buffer, type, box.x, box.y, box.width, box.height)
      ->id = (gint)id;
}

/* What lies within a larger object's box is taken for a part of that object. */
static void add_regions(GstBuffer *buffer, const ClpBlobList *list) {
  for (guint i = 0, id = 0; i < list->length; i++) {
    guint larger = 0;
    while (larger < i && !lies_within(list->blobs[i].bounds, list->blobs[larger].bounds))
      larger++;
    if (larger == i)
      add_region(buffer, GST_CL_MOTION_REGION, list->blobs[i].bounds, id++);
  }
}

static void annotate(GstCLFilter *filter, GstBuffer *buffer) {
  GstCLMotion *self = GST_CL_MOTION(filter);
  gboolean is_first = self->model.frames == 1, overflows = self->list.count > self->list.length;
  if (is_first || overflows)
    add_region(buffer, GST_CL_UNKNOWN_MOTION_REGION, self->visible, 0);
  if (is_first)
    return;
  if (overflows)
    add_region(buffer, GST_CL_MOTION_REGION, self->visible, 0);
  else
    add_regions(buffer, &self->list);

  gboolean active = self->list.count > 0;
  if (!self->posts || active == self->active)
    return;
  self->active = active;
  double fraction = (double)self->list.area / self->visible.width / self->visible.height;
  GstStructure *structure =
      gst_structure_new("clmotion", "timestamp", G_TYPE_UINT64, GST_BUFFER_PTS(buffer), "active",
                        G_TYPE_BOOLEAN, active, "fraction", G_TYPE_DOUBLE, fraction, NULL);
  gst_element_post_message(GST_ELEMENT(self), gst_message_new_element(GST_OBJECT(self), structure));
}

static void reset(GstCLFilter *filter, G_GNUC_UNUSED GstCLReset reason) {
  GstCLMotion *self = GST_CL_MOTION(filter);
  clp_motion_model_clear(&self->model);
  clp_blob_list_clear(&self->list);
}

static gboolean stop(GstBaseTransform *transform) {
  GstCLMotion *self = GST_CL_MOTION(transform);
  self->active = FALSE;
  g_atomic_int_set(&self->output, OUTPUT_UNSETTLED);
  return GST_BASE_TRANSFORM_CLASS(gst_cl_motion_parent_class)->stop(transform);
}

static void gst_cl_motion_init(GstCLMotion *self) {
  self->output = OUTPUT_UNSETTLED;
}

static void add_model_properties(GstCLFilterClass *klass) {
  gst_cl_filter_class_add(
      klass, offsetof(Settings, motion.learning_rate),
      g_param_spec_double("learning-rate", "Learning rate",
                          "How fast the background follows the scene. With 0.01, what stays for "
                          "100 frames becomes background (0 = keep the first frame)",
                          0, 1, 0.01, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, motion.threshold),
      g_param_spec_double("threshold", "Threshold",
                          "By how many of its deviations a pixel must differ from its mean to "
                          "count as moving. Lower finds fainter objects",
                          0, CLP_MAX_MOTION_THRESHOLD, 4, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, motion.min_deviation),
      g_param_spec_double("min-deviation", "Minimum deviation",
                          "The least deviation that a pixel is taken to have, however clean the "
                          "video is (levels of 255)",
                          0, 255, 3, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(klass, offsetof(Settings, motion.min_area),
                          g_param_spec_uint("min-area", "Minimum area",
                                            "Moving objects of fewer pixels than this are left out",
                                            0, G_MAXINT, 100, GST_CL_CONTROLLABLE));
}

static void gst_cl_motion_class_init(GstCLMotionClass *own_class) {
  static const GEnumValue outputs[] = {
      {OUTPUT_VIDEO, "The input's frames, with a region for each moving object", "video"},
      {OUTPUT_MASK, "GRAY8 in which the moving objects are white, with the same regions", "mask"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL motion detector",
                                          .description = "Finds what moves before a still camera",
                                          .settings_size = sizeof(Settings),
                                          .classification = "Filter/Analyzer/Video",
                                      });
  klass->other_caps = other_caps;
  klass->adopt_settings = adopt_settings;
  klass->keeps_input = keeps_input;
  klass->process = process;
  klass->annotate = annotate;
  klass->reset = reset;
  klass->often_ends_the_work = TRUE;
  klass->only_inspects = only_inspects;
  GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;

  add_model_properties(klass);
  gst_cl_filter_class_add(klass, offsetof(Settings, output),
                          g_param_spec_enum("output", "Output", "What the element gives",
                                            gst_cl_register_enum("GstCLMotionOutput", outputs),
                                            OUTPUT_VIDEO, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, post_messages),
      g_param_spec_boolean("post-messages", "Post messages",
                           "Post an element message named clmotion when motion starts or ends",
                           TRUE, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add_bits(klass, offsetof(Settings, bits));
}
