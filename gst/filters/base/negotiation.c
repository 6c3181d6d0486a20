/* SPDX-License-Identifier: MIT */
/* The base class before the frames come: caps, allocation, and the rehearsal that builds kernels.
 *
 * Caps travel downstream, and each element rehearses as they pass, on the deferred frame that the
 * one before it rehearsed. Allocation is decided on the way back, and the element that turns out to
 * end a chain then rehearses the rendering. So only the fused kernels are built. */
#include "filter-private.h"

#include "common/runtime/storage.h"
#include "gst/cl/allocation.h"

static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  /* Not through `other_caps`, as the kind of memory must stay the same too. */
  if (only_inspects(transform))
    return filter ? gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST)
                  : gst_caps_ref(caps);
  gboolean forward = direction == GST_PAD_SINK;
  g_autoptr(GstCaps) own =
      gst_pad_get_pad_template_caps(forward ? transform->sinkpad : transform->srcpad);
  g_autoptr(GstCaps) others =
      gst_pad_get_pad_template_caps(forward ? transform->srcpad : transform->sinkpad);
  g_autoptr(GstCaps) usable = gst_caps_intersect_full(caps, own, GST_CAPS_INTERSECT_FIRST);
  g_autoptr(GstCaps) plain = gst_cl_caps_without_features(usable);
  g_autoptr(GstCaps) other =
      class_of(transform)->other_caps(GST_CL_FILTER(transform), direction, plain);
  g_autoptr(GstCaps) all = gst_cl_caps_in_any_memory(other);
  g_autoptr(GstCaps) result = gst_caps_intersect_full(all, others, GST_CAPS_INTERSECT_FIRST);
  return filter ? gst_caps_intersect_full(filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer(&result);
}

static const ClpDeviceInfo *device_of(gpointer filter) {
  return gst_cl_filter_private(filter)->engine.context->clprim->device;
}

/* A sink that takes anything gets plain caps from a decoder, and so it must through an element that
 * passes buffers on. */
static gboolean hands_on_to_anybody(GstBaseTransform *transform) {
  g_autoptr(GstCaps) taken =
      only_inspects(transform) ? gst_pad_peer_query_caps(transform->srcpad, NULL) : NULL;
  return taken && gst_caps_is_any(taken);
}

void gst_cl_negotiation_amend_caps(GstBaseTransform *transform, GstQuery *answered) {
  g_autoptr(GstCLContext) context =
      gst_cl_engine_ref_context(&gst_cl_filter_private(transform)->engine);
  if (context)
    gst_cl_foreign_withhold(answered,
                            hands_on_to_anybody(transform) ? NULL : context->clprim->device);
}

/* GstBaseTransform only ever fixates the source pad. An element's own method sees foreign memory as
 * plain. */
static GstCaps *fixate_caps(GstBaseTransform *transform, G_GNUC_UNUSED GstPadDirection direction,
                            GstCaps *caps, GstCaps *choices) {
  const GstCLImporter *importer =
      gst_cl_foreign_for_output(GST_ELEMENT(transform), choices, device_of(transform));
  gst_caps_take(&choices, gst_cl_caps_of_importer(choices, importer));
  if (importer)
    gst_caps_set_features_simple(choices, NULL);
  g_autoptr(GstCaps) input = gst_cl_caps_without_features(caps);
  GstCaps *chosen = class_of(transform)->choose_output(GST_CL_FILTER(transform), input, choices);
  gst_caps_unref(choices);
  if (importer) {
    chosen = gst_caps_make_writable(chosen);
    gst_caps_set_features_simple(chosen, gst_caps_features_from_string(importer->feature));
  }
  return chosen;
}

static GstCaps *keep_format(GstCLFilter *filter, GstCaps *input, GstCaps *choices) {
  g_autoptr(GstCaps) ranked = gst_pad_get_pad_template_caps(GST_BASE_TRANSFORM_SRC_PAD(filter));
  return gst_cl_caps_keep_format(input, choices, ranked);
}

static gboolean read_video_caps(G_GNUC_UNUSED GstCLFilter *filter,
                                G_GNUC_UNUSED GstPadDirection direction, GstCaps *caps,
                                GstCLContent *content) {
  return gst_cl_content_from_video_caps(content, caps);
}

