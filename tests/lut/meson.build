lut_test_deps = [test_support_dep, clprim_dep, png_dep]
lut_test_lib = static_library('test-lut', 'loading.c', 'lut-files.c', 'recipe.c',
  dependencies: lut_test_deps,
)

lut_tests = {}
foreach name : ['readers', 'kinds', 'images', 'files', 'pixels', 'library']
  lut_tests += {
    name: executable('test-lut-' + name, 'test-@0@.c'.format(name),
      link_with: lut_test_lib,
      dependencies: lut_test_deps,
    ),
  }
endforeach

lut_tests += {
  'cases': executable('test-lut-cases', 'test-cases.c',
    custom_target('cases.inc',
      input: 'cases/cases.json',
      output: 'cases.inc',
      command: [find_program('list-cases.py'), '@INPUT@'],
      capture: true,
    ),
    dependencies: test_support_dep,
  ),
}

foreach name : ['readers', 'kinds', 'images', 'cases']
  test('lut-' + name, lut_tests[name], env: test_env, suite: 'unit', timeout: 300)
endforeach
foreach tuning : tunings
  foreach name, suite : {'files': 'threads', 'pixels': 'kernels', 'library': 'kernels'}
    test('lut-@0@-@1@'.format(name, tuning), lut_tests[name],
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: suite,
      timeout: 600,
    )
  endforeach
endforeach
