/* SPDX-License-Identifier: MIT */
/* Shows how steeply the brightness changes.
 *
 *   clkernel location=sobel.cl params=gain=2 */

float luma(Frame frame, int x, int y) {
  float4 colour = read_pixel(frame, x, y);
  return 0.299f * colour.x + 0.587f * colour.y + 0.114f * colour.z;
}

float4 pixel(Frame frame, int x, int y) {
  float falling = luma(frame, x + 1, y + 1) - luma(frame, x - 1, y - 1);
  float rising = luma(frame, x + 1, y - 1) - luma(frame, x - 1, y + 1);
  float across = falling + rising + 2 * (luma(frame, x + 1, y) - luma(frame, x - 1, y));
  float down = falling - rising + 2 * (luma(frame, x, y + 1) - luma(frame, x, y - 1));
  float edge = min(param(frame, gain, 1.0f) * sqrt(across * across + down * down), 1.0f);
  return (float4)(edge, edge, edge, read_pixel(frame, x, y).w);
}