/* Takes over `rehearsed`. */
static void publish(gpointer filter, gboolean interlaced, GstCLRehearsed rehearsed) {
  GstCLRehearsed *slot = &gst_cl_filter_private(filter)->rehearsed[interlaced];
  GST_OBJECT_LOCK(filter);
  ClpDeferred old = slot->frame;
  *slot = rehearsed;
  GST_OBJECT_UNLOCK(filter);
  clp_deferred_clear(&old);
}

/* What the real frames will be when they reach `filter`. */
static GstCLRehearsed foresee_input(GstCLFilter *filter, const ClpFrame *frame) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  ClpContext *context = self->engine.context->clprim;
  g_autoptr(GstCLFilter) previous =
      gst_cl_importer_for_caps(self->in_caps, 0) ? NULL : gst_cl_chain_previous(filter);
  GstCLRehearsed given = {0};
  if (previous) {
    GstCLFilterPrivate *other = gst_cl_filter_private(previous);
    const GstCLRehearsed *rehearsed = &other->rehearsed[frame->layout.interlaced];
    GST_OBJECT_LOCK(previous);
    if (rehearsed->frame.source && gst_cl_content_equal(&other->out, &self->in))
      given = (GstCLRehearsed){clp_deferred_copy(&rehearsed->frame), rehearsed->is_deferred};
    GST_OBJECT_UNLOCK(previous);
  }
  if (!given.frame.source) {
    gboolean borrowed =
        context->shares_memory || context->maps_memory || gst_cl_caps_are_on_device(self->in_caps);
    return (GstCLRehearsed){.frame = gst_cl_stand_in(context, frame, borrowed)};
  }
  if (!given.is_deferred || gst_cl_chain_defers(gst_cl_chain_reach(previous), given.frame.source))
    return given;
  clp_deferred_clear(&given.frame);
  return (GstCLRehearsed){.frame = gst_cl_stand_in(context, frame, FALSE)};
}

static gboolean rehearse(GstCLFilter *filter, gboolean interlaced, GError **error) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  GstCLJob *job = &self->job;
  GstCLInput input = {.content = self->in,
                      .visible = {.width = self->in.frame.width, .height = self->in.frame.height}};
  input.content.frame.layout.interlaced = interlaced;
  gst_cl_stream_begin_job(filter, &input);
  GstCLRehearsed given = foresee_input(filter, &input.content.frame);
  job->deferred = given.frame;
  job->input_is_deferred = given.is_deferred;
  gboolean ok = gst_cl_stream_process(filter, error);
  if (ok && job->writes_pixels)
    publish(filter, interlaced,
            (GstCLRehearsed){.frame = gst_cl_stand_in(job->context, &job->out, FALSE)});
  else if (ok)
    publish(filter, interlaced,
            (GstCLRehearsed){clp_deferred_copy(&job->deferred),
                             !job->keeps_input || job->input_is_deferred});
  gst_cl_job_finish(job, ok);
  /* What the element cached holds no meaningful values. */
  reset(filter, GST_CL_RESET_ALL);
  self->changed = TRUE;
  return ok;
}

static gboolean rehearse_rendering(GstCLFilterPrivate *self, gboolean interlaced, GError **error) {
  const GstCLRehearsed *rehearsed = &self->rehearsed[interlaced];
  ClpFrame out = self->out.frame;
  out.layout.interlaced &= interlaced;
  return !rehearsed->is_deferred || g_atomic_int_get(&self->keeps_input) ||
         gst_cl_chain_defers(self->reach, rehearsed->frame.source) ||
         clp_deferred_render(&self->engine.rehearsal, &rehearsed->frame, &out, error);
}

static void forget_rehearsal(gpointer filter) {
  publish(filter, FALSE, (GstCLRehearsed){0});
  publish(filter, TRUE, (GstCLRehearsed){0});
}

void gst_cl_negotiation_forget(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  gst_cl_destination_clear(&self->destination);
  forget_rehearsal(transform);
  GST_OBJECT_LOCK(transform);
  gst_clear_caps(&self->in_caps);
  gst_clear_caps(&self->out_caps);
  self->move = (GstCLMove){0};
  GST_OBJECT_UNLOCK(transform);
}

