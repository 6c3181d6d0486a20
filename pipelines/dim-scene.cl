/* SPDX-License-Identifier: MIT */
/* The demo's own scene, for clkernel: a town at night, badly underexposed. */

float noise(int a, int b) {
  uint mixed = (uint)a * 0x9e3779b1u ^ (uint)b * 0x85ebca77u;
  mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
  return (mixed >> 16) / 65535.0f;
}

float3 sky(float2 at) {
  float moon = length(at - (float2)(1.35f, 0.2f));
  float cloud = sin(5 * at.x + 2 * sin(9 * at.y)) * sin(14 * at.y + sin(3 * at.x));
  float3 air = mix((float3)(0.1f, 0.16f, 0.45f), (float3)(0.8f, 0.5f, 0.45f), at.y);
  return air + 0.08f * cloud + 0.012f / (0.04f + moon) +
         0.5f * (1 - smoothstep(0.05f, 0.055f, moon));
}

/* Row 0 is the farthest. It paints over `behind`. */
float3 houses(float2 at, int row, float3 behind) {
  int house = (int)at.x;
  float across = at.x - house, roof = 0.3f + 0.14f * row + 0.22f * noise(house, row);
  if (at.y < roof || across > 0.9f)
    return behind;
  float2 pane = (float2)(across * 5, (at.y - roof) * (34 - 8 * row));
  int2 cell = convert_int2(pane);
  float3 wall = (float3)(0.3f, 0.28f, 0.4f) * (1.2f - 0.35f * row + 0.3f * noise(row, house));
  if (pane.x - cell.x < 0.5f || pane.y - cell.y < 0.45f)
    return wall;
  return noise(house * 5 + cell.x, cell.y + 99 * row) > 0.6f ? (float3)(1, 0.8f, 0.3f)
                                                             : 0.6f * wall;
}

float4 pixel(Frame frame, int x, int y) {
  float2 at = (float2)(x, y) / frame.height;
  float3 colour = sky(at);
  for (int row = 0; row < 3; row++) {
    float along = (at.x + 0.3f * row) * (8 - 2 * row);
    colour = houses((float2)(along, at.y), row, colour);
  }
  float grain = noise(x, y) - 0.5f;
  return (float4)(0.16f * colour + 0.005f * grain, 1);
}
