header:
  frame_id: "camera"
height: 480
width: 640
distortion_model: "plumb_bob"
d: [-0.25, 0.125, 0.001, -0.002, 0.03]
k: [500.5, 0.0, 321.25, 0.0, 498.0, 239.5, 0.0, 0.0, 1.0]
r: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
roi:
  height: 0
  width: 0
---
