/* SPDX-License-Identifier: MIT */
/* Makes pixels transparent whose chroma is within `tolerance` of the key colour's, with an edge
 * `softness` wide. The format must have alpha.
 *
 *   video/x-raw,format=RGBA ! clkernel location=chroma-key.cl params=green=0,blue=1 */

float4 pixel(Frame frame, int x, int y) {
  float4 colour = read_pixel(frame, x, y);
  float red = colour.x - param(frame, red, 0.0f);
  float green = colour.y - param(frame, green, 1.0f);
  float blue = colour.z - param(frame, blue, 0.0f);

  /* The difference from the key in BT.601's Cb and Cr, which leave brightness out. */
  float luma = 0.299f * red + 0.587f * green + 0.114f * blue;
  float cb = (blue - luma) / 1.772f, cr = (red - luma) / 1.402f;
  float beyond = sqrt(cb * cb + cr * cr) - param(frame, tolerance, 0.25f);
  colour.w *= clamp(beyond / max(param(frame, softness, 0.1f), 1e-6f), 0.0f, 1.0f);
  return colour;
}
