kernel_pixels = executable('test-kernel-pixels', 'pixels.c',
  dependencies: [test_support_dep, png_dep],
)
foreach tuning : tunings
  test('kernel-pixels-' + tuning, kernel_pixels,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 600,
  )
endforeach

test('kernel-changes',
  executable('test-kernel-changes', 'changes.c',
    dependencies: [test_support_dep, clprim_dep, png_dep],
  ),
  env: test_env,
  suite: 'threads',
  timeout: 300,
)
