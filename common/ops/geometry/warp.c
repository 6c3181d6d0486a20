/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/warp.h"

#include <math.h>

#include "common/ops/geometry/numbers.h"
#include "common/runtime/status.h"

/* As in kernels/geometry/warp_places.cl and warp.cl. */
enum {
  PERSPECTIVE = 1,
  BENDS = 2,
  FISHEYE = 4,
  RATIONAL = 8, /* or a thin prism's second terms */
  TILTED = 16,
  TURNS_BACK = 32,
};
#define GPU_ITEMS_ACROSS 32
#define GPU_SAMPLES_PER_ITEM 4
#define GPU_ROWS_PER_ITEM 4

/* As Numbers in warp_places.cl. Positions in the input count from the picture's centre. Pairs are x
 * and y, and pairs of them are for pixels and for chroma sites. */
typedef struct {
  cl_ulong map_offset[2];
  cl_uint map_stride[2], map_step;
  cl_uint stages;
  cl_float to_ray[9], to_pixel[9], k[12]; /* without BENDS, the first leads straight to the input */
  cl_float reach_squared, least_depth;
  cl_float out_site[2];     /* where the output's first chroma lies, in pixels */
  cl_float centre[2][2];    /* in the samples of the input's grids */
  cl_float half_size[2][2]; /* of the picture, for each of the output's grids */
  cl_float sharpness;       /* how much of a sample becomes border for each pixel beyond that */
} WarpArg;

typedef struct {
  ClpStep step;
  ClpContext *context;
  ClpConversionNumbers colours;
  ClpBuffer *plan; /* NULL if the kernel reads none */
  WarpArg arg;
  ClpRect read; /* the picture, from a whole chroma sample of the first field on */
  cl_mem maps[2];
  guint taps;
} Warp;

static void to_floats(const double *values, guint count, cl_float *floats) {
  for (guint i = 0; i < count; i++)
    floats[i] = (float)values[i];
}

static void set_projection(WarpArg *arg, const ClpProjection *projection, ClpRect from) {
  const ClpDistortion *distortion = &projection->distortion;
  const double *k = distortion->k;
  ClpHomography to_ray = projection->to_ray;
  ClpHomography to_pixel =
      clp_homography_then(projection->to_pixel, clp_homography_scaling(1, 1, (1.0 - from.width) / 2,
                                                                       (1.0 - from.height) / 2));
  /* As one matrix, whole steps and quarter turns hit the pixels' centres exactly. */
  if (!distortion->bends)
    to_ray = clp_homography_then(to_ray, to_pixel);
  to_floats(to_ray.m, 9, arg->to_ray);
  to_floats(to_pixel.m, 9, arg->to_pixel);
  to_floats(k, G_N_ELEMENTS(arg->k), arg->k);
  arg->reach_squared = (float)(distortion->reach * distortion->reach);
  arg->least_depth = (float)projection->least_depth;
  arg->stages = PERSPECTIVE * (to_ray.m[6] != 0 || to_ray.m[7] != 0 || arg->to_ray[8] != 1) +
                BENDS * (distortion->bends != 0) + FISHEYE * (distortion->fisheye != 0) +
                RATIONAL * (k[5] != 0 || k[6] != 0 || k[7] != 0 || k[9] != 0 || k[11] != 0) +
                TILTED * (to_pixel.m[6] != 0 || to_pixel.m[7] != 0);
}

/* Whether any ray of the output, or of chroma just beyond it, is out of the lens's reach. */
static gboolean overreaches(const ClpProjection *projection, const ClpFrame *out) {
  gboolean within = TRUE;
  for (guint i = 0; i < 4; i++) {
    ClpPoint corner = {i % 2 ? out->width + 1 : 0, i / 2 ? out->height + 1 : 0};
    ClpRay ray = clp_homography_ray(&projection->to_ray, corner);
    within &= hypot(ray.x, ray.y) < ray.w * projection->distortion.reach;
  }
  return !within;
}

static guint shift_of(const ClpLayout *layout, guint axis) {
  return axis ? layout->component[1].y_shift : layout->component[1].x_shift;
}

static double first_site(const ClpLayout *layout, guint axis) {
  return shift_of(layout, axis) && !(axis ? layout->chroma_is_top : layout->chroma_is_left) ? 0.5
                                                                                            : 0;
}

/* The picture has `length` pixels along the axis, after `skipped` that are read but not shown. */
static void set_axis(WarpArg *arg, guint axis, guint skipped, guint length, const ClpFrame *in,
                     const ClpFrame *out) {
  double centre = skipped + (length - 1) / 2.0;
  arg->centre[CLP_ON_PIXELS][axis] = (float)centre;
  arg->centre[CLP_ON_SITES][axis] =
      (float)((centre - first_site(&in->layout, axis)) / (1 << shift_of(&in->layout, axis)));
  arg->out_site[axis] = (float)first_site(&out->layout, axis);

  /* At an odd size the last chroma lies beyond the last pixel, and must not count as outside. */
  guint pixels = axis ? out->height : out->width, shift = shift_of(&out->layout, axis);
  guint sites = axis ? clp_frame_chroma_rows(out) : (pixels + shift) >> shift;
  double overhang = MAX(((sites - 1) << shift) + arg->out_site[axis] - (pixels - 1.0), 0);
  arg->half_size[CLP_ON_PIXELS][axis] = (float)(length / 2.0);
  arg->half_size[CLP_ON_SITES][axis] =
      (float)(length / 2.0 + overhang * MAX((double)length / pixels, 1));
}

