/* SPDX-License-Identifier: MIT */
/* The base class in the streaming thread: caps, allocation, and each frame's way through. */
#include "filter-private.h"

#include "common/runtime/storage.h"
#include "gst/cl/allocation.h"
#include "gst/cl/layout.h"

/* For errors while streaming. A failed context or build fails every later frame too, but is
 * reported once. */
static void report(gpointer filter, const GError *error) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  if (g_error_matches(error, CLP_ERROR, CLP_ERROR_OPENCL))
    clp_context_fail(self->context->clprim, error);
  if (self->build_failed)
    return;
  self->build_failed = g_error_matches(error, CLP_ERROR, CLP_ERROR_BUILD);
  if (clp_context_is_sound(self->context->clprim, NULL) ||
      gst_cl_claim_failure(filter, self->context))
    gst_cl_filter_post_error(filter, error);
}

static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  g_autoptr(GstCaps) other = gst_cl_caps_transform(class_of(transform)->output, direction, caps);
  return filter ? gst_caps_intersect_full(filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer(&other);
}

static GstCaps *fixate_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps,
                            GstCaps *choices) {
  return gst_cl_caps_fixate(class_of(transform)->output, direction, caps, choices);
}

/* With no `input` this is a rehearsal. */
static gboolean run_job(GstCLFilter *filter, GstBuffer *input, GstMemory *output, GError **error) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  gboolean changed = gst_cl_settings_snapshot(&self->settings) || self->caps_are_new;
  GstCLJob job = {
      .element = GST_ELEMENT(filter),
      .context = self->context->clprim,
      .pass = &(ClpPass){self->context->clprim, .builds_only = !input},
      .settings = self->settings.current,
      .changed = changed,
      .in = gst_cl_frame_from_info(&self->in_info, NULL, 0).layout,
      .width = self->in_info.width,
      .height = self->in_info.height,
      .buffer = input,
      .owner = self->context,
      .in_info = &self->in_info,
      .out_info = class_of(filter)->output == GST_CL_OUTPUT_INPUT ? NULL : &self->out_info,
      .output = output,
      .out_frame = gst_cl_frame_from_info(&self->out_info, NULL, 0),
  };
  job.out = job.out_frame.layout;
  gboolean ok =
      clp_context_is_sound(job.context, error) && class_of(filter)->process(filter, &job, error);
  ok = gst_cl_job_finish(&job, ok, error);
  /* After a rehearsal or an error, what the element cached is not to be trusted. */
  self->caps_are_new = !input || !ok;
  if (self->caps_are_new)
    reset(filter, GST_CL_RESET_ALL);
  return ok;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *in_caps, GstCaps *out_caps) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  GstVideoInfo in, out;
  if (!gst_video_info_from_caps(&in, in_caps) || !gst_video_info_from_caps(&out, out_caps))
    return FALSE;
  /* Downstream changing its memory type must not restart smoothing. */
  if (self->negotiated && gst_video_info_is_equal(&in, &self->in_info) &&
      gst_video_info_is_equal(&out, &self->out_info))
    return TRUE;
  GST_OBJECT_LOCK(transform);
  self->in_info = in;
  self->out_info = out;
  self->negotiated = TRUE;
  GST_OBJECT_UNLOCK(transform);
  self->caps_are_new = TRUE;
  reset(transform, GST_CL_RESET_ALL);
  clp_context_trim(self->context->clprim);

  g_autoptr(GError) error = NULL;
  gboolean ok = run_job(GST_CL_FILTER(transform), NULL, NULL, &error);
  if (!ok)
    report(transform, error);
  return ok;
}

static gboolean propose_allocation(GstBaseTransform *transform, G_GNUC_UNUSED GstQuery *decided,
                                   GstQuery *question) {
  GST_OBJECT_LOCK(transform);
  GstAllocator *own = gst_cl_filter_private(transform)->allocator;
  g_autoptr(GstAllocator) allocator = own ? gst_object_ref(own) : NULL;
  GST_OBJECT_UNLOCK(transform);
  if (!allocator)
    return FALSE;
  if (class_of(transform)->output == GST_CL_OUTPUT_INPUT) {
    /* The buffers go on as they are, so downstream has the say. */
    gst_pad_peer_query(transform->srcpad, question);
    /* But upstream must crop for itself, or other pixels would be measured. */
    for (guint at; gst_query_find_allocation_meta(question, GST_VIDEO_CROP_META_API_TYPE, &at);)
      gst_query_remove_nth_allocation_meta(question, at);
    return gst_query_get_n_allocation_pools(question) > 0 ||
           gst_cl_propose_pool(question, allocator);
  }
  gst_query_add_allocation_meta(question, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(question, gst_cl_neighbour_api_get_type(), NULL);
  return gst_cl_propose_pool(question, allocator);
}

static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *answer) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  GstCaps *caps;
  gst_query_parse_allocation(answer, &caps, NULL);
  gboolean ours = gst_query_find_allocation_meta(answer, gst_cl_neighbour_api_get_type(), NULL);
  self->delivery = ours && self->fuses                       ? DELIVER_DEFERRED
                   : ours || gst_cl_caps_are_on_device(caps) ? DELIVER_ON_DEVICE
                                                             : DELIVER_TO_HOST;
  self->adds_video_meta = gst_query_find_allocation_meta(answer, GST_VIDEO_META_API_TYPE, NULL);
  /* The context recycles the output's storage, so no pool is to be started. */
  while (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_remove_nth_allocation_pool(answer, 0);
  return TRUE;
}