void gst_cl_negotiation_follow_neighbours(GstBaseTransform *transform) {
  GstCLEngine *engine = &gst_cl_filter_private(transform)->engine;
  if (gst_pad_has_current_caps(transform->sinkpad) || !gst_cl_engine_may_move(engine))
    return;
  g_autofree char *device = gst_cl_foreign_better_device(engine->element, device_of(transform));
  if (device)
    gst_cl_engine_move(engine, device);
}

static gboolean differ_only_in_memory(const GstCaps *old, const GstCaps *caps) {
  return old &&
         gst_structure_is_equal(gst_caps_get_structure(old, 0), gst_caps_get_structure(caps, 0));
}

static gboolean adopt_caps(GstCLFilter *filter, GstCaps *in_caps, GstCaps *out_caps) {
  GstCLFilterPrivate *self = gst_cl_filter_private(filter);
  GstCLContent in, out;
  if (!class_of(filter)->read_caps(filter, GST_PAD_SINK, in_caps, &in) ||
      !class_of(filter)->read_caps(filter, GST_PAD_SRC, out_caps, &out))
    return FALSE;
  if (!gst_cl_content_equal(&in, &self->in))
    self->had_good_frame = FALSE;
  GST_OBJECT_LOCK(filter);
  gst_caps_replace(&self->in_caps, in_caps);
  gst_caps_replace(&self->out_caps, out_caps);
  self->in = in;
  self->out = out;
  GST_OBJECT_UNLOCK(filter);
  self->same_content =
      gst_cl_content_equal(&in, &out) &&
      gst_cl_importer_for_caps(in_caps, 0) == gst_cl_importer_for_caps(out_caps, 0) &&
      (gst_cl_caps_are_on_device(in_caps) || !gst_cl_caps_are_on_device(out_caps));
  self->converts =
      in.format != out.format || !gst_video_colorimetry_is_equal(&in.colorimetry, &out.colorimetry);
  return TRUE;
}

void gst_cl_negotiation_renew(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  forget_rehearsal(transform);
  /* If the caps come out the same, GstBaseTransform does not set them again. */
  if (self->in_caps && adopt_caps(GST_CL_FILTER(transform), self->in_caps, self->out_caps))
    gst_base_transform_reconfigure_src(transform);
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *in_caps, GstCaps *out_caps) {
  GstCLFilter *filter = GST_CL_FILTER(transform);
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  /* Downstream changing its memory type must not restart smoothing. */
  if (differ_only_in_memory(self->in_caps, in_caps) &&
      differ_only_in_memory(self->out_caps, out_caps))
    return adopt_caps(filter, in_caps, out_caps);
  gst_cl_negotiation_forget(transform);
  if (!adopt_caps(filter, in_caps, out_caps))
    return FALSE;
  self->changed = TRUE;
  reset(transform, GST_CL_RESET_ALL);
  clp_context_trim(self->engine.context->clprim);

  g_autoptr(GError) error = NULL;
  if (rehearse(filter, self->in.frame.layout.interlaced, &error) && self->in.mixed)
    rehearse(filter, FALSE, &error);
  /* Refused caps are sent again, and must not then pass as known ones. */
  if (error)
    gst_cl_negotiation_forget(transform);
  return gst_cl_engine_conclude(&self->engine, error);
}

static gboolean propose_allocation(GstBaseTransform *transform, G_GNUC_UNUSED GstQuery *decided,
                                   GstQuery *question) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  g_autoptr(GstAllocator) allocator = gst_cl_engine_ref_allocator(&self->engine);
  GstCaps *caps;
  gst_query_parse_allocation(question, &caps, NULL);
  if (!allocator || !caps)
    return FALSE;
  /* Whoever writes foreign memory has a pool for it. */
  gboolean is_foreign = gst_cl_importer_for_caps(caps, 0) != NULL;
  if (g_atomic_int_get(&self->keeps_input)) {
    /* The buffers go on as they are, so downstream has the say. */
    gst_pad_peer_query(transform->srcpad, question);
    /* But upstream must crop for itself, or the regions that we find would not fit the caps. */
    for (guint at; gst_query_find_allocation_meta(question, GST_VIDEO_CROP_META_API_TYPE, &at);)
      gst_query_remove_nth_allocation_meta(question, at);
    if (is_foreign || gst_cl_destination_may_be_offered(question))
      return TRUE;
    if (class_of(transform)->often_ends_the_work)
      gst_query_add_allocation_meta(question, gst_cl_neighbour_api_get_type(), NULL);
    return gst_query_get_n_allocation_pools(question) > 0 ||
           gst_cl_propose_pool(question, allocator);
  }
  gst_query_add_allocation_meta(question, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(question, gst_cl_neighbour_api_get_type(), NULL);
  return is_foreign || gst_cl_propose_pool(question, allocator);
}

