/* SPDX-License-Identifier: MIT */
/* Lays `image` over the bottom right corner, `margin` pixels from the edges. */

float4 pixel(Frame frame, int x, int y) {
  int margin = param(frame, margin, 16);
  int column = x - (frame.width - margin - frame.image_width);
  int row = y - (frame.height - margin - frame.image_height);
  bool inside = column >= 0 && column < frame.image_width && row >= 0 && row < frame.image_height;
  float4 under = read_pixel(frame, x, y), over = read_image(frame, column, row);
  float share = inside ? param(frame, opacity, 1.0f) * over.w : 0;
  return (float4)(under.x + share * (over.x - under.x), under.y + share * (over.y - under.y),
                  under.z + share * (over.z - under.z), under.w + share * (1 - under.w));
}
