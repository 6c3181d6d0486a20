/* SPDX-License-Identifier: MIT */
/* Darkens the picture from `radius` (0 is the centre, 1 a corner) outward, by up to `amount`. The
 * effect grows over the first `fade_in` seconds.
 *
 *   clkernel location=vignette.cl params=amount=0.9,fade_in=2 */

float4 pixel(Frame frame, int x, int y) {
  float across = (2 * x + 1.0f) / frame.width - 1, down = (2 * y + 1.0f) / frame.height - 1;
  float from_centre = sqrt((across * across + down * down) / 2);
  float fade_in = param(frame, fade_in, 0.0f);
  float amount = param(frame, amount, 0.8f) * (frame.time < fade_in ? frame.time / fade_in : 1);
  float gain = 1 - amount * smoothstep(param(frame, radius, 0.3f), 1.0f, from_centre);

  float4 colour = read_pixel(frame, x, y);
  return (float4)(colour.x * gain, colour.y * gain, colour.z * gain, colour.w);
}
