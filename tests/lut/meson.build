lut_test_deps = [test_support_dep, clprim_dep, png_dep]
lut_test_lib = static_library('test-lut', 'lut-files.c', 'recipe.c', dependencies: lut_test_deps)

lut_tests = {}
foreach name : ['readers', 'files', 'pixels', 'library']
  lut_tests += {
    name: executable('test-lut-' + name, 'test-@0@.c'.format(name),
      link_with: lut_test_lib,
      dependencies: lut_test_deps,
    ),
  }
endforeach

test('lut-readers', lut_tests['readers'], env: test_env, suite: 'unit', timeout: 120)
foreach tuning : tunings
  foreach name, suite : {'files': 'threads', 'pixels': 'kernels', 'library': 'kernels'}
    test('lut-@0@-@1@'.format(name, tuning), lut_tests[name],
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: suite,
      timeout: 600,
    )
  endforeach
endforeach
