/* SPDX-License-Identifier: MIT */
/* The R, G and B of a YUV frame, as whole levels of its depth. No multiply-add is fused, so they
 * are the same on every device. */
#include "fusion/site.cl"

/* As in common/fusion/rgb.c. Both matrices are between levels. */
typedef struct {
  float4 to_rgb[3], from_rgb[3];
} Params;

INLINE void yuv_to_rgb(const Params *p, uint maximum, Levels *pixels, const Levels *chroma) {
  Reals u = to_reals(chroma->c[1]), v = to_reals(chroma->c[2]), tint[3];
  UNROLLED_FOR (c, 3)
    tint[c] = p->to_rgb[c].y * u + p->to_rgb[c].z * v + p->to_rgb[c].w;
  UNROLLED_FOR (i, SITE_PIXELS) {
    Reals luma = to_reals(pixels[i].c[0]) * p->to_rgb[0].x;
    UNROLLED_FOR (c, 3)
      pixels[i].c[c] = rounded(clamp_to(luma + tint[c], maximum));
  }
}

INLINE Reals weigh(float4 row, const Levels *rgb) {
  return row.x * to_reals(rgb->c[0]) + row.y * to_reals(rgb->c[1]) + row.z * to_reals(rgb->c[2]);
}

INLINE void rgb_to_yuv(const Params *p, uint maximum, const Levels *rgb, Levels *pixels,
                       Levels *chroma) {
  Levels sum;
  UNROLLED_FOR (c, 3) {
    sum.c[c] = 0;
    UNROLLED_FOR (i, SITE_PIXELS)
      sum.c[c] += rgb[i].c[c];
  }
  UNROLLED_FOR (i, SITE_PIXELS)
    pixels[i].c[0] = rounded(weigh(p->from_rgb[0], &rgb[i]) + p->from_rgb[0].w);
  UNROLLED_FOR (c, 2) {
    float4 row = p->from_rgb[1 + c];
    chroma->c[1 + c] = rounded(clamp_to(weigh(row * (1.0f / SITE_PIXELS), &sum) + row.w, maximum));
  }
}

#ifdef KERNEL_map_rgb
KERNEL void map_rgb(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, IN_PLANES), Params params,
                    __global const ushort *red, __global const ushort *green,
                    __global const ushort *blue TABLE_PARAMS) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, IN_PLANES);
  OPEN_TABLES;
  Neighbours neighbours;
  open_neighbours(&neighbours, &tables);
  Lookup lookups[3];
  UNROLLED_FOR (c, 3)
    open_lookup(&lookups[c], c == 0 ? red : c == 1 ? green : blue);
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows) {
    Levels pixels[SITE_PIXELS], chroma;
    read_site(&in, &neighbours, x, row, pixels, &chroma);
    yuv_to_rgb(&params, in.maximum, pixels, &chroma);
    UNROLLED_FOR (c, 3)
      look_up_site(&lookups[c], pixels, c);
    rgb_to_yuv(&params, in.maximum, pixels, pixels, &chroma);
    write_site(&out, &neighbours, x, row, pixels, &chroma);
  }
}
#endif

#ifdef KERNEL_split_rgb
KERNEL void split_rgb(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(planes, 3), Params params) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(planes, 3);
  OPEN_TABLES;
  Neighbours none;
  open_neighbours(&none, &tables);
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows) {
    Levels pixels[SITE_PIXELS], chroma;
    read_site(&in, &none, x, row, pixels, &chroma);
    yuv_to_rgb(&params, in.maximum, pixels, &chroma);
    UNROLLED_FOR (which, ROWS)
      store_block(&planes, PLANES_FORM, COLUMNS, x, row_of_site(&in, row, which), in.width - x,
                  pixels + which * COLUMNS, &chroma);
  }
}
#endif

#ifdef KERNEL_join_rgb
/* Only alpha comes from `in`. */
KERNEL void join_rgb(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(planes, 3), Params params,
                     IMAGE_PARAMS(out, IN_PLANES)) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(planes, 3);
  OPEN_IMAGE(out, IN_PLANES);
  OPEN_TABLES;
  Neighbours none;
  open_neighbours(&none, &tables);
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows) {
    Levels pixels[SITE_PIXELS], rgb[SITE_PIXELS], chroma;
    read_site(&in, &none, x, row, pixels, &chroma);
    load_site(&planes, PLANES_FORM, x, row, rgb);
    rgb_to_yuv(&params, in.maximum, rgb, pixels, &chroma);
    write_site(&out, &none, x, row, pixels, &chroma);
  }
}
#endif
