/* SPDX-License-Identifier: MIT */
/* Gives a frame a new luma, and scales its colour by the same gain. The luma comes from a table, or
 * if the host defines FROM_PLANE from a gray frame. The host also defines YUV. */
#include "fusion/site.cl"

/* As in common/fusion/brightness.c. */
typedef struct {
  float4 differences; /* from U and V levels to what R, G and B lie above the luma */
  float black, span, neutral;
} Params;

#define NEARLY_NO_COLOUR 1e-6f

/* `before` and `after` are the luma above black, and `colour` is R, G and B less the luma. The gain
 * stops where one of them would pass black or white, or lie farther beyond than it did. */
INLINE Reals colour_gain(Reals before, Reals after, Colours colour, float span) {
  Reals rise = greater(greater(colour.r, colour.g), greater(colour.b, (Reals)NEARLY_NO_COLOUR));
  Reals fall = -lesser(lesser(colour.r, colour.g), lesser(colour.b, (Reals)-NEARLY_NO_COLOUR));
  Reals headroom = greater(before + rise, (Reals)span) - after;
  Reals footroom = after - lesser(before - fall, (Reals)0);
  Reals gain = before > 0 ? after / before : (Reals)1;
  return greater(lesser(gain, lesser(headroom / rise, footroom / fall)), (Reals)0);
}

INLINE Reals mean_above_black(const Params *p, const Levels *luma) {
  Uints sum = 0;
  UNROLLED_FOR (i, SITE_PIXELS)
    sum += luma[i].c[0];
  return to_reals(sum) * (1.0f / SITE_PIXELS) - p->black;
}

INLINE Uints scaled(Reals base, Reals difference, Reals gain, uint maximum) {
  return rounded(clamp_to(base + difference * gain, maximum));
}

INLINE void brighten_yuv(const Params *p, Reals before, const Levels *luma, uint maximum,
                         Levels *pixels, Levels *chroma) {
  Reals u = to_reals(chroma->c[1]) - p->neutral, v = to_reals(chroma->c[2]) - p->neutral;
  float4 to = p->differences;
  Colours colour = {to.x * v, to.y * u + to.z * v, to.w * u};
  Reals gain = colour_gain(before, mean_above_black(p, luma), colour, p->span);
  chroma->c[1] = scaled((Reals)p->neutral, u, gain, maximum);
  chroma->c[2] = scaled((Reals)p->neutral, v, gain, maximum);
  UNROLLED_FOR (i, SITE_PIXELS)
    pixels[i].c[0] = luma[i].c[0];
}

INLINE void brighten_rgb(const Params *p, Reals before, const Levels *luma, uint maximum,
                         Levels *pixel, Levels *rest) {
  Reals was = before + p->black, is = to_reals(luma->c[0]);
  Colours colour = {to_reals(pixel->c[0]) - was, to_reals(pixel->c[1]) - was,
                    to_reals(pixel->c[2]) - was};
  Reals gain = colour_gain(before, is - p->black, colour, p->span);
  pixel->c[0] = scaled(is, colour.r, gain, maximum);
  rest->c[1] = scaled(is, colour.g, gain, maximum);
  rest->c[2] = scaled(is, colour.b, gain, maximum);
}

KERNEL void brightness(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, IN_PLANES), Params params,
#if FROM_PLANE
                       IMAGE_PARAMS(plane, 1)
#else
                       __global const ushort *table
#endif
                           TABLE_PARAMS) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, IN_PLANES);
  OPEN_TABLES;
  Neighbours neighbours;
  open_neighbours(&neighbours, &tables);
#if FROM_PLANE
  OPEN_IMAGE(plane, 1);
#else
  Lookup lookup;
  open_lookup(&lookup, table);
#endif
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width, in.chroma_rows) {
    Levels pixels[SITE_PIXELS], luma[SITE_PIXELS], chroma;
    read_site(&in, &neighbours, x, row, pixels, &chroma);
    UNROLLED_FOR (i, SITE_PIXELS)
      luma[i].c[0] = YUV ? pixels[i].c[0] : gray_of(&pixels[i]);
    Reals before = mean_above_black(&params, luma);
#if FROM_PLANE
    load_site(&plane, PLANE_FORM, x, row, luma);
#else
    look_up_site(&lookup, luma, 0);
#endif
    if (YUV)
      brighten_yuv(&params, before, luma, in.maximum, pixels, &chroma);
    else
      brighten_rgb(&params, before, luma, in.maximum, pixels, &chroma);
    write_site(&out, &neighbours, x, row, pixels, &chroma);
  }
}
