/* SPDX-License-Identifier: MIT */
/* clblobs: finds and measures the objects that are brighter than black, and passes frames on.
 *
 *   gst-launch-1.0 -m videotestsrc pattern=ball num-buffers=5 ! clthreshold ! clblobs ! fakesink */
#include "common/ops/measure/blobs.h"
#include "gst/filters/base/arrays.h"
#include "gst/filters/base/filter.h"

#define MOST_BLOBS 65536

typedef struct {
  guint min_area, max_blobs;
  gint connectivity;
  gboolean post_messages;
} Settings;

G_DECLARE_FINAL_TYPE(GstCLBlobs, gst_cl_blobs, GST_CL, BLOBS, GstCLFilter)

struct _GstCLBlobs {
  GstCLFilter parent;

  /* From process() to annotate(). */
  ClpBlobList list;
  ClpRect visible; /* the list's places count from its corner */
  gboolean posts;
};

G_DEFINE_TYPE(GstCLBlobs, gst_cl_blobs, GST_TYPE_CL_FILTER)

static gboolean process(GstCLFilter *filter, GstCLJob *job, GError **error) {
  GstCLBlobs *self = GST_CL_BLOBS(filter);
  const Settings *settings = job->settings;
  const ClpFrame *frame;
  if (!gst_cl_job_get_frames(job, &frame, NULL, error))
    return FALSE;
  self->visible = job->visible;
  self->posts = settings->post_messages;
  ClpFrame luma = clp_frame_luma(frame, job->visible);
  ClpMask mask = {NULL, luma.width, luma.height, settings->connectivity == 8,
                  clp_mask_min_area(settings->min_area)};
  g_autoptr(ClpBuffer) memory = clp_mask_allocate(job->context, &mask, error);
  /* A mask that videoconvert took from YUV to gray may still have YUV's black. */
  guint black = luma.layout.limited ? 16U << (luma.layout.sample.depth - 8) : 0;
  return memory && clp_label(job->pass, &mask, &luma, black, error) &&
         clp_fetch_blobs(job->pass, &mask, settings->max_blobs, NULL, &self->list, error);
}

static GstStructure *describe(const ClpBlobList *list, GstClockTime timestamp) {
  static const char *const names[] = {"x",    "y",          "width",     "height",
                                      "area", "centroid-x", "centroid-y"};
  GValue arrays[G_N_ELEMENTS(names)] = {G_VALUE_INIT};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    gst_value_array_init(&arrays[i], list->length);
  for (const ClpBlob *blob = list->blobs; blob < list->blobs + list->length; blob++) {
    gst_cl_append_uint(&arrays[0], blob->bounds.x);
    gst_cl_append_uint(&arrays[1], blob->bounds.y);
    gst_cl_append_uint(&arrays[2], blob->bounds.width);
    gst_cl_append_uint(&arrays[3], blob->bounds.height);
    gst_cl_append_uint(&arrays[4], blob->area);
    gst_cl_append_double(&arrays[5], blob->centroid_x);
    gst_cl_append_double(&arrays[6], blob->centroid_y);
  }
  GstStructure *structure = gst_structure_new("clblobs", "timestamp", G_TYPE_UINT64, timestamp,
                                              "count", G_TYPE_UINT, list->count, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    gst_structure_take_value(structure, names[i], &arrays[i]);
  return structure;
}

static void annotate(GstCLFilter *filter, GstBuffer *buffer) {
  GstCLBlobs *self = GST_CL_BLOBS(filter);
  GQuark type = g_quark_from_static_string("blob");
  for (guint i = 0; i < self->list.length; i++) {
    ClpRect box = self->list.blobs[i].bounds;
    gst_buffer_add_video_region_of_interest_meta_id(buffer, type, self->visible.x + box.x,
                                                    self->visible.y + box.y, box.width, box.height)
        ->id = (gint)i;
  }
  if (self->posts)
    gst_element_post_message(
        GST_ELEMENT(self),
        gst_message_new_element(GST_OBJECT(self), describe(&self->list, GST_BUFFER_PTS(buffer))));
}

static void reset(GstCLFilter *filter, G_GNUC_UNUSED GstCLReset reason) {
  clp_blob_list_clear(&GST_CL_BLOBS(filter)->list);
}

static void gst_cl_blobs_init(G_GNUC_UNUSED GstCLBlobs *self) {}

static void gst_cl_blobs_class_init(GstCLBlobsClass *own_class) {
  static const GEnumValue connectivities[] = {
      {4, "Pixels that share a side", "4"},
      {8, "Pixels that share a side or a corner", "8"},
      {0},
  };
  GstCLFilterClass *klass = GST_CL_FILTER_CLASS(own_class);
  gst_cl_filter_class_describe(klass, &(GstCLFilterInfo){
                                          .name = "OpenCL object counter",
                                          .description = "Finds and measures connected objects",
                                          .settings_size = sizeof(Settings),
                                          .classification = "Filter/Analyzer/Video",
                                      });
  gst_cl_filter_class_only_inspect(klass);
  klass->process = process;
  klass->annotate = annotate;
  klass->reset = reset;
  klass->often_ends_the_work = TRUE;

  gst_cl_filter_class_add(klass, offsetof(Settings, min_area),
                          g_param_spec_uint("min-area", "Minimum area",
                                            "Objects of fewer pixels than this are left out", 0,
                                            G_MAXINT, 1, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, max_blobs),
      g_param_spec_uint("max-blobs", "Maximum blobs",
                        "How many of the largest objects are described (0 = only count them)", 0,
                        MOST_BLOBS, 256, GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, connectivity),
      g_param_spec_enum("connectivity", "Connectivity", "Which neighbours belong to one object",
                        gst_cl_register_enum("GstCLConnectivity", connectivities), 8,
                        GST_CL_CONTROLLABLE));
  gst_cl_filter_class_add(
      klass, offsetof(Settings, post_messages),
      g_param_spec_boolean(
          "post-messages", "Post messages",
          "Post each frame's objects on the bus, as element messages named clblobs", TRUE,
          GST_CL_CONTROLLABLE));
}