static guint count_tiles(guint width, guint height, guint tile_width, guint tile_height) {
  return ((width - 1) / tile_width + 1) * ((height - 1) / tile_height + 1);
}

static guint count_groups(const ClpContext *context, const ClpKernel *kernel, const ClpFrame *out) {
  if (context->tuning == CLP_TUNING_CPU)
    return clp_block_groups(context, kernel, out);
  const ClpComponent *chroma = &out->layout.component[1];
  guint group = clp_kernel_group_size(kernel), across = MIN(group, GPU_ITEMS_ACROSS);
  guint width = across * GPU_SAMPLES_PER_ITEM << (chroma->x_shift - chroma->y_shift);
  guint height = group / across * GPU_ROWS_PER_ITEM;
  return count_tiles(out->width, out->height, width, height) +
         chroma->y_shift *
             count_tiles((out->width + 1) / 2, clp_frame_chroma_rows(out), width, height);
}

static gboolean render(const ClpPass *pass, const ClpStep *step, const ClpFrame *in,
                       const ClpStepTables *tables, const ClpFrame *out, GError **error) {
  const Warp *warp = (const Warp *)step;
  ClpFrame read = clp_frame_part(in, warp->read);
  for (guint p = 0; p < read.layout.n_planes; p++)
    if ((guint64)read.plane[p].stride * clp_frame_plane(&read, p).height > G_MAXUINT32)
      return clp_reject(error, "src has a plane that spans 4 GiB or more. Use a smaller stride.");
  ClpCall call;
  clp_call_start(&call);
  clp_options_add_kind(&call.options, &warp->colours.kind);
  clp_options_add(&call.options, "TAPS", warp->taps);
  clp_options_add(&call.options, "MAPPED", warp->maps[0] != NULL);
  clp_options_add(&call.options, "BY_FIELDS", in->layout.interlaced != 0);
  /* The test costs a CPU nothing, and makes a GPU wait for one load before it starts the next. */
  clp_options_add(&call.options, "MAY_BE_NARROW",
                  pass->context->tuning == CLP_TUNING_CPU || read.width < 3);
  clp_options_add(&call.options, "KEEPS_LEVELS", warp->colours.arg.keeps_levels && warp->taps <= 2);
  CLP_CALL_ADD(&call, warp->arg);
  clp_call_add_mem(&call, warp->maps[0]);
  clp_call_add_mem(&call, warp->maps[1]);
  clp_call_add_frame(&call, "IN_", &read);
  clp_call_add_frame(&call, "OUT_", out);
  CLP_CALL_ADD(&call, warp->colours.arg);
  clp_call_add_mem(&call, clp_buffer_address(warp->plan).mem);
  if (!clp_call_add_tables(&call, tables, error))
    return FALSE;
  ClpKernel *kernel = clp_kernel_get(pass, "geometry/warp.cl", "warp", &call.options, error);
  return kernel && clp_kernel_launch(pass, kernel, count_groups(pass->context, kernel, out),
                                     call.args, call.n_args, error);
}

static void clear(ClpStep *step) {
  Warp *warp = (Warp *)step;
  clp_buffer_unref(warp->plan);
  clp_context_unref(warp->context);
}

static void set_geometry(Warp *warp, const ClpFrame *in, const ClpFrame *out,
                         const ClpWarping *warping) {
  ClpRect from = warping->from;
  guint left = from.x % (1U << shift_of(&in->layout, 0));
  guint top = from.y % (1U << (shift_of(&in->layout, 1) + (in->layout.interlaced != 0)));
  warp->read = (ClpRect){from.x - left, from.y - top, from.width + left, from.height + top};
  set_axis(&warp->arg, 0, left, from.width, in, out);
  set_axis(&warp->arg, 1, top, from.height, in, out);
  set_projection(&warp->arg, &warping->projection, from);
  warp->arg.stages |= overreaches(&warping->projection, out) ? TURNS_BACK : 0;
  warp->arg.sharpness = (float)MAX(warping->projection.magnification, 1);
  warp->arg.map_step = warping->map_step;
  for (guint i = 0; i < 2; i++) {
    warp->maps[i] = warping->maps[i].mem;
    warp->arg.map_offset[i] = warping->maps[i].offset;
    warp->arg.map_stride[i] = warping->maps[i].stride;
  }
}

ClpStep *clp_warp_step_new(ClpContext *context, const ClpFrame *in, const ClpFrame *out,
                           const ClpWarping *warping, GError **error) {
  const ClpWarp *how = &warping->how;
  const ClpConversion conversion = {
      .border = {how->border[0], how->border[1], how->border[2], how->border[3]},
      .tone_maps = TRUE};
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(guint32));
  Warp *warp = g_atomic_rc_box_new0(Warp);
  g_autoptr(ClpStep) step = &warp->step;
  warp->taps = how->method == CLP_SCALE_NEAREST ? 1 : how->method == CLP_SCALE_CATROM ? 4 : 2;
  *step = (ClpStep){.render = render, .clear = clear, .rereads = warp->taps > 1};
  warp->context = clp_context_ref(context);
  clp_conversion_set_colours(&warp->colours, &in->layout, &out->layout, &conversion, words);
  /* Full-range chroma reaches half a level beyond the maximum, and the kernel may not clamp. */
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    warp->colours.arg.border.s[c] = MIN(warp->colours.arg.border.s[c], warp->colours.arg.maximum);
  set_geometry(warp, in, out, warping);
  return clp_plan_upload(context, words, &warp->plan, error) ? g_steal_pointer(&step) : NULL;
}
