camera_matrix:
- - 500.5
  - 0.0
  - 321.25
- - 0.0
  - 498.0
  - 239.5
- - 0.0
  - 0.0
  - 1.0
dist_coeff:
- - -0.25
  - 0.125
  - 0.001
  - -0.002
  - 0.03
resolution: {width: 640, height: 480}
