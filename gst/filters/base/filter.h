/* SPDX-License-Identifier: MIT */
/* The base class of every element. A subclass is its settings and its process(). */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "caps.h"
#include "job.h"
#include "settings.h"

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type())
G_DECLARE_DERIVABLE_TYPE(GstCLFilter, gst_cl_filter, GST_CL, FILTER, GstBaseTransform)

typedef enum {
  GST_CL_RESET_FLUSH, /* the next frame does not follow on from the last */
  GST_CL_RESET_ALL,   /* new caps, or a stop: release everything that belongs to the context */
} GstCLReset;

struct _GstCLFilterClass {
  GstBaseTransformClass parent_class;

  /* What the other pad can have when the `direction` pad has `caps`, best first. Both are without
   * memory features, and the result is cut down to the pad's template. Any thread. The default is
   * gst_cl_caps_same_format(). */
  GstCaps *(*other_caps)(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps);

  /* Optional. Whether it passes every buffer on for now, so that its pads have the same caps and
   * memory. Any thread. */
  gboolean (*only_inspects)(GstCLFilter *filter);

  /* Fixed caps for the output of `input`, from `choices`, or empty ones. The default keeps the
   * format if it can, and otherwise goes by the template's order. */
  GstCaps *(*choose_output)(GstCLFilter *filter, GstCaps *input, GstCaps *choices);

  /* What the `direction` pad's buffers hold under `caps`. The default reads video/x-raw. */
  gboolean (*read_caps)(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps,
                        GstCLContent *content);

  /* Optional. Shows the settings that the next caps and frames will have, in the streaming thread.
   * TRUE if they change what the caps should be, or what they mean. */
  gboolean (*adopt_settings)(GstCLFilter *filter, gconstpointer settings);

  /* Optional. Whether this frame's input buffer is passed on. process() runs either way. */
  gboolean (*keeps_input)(GstCLFilter *filter, const GstCLJob *job);

  /* Queues one frame's work. With new caps it is first rehearsed, to build the kernels, between two
   * GST_CL_RESET_ALL. */
  gboolean (*process)(GstCLFilter *filter, GstCLJob *job, GError **error);

  /* Optional. Runs after process(), with the writable buffer that goes downstream. */
  void (*annotate)(GstCLFilter *filter, GstBuffer *buffer);

  /* Optional. */
  void (*reset)(GstCLFilter *filter, GstCLReset reason);

  /* The frames that it passes on are often never read. So upstream leaves them on the device until
   * somebody maps them, and does not start a download ahead. */
  gboolean often_ends_the_work;

  /* Private. */
  gboolean moves_pixels, has_bits, states_range;
  gsize bits_offset;
  GstCLSchema schema;
};

typedef struct {
  const char *name, *description;
  gsize settings_size;
  GstCLVetFunc vet_settings;        /* optional */
  const char *classification;       /* NULL for Filter/Effect/Video */
  const char *sink_caps, *src_caps; /* NULL for GST_CL_VIDEO_CAPS(GST_CL_FORMATS) */
  gboolean moves_pixels; /* it sets `job->move`, and takes frames of another size than the caps' */
} GstCLFilterInfo;

/* Call this first in class_init, then set the methods and add the properties. */
void gst_cl_filter_class_describe(GstCLFilterClass *klass, const GstCLFilterInfo *info);

/* Sets the methods of an element that passes every buffer on. */
void gst_cl_filter_class_only_inspect(GstCLFilterClass *klass);

/* A number, boolean or enum at `offset` in the settings struct. */
void gst_cl_filter_class_add(GstCLFilterClass *klass, gsize offset, GParamSpec *pspec);

/* Adds `bits`, a gint. With it, a job's GRAY16 input has that depth, and the output keeps its own.
 */
void gst_cl_filter_class_add_bits(GstCLFilterClass *klass, gsize offset);

/* A parsed text, or a read-only property. */
void gst_cl_filter_class_add_field(GstCLFilterClass *klass, const GstCLField *field);

/* The enum of this name for a property, registered on first use. */
GType gst_cl_register_enum(const char *name, const GEnumValue *values);

/* For work outside the streaming thread, such as building a kernel for a new property value: a
 * reference to the context, or NULL unless started. `*negotiated` says whether `in` and `out` were
 * filled in; their planes have no memory. */
ClpContext *gst_cl_filter_ref_context(GstCLFilter *filter, ClpFrame *in, ClpFrame *out,
                                      gboolean *negotiated);

/* For `other_caps`: the same caps, or GRAY8 from GRAY16. */
GstCaps *gst_cl_caps_same_format(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps);

/* For `other_caps`: the same size in any format. */
GstCaps *gst_cl_caps_any_format(GstCLFilter *filter, GstPadDirection direction, GstCaps *caps);
