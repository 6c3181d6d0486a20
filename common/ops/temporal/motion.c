/* SPDX-License-Identifier: MIT */
#include "common/ops/temporal/motion.h"

#include "common/image/video.h"

/* As in kernels/temporal/background.cl and moved.cl. */
#define WIDEST_BLOCK 32
#define EXPOSURE_SIZE (2 * sizeof(cl_float) + sizeof(cl_uint))
#define ROWS_AROUND 6
#define WORDS_AROUND 9

typedef struct {
  cl_float scale, black, white;
  cl_float rate, quick_rate, ageing;
  cl_float threshold, least_noise;
  cl_float dither;
  cl_uint is_first;
  cl_uint left, top, right, bottom;
} Learning;

#define QUICKER 25
#define QUICKEST_RATE 0.25

/* The multiples of the golden ratio spread most evenly between whole numbers. */
#define GOLDEN_FRACTION 40503
#define DITHER_STEPS 65536

void clp_motion_model_clear(ClpMotionModel *model) {
  g_clear_pointer(&model->states, clp_buffer_unref);
  g_clear_pointer(&model->exposure, clp_buffer_unref);
  g_clear_pointer(&model->moved, clp_buffer_unref);
  model->frames = 0;
}

static gboolean take_zeros(const ClpPass *pass, ClpBuffer **buffer, size_t size, GError **error) {
  *buffer = clp_buffer_new_work(pass->context, size, error);
  return *buffer && clp_zero(pass, clp_buffer_address(*buffer), size, error);
}

static gboolean start_anew(const ClpPass *pass, ClpMotionModel *model, const ClpFrame *frame,
                           GError **error) {
  size_t blocks = (size_t)(frame->width + WIDEST_BLOCK - 1) / WIDEST_BLOCK;
  size_t per_block = WIDEST_BLOCK * (frame->layout.model == CLP_MODEL_GRAY ? 2 : 3);
  size_t states = blocks * per_block * ((frame->height + 1) / 2);
  size_t words =
      (size_t)((frame->width + 31) / 32 + WORDS_AROUND) * (frame->height + 2 * ROWS_AROUND);
  clp_motion_model_clear(model);
  model->like = *frame;
  return take_zeros(pass, &model->states, states * sizeof(cl_uint), error) &&
         take_zeros(pass, &model->exposure, EXPOSURE_SIZE, error) &&
         take_zeros(pass, &model->moved, words * sizeof(cl_uint), error);
}

static gboolean suits(const ClpMotionModel *model, const ClpFrame *frame) {
  /* In a mixed stream, interlacing comes and goes with the buffers. */
  ClpLayout layout = frame->layout;
  layout.interlaced = model->like.layout.interlaced;
  return model->frames > 0 && model->like.width == frame->width &&
         model->like.height == frame->height && clp_layout_equal(&model->like.layout, &layout);
}

static Learning learning_for(const ClpMotionModel *model, ClpRect visible,
                             const ClpMotion *params) {
  const ClpLayout *layout = &model->like.layout;
  double scale = 255.0 / clp_layout_max(layout), rate = params->learning_rate;
  /* Until enough frames have come for that rate, the model is their plain average. */
  double now = model->frames > 0 && rate > 0 ? MAX(rate, 1.0 / (double)(model->frames + 1)) : 0;
  return (Learning){
      .scale = (float)scale,
      .black = (float)(layout->black * scale),
      .white = (float)((layout->white - layout->black) * scale),
      .rate = (float)now,
      .quick_rate = now > 0 ? (float)MAX(now, MIN(rate * QUICKER, QUICKEST_RATE)) : 0,
      .ageing = (float)rate,
      .threshold = (float)params->threshold,
      .least_noise = (float)params->min_deviation,
      /* Clear of 0 and 1, where rounding errors would move a value that should stay. */
      .dither = CLAMP((float)(model->frames * GOLDEN_FRACTION % DITHER_STEPS) / DITHER_STEPS,
                      0.002F, 0.998F),
      .is_first = model->frames == 0,
      .left = visible.x,
      .top = visible.y,
      .right = visible.x + visible.width,
      .bottom = visible.y + visible.height,
  };
}

ClpMask clp_motion_mask(const ClpFrame *frame, const ClpMotion *params) {
  return (ClpMask){NULL, frame->width, frame->height, TRUE, clp_mask_min_area(params->min_area)};
}

gboolean clp_motion_label(const ClpPass *pass, ClpMotionModel *model, const ClpFrame *frame,
                          ClpRect visible, const ClpMotion *params, const ClpMask *mask,
                          GError **error) {
  if (!suits(model, frame) && !start_anew(pass, model, frame, error))
    return FALSE;
  Learning learning = learning_for(model, visible, params);
  model->frames++;

  ClpCall call;
  clp_call_start(&call);
  clp_call_add_luma(&call, frame);
  CLP_CALL_ADD(&call, learning);
  clp_call_add_mem(&call, model->states->mem);
  clp_call_add_mem(&call, model->exposure->mem);
  ClpKernel *exposure =
      clp_kernel_get(pass, "temporal/exposure.cl", "follow_exposure", &call.options, error);
  if (!exposure || !clp_kernel_launch(pass, exposure, 1, call.args, call.n_args, error))
    return FALSE;

  ClpMaskCall closing;
  clp_mask_call_start(&closing, mask);
  clp_call_add_mem(&closing.call, model->moved->mem);
  clp_call_add_mem(&call, model->moved->mem);
  return clp_call_run_on_blocks(pass, &call, "temporal/motion.cl", "find_motion", frame, error) &&
         clp_mask_call_run(pass, &closing, mask, "temporal/close_gaps.cl", "close_gaps", error) &&
         clp_label(pass, mask, NULL, 0, error);
}

