%YAML:1.0
---
calibration_time: Sat 26 Dec 2026
image_width: 640
image_height: 480
board_width: 9
# flags: +fix_k4 +fix_k5
fisheye_model: 0
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 5.0050000000000000e+02, 0., 3.2125000000000000e+02, 0., 498.,
       2.3950000000000000e+02, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -2.5000000000000000e-01, 1.2500000000000000e-01,
       1.0000000000000000e-03, -2.0000000000000000e-03,
       2.9999999999999999e-02 ]
