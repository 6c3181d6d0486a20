convert = executable('test-convert', 'convert.c', dependencies: test_reference_dep)

foreach tuning : tunings
  env = test_env + {'CLPRIM_TUNING': tuning}
  test('convert-' + tuning, convert, env: env, suite: 'kernels', timeout: 600)
  foreach part : range(8)
    test('convert-pairs-@0@-@1@'.format(part, tuning), convert,
      args: '@0@/8'.format(part),
      env: env,
      suite: 'slow',
      timeout: 1800,
    )
  endforeach
endforeach
