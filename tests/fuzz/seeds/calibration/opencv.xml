<?xml version="1.0"?>
<opencv_storage>
<calibration_time>"Sat 26 Dec 2026"</calibration_time>
<image_width>640</image_width>
<image_height>480</image_height>
<board_width>9</board_width>
<!-- flags: +fix_k4 +fix_k5 -->
<fisheye_model>0</fisheye_model>
<cameraMatrix type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <dt>d</dt>
  <data>
    5.0050000000000000e+02 0. 3.2125000000000000e+02 0. 498.
    2.3950000000000000e+02 0. 0. 1.</data></cameraMatrix>
<distCoeffs type_id="opencv-matrix">
  <rows>5</rows>
  <cols>1</cols>
  <dt>d</dt>
  <data>
    -2.5000000000000000e-01 1.2500000000000000e-01
    1.0000000000000000e-03 -2.0000000000000000e-03
    2.9999999999999999e-02</data></distCoeffs>
</opencv_storage>