struct ClpBackground {
  ClpContext *context;
  ClpMotionModel model;
};

ClpBackground *clp_background_new(ClpContext *context, GError **error) {
  if (!clp_validate_context(context, error))
    return NULL;
  ClpBackground *background = g_new0(ClpBackground, 1);
  background->context = clp_context_ref(context);
  return background;
}

void clp_background_free(ClpBackground *background) {
  if (!background)
    return;
  clp_motion_model_clear(&background->model);
  clp_context_unref(background->context);
  g_free(background);
}

static gboolean validate_up_to(const char *field, double value, double most, GError **error) {
  return (value >= 0 && value <= most) ||
         clp_reject(error, "params->%s is %g. Use 0 to %g.", field, value, most);
}

static gboolean validate_motion(ClpContext *context, const ClpBackground *background,
                                const ClpMotion *params, GError **error) {
  if (!background)
    return clp_reject(error, "background is NULL. Pass a ClpBackground.");
  if (background->context != context)
    return clp_reject(error, "background belongs to another ClpContext. Make it in this one.");
  if (!params)
    return clp_reject(error, "params is NULL. Pass a ClpMotion.");
  return validate_up_to("learning_rate", params->learning_rate, 1, error) &&
         validate_up_to("threshold", params->threshold, CLP_MAX_MOTION_THRESHOLD, error) &&
         validate_up_to("min_deviation", params->min_deviation, 255, error) &&
         clp_validate_reserved("params", params->reserved, error);
}

static gboolean validate_mask(ClpContext *context, const ClpImage *mask, const ClpFrame *in,
                              ClpFrame *out, GError **error) {
  if (!clp_validate_image(context, "mask", mask, CLP_ACCESS_WRITE, out, error))
    return FALSE;
  return (out->layout.model == CLP_MODEL_GRAY && out->width == in->width &&
          out->height == in->height) ||
         clp_reject(error, "mask must be gray, and cover %ux%u pixels as src does.", in->width,
                    in->height);
}

/* `out` may be NULL. */
static gboolean validate_apart(const ClpFrame *in, const ClpFrame *out, ClpRegion results,
                               cl_mem scratch, GError **error) {
  ClpRegion painted = out ? clp_image_region("mask", out) : results;
  gboolean ok = !out || (clp_validate_apart(painted, results, FALSE, error) &&
                         clp_validate_scratch_apart(scratch, painted, results, error));
  for (guint p = 0; ok && p < in->layout.n_planes; p++) {
    ClpRegion read = clp_plane_region("src", in, p);
    ok = clp_validate_apart(results, read, FALSE, error) &&
         clp_validate_apart(painted, read, FALSE, error) &&
         clp_validate_scratch_apart(scratch, read, results, error);
  }
  return ok;
}

gboolean clp_find_motion(ClpContext *context, const ClpVideoFrame *src, ClpBackground *background,
                         const ClpMotion *params, cl_mem results, size_t offset,
                         const ClpImage *mask, cl_mem scratch, GError **error) {
  ClpFrame in, out;
  ClpRect roi;
  ClpRegion written;
  ClpAddress list = {results, offset}, memory;
  if (!clp_validate_video(context, "src", src, CLP_ACCESS_READ, &in, &roi, error) ||
      !validate_motion(context, background, params, error) ||
      !clp_validate_blob_list(context, list, params->max_blobs, &written, error))
    return FALSE;
  if (clp_layout_is_subsampled(&in.layout) && (roi.x | roi.y) % 2)
    return clp_reject(error, "src has a roi at %u,%u, within a chroma sample. Use even numbers.",
                      roi.x, roi.y);
  in = clp_frame_part(&in, roi);
  ClpMask objects = clp_motion_mask(&in, params);
  g_autoptr(ClpBuffer) owned = NULL;
  if ((mask && !validate_mask(context, mask, &in, &out, error)) ||
      !clp_take_scratch(context, scratch, clp_mask_size(&objects), &memory, &owned, error) ||
      !validate_apart(&in, mask ? &out : NULL, written, scratch, error))
    return FALSE;
  objects.memory = memory.mem;
  const ClpPass *pass = CLP_PASS(context);
  ClpRect all = {.width = in.width, .height = in.height};
  return clp_motion_label(pass, &background->model, &in, all, params, &objects, error) &&
         clp_list_blobs(pass, &objects, params->max_blobs, list, error) &&
         (!mask || clp_paint_objects(pass, &objects, &out, error));
}
