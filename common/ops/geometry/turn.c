/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/turn.h"

#include "common/image/pixels.h"

/* As in kernels/geometry/turn.cl. */
#define CPU_TILE_BYTES 64
#define GPU_TILE_BYTES 256

#define CPU_TILES_PER_GROUP 32
#define CPU_GROUPS_PER_UNIT 4

typedef struct {
  cl_long in_offset, in_stride, out_offset, out_stride;
  cl_int width, height;
  cl_uint first_tile;
  cl_uint padding; /* bits that are set in each word */
} Plane;

typedef struct {
  Plane of[CLP_MAX_PLANES];
  cl_uint tiles;
} Planes;

static guint element_size(ClpRaster raster) {
  return raster.lanes * raster.sample.bytes;
}

gboolean clp_conversion_only_transposes(const ClpFrame *in, const ClpFrame *out,
                                        const ClpConversion *conversion) {
  const ClpComponent *chroma = &in->layout.component[1];
  ClpRect from = conversion->from;
  ClpLayout turned = out->layout;
  turned.chroma_is_left = in->layout.chroma_is_left;
  turned.chroma_is_top = in->layout.chroma_is_top;
  guint size = element_size(clp_frame_plane(in, 0));
  return clp_turn_transposes(conversion->how.turn) && clp_layout_equal(&in->layout, &turned) &&
         from.width == out->height && from.height == out->width &&
         conversion->to.width == out->width && conversion->to.height == out->height &&
         !in->layout.interlaced && chroma->x_shift == chroma->y_shift && size <= 4 && size != 3 &&
         (from.x | from.y | from.width | from.height) % (1U << chroma->x_shift) == 0 &&
         MIN(from.width, from.height) >> chroma->x_shift >= CPU_TILE_BYTES;
}

static cl_uint padding_of(const ClpLayout *layout) {
  if (layout->component[0].step != 4 || layout->has_alpha)
    return 0;
  cl_uint bits = G_MAXUINT32;
  for (guint c = 0; c < CLP_MAX_COLOURS; c++)
    bits &= ~(0xffU << 8 * layout->component[c].lane);
  return bits;
}

static void set_rows(ClpRaster raster, gboolean reversed, cl_long *offset, cl_long *stride) {
  *offset =
      (cl_long)(raster.plane.offset + (reversed ? (raster.height - 1) * raster.plane.stride : 0));
  *stride = (cl_long)raster.plane.stride * (reversed ? -1 : 1);
}

gboolean clp_turn_planes(const ClpPass *pass, const ClpFrame *in, ClpTurn turn, const ClpFrame *out,
                         GError **error) {
  gboolean on_cpu = pass->context->tuning == CLP_TUNING_CPU;
  guint n_planes = in->layout.n_planes;
  Planes planes = {0};
  for (guint p = 0; p < n_planes; p++) {
    ClpRaster to = clp_frame_plane(out, p);
    Plane *plane = &planes.of[p];
    *plane = (Plane){.width = (int)to.width,
                     .height = (int)to.height,
                     .first_tile = planes.tiles,
                     .padding = padding_of(&out->layout)};
    set_rows(clp_frame_plane(in, p), turn == CLP_TURN_CLOCKWISE || turn == CLP_TURN_ANTI_TRANSPOSE,
             &plane->in_offset, &plane->in_stride);
    set_rows(to, turn == CLP_TURN_ANTICLOCKWISE || turn == CLP_TURN_ANTI_TRANSPOSE,
             &plane->out_offset, &plane->out_stride);
    guint side = (on_cpu ? CPU_TILE_BYTES : GPU_TILE_BYTES) / element_size(to);
    planes.tiles += ((to.width + side - 1) / side) * ((to.height + side - 1) / side);
  }

  ClpCall call;
  clp_call_start(&call);
  clp_options_add(&call.options, "N_PLANES", n_planes);
  clp_options_add(&call.options, "FIRST_SIZE", element_size(clp_frame_plane(out, 0)));
  clp_options_add(&call.options, "OTHER_SIZE", element_size(clp_frame_plane(out, n_planes - 1)));
  CLP_CALL_ADD(&call, planes);
  for (guint p = 0; p < CLP_MAX_PLANES; p++) {
    clp_call_add_mem(&call, in->plane[p < n_planes ? p : 0].mem);
    clp_call_add_mem(&call, out->plane[p < n_planes ? p : 0].mem);
  }
  ClpKernel *kernel = clp_kernel_get(pass, "geometry/turn.cl", "turn", &call.options, error);
  if (!kernel)
    return FALSE;
  guint groups =
      on_cpu ? clp_kernel_groups(kernel, planes.tiles / CPU_TILES_PER_GROUP, CPU_GROUPS_PER_UNIT)
             : planes.tiles;
  return clp_kernel_launch(pass, kernel, groups, call.args, call.n_args, error);
}