/* A pool of our own serves foreign memory, even while buffers pass through and downstream's is with
 * upstream. */
static gboolean provide_foreign_pool(GstBaseTransform *transform, const GstCLImporter *importer,
                                     GError **error) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  if (only_inspects(transform))
    return TRUE;
  g_autoptr(GstBufferPool) pool =
      gst_cl_foreign_pool(GST_ELEMENT(transform), importer, device_of(transform), error);
  return pool &&
         gst_cl_destination_use(&self->destination, pool, self->out_caps, &self->out, error);
}

static void choose_destination(GstCLFilterPrivate *self, GstQuery *answer) {
  if (gst_cl_importer_for_caps(self->out_caps, 0))
    return;
  if (self->reach == GST_CL_REACH_OTHERS && !self->leaves_on_device &&
      !g_atomic_int_get(&self->keeps_input))
    gst_cl_destination_choose(&self->destination, answer, &self->out);
  else
    gst_cl_destination_clear(&self->destination);
}

void gst_cl_negotiation_switch_memory(GstBaseTransform *transform) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  g_autoptr(GstQuery) query = gst_query_new_allocation(self->out_caps, TRUE);
  if (!g_atomic_int_get(&self->keeps_input))
    gst_pad_peer_query(transform->srcpad, query);
  choose_destination(self, query);
  /* Upstream's pool, and whether it may fuse with us, depend on it too. */
  gst_base_transform_reconfigure_sink(transform);
}

/* GstBaseTransform does not set the caps that its pads still have from before some were refused. */
static gboolean restore_caps(GstBaseTransform *transform) {
  g_autoptr(GstCaps) in_caps = gst_pad_get_current_caps(transform->sinkpad);
  g_autoptr(GstCaps) out_caps = gst_pad_get_current_caps(transform->srcpad);
  return in_caps && out_caps && set_caps(transform, in_caps, out_caps);
}

static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *answer) {
  GstCLFilterPrivate *self = gst_cl_filter_private(transform);
  if (!self->out_caps && !restore_caps(transform))
    return FALSE;
  const GstCLImporter *importer = gst_cl_importer_for_caps(self->out_caps, 0);
  self->reach = importer ? GST_CL_REACH_OTHERS : gst_cl_chain_reach(GST_CL_FILTER(transform));
  self->leaves_on_device =
      gst_cl_caps_are_on_device(self->out_caps) ||
      gst_query_find_allocation_meta(answer, gst_cl_neighbour_api_get_type(), NULL);
  self->takes_video_meta = gst_query_find_allocation_meta(answer, GST_VIDEO_META_API_TYPE, NULL);
  choose_destination(self, answer);
  /* Otherwise the context recycles the output's storage, so GstBaseTransform is to start no pool.
   */
  while (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_remove_nth_allocation_pool(answer, 0);

  g_autoptr(GError) error = NULL;
  if ((!importer || provide_foreign_pool(transform, importer, &error)) &&
      rehearse_rendering(self, FALSE, &error))
    rehearse_rendering(self, TRUE, &error);
  return gst_cl_engine_conclude(&self->engine, error);
}

void gst_cl_negotiation_install(GstCLFilterClass *klass) {
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
  klass->other_caps = gst_cl_caps_same_format;
  klass->choose_output = keep_format;
  klass->read_caps = read_video_caps;
  transform_class->transform_caps = transform_caps;
  transform_class->fixate_caps = fixate_caps;
  transform_class->set_caps = set_caps;
  transform_class->propose_allocation = propose_allocation;
  transform_class->decide_allocation = decide_allocation;
}
