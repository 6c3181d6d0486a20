cam0:
  camera_model: pinhole
  distortion_coeffs: [-0.25, 0.125, 0.001, -0.002]
  distortion_model: equidistant
  intrinsics: [500.5, 498, 321.25, 239.5]
  resolution: [640, 480]
