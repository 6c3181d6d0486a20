/* SPDX-License-Identifier: MIT */
/* Uses all that clkernel offers a function, and reads beyond the frame. */

float4 pixel(Frame frame, int x, int y) {
  float4 here = read_pixel(frame, x, y);
  float4 there = read_pixel(frame, frame.width - x, frame.height - 2 - y);
  float gain = param(frame, gain, 0.5f);
  return (float4)(here.x * gain + there.z * 0.4f, here.y * 1.1f - 0.05f * frame.time, there.x,
                  here.w * gain);
}
