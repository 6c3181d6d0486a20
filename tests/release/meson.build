baseline_dep = declare_dependency(
  link_with: static_library('test-baseline', 'baseline.c', dependencies: test_support_dep),
  dependencies: test_support_dep,
)

release_programs = {
  'results': executable('test-release-results', 'results.c', dependencies: baseline_dep),
  'calls': executable('test-release-calls', 'calls.c',
    include_directories: '../clprim',
    link_with: clprim_rig,
    dependencies: [baseline_dep, clprim_dep],
  ),
}
foreach name, program : release_programs
  foreach tuning : tunings
    test('release-@0@-@1@'.format(name, tuning), program,
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: 'release',
      timeout: 1200,
    )
  endforeach
endforeach

test('release-elements',
  executable('test-release-elements', 'elements.c', dependencies: baseline_dep),
  env: test_env,
  suite: 'release',
)

test('release-abi', python,
  args: ['-B', files('test_abi.py')],
  env: test_env,
  depends: [clprim, gstcl],
  suite: ['release', 'python'],
  timeout: 120,
)
