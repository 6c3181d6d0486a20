denoise = executable('test-denoise', 'denoise.c',
  dependencies: [test_reference_dep, math_dep],
)

foreach tuning : tunings
  test('denoise-' + tuning, denoise,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 600,
  )
endforeach