static GstFlowReturn prepare_output_buffer(GstBaseTransform *transform, GstBuffer *input,
                                           GstBuffer **output) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  if (class_of(transform)->output == GST_CL_OUTPUT_INPUT) {
    *output = gst_buffer_is_writable(input) ? input : gst_buffer_copy(input);
    return *output ? GST_FLOW_OK : GST_FLOW_ERROR;
  }
  GstVideoInfo *info = &self->out_info;
  *output = gst_buffer_new();
  gst_buffer_append_memory(*output, gst_cl_memory_new_frame(self->allocator, info));
  if (self->adds_video_meta)
    gst_buffer_add_video_meta_full(*output, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(info),
                                   info->width, info->height, GST_VIDEO_INFO_N_PLANES(info),
                                   info->offset, info->stride);
  GST_BASE_TRANSFORM_GET_CLASS(transform)->copy_metadata(transform, input, *output);
  return GST_FLOW_OK;
}

/* The picture keeps its geometry, so only metas about the input's memory are wrong for it. */
static gboolean transform_meta(G_GNUC_UNUSED GstBaseTransform *transform,
                               G_GNUC_UNUSED GstBuffer *output, GstMeta *meta,
                               G_GNUC_UNUSED GstBuffer *input) {
  GType api = meta->info->api;
  return api != GST_PARENT_BUFFER_META_API_TYPE &&
         !gst_meta_api_type_has_tag(api, g_quark_from_static_string(GST_META_TAG_MEMORY_STR));
}

static void before_transform(GstBaseTransform *transform, GstBuffer *buffer) {
  if (transform->segment.format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID(buffer))
    return;
  GstClockTime time =
      gst_segment_to_stream_time(&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  if (GST_CLOCK_TIME_IS_VALID(time))
    gst_object_sync_values(GST_OBJECT(transform), time);
}

/* Nothing else stops a pipeline that never maps its frames from queueing without end. */
static gboolean keep_pace(GstCLFilterPrivate *self, GError **error) {
  ClpContext *context = self->context->clprim;
  ClpEvent **slot = &self->in_flight[self->next_in_flight];
  self->next_in_flight = (self->next_in_flight + 1) % FRAMES_IN_FLIGHT;
  clp_event_unref(*slot);
  *slot = clp_context_mark(context, error);
  return *slot && clp_event_wait(context, self->in_flight[self->next_in_flight], error);
}

static GstFlowReturn transform_frame(GstBaseTransform *transform, GstBuffer *input,
                                     GstBuffer *output) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  GstMemory *memory = gst_buffer_peek_memory(output, 0);
  g_autoptr(GError) error = NULL;
  gboolean ok = run_job(GST_CL_FILTER(transform), input, memory, &error);
  if (ok && self->delivery != DELIVER_DEFERRED)
    ok = gst_cl_memory_start(memory, self->delivery == DELIVER_TO_HOST, &error) &&
         keep_pace(self, &error);
  if (ok && clp_context_is_sound(self->context->clprim, &error))
    return GST_FLOW_OK;
  report(transform, error);
  return GST_FLOW_ERROR;
}

GstFlowReturn gst_cl_stream_inspect(GstBaseTransform *transform, GstBuffer *buffer) {
  g_autoptr(GError) error = NULL;
  if (!run_job(GST_CL_FILTER(transform), buffer, NULL, &error)) {
    report(transform, error);
    return GST_FLOW_ERROR;
  }
  class_of(transform)->annotate(GST_CL_FILTER(transform), buffer);
  return GST_FLOW_OK;
}

/* Work that fails after the last frame has no later frame to be reported at. */
static void check_at_end(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  ClpContext *context = self->context->clprim;
  g_autoptr(GError) error = NULL;
  if (!clp_context_drain(context, &error) || !clp_context_is_sound(context, &error))
    report(transform, error);
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
    reset(transform, GST_CL_RESET_FLUSH);
  else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && gst_cl_filter_private(transform)->context)
    check_at_end(transform);
  return GST_BASE_TRANSFORM_CLASS(g_type_class_peek(GST_TYPE_BASE_TRANSFORM))
      ->sink_event(transform, event);
}

void gst_cl_stream_install(GstBaseTransformClass *transform_class) {
  transform_class->sink_event = sink_event;
  transform_class->transform_caps = transform_caps;
  transform_class->fixate_caps = fixate_caps;
  transform_class->set_caps = set_caps;
  transform_class->propose_allocation = propose_allocation;
  transform_class->decide_allocation = decide_allocation;
  transform_class->prepare_output_buffer = prepare_output_buffer;
  transform_class->transform_meta = transform_meta;
  transform_class->before_transform = before_transform;
  transform_class->transform = transform_frame;
}
