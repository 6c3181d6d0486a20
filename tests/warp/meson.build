test('warp-calibration',
  executable('test-warp-calibration', 'calibration.c', dependencies: [test_support_dep, clprim_dep]),
  env: test_env,
  suite: 'unit',
)

warp_pixels = executable('test-warp-pixels', 'pixels.c', dependencies: test_reference_dep)
foreach tuning : tunings
  test('warp-pixels-' + tuning, warp_pixels,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 900,
  )
endforeach
