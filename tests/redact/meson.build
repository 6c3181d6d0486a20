redact = executable('test-redact', 'redact.c', 'detections.c',
  dependencies: [test_reference_dep, gst_analytics_dep, math_dep],
)

foreach tuning : tunings
  test('redact-' + tuning, redact,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 600,
  )
endforeach
