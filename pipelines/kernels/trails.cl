/* SPDX-License-Identifier: MIT */
/* Bright things leave a trail, which keeps `decay` of its brightness from frame to frame. */

/* The output is rounded, so a dim trail would never end if it did not also lose a whole level. */
float brighter(float now, float before, float decay) {
  float faded = decay * before - 1.0f / 255;
  return faded > now ? faded : now;
}

float4 pixel(Frame frame, int x, int y) {
  float4 now = read_pixel(frame, x, y), before = read_previous(frame, x, y);
  float decay = param(frame, decay, 0.9f);
  return (float4)(brighter(now.x, before.x, decay), brighter(now.y, before.y, decay),
                  brighter(now.z, before.z, decay), now.w);
}
